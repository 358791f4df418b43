"""The plan: the difference between a Run and a Cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

from ..._base.crashes import isolated
from ..._base.errors import Undecided, Unknown
from ..._model.cluster import Cluster, Part
from ..._model.finding import NotApplicable
from ..._model.plan import NotApplied, NotPredicted, Plan, PlannedChange
from ..._model.rehearsal import Rehearsal
from ..._model.run import Run
from . import disruptions, programs
from .files import file_changes

PARTS = (
    Part.ANSWERS,
    Part.CONTROL_PLANE,
    Part.HOSTS,
    Part.CERTIFICATES,
    Part.CONFIG_MAPS,
    Part.NODES,
    Part.ETCD_MEMBERS,
    Part.PODS,
)
_Entry = TypeVar("_Entry", PlannedChange, NotApplied, NotPredicted)


def _merged(entries: Iterable[_Entry]) -> list[_Entry]:
    """Let what is the same on many hosts stand once."""
    hosts: dict[_Entry, dict[str, None]] = {}
    for entry in entries:
        hosts.setdefault(replace(entry, hosts=()), {}).update(dict.fromkeys(entry.hosts))
    return [replace(entry, hosts=tuple(names)) for entry, names in hosts.items()]


class _Entries:
    def __init__(self, hosts: tuple[str, ...]) -> None:
        self._hosts = hosts
        self._found: list[Any] = []

    def add(self, what: str, find: Callable[..., Iterable[Any]], *arguments: Any) -> None:
        """A crash costs only this part of the plan."""
        found = isolated(f"planning {what}", lambda: list(find(*arguments)))
        self._found += [NotPredicted(what, self._hosts, found.reason)] if isinstance(found, Unknown) else found

    def of(self, kind: type[_Entry]) -> list[_Entry]:
        return [entry for entry in self._found if isinstance(entry, kind)]


def _rehearsal(run: Run) -> tuple[Rehearsal | None, str]:
    """Return the rehearsal, or why there is none."""
    try:
        return run.rehearsal, ""
    except (NotApplicable, Undecided) as reason:
        return None, str(reason).removesuffix(".")


def _not_predicted(entries: _Entries, changes: list[PlannedChange]) -> list[NotPredicted]:
    """Keep one entry for each target on a host, and none for a restart that happens anyway."""
    certain = {(f"a restart of {one.target}", host) for one in changes if one.kind == "restart" for host in one.hosts}
    first: dict[tuple[str, tuple[str, ...]], NotPredicted] = {}
    for entry in sorted(entries.of(NotPredicted), key=lambda entry: entry.is_routine):
        if not any((entry.target, host) in certain for host in entry.hosts):
            first.setdefault((entry.target, entry.hosts), entry)
    return _merged(first.values())


def plan_of(cluster: Cluster, run: Run) -> Plan:
    if cluster.is_openshift:
        return Plan(
            limit="There is no plan for OpenShift 3, since the steps of openshift-ansible are not known.", exists=False
        )
    entries, (rehearsal, lack) = _Entries(run.hosts), _rehearsal(run)
    entries.add(
        "the hosts", lambda: (NotPredicted("its static pods", (gap.subject,), gap.reason) for gap in cluster.unread)
    )
    if run.purpose != "reset":
        entries.add("the versions", programs.version_changes, cluster, run)
        entries.add("the flags", programs.recorded_flags, cluster, run)
    if rehearsal:
        for host in rehearsal.groups:
            entries.add(f"the files of {host}", file_changes, cluster, rehearsal, host)
        entries.add("the flags", programs.rehearsed_flags, cluster, run, rehearsal)
        entries.add("the certificates", programs.certificate_changes, cluster, run, rehearsal)
        entries.add("the restarts", disruptions.restarts, cluster, run, rehearsal, entries.of(PlannedChange))
    elif run.tasks_are_known:
        entries.add("the files", lambda: [NotPredicted("files, flags and restarts", run.hosts, lack)])
    entries.add("the restarts of static pods", disruptions.rebuilt_pods, cluster, run, entries.of(PlannedChange))
    entries.add("the drains and joins", disruptions.node_changes, cluster, run, rehearsal)
    entries.add("the files that are not read", disruptions.unread_files, cluster, run, entries.of(PlannedChange))
    changes = sorted(entries.of(PlannedChange), key=lambda change: change.wave)
    limit = f"It has no files, and only the restarts that follow from versions and flags: {lack}." if lack else ""
    if rehearsal and rehearsal.failures:
        limit = "A task of this run fails. The plan shows what it would do once that is mended."
    is_blind = bool(cluster.unread or (rehearsal.unread if rehearsal else run.tasks_are_known))
    return Plan(
        _merged(changes),
        _merged(entries.of(NotApplied)),
        _not_predicted(entries, changes),
        limit,
        has_blind_spots=is_blind,
    )
