"""Who trusts whom now, and after the run."""

from __future__ import annotations

import functools
import posixpath
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..._base.errors import Unknown
from ..._kube.openshift import MASTER
from ..._kube.x509.certificates import Certificate, Pem, rfc3339
from ..._model.check import require_cluster
from ..._model.cluster import LACKING, Cluster
from ..._model.planned import CertificateRedeploy
from ..._model.run import Run
from ..._model.trust import CLUSTER, BundlePurpose, CertificateRole, HostTrust, KeyPair
from .graph import YEAR, Graph, graph_of, issued_by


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
            "judge": link.verifier,
            "bundle": link.bundle,
            "trusted": not verdict.flaws,
            "flaws": sorted(flaw.value for flaw in verdict.flaws),
        }
        for link, verdict in graph.verdicts.items()
    ]


CA, CA_KEY = f"{MASTER}/ca.crt", f"{MASTER}/ca.key"
CA_BUNDLE, CLIENT_BUNDLE = f"{MASTER}/ca-bundle.crt", f"{MASTER}/client-ca-bundle.crt"
_A_KEY = ("",)
_SIGNED_BY_CLUSTER_CA = (CertificateRole.API, CertificateRole.API_TO_KUBELET, CertificateRole.KUBECONFIG)
# What kubeadm renews besides kubeconfigs: always, and where it runs etcd.
_KUBEADM_ROLES = (CertificateRole.API, CertificateRole.API_TO_KUBELET, CertificateRole.FRONT_PROXY)
_ETCD_ROLES = (CertificateRole.API_TO_ETCD, CertificateRole.ETCD, CertificateRole.ETCD_PEER)


def _new_authority(name: str, clock: float) -> Pem:
    return Pem((Certificate("", name, name, name, 0, clock + 5 * YEAR, name, can_sign=True),), _A_KEY)


def _replaced(host: HostTrust, pair: KeyPair | None, certificate: Certificate) -> HostTrust:
    new = Pem((certificate,), _A_KEY)
    return host.with_files({pair.key: new, pair.certificate: new}) if pair else host


def _reissued(host: HostTrust, pair: KeyPair | None, signer: Certificate, more_names: Sequence[str] = ()) -> HostTrust:
    new = issued_by(signer, host.clock, host.pem(pair.certificate).leaf if pair else None)
    return _replaced(host, pair, replace(new, sans=new.sans and (*new.sans, *more_names)))


def _renewed(host: HostTrust, pair: KeyPair, signer: Certificate) -> HostTrust:
    """Renew as kubeadm does, with the old certificate as the pattern: it keeps its usages, and fails without one."""
    leaf = host.pem(pair.certificate).leaf
    return _replaced(host, pair, replace(issued_by(signer, host.clock, leaf), usages=leaf.usages)) if leaf else host


def _extended(host: HostTrust, pair: KeyPair | None) -> HostTrust:
    """Renew a certificate with whichever CA signed it."""
    pem = host.pem(pair.certificate if pair else None)
    if pair is None or pem.leaf is None:
        return host
    renewed = replace(pem.leaf, not_before=0, not_after=host.clock + YEAR)
    return host.with_files({pair.certificate: replace(pem, certificates=(renewed, *pem.certificates[1:]))})


def _kubeadm_pairs(host: HostTrust, folder: str) -> list[KeyPair]:
    """Return the pairs that kubeadm renews. An external etcd's client and a kubelet's pair are never among them."""
    in_folder = [pair for pair in host.pairs if pair.certificate.startswith(folder)]
    has_local_etcd = any(pair.role is CertificateRole.ETCD for pair in in_folder)
    roles = _KUBEADM_ROLES + _ETCD_ROLES if has_local_etcd else _KUBEADM_ROLES
    embedded = (config.pair for config in host.kubeconfigs if config.path.startswith(posixpath.dirname(folder)))
    files = [pair for pair in in_folder if pair.role in roles and pair.sni is None]
    return files + [pair for pair in embedded if pair and pair.role is CertificateRole.KUBECONFIG]


def signer_of(host: HostTrust) -> Certificate | None:
    """Return the cluster's CA, or None for an external one, whose key is not on the host."""
    pair = host.pair(CertificateRole.SIGNER)
    return host.pem(pair.certificate).leaf if pair and host.pem(pair.key).keys else None


def after_kubeadm(graph: Graph, renewed: Collection[str], named: Collection[str], names: Sequence[str]) -> Graph:
    """Return the graph after kubeadm has renewed certificates on some hosts, and Kubespray added names on some."""
    for host in graph.masters:
        signer, serving = signer_of(host), host.pair(CertificateRole.API)
        if serving is None or (signer is None and BundlePurpose.PODS in host.bundles):
            continue
        if host.name in renewed:
            for pair in _kubeadm_pairs(host, posixpath.dirname(serving.certificate)):
                by_cluster_ca = pair.role in _SIGNED_BY_CLUSTER_CA
                host = _renewed(host, pair, signer) if signer and by_cluster_ca else _extended(host, pair)
        leaf = host.pem(serving.certificate).leaf
        # https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/kubernetes/control-plane/tasks/kubeadm-setup.yml
        if host.name in named and leaf and leaf.sans is not None and not set(names) <= set(leaf.sans):
            more = replace(leaf, sans=(*leaf.sans, *names))
            host = _reissued(host, serving, signer, names) if signer else _replaced(host, serving, more)
        graph = graph.with_hosts(host)
    return graph


