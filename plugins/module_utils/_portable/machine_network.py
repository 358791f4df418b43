"""A host's interfaces, routes, listening sockets and resolvers. Nothing is sent."""

from __future__ import absolute_import, division, print_function

import binascii
import fnmatch
import os
import re
import socket
import struct

from .compat import ABSENT, ignoring_os_errors
from .files import is_null, read_bytes, text_of, whole_text_of
from .host import Host
from .identity import SERVICE_INTERFACES, interface_addresses

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Optional, Set, Tuple

# A node of a large cluster has a route to each of the others.
MAX_ROUTES = 200
RESOLVED_STUB = "127.0.0.53"
_LISTENING = {"tcp": "0A", "udp": "07"}
_GATEWAY = 2


def _address(text):
    # type: (str) -> str
    """Decode an address as /proc/net writes it: in words of 32 bits, in the machine's order."""
    words = [struct.pack("=I", int(text[start : start + 8], 16)) for start in range(0, len(text), 8)]
    packed = b"".join(words)
    # Java listens on an IPv4 address in this form.
    packed = packed[12:] if packed.startswith(b"\0" * 10 + b"\xff\xff") else packed
    return socket.inet_ntop(socket.AF_INET if len(packed) == 4 else socket.AF_INET6, packed)


def _interfaces(host, is_kept):
    # type: (Host, Any) -> List[Dict[str, Any]]
    addresses = {}  # type: Dict[str, List[str]]
    for name, address in interface_addresses():
        if is_kept(name):
            addresses.setdefault(name, []).append(address)
    return [
        {
            "name": name,
            "addresses": addresses[name],
            "mtu": int(text_of(host, "/sys/class/net/%s/mtu" % name) or 0),
            "mac": text_of(host, "/sys/class/net/%s/address" % name).strip(),
        }
        for name in sorted(addresses)
    ]


def _routes(host):
    # type: (Host) -> Iterator[Tuple[bool, str, str]]
    """Yield, for each route, whether it has a gateway, its network and its interface."""
    for row in (line.split() for line in whole_text_of(host, "/proc/net/route").splitlines()[1:]):
        prefix = bin(int(row[7], 16)).count("1")
        yield bool(int(row[3], 16) & _GATEWAY), "%s/%d" % (_address(row[1]), prefix), row[0]
    for row in (line.split() for line in whole_text_of(host, "/proc/net/ipv6_route").splitlines()):
        network = socket.inet_ntop(socket.AF_INET6, binascii.unhexlify(row[0]))
        if row[9] != "lo" and not network.startswith(("fe80:", "ff00:")):
            yield bool(int(row[8], 16) & _GATEWAY), "%s/%d" % (network, int(row[1], 16)), row[9]


def _sockets(protocol):
    # type: (str) -> Iterator[Tuple[str, int, str]]
    for path in ("/proc/net/" + protocol, "/proc/net/%s6" % protocol):
        with ignoring_os_errors(*ABSENT), open(path) as table:
            table.readline()
            for row in (line.split() for line in table):
                if row[3] == _LISTENING[protocol]:
                    address, port = row[1].split(":")
                    yield _address(address), int(port, 16), "socket:[%s]" % row[9]
                elif protocol == "tcp":  # The listening ones come first, and a server may have very many others.
                    break


def _holders(host, wanted):
    # type: (Host, Set[str]) -> Dict[str, str]
    """Return the name of the process that holds each socket, as far as this user may see."""
    found = {}  # type: Dict[str, str]
    own_network = os.readlink("/proc/self/ns/net")
    # The newest first: a service that systemd has started for a socket holds that too.
    for pid in sorted(filter(str.isdigit, os.listdir("/proc")), key=int, reverse=True):
        with ignoring_os_errors():
            if len(found) < len(wanted) and os.readlink("/proc/%s/ns/net" % pid) == own_network:
                for descriptor in os.listdir("/proc/%s/fd" % pid):
                    with ignoring_os_errors():
                        link = os.readlink("/proc/%s/fd/%s" % (pid, descriptor))
                        if link in wanted and link not in found:
                            found[link] = text_of(host, "/proc/%s/comm" % pid).strip()
    return found


def _listeners(host):
    # type: (Host) -> List[Tuple[str, str, int, str]]
    sockets = [(protocol,) + entry for protocol in sorted(_LISTENING) for entry in _sockets(protocol)]
    holders = _holders(host, {entry[3] for entry in sockets})
    return sorted({(protocol, address, port, holders.get(link, "")) for protocol, address, port, link in sockets})


def read_resolv_conf(text):
    # type: (str) -> Tuple[List[str], List[str]]
    """Return the servers and the search domains."""
    lines = [words for words in (re.split("[#;]", line)[0].split() for line in text.splitlines()) if len(words) > 1]
    searches = [words[1:] for words in lines if words[0] in ("search", "domain")]
    search = [domain for domain in (searches[-1] if searches else []) if domain != "."]
    return [words[1] for words in lines if words[0] == "nameserver"], search


def _name_servers(host, path):
    # type: (Host, str) -> Optional[List[str]]
    if not is_null(host, path) and read_bytes(host, path) is None:
        # An image has the link to the file of systemd-resolved, but nothing under /run.
        return [RESOLVED_STUB] if host.root != "/" and host.path(path).endswith("/stub-resolv.conf") else None
    return read_resolv_conf(text_of(host, path))[0]


def machine_network(host, resolvers, pod_interfaces):
    # type: (Host, List[str], List[str]) -> Dict[str, Any]
    """`pod_interfaces` are patterns of those that are left out."""

    def is_kept(name):
        # type: (str) -> bool
        is_for_services = name != "lo" and name in SERVICE_INTERFACES
        return not is_for_services and not any(fnmatch.fnmatch(name, pattern) for pattern in pod_interfaces)

    is_running = host.root == "/"
    routes = sorted(route for route in _routes(host) if is_kept(route[2]))
    names = whole_text_of(host, "/etc/hosts")
    return {
        "interfaces": _interfaces(host, is_kept) if is_running else [],
        "routes": routes[:MAX_ROUTES],
        "listeners": _listeners(host) if is_running else [],
        "name_servers": {path: _name_servers(host, path) for path in resolvers},
        "names_localhost": (not names.strip() and not is_running)
        or bool(re.search(r"(?m)^[^#\n]*\slocalhost(\s|$)", names)),
    }
