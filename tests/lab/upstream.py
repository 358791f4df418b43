"""Upstream's clones, and a release of Kubespray whose variables, conditions and templates Ansible evaluates."""

from __future__ import annotations

import functools
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest
import yaml

from plugins.plugin_utils._ansible.ansible_private import trusted
from plugins.plugin_utils._base.bundled import bundled
from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.kubespray import releases
from plugins.plugin_utils._installers.kubespray.source import from_checkout
from plugins.plugin_utils._kube.kubeadm_config import PROGRAMS
from plugins.plugin_utils._kube.static_pod import extra_arguments
from tests.fake.ansible import FakeAnsible

TAGS = [str(tag) for tag in releases.tags()]
CONTROL_PLANE = "roles/kubernetes/control-plane"
HOSTS = {"cp1": {"ip": "192.0.2.11"}, "cp2": {"ip": "192.0.2.12"}, "w1": {"ip": "192.0.2.21"}}
GROUPS = {"kube_control_plane": ["cp1", "cp2"], "etcd": ["cp1"], "kube_node": ["w1"], "k8s_cluster": list(HOSTS)}
# What a real run has gathered or set by the time that it comes to the tasks that the tests look at.
FACTS = {
    "ansible_architecture": "x86_64",
    "ansible_distribution": "Debian",
    "ansible_os_family": "Debian",
    "apiserver_sans": ["kubernetes"],
    # Its default needs an Ansible before 2.19, which made a list of such a text.
    "ssl_ca_dirs": [],
    "fallback_ip": "192.0.2.11",
    "fallback_ips": {host: variables["ip"] for host, variables in HOSTS.items()},
}


def git(clone: Path, *arguments: str | Path) -> str:
    """Return what git prints. That is nothing for a file that a tag lacks, and for a search without a match."""
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, text=True).stdout


def some(tags: Iterable[str], *usual: str) -> list[Any]:
    """Return the tags as parameters, of which all but the usual ones are exhaustive."""
    return [pytest.param(tag, marks=() if tag in usual else pytest.mark.exhaustive) for tag in tags]


def around_changes(behaviour: str) -> list[str]:
    """Return the tags on both sides of each change of an entry of behaviour.yml, and the newest."""
    _oldest, *changes = bundled(releases.REVIEWED)["behaviour"][behaviour]
    sides = {TAGS[TAGS.index(change) - back] for change in changes for back in (0, 1)}
    return sorted({*sides, TAGS[-1]}, key=parse_version)


@functools.cache
def _parsed(content: bytes) -> Any:
    return yaml.load(content, Loader=yaml.CSafeLoader)


def load(path: Path) -> Any:
    """Parse a file, once for all tags that share it. Do not change the result."""
    return _parsed(path.read_bytes())


def merged(paths: Iterable[Path]) -> dict[str, Any]:
    return {name: value for path in sorted(paths) for name, value in (load(path) or {}).items()}


def _listed(conditions: Any) -> list[Any]:
    return conditions if isinstance(conditions, list) else [conditions]


def _without_blocks(tasks: list[dict], inherited: list[Any]) -> Iterator[dict]:
    for task in tasks:
        conditions = [*inherited, *_listed(task.get("when", []))]
        if "block" in task:
            yield from _without_blocks(task["block"], conditions)
        else:
            yield {**{key.removeprefix("ansible.builtin."): value for key, value in task.items()}, "when": conditions}


def _without_ipwrap(value: Any) -> Any:
    """Leave out a filter of ansible.utils, which is not installed. It changes only IPv6 addresses."""
    return re.sub(r"\| *(ansible\.utils\.)?ipwrap", "", value) if isinstance(value, str) else value


class Release:
    """An exported tag. Methods take the inventory's variables as keywords, and evaluate for the host `host`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._ansible = folder, FakeAnsible(GROUPS, HOSTS, {})
        source = from_checkout(folder, "a test", load)
        of_all_roles = (path for path in folder.glob("roles/**/defaults/**/*.y*ml") if "win_nodes" not in path.parts)
        self.defaults = {**merged(of_all_roles), **source.defaults, **source.constants}
        self._variables = trusted({name: _without_ipwrap(value) for name, value in self.defaults.items()})

    def evaluate(self, template: Any, host: str = "cp1", **given: Any) -> Any:
        variables = {**self._variables, **FACTS, **self._ansible.variables(host), **trusted(given)}
        return self._ansible.template(trusted(_without_ipwrap(template)), variables)

    def value(self, name: str, **given: Any) -> Any:
        return self.evaluate(f"{{{{ {name} }}}}", **given)

    def holds(self, conditions: Any, **given: Any) -> bool:
        return all(self.value(f"true if ({condition}) else false", **given) for condition in _listed(conditions))

    def render(self, path: str, **given: Any) -> str:
        return self.evaluate((self.folder / path).read_text(), **given)

    def tasks(self, files: str, module: str, about: str = "") -> list[dict]:
        """Return the tasks of a module that mention `about`, each with the conditions of its blocks."""
        paths = [path for path in sorted(self.folder.glob(files)) if about in path.read_text()]
        tasks = (task for path in paths for task in _without_blocks(load(path) or [], []))
        return [task for task in tasks if module in task and about in str(task)]

    def selected(self, files: str, module: str, about: str = "", **given: Any) -> list[Any]:
        """Return the evaluated arguments of those tasks that would run."""
        tasks = self.tasks(files, module, about)
        return [self.evaluate(task[module], **given) for task in tasks if self.holds(task["when"], **given)]

    def after_set_fact(self, files: str, names: Iterable[str], **given: Any) -> dict[str, Any]:
        """Return the given variables with what the tasks that set these facts make of them, in this order."""
        for name in names:
            for task in self.tasks(files, "set_fact", name):
                if name in task["set_fact"] and self.holds(task["when"], **given):
                    given[name] = self.evaluate(task["set_fact"][name], **{**given, **task.get("vars", {})})
        return given

    def arguments(self, **given: Any) -> dict[str, list[tuple[str, str]]]:
        """Render the newest template of kubeadm's configuration, and return each program's extraArgs in order."""
        template = max((self.folder / CONTROL_PLANE / "templates").glob("kubeadm-config.v1beta*")).read_text()
        programs = re.search(r"(?ms)^apiServer:\n.*?^(?=---)", template)[0]
        rendered = yaml.load(self.evaluate(programs, **given), yaml.CBaseLoader)
        return {program: extra_arguments(rendered[key]["extraArgs"]) for program, key in PROGRAMS.items()}
