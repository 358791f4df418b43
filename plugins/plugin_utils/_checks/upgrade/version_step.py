from __future__ import annotations

from ..._base.errors import Unknown
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import server_versions, unless_assumed, unversioned_members, upgrade_check


@upgrade_check("upgrade.version_step", "The control plane goes up by one minor at most.")
def version_step(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    now = server_versions(cluster, run)
    new = [
        host for host in run.control_plane if host in run.kubelets and host in cluster.control_plane and host not in now
    ]
    joins = bool(new) and run.purpose in ("cluster", "recover")
    if run.target_is_assumed:
        raise NotApplicable("the target is not known; name it in belay_kube_version")
    if run.target is None or not (run.rebuilt or joins):
        raise NotApplicable("the run neither upgrades a control-plane host nor adds one")
    yield from unversioned_members(cluster)
    target = run.target
    if isinstance(target, Unknown):
        yield target
        return
    if not now:
        return
    oldest, newest = min(now.values()), max(now.values())
    for host, version in now.items():
        evidence = [f"the API server is at {version}", *run.target_evidence()]
        if target.minor > version.minor + 1:
            message = f"The run would go from {version.series} to {target.series}, and kubeadm refuses to skip a minor."
            fix = f"Go through every minor. {run.advice.kubernetes_version(oldest.next_minor)}"
            yield Finding(unless_assumed(run, Severity.ERROR), host, message, evidence, fix)
        elif target[:2] < version[:2]:
            message = (
                f"The run would put {target.series} on a control plane of {version.series}. An older API server may "
                "not read what the newer one stored."
            )
            yield Finding(
                unless_assumed(run, Severity.ERROR), host, message, evidence, run.advice.kubernetes_version(newest)
            )
        # belay_kube_version may name a minor alone.
        elif target < version and host in run.rebuilt and (run.tasks_are_known or target.patch):
            message = f"The run would take Kubernetes back from {version} to {target}."
            yield Finding(Severity.WARNING, host, message, evidence, run.advice.kubernetes_version(newest))
