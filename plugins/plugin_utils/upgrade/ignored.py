"""The inventory's variables that this release of Kubespray will not read as they are meant."""

from __future__ import annotations

import difflib
import fnmatch
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._ansible.ansible_private import plain
from .._base.errors import Unknown
from .._base.secrecy import holds_a_secret, safe_value
from .._base.versions import Version, parse_version
from .._checks.upgrade.conversions import CONVERSIONS, patch_list
from .._installers.kubespray.inputs import structural_key
from .._installers.kubespray.installer import RUN_TIME_GROUPS, Kubespray
from .._installers.kubespray.releases import at
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section
from . import facts
from .inventory import Inventory, is_on

GROUPS = (*RUN_TIME_GROUPS, "etcd")


@dataclass(frozen=True)
class Removed:
    """Its value is not kept: some are passwords."""

    name: str
    since: str
    successor: str = ""
    # The successor's value, where it can be worked out.
    converted: Any = None
    # The group for which to set it.
    group: str = ""
    # Whether the successor says the same already.
    superseded: bool = False
    fatal: bool = False
    # The add-on that it asks for, and that is gone as a whole.
    add_on: str = ""


@dataclass(frozen=True)
class Reshaped:
    name: str
    expected: str
    converted: Any
    fatal: bool


@dataclass(frozen=True)
class Unread:
    subject: str
    why: str
    fix: str


@dataclass(frozen=True)
class Ignored:
    # None where the release is not known.
    release: Version | None = None
    removed: list[Removed | Unknown] = field(default_factory=list)
    reshaped: list[Reshaped | Unknown] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)


# By variable: a host for each of its different values.
Holders = Mapping[str, Mapping[Hashable, str]]


def _holders(inventory: Inventory, hosts: Iterable[str], names: set[str]) -> Holders:
    found: dict[str, dict[Hashable, str]] = {}
    for host in hosts:
        given = inventory.given(host)
        for name in sorted(names & given.keys()):
            found.setdefault(name, {}).setdefault(structural_key(given[name]), host)
    return found


def _is_off(value: Any) -> bool:
    return not value or str(value).lower() in ("false", "no", "off")


def _may_be_secret(name: str, raw: Any, value: Any) -> bool:
    """What a template or a vault gave is not printed either."""
    return structural_key(raw) != structural_key(value) or holds_a_secret(name, value)


def _successor(inventory: Inventory, name: str, since: str, value: Any, host: str) -> Removed:
    rule = facts.data("variables")["renamed"].get(name)
    if rule is None:
        return Removed(name, since)
    stated = inventory.stated(rule["to"], host)
    present = None if stated is None or isinstance(stated, Unknown) else stated.value
    converted = None if rule.get("by_hand") else CONVERSIONS[rule["convert"]](value) if "convert" in rule else value
    superseded = present is not None and (not rule.get("fatal") or present == converted)
    if isinstance(present, list) and isinstance(converted, list) and "convert" in rule:
        prefixes = {it.get("prefix") for it in present if isinstance(it, dict)}
        converted = [it for it in converted if it["prefix"] not in prefixes]
        superseded = not converted
    if "convert" not in rule and _may_be_secret(name, inventory.given(host)[name], value):
        converted = None
    return Removed(
        name,
        since,
        rule["to"],
        safe_value(rule["to"], converted),
        rule.get("group", ""),
        superseded,
        bool(rule.get("fatal")),
    )


def _is_moot(inventory: Inventory, name: str, host: str) -> bool:
    """Tell whether a removed variable only configured something that is off, or that gets a finding as a whole."""

    def is_among(patterns: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns.split())

    data = facts.data("variables")
    if any(is_among(add_on["settings"]) for add_on in data["add_ons"].values()):
        return True
    switches = (inventory.get(switch, host) for switch, patterns in data["only_with"].items() if is_among(patterns))
    return any(not isinstance(switch, Unknown) and _is_off(switch.value) for switch in switches)


def _removed_plugin(inventory: Inventory, release: Version) -> Iterator[Removed]:
    plugin, defaults = inventory.value("kube_network_plugin"), inventory.installer.source.defaults
    for title, add_on in facts.data("variables")["add_ons"].items():
        is_gone = "plugin" in add_on and add_on["plugin"] == plugin and facts.version(add_on["since"]) <= release
        if is_gone and f"{plugin}_version" not in defaults:  # A fork may have kept it.
            yield Removed("kube_network_plugin", add_on["since"], add_on=title)


def _removed(inventory: Inventory, hosts: list[str], release: Version) -> Iterator[Removed | Unknown]:
    data, source = facts.data("variables"), inventory.installer.source
    since = {
        name: tag
        for tag, names in data["removed"].items()
        if facts.version(tag) <= release
        for name in names.split()
        # A fork may have kept it.
        if name not in source.defaults and facts.minor(release) not in data["asserted"].get(name, ())
    }
    yield from _removed_plugin(inventory, release)
    switches = {add_on["switch"]: title for title, add_on in data["add_ons"].items() if "switch" in add_on}
    for name, holders in _holders(inventory, hosts, set(since) - set(data["inert"].split())).items():
        for host in holders.values():
            if name not in switches and _is_moot(inventory, name, host):
                continue
            setting = inventory.get(name, host)
            if name in switches:
                if isinstance(setting, Unknown) or not _is_off(setting.value):
                    yield Removed(name, since[name], add_on=switches[name])
            elif isinstance(setting, Unknown):  # Whatever it would be, nothing reads it.
                yield Removed(name, since[name], data["renamed"].get(name, {}).get("to", ""))
            elif not (is_on(setting.value) if name in data["was_on"].split() else _is_off(setting.value)):
                yield _successor(inventory, name, since[name], setting.value, host)


