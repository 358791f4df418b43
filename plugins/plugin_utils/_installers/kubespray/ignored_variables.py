"""The inventory's variables that this release of Kubespray will not read as they are meant."""

from __future__ import annotations

import difflib
import fnmatch
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..._ansible.ansible_private import AnsibleRun, plain
from ..._base.bundled import at
from ..._base.errors import Unknown, attempted
from ..._base.secrecy import holds_a_secret, safe_value
from ..._base.text import unique
from ..._base.versions import Version, known_version, parse_version
from ..._model.planned import IgnoredVariables, RemovedVariable, ReshapedVariable, UnreadVariable
from ..._model.run import NAME_THE_RELEASE
from ..._model.variables import is_on
from ..variables import structural_key
from .releases import kubespray_fact
from .variables import RUN_TIME_GROUPS, KubesprayVariables

GROUPS = (*RUN_TIME_GROUPS, "etcd")
_PATCH_FILE = re.compile(
    r"(kube-apiserver|kube-controller-manager|kube-scheduler|etcd|kubeletconfiguration|corednsdeployment)"
    r"[^+]*?(?:\+(strategic|merge|json))?\.(?:yaml|json)"
)


def _hosts_by_value(variables: KubesprayVariables, hosts: list[str], names: set[str]) -> dict[str, dict[Any, str]]:
    """Return, for each of these variables that is set, one host for each of its different values."""
    found: dict[str, dict[Any, str]] = {}
    for host in hosts:
        given = variables.given(host)
        for name in sorted(names & given.keys()):
            found.setdefault(name, {}).setdefault(structural_key(given[name]), host)
    return found


def _is_off(value: Any) -> bool:
    return not value or str(value).lower() in ("false", "no", "off")


def _successor(variables: KubesprayVariables, name: str, since: str, value: Any, host: str) -> RemovedVariable:
    rule = kubespray_fact("renamed").get(name)
    if rule is None:
        return RemovedVariable(name, since)
    present = variables.value_or(rule["to"], host=host) if variables.is_set(rule["to"], host) else None
    converted = None if rule.get("by_hand") else CONVERSIONS[rule["convert"]](value) if "convert" in rule else value
    superseded = present is not None and (not rule.get("fatal") or present == converted)
    if isinstance(present, list) and isinstance(converted, list) and "convert" in rule:
        prefixes = {entry.get("prefix") for entry in present if isinstance(entry, dict)}
        converted = [entry for entry in converted if entry["prefix"] not in prefixes]
        superseded = not converted
    # What a template or a vault gave is not printed, since it may be a secret.
    is_literal = structural_key(variables.given(host)[name]) == structural_key(value)
    if "convert" not in rule and (not is_literal or holds_a_secret(name, value)):
        converted = None
    shown, is_fatal = safe_value(rule["to"], converted), bool(rule.get("fatal"))
    return RemovedVariable(name, since, rule["to"], shown, rule.get("group", ""), superseded, is_fatal)


def _is_moot(variables: KubesprayVariables, name: str, host: str) -> bool:
    """Tell whether a removed variable only configured something that is off, or that gets a finding as a whole."""

    def is_among(patterns: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns.split())

    if any(is_among(add_on["settings"]) for add_on in kubespray_fact("removed_add_ons").values()):
        return True
    switches = [switch for switch, patterns in kubespray_fact("only_with").items() if is_among(patterns)]
    values = (attempted(variables.value, switch, host) for switch in switches)
    return any(not isinstance(value, Unknown) and _is_off(value) for value in values)


def _removed_plugin(variables: KubesprayVariables, release: Version) -> Iterator[RemovedVariable]:
    plugin = variables.value_or("kube_network_plugin")
    for title, add_on in kubespray_fact("removed_add_ons").items():
        is_gone = "plugin" in add_on and add_on["plugin"] == plugin and known_version(add_on["since"]) <= release
        if is_gone and not variables.is_defined_by_release(f"{plugin}_version"):  # A fork may have kept it.
            yield RemovedVariable("kube_network_plugin", add_on["since"], add_on=title)


