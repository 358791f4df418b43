"""The address filter that each kubelet will have, and whom that kubelet must reach."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from .._base.errors import Unknown
from .._base.versions import Version
from .._installers.kubespray.addresses import IDENTITY, Addresses
from .._installers.kubespray.variables import Unresolved
from .._kube.address_filter import (
    API,
    CONTROL_PLANE,
    LOOPBACK,
    NODE_DNS,
    OWN,
    PODS,
    AddressFilter,
    Peer,
    networks_of,
    unit_filter,
)
from .._transport.fleet import HostFailure, Request
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section
from . import kubelets
from .control_plane import stored
from .facts import data, within
from .inventory import Inventory, Variables, collecting, inventory_of, not_judged

VARIABLE = "kubelet_secure_addresses"
_LOOPBACK = Peer(LOOPBACK, "127.0.0.1")


@dataclass(frozen=True)
class Filtered:
    filter: AddressFilter
    # Where the list comes from.
    origin: str
    # Those that all hosts share, and the others.
    peers: tuple[Peer, ...]
    own: tuple[Peer, ...]
    planned: bool = True


@dataclass(frozen=True)
class Filters:
    hosts: dict[str, Filtered]
    # The addresses of all nodes, where they call each other's kubelets.
    scrapers: tuple[str, ...] = ()
    # A template for the addresses that could not be read, where the release has one.
    for_the_unknown: str = ""
    gaps: tuple[Unknown, ...] = ()


def _addresses(*values: Any) -> list[str]:
    words = (word for value in values if value for word in str(value).replace(",", " ").split())
    return [word for word in words if networks_of(word) and word not in ("0.0.0.0", "::")]


def _default_addresses(collector: Collector, hosts: list[str]) -> dict[str, list[str]]:
    replies = collector.ask_hosts({host: [IDENTITY] for host in hosts})
    return {
        host: [] if isinstance(it, HostFailure) else _addresses(it["default_address"], it.get("default_address6"))
        for host, (it,) in replies.items()
    }


class _FromKubespray:
    def __init__(self, collector: Collector, inventory: Inventory) -> None:
        self._collector, self._inventory = collector, inventory
        # As in the unit's template, any text counts as true, even "false".
        wanted = [host for host in inventory.kubelets if inventory.get("kubelet_systemd_hardening", host)]
        self.hosts = wanted if wanted and inventory.release >= Version(2, 20) else []

    def _planned(self, host: str) -> Addresses:
        return self._collector.addresses(lambda name: self._inventory.get(name, host))

    def _members(self) -> list[str]:
        return list(dict.fromkeys([*self._inventory.nodes, *self._inventory.installer.etcd]))

    def to_be_asked(self) -> list[str]:
        """Return the hosts for which Kubespray takes the address of a default route."""
        inventory = self._inventory
        reachable = {*inventory.operation.nodes, *inventory.control_plane} - {
            it.subject for it in self._collector.unread
        }
        return [
            host
            for host in (inventory.nodes if self.hosts else ())
            if host in reachable and self._planned(host).need_the_host
        ]

    def _pod_ranges(self, pools: bool = False) -> list[str]:
        """The network plugin may use a range of its own."""
        get, plugin = self._inventory.get, self._inventory.get("kube_network_plugin") or "calico"
        ranges = [
            (pools and get(f"{plugin}_pool_cidr{suffix}")) or get(f"kube_pods_subnet{suffix}")
            for stack, suffix in (("ipv4_stack", ""), ("ipv6_stack", "_ipv6"))
            if get(stack)
        ]
        return _addresses(*ranges)

    def _default(self, addresses: Mapping[str, list[str]], all_nodes: str) -> str:
        inventory = self._inventory
        parts = [
            it for since, it in data("kubespray")["address_filter"].items() if within(inventory.release, [since, ""])
        ]
        named = {
            "control plane by ansible_host": lambda: [
                str(inventory.get("ansible_host", it) or it) for it in inventory.control_plane
            ],
            "control plane": lambda: [ip for it in inventory.control_plane for ip in addresses[it] if ":" not in ip],
            "IPv4 pods": lambda: [str(inventory.get("kube_pods_subnet"))],
            "pods": self._pod_ranges,
            "nodes": lambda: [all_nodes],
        }
        return " ".join(word for part in parts[-1] for word in (named[part]() if part in named else [part]))

    def _shared_peers(self, addresses: Mapping[str, list[str]]) -> Iterator[Peer | Unknown]:
        inventory = self._inventory
        yield _LOOPBACK
        # Probes go to a pod's first address only.
        yield from (Peer(PODS, it, certain=not index) for index, it in enumerate(self._pod_ranges(pools=True)))
        if inventory.get("enable_nodelocaldns"):
            yield from (Peer(NODE_DNS, it) for it in _addresses(inventory.get("nodelocaldns_ip")))
        for host in inventory.control_plane:
            yield from (Peer(CONTROL_PLANE, it) for it in addresses[host][:1])
        balancer = inventory.mapping("loadbalancer_apiserver")
        if not balancer or inventory.api_endpoint[0] == "localhost":
            return
        if found := _addresses(balancer.get("address")):
            yield Peer(API, found[0])
        else:
            yield Unknown(
                "it has no address, so whether the kubelets may reach it is not known", "loadbalancer_apiserver"
            )

    def _unbalanced_api(self, host: str, identities: Mapping[str, Any]) -> list[Peer]:
        """With no load balancer at all, a worker calls the first control-plane host at its access address."""
        inventory, first = self._inventory, self._inventory.installer.control_plane[0]
        is_balanced = inventory.mapping("loadbalancer_apiserver") or inventory.get(
            "loadbalancer_apiserver_localhost", host
        )
        if is_balanced or host in inventory.installer.control_plane:
            return []
        return [Peer(API, it) for it in _addresses(self._planned(first).access(identities.get(first)))]

    def filters(self, live: Mapping[str, kubelets.Kubelet]) -> Filters:
        inventory, release = self._inventory, self._inventory.release
        replies = self._collector.ask_hosts({host: [IDENTITY] for host in self.to_be_asked()})
        identities = {host: reply for host, (reply,) in replies.items()}
        planned = {host: self._planned(host).own(identities.get(host)) for host in self._members()}
        addresses = {host: _addresses(*own) for host, own in planned.items()}
        all_nodes = " ".join(
            it for own in addresses.values() for it in own if release >= Version(2, 28) or ":" not in it
        )
        has_template = release >= Version(2, 25)
        variables = Variables(inventory.installer, {"kube_node_addresses": all_nodes} if has_template else {})
        shared = list(self._shared_peers(addresses))
        peers, gaps = (
            tuple(it for it in shared if isinstance(it, Peer)),
            [it for it in shared if isinstance(it, Unknown)],
        )
        default, hosts, control_plane = self._default(addresses, all_nodes), {}, set(inventory.control_plane)
        unlisted: dict[str, None] = {}
        for host in self.hosts:
            is_set = variables.raw(VARIABLE, host) is not None
            try:
                allow = str(variables.get(VARIABLE, host)) if is_set else default
            except Unresolved as error:
                gaps.append(error.unknown)
                continue
            origin = f"{VARIABLE} is set" if is_set else f"{VARIABLE} is the default of Kubespray {release}"
            allow, _newline, lost = allow.replace("\\\n", " ").partition("\n")
            origin += ", and systemd reads only its first line" * bool(lost.strip())
            drop_ins = [it[1:] for it in live[host].filter if it[0].endswith(".conf")] if host in live else []
            unit = [("IPAddressDeny", "any"), ("IPAddressAllow", allow), *drop_ins]
            found = unit_filter(unit) if drop_ins else AddressFilter(allow)
            # These are the pods on the host's network that are probed at its address.
            probed = host in control_plane or (
                inventory.get("loadbalancer_apiserver_localhost", host)
                and inventory.raw("loadbalancer_apiserver_healthcheck_port", host) is not None
            )
            own = tuple(Peer(OWN, it, bool(probed)) for it in addresses[host][:1])
            own += tuple(self._unbalanced_api(host, identities))
            if found is not None:
                hosts[host] = Filtered(found, origin, peers, own)
                holds_nodes = "kube_node_addresses" in variables.inputs(VARIABLE, host) or not is_set
                if not (has_template and holds_nodes) and not found.passes("0.0.0.0/0"):
                    unlisted[host] = None
        concerned = [*unlisted, *control_plane] if unlisted else []
        unknown = [host for host in dict.fromkeys(concerned) if not (addresses[host] and planned[host][0])]
        gaps += [
            Unknown("its address is not known, and so not whether the filter passes it. Set ip.", it) for it in unknown
        ]
        scrapers = [it for host in inventory.nodes for it in addresses[host][:1]]
        return Filters(
            hosts,
            tuple(scrapers) if inventory.get("metrics_server_enabled") else (),
            "{{ kube_node_addresses }}" if unknown and has_template else "",
            tuple(gaps),
        )


def _live(collector: Collector, found: Mapping[str, kubelets.Kubelet]) -> Filters:
    """The filters that the run leaves as they are."""
    units = {host: unit_filter(it[1:] for it in kubelet.filter) for host, kubelet in found.items()}
    filters = {host: it for host, it in units.items() if it is not None}
    if not filters:
        return Filters({})
    config = stored(collector)
    ranges = () if isinstance(config, Unknown) else config.pod_ranges
    gaps = (
        []
        if ranges
        else [config if isinstance(config, Unknown) else Unknown("it names no podSubnet", "kubeadm-config")]
    )
    shared = [_LOOPBACK, *(Peer(PODS, it, certain=not index) for index, it in enumerate(ranges))]
    for member in collector.snapshot.installed:
        advertised = member.setup.flags.get("advertise-address") if member.setup else None
        shared += [Peer(CONTROL_PLANE, it) for it in _addresses(advertised)]
    read = _default_addresses(collector, [host for host in filters if not _addresses(found[host].flag("node-ip"))])
    hosts = {}
    for host, address_filter in filters.items():
        own, server = read.get(host, _addresses(found[host].flag("node-ip")))[:1], found[host].server or "localhost"
        if not own:
            gaps.append(Unknown("its address is not known, and so not whether the filter passes it", host))
        if not networks_of(server):
            gaps.append(Unknown(f"its kubelet calls {server}, a name whose addresses are not known", host))
        peers = (*shared, *(Peer(API, it) for it in _addresses(server) if it != "localhost"))
        origin = "the filter is in " + ", ".join(dict.fromkeys(it[0] for it in found[host].filter))
        hosts[host] = Filtered(address_filter, origin, peers, tuple(Peer(OWN, it) for it in own), planned=False)
    return Filters(hosts, gaps=tuple(gaps))


def _first_round(collector: Collector) -> dict[str, list[Request]]:
    requests, inventory = kubelets.first_round(collector), inventory_of(collector)
    try:
        asked = _FromKubespray(collector, inventory).to_be_asked() if inventory else list(requests)
    except Unresolved:
        asked = []
    for host in () if not_judged(collector) else asked:
        requests.setdefault(host, []).append(IDENTITY)
    return requests


def _collect(collector: Collector) -> Filters | str:
    inventory, (found, unread) = inventory_of(collector), kubelets.read_kubelets(collector)
    if inventory is None:
        filters = _live(collector, found)
        filters = replace(filters, gaps=(*filters.gaps, *unread))
    else:
        kubespray = _FromKubespray(collector, inventory)
        filters = kubespray.filters(found) if kubespray.hosts else Filters({})
    return filters if filters.hosts or filters.gaps else "no kubelet gets an address filter"


FILTERS: Section[Filters | str] = Section("address filters", collecting(_collect), _first_round)
