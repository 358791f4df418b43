from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.text import listed
from ..._model.check import Finding, NotApplicable, Severity, check
from ..._model.snapshot.evidence import Evidence
from ...snapshot.snapshot import Snapshot
from ...upgrade.plan import NOT_ON_OPENSHIFT

# These mend a cluster or take a host out of it, and are never stopped.
_NEVER_STOPPED = ("recover", "remove_node")


@check("upgrade.no_cluster", "A run that works on a cluster finds one.")
def no_cluster(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    operation = snapshot.operation
    if Evidence.CLUSTER_TRACES in snapshot.lacks:
        raise NotApplicable("the snapshot is from a release without this check")
    if operation.name == "verify" and operation.installer != "openshift3":
        raise NotApplicable("upgrade.server_not_ready reports it after a run")
    if operation.name.startswith("redeploy_"):
        raise NotApplicable("trust.redeploy_stops reports it for this run")
    if not operation.needs_a_cluster:
        raise NotApplicable("the run needs no cluster")
    if operation.installer == "openshift3" and snapshot.installed:
        raise NotApplicable(NOT_ON_OPENSHIFT)
    if not snapshot.installed:
        yield from (member for member in snapshot.members.values() if isinstance(member, Unknown))
    if not snapshot.has_no_api_server:
        return
    for host in snapshot.members:
        found = snapshot.traces[host].describe()
        fix = "Check that this is the right inventory, and the right belay_operation and belay_root if you set them."
        yield Finding(
            Severity.WARNING if operation.name in _NEVER_STOPPED else Severity.ERROR,
            host,
            "No control-plane host has an API server, and this run needs one.",
            [f"it has {listed(found)}" if found else "it has no trace of a cluster"],
            "Put the static pods back." if snapshot.traces[host].had_api_server else fix,
        )
