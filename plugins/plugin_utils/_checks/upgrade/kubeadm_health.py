from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import replace

from ..._base.errors import Unknown
from ..._base.text import pasted
from ..._base.versions import Version
from ..._kube.control_plane_taint import CONTROL_PLANE, MASTER
from ..._kube.scheduling import Node, Pod, Toleration
from ..._model.check import Finding, NotApplicable, Severity, check
from ...checks.knowledge import rests_on
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.hosts import HOSTS, node_names
from ...upgrade.live import LIVE
from ...upgrade.plan import PLAN, Plan
from .common import (
    BEFORE,
    KUBESPRAY_STEPS,
    graded,
    hosts_of,
    nodes_of,
    plan_of,
    target_doubt,
    target_evidence,
    upgrade_target,
)

JOB = Pod((Toleration(CONTROL_PLANE, effect="NoSchedule"),))
# Before this version, a Job that did not finish was let pass.
FATAL_FROM = Version(1, 30)


def _ignored(plan: Plan) -> list[str]:
    given = plan.value("kubeadm_ignore_preflight_errors")
    return list(map(str, given)) if isinstance(given, list) else []


def _heeds(plan: Plan, name: str) -> bool:
    return not {"all", name.lower()} & set(map(str.lower, _ignored(plan)))


def _skip(plan: Plan, name: str) -> str:
    if plan.kubespray:
        return pasted({"kubeadm_ignore_preflight_errors": [*_ignored(plan), name]})
    return f"  kubeadm upgrade apply --ignore-preflight-errors={name}"


def _job(plan: Plan, target: Version, places: list[Node]) -> Iterator[Finding]:
    if target < FATAL_FROM or not places or not _heeds(plan, "CreateJob") or any(map(JOB.fits, places)):
        return
    uncordoned = [it for it in places if not it.cordoned]
    if uncordoned:
        taint = JOB.untolerated(uncordoned[0])[0]
        cause = f"the Job does not tolerate {taint} on {uncordoned[0].name}, and fits no other node"
    elif str(target) in facts.data("kubernetes")["job_needs_a_node"] and not plan.assumed:
        cause = (
            f"every node is cordoned by then, and kubeadm {target} does not skip the Job for that as later patches do"
        )
    else:
        return
    yield Finding(
        graded(plan, Severity.ERROR),
        "CreateJob",
        "kubeadm runs a Job before it upgrades. No node can take it, so the upgrade fails.",
        [cause, *target_evidence(plan)],
        f"Keep a node that takes ordinary pods, or skip the Job:\n{_skip(plan, 'CreateJob')}",
    )


@check(
    "upgrade.kubeadm_health",
    "The cluster passes the health checks that kubeadm makes in the middle of the upgrade.",
    needs=[PLAN],
    uses=[LIVE, HOSTS],
    stages=BEFORE,
)
@rests_on(KUBESPRAY_STEPS, target_doubt)
def kubeadm_health(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, nodes = plan_of(snapshot), nodes_of(snapshot)
    target = upgrade_target(plan)
    if plan.kubespray and not facts.behaviour("heeds_kubeadm_preflight", plan.release):
        raise NotApplicable(f"Kubespray {plan.release} has kubeadm ignore them")
    if isinstance(target, Unknown) or isinstance(nodes, Unknown):
        yield from (it for it in (target, nodes) if isinstance(it, Unknown))
        return
    first, names = plan.rebuilt[0], node_names(plan.rebuilt, hosts_of(snapshot), nodes)
    cordoned = names.get(first) if plan.kubespray and first in plan.drained else None
    places = [replace(it.place, cordoned=it.place.cordoned or name == cordoned) for name, it in nodes.items()]
    yield from _job(plan, target, places)
    for name, node in nodes.items():
        if (
            not node.ready
            and {CONTROL_PLANE, MASTER} & set(node.place.labels)
            and _heeds(plan, "ControlPlaneNodesReady")
        ):
            # Before kubeadm starts, the run renews the first host's kubelet and runtime, which may cure it.
            yield Finding(
                graded(plan, Severity.WARNING if name == names.get(first) else Severity.ERROR),
                name,
                "kubeadm refuses to upgrade while a control-plane node is not Ready.",
                [node.message or "it has no Ready condition"],
                f"Mend the node or, if it is gone for good, delete it:\n  kubectl delete node {shlex.quote(name)}",
            )
