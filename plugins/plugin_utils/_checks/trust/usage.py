from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph
from ..._base.errors import Unknown
from ..._base.text import listed
from ..._kube.x509.chains import Flaw
from ..._model.check import Finding, check
from ...snapshot.snapshot import Snapshot
from ...trust.section import TRUST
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


@check("trust.usage", "Each certificate may be used for its side of the connection.", needs=[TRUST])
def usage(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    return judged(snapshot, _faults)
