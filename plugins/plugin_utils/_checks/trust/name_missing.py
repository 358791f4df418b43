from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph, serving_pair
from ..._analysis.trust.trust import trust_of
from ..._base.text import listed
from ..._kube.x509.chains import Flaw, covers
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.run import Run
from ..._model.trust import CertificateRole
from .common import Fault, judged


def _fix(cluster: Cluster, run: Run, role: CertificateRole, name: str) -> str:
    if role is not CertificateRole.API:
        return f"Issue the certificate again with {name} among its names."
    return run.advice.certificate_name(name)


@check(
    "trust.name_missing",
    "Each server's certificate has the names that it is, or will be, called by.",
    uses=[Part.CERTIFICATES],
)
def name_missing(cluster: Cluster, run: Run) -> Results:
    def faults(graph: Graph) -> Iterator[Fault]:
        # By host, pair and name: who calls it so, and whether that is only a risk.
        lacking = {}
        for host in graph.masters:
            for name in trust_of(cluster, run).names:
                pair = serving_pair(host, name)
                leaf = host.pem(pair.certificate).leaf if pair else None
                if pair and leaf and not covers(leaf, name, graph.openshift):
                    lacking[host.name, pair, name] = ("the inventory gives it", run.operation.name != "verify")
        for link, verdict in sorted(graph.verdicts.items(), key=lambda item: not item[0].dormant):
            if Flaw.NAME in verdict.flaws:
                lacking[link.presenter, link.pair, link.name] = (f"{link.judged_by} calls it so", link.dormant)
        for (presenter, pair, name), (why, minor) in lacking.items():
            sans = graph.hosts[presenter].pem(pair.certificate).certificates[0].sans or ()
            evidence = [why, f"{pair.certificate} is for {listed(sans) or 'no name'}"]
            text = f"the certificate of {pair.role.value} is not valid for {name}"
            yield Fault(presenter, (pair.certificate, name), text, evidence, _fix(cluster, run, pair.role, name), minor)

    return judged(cluster, run, faults)
