"""The resources that the API server stores, and who still uses versions of them that a later Kubernetes removes."""

import base64
import json
import re
import zlib
from typing import Any, Dict, List, Optional, Set, Tuple

from .._portable.api import METADATA_LIST, connect
from .._portable.host import Host


def stored_resources(host: Host, server: Dict[str, Any]) -> Dict[str, Any]:
    """Return the other names of each resource, and the groups that another server stores."""
    api = connect(host, server)
    other_names: Dict[str, List[str]] = {}
    aggregated = set()
    # Each version of each group has an APIService. Aggregated ones are not asked, since they may be down.
    for item in api.items("/apis/apiregistration.k8s.io/v1/apiservices"):
        group, version = item["spec"].get("group", ""), item["spec"]["version"]
        if item["spec"].get("service"):
            aggregated.add(group)
            continue
        listing = api.get(f"/apis/{group}/{version}" if group else f"/api/{version}") or {}
        for resource in listing.get("resources") or []:
            # Reviews and the like cannot be watched, and events.k8s.io is a second view of the core group's events.
            if "/" not in resource["name"] and "watch" in (resource.get("verbs") or []) and group != "events.k8s.io":
                name = f"{resource['name']}.{group}" if group else resource["name"]
                other_names[name] = [resource["kind"].lower(), *(resource.get("shortNames") or [])]
                if resource.get("singularName"):
                    other_names[name].append(resource["singularName"])
    return {"other_names": other_names, "aggregated": sorted(aggregated)}


# From the API server's cache: to fill a page with matches, it would read ever larger pages of all Secrets from etcd.
HELM_RELEASES = "/api/v1/secrets?labelSelector=owner%3Dhelm%2Cstatus%3Ddeployed&resourceVersion=0"
# A release's Secret may hold a megabyte.
RELEASES_PER_PAGE = 20
MAX_RELEASE_BYTES = 64 << 20


def deprecated_requests(host: Host, server: Dict[str, Any]) -> List[Dict[str, str]]:
    """Return the deprecated APIs that this server was asked for since it started."""
    lines = re.findall(rb"\napiserver_requested_deprecated_apis\{([^}]*)\} 1", connect(host, server).metrics())
    return [dict(re.findall(r'(\w+)="([^"]*)"', line.decode("utf-8", "replace"))) for line in lines]


def recorded_kinds(stored: str) -> Set[Tuple[str, str]]:
    packed = base64.b64decode(base64.b64decode(stored))
    if packed.startswith(b"\x1f\x8b"):
        packed = zlib.decompressobj(zlib.MAX_WBITS + 16).decompress(packed, MAX_RELEASE_BYTES)
    kinds = set()
    for document in re.split(r"(?m)^---.*$", json.loads(packed.decode()).get("manifest") or ""):
        fields = dict(re.findall(r"""(?m)^["']?(apiVersion|kind)["']?: *["']?([\w./-]+)""", document))
        if len(fields) == 2:
            kinds.add((fields["apiVersion"], fields["kind"]))
    return kinds


def helm_releases(host: Host, server: Dict[str, Any]) -> Dict[str, Optional[List[Tuple[str, str]]]]:
    """Return the API versions and kinds of each deployed release, or None for one that cannot be unpacked."""
    releases: Dict[str, Optional[List[Tuple[str, str]]]] = {}
    api = connect(host, server, timeout=30)
    for metadata in [item["metadata"] for item in api.items(HELM_RELEASES, RELEASES_PER_PAGE, METADATA_LIST)]:
        secret = api.get(f"/api/v1/namespaces/{metadata['namespace']}/secrets/{metadata['name']}")
        if secret is None:
            continue
        name = f"{metadata['namespace']}/{metadata['labels'].get('name') or metadata['name']}"
        try:
            releases[name] = sorted(recorded_kinds(secret["data"]["release"]))
        except (AttributeError, KeyError, TypeError, ValueError, zlib.error):
            releases[name] = None
    return releases
