"""Applies the rules of prerequisites.yml to a Kubespray inventory."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .._base.errors import Unknown
from .._installers.kubespray.variables import Unresolved
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section
from . import kubelets
from .facts import data
from .inventory import Inventory, collecting, inventory_of


@dataclass(frozen=True)
class Breach:
    rule: str
    subject: str
    message: str
    evidence: tuple[str, ...]
    advice: str
    # The variables that mend it.
    values: dict[str, Any]
    # Whether this run fails or breaks something by it.
    breaks: bool


class _View:
    """One host's variables."""

    def __init__(self, inventory: Inventory, host: str) -> None:
        self._inventory, self._host = inventory, host

    def value(self, path: str) -> Any:
        name, _dot, key = path.partition(".")
        return self._inventory.mapping(name, self._host).get(key) if key else self._inventory.get(name, self._host)

    def words(self, given: str | list[str]) -> list[str]:
        """A list, or the name of one."""
        return given if isinstance(given, list) else self._inventory.words(given, self._host)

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
        return f"{path} has {', '.join(it for it in self.words(path) if it in self.words(argument))}"

    def mended(self, fix: Mapping[str, Any]) -> dict[str, Any]:
        values = dict(fix.get("set", {}))
        values.update({name: value for name, value in fix.get("unless_set", {}).items() if not self.value(name)})
        for name, added in fix.get("add", {}).items():
            values[name] = list(dict.fromkeys([*self.words(name), *added]))
        for name, removed in fix.get("remove", {}).items():
            values[name] = [it for it in self.words(name) if it not in self.words(removed)]
        return values


def _breaches(collector: Collector, inventory: Inventory, rule: Mapping[str, Any]) -> Iterator[Breach]:
    on_nodes = rule["of"] == "kubelet"
    tests = [(path, *test) for path, own in rule["when"].items() for test in own.items()]
    for host in inventory.kubelets if on_nodes else [inventory.first] * inventory.configures_control_plane:
        view = _View(inventory, host)
        if not all(view.holds(*test) for test in tests) or not inventory.has(rule):
            continue
        if rule.get("only_joining") and not _joins(collector, inventory, host):
            continue
        subject = host if on_nodes else tests[0][0]
        evidence = tuple(view.evidence(*test) for test in tests if "extra_args." not in test[0])
        breaks = rule.get("severity") != "warning"
        if breaks and not on_nodes and not inventory.rebuilds_control_plane:
            breaks, evidence = (
                False,
                (*evidence, "this run leaves the static pods as they are; the next upgrade does not"),
            )
        advice, values = rule["fix"].get("text", "Set"), view.mended(rule["fix"])
        yield Breach(rule["name"], subject, rule["message"], evidence, advice, values, breaks)


def _joins(collector: Collector, inventory: Inventory, host: str) -> bool:
    if not collector.snapshot.installed:
        return host != inventory.first
    return collector.ask_hosts({host: [kubelets.REQUEST]})[host] == [None] if host != inventory.first else False


def _collect(collector: Collector) -> tuple[Breach | Unknown, ...] | str:
    inventory = inventory_of(collector)
    if inventory is None:
        return "the rules are about Kubespray's variables"
    found: list[Breach | Unknown] = []
    for rule in data("prerequisites")["rules"]:
        try:
            found.extend(_breaches(collector, inventory, rule))
        except Unresolved as error:
            found.append(error.unknown)
    return tuple(found)


PREREQUISITES: Section[tuple[Breach | Unknown, ...] | str] = Section(
    "prerequisites", collecting(_collect), kubelets.first_round
)
