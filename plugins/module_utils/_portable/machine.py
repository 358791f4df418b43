"""A host's operating system and kernel. An image has only what its files say."""

from __future__ import absolute_import, division, print_function

import contextlib
import fnmatch
import gzip
import hashlib
import os
import platform
import re
import sys
import time

from .compat import ignoring_os_errors
from .files import find_files, text_of, whole_text_of
from .host import Host
from .identity import hostname_of

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

# Where kubeadm looks, in its order.
# https://github.com/kubernetes/system-validators/blob/v1.12.1/validators/kernel_validator.go#L192-L202
KERNEL_CONFIGS = (
    "/proc/config.gz",
    "/boot/config-{0}",
    "/usr/src/linux-{0}/.config",
    "/usr/src/linux/.config",
    "/usr/lib/modules/{0}/config",
    "/usr/lib/ostree-boot/config-{0}",
    "/usr/lib/kernel/config-{0}",
    "/usr/src/linux-headers-{0}/.config",
    "/lib/modules/{0}/build/.config",
)
MODULE_FOLDERS = ("/lib/modules", "/usr/lib/modules")
MODPROBE_FOLDERS = ("/etc/modprobe.d", "/run/modprobe.d", "/usr/lib/modprobe.d")
ZRAM_FOLDERS = ("/etc/systemd", "/usr/lib/systemd")
ZRAM_GENERATOR = "/usr/lib/systemd/system-generators/zram-generator"
CGROUPS = "/sys/fs/cgroup"
# Any of these folders shows a hierarchy of cgroup v1.
V1_HIERARCHIES = ("memory", "cpu", "cpuacct", "cpu,cpuacct", "cpuset", "devices", "freezer", "pids", "systemd")


def _exists(host, path):
    # type: (Host, str) -> bool
    return os.path.exists(host.path(path))


def _fingerprint(host, path):
    # type: (Host, str) -> str
    """Return a digest of an identifier, since a machine id is confidential. Only root may read some."""
    text = ""
    with ignoring_os_errors():
        text = text_of(host, path).strip()
    return hashlib.sha256(text.encode("utf-8")).hexdigest()[:16] if text and text != "uninitialized" else ""


def _kernel_release(host):
    # type: (Host) -> str
    """An image that does not say which kernel it runs is taken to run its only one."""
    if host.root == "/":
        return platform.release()
    stated = text_of(host, "/proc/sys/kernel/osrelease").split() or text_of(host, "/proc/version").split()[2:]
    installed = list(_module_trees(host))
    return stated[0] if stated else installed[0] if len(installed) == 1 else ""


def _module_trees(host):
    # type: (Host) -> Dict[str, str]
    return {os.path.basename(path): path for folder in MODULE_FOLDERS for path in find_files(host, folder, "[0-9]*")}


def _cgroups(host):
    # type: (Host) -> Optional[Dict[str, Any]]
    """Return the version, and the controllers as far as they are known."""
    if _exists(host, CGROUPS + "/cgroup.controllers"):
        return {"version": 2, "controllers": text_of(host, CGROUPS + "/cgroup.controllers").split() or None}
    mounts = [line.split() for line in whole_text_of(host, "/proc/mounts").splitlines()]
    is_mounted = any(mount[2:3] == ["cgroup"] and mount[1].startswith(CGROUPS) for mount in mounts)
    if not (is_mounted or any(_exists(host, CGROUPS + "/" + name) for name in V1_HIERARCHIES)):
        if host.root == "/":
            return {"version": 0, "controllers": None}
        if "systemd.unified_cgroup_hierarchy=0" not in text_of(host, "/proc/cmdline").split():
            return None
    rows = [line.split() for line in text_of(host, "/proc/cgroups").splitlines() if not line.startswith("#")]
    return {"version": 1, "controllers": [row[0] for row in rows if row[3:4] == ["1"]] or None}


def _swap_units(host):
    # type: (Host) -> List[str]
    """Return those that swap.target starts without a line in /etc/fstab."""
    wanted = find_files(host, "/etc/systemd/system/swap.target.wants", "*.swap")
    names = [os.path.basename(path) for path in wanted if os.path.isfile(host.path(path))]
    # An empty file in /etc turns off the distribution's, and a removed package leaves its file behind.
    configs = [path for folder in ZRAM_FOLDERS for path in find_files(host, folder, "zram-generator.conf")]
    if configs and os.path.isfile(host.path(configs[0])) and _exists(host, ZRAM_GENERATOR):
        for device, settings in re.findall(r"(?m)^\[(zram\d+)\]([^\[]*)", text_of(host, configs[0])):
            if not re.search(r"(?m)^\s*(mount-point|fs-type\s*=\s*(?!swap)\w)", settings):
                names.append("dev-%s.swap" % device)
    return [name for name in names if not _is_masked(host, name)]


def _is_masked(host, unit):
    # type: (Host, str) -> bool
    link = os.path.join(host.path("/etc/systemd/system"), unit)
    return os.path.islink(link) and os.readlink(link) == os.devnull


