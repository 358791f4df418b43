from __future__ import annotations

from collections.abc import Collection

from ..._base.errors import Unknown, known
from ..._base.versions import Version
from ..._model.check import Results
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import require_tasks, server_versions, unless_assumed, upgrade_check


def _refusal(
    run: Run, installable: tuple[Version, ...], host: str, running: Collection[Version]
) -> Finding | Unknown | None:
    """Judge the kube_version of one host, or without a host that of the control plane."""
    target, subject = run.target_of(host), host or "kube_version"
    if target is None or target in installable or not installable:
        return None
    name = f"Kubespray {run.release}" if run.release else "This Kubespray"
    if target > installable[0]:
        message = f"{name} has no checksums for {target}, so the run fails."
    elif not run.reads_checkout and (
        run.variables.value_or("ignore_assert_errors") or run.variables.is_set("kube_version_min_required")
    ):
        return Unknown(
            f"which checksums {name} has below {installable[0]} is not known. Set belay_kubespray_dir.", subject
        )
    else:
        message = f"{name} installs no Kubernetes below {installable[0]}, so the run fails on {target}."
    newest = {version[:2]: version for version in installable}
    evidence = [
        str(run.variables.variable("kube_version", host)),
        f"its lowest version is {installable[0]}, and it can install up to {', '.join(map(str, newest.values()))}",
    ]
    return Finding(
        unless_assumed(run, Severity.ERROR),
        subject,
        message,
        evidence,
        run.advice.usable_version(target, running) or "",
    )


@upgrade_check("upgrade.version_unknown", "Kubespray has checksums for kube_version.")
def version_unknown(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    if run.purpose == "remove_node" or run.target is None:
        raise NotApplicable("the run installs nothing")
    known(run.target)
    installable = known(run.installable)
    if installable is None:
        raise NotApplicable("the inventory brings its own checksums")
    running = server_versions(cluster, run).values()
    with_their_own = [host for host in run.kubelets if run.target_of(host) != run.target]
    results = (_refusal(run, installable, host, running) for host in ("", *with_their_own))
    yield from (result for result in results if result is not None)
