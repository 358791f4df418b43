"""Finding a few pods among very many."""

from typing import Any, Dict, Iterator, Optional
from urllib.parse import quote

from .._portable.api import Api

Json = Dict[str, Any]
_FORMS = {"In": "{} in ({})", "NotIn": "{} notin ({})", "Exists": "{}", "DoesNotExist": "!{}"}


def selected_pods(api: Api, namespace: str, selector: Json, also: str = "") -> Iterator[Json]:
    """Return the pods that a selector matches. `also` is a further one, as kubectl takes it."""
    terms = [f"{key}={value}" for key, value in (selector.get("matchLabels") or {}).items()]
    for term in selector.get("matchExpressions") or []:
        terms.append(_FORMS[term["operator"]].format(term["key"], ",".join(term.get("values") or [])))
    labels = ",".join(filter(None, [*terms, also]))
    return api.items(f"/api/v1/namespaces/{namespace}/pods?labelSelector={quote(labels)}")


def condition(item: Json, kind: str) -> Json:
    conditions = (item.get("status") or {}).get("conditions") or []
    return next((entry for entry in conditions if entry.get("type") == kind), {})


def is_ready(pod: Json) -> bool:
    return condition(pod, "Ready").get("status") == "True"


def controller_kind(item: Json) -> Optional[str]:
    owners = item["metadata"].get("ownerReferences") or []
    return next((owner["kind"] for owner in owners if owner.get("controller")), None)


def is_mirror(pod: Json) -> bool:
    return "kubernetes.io/config.mirror" in (pod["metadata"].get("annotations") or {})
