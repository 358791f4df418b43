"""Applies the installer's rules for settings that need another."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..._base.errors import Undecided
from ..._model.check import Results, installer_steps, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable
from ..._model.run import Run
from ..._model.variables import Variables
from .common import error_if, hardening_check, setting


class _HostVariables:
    """Applies the tests and the fixes of a rule to one host's variables."""

    def __init__(self, variables: Variables, host: str) -> None:
        self._variables, self._host = variables, host

    def value(self, path: str) -> Any:
        name, _dot, key = path.partition(".")
        return self._variables.mapping(name, self._host).get(key) if key else self._variables.value(name, self._host)

    def words(self, given: str | list[str]) -> list[str]:
        """Return a list as it is, or the list that a variable of this name holds."""
        return given if isinstance(given, list) else self._variables.words(given, self._host)

    def holds(self, path: str, test: str, argument: Any) -> bool:
        if test == "is":  # By Jinja's idea of truth, as in Kubespray's templates.
            return bool(self.value(path)) == argument
        if test in ("like", "unlike"):
            value = self.value(path)
            return value is not None and bool(re.fullmatch(argument, str(value))) == (test == "like")
        shared = set(self.words(path)) & set(self.words(argument))
        return {"has": bool(shared), "shares_with": bool(shared), "lacks": not shared}[test]

    def evidence(self, path: str, test: str, argument: Any) -> str:
        if test == "is":
            return f"{path} is {'set' if argument else 'not set, or is false or empty'}"
        if test in ("like", "unlike"):
            return f"{path} is '{self.value(path)}'"
        if test == "lacks":
            return f"{path} lacks {' and '.join(argument)}"
        return f"{path} has {', '.join(word for word in self.words(path) if word in self.words(argument))}"

    def corrected(self, fix: Mapping[str, Any]) -> dict[str, Any]:
        values = dict(fix.get("set", {}))
        values.update({name: value for name, value in fix.get("unless_set", {}).items() if not self.value(name)})
        for name, added in fix.get("add", {}).items():
            values[name] = list(dict.fromkeys([*self.words(name), *added]))
        for name, removed in fix.get("remove", {}).items():
            values[name] = [word for word in self.words(name) if word not in self.words(removed)]
        return values


def _joins(cluster: Cluster, run: Run, host: str) -> bool:
    """Tell whether a host joins a cluster, and neither founds it nor is part of it."""
    if host == next(iter(cluster.control_plane)):
        return False
    read = cluster.read_hosts.get(host)
    if read is None:
        return not cluster.installed or host in run.operation.wiped
    return not read.kubelet.has_unit


def _violations(cluster: Cluster, run: Run, rule: Mapping[str, Any]) -> Results:
    on_nodes = rule["of"] == "kubelet"
    if not (on_nodes or run.configures_control_plane):
        return
    tests = [(path, *test) for path, own in rule["when"].items() for test in own.items()]
    fixes: dict[str, str] = {}  # Writing YAML for each of many hosts would be slow.
    for host in run.configured_kubelets if on_nodes else [""]:
        variables = _HostVariables(run.variables, host)
        if not all(variables.holds(*test) for test in tests) or not run.has_entry(rule):
            continue
        if rule.get("only_joining") and not _joins(cluster, run, host):
            continue
        evidence = [variables.evidence(*test) for test in tests if "extra_args." not in test[0]]
        breaks = rule.get("severity") != "warning"
        if breaks and not on_nodes and not run.applies_configuration:
            breaks = False
            evidence.append("this run leaves the static pods as they are; the next upgrade does not")
        values = variables.corrected(rule["fix"])
        if str(values) not in fixes:
            fixes[str(values)] = setting(rule["fix"].get("text", "Set"), values)
        yield Finding(error_if(breaks), host or tests[0][0], rule["message"], evidence, fixes[str(values)])


@hardening_check("hardening.prerequisite", "No setting is switched on without what it needs.", uses=[Part.HOSTS])
@rests_on(installer_steps)
def prerequisite(cluster: Cluster, run: Run) -> Results:
    if not run.tasks_are_known:
        raise NotApplicable("the rules are about Kubespray's variables")
    for rule in run.fact("prerequisites"):
        try:
            yield from _violations(cluster, run, rule)
        except Undecided as undecided:
            yield undecided.unknown
