"""The pods that the eviction API would refuse to evict."""

from collections import Counter
from typing import Any, Dict, Iterator, List

from .._portable.api import Api, connect
from .._portable.host import Host
from .pods import Json, controller_kind, is_mirror, is_ready, selected_pods

BUILT_IN = (None, "ReplicaSet", "StatefulSet", "ReplicationController", "Job")


def _may_overlap(one: Json, other: Json) -> bool:
    first, second = (budget["spec"]["selector"].get("matchLabels") or {} for budget in (one, other))
    return one is not other and all(second.get(key, value) == value for key, value in first.items())


def _is_guarded(pod: Json) -> bool:
    """Tell whether a drain evicts it, and the eviction asks its budget."""
    if is_mirror(pod) or controller_kind(pod) == "DaemonSet" or pod["metadata"].get("deletionTimestamp"):
        return False
    return pod.get("status", {}).get("phase") not in ("Pending", "Succeeded", "Failed")


def _allows_none(budget: Json) -> bool:
    return not budget.get("status", {}).get("disruptionsAllowed")


def _holds(budget: Json, pod: Json) -> bool:
    status = budget.get("status", {})
    if not is_ready(pod):
        satisfied = status.get("currentHealthy", 0) >= status.get("desiredHealthy", 0) > 0
        if satisfied or budget["spec"].get("unhealthyPodEvictionPolicy") == "AlwaysAllow":
            return False
    return _allows_none(budget)


def _of_namespace(api: Api, namespace: str, budgets: List[Json], pod_selector: str) -> Iterator[Json]:
    suspects = [
        budget for budget in budgets if _allows_none(budget) or any(_may_overlap(budget, other) for other in budgets)
    ]
    covered = [
        list(filter(_is_guarded, selected_pods(api, namespace, budget["spec"]["selector"], pod_selector)))
        for budget in suspects
    ]
    counts = Counter(pod["metadata"]["name"] for pods in covered for pod in pods)
    for budget, pods in zip(suspects, covered):
        shared = [pod for pod in pods if counts[pod["metadata"]["name"]] > 1]
        held, status = shared or [pod for pod in pods if _holds(budget, pod)], budget.get("status", {})
        if held:
            owned = budget["metadata"].get("ownerReferences")
            yield {
                "namespace": namespace,
                "name": budget["metadata"]["name"],
                "pods": {pod["metadata"]["name"]: pod["spec"].get("nodeName", "") for pod in held},
                "overlaps": bool(shared),
                "healthy": status.get("currentHealthy", 0),
                "needed": status.get("desiredHealthy", 0),
                "expected": status.get("expectedPods", 0),
                "operated": bool(owned) or any(controller_kind(pod) not in BUILT_IN for pod in held),
            }


def blocking_budgets(host: Host, server: Dict[str, Any], pod_selector: str = "") -> List[Json]:
    api = connect(host, server, timeout=30)
    namespaces: Dict[str, List[Json]] = {}
    for budget in api.items("/apis/policy/v1/poddisruptionbudgets"):
        if budget["spec"].get("selector") is not None:  # An empty one selects every pod, and none selects no pod.
            namespaces.setdefault(budget["metadata"]["namespace"], []).append(budget)
    return [found for name, budgets in namespaces.items() for found in _of_namespace(api, name, budgets, pod_selector)]
