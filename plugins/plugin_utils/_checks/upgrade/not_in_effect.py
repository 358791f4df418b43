from __future__ import annotations

import shlex
from collections.abc import Mapping

from ..._analysis.diagnosis.diagnosis import unread_objects
from ..._base.errors import Unknown, attempted, unknowns
from ..._base.versions import Version
from ..._kube.documents import Invalid
from ..._kube.flags import spell_flag
from ..._kube.node import Node, Taint
from ..._model.check import VERIFY, Results, installer_settings, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.node_names import node_names
from ..._model.run import Run
from .common import flag_gaps, server_versions, unmet_flags, unversioned_members, upgrade_check

# Read only to see whether the Node shows them.
OF_NODES = ("kubelet_max_pods", "node_labels", "node_taints")


def _differs(run: Run, now: Version, target: Version) -> bool:
    """belay_kube_version may name a minor alone."""
    return now != target if run.tasks_are_known or target.patch else now[:2] != target[:2]


def _versions(cluster: Cluster, run: Run, nodes: Mapping[str, Node]) -> Results:
    target = run.target
    if target is None or not (run.rebuilt or run.kubelets):
        return
    if isinstance(target, Unknown):
        yield target
        return
    yield from unversioned_members(cluster)
    fix = "Run the upgrade again for these hosts, and read what kubeadm says."
    for host, now in server_versions(cluster, run).items():
        if host in run.rebuilt and _differs(run, now, target):
            yield Finding(Severity.ERROR, host, f"The API server is still at {now}.", run.target_evidence(), fix)
    for host in run.kubelets:
        kubelet, wanted = nodes[host].kubelet_version if host in nodes else None, run.target_of(host)
        # A kubelet that is down has not said what it runs.
        if kubelet and wanted and nodes[host].ready and _differs(run, kubelet, wanted):
            fix = (
                "Run the installer again for these hosts or, if the new kubelet is there:\n  systemctl restart kubelet"
            )
            severity = Severity.ERROR if run.tasks_are_known else Severity.WARNING
            yield Finding(severity, host, f"The kubelet is still at {kubelet}.", run.target_evidence(), fix)


def _has_taint(node: Node, given: object) -> bool:
    try:
        return Taint.read(given) in node.taints
    except Invalid:  # Such as key:Effect-, which takes one away.
        return True


def _of_node(run: Run, host: str, node: Node) -> Results:
    stated = [attempted(run.variables.stated, name, host) for name in OF_NODES]
    yield from unknowns(*stated)
    max_pods, labels, taints = (None if isinstance(value, Unknown) else value for value in stated)
    missing = []
    if max_pods and node.max_pods.isdigit() and node.max_pods != str(max_pods):
        missing.append(f"kubelet_max_pods is {max_pods}, but the Node has room for {node.max_pods}")
    for key, value in labels.items() if isinstance(labels, dict) else ():
        # Kubespray writes the value as Python prints it, None included.
        if node.labels.get(key) != str(value):
            missing.append(f"node_labels has {key}={value}, but the Node does not")
    given = taints if isinstance(taints, list) else []
    # Those of Kubernetes and of the network plugins are there to be taken off.
    lacking = [str(it) for it in given if not _has_taint(node, it) and not str(it).startswith("node.")]
    by_hand = lacking if run.release and "taint" not in run.fact("cluster") else []
    missing += [f"node_taints has {taint}, but the Node does not" for taint in lacking]
    fixes = []
    if len(missing) > len(by_hand):
        fixes.append("Run cluster.yml for these hosts with:\n  --tags download,node,node-label,node-taint")
    if by_hand:
        command = f"kubectl taint node NODE {shlex.join(by_hand)} --overwrite"
        fixes.append(f"Kubespray {run.release} taints a node only as it joins. For each of these:\n  {command}")
    if missing:
        yield Finding(Severity.WARNING, host, "The node lacks a setting of the inventory.", missing, "\n".join(fixes))


@upgrade_check(
    "upgrade.not_in_effect",
    "The planned versions and settings are in effect.",
    uses=[Part.HEALTH],
    stages=VERIFY,
)
@rests_on(installer_settings)
def not_in_effect(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    if not run.tasks_are_known and (run.target is None or not run.rebuilt):
        raise NotApplicable("only an upgrade to belay_kube_version is known to be planned")
    yield from (*unread_objects(cluster), *flag_gaps(cluster, run))
    live = cluster.nodes if isinstance(cluster.nodes, dict) else {}
    nodes = {host: live[name] for host, name in node_names(run.hosts, cluster, run).items()}
    yield from _versions(cluster, run, nodes)
    for host, node in nodes.items():
        yield from _of_node(run, host, node)
    for host, wanted, flags in unmet_flags(cluster, run):
        patched = run.has_patches
        # Only a run that rebuilt the pod has failed at it; after any other, the setting is merely still to come.
        severity = Severity.INFO if patched else Severity.ERROR if host in run.rebuilt else Severity.WARNING
        evidence = [str(wanted), f"its static pod has {spell_flag(wanted.flag, flags)}"]
        evidence += ["one of kubeadm_patches may be overriding it"] if patched else []
        message = f"A setting of the inventory has not reached {wanted.component}."
        yield Finding(severity, host, message, evidence, run.advice.apply_flags())
