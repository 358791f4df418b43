from __future__ import annotations

from ..._analysis.trust.trust import trust_of
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import REPAIR, gaps


@check("trust.repair_unfinished", "No repair of trust was left half done.", uses=[Part.CERTIFICATES])
def repair_unfinished(cluster: Cluster, run: Run) -> Results:
    graph = trust_of(cluster, run).now
    for host in graph.hosts.values():
        for path in host.unfinished:
            message = "A repair was begun here, and not seen to succeed."
            yield Finding(Severity.WARNING, host.name, message, [f"{path} exists"], f"Run {REPAIR} again.")
    yield from gaps(graph)
