"""Go's regular expressions, as far as Python reads them alike. The texts matched are DNS names, so ASCII."""

from __future__ import annotations

import re
import warnings

from ..errors import Unknown
from ..ordering.scheduling import Invalid

_ESCAPE = re.compile(r"\\(x[0-9A-Fa-f]{2}|.|$)", re.DOTALL)
_CLASS = re.compile(r"\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]", re.DOTALL)
_REPEAT = re.compile(r"(?:[*+?]|\{(0|[1-9]\d*)(?:,(0|[1-9]\d*)?)?\})\??")
_GROUP = re.compile(r"\((?!\?)|\(\?:|\(\?P<[A-Za-z_]\w*>|\(\?i:|^\(\?i\)")
_ONLY_PYTHON = re.compile(r"\(\?(?:[=!#>(]|<[=!]|P=|[aLux])")
MAX_REPEAT = 1000


class _Differs(Exception):
    """With the part that the two read differently, or that only Go has."""


def _escape(found: re.Match[str], in_class: bool) -> str:
    letter = found[1]
    if letter == "z" and not in_class:
        return r"\Z"
    if len(letter) == 3 or re.fullmatch(r"[dDsSwWafnrtv]|[ -/:-@\[-`{-~]", letter):
        return found[0]
    if letter in ("A", "b", "B") and not in_class:
        return found[0]
    if re.fullmatch("[0-7pPQCx]", letter) and not re.match(r"\\[1-7](?![0-7])", found.string[found.start() :]):
        raise _Differs(found[0])
    raise Invalid(f"Go has no {found[0]}")


def _translated(pattern: str) -> str:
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
    return "".join(parts)


def _may_take_for_ever(pattern: str) -> bool:
    """Go takes linear time. Python does not on a repeated group that ends in a repetition, as in (a+)+."""
    return bool(re.search(r"(?<!\\)[*+]\??\)[*+]", pattern) and not re.search(r"\((\?:)?\\\.", pattern)) or bool(
        re.search(r"(?<!\\)[*+][^()|]{1,4}(?<!\\)[?*]\)[*+]", pattern)
    )


def compile_go(pattern: str) -> re.Pattern[str] | Unknown:
    """Raises Invalid if Go would not compile it."""
    try:
        translated = _translated(pattern)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of sets that a later Python may read differently.
            compiled = re.compile(translated, re.ASCII)
    except _Differs as part:
        return Unknown(f"providerRegex uses {part}, which Go and Python read differently, so it was not tried")
    except re.error as error:
        if re.match(r"missing \)|unbalanced paren|unterminated character set", error.msg) or pattern[0] in "*+?":
            raise Invalid(f"{error.msg} at position {(error.pos or 0) + 1}") from None
        return Unknown(f"Python cannot read providerRegex ({error.msg}), and Go may")
    if _may_take_for_ever(translated):
        return Unknown("providerRegex nests repetitions, on which Python, unlike Go, may never end")
    return compiled
