"""What the trust checks share: each looks for faults in the graph as it is and as the run leaves it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..._analysis.trust.graph import Graph, Link, doubts
from ..._analysis.trust.trust import Trust, trust_of
from ..._base.errors import Unknown
from ..._base.text import listed
from ..._kube.x509.chains import Flaw, Verdict, verify
from ..._model.check import Results, check, in_doubt
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from ..._model.trust import CLUSTER, BundlePurpose, CertificateRole, HostTrust, KeyPair, file_of

REPAIR = "belay.k8s.repair_trust"
# The namespaces whose Secrets the play renews in its last steps, and from which release.
_RENEWED = {"openshift-console": "renews_console_secret", "openshift-monitoring": "renews_monitoring_secrets"}
DAY = 86400
trust_check = functools.partial(check, uses=[Part.CERTIFICATES])


@dataclass(frozen=True)
class Fault:
    host: str
    # The same before and after the run.
    key: Hashable
    # In the present tense, without a capital or a full stop.
    text: str
    evidence: Sequence[str]
    fix: str
    # Whether nothing fails because of it yet.
    minor: bool = False
    # The fix to show if it is minor and the run replaces the file.
    if_replaced: str = "None is needed."
    # Completes "3 files hold ...". The faults of one host that agree in this and in their fix are one finding.
    plural: str = ""


FaultFinder = Callable[[Graph, Trust, Run], Iterable[Fault]]


def gaps(graph: Graph) -> Iterator[Unknown]:
    """Yield what could not be read on the hosts."""
    yield from (gap for gap in graph.gaps if gap.subject != CLUSTER)
    yield from (Unknown(doubt, host.name) for host in graph.hosts.values() for doubt in doubts(host))


def _broken_certificates(graph: Graph) -> set[tuple[str, str]]:
    failing = (link for link, verdict in graph.verdicts.items() if verdict.flaws and not link.dormant)
    return {(link.presenter, link.pair.certificate) for link in failing}


def _nonblocking_reason(run: Run, trust: Trust) -> str:
    if run.operation.name in ("remove_node", "recover"):
        return "it must not keep a dead host in the cluster"
    if trust.after is not trust.now and _broken_certificates(trust.now) - _broken_certificates(trust.after):
        return "this run cures other faults, and may have to come first"
    return ""


def _worst(faults: Iterable[Fault]) -> dict[Hashable, Fault]:
    """Return the worst fault for each host and key. One file may fail both what is in use and what is not."""
    found: dict[Hashable, Fault] = {}
    for fault in faults:
        if not fault.minor or found.get((fault.host, fault.key), fault).minor:
            found[fault.host, fault.key] = fault
    return found


def _merged(faults: Sequence[Fault]) -> Fault:
    first = faults[0]
    if len(faults) == 1:
        return first
    shared = [item for item in first.evidence[1:] if all(item in fault.evidence for fault in faults)]
    evidence = [f"{fault.text}: {fault.evidence[0]}" for fault in faults]
    return replace(first, text=f"{len(faults)} files hold {first.plural}", evidence=[*evidence, *shared])


def report_faults(cluster: Cluster, run: Run, find: Callable[[Graph], Iterable[Fault]]) -> Results:
    """Compare the faults before and after the run, and report each as introduced, cured or remaining."""
    trust = trust_of(cluster, run)
    now = _worst(find(trust.now))
    after = now if trust.after is trust.now else _worst(find(trust.after))
    nonblocking_reason = _nonblocking_reason(run, trust) if now else ""
    # What openshift-ansible's plays do to certificates rests on bundled data.
    doubt = run.doubt if run.operation.name.startswith("redeploy_") else None
    alike: dict[Hashable, dict[Hashable, Fault]] = {}
    for key, fault in {**after, **now}.items():
        kind = (fault.host, fault.plural or key, fault.fix, fault.minor, key in now, key in after)
        alike.setdefault(kind, {})[key] = fault
    for faults in alike.values():
        key, *_others = faults
        fault = _merged(list(faults.values()))
        severity = Severity.WARNING if fault.minor else Severity.ERROR
        message, evidence, fix = f"{fault.text[:1].upper()}{fault.text[1:]}.", list(fault.evidence), fault.fix
        if key not in now:
            rolls = run.operation.name == "redeploy_ca"
            when = "Once redeploy-certificates.yml has finished this CA roll" if rolls else "After this run"
            message = f"{when}, {fault.text}."
        elif key not in after:
            # An upgrade needs a working API before it gets to renew anything.
            severity = Severity.INFO if fault.minor or trust.redeploy else Severity.WARNING
            actor = "The CA roll" if run.operation.name == "redeploy_ca" else "This run"
            message += f" {actor} replaces {'them' if len(faults) > 1 else 'it'}."
            fix = fault.if_replaced if severity is Severity.INFO else f"If the run cannot start with it: {fix}"
        elif nonblocking_reason and not fault.minor:
            severity, evidence = Severity.WARNING, [*evidence, f"this is only a warning because {nonblocking_reason}"]
        foreseen = doubt if key not in now else None
        yield from in_doubt([Finding(severity, fault.host, message, evidence, fix)], foreseen)
    yield from in_doubt(gaps(trust.now), doubt)


def fault_check(check_id: str, summary: str) -> Callable[[FaultFinder], FaultFinder]:
    """Declare a check from a function that finds the faults of one graph: as it is, or as the run leaves it."""

    def register(find: FaultFinder) -> FaultFinder:
        @trust_check(check_id, summary)
        def judge(cluster: Cluster, run: Run) -> Results:
            return report_faults(cluster, run, lambda graph: find(graph, trust_of(cluster, run), run))

        return find

    return register


def failing_links(graph: Graph, flaw: Flaw, among: Callable[[Link], bool]) -> Iterator[tuple[Link, Verdict, str]]:
    """Yield one link of each kind that has this flaw, with its verdict and the names of all hosts at the other end."""
    alike: dict[Hashable, list[tuple[Link, Verdict]]] = {}
    for link, verdict in graph.verdicts.items():
        if flaw in verdict.flaws and among(link):
            alike.setdefault((link.home, link_key(link)), []).append((link, verdict))
    for found in alike.values():
        others = (link.verifier if _is_homes_own(link) else link.presenter for link, _verdict in found)
        yield found[0][0], found[0][1], listed(list(dict.fromkeys(others)))


def _is_homes_own(link: Link) -> bool:
    """Tell whether the link's home has the certificate, and not the bundle."""
    called = link.pair.role in (CertificateRole.API, CertificateRole.API_TO_KUBELET, CertificateRole.ETCD)
    return link.presenter == link.home and not (link.verifier == link.home and called)