def _misfit(form: str, value: Any) -> tuple[str, Any] | None:
    """What is expected, and the value in that form."""
    has_v = str(value).startswith("v")
    if form == "with_v" and parse_version(value) and not has_v:
        return "a version with a leading v", f"v{value}"
    if form == "without_v" and parse_version(value) and has_v:
        return "a version without a leading v", value[1:]
    if form == "list" and isinstance(value, str) and value:
        return "a list", [word.strip(" '\"") for word in value.strip("[]").split(",")]
    if form == "patch_list" and isinstance(value, dict) and value:
        return "a list of patches", patch_list(value)
    if form == "patch_folder" and isinstance(value, list):
        folders = {"source_dir": "{{ inventory_dir }}/patches", "dest_dir": "{{ kube_config_dir }}/patches"}
        return "a mapping that names a folder of patch files", {"enabled": bool(value), **folders}
    return None


def _reshaped(inventory: Inventory, hosts: list[str], release: Version) -> Iterator[Reshaped | Unknown]:
    rules = {name: rule for rule in facts.data("variables")["shapes"] for name in rule["names"].split()}
    for name, holders in _holders(inventory, hosts, set(rules)).items():
        for host in holders.values():
            setting, raw = inventory.get(name, host), inventory.given(host)[name]
            if isinstance(setting, Unknown) and not isinstance(raw, (dict, list)):
                yield setting
                continue
            # A mapping or a list shows its form even where a value inside cannot be resolved.
            value = plain(raw) if isinstance(setting, Unknown) else setting.value
            if misfit := _misfit(at(rules[name]["forms"], release), value):
                expected, converted = misfit
                yield Reshaped(name, expected, safe_value(name, converted), bool(rules[name].get("fatal")))


def _on_other_hosts(inventory: Inventory, hosts: list[str]) -> Iterator[Unread]:
    installer = inventory.installer
    owners = {str(name): host for host in reversed(hosts) for name in inventory.given(host)}
    for group, patterns in facts.data("variables")["read_by"].items():
        if group == "etcd" and (not installer.etcd or inventory.value("etcd_deployment_type") == "kubeadm"):
            group = "kube_control_plane"
        seen = {name for host in installer.run.group(group) for name in inventory.given(host)}
        expression = re.compile("|".join(map(fnmatch.translate, patterns.split())))
        for name in sorted(filter(expression.match, owners.keys() - seen)):
            why = f"it is set for {owners[name]}, but for no host of {group}, and only those read it"
            yield Unread(name, why, f"Move {name} to group_vars/{group}.yml or group_vars/all.")


def _outranked(inventory: Inventory) -> Iterator[Unread]:
    source, given = inventory.installer.source, inventory.given(inventory.first)
    for name in sorted(source.constants.keys() & given.keys()):
        if not inventory.installer.resolver.is_extra(name) and given[name] != source.constants[name]:
            why = f"{source.name} sets it in a role's vars, which outrank the inventory"
            yield Unread(name, why, f"Remove {name} from the inventory. If you need it, pass it with -e.")


def _orphan_files(inventory: Inventory) -> Iterator[Unread]:
    """Only names that were surely meant for one of Kubespray's groups: an inventory may share its group_vars."""
    given = inventory.given(inventory.first)
    sources = [Path(str(source)) for source in given.get("ansible_inventory_sources") or ()]
    legacy = {old: group for group, olds in RUN_TIME_GROUPS.items() for old in olds if old not in GROUPS}
    for folder in dict.fromkeys((source if source.is_dir() else source.parent) / "group_vars" for source in sources):
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            name = path.stem if path.suffix in (".yml", ".yaml", ".json") else path.name
            if name in GROUPS or "." in name or name in given.get("groups", ()):
                continue
            for meant in [legacy[name]] if name in legacy else difflib.get_close_matches(name, GROUPS, 1, 0.88):
                fix = f"Rename it to {path.name.replace(name, meant)}, or move its variables there."
                yield Unread(f"group_vars/{path.name}", f"the inventory has no group {name}", fix)


def _collect(collector: Collector) -> Ignored | str:
    """A text says why there is nothing to judge."""
    installer = collector.installer
    if not isinstance(installer, Kubespray):
        return "only Kubespray's variables are known"
    inventory = Inventory(installer)
    hosts = list(dict.fromkeys([*installer.control_plane, *installer.etcd, *installer.operation.nodes]))
    unread = [*_on_other_hosts(inventory, hosts), *_outranked(inventory), *_orphan_files(inventory)]
    if release := inventory.release:
        return Ignored(
            release, list(_removed(inventory, hosts, release)), list(_reshaped(inventory, hosts, release)), unread
        )
    data = facts.data("variables")
    removed = {name for names in data["removed"].values() for name in names.split()}
    shaped = {name for rule in data["shapes"] for name in rule["names"].split()}
    reason = "how it is read depends on the release. Set belay_kubespray_dir or belay_kubespray_version."
    return Ignored(
        None,
        [Unknown(reason, name) for name in _holders(inventory, hosts, removed)],
        [Unknown(reason, name) for name in _holders(inventory, hosts, shaped)],
        unread,
    )


IGNORED: Section[Ignored | str] = Section("upgrade_variables", _collect)
