"""Tasks that are delegated to a host which the run is meant to do without."""

from __future__ import annotations

from ..._base.errors import Unknown
from ..._base.text import unique
from ..._model.check import PREFLIGHT, Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run

SHOWN = 3


def _is_unread(cluster: Cluster, host: str) -> bool:
    answers = {} if isinstance(cluster.answers, Unknown) else cluster.answers
    return any(isinstance(read.get(host), Unknown) for read in (answers, cluster.control_plane))


@check(
    "installer.delegate_dead",
    "No task is delegated to a host that is being removed or replaced, and does not answer.",
    uses=[Part.ANSWERS],
    stages=PREFLIGHT,
)
def delegate_dead(cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal
    dead = unique([*run.lost, *(host for host in run.operation.expendable if _is_unread(cluster, host))])
    if not dead:
        raise NotApplicable("no host is taken for dead")
    for host in dead:
        calls = sorted(
            (one for one in rehearsal.calls_on(host) if one.needs_its_delegate), key=lambda one: bool(one.doubt)
        )
        if calls:
            evidence = [
                f"the task at {place} is delegated to it" for place in unique(one.place for one in calls)[:SHOWN]
            ]
            evidence += [f"whether the run gets there depends on {calls[0].doubt}"] if calls[0].doubt else []
            # Nothing may stand in the way of removing or replacing a dead host.
            yield Finding(
                Severity.WARNING,
                host,
                f"The run {'may' if calls[0].doubt else 'will'} stop at a task that has to reach this host.",
                evidence,
                "If the host is the first of kube_control_plane or etcd, put a working one before it. Otherwise give "
                "the task `ignore_unreachable: true` in your checkout, or use a release that has that.",
            )
