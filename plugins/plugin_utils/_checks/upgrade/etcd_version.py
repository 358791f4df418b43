from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.text import pasted
from ..._base.versions import Version, parse_version
from ..._model.check import Finding, NotApplicable, Severity, check
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.etcd import ETCD
from ...upgrade.hosts import HOSTS
from ...upgrade.live import LIVE, Stored
from ...upgrade.plan import PLAN, Plan
from .common import BEFORE, graded, hosts_of, live_of, plan_of, target_evidence
from .membership import touched_etcd_hosts


def _planned(plan: Plan, stored: Stored | Unknown | None) -> tuple[Version, list[str]] | Unknown:
    if plan.kubespray:
        setting = plan.setting("etcd_version")
        if isinstance(setting, Unknown):
            return setting
        version = parse_version(setting.value)
        return (version, [str(setting)]) if version else Unknown("etcd_version is not known", "inventory")
    if isinstance(stored, Unknown):
        return stored
    if stored and stored.etcd:
        return stored.etcd, [f"the ConfigMap kubeadm-config pins etcd's image at {stored.etcd}"]
    if not isinstance(plan.target, Version):
        return Unknown("the target is not known; name it in belay_kube_version")
    if (doubt := facts.version_doubt(plan.target)) is not None:
        return Unknown(f"the etcd that kubeadm installs is not known: {doubt.reason}", doubt.subject)
    version = facts.version(facts.kubernetes("kubeadm_etcd", plan.target))
    return version, [f"kubeadm {facts.minor(plan.target)} installs etcd {facts.minor(version)}", *target_evidence(plan)]


def _first(plan: Plan, version: object) -> str:
    if plan.kubespray:
        return f"Run once with this version:\n{pasted({'etcd_version': plan.spelled(version)})}"
    return f"On one member after the other, set the image's tag in /etc/kubernetes/manifests/etcd.yaml:\n  {version}-0"


def _problem(plan: Plan, now: Version, planned: Version) -> tuple[Severity, str, str] | None:
    floors = facts.data("kubernetes")["etcd_floors"]
    if planned.minor > now.minor + 1:
        step = Version(now.major, now.minor + 1)
        via = floors.get(facts.minor(step._replace(minor=step.minor + 1)), {}).get("floor", step)
        return Severity.ERROR, f"etcd cannot go from {now} to {facts.minor(planned)}, past a minor.", _first(plan, via)
    # kubeadm leaves a newer etcd alone.
    if planned < now and plan.kubespray:
        pinned = pasted({"etcd_version": plan.spelled(now)})
        keep = f"Keep the version, adding its checksum if this release lacks it:\n{pinned}"
        if planned[:2] < now[:2]:
            return Severity.ERROR, f"etcd {planned} does not start on the data of {facts.minor(now)}.", keep
        return Severity.WARNING, f"The run would take etcd back from {now} to {planned}.", keep
    rule = floors.get(facts.minor(planned))
    if not rule or now[:2] >= planned[:2] or now >= facts.version(rule["floor"]):
        return None
    message = f"Every member must run {rule['floor']} or later before {facts.minor(planned)}"
    enforced = facts.behaviour("enforces_etcd_floor", plan.release) and facts.release_doubt(plan.release) is None
    if plan.kubespray and enforced and not plan.stacks_etcd:
        return Severity.ERROR, f"{message}; Kubespray stops for that in mid-run.", _first(plan, rule["floor"])
    if now < facts.version(rule["fails_below"]):
        return Severity.ERROR, f"{message}, or voters come back as learners.", _first(plan, rule["floor"])
    return Severity.WARNING, f"{message}, or members that were once removed may come back.", _first(plan, rule["floor"])


@check(
    "upgrade.etcd_version",
    "etcd takes a step that it supports.",
    needs=[PLAN],
    uses=[ETCD, HOSTS, LIVE],
    stages=BEFORE,
)
def etcd_version(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, hosts = plan_of(snapshot), hosts_of(snapshot)
    if not touched_etcd_hosts(plan, snapshot.operation.tags, hosts):
        raise NotApplicable("the run does not install etcd")
    members, planned = snapshot[ETCD], _planned(plan, live_of(snapshot).stored)
    if isinstance(members, Unknown) or isinstance(planned, Unknown):
        yield from (it for it in (members, planned) if isinstance(it, Unknown))
        return
    for member in members:
        if member.version is None:
            yield from [] if member.learner else [Unknown(f"its version is not known: {member.problem}", member.label)]
        elif problem := _problem(plan, member.version, planned[0]):
            severity, message, fix = problem
            evidence = [f"the member runs {member.version}", *planned[1]]
            yield Finding(graded(plan, severity), member.label, message, evidence, fix)
        elif member.version[:2] < planned[0][:2] and (doubt := facts.version_doubt(planned[0], "etcd")) is not None:
            yield Unknown(f"what the members must run first is not known: {doubt.reason}", doubt.subject)
