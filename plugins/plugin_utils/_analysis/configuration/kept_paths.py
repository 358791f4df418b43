"""What stays on a host's disk at the old path of a setting, while its program looks at the new one."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..._base.bundled import bundled
from ..._base.errors import Unknown
from ..._kube.config.flags import files_in
from ..._kube.config.formats import GENERATED
from ..._model.answers import Question, question
from ..._model.cluster import LACKING, Cluster
from ..._model.rehearsal import Rehearsal, Verb
from .host_files import answer_of, file_differences, is_image, unit_settings
from .in_effect import Difference, Keeper

# A program makes these files by itself, and needs nothing that is in them.
_OUTPUT = re.compile(r"(?i)log|lock|pid")
_OF_THE_SYSTEM = re.compile(r"/usr/|.*/resolv\.conf$")


def _usual_path(change: Difference) -> str | None:
    """A key of the kubelet's file has the default of its flag."""
    usual = bundled(GENERATED)["default_paths"].get(change.program, {})
    name = change.name.replace("-", "").lower()
    return next((path for flag, path in usual.items() if flag.replace("-", "") == name), None)


def moved_paths(change: Difference) -> tuple[str, str] | None:
    """Return the old path and the new, if a change is one from a path to another."""
    old, new = (posixpath.normpath(value or _usual_path(change) or "") for value in (change.before, change.after))
    are_paths = all(re.fullmatch(r"/[^\s,]+", path) for path in (old, new))
    # config.file_missing reports the files that a flag needs.
    is_named = files_in(change.program, {change.name.removeprefix("--"): new})
    return (old, new) if are_paths and old != new and not is_named else None


def _questions(path: str) -> tuple[Question, Question]:
    return question("stat", path, True), question("find", path, ["*"], False, False)


def path_questions(cluster: Cluster, rehearsal: Rehearsal, host: str) -> list[Question]:
    """Return what to ask once the host's files have shown which paths move."""
    changes = (one for one in file_differences(cluster, rehearsal).get(host, ()) if isinstance(one, Difference))
    return [asked for change in changes for path in moved_paths(change) or () for asked in _questions(path)]


def _content(cluster: Cluster, host: str, path: str) -> str | Unknown | None:
    """Return "file", or "directory" for one that holds something. None stands for neither."""
    answers: list[Mapping[str, Any]] = []
    for asked in _questions(path):
        answer = answer_of(cluster, host, asked)
        if isinstance(answer, Unknown):
            reason = "it was not read" if answer.reason == LACKING else answer.reason
            return Unknown(f"what it has at {path} is not known: {reason}", host)
        answers.append(answer)
    kind, names = answers[0]["kind"], {posixpath.basename(one) for one in answers[1]["found"]}
    return kind if kind == "file" or (kind == "directory" and names - {"lost+found"}) else None


def _is_filled_by_the_run(rehearsal: Rehearsal, host: str, path: str, kind: str) -> bool:
    targets = [one.target for one in rehearsal.actions_on(host, Verb.WRITES, Verb.MAY_CHANGE)]
    # An archive or a script may put a file into a folder that it names.
    holders = (path, posixpath.dirname(path)) if kind == "file" else (path,)
    return any(target in holders or target.startswith(f"{path}/") for target in targets)


def _is_harmless(cluster: Cluster, rehearsal: Rehearsal, change: Difference, old: str, new: str) -> bool:
    """Tell whether the setting has only got another name, or names a part of the system that an image leaves out."""
    if is_image(cluster, change.host) and _OF_THE_SYSTEM.match(new):
        return True
    settings = unit_settings(rehearsal, change.host)
    return any(program == change.program and str(value).rstrip("/") == old for program, _name, value in settings)


def left_on_disk(cluster: Cluster, rehearsal: Rehearsal, change: Difference) -> Iterator[Keeper | Unknown]:
    paths = moved_paths(change)
    if paths is None or _is_harmless(cluster, rehearsal, change, *paths):
        return
    (old, new), (kind, at_new) = paths, (_content(cluster, change.host, path) for path in paths)
    if isinstance(kind, Unknown) or (kind and isinstance(at_new, Unknown)):
        yield from (one for one in (kind, at_new) if isinstance(one, Unknown))
    elif kind and not at_new and not _is_filled_by_the_run(rehearsal, change.host, new, kind):
        if kind == "directory":
            yield Keeper(f"what is in {old} stays there, and the run puts nothing into {new}", is_risk=True)
        elif not _OUTPUT.search(change.name):
            yield Keeper(f"the file stays at {old}, and the run puts none at {new}", is_risk=True)
