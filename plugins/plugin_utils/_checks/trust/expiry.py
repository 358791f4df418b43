from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._analysis.trust.graph import Graph
from ..._analysis.trust.trust import trust_of
from ..._kube.x509.certificates import Certificate, day
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.run import Run
from ..._model.trust import CLUSTER, HostTrust
from .common import Fault, judged, renewal, renews_secret

# A kubelet renews at between 70 and 90 per cent of a certificate's life.
OVERDUE = 0.92
AFTER_UPGRADE = (
    "Run belay.k8s.verify afterwards: kubeadm renews certificates only for the static pods that it changes, so an "
    "upgrade to the same version may renew none."
)


def _fault(graph: Graph, host: str, path: str, it: Certificate, judge: HostTrust, dormant: bool) -> Fault:
    kind, fix = "CA" if it.can_sign else "certificate", renewal(graph, host, path, it.can_sign)
    clock = f"the clock of {'this host' if judge.name in (host, CLUSTER) else judge.name} reads {day(judge.clock)[:10]}"
    if judge.clock < it.not_before:
        one, several, evidence = (
            "is not valid yet",
            "are not valid yet",
            [f"it is valid from {day(it.not_before)}", clock],
        )
        fix = f"Set the clock of {judge.name} right, or that of the host that issued it."
    elif judge.clock > it.not_after:
        one, several, evidence = "has expired", "have expired", [f"it was valid until {day(it.not_after)[:10]}", clock]
    else:
        days, dormant = int((it.not_after - judge.clock) // 86400), True
        one, several, evidence = (
            f"expires in {days} day{'s' * (days != 1)}",
            "expire soon",
            [f"on {day(it.not_after)[:10]}"],
        )
    return Fault(
        host, path, f"{path} holds a {kind} that {one}", evidence, fix, dormant, plural=f"{kind}s that {several}"
    )


def _faults(graph: Graph, margin: float) -> Iterator[Fault]:
    """Of several for one file, the last counts, so the gravest come last."""
    # A host, a file, a certificate in it, whose clock judges it, and whether it is in use.
    uses = []
    verified = {(link.presenter, link.pair) for link in graph.verdicts}
    for host in graph.hosts.values():
        for pair in host.all_pairs:
            leaf = host.pem(pair.certificate).leaf
            if leaf and (not pair.self_made or (host.name, pair) in verified):
                uses.append((host.name, pair.certificate, leaf, host, pair.dormant, pair.rotates))
    for link, verdict in graph.verdicts.items():
        judge, presented = graph.hosts[link.judge], graph.hosts[link.presenter].pem(link.pair.certificate)
        for it in verdict.chain:
            if it in presented.certificates:
                rotates = link.pair.rotates and it is verdict.chain[0]
                uses.append((link.presenter, link.pair.certificate, it, judge, link.dormant, rotates))
            elif it is not verdict.chain[0]:
                uses.append((link.judge, link.bundle, it, judge, link.dormant, False))
    faults = []
    for name, path, it, judge, dormant, rotates in uses:
        due = it.not_before + OVERDUE * (it.not_after - it.not_before) if rotates else it.not_after - margin
        if not it.not_before <= judge.clock <= min(max(due, it.not_after - margin), it.not_after):
            faults.append((judge.name == name, _fault(graph, name, path, it, judge, dormant)))
    return (fault for _own, fault in sorted(faults, key=lambda item: (not item[1].minor, item[0])))


@check(
    "trust.expiry",
    "Every certificate in use is valid on its judge's clock, and will be for a while.",
    uses=[Part.CERTIFICATES],
)
def expiry(cluster: Cluster, run: Run) -> Results:
    def faults(graph: Graph) -> Iterator[Fault]:
        trust = trust_of(cluster, run)
        for fault in _faults(graph, run.options.certificate_warning_days * 86400):
            if graph is trust.now or fault.host != CLUSTER or not renews_secret(trust, str(fault.key)):
                yield fault if graph.openshift else replace(fault, if_replaced=AFTER_UPGRADE)

    return judged(cluster, run, faults)
