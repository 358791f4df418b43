"""Three ways in which a variable fails to do what it says."""

from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.text import pasted
from ..._base.versions import parse_version
from ..._model.check import Finding, NotApplicable, Severity, check
from ...checks.knowledge import rests_on
from ...snapshot.snapshot import Snapshot
from ...upgrade.ignored import IGNORED, Ignored, Removed, Reshaped
from ...upgrade.plan import PLAN, Plan, server_versions
from ...upgrade.steps import way_out
from .common import BEFORE, KUBESPRAY_VARIABLES


def _ignored(snapshot: Snapshot) -> Ignored:
    ignored = snapshot[IGNORED]
    if not isinstance(ignored, Ignored):
        raise NotApplicable(str(ignored))
    return ignored


def _severity(snapshot: Snapshot, fatal: bool) -> Severity:
    return Severity.ERROR if fatal and snapshot.operation.name not in ("remove_node", "recover") else Severity.WARNING


def _replacement(removed: Removed) -> str:
    if removed.superseded or not removed.successor:
        return (
            "Delete it."
            if removed.superseded
            else "Delete it. If you need what it did, arrange that outside Kubespray."
        )
    if removed.converted is None:
        return f"Delete it, and say the same with {removed.successor}."
    where = f" in group_vars/{removed.group}.yml" if removed.group else ""
    return f"Delete it, and add{where}:\n{pasted({removed.successor: removed.converted})}"


def _rewriting(snapshot: Snapshot, reshaped: Reshaped) -> str:
    """A kube_version in the right form may still be one that the run cannot install."""
    plan, version = snapshot[PLAN], parse_version(reshaped.converted)
    if reshaped.name == "kube_version" and isinstance(plan, Plan) and version:
        advice = way_out(plan, version, server_versions(snapshot).values())
        if advice:
            return f"The run cannot install {version} in either form. {advice}"
    return f"Write it as:\n{pasted({reshaped.name: reshaped.converted})}"


def _add_on_gone(snapshot: Snapshot, removed: Removed) -> Finding:
    evidence = [f"Kubespray {removed.since} dropped {removed.add_on}"]
    if removed.name == "kube_network_plugin":
        message = f"Kubespray no longer has the network plugin {removed.add_on}, so the run fails."
        fix = f"Stay on a release before {removed.since} until the cluster has moved to another plugin."
        return Finding(_severity(snapshot, True), removed.name, message, evidence, fix)
    message = (
        f"Kubespray no longer has {removed.add_on}. The run does not install, upgrade or remove it, "
        "and ignores its settings."
    )
    fix = f"If you need {removed.add_on}, manage it outside Kubespray. Then delete {removed.name} and its settings."
    return Finding(Severity.WARNING, removed.name, message, evidence, fix)


@check(
    "upgrade.variable_removed", "The release still reads every variable that is set.", needs=[IGNORED], stages=BEFORE
)
@rests_on(KUBESPRAY_VARIABLES, guards_data=True)
def variable_removed(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    for it in _ignored(snapshot).removed:
        if isinstance(it, Unknown):
            yield it
            continue
        if it.add_on:
            yield _add_on_gone(snapshot, it)
            continue
        evidence = [f"Kubespray {it.since} dropped it" + (f" for {it.successor}" if it.successor else "")]
        message = "Kubespray no longer reads this variable"
        if it.superseded:
            yield Finding(Severity.INFO, it.name, f"{message}; its successor is set.", evidence, _replacement(it))
        else:
            message += ", and would take its successor's default." if it.fatal else "."
            yield Finding(_severity(snapshot, it.fatal), it.name, message, evidence, _replacement(it))


@check(
    "upgrade.variable_reshaped",
    "Every variable has the form that the release takes.",
    needs=[IGNORED],
    uses=[PLAN],
    stages=BEFORE,
)
@rests_on(KUBESPRAY_VARIABLES)
def variable_reshaped(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    ignored = _ignored(snapshot)
    for it in ignored.reshaped:
        if isinstance(it, Unknown):
            yield it
            continue
        effect = "so the run fails" if it.fatal else "so the run fails where it installs that component"
        yield Finding(
            _severity(snapshot, it.fatal),
            it.name,
            f"Its value has a form that Kubespray {ignored.release} does not take, {effect}.",
            [f"it must be {it.expected}"],
            _rewriting(snapshot, it),
        )


@check("upgrade.variable_unread", "Every setting reaches a host that reads it.", needs=[IGNORED], stages=BEFORE)
@rests_on(KUBESPRAY_VARIABLES)
def variable_unread(snapshot: Snapshot) -> Iterator[Finding]:
    for it in _ignored(snapshot).unread:
        yield Finding(Severity.WARNING, it.subject, "This has no effect.", [it.why], it.fix)
