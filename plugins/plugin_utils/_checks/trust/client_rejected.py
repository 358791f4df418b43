from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph, Link
from ..._analysis.trust.trust import Trust, trust_of
from ..._base.text import listed
from ..._kube.x509.certificates import CLIENT
from ..._kube.x509.chains import Flaw
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.run import Run
from ..._model.trust import CertificateRole
from .common import (
    REPAIR,
    Fault,
    distrust,
    failing,
    is_nodes_own,
    is_stray,
    judged,
    link_key,
    node_fix,
    presenter,
    renewal,
)


def _fix(trust: Trust, graph: Graph, link: Link) -> str:
    if is_stray(graph, link):
        return f"On {link.presenter}: {renewal(graph, link.presenter, link.pair.certificate)}"
    to_kubelet = link.pair.role is CertificateRole.API_TO_KUBELET
    if not is_nodes_own(graph.hosts[link.home], link.bundle if to_kubelet else link.pair.certificate):
        if link.pair.role is CertificateRole.SIGNER:
            return f"Give every member the same CA, in {link.pair.certificate} and {link.bundle}."
        if to_kubelet:
            return f"Give every member the same CAs in {link.bundle}."
        return renewal(graph, link.presenter, link.pair.certificate)
    if graph is trust.now:
        return f"Run {REPAIR}."
    if to_kubelet:
        return node_fix(trust, "ca_roll_updates_client_ca")
    if trust.redeploy and graph.hosts[link.home].is_master and not link.pair.rotates:
        # It is a copy of the administrator's, which only that play issues again.
        newer = trust.redeploy.first_with("refreshes_masters_kubeconfig")
        return (
            f"Waive this and run {REPAIR} after redeploy-certificates.yml, or use openshift-ansible {newer} or later."
        )
    return node_fix(trust, "can_bootstrap_nodes", "openshift_redeploy_openshift_ca=true")


def _unlisted_proxies(graph: Graph) -> Iterator[Fault]:
    for host in graph.masters:
        pair = host.pair(CertificateRole.FRONT_PROXY)
        leaf = host.pem(pair.certificate).leaf if pair else None
        if pair and leaf and leaf.der and host.proxy_names and leaf.common_name not in host.proxy_names:
            evidence = [f"{pair.certificate} is for '{leaf.common_name}'", f"allowed: {listed(host.proxy_names)}"]
            fix = "Add that name to --requestheader-allowed-names, or issue the certificate for one that is there."
            yield Fault(host.name, "proxy name", "extension API servers reject the front proxy", evidence, fix)


@check("trust.client_rejected", "Every server accepts the certificates of its clients.", uses=[Part.CERTIFICATES])
def client_rejected(cluster: Cluster, run: Run) -> Results:
    def faults(graph: Graph) -> Iterator[Fault]:
        trust = trust_of(cluster, run)
        for link, verdict, others in failing(graph, Flaw.AUTHORITY, lambda it: it.usage == CLIENT):
            evidence = distrust(graph, link, verdict, others)
            if trust.redeploy and graph is not trust.now and link.bundle.endswith("master/ca.crt"):
                evidence.append("redeploy-certificates.yml sets servingInfo.clientCA back to ca.crt")
            text = f"{link.judged_by} rejects {presenter(link.pair)}, whose certificate is from another CA"
            yield Fault(link.home, link_key(link), text, evidence, _fix(trust, graph, link), link.dormant)
        yield from _unlisted_proxies(graph)

    return judged(cluster, run, faults)
