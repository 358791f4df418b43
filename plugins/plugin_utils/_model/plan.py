"""What a run will change. All its texts are safe to print."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

KINDS = ("file", "flag", "version", "restart", "drain", "join", "remove")


class Origin(str, enum.Enum):
    """Where a difference between a host and the run comes from."""

    SETTING = "setting"
    MOVED_DEFAULT = "moved_default"
    # The installer wrote what is there, with a setting that is gone or from another template.
    EARLIER_RUN = "earlier_run"
    BY_HAND = "by_hand"
    UNKNOWN = "unknown"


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
    # Only of a file with a diff, and of a flag.
    origins: tuple[Origin, ...] = ()
    # Of a file: the diff without the lines around each change, in which hosts may differ.
    bare_diff: str = ""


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
    # Whether the plan should have known it, and has failed to. A change may hide behind it.
    is_blind_spot: bool = False


@dataclass(frozen=True)
class PlannedAdvisory:
    """A known defect that an upgrade meets or leaves behind. It is no change."""

    id: str
    # "met" or "left behind"
    outcome: str
    severity: str
    message: str
    source: str
    # What it rests on, if that is an assumption.
    note: str = ""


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
    advisories: Sequence[PlannedAdvisory] = ()

    @property
    def totals(self) -> dict[str, int]:
        """Return the number of changes of each kind, counted once for each host."""
        counts = Counter(change.kind for change in self.changes for _host in change.hosts)
        return {kind: counts[kind] for kind in KINDS}
