"""The one reader of an inventory's variables. It finds the value that a play will see, without side effects."""

from __future__ import annotations

import copy
import functools
import os
import re
from collections import ChainMap
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from .._ansible.ansible_private import AnsibleRun, TaskVars, plain
from .._ansible.lookups import LookupRefused, cause_of, harmless
from .._base.crashes import note_read
from .._base.errors import Unknown
from .._model.host import Routes
from .._model.variables import Origin, Variable, Variables

# What a `password` lookup gives here when its file does not exist yet.
NOT_YET_GENERATED = "belay-placeholder-for-a-password"
# A template that names one of these can read any variable of its host.
_INDIRECT = frozenset(("lookup", "query", "q", "vars"))
_SAME_FOR_ALL = frozenset(("groups", "hostvars"))


class InventoryVariables(Variables):
    """Evaluates a variable once for all hosts on which its inputs are the same."""

    # Follows a reason why a variable cannot be resolved.
    advice = ""

    def __init__(self, run: AnsibleRun, given_for: Callable[[str], TaskVars], first: str, lookups: list[str]) -> None:
        self._run, self._given_for, self.first, self._lookups = run, functools.cache(given_for), first, lookups
        self._evaluated: dict[Hashable, Variable | Unknown] = {}
        # What the installer's roles define: their defaults, and their vars, which outrank the inventory.
        self.defaults: TaskVars = {}
        self.constants: TaskVars = {}
        # By host. The installer will have gathered these by the time that it needs them.
        self.routes: Mapping[str, Routes | Unknown] = {}

    def with_defaults(self, weakest: TaskVars) -> InventoryVariables:
        """Return a reader that also has these variables, unless anything else defines them."""
        reader = copy.copy(self)
        reader.defaults = {**weakest, **self.defaults}
        return reader

    def given(self, host: str = "") -> TaskVars:
        return self._given_for(host or self.first)

    def unevaluated(self, host: str = "") -> Mapping[str, Any]:
        return ChainMap(self._run.extra_variables, self.constants, self.given(host), self.defaults)

    def inputs(self, name: str, host: str = "") -> dict[str, Hashable]:
        """Return the variable and all that it is made of, each with its structural key."""
        found: dict[str, Hashable] = {}
        unevaluated, pending = self.unevaluated(host), {name}
        while pending:
            each = pending.pop()
            if each in _INDIRECT:
                found[each] = host or self.first
            elif each not in found and each not in _SAME_FOR_ALL:
                found[each] = _shape(unevaluated[each], pending) if each in unevaluated else None
        return found

    def is_extra_var(self, name: str) -> bool:
        return name in self._run.extra_variables

    def refers_to_routes(self, host: str) -> bool:
        """Tell whether one of the operator's variables needs a default route, and no cached fact tells it."""
        given = self.given(host)
        own = (value for name, value in given.items() if name not in ("groups", "hostvars", "vars"))
        return "ansible_default_ipv4" not in given and any("default_ipv" in str(structural_key(value)) for value in own)

    def variable(self, name: str, host: str = "") -> Variable | Unknown:
        host = host or self.first
        unevaluated = self.unevaluated(host)
        origin = Origin.INVENTORY if name in self.given(host) else Origin.DEFAULT
        if self.is_extra_var(name):
            origin = Origin.EXTRA_VARS
        raw = unevaluated.get(name)
        # undef() is how a later release of Kubespray takes a default back.
        if name not in unevaluated or (isinstance(raw, str) and raw.replace(" ", "") == "{{undef()}}"):
            return self._undefined(name, host)
        if raw is None or isinstance(raw, bool) or (isinstance(raw, str) and "{" not in raw):
            variable: Variable | Unknown = Variable(name, plain(raw), origin)
        else:
            inputs = self.inputs(name, host)
            facts = self._facts_for(host, inputs)
            key = (name, origin, frozenset(inputs.items()), structural_key(facts))
            if key not in self._evaluated:
                self._evaluated[key] = self._evaluate(host, name, origin, facts)
            variable = self._evaluated[key]
        if isinstance(variable, Unknown):
            return variable
        if variable.is_set:
            note_read(name, variable.value)
            return variable
        return self._as_default(variable)

    def _undefined(self, name: str, host: str) -> Variable | Unknown:
        return Variable(name, None)

    def _as_default(self, variable: Variable) -> Variable:
        return variable

    def _facts_for(self, host: str, inputs: Mapping[str, Hashable]) -> TaskVars:
        """Return the facts on the default routes, if an input needs them and none are cached."""
        given, routes = self.given(host), self.routes.get(host)
        is_needed = any("default_ipv" in str(inputs[name]) for name in inputs if name in given)
        if "ansible_default_ipv4" in given or not is_needed or not isinstance(routes, Routes):
            return {}
        addresses = {"default_ipv4": routes.ipv4, "default_ipv6": routes.ipv6}
        facts = {name: {"address": address} for name, address in addresses.items() if address}
        return {"ansible_facts": facts, **{f"ansible_{name}": value for name, value in facts.items()}}

    def _evaluate(self, host: str, name: str, origin: Origin, facts: TaskVars) -> Variable | Unknown:
        variables = {**self.defaults, **self.given(host), **facts, **self.constants, **self._run.extra_variables}
        password_files: list[Path] = []
        try:
            with harmless(self._lookups, {"password": lambda terms: _read_password(terms, variables, password_files)}):
                value = self._run.template(variables[name], variables)
        except LookupRefused as refused:
            return Unknown(f"{name} {refused}", "inventory")
        except Exception as error:
            return Unknown(f"{name} cannot be resolved: {cause_of(error, self.advice)}", "inventory")
        if re.search(r"\{\{.*\}\}", str(value)):  # Before 2.19, hostvars gives what it cannot resolve as it is.
            reason = f"{name} cannot be resolved: it refers to another host's variable that cannot.{self.advice}"
            return Unknown(reason, "inventory")
        return Variable(name, value, origin, password_file=password_files[-1] if password_files else None)


