"""How the controller's code says no, and says that it does not know."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

# The share of their letters that a misspelling and its word have in common, at the least.
SIMILAR = 0.6

_T = TypeVar("_T")


class Refusal(Exception):
    """The run cannot go on. The text, written for the operator, names the cause and holds no key."""


@dataclass(frozen=True)
class Unknown:
    """Stands where a value could not be read or resolved."""

    reason: str
    subject: str = ""

    def __bool__(self) -> bool:
        raise TypeError("an Unknown is neither true nor false")

    def __str__(self) -> str:
        return f"{self.subject}: {self.reason}" if self.subject else self.reason


NOT_READ = Unknown("it was not read")


class Undecided(Refusal):
    """One part of the input cannot be used. That stops a change, but in a guard only the checks that need the part."""

    def __init__(self, reason: str, subject: str = "") -> None:
        self.unknown = Unknown(reason, subject)
        super().__init__(str(self.unknown))


def known(value: _T | Unknown) -> _T:
    """Return the value. If it is not known, end the work that needs it: a check is then unknown, with the reason."""
    if isinstance(value, Unknown):
        raise Undecided(value.reason, value.subject)
    return value


def attempted(work: Callable[..., _T], *arguments: Any) -> _T | Unknown:
    """Return what the work returns, or the Unknown that ended it."""
    try:
        return work(*arguments)
    except Undecided as undecided:
        return undecided.unknown


def unknowns(*values: object) -> list[Unknown]:
    return [value for value in values if isinstance(value, Unknown)]


def _similarity(name: str, choice: str) -> float:
    """Compare two names without the words that both start with: belay_ makes no two variables alike."""
    own, other = re.split(r"[_.]", name.lower()), re.split(r"[_.]", choice.lower())
    while len(own) > 1 and len(other) > 1 and own[0] == other[0]:
        own, other = own[1:], other[1:]
    return difflib.SequenceMatcher(None, "_".join(own), "_".join(other)).ratio()


def nearest(name: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the choice of which the name may be a misspelling, or nothing if there is none."""
    choices = sorted(choices)
    # A resource without its group, or with a wrong one.
    namesakes = [choice for choice in choices if choice.lower().partition(".")[0] == name.lower().partition(".")[0]]
    alike = namesakes if len(namesakes) == 1 else [choice for choice in choices if _similarity(name, choice) >= SIMILAR]
    if not alike:
        return ""
    closest = max(alike, key=lambda choice: difflib.SequenceMatcher(None, name.lower(), choice.lower()).ratio())
    return f"Did you mean {closest}?"
