from __future__ import annotations

import functools
from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._kube.address_filter import CONSEQUENCES, NODES, OWN, AddressFilter, Peer, blocked, corrected
from ..._model.check import Finding, check
from ...checks.knowledge import rests_on
from ...hardening.filter_section import FILTERS, VARIABLE, Filters
from ...snapshot.snapshot import Snapshot
from .common import KUBESPRAY_TEMPLATES, collected, setting, severity, some

DROP_IN = "/etc/systemd/system/kubelet.service.d/zz-addresses.conf"


def _fix(filters: Filters) -> str:
    hosts = list(filters.hosts.values())
    peers = [peer for shared in dict.fromkeys(it.peers for it in hosts) for peer in shared]
    peers += [peer for it in hosts for peer in it.own] + [Peer(NODES, it) for it in filters.scrapers]
    value = f"{corrected((it.filter for it in hosts), peers)} {filters.for_the_unknown}".strip()
    if hosts[0].planned:
        return setting("Set, for all nodes, and add the address of each node that joins later", {VARIABLE: value})
    return (
        "On each of these hosts:\n"
        f"  mkdir -p {DROP_IN.rpartition('/')[0]}\n"
        f"  printf '[Service]\\nIPAddressAllow=\\nIPAddressAllow=%s\\n' '{value}' > {DROP_IN}\n"
        "  systemctl daemon-reload && systemctl restart kubelet"
    )


def _beyond_all_lists(filters: Filters) -> list[Peer]:
    """The nodes that are not in the part that all lists share. Only these are tried on each list."""
    lists = [set(text.split()) for text in {it.filter.allow for it in filters.hosts.values()}]
    common = AddressFilter(" ".join(set.intersection(*lists)))
    return list(blocked(common, (Peer(NODES, it, certain=False) for it in filters.scrapers)))


@check(
    "hardening.address_filter",
    "The kubelet's address filter passes all that the kubelet calls, and all that call it.",
    needs=[FILTERS],
    stages=["preflight"],
)
@rests_on(KUBESPRAY_TEMPLATES)
def address_filter(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    filters = collected(snapshot, FILTERS)
    if filters is None:
        return
    yield from filters.gaps
    nodes, fix = _beyond_all_lists(filters) if filters.hosts else [], functools.cache(lambda: _fix(filters))
    shared = functools.cache(lambda it, peers: [*blocked(it, peers), *filter(None, [next(blocked(it, nodes), None)])])
    for host, it in filters.hosts.items():
        peers = [*shared(it.filter, it.peers), *blocked(it.filter, it.own)]
        evidence = [it.origin]
        if it.filter.ignored:
            evidence.append(
                f"systemd ignores {some(it.filter.ignored)}: it takes addresses and ranges, with spaces between"
            )
        for purpose, consequence in CONSEQUENCES.items():
            if addresses := [peer.address for peer in peers if peer.purpose == purpose]:
                # Without each host's own address, the findings of many hosts are one.
                which = "" if purpose in (OWN, NODES) else f" ({some(addresses)})"
                evidence.append(f"it blocks {purpose}{which}: {consequence}")
        if peers:
            # A filter that is there already is not this run's doing, and the run may be what mends it.
            breaks = it.planned and any(peer.certain for peer in peers)
            message = "The kubelet's address filter blocks traffic that the node needs."
            yield Finding(severity(snapshot, breaks), host, message, evidence, fix())
        elif it.filter.ignored:
            message = "A part of the kubelet's address filter has no effect."
            yield Finding(severity(snapshot, False), host, message, evidence, fix())