def has_foreign_ca(graph: Graph, link: Link) -> bool:
    """Tell whether an API server's certificate is from a CA that its own host does not know. No node is to blame."""
    host = graph.hosts[link.presenter]
    paths = [host.bundles.get(BundlePurpose.API_CLIENTS), host.bundles.get(BundlePurpose.PODS)]
    roots = [root for path in paths for root in host.pem(path).certificates]
    own = link.pair.role in (CertificateRole.API, CertificateRole.API_TO_KUBELET) and link.pair.sni is None
    presented = host.pem(link.pair.certificate).certificates
    return own and Flaw.AUTHORITY in verify(presented, roots, link.usage, host.clock, "", graph.openshift).flaws


def link_key(link: Link) -> Hashable:
    own = link.pair.certificate if _is_homes_own(link) else link.pair.role
    return own, link.verifier_title, link.usage, link.name


def presenter(pair: KeyPair) -> str:
    if pair.role is CertificateRole.SIGNER:
        return "a kubelet whose certificate the cluster's signer issues"
    if pair.role is CertificateRole.KUBECONFIG:
        return f"a user of {file_of(pair.certificate)}"
    return pair.role.value


def distrust_evidence(graph: Graph, link: Link, verdict: Verdict, others: str) -> list[str]:
    """Return the evidence. It names nothing of one node's alone, so that the same fault on many is one finding."""
    leaf, bundle = verdict.chain[0], graph.hosts[link.verifier].pem(link.bundle)
    issuer = graph.hosts[link.presenter].pem(link.pair.certificate).certificates[-1].issuer
    here, there = ("", f" on {others}") if _is_homes_own(link) else (f" on {others}", "")
    evidence = [
        f"{link.pair.certificate}{here} is {'signed' if leaf.der else 'to be signed'} by '{issuer}'",
        f"{link.bundle}{there} holds {bundle}",
    ]
    if any(root.subject == issuer for root in bundle.certificates):
        evidence.append("the names agree, but the signature does not hold under that CA")
    return evidence


