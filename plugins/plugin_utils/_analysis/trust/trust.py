"""Who trusts whom now, and after the run."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace
from typing import Any

from ..._base.errors import Unknown
from ..._kube.x509.certificates import rfc3339
from ..._model.check import require_cluster
from ..._model.cluster import LACKING, Cluster
from ..._model.planned import CertificateRedeploy
from ..._model.run import Run
from ..._model.trust import CLUSTER
from .forecast import Redeploy, after_kubeadm
from .graph import Graph, graph_of


@dataclass(frozen=True)
class Trust:
    now: Graph
    after: Graph
    # Names that the inventory wants in the API servers' certificates.
    names: tuple[str, ...] = ()
    redeploy: Redeploy | None = None
    # The days before an expiry in which the installer's own check stops it.
    installer_window: float | None = None


def present_graph(cluster: Cluster) -> Graph:
    hosts = {host: cluster.certificates.get(host, Unknown(LACKING, host)) for host in cluster.hosts_of_run}
    if CLUSTER in cluster.certificates:
        hosts[CLUSTER] = cluster.certificates[CLUSTER]
    graph = graph_of(hosts, cluster.is_openshift)
    return replace(graph, gaps=(*cluster.unread, *graph.gaps))


def _redeployed(now: Graph, run: Run, plan: CertificateRedeploy, names: tuple[str, ...]) -> Trust:
    first, gap = run.control_plane[0], plan.unresolved
    if first != now.masters[0].name:  # Another master's CA files say nothing of the play.
        gap = Unknown("the play takes its CA from this first master, which was not read as one", first)
    if gap is not None:
        is_reported = any(other.subject == gap.subject == first for other in now.gaps)
        now = now if is_reported else replace(now, gaps=(*now.gaps, gap))
        return Trust(now, now, names, installer_window=plan.expiry_window)
    redeploy = Redeploy(plan, names)
    before = redeploy.after_new_ca(now) if run.operation.name == "redeploy_ca" else now
    return Trust(now, redeploy.after_certificates(before), names, redeploy, plan.expiry_window)


@functools.lru_cache(maxsize=1)
def trust_of(cluster: Cluster, run: Run) -> Trust:
    """Return both graphs. All the trust checks share them, since verifying their links takes long."""
    require_cluster(cluster)
    now, plan = present_graph(cluster), run.certificates()
    if plan.redeploy and now.masters:
        return _redeployed(now, run, plan.redeploy, plan.names)
    if plan.renewed or (plan.named_anew and plan.names):
        return Trust(now, after_kubeadm(now, plan.renewed, plan.named_anew, plan.names), plan.names)
    return Trust(now, now, plan.names)


def describe_certificates(graph: Graph) -> list[dict[str, Any]]:
    found = []
    for host in graph.hosts.values():
        paths = [pair.certificate for pair in host.all_pairs if not pair.self_made]
        paths += [*host.bundles.values(), *(config.authorities for config in host.kubeconfigs if config.authorities)]
        found += [
            {
                "host": host.name,
                "path": path,
                "subject": certificate.subject,
                "issuer": certificate.issuer,
                "fingerprint": certificate.fingerprint,
                "is_ca": certificate.can_sign,
                "sans": list(certificate.sans or ()),
                "not_before": rfc3339(certificate.not_before),
                "not_after": rfc3339(certificate.not_after),
                "days_left": int((certificate.not_after - host.clock) // 86400),
            }
            for path in dict.fromkeys(paths)
            for certificate in host.pem(path).certificates
        ]
    return found


def describe_links(graph: Graph) -> list[dict[str, Any]]:
    return [
        {
            "presenter": link.presenter,
            "certificate": link.pair.certificate,
            "usage": link.usage,
            "name": link.name or None,
            "judge": link.judge,
            "bundle": link.bundle,
            "trusted": not verdict.flaws,
            "flaws": sorted(flaw.value for flaw in verdict.flaws),
        }
        for link, verdict in graph.verdicts.items()
    ]
