"""Tasks of the installer that the controller's user cannot carry out."""

from __future__ import annotations

import shlex

from ..._model.check import PREFLIGHT, Results, check
from ..._model.cluster import Cluster, Part
from ..._model.controller import ControllerFault, Hindrance
from ..._model.finding import Finding, Severity
from ..._model.run import Run


def _told(fault: ControllerFault) -> tuple[str, str]:
    """Return why the task fails, and the fix."""
    path = shlex.quote(fault.path)
    if fault.hindrance is Hindrance.NO_RSYNC:
        return "the controller has no rsync on its PATH", "Install rsync on the controller."
    if fault.hindrance is Hindrance.FOREIGN_FILE:
        reason = f"it changes the mode of {fault.path} on the controller, which belongs to another user"
        return reason, f'Take it over, with all such files beside it:\n  sudo chown "$(id -u)" {path}'
    reason = f"it writes under {fault.path} on the controller, which your user may not"
    return reason, f"Have it write elsewhere, or give your user the right to write in {path}."


@check(
    "installer.controller",
    "The installer's tasks can do their work on the controller.",
    uses=[Part.ANSWERS],
    stages=PREFLIGHT,
    softened_for=("remove_node", "recover"),
)
def controller(cluster: Cluster, run: Run) -> Results:
    for fault in run.controller_faults():
        call, (reason, fix) = fault.call, _told(fault)
        evidence = [*map(str, call.settings("path", "dest", "name")), f"the task is at {call.place}"]
        evidence += [f"the run gets there since {switch}" for switch in call.switches()]
        if call.doubt:
            evidence.append(f"whether the run gets there depends on {call.doubt}")
        # A snapshot is often judged on another machine than the one that will run the installer.
        is_certain = not (call.doubt or cluster.is_saved)
        message = f"A task {'will' if is_certain else 'may'} fail, since {reason}."
        yield Finding(Severity.ERROR if is_certain else Severity.WARNING, "controller", message, evidence, fix)
