"""One call of a module, and what it comes to."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..._ansible.ansible_private import TaskVars
from ..._ansible.private_playbooks import Task
from ..._base.text import HOLE
from .machine import Change, Machine, normal
from .scope import HostState, Scope, Variables
from .values import (
    Gap,
    Interruption,
    Reading,
    whole,
)


@dataclass(frozen=True)
class Failure:
    message: str
    # What the failing expression read.
    readings: tuple[Reading, ...] = ()
    # Whether the playbook asks for it, as with `assert`. Otherwise Ansible cannot evaluate something.
    is_deliberate: bool = False
    # What only the message was made of.
    quoted: tuple[Reading, ...] = ()


@dataclass
class Done:
    """What one call of a module comes to."""

    result: dict[str, Any] = field(default_factory=dict)
    # Why the result may have other keys. With it, the module may also fail.
    rest: Gap | None = None
    failure: Failure | None = None
    # Why it is not known whether an assertion holds, or what a template gives.
    unjudged: Gap | None = None
    facts: dict[str, Reading] = field(default_factory=dict)
    gathered: dict[str, Reading] | None = None
    included: TaskVars = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    # Each a host, with its new groups, their parents, and its new variables.
    additions: list[tuple[str, list[str], list[str], TaskVars]] = field(default_factory=list)
    hostname: str | None = None
    # Whether it sets variables whose names are not known.
    sets_unknown_names: bool = False
    readings: list[Reading] = field(default_factory=list)
    # Of a command: its text, and whether it is one of those that only ask.
    command: str = ""
    only_asks: bool = False
    # What the content of its file, or a command's standard input, was made of.
    content: Reading | None = None


@dataclass(frozen=True)
class Call:
    """One call of a module, with its arguments evaluated."""

    task: Task
    scope: Scope
    variables: Variables
    # The host that it runs on, which `delegate_to` may name.
    target: HostState
    arguments: Mapping[str, Reading]
    # Stands for its result.
    gap: Gap

    @property
    def machine(self) -> Machine:
        return self.target.machine

    def get(self, *names: str, otherwise: Any = None) -> Any:
        """Return the first of these arguments that is given. Interrupts if it is not known."""
        given = next((self.arguments[name].value for name in names if name in self.arguments), otherwise)
        return whole(given)

    def words(self, *names: str) -> list[str]:
        given = self.get(*names) or []
        return [str(word).strip() for word in (given if isinstance(given, list) else str(given).split(","))]

    def text(self, *names: str) -> str:
        """Return an argument as a text, with HOLE for each part that is not known."""
        given = next((self.arguments[name].value for name in names if name in self.arguments), "")
        return _with_holes(given)

    def path(self, *names: str) -> str:
        path = str(self.get(*names) or "")
        if not path.startswith("/") or "$" in path:
            raise Interruption(self.gap)
        return normal(path)


def _with_holes(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(shlex.quote(part) if HOLE not in part else part for part in map(_with_holes, value))
    return (value.text or HOLE) if isinstance(value, Gap) else str(value)


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif isinstance(value, (str, Gap)):
        yield _with_holes(value)
