"""Answers what an installer's tasks will ask of a host.

Content that may hold a secret leaves the host only as the answer to "file", which a snapshot never keeps as it is.
"""

import fnmatch
import functools
import hashlib
import json
import os
import platform
import pwd
import re
import socket
import stat
from typing import Any, Dict, Iterator, List, Optional

from .._portable.compat import ABSENT
from .._portable.errors import HostError
from .._portable.files import read_bytes, text_of
from .._portable.host import Host
from .._portable.identity import host_identity, interface_addresses
from .._portable.units import UNIT_FOLDERS

Answer = Dict[str, Any]
MAX_CONTENT_BYTES = 64 * 1024
MAX_COMPARED_BYTES = 1024 * 1024
MAX_FOUND = 5000
MAX_LOG_LINES = 20000
# Only these are started to ask for their version, since an inventory can name any program.
VERSIONED_PROGRAMS = ("containerd", "crictl", "crio", "crun", "docker", "etcd", "etcdctl", "kubelet", "runc")
_MAY_BE_SECRET = re.compile(rb"(?i)secret|passw|token|credential|private.?key|key.?data|://[^/\s]*@")


def _is_image(host: Host) -> bool:
    return host.root != "/"


def _megabytes(host: Host, name: str) -> Optional[int]:
    found = re.search(rf"(?m)^{name}:\s*(\d+)", text_of(host, "/proc/meminfo"))
    return int(found.group(1)) // 1024 if found and not _is_image(host) else None


def _facts(host: Host) -> Answer:
    """An image borrows the machine's facts for what it does not say."""
    machine = host.machine()
    system = host if read_bytes(host, "/etc/os-release") else machine
    identity, is_running = host_identity(host), not _is_image(host)
    return {
        "is_image": not is_running,
        "os_release": text_of(system, "/etc/os-release"),
        "debian_version": text_of(system, "/etc/debian_version").strip(),
        "has_redhat_release": os.path.exists(system.path("/etc/redhat-release")),
        "is_ostree": os.path.exists(host.path("/run/ostree-booted")),
        "machine": platform.machine(),
        "kernel": platform.release(),
        "hostname": socket.gethostname() if is_running else identity["hostname"],
        "fqdn": socket.getfqdn() if is_running else None,
        "home": os.environ.get("HOME") if is_running else "/root",
        "has_systemd": not is_running or os.path.isdir("/run/systemd/system"),
        "has_selinux": os.path.exists(host.path("/sys/fs/selinux/enforce")),
        "memory": _megabytes(host, "MemTotal"),
        "swap": _megabytes(host, "SwapTotal"),
        "addresses": [address for _interface, address in interface_addresses()] if is_running else [],
        "default_ipv4": identity["default_address"],
        "default_ipv6": identity["default_address6"],
    }


def _is_public(status: os.stat_result, content: bytes) -> bool:
    return bool(status.st_mode & stat.S_IROTH) and not _MAY_BE_SECRET.search(content)


def _checksum(host: Host, path: str, status: os.stat_result) -> Optional[str]:
    """Return the SHA-1, as Ansible does, unless somebody could guess a secret from it. A key cannot be guessed."""
    if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_CONTENT_BYTES or path.startswith(("/proc/", "/sys/")):
        return None
    content = read_bytes(host, path) or b""
    return hashlib.sha1(content).hexdigest() if _is_public(status, content) or b"-----BEGIN " in content else None


def _kind(mode: int) -> str:
    kinds = (("file", stat.S_ISREG), ("directory", stat.S_ISDIR), ("link", stat.S_ISLNK))
    return next((kind for kind, is_kind in kinds if is_kind(mode)), "other")


def _status(host: Host, path: str, follow: bool) -> Optional[os.stat_result]:
    folder, name = os.path.split(path)
    try:
        return os.stat(host.path(path)) if follow else os.lstat(os.path.join(host.path(folder), name))
    except OSError as error:
        if error.errno in ABSENT:
            return None
        raise


