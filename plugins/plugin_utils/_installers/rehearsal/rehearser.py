"""Rehearses the installer's playbooks against what the hosts have answered so far."""

from __future__ import annotations

import contextlib
import gc
import re
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError

from ..._ansible.ansible_private import AnsibleRun, TaskVars, command_line_option, trusted
from ..._ansible.installer_config import installer_config
from ..._ansible.private_playbooks import Play
from ..._ansible.private_stage import Stage, lookups_given
from ..._ansible.safeguards import Unsafe
from ..._ansible.traced_jinja import traced
from ..._base.errors import Undecided, Unknown
from ..._base.text import HOLE, listed
from ..._model.answers import Answers
from ..._model.finding import NotApplicable
from ..._model.rehearsal import PlayRoles, Rehearsal
from .actions import Actions
from .causes import Failures
from .disclosure import Disclosure
from .evaluator import Evaluator
from .machine import Machine
from .origins import Origins
from .scope import HostState, Variables
from .stepper import Stepper
from .teams import Teams
from .values import FETCHED, UNDEFINED, Gap, Reading, without_templates
from .walk import Walk

COLLECTION = Path(__file__).parents[4]
_UNRESOLVED = re.compile(r"(?:couldn't resolve module/action|Cannot resolve) '(\w+\.\w+)\.[\w.]+'")


@dataclass(frozen=True)
class Script:
    """What is rehearsed."""

    checkout: Path
    playbooks: tuple[Path, ...]
    # Whether they are on the guard's own command line, and so run under its Ansible and its ansible.cfg.
    is_this_run: bool
    # The folder of the plays, whose group_vars count too.
    basedir: str


def is_our_own(place: Path, checkout: Path) -> bool:
    """Tell whether a play is this collection's. Either of the two folders may lie within the other."""
    is_installers = checkout.is_relative_to(COLLECTION) and place.is_relative_to(checkout)
    return place.is_relative_to(COLLECTION) and not is_installers


