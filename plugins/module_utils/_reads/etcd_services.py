"""The etcd members that systemd runs on a host, and whether any member runs now."""

import fcntl
import os
import re
import socket
from typing import Any, Dict, List, Optional
from urllib.parse import urlsplit

from .._portable.compat import ABSENT, ignoring_os_errors
from .._portable.files import text_of
from .._portable.flags import etcd_flags_in
from .._portable.host import Host
from .._portable.processes import environment_of
from .unit_files import command_flags, environment, listed, unit_settings

UNITS = ("etcd", "etcd-events")
# Any other setting may be a secret.
_KEPT = re.compile(r"name|.*-(dir|urls|file)|quota-backend-bytes")


def _service(host: Host, unit: str) -> Optional[Dict[str, Any]]:
    # An image may have only Kubespray's file.
    without_unit = [] if host.root == "/" else [("", "EnvironmentFile", f"/etc/{unit}.env")]
    settings = unit_settings(host, f"{unit}.service") or without_unit
    variables = environment(host, settings)
    flags = etcd_flags_in({name: value for name, (_file, value) in variables.items()})
    for _path, name, value in command_flags(host, settings):
        flags[name] = re.sub(r"\$\{(\w+)\}", lambda found: variables.get(found.group(1), ("", ""))[1], value)
    if not flags:
        return None
    commands = [command.split()[0].lstrip("-@+!") for _path, command in listed(settings, "ExecStart")]
    files = [path for path, _name, _value in settings] + [file for _path, file in listed(settings, "EnvironmentFile")]
    return {
        "unit": unit,
        "flags": {name: value for name, value in flags.items() if _KEPT.fullmatch(name)},
        "config": text_of(host, flags["config-file"]) if flags.get("config-file") else None,
        "program_dir": os.path.dirname(commands[-1]) if commands else None,
        "in_docker": any(name.startswith("Exec") and "/docker " in value for _path, name, value in settings),
        "user": next((value for _path, name, value in reversed(settings) if name == "User"), None),
        "files": sorted({path.lstrip("-") for path in files if path}),
    }


def etcd_services(host: Host) -> List[Dict[str, Any]]:
    return [service for service in (_service(host, unit) for unit in UNITS) if service]


def _is_locked(database: str) -> bool:
    with ignoring_os_errors(*ABSENT), open(database, "rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _is_listening(url: str) -> bool:
    parts = urlsplit(url)
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(parts.hostname or "", parts.hostname)
    with ignoring_os_errors():
        socket.create_connection((address, parts.port or 0), 2).close()
        return True
    return False


def member_runs(host: Host, member: Dict[str, Any]) -> bool:
    """Tell whether a member runs, however it was started. Its data may have been deleted under it."""
    return any(map(_is_listening, member["listens"])) or _is_locked(host.path(f"{member['data_dir']}/member/snap/db"))


def settings_of_process(pid: str) -> Dict[str, str]:
    """Return the environment of a running member as flags. Raises OSError."""
    return etcd_flags_in(environment_of(pid))
