"""systemd's IPAddressAllow and IPAddressDeny around the kubelet, and what must pass them.

systemd judges each packet by its far end, so one list governs whom the kubelet can call and who can call it.
"""

from __future__ import annotations

import functools
import ipaddress
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Union

Network = Union[ipaddress.IPv4Network, ipaddress.IPv6Network]

NAMED = {
    "any": ("0.0.0.0/0", "::/0"),
    "localhost": ("127.0.0.0/8", "::1/128"),
    "link-local": ("169.254.0.0/16", "fe80::/64"),
    "multicast": ("224.0.0.0/4", "ff00::/8"),
}
LOOPBACK, PODS, OWN, API, CONTROL_PLANE, NODE_DNS, NODES = (
    "loopback",
    "the pod range",
    "the node's own address",
    "the API endpoint",
    "the control plane",
    "the node-local DNS cache",
    "the other nodes",
)
# What stops working, by the purpose of what is blocked.
CONSEQUENCES = {
    LOOPBACK: "kubectl exec, the kubelet's health check and any API endpoint on localhost fail",
    PODS: "HTTP and TCP probes fail, so pods such as CoreDNS and metrics-server never become ready",
    OWN: "HTTP and TCP probes of pods on the host's network fail",
    API: "the kubelet cannot reach the API, and the node is never Ready",
    CONTROL_PLANE: "kubectl logs and exec time out through these API servers",
    NODE_DNS: "the probes of nodelocaldns fail, so it restarts for ever",
    NODES: "metrics-server gets no answer where its requests leave with its node's address",
}


@functools.lru_cache(maxsize=1 << 14)
def networks_of(word: str) -> tuple[Network, ...]:
    """Empty for what systemd does not understand: host names, lists with commas, netmasks."""
    _address, slash, length = word.partition("/")
    if "%" in word or (slash and not length.isdigit()):
        return ()
    try:
        return tuple(ipaddress.ip_network(text, strict=False) for text in NAMED.get(word, (word,)))
    except ValueError:
        return ()


class _Ranges:
    """A look-up costs as many steps as there are different prefix lengths, however long the list is."""

    def __init__(self, words: Iterable[str]) -> None:
        networks = [network for word in words for network in networks_of(word)]
        self.merged: list[Network] = [
            *ipaddress.collapse_addresses(it for it in networks if isinstance(it, ipaddress.IPv4Network)),
            *ipaddress.collapse_addresses(it for it in networks if isinstance(it, ipaddress.IPv6Network)),
        ]
        self._prefixes: dict[tuple[int, int], set[int]] = {}
        for it in self.merged:
            free = it.max_prefixlen - it.prefixlen
            self._prefixes.setdefault((it.version, free), set()).add(int(it.network_address) >> free)

    def hold(self, network: Network) -> bool:
        number, size = int(network.network_address), network.max_prefixlen - network.prefixlen
        return any(
            version == network.version and free >= size and number >> free in prefixes
            for (version, free), prefixes in self._prefixes.items()
        )


@functools.lru_cache(maxsize=64)
def _ranges(text: str) -> _Ranges:
    return _Ranges(text.split())


@functools.lru_cache(maxsize=64)
def _ignored(text: str) -> tuple[str, ...]:
    return tuple(word for word in text.split() if not networks_of(word))


@dataclass(frozen=True)
class AddressFilter:
    allow: str
    deny: str = "any"

    @property
    def ignored(self) -> list[str]:
        return list(_ignored(self.allow))

    def passes(self, address: str) -> bool:
        """Whether all of an address or a range gets through. Allow wins over deny, and what neither names passes."""
        allowed, denied = _ranges(self.allow), _ranges(self.deny)
        return all(
            allowed.hold(wanted)
            or all(allowed.hold(_smaller(wanted, it)) for it in denied.merged if _overlap(wanted, it))
            for wanted in networks_of(address)
        )


def _overlap(one: Network, other: Network) -> bool:
    return one.version == other.version and one.overlaps(other)


def _smaller(one: Network, other: Network) -> Network:
    return one if one.prefixlen >= other.prefixlen else other


def unit_filter(settings: Iterable[Sequence[str]]) -> AddressFilter | None:
    """From a unit's names and values, drop-ins last. Values add up, and an empty one starts the list anew."""
    lists: dict[str, list[str]] = {"IPAddressAllow": [], "IPAddressDeny": []}
    for name, value in settings:
        if name in lists:
            lists[name] = [*lists[name], *value.split()] if value.strip() else []
    allow, deny = (" ".join(words) for words in lists.values())
    return AddressFilter(allow, deny) if deny else None


@dataclass(frozen=True)
class Peer:
    """An address or a range with which a kubelet exchanges packets."""

    purpose: str
    address: str
    # False where it depends on what else runs in the cluster.
    certain: bool = True


def blocked(address_filter: AddressFilter, peers: Iterable[Peer]) -> Iterator[Peer]:
    return (peer for peer in peers if not address_filter.passes(peer.address))


def corrected(filters: Iterable[AddressFilter], peers: Iterable[Peer]) -> str:
    """One allow-list for all hosts: what the lists have now, or were meant to have, and what the peers need."""
    given = (word for text in dict.fromkeys(it.allow for it in filters) for word in text.replace(",", " ").split())
    kept = [word for word in dict.fromkeys(word.strip("[]'\"") for word in given) if networks_of(word)]
    names = {name: AddressFilter(name) for name in ("localhost", "link-local")}
    added = [
        next((name for name, named in names.items() if named.passes(peer.address)), peer.address)
        for peer in blocked(AddressFilter(" ".join(kept)), dict.fromkeys(peers))
    ]
    return " ".join(sorted(dict.fromkeys([*kept, *added]), key=lambda word: (word not in NAMED, "/" not in word)))


def bypasses(no_proxy: str, target: str, port: str = "443") -> bool:
    """Whether a Go program calls a name, an address or all of a range directly."""
    entries = [it.strip().lower() for it in no_proxy.split(",") if it.strip()]
    entries = [it.removesuffix(f":{port}").strip("[]") if not networks_of(it) else it for it in entries]
    if "*" in entries or target == "localhost":
        return True
    if networks_of(target):
        return AddressFilter(" ".join(["localhost", *(it for it in entries if it not in NAMED)])).passes(target)
    suffixes = (re.sub(r"^\*(?=\.)", "", it) for it in entries)
    return any(
        target.lower().endswith(it) if it.startswith(".") else f".{target.lower()}".endswith(f".{it}")
        for it in suffixes
    )


def addresses_among(*values: object) -> list[str]:
    """Return the addresses and ranges in these texts, without those that stand for any address."""
    words = (word for value in values if value for word in str(value).replace(",", " ").split())
    return [word for word in words if networks_of(word) and word not in ("0.0.0.0", "::")]
