"""Whether the kubelet's systemd address filter lets through the traffic that a node needs."""

from __future__ import annotations

import functools
from itertools import islice

from ..._base.errors import Unknown
from ..._base.text import unique
from ..._kube.address_filter import (
    API,
    CONSEQUENCES,
    CONTROL_PLANE,
    LOOPBACK,
    NODES,
    OWN,
    PODS,
    AddressFilter,
    Peer,
    addresses_among,
    blocked,
    corrected,
    networks_of,
)
from ..._kube.kubeadm_config import KubeadmConfig
from ..._model.check import Results, installer_steps, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.host import Routes
from ..._model.planned import KubeletFilter, KubeletFilters
from ..._model.run import Run
from .common import error_if, hardening_check, live_kubelets, setting, some

DROP_IN = "/etc/systemd/system/kubelet.service.d/zz-addresses.conf"


def _live_filters(cluster: Cluster, run: Run) -> KubeletFilters:
    """Return the filters that the hosts have now."""
    kubelets, gaps = live_kubelets(cluster, run)
    filters = {host: found for host, kubelet in kubelets.items() if (found := kubelet.address_filter)}
    if not filters:
        return KubeletFilters({}, gaps=tuple(gaps))
    stored = cluster.kubeadm_config
    ranges = stored.pod_ranges if isinstance(stored, KubeadmConfig) else ()
    if not ranges:
        gaps.append(stored if isinstance(stored, Unknown) else Unknown("it names no podSubnet", "kubeadm-config"))
    shared = [Peer(LOOPBACK, "127.0.0.1"), *(Peer(PODS, pods, certain=index == 0) for index, pods in enumerate(ranges))]
    advertised = (pod.flags.get("advertise-address") for pod in cluster.api_servers.values())
    shared += [Peer(CONTROL_PLANE, address) for address in addresses_among(*advertised)]
    hosts = {}
    for host, found in filters.items():
        kubelet, routes = kubelets[host], cluster.routes.get(host)
        defaults = (routes.ipv4, routes.ipv6) if isinstance(routes, Routes) else ()
        own = addresses_among(kubelet.flag("node-ip"), *defaults)
        if not own:
            gaps.append(Unknown("its address is not known, and so not whether the filter passes it", host))
        server = kubelet.api_host or "localhost"
        if not networks_of(server):
            gaps.append(Unknown(f"its kubelet calls {server}, a name whose addresses are not known", host))
        peers = (*shared, *(Peer(API, address) for address in addresses_among(server) if address != "localhost"))
        origin = "the filter is in " + ", ".join(unique(given[0] for given in kubelet.filter_settings))
        own_peers = tuple(Peer(OWN, address) for address in own[:1])
        hosts[host] = KubeletFilter(found, origin, peers, own_peers, planned=False)
    return KubeletFilters(hosts, gaps=tuple(gaps))


def _fix(filters: KubeletFilters) -> str:
    hosts = list(filters.hosts.values())
    peers = [peer for shared in dict.fromkeys(host.peers for host in hosts) for peer in shared]
    peers += [peer for host in hosts for peer in host.own] + [Peer(NODES, address) for address in filters.scrapers]
    value = f"{corrected((host.filter for host in hosts), peers)} {filters.for_the_unknown}".strip()
    if hosts[0].planned:
        advice = "Set, for all nodes, and add the address of each node that joins later"
        return setting(advice, {"kubelet_secure_addresses": value})
    return (
        "On each of these hosts:\n"
        f"  mkdir -p {DROP_IN.rpartition('/')[0]}\n"
        f"  printf '[Service]\\nIPAddressAllow=\\nIPAddressAllow=%s\\n' '{value}' > {DROP_IN}\n"
        "  systemctl daemon-reload && systemctl restart kubelet"
    )


def _beyond_all_lists(filters: KubeletFilters) -> list[Peer]:
    """Return the nodes that are outside the part which all lists share. Only these are tried on each list."""
    lists = [set(text.split()) for text in {host.filter.allow for host in filters.hosts.values()}]
    common = AddressFilter(" ".join(set.intersection(*lists)))
    return list(blocked(common, (Peer(NODES, address, certain=False) for address in filters.scrapers)))


@hardening_check(
    "hardening.address_filter",
    "The kubelet's address filter allows all traffic that the kubelet needs.",
    uses=[Part.HOSTS, Part.CONFIG_MAPS],
)
@rests_on(installer_steps)
def address_filter(cluster: Cluster, run: Run) -> Results:
    filters = run.kubelet_filters() or _live_filters(cluster, run)
    if not filters.hosts and not filters.gaps:
        raise NotApplicable("no kubelet gets an address filter")
    yield from filters.gaps
    if not filters.hosts:
        return
    nodes = _beyond_all_lists(filters)
    # Most hosts have the same filter and the same peers, so these two are worked out once.
    fix = functools.cache(lambda: _fix(filters))
    shared = functools.cache(lambda allowed, peers: [*blocked(allowed, peers), *islice(blocked(allowed, nodes), 1)])
    for host, kubelet in filters.hosts.items():
        peers = [*shared(kubelet.filter, kubelet.peers), *blocked(kubelet.filter, kubelet.own)]
        evidence = [kubelet.origin]
        if kubelet.filter.ignored:
            ignored = some(kubelet.filter.ignored)
            evidence.append(f"systemd ignores {ignored}: it takes addresses and ranges, with spaces between")
        for purpose, consequence in CONSEQUENCES.items():
            if addresses := [peer.address for peer in peers if peer.purpose == purpose]:
                # Without each host's own address, the findings of many hosts are one.
                which = "" if purpose in (OWN, NODES) else f" ({some(addresses)})"
                evidence.append(f"it blocks {purpose}{which}: {consequence}")
        if peers:
            # A filter that is there already is not this run's doing, and the run may be what mends it.
            breaks = kubelet.planned and any(peer.certain for peer in peers)
            message = "The kubelet's address filter blocks traffic that the node needs."
            yield Finding(error_if(breaks), host, message, evidence, fix())
        elif kubelet.filter.ignored:
            message = "A part of the kubelet's address filter has no effect."
            yield Finding(Severity.WARNING, host, message, evidence, fix())
