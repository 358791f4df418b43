"""Server-side dry runs of a run's requests: what is sent, and what the answers mean."""

from __future__ import annotations

import re

from ..._kube.admission.model import Actor, Answer, Call, DryRun, Probe
from ..._kube.documents import Json

MAX_SECONDS = 10
_VERDICTS = (
    (Answer.CALL_FAILED, re.compile(r'failed calling webhook "(?P<webhook>[^"]+)"')),
    (Answer.DENIED, re.compile(r'admission webhook "(?P<webhook>[^"]+)" denied the request')),
    (Answer.DENIED, re.compile(r"ValidatingAdmissionPolicy '(?P<policy>[^']+)' (with binding '[^']+' )?denied")),
)


def seconds_for(call: Call) -> int:
    return min(call.deadline, MAX_SECONDS)


def request_for(call: Call, dry_run: DryRun, own: Actor | None) -> Json:
    """`own` is who the kubeconfig is, if that is known. Anybody else is impersonated."""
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
        return Probe(Answer.ADMITTED)
    if reply["late"]:
        return Probe(Answer.LATE, f"no answer within {seconds_for(call)} s")
    for answer, pattern in _VERDICTS:
        if found := pattern.search(message):
            return Probe(answer, message, **found.groupdict())
    unauthorized = status == 403 and f'User "{call.actor.user}" cannot' in message and "impersonate" not in message
    return Probe(Answer.SKIPPED if status in (404, 409) or unauthorized else Answer.INCONCLUSIVE, message)
