from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._base.errors import Unknown
from ..._kube.control_plane_taint import CONTROL_PLANE, MASTER, NEW, OLD, knows_only_the_old, tolerate_the_new
from ..._model.check import Finding, NotApplicable, Severity, check
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.live import LIVE
from ...upgrade.plan import PLAN, server_versions
from .common import BEFORE, graded, live_of, plan_of, target_evidence, unversioned_members, upgrade_target


@check(
    "upgrade.old_taint",
    "What runs on the control plane tolerates the taint that the upgrade adds.",
    needs=[PLAN],
    uses=[LIVE],
    stages=BEFORE,
)
def old_taint(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, live, now = plan_of(snapshot), live_of(snapshot), server_versions(snapshot).values()
    target = upgrade_target(plan)
    if now and not facts.adds_new_taint(min(now), facts.version("99.0") if isinstance(target, Unknown) else target):
        raise NotApplicable("this upgrade adds no taint")
    yield from unversioned_members(snapshot)
    if isinstance(target, Unknown) or isinstance(live.nodes, Unknown) or isinstance(live.workloads, Unknown):
        yield from (it for it in (target, live.nodes, live.workloads) if isinstance(it, Unknown))
        return
    places = [replace(node.place, cordoned=False) for node in live.nodes.values()]
    tainted, others = [it for it in places if OLD in it.taints], [it for it in places if OLD not in it.taints]
    for it in live.workloads:
        if not knows_only_the_old(it.pod) or not any(map(it.pod.fits, tainted)):
            continue
        elsewhere = any(map(it.pod.fits, others))
        if elsewhere and not it.pod.daemon:
            continue
        # Kubespray renews its own add-ons in the same run.
        sure = not elsewhere and not (plan.kubespray and it.namespace in facts.data("settings")["add_on_namespaces"])
        yield Finding(
            graded(plan, Severity.ERROR if sure else Severity.WARNING),
            f"{it.namespace}/{it.name}",
            f"This {it.kind} can start no pod {'on the control plane' if elsewhere else 'anywhere'} after the upgrade.",
            [f"it tolerates {MASTER}, but not {CONTROL_PLANE}", f"the upgrade adds {NEW}", *target_evidence(plan)],
            tolerate_the_new(it.kind, it.namespace, it.name),
        )
