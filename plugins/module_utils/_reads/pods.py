"""Finding a few pods among very many."""

import calendar
import time
from typing import Any, Dict, Iterator, List, Optional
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


def container_states(pod: Json) -> List[Json]:
    status = pod.get("status") or {}
    return [*(status.get("initContainerStatuses") or []), *(status.get("containerStatuses") or [])]


def trouble(pod: Json) -> str:
    """Return what the kubelet says of a container that it cannot start, or that the kernel has killed."""
    for state in container_states(pod):
        now, before = state.get("state") or {}, state.get("lastState") or {}
        waiting, ended = now.get("waiting") or {}, now.get("terminated") or before.get("terminated") or {}
        if waiting.get("message") and waiting.get("reason") != "CrashLoopBackOff":
            return waiting["message"]
        if not state.get("ready") and ended.get("reason") in ("OOMKilled", "StartError", "ContainerCannotRun"):
            return ": ".join(filter(None, [ended["reason"], ended.get("message")]))
    return (pod.get("status") or {}).get("message", "")


def last_event(api: Api, metadata: Json, fields: str) -> str:
    """Return the message of the last of an object's events that this field selector matches."""
    selector = f"{fields},involvedObject.uid%3D{metadata['uid']}"
    events = api.items(f"/api/v1/namespaces/{metadata['namespace']}/events?fieldSelector={selector}")
    return max(((event.get("lastTimestamp") or "", event.get("message", "")) for event in events), default=("", ""))[1]


def last_warning(api: Api, pod: Json) -> str:
    """Return the last warning among a pod's events, but for those that only say that it crashes."""
    metadata = pod["metadata"]
    if "uid" not in metadata:
        return ""
    return last_event(api, metadata, "type%3DWarning,reason!%3DBackOff,reason!%3DFailedScheduling")


def age_of(timestamp: str) -> float:
    return time.time() - calendar.timegm(time.strptime(timestamp[:19], "%Y-%m-%dT%H:%M:%S"))
