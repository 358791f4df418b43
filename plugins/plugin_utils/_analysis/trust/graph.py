"""Who presents which certificate to whom, and which bundle judges it."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from ..._base.errors import Unknown
from ..._kube.addresses import address_in
from ..._kube.endpoint import THIS_HOST
from ..._kube.x509.certificates import CLIENT, SERVER, Certificate
from ..._kube.x509.chains import Flaw, Verdict, covers, verify
from ..._model.trust import CLUSTER, BundlePurpose, CertificateRole, HostTrust, KeyPair, Kubeconfig, endpoint

YEAR = 365 * 24 * 3600
_SERVED = "what "


@dataclass(frozen=True)
class Link:
    presenter: str
    pair: KeyPair
    verifier: str
    # Who judges, as the subject of a sentence.
    verifier_title: str
    bundle: str
    usage: str
    # The host to look at if it fails: of a node and the control plane, the node.
    home: str
    name: str = ""
    dormant: bool = False
    # The other side's files are not known, so only a fault that they could not mend counts.
    partial: bool = False


@dataclass(frozen=True)
class Graph:
    hosts: dict[str, HostTrust] = field(default_factory=dict)
    gaps: tuple[Unknown, ...] = ()
    openshift: bool = False

    @functools.cached_property
    def masters(self) -> list[HostTrust]:
        return [host for host in self.hosts.values() if host.is_master]

    @functools.cached_property
    def etcd(self) -> list[HostTrust]:
        roles = (CertificateRole.ETCD, CertificateRole.ETCD_PEER)
        return [host for host in self.hosts.values() if any(map(host.pair, roles))]

    def with_hosts(self, *hosts: HostTrust) -> Graph:
        return replace(self, hosts={**self.hosts, **{host.name: host for host in hosts}})

    @functools.cached_property
    def verdicts(self) -> dict[Link, Verdict]:
        """Return the verdict on each link whose files can be used."""
        found = ((link, self.verdict(link)) for host in self.hosts.values() for link in self.links_of(host))
        return {link: verdict for link, verdict in found if verdict}

    def verdict(self, link: Link) -> Verdict | None:
        verifier = self.hosts[link.verifier]
        presented, bundle = self.hosts[link.presenter].pem(link.pair.certificate), verifier.pem(link.bundle)
        if not (presented.leaf and bundle.leaf):
            return None
        chain = presented.certificates
        if link.pair.role is CertificateRole.SIGNER:
            chain = (issued_by(presented.leaf, verifier.clock),)
        verdict = verify(chain, bundle.certificates, link.usage, verifier.clock, link.name, self.openshift)
        if link.partial and all(root.subject != chain[-1].issuer for root in bundle.certificates):
            verdict.flaws.pop(Flaw.AUTHORITY, None)
        return verdict

    def links_of(self, host: HostTrust) -> Iterator[Link]:
        """Yield the links whose home is this host."""
        for kubeconfig in host.kubeconfigs:
            yield from self._of_kubeconfig(host, kubeconfig)
        for master in self.masters:
            yield from self._of_kubelet(host, master)
        if host.is_master:
            yield from self._of_master(host)
        peer = host.pair(CertificateRole.ETCD_PEER)
        for other in self.etcd:
            if peer and other is not host:
                yield from _link(host, peer, other, BundlePurpose.ETCD_PEERS, CLIENT, host)
                for url in host.urls.get(CertificateRole.ETCD_PEER, ()):
                    yield from _link(host, peer, other, BundlePurpose.ETCD_PEERS, SERVER, host, endpoint(url)[0])
        if host.name == CLUSTER:
            for pair, master in itertools.product(host.pairs, self.masters):
                if signer := master.pair(CertificateRole.SERVICE_SIGNER):
                    yield Link(CLUSTER, pair, master.name, "a pod", signer.certificate, SERVER, CLUSTER)

    def _reached(self, client: HostTrust, url: str, servers: list[HostTrust], role: CertificateRole) -> list[HostTrust]:
        """Return the servers that a URL names, which are none if it is a load balancer's."""
        host, port = endpoint(url)

        def answers(server: HostTrust) -> bool:
            own = [endpoint(url) for url in server.urls.get(role, ())]
            names = {server.name.lower(), server.hostname, *(name for name, _port in own)}
            is_named = server is client if host in THIS_HOST else host in names
            return is_named and any(own_port == port for _name, own_port in own)

        return list(filter(answers, servers))

    def _of_kubeconfig(self, host: HostTrust, kubeconfig: Kubeconfig) -> Iterator[Link]:
        own = host.kubelet is not None and kubeconfig.path == host.kubelet.kubeconfig
        who = "the kubelet" if own else "a joining node" if host.name == CLUSTER else f"a user of {kubeconfig.path}"
        for master in self._reached(host, kubeconfig.server, self.masters, CertificateRole.API) or self.masters:
            if kubeconfig.authorities and (pair := serving_pair(master, kubeconfig.name)):
                bundle, name = kubeconfig.authorities, kubeconfig.name
                yield Link(master.name, pair, host.name, who, bundle, SERVER, host.name, name, kubeconfig.dormant)
            for pair in dict.fromkeys([kubeconfig.pair, host.pair(CertificateRole.KUBELET_TO_API) if own else None]):
                yield from _link(host, pair, master, BundlePurpose.API_CLIENTS, CLIENT, host)

    def _of_kubelet(self, node: HostTrust, master: HostTrust) -> Iterator[Link]:
        client, serving = master.pair(CertificateRole.API_TO_KUBELET), node.pair(CertificateRole.KUBELET)
        address = node.kubelet.address if node.kubelet and master.calls_kubelets_by_address else ""
        yield from _link(master, client, node, BundlePurpose.KUBELET_CLIENTS, CLIENT, node)
        yield from _link(node, serving, master, BundlePurpose.KUBELETS, SERVER, node, address)

    def _of_master(self, host: HostTrust) -> Iterator[Link]:
        proxy, serving = host.pair(CertificateRole.FRONT_PROXY), host.pair(CertificateRole.API)
        for other in self.masters:
            yield from _link(host, proxy, other, BundlePurpose.FRONT_PROXY, CLIENT, host)
            yield from _link(host, serving, other, BundlePurpose.PODS, SERVER, host, host.service_address)
            signed = _link(host, host.pair(CertificateRole.SIGNER), other, BundlePurpose.API_CLIENTS, CLIENT, host)
            yield from (replace(link, dormant=True) for link in signed)
        for url in host.urls.get(CertificateRole.API_TO_ETCD, ()):
            yield from self._to_etcd(host, url)

    def _to_etcd(self, host: HostTrust, url: str) -> Iterator[Link]:
        client, name = host.pair(CertificateRole.API_TO_ETCD), endpoint(url)[0]
        members = self._reached(host, url, self.etcd, CertificateRole.ETCD)
        for member in members:
            yield from _link(member, member.pair(CertificateRole.ETCD), host, BundlePurpose.ETCD, SERVER, host, name)
            yield from _link(host, client, member, BundlePurpose.ETCD_CLIENTS, CLIENT, host)
        if not members:  # Only the certificate that it serves is known. Its CA is guessed to be the API server's.
            served = KeyPair(CertificateRole.ETCD, served_at(url), "")
            for link in _link(host, served, host, BundlePurpose.ETCD, SERVER, host, name):
                yield replace(link, partial=True)
            for link in _link(host, client, host, BundlePurpose.ETCD, CLIENT, host):
                yield replace(link, partial=True, verifier_title="etcd")


