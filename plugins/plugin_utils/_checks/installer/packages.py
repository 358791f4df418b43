"""Packages that the installer's tasks ask for, and that a host cannot install."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import replace

from ..._analysis.configuration.host_files import answer_of
from ..._analysis.task_needs import installed_by, needed_packages
from ..._base.bundled import bundled
from ..._base.errors import Unknown
from ..._model.answers import FACTS
from ..._model.check import PREFLIGHT, Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.machine import System, os_release_fields
from ..._model.rehearsal import PACKAGE_MODULES
from ..._model.run import Run

TABLE = "_checks/installer/packages.yml"


def _family(system: System) -> str | None:
    return next(filter(None, map(bundled(TABLE)["families"].get, (system.id, *system.id_like))), None)


def _lacking(system: System) -> dict[str, str | None]:
    """Return the names that it does not have, each with the one to use instead, if there is one."""
    table = bundled(TABLE)
    lacking = dict(table["foreign"].get(_family(system), {}))
    for name, entry in table["dropped"].items():
        since = entry["since"].get(system.id)
        if since and system.major.isdigit() and int(system.major) >= since:
            lacking[name] = entry.get("instead")
    return lacking


def _systems(cluster: Cluster) -> Iterator[tuple[str, System]]:
    """Yield each host with the system that the rehearsal took it for. installer.task_fails reports the others."""
    for host, answers in {}.items() if isinstance(cluster.answers, Unknown) else cluster.answers.items():
        if not isinstance(answers, Unknown) and (text := answers.get(FACTS, {}).get("os_release")):
            fields = os_release_fields(text)
            like = tuple(fields.get("ID_LIKE", "").split())
            system = System(fields.get("ID", ""), like, fields.get("VERSION_ID", ""), fields.get("PRETTY_NAME", ""))
            yield host, replace(system, is_ostree=bool(answers[FACTS].get("is_ostree")))


def _on_ostree(host: str, run: Run) -> Iterator[Finding]:
    """There, Ansible hands `package` to a module for containers, which refuses its arguments whatever is installed.

    https://github.com/ansible/ansible/blob/v2.18.0/lib/ansible/module_utils/facts/system/pkg_mgr.py
    """
    if any(run.variables.is_set(name, host) for name in ("ansible_package_use", "ansible_pkg_mgr")):
        return
    for call in run.rehearsal.calls_on(host, "package"):
        if not (call.doubt or call.may_fail) and call.argument("use", otherwise="auto") == "auto":
            yield Finding(
                Severity.ERROR,
                host,
                "A task will fail: it manages packages with Ansible's module `package`, which fails under OSTree.",
                [f"the task is at {call.place}", *(f"the run gets there since {one}" for one in call.switches())],
                "Switch off what leads to the task, or use a release of the installer that leaves it out there.",
            )


@check(
    "installer.package_missing",
    "The run installs no package that the host's distribution is known to lack.",
    uses=[Part.ANSWERS],
    stages=PREFLIGHT,
    softened_for=("remove_node", "recover"),
)
def package_missing(cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal
    for host, system in _systems(cluster):
        yield from _on_ostree(host, run) if system.is_ostree and _family(system) == "rpm" else ()
        lacking = _lacking(system)
        for call in rehearsal.calls_on(host, *PACKAGE_MODULES):
            for name in (name for name in installed_by(call) if name in lacking and not call.doubt):
                settings = [*call.settings("name", "pkg"), *call.switches()]
                instead = f"There, it is {lacking[name]}. " if lacking[name] else ""
                yield Finding(
                    Severity.WARNING,
                    host,
                    f"The run installs the package {name}, which {system} does not have. It fails there, unless the "
                    "package is left from an earlier release or comes from a repository of your own.",
                    [*map(str, settings), f"the task is at {call.place}"],
                    f"{instead}Change the variable that asks for it, or use a release of the installer that knows "
                    "this distribution.",
                )


@check(
    "installer.package_conflict",
    "No installed package excludes one that the run installs.",
    uses=[Part.ANSWERS],
    stages=PREFLIGHT,
)
def package_conflict(cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal
    for host, _system in _systems(cluster):
        calls = rehearsal.calls_on(host)
        for need in (need for need in needed_packages(rehearsal, host) if not need.call.doubt):
            answer = answer_of(cluster, host, need.question)
            installed = None if isinstance(answer, Unknown) else answer["installed"]
            # A task that names it, up to this one, may remove it.
            if installed and not any(installed in str(one.arguments) for one in calls[: calls.index(need.call) + 1]):
                yield Finding(
                    Severity.WARNING,
                    host,
                    f"The run installs the package {need.name}, which {installed} excludes. dnf refuses that, unless "
                    "the new package replaces the other.",
                    [f"{installed} is installed, and conflicts with {need.name}", f"the task is at {need.call.place}"],
                    f"Exchange them before the run:\n  dnf swap {shlex.quote(installed)} {need.name}",
                )
