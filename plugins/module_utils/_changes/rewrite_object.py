"""Makes the API server store one object again, or rehearses that, and says what came of it."""

import json
import time
from typing import Any, Dict, Iterator, NamedTuple, Optional, Tuple
from urllib.parse import quote

from .._portable.api import Response
from .rewrite_client import NO_ANSWER, PatientClient, is_denial, is_postponed, status_of

METADATA = {"Accept": "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"}
MERGE_PATCH = {"Content-Type": "application/merge-patch+json"}
CONFLICTS = 3
TRIES = 3
BACKOFF_SECONDS = 0.2
FIELD_DEPTH = 3
FIELDS_NAMED = 5
# These follow from any other change, and would only crowd it out.
_BOOKKEEPING = {("metadata", "managedFields"), ("metadata", "generation"), ("metadata", "resourceVersion")}

# An object that waits its turn. It is JSON, since it travels in the cursor with its count of tries.
Item = Dict[str, Any]


class ObjectResult(NamedTuple):
    """`kind` is rewritten, unchanged, gone, altered, refused, or failed where the server reached no verdict."""

    kind: str
    reason: str = ""


def differences(before: Any, after: Any, path: Tuple[str, ...] = ()) -> Iterator[str]:
    """Yield the names of the fields that differ, and never their values."""
    if before == after or path in _BOOKKEEPING:
        return
    before, after = ({} if value is None else value for value in (before, after))
    if len(path) < FIELD_DEPTH and isinstance(before, dict) and isinstance(after, dict) and before != after:
        for name in sorted({*before, *after}):
            yield from differences(before.get(name), after.get(name), (*path, name))
    else:
        yield ".".join(path)


def reason_of(response: Response) -> str:
    """Describe a failure. A failed validation quotes the values that it rejects, so only its fields are named."""
    causes = (status_of(response).get("details") or {}).get("causes")
    if response.status == 422 and causes and not is_denial(response):
        fields = sorted({str(cause.get("field")) for cause in causes})
        return f"422: it is not valid as it stands, in {', '.join(fields[:FIELDS_NAMED])}"
    return response.problem()


def _path(resource: Dict[str, Any], item: Item) -> str:
    namespace = f"/namespaces/{item['namespace']}" if item["namespace"] else ""
    return f"{resource['base']}{namespace}/{resource['plural']}/{quote(item['name'], safe='')}"


def attempt(client: PatientClient, resource: Dict[str, Any], item: Item, dry_run: bool) -> Optional[ObjectResult]:
    """Try once; None asks for another try. With the resource's `compare`, compare a dry run with the object."""
    path, compare, before = _path(resource, item), resource.get("compare"), None
    accept = {} if compare else METADATA
    if compare or not item["version"]:
        current = client.read(path, accept)
        if current.status != 200:
            return ObjectResult("gone") if current.status == 404 else ObjectResult("failed", reason_of(current))
        before = current.json()
        item["version"] = before["metadata"]["resourceVersion"]
    # The version changes nothing. It is a precondition, so that another client's write is not taken for ours.
    # An object that is written all the time goes without it in the end.
    pinned = item.get("conflicts", 0) < CONFLICTS
    patch = json.dumps({"metadata": {"resourceVersion": item["version"]}} if pinned else {}).encode()
    response = client.request("PATCH", path + ("?dryRun=All" if dry_run else ""), patch, {**MERGE_PATCH, **accept})
    if is_postponed(response):
        if response.status in (NO_ANSWER, 502) and not dry_run:
            item["unanswered"] = True
        return None
    if response.status != 200:
        return _after_failure(client, path, item, response)
    after = response.json()
    if compare:
        return _compared(client, path, before, after)
    written = pinned and after["metadata"]["resourceVersion"] != item["version"]
    # A write whose answer was lost shows as a conflict with itself.
    return ObjectResult("rewritten" if written or (item.get("unanswered") and item.get("conflicts")) else "unchanged")


def _compared(client: PatientClient, path: str, before: Any, after: Any) -> ObjectResult:
    version = after["metadata"]["resourceVersion"]
    if version != before["metadata"]["resourceVersion"]:
        before = client.get(path)
        if before is None:
            return ObjectResult("gone")
        if version != before["metadata"]["resourceVersion"]:
            return ObjectResult("failed", "it changes too often to be compared")
    fields = list(differences(before, after))
    return ObjectResult("altered", ", ".join(fields[:FIELDS_NAMED])) if fields else ObjectResult("unchanged")


def _after_failure(client: PatientClient, path: str, item: Item, response: Response) -> Optional[ObjectResult]:
    if is_denial(response) or response.status == 422:
        return ObjectResult("refused", reason_of(response))
    if response.status == 409 and item.get("conflicts", 0) < CONFLICTS:
        item.update(version=None, conflicts=item.get("conflicts", 0) + 1)
        return None
    # An object that outlived its namespace is still stored, though a write to it is answered with 404.
    if response.status == 404 and client.read(path, METADATA).status == 404:
        return ObjectResult("gone")
    if not client.is_ready():
        return None
    item["tries"] = item.get("tries", 0) + 1
    if response.status < 500:
        verdict = "failed" if b"does not support dry run" in response.body else "refused"
        return ObjectResult(verdict, reason_of(response)) if item["tries"] > 1 else None
    client.note_trouble(f"the API server answers {response.problem()}")
    if item["tries"] >= TRIES:
        return ObjectResult("failed", reason_of(response))
    time.sleep(BACKOFF_SECONDS * item["tries"])
    return None
