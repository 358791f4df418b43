"""What is installed on a host, and what its kernel, environment and mounts give to every program."""

import base64
import fnmatch
import os
import re
from typing import Any, Dict, List, Optional

from .._portable.compat import ABSENT, ignoring_os_errors
from .._portable.errors import HostError
from .._portable.files import MAX_FILE_BYTES, find_files, read_bytes, text_of
from .._portable.flags import etcd_flags_in
from .._portable.host import Host
from .._portable.identity import hostname_of
from .._portable.units import PREFIXES, layered
from .unit_files import assignments, variables_in


def _first(expression: str, text: str) -> Optional[str]:
    match = re.search(expression, text, re.MULTILINE)
    return match.group(1) if match else None


def _exists(host: Host, path: str) -> bool:
    return os.path.exists(host.path(path))


def _names(host: Host, folder: str, pattern: str) -> List[str]:
    return [os.path.basename(path) for path in find_files(host, folder, pattern)]


def _etcd_service(host: Host) -> Optional[Dict[str, Optional[str]]]:
    unit, settings = text_of(host, "/etc/systemd/system/etcd.service"), text_of(host, "/etc/etcd.env")
    if not (unit and settings):
        return None
    flags = etcd_flags_in(variables_in(host, "/etc/etcd.env"))
    return {
        "deployment_type": "docker" if re.search(r"(?m)^Exec.*/docker ", unit) else "host",
        "name": flags.get("name"),
        "data_dir": flags.get("data-dir"),
    }


def installed_state(host: Host, config_dir: str, manifest_dir: str, etcd_cert_dir: str, downloads: str) -> Any:
    """Return the static pods, and what else shows of an installation. No program is run, since every node is asked."""
    return {
        "hostname": hostname_of(host),
        "manifests": {
            path: base64.b64encode(read_bytes(host, path) or b"").decode()
            for path in find_files(host, manifest_dir, "*")
            # An archive that was left there is no pod, and must not cost all that the host says.
            if os.path.isfile(host.path(path)) and os.path.getsize(host.path(path)) <= MAX_FILE_BYTES
        },
        "containerd_root": _first(r"""^root *= *["']([^"']+)""", text_of(host, "/etc/containerd/config.toml")),
        "own_containerd": bool(host.bin_dir) and _exists(host, f"{host.bin_dir}/containerd"),
        "patches": _names(host, f"{config_dir}/patches", "*"),
        "downloads": _names(host, downloads, "kubelet-*"),
        "has_etcd_ca_key": _exists(host, f"{etcd_cert_dir}/ca-key.pem"),
        "etcd_service": _etcd_service(host),
    }


def program_version(host: Host, name: str) -> Optional[str]:
    """Return the version of a program that the installer put in its own folder."""
    path = host.path(f"{host.bin_dir}/{name}")
    if not host.bin_dir or not os.path.isfile(path):
        return None
    try:
        return _first(r"(\d+\.\d+\.\d+)", host.run([path, "--version"], name).decode("utf-8", "replace"))
    except HostError:  # One that does not run loses nothing by being replaced.
        return None


_KERNEL_PARAMETERS = {"panic": "kernel.panic", "oops": "kernel.panic_on_oops"}


def kernel_settings(host: Host, names: List[str]) -> Dict[str, Any]:
    """Return the present values, and the file, name and value of all that sets one at boot, in order."""
    boot = []
    for word in text_of(host, "/proc/cmdline").split():
        key, _equals, value = word.partition("=")
        name = key[len("sysctl.") :].replace("/", ".") if key.startswith("sysctl.") else _KERNEL_PARAMETERS.get(key)
        if name in names:
            boot.append(("/proc/cmdline", name, "1" if word == "oops=panic" else value))
    # systemd reads /etc/sysctl.conf only through a link in these folders.
    for path in layered(host, [f"{prefix}/sysctl.d" for prefix in PREFIXES], "*.conf"):
        for key, value in assignments(host, path):
            boot += [(path, name, value) for name in fnmatch.filter(names, key.lstrip("-").replace("/", "."))]
    now = {name: text_of(host, "/proc/sys/" + name.replace(".", "/")).strip() for name in names}
    return {"now": {name: value for name, value in now.items() if value}, "boot": boot}


def proxy_settings(host: Host) -> Dict[str, Any]:
    """Return what kubeadm would inherit. The proxy's URL stays here, since it may hold a password."""
    stored = {name.split()[-1]: value.strip("\"'") for name, value in assignments(host, "/etc/environment") if name}
    variables = dict(os.environ) if host.root == "/" else stored
    return {
        "proxied": bool(variables.get("HTTPS_PROXY") or variables.get("https_proxy")),
        "no_proxy": variables.get("NO_PROXY") or variables.get("no_proxy") or "",
    }


def is_mount_point(real_path: str) -> bool:
    """Tell whether something is mounted here. os.path.ismount misses a bind mount within one file system."""
    escaped = re.sub(rb"[ \t\n\\]", lambda match: b"\\%03o" % match.group()[0], os.fsencode(real_path))
    with ignoring_os_errors(*ABSENT), open("/proc/self/mountinfo", "rb") as mounts:
        return any(line.split(b" ")[4] == escaped for line in mounts)
    return False


def irreplaceable_files(host: Host, paths: List[str]) -> Dict[str, str]:
    """Return the reason for each of these files that could not be replaced or created."""
    reasons = {}
    for path in paths:
        real_path = os.path.realpath(host.path(path))
        folder = os.path.dirname(real_path)
        while not os.path.exists(folder):
            folder = os.path.dirname(folder)
        if is_mount_point(real_path):
            reasons[path] = "it is a bind mount"
        elif not os.access(folder, os.W_OK):
            reasons[path] = "its folder is read-only"
    return reasons
