from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph
from ..._base.text import listed
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.run import Run
from ..._model.trust import HostTrust
from .common import Fault, judged


def _refuses(host: HostTrust, key: str) -> bool:
    files = [host.pem(path) for path in host.token_verifiers]
    known = {it for pem in files for it in (*pem.keys, *pem.public_keys, *(c.key for c in pem.certificates))}
    # An empty one stands for a key that cannot be compared.
    return bool(files) and not any(pem.problem or pem.doubt for pem in files) and not known & {key, ""}


def _faults(graph: Graph) -> Iterator[Fault]:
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


@check(
    "trust.service_account_key", "Every API server accepts the tokens that any member signs.", uses=[Part.CERTIFICATES]
)
def service_account_key(cluster: Cluster, run: Run) -> Results:
    return judged(cluster, run, _faults)
