from __future__ import annotations

from ..._base.errors import known
from ..._kube.node import Node
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.node_names import node_names
from ..._model.run import Run
from .common import require_tasks, upgrade_check


def _could_be_kubesprays(node: Node) -> bool:
    labels = node.labels
    return labels.get("kubernetes.io/os", "linux") == "linux" and labels.get("type") != "virtual-kubelet"


def _finding(name: str, node: Node) -> Finding:
    evidence = ["no host of the group k8s_cluster has its name"]
    if node.is_control_plane:
        evidence.append("it is a control-plane node, whose API server keeps its version and its settings")
    return Finding(
        Severity.WARNING,
        name,
        "The cluster has this Node, but the inventory does not. No run upgrades it, or renews its files.",
        evidence,
        "Add its host to the inventory, or remove the Node. If something else manages it, waive this check.",
    )


@upgrade_check("upgrade.node_unlisted", "The inventory has a host for every Node.", uses=[Part.HOSTS, Part.NODES])
def node_unlisted(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    if run.purpose in ("remove_node", "recover"):
        raise NotApplicable("the run changes which hosts the cluster has")
    nodes = known(cluster.nodes)
    names, states = node_names(run.all_nodes, cluster, run), cluster.read_hosts
    listed = set(names.values())
    others = {name: node for name, node in nodes.items() if name not in listed and _could_be_kubesprays(node)}
    # A host that was not read may be a Node of any name.
    unread = [host for host in run.all_nodes if host not in names and host not in states]
    if others and unread:
        raise NotApplicable("hosts that were not read may be the Nodes of other names")
    yield from (_finding(name, node) for name, node in others.items())
