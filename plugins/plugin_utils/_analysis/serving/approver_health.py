"""Why the approver is not ready, and whether anything is on its way to change that."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..._base.text import listed
from ..._kube.approver import chart
from ..._kube.approver.rules import deployed_rules
from ..._kube.documents import Invalid, Json, condition_of, is_ready
from ..._kube.node import CONDITION, CORDON, NOT_READY, UNINITIALIZED, Node, Taint
from ..._kube.workload import Workload
from .progress import Awaited, awaited_nodes
from .state import ServingState

PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
# Fewer may be no more than a lost leader election.
CRASHES = 3
_NETWORK_PLUGIN = re.compile(r"/cni\b|(tigera|cilium)[-/]operator|calico|cilium|flannel")
_CLOUD_CONTROLLER = re.compile(r"cloud-(controller|provider|node)|\b(ccm|cpi)\b")
_DNS = re.compile(r"coredns|kube-dns")


@dataclass(frozen=True)
class Surroundings:
    """The cluster's other workloads. They are listed only when a verdict depends on them."""

    nodes: Sequence[Node]
    workloads: Callable[[], Sequence[Workload]]

    def _matching(self, pattern: re.Pattern[str]) -> list[Workload]:
        """Return the workloads with such a name, image or mount that some node can take."""
        found = []
        for workload in self.workloads():
            pod, words = workload.placement, [workload.name, *workload.images, *workload.host_paths]
            if workload.is_scaled_down or not any(map(pattern.search, words)):
                continue
            if any(pod.fits(node) and (node.network or pod.host_network) for node in self.nodes):
                found.append(workload)
        return found

    @property
    def network_may_come(self) -> bool:
        return bool(self._matching(_NETWORK_PLUGIN))

    @property
    def dns_is_starting(self) -> bool:
        return any(found.kind == "Deployment" and not found.ready_replicas for found in self._matching(_DNS))

    def may_pass(self, taint: Taint, node: Node) -> bool:
        if taint.key == NOT_READY.key and not node.network:
            return self.network_may_come
        if taint.key == UNINITIALIZED.key:
            # Where it waits for the network, the controller cannot be placed yet.
            waiting = not node.network and self.network_may_come
            return waiting or bool(self._matching(_CLOUD_CONTROLLER))
        return (taint.key.startswith(CONDITION) and taint != CORDON) or "agent-not-ready" in taint.key


def surroundings_of(state: ServingState, workloads: Callable[[], Sequence[Workload]]) -> Surroundings:
    return Surroundings(list(state.nodes.values()), workloads)


def _containers(pod: Json) -> list[Json]:
    status = pod.get("status") or {}
    return [*(status.get("initContainerStatuses") or []), *(status.get("containerStatuses") or [])]


def restarts(state: ServingState) -> dict[str, int]:
    pods = state.reply.get("pods") or []
    return {pod["metadata"]["name"]: sum(it.get("restartCount", 0) for it in _containers(pod)) for pod in pods}


def _no_network(subject: str, nodes: Sequence[Node]) -> Awaited:
    text = f"{listed([node.name for node in nodes])} have no pod network, and no network plugin can start there"
    text = text.replace(" have ", " has ") if len(nodes) == 1 else text
    return Awaited(subject, text, "no_pod_network", "Install the network plugin first.")


def _unscheduled(subject: str, deployment: Workload, pod: Json, around: Surroundings) -> Awaited:
    condition, spec = condition_of(pod, "PodScheduled"), deployment.placement
    waiting = Awaited(subject, f"its pod is not scheduled: {condition.get('message') or 'no word from the scheduler'}")
    if condition.get("reason") != "Unschedulable" or not around.nodes:
        return waiting
    selected = [node for node in around.nodes if spec.selects(node)]
    if not selected:
        return Awaited(subject, "its node selector or affinity matches no node", "selector", "Label a node to match.")
    lasting = {it.name: [taint for taint in spec.untolerated(it) if not around.may_pass(taint, it)] for it in selected}
    if not all(lasting.values()):
        return waiting
    if all(any(taint.key == NOT_READY.key for taint in taints) for taints in lasting.values()):
        return _no_network(subject, selected)
    taints = dict.fromkeys(taint for taints in sorted(lasting.values(), key=len) for taint in taints)
    places = [f"{it} on {listed([name for name in lasting if it in lasting[name]])}" for it in taints]
    fix = "Add the toleration to the chart's own, or clear the taint"
    fix += ": start the cloud controller first." if UNINITIALIZED in taints else "."
    return Awaited(subject, f"it does not tolerate {'; '.join(places)}", "taint", fix)


