"""The tree of processes, from /proc."""

from __future__ import annotations

import contextlib
from pathlib import Path


def parents() -> dict[int, int]:
    """Every live process, with its parent."""
    found = {}
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, ValueError):
            state, parent = (path / "stat").read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                found[int(path.name)] = int(parent)
    return found


def descendants(pid: int) -> set[int]:
    family, tree = {pid}, parents()
    while born := {child for child, parent in tree.items() if parent in family} - family:
        family |= born
    return family - {pid}
