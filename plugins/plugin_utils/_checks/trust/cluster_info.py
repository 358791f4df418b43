from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph
from ..._analysis.trust.trust import trust_of
from ..._base.errors import Unknown
from ..._kube.x509.chains import Flaw
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import NotApplicable
from ..._model.run import Run
from ..._model.trust import CLUSTER
from .common import Fault, distrust, failing, judged, link_key


@check("trust.cluster_info", "The CA that joining nodes are given is the API servers'.", uses=[Part.CERTIFICATES])
def cluster_info(cluster: Cluster, run: Run) -> Results:
    now, operation = trust_of(cluster, run).now, run.operation
    if cluster.is_openshift:
        raise NotApplicable("OpenShift 3's nodes do not join by cluster-info")
    nodes = (now.hosts[host] for host in operation.nodes if host in now.hosts)
    new_hosts = any(it.kubelet is None or it.pem(it.kubelet.kubeconfig).absent for it in nodes)
    joins = operation.name == "scale" or (operation.name in ("cluster", "recover") and new_hosts)

    def faults(graph: Graph) -> Iterator[Fault]:
        for link, verdict, others in failing(graph, Flaw.AUTHORITY, lambda link: link.judge == CLUSTER):
            yield Fault(
                "cluster-info",
                link_key(link),
                "no node can join, because cluster-info has a CA that did not sign the API server's certificate",
                distrust(graph, link, verdict, others),
                "Put the base64 of ca.crt into certificate-authority-data, with:\n"
                "  kubectl -n kube-public edit configmap cluster-info",
                minor=not joins,
            )

    yield from judged(cluster, run, faults)
    yield from (Unknown(gap.reason, "API") for gap in now.gaps if gap.subject == CLUSTER)
