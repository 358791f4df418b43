"""The facts that `setup` would gather, from what a host has said of itself."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ansible.module_utils.facts.system.distribution import Distribution

from ..._base.bundled import bundled
from ..._kube.addresses import address_in
from ..._model.machine import os_release_fields
from .values import Gap, PartialDict

SYSTEMS = "_installers/rehearsal/systems.yml"
# The walk knows whether these have been gathered, since a host outside --limit fails a run by lacking them.
NETWORK_FACTS = (
    "ansible_default_ipv4",
    "ansible_default_ipv6",
    "ansible_all_ipv4_addresses",
    "ansible_all_ipv6_addresses",
)
# Variables with Ansible's prefix that `setup` never gives. Ansible fills in the first kind as a task starts.
_OF_CONNECTIONS = re.compile(
    r"ansible_(become|connection|host$|module_|password|pipelining|port$|private_key|shell_|ssh_(?!host_key)|timeout"
    r"|user$)"
)
_OTHER_SETTINGS = re.compile(
    r"ansible_(collection_name|config_file|delegated_|failed_|index_var|interpreter_|limit|loop|managed|parent_role"
    r"|python_interpreter|remote_tmp|role_name|runner|su_|sudo_)"
)


def stands_for_undefined(name: str, has_gathered: bool, is_in_task: bool) -> Gap | None:
    """Return a Gap if Ansible may define this variable, although the walk has no value for it."""
    if _OF_CONNECTIONS.match(name):
        return Gap(f"the connection's {name}", is_defined=False) if is_in_task else None
    if has_gathered and name.startswith("ansible_") and name not in NETWORK_FACTS and not _OTHER_SETTINGS.match(name):
        return Gap(f"the fact {name}", is_defined=False)
    return None


def _distribution(answer: Mapping[str, Any]) -> dict[str, Any]:
    # https://github.com/ansible/ansible/blob/v2.18.0/lib/ansible/module_utils/facts/system/distribution.py
    release = os_release_fields(answer["os_release"])
    system = bundled(SYSTEMS).get(release.get("ID", ""))
    if system is None or (system.get("unless_redhat_release") and answer.get("has_redhat_release", True)):
        return {}
    name, version = system["name"], release.get("VERSION_ID", "")
    facts: dict[str, Any] = {"distribution": name, "os_family": Distribution.OS_FAMILY.get(name, name)}
    major = version.partition(".")[0]
    if major:
        facts["distribution_major_version"] = major
        facts["distribution_version"] = version
    if name == "Debian" and answer["debian_version"].startswith(f"{major}."):
        facts["distribution_version"] = answer["debian_version"]
    # An empty name counts. Without any, Ansible goes on to other files, and the fact is not known.
    if "VERSION_CODENAME" in release:
        facts["distribution_release"] = release["VERSION_CODENAME"]
    elif in_brackets := re.search(r"\((\D+)\)", release.get("VERSION", "")):
        facts["distribution_release"] = in_brackets[1]
    managers = [manager for since, manager in system.get("package_managers", {}).items() if since <= _number(major)]
    if managers and managers[-1] and not answer["is_ostree"]:
        facts["pkg_mgr"] = managers[-1]
    return facts


def _number(major: str) -> int:
    return int(major) if major.isdigit() else 0


def names_of(hostname: str, answer: Mapping[str, Any]) -> dict[str, Any]:
    """The full name of a host that the run renames is only known once its resolver has been asked."""
    fqdn = hostname if answer.get("is_image") else answer.get("fqdn") if hostname == answer.get("hostname") else None
    return {"hostname": hostname.partition(".")[0], "nodename": hostname, "fqdn": fqdn or Gap("the fact ansible_fqdn")}


def _minimal(answer: Mapping[str, Any], hostname: str) -> dict[str, Any]:
    may_have_selinux = answer["has_selinux"] or not answer["machine"]
    selinux = PartialDict({}, Gap("the fact ansible_selinux")) if may_have_selinux else {"status": "disabled"}
    environment = {"PATH": Gap("the host's PATH"), **({"HOME": answer["home"]} if answer.get("home") else {})}
    facts = {
        **_distribution(answer),
        **(names_of(hostname, answer) if hostname else {}),
        "system": "Linux",
        **({"kernel": answer["kernel"], "architecture": answer["machine"]} if answer["machine"] else {}),
        "selinux": selinux,
        "env": PartialDict(environment, Gap("the host's environment", is_defined=False)),
    }
    return {**facts, "service_mgr": "systemd"} if answer["has_systemd"] else facts


def _network(answer: Mapping[str, Any], stated: Sequence[Any]) -> dict[str, Any]:
    """An image has the addresses that the inventory states."""
    facts: dict[str, Any] = {}
    addresses = list(filter(None, map(address_in, stated))) if answer["is_image"] else answer["addresses"]
    for family, is_ipv6 in (("ipv4", False), ("ipv6", True)):
        own = [one for one in addresses if (":" in one) == is_ipv6 and one != "::1" and not one.startswith("127.")]
        default = next(iter(own), None) if answer["is_image"] else answer[f"default_{family}"]
        rest = Gap(f"the fact ansible_default_{family}", is_defined=False)
        facts[f"all_{family}_addresses"] = own
        facts[f"default_{family}"] = PartialDict({"address": default}, rest) if default else {}
    return facts


def _is_asked(subset: str, asked: Sequence[str]) -> bool:
    if subset == "min":
        return "!min" not in asked
    if f"!{subset}" in asked or subset in asked:
        return subset in asked
    return "all" in asked or all(name.startswith("!") and name != "!all" for name in asked)


def gathered(
    answer: Mapping[str, Any], subsets: Sequence[str], filters: Sequence[str], hostname: str, stated: Sequence[Any]
) -> dict[str, Any]:
    """Return the facts that the walk can tell, by their names as variables. Any other is unknown from then on."""
    facts = {}
    if _is_asked("min", subsets):
        facts.update(_minimal(answer, hostname))
    if _is_asked("network", subsets):
        facts.update(_network(answer, stated))
    if _is_asked("hardware", subsets) and answer["memory"] is not None:
        facts.update(memtotal_mb=answer["memory"], swaptotal_mb=answer["swap"])
    patterns = [spelling for pattern in filters or ["*"] for spelling in (pattern, f"ansible_{pattern}")]
    named = {f"ansible_{name}": value for name, value in facts.items()}
    return {name: value for name, value in named.items() if any(fnmatch.fnmatch(name, one) for one in patterns)}
