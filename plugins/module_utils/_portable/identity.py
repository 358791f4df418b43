"""The names and addresses that a host gives for itself. Nothing is looked up in DNS."""

from __future__ import absolute_import, division, print_function

import base64
import contextlib
import fcntl
import os
import socket
import struct

from .errors import HostError
from .files import find_files, text_of
from .host import Host

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Optional, Tuple

# These hold the addresses of Services, the API server's among them.
SERVICE_INTERFACES = ("lo", "kube-ipvs0", "kube-dummy-if", "nodelocaldns")
_RTM_NEWADDR, _RTM_GETADDR, _DUMP, _IFA_ADDRESS, _IFA_LOCAL = 20, 22, 0x301, 1, 2
_SIOCGIFNAME = 0x8910


def hostname_of(host):
    # type: (Host) -> str
    return (socket.gethostname() if host.root == "/" else text_of(host, "/etc/hostname")).strip().lower()


def _records(data, header):
    # type: (bytes, str) -> Iterator[Tuple[int, bytes]]
    """Yield netlink's messages or attributes. Both start with a length and a type, and are padded to four bytes."""
    while data:
        length, kind = struct.unpack_from(header, data)[:2]
        yield kind, data[struct.calcsize(header) : length]
        data = data[max(length + 3 & ~3, 4) :]


def _interface_name(any_socket, index):
    # type: (socket.socket, int) -> str
    reply = fcntl.ioctl(any_socket.fileno(), _SIOCGIFNAME, struct.pack("=16xi20x", index))
    return reply[:16].partition(b"\0")[0].decode("utf-8", "replace")


def interface_addresses():
    # type: () -> Iterator[Tuple[str, str]]
    """Return each interface with each of its addresses. Hosts need not have the `ip` program."""
    with contextlib.closing(socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE)) as kernel:
        kernel.settimeout(10)
        kernel.send(struct.pack("=IHHII8x", 24, _RTM_GETADDR, _DUMP, 1, 0))
        while True:
            for kind, body in _records(kernel.recv(1 << 16), "=IHHII"):
                if kind != _RTM_NEWADDR:
                    return
                attributes = dict(_records(body[8:], "=HH"))
                packed = attributes.get(_IFA_LOCAL) or attributes[_IFA_ADDRESS]
                address = socket.inet_ntop(socket.AF_INET if len(packed) == 4 else socket.AF_INET6, packed)
                try:
                    yield _interface_name(kernel, struct.unpack_from("=I", body, 4)[0]), address
                except EnvironmentError:  # A pod's interface has just gone.
                    continue


def _default_address(host, addresses):
    # type: (Host, List[Tuple[str, str]]) -> Optional[str]
    routes = [line.split() for line in text_of(host, "/proc/net/route").splitlines()[1:]]
    defaults = sorted((int(route[6]), route[0]) for route in routes if route[1] == route[7] == "00000000")
    return next(
        (address for _metric, name in defaults for own, address in addresses if own == name and ":" not in address),
        None,
    )


def _default_address6(host, addresses):
    # type: (Host, List[Tuple[str, str]]) -> Optional[str]
    routes = [line.split() for line in text_of(host, "/proc/net/ipv6_route").splitlines()]
    defaults = sorted((int(route[5], 16), route[9]) for route in routes if route[1] == "00")
    routable = [(own, address) for own, address in addresses if ":" in address and not address.startswith("fe80:")]
    return next((address for _metric, name in defaults for own, address in routable if own == name), None)


def _public_keys(host, pattern):
    # type: (Host, str) -> List[str]
    keys = []
    for path in map(host.path, find_files(host, os.path.dirname(pattern), os.path.basename(pattern))):
        openssl = host.find_program("openssl")
        if not openssl:
            raise HostError("openssl was not found, so the kubelet's key cannot be compared")
        argv = [openssl, "pkey", "-in", path, "-pubout", "-outform", "DER"]
        keys.append(base64.b64encode(host.run(argv, "openssl pkey")).decode())
    return keys


def host_identity(host, key_files=None):
    # type: (Host, Optional[str]) -> Dict[str, Any]
    """Under a root other than `/`, the running kernel is not that host's, and only its files count."""
    running = host.root == "/"
    name = hostname_of(host)
    aliases = [word for line in text_of(host, "/etc/hosts").lower().splitlines() for word in line.split("#")[0].split()]
    own = [pair for pair in interface_addresses() if pair[0] not in SERVICE_INTERFACES] if running else []
    return {
        "hostname": name,
        "aliases": sorted({alias for alias in aliases if name and alias.startswith("%s." % name)}),
        "addresses": [address for _interface, address in own],
        "default_address": _default_address(host, own),
        "default_address6": _default_address6(host, own),
        "public_keys": _public_keys(host, key_files) if key_files else [],
    }
