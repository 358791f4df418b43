"""A loader, an inventory and a variable manager of the rehearsal's own, so that the run around it sees nothing of it.

Like ansible_private.py, this is private API, and the tests run it on each supported ansible-core.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ansible import constants
from ansible import template as templating
from ansible.inventory.helpers import sort_groups
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.playbook import Playbook
from ansible.plugins import loader as plugins
from ansible.template import Templar
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.collection_loader._collection_finder import _get_collection_name_from_path
from ansible.vars.manager import VariableManager

from .ansible_private import AnsibleRun, InventoryCopy, TaskVars, load_trusted, output_overheard, plain, trusted
from .installer_config import InstallerConfig
from .private_playbooks import HAS_LAZY_TEMPLATES, Play, Task, is_encrypted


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
