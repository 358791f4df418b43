from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._model.check import Finding, Severity, check
from ...snapshot.snapshot import Snapshot
from ...trust.section import TRUST
from .common import REPAIR, gaps, trust_of


@check("trust.repair_unfinished", "No repair of trust was left half done.", needs=[TRUST])
def repair_unfinished(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    graph = trust_of(snapshot).now
    for host in graph.hosts.values():
        for path in host.unfinished:
            message = "A repair was begun here, and not seen to succeed."
            yield Finding(Severity.WARNING, host.name, message, [f"{path} exists"], f"Run {REPAIR} again.")
    yield from gaps(graph)
