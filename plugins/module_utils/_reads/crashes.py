"""How the containers of the cluster's own pods have lately started and ended."""

import re
from typing import Dict, Iterator, List, Optional, Sequence, Tuple

from .._portable.api import Api
from .pods import Json, age_of, controller_kind, is_mirror

# The kubelet forgets a container's crashes once it has run for ten minutes, and waits five at most between two.
RECENT_SECONDS = 1500
MAX_CRASHES = 50
_KEPT_RUNNING = ("ReplicaSet", "DaemonSet", "StatefulSet")


def _lasting_containers(pod: Json) -> List[Json]:
    """Return the states of the containers that are meant to keep running."""
    status, inits = pod.get("status") or {}, pod["spec"].get("initContainers") or []
    sidecars = {container.get("name") for container in inits if container.get("restartPolicy") == "Always"}
    of_sidecars = [state for state in status.get("initContainerStatuses") or [] if state.get("name") in sidecars]
    return [*of_sidecars, *(status.get("containerStatuses") or [])]


def _start(state: Json) -> Optional[str]:
    return ((state.get("state") or {}).get("running") or {}).get("startedAt")


def _end(state: Json) -> Json:
    return (state.get("lastState") or {}).get("terminated") or {}


def _lasted(end: Json) -> float:
    # A container that the runtime could not start has the start of Unix time for its own.
    has_run = end.get("startedAt") and not end["startedAt"].startswith("1970-")
    return age_of(end["startedAt"]) - age_of(end["finishedAt"]) if has_run else 0


def youngest_age(pod: Json) -> Optional[float]:
    return min(map(age_of, filter(None, map(_start, _lasting_containers(pod)))), default=None)


def _owner(pod: Json) -> str:
    owner = next((one for one in pod["metadata"].get("ownerReferences") or [] if one.get("controller")), None)
    return "" if is_mirror(pod) or owner is None else f"{owner['kind']} {owner['name']}"


def last_crash(pod: Json) -> Optional[Json]:
    """Describe the last end of the container that has restarted most, of those that have ended lately."""
    ended = (state for state in _lasting_containers(pod) if _end(state).get("finishedAt"))
    recent = [state for state in ended if age_of(_end(state)["finishedAt"]) < RECENT_SECONDS]
    if not recent or pod["metadata"].get("deletionTimestamp"):
        return None
    state = max(recent, key=lambda state: state.get("restartCount", 0))
    end = _end(state)
    return {
        "node": pod["spec"].get("nodeName", ""),
        "restarts": state.get("restartCount", 0),
        "exit_code": end.get("exitCode", 0),
        "reason": end.get("reason", ""),
        "lasted": _lasted(end),
        "ended": age_of(end["finishedAt"]),
        "age": age_of(_start(state) or end["finishedAt"]),
        "container": state.get("name", ""),
        "owner": _owner(pod),
    }


def workloads_pods(api: Api, namespaces: Sequence[str], only: Optional[Sequence[str]]) -> Iterator[Tuple[str, Json]]:
    """Yield the running pods of workloads, each with its namespace/name: all of these namespaces, or `only` some."""
    if only is None:
        path = "/api/v1/namespaces/{}/pods?fieldSelector=status.phase%3DRunning"
        pods = ((namespace, pod) for namespace in namespaces for pod in api.items(path.format(namespace)))
    else:
        names = (label.split("/") for label in only)
        pods = ((namespace, api.get(f"/api/v1/namespaces/{namespace}/pods/{name}")) for namespace, name in names)
    for namespace, pod in pods:
        if pod and controller_kind(pod) in _KEPT_RUNNING and not is_mirror(pod):
            yield f"{namespace}/{pod['metadata']['name']}", pod


def _events(api: Api, namespace: str, reason: str) -> Dict[str, List[Json]]:
    """Return, by pod, the events with this reason, the latest last."""
    events = api.items(f"/api/v1/namespaces/{namespace}/events?fieldSelector=reason%3D{reason}")
    found: Dict[str, List[Json]] = {}
    for event in sorted((one for one in events if one.get("lastTimestamp")), key=lambda one: one["lastTimestamp"]):
        found.setdefault(event["involvedObject"].get("name", ""), []).append(event)
    return found


def add_probe_kills(api: Api, crashes: Dict[str, Json]) -> None:
    """Note where the kubelet ended a container over its probe. Only events tell that from a stop on purpose."""
    for namespace in sorted({label.partition("/")[0] for label in crashes}):
        kills, failures = _events(api, namespace, "Killing"), None
        for label, crash in crashes.items():
            # The events of a static pod have its mirror's name, but not its uid.
            own_namespace, _slash, name = label.partition("/")
            for kill in kills.get(name, []) if own_namespace == namespace else []:
                said = re.match(r"Container (\S+) failed (liveness|startup) probe", kill.get("message", ""))
                is_of_last_turn = -1 <= age_of(kill["lastTimestamp"]) - crash["ended"] <= crash["lasted"]
                if said and said.group(1) == crash["container"] and is_of_last_turn:
                    failures = _events(api, namespace, "Unhealthy") if failures is None else failures
                    messages = [one.get("message", "") for one in failures.get(name, [])]
                    own = [text for text in messages if text.lower().startswith(said.group(2))]
                    crash.update(kills=kill.get("count", 1), probe=own[-1] if own else kill["message"])
