"""The variables that one task sees on one host: Ansible's own, with what the tasks before it have set."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..._ansible.ansible_private import TaskVars
from ..._ansible.private_playbooks import Play, Task
from ..._ansible.private_stage import Stage
from .evaluator import Evaluator
from .facts import stands_for_undefined
from .machine import Machine
from .values import INCOMPLETE, LOOKED_UP, UNDEFINED, Fault, Gap, Name, Reading, mapping_of
from .watcher import ALL_HOSTS, ALL_NAMES

# What a host has of its own from the start.
PERSONAL = frozenset(
    """inventory_hostname inventory_hostname_short ansible_host ansible_ssh_host ansible_port belay_root ip ip6
    access_ip access_ip6 etcd_member_name""".split()
)
_THROUGH_HOSTVARS = frozenset(["hostvars"])
_MAGIC = frozenset(
    """ansible_check_mode ansible_config_file ansible_diff_mode ansible_forks ansible_inventory_sources ansible_limit
    ansible_playbook_python ansible_run_tags ansible_skip_tags ansible_verbosity ansible_version group_names omit
    playbook_dir""".split()
)
Cache = dict[str, Reading]


@dataclass(eq=False)
class HostState:
    """What the run has done to a host's variables, and to the host."""

    name: str
    machine: Machine
    # Weakest first: from `setup` and the fact cache, from `include_vars`, and from `set_fact` and `register`.
    gathered: dict[str, Reading] = field(default_factory=dict)
    included: TaskVars = field(default_factory=dict)
    facts: dict[str, Reading] = field(default_factory=dict)
    # Once it has, a fact that the walk cannot tell is unknown, and no longer undefined.
    has_gathered: bool = False
    # Why any variable may be defined: its facts are cached where they cannot be read.
    may_have_any: Gap | None = None
    # The defaults that stand in for the operator's variables which have made a task fail, so that the walk can go on.
    corrected: TaskVars = field(default_factory=dict)
    # The walked host from which it differs only in name and address.
    leader: HostState | None = None
    # The value of each variable of the inventory and the roles that tasks have read.
    # UNDEFINED stands for one that had several, or was not known.
    values_read: dict[str, Any] = field(default_factory=dict)
    caches: dict[Hashable, Cache] = field(default_factory=dict)


