from __future__ import annotations

from dataclasses import replace

from ..._base.errors import Unknown, known
from ..._kube.control_plane_taint import NEW_TAINT, OLD_TAINT, knows_only_the_old, tolerate_the_new
from ..._kube.node import CONTROL_PLANE_ROLE, MASTER_ROLE
from ..._kube.releases import has_feature
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import server_versions, unless_assumed, unversioned_members, upgrade_check, upgrade_target


@upgrade_check(
    "upgrade.old_taint",
    "What runs on the control plane tolerates the taint that the upgrade adds.",
    uses=[Part.NODES, Part.WORKLOADS],
)
def old_taint(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    target, now = upgrade_target(run), server_versions(cluster, run).values()
    adds_it = isinstance(target, Unknown) or has_feature(target, "control_plane_taint")
    if now and (has_feature(min(now), "control_plane_taint") or not adds_it):
        raise NotApplicable("this upgrade adds no taint")
    yield from unversioned_members(cluster)
    known(target)
    places = [replace(node, cordoned=False) for node in known(cluster.nodes).values()]
    tainted, others = (
        [it for it in places if OLD_TAINT in it.taints],
        [it for it in places if OLD_TAINT not in it.taints],
    )
    for it in cluster.workloads_of("Deployment", "DaemonSet", detail="placement"):
        if it.is_scaled_down or not knows_only_the_old(it.placement) or not any(map(it.placement.fits, tainted)):
            continue
        elsewhere = any(map(it.placement.fits, others))
        if elsewhere and not it.placement.daemon:
            continue
        # Kubespray renews its own add-ons in the same run.
        sure = not elsewhere and not (run.tasks_are_known and it.namespace in run.fact("add_on_namespaces").split())
        yield Finding(
            unless_assumed(run, Severity.ERROR if sure else Severity.WARNING),
            f"{it.namespace}/{it.name}",
            f"This {it.kind} can start no pod {'on the control plane' if elsewhere else 'anywhere'} after the upgrade.",
            [
                f"it tolerates {MASTER_ROLE}, but not {CONTROL_PLANE_ROLE}",
                f"the upgrade adds {NEW_TAINT}",
                *run.target_evidence(),
            ],
            tolerate_the_new(it.kind, it.namespace, it.name),
        )
