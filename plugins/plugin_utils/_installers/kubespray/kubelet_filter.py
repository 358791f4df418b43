"""The address filter that Kubespray gives each kubelet, and whom that kubelet must reach."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._base.errors import Unknown, attempted, unknowns
from ..._base.text import unique
from ..._kube.address_filter import (
    API,
    CONTROL_PLANE,
    LOOPBACK,
    NODE_DNS,
    OWN,
    PODS,
    AddressFilter,
    Peer,
    addresses_among,
    unit_filter,
)
from ..._model.planned import KubeletFilter, KubeletFilters
from ..._model.run import Run
from ..variables import InventoryVariables
from . import releases
from .addresses import HostAddresses, host_addresses

VARIABLE = "kubelet_secure_addresses"
# Kubespray works this out as it runs.
NODE_ADDRESSES = "kube_node_addresses"


def filtered_hosts(run: Run) -> list[str]:
    # As in the unit's template, any text counts as true, even "false".
    wanted = [host for host in run.configured_kubelets if run.variables.value("kubelet_systemd_hardening", host)]
    return wanted if wanted and releases.kubespray_fact("address_filter", run.require_release()) else []


class FilterPlanner:
    def __init__(self, run: Run, variables: InventoryVariables) -> None:
        self._run, self._variables = run, variables
        gone = {*run.lost, *run.operation.removed}
        self._control_plane = [host for host in run.control_plane if host not in gone]
        self._nodes = [host for host in run.all_nodes if host not in gone]
        self._planned = {host: self._addresses_of(host).own for host in unique([*self._nodes, *run.etcd])}
        self._addresses = {host: addresses_among(*own) for host, own in self._planned.items()}
        everything = (address for own in self._addresses.values() for address in own)
        self._node_addresses = " ".join(
            found for found in everything if run.fact("ipv6_from_route") or ":" not in found
        )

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
        yield Peer(LOOPBACK, "127.0.0.1")
        # Probes go to a pod's first address only.
        for index, pods in enumerate(self._pod_ranges(of_plugin=True)):
            yield Peer(PODS, pods, certain=index == 0)
        if variables.value("enable_nodelocaldns"):
            yield from (Peer(NODE_DNS, address) for address in addresses_among(variables.value("nodelocaldns_ip")))
        for host in self._control_plane:
            yield from (Peer(CONTROL_PLANE, address) for address in self._addresses[host][:1])
        balancer = variables.mapping("loadbalancer_apiserver")
        if not balancer or self._run.api_endpoint()[0] == "localhost":
            return
        if found := addresses_among(balancer.get("address")):
            yield Peer(API, found[0])
        else:
            reason = "it has no address, so whether the kubelets may reach it is not known"
            yield Unknown(reason, "loadbalancer_apiserver")

    def _own_peers(self, host: str) -> tuple[Peer, ...]:
        variables, control_plane = self._variables, self._run.control_plane
        has_local_balancer = variables.value("loadbalancer_apiserver_localhost", host)
        # These are the pods on the host's network that are probed at its address.
        is_probed = host in self._control_plane or bool(
            has_local_balancer
            and variables.unevaluated(host).get("loadbalancer_apiserver_healthcheck_port") is not None
        )
        peers = [Peer(OWN, address, is_probed) for address in self._addresses[host][:1]]
        # With no load balancer at all, a worker calls the first control-plane host at its access address.
        if not (has_local_balancer or variables.mapping("loadbalancer_apiserver") or host in control_plane):
            peers += [Peer(API, address) for address in addresses_among(self._addresses_of(control_plane[0]).access)]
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
            origin = (
                f"{VARIABLE} is the default of Kubespray {self._run.release}" if given is None else f"{VARIABLE} is set"
            )
            allow, _newline, rest = (default if given is None else str(given)).replace("\\\n", " ").partition("\n")
            if rest.strip():
                origin += ", and systemd reads only its first line"
            if found := self._with_drop_ins(host, allow):
                filters[host] = KubeletFilter(found, origin, peers, self._own_peers(host))
                follows_nodes = has_template and (given is None or NODE_ADDRESSES in variables.inputs(VARIABLE, host))
                if not follows_nodes and not found.passes("0.0.0.0/0"):
                    fixed.append(host)
        concerned = unique([*fixed, *self._control_plane]) if fixed else []
        unknown = [host for host in concerned if not (self._addresses[host] and self._planned[host][0])]
        gaps += [
            Unknown("its address is not known, and so not whether the filter passes it. Set ip.", host)
            for host in unknown
        ]
        scrapers = [address for host in self._nodes for address in self._addresses[host][:1]]
        return KubeletFilters(
            filters,
            tuple(scrapers) if variables.value("metrics_server_enabled") else (),
            f"{{{{ {NODE_ADDRESSES} }}}}" if unknown and has_template else "",
            tuple(gaps),
        )
