"""What a host has that an installer may stumble over: packages half installed, other units, and old files."""

from __future__ import absolute_import, division, print_function

import hashlib
import os
import re

from .compat import ABSENT, ignoring_os_errors
from .containerd import SHIM_OF_CONTAINERD_1, containerd_config, containerd_root, sandbox_image_in
from .files import find_files, read_bytes, text_of, whole_text_of
from .host import PROGRAM_FOLDERS, Host
from .processes import started
from .traces import matching_paths
from .units import UNIT_FOLDERS, drop_ins_of

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

LOCKED_FILES = (
    "/var/lib/dpkg/lock-frontend",
    "/var/lib/dpkg/lock",
    "/var/lib/apt/lists/lock",
    "/var/lib/rpm/.rpm.lock",
)
PID_FILES = ("/run/yum.pid", "/run/zypp.pid", "/var/lib/dnf/rpmdb_lock.pid", "/var/cache/dnf/metadata_lock.pid")
# By package manager: where its bindings lie. The group in each name is the version of their Python.
BINDINGS = {
    "apt": ("/usr/lib/python3/dist-packages/apt_pkg.cpython-*",),
    "dnf": ("/usr/lib/python*/site-packages/dnf/__init__.p*", "/usr/lib64/python*/site-packages/libdnf5/__init__.p*"),
    "yum": ("/usr/lib/python2*/site-packages/yum/__init__.p*",),
}
SERVICE_CGROUPS = "/sys/fs/cgroup/systemd/system.slice"
CONTAINERD_SOCKET = "/run/containerd/containerd.sock"
SYSTEM_FOLDERS = ("/usr/local/sbin", "/usr/sbin", "/sbin", "/bin")


def _process_name(host, pid):
    # type: (Host, str) -> str
    with ignoring_os_errors():
        return text_of(host, "/proc/%s/comm" % pid).strip()
    return ""


def _may_hold(pid, status):
    # type: (str, os.stat_result) -> bool
    """Each file system has the same numbers for its inodes, and on btrfs a lock names another device than its file."""
    with ignoring_os_errors():  # Only root may look.
        for descriptor in os.listdir("/proc/%s/fd" % pid):
            with ignoring_os_errors():
                if os.path.samestat(os.stat("/proc/%s/fd/%s" % (pid, descriptor)), status):
                    return True
        return False
    return True


def _lock_holders(host):
    # type: (Host) -> Dict[str, str]
    """Return, by file, the process that holds it. Taking a lock to find that out could fail a run of apt."""
    locks = re.findall(r"(?m)^\d+: \w+ +\w+ +WRITE +(\d+) \w+:\w+:(\d+) ", whole_text_of(host, "/proc/locks"))
    pids = {}
    for path in LOCKED_FILES:
        with ignoring_os_errors():
            status = os.stat(path)
            for pid, inode in locks:
                if int(inode) == status.st_ino and _may_hold(pid, status):
                    pids[path] = pid
    for path in PID_FILES:
        with ignoring_os_errors():
            pid = text_of(host, path).strip()
            # Such a file outlasts a crash and a reboot, and its number is then another process's.
            if pid.isdigit() and started(pid) <= os.stat(path).st_mtime + 2:
                pids[path] = pid
    names = {path: _process_name(host, pid) for path, pid in pids.items()}
    return {path: "%s (pid %s)" % (name, pids[path]) for path, name in names.items() if name}


def _unfinished_packages(host):
    # type: (Host) -> Dict[str, str]
    status = whole_text_of(host, "/var/lib/dpkg/status")
    found = {}
    for match in re.finditer(r"\nStatus: \w+ \w+ (half-installed|half-configured|unpacked)\b", status):
        start = status.rfind("Package: ", 0, match.start())
        found[status[start:].split(None, 2)[1]] = match.group(1)
    return found


def _bindings(host):
    # type: (Host) -> Dict[str, List[str]]
    found = {}
    for manager, patterns in BINDINGS.items():
        paths = " ".join(path for pattern in patterns for path in matching_paths(host, pattern))
        versions = {"%s.%s" % parts for parts in re.findall(r"(?:cpython-|/python)(\d)\.?(\d+)", paths)}
        if versions:
            found[manager] = sorted(versions)
    return found


def _drop_ins(host, unit):
    # type: (Host, str) -> List[Dict[str, Any]]
    """Return those that give the unit a command. Its arguments may be secret, so only their variables are named."""
    found = []
    for path in drop_ins_of(host, unit):
        # A comment neither goes on after a backslash, nor ends a line that does.
        text = re.sub(r"(?m)^[ \t]*[#;].*\n?", "", text_of(host, path)).replace("\\\n", " ")
        commands = [command.strip() for command in re.findall(r"(?m)^[ \t]*ExecStart[ \t]*=(.*)", text)]
        if commands:
            program = (commands[-1].split() or [""])[0].lstrip("-@+!:")
            variables = re.findall(r"\$\{?(\w+)", commands[-1])
            found.append({"path": path, "program": program, "variables": variables, "resets": "" in commands})
    return found


