"""What there is to rewrite, and what could alter it on the way: discovery, and the rules of mutating admission."""

import base64
import hashlib
from typing import Any, Dict, Iterator, List, Optional

from .._portable.api import connect
from .._portable.host import Host
from .rewrite_client import REQUEST_SECONDS, PatientClient, SliceOver

ADMISSION = "/apis/admissionregistration.k8s.io"


def _is_storage_version(group: str, version: str, resource: Dict[str, Any]) -> bool:
    digest = hashlib.sha256(f"{group}/{version}/{resource['kind']}".encode()).digest()
    return resource.get("storageVersionHash") == base64.b64encode(digest[:8]).decode()


def _resources(client: PatientClient, group: str, versions: List[str]) -> List[Dict[str, str]]:
    found: Dict[str, Dict[str, str]] = {}
    for version in versions:
        base = f"/apis/{group}/{version}" if group else f"/api/{version}"
        for resource in (client.get(base) or {}).get("resources") or []:
            plural = resource["name"]
            if "/" in plural or not {"list", "patch"} <= set(resource.get("verbs") or []):
                continue
            # Through any other version, an object would be converted there and back, which can lose fields.
            if plural not in found or _is_storage_version(group, version, resource):
                found[plural] = {"name": f"{plural}.{group}" if group else plural, "base": base, "plural": plural}
    return list(found.values())


def _discover(client: PatientClient, groups: Optional[List[str]]) -> Dict[str, Any]:
    resources = _resources(client, "", ["v1"])
    if groups == [""]:
        return {"resources": resources, "aggregated": []}
    while not client.is_ready():  # Until then, discovery may lack custom resources.
        pass
    services = [item["spec"] for item in client.items("/apis/apiregistration.k8s.io/v1/apiservices")]
    elsewhere = {(spec.get("group"), spec["version"]) for spec in services if spec.get("service")}
    for group in client.get("/apis")["groups"]:
        name = group["name"]
        # events.k8s.io is a second view of the core group's events.
        if name != "events.k8s.io" and (groups is None or name in groups):
            versions = [entry["version"] for entry in group["versions"] if (name, entry["version"]) not in elsewhere]
            resources += _resources(client, name, versions)
    return {"resources": resources, "aggregated": sorted({name for name, _version in elsewhere})}


def _mutators(client: PatientClient) -> Iterator[Dict[str, Any]]:
    for configuration in client.items(f"{ADMISSION}/v1/mutatingwebhookconfigurations"):
        for webhook in configuration.get("webhooks") or []:
            yield {"name": f"webhook {webhook['name']}", "rules": webhook.get("rules") or []}
    for entry in client.get(ADMISSION)["versions"]:
        base = f"{ADMISSION}/{entry['version']}"
        if any(resource["name"] == "mutatingadmissionpolicies" for resource in client.get(base)["resources"]):
            for policy in client.items(f"{base}/mutatingadmissionpolicies"):
                rules = (policy["spec"].get("matchConstraints") or {}).get("resourceRules") or []
                yield {"name": f"policy {policy['metadata']['name']}", "rules": rules}
            return


def rewrite_survey(
    host: Host,
    server: Optional[Dict[str, Any]],
    groups: Optional[List[str]],
    with_mutators: bool,
    seconds: float,
    patience: float,
    cursor: Optional[Dict[str, Any]],
) -> Dict[str, Any]:
    """Return the resources of these groups, or of all. While the server keeps it waiting, only a cursor."""
    api = connect(host, server, min(REQUEST_SECONDS, patience))
    client = PatientClient(api, seconds, patience, None, cursor)
    try:
        return {**_discover(client, groups), "mutators": list(_mutators(client)) if with_mutators else []}
    except SliceOver:
        return {"cursor": client.carry()}
