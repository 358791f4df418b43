"""What the trust checks share: each looks for faults in the graph as it is and as the run leaves it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..._analysis.trust.graph import Graph, Link, doubts
from ..._analysis.trust.trust import Trust, trust_of
from ..._base.errors import Unknown
from ..._base.text import listed
from ..._kube.x509.chains import Flaw, Verdict, verify
from ..._model.check import Results, in_doubt
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from ..._model.trust import CLUSTER, BundlePurpose, CertificateRole, HostTrust, KeyPair

REPAIR = "belay.k8s.repair_trust"
# The namespaces whose Secrets the play renews in its last steps, and from which release.
_RENEWED = {"openshift-console": "renews_console_secret", "openshift-monitoring": "renews_monitoring_secrets"}


@dataclass(frozen=True)
class Fault:
    host: str
    # The same before and after the run.
    key: Hashable
    # In the present tense, without a capital or a full stop.
    text: str
    evidence: Sequence[str]
    fix: str
    # Nothing fails by it yet.
    minor: bool = False
    # The fix of a minor one that the run replaces.
    if_replaced: str = "None is needed."
    # Completes "3 files hold ...". The faults of one host that agree in this and in their fix are one finding.
    plural: str = ""


def redeploy_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """Be the basis for what openshift-ansible's plays do to certificates."""
    return run.doubt if run.operation.name.startswith("redeploy_") else None


def gaps(graph: Graph) -> Iterator[Unknown]:
    """What was not read of the hosts."""
    yield from (gap for gap in graph.gaps if gap.subject != CLUSTER)
    yield from (Unknown(doubt, host.name) for host in graph.hosts.values() for doubt in doubts(host))


def _is_broken(graph: Graph) -> set[tuple[str, str]]:
    failing = (link for link, verdict in graph.verdicts.items() if verdict.flaws and not link.dormant)
    return {(link.presenter, link.pair.certificate) for link in failing}


def _why_spared(cluster: Cluster, run: Run, trust: Trust) -> str:
    if run.operation.name in ("remove_node", "recover"):
        return "it must not keep a dead host in the cluster"
    if trust.after is not trust.now and _is_broken(trust.now) - _is_broken(trust.after):
        return "this run cures other faults, and may have to come first"
    return ""


def _worst(faults: Iterable[Fault]) -> dict[Hashable, Fault]:
    """One file may fail both what is in use and what is not."""
    found: dict[Hashable, Fault] = {}
    for fault in faults:
        if not fault.minor or found.get((fault.host, fault.key), fault).minor:
            found[fault.host, fault.key] = fault
    return found


def _as_one(faults: Sequence[Fault]) -> Fault:
    first = faults[0]
    if len(faults) == 1:
        return first
    shared = [item for item in first.evidence[1:] if all(item in fault.evidence for fault in faults)]
    evidence = [f"{fault.text}: {fault.evidence[0]}" for fault in faults]
    return replace(first, text=f"{len(faults)} files hold {first.plural}", evidence=[*evidence, *shared])


def judged(cluster: Cluster, run: Run, find: Callable[[Graph], Iterable[Fault]]) -> Results:
    trust = trust_of(cluster, run)
    now = _worst(find(trust.now))
    after = now if trust.after is trust.now else _worst(find(trust.after))
    spared = _why_spared(cluster, run, trust) if now else ""
    doubt = redeploy_doubt(cluster, run)
    alike: dict[Hashable, dict[Hashable, Fault]] = {}
    for key, fault in {**after, **now}.items():
        kind = (fault.host, fault.plural or key, fault.fix, fault.minor, key in now, key in after)
        alike.setdefault(kind, {})[key] = fault
    for faults in alike.values():
        key, *_others = faults
        fault = _as_one(list(faults.values()))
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
        elif spared and not fault.minor:
            severity, evidence = Severity.WARNING, [*evidence, f"this is only a warning because {spared}"]
        foreseen = doubt if key not in now else None
        yield from in_doubt([Finding(severity, fault.host, message, evidence, fix)], foreseen)
    yield from in_doubt(gaps(trust.now), doubt)


def failing(graph: Graph, flaw: Flaw, among: Callable[[Link], bool]) -> Iterator[tuple[Link, Verdict, str]]:
    """One link of each kind that a host has with several others, with those others."""
    alike: dict[Hashable, list[tuple[Link, Verdict]]] = {}
    for link, verdict in graph.verdicts.items():
        if flaw in verdict.flaws and among(link):
            alike.setdefault((link.home, link_key(link)), []).append((link, verdict))
    for found in alike.values():
        others = (link.judge if _is_homes_own(link) else link.presenter for link, _verdict in found)
        yield found[0][0], found[0][1], listed(list(dict.fromkeys(others)))


def _is_homes_own(link: Link) -> bool:
    """Whether it is the certificate that is on the link's home, and not the bundle."""
    called = link.pair.role in (CertificateRole.API, CertificateRole.API_TO_KUBELET, CertificateRole.ETCD)
    return link.presenter == link.home and not (link.judge == link.home and called)


