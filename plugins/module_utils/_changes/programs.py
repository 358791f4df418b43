"""Restarts any program of a node, and tells how it is.

A program is given as its `name`, its `unit` unless it is a static pod, the `url` at which it answers, an operator's
restart `command`, and the `files` that its flags must name. The API server also has `server`, and etcd has `etcd`.
"""

import ipaddress
import os
import socket
import struct
import time
from typing import Any, Dict, List, Optional, Tuple
from urllib.parse import urlsplit

from .._portable import web
from .._portable.api import connect
from .._portable.apiserver import server_status
from .._portable.errors import HostError
from .._portable.files import whole_text_of
from .._portable.flags import parse_flags
from .._portable.host import Host, run_detached
from .._portable.paths import OWED_RESTARTS
from .._portable.processes import command_lines
from .._portable.writes import pending_record, put_record
from .._reads.etcd_members import admin_client
from .restart import restart_server, running_pods

Json = Dict[str, Any]
_LISTENING = "0A"
_TRUST_STORE_COMMANDS = (["/usr/sbin/update-ca-certificates"], ["/usr/bin/update-ca-trust", "extract"])


def _address(digits: str) -> Any:
    """Read an address of /proc/net/tcp, whose words are in the machine's byte order."""
    words = [struct.pack("=I", int(digits[at : at + 8], 16)) for at in range(0, len(digits), 8)]
    address = ipaddress.ip_address(b"".join(words))
    return getattr(address, "ipv4_mapped", None) or address


def _listener(host: Host, url: str, at_any_address: bool) -> Tuple[Optional[str], str]:
    """Return the number of the socket that listens at a URL, and a URL that reaches it.

    Each start of a program has a new socket, however the program is run.
    """
    parts, sockets = urlsplit(url), []
    try:
        wanted = {ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(parts.hostname, None)}
    except (OSError, ValueError):
        return None, url
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        for row in map(str.split, whole_text_of(host.machine(), table).splitlines()[1:]):
            digits, _colon, port = row[1].partition(":")
            if row[3] != _LISTENING or int(port, 16) != parts.port:
                continue
            address = _address(digits)
            if address.is_unspecified or address in wanted:
                sockets.append((int(row[9]), url))
            elif at_any_address:
                sockets.append(
                    (int(row[9]), f"https://{f'[{address}]' if address.version == 6 else address}:{parts.port}")
                )
    # While two run, the older one may still be serving.
    return (str(min(sockets)[0]), min(sockets)[1]) if sockets else (None, url)


def _health_problem(host: Host, program: Json) -> Optional[str]:
    if program.get("etcd"):
        try:
            admin_client(host, program["etcd"])
        except HostError as error:
            return str(error)
        return None
    # A kubelet may refuse a stranger, which shows as well that it serves.
    connection = web.connection(program["url"], web.tls_context(None, None, None, verify=False), 5)
    try:
        connection.request("GET", "/healthz")
        status = connection.getresponse().status
    except web.NETWORK_ERRORS as error:
        return f"{program['url']} does not answer: {web.describe(error)}"
    finally:
        connection.close()
    return None if status in (200, 401, 403) else f"{program['url']}/healthz gives {status}"


def _has_earlier_flags(program: Json) -> bool:
    """Tell whether the kubelet has yet to act on an edit of the manifest."""
    for _pid, argv in command_lines(program["name"]) if program.get("files") else []:
        flags = parse_flags(argv)
        if all(flags.get(name) == value for name, value in program["listens"].items()):
            names = {flag: os.path.basename(flags.get(flag, "")) for flag in program["files"]}
            if names != {flag: os.path.basename(path) for flag, path in program["files"].items()}:
                return True
    return False


def _is_stopped(host: Host, program: Json) -> bool:
    """Tell whether somebody has stopped its unit, or it is an image's program that nothing runs."""
    if host.root != "/":
        return not (program["command"] and program["url"])
    shown = program["unit"] and host.run(["systemctl", "show", "-p", "ActiveState", program["unit"]], "systemctl show")
    return bool(shown) and shown.strip() == b"ActiveState=inactive"


