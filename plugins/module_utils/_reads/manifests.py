"""Asks the API server what it makes of manifests, by dry runs."""

import json
import re
from typing import Any, Dict

from .._portable.api import Api, connect
from .._portable.host import Host

_AS_APPLY = {"Content-Type": "application/apply-patch+yaml"}
NOT_FOUND, INVALID = 404, 422


def _try(api: Api, path: str, manifest: Dict[str, Any]) -> Dict[str, Any]:
    query = "dryRun=All&force=true&fieldManager=belay.k8s"
    response = api.request("PATCH", f"{path}?{query}", json.dumps(manifest).encode(), _AS_APPLY)
    return {"status": response.status, "problem": response.problem() if response.status >= 300 else ""}


def try_manifests(host: Host, server: Dict[str, Any], manifests: Dict[str, Any]) -> Dict[str, Dict[str, Any]]:
    """Take objects by their path. Return for each the status of the answer, and its message if that is an error.

    Where the namespace is missing, `in_default` has the answer for the same object in the namespace `default`.
    """
    api, answers = connect(host, server), {}
    for path, manifest in manifests.items():
        answers[path] = _try(api, path, manifest)
        # The API does not validate an object whose namespace is yet to be made, so it is tried in one that exists.
        if answers[path]["status"] == NOT_FOUND and "/namespaces/" in path:
            moved = {**manifest, "metadata": {**manifest["metadata"], "namespace": "default"}}
            elsewhere = _try(api, re.sub("/namespaces/[^/]*", "/namespaces/default", path), moved)
            answers[path] = elsewhere if elsewhere["status"] == INVALID else {**answers[path], "in_default": elsewhere}
    return answers