@dataclass(frozen=True)
class Redeploy:
    """What openshift-ansible's certificate plays make of a graph."""

    plan: CertificateRedeploy = CertificateRedeploy()
    names: tuple[str, ...] = ()

    def can(self, fact: str) -> bool:
        return fact in self.plan.abilities

    def first_with(self, fact: str) -> str:
        """Name the first releases that do this."""
        return self.plan.first_with[fact]

    @property
    def finishes_roll(self) -> bool:
        return self.plan.finishes_roll

    @property
    def _replaces_service_signer(self) -> bool:
        kept_on_request = not self.plan.new_service_signer and self.can("can_keep_service_signer_in_a_roll")
        return not self.can("keeps_service_signer") or (self.finishes_roll and not kept_on_request)

    def after_new_ca(self, graph: Graph) -> Graph:
        first = graph.masters[0]
        new = _new_authority("the new CA", first.clock)
        bundle = Pem(new.certificates + first.pem(CA).certificates + first.pem(CA_BUNDLE).certificates)
        clients = Pem(new.certificates + first.pem(CA).certificates + first.pem(CLIENT_BUNDLE).certificates)
        hosts = []
        for host in graph.hosts.values():
            if host.is_master:
                host = host.with_files({CA: new, CA_KEY: new, CA_BUNDLE: bundle, CLIENT_BUNDLE: clients})
                bundles = dict.fromkeys((BundlePurpose.KUBELETS, BundlePurpose.PODS), CA_BUNDLE)
                host = replace(host, bundles={**host.bundles, BundlePurpose.API_CLIENTS: CLIENT_BUNDLE, **bundles})
            if BundlePurpose.KUBELET_CLIENTS in host.bundles and self.can("ca_roll_updates_client_ca"):
                host = host.with_files({host.bundles[BundlePurpose.KUBELET_CLIENTS]: bundle})
            if host.kubelet and self.can("ca_roll_updates_kubeconfig"):
                host = host.trusting(host.kubelet.kubeconfig, bundle)
            hosts.append(host)
        return graph.with_hosts(*hosts)

    def after_certificates(self, graph: Graph) -> Graph:
        # https://github.com/openshift/openshift-ansible/blob/v3.11.0/playbooks/redeploy-certificates.yml
        first = graph.masters[0]
        shared = {path: first.pem(path) for path in (CA, CA_KEY, CA_BUNDLE)}
        if any(pem.absent for pem in shared.values()):
            shared = dict.fromkeys(shared, _new_authority("a CA that the play creates", first.clock))
        signer = shared[CA].leaf
        if signer is None:
            return graph
        hosts = []
        for host in graph.hosts.values():
            if host.name != CLUSTER:
                host = self._master(host.with_files(shared), signer, first) if host.is_master else host
                host = self._node(host, signer, shared[CA_BUNDLE])
                host = _extended(host, host.pair(CertificateRole.ETCD))
                hosts.append(_extended(host, host.pair(CertificateRole.ETCD_PEER)))
        return graph.with_hosts(*hosts)

    def _master(self, host: HostTrust, signer: Certificate, first: HostTrust) -> HostTrust:
        host = _reissued(host, host.pair(CertificateRole.API), signer, self.names)
        host = _reissued(host, host.pair(CertificateRole.API_TO_KUBELET), signer)
        host = _extended(host, host.pair(CertificateRole.API_TO_ETCD))
        if BundlePurpose.FRONT_PROXY in host.bundles:
            proxy = _new_authority("the new front-proxy CA", host.clock)
            host = host.with_files({host.bundles[BundlePurpose.FRONT_PROXY]: proxy})
            host = _reissued(host, host.pair(CertificateRole.FRONT_PROXY), proxy.certificates[0])
        own, firsts = host.pair(CertificateRole.SERVICE_SIGNER), first.pair(CertificateRole.SERVICE_SIGNER)
        if own and self._replaces_service_signer:
            host = _replaced(host, own, _new_authority("the new service signer", host.clock).certificates[0])
        elif own and firsts:
            host = host.with_files({own.certificate: first.pem(firsts.certificate), own.key: first.pem(firsts.key)})
        kept = {f"{MASTER}/bootstrap.kubeconfig"}
        if host.kubelet and not self.can("refreshes_masters_bootstrap"):
            kept.add(host.kubelet.bootstrap)
        if host.kubelet and not self.can("refreshes_masters_kubeconfig"):
            kept.add(host.kubelet.kubeconfig)
        for kubeconfig in host.kubeconfigs:
            if kubeconfig.path not in kept:
                host = host.trusting(kubeconfig.path, host.pem(CA_BUNDLE))
                host = host if kubeconfig.pair and kubeconfig.pair.rotates else _reissued(host, kubeconfig.pair, signer)
        return replace(host, bundles={**host.bundles, BundlePurpose.API_CLIENTS: CA})

    def _node(self, host: HostTrust, signer: Certificate, bundle: Pem) -> HostTrust:
        """Bootstrap a node again, if the play does. That mends no stale CA, since nodes are awaited first."""
        if not (self.finishes_roll and self.can("can_bootstrap_nodes")):
            return host
        for pair in host.all_pairs:
            host = _reissued(host, pair, signer) if pair.rotates else host
        if host.kubelet:  # It is replaced by the first master's, which has a token.
            others = tuple(config for config in host.kubeconfigs if config.path != host.kubelet.bootstrap)
            host = replace(host, kubeconfigs=others)
        return host.trusting(f"{MASTER}/bootstrap.kubeconfig", bundle) if host.is_master else host
