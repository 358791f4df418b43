"""The addresses that Kubespray takes for a host, the address filter of each kubelet, and whom that must reach."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..._base.errors import Unknown, attempted, unknowns
from ..._base.text import unique
from ..._kube import address_filter as purposes
from ..._kube.address_filter import AddressFilter, Peer, addresses_among, unit_filter
from ..._model.cluster import Evidence
from ..._model.host import Routes
from ..._model.planned import KubeletFilter, KubeletFilters
from ..._model.run import Run
from . import releases
from .variables import KubesprayVariables

VARIABLE = "kubelet_secure_addresses"
# Kubespray works this out as it runs.
NODE_ADDRESSES = "kube_node_addresses"


@dataclass(frozen=True)
class HostAddresses:
    """Those that the inventory gives a host, or else those of its default routes."""

    # https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/network_facts/tasks/main.yaml
    # Reads one of the host's variables.
    value: Callable[[str], Any]
    routes: Routes | Unknown | None
    ipv6_from_route: bool

    @property
    def _suffixes(self) -> list[str]:
        """Return what follows `ip` in the variable of each address family that the kubelet gets, the main first."""
        suffixes = [] if self.value("ipv4_stack") is False else [""]
        has_ipv6 = self.value("ipv6_stack") or self.value("enable_dual_stack_networks")
        return [*suffixes, "6"] if has_ipv6 and (self.ipv6_from_route or self.value("ip6")) else suffixes

    @property
    def need_routes(self) -> bool:
        return not all(self.value(f"ip{suffix}") for suffix in self._suffixes)

    @property
    def own(self) -> list[str | None]:
        """Return the address in each family, or None where it is not known."""
        routes = self.routes if isinstance(self.routes, Routes) else Routes()
        found = (self.value(f"ip{suffix}") or (routes.ipv6 if suffix else routes.ipv4) for suffix in self._suffixes)
        return [str(address) if address else None for address in found]

    @property
    def access(self) -> str | None:
        """Return the address at which other hosts call this one."""
        if not self._suffixes:
            return None
        return str(self.value(f"access_ip{self._suffixes[0]}") or self.own[0] or "") or None


def host_addresses(run: Run, host: str, value: Callable[[str], Any]) -> HostAddresses:
    from_route = run.fact("ipv6_from_route") and Evidence.IPV6_ROUTES not in run.cluster.lacks
    return HostAddresses(value, run.cluster.routes.get(host), from_route)


def filtered_hosts(run: Run) -> list[str]:
    # As in the unit's template, any text counts as true, even "false".
    # https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/kubernetes/node/templates/kubelet.service.j2
    wanted = [host for host in run.configured_kubelets if run.variables.value("kubelet_systemd_hardening", host)]
    return wanted if wanted and releases.kubespray_fact("address_filter", run.require_release()) else []


class FilterPlanner:
    def __init__(self, run: Run, variables: KubesprayVariables) -> None:
        self._run, self._variables = run, variables
        gone = {*run.lost, *run.operation.removed}
        self._control_plane = [host for host in run.control_plane if host not in gone]
        self._nodes = [host for host in run.all_nodes if host not in gone]
        self._planned = {host: self._addresses_of(host).own for host in unique([*self._nodes, *run.etcd])}
        self._addresses = {host: addresses_among(*own) for host, own in self._planned.items()}
        everything = (address for own in self._addresses.values() for address in own)
        has_ipv6 = run.fact("ipv6_from_route")
        self._node_addresses = " ".join(address for address in everything if has_ipv6 or ":" not in address)

    def _addresses_of(self, host: str) -> HostAddresses:
        return host_addresses(self._run, host, lambda name: self._variables.value(name, host))

    def _pod_ranges(self, of_plugin: bool = False) -> list[str]:
        """Return the pods' ranges. The network plugin may use others than Kubernetes does."""
        variables, ranges = self._variables, []
        for stack, suffix in (("ipv4_stack", ""), ("ipv6_stack", "_ipv6")):
            if variables.value(stack):
                pool = of_plugin and variables.stated(f"{variables.value('kube_network_plugin')}_pool_cidr{suffix}")
                ranges.append(pool or variables.value(f"kube_pods_subnet{suffix}"))
        return addresses_among(*ranges)

    def _default_part(self, part: str) -> list[str]:
        if part == "control plane by ansible_host":
            return [str(self._variables.value("ansible_host", host) or host) for host in self._control_plane]
        if part == "control plane":
            return [address for host in self._control_plane for address in self._addresses[host] if ":" not in address]
        if part == "IPv4 pods":
            return [str(self._variables.value("kube_pods_subnet"))]
        if part == "pods":
            return self._pod_ranges()
        return [self._node_addresses if part == "nodes" else part]

    def _shared_peers(self) -> Iterator[Peer | Unknown]:
        variables = self._variables
        yield Peer(purposes.LOOPBACK, "127.0.0.1")
        # Probes go to a pod's first address only.
        for index, pods in enumerate(self._pod_ranges(of_plugin=True)):
            yield Peer(purposes.PODS, pods, certain=index == 0)
        if variables.value("enable_nodelocaldns"):
            for address in addresses_among(variables.value("nodelocaldns_ip")):
                yield Peer(purposes.NODE_DNS, address)
        for host in self._control_plane:
            yield from (Peer(purposes.CONTROL_PLANE, address) for address in self._addresses[host][:1])
        balancer = variables.mapping("loadbalancer_apiserver")
        if not balancer or self._run.api_endpoint()[0] == "localhost":
            return
        if found := addresses_among(balancer.get("address")):
            yield Peer(purposes.API, found[0])
        else:
            reason = "it has no address, so whether the kubelets may reach it is not known"
            yield Unknown(reason, "loadbalancer_apiserver")

    def _own_peers(self, host: str) -> tuple[Peer, ...]:
        variables, control_plane = self._variables, self._run.control_plane
        has_local_balancer = variables.value("loadbalancer_apiserver_localhost", host)
        # These are the pods on the host's network that are probed at its address.
        health_port = variables.unevaluated(host).get("loadbalancer_apiserver_healthcheck_port")
        is_probed = host in self._control_plane or bool(has_local_balancer and health_port is not None)
        peers = [Peer(purposes.OWN, address, is_probed) for address in self._addresses[host][:1]]
        # With no load balancer at all, a worker calls the first control-plane host at its access address.
        if not (has_local_balancer or variables.mapping("loadbalancer_apiserver") or host in control_plane):
            access = self._addresses_of(control_plane[0]).access
            peers += [Peer(purposes.API, address) for address in addresses_among(access)]
        return tuple(peers)

    def _with_drop_ins(self, host: str, allow: str) -> AddressFilter | None:
        read = self._run.cluster.read_hosts.get(host)
        settings = read.kubelet.filter_settings if read else ()
        drop_ins = [setting[1:] for setting in settings if setting[0].endswith(".conf")]
        if not drop_ins:
            return AddressFilter(allow)
        return unit_filter([("IPAddressDeny", "any"), ("IPAddressAllow", allow), *drop_ins])

    def filters(self, hosts: Sequence[str]) -> KubeletFilters:
        parts = self._run.fact("address_filter")
        default, has_template = " ".join(word for part in parts for word in self._default_part(part)), "nodes" in parts
        variables = self._variables.with_defaults({NODE_ADDRESSES: self._node_addresses} if has_template else {})
        shared = list(self._shared_peers())
        peers, gaps = tuple(peer for peer in shared if isinstance(peer, Peer)), unknowns(*shared)
        # The hosts whose list does not follow the nodes' addresses by itself.
        filters, fixed = {}, []
        for host in hosts:
            given = attempted(variables.stated, VARIABLE, host)
            if isinstance(given, Unknown):
                gaps.append(given)
                continue
            origin = f"{VARIABLE} is " + (f"the default of Kubespray {self._run.release}" if given is None else "set")
            stated = self._variables.rehearsed.allowed_addresses(host) or (default if given is None else str(given))
            allow, _newline, rest = stated.replace("\\\n", " ").partition("\n")
            if rest.strip():
                origin += ", and systemd reads only its first line"
            if found := self._with_drop_ins(host, allow):
                filters[host] = KubeletFilter(found, origin, peers, self._own_peers(host))
                follows_nodes = has_template and (given is None or NODE_ADDRESSES in variables.inputs(VARIABLE, host))
                if not follows_nodes and not found.passes("0.0.0.0/0"):
                    fixed.append(host)
        concerned = unique([*fixed, *self._control_plane]) if fixed else []
        unknown = [host for host in concerned if not (self._addresses[host] and self._planned[host][0])]
        reason = "its address is not known, and so not whether the filter passes it. Set ip."
        gaps += [Unknown(reason, host) for host in unknown]
        scrapers = [address for host in self._nodes for address in self._addresses[host][:1]]
        return KubeletFilters(
            filters,
            tuple(scrapers) if variables.value("metrics_server_enabled") else (),
            f"{{{{ {NODE_ADDRESSES} }}}}" if unknown and has_template else "",
            tuple(gaps),
        )
