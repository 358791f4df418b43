"""Certificate files that a program cannot use or does not use, or that members should share and do not."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._portable.paths import UNFINISHED_NODE, UNFINISHED_SECRETS
from ..._analysis.trust.graph import Graph
from ..._analysis.trust.trust import Trust, trust_of
from ..._base.errors import Unknown
from ..._base.text import listed
from ..._kube.x509.certificates import day
from ..._model.changes import ROTATION
from ..._model.check import Results
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from ..._model.trust import BundlePurpose, CertificateRole, HostTrust
from .common import REPAIR, Fault, fault_check, gaps, is_nodes_own, renewal_fix, trust_check

CERTIFICATE, KEY, ANY = "certificate", "private key", ""


def _required_files(host: HostTrust) -> Iterator[tuple[str, str, bool]]:
    """Yield each file, with what it must hold and whether it is unused at present."""
    yield from ((path, ANY, False) for path in host.files if path.endswith((".yaml", ".env")))
    for kubeconfig in host.kubeconfigs:
        yield kubeconfig.path, ANY, kubeconfig.dormant
        if kubeconfig.authorities:
            yield kubeconfig.authorities, CERTIFICATE, kubeconfig.dormant
    for pair in host.all_pairs:
        yield from [(pair.certificate, CERTIFICATE, pair.dormant), (pair.key, KEY, pair.dormant)]
    yield from ((path, CERTIFICATE, False) for path in host.bundles.values())
    yield from ((path, KEY, False) for path in host.token_signers)
    yield from ((path, ANY, False) for path in host.token_verifiers)


def _no_admin_conf(host: HostTrust, path: str, run: Run) -> Fault:
    used = run.uses_admin_conf(host.name)
    evidence = "this run needs it here, and does not create it" if used else "an upgrade of this host needs it"
    fix = "Copy it from another member, or run `kubeadm init phase kubeconfig admin` with the cluster's configuration."
    return Fault(host.name, path, f"{path} does not exist", [evidence], fix, minor=not used)


@fault_check("trust.file_unusable", "Every certificate, key and kubeconfig in use can be loaded.")
def file_unusable(graph: Graph, trust: Trust, run: Run) -> Iterator[Fault]:
    for host in graph.hosts.values():
        for path, content, dormant in _required_files(host):
            pem = host.pem(path)
            lacking = not pem.doubt and not {CERTIFICATE: pem.certificates, KEY: pem.keys, ANY: True}[content]
            fix = "Restore it from a backup or, if members share it, from another member."
            if pem.problem.startswith("is DER"):
                fix = f"Convert it, with `openssl {'pkey' if content == KEY else 'x509'} -inform DER`."
            elif is_nodes_own(host, path):
                fix = f"Run {REPAIR}."
            if pem.absent and path.endswith("/admin.conf") and host.is_master:
                yield _no_admin_conf(host, path, run)
            elif pem.problem or lacking:
                text = f"{path} {pem.problem or f'holds no {content}'}"
                yield Fault(host.name, path, text, ["whatever reads it fails at its next start"], fix, dormant)
            elif pem.skipped:
                text = f"{path} holds a PEM block that is cut short or garbled"
                yield Fault(host.name, path, text, ["Kubernetes passes over it, and uses the rest"], fix, minor=True)
        signer = host.pair(CertificateRole.SIGNER)
        if signer and not graph.openshift and len(host.pem(signer.certificate).certificates) > 1:
            yield Fault(
                host.name,
                "signer",
                f"the controller manager cannot sign with {signer.certificate}, which holds several certificates",
                ['it stops with "expected 1 certificate"'],
                "Point --cluster-signing-cert-file at a file with only the CA that is to sign.",
            )


@fault_check("trust.key_mismatch", "Each private key matches its certificate.")
def key_mismatch(graph: Graph, trust: Trust, run: Run) -> Iterator[Fault]:
    for host in graph.hosts.values():
        for pair in filter(host.has_wrong_key, host.all_pairs):
            signs = pair.role in (CertificateRole.SIGNER, CertificateRole.SERVICE_SIGNER)
            later = any(own.key == host.pem(pair.key).keys[0] for own in host.pem(pair.certificate).certificates)
            fix = "Restore the pair from another member." if signs else renewal_fix(graph, host.name, pair.certificate)
            yield Fault(
                host.name,
                pair.certificate,
                f'{pair.key} is not the key of {pair.certificate}: "private key does not match public key"',
                ["the key's certificate is in the file, but not first" if later else "their public keys differ"],
                "Put the key's own certificate first in the file." if later else fix,
                pair.dormant,
            )


@trust_check("trust.not_served", "Each server presents the certificate that is on its disk.")
def not_served(cluster: Cluster, run: Run) -> Results:
    graph = trust_of(cluster, run).now
    for host in graph.hosts.values():
        for pair in (pair for pair in host.pairs if pair.certificate in host.served):
            stored, served = host.pem(pair.certificate).leaf, host.pem(host.served[pair.certificate])
            if served.doubt:
                yield Unknown(served.doubt, host.name)
            elif stored and served.leaf and stored != served.leaf:
                server = pair.role.value
                message = f"{pair.certificate} is not what {server} presents, so its next restart changes that."
                evidence = [
                    f"it presents {served.leaf}, valid until {day(served.leaf.not_after)}",
                    f"the file holds {stored}, valid until {day(stored.not_after)}",
                ]
                fix = "If the other trust checks passed, restart it, one host at a time. They judge the file."
                yield Finding(Severity.WARNING, host.name, message, evidence, fix)
    yield from gaps(graph)


@trust_check("trust.repair_unfinished", "No run of repair_trust was left unfinished.")
def repair_unfinished(cluster: Cluster, run: Run) -> Results:
    graph = trust_of(cluster, run).now
    for host in graph.hosts.values():
        for path in (path for path in host.unfinished if path in (UNFINISHED_NODE, UNFINISHED_SECRETS)):
            message = "A repair was begun here, and not seen to succeed."
            yield Finding(Severity.WARNING, host.name, message, [f"{path} exists"], f"Run {REPAIR} again.")
    yield from gaps(graph)


_SHARED = (
    CertificateRole.SIGNER,
    CertificateRole.SERVICE_SIGNER,
    BundlePurpose.API_CLIENTS,
    BundlePurpose.FRONT_PROXY,
    BundlePurpose.ETCD,
    BundlePurpose.ETCD_PEERS,
)


def _path(host: HostTrust, what: CertificateRole | BundlePurpose) -> str | None:
    if isinstance(what, BundlePurpose):
        return host.bundles.get(what)
    pair = host.pair(what)
    return pair.certificate if pair else None


@fault_check("trust.members_differ", "All control-plane and etcd hosts have the same CAs.")
def members_differ(graph: Graph, trust: Trust, run: Run) -> Iterator[Fault]:
    for what in _SHARED:
        # A CA that was renewed with its key is the same CA.
        sides: dict[frozenset[tuple[str, str]], list[HostTrust]] = {}
        for host in graph.hosts.values():
            if certificates := host.pem(_path(host, what)).certificates:
                sides.setdefault(frozenset((ca.subject, ca.key) for ca in certificates), []).append(host)
        most, *others = sorted(sides.values(), key=len, reverse=True) or [[]]
        for host in (host for side in others for host in side):
            path, theirs = _path(host, what), listed([other.name for other in most])
            evidence = [f"here it holds {host.pem(path)}", f"on {theirs}, {most[0].pem(_path(most[0], what))}"]
            fix = f"Give every member the same file, and its key. During a rotation, run {ROTATION.playbook}."
            yield Fault(host.name, path, f"{path} differs from that of other members", evidence, fix, minor=True)


def _refuses(host: HostTrust, key: str) -> bool:
    files = [host.pem(path) for path in host.token_verifiers]
    known = {own for pem in files for own in (*pem.keys, *pem.public_keys)}
    known |= {certificate.key for pem in files for certificate in pem.certificates}
    # An empty one stands for a key that cannot be compared.
    return bool(files) and not any(pem.problem or pem.doubt for pem in files) and not known & {key, ""}


@fault_check("trust.service_account_key", "Every API server accepts the service-account tokens that the others sign.")
def service_account_key(graph: Graph, trust: Trust, run: Run) -> Iterator[Fault]:
    for host in graph.masters:
        for path in host.token_signers:
            key = next(iter(host.pem(path).keys), "")
            if refusing := [other for other in graph.masters if key and _refuses(other, key)]:
                where = listed([other.name for other in refusing])
                yield Fault(
                    host.name,
                    path,
                    f"the service-account tokens that this host signs are refused by {where}",
                    [f"{listed(refusing[0].token_verifiers)} there lacks the public half of {path} (sha256:{key})"],
                    "Add every member's public key to that file on all of them, restart the API servers, and only "
                    "then give them one private key.",
                )
