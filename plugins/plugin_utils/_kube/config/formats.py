"""The forms that values must have, as Go and Kubernetes parse them."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Callable
from typing import Any, NamedTuple, Union

from ..._base.bundled import bundled
from ..._base.errors import nearest
from ..durations import seconds
from ..flags import GO_FALSE, GO_TRUE

GENERATED = "_kube/data/config_schemas.yml"
ANY_CASE = "any case of "
Network = Union[ipaddress.IPv4Network, ipaddress.IPv6Network]
_NUMBER = r"(?:\d+\.?\d*|\.\d+)"
_FACTORS = {
    **{letter: 1000.0**power for power, letter in enumerate(("n", "u", "m", "", *"kMGTPE"), -3)},
    **{f"{letter}i": 1024.0**power for power, letter in enumerate("KMGTPE", 1)},
}
_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_DOMAIN = r"(?:(?i:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?(?:\.[a-z0-9](?:[a-z0-9-]*[a-z0-9])?)*)|\[[a-fA-F0-9:]+\])(?::\d+)?"
_PATH_PART = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
# Linux supports no more.
MAX_CPUS = 8192
_NAME = r"[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?"


def quantity(value: Any) -> float | None:
    """Parse a resource quantity, or return None."""
    match = re.fullmatch(rf"([-+]?{_NUMBER})(?:([eE][-+]?\d{{1,2}})|([KMGTPE]i|[numkMGTPE]?))", str(value))
    return match and float(match[1] + (match[2] or "")) * _FACTORS[match[3] or ""]


def integer(text: Any) -> int | None:
    """Parse a whole number as a flag does, or return None."""
    match = re.fullmatch(r"([-+]?)(?:0([0-7_]+)|(0[xX][\da-fA-F_]+|0[bB][01_]+|0[oO][0-7_]+|0|[1-9][\d_]*))", str(text))
    try:
        return match and int(f"{match[1]}0o{match[2]}" if match[2] else match[0], 0)
    except ValueError:
        return None


def number(text: Any) -> float | None:
    return float(text) if re.fullmatch(rf"[-+]?{_NUMBER}([eE][-+]?\d+)?", str(text)) else None


def _without_leading_zeros(text: str) -> str:
    """Kubernetes reads 010.0.0.1 as 10.0.0.1."""
    return text if ":" in text else re.sub(r"\b0+(?=\d)", "", text)


def is_address(text: str) -> bool:
    try:
        return bool(ipaddress.ip_address(_without_leading_zeros(text))) and "%" not in text
    except ValueError:
        return False


def network(text: str) -> Network | None:
    try:
        return ipaddress.ip_network(_without_leading_zeros(text), strict=False) if re.search(r"/\d+$", text) else None
    except ValueError:
        return None


def is_dns_name(text: str) -> bool:
    return len(text) <= 253 and bool(re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", text))


def is_label_key(text: str) -> bool:
    prefix, slash, name = text.rpartition("/")
    return bool(re.fullmatch(_NAME, name, re.ASCII)) and (not slash or is_dns_name(prefix))


def _has_port(text: str, is_host: Callable[[str], bool]) -> bool:
    """Tell whether a text is a host, with a port or without."""
    match = re.fullmatch(r"(?:\[(.*)\]|([^:]*)):(\d+)", text)
    return is_host(match[1] or match[2] or "") and 0 < int(match[3]) < 65536 if match else is_host(text)


def _is_port_range(text: str) -> bool:
    match = re.fullmatch(r"(\d+)(?:([-+])(\d+))?", text.strip())
    if match is None:
        return False
    low = int(match[1])
    return low <= (int(match[3] or low) + (low if match[2] == "+" else 0)) <= 65535


def _is_url(text: str, schemes: str) -> bool:
    return bool(re.fullmatch(rf"(?i:{schemes}):(//([^/@\s]*@)?(\[[^]]*\]|[^/:?#\s]*)(:\d*)?([/?#].*)?|(?!//).*)", text))


def _is_dual_stack(text: str) -> bool:
    ranges = [network(entry.strip()) for entry in text.split(",")]
    return len({one.version for one in ranges if one}) == len(ranges)


def _is_size(text: str) -> bool:
    amount = quantity(text)
    return amount is not None and amount.is_integer() and not re.search(r"\..*i", text)


def _is_threshold(text: str) -> bool:
    share = number(text.rstrip("%")) if text.endswith("%") else None
    return (quantity(text) or 0) > 0 if share is None else 0 <= share <= 100


class Format(NamedTuple):
    holds: Callable[[str], object]
    # It follows "must be".
    description: str


def _matching(pattern: str, description: str) -> Format:
    return Format(lambda text: re.fullmatch(pattern, text, re.ASCII), description)


FORMATS = {
    "bool": Format(lambda text: text in GO_TRUE + GO_FALSE, "true or false"),
    "duration": Format(
        lambda text: seconds(text) is not None, "a duration with a unit up to hours, such as 90s or 24h"
    ),
    "float": Format(lambda text: number(text) is not None, "a number"),
    "quantity": Format(lambda text: quantity(text) is not None, "a quantity, such as 512Mi, 1G or 500m"),
    "amount": Format(
        lambda text: quantity(text) is not None and not text.startswith("-"),
        "a quantity of 0 or more, such as 512Mi, 1G or 500m",
    ),
    "threshold": Format(_is_threshold, "a quantity above 0 or a percentage, such as 500Mi or 10%"),
    "ip": Format(is_address, "an IP address"),
    "cidr": Format(lambda text: network(text.strip()), "a range of addresses, such as 10.233.0.0/18"),
    "dns_name": Format(is_dns_name, "a DNS name in lower case"),
    "dns_label": _matching(rf"(?=.{{1,63}}$){_LABEL}", "at most 63 lower-case letters, digits and hyphens"),
    "etcd_san": Format(
        lambda text: is_address(text) or is_dns_name(text.removeprefix("*.")), "an address or a lower-case name"
    ),
    "etcd_url": _matching(r"\s*(?i:https?://(\[[^]]*\]|[^/:]*):\d*|unixs?:.*)\s*", "a URL with a port and no path"),
    "count": Format(lambda text: (integer(text) or 0) > 0, "a whole number above 0"),
    # kubeadm turns these two into lower case.
    "san": Format(
        lambda text: is_address(text) or is_dns_name(text.lower().removeprefix("*.")), "an address or a name"
    ),
    "node_name": Format(lambda text: is_dns_name(text.lower().strip()), "a DNS name"),
    "endpoint": Format(
        lambda text: _has_port(text, lambda host: is_address(host) or is_dns_name(host)),
        "an IP address or a DNS name in lower case, with a port or without",
    ),
    "ip_and_port": Format(lambda text: _has_port(text, is_address), "an IP address with a port, such as 0.0.0.0:10249"),
    "port_range": Format(_is_port_range, "a range of ports, such as 30000-32767"),
    "url": Format(lambda text: _is_url(text, "https?|unixs?"), "a URL with its scheme"),
    "issuer": Format(
        lambda text: _is_url(text, "https") and not re.search(r"[?#].|//[^/]*@", text),
        "a URL that starts with https://, with no user, query or fragment",
    ),
    "absolute_path": _matching(r"/.*", "an absolute path"),
    "repository": _matching(
        rf"({_DOMAIN}|{_PATH_PART})(/{_PATH_PART})*",
        "a registry and a path in lower case, with no scheme or last slash",
    ),
    "dual_stack": Format(_is_dual_stack, "a range of addresses such as 10.233.0.0/18, or one each of IPv4 and IPv6"),
    "size": Format(_is_size, "a whole quantity, such as 10Mi"),
    "cpus": Format(lambda text: (quantity(text) or 0) <= MAX_CPUS, "a share of the node's CPUs, such as 100m or 1"),
    "text": _matching(r"(?s).+", "set"),
    "level": _matching(r"\d{1,9}", "a whole number of 0 or more"),
    "aes_key": _matching(r"[0-9a-fA-F]{64}", "64 hexadecimal digits"),
    "socket": _matching(r"unix:.*|(?!unix).*", "a URL such as unix:///run/containerd/containerd.sock"),
    "api_switch": _matching(r"\s*((v1|[a-z0-9.][a-z0-9.-]*/[^=]*|/[^=]*)(=.*)?)?\s*", "GROUP/VERSION=true or false"),
    "bootstrap_token": _matching(
        r"[a-z0-9]{6}\.[a-z0-9]{16}", "6 and 16 lower-case letters or digits, with a dot between"
    ),
    "policy_version": _matching(r"latest|v1\.(0|[1-9]\d*)", "latest, or v1. and a minor version"),
    "cpu_list": _matching(r"\d+(-\d+)?(,\d+(-\d+)?)*", "a list of CPUs, such as 0-1,4"),
    "label_key": Format(is_label_key, "a label's name"),
    "label_value": _matching(_NAME, "at most 63 letters, digits, dots, hyphens and underscores"),
    "retention": Format(lambda text: text.isdigit() or seconds(text) is not None, "a number of hours, or a duration"),
    "cipher": Format(lambda text: text in bundled(GENERATED)["ciphers"], "one of Go's names of cipher suites"),
}


def _bound(text: str) -> float:
    return float(text) if seconds(text) is None else seconds(text) or 0


def _range_problem(rule: str, value: Any) -> str | None:
    low, high = rule.split("..")
    amount = number(value) if seconds(value) is None else seconds(value)
    if amount is None or not ((low and amount < _bound(low)) or (high and amount > _bound(high))):
        return None
    return (
        f"must be from {low} to {high}"
        if low and high
        else f"must be at least {low}"
        if low
        else f"must be at most {high}"
    )


def problem_with(rule: str, value: Any) -> str | None:
    """Say what is wrong with a value. A rule is a format's name, LOW..HIGH, or choices with | between them."""
    if ".." in rule:
        return _range_problem(rule, value)
    if rule in FORMATS:
        return None if FORMATS[rule].holds(str(value)) else f"must be {FORMATS[rule].description}"
    choices = [choice for choice in rule.removeprefix(ANY_CASE).split("|") if choice]
    if (str(value).lower() if rule.startswith(ANY_CASE) else str(value)) in choices:
        return None
    meant = next((choice for choice in choices if choice.lower() == str(value).lower()), str(value))
    return f"must be one of {', '.join(choices)}. {nearest(meant, choices)}".removesuffix(". ")


def whole_number_problem(kind: str, value: int | None) -> str | None:
    """`kind` is a type of Go, such as int32 or uint."""
    bits, is_unsigned = int(kind.lstrip("uint") or 64), kind.startswith("u")
    low, high = (0, 2**bits - 1) if is_unsigned else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    if value is None:
        return "must be a whole number"
    return None if low <= value <= high else f"must be from {low} to {high}"
