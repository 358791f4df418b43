"""Asks the API server what others may do. A review is not stored."""

import json
from typing import Any, Dict, List

from .._portable.api import connect
from .._portable.errors import HostError
from .._portable.host import Host

REVIEWS = "/apis/authorization.k8s.io/v1/subjectaccessreviews"


def denied_access(host: Host, server: Dict[str, Any], reviews: Dict[str, Dict[str, Any]]) -> List[str]:
    """Take the specs of SubjectAccessReviews by name, and return the names of those that are not allowed."""
    api, denied = connect(host, server), []
    for name, spec in reviews.items():
        response = api.request(
            "POST", REVIEWS, json.dumps({"spec": spec}).encode(), {"Content-Type": "application/json"}
        )
        if response.status >= 300:
            raise HostError(f"POST {REVIEWS} gave {response.problem()}")
        if not response.json()["status"].get("allowed"):
            denied.append(name)
    return denied