def _swap(host):
    # type: (Host) -> Dict[str, Any]
    entries = [line.split() for line in text_of(host, "/etc/fstab").splitlines() if not line.lstrip().startswith("#")]
    at_boot = [entry[0] for entry in entries if entry[2:3] == ["swap"] and "noauto" not in "".join(entry[3:4])]
    return {
        "active": [line.split()[0] for line in text_of(host, "/proc/swaps").splitlines()[1:] if line.strip()],
        "at_boot": [] if _is_masked(host, "swap.target") else at_boot + _swap_units(host),
    }


def _selinux(host):
    # type: (Host) -> Dict[str, str]
    modes = {"1": "enforcing", "0": "permissive"}
    if host.root == "/":
        modes[""] = "disabled"
    configured = re.search(r"(?m)^\s*SELINUX=\W?(\w+)", text_of(host, "/etc/selinux/config"))
    at_boot = configured.group(1).lower() if configured else ""
    return {"now": modes.get(text_of(host, "/sys/fs/selinux/enforce").strip(), at_boot), "at_boot": at_boot}


def machine_system(host):
    # type: (Host) -> Dict[str, Any]
    is_running = host.root == "/"
    memory = re.search(r"MemTotal:\s*(\d+)", text_of(host, "/proc/meminfo")) if is_running else None
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.sysconf("SC_NPROCESSORS_ONLN")
    return {
        "is_image": not is_running,
        "is_root": not is_running or os.geteuid() == 0,
        "os_release": text_of(host, "/etc/os-release") or text_of(host, "/usr/lib/os-release"),
        "is_ostree": _exists(host, "/run/ostree-booted"),
        "architecture": platform.machine() if is_running else text_of(host, "/proc/sys/kernel/arch").strip(),
        "kernel": _kernel_release(host),
        "has_systemd": not is_running or os.path.isdir("/run/systemd/system"),
        "python": "%d.%d" % sys.version_info[:2] if is_running else "",
        "hostname": hostname_of(host),
        "machine_id": _fingerprint(host, "/etc/machine-id"),
        "product_uuid": _fingerprint(host, "/sys/class/dmi/id/product_uuid"),
        "boot_id": _fingerprint(host, "/proc/sys/kernel/random/boot_id"),
        "cpus": cpus if is_running else None,
        "memory": int(memory.group(1)) * 1024 if memory else None,
        "clock": time.time() if is_running else None,
        "cgroups": _cgroups(host),
        "swap": _swap(host),
        "selinux": _selinux(host),
    }


def _kernel_options(host, release, wanted):
    # type: (Host, str, List[str]) -> Optional[Dict[str, str]]
    for path in (host.path(pattern.format(release)) for pattern in KERNEL_CONFIGS):
        with ignoring_os_errors(), contextlib.closing(
            (gzip.open if path.endswith(".gz") else open)(path, "rb")
        ) as file:
            options = dict(re.findall(r"(?m)^CONFIG_(\w+)=([ym])", file.read().decode("utf-8", "replace")))
            return {name: options[name] for name in wanted if name in options}
    return None


def _matching(names, patterns):
    # type: (List[str], List[str]) -> List[str]
    """To the kernel, a hyphen and an underscore in a module's name are the same."""
    expression = re.compile("|".join(fnmatch.translate(pattern) for pattern in patterns))
    return sorted(filter(expression.match, {name.replace("-", "_") for name in names}))


def _disabled_modules(host):
    # type: (Host) -> Dict[str, str]
    """Return, by module, the file that makes modprobe run `false` or `true` in its place, or the kernel refuse it."""
    disabled = {}
    for path in (path for folder in reversed(MODPROBE_FOLDERS) for path in find_files(host, folder, "*.conf")):
        text = text_of(host, path) if os.path.isfile(host.path(path)) else ""
        for name in re.findall(r"(?m)^\s*install\s+(\S+)\s+\S*\b(?:false|true)\s*(?:#.*)?$", text):
            disabled[name.replace("-", "_")] = path
    for names in re.findall(r"(?:^|\s)module_blacklist=(\S+)", text_of(host, "/proc/cmdline")):
        disabled.update(dict.fromkeys(names.replace("-", "_").split(","), "/proc/cmdline"))
    return disabled


def machine_kernel(host, modules, options, sysctls):
    # type: (Host, List[str], List[str], List[str]) -> Dict[str, Any]
    """`modules` are patterns of their names."""
    trees, release = _module_trees(host), _kernel_release(host)

    def indexed(name):
        # type: (str) -> List[str]
        text = whole_text_of(host, "%s/%s" % (trees[release], name)) if release in trees else ""
        return [line.partition(".ko")[0].rpartition("/")[2] for line in text.splitlines()]

    loaded = [line.partition(" ")[0] for line in text_of(host, "/proc/modules").splitlines()]
    available, disabled = indexed("modules.dep"), _disabled_modules(host)
    values = {name: text_of(host, "/proc/sys/" + name.replace(".", "/")).strip() for name in sysctls}
    return {
        "present": _matching(loaded + indexed("modules.builtin"), modules),
        "available": _matching(available, modules) if available else None,
        "disabled": {name: disabled[name] for name in _matching(list(disabled), modules)},
        "other_releases": sorted(name for name in trees if release and name != release),
        "options": _kernel_options(host, release, options),
        "sysctls": {name: value for name, value in values.items() if value},
    }