def is_stray(graph: Graph, link: Link) -> bool:
    """Whether an API server's certificate is from a CA that its own host does not know, so no node is to blame."""
    host = graph.hosts[link.presenter]
    paths = [host.bundles.get(BundlePurpose.API_CLIENTS), host.bundles.get(BundlePurpose.PODS)]
    roots = [it for path in paths for it in host.pem(path).certificates]
    own = link.pair.role in (CertificateRole.API, CertificateRole.API_TO_KUBELET) and link.pair.sni is None
    presented = host.pem(link.pair.certificate).certificates
    return own and Flaw.AUTHORITY in verify(presented, roots, link.usage, host.clock, "", graph.openshift).flaws


def link_key(link: Link) -> Hashable:
    own = link.pair.certificate if _is_homes_own(link) else link.pair.role
    return own, link.judged_by, link.usage, link.name


def presenter(pair: KeyPair) -> str:
    if pair.role is CertificateRole.SIGNER:
        return "a kubelet whose certificate the cluster's signer issues"
    return (
        f"a user of {pair.certificate.partition(' (')[0]}"
        if pair.role is CertificateRole.KUBECONFIG
        else pair.role.value
    )


def distrust(graph: Graph, link: Link, verdict: Verdict, others: str) -> list[str]:
    """Nothing in it is one node's alone, so that the same fault on many is one finding."""
    leaf, bundle = verdict.chain[0], graph.hosts[link.judge].pem(link.bundle)
    issuer = graph.hosts[link.presenter].pem(link.pair.certificate).certificates[-1].issuer
    here, there = ("", f" on {others}") if _is_homes_own(link) else (f" on {others}", "")
    evidence = [
        f"{link.pair.certificate}{here} is {'signed' if leaf.der else 'to be signed'} by '{issuer}'",
        f"{link.bundle}{there} holds {bundle}",
    ]
    namesakes = any(root.subject == issuer for root in bundle.certificates)
    return evidence + ["the names agree, but the signature does not hold under that CA"] * namesakes


def is_nodes_own(host: HostTrust, path: str) -> bool:
    """Whether repair_trust looks after this file."""
    kubelet = host.kubelet
    if kubelet is None or (host.is_master and path == host.bundles.get(BundlePurpose.API_CLIENTS)):
        return False
    own = [kubelet.kubeconfig, kubelet.bootstrap, kubelet.current("client"), kubelet.current("server")]
    return path.partition(" (")[0] in [*own, host.bundles.get(BundlePurpose.KUBELET_CLIENTS)]


def renewal(graph: Graph, host: str, path: str, authority: bool = False, anew: bool = False) -> str:
    """How to get a good certificate into this file. `anew` is for a fault that a copy of the old one would have too."""
    if host == CLUSTER or (not authority and is_nodes_own(graph.hosts[host], path)):
        return f"Run {REPAIR}."
    if path.startswith("/root/"):
        return f"Copy the administrator's kubeconfig over {path.partition(' (')[0]}."
    if graph.openshift:
        plays = "openshift-etcd/redeploy-ca.yml" if "etcd" in path else "openshift-master/redeploy-openshift-ca.yml"
        first = f"playbooks/{plays}, then " if authority else ""
        return f"Run openshift-ansible's {first}playbooks/redeploy-certificates.yml, with the guard in front."
    if authority:
        return f"Renew the CA, put it beside the old one in every bundle, and then run {REPAIR} for the nodes."
    if path.startswith("/etc/ssl/etcd/"):
        return "Have Kubespray issue etcd's certificates again, with -e force_etcd_cert_refresh=true --tags etcd."
    if anew:
        return (
            "Move it away, have `kubeadm init phase` or your CA issue it, and restart the static pods. "
            "`kubeadm certs renew` would keep its usages."
        )
    return "Run `kubeadm certs renew all` on this host, or have your CA issue it, and restart the static pods."


def renews_secret(trust: Trust, path: str) -> bool:
    """The play gets that far only if every node comes back."""
    plan, namespace = trust.redeploy, path.rpartition(" ")[2].partition("/")[0]
    if plan is None:
        return False
    links = (link for link, verdict in trust.after.verdicts.items() if verdict.flaws and not link.dormant)
    renews = namespace == "openshift-web-console" or (namespace in _RENEWED and plan.can(_RENEWED[namespace]))
    return renews and all(link.home == CLUSTER for link in links)


def node_fix(trust: Trust, fact: str, setting: str = "") -> str:
    """For a node that a redeploy would break."""
    plan = trust.redeploy
    if plan is None or plan.can(fact):
        return f"Run {REPAIR} first{f', or set {setting}' if plan and setting else ''}."
    newer = f"use openshift-ansible {plan.first_with(fact)} or later{f' with {setting}' if setting else ''}"
    return f"Run {REPAIR} between the CA roll and redeploy-certificates.yml, or {newer}."
