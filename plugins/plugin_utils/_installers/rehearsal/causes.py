"""Traces a task's failure to the operator's variable that causes it. Ansible's own message rarely names it.

The suspects are the operator's variables among all that the failing expression read. One is the cause if the task,
tried again with its default, no longer fails in that way.
"""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..._ansible.private_playbooks import Task
from ..._base.errors import Unknown
from ..._base.secrecy import HIDDEN, safe_text
from ..._base.text import unique
from ..._model.rehearsal import Setting, TaskFailure
from .call import Failure
from .disclosure import Disclosure, shortened, variables_in
from .progress import Progress
from .scope import PERSONAL, HostState, Scope, Variables
from .task_run import Outcome, Pass
from .values import UNDEFINED, Gap, Reading

MAX_SUSPECTS = 12
MAX_SHOWN = 4


def _by_turns(variables: Sequence[Reading]) -> list[Reading]:
    """Put one of each name first, so that the `ip` of every host does not crowd out all other suspects."""
    met: Counter[str] = Counter()
    turns = {}
    for variable in variables:
        met[variable.name] += 1
        turns[variable] = met[variable.name]
    return sorted(variables, key=turns.__getitem__)


class Failures:
    def __init__(self, variables: Variables, disclosure: Disclosure, is_this_run: bool) -> None:
        self._variables, self._disclosure, self._is_this_run = variables, disclosure, is_this_run
        self.progress = Progress()
        self.found: list[TaskFailure] = []
        self._failed_hosts: set[str] = set()
        self.undecided: list[Unknown] = []

    def add(
        self,
        task: Task,
        place: str,
        hosts: Sequence[HostState],
        failed: Pass,
        conditions: Sequence[Reading],
        doubt: Gap | None,
        trial: Callable[[], Outcome],
    ) -> bool:
        """Record a failure. Tell whether its cause now has its default on these hosts, so that the task can go on."""
        failure, host = failed.done.failure, hosts[0]
        if failure is None:
            return False
        read = variables_in(failure.readings or (failed.conditions if doubt is None else ()))
        is_about_ansible = failure.is_deliberate and any(reading.name == "ansible_version" for reading in read)
        if is_about_ansible and not self._is_this_run:
            self._variables.evaluator.use_old_types()
            self._variables.forget()
        defaults = self._disclosure.defaults(task)
        suspects = self._changed_by_operator(task, host, read, defaults)
        proven = [one for one in suspects if self._mends(host, one, defaults, failure, trial)]
        missing = self._missing(failure, host, read, has_cause=bool(proven if not failure.is_deliberate else suspects))
        if not proven and doubt is not None:
            return False
        if not (proven or missing or failure.is_deliberate):
            if not suspects and host.name in self._failed_hosts:  # It may only follow from the earlier failure.
                return False
            if self._variables.evaluator.imitates_old_types:
                reason = f"{place} fails under this Ansible, but perhaps not under the installer's older one"
                self.undecided.append(Unknown(f"{reason}: {self._message(failure, host)}", host.name))
                return False
        causes = (proven or suspects)[:MAX_SHOWN]
        leading = [one for one in variables_in(conditions) if one.name not in {cause.name for cause in causes}]
        switches = self._changed_by_operator(task, host, leading, defaults)[:MAX_SHOWN]
        self._record(
            TaskFailure(
                hosts=tuple(each.name for each in hosts),
                title=shortened(task.title),
                place=place,
                message=self._message(failure, host),
                causes=self._settings(task, host, causes, defaults if proven else None),
                missing=missing,
                switches=self._settings(task, host, switches, None),
                circumstances=() if proven else self._circumstances(host, failure.readings or failed.conditions),
                doubt="" if doubt is None else doubt.reason,
                progress=str(self.progress),
                is_about_ansible=is_about_ansible and not self._is_this_run,
            )
        )
        if doubt is None and not is_about_ansible:
            self._failed_hosts.update(each.name for each in hosts)
        if not proven or missing or doubt is not None or proven[0].name in PERSONAL:
            return False
        owner = self._owner(proven[0], host)
        for each in hosts if owner is host else [owner]:
            each.corrected[proven[0].name] = defaults.get(proven[0].name, UNDEFINED)
        self._variables.forget()
        return True

    def _record(self, failure: TaskFailure) -> None:
        """Keep the first failure for each cause, with all the hosts on which that cause makes a task fail."""

        def names(one: TaskFailure) -> set[Any]:
            return {*one.missing, *((cause.name, cause.value) for cause in one.causes)}

        for index, earlier in enumerate(self.found):
            is_same = (earlier.place, earlier.message, names(earlier)) == (
                failure.place,
                failure.message,
                names(failure),
            )
            if (
                is_same
                or (names(failure) and names(failure) <= names(earlier))
                or {*failure.missing} & {*earlier.missing}
            ):
                if earlier.doubt and not failure.doubt:
                    self.found[index] = failure
                elif is_same or not failure.doubt:
                    self.found[index] = replace(earlier, hosts=tuple(dict.fromkeys([*earlier.hosts, *failure.hosts])))
                return
        self.found.append(failure)

    # The causes.

    def _owner(self, variable: Reading, failing: HostState) -> HostState:
        return self._variables.state_of(variable.host) if variable.host else failing

    def _with_default(
        self, host: HostState, reading: Reading, defaults: dict[str, Any], work: Callable[[], Any]
    ) -> Any:
        owner = self._owner(reading, host)
        before = dict(owner.corrected)
        owner.corrected[reading.name] = defaults.get(reading.name, UNDEFINED)
        self._variables.changed(owner, {reading.name: None})
        try:
            return work()
        finally:
            owner.corrected = before
            self._variables.changed(owner, {reading.name: None})

    def _default(self, task: Task, host: HostState, reading: Reading, defaults: dict[str, Any]) -> Reading:
        scope = Scope(self._variables, self._owner(reading, host), task.play, task)
        return self._with_default(host, reading, defaults, lambda: scope.read(reading.name))

    def _changed_by_operator(
        self, task: Task, host: HostState, readings: Sequence[Reading], defaults: dict[str, Any]
    ) -> list[Reading]:
        """Return the first few that the operator has set to something else than their default."""
        given = [one for one in readings if one.is_given and one.name not in self._owner(one, host).corrected]
        changed = (
            one for one in _by_turns(given) if repr(self._default(task, host, one, defaults).value) != repr(one.value)
        )
        return list(itertools.islice(changed, MAX_SUSPECTS))

    def _mends(
        self,
        host: HostState,
        suspect: Reading,
        defaults: dict[str, Any],
        failure: Failure,
        trial: Callable[[], Outcome],
    ) -> bool:
        failed = self._with_default(host, suspect, defaults, trial).failed
        after = failed and failed.done.failure
        if not after:
            return True
        # Another fault may have been hidden behind this one. It is a fault of its own if it reads other variables.
        before, now = ({one.name for one in variables_in(each.readings) if one.is_given} for each in (failure, after))
        return bool(now - before) and not any(one.name == suspect.name for one in variables_in(after.readings))

    @staticmethod
    def _missing(failure: Failure, host: HostState, read: Sequence[Reading], has_cause: bool) -> tuple[str, ...]:
        """Return the undefined variables that make the task fail, each with its host if that is another."""
        undefined = [one for one in read if one.value is UNDEFINED]
        if failure.is_deliberate:
            direct = {(one.host, one.name) for reading in failure.readings for one in reading.inputs}
            missing = [] if has_cause else [one for one in undefined if (one.host, one.name) in direct][:MAX_SHOWN]
        else:
            missing = [one for one in undefined if f"'{one.name}'" in failure.message][:1]
            if not (missing or has_cause) and "Undefined" in failure.message:  # A filter names only the type.
                missing = undefined[:1]
        return tuple(one.name if one.host in ("", host.name) else f"{one.name} of {one.host}" for one in missing)

    # What may be printed.

    def _message(self, failure: Failure, host: HostState) -> str:
        """Return the message. One that may quote a secret, perhaps encoded, keeps only what cannot."""
        sources = failure.quoted if failure.is_deliberate else failure.readings
        if not any(self._disclosure.is_secret(host.name, reading) for reading in sources):
            return shortened(safe_text(failure.message))
        if undefined := re.search(r"'\w+' is undefined", failure.message):
            return undefined[0]
        return f"its message may quote a secret: {HIDDEN}"

    def _settings(
        self, task: Task, host: HostState, readings: Sequence[Reading], defaults: dict[str, Any] | None
    ) -> tuple[Setting, ...]:
        """Several hosts may have a variable from the same line of a file."""
        return tuple(unique(self._setting(task, host, one, defaults) for one in readings))

    def _setting(self, task: Task, host: HostState, reading: Reading, defaults: dict[str, Any] | None) -> Setting:
        default = (
            None
            if defaults is None
            else self._disclosure.shown(host.name, self._default(task, host, reading, defaults))
        )
        return replace(self._disclosure.setting(host.name, reading), working_default=default)

    def _circumstances(self, host: HostState, readings: Sequence[Reading]) -> tuple[str, ...]:
        direct = {one.name: one for reading in readings for one in reading.inputs if one.name and not one.is_given}
        shown = {
            name: self._disclosure.shown(host.name, one) for name, one in direct.items() if name != "inventory_hostname"
        }
        return tuple(f"{name} is {value}" for name, value in shown.items() if 0 < len(value) <= 80)[:MAX_SHOWN]
