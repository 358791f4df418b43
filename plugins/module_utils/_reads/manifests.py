"""Asks the API server what it makes of manifests, by dry runs."""

import json
from typing import Any, Dict

from .._portable.api import connect
from .._portable.host import Host

_AS_APPLY = {"Content-Type": "application/apply-patch+yaml"}
INVALID = 422


def try_manifests(host: Host, server: Dict[str, Any], manifests: Dict[str, Any]) -> Dict[str, str]:
    """Take objects by their path. Return for each why it is invalid, or nothing."""
    api, verdicts = connect(host, server), {}
    for path, manifest in manifests.items():
        query = "dryRun=All&force=true&fieldManager=belay.k8s"
        response = api.request("PATCH", f"{path}?{query}", json.dumps(manifest).encode(), _AS_APPLY)
        verdicts[path] = response.problem() if response.status == INVALID else ""
    return verdicts