def _stat(host: Host, path: str, follow: bool) -> Answer:
    status = _status(host, path, follow)
    if status is None:
        return {"kind": None}
    writeable = _is_image(host) or os.access(path, os.W_OK)
    return {"kind": _kind(status.st_mode), "writeable": writeable, "checksum": _checksum(host, path, status)}


def _content(host: Host, path: str) -> Answer:
    status = _status(host, path, follow=True)
    if status is None or not stat.S_ISREG(status.st_mode) or status.st_size > MAX_CONTENT_BYTES:
        return {"kind": status and _kind(status.st_mode)}
    content = read_bytes(host, path) or b""
    return {"kind": "file", "text": content.decode("utf-8") if _is_public(status, content) else None}


def _user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:  # The user was deleted, or the file came out of an archive.
        return str(uid)


def _file(host: Host, path: str) -> Answer:
    """Return a file that the run writes, for the controller's memory. Private keys stay here."""
    status = _status(host, path, follow=True)
    if status is None:
        return {"kind": None}
    if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_COMPARED_BYTES:
        raise HostError("it is no regular file, or too large")
    content = read_bytes(host, path) or b""
    if b"PRIVATE KEY-----" in content:
        raise HostError("it holds a private key")
    owner = "root" if _is_image(host) else _user_name(status.st_uid)
    return {"kind": "file", "whole_text": content.decode("utf-8"), "mode": stat.S_IMODE(status.st_mode), "owner": owner}


@functools.lru_cache(maxsize=1)
def _copied_by_ansible(host: Host) -> Dict[str, str]:
    """Return by path the SHA-1 of what Ansible last put there. Its module `copy` logs that, also for a template."""
    if _is_image(host) or not host.find_program("journalctl"):
        return {}
    # With systemd's bindings for Python, the entry has the second field and not the first.
    matches = ["SYSLOG_IDENTIFIER=ansible-ansible.legacy.copy", "+", "MODULE=basic.py"]
    log = _output(host, ["journalctl", "--quiet", "--output=cat", f"--lines={MAX_LOG_LINES}", *matches])["output"]
    copies = (dict(re.findall(r" (dest|checksum)=(\S+)", line)) for line in log.splitlines() if "Invoked with" in line)
    return {one["dest"]: one["checksum"] for one in copies if "dest" in one and len(one.get("checksum", "")) == 40}


def _writer(host: Host, path: str) -> Answer:
    """Tell whether a file is still as Ansible wrote it. None if the journal does not say."""
    logged = _copied_by_ansible(host).get(path)
    content = read_bytes(host, path) if logged else None
    return {"is_ansibles": None if content is None else hashlib.sha1(content).hexdigest() == logged}


