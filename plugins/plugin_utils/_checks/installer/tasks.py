"""Tasks of the installer that would fail."""

from __future__ import annotations

from ..._base.errors import Unknown, known
from ..._base.text import listed, unique
from ..._model.check import PREFLIGHT, Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.rehearsal import TaskFailure
from ..._model.run import Run


def _message(failure: TaskFailure) -> str:
    opening = "The run may fail" if failure.doubt else "The run will fail"
    if failure.missing:
        verb = "is" if len(failure.missing) == 1 else "are"
        return f"{opening}, since {listed(failure.missing)} {verb} not set."
    if failure.causes:
        return f"{opening}, because of {listed(unique(cause.name for cause in failure.causes))}."
    return f"{opening} at a task of its own: {failure.title}."


def _evidence(failure: TaskFailure) -> list[str]:
    evidence = list(map(str, failure.causes))
    evidence.append(f"the task '{failure.title}' at {failure.place} fails: {failure.message}")
    evidence += failure.circumstances
    evidence += [f"the run gets there since {switch}" for switch in failure.switches]
    if failure.doubt:
        evidence.append(f"whether the run gets there depends on {failure.doubt}")
    return [*evidence, failure.progress]


def _fix(failure: TaskFailure) -> str:
    ways = [f"Set {listed(failure.missing)}."] if failure.missing else []
    if any(" of " in name for name in failure.missing):
        ways.append("If it is a fact of a host that this run leaves out, run facts.yml first, to cache it.")
    if failure.causes and not failure.missing:
        ways.append(f"Correct {' or '.join(unique(cause.name for cause in failure.causes))}.")
    for cause in failure.causes[:1]:
        if cause.working_default is not None:
            how = f"with its default, {cause.working_default}" if cause.working_default else "without it"
            ways.append(f"Or remove {cause.name} from {cause.place}: the task passes {how}.")
    if not failure.causes and failure.switches:
        switches = " or ".join(unique(switch.name for switch in failure.switches))
        ways.append(f"{'Or change' if ways else 'Meet what the task asks for, or change'} {switches}.")
    return " ".join(ways) or "Meet what the task asks for. Nothing in your inventory or extra vars leads to it."


def _finding(failure: TaskFailure, host: str, may_block: bool) -> Finding:
    if failure.is_about_ansible:
        message = "The installer refuses the version of Ansible that runs this guard."
        evidence = [f"{failure.place}: {failure.message}"]
        return Finding(Severity.INFO, "Ansible", message, evidence, "Start the installer from its own virtualenv.")
    severity = Severity.ERROR if may_block and not failure.doubt else Severity.WARNING
    return Finding(severity, host, _message(failure), _evidence(failure), _fix(failure))


@check(
    "installer.task_fails",
    "No task of the installer will fail over an assertion, a variable or a template.",
    uses=[Part.ANSWERS],
    stages=PREFLIGHT,
    softened_for=["reset"],
    judges_reset=True,
)
def task_fails(cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal
    answers = known(cluster.answers)
    dead = [host for host in run.operation.expendable if host in run.lost or isinstance(answers.get(host), Unknown)]
    for failure in rehearsal.failures:  # Nothing may stand in the way of removing or replacing a dead host.
        yield from (_finding(failure, host, may_block=not dead) for host in failure.hosts)
    yield from rehearsal.undecided
    for gap in () if run.operation.name == "reset" else rehearsal.unread:  # No host is read for a reset.
        yield Unknown(f"its tasks were rehearsed without its facts and files: {gap.reason}", gap.subject)