def _read_password(terms: list[Any], variables: TaskVars, files: list[Path]) -> list[Any]:
    name = re.sub(r"( +\w+=\S*)+$", "", str(terms[0]))
    files.append(Path(str(variables.get("playbook_dir", ".")), os.path.expanduser(name)))
    if not files[-1].is_file():
        return [NOT_YET_GENERATED]
    content = files[-1].read_bytes().rstrip().decode("utf-8", "surrogateescape")
    return [content.rpartition(" salt=")[0] or content]


@functools.cache
def _names_in(text: str) -> frozenset[str]:
    if "{{" not in text and "{%" not in text:
        return frozenset()
    try:
        return frozenset(node.name for node in jinja2.Environment().parse(text).find_all(jinja2.nodes.Name))
    except jinja2.TemplateSyntaxError:
        return _INDIRECT


def _shape(value: Any, names: set[str]) -> Hashable:
    """Return a value's structural key, and add to `names` the variables that it names."""
    if isinstance(value, Mapping):
        return ("map", *((str(key), _shape(item, names)) for key, item in value.items()))
    if isinstance(value, (list, tuple)):
        return ("list", *(_shape(item, names) for item in value))
    if isinstance(value, str):
        names.update(_names_in(value))
        return value
    if value is None or isinstance(value, (int, float)):
        return ("scalar", repr(value))
    names.update(_INDIRECT)
    return ("closed", id(value))


def structural_key(value: Any) -> Hashable:
    """Return a key that is equal for equal unevaluated values. Nothing vaulted is opened."""
    return _shape(value, set())


def names_in(value: Any) -> set[str]:
    """Return the variables that the templates in a value name."""
    names: set[str] = set()
    _shape(value, names)
    return names
