"""Applies the rules for single values."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..._base.bundled import bundled
from ..._base.text import HOLE
from ..durations import seconds
from .defects import Defect, KeyPath
from .formats import problem_with

RULES = "_kube/data/config_rules.yml"
LIMITS = "_kube/data/config_limits.yml"
REQUIRED, LIST_OF, ZERO_OR = "required ", "list of ", "zero or "


def is_known(value: Any) -> bool:
    return HOLE not in str(value)


def values_at(data: Any, pattern: Sequence[str | int], path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    if not pattern:
        yield path, data
    elif pattern[0] == "?":
        yield from (((*path, key), key) for key in (data if isinstance(data, dict) else ()))
    else:
        entries = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
        for key, item in entries:
            if pattern[0] in ("*", key):
                yield from values_at(item, pattern[1:], (*path, key))


def entries_in(table: Mapping[str, Any], path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yield each value of a mapping and of those in it, a mapping before its own. A list counts as one value."""
    for key, value in table.items():
        yield (*path, key), value
        if isinstance(value, dict):
            yield from entries_in(value, (*path, key))


def rule_problem(rule: str, value: Any) -> str | None:
    if value is None or not is_known(value) or (value == "" and not rule.startswith(REQUIRED)):
        return None
    if rule.startswith(ZERO_OR):
        return None if seconds(value) == 0 else problem_with(rule.removeprefix(ZERO_OR), value)
    rule = rule.removeprefix(REQUIRED)
    if not rule.startswith(LIST_OF):
        return problem_with(rule, value)
    problems = (problem_with(rule.removeprefix(LIST_OF), entry) for entry in str(value).split(","))
    return next((f"has an entry that {problem}" for problem in problems if problem), None)


@functools.cache
def rules_of(name: str) -> Mapping[str, str]:
    """Return the rules for the values in a kind of file, or for a program's flags. One that people wrote wins."""
    # The table of values comes last: it was asked of the programs one by one.
    tables = (table.get(name, {}) for table in bundled(LIMITS)["tables"].values())
    generated = {key: rule for table in tables for key, rule in table.items()}
    return {**generated, **bundled(RULES)["values"].get(name, {})}


def value_defects(kind: str, data: Any) -> Iterator[Defect]:
    for pattern, stated in rules_of(kind).items():
        # An item has no default. Only the value of a label may be empty.
        is_item = pattern.endswith("*") and "nodeSelector" not in pattern
        rule = REQUIRED + stated.removeprefix(REQUIRED) if is_item else stated
        for path, value in values_at(data, pattern.split(".")):
            if problem := rule_problem(rule, value):
                yield Defect(path, f"is a key that {problem}" if pattern.endswith("?") else problem)