def _digest(host: Host, path: str, algorithm: str) -> Answer:
    """Return the checksum of a program that the run downloads."""
    if _status(host, path, follow=True) is None:
        return {"digest": None}
    digest = hashlib.new(algorithm)
    with open(host.path(path), "rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return {"digest": digest.hexdigest()}


def _policy(host: Host, path: str) -> Answer:
    """Return the policy in a checkpoint of the kubelet."""
    content = read_bytes(host, path)
    return {"policy": json.loads(content.decode("utf-8")).get("policyName") if content else None}


def _paths_under(host: Host, folder: str, recurse: bool) -> Iterator[str]:
    real = host.path(folder)
    for parent, folders, files in os.walk(real):
        for name in (*files, *folders):
            yield os.path.normpath(os.path.join(folder, os.path.relpath(parent, real), name))
        if not recurse:
            return


def _find(host: Host, folder: str, patterns: List[str], is_regex: bool, recurse: bool) -> Answer:
    expressions = [re.compile(pattern if is_regex else fnmatch.translate(pattern)) for pattern in patterns]
    found = {}
    for number, path in enumerate(_paths_under(host, folder, recurse)):
        if number > MAX_FOUND:
            raise HostError(f"{folder} holds more than {MAX_FOUND} files")
        if any(expression.match(os.path.basename(path)) for expression in expressions):
            found[path] = _stat(host, path, follow=False)
    return {"found": found}


def _which(host: Host, name: str) -> Answer:
    folders = [*os.environ.get("PATH", "").split(os.pathsep), "/usr/sbin", "/usr/bin", "/sbin", "/bin"]
    paths = (os.path.join(folder, name) for folder in folders if folder.startswith("/"))
    path = next((path for path in paths if os.path.isfile(host.path(path))), None)
    if path is None and not os.path.isdir(host.path("/usr/bin")):
        raise HostError("the image has no /usr/bin")
    return {"path": path}


def _unit(host: Host, verb: str, name: str) -> Answer:
    if verb not in ("is-active", "is-enabled") or (_is_image(host) and verb != "is-active"):
        raise HostError(f"systemctl {verb} is not asked")
    if _is_image(host):
        return {"status": 3, "output": "inactive"}
    return _output(host, ["systemctl", verb, "--", name])


def _has_unit(host: Host, name: str) -> Answer:
    """Tell whether systemd would find a unit. None for an image that has none of the system's units."""
    if not any(os.path.isdir(host.path(f"{prefix}/systemd/system")) for prefix in ("/usr/lib", "/lib")):
        return {"exists": None}
    unit = name if "." in name else f"{name}.service"
    folders = list(UNIT_FOLDERS)
    folders += [f"/run/systemd/{kind}" for kind in ("transient", "generator", "generator.early", "generator.late")]
    paths = [f"{folder}/{file}" for folder in folders for file in (unit, re.sub(r"@.*\.", "@.", unit))]
    paths.append(f"/etc/init.d/{unit.rpartition('.')[0]}")
    return {"exists": any(_status(host, path, follow=False) for path in paths)}


def _conflict(host: Host, package: str) -> Answer:
    """Return the installed RPM that excludes every version of a package."""
    if _is_image(host) or not host.find_program("dnf"):
        return {"installed": None}
    lines = "[%{=NAME} %{CONFLICTNAME} %{CONFLICTVERSION}\\n]"
    listing = _output(host, ["rpm", "--query", f"--queryformat={lines}", "--whatconflicts", "--", package])["output"]
    rows = (line.split() for line in listing.splitlines())
    return {"installed": next((row[0] for row in rows if row[1:] == [package] and row[0] != package), None)}


def _version(host: Host, path: str, option: str) -> Answer:
    if _is_image(host) or os.path.basename(path) not in VERSIONED_PROGRAMS or option != "--version":
        raise HostError(f"{path} is not started")
    if not os.access(path, os.X_OK):
        raise HostError(f"there is no program {path}")
    return _output(host, [path, option])


def _output(host: Host, argv: List[str]) -> Answer:
    status, output, _errors = host.run_command(argv)
    return {"status": status, "output": output.decode("utf-8", "replace").rstrip("\r\n")}


_KINDS: Dict[str, Any] = {
    "facts": _facts,
    "stat": _stat,
    "content": _content,
    "file": _file,
    "writer": _writer,
    "digest": _digest,
    "policy": _policy,
    "find": _find,
    "which": _which,
    "unit": _unit,
    "has_unit": _has_unit,
    "conflict": _conflict,
    "version": _version,
}


def _reason(error: Exception) -> str:
    """Python's own text is left out, since it may quote a file."""
    if isinstance(error, HostError):
        return str(error)
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8 text"
    return getattr(error, "strerror", None) or type(error).__name__


def answer_questions(host: Host, questions: List[str]) -> Dict[str, Answer]:
    answers = {}
    for question in questions:
        kind, *arguments = json.loads(question)
        try:
            answers[question] = _KINDS[kind](host, *arguments)
        except (HostError, KeyError, OSError, ValueError, re.error) as error:
            answers[question] = {"unknown": _reason(error)}
    return answers
