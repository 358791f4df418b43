from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._model.check import Finding, NotApplicable, Severity, check
from ...snapshot.snapshot import Snapshot
from ...upgrade.facts import minor
from ...upgrade.plan import PLAN, server_versions
from ...upgrade.steps import pin
from .common import BEFORE, graded, plan_of, target_evidence, unversioned_members


@check("upgrade.version_step", "The control plane goes up by one minor at most.", needs=[PLAN], stages=BEFORE)
def version_step(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, now = plan_of(snapshot), server_versions(snapshot)
    new = [
        host for host in plan.control_plane if host in plan.kubelets and host in snapshot.members and host not in now
    ]
    joins = bool(new) and plan.operation in ("cluster", "recover")
    if plan.assumed:
        raise NotApplicable("the target is not known; name it in belay_kube_version")
    if plan.target is None or not (plan.rebuilt or joins):
        raise NotApplicable("the run neither upgrades a control-plane host nor adds one")
    yield from unversioned_members(snapshot)
    target = plan.target
    if isinstance(target, Unknown):
        yield target
        return
    if not now:
        return
    oldest, newest = min(now.values()), max(now.values())
    for host, version in now.items():
        evidence = [f"the API server is at {version}", *target_evidence(plan)]
        if target.minor > version.minor + 1:
            message = f"The run would go from {minor(version)} to {minor(target)}, and kubeadm refuses to skip a minor."
            fix = f"Go through every minor. {pin(plan, Version(oldest.major, oldest.minor + 1))}"
            yield Finding(graded(plan, Severity.ERROR), host, message, evidence, fix)
        elif target[:2] < version[:2]:
            message = (
                f"The run would put {minor(target)} on a control plane of {minor(version)}. An older API server may "
                "not read what the newer one stored."
            )
            yield Finding(graded(plan, Severity.ERROR), host, message, evidence, pin(plan, newest))
        # belay_kube_version may name a minor alone.
        elif target < version and host in plan.rebuilt and (plan.kubespray or target.patch):
            message = f"The run would take Kubernetes back from {version} to {target}."
            yield Finding(Severity.WARNING, host, message, evidence, pin(plan, newest))