def _removed(variables: KubesprayVariables, hosts: list[str], release: Version) -> Iterator[RemovedVariable | Unknown]:
    since = {
        name: tag
        for tag, names in kubespray_fact("removed").items()
        if known_version(tag) <= release
        for name in names.split()
        # A fork may have kept it.
        if not variables.is_defined_by_release(name) and release.series not in kubespray_fact("asserted").get(name, ())
    }
    yield from _removed_plugin(variables, release)
    add_ons = kubespray_fact("removed_add_ons")
    switches = {add_on["switch"]: title for title, add_on in add_ons.items() if "switch" in add_on}
    was_on = kubespray_fact("was_on").split()
    for name, by_value in _hosts_by_value(variables, hosts, set(since) - set(kubespray_fact("inert").split())).items():
        for host in by_value.values():
            if name not in switches and _is_moot(variables, name, host):
                continue
            setting = variables.variable(name, host)
            if name in switches:
                if isinstance(setting, Unknown) or not _is_off(setting.value):
                    yield RemovedVariable(name, since[name], add_on=switches[name])
            elif isinstance(setting, Unknown):  # Whatever it would be, nothing reads it.
                yield RemovedVariable(name, since[name], kubespray_fact("renamed").get(name, {}).get("to", ""))
            elif not (is_on(setting.value) if name in was_on else _is_off(setting.value)):
                yield _successor(variables, name, since[name], setting.value, host)


def _misfit(form: str, value: Any) -> tuple[str, Any] | None:
    """Return what is expected and the value in that form, or None if the value has that form already."""
    has_v = str(value).startswith("v")
    if form == "with_v" and parse_version(value) and not has_v:
        return "a version with a leading v", f"v{value}"
    if form == "without_v" and parse_version(value) and has_v:
        return "a version without a leading v", value[1:]
    if form == "list" and isinstance(value, str) and value:
        return "a list", [word.strip(" '\"") for word in value.strip("[]").split(",")]
    if form == "patch_list" and isinstance(value, dict) and value:
        return "a list of patches", _patch_list(value)
    if form == "patch_folder" and isinstance(value, list):
        folders = {"source_dir": "{{ inventory_dir }}/patches", "dest_dir": "{{ kube_config_dir }}/patches"}
        return "a mapping that names a folder of patch files", {"enabled": bool(value), **folders}
    return None


def _reshaped(
    variables: KubesprayVariables, hosts: list[str], release: Version
) -> Iterator[ReshapedVariable | Unknown]:
    rules = {name: rule for rule in kubespray_fact("shapes") for name in rule["names"].split()}
    for name, by_value in _hosts_by_value(variables, hosts, set(rules)).items():
        for host in by_value.values():
            setting, raw = variables.variable(name, host), variables.given(host)[name]
            if isinstance(setting, Unknown) and not isinstance(raw, (dict, list)):
                yield setting
                continue
            # A mapping or a list shows its form even where a value inside cannot be resolved.
            value = plain(raw) if isinstance(setting, Unknown) else setting.value
            if misfit := _misfit(at(rules[name]["forms"], release), value):
                expected, converted = misfit
                yield ReshapedVariable(name, expected, safe_value(name, converted), bool(rules[name].get("fatal")))


def _on_other_hosts(variables: KubesprayVariables, hosts: list[str], run: AnsibleRun) -> Iterator[UnreadVariable]:
    owners = {str(name): host for host in reversed(hosts) for name in variables.given(host)}
    for group, patterns in kubespray_fact("read_by").items():
        if group == "etcd" and (not run.group("etcd") or variables.value_or("etcd_deployment_type") == "kubeadm"):
            group = "kube_control_plane"
        read = {name for host in run.group(group) for name in variables.given(host)}
        expression = re.compile("|".join(map(fnmatch.translate, patterns.split())))
        for name in sorted(filter(expression.match, owners.keys() - read)):
            yield UnreadVariable(name, group, owners[name])


