from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._kube.x509.certificates import day
from ..._model.check import Finding, Severity, check
from ...snapshot.snapshot import Snapshot
from ...trust.section import TRUST
from .common import gaps, trust_of


@check("trust.not_served", "Each server presents the certificate that is on its disk.", needs=[TRUST])
def not_served(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    graph = trust_of(snapshot).now
    for host in graph.hosts.values():
        for pair in (pair for pair in host.pairs if pair.certificate in host.served):
            stored, served = host.pem(pair.certificate).leaf, host.pem(host.served[pair.certificate])
            if served.doubt:
                yield Unknown(served.doubt, host.name)
            elif stored and served.leaf and stored != served.leaf:
                yield Finding(
                    Severity.WARNING,
                    host.name,
                    f"{pair.certificate} is not what {pair.role.value} presents, so its next restart changes that.",
                    [
                        f"{what} {it}, valid until {day(it.not_after)}"
                        for what, it in (("it presents", served.leaf), ("the file holds", stored))
                    ],
                    "If the other trust checks passed, restart it, one host at a time. They judge the file.",
                )
    yield from gaps(graph)
