"""What does not work in a cluster. Only what is unwell is looked at closely, and no pod's spec leaves the host."""

import contextlib
import itertools
import json
import os
import time
from typing import Any, Dict, Iterable, Iterator, List, Optional, Sequence, Tuple

from .._portable.api import Api, connect, trimmed
from .._portable.apiserver import find_processes, server_status
from .._portable.compat import side_by_side
from .._portable.errors import HostError
from .._portable.flags import parse_flags
from .._portable.host import Host
from .._portable.kubeconfig import credentials_for
from .._portable.processes import command_lines
from .crashes import MAX_CRASHES, add_probe_kills, last_crash, workloads_pods, youngest_age
from .leases import leaderless, stale_node_leases
from .pods import (
    Json,
    condition,
    container_states,
    is_mirror,
    is_ready,
    last_event,
    last_warning,
    selected_pods,
    trouble,
)
from .tokens import server_tokens, tokens_in_secrets

KINDS = ("Deployment", "DaemonSet", "StatefulSet")
WORKLOAD_FIELDS = ["metadata.name", "metadata.namespace", "spec.template.metadata.labels"]
WORKLOAD_FIELDS += [
    f"spec.template.spec.{name}" for name in ("affinity.nodeAffinity", "hostNetwork", "nodeSelector", "tolerations")
]
MAX_PODS = 50
MAX_MESSAGE = 400
# How many of a workload's pods are worth a look at their events.
MAX_EXPLAINED = 3
REVIEWS = "/apis/authorization.k8s.io/v1/subjectaccessreviews?dryRun=All"
RIGHTS = {
    "kube-controller-manager": [("watch", "pods", ""), ("create", "serviceaccounts", "token")],
    "kube-scheduler": [("watch", "pods", ""), ("create", "pods", "binding")],
}
KUBELET_SECONDS, KUBELETS_AT_ONCE = 5, 16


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


def _pod(pod: Json) -> Json:
    status, containers = pod.get("status", {}), pod["spec"]["containers"]
    states = container_states(pod)
    waiting = [state["state"]["waiting"].get("reason", "") for state in states if "waiting" in state.get("state", {})]
    probes = [
        container.get(name) or {}
        for container in containers
        for name in ("readinessProbe", "livenessProbe", "startupProbe")
    ]
    called = [probe[kind] for probe in probes for kind in ("httpGet", "tcpSocket", "grpc") if kind in probe]
    return {
        "name": pod["metadata"]["name"],
        "node": pod["spec"].get("nodeName", ""),
        "state": waiting[0] if waiting else status.get("phase", "Pending"),
        "unscheduled": condition(pod, "PodScheduled").get("message", "")[:MAX_MESSAGE],
        "probed": sorted(set(filter(None, (probe.get("host") or status.get("podIP") for probe in called)))),
        "detail": trouble(pod),
    }


def _with_events(api: Api, pods: List[Json]) -> List[Json]:
    described = [_pod(pod) for pod in pods]
    for pod, description in zip(pods[:MAX_EXPLAINED], described):
        if description["node"] and not description["detail"]:
            description["detail"] = last_warning(api, pod)
    return described


def _unreached(host: Host, server: Dict[str, Any], nodes: Sequence[str]) -> Dict[str, str]:
    """Have the API server call each kubelet, as it does for logs and exec. Return why it could not, by node."""
    api, deadline = connect(host, server, timeout=KUBELET_SECONDS), time.monotonic() + 4 * KUBELET_SECONDS

    def problem(node: str) -> str:
        if time.monotonic() > deadline:  # So many are silent by then that the rest would add nothing.
            return ""
        try:
            response = api.request("GET", f"/api/v1/nodes/{node}/proxy/healthz/ping", headers={"Accept": "*/*"})
        except HostError as error:
            is_silent = "timed out" in str(error)  # Otherwise the API server is at fault.
            return f"no answer comes in {KUBELET_SECONDS} s, as when a firewall drops it" if is_silent else ""
        # The kubelet's own refusal starts so. Any other is the API server's, and only about this request.
        is_refused = response.body.startswith(b"Forbidden (user=")
        return "" if response.status in (200, 403, 404, 429) and not is_refused else response.problem()

    return {node: found for node, found in zip(nodes, side_by_side(problem, nodes, KUBELETS_AT_ONCE)) if found}


def _refusal(api: Api, kind: str, item: Json) -> str:
    """Return why the API refused to create the pods. Only a Deployment keeps that as a condition."""
    if kind == "Deployment":
        failure = condition(item, "ReplicaFailure")
        return failure.get("message", "") if failure.get("reason") == "FailedCreate" else ""
    return last_event(api, item["metadata"], "reason%3DFailedCreate")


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
        pod
        for pod in selected_pods(api, metadata["namespace"], spec["selector"])
        if pod.get("status", {}).get("phase") not in ("Succeeded", "Failed")
    ]
    return {
        "kind": kind,
        "object": trimmed(item, WORKLOAD_FIELDS),
        "wanted": wanted,
        "ready": ready,
        "seen": seen,
        "refusal": _refusal(api, kind, item)[: MAX_MESSAGE * 3] if min(len(pods), updated) < wanted else "",
        "pods": _with_events(api, list(itertools.islice(itertools.filterfalse(is_ready, pods), MAX_PODS))),
    }


def _crashes(pods: Iterable[Tuple[str, Json]]) -> Dict[str, Json]:
    described = ((label, last_crash(pod)) for label, pod in pods)
    return {label: crash for label, crash in described if crash}


