"""Ansible's own playbook objects, precedence and templating, for a run that is only rehearsed.

Like ansible_private.py, this is private API, and the tests run it on each supported ansible-core. It has a loader, an
inventory and a variable manager of its own, so the run around it sees nothing of it.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ansible import constants
from ansible import template as templating
from ansible.inventory.helpers import sort_groups
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.playbook import Playbook
from ansible.playbook.block import Block as AnsibleBlock
from ansible.playbook.helpers import load_list_of_blocks
from ansible.playbook.role_include import IncludeRole
from ansible.playbook.task_include import TaskInclude
from ansible.plugins import loader as plugins
from ansible.template import Templar
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.collection_loader._collection_finder import _get_collection_name_from_path
from ansible.utils.unsafe_proxy import wrap_var
from ansible.vars.manager import VariableManager

from .._model.rehearsal import RoleUse
from .ansible_private import AnsibleRun, InventoryCopy, TaskVars, load_trusted, output_overheard, plain, trusted
from .installer_config import InstallerConfig

# From 2.19 values keep their types, and a template within a list or a mapping is evaluated only when it is used.
HAS_LAZY_TEMPLATES = hasattr(templating, "trust_as_template")
BUILT_IN = ("ansible.builtin.", "ansible.legacy.")
# Those of a task's keywords that are evaluated before its module starts, and that the walk has no other use for.
OTHER_KEYWORDS = ("environment", "become", "become_user", "no_log", "retries", "delay", "check_mode", "timeout")
# Among the evaluated arguments of an include: the tags under `apply`.
APPLIED_TAGS = "apply.tags"


def is_vaulted(value: Any) -> bool:
    return type(value).__name__ in ("AnsibleVaultEncryptedUnicode", "EncryptedString")


def is_encrypted(path: str | Path) -> bool:
    return Path(path).read_bytes().startswith(b"$ANSIBLE_VAULT")


def is_template(value: Any) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value or "{#" in value) and not is_unsafe(value)


def is_unsafe(value: Any) -> bool:
    return hasattr(value, "__UNSAFE__")


def final(value: Any) -> Any:
    """Keep a value that has been evaluated from being evaluated again. From 2.19, none is."""
    return value if HAS_LAZY_TEMPLATES else wrap_var(value)


def is_omitted(error: Exception) -> bool:
    """Tell whether a template gave `omit`. Before 2.19 that is a text, which is no error."""
    return type(error).__name__ == "AnsibleValueOmittedError"


def _listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list) else [value]


class Task:
    """A task, with what it inherits from its blocks, role and imports."""

    def __init__(self, source: Any, play: Play) -> None:
        self.source, self.play = source, play
        self.action: str = plain(source.action).removeprefix(BUILT_IN[0]).removeprefix(BUILT_IN[1])
        self.is_implicit = bool(source.implicit)

    def __getattr__(self, keyword: str) -> Any:
        """Return a keyword. Ansible looks through the parents at each use, so the value is kept."""
        value = getattr(self.source, keyword, None)
        if keyword in ("when", "failed_when", "changed_when", "until", "notify", "listen"):
            value = _listed(value)
        setattr(self, keyword, value)
        return value

    @cached_property
    def place(self) -> str:
        """Return the file and the line."""
        return plain(self.source.get_path())

    @cached_property
    def title(self) -> str:
        return plain(self.source.name or self.action)

    @cached_property
    def role_name(self) -> str:
        return plain(self.source._role.get_name(include_role_fqcn=False)) if self.source._role else ""

    @cached_property
    def role_path(self) -> str:
        return plain(self.source._role._role_path) if self.source._role else ""

    @cached_property
    def role_use(self) -> int | None:
        """Return a number that is the same for two uses of a role which Ansible takes for one."""
        role, seen = self.source._role, self.play.role_uses
        if role is None:
            return None
        if role not in seen:
            seen.append(role)
        return seen.index(role)

    @cached_property
    def may_repeat(self) -> bool:
        return self.source._role is None or bool(self.source._role._metadata.allow_duplicates)

    @cached_property
    def role_context(self) -> tuple[int, ...]:
        """Return a key that is the same for the tasks which see the same variables of roles."""
        return (id(self.play), id(self.source._role), *map(id, self.source.get_dep_chain() or ()))

    @cached_property
    def variables(self) -> TaskVars:
        """Return the `vars` of the task and of all around it."""
        return self.source.get_vars()

    @cached_property
    def parameters(self) -> TaskVars:
        """Return the parameters of its role and includes, which outrank facts."""
        role = self.source._role
        of_role = role.get_role_params(self.source.get_dep_chain()) if role else {}
        return {**of_role, **self.source.get_include_params()}

    @cached_property
    def search_path(self) -> list[str]:
        return list(dict.fromkeys([*plain(self.source.get_search_path()), self.play.basedir]))

    @cached_property
    def other_keywords(self) -> list[Any]:
        return [getattr(self, keyword) for keyword in OTHER_KEYWORDS]

    @cached_property
    def result_name(self) -> str | None:
        """Return the variable of `register`. From 2.21 that may be a mapping, of names to parts of the result."""
        names = self.source.register
        return plain(next(iter(names), None) if isinstance(names, Mapping) else names)


@dataclass(frozen=True)
class Block:
    tasks: Sequence[Task | Block]
    rescue: Sequence[Task | Block] = ()
    always: Sequence[Task | Block] = ()

    def flattened(self) -> Iterator[Task]:
        for entry in (*self.tasks, *self.rescue, *self.always):
            yield from entry.flattened() if isinstance(entry, Block) else [entry]


@dataclass(frozen=True)
class Included:
    block: Block
    handlers: Sequence[Task] = ()
    # Ansible's own objects, whose variables the rest of the play may see.
    roles: Sequence[Any] = ()


def _with_applied_tags(stated: Mapping[str, Any], evaluated: Mapping[str, Any]) -> dict[str, Any]:
    if APPLIED_TAGS not in evaluated:
        return dict(stated)
    return {**stated, "apply": {**stated["apply"], "tags": evaluated[APPLIED_TAGS]}}


def _role_use(role: Any) -> RoleUse:
    name, tags = plain(role.get_name(include_role_fqcn=False)), tuple(plain(role.tags or ()))
    return RoleUse(name, tags, tuple(map(_role_use, role.get_direct_dependencies())))


class Play:
    def __init__(self, source: Any, basedir: str, stage: Stage) -> None:
        self.source, self.basedir, self._stage = source, basedir, stage
        self.name, self.place = plain(source.get_name()), plain(source.get_path())
        self.role_uses: list[Any] = []
        self.prompted: list[str] = [plain(prompt["name"]) for prompt in source.vars_prompt or ()]
        self._static_roles, self._own_handlers = list(source.roles), list(source.handlers)
        self._included: dict[Any, Included] = {}

    def keyword(self, name: str) -> Any:
        return getattr(self.source, name)

    def begin(self) -> None:
        """Forget the roles that an earlier walk included."""
        self.source.roles = list(self._static_roles)
        self._stage.loader.set_basedir(self.basedir)

    @cached_property
    def _variables(self) -> TaskVars:
        return self._stage.variables(self)

    def _block(self, sources: Sequence[Any], tagged: bool = True) -> Block:
        def entries(of: Sequence[Any] | None) -> list[Task | Block]:
            return [
                Block(entries(one.block), entries(one.rescue), entries(one.always))
                if isinstance(one, AnsibleBlock)
                else Task(one, self)
                for one in of or ()
            ]

        return Block(entries([one.filter_tagged_tasks(self._variables) if tagged else one for one in sources]))

    @cached_property
    def block(self) -> Block:
        return self._block(self.source.compile())

    @cached_property
    def handlers(self) -> list[Task]:
        """Return those of the play and its roles. Call it before any role is included."""
        blocks = [*self.source.compile_roles_handlers(), *self._own_handlers]
        return list(self._block(blocks, tagged=False).flattened())

    @cached_property
    def gathering(self) -> Block:
        """Return the task by which the play gathers facts."""
        task = {"setup": {"gather_subset": self.source.gather_subset or ["all"]}}
        keywords = {"tags": [] if self.source.tags else ["always"], "when": self.source._included_conditional or []}
        loaded = AnsibleBlock.load({**task, **keywords}, play=self.source, **self._stage.loading)
        for setup in loaded.block:
            setup.implicit = True
        return self._block([loaded])

    def _include(self, key: Hashable, load: Callable[[], Sequence[Any]], tagged: bool) -> Included:
        """Load tasks once. The roles and handlers that Ansible adds to the play meanwhile belong to them."""
        if key in self._included:
            self.source.roles.extend(self._included[key].roles)
        else:
            roles, handlers = len(self.source.roles), len(self.source.handlers)
            block = self._block(load(), tagged)
            handling = list(self._block(self.source.handlers[handlers:], tagged=False).flattened())
            self._included[key] = Included(block, handling, self.source.roles[roles:])
        return self._included[key]

    def include_tasks(self, task: Task, name: str, arguments: Mapping[str, Any]) -> Included:
        is_handler = type(task.source).__name__.startswith("Handler")

        def load() -> Sequence[Any]:
            source = task.source.copy(exclude_parent=True)
            source._parent = task.source._parent
            source.args = {**_with_applied_tags(source.args, arguments), "_raw_params": name}
            return load_list_of_blocks(
                load_trusted(self._stage.loader, self._included_file(task.source, name, is_handler)) or [],
                play=self.source,
                parent_block=source.build_parent_block(),
                role=source._role,
                use_handlers=is_handler,
                **self._stage.loading,
            )

        return self._include((task, repr(arguments)), load, tagged=not is_handler)

    def _included_file(self, source: Any, name: str, is_handler: bool) -> str:
        """Look beside the files that lead here, the nearest first, and then in the role or beside the playbook."""
        loader, role, kind = self._stage.loader, source._role, "handlers" if is_handler else "tasks"
        folders, parent = [], source
        while parent is not None:
            if parent is source or (isinstance(parent, TaskInclude) and not isinstance(parent, IncludeRole)):
                folders.append(os.path.dirname(parent.get_path().rpartition(":")[0]))
            parent = parent._parent
        own = loader.path_dwim_relative(role._role_path, kind, name, is_role=True) if role else loader.path_dwim(name)
        beside = [os.path.join(folder, name) for folder in folders]
        return next(filter(os.path.isfile, [own, *beside] if role else [*beside, own]), own)

    def include_role(self, task: Task, arguments: Mapping[str, Any]) -> Included:
        def load() -> Sequence[Any]:
            source = task.source.copy()
            source.args = _with_applied_tags(source.args, arguments)
            source._role_name = arguments.get("name") or arguments["role"]
            source._from_files = {name: arguments[f"{name}_from"] for name in source._from_files}
            return source.get_block_list(play=self.source, **self._stage.loading)[0]

        return self._include((task, repr(arguments)), load, tagged=True)

    @property
    def roles(self) -> tuple[RoleUse, ...]:
        """Return those that the play lists, whatever their conditions and tags."""
        return tuple(_role_use(role) for role in self._static_roles if not role.from_include)

    @property
    def public_roles(self) -> int:
        return sum(getattr(role, "public", True) for role in self.source.roles[len(self._static_roles) :])


class _RoleOf:
    """Stands for a task when variables are gathered, and has only those of its role."""

    delegate_to = None

    def __init__(self, task: Any) -> None:
        self._task = task

    def get_vars(self) -> TaskVars:
        return {}

    get_include_params = get_vars

    def __getattr__(self, name: str) -> Any:
        return getattr(self._task, name)


class _Loader(DataLoader):
    def __init__(self) -> None:
        super().__init__()
        # The variables of all the encrypted files that have been loaded.
        self.vaulted_names: set[str] = set()
        self._looked_at: set[str] = set()

    def load_from_file(self, file_name: str, *arguments: Any, **options: Any) -> Any:
        # Ansible would copy a role's variables at each use of the role, which is half the time of loading Kubespray.
        if not arguments and re.search(r"/(defaults|vars)/", str(file_name)):
            options["unsafe"] = True
        loaded = super().load_from_file(file_name, *arguments, **options)
        if isinstance(loaded, Mapping) and file_name not in self._looked_at:
            self._looked_at.add(file_name)
            if is_encrypted(self.path_dwim(os.fsdecode(file_name))):
                self.vaulted_names.update(map(str, loaded))
        return loaded


class _NoFacts(dict[str, Any]):
    def get(self, key: str, default: Any = None) -> Any:
        return {}


class Stage:
    """All that Ansible needs to load playbooks, and to say what a host's variables are."""

    def __init__(self, run: AnsibleRun, config: InstallerConfig) -> None:
        self._copy: InventoryCopy = run.inventory_at_start
        self._config = config
        self.loader = _Loader()
        self.loader.set_vault_secrets(run.vault_secrets)
        self.loader.set_basedir(run.basedir)
        self._manager = VariableManager(loader=self.loader)
        self.reset_inventory()
        self._manager._options_vars, self._manager._fact_cache = run.option_variables, _NoFacts()
        self._manager._nonpersistent_fact_cache = defaultdict(dict)
        self.extra_variables: TaskVars = run.extra_variables
        self._manager._extra_vars = dict(self.extra_variables)
        self.loading = {"variable_manager": self._manager, "loader": self.loader}
        self._templar = Templar(loader=self.loader, variables={})

    def reset_inventory(self) -> None:
        """Take the inventory back to how it was before any play added to it."""
        inventory = self._inventory = InventoryManager(self.loader, list(self._copy.sources), parse=False)
        for name, group in self._copy.groups.items():
            inventory.add_group(name)
            inventory.groups[name].vars, inventory.groups[name].priority = dict(group.variables), group.priority
        for name, variables in self._copy.hosts.items():
            inventory.add_host(name)
            inventory.hosts[name].vars = dict(variables)
        for name, group in self._copy.groups.items():
            for child in group.children:
                inventory.groups[name].add_child_group(inventory.groups[child])
        for name, group in self._copy.groups.items():
            for host in group.hosts:
                inventory.groups[name].add_host(inventory.hosts[host])
        inventory.reconcile_inventory()
        inventory._subset = self._copy.limit
        # By host: the variables that plays have added.
        self.additions: dict[str, str] = {}
        self._manager._inventory = inventory

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """Find roles and plugins where the installer's own run will, and keep Ansible's warnings about them quiet."""
        before = constants.DEFAULT_ROLES_PATH, AnsibleCollectionConfig.default_collection
        constants.DEFAULT_ROLES_PATH = [*self._config.roles_path, *before[0]]
        for kind, folders in self._config.plugin_paths.items():
            for folder in folders:
                getattr(plugins, f"{kind}_loader").add_directory(folder)
        try:
            with output_overheard():
                yield
        finally:
            constants.DEFAULT_ROLES_PATH, AnsibleCollectionConfig.default_collection = before

    def load(self, playbook: Path) -> list[Play]:
        AnsibleCollectionConfig.default_collection = _get_collection_name_from_path(str(playbook))
        plugins.add_all_plugin_dirs(str(playbook.parent))
        loaded = Playbook.load(str(playbook), **self.loading)
        return [Play(play, plain(play._included_path or loaded._basedir), self) for play in loaded.get_plays()]

    # The inventory.

    def groups(self) -> dict[str, list[str]]:
        return plain(self._inventory.get_groups_dict())

    def groups_of(self, host: str) -> list[str]:
        return sorted(plain(group.name) for group in self._inventory.get_host(host).get_groups() if group.name != "all")

    def groups_by_precedence(self, host: str) -> list[str]:
        groups = sort_groups(self._inventory.get_host(host).get_groups())
        return [plain(group.name) for group in groups if group.name != "all"]

    def of_group(self, name: str) -> TaskVars:
        """Return the variables that stand with a group in the inventory's own file."""
        return self._inventory.groups[name].vars

    def sets_itself(self, host: str, name: str) -> bool:
        """Tell whether a variable stands with the host in the inventory's own file."""
        return name in self._copy.hosts.get(host, ())

    def has_host(self, host: str) -> bool:
        """Tell whether the inventory has the host. The implicit localhost counts."""
        return host in self._inventory.hosts or host in constants.LOCALHOST

    def hosts_matching(self, pattern: Any, order: str | None = None) -> list[str]:
        return [plain(host.name) for host in self._inventory.get_hosts(pattern, order=order)]

    def add_host(self, host: str, groups: Sequence[str], parents: Sequence[str], variables: TaskVars) -> None:
        """Add a host, if it is new, to these groups. Call `reconcile` after the last."""
        if not self.has_host(host):
            self._inventory.add_host(host, "all")
        entry = self._inventory.get_host(host)
        if variables:
            entry.vars = {**entry.vars, **variables}
            self.additions[host] = self.additions.get(host, "") + repr(variables)
        for name in groups:
            group = self._inventory.groups[self._inventory.add_group(name)]
            for parent in parents:
                self._inventory.groups[self._inventory.add_group(parent)].add_child_group(group)
            group.add_host(entry)

    def reconcile(self) -> None:
        self._inventory.reconcile_inventory()

    # Variables and templates.

    def variables(self, play: Play | None = None, host: str | None = None, task: Task | None = None) -> TaskVars:
        """Return the unevaluated variables, without facts and without those of the task, its blocks and includes."""
        variables = self._manager.get_vars(
            play=play and play.source,
            host=host and self._inventory.get_host(host),
            task=task and _RoleOf(task.source),
            _hosts=[host],  # The walk knows the play's hosts, which Ansible would list at each call.
            _hosts_all=[host],
        )
        return {name: value for name, value in variables.items() if name not in ("vars", "environment", "groups")}

    def defaults(self, play: Play, task: Task) -> TaskVars:
        """Return the variables that a task would have if the operator had set none."""
        self._manager._extra_vars = {}
        try:
            return self.variables(play, None, task)
        finally:
            self._manager._extra_vars = dict(self.extra_variables)

    def find_file(self, task: Task, folder: str, name: str) -> str:
        """Return the path of a task's template, file or variables. Raises if there is none."""
        return plain(self.loader.path_dwim_relative_stack(task.search_path, folder, name))

    def load_yaml(self, path: str | Path) -> Any:
        return load_trusted(self.loader, path)

    def read_text(self, path: str) -> str:
        return bytes(self.loader._get_file_contents(path)[0]).decode("utf-8", "surrogateescape")

    def render(self, template: str) -> Any:
        self._templar.available_variables = {}  # A lookup may have left its own there.
        return self._templar.template(template)

    def is_true(self, expression: str, strict: bool) -> Any:
        """Evaluate a condition. From 2.19, a `strict` one must give a boolean."""
        if strict and HAS_LAZY_TEMPLATES:
            self._templar.available_variables = {}
            return self._templar.evaluate_conditional(trusted(expression))
        return self.render(trusted(f"{{% if {expression} %}}yes{{% else %}}no{{% endif %}}")) == "yes"

    def render_file(self, path: str, search_path: Sequence[str], syntax: Mapping[str, Any]) -> str:
        folders = [
            os.path.join(folder, inner)
            for folder in (*search_path, os.path.dirname(path))
            for inner in ("templates", "")
        ]
        text, options = trusted(self.read_text(path)), {"escape_backslashes": False, "overrides": dict(syntax)}
        if HAS_LAZY_TEMPLATES:
            templar = self._templar.copy_with_new_env(searchpath=folders, available_variables={})
            rendered = templar.template(text, **options)
            return "" if rendered is None else str(rendered)
        templar = self._templar.copy_with_new_env(
            environment_class=templating.AnsibleEnvironment, searchpath=folders, available_variables={}
        )
        return str(templar.do_template(text, **options))


@contextlib.contextmanager
def lookups_given(variables_for: Callable[[str], Mapping[str, Any]]) -> Iterator[None]:
    """Give each lookup these variables in place of the templar's. It raises, to keep a lookup from running."""
    real = plugins.lookup_loader.get

    def get(name: str, *arguments: Any, **options: Any) -> Any:
        given = variables_for(str(name))
        lookup = real(name, *arguments, **options)
        if lookup is not None:
            run = lookup.run
            lookup.run = lambda terms, variables=None, **keywords: run(terms, variables=given, **keywords)
        return lookup

    plugins.lookup_loader.get = get
    try:
        yield
    finally:
        plugins.lookup_loader.get = real
