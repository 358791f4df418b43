"""The plan: the difference between a Run and a Cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ..._base.crashes import isolated
from ..._base.errors import Undecided, Unknown
from ..._model.cluster import Cluster, Part
from ..._model.finding import NotApplicable
from ..._model.plan import NotApplied, NotPredicted, Plan, PlannedAdvisory, PlannedChange
from ..._model.rehearsal import Rehearsal
from ..._model.run import Run
from ..advisories.upgrade import advisory_steps
from . import disruptions, programs
from .files import file_changes, unrendered_files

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
_T = TypeVar("_T")
_Entry = TypeVar("_Entry", PlannedChange, NotApplied, NotPredicted)


def _merged(entries: Iterable[_Entry]) -> list[_Entry]:
    """Let what is the same on many hosts stand once."""
    hosts: dict[_Entry, dict[str, None]] = {}
    for entry in entries:
        hosts.setdefault(replace(entry, hosts=()), {}).update(dict.fromkeys(entry.hosts))
    return [replace(entry, hosts=tuple(names)) for entry, names in hosts.items()]


def _merged_changes(changes: Sequence[PlannedChange]) -> list[PlannedChange]:
    """A change of a file whose neighbouring lines are each host's own is shown without those."""
    diffs: dict[str, set[str]] = {}
    for change in changes:
        diffs.setdefault(change.bare_diff, set()).add(change.diff)
    return _merged(
        replace(one, diff=one.bare_diff) if one.bare_diff and len(diffs[one.bare_diff]) > 1 else one for one in changes
    )


class _Entries:
    def __init__(self, hosts: tuple[str, ...]) -> None:
        self._hosts = hosts
        self._found: list[Any] = []

    def add(self, what: str, find: Callable[..., Iterable[Any]], *arguments: Any, has_changes: bool = True) -> None:
        """A crash costs only this part of the plan."""
        found = isolated(f"planning {what}", lambda: list(find(*arguments)))
        if isinstance(found, Unknown):
            found = [NotPredicted(what, self._hosts, found.reason, is_blind_spot=has_changes)]
        self._found += found

    def of(self, kind: type[_T]) -> list[_T]:
        return [entry for entry in self._found if isinstance(entry, kind)]


def _rehearsal(run: Run) -> tuple[Rehearsal | None, str]:
    """Return the rehearsal, or why there is none."""
    try:
        return run.rehearsal, ""
    except (NotApplicable, Undecided) as reason:
        return None, str(reason).removesuffix(".")


def _advisories(cluster: Cluster, run: Run) -> list[PlannedAdvisory]:
    return list(advisory_steps(cluster, run))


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
        entries.add("the files", unrendered_files, rehearsal)
        for host in rehearsal.groups:
            entries.add(f"the files of {host}", file_changes, cluster, rehearsal, host, run.earlier_defaults)
        entries.add("the flags", programs.rehearsed_flags, cluster, run, rehearsal)
        entries.add("the certificates", programs.certificate_changes, cluster, run, rehearsal)
        entries.add("the restarts", disruptions.restarts, cluster, run, rehearsal, entries.of(PlannedChange))
        entries.add("the files that are not read", disruptions.unread, cluster, run, rehearsal)
    elif run.tasks_are_known:
        entries.add("the files", lambda: [NotPredicted("files, flags and restarts", run.hosts, lack)])
    entries.add("the restarts of static pods", disruptions.rebuilt_pods, cluster, run, entries.of(PlannedChange))
    entries.add("the drains and joins", disruptions.node_changes, cluster, run, rehearsal)
    entries.add("the advisories", _advisories, cluster, run, has_changes=False)
    changes = sorted(entries.of(PlannedChange), key=lambda change: change.wave)
    limit = f"It has no files, and only the restarts that follow from versions and flags: {lack}." if lack else ""
    if rehearsal and rehearsal.failures:
        limit = "A task of this run fails. The plan shows what it would do once that is mended."
    is_blind = bool(cluster.unread or (rehearsal.unread if rehearsal else run.tasks_are_known))
    is_blind = is_blind or any(entry.is_blind_spot for entry in entries.of(NotPredicted))
    return Plan(
        _merged_changes(changes),
        _merged(entries.of(NotApplied)),
        _not_predicted(entries, changes),
        limit,
        has_blind_spots=is_blind,
        advisories=entries.of(PlannedAdvisory),
    )
