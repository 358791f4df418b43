"""What a run will change. All its texts are safe to print."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

KINDS = ("file", "flag", "version", "restart", "drain", "join", "remove")


@dataclass(frozen=True)
class PlannedChange:
    kind: str
    target: str
    hosts: tuple[str, ...]
    certain: bool = True
    # Unified for a file. For a flag or a version, the old value after a minus and the new one after a plus.
    diff: str = ""
    # The variables that cause it, and a sentence on why it happens.
    causes: tuple[str, ...] = ()
    reason: str = ""
    consequence: str = ""
    # Its place in the run.
    wave: int = field(default=0, compare=False)


@dataclass(frozen=True)
class NotApplied:
    target: str
    hosts: tuple[str, ...]
    reason: str
    fix: str
    causes: tuple[str, ...] = ()


@dataclass(frozen=True)
class NotPredicted:
    target: str
    hosts: tuple[str, ...]
    reason: str
    # Whether it is only a path that some module or command is given. Every run has many of those.
    is_routine: bool = False


@dataclass(frozen=True)
class Plan:
    changes: Sequence[PlannedChange] = ()
    not_applied: Sequence[NotApplied] = ()
    not_predicted: Sequence[NotPredicted] = ()
    # Why there is no plan, or why it has only versions and flags.
    limit: str = ""
    exists: bool = True
    # Whether a host or the installer's tasks could not be read, so that "no changes" would prove nothing.
    has_blind_spots: bool = False

    @property
    def totals(self) -> dict[str, int]:
        """Return the number of changes of each kind, counted once for each host."""
        counts = Counter(change.kind for change in self.changes for _host in change.hosts)
        return {kind: counts[kind] for kind in KINDS}