class Variables:
    """The variables of all hosts."""

    def __init__(
        self, stage: Stage, evaluator: Evaluator, loaded: dict[Hashable, TaskVars], at_start: Callable[[str], HostState]
    ) -> None:
        # `loaded` outlives a walk, and holds what Ansible has gathered for a host and a role.
        self.stage, self.evaluator, self._loaded, self._at_start = stage, evaluator, loaded, at_start
        self.hosts: dict[str, HostState] = {}
        # Whether there are pods that a new kubelet would start.
        self.has_cluster = False
        # Whether the hosts are asked for the files that the run writes, so that it is known which of them change.
        self.compares_files = False
        # The magic variables that change as the run goes on.
        self.of_play: dict[str, Reading] = {}
        self.of_run: dict[str, Reading] = {LOOKED_UP: Reading.of(False)}
        # Those that a task may have added a host to.
        self.uncertain_groups: dict[str, Gap] = {}
        # What differs between hosts that share a walk, and the operator's variables that are made of that.
        self.personal = set(PERSONAL)
        self.personal_settings: set[str] = set()
        self._groups: dict[str, tuple[str, ...]] = {}
        self._read_through_hostvars: set[str] = set()
        self._with_caches: set[HostState] = set()
        self.inventory_changed()

    def state_of(self, host: str) -> HostState:
        """Return a host's state. That of the empty name stands for a host that is not known, or for none."""
        if host not in self.hosts:
            self.hosts[host] = self._at_start(host)
        return self.hosts[host]

    def inventory_changed(self) -> None:
        groups = self.stage.groups()
        self.groups = groups
        unknown = {group: Gap(gap.reason, is_defined=False) for group, gap in self.uncertain_groups.items()}
        of_run = {"groups": mapping_of({**groups, **unknown}), ALL_HOSTS: groups["all"]}
        self.of_run.update({name: Reading.of(value) for name, value in of_run.items()})
        self._groups.clear()
        self.forget()

    def controller_changed(self) -> None:
        if not self.of_run[LOOKED_UP].value:
            self.of_run[LOOKED_UP] = Reading.of(True)
            self.forget()

    def forget(self) -> None:
        for host in self._with_caches:
            host.caches.clear()
        self._with_caches.clear()
        self._read_through_hostvars.clear()

    def changed(self, host: HostState, names: Mapping[str, Any]) -> None:
        """Forget each value that was made of these variables."""
        if not self._read_through_hostvars.isdisjoint(names):
            self.forget()
        for cache in host.caches.values():
            if not cache.keys().isdisjoint(names):
                for stale in [name for name, reading in cache.items() if not reading.depends_on.isdisjoint(names)]:
                    del cache[stale]

    def cache(self, host: HostState, key: Hashable) -> Cache:
        self._with_caches.add(host)
        return host.caches.setdefault(key, {})

    def groups_of(self, host: str) -> tuple[str, ...]:
        if host not in self._groups:
            self._groups[host] = tuple(self.stage.groups_of(host) if self.stage.has_host(host) else ())
        return self._groups[host]

    def given(self, host: str) -> TaskVars:
        """Return what the inventory and the extra vars say of a host."""
        if not host or not self.stage.has_host(host):
            return self.stage.extra_variables
        key = (host, self.groups_of(host), self.stage.loader.get_basedir(), self.stage.additions.get(host))
        if key not in self._loaded:
            self._loaded[key] = self.stage.variables(None, host)
        return self._loaded[key]

    def of_role(self, host: str, play: Play, task: Task | None) -> TaskVars:
        role = (task.role_context if task else id(play), play.public_roles)
        key = (host, host and self.groups_of(host), role, self.stage.additions.get(host))
        if key not in self._loaded:
            self._loaded[key] = self.stage.variables(play, host or None, task)
        return self._loaded[key]

    def through_hostvars(self, host: str, name: str) -> Reading:
        reading = Scope(self, self.state_of(host)).read(name)
        self._read_through_hostvars.update(reading.depends_on)
        if isinstance(reading.value, Fault) and reading.value.is_undefined:  # Before 2.19, that gives the template.
            reading = Reading.of(Gap(f"{name} of another host, which cannot be resolved there"))
        return replace(reading, name=name, host=host, depends_on=_THROUGH_HOSTVARS)


