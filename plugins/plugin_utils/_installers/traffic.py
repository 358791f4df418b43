"""The ports and flows that every cluster has, whoever installs it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from .._base.bundled import bundled
from .._base.errors import Undecided, Unknown, attempted
from .._base.text import unique
from .._model.run import Run, node_names
from .._model.traffic import BALANCER, FEW, Flow, Port, Traffic

TABLE = "_installers/ports.yml"
# With it, the API servers reach the kubelets through a tunnel that the nodes open.
TUNNEL_FLAG = "egress-selector-config-file"


def usual_port(name: str) -> Port:
    entry = bundled(TABLE)["ports"][name]
    part, programs = entry.get("part", "node"), tuple(entry.get("programs", ()))
    return Port(**{**entry, "part": part, "programs": programs, "traces": tuple(bundled(TABLE)["traces"][part])})


def port_number(value: Any, source: str) -> int:
    """Return the number in a port, or in an address with a port."""
    text = str(value).strip().rpartition(":")[2]
    if not (text.isascii() and text.isdigit() and int(text) < 1 << 16):
        raise Undecided(f"{source} is no port number", "inventory")
    return int(text)


class ClusterTraffic(Traffic):
    """An installer says which hosts have which part, and at which addresses."""

    api_port, kubelet_port = "api", "kubelet"

    def __init__(self, run: Run) -> None:
        self._run = run

    def port(self, name: str, host: str) -> Port:
        """Return a port as it is on a host, with the variable that moves it under this installer."""
        return replace(usual_port(name), variable="")

    def address(self, host: str) -> str:
        """Return the address of a host's kubelet, or nothing if only the host can tell."""
        raise NotImplementedError

    def api_address(self, host: str) -> str:
        return self.address(host)

    def etcd_address(self, host: str) -> str:
        return self.address(host)

    # The hosts.

    @cached_property
    def _gone(self) -> set[str]:
        return {*self._run.lost, *self._run.operation.removed}

    def _staying(self, hosts: Sequence[str]) -> list[str]:
        return [host for host in unique(hosts) if host not in self._gone]

    @cached_property
    def control_plane(self) -> list[str]:
        """Return the hosts that have an API server after the run."""
        installed = self._run.cluster.api_servers
        return [host for host in self._staying(self._run.control_plane) if host in installed or host in self.visited]

    @cached_property
    def nodes(self) -> list[str]:
        """Return the control plane, and then the other nodes that the run visits."""
        visited = (host for host in self._staying(self._run.operation.nodes) if host in self.visited)
        return unique([*self.control_plane, *visited])

    @cached_property
    def _node_set(self) -> set[str]:
        return set(self.nodes)

    @cached_property
    def etcd(self) -> list[str]:
        return self._staying(self._run.etcd)

    @property
    def _inventory_hosts(self) -> Sequence[str]:
        """Return the hosts that may be nodes, outside --limit too."""
        return self._run.all_nodes

    @cached_property
    def _joining(self) -> list[str]:
        run, kubelet = self._run, usual_port(self.kubelet_port)
        is_growing = run.cluster.installed and run.operation.name != "verify"
        return [host for host in self.nodes if is_growing and not self.is_installed(host, kubelet)]

    @cached_property
    def neighbours(self) -> Mapping[str, str]:
        run, nodes = self._run, self._run.cluster.nodes
        if not self._joining or isinstance(nodes, Unknown):
            return {}
        within = {*run.operation.nodes, *run.control_plane}
        names = node_names(self._staying([one for one in self._inventory_hosts if one not in within]), run.cluster, run)
        ready = [(host, nodes[name].addresses("InternalIP")) for host, name in names.items() if nodes[name].ready]
        usable = [(host, addresses[0]) for host, addresses in ready if addresses]
        # From the first to the last, since hosts that are alike tend to be listed together.
        return dict(usable[step * (len(usable) - 1) // (FEW - 1)] for step in range(FEW) if usable)

    # The ports.

    def _port_names(self, host: str) -> Iterator[str]:
        if host in self.etcd:
            yield from ("etcd_clients", "etcd_peers")
        if host in self.control_plane:
            yield self.api_port
        if host in self._node_set:
            yield self.kubelet_port

    def ports(self, host: str) -> tuple[Port, ...]:
        ports = (self.port(name, host) for name in self._port_names(host))
        return tuple(port for port in ports if port.number)

    def is_installed(self, host: str, port: Port) -> bool:
        cluster = self._run.cluster
        read = cluster.read_hosts.get(host)
        found = {"api": host in cluster.api_servers, "etcd": read and read.etcd, "node": read and read.kubelet.joined}
        return bool(found.get(port.part))

    # The flows.

    def between(
        self,
        kind: str,
        port_name: str,
        clients: Sequence[str],
        servers: Sequence[str],
        address: Callable[[str], str],
        **more: Any,
    ) -> Iterator[Flow | Unknown]:
        """Yield a flow for each number that the port has among the servers."""
        by_port: dict[Port, dict[str, str]] = {}
        for server in servers:
            port, found = attempted(self.port, port_name, server), attempted(address, server)
            if isinstance(port, Unknown):
                yield port
            elif isinstance(found, Unknown):
                yield found
            elif port.number:
                by_port.setdefault(port, {})[server] = found
        for port, addresses in by_port.items():
            texts = {"purpose": port.component, **bundled(TABLE)["flows"][kind], **more}
            yield Flow(port=port, clients=tuple(clients), servers=addresses, **texts)

    def _to_neighbours(self, kind: str, port: str, clients: Sequence[str], doubt: str = "") -> Iterator[Flow | Unknown]:
        servers = list(self.neighbours) if clients else []
        return self.between(kind, port, clients, servers, self.neighbours.__getitem__, doubt=doubt)

    def _from_neighbours(
        self, kind: str, port: str, servers: Sequence[str], address: Callable[[str], str], doubt: str = ""
    ) -> Iterator[Flow | Unknown]:
        clients = list(self.neighbours)
        return self.between(kind, port, clients, servers if clients else [], address, doubt=doubt)

    def among_nodes(self, port_name: str, doubt: str = "") -> Iterator[Flow | Unknown]:
        yield from self.between("pods", port_name, self.nodes, self.nodes, self.address, doubt=doubt)
        yield from self._to_neighbours("pods", port_name, self._joining, doubt)
        yield from self._from_neighbours("pods", port_name, self._joining, self.address, doubt)

    def to_balancer(self, address: str, number: int) -> Iterator[Flow]:
        # An API server's own address is in the flow to the API already.
        if not any(
            (self.api_address(host), self.port(self.api_port, host).number) == (address, number)
            for host in self.control_plane
        ):
            port = Port(BALANCER, number)
            clients = tuple(host for host in self.nodes if host in self.visited)
            yield Flow(port=port, clients=clients, servers={BALANCER: address}, **bundled(TABLE)["flows"]["balancer"])

    def etcd_flows(self) -> Iterator[Flow | Unknown]:
        clients = unique([*self.etcd, *self.control_plane])
        yield from self.between("etcd_peers", "etcd_peers", self.etcd, self.etcd, self.etcd_address)
        yield from self.between("etcd_clients", "etcd_clients", clients, self.etcd, self.etcd_address)

    def _api_flows(self) -> Iterator[Flow | Unknown]:
        # Even behind a load balancer: the Service `kubernetes` leads pods straight to each API server.
        yield from self.between("api", self.api_port, self.nodes, self.control_plane, self.api_address)
        new_members = [host for host in self._joining if host in self.control_plane]
        yield from self._from_neighbours("api", self.api_port, new_members, self.api_address)
        if not any(TUNNEL_FLAG in pod.flags for pod in self._run.cluster.api_servers.values()):
            yield from self.between("kubelet", self.kubelet_port, self.control_plane, self.nodes, self.address)
            yield from self._to_neighbours("kubelet", self.kubelet_port, new_members)

    def balancer_flows(self) -> Iterator[Flow | Unknown]:
        return iter(())

    def plugin_flows(self) -> Iterator[Flow | Unknown]:
        return iter(())

    def found_plugin_flows(self) -> Iterator[Flow | Unknown]:
        """Yield the flows of the network plugin that runs in the cluster, and of its helpers."""
        cluster = self._run.cluster
        if isinstance(cluster.plugin_ports, Unknown):
            yield from [cluster.plugin_ports] if cluster.plugin_ports.subject else []
            return
        for found in cluster.plugin_ports:
            for flow in self.among_nodes(found.name, found.doubt):
                if isinstance(flow, Flow) and found.number:
                    yield replace(flow, port=replace(flow.port, number=found.number))
                else:
                    yield flow
        running = {one.name for one in cluster.workloads_of("Deployment", "DaemonSet") if not one.is_scaled_down}
        if "calico-typha" in running:
            yield from self.typha_flows()
        if "ovn-central" in running:
            doubt = "the database is taken to run on the control plane"
            yield from self.between(
                "plugin", "kube_ovn_southbound", self.nodes, self.control_plane, self.address, doubt=doubt
            )

    def typha_flows(self) -> Iterator[Flow | Unknown]:
        doubt = "Typha runs on only some of the nodes"
        yield from self.between("plugin", "calico_typha", self.nodes, self.nodes, self.address, doubt=doubt)
        yield from self._to_neighbours("plugin", "calico_typha", self._joining, doubt)

    @cached_property
    def flows(self) -> Sequence[Flow | Unknown]:
        found: list[Flow | Unknown] = []
        for part in (self.etcd_flows, self._api_flows, self.balancer_flows, self.plugin_flows) if self.visited else ():
            try:
                found.extend(part())
            except Undecided as undecided:
                found.append(undecided.unknown)
        return found
