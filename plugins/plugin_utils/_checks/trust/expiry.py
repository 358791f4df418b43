"""Certificates that have expired, will expire soon, or are not valid yet."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._analysis.trust.graph import Graph
from ..._analysis.trust.trust import Trust
from ..._kube.x509.certificates import Certificate, day
from ..._kube.x509.chains import is_signed_by
from ..._model.changes import RENEWAL, ROTATION
from ..._model.run import Run
from ..._model.trust import CLUSTER, CertificateRole, HostTrust
from .common import DAY, REPAIR, Fault, fault_check, is_nodes_own, renewal_fix, renews_secret

# A kubelet renews at between 70 and 90 per cent of a certificate's life.
OVERDUE = 0.92
AFTER_UPGRADE = (
    "Run belay.k8s.verify afterwards: kubeadm renews certificates only for the static pods that it changes, so an "
    "upgrade to the same version may renew none."
)


def _fix(graph: Graph, host: str, path: str, certificate: Certificate) -> str:
    """Name the renewal, unless the certificate's CA is known to be external."""
    files = [pem for own in (*graph.masters, *graph.etcd) for pem in own.files.values()]
    issuers = [own for pem in files for own in pem.certificates if is_signed_by(certificate, own)]
    signers = [pair for own in graph.masters if (pair := own.pair(CertificateRole.SIGNER)) and own.pem(pair.key).absent]
    is_external = any(own.pem(pair.certificate).leaf in issuers for own in graph.masters for pair in signers)
    if graph.openshift or is_external or not issuers or (host == CLUSTER and not certificate.can_sign):
        return renewal_fix(graph, host, path, certificate.can_sign)
    if certificate.can_sign:
        return f"Run {RENEWAL.playbook}, which issues it again with the same key. {ROTATION.playbook} replaces it."
    other = f", or {REPAIR}" if is_nodes_own(graph.hosts[host], path) else ""
    return f"Run {RENEWAL.playbook}{other}."


def _fault(graph: Graph, host: str, path: str, certificate: Certificate, verifier: HostTrust, dormant: bool) -> Fault:
    kind = "CA" if certificate.can_sign else "certificate"
    fix = _fix(graph, host, path, certificate)
    whose = "this host" if verifier.name in (host, CLUSTER) else verifier.name
    clock, last_day = f"the clock of {whose} reads {day(verifier.clock)[:10]}", day(certificate.not_after)[:10]
    if verifier.clock < certificate.not_before:
        one, several = "is not valid yet", "are not valid yet"
        evidence = [f"it is valid from {day(certificate.not_before)}", clock]
        fix = f"Set the clock of {verifier.name} right, or that of the host that issued it."
    elif verifier.clock > certificate.not_after:
        one, several = "has expired", "have expired"
        evidence = [f"it was valid until {last_day}", clock]
    else:
        days = int((certificate.not_after - verifier.clock) // DAY)
        one, several = f"expires in {days} {'day' if days == 1 else 'days'}", "expire soon"
        evidence, dormant = [f"on {last_day}"], True
    text = f"{path} holds a {kind} that {one}"
    return Fault(host, path, text, evidence, fix, dormant, plural=f"{kind}s that {several}")


def _faults(graph: Graph, margin: float) -> Iterator[Fault]:
    """Return the faults with the gravest last, since the last one for a file counts."""
    # A host, a file, a certificate in it, the host that verifies it, and whether it is dormant and rotates.
    uses = []
    verified = {(link.presenter, link.pair) for link in graph.verdicts}
    for host in graph.hosts.values():
        for pair in host.all_pairs:
            leaf = host.pem(pair.certificate).leaf
            if leaf and (not pair.self_made or (host.name, pair) in verified):
                uses.append((host.name, pair.certificate, leaf, host, pair.dormant, pair.rotates))
    for link, verdict in graph.verdicts.items():
        verifier, presented = graph.hosts[link.verifier], graph.hosts[link.presenter].pem(link.pair.certificate)
        for certificate in verdict.chain:
            if certificate in presented.certificates:
                rotates = link.pair.rotates and certificate is verdict.chain[0]
                uses.append((link.presenter, link.pair.certificate, certificate, verifier, link.dormant, rotates))
            elif certificate is not verdict.chain[0]:
                uses.append((link.verifier, link.bundle, certificate, verifier, link.dormant, False))
    faults = []
    for name, path, certificate, verifier, dormant, rotates in uses:
        start, end = certificate.not_before, certificate.not_after
        due = max(start + OVERDUE * (end - start), end - margin) if rotates else end - margin
        if not start <= verifier.clock <= min(due, end):
            faults.append((verifier.name == name, _fault(graph, name, path, certificate, verifier, dormant)))
    return (fault for _own, fault in sorted(faults, key=lambda item: (not item[1].minor, item[0])))


@fault_check("trust.expiry", "No certificate is expired, or about to be, by the clock of the host that verifies it.")
def expiry(graph: Graph, trust: Trust, run: Run) -> Iterator[Fault]:
    for fault in _faults(graph, run.options.certificate_warning_days * DAY):
        if graph is trust.now or fault.host != CLUSTER or not renews_secret(trust, str(fault.key)):
            yield fault if graph.openshift else replace(fault, if_replaced=AFTER_UPGRADE)
