"""Takes the hosts of a batch through one task, and applies what it does to them and to those that follow them."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..._ansible.private_playbooks import Task
from ..._model.rehearsal import COMMAND_MODULES, ModuleCall, Verdict, Visit
from ..._model.variables import is_on
from .actions import Actions
from .causes import Failures
from .disclosure import variables_in
from .machine import Change
from .scope import HostState, Scope, Variables
from .task_run import Outcome, Pass, TaskRun, switch
from .values import UNDEFINED, Gap, Reading

# A follower takes these itself where they read something of its own. Any other task goes as for its leader,
# unless the operator has made a variable of that.
_JUDGING = ("set_fact", "assert", "fail", "group_by", "hostname")
# And these always, since only its own answers can tell.
_ASKING = ("setup", "gather_facts", "stat", "slurp", "find")
LOCALHOST = ("localhost", "127.0.0.1", "::1")
_ONCE_FOR_ALL = ("add_host", "pause")
# How often a task is tried again, each time with the default of another variable that made it fail.
MAX_CORRECTIONS = 5


@dataclass
class Rescue:
    """What has happened to one host in a block that has a `rescue`."""

    outer: Rescue | None
    has_failed: bool = False
    # Why a task may have failed.
    doubt: Gap | None = None

    def add(self, other: Rescue) -> None:
        self.has_failed |= other.has_failed
        self.doubt = other.doubt if self.doubt is None else self.doubt


@dataclass(frozen=True)
class Position:
    """Where one host is in the walk."""

    host: HostState
    # Why it is not certain that it gets here.
    doubt: Gap | None = None
    rescue: Rescue | None = None
    # Of the includes that lead here: their loops' variables, what their conditions read, and their places.
    own: Mapping[str, Reading] = field(default_factory=dict)
    conditions: tuple[Reading, ...] = ()
    includes: tuple[str, ...] = ()

    def into(self, task: Task, done: Pass) -> Position:
        doubt = done.doubt if self.doubt is None else self.doubt
        conditions = (*self.conditions, *done.conditions)
        return Position(
            self.host, doubt, self.rescue, {**self.own, **done.own}, conditions, (*self.includes, task.place)
        )


@functools.cache
def _names_set_under(folder: str) -> frozenset[str]:
    """Return every word that the tasks and variables in a folder could make a variable of."""
    files = [path for kind in ("tasks", "vars") for path in Path(folder, kind).rglob("*.y*ml")]
    texts = {path: path.read_text("utf-8", "replace") for path in files or Path(folder).glob("*.y*ml")}
    names = set()
    for path, text in texts.items():
        names.update(re.findall(r"(?m)^\s*register:\s*(\w+)", text))
        names.update(re.findall(r"(?m)^(\w+):", text) if path.parent.name != "tasks" else ())
        for _indent, body in re.findall(r"(?m)^([ -]*)(?:[\w.]+\.)?set_fact:(.*\n(?:(?:\1 .*)?\n)*)", text + "\n"):
            names.update(re.findall(r"(?m)(?:^\s+|\s)(\w+)(?::|=)", body))
    return frozenset(names)


class Stepper:
    def __init__(self, variables: Variables, failures: Failures, actions: Actions, checkout: Path) -> None:
        self.actions = actions
        self._variables, self._failures, self._prefix = variables, failures, f"{checkout}{os.sep}"
        self.teams: dict[HostState, list[HostState]] = {}
        # The walked hosts of the present batch.
        self.batch: list[HostState] = []
        self.visits: list[Visit] = []
        self.followers: dict[str, str] = {}
        self._inventory_has_changed = False

    def short(self, place: str) -> str:
        return place.removeprefix(self._prefix)

    def scope(self, task: Task, position: Position) -> Scope:
        return Scope(self._variables, position.host, task.play, task, position.own)

    def _outcome(self, task: Task, position: Position) -> Outcome:
        scope = self.scope(task, position)
        return TaskRun(self._variables, task, scope, self.short(task.place), position.rescue is not None).outcome()

    def step(self, task: Task, positions: Sequence[Position]) -> list[tuple[Position, Outcome]]:
        once = task.action in _ONCE_FOR_ALL or (task.run_once and switch(task.run_once, self.scope(task, positions[0])))
        if isinstance(once, Gap):
            positions = [replace(position, doubt=once) for position in positions]
        taken = []
        self.actions.wave += 1
        for position in positions[:1] if once is True else positions:
            outcome = self._mended(task, position, self._outcome(task, position))
            taken.append((position, outcome))
            if once is True and position.doubt is None and not outcome.passes:
                self._find_unseen(task, position, outcome, positions[1:])
        # Ansible's workers all start from the variables as they were before the task.
        for position, outcome in taken:
            if once is True:
                self._apply_to_all(task, position, outcome, positions)
            else:
                self._apply_to_team(task, position, outcome)
        if self._inventory_has_changed:
            self._inventory_has_changed = False
            self._variables.stage.reconcile()
            self._variables.inventory_changed()
        return taken

    def _find_unseen(self, task: Task, first: Position, skipped: Outcome, others: Sequence[Position]) -> None:
        """Note a setting of other hosts for which a task would run, where the first host skips it for all of them."""
        unset = [one for one in variables_in(skipped.readings) if not (one.is_given or one.is_fact or one.host)]
        for other in (other for other in others if other.doubt is None):
            scope = self.scope(task, other)
            given = {one.name: own for one in unset if (own := scope.read(one.name)).is_given and own.key != one.key}
            # Tried on the first host, so that neither the other's name nor its groups make the difference.
            passes = self._outcome(task, replace(first, own={**first.own, **given})).passes if given else []
            if any(one.doubt is None for one in passes):
                setting = next(iter(given.values()))
                self.actions.note_unseen(task, self.short(task.place), setting, other.host.name, first.host.name)
                return

    # Failures.

    def _mended(self, task: Task, position: Position, outcome: Outcome) -> Outcome:
        """Report a failure. Where a default would avoid it, go on with that, to find the failures behind it."""
        self._visit(task, position, outcome)
        for _attempt in range(MAX_CORRECTIONS):
            if not (outcome.failed and self.fail(task, position, outcome)):
                break
            outcome = self._outcome(task, position)
        if position.rescue and position.rescue.doubt is None and outcome.ignores_errors is not True:
            position.rescue.doubt = next((one.may_fail for one in outcome.passes if one.may_fail is not None), None)
        return outcome

    def fail(self, task: Task, position: Position, outcome: Outcome) -> bool:
        """Deal with a task's failure, and tell whether a variable was corrected."""
        failed, rescue = outcome.failed, position.rescue
        if failed is None or outcome.ignores_errors is True:
            return False
        doubts = (position.doubt, failed.doubt, outcome.ignores_errors)
        doubt = next((one for one in doubts if isinstance(one, Gap)), None)
        if rescue:
            # Within a block that is itself in doubt, the rescue follows whenever the block runs.
            rescue.add(Rescue(None, doubt is None, doubt))
            return False
        hosts = [position.host, *([] if self._takes_itself(task, outcome) else self.teams.get(position.host, ()))]
        conditions = (*position.conditions, *failed.conditions)
        trial = functools.partial(self._outcome, task, position)
        return self._failures.add(task, self.short(task.place), hosts, failed, conditions, doubt, trial)

    def _visit(self, task: Task, position: Position, outcome: Outcome) -> None:
        if task.is_implicit or position.host.leader:
            return
        certain = [one for one in outcome.passes if one.doubt is None]
        doubts: list[object] = [position.doubt, *(one.doubt for one in outcome.passes if not certain)]
        doubts += [one.done.unjudged for one in certain] + [one.include for one in certain]
        doubt = next((one for one in doubts if isinstance(one, Gap)), None)
        if not outcome.passes:
            verdict, doubt = Verdict.SKIPPED, None
        elif position.doubt is None and any(one.done.failure for one in certain):
            verdict, doubt = Verdict.FAILS, None
        else:
            verdict = Verdict.RUNS if doubt is None else Verdict.UNKNOWN
        self.visits.append(Visit(position.host.name, task.place, verdict, "" if doubt is None else doubt.reason))

    # What a task does.

    def _takes_itself(self, task: Task, outcome: Outcome) -> bool:
        """Tell whether the followers of a host take a task themselves."""
        if task.action in _ASKING or (task.action in COMMAND_MODULES and task.result_name and _only_asked(outcome)):
            return bool(outcome.passes)
        if self._variables.compares_files and task.action in ("template", "copy"):
            return bool(outcome.passes)
        deciding = self._variables.personal if task.action in _JUDGING else self._variables.personal_settings
        return task.action == "group_by" or any(not deciding.isdisjoint(one.depends_on) for one in outcome.readings)

    def _apply_to_team(self, task: Task, position: Position, outcome: Outcome) -> None:
        leader, followers = position.host, self.teams.get(position.host, [])
        own_outcomes = {}
        if followers and self._takes_itself(task, outcome):
            for follower in followers:
                own = replace(position, host=follower, rescue=position.rescue and Rescue(None))
                own_outcomes[follower] = self._mended(task, own, self._outcome(task, own))
                self._change_hosts(task, own, own_outcomes[follower], with_followers=False)
                follower.caches.clear()
        expected = self._apply(task, leader, position.doubt, outcome)
        self._change_hosts(task, position, outcome, with_followers=not own_outcomes)
        for follower in followers:
            self.followers[follower.name] = leader.name
            if follower in own_outcomes:
                found = self._apply(task, follower, position.doubt, own_outcomes[follower])
                differing = (name for name in {*found, *expected} if found.get(name) != expected.get(name))
                self._variables.personal.update(differing)
            elif outcome.passes or task.result_name:
                self._apply(task, follower, position.doubt, outcome)

    def _apply_to_all(self, task: Task, position: Position, outcome: Outcome, present: Sequence[Position]) -> None:
        """The result and the facts of a task that runs once go to every host of the batch, and so does its failure."""
        for leader in self.batch:
            for host in (leader, *self.teams[leader]):
                self._apply(task, host, position.doubt, outcome, adds_hosts=host is position.host)
        self._change_hosts(task, position, outcome, with_followers=False)
        for other in present[1:]:
            if other.rescue and position.rescue:
                other.rescue.add(position.rescue)

    def _apply(
        self, task: Task, host: HostState, doubt: Gap | None, outcome: Outcome, adds_hosts: bool = True
    ) -> dict[str, str]:
        """Give a host the variables that a task sets, and return the key of each value."""
        keys = {}
        for one in outcome.passes:
            done, why = one.done, one.doubt if doubt is None else doubt
            owner = one.target if one.target and task.delegate_to and is_on(task.delegate_facts) else host
            if done.failure and task.action == "set_fact":
                names = [name for name in task.args if name != "cacheable"]
                self.set_facts(owner, self._in_doubt(owner, dict.fromkeys(names), Gap("a task that fails")), alone=True)
            if done.sets_unknown_names and done.rest is not None:
                self._lose_names(task, owner, done.rest)
            if done.gathered is not None:
                owner.has_gathered |= task.action != "set_fact"
                owner.gathered.update(done.gathered if why is None else self._in_doubt(owner, done.gathered, why))
                self._variables.changed(owner, {**done.gathered, "ansible_facts": None})
                if task.action != "set_fact":  # Facts that were undefined are now unknown.
                    owner.caches.clear()
            if why is None:
                owner.included.update(done.included)
                self._variables.changed(owner, done.included)
                owner.machine.hostname = owner.machine.hostname if done.hostname is None else done.hostname
                self.set_facts(owner, done.facts, alone=True)
            elif done.facts or done.included:
                self.set_facts(owner, self._in_doubt(owner, {**done.included, **done.facts}, why), alone=True)
            if done.additions and adds_hosts:
                self._add_hosts(one, why)
            keys.update({name: fact.key for name, fact in {**(done.gathered or {}), **done.facts}.items()})
        if task.result_name:
            result = outcome.result if doubt is None else Gap(doubt.reason, is_defined=False)
            self.set_facts(host, {task.result_name: Reading.of(result, outcome.quoted)}, alone=True)
            keys[task.result_name] = host.facts[task.result_name].key
        return keys

    def _add_hosts(self, done: Pass, doubt: Gap | None) -> None:
        for host, groups, parents, variables in done.done.additions:
            if doubt is not None and not set(groups) <= set(self._variables.groups_of(host)):
                self._variables.uncertain_groups.update(dict.fromkeys(groups, doubt))
                self._variables.state_of(host).facts["group_names"] = Reading.of(Gap(doubt.reason))
            self._variables.stage.add_host(host, groups, parents, variables)
            self._inventory_has_changed = True

    def _in_doubt(self, host: HostState, facts: Mapping[str, object], why: Gap) -> dict[str, Reading]:
        """Return the facts of a task that may not run. One that it would leave as it is stays known."""
        found = {}
        for name, fact in facts.items():
            before = host.facts.get(name) or host.gathered.get(name)
            if before is None or not isinstance(fact, Reading) or before.key != fact.key:
                value = UNDEFINED if before is None else before.value
                is_defined = value is not UNDEFINED and getattr(value, "is_defined", True)
                found[name] = Reading.of(Gap(why.reason, is_defined=is_defined))
        return found

    def set_facts(self, host: HostState, facts: Mapping[str, Reading], alone: bool = False) -> None:
        if facts:
            for each in (host, *([] if alone else self.teams.get(host, ()))):
                each.facts.update(facts)
                self._variables.changed(each, facts)

    def _lose_names(self, task: Task, host: HostState, why: Gap) -> None:
        """Make every variable unknown that the files which cannot be walked might set."""
        folder = task.role_path or os.path.dirname(task.place.rpartition(":")[0])
        self.set_facts(host, self._in_doubt(host, dict.fromkeys(_names_set_under(folder)), why))

    def skip_unknown(self, task: Task, position: Position, why: Gap) -> None:
        """Pass over an include whose file or role is not known."""
        self._lose_names(task, position.host, why)
        hosts = tuple(host.name for host in (position.host, *self.teams.get(position.host, ())))
        self.actions.calls.append(ModuleCall(task.action, hosts, self.short(task.place), doubt=why.reason))
        if task.action == "include_role":
            for host in (position.host, *self.teams.get(position.host, ())):
                host.may_have_any = Gap(why.reason, is_defined=False)
            self._variables.forget()

    def _change_hosts(self, task: Task, position: Position, outcome: Outcome, with_followers: bool = True) -> None:
        for done, changes in self._changes(position, outcome):
            target = done.target or position.host
            followers = self.teams.get(target, ()) if with_followers and target is position.host else ()
            for host in (target, *followers):
                host.machine.changes += changes
            if task.action == "fetch" or (target.name in LOCALHOST and (changes or done.done.command)):
                self._variables.controller_changed()
            if done.arguments is not None:
                doubt, conditions = (
                    done.doubt if position.doubt is None else position.doubt,
                    (*position.conditions, *done.conditions),
                )
                self.actions.note(task, self.short(task.place), [target, *followers], done, doubt, conditions)
            if position.doubt is None and done.doubt is None and done.changed is not False:
                self._failures.progress.note(task, [target, *followers], done)

    @staticmethod
    def _changes(position: Position, outcome: Outcome) -> Iterator[tuple[Pass, list[Change]]]:
        for done in outcome.passes:
            is_certain = position.doubt is None and done.doubt is None and done.may_fail is None
            yield done, [change if is_certain else replace(change, is_certain=False) for change in done.done.changes]


def _only_asked(outcome: Outcome) -> bool:
    return all(one.done.only_asks for one in outcome.passes)
