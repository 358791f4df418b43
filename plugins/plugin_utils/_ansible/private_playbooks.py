"""Ansible's own plays, blocks and tasks, for a run that is only rehearsed.

Like ansible_private.py, this is private API, and the tests run it on each supported ansible-core.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ansible import template as templating
from ansible.playbook.block import Block as AnsibleBlock
from ansible.playbook.helpers import load_list_of_blocks
from ansible.playbook.role_include import IncludeRole
from ansible.playbook.task_include import TaskInclude
from ansible.utils.unsafe_proxy import wrap_var

from .._model.rehearsal import RoleUse
from .ansible_private import VAULT_HEADER, TaskVars, load_trusted, plain

if TYPE_CHECKING:
    from .private_stage import Stage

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
    return Path(path).read_bytes().startswith(VAULT_HEADER)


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
        included = self.source.roles[len(self._static_roles) :]
        return sum(getattr(role, "public", None) is not False for role in included)  # An import can leave it None.
