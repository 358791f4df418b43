"""Writes webhook configurations. The API server shows no webhook these requests, so they pass in any outage."""

import json
from typing import Any, Dict, List

from .._portable.api import connect
from .._portable.errors import HostError
from .._portable.host import Host

ADMISSION = "/apis/admissionregistration.k8s.io/v1"


def edit_webhook_configurations(host: Host, server: Dict[str, Any], edits: List[Dict[str, Any]]) -> bool:
    """Make the edits in order. Stop and return False at the first whose object has changed since it was read."""
    api = connect(host, server, timeout=30)
    for edit in edits:
        kind = "application/merge-patch+json" if edit["method"] == "PATCH" else "application/json"
        path = f"{ADMISSION}/{edit['path']}"
        response = api.request(edit["method"], path, json.dumps(edit["body"]).encode(), {"Content-Type": kind})
        if response.status in (404, 409):
            return False
        if response.status >= 300:
            raise HostError(f"{edit['method']} {path} gave {response.problem()}")
    return True
