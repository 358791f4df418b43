"""Whether the inventory's hosts are the cluster's."""

from __future__ import annotations

from collections.abc import Sequence

from ..._base.errors import Unknown, known, unknowns
from ..._base.text import listed
from ..._kube.node import Node
from ..._model.check import Results, check, installer_steps, require_cluster, rests_on
from ..._model.cluster import Cluster, Evidence, Part
from ..._model.control_plane import ControlPlaneHost
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.operation import INSTALLING
from ..._model.run import Run, node_names
from .common import require_tasks, upgrade_check


def _reordered(group: str, hosts: Sequence[str], leader: str) -> str:
    ordered = [leader, *(host for host in hosts[1:] if host != leader), hosts[0]]
    return f"Put the group's hosts in this order:\n  [{group}]\n" + "\n".join(f"  {host}" for host in ordered)


def _first_control_plane_host(cluster: Cluster, run: Run) -> Results:
    first, removed = run.control_plane[0], run.operation.removed
    member = cluster.control_plane.get(first)
    others = [other.name for other in cluster.installed if other.name not in (first, *removed)]
    if isinstance(member, Unknown):
        yield member
    if not others:
        return
    fix, evidence = _reordered("kube_control_plane", run.control_plane, others[0]), [f"{others[0]} runs an API server"]
    if first in removed or first in run.lost:
        state = "is being removed" if first in removed else "is lost"
        message = f"The first control-plane host {state}, but Kubespray runs its kubectl commands there."
        yield Finding(Severity.WARNING, first, message, evidence, fix)
    elif isinstance(member, ControlPlaneHost) and member.pod is None:
        founds = run.fact("first_by_inventory") and run.release and first in run.hosts
        if founds and run.purpose in INSTALLING and run.selects_control_plane:
            message = (
                "The first control-plane host has not joined, so Kubespray runs kubeadm init there, with a new CA."
            )
            yield Finding(Severity.ERROR, first, message, evidence, fix)
        else:
            message = "The first control-plane host has not joined, but Kubespray runs kubectl and kubeadm there."
            severity = Severity.ERROR if run.purpose in ("scale", "upgrade") else Severity.WARNING
            yield Finding(severity, first, message, evidence, fix)


def _first_etcd_host(cluster: Cluster, run: Run) -> Results:
    if len(run.etcd) < 2 or run.stacks_etcd:
        return
    first = run.etcd[0]
    state = known(cluster.existing_hosts.get(first))
    holders = [name for name, host in cluster.read_hosts.items() if host.has_etcd_ca_key and name in run.etcd[1:]]
    if not holders:
        return
    fix = _reordered("etcd", run.etcd, holders[0])
    if first in run.operation.removed or first in run.lost:
        message = "The first etcd host is lost or being removed, but Kubespray makes all of etcd's certificates there."
        yield Finding(Severity.WARNING, first, message, [f"{holders[0]} has the key of etcd's CA"], fix)
    elif run.variables.value_or("cert_management") == "script" and not (state and state.has_etcd_ca_key):
        message = "The first etcd host lacks the CA's key, so Kubespray creates a new CA there, which no member trusts."
        severity = Severity.ERROR if first in run.etcd_installed else Severity.WARNING
        yield Finding(severity, first, message, [f"{holders[0]} has ca-key.pem, and {first} does not"], fix)


@upgrade_check(
    "upgrade.first_host", "The first hosts of kube_control_plane and etcd are working members.", uses=[Part.HOSTS]
)
@rests_on(installer_steps, guards_data=True)
def first_host(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    yield from _first_control_plane_host(cluster, run)
    yield from _first_etcd_host(cluster, run)


def _could_be_kubesprays(node: Node) -> bool:
    labels = node.labels
    return labels.get("kubernetes.io/os", "linux") == "linux" and labels.get("type") != "virtual-kubelet"


def _unlisted(name: str, node: Node) -> Finding:
    evidence = ["no host of the group k8s_cluster has its name"]
    if node.is_control_plane:
        evidence.append("it is a control-plane node, whose API server keeps its version and its settings")
    message = "The cluster has this Node, but the inventory does not. No run upgrades it, or renews its files."
    fix = "Add its host to the inventory, or remove the Node. If something else manages it, waive this check."
    return Finding(Severity.WARNING, name, message, evidence, fix)


@upgrade_check("upgrade.node_unlisted", "The inventory has a host for every Node.", uses=[Part.HOSTS, Part.NODES])
def node_unlisted(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    if run.purpose in ("remove_node", "recover"):
        raise NotApplicable("the run changes which hosts the cluster has")
    nodes = known(cluster.nodes)
    names, states = node_names(run.all_nodes, cluster, run), cluster.read_hosts
    in_inventory = set(names.values())
    others = {name: node for name, node in nodes.items() if name not in in_inventory and _could_be_kubesprays(node)}
    # A host that was not read may be a Node of any name.
    unread = [host for host in run.all_nodes if host not in names and host not in states]
    if others and unread:
        raise NotApplicable("hosts that were not read may be the Nodes of other names")
    yield from (_unlisted(name, node) for name, node in others.items())


@check("upgrade.no_cluster", "The cluster that the run works on exists.", softened_for=("remove_node", "recover"))
def no_cluster(cluster: Cluster, run: Run) -> Results:
    operation = run.operation
    if Evidence.CLUSTER_TRACES in cluster.lacks:
        raise NotApplicable("the snapshot is from a release without this check")
    if operation.name == "verify" and not cluster.is_openshift:
        raise NotApplicable("upgrade.server_not_ready reports it after a run")
    if operation.name.startswith("redeploy_"):
        raise NotApplicable("trust.redeploy_stops reports it for this run")
    if not operation.needs_a_cluster:
        raise NotApplicable("the run needs no cluster")
    if cluster.is_openshift and cluster.installed:
        raise NotApplicable("the steps of openshift-ansible are not known")
    if not cluster.installed:
        yield from unknowns(*cluster.control_plane.values())
    if not cluster.has_no_api_server:
        return
    for host in cluster.control_plane:
        found = cluster.traces[host].describe()
        fix = "Check that this is the right inventory, and the right belay_operation and belay_root if you set them."
        yield Finding(
            Severity.ERROR,
            host,
            "No control-plane host has an API server, and this run needs one.",
            [f"it has {listed(found)}" if found else "it has no trace of a cluster"],
            "Put the static pods back." if cluster.traces[host].had_api_server else fix,
        )
