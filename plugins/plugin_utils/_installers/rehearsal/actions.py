"""Writes down what the tasks do to the hosts, in the run's order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ..._ansible.ansible_private import plain
from ..._ansible.private_playbooks import Task
from ..._base.text import unique
from ..._model.rehearsal import Action, Setting, Verb, WrittenText
from .disclosure import Disclosure, variables_in
from .lines import TracedText
from .machine import Effect
from .scope import HostState
from .task_run import Pass
from .values import Gap, Name, Reading

_VERBS = {
    Effect.WRITES: Verb.WRITES,
    Effect.REMOVES: Verb.REMOVES,
    **dict.fromkeys((Effect.MAY_CREATE, Effect.MAY_ADD, Effect.MAY_REMOVE), Verb.MAY_CHANGE),
}


class _Traced(WrittenText):
    """Works out nothing until it is asked, since few files ever are."""

    def __init__(
        self, text: str, made_of: Reading, conditions: Sequence[Reading], task: Task, host: str, disclosure: Disclosure
    ) -> None:
        super().__init__(text)
        self._made_of, self._conditions = made_of, conditions
        self._task, self._host, self._disclosure = task, host, disclosure

    @cached_property
    def _inputs(self) -> dict[Name, Reading]:
        return {(one.host, one.name) if one.host else one.name: one for one in self._made_of.inputs}

    def _readings(self, lines: range) -> list[Reading]:
        text = self.text
        if not isinstance(text, TracedText) or any(text.made_of[line] is None for line in lines):
            return list(self._made_of.inputs)
        names = set().union(*(text.made_of[line] or () for line in lines)) if lines else text.ended_before[lines.start]
        return [reading for name, reading in self._inputs.items() if name in names]

    def is_secret(self, line: int) -> bool:
        return any(self._disclosure.is_secret(self._host, one) for one in self._readings(range(line, line + 1)))

    @cached_property
    def _usual(self) -> dict[str, Any]:
        return self._disclosure.defaults(self._task)

    def _is_changed(self, reading: Reading) -> bool:
        """Tell whether the operator has set a variable to something else than its default."""
        return reading.is_given and not (
            reading.name in self._usual and self._usual[reading.name] == reading.unevaluated
        )

    def _settings(self, readings: Sequence[Reading]) -> list[Setting]:
        changed = filter(self._is_changed, variables_in(readings))
        return list({one.name: self._disclosure.setting(self._host, one) for one in changed}.values())

    def settings(self, lines: range) -> list[Setting]:
        return self._settings(self._readings(lines))

    def defaults(self, lines: range) -> list[str]:
        return unique(
            one.name for one in self._readings(lines) if one.name in self._usual and not self._is_changed(one)
        )

    def switches(self) -> list[Setting]:
        return self._settings(self._conditions)


class Actions:
    def __init__(self, disclosure: Disclosure) -> None:
        self._disclosure = disclosure
        self.found: list[Action] = []
        self.wave = 0

    def note(
        self,
        task: Task,
        place: str,
        hosts: Sequence[HostState],
        done: Pass,
        doubt: Gap | None,
        conditions: Sequence[Reading],
    ) -> None:
        content = None
        if (made_of := done.done.content) is not None:
            text = made_of.value.text if isinstance(made_of.value, Gap) else made_of.value
            if isinstance(text, str) and (text or text is made_of.value):
                content = _Traced(text, made_of, conditions, task, hosts[0].name, self._disclosure)
        for verb, target in _deeds(task, done):
            action = Action(
                verb,
                target,
                tuple(host.name for host in hosts),
                place,
                self.wave,
                is_throttled=bool(task.throttle),
                doubt="" if doubt is None else doubt.reason,
                content=content if verb in (Verb.WRITES, Verb.RUNS) else None,
                changes=done.changed if isinstance(done.changed, bool) else None,
                notifies=tuple(plain(task.notify)),
                listens=tuple(plain([task.name, *task.listen])),
            )
            self.found.append(action)


def _deeds(task: Task, done: Pass) -> Iterator[tuple[Verb, str]]:
    if done.done.command:
        yield Verb.RUNS, done.done.command
    for change in done.done.changes:
        if change.effect in _VERBS:
            yield _VERBS[change.effect], change.target
        elif change.effect in (Effect.INSTALLS, Effect.UNINSTALLS):
            yield Verb.MAY_CHANGE, "packages"
        elif change.effect is Effect.CONTROLS_UNIT and str(task.args.get("state")) == "restarted":
            yield Verb.RESTARTS, change.target
