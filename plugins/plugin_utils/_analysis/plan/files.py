"""The files that a run changes on the hosts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..._base.errors import Unknown
from ..._base.text import listed, unique
from ..._model.answers import SAVED, WHOLE, Answers, present_text, question
from ..._model.cluster import LACKING, Cluster
from ..._model.plan import NotPredicted, PlannedChange
from ..._model.rehearsal import Action, Rehearsal, Setting, Verb, WrittenText
from .diff import file_diff, saved_text

BY_HAND = "or somebody has edited the host by hand"


def _causes(file: WrittenText, lines: range, present: str) -> list[Setting]:
    """Of several, leave out an address or a name that the host's file already has."""
    settings = file.settings(lines)
    return [one for one in settings if len(one.value) < 9 or one.value.strip('"') not in present] or settings


def explained(file: WrittenText, changed: list[range], present: str | None = "") -> tuple[tuple[str, ...], str]:
    """Return the variables that cause a change in these lines, and a sentence on it."""
    is_new = present is None
    settings = [one for lines in changed for one in _causes(file, lines, present or "")]
    if is_new:
        settings += file.switches()
    unexplained = [lines for lines in changed if not file.settings(lines)]
    defaults = [] if is_new else unique(name for lines in unexplained for name in file.defaults(lines))
    reasons = unique(map(str, settings))
    if defaults:
        reasons.append(f"the default of {listed(defaults)} holds: it has moved, your setting was removed, {BY_HAND}")
    elif unexplained and not is_new:
        reasons.append(
            f"no variable decides {'some of these lines' if settings else 'this'}: the template has changed, {BY_HAND}"
        )
    return tuple(unique([*(one.name for one in settings), *defaults])), "; ".join(reasons)


def _final(rehearsal: Rehearsal, host: str) -> dict[str, Action]:
    """Return the last thing that happens to each path. Something that only may happen does not hide what will."""
    found: dict[str, Action] = {}
    for action in rehearsal.actions_on(host, Verb.WRITES, Verb.REMOVES):
        if action.verb is Verb.REMOVES and not action.doubt:
            found = {path: one for path, one in found.items() if not path.startswith(f"{action.target}/")}
        earlier = found.get(action.target)
        # A second copy of the same download changes nothing any more, but the first has.
        is_second_copy = earlier and earlier.changes and action.verb is Verb.WRITES and action.content is None
        if (earlier is None or earlier.doubt or not action.doubt) and not is_second_copy:
            found[action.target] = action
    return found


def _written(
    host: str, action: Action, file: WrittenText, answer: Mapping[str, Any], is_only_write: bool
) -> Iterator[PlannedChange | NotPredicted]:
    path, hosts = action.target, (host,)
    if "unknown" in answer or (answer["kind"] and present_text(answer) is None):
        yield NotPredicted(path, hosts, f"the host's file is not known: {answer.get('unknown', LACKING)}")
        return
    present = present_text(answer) if answer["kind"] else None
    if action.doubt and present is None:
        yield NotPredicted(path, hosts, f"whether it is written depends on {action.doubt}", is_routine=True)
        return
    diff = file_diff(path, present, file)
    if diff.unified or present is None:
        causes, reason = explained(file, diff.changed_lines, present)
        if action.doubt:
            reason += f"; whether it is written depends on {action.doubt}"
        is_certain = not (action.doubt or diff.has_holes)
        yield PlannedChange("file", path, hosts, is_certain, diff.unified, causes, reason, wave=action.wave)
    elif action.changes and is_only_write and not (diff.has_holes or action.doubt):
        yield PlannedChange("file", path, hosts, reason="only its mode or its owner changes", wave=action.wave)
    elif diff.has_holes:
        yield NotPredicted(path, hosts, "a part of it is not known, and the rest stays the same")


def file_changes(cluster: Cluster, rehearsal: Rehearsal, host: str) -> Iterator[PlannedChange | NotPredicted]:
    answers = cluster.answers if isinstance(cluster.answers, Unknown) else cluster.answers.get(host, {})
    if isinstance(answers, Unknown):
        yield NotPredicted("its files", (host,), f"the host could not be read: {answers.reason}")
        return
    for path, action in _final(rehearsal, host).items():
        if action.content:
            answer = answers.get(
                question("file", path), {"unknown": LACKING if cluster.is_saved else "it was not read"}
            )
            touching = (
                one
                for one in rehearsal.actions_on(host, Verb.WRITES, Verb.REMOVES)
                if f"{path}/".startswith(f"{one.target}/")
            )
            yield from _written(host, action, action.content, answer, is_only_write=len(list(touching)) == 1)
        elif action.verb is Verb.REMOVES:
            present = answers.get(question("stat", path, False), {"kind": "unknown"}).get("kind")
            if present and action.changes and not action.doubt:
                yield PlannedChange("file", path, (host,), reason=f"{action.place} removes it", wave=action.wave)
            elif present:
                yield NotPredicted(path, (host,), f"{action.place} may remove it", is_routine=True)
        elif action.changes and not action.doubt and question("file", path) not in answers:
            yield PlannedChange("file", path, (host,), reason="the run brings a new one", wave=action.wave)
        elif action.changes is not False:
            yield NotPredicted(path, (host,), f"what {action.place} writes is only known afterwards", is_routine=True)
    for action in rehearsal.actions_on(host, Verb.MAY_CHANGE):
        yield NotPredicted(action.target, (host,), f"{action.place} may change it", is_routine=True)


def answers_to_save(cluster: Cluster, rehearsal: Rehearsal | None) -> dict[str, Answers | Unknown] | Unknown:
    """Return the hosts' answers, with as much of each file as a snapshot may hold."""
    if isinstance(cluster.answers, Unknown) or rehearsal is None:
        return cluster.answers
    saved = dict(cluster.answers)
    for host, answers in cluster.answers.items():
        if not isinstance(answers, Unknown):
            files = {question("file", path): action.content for path, action in _final(rehearsal, host).items()}
            saved[host] = {
                asked: {**answer, SAVED: saved_text(answer[WHOLE], files.get(asked))} if WHOLE in answer else answer
                for asked, answer in answers.items()
            }
    return saved
