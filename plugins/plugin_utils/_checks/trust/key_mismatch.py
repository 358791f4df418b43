from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.trust.graph import Graph
from ..._model.check import Results, check
from ..._model.cluster import Cluster, Part
from ..._model.run import Run
from ..._model.trust import CertificateRole
from .common import Fault, judged, renewal


def _faults(graph: Graph) -> Iterator[Fault]:
    for host in graph.hosts.values():
        for pair in filter(host.has_wrong_key, host.all_pairs):
            signs = pair.role in (CertificateRole.SIGNER, CertificateRole.SERVICE_SIGNER)
            later = any(it.key == host.pem(pair.key).keys[0] for it in host.pem(pair.certificate).certificates)
            fix = "Restore the pair from another member." if signs else renewal(graph, host.name, pair.certificate)
            yield Fault(
                host.name,
                pair.certificate,
                f'{pair.key} is not the key of {pair.certificate}: "private key does not match public key"',
                ["the key's certificate is in the file, but not first" if later else "their public keys differ"],
                "Put the key's own certificate first in the file." if later else fix,
                pair.dormant,
            )


@check("trust.key_mismatch", "Each private key is that of its certificate.", uses=[Part.CERTIFICATES])
def key_mismatch(cluster: Cluster, run: Run) -> Results:
    return judged(cluster, run, _faults)
