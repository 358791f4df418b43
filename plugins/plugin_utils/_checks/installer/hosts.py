"""Runs that end well, but on the wrong hosts."""

from __future__ import annotations

import posixpath

from ..._model.check import PREFLIGHT, Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.layout import KUBERNETES_DIR
from ..._model.operation import Tags
from ..._model.rehearsal import Verb
from ..._model.run import Run

# No node outlives the removal of one of these.
VITAL_FOLDERS = frozenset((KUBERNETES_DIR, "/var/lib/kubelet", "/var/lib/etcd"))


@check(
    "installer.host_left_out",
    "A play installs each host that is meant to be a node.",
    uses=[Part.ANSWERS],
    stages=PREFLIGHT,
)
def host_left_out(cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal
    if run.operation.name not in ("cluster", "scale", "upgrade") or run.operation.tags != Tags():
        raise NotApplicable("the run is not meant to install whole nodes")
    installed = {
        host
        for action in rehearsal.actions
        if action.verb in (Verb.WRITES, Verb.MAY_CHANGE) and posixpath.basename(action.target).startswith("kubelet")
        for host in action.hosts
    }
    if not installed:
        raise NotApplicable("the playbook installs no kubelet")
    for host in run.kubelets:
        if host not in installed:
            groups = ", ".join(rehearsal.groups.get(host, ())) or "none"
            yield Finding(
                Severity.ERROR,
                host,
                "The run will end without an error, but no play installs a kubelet on this host.",
                [f"as the plays run, its groups are: {groups}"],
                "Put it into kube_node or kube_control_plane, spelt like that, and make both children of k8s_cluster.",
            )


@check(
    "installer.too_many_hosts", "A removal resets only the hosts that you named.", uses=[Part.ANSWERS], stages=PREFLIGHT
)
def too_many_hosts(cluster: Cluster, run: Run) -> Results:
    rehearsal, named = run.rehearsal, {*run.operation.removed, *run.operation.wiped}
    if run.operation.name != "remove_node":
        raise NotApplicable("the run removes no node")
    for host in rehearsal.groups:
        paths = {action.target for action in rehearsal.actions_on(host, Verb.REMOVES)}
        if host not in named and (lost := sorted(paths & VITAL_FOLDERS)):
            given = (
                f"node names only {', '.join(run.operation.removed)}" if run.operation.removed else "node is not set"
            )
            yield Finding(
                Severity.ERROR,
                host,
                "The run will reset this host, which you did not name.",
                [given, f"the run removes {', '.join(lost)} from it"],
                "Name the hosts to remove, and no others:\n  -e node=HOST",
            )
