"""Go's regular expressions, as far as Python reads them alike. The texts matched are DNS names, so ASCII."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from .._base.errors import Unknown
from .documents import Invalid

_ESCAPE = re.compile(r"\\(x[0-9A-Fa-f]{2}|.|$)", re.DOTALL)
_CLASS = re.compile(r"\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]", re.DOTALL)
_REPEAT = re.compile(r"(?:[*+?]|\{(0|[1-9]\d*)(?:,(0|[1-9]\d*)?)?\})\??")
_GROUP = re.compile(r"\((?!\?)|\(\?:|\(\?P<[A-Za-z_]\w*>|\(\?i:|^\(\?i\)")
_ONLY_PYTHON = re.compile(r"\(\?(?:[=!#>(]|<[=!]|P=|[aLux])")
_COUNTS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
MAX_REPEAT = 1000

# From the positions in a text where a part of the pattern may start, to those where it may end.
_Step = Callable[[str, set[int]], set[int]]


@dataclass(frozen=True)
class GoRegex:
    """Follows all ways through the pattern at once, as Go does. Python backtracks, and may never end on (a+|b)+."""

    pattern: str
    step: _Step = field(compare=False, repr=False)

    def search(self, text: str) -> bool:
        return bool(self.step(text, set(range(len(text) + 1))))


class _Differs(Exception):
    """Names a part of a pattern that Go and Python read differently, or that only Go has."""


def _escape(found: re.Match[str], in_class: bool) -> str:
    letter = found[1]
    if letter == "z" and not in_class:
        return r"\Z"
    if in_class and re.fullmatch("[dDsSwW]", letter) and found.string.startswith("-", found.end()):
        return found[0] + "\\"  # To Go that hyphen is a character, and to Python a bad range.
    if len(letter) == 3 or re.fullmatch(r"[dDsSwWafnrtv]|[ -/:-@\[-`{-~]", letter):
        return found[0]
    if letter in ("A", "b", "B") and not in_class:
        return found[0]
    if re.fullmatch("[0-7pPQCx]", letter) and not re.match(r"\\[1-7](?![0-7])", found.string[found.start() :]):
        raise _Differs(found[0])
    raise Invalid(f"Go has no {found[0]}")


def _translated(pattern: str) -> list[str]:
    parts, at, repeated = [], 0, False
    # For each open group, how many copies each of its items makes of its innermost one. Go limits that product.
    copies = [[1]]
    while at < len(pattern):
        if found := _REPEAT.match(pattern, at):
            copies[-1][-1] *= int(found[2]) if found[2] else int(found[1] or 0) or 1
            if repeated or copies[-1][-1] > MAX_REPEAT:
                raise Invalid(f"Go refuses the repetition {found[0]} at position {at + 1}")
            part = found[0]
        elif found := _ESCAPE.match(pattern, at):
            part = _escape(found, in_class=False)
        elif found := _CLASS.match(pattern, at):
            if posix := re.search(r"\[:\^?\w+:\]", found[0][1:]):
                raise _Differs(posix[0])
            part = _ESCAPE.sub(lambda escape: _escape(escape, in_class=True), found[0])
        elif found := _GROUP.match(pattern, at):
            part = found[0]
        elif found := _ONLY_PYTHON.match(pattern, at):
            raise Invalid(f"Go has no {found[0]}")
        elif pattern.startswith("(?", at):
            raise _Differs(pattern[at : at + 4])
        else:  # In Go, a brace that starts no count, as in {,3}, is just a brace.
            part = r"\{" if pattern[at] == "{" else pattern[at]
        repeated = found is not None and found.re is _REPEAT
        if found and found.re is _GROUP and not part.endswith(")"):
            copies.append([1])
        elif not repeated:
            inner = max(copies.pop()) if part == ")" and len(copies) > 1 else 1
            copies[-1].append(inner)
        parts.append(part)
        at = found.end() if found else at + 1
    return parts


def _single(part: str, flags: int) -> _Step:
    match = re.compile(part, flags).match
    return lambda text, starts: {found.end() for at in starts if (found := match(text, at))}


def _repeated(step: _Step, count: re.Match[str]) -> _Step:
    if count[1] is None:
        least, most = _COUNTS[count[0][0]]
    else:
        least, most = int(count[1]), None if ",}" in count[0] else int(count[2] or count[1])

    def repeat(text: str, starts: set[int]) -> set[int]:
        for _required in range(least):
            starts = step(text, starts)
        ends = set(starts)
        for _optional in range(len(text) if most is None else most - least):
            if not (starts := step(text, starts) - ends):
                break
            ends |= starts
        return ends

    return repeat


def _group(parts: Iterator[str], flags: int) -> _Step:
    """Compile the parts up to the group's closing parenthesis."""
    branches: list[list[_Step]] = [[]]
    for part in parts:
        if part == ")":
            break
        if part == "|":
            branches.append([])
        elif part == "(?i)":
            flags |= re.IGNORECASE
        elif part.startswith("("):
            branches[-1].append(_group(parts, flags | re.IGNORECASE if part == "(?i:" else flags))
        elif count := _REPEAT.fullmatch(part):
            branches[-1][-1] = _repeated(branches[-1][-1], count)
        else:
            branches[-1].append(_single(part, flags))

    def either(text: str, starts: set[int]) -> set[int]:
        ends: set[int] = set()
        for branch in branches:
            reached = starts
            for step in branch:
                reached = reached and step(text, reached)
            ends |= reached
        return ends

    return either


def compile_go(pattern: str) -> GoRegex | Unknown:
    """Compile a pattern. Raises Invalid if Go would not compile it."""
    try:
        parts = _translated(pattern)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of sets that a later Python may read differently.
            re.compile("".join(parts), re.ASCII)  # For its errors.
            return GoRegex(pattern, _group(iter(parts), re.ASCII))
    except _Differs as part:
        return Unknown(f"providerRegex uses {part}, which Go and Python read differently, so it was not tried")
    except re.error as error:
        if re.match(r"missing \)|unbalanced paren|unterminated character set", error.msg) or pattern[0] in "*+?":
            raise Invalid(f"{error.msg} at position {(error.pos or 0) + 1}") from None
        return Unknown(f"Python cannot read providerRegex ({error.msg}), and Go may")
