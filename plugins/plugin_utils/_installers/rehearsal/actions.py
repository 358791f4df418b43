"""Writes down what the tasks do to the hosts, in the run's order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from ..._ansible.ansible_private import plain
from ..._ansible.private_playbooks import Task
from ..._base.text import unique
from ..._model.rehearsal import Action, ModuleCall, Setting, UnseenSetting, Verb, WrittenText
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


class _Causes:
    """The operator's variables behind what one task reads on one host. Works out nothing until it is asked."""

    def __init__(self, conditions: Sequence[Reading], task: Task, host: str, disclosure: Disclosure) -> None:
        self._conditions, self._task, self._host, self._disclosure = conditions, task, host, disclosure

    def is_secret(self, reading: Reading) -> bool:
        return self._disclosure.is_secret(self._host, reading)

    @cached_property
    def _usual(self) -> dict[str, Any]:
        return self._disclosure.defaults(self._task)

    def _is_changed(self, reading: Reading) -> bool:
        """Tell whether the operator has set a variable to something else than its default."""
        return reading.is_given and not (
            reading.name in self._usual and self._usual[reading.name] == reading.unevaluated
        )

    def settings(self, readings: Sequence[Reading]) -> list[Setting]:
        changed = filter(self._is_changed, variables_in(readings))
        nearest: dict[str, Reading] = {}
        for one in changed:
            nearest.setdefault(one.name, one)
        return [self._disclosure.setting(self._host, one) for one in nearest.values()]

    def of_arguments(self, arguments: Mapping[str, Reading], *names: str) -> list[Setting]:
        return self.settings([arguments[name] for name in names if name in arguments])

    def has_secret_argument(self, arguments: Mapping[str, Reading], *names: str) -> bool:
        """Only texts that are part of it count. It may be one entry of a table that has a secret elsewhere."""
        return any(
            isinstance(source.value, str) and source.value and source.value in text and self.is_secret(source)
            for name in names
            if name in arguments and isinstance(text := arguments[name].value, str)
            for source in arguments[name].sources()
            if source.name
        )

    def defaults(self, readings: Sequence[Reading]) -> list[str]:
        return unique(one.name for one in readings if one.name in self._usual and not self._is_changed(one))

    def switches(self) -> list[Setting]:
        return self.settings(self._conditions)


class _Traced(WrittenText):
    """Works out nothing until it is asked, since few files ever are."""

    def __init__(self, text: str, made_of: Reading, causes: _Causes) -> None:
        super().__init__(text)
        self._made_of, self._causes = made_of, causes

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
        return any(map(self._causes.is_secret, self._readings(range(line, line + 1))))

    def settings(self, lines: range) -> list[Setting]:
        return self._causes.settings(self._readings(lines))

    def defaults(self, lines: range) -> list[str]:
        return self._causes.defaults(self._readings(lines))

    def switches(self) -> list[Setting]:
        return self._causes.switches()


class Actions:
    def __init__(self, disclosure: Disclosure) -> None:
        self._disclosure = disclosure
        self.found: list[Action] = []
        self.calls: list[ModuleCall] = []
        self.unseen: list[UnseenSetting] = []
        self.wave = 0

    def note_unseen(self, task: Task, place: str, variable: Reading, host: str, deciding_host: str) -> None:
        self.unseen.append(
            UnseenSetting(self._disclosure.setting(host, variable), host, deciding_host, task.title, place)
        )

    def note(
        self,
        task: Task,
        place: str,
        hosts: Sequence[HostState],
        done: Pass,
        doubt: Gap | None,
        conditions: Sequence[Reading],
    ) -> None:
        causes, names = _Causes(conditions, task, hosts[0].name, self._disclosure), tuple(host.name for host in hosts)
        reason = "" if doubt is None else doubt.reason
        if done.arguments is not None:
            call = ModuleCall(
                task.action.rpartition(".")[2],
                names,
                place,
                {name: reading.value for name, reading in done.arguments.items()},
                _environment(done.environment),
                reason,
                done.is_tolerated,
                partial(causes.of_arguments, done.arguments),
                partial(causes.has_secret_argument, done.arguments),
                causes.switches,
                is_unprivileged=task.become is False,
                needs_its_delegate=bool(task.delegate_to) and not task.ignore_unreachable,
            )
            self.calls.append(call)
        content = None
        if (made_of := done.done.content) is not None:
            text = made_of.value.text if isinstance(made_of.value, Gap) else made_of.value
            if isinstance(text, str) and (text or text is made_of.value):
                content = _Traced(text, made_of, causes)
        lacking = done.done.unjudged if made_of is None else made_of.value
        awaited = lacking.reason if isinstance(lacking, Gap) and lacking.is_known_afterwards else ""
        for verb, target in _deeds(task, done):
            action = Action(
                verb,
                target,
                names,
                place,
                self.wave,
                is_throttled=bool(task.throttle),
                doubt=reason,
                content=content if verb in (Verb.WRITES, Verb.RUNS) else None,
                awaits=awaited,
                changes=done.changed if isinstance(done.changed, bool) else None,
                notifies=tuple(plain(task.notify)),
                listens=tuple(plain([task.name, *task.listen])),
            )
            self.found.append(action)


def _environment(stated: Any) -> dict[str, Any] | Gap:
    """Merge those of a play, its blocks and a task. The last one wins."""
    merged: dict[str, Any] = {}
    for variables in stated if isinstance(stated, list) else [stated]:
        if isinstance(variables, Gap):
            return variables
        merged.update(variables if isinstance(variables, dict) else {})
    return merged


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
