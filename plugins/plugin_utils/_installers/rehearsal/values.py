"""The values of a rehearsal: known, known in part, not known, or impossible to evaluate."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Union

from ..._base.errors import Unknown

# A variable of the task's own host, or a host with a variable of its own.
Name = Union[str, tuple[str, str]]
_OF_THE_REAL_RUN = re.compile(
    r"the result of |the content of |the fact |a fact|the host's (PATH|environment)|the connection's |what `|where "
    r"|the answer to the prompt |a file on the controller |a condition that is made of "
)


@dataclass(frozen=True)
class Gap(Unknown):
    """A value that only the real run will have. The reason names the result or fact that it goes back to."""

    # Whether the variable or key is sure to exist.
    is_defined: bool = True
    # Of a text, the parts that are known, with HOLE for the others.
    text: str = ""

    @property
    def is_known_afterwards(self) -> bool:
        """Tell whether no guard could know it. Otherwise this one lacks a host's answer, a filter or a password."""
        return bool(_OF_THE_REAL_RUN.match(self.reason))


@dataclass(frozen=True)
class Fault:
    """Ansible would fail to evaluate this."""

    message: str
    # Only such a fault can be mended by `default`.
    is_undefined: bool = False


class _Marker:
    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"<{self._name}>"


UNDEFINED, OMITTED = _Marker("undefined"), _Marker("omitted")


class Interruption(BaseException):
    """Ends an evaluation. It is no Exception, so neither Ansible nor a filter such as `default` can swallow it."""

    def __init__(self, cause: Gap | Fault) -> None:
        super().__init__()
        self.cause = cause


class PartialDict(dict[Any, Any]):
    """A mapping with a Gap or a Fault somewhere in it. With `rest`, it may have keys that are not known."""

    def __init__(self, entries: Mapping[Any, Any], rest: Gap | None = None) -> None:
        super().__init__(entries)
        self.rest = rest

    def __repr__(self) -> str:
        return f"partial({super().__repr__()}, {self.rest!r})"


class PartialList(list[Any]):
    """A list with a Gap or a Fault somewhere in it."""


INCOMPLETE = (Gap, Fault, PartialDict, PartialList)


def mapping_of(entries: Mapping[Any, Any], rest: Gap | None = None) -> dict[Any, Any]:
    is_partial = rest is not None or any(isinstance(value, INCOMPLETE) for value in entries.values())
    return PartialDict(entries, rest) if is_partial else dict(entries)


def list_of(values: Iterable[Any]) -> list[Any]:
    listed = list(values)
    return PartialList(listed) if any(isinstance(value, INCOMPLETE) for value in listed) else listed


def flaw_in(value: Any) -> Gap | Fault | None:
    """Return what keeps a value from being used whole. A fault counts before a gap."""
    if isinstance(value, (Gap, Fault)):
        return value
    if not isinstance(value, (PartialDict, PartialList)):
        return None
    parts: list[Any] = [*value.values(), value.rest] if isinstance(value, PartialDict) else value
    flaws = [flaw for flaw in map(flaw_in, parts) if flaw is not None]
    return next((flaw for flaw in flaws if isinstance(flaw, Fault)), flaws[0])


def whole(value: Any) -> Any:
    """Return the value if all of it is known, and otherwise interrupt the evaluation."""
    flaw = flaw_in(value)
    if flaw is not None:
        raise Interruption(flaw)
    return value


def without_templates(value: Any, gap: Gap) -> Any:
    """Return data from a host with each text that looks like a template left out, so that none can be evaluated."""
    if isinstance(value, dict):
        entries = {key: without_templates(item, gap) for key, item in value.items()}
        return mapping_of(entries, value.rest if isinstance(value, PartialDict) else None)
    if isinstance(value, list):
        return list_of(without_templates(item, gap) for item in value)
    return gap if isinstance(value, str) and any(mark in value for mark in ("{{", "{%", "{#")) else value


@dataclass(eq=False)
class Reading:
    """A value, with what it was made of."""

    value: Any
    # Equal for equal values.
    key: str
    # Of a variable. One that was read through hostvars has its host too.
    name: str = ""
    host: str = ""
    # Those that it really used. Of a fault, only those that the failing part used.
    inputs: tuple[Reading, ...] = ()
    # Every variable whose change could change it.
    depends_on: frozenset[str] = frozenset()
    unevaluated: Any = field(default=None, repr=False)
    # Whether the inventory or the extra vars set it, and whether a task did.
    is_given: bool = False
    is_fact: bool = False

    @classmethod
    def of(cls, value: Any, inputs: Iterable[Reading] = ()) -> Reading:
        """Return a value that a task has worked out, and that is never evaluated again."""
        return cls(value, repr(value), inputs=tuple(inputs), unevaluated=value, is_fact=True)

    def sources(self) -> list[Reading]:
        """Return this and all that it was made of, the nearest first."""
        found, pending = {id(self): self}, deque([self])
        while pending:
            new = {id(source): source for source in pending.popleft().inputs if id(source) not in found}
            found.update(new)
            pending.extend(new.values())
        return list(found.values())


# Stands among a value's inputs for content that has been fetched, which may be a secret whatever it is called.
# As a variable, it tells whether the run has written anything on the controller, where lookups read.
LOOKED_UP = "<looked up>"
FETCHED = Reading(False, "", LOOKED_UP)
