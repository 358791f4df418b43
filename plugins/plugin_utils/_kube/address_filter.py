"""systemd's IPAddressAllow and IPAddressDeny around the kubelet, and what must pass them.

systemd judges each packet by its far end, so one list governs whom the kubelet can call and who can call it.
"""

from __future__ import annotations

import functools
import ipaddress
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
LOOPBACK = "loopback"
PODS = "the pod range"
OWN = "the node's own address"
API = "the API endpoint"
CONTROL_PLANE = "the control plane"
NODE_DNS = "the node-local DNS cache"
NODES = "the other nodes"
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
    """Return the networks that a word stands for. systemd understands no host names, commas or netmasks."""
    _address, slash, length = word.partition("/")
    if "%" in word or (slash and not length.isdigit()):
        return ()
    try:
        return tuple(ipaddress.ip_network(text, strict=False) for text in NAMED.get(word, (word,)))
    except ValueError:
        return ()


class _Ranges:
    """A list of networks. A look-up takes one step for each different prefix length, however long the list is."""

    def __init__(self, words: Iterable[str]) -> None:
        networks = [network for word in words for network in networks_of(word)]
        self.merged: list[Network] = [
            *ipaddress.collapse_addresses(
                network for network in networks if isinstance(network, ipaddress.IPv4Network)
            ),
            *ipaddress.collapse_addresses(
                network for network in networks if isinstance(network, ipaddress.IPv6Network)
            ),
        ]
        self._prefixes: dict[tuple[int, int], set[int]] = {}
        for network in self.merged:
            free = network.max_prefixlen - network.prefixlen
            self._prefixes.setdefault((network.version, free), set()).add(int(network.network_address) >> free)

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
        """Tell whether all of an address or a range passes. Allow wins over deny, and what neither names passes."""
        allowed, denied = _ranges(self.allow), _ranges(self.deny)
        return all(
            allowed.hold(wanted)
            or all(allowed.hold(_smaller(wanted, other)) for other in denied.merged if _overlap(wanted, other))
            for wanted in networks_of(address)
        )


def _overlap(one: Network, other: Network) -> bool:
    return one.version == other.version and one.overlaps(other)


def _smaller(one: Network, other: Network) -> Network:
    return one if one.prefixlen >= other.prefixlen else other


def unit_filter(settings: Iterable[Sequence[str]]) -> AddressFilter | None:
    """Read a unit's names and values, drop-ins last. Values add up, and an empty one starts the list anew."""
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
    """Return one allow-list for all hosts: what the lists have now, or were meant to have, and what peers need."""
    lists = dict.fromkeys(address_filter.allow for address_filter in filters)
    given = (word for text in lists for word in text.replace(",", " ").split())
    kept = [word for word in dict.fromkeys(word.strip("[]'\"") for word in given) if networks_of(word)]
    names = {name: AddressFilter(name) for name in ("localhost", "link-local")}
    added = [
        next((name for name, named in names.items() if named.passes(peer.address)), peer.address)
        for peer in blocked(AddressFilter(" ".join(kept)), dict.fromkeys(peers))
    ]
    return " ".join(sorted(dict.fromkeys([*kept, *added]), key=lambda word: (word not in NAMED, "/" not in word)))


def addresses_among(*values: object) -> list[str]:
    """Return the addresses and ranges in these texts, without those that stand for any address."""
    words = (word for value in values if value for word in str(value).replace(",", " ").split())
    return [word for word in words if networks_of(word) and word not in ("0.0.0.0", "::")]
