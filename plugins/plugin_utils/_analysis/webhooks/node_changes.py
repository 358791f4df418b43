"""Which nodes a run adds, drains and removes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ..._base.errors import Unknown, attempted, known
from ..._base.text import unique
from ..._base.versions import Version
from ..._kube.admission.model import NodeChanges
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.node import CONTROL_PLANE_ROLE, Node
from ..._kube.releases import may_have_feature
from ..._model.cluster import Cluster
from ..._model.operation import Tags
from ..._model.run import Run, node_names

JOINS = ("cluster", "scale", "recover")
# For a join whose host is not known, or has a name that no Node can have.
UNNAMED = "belay-probe"
_NODE_NAME = re.compile(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*")


def _half_joined(installed: Mapping[str, str], nodes: Sequence[Node]) -> list[str]:
    """Return the hosts with an API server but no Node. That shows only where the others' names are understood."""
    registered = {node.name for node in nodes if node.ready and CONTROL_PLANE_ROLE in node.labels}
    if not registered or not registered <= set(installed.values()):
        return []
    names = {node.name for node in nodes}
    return [host for host, name in installed.items() if name not in names]


def _nonblocking_reason(run: Run, run_joins: bool, removes_the_living: bool) -> str:
    operation = run.operation
    if operation.name == "recover":
        return "the run recovers the control plane"
    if operation.name == "remove_node" and operation.removed and not removes_the_living:
        return "the run removes only dead hosts"
    if operation.name == "cluster" and run.lost and not run_joins:
        return "the run adds no host, and may be removing the lost ones"
    if operation.name != "verify" and operation.tags.only != Tags().only:
        return "with --tags, the run may not make this request"
    return ""


def _registers_locally(cluster: Cluster, version: Version | None) -> bool:
    gate, stored = "ControlPlaneKubeletLocalMode", cluster.kubeadm_config
    entries = stored.feature_gates if isinstance(stored, KubeadmConfig) else ()
    if not isinstance(entries, Unknown) and {f"{gate}=true", f"{gate}=false"} & set(entries):
        return f"{gate}=true" in entries
    return may_have_feature(version, gate)


def node_changes(cluster: Cluster, run: Run, version: Version | None) -> NodeChanges:
    operation, nodes = run.operation, list(known(cluster.nodes).values())
    hosts = [*operation.nodes, *operation.removed, *operation.wiped, *run.lost, *cluster.control_plane]
    registered = node_names(unique(hosts), cluster, run)

    def named(host: str) -> str:
        if host in registered:
            return registered[host]
        name = attempted(run.node_name, host) if host in operation.nodes else host.lower()
        return name if isinstance(name, str) and _NODE_NAME.fullmatch(name) else UNNAMED

    lost, removed = frozenset(map(named, run.lost)), frozenset(map(named, operation.removed))
    living = frozenset(node.name for node in nodes if node.ready) - lost - set(map(named, operation.wiped))
    in_run = [named(host) for host in operation.nodes if host not in run.lost]
    new_servers: tuple[str, ...] = ()
    joining: tuple[str, ...] = ()
    if operation.name in JOINS:
        if operation.name != "scale" or run.scale_joins_control_plane:
            waiting = [member.name for member in cluster.readable if member.pod is None]
            waiting += _half_joined({host: named(host) for host in cluster.api_servers}, nodes)
            new_servers = tuple(named(host) for host in waiting if host not in operation.outside_limit)
        # A host whose Node is not ready may have been reinstalled.
        joining = tuple(unique([*new_servers, *(name for name in in_run if name not in living)]))
    return NodeChanges(
        operation.name,
        joining=joining or ((UNNAMED,) if operation.name == "scale" else ()),
        new_servers=new_servers,
        drained=frozenset(node.name for node in nodes).intersection(in_run) if run.evicts_pods else removed,
        removed=removed,
        lost=lost,
        has_room=len(living - removed) > (0 if removed else 1),
        registers_locally=_registers_locally(cluster, version),
        nonblocking_reason=_nonblocking_reason(run, bool(joining), bool(removed & living)),
    )
