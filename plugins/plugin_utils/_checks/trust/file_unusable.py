from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph
from ..._base.errors import Unknown
from ..._model.check import Finding, check
from ..._model.operation import Operation, Tags
from ..._model.trust import CertificateRole, HostTrust
from ...snapshot.snapshot import Snapshot
from ...trust.section import TRUST
from .common import REPAIR, Fault, is_nodes_own, judged, trust_of

CERTIFICATE, KEY, ANY = "certificate", "private key", ""


def _needs(host: HostTrust) -> Iterator[tuple[str, str, bool]]:
    """Each file, what it must hold, and whether it is unused at present."""
    yield from ((path, ANY, False) for path, pem in host.files.items() if path.endswith((".yaml", ".env")))
    for kubeconfig in host.kubeconfigs:
        yield kubeconfig.path, ANY, kubeconfig.dormant
        if kubeconfig.authorities:
            yield kubeconfig.authorities, CERTIFICATE, kubeconfig.dormant
    for pair in host.all_pairs:
        yield from [(pair.certificate, CERTIFICATE, pair.dormant), (pair.key, KEY, pair.dormant)]
    yield from ((path, CERTIFICATE, False) for path in host.bundles.values())
    yield from ((path, KEY, False) for path in host.token_signers)
    yield from ((path, ANY, False) for path in host.token_verifiers)


def _uses_admin_conf(operation: Operation, host: str, is_first: bool) -> bool:
    """Kubespray runs kubectl on the first member, whatever --limit says, and edits the file on each that it visits."""
    if operation.installer == "kubespray" and is_first:
        return operation.name in ("cluster", "upgrade", "scale")
    visits = host not in operation.outside_limit and operation.tags.only == Tags().only
    return visits and operation.name in (("cluster", "upgrade") if operation.installer == "kubespray" else ("upgrade",))


def _no_admin_conf(host: HostTrust, path: str, operation: Operation, first: str) -> Fault:
    used = _uses_admin_conf(operation, host.name, host.name == first)
    evidence = "this run needs it here, and does not create it" if used else "an upgrade of this host needs it"
    fix = "Copy it from another member, or run `kubeadm init phase kubeconfig admin` with the cluster's configuration."
    return Fault(host.name, path, f"{path} does not exist", [evidence], fix, minor=not used)


def _faults(graph: Graph, operation: Operation, first: str) -> Iterator[Fault]:
    for host in graph.hosts.values():
        for path, content, dormant in _needs(host):
            pem = host.pem(path)
            lacking = not pem.doubt and not {CERTIFICATE: pem.certificates, KEY: pem.keys, ANY: True}[content]
            fix = "Restore it from a backup or, if members share it, from another member."
            if pem.problem.startswith("is DER"):
                fix = f"Convert it, with `openssl {'pkey' if content == KEY else 'x509'} -inform DER`."
            elif is_nodes_own(host, path):
                fix = f"Run {REPAIR}."
            if pem.absent and path.endswith("/admin.conf") and host.is_master:
                yield _no_admin_conf(host, path, operation, first)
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


@check("trust.file_unusable", "Every certificate, key and kubeconfig in use can be loaded.", needs=[TRUST])
def file_unusable(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    return judged(snapshot, lambda graph: _faults(graph, snapshot.operation, trust_of(snapshot).first_member))