def _crashing(subject: str, deployment: Workload, container: Json) -> Awaited:
    last = container.get("state", {}).get("terminated") or container.get("lastState", {}).get("terminated") or {}
    text = f"it has crashed {container['restartCount']} times"
    text += f", last with status {last['exitCode']} ({last.get('reason', 'Error')})" if "exitCode" in last else ""
    fix = "Read its log on the node, with crictl logs: kubectl logs needs the missing certificate."
    try:
        deployed_rules(deployment)
    except Invalid as error:
        fix = str(error)
    return Awaited(subject, text, "crash_loop", fix)


def _of_pod(subject: str, deployment: Workload, pod: Json, around: Surroundings, excused: int) -> Awaited:
    placed = (pod.get("spec") or {}).get("nodeName")
    if not placed:
        return _unscheduled(subject, deployment, pod, around)
    for container in _containers(pod):
        now = container.get("state") or {}
        reason, message = (now.get("waiting", {}).get(key, "") for key in ("reason", "message"))
        if reason in PULL_FAILURES:
            text = f"its image {container.get('image')} cannot be pulled on {placed}: {message or reason}"
            return Awaited(
                subject, text, "image", "Correct image.repository and image.tag, or the way to the registry."
            )
        down = reason == "CrashLoopBackOff" or "terminated" in now
        if down and container.get("restartCount", 0) >= max(CRASHES, excused + 2):
            return _crashing(subject, deployment, container)
    offline = [node for node in around.nodes if node.name == placed and not node.network]
    if offline and not deployment.placement.host_network and not around.network_may_come:
        return _no_network(subject, offline)
    return Awaited(subject, f"its pod {pod['metadata']['name']} is starting on {placed}")


def awaited_approver(state: ServingState, around: Surroundings, excused: Mapping[str, int]) -> Awaited | None:
    """None if it is ready. `excused` has each pod's restarts up to the end of an outage of the API."""
    deployment = state.known_approver or next(iter(state.approvers), None)
    if deployment is None:
        fix = f"Install {chart.NAME}, or run belay.k8s.approve_serving_certs."
        return Awaited("approver", "the cluster has no such Deployment", "no_approver", fix)
    subject = deployment.name
    pods = [pod for pod in state.reply["pods"] if not pod["metadata"].get("deletionTimestamp")]
    pods = [pod for pod in pods if (pod.get("status") or {}).get("phase") not in ("Failed", "Succeeded")]
    if any(map(is_ready, pods)):
        return None
    if deployment.is_scaled_down:
        return Awaited(subject, "it is scaled to no replicas", "no_approver", "Scale it up.")
    if not pods and deployment.ready_replicas:  # Its selector is not one of labels.
        return None
    if not pods and (failure := condition_of(deployment.source, "ReplicaFailure")).get("status") == "True":
        fix = "Make the pod comply, or install it in a namespace that is exempt."
        return Awaited(subject, f"its pod is refused: {failure.get('message')}", "admission", fix)
    found = [_of_pod(subject, deployment, pod, around, excused.get(pod["metadata"]["name"], 0)) for pod in pods]
    # One pod that may still start is enough.
    return min(found, key=lambda it: it.cause is not None, default=Awaited(subject, "it has no pod yet"))


def awaited_in(
    state: ServingState,
    nodes: Sequence[str] | None,
    workloads: Callable[[], Sequence[Workload]],
    excused: Mapping[str, int] | None,
) -> list[Awaited]:
    """With `excused` None, no approver is waited for."""
    around = surroundings_of(state, functools.cache(workloads))
    awaited = list(awaited_nodes(state, nodes))
    if any(it.cause == "denied" for it in awaited) and around.dns_is_starting:
        awaited = list(awaited_nodes(state, nodes, dns_is_starting=True))
    approver = None if excused is None else awaited_approver(state, around, excused)
    if approver is None:
        return awaited
    # Until the approver runs, what became of earlier requests says nothing of the next.
    return [approver, *(Awaited(it.subject, it.text) if it.cause == "denied" else it for it in awaited)]
