"""Certificates, as far as they tell who makes a request."""

from __future__ import annotations

import base64

from ..._base.crypto import NameOID, ec, hashes, serialization, x509
from ..._kube.admission.model import Actor


def actor_of(certificate: str | None) -> Actor | None:
    """The installer, as its kubeconfig's certificate names it."""
    try:
        subject = x509.load_pem_x509_certificate((certificate or "").encode()).subject
    except ValueError:
        return None
    names, groups = (
        [str(attribute.value) for attribute in subject.get_attributes_for_oid(oid)]
        for oid in (NameOID.COMMON_NAME, NameOID.ORGANIZATION_NAME)
    )
    return Actor("the installer", names[-1], tuple(groups)) if names else None


def node_signing_request(node: str) -> str:
    """As a kubelet files it. The key is thrown away."""
    # X.509 allows a common name of 64 characters.
    parts = ((NameOID.ORGANIZATION_NAME, "system:nodes"), (NameOID.COMMON_NAME, f"system:node:{node}"[:64]))
    builder = x509.CertificateSigningRequestBuilder(x509.Name([x509.NameAttribute(*part) for part in parts]))
    request = builder.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256())
    return base64.b64encode(request.public_bytes(serialization.Encoding.PEM)).decode()
