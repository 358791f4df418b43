"""The names in an API server's certificate, beside those that the run's configuration for kubeadm asks for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._kube.addresses import normal_name
from ..._kube.config.documents import document_of
from ..._kube.config.values import is_known
from ..._kube.documents import dig
from ..._kube.static_pod import APISERVER
from ..._kube.x509.certificates import Certificate
from ..._kube.x509.chains import covers
from ..._model.cluster import Cluster
from ..._model.rehearsal import Rehearsal, Setting
from ..._model.run import Run
from ..._model.trust import CertificateRole, HostTrust, endpoint
from ..trust.trust import present_graph
from .static_pods import planned_pods


class Reissue(NamedTuple):
    """A certificate that lacks a name, so that the run has kubeadm issue it anew from the configuration alone."""

    host: str
    path: str
    added: list[str]
    # Empty too if a name that is asked for is not known.
    lost: list[str]
    settings: list[Setting]


def api_certificate(trust: HostTrust | None) -> tuple[str, Certificate | None]:
    """Return the path of a host's certificate for the API, and the certificate, if it has one."""
    pair = trust.pair(CertificateRole.API) if trust else None
    return (pair.certificate, trust.pem(pair.certificate).leaf) if trust and pair else ("", None)


def reissues(cluster: Cluster, run: Run, rehearsal: Rehearsal) -> Iterator[Reissue]:
    hosts = present_graph(cluster).hosts
    for host in (host for host in run.certificates().named_anew if host in hosts):
        (path, leaf), planned = api_certificate(hosts[host]), planned_pods(rehearsal, host).get(APISERVER)
        document = planned and document_of(planned.file.text, "ClusterConfiguration")
        if not (leaf and leaf.sans and planned and document):
            continue
        wanted = [str(name) for name in dig(document.data, "apiServer", "certSANs") or ()]
        added = [name for name in wanted if not covers(leaf, name)]
        if not any(map(is_known, added)):
            continue
        # kubeadm adds these by itself. The Service's names and the node's are in Kubespray's list.
        own = [planned.flags.get("advertise-address", ""), endpoint(str(document.data.get("controlPlaneEndpoint")))[0]]
        kept = [*wanted, *own]
        lost = [name for name in leaf.sans if normal_name(name) not in map(normal_name, kept)] if is_known(kept) else []
        settings = planned.file.settings(document.lines_of(("apiServer", "certSANs")))
        yield Reissue(host, path, list(filter(is_known, added)), lost, settings)
