"""Reads the logs of what is down. A healthy host is asked nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from .._analysis.diagnosis.programs import KUBELET, programs_of
from .._base.errors import Unknown, known
from .._base.text import unique
from .._kube.logs import cause_in, kubelet_on_its_node, kubelet_on_mirror, kubelet_on_pod
from .._model.cluster import Cluster
from .._model.health import ServerState
from .._model.host import Host
from .._transport.fleet import Fleet, HostFailure, Request

# So that a fault of all nodes does not have every one of them read.
MAX_HOSTS, MAX_PODS = 20, 8


def is_node_unwell(cluster: Cluster, host: Host, node: str | None) -> bool:
    """Tell whether a host that has joined is missing from the API, is not Ready, or has let its lease run out."""
    nodes, leases = cluster.nodes, known(cluster.health).stale_leases
    if isinstance(nodes, Unknown) or not host.kubelet.joined:
        return False
    return node is None or not nodes[node].ready or (not isinstance(leases, Unknown) and node in leases)


def _static_pods(cluster: Cluster, host: Host, node: str | None) -> Iterator[str]:
    health = known(cluster.health)
    server, crashes = health.servers.get(host.name), {} if isinstance(health.crashes, Unknown) else health.crashes
    is_cut_off = is_node_unwell(cluster, host, node) or (isinstance(server, ServerState) and not server.ready)
    for pod in host.static_pod_names:
        mirror = f"{pod}-{node}"
        is_idle = not isinstance(health.leaderless, Unknown) and pod.partition("/")[2] in health.leaderless
        is_unseen = node is not None and mirror not in health.mirrors
        if (
            is_cut_off
            or is_idle
            or is_unseen
            or health.mirrors.get(mirror)
            or (mirror in crashes and crashes[mirror].is_loop(health.waited))
        ):
            yield pod


def _other_pods(cluster: Cluster, node: str | None) -> Iterator[str]:
    health = known(cluster.health)
    workloads = health.workloads
    for label, crash in () if isinstance(health.crashes, Unknown) else health.crashes.items():
        if crash.owner and crash.node == node and crash.is_loop(health.waited):
            yield label
    for unready in () if isinstance(workloads, Unknown) else workloads:
        yield from (f"{unready.workload.namespace}/{pod.name}" for pod in unready.pods[:1] if pod.node == node)


def _causes(
    logs: Mapping[str, Sequence[Sequence[str]]], host: Host, node: str, unwell: Sequence[str]
) -> dict[str, str]:
    of_kubelet = next(iter(logs.get(KUBELET, ())), ())
    causes = {}
    for source, attempts in logs.items():
        if source == KUBELET and source not in unwell:
            causes[source] = kubelet_on_its_node(of_kubelet)
        elif "/" in source:
            name = f"{source}-{node}" if source in host.static_pod_names else source
            # A pod that cannot start has no log, or only that of its predecessor.
            causes[f"{KUBELET}:{source}"] = kubelet_on_pod(of_kubelet, name)
            causes[f"mirror:{source}"] = kubelet_on_mirror(of_kubelet, name)
            causes[source] = cause_in(attempts)
        else:
            causes[source] = cause_in(attempts)
    return {source: line for source, line in causes.items() if line}


def read_logs(fleet: Fleet, cluster: Cluster, names: Mapping[str, str], timeout: float) -> dict[str, dict[str, str]]:
    """Return the lines for `Health.logs`. `names` has the Node of each host. A log that cannot be read is left out."""
    requests: dict[str, list[Request]] = {}
    unwell, nodes = {}, {}
    for name, host in cluster.read_hosts.items():
        node = names.get(name)
        nodes[name] = node or host.node_name
        units = [unit for unit in programs_of(host).units if unit.exists and not unit.runs_otherwise]
        unwell[name] = [unit.name for unit in units if not unit.is_well and (unit.has_failed or not unit.is_stopped)]
        pods = unique([*_static_pods(cluster, host, node), *_other_pods(cluster, node)])[:MAX_PODS]
        if (unwell[name] or pods or is_node_unwell(cluster, host, node)) and len(requests) < MAX_HOSTS:
            asked = unique([*unwell[name], KUBELET])
            requests[name] = [Request("component_logs", units=asked, pods=pods, node=nodes[name])]
    return {
        name: _causes(reply, cluster.read_hosts[name], nodes[name], unwell[name])
        for name, (reply,) in fleet.ask(requests, timeout).items()
        if not isinstance(reply, HostFailure)
    }
