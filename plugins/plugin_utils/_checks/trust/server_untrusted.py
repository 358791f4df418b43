from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph, Link
from ..._analysis.trust.trust import Trust, trust_of
from ..._kube.x509.certificates import SERVER
from ..._kube.x509.chains import Flaw
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.run import Run
from ..._model.trust import CLUSTER, CertificateRole
from .common import REPAIR, Fault, distrust, failing, is_nodes_own, is_stray, judged, link_key, node_fix, renewal


def _fix(trust: Trust, graph: Graph, link: Link) -> str:
    if link.pair.self_made:
        return "Turn on serverTLSBootstrap and run belay.k8s.approve_serving_certs, or drop the API server's flag."
    if is_stray(graph, link):
        return f"On {link.presenter}: {renewal(graph, link.presenter, link.pair.certificate)}"
    own = link.pair.certificate if link.pair.role is CertificateRole.KUBELET else link.bundle
    if is_nodes_own(graph.hosts[link.home], own):
        return f"Run {REPAIR}." if graph is trust.now else node_fix(trust, "ca_roll_updates_kubeconfig")
    return f"Put the CA that signed it into {link.bundle}, or issue it again from a CA that is there."


@check("trust.server_untrusted", "Every client trusts the CA of the servers that it calls.", uses=[Part.CERTIFICATES])
def server_untrusted(cluster: Cluster, run: Run) -> Results:
    def faults(graph: Graph) -> Iterator[Fault]:
        for link, verdict, others in failing(
            graph, Flaw.AUTHORITY, lambda it: it.usage == SERVER and it.home != CLUSTER
        ):
            text = f'{link.judged_by} does not trust {link.pair.role.value}: "certificate signed by unknown authority"'
            evidence = distrust(graph, link, verdict, others)
            yield Fault(
                link.home, link_key(link), text, evidence, _fix(trust_of(cluster, run), graph, link), link.dormant
            )

    return judged(cluster, run, faults)
