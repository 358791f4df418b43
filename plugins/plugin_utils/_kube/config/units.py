"""The flags that a systemd unit gives its program, on the command line or through its environment."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ....module_utils._portable.flags import etcd_flag_of, parse_flags
from ..._base.text import HOLE
from .systemd import unit_lines

_HOLE_AS_A_WORD = HOLE.replace(" ", "_")


class Assignment(NamedTuple):
    value: str
    lines: range


def environment_files(unit: str) -> list[str]:
    return [line.value.removeprefix("-") for line in unit_lines(unit) if line.key == "EnvironmentFile"]


def environment_in(text: str) -> dict[str, Assignment]:
    """Parse an EnvironmentFile. A quoted value may go on over several lines."""
    found = {}
    for match in re.finditer(r"""(?m)^[ \t]*(\w+)=("(?:[^"\\]|\\(?s:.))*"|'[^']*'|(?:.*\\\n)*.*)""", text):
        value, first = match[2].replace("\\\n", "").strip(), text.count("\n", 0, match.start(1))
        is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
        lines = range(first, first + match[0].count("\n") + 1)
        found[match[1]] = Assignment(value[1:-1].replace('\\"', '"') if is_quoted else value, lines)
    return found


def command_of(unit: str) -> list[str]:
    commands = [line.value for line in unit_lines(unit) if line.key == "ExecStart"]
    return commands[-1].split() if commands else []


def _words(value: str) -> Iterator[str]:
    try:
        yield from shlex.split(value)
    except ValueError:
        yield from value.split()


def flags_from_environment(command: list[str], environment: Mapping[str, Assignment]) -> dict[str, str]:
    """Return the flags in the variables that a command line names."""
    named = (environment[word[1:]].value for word in command if word[:1] == "$" and word[1:] in environment)
    words = (word for value in named for word in _words(value.replace(HOLE, _HOLE_AS_A_WORD)))
    return parse_flags([word.replace(_HOLE_AS_A_WORD, HOLE) for word in words])


def etcd_flags(environment: Mapping[str, Assignment]) -> dict[str, Assignment]:
    """etcd takes each flag from a variable too, unless that is empty."""
    return {flag: given for name, given in environment.items() if given.value and (flag := etcd_flag_of(name))}
