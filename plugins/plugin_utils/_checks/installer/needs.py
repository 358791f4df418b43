"""Files, units and programs that a task takes for granted, and that its host lacks."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..._analysis.configuration.host_files import answer_of, is_image
from ..._analysis.task_needs import Need, needed_files, needed_programs, needed_units
from ..._base.errors import Unknown, known
from ..._model.check import PREFLIGHT, Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.rehearsal import Rehearsal
from ..._model.run import Run

# One cause, such as a tag, usually leaves a host without several files.
SHOWN = 3


def _lacking(
    cluster: Cluster, run: Run, needs: Callable[[Rehearsal, str], Iterator[Need]], key: str, absent: object
) -> Iterator[tuple[str, list[Need]] | Unknown]:
    """Yield each host with the needs whose answer is `absent`. installer.task_fails reports a host without answers."""
    rehearsal = run.rehearsal
    if rehearsal.is_corrected:  # The walk has gone on with other values than the run's.
        return
    for host, answers in known(cluster.answers).items():
        if isinstance(answers, Unknown) or host in run.lost:
            continue
        found: dict[str, Need] = {}
        for need in (need for need in needs(rehearsal, host) if not need.call.doubt):
            answer = answer_of(cluster, host, need.question)
            if isinstance(answer, Unknown):
                yield Unknown(f"whether it has what {need.call.place} needs is not known: {answer.reason}", host)
            elif answer[key] is absent:
                found.setdefault(need.name, need)
        if found:
            yield host, sorted(found.values(), key=lambda need: bool(need.doubt))


def _finding(host: str, needs: list[Need], what: str, argument: str, fix: str) -> Finding:
    first, evidence = needs[0], []
    for need in needs[:SHOWN]:
        name = "one whose name may be a secret" if need.call.is_secret(argument) else need.name
        evidence.append(f"the task at {need.call.place} needs {name}")
    evidence += [f"and likewise {len(needs) - SHOWN} more"] if len(needs) > SHOWN else []
    if first.doubt:
        return Finding(Severity.WARNING, host, f"A task may fail: {what}.", [*evidence, first.doubt], fix)
    return Finding(Severity.ERROR, host, f"A task will fail: {what}.", evidence, fix)


@check(
    "installer.file_missing",
    "Each file that a task copies or unpacks on a host is there, or is made by the run.",
    uses=[Part.ANSWERS],
    stages=PREFLIGHT,
    softened_for=("remove_node", "recover"),
)
def file_missing(cluster: Cluster, run: Run) -> Results:
    tags = run.operation.tags
    fix = "Put it there before the run, or let the run download it."
    if not tags.select("download"):
        fix = "If it is a download, select the tag download too. Otherwise put it there before the run."
    for found in _lacking(cluster, run, needed_files, "kind", None):
        what = "the host lacks a file that it copies or unpacks, and this run does not make it"
        yield found if isinstance(found, Unknown) else _finding(*found, what, "src", fix)


@check(
    "installer.unit_missing",
    "Each unit that a task starts or enables is on the host, or is installed by the run.",
    uses=[Part.ANSWERS],
    stages=PREFLIGHT,
    softened_for=("remove_node", "recover"),
)
def unit_missing(cluster: Cluster, run: Run) -> Results:
    for found in _lacking(cluster, run, needed_units, "exists", False):
        if isinstance(found, Unknown):
            yield found
            continue
        fix = "Install the unit, or set the variable that names it or switches the task off."
        yield _finding(*found, "it starts or enables a unit that the host does not have", "name", fix)


@check(
    "installer.program_missing",
    "Each system program that a task runs is on the host, or is installed by the run.",
    uses=[Part.ANSWERS],
    stages=PREFLIGHT,
    softened_for=("remove_node", "recover"),
)
def program_missing(cluster: Cluster, run: Run) -> Results:
    def on_machines(rehearsal: Rehearsal, host: str) -> Iterator[Need]:
        if not is_image(cluster, host):  # An image need not have the system's programs.
            yield from needed_programs(rehearsal, host)

    for found in _lacking(cluster, run, on_machines, "path", None):
        what, fix = "it needs a program that the host does not have", "Install the program's package before the run."
        yield found if isinstance(found, Unknown) else _finding(*found, what, "", fix)
