from __future__ import annotations

from collections.abc import Collection, Iterator

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._model.check import Finding, NotApplicable, Severity, check
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.plan import LOWEST, PLAN, Plan, server_versions
from ...upgrade.steps import way_out
from .common import BEFORE, graded, plan_of


def _refusal(
    plan: Plan, known: tuple[Version, ...], host: str, running: Collection[Version]
) -> Finding | Unknown | None:
    """Judge the kube_version of one host, or without a host that of the control plane."""
    target, subject = plan.target_of(host), host or "kube_version"
    if target is None or target in known:
        return None
    name = f"Kubespray {plan.release}" if plan.release else "This Kubespray"
    if target > known[0]:
        message = f"{name} has no checksums for {target}, so the run fails."
    elif not plan.from_checkout and (plan.value("ignore_assert_errors") or plan.value(LOWEST)):
        return Unknown(f"which checksums {name} has below {known[0]} is not known. Set belay_kubespray_dir.", subject)
    else:
        message = f"{name} installs no Kubernetes below {known[0]}, so the run fails on {target}."
    newest = {version[:2]: version for version in known}
    evidence = [
        str(plan.setting("kube_version", host)),
        f"its lowest version is {known[0]}, and it can install up to {', '.join(map(str, newest.values()))}",
    ]
    return Finding(graded(plan, Severity.ERROR), subject, message, evidence, way_out(plan, target, running) or "")


@check("upgrade.version_unknown", "Kubespray has checksums for kube_version.", needs=[PLAN], stages=BEFORE)
def version_unknown(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan = plan_of(snapshot, kubespray=True, cluster=False)
    if plan.operation == "remove_node" or plan.target is None:
        raise NotApplicable("the run installs nothing")
    if isinstance(plan.target, Unknown):
        yield plan.target
        return
    if plan.brings_checksums:
        raise NotApplicable("the inventory brings its own checksums")
    if not plan.installable:
        doubt = facts.release_doubt(plan.release)
        if doubt is None:
            yield Unknown("set belay_kubespray_dir or belay_kubespray_version")
        else:
            yield Unknown(f"its checksums are not known: {doubt.reason}. Set belay_kubespray_dir.", "kube_version")
        return
    running = server_versions(snapshot).values()
    with_their_own = [host for host in plan.kubelets if plan.target_of(host) != plan.target]
    results = (_refusal(plan, plan.installable, host, running) for host in ("", *with_their_own))
    yield from (result for result in results if result is not None)
