"""What a program has against its configuration."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Union

# The keys and indexes that lead to a value. That of a flag is its name alone.
KeyPath = tuple[Union[str, int], ...]


@dataclass(frozen=True)
class Defect:
    path: KeyPath
    # It follows the value's name, and quotes no value, since one may be a secret.
    problem: str
    # Whether the program goes on without it.
    is_ignored: bool = False
    # The other values that it conflicts with.
    related: tuple[KeyPath, ...] = ()
    # Where it is known better than the path tells.
    line: int | None = None
    # Whether it cannot be told, since a part of the file is not known or the bundled data ends. `problem` says which.
    is_doubt: bool = False
    # Whether an ignored one does harm even where it is the installer's own, and no variable leads to it.
    is_needed: bool = False


UNREADABLE = Defect((), "it cannot be parsed without a part that only the run will know", line=0, is_doubt=True)


def under(prefix: KeyPath, defects: Iterable[Defect]) -> list[Defect]:
    return [
        replace(defect, path=prefix + defect.path, related=tuple(prefix + path for path in defect.related))
        for defect in defects
    ]


def spelled(path: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")
