"""Who presents which certificate to whom, and which bundle judges it."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from ..._base.errors import Unknown
from ..._kube.addresses import address_in
from ..._kube.x509.certificates import CLIENT, SERVER, Certificate
from ..._kube.x509.chains import Flaw, Verdict, covers, verify
from ..._model.trust import CLUSTER, BundlePurpose, CertificateRole, HostTrust, KeyPair, Kubeconfig, endpoint

YEAR = 365 * 24 * 3600
_SERVED = "what "


@dataclass(frozen=True)
class Link:
    presenter: str
    pair: KeyPair
    judge: str
    # Who judges, as the subject of a sentence.
    judged_by: str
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
        return [
            host
            for host in self.hosts.values()
            if host.pair(CertificateRole.ETCD) or host.pair(CertificateRole.ETCD_PEER)
        ]

    def with_hosts(self, *hosts: HostTrust) -> Graph:
        return replace(self, hosts={**self.hosts, **{host.name: host for host in hosts}})

    @functools.cached_property
    def verdicts(self) -> dict[Link, Verdict]:
        """Of each link whose files can be used."""
        found = ((link, self.verdict(link)) for host in self.hosts.values() for link in self.links_of(host))
        return {link: verdict for link, verdict in found if verdict}

    def verdict(self, link: Link) -> Verdict | None:
        judge = self.hosts[link.judge]
        presented, bundle = self.hosts[link.presenter].pem(link.pair.certificate), judge.pem(link.bundle)
        if not (presented.leaf and bundle.leaf):
            return None
        chain = presented.certificates
        if link.pair.role is CertificateRole.SIGNER:
            chain = (issued_by(presented.leaf, judge.clock),)
        verdict = verify(chain, bundle.certificates, link.usage, judge.clock, link.name, self.openshift)
        if link.partial and all(root.subject != chain[-1].issuer for root in bundle.certificates):
            return replace(
                verdict, flaws={flaw: it for flaw, it in verdict.flaws.items() if flaw is not Flaw.AUTHORITY}
            )
        return verdict

    def links_of(self, host: HostTrust) -> Iterator[Link]:
        """Those whose home it is."""
        for kubeconfig in host.kubeconfigs:
            yield from self._of_kubeconfig(host, kubeconfig)
        for master in self.masters:
            yield from self._of_kubelet(host, master)
        if host.is_master:
            yield from self._of_master(host)
        for other in self.etcd if host.pair(CertificateRole.ETCD_PEER) else ():
            names = [endpoint(url)[0] for url in host.urls.get(CertificateRole.ETCD_PEER, ())]
            for usage, name in [(CLIENT, ""), *((SERVER, name) for name in names)] if other is not host else ():
                yield from _link(
                    host, host.pair(CertificateRole.ETCD_PEER), other, BundlePurpose.ETCD_PEERS, usage, host, name
                )
        for pair in host.pairs if host.name == CLUSTER else ():
            for master in self.masters:
                if signer := master.pair(CertificateRole.SERVICE_SIGNER):
                    yield Link(CLUSTER, pair, master.name, "a pod", signer.certificate, SERVER, CLUSTER)

    def _reached(self, client: HostTrust, url: str, servers: list[HostTrust], role: CertificateRole) -> list[HostTrust]:
        """Those that the URL names. It names none if it is a load balancer's."""
        host, port = endpoint(url)

        def answers(server: HostTrust) -> bool:
            own = [endpoint(it) for it in server.urls.get(role, ())]
            names = {server.name.lower(), server.hostname, *(name for name, _port in own)}
            if host in ("localhost", "127.0.0.1", "::1"):
                return server is client and any(it == port for _name, it in own)
            return host in names and any(it == port for _name, it in own)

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
        yield from _link(
            master, master.pair(CertificateRole.API_TO_KUBELET), node, BundlePurpose.KUBELET_CLIENTS, CLIENT, node
        )
        address = node.kubelet.address if node.kubelet and master.calls_kubelets_by_address else ""
        yield from _link(
            node, node.pair(CertificateRole.KUBELET), master, BundlePurpose.KUBELETS, SERVER, node, address
        )

    def _of_master(self, host: HostTrust) -> Iterator[Link]:
        for other in self.masters:
            yield from _link(
                host, host.pair(CertificateRole.FRONT_PROXY), other, BundlePurpose.FRONT_PROXY, CLIENT, host
            )
            yield from _link(
                host, host.pair(CertificateRole.API), other, BundlePurpose.PODS, SERVER, host, host.service_address
            )
            signed = _link(host, host.pair(CertificateRole.SIGNER), other, BundlePurpose.API_CLIENTS, CLIENT, host)
            yield from (replace(link, dormant=True) for link in signed)
        client = host.pair(CertificateRole.API_TO_ETCD)
        for url in host.urls.get(CertificateRole.API_TO_ETCD, ()):
            members, name = self._reached(host, url, self.etcd, CertificateRole.ETCD), endpoint(url)[0]
            for member in members:
                yield from _link(
                    member, member.pair(CertificateRole.ETCD), host, BundlePurpose.ETCD, SERVER, host, name
                )
                yield from _link(host, client, member, BundlePurpose.ETCD_CLIENTS, CLIENT, host)
            if not members:
                served = _link(
                    host,
                    KeyPair(CertificateRole.ETCD, served_at(url), ""),
                    host,
                    BundlePurpose.ETCD,
                    SERVER,
                    host,
                    name,
                )
                guessed = (
                    replace(it, judged_by="etcd") for it in _link(host, client, host, BundlePurpose.ETCD, CLIENT, host)
                )
                yield from (replace(link, partial=True) for link in (*served, *guessed))


def _link(
    presenter: HostTrust,
    pair: KeyPair | None,
    judge: HostTrust,
    by: BundlePurpose,
    usage: str,
    home: HostTrust,
    name: str = "",
) -> Iterator[Link]:
    if pair and by in judge.bundles:
        yield Link(presenter.name, pair, judge.name, by.value, judge.bundles[by], usage, home.name, name, pair.dormant)


def served_at(url: str) -> str:
    return f"{_SERVED}{url} serves"


def doubts(host: HostTrust) -> list[str]:
    """What kept its files from being read. A server that does not answer says nothing of them."""
    return [pem.doubt for path, pem in host.files.items() if pem.doubt and not path.startswith(_SERVED)]


def serving_pair(master: HostTrust, name: str) -> KeyPair | None:
    """A client sends no name if it calls an address."""
    for pair in master.pairs if not address_in(name) else ():
        leaf = master.pem(pair.certificate).leaf
        if pair.sni is not None and leaf and covers(replace(leaf, sans=pair.sni or leaf.sans), name):
            return pair
    return master.pair(CertificateRole.API)


def issued_by(signer: Certificate, clock: float, like: Certificate | None = None) -> Certificate:
    """One that this signer is yet to issue, with the names of the one that it replaces."""
    name, subject, sans = (like.common_name, like.subject, like.sans) if like else ("", "a new certificate", None)
    return Certificate("", subject, signer.subject, "", 0, clock + YEAR, name, sans, signer=signer.key)


def graph_of(hosts: Mapping[str, HostTrust | Unknown], openshift: bool) -> Graph:
    known = {name: host for name, host in hosts.items() if isinstance(host, HostTrust)}
    return Graph(known, tuple(host for host in hosts.values() if isinstance(host, Unknown)), openshift)