class Rehearser:
    def __init__(self, run: AnsibleRun, script: Script, allowed_lookups: Collection[str], compares_files: bool) -> None:
        self._run, self.script, self._compares_files = run, script, compares_files
        self._config = installer_config(script.checkout, script.is_this_run)
        self.stage = Stage(run, self._config)
        self._evaluator = Evaluator(self.stage, allowed_lookups, self._config.has_strict_conditions)
        if self._config.has_old_ansible:
            self._evaluator.use_old_types()
        extra_options = [str(option) for option in command_line_option("extra_vars") or ()]
        self.origins = Origins(self.stage, run.inventory_at_start.sources, extra_options, script.basedir)
        self._disclosure = Disclosure(self.stage, self.origins)
        self._loaded: dict[Hashable, TaskVars] = {}

    @cached_property
    def _plays(self) -> list[Play]:
        plays = [play for playbook in self.script.playbooks for play in self.stage.load(playbook)]
        if self.script.is_this_run:  # The plays before the guard's own have already run.
            own = [index for index, play in enumerate(plays) if play.place == self._run.play_place]
            plays = plays[own[0] :] if own else plays
        return [play for play in plays if not is_our_own(Path(play.place), self.script.checkout)]

    def rehearse(self, answers: Mapping[str, Answers], unread: Mapping[str, Unknown], has_cluster: bool) -> Rehearsal:
        """Raises Undecided if the walk cannot go on, and NotApplicable if this Ansible lacks what the tasks need."""
        watcher = self._evaluator.watcher
        try:
            with self.stage.entered(), lookups_given(watcher.variables_for_lookup), traced(watcher), _rare_collection():
                self._prove_tracing()
                rehearsal = self._walk(answers, unread, has_cluster)
        except AnsibleError as error:
            if unresolved := _UNRESOLVED.search(str(error)):
                raise NotApplicable(_lacking([unresolved[1]])) from None
            raise Undecided(f"Ansible cannot load it: {self._where(error)}", self._names[0]) from None
        if self._evaluator.not_installed:
            raise NotApplicable(_lacking(list(self._evaluator.not_installed)))
        return rehearsal

    @property
    def _names(self) -> tuple[str, ...]:
        return tuple(playbook.name for playbook in self.script.playbooks)

    @staticmethod
    def _where(error: AnsibleError) -> str:
        """Return the first line of the error. The others quote the file, which may hold a secret."""
        first = str(error).strip().partition("\n")[0]
        place = re.search(r"error appears to be in '([^']+)': line (\d+)", str(error))
        return f"{first} ({place[1]}:{place[2]})" if place else first

    def _prove_tracing(self) -> None:
        """Refuse unless templates report to the watcher, and no lookup with an effect can run."""
        gap = Gap("the proof")
        for template, expected in (
            ("a{{ unknown | default('b') }}", f"a{HOLE}"),
            ("a{{ lookup('ansible.builtin.password', '/dev/null') }}", f"a{HOLE}"),
        ):
            value = self._evaluator.value(trusted(template), lambda name: Reading(gap, "", str(name))).value
            if not isinstance(value, Gap) or value.text != expected:
                raise Undecided(str(Unsafe.because("templates cannot be traced, so nothing was rehearsed")))

    def _at_start(self, name: str, answers: Mapping[str, Answers]) -> HostState:
        host, config = HostState(name, Machine(name, answers.get(name, {}))), self._config
        if self.script.is_this_run:
            gathered, host.included, facts = self._run.facts_so_far(name)
        else:
            gathered, facts = config.cached_facts(name) if name else {}, {}
            if config.has_unreadable_cache and name not in answers:
                host.may_have_any = Gap(f"the facts that {config.cache_plugin} has cached", is_defined=False)
        gap = Gap("a fact that looks like a template")
        host.gathered = {key: Reading.of(without_templates(value, gap)) for key, value in gathered.items()}
        # It is not known what earlier plays have made these of.
        host.facts = {key: Reading.of(without_templates(value, gap), [FETCHED]) for key, value in facts.items()}
        self.stage.loader.vaulted_names.update(host.included)
        return host

    def _walk(self, answers: Mapping[str, Answers], unread: Mapping[str, Unknown], has_cluster: bool) -> Rehearsal:
        plays = self._plays
        self.stage.reset_inventory()
        variables = Variables(self.stage, self._evaluator, self._loaded, lambda name: self._at_start(name, answers))
        variables.has_cluster = has_cluster
        variables.compares_files = self._compares_files
        failures = Failures(variables, self._disclosure, self.script.is_this_run)
        stepper = Stepper(variables, failures, Actions(self._disclosure), self.script.checkout)
        walk = Walk(variables, stepper, Teams(variables, answers), self._config.gathers_by_default)
        for play in plays:
            walk.play(play)
            if self._evaluator.not_installed:
                break
        machines = {name: host.machine for name, host in variables.hosts.items() if name}
        # After a failure, a default may have stood in for one of the operator's variables.
        walked = [host for host in variables.hosts.values() if host.name and host.name not in stepper.followers]
        walked = [] if any(host.corrected for host in walked) else walked
        return Rehearsal(
            self._names,
            stepper.visits,
            failures.found,
            plays=[PlayRoles(play.roles, str(play.keyword("serial")) in ("1", "[1]")) for play in plays],
            values={host.name: _values_of(host) for host in walked},
            actions=stepper.actions.found,
            calls=stepper.actions.calls,
            unseen_settings=stepper.actions.unseen,
            is_corrected=any(host.corrected for host in variables.hosts.values()),
            groups={name: variables.groups_of(name) for name in machines},
            followers=stepper.followers,
            unread=[gap for name, gap in unread.items() if name in machines and machines[name].unanswered],
            undecided=failures.undecided,
            questions={name: list(machine.unanswered) for name, machine in machines.items() if machine.unanswered},
        )


def _values_of(host: HostState) -> dict[str, Any]:
    """Return the variables that kept one known value. A fact that a task sets takes a variable's place."""
    kept = {name: value for name, value in host.values_read.items() if value is not UNDEFINED}
    return {name: value for name, value in kept.items() if name not in host.facts or host.facts[name].value == value}


@contextlib.contextmanager
def _rare_collection() -> Iterator[None]:
    """Keep Python from going through all of the playbooks' objects again and again in search of garbage."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _lacking(names: Sequence[str]) -> str:
    return (
        f"the installer's tasks need {listed(names)}, which this Ansible lacks. "
        "Run the guard from the installer's virtualenv to have them rehearsed"
    )
