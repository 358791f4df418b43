"""What a walk through the installer's own tasks has shown."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from .._base.errors import Unknown
from .answers import Question

COMMAND_MODULES = ("command", "shell", "raw")
# Those for the system's own packages.
PACKAGE_MODULES = ("package", "apt", "dnf", "dnf5", "yum", "zypper")
SERVICE_MODULES = ("service", "systemd", "systemd_service")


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

    def __str__(self) -> str:
        return f"{self.name} is {self.value or 'set'}, in {self.place}"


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


class WrittenText:
    """A file's new content, which may hold secrets and holes, and the variables behind its lines, counted from 0."""

    def __init__(self, text: str) -> None:
        self.text = text

    def is_secret(self, line: int) -> bool:
        """Tell whether a line is made of a secret, in whatever encoding."""
        return False

    def settings(self, lines: range) -> list[Setting]:
        """Return the operator's variables that decide these lines, or that there are none here, the nearest first."""
        return []

    def defaults(self, lines: range) -> list[str]:
        """Return the variables that decide these lines, and that have their defaults."""
        return []

    def switches(self) -> list[Setting]:
        """Return the operator's variables that lead the run to write it."""
        return []


class Verb(str, enum.Enum):
    WRITES = "writes"
    REMOVES = "removes"
    RESTARTS = "restarts"
    # The target is a command, and the content is its standard input.
    RUNS = "runs"
    # The target is a path that a task names, whose work is not known.
    MAY_CHANGE = "may change"


@dataclass(frozen=True, eq=False)
class Action:
    """Something that a task does to hosts."""

    verb: Verb
    target: str
    hosts: tuple[str, ...]
    place: str
    # Actions with the same number happen at the same time, unless they are throttled.
    wave: int = 0
    is_throttled: bool = False
    # Why it is not certain that it happens. Empty if it is.
    doubt: str = ""
    # None for a file that is copied or downloaded.
    content: WrittenText | None = None
    # Whether the file will differ from the host's. None where that is not known.
    changes: bool | None = None
    # The handlers that it notifies, and the names that it answers to as a handler.
    notifies: tuple[str, ...] = ()
    listens: tuple[str, ...] = ()
    # What only the real run will have, if the content or a part of it depends on such a thing.
    awaits: str = ""


@dataclass(frozen=True, eq=False)
class ModuleCall:
    """One pass of a task through its module: the only one, or that for an item of its loop."""

    # Without its collection, such as get_url or modprobe.
    module: str
    # Those that really run it, after `delegate_to`.
    hosts: tuple[str, ...]
    place: str
    # With an Unknown for each value, or part of one, that is not known. They may be secrets.
    arguments: Mapping[str, Any] = field(default_factory=dict, repr=False)
    # What the task, its blocks and its play add to the environment. It may hold secrets too.
    environment: Mapping[str, Any] | Unknown = field(default_factory=dict, repr=False)
    # Why it is not certain that it happens. Empty if it is.
    doubt: str = ""
    # Whether the run may go on after its failure, by `ignore_errors`, `failed_when` or a `rescue`.
    may_fail: bool = False
    # From the names of arguments to the operator's variables that decide them, the nearest first.
    settings: Callable[..., list[Setting]] = field(default=lambda *_names: [], repr=False)
    # From the names of arguments to whether one is made of something vaulted, looked up, or secret by its name.
    is_secret: Callable[..., bool] = field(default=lambda *_names: False, repr=False)
    # The operator's variables that lead the run to it.
    switches: Callable[[], list[Setting]] = field(default=list, repr=False)
    # Whether its keyword `become` is false.
    is_unprivileged: bool = False
    # Whether it is delegated without `ignore_unreachable`, so that another host's run ends if these do not answer.
    needs_its_delegate: bool = False

    def argument(self, *names: str, otherwise: Any = None) -> Any:
        """Return the first of these arguments that is given."""
        return next((self.arguments[name] for name in names if name in self.arguments), otherwise)


@dataclass(frozen=True)
class UnseenSetting:
    """A variable that would make a `run_once` task run, but that the one host which judges the task does not have."""

    setting: Setting
    # A host that has it, and the one that decides.
    host: str
    deciding_host: str
    title: str
    place: str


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


@dataclass(frozen=True, eq=False)
class Rehearsal:
    playbooks: tuple[str, ...]
    visits: Sequence[Visit] = ()
    failures: Sequence[TaskFailure] = ()
    plays: Sequence[PlayRoles] = ()
    # By host and name: each variable that had one known value whenever a task read it. It may be a secret.
    values: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, repr=False)
    # In the run's order.
    actions: Sequence[Action] = field(default=(), repr=False)
    # In the run's order too. Modules that only work on the controller, such as set_fact, are left out.
    calls: Sequence[ModuleCall] = field(default=(), repr=False)
    # By host: its groups, once the plays have added theirs.
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Whether the default of a variable has stood in for a value that makes a task fail.
    is_corrected: bool = False
    # By host: the walked host whose tasks it shares.
    followers: Mapping[str, str] = field(default_factory=dict)
    # The hosts that a task asks something of, and that could not be read.
    unread: Sequence[Unknown] = ()
    # The failures that may only come from the guard's own version of Ansible.
    undecided: Sequence[Unknown] = ()
    unseen_settings: Sequence[UnseenSetting] = ()
    # By host: what the tasks asked, and the cluster has no answer to.
    questions: Mapping[str, Sequence[Question]] = field(default_factory=dict)

    @cached_property
    def _by_host(self) -> dict[str, list[Action]]:
        found: dict[str, list[Action]] = {}
        for action in self.actions:
            for host in action.hosts:
                found.setdefault(host, []).append(action)
        return found

    def actions_on(self, host: str, *verbs: Verb) -> list[Action]:
        return [action for action in self._by_host.get(host, ()) if not verbs or action.verb in verbs]

    @cached_property
    def _calls_by_host(self) -> dict[str, list[ModuleCall]]:
        found: dict[str, list[ModuleCall]] = {}
        for call in self.calls:
            for host in call.hosts:
                found.setdefault(host, []).append(call)
        return found

    def calls_on(self, host: str, *modules: str) -> list[ModuleCall]:
        return [call for call in self._calls_by_host.get(host, ()) if not modules or call.module in modules]

    def files(self, host: str) -> dict[str, WrittenText]:
        """Return the last content of each file that is sure to be written on a host."""
        written = (action for action in self.actions_on(host, Verb.WRITES) if not action.doubt)
        return {action.target: action.content for action in written if action.content}

    def content(self, host: str, has: str) -> str | None:
        """Return the last file that is sure to be written on a host with this text in it."""
        return next((file.text for file in reversed(self.files(host).values()) if has in file.text), None)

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
