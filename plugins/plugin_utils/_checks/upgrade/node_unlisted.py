from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._model.check import Finding, NotApplicable, Severity, check
from ...snapshot.snapshot import Snapshot
from ...upgrade.hosts import HOSTS, LiveNode, node_names, read
from ...upgrade.live import LIVE
from ...upgrade.plan import PLAN
from .common import BEFORE, hosts_of, nodes_of, plan_of

CONTROL_PLANE_LABELS = ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master")


def _could_be_kubesprays(node: LiveNode) -> bool:
    labels = node.place.labels
    return labels.get("kubernetes.io/os", "linux") == "linux" and labels.get("type") != "virtual-kubelet"


def _finding(name: str, node: LiveNode) -> Finding:
    evidence = ["no host of the group k8s_cluster has its name"]
    if any(label in node.place.labels for label in CONTROL_PLANE_LABELS):
        evidence.append("it is a control-plane node, whose API server keeps its version and its settings")
    return Finding(
        Severity.WARNING,
        name,
        "The cluster has this Node, but the inventory does not. No run upgrades it, or renews its files.",
        evidence,
        "Add its host to the inventory, or remove the Node. If something else manages it, waive this check.",
    )


@check(
    "upgrade.node_unlisted", "The inventory has a host for every Node.", needs=[PLAN], uses=[LIVE, HOSTS], stages=BEFORE
)
def node_unlisted(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, nodes, hosts = plan_of(snapshot, kubespray=True), nodes_of(snapshot), hosts_of(snapshot)
    if plan.operation in ("remove_node", "recover"):
        raise NotApplicable("the run changes which hosts the cluster has")
    if isinstance(nodes, Unknown):
        yield nodes
        return
    names, states = node_names(plan.nodes, hosts, nodes), read(hosts)
    listed = set(names.values())
    others = {name: node for name, node in nodes.items() if name not in listed and _could_be_kubesprays(node)}
    # A host that was not read may be a Node of any name.
    unread = [host for host in plan.nodes if host not in names and host not in states]
    if others and unread:
        raise NotApplicable("hosts that were not read may be the Nodes of other names")
    yield from (_finding(name, node) for name, node in others.items())
