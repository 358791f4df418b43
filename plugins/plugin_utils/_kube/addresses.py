"""IP addresses, as they stand among the names in inventories, Nodes and certificates."""

from __future__ import annotations

import ipaddress


def address_in(text: object) -> str | None:
    """Return an address in the one way that Python writes it, or None if the text is no address."""
    try:
        return str(ipaddress.ip_address(str(text).strip()))
    except ValueError:
        return None


def is_local(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    return parsed.is_loopback or parsed.is_link_local or parsed.is_unspecified


def normal_name(value: object) -> str:
    """Write a host's name or address in the one way in which it compares."""
    return address_in(value) or str(value).strip().lower()


def hosts_entries(text: str) -> dict[str, list[str]]:
    entries: dict[str, list[str]] = {}
    for words in (line.partition("#")[0].lower().split() for line in text.splitlines()):
        if words and (address := address_in(words[0])):
            for name in words[1:]:
                entries.setdefault(name.rstrip("."), []).append(address)
    return entries
