"""Which calls a Go program makes without its proxy: https://pkg.go.dev/golang.org/x/net/http/httpproxy"""

import ipaddress
import re
from typing import Any, Mapping, Optional

_LOOPBACK = ("127.0.0.0/8", "::1")


def no_proxy_in(environment: Mapping[str, str]) -> Optional[str]:
    """Return the NO_PROXY, or None if there is no proxy for HTTPS. The proxy's URL may hold a password."""
    if not (environment.get("HTTPS_PROXY") or environment.get("https_proxy")):
        return None
    return environment.get("NO_PROXY") or environment.get("no_proxy") or ""


def _network(text: str) -> Any:
    """Return None for a name, and for a range with a netmask, which Go takes for one."""
    try:
        return ipaddress.ip_network(text, strict=False) if re.fullmatch(r"[^/]*(/\d+)?", text) else None
    except ValueError:
        return None


def bypasses(no_proxy: str, target: str, port: str = "443") -> bool:
    """Tell whether a name, an address or all of a range is called directly."""
    entries = [entry.strip().lower() for entry in no_proxy.split(",") if entry.strip()]
    entries = [entry if _network(entry) else re.sub(f":{port}$", "", entry).strip("[]") for entry in entries]
    name, wanted = target.lower(), _network(target)
    if "*" in entries or name == "localhost":
        return True
    if wanted:
        networks = [one for one in map(_network, [*_LOOPBACK, *entries]) if one and one.version == wanted.version]
        return any(wanted[0] in one and wanted[-1] in one for one in ipaddress.collapse_addresses(networks))
    # With a leading dot, an entry stands only for the names below it.
    suffixes = [re.sub(r"^\*(?=\.)", "", entry) for entry in entries]
    return any(name == suffix or name.endswith(suffix if suffix[:1] == "." else f".{suffix}") for suffix in suffixes)
