"""What a walk through the installer's own tasks has shown."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._base.errors import Unknown
from .answers import Question

# Stands in a text for a part that is only known afterwards.
HOLE = "\N{LEFT DOUBLE ANGLE BRACKET}not known yet\N{RIGHT DOUBLE ANGLE BRACKET}"


class Verdict(str, enum.Enum):
    RUNS = "runs"
    SKIPPED = "skipped"
    FAILS = "fails"
    UNKNOWN = "unknown"


class Visit(NamedTuple):
    """One task on one host."""

    host: str
    # The file and the line.
    place: str
    verdict: Verdict
    # If it is unknown: the result or fact that it goes back to.
    reason: str = ""


class RoleUse(NamedTuple):
    name: str
    tags: tuple[str, ...] = ()
    dependencies: tuple[RoleUse, ...] = ()


class PlayRoles(NamedTuple):
    roles: tuple[RoleUse, ...]
    takes_hosts_one_by_one: bool = False


@dataclass(frozen=True)
class Setting:
    """One of the operator's variables. All its texts are safe to print."""

    name: str
    # Empty if it may be a secret.
    value: str = ""
    # Where it is set. Empty for one that is missing.
    place: str = ""
    # What the installer would take without it, if the task then passes. Empty text stands for "nothing".
    working_default: str | None = None


@dataclass(frozen=True)
class TaskFailure:
    hosts: tuple[str, ...]
    title: str
    place: str
    # Safe to print.
    message: str
    # The variables that the failing expression read, those that it misses, and those that lead the run to the task.
    causes: tuple[Setting, ...] = ()
    missing: tuple[str, ...] = ()
    switches: tuple[Setting, ...] = ()
    # Other values that it read, such as facts, each as a sentence.
    circumstances: tuple[str, ...] = ()
    # Why it is not certain that the run gets to the task. Empty if it is.
    doubt: str = ""
    # What the run has changed by then, as a sentence.
    progress: str = ""
    # Whether it refuses the version of Ansible under which the guard runs.
    is_about_ansible: bool = False


@dataclass(frozen=True)
class IdleVariable:
    """A variable, file or line of the inventory that has no effect."""

    name: str
    place: str
    # The name that was probably meant, or the place that wins over it.
    instead: str


@dataclass(frozen=True)
class IdleVariables:
    misspelt: Sequence[IdleVariable] = ()
    overridden: Sequence[IdleVariable] = ()
    unloaded_files: Sequence[IdleVariable] = ()
    yaml_in_ini: Sequence[IdleVariable] = ()


@dataclass(frozen=True)
class Rehearsal:
    playbooks: tuple[str, ...]
    visits: Sequence[Visit] = ()
    failures: Sequence[TaskFailure] = ()
    plays: Sequence[PlayRoles] = ()
    # By host and name: each variable that had one known value whenever a task read it. It may be a secret.
    values: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, repr=False)
    # By host: the commands that it runs or may run, with a mark for each part that is not known.
    commands: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)
    # By host and path: the content, with a mark for each part that is not known. It may hold secrets.
    files: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    # By host: the paths that the run writes or may write, and those that it removes or may remove.
    written: Mapping[str, frozenset[str]] = field(default_factory=dict)
    removed: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # By host: its groups, once the plays have added theirs.
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # By host: the walked host whose tasks it shares.
    followers: Mapping[str, str] = field(default_factory=dict)
    # The hosts that a task asks something of, and that could not be read.
    unread: Sequence[Unknown] = ()
    # The failures that may only come from the guard's own version of Ansible.
    undecided: Sequence[Unknown] = ()
    # By host: what the tasks asked, and the cluster has no answer to.
    questions: Mapping[str, Sequence[Question]] = field(default_factory=dict)

    def content(self, host: str, has: str) -> str | None:
        """Return the last file that is sure to be written on a host with this text in it."""
        files = self.files.get(self.followers.get(host, host), {})
        return next((text for text in reversed(list(files.values())) if has in text), None)

    def reach(self, shown: int = 3) -> str:
        """Say how far the walk saw."""
        verdicts = Counter(visit.verdict for visit in self.visits)
        hosts = len({visit.host for visit in self.visits} | set(self.followers))
        text = (
            f"Rehearsed {', '.join(self.playbooks)} for {hosts} host{'s' if hosts != 1 else ''}: "
            f"{verdicts[Verdict.RUNS] + verdicts[Verdict.FAILS]} tasks judged, {verdicts[Verdict.SKIPPED]} skipped "
            f"and {verdicts[Verdict.UNKNOWN]} unknown."
        )
        reasons = Counter(visit.reason for visit in self.visits if visit.verdict is Verdict.UNKNOWN)
        if reasons:
            text += " Most of those depend on: "
            text += "; ".join(f"{reason} ({count})" for reason, count in reasons.most_common(shown)) + "."
        return text
