from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import replace

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._kube.node import CONTROL_PLANE_ROLE, Node
from ..._kube.releases import has_feature, kubernetes_fact
from ..._kube.scheduling import Pod, Toleration
from ..._model.check import Results, installer_steps, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.node_names import node_names
from ..._model.run import Run
from .common import target_doubt, unless_assumed, upgrade_check, upgrade_target

JOB = Pod((Toleration(CONTROL_PLANE_ROLE, effect="NoSchedule"),))


def _heeds(run: Run, name: str) -> bool:
    return not {"all", name.lower()} & set(map(str.lower, run.ignored_preflight_errors))


def _job(run: Run, target: Version, places: list[Node]) -> Iterator[Finding]:
    if (
        not has_feature(target, "fatal_health_job")
        or not places
        or not _heeds(run, "CreateJob")
        or any(map(JOB.fits, places))
    ):
        return
    uncordoned = [it for it in places if not it.cordoned]
    if uncordoned:
        taint = JOB.untolerated(uncordoned[0])[0]
        cause = f"the Job does not tolerate {taint} on {uncordoned[0].name}, and fits no other node"
    elif str(target) in kubernetes_fact("job_needs_a_node") and not run.target_is_assumed:
        cause = (
            f"every node is cordoned by then, and kubeadm {target} does not skip the Job for that as later patches do"
        )
    else:
        return
    yield Finding(
        unless_assumed(run, Severity.ERROR),
        "CreateJob",
        "kubeadm runs a Job before it upgrades. No node can take it, so the upgrade fails.",
        [cause, *run.target_evidence()],
        f"Keep a node that takes ordinary pods, or skip the Job:\n{run.advice.skip_preflight_check('CreateJob')}",
    )


@upgrade_check(
    "upgrade.kubeadm_health",
    "The cluster passes the health checks that kubeadm makes in the middle of the upgrade.",
    uses=[Part.HOSTS, Part.NODES],
)
@rests_on(installer_steps, target_doubt)
def kubeadm_health(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    nodes = cluster.nodes
    target = upgrade_target(run)
    if run.tasks_are_known and not run.fact("heeds_kubeadm_preflight"):
        raise NotApplicable(f"Kubespray {run.release} has kubeadm ignore them")
    if isinstance(target, Unknown) or isinstance(nodes, Unknown):
        yield from (it for it in (target, nodes) if isinstance(it, Unknown))
        return
    first, names = run.rebuilt[0], node_names(run.rebuilt, cluster, run)
    cordoned = names.get(first) if run.tasks_are_known and first in run.drained else None
    places = [replace(it, cordoned=it.cordoned or name == cordoned) for name, it in nodes.items()]
    yield from _job(run, target, places)
    for name, node in nodes.items():
        if not node.ready and node.is_control_plane and _heeds(run, "ControlPlaneNodesReady"):
            # Before kubeadm starts, the run renews the first host's kubelet and runtime, which may cure it.
            yield Finding(
                unless_assumed(run, Severity.WARNING if name == names.get(first) else Severity.ERROR),
                name,
                "kubeadm refuses to upgrade while a control-plane node is not Ready.",
                [node.ready_message or "it has no Ready condition"],
                f"Mend the node or, if it is gone for good, delete it:\n  kubectl delete node {shlex.quote(name)}",
            )
