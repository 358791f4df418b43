"""One look at the nodes, their kubelets, their requests and the approver."""

from __future__ import annotations

import base64
import datetime
import enum
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from ..._base.crypto import UNREADABLE, x509
from ..._base.text import unique
from ..._kube.addresses import address_in
from ..._kube.approver import chart
from ..._kube.approver.rules import NODE_PREFIX, ExpectedCsr, SigningRequest
from ..._kube.documents import Json
from ..._kube.node import NODE_FIELDS, Node, nodes_by_name
from ..._kube.workload import Workload, workload_query
from ..._kube.x509.certificates import common_names, expiry, names_and_addresses


def query(probed: Sequence[str] | None, approver: str | None, namespace: str | None = None) -> dict[str, Any]:
    """Return the arguments of the operation serving_state. `approver` is a pattern for a Deployment's name or image."""
    wanted = workload_query("Deployment", approver or "")
    if namespace:
        wanted["path"] = f"/apis/apps/v1/namespaces/{quote(namespace, safe='')}/deployments"
    return {"node_fields": NODE_FIELDS, "probed": probed, "approver": wanted if approver else None}


class CertificateStatus(enum.Enum):
    ISSUED = "an issued certificate"
    NONE = "no certificate, or one that is no good"
    OWN = "a certificate that it did not ask the cluster for"
    UNKNOWN = "its kubelet does not answer, and no request tells"


@dataclass(frozen=True)
class ServingCertificate:
    status: CertificateStatus
    detail: str
    expires: datetime.datetime | None = None


def _served(probe: Json) -> x509.Certificate | None:
    try:
        certificate = x509.load_der_x509_certificate(base64.b64decode(probe.get("certificate") or ""))
        _all_read = (certificate.subject, certificate.extensions)
    except UNREADABLE:
        return None
    return certificate


def _is_for(certificate: x509.Certificate, node: str) -> bool:
    return common_names(certificate.subject) == [NODE_PREFIX + node]


@dataclass(frozen=True)
class ServingState:
    # The reply to the operation serving_certificates.
    reply: Json
    nodes: Mapping[str, Node]
    approvers: Sequence[Workload] = ()
    now: datetime.datetime = field(default_factory=lambda: datetime.datetime.now(datetime.timezone.utc))

    @classmethod
    def of(cls, reply: Json) -> ServingState:
        """Read the reply to serving_state."""
        approvers = [Workload("Deployment", item) for item in reply.get("deployments") or []]
        return cls(reply, nodes_by_name(reply["nodes"]), approvers)

    @functools.cached_property
    def requests(self) -> list[SigningRequest]:
        """Return the requests, oldest first. Times are in whole seconds; in a tie, a denial counts as the older."""
        requests = map(SigningRequest, self.reply["requests"])
        return sorted(requests, key=lambda request: (request.created, request.condition("Denied") is None))

    @functools.cached_property
    def _by_node(self) -> dict[str | None, list[SigningRequest]]:
        found: dict[str | None, list[SigningRequest]] = {}
        for request in self.requests:
            if request.is_serving:
                found.setdefault(request.node, []).append(request)
        return found

    def requests_of(self, node: str) -> list[SigningRequest]:
        return self._by_node.get(node, [])

    def is_ready(self, node: str) -> bool:
        return node in self.nodes and self.nodes[node].ready

    @property
    def known_approver(self) -> Workload | None:
        """Return the approver whose rules are modelled."""
        return next((approver for approver in self.approvers if approver.matches(chart.NAME)), None)

    @property
    def api_server_names(self) -> tuple[str, ...] | None:
        certificate = _served(self.reply.get("api_server") or {})
        return sum(names_and_addresses(certificate.extensions), ()) if certificate else None

    def expected_csr(self, node: str) -> ExpectedCsr:
        """Return what a kubelet will ask for, which it takes from its Node. This predicts, and proves nothing."""
        values = unique(self.nodes[node].addresses())
        addresses = tuple(filter(None, map(address_in, values)))
        return ExpectedCsr(node, tuple(sorted(value for value in values if not address_in(value))), addresses)

    def certificate_of(self, node: str) -> ServingCertificate:
        """Tell which certificate a node has. What it serves decides, since issued requests are deleted in an hour."""
        probe = self.reply["kubelets"].get(node) or {"problem": "it was not asked"}
        requests = self.requests_of(node)
        issued = [csr.certificate for csr in requests if csr.certificate and _is_for(csr.certificate, node)]
        if "problem" in probe:
            if valid := [expiry(certificate) for certificate in issued if expiry(certificate) > self.now]:
                detail = "one was issued, but its kubelet could not be asked"
                return ServingCertificate(CertificateStatus.ISSUED, detail, max(valid))
            silent = f"its kubelet does not answer ({probe['problem']})"
            return ServingCertificate(CertificateStatus.NONE if requests else CertificateStatus.UNKNOWN, silent)
        served = _served(probe)
        if served is None:
            return ServingCertificate(CertificateStatus.NONE, "its kubelet has no certificate")
        if not _is_for(served, node):
            detail = "its kubelet serves a certificate of its own, so serverTLSBootstrap is off"
            return ServingCertificate(CertificateStatus.OWN, detail)
        if expiry(served) <= self.now:
            return ServingCertificate(CertificateStatus.NONE, f"its certificate expired on {expiry(served):%Y-%m-%d}")
        if probe["trusted"] or served in issued:
            return ServingCertificate(CertificateStatus.ISSUED, "its kubelet serves one", expiry(served))
        return ServingCertificate(CertificateStatus.UNKNOWN, "its certificate is not from the kubeconfig's authority")
