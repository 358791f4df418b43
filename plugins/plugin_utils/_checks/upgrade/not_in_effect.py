from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._kube.scheduling import Invalid, Taint
from ..._model.check import Finding, NotApplicable, Severity, check
from ...checks.knowledge import rests_on
from ...ordering.releases import taints_only_at_join
from ...snapshot.snapshot import Snapshot
from ...upgrade.flags import shown
from ...upgrade.hosts import HOSTS, LiveNode, node_names
from ...upgrade.manifests import doubts, how_to_apply, unmet_flags
from ...upgrade.plan import OF_NODES, PLAN, Plan, server_versions
from ...upgrade.settling import SETTLED
from .common import AFTER, KUBESPRAY_SETTINGS, hosts_of, plan_of, target_evidence, unversioned_members


def _differs(plan: Plan, now: Version, target: Version) -> bool:
    """belay_kube_version may name a minor alone."""
    return now != target if plan.kubespray or target.patch else now[:2] != target[:2]


def _versions(snapshot: Snapshot, plan: Plan, nodes: Mapping[str, LiveNode]) -> Iterator[Finding | Unknown]:
    target = plan.target
    if target is None or not (plan.rebuilt or plan.kubelets):
        return
    if isinstance(target, Unknown):
        yield target
        return
    yield from unversioned_members(snapshot)
    fix = "Run the upgrade again for these hosts, and read what kubeadm says."
    for host, now in server_versions(snapshot).items():
        if host in plan.rebuilt and _differs(plan, now, target):
            yield Finding(Severity.ERROR, host, f"The API server is still at {now}.", target_evidence(plan), fix)
    for host in plan.kubelets:
        kubelet, wanted = nodes[host].kubelet if host in nodes else None, plan.target_of(host)
        # A kubelet that is down has not said what it runs.
        if kubelet and wanted and nodes[host].ready and _differs(plan, kubelet, wanted):
            fix = (
                "Run the installer again for these hosts or, if the new kubelet is there:\n  systemctl restart kubelet"
            )
            severity = Severity.ERROR if plan.kubespray else Severity.WARNING
            yield Finding(severity, host, f"The kubelet is still at {kubelet}.", target_evidence(plan), fix)


def _has_taint(node: LiveNode, given: object) -> bool:
    try:
        return Taint.read(given) in node.place.taints
    except Invalid:  # Such as key:Effect-, which takes one away.
        return True


def _of_node(plan: Plan, host: str, node: LiveNode) -> Iterator[Finding | Unknown]:
    yield from (it for name in OF_NODES if isinstance(it := plan.setting(name, host), Unknown))
    max_pods, labels, taints = (plan.value(name, host) for name in OF_NODES)
    missing = []
    if max_pods and node.max_pods.isdigit() and node.max_pods != str(max_pods):
        missing.append(f"kubelet_max_pods is {max_pods}, but the Node has room for {node.max_pods}")
    for key, value in labels.items() if isinstance(labels, dict) else ():
        # Kubespray writes the value as Python prints it, None included.
        if node.place.labels.get(key) != str(value):
            missing.append(f"node_labels has {key}={value}, but the Node does not")
    given = taints if isinstance(taints, list) else []
    # Those of Kubernetes and of the network plugins are there to be taken off.
    lacking = [str(it) for it in given if not _has_taint(node, it) and not str(it).startswith("node.")]
    by_hand = lacking if plan.release and taints_only_at_join(plan.release) else []
    missing += [f"node_taints has {taint}, but the Node does not" for taint in lacking]
    fixes = []
    if len(missing) > len(by_hand):
        fixes.append("Run cluster.yml for these hosts with:\n  --tags download,node,node-label,node-taint")
    if by_hand:
        command = f"kubectl taint node NODE {shlex.join(by_hand)} --overwrite"
        fixes.append(f"Kubespray {plan.release} taints a node only as it joins. For each of these:\n  {command}")
    if missing:
        yield Finding(Severity.WARNING, host, "The node lacks a setting of the inventory.", missing, "\n".join(fixes))


@check(
    "upgrade.not_in_effect",
    "The planned versions and settings are in effect.",
    needs=[PLAN, SETTLED],
    uses=[HOSTS],
    stages=AFTER,
)
@rests_on(KUBESPRAY_SETTINGS)
def not_in_effect(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, hosts, settled = plan_of(snapshot), hosts_of(snapshot), snapshot[SETTLED]
    if not plan.kubespray and (plan.target is None or not plan.rebuilt):
        raise NotApplicable("only an upgrade to belay_kube_version is known to be planned")
    if isinstance(settled, Unknown):
        return
    yield from (*settled.unread_api, *doubts(plan, hosts))
    live = settled.health.nodes or {}
    nodes = {host: live[name] for host, name in node_names(plan.in_run, hosts, live).items()}
    yield from _versions(snapshot, plan, nodes)
    for host, node in nodes.items():
        yield from _of_node(plan, host, node)
    for host, wanted, flags in unmet_flags(snapshot, plan, hosts):
        patched = plan.value("kubeadm_patches")
        # Only a run that rebuilt the pod has failed at it; after any other, the setting is merely still to come.
        severity = Severity.INFO if patched else Severity.ERROR if host in plan.rebuilt else Severity.WARNING
        evidence = [str(wanted), f"its static pod has {shown(wanted.flag, flags)}"]
        evidence += ["one of kubeadm_patches may be overriding it"] if patched else []
        message = f"A setting of the inventory has not reached {wanted.component}."
        yield Finding(severity, host, message, evidence, how_to_apply(plan))
