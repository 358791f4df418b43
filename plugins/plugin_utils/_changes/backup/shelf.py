"""The backups that lie in a folder, and which of them are no longer kept."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..engine.journal import FORMAT
from .machines import SERVICE_ACCOUNT_KEY
from .manifest import SET

Mark = Mapping[str, Any]


def is_set(mark: Mark) -> bool:
    return mark.get("format") == FORMAT and mark.get("kind") == SET and isinstance(mark.get("taken"), (int, float))


def _signing_keys(mark: Mark) -> set[str]:
    return set((mark.get("authorities") or {}).get(SERVICE_ACCOUNT_KEY, ()))


def _is_of_one_cluster(mark: Mark, other: Mark) -> bool:
    if mark.get("uid") and other.get("uid"):
        return bool(mark["uid"] == other["uid"])
    return bool(_signing_keys(mark) & _signing_keys(other))


def surplus(marks: Mapping[str, Mark], newest: Mark, keep: int) -> list[str]:
    """Return the folders to remove. Other clusters may share the place, and their backups are not counted.

    Only a set that is as good as an older one takes its place: one that is not proved never outlasts one that is.
    """
    own = [name for name, mark in marks.items() if is_set(mark) and _is_of_one_cluster(mark, newest)]
    # The newest comes first even if a clock was wrong.
    own.sort(key=lambda name: (marks[name].get("id") == newest["id"], marks[name]["taken"]), reverse=True)
    proved = [name for name in own if marks[name].get("proved")]
    return [name for name in own[keep:] if name not in proved[:keep]] if keep else []
