"""Three ways in which a variable fails to do what it says."""

from __future__ import annotations

import posixpath

from ..._base.errors import Unknown
from ..._base.text import pasted
from ..._base.versions import parse_version
from ..._model.check import Results, installer_steps, rests_on
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.planned import RemovedVariable, ReshapedVariable
from ..._model.run import Run
from .common import server_versions, upgrade_check


def _removed_fix(removed: RemovedVariable) -> str:
    if removed.superseded:
        return "Delete it."
    if not removed.successor:
        return "Delete it. If you need what it did, arrange that outside Kubespray."
    if removed.converted is None:
        return f"Delete it, and say the same with {removed.successor}."
    where = f" in group_vars/{removed.group}.yml" if removed.group else ""
    return f"Delete it, and add{where}:\n{pasted({removed.successor: removed.converted})}"


def _reshaped_fix(cluster: Cluster, run: Run, reshaped: ReshapedVariable) -> str:
    """Return the fix. A kube_version in the right form may still be one that the run cannot install."""
    version = parse_version(reshaped.converted)
    if reshaped.name == "kube_version" and version:
        advice = run.advice.usable_version(version, server_versions(cluster, run).values())
        if advice:
            return f"The run cannot install {version} in either form. {advice}"
    return f"Write it as:\n{pasted({reshaped.name: reshaped.converted})}"


def _variable_gone(removed: RemovedVariable) -> Finding:
    severity, ending = Severity.WARNING, "."
    if removed.superseded:
        severity, ending = Severity.INFO, "; its successor is set."
    elif removed.fatal:
        severity, ending = Severity.ERROR, ", and would take its successor's default."
    message = f"Kubespray no longer reads this variable{ending}"
    evidence = [f"Kubespray {removed.since} dropped it" + (f" for {removed.successor}" if removed.successor else "")]
    return Finding(severity, removed.name, message, evidence, _removed_fix(removed))


def _add_on_gone(removed: RemovedVariable) -> Finding:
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


@upgrade_check("upgrade.variable_removed", "This Kubespray release still reads every variable that is set.")
@rests_on(installer_steps, guards_data=True)
def variable_removed(cluster: Cluster, run: Run) -> Results:
    for removed in run.ignored_variables.removed:
        if isinstance(removed, Unknown):
            yield removed
        else:
            yield _add_on_gone(removed) if removed.add_on else _variable_gone(removed)


@upgrade_check("upgrade.variable_reshaped", "Every variable has the form that this Kubespray release expects.")
@rests_on(installer_steps)
def variable_reshaped(cluster: Cluster, run: Run) -> Results:
    for variable in run.ignored_variables.reshaped:
        if isinstance(variable, Unknown):
            yield variable
            continue
        effect = "so the run fails" if variable.fatal else "so the run fails where it installs that component"
        yield Finding(
            Severity.ERROR if variable.fatal else Severity.WARNING,
            variable.name,
            f"Its value has a form that Kubespray {run.release} does not take, {effect}.",
            [f"it must be {variable.expected}"],
            _reshaped_fix(cluster, run, variable),
        )


@upgrade_check("upgrade.variable_unread", "Every setting reaches a host that reads it.")
@rests_on(installer_steps)
def variable_unread(cluster: Cluster, run: Run) -> Results:
    for variable in run.ignored_variables.unread:
        if not variable.set_for:
            file = posixpath.basename(variable.name)
            group = file.partition(".")[0]
            why = f"the inventory has no group {group}"
            fix = f"Rename it to {file.replace(group, variable.group)}, or move its variables there."
        elif variable.group:
            why = f"it is set for {variable.set_for}, but for no host of {variable.group}, and only those read it"
            fix = f"Move {variable.name} to group_vars/{variable.group}.yml or group_vars/all."
        else:
            why = f"Kubespray {run.release} sets it in a role's vars, which outrank the inventory"
            fix = f"Remove {variable.name} from the inventory. If you need it, pass it with -e."
        yield Finding(Severity.WARNING, variable.name, "This has no effect.", [why], fix)
