"""What does not work in a cluster. Only what is unwell is looked at closely, and no pod's spec leaves the host."""

import calendar
import itertools
import time
from typing import Any, Dict, Iterator, List, Optional

from .._portable.api import Api, connect
from .._portable.host import Host
from .pods import Json, condition, is_mirror, is_ready, selected_pods

KINDS = ("Deployment", "DaemonSet", "StatefulSet")
MAX_PODS = 50
MAX_MESSAGE = 400


def _apiservices(api: Api) -> Iterator[Json]:
    for item in api.items("/apis/apiregistration.k8s.io/v1/apiservices"):
        backend, available = item["spec"].get("service"), condition(item, "Available")
        if backend and available.get("status") != "True":
            service = api.get(f"/api/v1/namespaces/{backend['namespace']}/services/{backend['name']}")
            yield {
                "name": item["metadata"]["name"],
                "namespace": backend["namespace"],
                "service": backend["name"],
                "reason": available.get("reason", "not checked yet"),
                "message": available.get("message", "")[:MAX_MESSAGE],
                "selector": service and (service["spec"].get("selector") or {}),
            }


def _terminating(api: Api) -> Iterator[Json]:
    for item in api.items("/api/v1/namespaces?fieldSelector=status.phase%3DTerminating"):
        since = item["metadata"].get("deletionTimestamp")
        holding = [it for it in item["status"].get("conditions") or [] if it.get("status") == "True"]
        yield {
            "name": item["metadata"]["name"],
            "seconds": int(time.time() - calendar.timegm(time.strptime(since, "%Y-%m-%dT%H:%M:%SZ"))) if since else 0,
            "conditions": {it["type"]: it.get("message", "")[: MAX_MESSAGE * 5] for it in holding},
        }


def _pod(pod: Json) -> Json:
    status, containers = pod.get("status", {}), pod["spec"]["containers"]
    states = [*(status.get("initContainerStatuses") or []), *(status.get("containerStatuses") or [])]
    waiting = [it["state"]["waiting"].get("reason", "") for it in states if "waiting" in it.get("state", {})]
    probes = [it.get(name) or {} for it in containers for name in ("readinessProbe", "livenessProbe", "startupProbe")]
    called = [probe[kind] for probe in probes for kind in ("httpGet", "tcpSocket", "grpc") if kind in probe]
    return {
        "name": pod["metadata"]["name"],
        "node": pod["spec"].get("nodeName", ""),
        "state": waiting[0] if waiting else status.get("phase", "Pending"),
        "unscheduled": condition(pod, "PodScheduled").get("message", "")[:MAX_MESSAGE],
        "probed": sorted(set(filter(None, (it.get("host") or status.get("podIP") for it in called)))),
    }


def _refusal(api: Api, kind: str, item: Json) -> str:
    """Only a Deployment keeps it as a condition."""
    if kind == "Deployment":
        failure = condition(item, "ReplicaFailure")
        return failure.get("message", "") if failure.get("reason") == "FailedCreate" else ""
    metadata = item["metadata"]
    selector = f"reason%3DFailedCreate,involvedObject.uid%3D{metadata['uid']}"
    events = api.items(f"/api/v1/namespaces/{metadata['namespace']}/events?fieldSelector={selector}")
    return max(((it.get("lastTimestamp") or "", it.get("message", "")) for it in events), default=("", ""))[1]


def _workload(api: Api, kind: str, item: Json) -> Optional[Json]:
    metadata, spec, status = item["metadata"], item["spec"], item.get("status", {})
    daemon = kind == "DaemonSet"
    wanted = status.get("desiredNumberScheduled", 0) if daemon else spec.get("replicas", 1)
    ready = status.get("numberReady" if daemon else "readyReplicas", 0)
    seen = status.get("observedGeneration", 0) >= metadata.get("generation", 0)
    # Old pods may still serve while those of the new template cannot start. OnDelete and partitions wait on purpose.
    updated = status.get("updatedReplicas", 0) if kind == "Deployment" and not spec.get("paused") else wanted
    surplus = kind == "Deployment" and status.get("unavailableReplicas")
    if ready >= wanted and updated >= wanted and not surplus and (seen or not daemon):
        return None
    pods = [
        it
        for it in selected_pods(api, metadata["namespace"], spec["selector"])
        if it.get("status", {}).get("phase") not in ("Succeeded", "Failed")
    ]
    template = spec["template"]["spec"]
    placement = {key: template[key] for key in ("tolerations", "nodeSelector", "hostNetwork") if key in template}
    return {
        "kind": kind,
        "namespace": metadata["namespace"],
        "name": metadata["name"],
        "wanted": wanted,
        "ready": ready,
        "seen": seen,
        "labels": spec["template"]["metadata"].get("labels") or {},
        "placement": {**placement, "affinity": {"nodeAffinity": template.get("affinity", {}).get("nodeAffinity")}},
        "refusal": _refusal(api, kind, item)[: MAX_MESSAGE * 3] if min(len(pods), updated) < wanted else "",
        "pods": [_pod(it) for it in itertools.islice(itertools.filterfalse(is_ready, pods), MAX_PODS)],
    }


def api_obstacles(host: Host, server: Dict[str, Any]) -> Json:
    api = connect(host, server, timeout=30)
    return {"apiservices": list(_apiservices(api)), "terminating": list(_terminating(api))}


def cluster_health(host: Host, server: Dict[str, Any], namespaces: List[str], static_namespaces: List[str]) -> Json:
    """The workloads are those of `namespaces`, and of the namespaces whose APIService is down."""
    api = connect(host, server, timeout=30)
    apiservices, workloads, labels = list(_apiservices(api)), [], {}
    for namespace in sorted({*namespaces, *(it["namespace"] for it in apiservices)}):
        found = api.get(f"/api/v1/namespaces/{namespace}")
        if found:
            labels[namespace] = found["metadata"].get("labels") or {}
            for kind in KINDS:
                items = api.items(f"/apis/apps/v1/namespaces/{namespace}/{kind.lower()}s")
                workloads += [_workload(api, kind, it) for it in items if not it["metadata"].get("deletionTimestamp")]
    # A static pod can have no service account, which sets it apart from nearly all others.
    mirrors = {
        f"{namespace}/{pod['metadata']['name']}": None if is_ready(pod) else _pod(pod)
        for namespace in static_namespaces
        for pod in api.items(f"/api/v1/namespaces/{namespace}/pods?fieldSelector=spec.serviceAccountName%3D")
        if is_mirror(pod)
    }
    return {
        "apiservices": apiservices,
        "terminating": list(_terminating(api)),
        "workloads": list(filter(None, workloads)),
        "namespace_labels": labels,
        "mirrors": mirrors,
    }
