"""Three ways in which a variable fails to do what it says."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.text import pasted
from ..._base.versions import parse_version
from ..._model.check import Results, installer_steps, rests_on
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.planned import RemovedVariable, ReshapedVariable
from ..._model.run import Run
from .common import server_versions, upgrade_check


def _replacement(removed: RemovedVariable) -> str:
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


def _rewriting(cluster: Cluster, run: Run, reshaped: ReshapedVariable) -> str:
    """A kube_version in the right form may still be one that the run cannot install."""
    version = parse_version(reshaped.converted)
    if reshaped.name == "kube_version" and version:
        advice = run.advice.usable_version(version, server_versions(cluster, run).values())
        if advice:
            return f"The run cannot install {version} in either form. {advice}"
    return f"Write it as:\n{pasted({reshaped.name: reshaped.converted})}"


def _add_on_gone(cluster: Cluster, run: Run, removed: RemovedVariable) -> Finding:
    evidence = [f"Kubespray {removed.since} dropped {removed.add_on}"]
    if removed.name == "kube_network_plugin":
        message = f"Kubespray no longer has the network plugin {removed.add_on}, so the run fails."
        fix = f"Stay on a release before {removed.since} until the cluster has moved to another plugin."
        return Finding(Severity.ERROR, removed.name, message, evidence, fix)
    message = (
        f"Kubespray no longer has {removed.add_on}. The run does not install, upgrade or remove it, "
        "and ignores its settings."
    )
    fix = f"If you need {removed.add_on}, manage it outside Kubespray. Then delete {removed.name} and its settings."
    return Finding(Severity.WARNING, removed.name, message, evidence, fix)


@upgrade_check("upgrade.variable_removed", "The release still reads every variable that is set.")
@rests_on(installer_steps, guards_data=True)
def variable_removed(cluster: Cluster, run: Run) -> Results:
    for it in run.ignored_variables.removed:
        if isinstance(it, Unknown):
            yield it
            continue
        if it.add_on:
            yield _add_on_gone(cluster, run, it)
            continue
        evidence = [f"Kubespray {it.since} dropped it" + (f" for {it.successor}" if it.successor else "")]
        message = "Kubespray no longer reads this variable"
        if it.superseded:
            yield Finding(Severity.INFO, it.name, f"{message}; its successor is set.", evidence, _replacement(it))
        else:
            message += ", and would take its successor's default." if it.fatal else "."
            yield Finding(
                Severity.ERROR if it.fatal else Severity.WARNING, it.name, message, evidence, _replacement(it)
            )


@upgrade_check(
    "upgrade.variable_reshaped",
    "Every variable has the form that the release takes.",
)
@rests_on(installer_steps)
def variable_reshaped(cluster: Cluster, run: Run) -> Results:
    ignored = run.ignored_variables
    for it in ignored.reshaped:
        if isinstance(it, Unknown):
            yield it
            continue
        effect = "so the run fails" if it.fatal else "so the run fails where it installs that component"
        yield Finding(
            Severity.ERROR if it.fatal else Severity.WARNING,
            it.name,
            f"Its value has a form that Kubespray {run.release} does not take, {effect}.",
            [f"it must be {it.expected}"],
            _rewriting(cluster, run, it),
        )


@upgrade_check("upgrade.variable_unread", "Every setting reaches a host that reads it.")
@rests_on(installer_steps)
def variable_unread(cluster: Cluster, run: Run) -> Iterator[Finding]:
    for it in run.ignored_variables.unread:
        if not it.set_for:
            file = posixpath.basename(it.name)
            group = file.partition(".")[0]
            why, fix = (
                f"the inventory has no group {group}",
                f"Rename it to {file.replace(group, it.group)}, or move its variables there.",
            )
        elif it.group:
            why = f"it is set for {it.set_for}, but for no host of {it.group}, and only those read it"
            fix = f"Move {it.name} to group_vars/{it.group}.yml or group_vars/all."
        else:
            why = f"Kubespray {run.release} sets it in a role's vars, which outrank the inventory"
            fix = f"Remove {it.name} from the inventory. If you need it, pass it with -e."
        yield Finding(Severity.WARNING, it.name, "This has no effect.", [why], fix)
