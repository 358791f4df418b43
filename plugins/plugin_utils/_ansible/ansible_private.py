"""Every use of Ansible's private API. The tests run it on each supported ansible-core.

It all happens in the forked worker of one task, so no group or variable leaks into the installer's plays.
"""

from __future__ import annotations

import contextlib
import datetime
import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ansible import constants, context
from ansible import template as templating
from ansible.errors import AnsibleConnectionFailure
from ansible.module_utils import basic
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins import loader as plugins
from ansible.plugins.action import ActionBase
from ansible.template import Templar
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.display import Display

_trust_as_template = getattr(templating, "trust_as_template", None)  # ansible-core 2.19 and later

VAULT_HEADER = b"$ANSIBLE_VAULT"

TaskVars = dict[str, Any]
Lookup = Callable[[list[Any]], list[Any]]


def plain(value: Any) -> Any:
    """Return a value without Ansible's own types: vaulted text is decrypted, and nothing can be templated again."""
    if value is None or isinstance(value, bool) or type(value) is str:  # pylint: disable=unidiomatic-typecheck
        return value
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return [plain(item) for item in value]
    if isinstance(value, (int, float)):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    return "".join(list(str(value)))


def trusted(value: Any) -> Any:
    """Mark our own bundled defaults as templates. Never for text from a cluster."""
    if isinstance(value, dict):
        return {key: trusted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [trusted(item) for item in value]
    return _trust_as_template(value) if _trust_as_template and isinstance(value, str) else value


def exposing_setting(variables: Mapping[str, Any]) -> str | None:
    """Return the setting, if any, under which Ansible would print or keep what modules send and return."""
    if constants.DEFAULT_DEBUG:
        return "ANSIBLE_DEBUG"
    keeps = constants.config.get_config_value("DEFAULT_KEEP_REMOTE_FILES", variables=variables)
    return "ANSIBLE_KEEP_REMOTE_FILES" if keeps else None


def execute_quietly(action: ActionBase, module: str, arguments: dict[str, Any], variables: TaskVars) -> dict[str, Any]:
    """Run a module without its reply being printed at -vvv. `no_log` on the task would hide our findings too."""
    play_context = action._connection._play_context
    before, play_context.no_log = play_context.no_log, True
    try:
        return action._execute_module(module_name=module, module_args=arguments, task_vars=variables)
    finally:
        play_context.no_log = before


def run_in_shell(action: ActionBase, command: str, become: bool) -> str:
    """Run a command as the `raw` module would, and return its standard output."""
    return plain(action._low_level_execute_command(command, sudoable=become)["stdout"])


def interpreter_used(action: ActionBase) -> str:
    """Return the interpreter, configured or discovered, with which the action's last module was started."""
    return plain(action._used_interpreter or "").lstrip("#!")


def oldest_host_python() -> tuple[int, ...]:
    """Return the oldest Python on which this ansible-core runs modules."""
    # It is no version in the cores that still run on Python 2, and those serve every host that the collection does.
    return basic._PY_MIN if isinstance(basic._PY_MIN, tuple) else ()


def python_fallbacks(variables: Mapping[str, Any]) -> list[str]:
    """Return the interpreters that discovery looks for."""
    return plain(constants.config.get_config_value("INTERPRETER_PYTHON_FALLBACK", variables=variables))


def is_verbose() -> bool:
    """Tell whether Ansible prints or logs more than it does by default."""
    return bool(Display().verbosity or getattr(Display(), "log_verbosity", 0))  # The latter is new in 2.17.


class _Eavesdropper:
    """Stands in for the queue by which a worker has the main process print and log."""

    def __init__(self, queue: Any) -> None:
        self._queue = queue
        self.messages: list[str] = []

    def send_display(self, *arguments: Any, **options: Any) -> None:
        self.messages.append(repr((arguments, options)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._queue, name)


@contextlib.contextmanager
def output_overheard() -> Iterator[list[str] | None]:
    """Collect what Ansible would print or log, in place of showing it. Yield None if it cannot be overheard."""
    display = Display()
    queue = getattr(display, "_final_q", None)
    display._final_q = eavesdropper = _Eavesdropper(queue)
    try:
        display.display("", log_only=True)
        yield eavesdropper.messages or None
    finally:
        display._final_q = queue


class PrivateApiGone(Exception):
    """Something that the collection needs of Ansible is not where it was."""


class _Carrier(ActionBase):
    def run(self, tmp: Any = None, task_vars: Any = None) -> Any:
        raise NotImplementedError("only lends its connection")


class _StandInLookup:
    accept_args_markers = accept_lazy_markers = False

    def __init__(self, name: str, run: Lookup) -> None:
        self.ansible_name, self._run = name, run

    def run(self, terms: Iterable[Any], variables: Any = None, **options: Any) -> list[Any]:
        return self._run(plain(list(terms)))


@contextlib.contextmanager
def lookups_replaced(stand_in_for: Callable[[str], Lookup | None]) -> Iterator[None]:
    """Neither `disable_lookups` nor shadowing `lookup` keeps a lookup from running; this does."""
    real = plugins.lookup_loader.get

    def get(name: str, *arguments: Any, **options: Any) -> Any:
        stand_in = stand_in_for(str(name))
        return _StandInLookup(name, stand_in) if stand_in else real(name, *arguments, **options)

    plugins.lookup_loader.get = get
    try:
        yield
    finally:
        plugins.lookup_loader.get = real


def load_trusted(loader: Any, path: str | os.PathLike[str]) -> Any:
    """Load a playbook, tasks or variables, whose templates may be evaluated."""
    options = {"trusted_as_template": True} if _trust_as_template is not None else {}
    return loader.load_from_file(str(path), **options)


class GroupCopy(NamedTuple):
    variables: TaskVars
    priority: int
    children: list[str]
    # Without those of its children.
    hosts: list[str]


@dataclass(frozen=True)
class InventoryCopy:
    sources: list[str]
    groups: dict[str, GroupCopy]
    hosts: dict[str, TaskVars]
    limit: list[str] | None

    @classmethod
    def of(cls, inventory: Any) -> InventoryCopy:
        groups = {}
        for name, group in inventory.groups.items():
            children, own = [child.name for child in group.child_groups], [host.name for host in group.hosts]
            groups[name] = GroupCopy(group.vars, group.priority, children, own)
        hosts = {name: host.vars for name, host in inventory.hosts.items()}
        return cls(plain(inventory._sources), groups, hosts, inventory._subset)


class AnsibleRun:
    """The `ansible-playbook` run around one task."""

    def __init__(self, action: ActionBase) -> None:
        self._task, self._loader = action._task, action._loader
        self._manager = self._task.get_variable_manager()
        self._inventory = self._manager._inventory
        self.task_id: str = self._task._uuid
        self.check_mode = bool(self._task.check_mode)
        self.playbooks: list[str] = plain(context.CLIARGS.get("args") or [])
        self.forks: int = context.CLIARGS.get("forks") or constants.DEFAULT_FORKS
        self.extra_variables: TaskVars = self._manager.extra_vars
        self.basedir: str = self._loader.get_basedir()
        self.play_file: str = os.path.abspath(self._task.get_play().get_path().rpartition(":")[0])
        self.scratch_folder: str = constants.DEFAULT_LOCAL_TMP
        self.collection_paths: list[str] = list(AnsibleCollectionConfig.collection_paths)
        self.play_place: str = plain(self._task.get_play().get_path())
        # Before the guard adds the groups that the installer would.
        self.inventory_at_start = InventoryCopy.of(self._inventory)
        self.vault_secrets: list[Any] = self._loader._vault.secrets
        self.option_variables: TaskVars = self._manager._options_vars

    def facts_so_far(self, host: str) -> tuple[TaskVars, TaskVars, TaskVars]:
        """Return what earlier plays of this run have gathered, included and set for a host."""
        try:
            gathered = self._manager._fact_cache.get(host) or {}
        except KeyError:
            gathered = {}
        included, facts = self._manager._vars_cache, self._manager._nonpersistent_fact_cache
        return plain(gathered), dict(included.get(host, {})), plain(facts.get(host, {}))

    def group(self, name: str) -> list[str]:
        return plain(self._inventory.get_groups_dict().get(name, []))

    def hosts_within_limit(self) -> set[str]:
        return {plain(host.name) for host in self._inventory.get_hosts("all", ignore_restrictions=True)}

    def hosts_matching(self, pattern: str) -> list[str]:
        hosts = self._inventory.get_hosts(pattern, ignore_limits=True, ignore_restrictions=True)
        return [plain(host.name) for host in hosts]

    def add_to_group(self, name: str, hosts: Iterable[str]) -> None:
        self._inventory.add_group(name)
        for host in hosts:
            self._inventory.groups[name].add_host(self._inventory.get_host(host))
        self._inventory.reconcile_inventory()

    def variables(self, host: str, basedir: str | None = None, in_this_play: bool = True) -> TaskVars:
        """Return a host's variables, untemplated, as this task or a bare play sees them. `basedir` holds group_vars."""
        scope = {"play": self._task.get_play(), "task": self._task} if in_this_play else {}
        self._loader.set_basedir(basedir or self.basedir)
        try:
            return dict(self._manager.get_vars(host=self._inventory.get_host(host), **scope))
        finally:
            self._loader.set_basedir(self.basedir)

    def load_yaml(self, path: str | os.PathLike[str]) -> Any:
        return load_trusted(self._loader, path)

    def template(self, value: Any, variables: Mapping[str, Any]) -> Any:
        return plain(Templar(loader=self._loader, variables=dict(variables)).template(value))

    def vaulted_like(self, vaulted: bytes, plaintext: bytes) -> bytes:
        """Encrypt with the vault password that opens `vaulted`."""
        _old, vault_id, secret = self._loader._vault.decrypt_and_get_vault_id(vaulted)
        return self._loader._vault.encrypt(plaintext, secret, vault_id)

    @property
    def has_vault_password(self) -> bool:
        return bool(self._loader._vault.secrets)

    def vaulted(self, plaintext: bytes) -> bytes:
        """Encrypt with the first vault password of the run."""
        vault_id, secret = self._loader._vault.secrets[0]
        return self._loader._vault.encrypt(plaintext, secret, vault_id)

    def unvaulted(self, vaulted: bytes) -> bytes:
        return bytes(self._loader._vault.decrypt(vaulted))

    @contextlib.contextmanager
    def connected(self, host: str, variables: TaskVars) -> Iterator[ActionBase]:
        """Yield an action for any host of the inventory, with the connection that its variables describe."""
        # The action's own play context already has one host's address, user and passwords.
        of_the_play = getattr(multiprocessing.current_process(), "_play_context", None)
        if of_the_play is None:
            raise PrivateApiGone("the play's connection settings cannot be found, so no host can be reached")
        templar = Templar(loader=self._loader, variables=variables)
        self._task.delegate_to = None
        play_context = of_the_play.set_task_and_variable_override(self._task, variables, templar)
        play_context.post_validate(getattr(templar, "_engine", templar))
        play_context.remote_addr = play_context.remote_addr or self._inventory.get_host(host).address
        play_context.no_log = True
        connection = self._connection(play_context, variables, templar)
        carrier = _Carrier(self._task, connection, play_context, self._loader, templar, plugins)
        try:
            yield carrier
        except AnsibleConnectionFailure as failure:
            if "censored due to no log" in str(failure):  # A command with nothing to hide gets SSH's own reason.
                play_context.no_log = False
                connection.exec_command("true", sudoable=False)
            raise
        finally:
            carrier.cleanup()
            connection.close()

    def _connection(self, play_context: Any, variables: TaskVars, templar: Any) -> Any:
        def setting(name: str, default: Any) -> Any:
            return default if variables.get(name) is None else templar.template(variables[name])

        play_context.connection = setting("ansible_connection", self._task.connection)
        connection = _connection_plugin(play_context.connection, play_context, new_stdin=None, task_uuid=self.task_id)
        if connection is None:
            raise LookupError(f"the connection plugin {play_context.connection} was not found")
        configured = [("connection", connection), ("shell", connection._shell)]
        if boolean(setting("ansible_become", self._task.become) or False):
            method = setting("ansible_become_method", self._task.become_method)
            become = plugins.become_loader.get(method)
            if become is None:
                raise LookupError(f"the become plugin {method} was not found")
            connection.set_become_plugin(become)
            play_context.set_become_plugin(become.name)
            configured.append(("become", become))
        keywords = {**self._task.dump_attrs(), "timeout": play_context.timeout}
        keywords.pop("retries", None)
        keywords.update({name: value for name in ("password", "become_pass") if (value := getattr(play_context, name))})
        for kind, plugin in configured:
            names = constants.config.get_plugin_vars(kind, plugin._load_name)
            options = {name: templar.template(variables[name]) for name in names if name in variables}
            plugin.set_options(task_keys=keywords, var_options=options)
        return connection


def _connection_plugin(name: str, *arguments: Any, **options: Any) -> Any:
    """Load a connection plugin as Ansible itself would.

    Mitogen replaces this method on the loader. Its connections take their address from the task's own host.
    """
    loader = plugins.connection_loader
    return type(loader).get_with_context(loader, name, *arguments, **options).object


def connection_name(action: ActionBase) -> str:
    return str(action._connection._load_name)


def ssh_setting(name: str, variables: Mapping[str, Any]) -> Any:
    """Return an option of the ssh connection plugin, from these variables, the environment or ansible.cfg."""
    _connection_plugin("ssh", class_only=True)
    return constants.config.get_config_value(name, plugin_type="connection", plugin_name="ssh", variables=variables)


def command_line_option(name: str) -> Any:
    return context.CLIARGS.get(name)
