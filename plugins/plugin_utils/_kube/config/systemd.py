"""Judges a unit or a drop-in as systemd does when it loads it. It passes over most faults, and refuses a few."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..._base.bundled import bundled
from ..._base.errors import nearest
from .defects import Defect
from .systemd_values import GENERATED, value_problem
from .values import is_known

_PATH = re.compile(r".*/systemd/system/(?P<unit>[^/]+\.(?P<kind>service|socket|timer|slice|path))(?:\.d/[^/]+\.conf)?")
_COMMAND = "PATH [ARGUMENT [...]]"


class UnitLine(NamedTuple):
    section: str
    # Both are empty for a section's header, and the key is for a line without an equals sign.
    key: str
    value: str
    lines: range


def unit_of(path: str) -> str | None:
    """Return the name of the unit that a file is, or is a drop-in of."""
    found = _PATH.fullmatch(path)
    return found["unit"] if found else None


@functools.lru_cache(maxsize=64)
def unit_lines(text: str) -> tuple[UnitLine, ...]:
    return tuple(_lines_in(text))


def _lines_in(text: str) -> Iterator[UnitLine]:
    # https://github.com/systemd/systemd/blob/v252/src/shared/conf-parser.c
    section, pending, first = "", "", 0
    for number, row in enumerate([*text.splitlines(), ""]):
        if row.lstrip().startswith(("#", ";")):
            continue
        first = first if pending else number
        if (len(row) - len(row.rstrip("\\"))) % 2:
            pending += f"{row[:-1]} "
            continue
        line, pending, lines = (pending + row).strip(), "", range(first, number + 1)
        if line.startswith("["):
            section = line
            yield UnitLine(section, "", "", lines)
        elif line:
            key, equals, value = line.partition("=")
            yield UnitLine(section, key.strip(), value.strip(), lines) if equals else UnitLine(section, "", line, lines)


@functools.lru_cache(maxsize=1024)
def _line_defect(line: UnitLine, kind: str) -> Defect | None:
    name = line.section.strip("[]")
    keys = bundled(GENERATED)["sections"][name] if name in ("Unit", "Install", kind.title()) else None
    if not (line.key or line.value):
        if not line.section.endswith("]"):
            return Defect((), "has a section's header without its closing bracket")
        return None if keys or name.startswith("X-") else Defect((), f"has a section that no {kind} has", True)
    if not line.key or not line.section:
        return Defect((), "has a line that is no setting of a section", is_ignored=True)
    if keys is None or line.key.startswith("X-"):
        return None
    if line.key not in keys:
        meant = next((own for own in keys if own.lower() == line.key.lower()), line.key)
        return Defect((line.key,), f"is no key of {line.section}. {nearest(meant, keys)}".strip(), is_ignored=True)
    problem = value_problem(line.key, keys[line.key], line.value)
    is_fatal = (keys[line.key] == _COMMAND or line.key == "WorkingDirectory") and not line.value.startswith("-")
    return Defect((line.key,), problem, is_ignored=not is_fatal) if problem else None


def _in_force(lines: Sequence[UnitLine], section: str, pattern: str) -> list[UnitLine]:
    """Return the settings after the last empty one, which resets them."""
    found: list[UnitLine] = []
    for line in lines:
        if line.section == section and re.fullmatch(pattern, line.key):
            found = [*found, line] if line.value else []
    return found


def _service_defects(lines: Sequence[UnitLine]) -> Iterator[tuple[UnitLine | None, str]]:
    # https://github.com/systemd/systemd/blob/v252/src/core/service.c, service_verify
    starts, types, restarts, stops = (
        _in_force(lines, "[Service]", key) for key in ("ExecStart", "Type", "Restart", "ExecStop")
    )
    is_oneshot = bool(types) and types[-1].value == "oneshot"
    if not starts and not ((is_oneshot or not types) and (stops or _in_force(lines, "[Unit]", "SuccessAction"))):
        yield None, "needs ExecStart"
    if len(starts) > 1 and not is_oneshot:
        yield starts[-1], "is given twice, which only Type=oneshot allows. An empty ExecStart= drops the first"
    if is_oneshot and restarts and restarts[-1].value in ("always", "on-success"):
        yield restarts[-1], "cannot be always or on-success with Type=oneshot"


def unit_defects(unit: str, text: str, others: Sequence[str] | None = None) -> list[Defect]:
    """`others` are the unit's files that systemd reads before this one. None if this is not known to be its last."""
    kind, own = unit.rpartition(".")[2], list(unit_lines(text))
    judged = {line: _line_defect(line, kind) for line in own if is_known(line)}
    defects = [replace(defect, line=line.lines.start) for line, defect in judged.items() if defect]
    if others is None or not is_known([text, *others]) or not all(defect.is_ignored for defect in defects):
        return defects
    lines = [line for line in (*unit_lines("\n".join(others)), *own) if not _line_defect(line, kind)]
    if kind == "timer" and not _in_force(lines, "[Timer]", r"On\w+"):
        faulty = [replace(one, is_ignored=False) for one in defects if one.path and str(one.path[0]).startswith("On")]
        empty = next((line.lines.start for line in own if line.key.startswith("On")), 0)
        return faulty or [Defect((), "needs OnCalendar, or another time at which to start", line=empty)]
    for line, problem in _service_defects(lines) if kind == "service" else ():
        defects.append(Defect((line.key,) if line else (), problem, line=line.lines.start if line in own else 0))
    return defects
