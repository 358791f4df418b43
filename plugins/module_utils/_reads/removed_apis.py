"""Who still uses API versions that a later Kubernetes removes."""

import base64
import json
import re
import zlib
from typing import Any, Dict, List, Optional, Set, Tuple

from .._portable.api import METADATA_LIST, connect
from .._portable.host import Host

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