def _unit(host, name, running):
    # type: (Host, str, Any) -> Optional[Dict[str, Any]]
    files = [path for folder in UNIT_FOLDERS for path in find_files(host, folder, name)]
    drop_ins = _drop_ins(host, name)
    if not files and not drop_ins:
        return None
    link = os.path.join(host.path(os.path.dirname(files[0])), name) if files else ""
    return {
        "path": files[0] if files else "",
        "is_masked": os.path.islink(link) and os.readlink(link) == os.devnull,
        "is_enabled": bool(find_files(host, "/etc/systemd/system/multi-user.target.wants", name)),
        # systemd before 232 keeps no invocations.
        "is_running": "invocation:" + name in running or bool(find_files(host, SERVICE_CGROUPS, name)),
        "drop_ins": drop_ins,
    }


def _contents(host, folder):
    # type: (Host, str) -> List[str]
    with ignoring_os_errors(*ABSENT):
        return sorted(os.listdir(host.path(folder)))[:20]
    return []


def _missing_programs(host, names):
    # type: (Host, List[str]) -> List[str]
    if host.root != "/":
        return []
    folders = os.environ.get("PATH", "").split(os.pathsep) + list(PROGRAM_FOLDERS + SYSTEM_FOLDERS)
    return [name for name in names if not any(os.path.isfile(os.path.join(folder, name)) for folder in folders)]


def _containerd(host):
    # type: (Host) -> Dict[str, Any]
    path = containerd_config(host)
    text = text_of(host, path) if path else ""
    # Another file may override this one, and containerd 2 tells the kubelet its driver.
    is_decisive = path and not re.search(r"(?m)^\s*(imports\s*=\s*\[\s*[\"']|version\s*=\s*3)", text)
    # Without a version, containerd 1 looks for the table `plugins.cri` alone. Only that major has this shim.
    is_old = any(find_files(host, folder, SHIM_OF_CONTAINERD_1) for folder in ("/usr/bin", "/usr/local/bin"))
    is_read = not is_old or re.search(r"(?m)^\s*(version\s*=\s*2|\[plugins\.\"?cri\b)", text)
    driver = "systemd" if is_read and re.search(r"(?m)^[^#\n]*\bSystemdCgroup\s*=\s*true", text) else "cgroupfs"
    return {
        "serves_cri": not re.search(r"(?m)^\s*disabled_plugins\s*=\s*\[[^\]]*\bcri[\"']", text),
        "cgroup_driver": driver if is_decisive and (text or is_old) else None,
        "config": path or "",
        "root": containerd_root(host),
        "sandbox_image": sandbox_image_in(text) if is_read else None,
    }


def _asked(host, program, *arguments):
    # type: (Host, str, *str) -> str
    """Return what a daemon's client prints. Nothing for an image, or if the client is missing or gets no answer."""
    path = host.find_program(program) if host.root == "/" else None
    if not path:
        return ""
    status, output, _errors = host.run_command(["timeout", "5", "env", "LC_ALL=C", path] + list(arguments))
    return "" if status else output.decode("utf-8", "replace")


def _failed_cri_plugins(host):
    # type: (Host) -> List[str]
    """containerd goes on running without a plugin that refuses its settings."""
    listing = _asked(host, "ctr", "plugins", "ls") if os.path.exists(host.path(CONTAINERD_SOCKET)) else ""
    rows = [line.split() for line in listing.splitlines()]
    names = ["%s.%s" % (row[0], row[1]) for row in rows if len(row) > 2 and row[-1] == "error"]
    return [name for name in names if "cri" in name.split(".")]


def _unmanaged_interfaces(host):
    # type: (Host) -> List[str]
    return re.findall(r"(?m)^(.+):unmanaged$", _asked(host, "nmcli", "--terse", "--fields", "DEVICE,STATE", "device"))


def machine_software(host, units, files, certificates, unless, folders, programs, daemons):
    # type: (Host, List[str], List[str], List[str], List[str], List[str], List[str], List[str]) -> Dict[str, Any]
    """Of `files` only the existence is told, of `certificates` a digest, and of `folders` some names.

    A host with one of the files in `unless` belongs to a cluster, and its certificates are another operation's.
    On any other host, the `daemons` are asked about themselves.
    """
    running = {os.path.basename(path) for path in find_files(host, "/run/systemd/units", "invocation:*")}
    found = {name: _unit(host, name, running) for name in units}
    is_installed = any(matching_paths(host, path) for path in unless)
    contents = {path: read_bytes(host, path) for path in certificates if not is_installed}
    return {
        "units": {name: unit for name, unit in found.items() if unit},
        "files": [path for pattern in files for path in matching_paths(host, pattern)],
        "certificates": {
            path: hashlib.sha256(b"".join(content.split())).hexdigest()[:16]
            for path, content in contents.items()
            if content is not None
        },
        "folders": {folder: _contents(host, folder) for folder in folders},
        "missing_programs": _missing_programs(host, programs),
        "containerd": _containerd(host),
        "failed_cri_plugins": _failed_cri_plugins(host) if "containerd" in daemons and not is_installed else [],
        "unmanaged_interfaces": _unmanaged_interfaces(host) if "NetworkManager" in daemons and not is_installed else [],
        "packages": {
            "locks": _lock_holders(host) if host.root == "/" else {},
            "is_interrupted": bool(find_files(host, "/var/lib/dpkg/updates", "[0-9]*")),
            "unfinished": _unfinished_packages(host),
            "bindings": _bindings(host),
        },
    }
