"""What all control-plane hosts must share."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph
from ..._analysis.trust.trust import Trust
from ..._base.text import listed
from ..._model.run import Run
from ..._model.trust import BundlePurpose, CertificateRole, HostTrust
from .common import Fault, fault_check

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
            fix = "Unless a CA rotation is under way, give every member the same file, and its key."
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
