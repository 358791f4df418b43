"""A change of ours that is unfinished, and that an installer would undo in part."""

from __future__ import annotations

from ..._analysis.trust.trust import trust_of
from ..._base.text import listed
from ..._model.changes import ENDPOINT_MOVE, PREPARED, RENEWAL, RESTORE, ROTATION, ChangeKind
from ..._model.check import Results
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import gaps, trust_check

_HARM = {
    RENEWAL: "some programs may still hold certificates that are about to expire",
    ROTATION: "an installer would take the old CA or key from some hosts while others still need it",
    ENDPOINT_MOVE: "an installer would leave some hosts on the old endpoint and some on the new",
    RESTORE: "an installer could start etcd on data that is only half restored",
}


def _may_replace_a_host(cluster: Cluster, run: Run, is_settled: bool) -> bool:
    """Tell whether the run takes a host away, or adds one where all the others agree on what it is to trust."""
    if run.operation.name in ("remove_node", "recover", "reset"):
        return True
    if run.operation.name == "scale":
        return is_settled or bool(run.operation.lost)
    is_joining = [member.pod is None and member.name in run.hosts for member in cluster.readable]
    return is_settled and run.operation.name == "cluster" and (any(is_joining) or bool(run.etcd_joining))


def _fix(kind: ChangeKind, rests: bool) -> str:
    if rests:
        return f"Run {kind.playbook} with belay_rotate_phase=complete, or with rollback."
    return f"Wait for it or, if it was interrupted, run {kind.playbook} again, with any dead host in belay_lost_hosts."


@trust_check("trust.change_unfinished", "No renewal, rotation, move of the endpoint or restore is unfinished.")
def change_unfinished(cluster: Cluster, run: Run) -> Results:
    graph = trust_of(cluster, run).now
    for kind, harm in _HARM.items():
        journals = {
            host.name: host.unfinished[kind.journal] for host in graph.hosts.values() if kind.journal in host.unfinished
        }
        if not journals:
            continue
        rests = kind is ROTATION and all(journal.get("phase") == PREPARED for journal in journals.values())
        message = f"The {kind.title} is {'prepared and not complete' if rests else 'unfinished'}, and {harm}."
        evidence, severity, fix = (
            [f"{kind.journal} exists on {listed(list(journals))}"],
            Severity.ERROR,
            _fix(kind, rests),
        )
        if rests and run.operation.name == "verify":
            severity = Severity.WARNING
        elif _may_replace_a_host(cluster, run, is_settled=rests or kind is RENEWAL):
            severity = Severity.WARNING
            evidence.append("this is only a warning because a dead host must be removed or replaced")
            fix = f"Right after this run, run {kind.playbook} again as before, so that any new host is brought in line."
        yield Finding(severity, kind.title, message, evidence, fix)
    yield from gaps(graph)
