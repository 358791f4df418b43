"""Goes through plays, batches, blocks, includes and handlers in the order of Ansible's linear strategy.

A path is certain if the run takes it whenever no module fails. A failure does not end the walk of its host.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..._ansible.ansible_private import plain
from ..._ansible.private_playbooks import Block, Included, Play, Task
from ..._base.errors import Undecided
from .call import Failure
from .scope import HostState, Scope, Variables
from .stepper import Position, Rescue, Stepper
from .task_run import INCLUDES, Outcome, Pass, switch, truth
from .teams import Teams
from .values import Fault, Gap, Reading, flaw_in

MAX_INCLUDE_DEPTH = 30


def _batches(hosts: Sequence[HostState], serial: Sequence[Any]) -> Iterator[Sequence[HostState]]:
    # https://github.com/ansible/ansible/blob/v2.18.0/lib/ansible/executor/playbook_executor.py
    left, sizes = list(hosts), list(serial) or [0]
    while left:
        stated = str(sizes.pop(0) if len(sizes) > 1 else sizes[0])
        size = (int(int(stated[:-1]) / 100 * len(hosts)) or 1) if stated.endswith("%") else int(stated)
        size = size if size > 0 else len(left)
        yield left[:size]
        left = left[size:]


@dataclass
class _Batch:
    handlers: list[Task]
    # By host: the names that tasks have notified, each with why that is not certain.
    notified: dict[HostState, dict[str, Gap | None]] = field(default_factory=dict)
    # By host and use of a role: whether a task of it has run, and whether it has ended after that.
    begun: dict[tuple[HostState, int | None], Gap | None] = field(default_factory=dict)
    completed: dict[tuple[HostState, int | None], Gap | None] = field(default_factory=dict)
    # The hosts that have left the play, or may have.
    ended: dict[HostState, Gap | None] = field(default_factory=dict)


def _either(first: Gap | None, second: Gap | None) -> Gap | None:
    return second if first is None else first


def _note(doubts: dict[Any, Gap | None], key: Any, doubt: Gap | None) -> None:
    """Note that something has happened, or may have. What is certain stays so."""
    if doubt is None or key not in doubts:
        doubts[key] = doubt


class Walk:
    def __init__(self, variables: Variables, stepper: Stepper, teams: Teams, gathers_by_default: bool) -> None:
        self._variables, self._stepper, self._teams = variables, stepper, teams
        self._gathers_by_default = gathers_by_default
        self._batch = _Batch([])
        self._play_has_ended = False
        self._depth = 0

    def play(self, play: Play) -> None:
        variables, stepper = self._variables, self._stepper
        play.begin()
        variables.of_play = {name: Reading.of(Gap(f"the answer to the prompt for {name}")) for name in play.prompted}
        variables.of_play = {k: v for k, v in variables.of_play.items() if k not in variables.stage.extra_variables}
        variables.forget()
        pattern, order = self._keyword(play, "hosts"), self._keyword(play, "order")
        hosts = [variables.state_of(name) for name in variables.stage.hosts_matching(pattern, order)]
        if not hosts:
            return
        serial, gathers = self._keyword(play, "serial"), self._keyword(play, "gather_facts")
        gathers = self._gathers_by_default if gathers is None else switch(gathers, Scope(variables, hosts[0]))
        doubt = next((gap for group, gap in variables.uncertain_groups.items() if group in str(pattern)), None)
        teams = stepper.teams = self._teams.form(id(play), hosts)
        everyone = Reading.of([host.name for host in hosts])
        self._play_has_ended = False
        for batch in _batches(hosts, serial if isinstance(serial, list) else [serial or 0]):
            walked = [host for host in batch if host in teams]
            if walked and not self._play_has_ended:
                names = Reading.of([host.name for host in batch])
                variables.of_play.update(ansible_play_hosts_all=everyone, ansible_play_hosts=everyone)
                variables.of_play.update(ansible_play_batch=names, play_hosts=names)
                variables.forget()
                play.begin()
                block, stepper.batch, self._batch = play.block, walked, _Batch(list(play.handlers))
                positions = [Position(host, doubt) for host in walked]
                self._block(Block([play.gathering, block] if gathers else [block]), positions)
        for host in hosts:
            host.leader = None

    def _keyword(self, play: Play, name: str) -> Any:
        value = Scope(self._variables, self._variables.state_of(""), play).value(play.keyword(name)).value
        flaw = flaw_in(value)
        if flaw is not None:
            reason = flaw.message if isinstance(flaw, Fault) else f"it depends on {flaw.reason}"
            raise Undecided(f"`{name}` of the play at {self._stepper.short(play.place)} is not known: {reason}")
        return plain(value)

    # Blocks.

    def _block(self, block: Block, positions: list[Position]) -> None:
        if block.rescue:
            inside = [replace(position, rescue=Rescue(position.rescue)) for position in self._going_on(positions)]
            self._entries(block.tasks, inside)
            self._entries(block.rescue, list(self._rescued(inside)))
            positions = [replace(position, rescue=position.rescue and position.rescue.outer) for position in inside]
        elif block.always:
            positions = self._going_on(positions)
            self._entries(block.tasks, positions)
        else:
            self._entries(block.tasks, positions)
        if block.always:
            # It runs although a task has failed, and a failure in it is on top of that.
            fresh = [replace(one, rescue=one.rescue and Rescue(one.rescue.outer)) for one in positions]
            self._entries(block.always, fresh)
            for before, after in zip(positions, fresh):
                if before.rescue and after.rescue:
                    before.rescue.add(after.rescue)

    def _rescued(self, positions: Sequence[Position]) -> Iterator[Position]:
        for position in positions:
            rescue = position.rescue
            if rescue and (rescue.has_failed or rescue.doubt is not None):
                failed = Reading.of(Gap("the failure that is rescued"))
                self._stepper.set_facts(position.host, {"ansible_failed_task": failed, "ansible_failed_result": failed})
                doubt = _either(position.doubt, None if rescue.has_failed else rescue.doubt)
                yield replace(position, rescue=rescue.outer, doubt=doubt)

    def _going_on(self, positions: Sequence[Position]) -> list[Position]:
        """Return those whose host has neither left the play nor failed in this block."""
        ended = self._batch.ended
        return [
            position
            for position in positions
            if not (position.rescue and position.rescue.has_failed) and ended.get(position.host, True) is not None
        ]

    def _entries(self, entries: Sequence[Task | Block], positions: list[Position]) -> None:
        for entry in entries:
            if not positions:
                return
            if isinstance(entry, Block):
                self._block(entry, positions)
            else:
                self._task(entry, positions)

    # Tasks.

    def _present(self, task: Task, positions: Sequence[Position], is_handler: bool) -> list[Position]:
        """Return the positions of the hosts that get to a task, each with all that makes that uncertain."""
        batch, present = self._batch, []
        for position in self._going_on(positions):
            doubt = _either(position.doubt, position.rescue.doubt if position.rescue else None)
            doubt = _either(doubt, batch.ended.get(position.host))
            if not (task.may_repeat or is_handler) and (position.host, task.role_use) in batch.completed:
                if batch.completed[position.host, task.role_use] is None:
                    continue
                doubt = _either(doubt, batch.completed[position.host, task.role_use])
            present.append(position if doubt is position.doubt else replace(position, doubt=doubt))
        return present

    def _task(self, task: Task, positions: Sequence[Position], is_handler: bool = False) -> None:
        present = self._present(task, positions, is_handler)
        if not present:
            return
        if task.action == "meta":
            self._meta(task, present)
            return
        outcomes = self._stepper.step(task, present)
        for position, outcome in outcomes:
            for done in outcome.passes:
                doubt = _either(position.doubt, done.doubt)
                if task.role_use is not None:
                    _note(self._batch.begun, (position.host, task.role_use), doubt)
                if task.notify and done.changed is not False and not done.done.failure:
                    self._notify(task, position, _either(doubt, None if done.changed is True else done.changed))
        if task.action in INCLUDES:
            self._include(task, outcomes)

    def _meta(self, task: Task, positions: list[Position]) -> None:
        batch, kind = self._batch, plain(task.args.get("_raw_params"))
        if kind == "role_complete":
            for key in ((position.host, task.role_use) for position in positions):
                if key in batch.begun:
                    _note(batch.completed, key, batch.begun[key])
            return
        affected = []
        for position in positions:
            holds = truth(task.when, self._stepper.scope(task, position))[0]
            if holds is not False:
                doubt = None if holds is True else Gap(f"the condition at {self._stepper.short(task.place)}")
                affected.append(replace(position, doubt=_either(position.doubt, doubt)))
        if kind == "flush_handlers":
            self._flush(affected)
        elif kind == "end_host":
            for position in affected:
                _note(batch.ended, position.host, position.doubt)
        elif kind in ("end_play", "end_batch") and affected and affected[0].host is positions[0].host:
            for host in self._stepper.batch:
                _note(batch.ended, host, affected[0].doubt)
            self._play_has_ended |= kind == "end_play" and affected[0].doubt is None
        elif affected and kind not in ("noop", "reset_connection", "clear_host_errors", "end_play", "end_batch"):
            raise Undecided(f"`meta: {kind}` at {self._stepper.short(task.place)} cannot be rehearsed")

    # Includes.

    def _include(self, task: Task, outcomes: Sequence[tuple[Position, Outcome]]) -> None:
        """Ansible loads each file once for all hosts that ask for it with the same item."""
        groups: dict[tuple[str, ...], tuple[Any, list[tuple[Position, Pass]]]] = {}
        for position, outcome in outcomes:
            seen: dict[tuple[str, ...], int] = {}
            for done in outcome.passes:
                if done.include is not None:
                    key = (repr(done.include), *(reading.key for reading in done.own.values()))
                    seen[key] = seen.get(key, 0) + 1
                    groups.setdefault((*key, str(seen[key])), (done.include, []))[1].append((position, done))
        for arguments, members in groups.values():
            included = self._load(task, arguments, members)
            if included is not None:
                self._batch.handlers += [one for one in included.handlers if one not in self._batch.handlers]
                if included.roles:
                    self._variables.forget()
                self._depth += 1
                self._block(included.block, [position.into(task, done) for position, done in members])
                self._depth -= 1

    def _load(self, task: Task, arguments: Any, members: Sequence[tuple[Position, Pass]]) -> Included | None:
        stepper = self._stepper
        if self._depth >= MAX_INCLUDE_DEPTH or (self._depth > 3 and self._repeats_in_doubt(task, members)):
            arguments = Gap(f"how often {stepper.short(task.place)} includes itself")
        if isinstance(arguments, Gap):
            for position, _done in members:
                stepper.skip_unknown(task, position, arguments)
            return None
        name = str(
            arguments.get("_raw_params") or arguments.get("file") or arguments.get("name") or arguments.get("role")
        )
        try:
            if task.action == "include_role":
                return task.play.include_role(task, arguments)
            return task.play.include_tasks(task, name, arguments)
        except Exception as error:
            if type(error).__name__ != "AnsibleFileNotFound" and "was not found" not in str(error):
                raise
        for position, done in members:
            done.done.failure = Failure(f"it includes {name}, which does not exist", tuple(done.conditions[-1:]))
            stepper.fail(task, position, Outcome([done]))
        return None

    @staticmethod
    def _repeats_in_doubt(task: Task, members: Sequence[tuple[Position, Pass]]) -> bool:
        """Tell whether a file includes itself under a condition that is not known, as one that retries does."""
        return all(position.doubt is not None and position.includes.count(task.place) for position, _done in members)

    # Handlers.

    def _notify(self, task: Task, position: Position, doubt: Gap | None) -> None:
        scope, notified = self._stepper.scope(task, position), self._batch.notified.setdefault(position.host, {})
        for stated in task.notify:
            topics = scope.value(stated).value
            for topic in topics if isinstance(topics, list) else [topics]:
                _note(notified, str(topic), doubt)

    def _listening(self, topic: Any, position: Position) -> list[Task]:
        """Return the last handler of this name, and the last of each name that listens to it."""
        named, listening = [], {}
        for handler in self._batch.handlers:
            name = handler.name
            if "{" in (name or ""):
                name = str(self._stepper.scope(handler, position).value(name).value)
            if topic in (name, f"{handler.role_name} : {name}"):
                named = [handler]
            if topic in handler.listen:
                listening[name or handler] = handler
        return [*named, *listening.values()]

    def _flush(self, positions: Sequence[Position]) -> None:
        """Run the handlers in the order in which they are defined. One may notify those after it."""
        batch = self._batch
        if not any(batch.notified.get(position.host) for position in positions):
            return
        pending: dict[HostState, dict[Task, Gap | None]] = {position.host: {} for position in positions}
        left_over = {one.host: list(batch.notified.get(one.host, ())) for one in positions if one.doubt is not None}
        for handler in list(batch.handlers):
            due = []
            for position in positions:
                own = pending[position.host]
                for topic, doubt in batch.notified.pop(position.host, {}).items():
                    for listening in self._listening(topic, position):
                        _note(own, listening, doubt)
                if handler in own:
                    due.append(replace(position, own={}, doubt=_either(position.doubt, own.pop(handler))))
            if due:
                self._task(handler, due, is_handler=True)
        for position in positions:
            # Those that were notified too late wait for the next flush, and so do all if this one may not happen.
            waiting = {str(handler.name): doubt for handler, doubt in pending[position.host].items()}
            for topic, doubt in {**dict.fromkeys(left_over.get(position.host, ()), position.doubt), **waiting}.items():
                _note(batch.notified.setdefault(position.host, {}), topic, doubt)