def unavailable_apiservices(host: Host, server: Dict[str, Any]) -> List[Json]:
    return list(_apiservices(connect(host, server, timeout=30)))


def cluster_health(
    host: Host,
    server: Dict[str, Any],
    namespaces: List[str],
    static_namespaces: List[str],
    kubelets: Sequence[str] = (),
    leased_nodes: Sequence[str] = (),
    elections: Optional[Dict[str, Json]] = None,
    watched: Optional[Sequence[str]] = None,
) -> Json:
    """Return what is not ready in `namespaces`, and in the namespaces whose APIService is down.

    A later look names the pods that are `watched`. It lists neither the others nor the Secrets again.
    """
    api = connect(host, server, timeout=30)
    apiservices, workloads = list(_apiservices(api)), []
    for namespace in sorted({*namespaces, *(service["namespace"] for service in apiservices)}):
        for kind in KINDS:
            items = api.items(f"/apis/apps/v1/namespaces/{namespace}/{kind.lower()}s")
            workloads += [_workload(api, kind, item) for item in items if not item["metadata"].get("deletionTimestamp")]
    # A static pod can have no service account, which sets it apart from nearly all others.
    mirrors = {
        f"{namespace}/{pod['metadata']['name']}": pod
        for namespace in static_namespaces
        for pod in api.items(f"/api/v1/namespaces/{namespace}/pods?fieldSelector=spec.serviceAccountName%3D")
        if is_mirror(pod)
    }
    crashes = _crashes(mirrors.items())
    of_workloads = _crashes(workloads_pods(api, namespaces, watched))
    crashes.update(sorted(of_workloads.items(), key=lambda item: -item[1]["restarts"])[:MAX_CRASHES])
    add_probe_kills(api, crashes)
    ages = {name: youngest_age(pod) for name, pod in mirrors.items()}
    return {
        "apiservices": apiservices,
        "workloads": list(filter(None, workloads)),
        "mirrors": {name: None if is_ready(pod) else _pod(pod) for name, pod in mirrors.items()},
        "ages": {name: age for name, age in ages.items() if age is not None},
        "crashes": crashes,
        "stale_leases": stale_node_leases(api, leased_nodes),
        "leaderless": leaderless(api, elections or {}),
        "unreached": _unreached(host, server, kubelets) if kubelets else {},
        "secret_tokens": tokens_in_secrets(api) if watched is None else None,
    }


SERVER_FIELDS = ["ready", "can_be_asked", "problem", "version"]


def _tokens(host: Host, server: Dict[str, Any], argv: Sequence[str], key_files: Sequence[str]) -> Json:
    try:
        # With a certificate beside it, the server would not look at the token.
        credentials = credentials_for(host, server)
        credentials.certificate = credentials.key = credentials.token = None
        return server_tokens(host, connect(host, server), Api(credentials, server.get("url")), argv, key_files)
    except HostError as error:
        return {"problem": str(error)}


def _forbidden(api: Api) -> Dict[str, str]:
    """Return, by program, a right that it cannot work without and lacks. A review is not stored."""
    lacking = {}
    for program, needs in RIGHTS.items():
        for verb, resource, subresource in needs:
            attributes = {"verb": verb, "resource": resource, "subresource": subresource, "namespace": "kube-system"}
            spec = {"user": f"system:{program}", "groups": ["system:authenticated"], "resourceAttributes": attributes}
            body, headers = json.dumps({"spec": spec}).encode(), {"Content-Type": "application/json"}
            response = api.request("POST", REVIEWS, body, headers)
            if response.status == 201 and not response.json()["status"]["allowed"]:
                lacking[program] = f"{verb} {resource}/{subresource}".rstrip("/")
    return lacking


def server_state(
    host: Host,
    server: Dict[str, Any],
    flags: Dict[str, str],
    files: Sequence[str],
    key_files: Sequence[str] = (),
    tried_at_age: Optional[float] = None,
) -> Dict[str, Any]:
    """Compare the API server with its manifest's `flags`, and with the `files` that it read at its start.

    Its tokens and rights are not tried again unless it has restarted since it was `tried_at_age`.
    """
    status, processes = server_status(host, server), find_processes(server)
    differing: List[str] = []
    argv = dict(command_lines("kube-apiserver")).get(processes[0]["id"].partition("@")[0]) if processes else None
    if argv:
        running = parse_flags(argv)
        for name in sorted({*flags, *running}):
            wanted, actual = flags.get(name), running.get(name)
            # The kubelet expands $(NAME), and under another root the paths are not the manifest's.
            translated = wanted and actual and ("$" in wanted or (wanted.startswith("/") and host.root != "/"))
            if wanted != actual and not translated:
                differing.append(name)
    # A start is known to the second at worst.
    since = status.get("started", float("inf")) + 1
    newer = [path for path in files if os.path.exists(host.path(path)) and os.stat(host.path(path)).st_mtime > since]
    kept = {key: value for key, value in status.items() if key in SERVER_FIELDS}
    if "started" in status:
        kept["age"] = time.time() - status["started"]
    if status["ready"] and (tried_at_age is None or kept.get("age", 0) < tried_at_age):
        kept["tokens"] = _tokens(host, server, argv or [], key_files)
        with contextlib.suppress(HostError):  # Then `tokens` has the problem.
            kept["forbidden"] = _forbidden(connect(host, server))
    return {**kept, "differing": differing, "newer": newer}
