from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph
from ..._base.text import listed
from ..._kube.x509.chains import Flaw
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.run import Run
from .common import Fault, failing, judged, renewal


def _faults(graph: Graph) -> Iterator[Fault]:
    for link, verdict, _others in failing(graph, Flaw.USAGE, lambda link: True):
        culprit, path = verdict.flaws[Flaw.USAGE], link.pair.certificate
        whose = "it" if culprit is verdict.chain[0] else f"its CA {culprit}"
        yield Fault(
            link.presenter,
            (path, link.usage),
            f'{path} may not be used by a {link.usage}: "incompatible key usage"',
            [f"the extended key usage of {whose} allows {listed(culprit.usages or ()) or 'neither side of TLS'}"],
            renewal(graph, link.presenter, path, authority=whose != "it", anew=True),
            link.dormant,
        )


@check("trust.usage", "Each certificate may be used for its side of the connection.", uses=[Part.CERTIFICATES])
def usage(cluster: Cluster, run: Run) -> Results:
    return judged(cluster, run, _faults)
