"""IP addresses, as they stand among the names in inventories, Nodes and certificates."""

from __future__ import annotations

import ipaddress


def address_in(text: object) -> str | None:
    """In the one way that Python writes it. None if it is no address."""
    try:
        return str(ipaddress.ip_address(str(text).strip()))
    except ValueError:
        return None


def is_local(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    return parsed.is_loopback or parsed.is_link_local or parsed.is_unspecified