def _outranked(variables: KubesprayVariables) -> Iterator[UnreadVariable]:
    given = variables.given()
    for name in sorted(variables.constants.keys() & given.keys()):
        if not variables.is_extra_var(name) and given[name] != variables.constants[name]:
            yield UnreadVariable(name, set_for=variables.first)


def _orphan_files(variables: KubesprayVariables) -> Iterator[UnreadVariable]:
    """Yield only files that were surely meant for one of Kubespray's groups: an inventory may share its group_vars."""
    given = variables.given()
    sources = [Path(str(source)) for source in given.get("ansible_inventory_sources") or ()]
    legacy = {old: group for group, olds in RUN_TIME_GROUPS.items() for old in olds if old not in GROUPS}
    for folder in unique((source if source.is_dir() else source.parent) / "group_vars" for source in sources):
        for path in sorted(folder.glob("*")):
            name = path.stem if path.suffix in (".yml", ".yaml", ".json") else path.name
            if name in GROUPS or "." in name or name in given.get("groups", ()):
                continue
            if meant := [legacy[name]] if name in legacy else difflib.get_close_matches(name, GROUPS, 1, 0.88):
                yield UnreadVariable(f"group_vars/{path.name}", meant[0])


def find_ignored(
    variables: KubesprayVariables, hosts: list[str], release: Version | None, run: AnsibleRun
) -> IgnoredVariables:
    unread = [*_on_other_hosts(variables, hosts, run), *_outranked(variables), *_orphan_files(variables)]
    if release:
        removed, reshaped = _removed(variables, hosts, release), _reshaped(variables, hosts, release)
        return IgnoredVariables(list(removed), list(reshaped), unread)
    dropped = {name for names in kubespray_fact("removed").values() for name in names.split()}
    shaped = {name for rule in kubespray_fact("shapes") for name in rule["names"].split()}
    reason = f"how it is read depends on the release. {NAME_THE_RELEASE}"
    return IgnoredVariables(
        [Unknown(reason, name) for name in _hosts_by_value(variables, hosts, dropped)],
        [Unknown(reason, name) for name in _hosts_by_value(variables, hosts, shaped)],
        unread,
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _mirrors(registries: Any, insecure: bool) -> list[dict[str, Any]] | None:
    if not isinstance(registries, dict):
        return None

    def mirror(url: Any) -> dict[str, Any]:
        host = re.sub(r"//[^/]*@", "//USER:PASSWORD@", str(url))  # A report must not show a password.
        return {"host": host, "capabilities": ["pull", "resolve"], "skip_verify": insecure}

    return [{"prefix": prefix, "mirrors": list(map(mirror, _listed(urls)))} for prefix, urls in registries.items()]


def _patch_list(old: Mapping[str, Any]) -> list[dict[str, str]]:
    """Return kubeadm_patches as a list that looks the files up. They are not quoted: a patch may hold a secret."""
    patches = []
    for path in sorted(Path(str(old.get("source_dir"))).glob("*")):
        if old.get("enabled") and (match := _PATCH_FILE.fullmatch(path.name)):
            content = f"{{{{ lookup('file', {str(path)!r}) | from_yaml }}}}"
            patches.append({"target": match.group(1), "type": match.group(2) or "strategic", "patch": content})
    return patches


# Each gives None for a value that it does not understand.
CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "address_pool": lambda ranges: {
        "address_pools": {"primary": {"ip_range": _listed(ranges), "auto_assign": True}},
        "layer2": ["primary"],
    },
    "channel": lambda _on: "experimental",
    "etcd_type": lambda _on: "kubeadm",
    "insecure_mirrors": lambda registries: _mirrors(registries, insecure=True),
    "mirrors": lambda registries: _mirrors(registries, insecure=False),
}
