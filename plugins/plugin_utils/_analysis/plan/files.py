"""The files that a run changes on the hosts."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..._base.errors import NOT_READ, Unknown, known
from ..._kube.config.files import THE_API
from ..._kube.config.values import is_known
from ..._model.answers import SAVED, WHOLE, Answers, present_text, question
from ..._model.cluster import LACKING, Cluster
from ..._model.plan import NotPredicted, PlannedChange
from ..._model.rehearsal import Action, Rehearsal, Verb, WrittenText
from ..configuration.diff import file_diff, saved_text
from ..configuration.host_files import present_file
from ..configuration.written import is_not_predicted, readers_of, unrendered
from .origins import Edit, History, Witness, explained

MAX_COMPARED_HOSTS = 5


def _witness(cluster: Cluster, rehearsal: Rehearsal, host: str, path: str, present: str, file: WrittenText) -> Witness:
    """Ask the host's journal, and else the other hosts that get the file."""
    answers = known(known(cluster.answers)[host])
    logged = answers.get(question("writer", path), {}).get("is_ansibles")
    if logged is not None:
        return Witness(not logged, f"by its journal, the file is {'' if logged else 'no longer '}as Ansible wrote it")
    texts = (present_file(cluster, other, path) for other in rehearsal.groups if other != host)
    others = [{*str(text).splitlines()} for text in itertools.islice(filter(_is_whole, texts), MAX_COMPARED_HOSTS)]
    old, new = {*present.splitlines()}, {*file.text.splitlines()}
    # A setting may be this host's alone, and one other host proves little: a run with --limit may have reached it.
    is_set = any(file.settings(range(n, n + 1)) for n, line in enumerate(file.text.splitlines()) if line not in old)
    if len(others) > 1 and not is_set and all(new - old <= other and not (old - new) & other for other in others):
        return Witness(True, "the other hosts have what the run writes")
    return Witness()


def _is_whole(text: Any) -> bool:
    return isinstance(text, str) and is_known(text)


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
    host: str,
    action: Action,
    file: WrittenText,
    answer: Mapping[str, Any],
    is_only_write: bool,
    witness_of: Callable[[str, str, WrittenText], Witness],
    history: History,
) -> Iterator[PlannedChange | NotPredicted]:
    path, hosts = action.target, (host,)
    if "unknown" in answer or (answer["kind"] and present_text(answer) is None):
        reason = answer.get("unknown", LACKING)
        # A file with a private key is never sent, but no program's configuration holds one.
        has_failed = reason not in (LACKING, NOT_READ.reason) and readers_of(path) not in ([], [THE_API])
        yield NotPredicted(path, hosts, f"the host's file is not known: {reason}", is_blind_spot=has_failed)
        return
    present = present_text(answer) if answer["kind"] else None
    if action.doubt and present is None:
        yield NotPredicted(path, hosts, f"whether it is written depends on {action.doubt}", is_routine=True)
        return
    diff = file_diff(path, present, file)
    if diff.unified or present is None:
        witness = Witness() if present is None else witness_of(path, present, file)
        edits = list(map(Edit, diff.changed_lines, diff.replaced))
        causes, reason, origins = explained(history, file, edits, present, witness)
        if action.doubt:
            reason += f"; whether it is written depends on {action.doubt}"
        is_certain = not (action.doubt or diff.has_holes)
        yield PlannedChange(
            "file",
            path,
            hosts,
            is_certain,
            diff.unified,
            causes,
            reason,
            "",
            action.wave,
            origins,
            diff.without_context,
        )
    elif action.changes and is_only_write and not (diff.has_holes or action.doubt):
        yield PlannedChange("file", path, hosts, reason="only its mode or its owner changes", wave=action.wave)
    elif diff.has_holes:
        yield NotPredicted(path, hosts, "a part of it is not known, and the rest stays the same")


def file_changes(
    cluster: Cluster, rehearsal: Rehearsal, host: str, history: History = lambda _name: {}
) -> Iterator[PlannedChange | NotPredicted]:
    witness_of = functools.partial(_witness, cluster, rehearsal, host)
    answers = cluster.answers if isinstance(cluster.answers, Unknown) else cluster.answers.get(host, {})
    if isinstance(answers, Unknown):
        yield NotPredicted("its files", (host,), f"the host could not be read: {answers.reason}")
        return
    for path, action in _final(rehearsal, host).items():
        if action.content:
            answer = answers.get(question("file", path), {"unknown": LACKING if cluster.is_saved else NOT_READ.reason})
            touching = (
                one
                for one in rehearsal.actions_on(host, Verb.WRITES, Verb.REMOVES)
                if f"{path}/".startswith(f"{one.target}/")
            )
            yield from _written(host, action, action.content, answer, len(list(touching)) == 1, witness_of, history)
        elif action.verb is Verb.REMOVES:
            present = answers.get(question("stat", path, False), {"kind": "unknown"}).get("kind")
            if present and action.changes and not action.doubt:
                yield PlannedChange("file", path, (host,), reason=f"{action.place} removes it", wave=action.wave)
            elif present:
                yield NotPredicted(path, (host,), f"{action.place} may remove it", is_routine=True)
        elif action.awaits:
            reason = f"what {action.place} writes depends on {action.awaits}"
            yield NotPredicted(path, (host,), reason, is_routine=not readers_of(path))
        elif action.changes and not action.doubt and question("file", path) not in answers:
            yield PlannedChange("file", path, (host,), reason="the run brings a new one", wave=action.wave)
        elif action.changes is not False:
            yield NotPredicted(path, (host,), f"what {action.place} writes is only known afterwards", is_routine=True)
    for action in rehearsal.actions_on(host, Verb.MAY_CHANGE):
        yield NotPredicted(action.target, (host,), f"{action.place} may change it", is_routine=True)


def unrendered_files(rehearsal: Rehearsal) -> Iterator[NotPredicted]:
    """Yield the programs' files that the guard could not render, although they await nothing from the real run."""
    for call, path, write in unrendered(rehearsal):
        if readers_of(path) and not (write and is_not_predicted(write, rehearsal)):
            reason = f"what {call.place} writes there could not be rendered"
            yield from (NotPredicted(path, (host,), reason, is_blind_spot=True) for host in call.hosts)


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
