"""Looks names up as a pod would: in DNS alone. The host's resolver would also answer from its hosts file."""

import ipaddress
import os
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Dict, List, Optional, Tuple

from .._portable.files import text_of
from .._portable.host import Host
from .._portable.machine_network import read_resolv_conf

# systemd's stub answers from the hosts file too; its own file names the servers behind it.
RESOLV_CONFS = ("/run/systemd/resolve/resolv.conf", "/etc/resolv.conf")
PORT = 53
SECONDS = 2
LOOKUPS_AT_ONCE = 32
_A, _AAAA = 1, 28


def _after_name(reply: bytes, offset: int) -> int:
    while 0 < reply[offset] < 0xC0:
        offset += reply[offset] + 1
    return offset + (2 if reply[offset] else 1)


def _addresses(reply: bytes) -> List[str]:
    found, offset = [], _after_name(reply, 12) + 4
    for _answer in range(struct.unpack_from("!H", reply, 6)[0]):
        offset = _after_name(reply, offset)
        kind, length = struct.unpack_from("!H6xH", reply, offset)
        offset += 10 + length
        if kind in (_A, _AAAA):
            found.append(str(ipaddress.ip_address(reply[offset - length : offset])))
    return found


def _ask(server: str, port: int, name: str, kind: int) -> Optional[List[str]]:
    """Ask a server for a name's addresses. Return None if it does not answer."""
    ticket = os.urandom(2)
    try:
        labels = b"".join(bytes([len(label)]) + label for label in name.strip(".").encode("ascii").split(b"."))
        with socket.socket(socket.AF_INET6 if ":" in server else socket.AF_INET, socket.SOCK_DGRAM) as channel:
            channel.settimeout(SECONDS)
            channel.connect((server, port))
            channel.send(ticket + struct.pack("!HH6x", 0x100, 1) + labels + struct.pack("!xHH", kind, 1))
            reply = channel.recv(4096)
        if reply[:2] != ticket:
            return None
        # For the approver, a server that fails or refuses is one that has no such name.
        return [] if reply[3] & 0xF else _addresses(reply)
    except (OSError, ValueError, IndexError, struct.error):
        return None


def look_up(names: List[str], servers: List[str], search: List[str], port: int = PORT) -> Dict[str, Any]:
    """Return each name's addresses, or None if no server answered. Like a pod, try the search domains first."""
    answering = list(servers)

    def ask(name: str, kind: int) -> Optional[List[str]]:
        for server in list(answering):
            found = _ask(server, port, name, kind)
            if found is None:
                found = _ask(server, port, name, kind)
            if found is not None:
                return found
            answering[:] = [other for other in answering if other != server]
        return None

    def resolve(name: str) -> Optional[List[str]]:
        for candidate in [*(f"{name}.{domain}" for domain in search), name]:
            four, six = ask(candidate, _A), ask(candidate, _AAAA)
            if four is None or four or six:
                return four if four is None else four + (six or [])
        return []

    with ThreadPoolExecutor(LOOKUPS_AT_ONCE) as pool:
        return dict(zip(names, pool.map(resolve, names)))


def _is_remote(server: str) -> bool:
    """Tell whether a pod could use this resolver. One on loopback may read the hosts file, and is out of reach."""
    try:
        return not ipaddress.ip_address(server).is_loopback
    except ValueError:
        return False


def resolver_settings(host: Host) -> Optional[Tuple[List[str], List[str]]]:
    """Return the servers and the search domains."""
    text = next(filter(None, (text_of(host, path) for path in RESOLV_CONFS)), None)
    return None if text is None else read_resolv_conf(text)


def dns_lookup(host: Host, names: List[str], servers: List[str], search: List[str]) -> Dict[str, Any]:
    """Look names up. `servers` replace the host's own, and `search` is added to its own."""
    settings = resolver_settings(host)
    asked = list(filter(_is_remote, servers or settings[0])) if settings else []
    search = list(dict.fromkeys([*search, *(settings[1] if settings else [])]))
    return {"servers": asked, "search": search, "addresses": look_up(names, asked, search)}
