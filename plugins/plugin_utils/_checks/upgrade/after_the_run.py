"""Whether the cluster works after the run, and has what the run was to bring."""

from __future__ import annotations

import functools
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..._analysis.diagnosis import diagnosis, hardening_symptoms, node_symptoms, server_symptoms
from ..._analysis.diagnosis.diagnosis import diagnose, unread_objects
from ..._base.errors import Unknown, attempted, known, unknowns
from ..._base.text import listed
from ..._base.versions import Version
from ..._kube.documents import Invalid
from ..._kube.flags import spell_flag
from ..._kube.node import Node, Taint
from ..._model.check import VERIFY, Results, installer_settings, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.control_plane import ControlPlaneHost
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.health import ServerState
from ..._model.operation import Tags
from ..._model.run import Run, node_names
from .common import flag_gaps, server_versions, unmet_flags, unversioned_members, upgrade_check

SUMMARIES = {
    server_symptoms.SERVER_NOT_READY: "Every API server is ready.",
    server_symptoms.STALE: "Every API server runs on the files that are on disk.",
    node_symptoms.UNFIT: "Every node is Ready, and neither cordoned nor uninitialized.",
    node_symptoms.NO_MIRROR: "Every static pod has its mirror in the API.",
    hardening_symptoms.BLOCKED: "No kubelet's allow-list keeps a pod or a node from being ready.",
    hardening_symptoms.REFUSED: "System workloads can create their pods.",
    diagnosis.WORKLOAD: "System workloads have their pods ready.",
    diagnosis.APISERVICE: "Every APIService is available.",
    diagnosis.NAMESPACE: "No namespace is stuck in Terminating.",
}
OF_SERVERS = (server_symptoms.SERVER_NOT_READY, server_symptoms.STALE)
OF_HOSTS = (node_symptoms.UNFIT, node_symptoms.NO_MIRROR, hardening_symptoms.BLOCKED)
NO_MANIFEST = "it has no kube-apiserver.yaml"


def _without_server(cluster: Cluster, run: Run) -> list[str]:
    return [host for host, it in cluster.control_plane.items() if isinstance(it, ControlPlaneHost) and it.pod is None]


def _not_installed(cluster: Cluster, run: Run) -> Iterator[Finding]:
    for host in _without_server(cluster, run) if run.purpose in ("cluster", "recover") else ():
        if not _left_out(cluster, run, host):
            message, fix = "This control-plane host has no API server.", "Join it to the control plane."
            yield Finding(Severity.WARNING, host, message, [NO_MANIFEST], fix)


def _no_cluster(cluster: Cluster, run: Run) -> Results:
    operation = run.operation
    hosts = [it for it in cluster.control_plane if it not in operation.removed and not _left_out(cluster, run, it)]
    if not hosts or run.purpose == "reset" or operation.check_mode:
        raise NotApplicable("there is no cluster, and this run was to leave none")
    for host in hosts:
        if not run.tasks_are_known and operation.tags != Tags():
            yield Unknown("it has no API server, and whether your playbook's tags install one is not known", host)
        else:
            fix = "Check that this is the right inventory. Then run the installer, and read what kubeadm says."
            yield Finding(Severity.ERROR, host, "No control-plane host has an API server.", [NO_MANIFEST], fix)


def _left_out(cluster: Cluster, run: Run, host: str) -> bool:
    """Tell whether --limit or --tags kept the run from this host's control plane."""
    return host not in run.hosts or not run.selects_control_plane


def _gaps(check_id: str, cluster: Cluster) -> Iterator[Unknown]:
    servers = known(cluster.health).servers
    if check_id in OF_SERVERS:
        yield from cluster.unread
        for host, server in servers.items():
            if isinstance(server, Unknown):
                yield server
            elif not server.can_be_asked:
                yield Unknown(str(server.problem), host)
            if check_id == server_symptoms.STALE and isinstance(server, ServerState) and not server.ready:
                yield Unknown("it is not ready", host)
    else:
        yield from unread_objects(cluster)
    if check_id in OF_HOSTS:
        yield from unknowns(*cluster.existing_hosts.values())


def _judge(check_id: str, cluster: Cluster, run: Run) -> Results:
    if check_id == server_symptoms.SERVER_NOT_READY and cluster.has_no_api_server:
        yield from _no_cluster(cluster, run)
        return
    require_cluster(cluster)
    found: list[Finding | Unknown] = list(_gaps(check_id, cluster))
    if check_id == server_symptoms.SERVER_NOT_READY:
        found += _not_installed(cluster, run)
    chains, waited = diagnose(cluster, run), known(cluster.health).waited
    for chain in (chain for chain in chains if chain.cause.check == check_id):
        note = f" Verify waited {waited:.0f} s for that to change." if waited and chain.is_worth_a_wait else ""
        found += (replace(finding, message=finding.message + note) for finding in chain.findings())
    # What is reported under its cause has not passed.
    causes = sorted(
        {chain.cause.check for chain in chains if any(effect.check == check_id for effect in chain.effects)}
    )
    if causes and not found:
        raise NotApplicable(f"what it finds is reported under its cause, by {listed(causes)}")
    yield from found


for _check_id, _summary in SUMMARIES.items():
    upgrade_check(_check_id, _summary, uses=[Part.HEALTH], stages=VERIFY)(functools.partial(_judge, _check_id))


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
