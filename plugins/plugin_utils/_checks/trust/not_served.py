from __future__ import annotations

from ..._analysis.trust.trust import trust_of
from ..._base.errors import Unknown
from ..._kube.x509.certificates import day
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import gaps


@check("trust.not_served", "Each server presents the certificate that is on its disk.", uses=[Part.CERTIFICATES])
def not_served(cluster: Cluster, run: Run) -> Results:
    graph = trust_of(cluster, run).now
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