def _link(
    presenter: HostTrust,
    pair: KeyPair | None,
    verifier: HostTrust,
    purpose: BundlePurpose,
    usage: str,
    home: HostTrust,
    name: str = "",
) -> Iterator[Link]:
    """Yield the link, if the presenter has the pair and the verifier has a bundle for the purpose."""
    if pair and purpose in verifier.bundles:
        bundle = verifier.bundles[purpose]
        yield Link(presenter.name, pair, verifier.name, purpose.value, bundle, usage, home.name, name, pair.dormant)


def served_at(url: str) -> str:
    return f"{_SERVED}{url} serves"


def doubts(host: HostTrust) -> list[str]:
    """Return what kept a host's files from being read. A server that does not answer says nothing of them."""
    return [pem.doubt for path, pem in host.files.items() if pem.doubt and not path.startswith(_SERVED)]


def serving_pair(master: HostTrust, name: str) -> KeyPair | None:
    """Return the pair that an API server presents for a name. A client that calls an address sends no name."""
    if address_in(name):
        return master.pair(CertificateRole.API)
    for pair in master.pairs:
        leaf = master.pem(pair.certificate).leaf
        if pair.sni is not None and leaf and covers(replace(leaf, sans=pair.sni or leaf.sans), name):
            return pair
    return master.pair(CertificateRole.API)


def issued_by(signer: Certificate, clock: float, like: Certificate | None = None) -> Certificate:
    """Return a certificate that this signer is yet to issue, with the names of the one that it replaces."""
    name, subject, sans = (like.common_name, like.subject, like.sans) if like else ("", "a new certificate", None)
    return Certificate("", subject, signer.subject, "", 0, clock + YEAR, name, sans, signer=signer.key)


def graph_of(hosts: Mapping[str, HostTrust | Unknown], openshift: bool) -> Graph:
    known = {name: host for name, host in hosts.items() if isinstance(host, HostTrust)}
    return Graph(known, tuple(host for host in hosts.values() if isinstance(host, Unknown)), openshift)
