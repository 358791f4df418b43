"""Server-side dry runs of a run's requests: what is sent, and what the answers mean."""

from __future__ import annotations

import base64
import re

from ..._base.crypto import NameOID, ec, hashes, serialization, x509
from ..._kube.admission.model import Actor, Call, DryRun, DryRunAnswer, Probe
from ..._kube.documents import Json
from ..._kube.x509.certificates import common_names

MAX_SECONDS = 10
_VERDICTS = (
    (DryRunAnswer.CALL_FAILED, re.compile(r'failed calling webhook "(?P<webhook>[^"]+)"')),
    (DryRunAnswer.DENIED, re.compile(r'admission webhook "(?P<webhook>[^"]+)" denied the request')),
    (DryRunAnswer.DENIED, re.compile(r"ValidatingAdmissionPolicy '(?P<policy>[^']+)' (with binding '[^']+' )?denied")),
)


def seconds_for(call: Call) -> int:
    return min(call.deadline, MAX_SECONDS)


def request_for(call: Call, dry_run: DryRun, own: Actor | None) -> Json:
    """Return the dry run of a request. `own` is the kubeconfig's user, if known. Anybody else is impersonated."""
    group, version, resource, subresource = call.parts
    creates = call.operation == "CREATE"
    path = [f"/apis/{group}" if group else "/api", version, *(["namespaces", call.namespace] if call.namespace else [])]
    path += [resource, "" if creates else dry_run.name or call.name, subresource]
    return {
        # The scheduler and the controller manager may update their leases, but not patch them.
        "method": "POST" if creates else "PUT" if resource == "leases" else "PATCH",
        "path": "/".join(filter(None, path)),
        "body": dry_run.body or {},
        "pod_of": dry_run.pod_of,
        "copy_of": dry_run.name if creates else "",
        "user": "" if call.actor == own else call.actor.user,
        # The server adds a service account's groups by itself.
        "groups": [] if call.actor.user.startswith("system:serviceaccount:") else list(call.actor.groups),
        "seconds": seconds_for(call),
    }


def understand(call: Call, reply: Json) -> Probe:
    status, message = reply["status"], reply["message"]
    # A name that is taken is noticed only after admission.
    if 200 <= status < 300 or (status == 409 and "already exists" in message and "denied" not in message):
        return Probe(DryRunAnswer.ADMITTED)
    if reply["late"]:
        return Probe(DryRunAnswer.LATE, f"no answer within {seconds_for(call)} s")
    for answer, pattern in _VERDICTS:
        if found := pattern.search(message):
            return Probe(answer, message, **found.groupdict())
    unauthorized = status == 403 and f'User "{call.actor.user}" cannot' in message and "impersonate" not in message
    return Probe(DryRunAnswer.SKIPPED if status in (404, 409) or unauthorized else DryRunAnswer.INCONCLUSIVE, message)


def actor_of(certificate: str | None) -> Actor | None:
    """Return the installer, as its kubeconfig's certificate names it."""
    try:
        subject = x509.load_pem_x509_certificate((certificate or "").encode()).subject
    except ValueError:
        return None
    names, groups = common_names(subject), subject.get_attributes_for_oid(NameOID.ORGANIZATION_NAME)
    return Actor("the installer", names[-1], tuple(str(group.value) for group in groups)) if names else None


def node_signing_request(node: str) -> str:
    """Return a certificate request as a kubelet files it. The key is thrown away."""
    # X.509 allows a common name of 64 characters.
    parts = ((NameOID.ORGANIZATION_NAME, "system:nodes"), (NameOID.COMMON_NAME, f"system:node:{node}"[:64]))
    builder = x509.CertificateSigningRequestBuilder(x509.Name([x509.NameAttribute(*part) for part in parts]))
    request = builder.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256())
    return base64.b64encode(request.public_bytes(serialization.Encoding.PEM)).decode()
