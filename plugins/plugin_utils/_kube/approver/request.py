"""A CertificateSigningRequest, of v1 or v1beta1."""

from __future__ import annotations

import base64
import functools
import re
from dataclasses import dataclass

from ..._base.crypto import UNREADABLE, x509
from ..documents import Json, condition_of
from ..x509.certificates import names_and_addresses
from .rules import ExpectedCsr

SERVING_SIGNER = "kubernetes.io/kubelet-serving"
NODE_PREFIX = "system:node:"


@dataclass(frozen=True)
class SigningRequest:
    item: Json

    @property
    def name(self) -> str:
        return self.item["metadata"]["name"]

    @property
    def created(self) -> str:
        return self.item["metadata"].get("creationTimestamp") or ""

    @property
    def spec(self) -> Json:
        return self.item["spec"]

    @property
    def requester(self) -> str:
        return self.spec.get("username") or ""

    @property
    def node(self) -> str | None:
        """Return the name of the node that asked, or None if no node did."""
        return self.requester.removeprefix(NODE_PREFIX) if self.requester.startswith(NODE_PREFIX) else None

    @property
    def is_serving(self) -> bool:
        """Tell whether it asks for a serving certificate. Before Kubernetes 1.18, only the usages show that."""
        signer = self.spec.get("signerName")
        return signer == SERVING_SIGNER if signer else "server auth" in (self.spec.get("usages") or [])

    def condition(self, kind: str) -> Json | None:
        condition = condition_of(self.item, kind)
        return condition if condition and condition.get("status", "True") == "True" else None

    @property
    def is_pending(self) -> bool:
        return not any(self.condition(kind) for kind in ("Approved", "Denied", "Failed"))

    @functools.cached_property
    def certificate(self) -> x509.Certificate | None:
        try:
            return x509.load_pem_x509_certificate(base64.b64decode(self.item["status"]["certificate"]))
        except (KeyError, *UNREADABLE):
            return None

    @functools.cached_property
    def parsed(self) -> x509.CertificateSigningRequest | str:
        """Return the X.509 request, or a text that says why it cannot be read."""
        try:
            pem = base64.b64decode(self.spec.get("request") or "")
            # Parsers differ in which block they take, and what is judged must be what gets signed.
            if not re.fullmatch(rb"\s*-----BEGIN (CERTIFICATE REQUEST)-----[\sA-Za-z0-9+/=]+-----END \1-----\s*", pem):
                return "it is not one PEM block of a certificate request"
            request = x509.load_pem_x509_csr(pem)
            _all_read = (request.subject, request.extensions, request.public_key(), request.is_signature_valid)
        except UNREADABLE as error:
            return f"it is malformed ({str(error)[:120]})"
        return request

    @property
    def expected_csr(self) -> ExpectedCsr | None:
        if isinstance(self.parsed, str) or self.node is None:
            return None
        return ExpectedCsr(self.node, *names_and_addresses(self.parsed.extensions))
