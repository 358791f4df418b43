"""Keeps a bug, or input that nobody foresaw, from costing more than the checks that need the code it is in."""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ...module_utils._portable.errors import object_in, variables_by_frame
from .errors import Refusal, Undecided, Unknown
from .text import listed

_T = TypeVar("_T")
FRAMES_SHOWN = 4

# Every crash of this process. The action warns of each, also of one that cost no check.
met: list[str] = []
# The operator's variables, with their values, in the order in which they were read.
_reads: list[tuple[str, Any]] = []


def note_read(name: str, value: Any) -> None:
    """Remember that a variable which the operator set was read, so that a crash over its value can name it."""
    _reads.append((name, value))


def _parts(value: Any) -> Iterator[Any]:
    """Yield the value and all that it holds, but for what Python shares between unrelated values."""
    if isinstance(value, (dict, list, float)) or (isinstance(value, str) and len(value) > 1):
        yield value
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _parts(item)


def _cause(error: Exception, first_read: int) -> str:
    """Name the variable or object that the innermost frame held, or else the variables that the work had read."""
    values = {id(value): (name, value) for name, value in _reads}
    owners = {id(part): name for name, value in values.values() for part in _parts(value)}
    for held in variables_by_frame(error.__traceback__):
        if names := sorted({owners[id(value)] for value in held.values() if id(value) in owners}):
            return f", over the value of {listed(names)}"
        if name := object_in(held):
            return f", over the object {name}"
    latest_first = list(dict.fromkeys(name for name, _value in reversed(_reads[first_read:])))
    return f", after it read {listed(latest_first)}" if latest_first else ""


def _host(error: Exception) -> str:
    hosts = (held.get("host") for held in variables_by_frame(error.__traceback__))
    return next((f" for {host}" for host in hosts if isinstance(host, str)), "")


def described(error: Exception, doing: str, first_read: int = 0) -> str:
    """Say where a crash happened, and over what. The exception's own text could quote a secret, and is left out."""
    frames = traceback.extract_tb(error.__traceback__)[-FRAMES_SHOWN:]
    place = " > ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames)
    return (
        f"belay.k8s met an unexpected {type(error).__name__} while {doing}{_host(error)}{_cause(error, first_read)}. "
        f"Please report it, with its place: {place}."
    )


def isolated(doing: str, work: Callable[..., _T], *arguments: Any) -> _T | Unknown:
    """Return what the work returns, or an Unknown that says why it could not finish. `doing` completes "while ..."."""
    first_read = len(_reads)
    try:
        return work(*arguments)
    except Undecided as undecided:
        return undecided.unknown
    except Refusal:
        raise
    except Exception as error:
        met.append(described(error, doing, first_read))
        return Unknown(met[-1])