def program_status(host: Host, program: Json, api: Any = None) -> Json:
    if program.get("server"):
        status = server_status(host, program["server"], api)
    elif program["url"]:
        # The address of a kubelet that was down when it was read is not known.
        process, url = _listener(host, program["url"], at_any_address=program["name"] == "kubelet")
        problem = _health_problem(host, {**program, "url": url}) if process else f"nothing listens at {program['url']}"
        status = {"ready": problem is None, "answers": bool(process), "problem": problem, "process": process}
    else:
        pods = running_pods(host, program["name"]) if host.root == "/" and "/" in program["name"] else []
        status = {"ready": bool(pods), "problem": None if pods else "it has no pod", "process": min(pods, default=None)}
    if status["ready"] and _has_earlier_flags(program):
        status.update(ready=False, problem="it still runs with the flags from before")
    return status


def program_state(host: Host, program: Json) -> Json:
    """Return its status, whether it is meant to run, and what would keep it from being restarted."""
    status, obstacle = program_status(host, program), ""
    if status.get("process") and not program["command"]:
        try:
            if program["unit"] and host.root != "/":
                obstacle = "it has a belay_root, so systemctl would miss the unit"
            elif not program["unit"] and not running_pods(host, program["name"]):
                obstacle = "the container runtime does not list it"
        except HostError as error:
            obstacle = str(error)
    return {
        "status": status,
        "is_stopped": not status.get("process") and _is_stopped(host, program),
        "obstacle": obstacle,
    }


def wait_for_program(host: Host, program: Json, unlike: Json, seconds: float) -> Json:
    """Return its status, once it is ready and differs from `unlike` in some field, or when the time is up."""
    api = connect(host, program["server"], timeout=5) if program.get("server") else None
    deadline = time.monotonic() + seconds
    while True:
        status = program_status(host, program, api)
        differs = not unlike or any(status.get(name) != value for name, value in unlike.items())
        if (status["ready"] and differs) or time.monotonic() > deadline:
            return status
        time.sleep(0.5)


def restart_program(host: Host, program: Json) -> float:
    """Restart it, and return the time on this host's clock at which that began."""
    started = time.time()
    if program["command"] and not program.get("server"):
        run_detached(host, program["command"], f"the restart command of {program['name']}")
    elif program["unit"]:
        # etcd's unit is not up until it has a quorum, so the start is not awaited here.
        host.run(["systemctl", "restart", "--no-block", program["unit"]], f"systemctl restart {program['unit']}")
    else:
        restart_server(host, program.get("server"), program["command"], program["name"])
    return started


def update_trust_store(host: Host) -> None:
    for argv in _TRUST_STORE_COMMANDS if host.root == "/" else ():
        if os.path.exists(argv[0]):
            host.run(argv, argv[0])


def note_restarts(host: Host, owed: List[str], done: List[str]) -> None:
    """Keep the list of the programs that must still be restarted, so that a run which dies forgets none."""
    try:
        before = set(pending_record(host, OWED_RESTARTS)["programs"])
    except (KeyError, TypeError, ValueError):
        before = set()
    names = sorted((before | set(owed)) - set(done))
    put_record(host, OWED_RESTARTS, {"format": 1, "programs": names} if names else None)


def switch_timer(host: Host, unit: str, on: Optional[bool]) -> bool:
    """Return whether a timer is enabled. Unless `on` is None, enable or disable it first."""
    if host.root != "/" or not os.path.isdir("/run/systemd/system"):
        return False
    stamp = f"/var/lib/systemd/timers/stamp-{unit}"
    if on and os.path.exists(stamp):  # Else it would make up for a missed time at once, and on all hosts together.
        os.utime(stamp)
    if on is not None:
        host.run(["systemctl", "enable" if on else "disable", "--now", unit], f"switching {unit}")
    return host.run_command(["systemctl", "is-enabled", "--quiet", unit])[0] == 0
