"""Which requests belay.k8s approves: only what a kubelet of the inventory asks for itself."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from dataclasses import dataclass

from ..._analysis.serving.state import ServingState
from ..._base.crypto import ExtendedKeyUsageOID, NameOID, ec, rsa, serialization, x509
from ..._kube.addresses import address_in
from ..._kube.approver.rules import NODE_PREFIX, SERVING_SIGNER, SigningRequest
from ..._kube.x509.certificates import alternative_names, common_names, names_and_addresses
from .identity import HostRegister, InventoryHost

NODES = "system:nodes"
CLIENT_SIGNER = "kubernetes.io/kube-apiserver-client-kubelet"
# Who asks for a joining OpenShift 3 node: workers share a service account, and masters use the administrator.
BOOTSTRAPPER = "system:serviceaccount:openshift-infra:node-bootstrapper"
ADMINISTRATOR = "system:admin"
NOT_SERVING = "it is not for a serving certificate"
MIN_RSA_BITS = 2048
MAX_SECONDS = 367 * 24 * 3600


def subject_node(request: SigningRequest) -> str | None:
    if isinstance(request.parsed, str):
        return None
    names = common_names(request.parsed.subject)
    return names[0][len(NODE_PREFIX) :] if len(names) == 1 and names[0].startswith(NODE_PREFIX) else None


def _public_key(parsed: x509.CertificateSigningRequest) -> str:
    form = serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    return base64.b64encode(parsed.public_key().public_bytes(*form)).decode()


def _is_harmless(extension: x509.ExtensionType, serving: bool) -> bool:
    """Tell whether a kubelet may have this extension. Older signers copy whatever a request has."""
    if isinstance(extension, x509.ExtendedKeyUsage):
        return list(extension) == [ExtendedKeyUsageOID.SERVER_AUTH if serving else ExtendedKeyUsageOID.CLIENT_AUTH]
    if isinstance(extension, x509.KeyUsage):
        return not (extension.key_cert_sign or extension.crl_sign)
    if isinstance(extension, x509.BasicConstraints):
        return not extension.ca
    return serving and isinstance(extension, x509.SubjectAlternativeName)


def _check_form(
    request: SigningRequest, parsed: x509.CertificateSigningRequest, node: str, serving: bool
) -> Iterator[str]:
    if not parsed.is_signature_valid:
        yield "its signature is not valid"
    key = parsed.public_key()
    strong = isinstance(key, rsa.RSAPublicKey) and key.key_size >= MIN_RSA_BITS
    if not strong and not (isinstance(key, ec.EllipticCurvePublicKey) and key.key_size >= 256):
        yield f"its key is neither ECDSA of 256 bits nor RSA of {MIN_RSA_BITS}, or more"
    subject = sorted((part.oid.dotted_string, str(part.value)) for part in parsed.subject)
    wanted = [(NameOID.ORGANIZATION_NAME.dotted_string, NODES), (NameOID.COMMON_NAME.dotted_string, NODE_PREFIX + node)]
    if subject != sorted(wanted):
        yield f"its subject is {parsed.subject.rfc4514_string()}, not CN={NODE_PREFIX}{node},O={NODES}"
    usages = set(request.spec.get("usages") or [])
    needed = {"digital signature", "server auth" if serving else "client auth"}
    if usages - {"key encipherment"} != needed:
        yield f"its usages are {', '.join(sorted(usages)) or 'empty'}, not {' and '.join(sorted(needed))}"
    for extension in parsed.extensions:
        if not _is_harmless(extension.value, serving):
            yield f"it asks for the extension {type(extension.value).__name__} ({extension.oid.dotted_string})"
    if (request.spec.get("expirationSeconds") or 0) > MAX_SECONDS:
        yield "it asks for a life of more than 367 days"


@dataclass(frozen=True)
class Rejoining:
    """A node that we have just told to ask for a new certificate."""

    # The requests that were there before.
    earlier: frozenset[str]
    # The requester, if only that node was given its credentials.
    user: str = ""


class ApprovalPolicy:
    def __init__(
        self, register: HostRegister, state: ServingState, joining_clients: bool, rejoining: Rejoining | None = None
    ) -> None:
        self._register, self._state, self._joining_clients = register, state, joining_clients
        self._rejoining = rejoining

    def objections(self, request: SigningRequest) -> list[str]:
        """Return the reasons not to approve the request, if there are any."""
        signer, serving = request.spec.get("signerName"), request.is_serving
        if not serving and not (self._joining_clients and signer in (None, CLIENT_SIGNER)):
            return [f"its signer is {signer}, not {SERVING_SIGNER}" if signer else NOT_SERVING]
        if isinstance(request.parsed, str):
            return [request.parsed]
        node = request.node if serving else request.node or subject_node(request)
        if node is None or (request.node and NODES not in (request.spec.get("groups") or [])):
            return [f"its requester, {request.requester}, is not a node"]
        found, host = list(_check_form(request, request.parsed, node, serving)), self._register.host_of(node)
        if isinstance(host, str):
            return [*found, host]
        if not host.in_run:
            return [*found, f"{host.host} is lost, or outside --limit"]
        if serving:
            found += self._check_names(request.parsed, host, node)
        elif not request.node:
            found += self._check_joining(request, request.parsed, host, node)
        return found

    def _check_names(self, parsed: x509.CertificateSigningRequest, host: InventoryHost, node: str) -> Iterator[str]:
        names, addresses = names_and_addresses(parsed.extensions)
        if len(alternative_names(parsed.extensions)) != len(names + addresses):
            yield "it asks for a name that is neither a DNS name nor an address"
        elif not names + addresses:
            yield "it has no name and no address"
        yield from (f"{name} is an address, given as a DNS name" for name in names if address_in(name))
        yield from filter(None, (self._register.objection(host, node, value) for value in names + addresses))

    def _check_joining(
        self, request: SigningRequest, parsed: x509.CertificateSigningRequest, host: InventoryHost, node: str
    ) -> Iterator[str]:
        """Yield the objections to a joining node's request. All nodes share its requester, which so proves little."""
        if self._rejoining and self._rejoining.user == request.requester != "":
            return
        if request.requester != BOOTSTRAPPER and not (request.requester == ADMINISTRATOR and host.control_plane):
            yield f"its requester, {request.requester}, is not the one that {host.host} joins with"
        if isinstance(host.reported_identity, str):
            yield f"{host.host} could not confirm that it is joining: {host.reported_identity}"
        elif keys := host.reported_identity["public_keys"]:
            if _public_key(parsed) not in keys:
                yield f"its key is not the one that {host.host}'s kubelet has"
        else:
            yield from self._check_unproven_key(request, parsed, node)

    def _check_unproven_key(
        self, request: SigningRequest, parsed: x509.CertificateSigningRequest, node: str
    ) -> Iterator[str]:
        earlier = self._rejoining.earlier if self._rejoining else frozenset()
        if request.name in earlier:
            yield "it was made before the kubelet's restart"
        if not self._rejoining and self._state.is_ready(node):
            yield f"{node} has joined already, and is Ready"
        for other in (other for other in self._state.requests if other.name not in earlier):
            competes = not other.is_serving and not other.condition("Denied") and subject_node(other) == node
            if competes and not isinstance(other.parsed, str) and _public_key(other.parsed) != _public_key(parsed):
                yield f"{other.name} asks for the same node with another key, and the host has none on disk to tell by"
                return
