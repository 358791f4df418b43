"""The value that a variable will really have in Kubespray's plays, found without side effects."""

from __future__ import annotations

import os
import re
from collections import ChainMap
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..._ansible.ansible_private import AnsibleRun, Variables, plain
from ..._ansible.lookups import LookupRefused, cause_of, harmless
from ..._base.crashes import note_read
from ..._base.errors import Undecided, Unknown
from ..._base.versions import Version
from .inputs import inputs_of, structural_key
from .source import Source

# What a `password` lookup gives here when its file does not exist yet.
NOT_YET_GENERATED = "belay-placeholder-for-a-password"


@dataclass(frozen=True)
class Variable:
    name: str
    value: Any
    # "extra vars", "inventory" or "default"
    origin: str
    # The file of the `password` lookup that it comes from.
    password_file: Path | None = None


class Unresolved(Undecided):
    """For readers of many variables, which give up at the first Unknown."""

    def __init__(self, unknown: Unknown) -> None:
        super().__init__(unknown.reason, unknown.subject)


def known_release(source: Source, why: str = "it depends on the release") -> Version:
    if source.release is None:
        raise Unresolved(Unknown(f"{why}. Set belay_kubespray_dir or belay_kubespray_version.", "Kubespray"))
    return source.release


class Resolver:
    """Evaluates a variable once for all hosts on which its inputs are the same."""

    def __init__(
        self, run: AnsibleRun, source: Source, inventory_of: Callable[[str], Variables], allowed_lookups: list[str]
    ) -> None:
        self._run, self._source, self._inventory_of = run, source, inventory_of
        self._allowed = allowed_lookups
        self._evaluated: dict[Hashable, Variable | Unknown] = {}
        # By host. It is called only if an operator's variable refers to a default route.
        self.gather_facts: Callable[[], Mapping[str, Mapping[str, Any]]] = dict

    def get(self, host: str, name: str, fallback: Any = None) -> Variable | Unknown:
        """`fallback` is for a variable that the release may not define at all."""
        variable = self._get(host, name, fallback)
        if isinstance(variable, Variable) and variable.origin != "default":
            note_read(name, variable.value)
        return variable

    def _get(self, host: str, name: str, fallback: Any) -> Variable | Unknown:
        variables = self.unevaluated(host)
        origin = "extra vars" if self.is_extra(name) else "inventory" if name in self.given(host) else "default"
        if name not in variables:
            if fallback is not None:
                return Variable(name, fallback, origin)
            advice = self._advice if self._source.release else " Set belay_kubespray_dir or belay_kubespray_version."
            return Unknown(f"{name} is not set, and its default is not known.{advice}")
        raw = variables[name]
        if raw is None or isinstance(raw, bool) or (isinstance(raw, str) and "{" not in raw):
            return Variable(name, plain(raw), origin)
        inputs = inputs_of(name, host, variables)
        facts = self._facts_for(host, inputs)
        key = (name, origin, frozenset(inputs.items()), structural_key(facts))
        if key not in self._evaluated:
            self._evaluated[key] = self._evaluate(host, name, origin, facts)
        return self._evaluated[key]

    def _facts_for(self, host: str, inputs: Mapping[str, Hashable]) -> dict[str, Any]:
        """Return the facts that Kubespray will have gathered by then, if an input needs them and none are cached."""
        given = self.given(host)
        if "ansible_default_ipv4" in given or not any("default_ipv" in str(inputs[it]) for it in inputs if it in given):
            return {}
        facts = dict(self.gather_facts().get(host, {}))
        return {"ansible_facts": facts, **{f"ansible_{name}": value for name, value in facts.items()}}

    def value(self, host: str, name: str, otherwise: Any) -> Any:
        variable = self.get(host, name, otherwise)
        return otherwise if isinstance(variable, Unknown) else variable.value

    def with_defaults(self, weakest: Variables) -> Resolver:
        source = replace(self._source, defaults={**weakest, **self._source.defaults})
        resolver = Resolver(self._run, source, self._inventory_of, self._allowed)
        resolver.gather_facts = self.gather_facts
        return resolver

    def unevaluated(self, host: str) -> Mapping[str, Any]:
        source = self._source
        return ChainMap(self._run.extra_variables, source.constants, self._inventory_of(host), source.defaults)

    def given(self, host: str) -> Variables:
        """What the inventory, cached facts and the extra vars hold, untemplated."""
        return self._inventory_of(host)

    def is_extra(self, name: str) -> bool:
        return name in self._run.extra_variables

    @property
    def _advice(self) -> str:
        return "" if self._source.checkout else " Set belay_kubespray_dir to have all of Kubespray's defaults read."

    def _evaluate(self, host: str, name: str, origin: str, facts: Variables) -> Variable | Unknown:
        source = self._source
        variables = {**source.defaults, **self.given(host), **facts, **source.constants, **self._run.extra_variables}
        password_files: list[Path] = []
        try:
            with harmless(self._allowed, {"password": lambda terms: _read_password(terms, variables, password_files)}):
                value = self._run.template(variables[name], variables)
        except LookupRefused as refused:
            return Unknown(f"{name} {refused}")
        except Exception as error:
            return Unknown(f"{name} cannot be resolved: {cause_of(error, self._advice)}")
        if re.search(r"\{\{.*\}\}", str(value)):  # Before 2.19, hostvars gives what it cannot resolve as it is.
            return Unknown(
                f"{name} cannot be resolved: it refers to another host's variable that cannot.{self._advice}"
            )
        return Variable(name, value, origin, password_files[-1] if password_files else None)


def _read_password(terms: list[Any], variables: Variables, files: list[Path]) -> list[Any]:
    name = re.sub(r"( +\w+=\S*)+$", "", str(terms[0]))
    files.append(Path(str(variables.get("playbook_dir", ".")), os.path.expanduser(name)))
    if not files[-1].is_file():
        return [NOT_YET_GENERATED]
    content = files[-1].read_bytes().rstrip().decode("utf-8", "surrogateescape")
    return [content.rpartition(" salt=")[0] or content]
