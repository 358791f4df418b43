"""Why a host's lines differ from what the run writes: a setting, a default that has moved, or somebody's hand."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..._base.text import listed, unique
from ..._model.plan import Origin
from ..._model.rehearsal import Setting, WrittenText

# From a variable to its earlier defaults, each with the last release that had it.
History = Callable[[str], Mapping[str, str]]
BY_HAND = "somebody has edited the host by hand"


class Explanation(NamedTuple):
    # The variables, and a sentence on them.
    causes: tuple[str, ...]
    reason: str
    origins: tuple[Origin, ...]


class Edit(NamedTuple):
    # Of the new file.
    lines: range
    # What the host has in their place. It may hold secrets.
    before: str


class Witness(NamedTuple):
    """What shows whether the host's file is the installer's own work."""

    is_by_hand: bool | None = None
    why: str = ""


def _causes(file: WrittenText, lines: range, present: str) -> list[Setting]:
    """Of several, leave out an address or a name that the host's file already has."""
    settings = file.settings(lines)
    return [one for one in settings if len(one.value) < 9 or one.value.strip('"') not in present] or settings


def _has_value(text: str, value: str) -> bool:
    """A template may write a version with a v, and a truth value in lower case."""
    return bool(value and re.search(rf"(?i)(?<![\w.-])v?{re.escape(value.removeprefix('v'))}(?![\w.])", text))


def _has_only_other_values(before: str, coming: str) -> bool:
    old, new = (re.findall(r"(?m)^\W*([\w.-]+) *[:=]", text) for text in (before, coming))
    # Of a flag, `before` is the bare value.
    return bool(before.strip() and coming.strip()) and (old == new or not old)


def _moved(history: History, file: WrittenText, edit: Edit, witness: Witness) -> Explanation | None:
    """Name the variable of which the host has an earlier default."""
    coming = "\n".join(file.text.splitlines()[edit.lines.start : edit.lines.stop])
    # A switch may show only by the lines that it brings or takes away. It is not taken to explain a line that merely
    # has another value, nor a file that somebody is known to have edited.
    may_be_switched = not (witness.is_by_hand or _has_only_other_values(edit.before, coming))
    may_be_switched = may_be_switched and not re.search("(?i)true|false", coming + edit.before)
    for name in file.defaults(edit.lines):
        for value, release in history(name).items():
            is_switch = may_be_switched and value in ("True", "False")
            if is_switch or (_has_value(edit.before, value) and not _has_value(coming, value)):
                reason = f"the default of {name} has moved: up to {release} it was {value}"
                return Explanation((name,), reason, (Origin.MOVED_DEFAULT,))
    return None


def without_a_setting(names: Sequence[str], witness: Witness) -> Explanation:
    """Explain lines that are made of these defaults, of which none is known to have moved."""
    holds = f"the default of {listed(names)} holds" if names else "no variable decides this"
    if witness.is_by_hand:
        origin, reason = Origin.BY_HAND, f"{holds}, and {BY_HAND}: {witness.why}"
    elif witness.is_by_hand is None:
        other = "a setting was removed" if names else "the template has changed"
        origin, reason = Origin.UNKNOWN, f"{holds}: {other}, or {BY_HAND}"
    elif names:
        origin, reason = Origin.EARLIER_RUN, f"{holds}, where an earlier run had another value: {witness.why}"
    else:
        origin, reason = Origin.EARLIER_RUN, f"an earlier run had another template or setting: {witness.why}"
    return Explanation(tuple(names), reason, (origin,))


def explained(
    history: History, file: WrittenText, edits: Sequence[Edit], present: str | None, witness: Witness
) -> Explanation:
    """`present` is None for a file that is new."""
    settings = [one for edit in edits for one in _causes(file, edit.lines, present or "")]
    settings += file.switches() if present is None else []
    parts = [Explanation((one.name,), str(one), (Origin.SETTING,)) for one in settings]
    for edit in (edit for edit in edits if present is not None and not file.settings(edit.lines)):
        parts.append(_moved(history, file, edit, witness) or without_a_setting(file.defaults(edit.lines), witness))
    if witness.is_by_hand and not any(Origin.BY_HAND in part.origins for part in parts):
        parts.append(Explanation((), f"{BY_HAND}: {witness.why}", (Origin.BY_HAND,)))
    return Explanation(
        tuple(unique(name for part in parts for name in part.causes)),
        "; ".join(unique(part.reason for part in parts)),
        tuple(unique(origin for part in parts for origin in part.origins)),
    )
