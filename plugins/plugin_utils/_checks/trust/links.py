"""Certificates that a peer will not accept."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph, Link, serving_pair
from ..._analysis.trust.trust import Trust, trust_of
from ..._base.errors import Unknown
from ..._base.text import listed
from ..._kube.x509.certificates import CLIENT, SERVER
from ..._kube.x509.chains import Flaw, covers
from ..._model.check import Results
from ..._model.cluster import Cluster
from ..._model.finding import NotApplicable
from ..._model.run import Run
from ..._model.trust import CLUSTER, CertificateRole
from .common import (
    REPAIR,
    Fault,
    distrust_evidence,
    failing_links,
    fault_check,
    has_foreign_ca,
    is_nodes_own,
    link_key,
    node_fix,
    presenter,
    renewal_fix,
    report_faults,
    trust_check,
)


def _client_fix(trust: Trust, graph: Graph, link: Link) -> str:
    if has_foreign_ca(graph, link):
        return f"On {link.presenter}: {renewal_fix(graph, link.presenter, link.pair.certificate)}"
    to_kubelet = link.pair.role is CertificateRole.API_TO_KUBELET
    if not is_nodes_own(graph.hosts[link.home], link.bundle if to_kubelet else link.pair.certificate):
        if link.pair.role is CertificateRole.SIGNER:
            return f"Give every member the same CA, in {link.pair.certificate} and {link.bundle}."
        if to_kubelet:
            return f"Give every member the same CAs in {link.bundle}."
        return renewal_fix(graph, link.presenter, link.pair.certificate)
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


@fault_check("trust.client_rejected", "Every server accepts the certificates of its clients.")
def client_rejected(graph: Graph, trust: Trust, run: Run) -> Iterator[Fault]:
    for link, verdict, others in failing_links(graph, Flaw.AUTHORITY, lambda link: link.usage == CLIENT):
        evidence = distrust_evidence(graph, link, verdict, others)
        if trust.redeploy and graph is not trust.now and link.bundle.endswith("master/ca.crt"):
            evidence.append("redeploy-certificates.yml sets servingInfo.clientCA back to ca.crt")
        text = f"{link.verifier_title} rejects {presenter(link.pair)}, whose certificate is from another CA"
        yield Fault(link.home, link_key(link), text, evidence, _client_fix(trust, graph, link), link.dormant)
    yield from _unlisted_proxies(graph)


def _server_fix(trust: Trust, graph: Graph, link: Link) -> str:
    if link.pair.self_made:
        return "Turn on serverTLSBootstrap and run belay.k8s.approve_serving_certs, or drop the API server's flag."
    if has_foreign_ca(graph, link):
        return f"On {link.presenter}: {renewal_fix(graph, link.presenter, link.pair.certificate)}"
    own = link.pair.certificate if link.pair.role is CertificateRole.KUBELET else link.bundle
    if is_nodes_own(graph.hosts[link.home], own):
        return f"Run {REPAIR}." if graph is trust.now else node_fix(trust, "ca_roll_updates_kubeconfig")
    return f"Put the CA that signed it into {link.bundle}, or issue it again from a CA that is there."


@fault_check("trust.server_untrusted", "Every client trusts the CA of the servers that it calls.")
def server_untrusted(graph: Graph, trust: Trust, run: Run) -> Iterator[Fault]:
    links = failing_links(graph, Flaw.AUTHORITY, lambda link: link.usage == SERVER and link.home != CLUSTER)
    for link, verdict, others in links:
        text = f'{link.verifier_title} does not trust {link.pair.role.value}: "certificate signed by unknown authority"'
        evidence = distrust_evidence(graph, link, verdict, others)
        yield Fault(link.home, link_key(link), text, evidence, _server_fix(trust, graph, link), link.dormant)


@fault_check("trust.name_missing", "Each server's certificate is valid for the names that its clients use.")
def name_missing(graph: Graph, trust: Trust, run: Run) -> Iterator[Fault]:
    # By host, pair and name: who calls it so, and whether that is only a risk.
    lacking = {}
    for master in graph.masters:
        for name in trust.names:
            pair = serving_pair(master, name)
            leaf = master.pem(pair.certificate).leaf if pair else None
            if pair and leaf and not covers(leaf, name, graph.openshift):
                lacking[master.name, pair, name] = ("the inventory gives it", run.operation.name != "verify")
    for link, verdict in sorted(graph.verdicts.items(), key=lambda item: not item[0].dormant):
        if Flaw.NAME in verdict.flaws:
            lacking[link.presenter, link.pair, link.name] = (f"{link.verifier_title} calls it so", link.dormant)
    for (host, pair, name), (why, minor) in lacking.items():
        sans = graph.hosts[host].pem(pair.certificate).certificates[0].sans or ()
        evidence = [why, f"{pair.certificate} is for {listed(sans) or 'no name'}"]
        text = f"the certificate of {pair.role.value} is not valid for {name}"
        fix = f"Issue the certificate again with {name} among its names."
        if pair.role is CertificateRole.API:
            fix = run.advice.certificate_name(name)
        yield Fault(host, (pair.certificate, name), text, evidence, fix, minor)


@fault_check("trust.usage", "Each certificate's extended key usage allows its use as a client or a server.")
def usage(graph: Graph, trust: Trust, run: Run) -> Iterator[Fault]:
    for link, verdict, _others in failing_links(graph, Flaw.USAGE, lambda link: True):
        culprit, path = verdict.flaws[Flaw.USAGE], link.pair.certificate
        whose = "it" if culprit is verdict.chain[0] else f"its CA {culprit}"
        yield Fault(
            link.presenter,
            (path, link.usage),
            f'{path} may not be used by a {link.usage}: "incompatible key usage"',
            [f"the extended key usage of {whose} allows {listed(culprit.usages or ()) or 'neither side of TLS'}"],
            renewal_fix(graph, link.presenter, path, authority=whose != "it", anew=True),
            link.dormant,
        )


@trust_check("trust.cluster_info", "The CA in cluster-info is the one that signed the API servers' certificates.")
def cluster_info(cluster: Cluster, run: Run) -> Results:
    now, operation = trust_of(cluster, run).now, run.operation
    if cluster.is_openshift:
        raise NotApplicable("OpenShift 3's nodes do not join by cluster-info")
    nodes = (now.hosts[host] for host in operation.nodes if host in now.hosts)
    new_hosts = any(node.kubelet is None or node.pem(node.kubelet.kubeconfig).absent for node in nodes)
    joins = operation.name == "scale" or (operation.name in ("cluster", "recover") and new_hosts)

    def faults(graph: Graph) -> Iterator[Fault]:
        for link, verdict, others in failing_links(graph, Flaw.AUTHORITY, lambda link: link.verifier == CLUSTER):
            yield Fault(
                "cluster-info",
                link_key(link),
                "no node can join, because cluster-info has a CA that did not sign the API server's certificate",
                distrust_evidence(graph, link, verdict, others),
                "Put the base64 of ca.crt into certificate-authority-data, with:\n"
                "  kubectl -n kube-public edit configmap cluster-info",
                minor=not joins,
            )

    yield from report_faults(cluster, run, faults)
    yield from (Unknown(gap.reason, "API") for gap in now.gaps if gap.subject == CLUSTER)
