"""Which variables each line of a rendered file is made of."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .values import Name

# Unicode keeps these two for a program's own use, so no file has them.
_SIGNATURE = re.compile("\ufdd0(\\d+)\ufdd1")


class TracedText(str):
    # By line: the variables of its expressions, and of the conditions and loops around it. None stands for "any".
    made_of: list[set[Name] | None]
    # By line: the variables of the conditions and loops that have ended just before it, perhaps with no output.
    ended_before: list[set[Name]]


def signature(piece: int) -> str:
    return f"\ufdd0{piece}\ufdd1"


def without_signatures(signed: str, pieces: Sequence[frozenset[Name]]) -> TracedText:
    """Take a rendered file in which each piece is followed by its signature."""
    *parts, rest = _SIGNATURE.split(signed)
    body = "".join(parts[::2])
    # Ansible adds the template's last line break where the output lacks it, and a signature has hidden that it has it.
    text = TracedText(body + (rest if rest.strip("\n") else rest[_line_breaks(body) :]))
    count = text.count("\n") + 1
    made_of: list[set[Name]] = [set() for _line in range(count)]
    text.ended_before, line, is_at_start = [set() for _line in range(count)], 0, True
    for part, number in zip(parts[::2], parts[1::2]):
        names = pieces[int(number)]
        if not part and is_at_start:
            text.ended_before[line].update(names)
            continue
        for index in range(line, line + part.removesuffix("\n").count("\n") + 1):
            made_of[index].update(names)
        line, is_at_start = line + part.count("\n"), part.endswith("\n")
    text.made_of = [*made_of[:line], *[None] * (count - line)] if rest.strip("\n") else [*made_of]
    return text


def _line_breaks(text: str) -> int:
    return len(text) - len(text.rstrip("\n"))
