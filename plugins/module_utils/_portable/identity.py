"""The names and addresses that a host gives for itself. Nothing is looked up in DNS."""

from __future__ import absolute_import, division, print_function

import base64
import contextlib
import fcntl
import os
import socket
import struct

from .errors import HostError
from .files import find_files, text_of, whole_text_of
from .host import Host

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Optional, Tuple

# These hold the addresses of Services, the API server's among them.
SERVICE_INTERFACES = ("lo", "kube-ipvs0", "kube-dummy-if", "nodelocaldns")
_RTM_NEWADDR, _RTM_GETADDR, _DUMP, _IFA_ADDRESS, _IFA_LOCAL = 20, 22, 0x301, 1, 2
_RTM_NEWROUTE, _RTM_GETROUTE, _REQUEST, _RTN_UNICAST, _RTA_DST, _RTA_PREFSRC = 24, 26, 1, 1, 1, 7
_MESSAGE, _ATTRIBUTE = "=IHHII", "=HH"
_SIOCGIFNAME = 0x8910
# Ansible looks up the routes to these for ansible_default_ipv4 and ansible_default_ipv6.
_FAR_AWAY, _FAR_AWAY6 = "8.8.8.8", "2404:6800:400a:800::1012"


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


@contextlib.contextmanager
def _netlink(kind, flags, question):
    # type: (int, int, bytes) -> Iterator[socket.socket]
    """Ask the kernel about its network, and yield the socket on which it answers."""
    with contextlib.closing(socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE)) as kernel:
        kernel.settimeout(10)
        kernel.send(struct.pack(_MESSAGE, struct.calcsize(_MESSAGE) + len(question), kind, flags, 1, 0) + question)
        yield kernel


def _interface_name(any_socket, index):
    # type: (socket.socket, int) -> str
    reply = fcntl.ioctl(any_socket.fileno(), _SIOCGIFNAME, struct.pack("=16xi20x", index))
    return reply[:16].partition(b"\0")[0].decode("utf-8", "replace")


def interface_addresses():
    # type: () -> Iterator[Tuple[str, str]]
    """Return each interface with each of its addresses. Hosts need not have the `ip` program."""
    with _netlink(_RTM_GETADDR, _DUMP, b"\0" * 8) as kernel:
        while True:
            for kind, body in _records(kernel.recv(1 << 16), _MESSAGE):
                if kind != _RTM_NEWADDR:
                    return
                attributes = dict(_records(body[8:], _ATTRIBUTE))
                packed = attributes.get(_IFA_LOCAL) or attributes[_IFA_ADDRESS]
                address = socket.inet_ntop(socket.AF_INET if len(packed) == 4 else socket.AF_INET6, packed)
                try:
                    yield _interface_name(kernel, struct.unpack_from("=I", body, 4)[0]), address
                except EnvironmentError:  # A pod's interface has just gone.
                    continue


def _source_towards(destination):
    # type: (str) -> Optional[str]
    """Return the address that the kernel's routes and rules would send from, as `ip route get` does. No packet goes."""
    family = socket.AF_INET6 if ":" in destination else socket.AF_INET
    packed = socket.inet_pton(family, destination)
    question = struct.pack("=BB10xHH", family, 8 * len(packed), 4 + len(packed), _RTA_DST) + packed
    with _netlink(_RTM_GETROUTE, _REQUEST, question) as kernel:
        kind, route = next(_records(kernel.recv(1 << 16), _MESSAGE))
    if kind != _RTM_NEWROUTE or struct.unpack_from("=7xB", route)[0] != _RTN_UNICAST:
        return None
    source = dict(_records(route[12:], _ATTRIBUTE)).get(_RTA_PREFSRC)
    address = socket.inet_ntop(family, source) if source else None
    # A router may announce itself and no prefix. No other host could call the address that is left.
    return None if address and address.startswith("fe80:") else address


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
    entries = whole_text_of(host, "/etc/hosts").lower().splitlines()
    aliases = [word for line in entries for word in line.split("#")[0].split()]
    own = [pair for pair in interface_addresses() if pair[0] not in SERVICE_INTERFACES] if running else []
    return {
        "hostname": name,
        "aliases": sorted({alias for alias in aliases if name and alias.startswith("%s." % name)}),
        "addresses": [address for _interface, address in own],
        "default_address": _source_towards(_FAR_AWAY) if running else None,
        "default_address6": _source_towards(_FAR_AWAY6) if running else None,
        "public_keys": _public_keys(host, key_files) if key_files else [],
    }