def is_nodes_own(host: HostTrust, path: str) -> bool:
    """Tell whether repair_trust looks after this file."""
    kubelet = host.kubelet
    if kubelet is None or (host.is_master and path == host.bundles.get(BundlePurpose.API_CLIENTS)):
        return False
    own = [kubelet.kubeconfig, kubelet.bootstrap, kubelet.current("client"), kubelet.current("server")]
    return file_of(path) in [*own, host.bundles.get(BundlePurpose.KUBELET_CLIENTS)]


def renewal_fix(graph: Graph, host: str, path: str, authority: bool = False, anew: bool = False) -> str:
    """Say how to get a good certificate into this file. `anew` is for a fault that a renewal would keep."""
    if host == CLUSTER or (not authority and is_nodes_own(graph.hosts[host], path)):
        return f"Run {REPAIR}."
    if path.startswith("/root/"):
        return f"Copy the administrator's kubeconfig over {file_of(path)}."
    if graph.openshift:
        plays = "openshift-etcd/redeploy-ca.yml" if "etcd" in path else "openshift-master/redeploy-openshift-ca.yml"
        first = f"playbooks/{plays}, then " if authority else ""
        return f"Run openshift-ansible's {first}playbooks/redeploy-certificates.yml, with the guard in front."
    if authority:
        return f"Have the CA issued again, put it beside the old one in every bundle, and then run {REPAIR}."
    if path.startswith("/etc/ssl/etcd/"):
        return "Have Kubespray issue etcd's certificates again, with -e force_etcd_cert_refresh=true --tags etcd."
    if anew:
        return (
            "Move it away, have `kubeadm init phase` or your CA issue it, and restart the static pods. "
            "`kubeadm certs renew` would keep its usages."
        )
    return "Run `kubeadm certs renew all` on this host, or have your CA issue it, and restart the static pods."


def renews_secret(trust: Trust, path: str) -> bool:
    """Tell whether the redeploy renews this Secret. The play gets that far only if every node comes back."""
    plan, namespace = trust.redeploy, path.rpartition(" ")[2].partition("/")[0]
    if plan is None:
        return False
    links = (link for link, verdict in trust.after.verdicts.items() if verdict.flaws and not link.dormant)
    renews = namespace == "openshift-web-console" or (namespace in _RENEWED and plan.can(_RENEWED[namespace]))
    return renews and all(link.home == CLUSTER for link in links)


def node_fix(trust: Trust, fact: str, setting: str = "") -> str:
    """Return the fix for a node that a redeploy would break."""
    plan = trust.redeploy
    if plan is None or plan.can(fact):
        return f"Run {REPAIR} first{f', or set {setting}' if plan and setting else ''}."
    newer = f"use openshift-ansible {plan.first_with(fact)} or later{f' with {setting}' if setting else ''}"
    return f"Run {REPAIR} between the CA roll and redeploy-certificates.yml, or {newer}."
