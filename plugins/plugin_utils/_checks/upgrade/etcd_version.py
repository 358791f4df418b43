from __future__ import annotations

from ..._base.errors import Unknown, known, unknowns
from ..._base.text import pasted
from ..._base.versions import Version, known_version
from ..._kube.releases import kubernetes_fact, version_doubt
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import unless_assumed, upgrade_check


def _problem(run: Run, now: Version, planned: Version) -> tuple[Severity, str, str] | None:
    floors = kubernetes_fact("etcd_floors")
    if planned.minor > now.minor + 1:
        step = now.next_minor
        via = floors.get(step.next_minor.series, {}).get("floor", step)
        return (
            Severity.ERROR,
            f"etcd cannot go from {now} to {planned.series}, past a minor.",
            run.advice.etcd_version(via),
        )
    # kubeadm leaves a newer etcd alone.
    if planned < now and run.tasks_are_known:
        pinned = pasted({"etcd_version": run.advice.spelled(now)})
        keep = f"Keep the version, adding its checksum if this release lacks it:\n{pinned}"
        if planned[:2] < now[:2]:
            return Severity.ERROR, f"etcd {planned} does not start on the data of {now.series}.", keep
        return Severity.WARNING, f"The run would take etcd back from {now} to {planned}.", keep
    rule = floors.get(planned.series)
    if not rule or now[:2] >= planned[:2] or now >= known_version(rule["floor"]):
        return None
    message = f"Every member must run {rule['floor']} or later before {planned.series}"
    is_enforced = run.tasks_are_known and run.doubt is None and run.fact("enforces_etcd_floor")
    if is_enforced and not run.stacks_etcd:
        return (
            Severity.ERROR,
            f"{message}; Kubespray stops for that in mid-run.",
            run.advice.etcd_version(rule["floor"]),
        )
    if now < known_version(rule["fails_below"]):
        return Severity.ERROR, f"{message}, or voters come back as learners.", run.advice.etcd_version(rule["floor"])
    return (
        Severity.WARNING,
        f"{message}, or members that were once removed may come back.",
        run.advice.etcd_version(rule["floor"]),
    )


@upgrade_check(
    "upgrade.etcd_version",
    "etcd takes a step that it supports.",
    uses=[Part.ETCD_MEMBERS, Part.HOSTS, Part.CONFIG_MAPS],
)
def etcd_version(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    if not run.etcd_installed:
        raise NotApplicable("the run does not install etcd")
    yield from unknowns(cluster.etcd_members)
    (planned, source), members = run.etcd_version(), known(cluster.etcd_members)
    for member in members:
        if member.version is None:
            yield from [] if member.learner else [Unknown(f"its version is not known: {member.problem}", member.label)]
        elif problem := _problem(run, member.version, planned):
            severity, message, fix = problem
            evidence = [f"the member runs {member.version}", *source]
            yield Finding(unless_assumed(run, severity), member.label, message, evidence, fix)
        elif member.version[:2] < planned[:2] and (doubt := version_doubt(planned, "etcd")) is not None:
            yield Unknown(f"what the members must run first is not known: {doubt.reason}", doubt.subject)
