"""The host and the port at which a client calls the API."""

from __future__ import annotations

import ipaddress
import re
from typing import NamedTuple

from .addresses import address_in, normal_name

# How installers name a balancer or an API server on the caller's own host. In a pod's network, they name the pod.
THIS_HOST = ("localhost", "127.0.0.1", "::1")
_LABEL = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
_NAME = re.compile(rf"{_LABEL}(\.{_LABEL})*")
_IPV4_LOOPBACK = re.compile(r"127(\.[0-9]+){3}")
_AUTHORITY = re.compile(r"(?:\[([^\]]+)\]|([^:\[\]\s]+))(?::([0-9]{1,5}))?")


def host_and_port(host: object, port: object) -> str:
    """Join the two as a URL has them, with an IPv6 address in brackets."""
    return f"[{host}]:{port}" if ":" in str(host) else f"{host}:{port}"


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return host_and_port(self.host, self.port)

    @property
    def url(self) -> str:
        return f"https://{self}"

    @property
    def is_loopback(self) -> bool:
        """Tell whether it means another server on each host."""
        return self.host in ("localhost", "::1") or bool(_IPV4_LOOPBACK.fullmatch(self.host))


def parse_endpoint(text: object, default_port: int = 443) -> Endpoint | None:
    """Read HOST, HOST:PORT or an https URL without a path. Return None for anything that no certificate could name."""
    authority = str(text).strip().removeprefix("https://").removesuffix("/")
    match = _AUTHORITY.fullmatch(f"[{authority}]" if ":" in (address_in(authority) or "") else authority)
    if not match:
        return None
    host, port = normal_name(match[1] or match[2]).removesuffix("."), int(match[3] or default_port)
    if address_in(host):
        is_valid = "%" not in host and not ipaddress.ip_address(host).is_unspecified
    else:  # A name that ends in a number is a mistyped address.
        is_valid = (
            not match[1] and len(host) < 254 and bool(_NAME.fullmatch(host)) and not host.split(".")[-1].isdigit()
        )
    return Endpoint(host, port) if is_valid and 0 < port < 65536 else None