class Scope:
    """Without a play, it has what hostvars has."""

    def __init__(
        self,
        variables: Variables,
        host: HostState,
        play: Play | None = None,
        task: Task | None = None,
        own: Mapping[str, Reading] | None = None,
    ) -> None:
        self._all, self.host, self._play, self._task = variables, host, play, task
        # Loop variables, and what a loop's earlier items have set. They outrank all others.
        self._own = own or {}
        self._of_task = task.variables if task else {}
        self._parameters = task.parameters if task else {}
        self._local = frozenset([*self._own, *self._of_task, *self._parameters, "ansible_search_path"])
        self._shared = variables.cache(host, task.role_context if task else id(play))
        self._cache: Cache = {}
        self._loaded: TaskVars | None = None
        self._evaluating: set[str] = set()

    def including(self, more: Mapping[str, Reading]) -> Scope:
        return Scope(self._all, self.host, self._play, self._task, {**self._own, **more})

    def value(self, unevaluated: Any) -> Reading:
        return self._all.evaluator.value(unevaluated, self.read)

    def condition(self, condition: Any) -> Reading:
        return self._all.evaluator.condition(condition, self.read)

    def read(self, name: Name) -> Reading:
        if isinstance(name, tuple):
            return self._all.through_hostvars(*name)
        reading = self._cache.get(name) or self._shared.get(name)
        if reading is not None and (name in self._cache or self._local.isdisjoint(reading.depends_on)):
            return reading
        if name in self._evaluating:
            return Reading.of(Fault(f"{name} is defined in terms of itself"))
        self._evaluating.add(name)
        try:
            found = self._find(name)
        finally:
            self._evaluating.discard(name)
        depends_on = found.depends_on | {name}
        reading = Reading(
            found.value, found.key, name, "", found.inputs, depends_on, found.unevaluated, found.is_given, found.is_fact
        )
        (self._shared if self._local.isdisjoint(depends_on) else self._cache)[name] = reading
        return reading

    @property
    def loaded(self) -> TaskVars:
        """Return the variables of the inventory, the play and the roles."""
        if self._loaded is None:
            host = self.host.leader or self.host
            self._loaded = (
                self._all.of_role(host.name, self._play, self._task) if self._play else self._all.given(self.host.name)
            )
        return self._loaded

    def _find(self, name: str) -> Reading:
        """Follow Ansible's precedence, from the top. `loaded` has all that does not change as the tasks run."""
        host, everything = self.host, self._all
        for fixed in (self._own, everything.of_run, everything.of_play if self._play else {}):
            if name in fixed:
                return fixed[name]
        if name in ("ansible_search_path", "ansible_facts", ALL_NAMES):
            return Reading.of(self._special(name))
        if name in everything.stage.extra_variables:
            return self._evaluated(name, everything.stage.extra_variables[name], is_given=True)
        if name in self._parameters:
            return self._evaluated(name, self._parameters[name])
        if name in host.facts:
            return host.facts[name]
        for layer in (host.included, self._of_task):
            if name in layer:
                return self._evaluated(name, layer[name])
        if name in host.gathered:
            return host.gathered[name]
        if name in self.loaded:
            return self._from_loaded(name)
        gap = stands_for_undefined(name, host.has_gathered, self._task is not None)
        gap = host.may_have_any if gap is None else gap
        return Reading(UNDEFINED, "") if gap is None else Reading(gap, repr(gap))

    def _from_loaded(self, name: str) -> Reading:
        host, unevaluated = self.host, self.loaded[name]
        given = self._all.given((host.leader or host).name)
        is_given = name in given and (given[name] is unevaluated or _is_same_scalar(given[name], unevaluated))
        if is_given and host.leader:
            unevaluated = self._all.given(host.name)[name]
        reading = self._evaluated(name, unevaluated, is_given and not _is_magic(name))
        if self._task and not host.leader and self._local.isdisjoint(reading.depends_on):
            value = UNDEFINED if isinstance(reading.value, INCOMPLETE) else reading.value
            if host.values_read.setdefault(name, value) != value:
                host.values_read[name] = UNDEFINED
        return reading

    def _evaluated(self, name: str, unevaluated: Any, is_given: bool = False) -> Reading:
        if is_given and name in self.host.corrected:
            unevaluated, is_given = self.host.corrected[name], False
        if unevaluated is UNDEFINED:
            return Reading(UNDEFINED, "")
        reading = self.value(unevaluated)
        reading.unevaluated, reading.is_given = unevaluated, is_given
        if is_given and name not in PERSONAL and not self._all.personal.isdisjoint(reading.depends_on):
            self._all.personal_settings.add(name)
        # Whether it is a template decides the type of `{{ name }}`.
        reading.key += "'" if isinstance(unevaluated, str) else ""
        return reading

    def _special(self, name: str) -> Any:
        host = self.host
        if name == "ansible_search_path":
            return self._task.search_path if self._task else [self._all.stage.loader.get_basedir()]
        if name == ALL_NAMES:
            layers = (self.loaded, host.gathered, host.included, host.facts, self._of_task, self._parameters, self._own)
            return sorted({str(known) for layer in layers for known in layer})
        facts = {known.removeprefix("ansible_"): reading.value for known, reading in host.gathered.items()}
        return mapping_of(facts, Gap("a fact", is_defined=False) if host.has_gathered else host.may_have_any)


def _is_same_scalar(one: Any, other: Any) -> bool:
    return isinstance(one, (str, int, float)) and type(one) is type(other) and bool(one == other)


def _is_magic(name: str) -> bool:
    """Tell whether Ansible itself gives a variable to every host."""
    return name.startswith("inventory_") or name in _MAGIC
