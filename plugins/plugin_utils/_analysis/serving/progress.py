"""What a wait for serving certificates is still waiting for, and whether that can come."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..._base.errors import attempted
from ..._base.text import listed
from ..._kube.approver import chart
from ..._kube.approver.rules import (
    DNS_RULES,
    ApproverRules,
    Denial,
    SigningRequest,
    decide_without_dns,
    deployed_rules,
    rule_in,
)
from ..._kube.documents import Invalid, Json, condition_of, is_ready
from ..._kube.node import CONDITION, CORDON, NOT_READY, UNINITIALIZED, Node, Taint
from ..._kube.workload import Workload
from .state import CertificateStatus, ServingState

PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
# Fewer may be no more than a lost leader election.
CRASHES = 3
_NETWORK_PLUGIN = re.compile(r"/cni\b|(tigera|cilium)[-/]operator|calico|cilium|flannel")
_CLOUD_CONTROLLER = re.compile(r"cloud-(controller|provider|node)|\b(ccm|cpi)\b")
_DNS = re.compile(r"coredns|kube-dns")


@dataclass(frozen=True)
class Awaited:
    subject: str
    text: str
    # Set if this is the end of the matter, should it stay so: no_approver, taint, denied and so on.
    cause: str | None = None
    fix: str = ""

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


def _certain_denial(state: ServingState, request: SigningRequest) -> Denial | None:
    rules = attempted(deployed_rules, state.known_approver) if state.known_approver else None
    if not isinstance(rules, ApproverRules) or request.expected_csr is None:
        return None
    verdict = decide_without_dns(rules, request.expected_csr)
    return verdict if isinstance(verdict, Denial) else None


def _denied(state: ServingState, node: str, request: SigningRequest, dns_is_starting: bool) -> Awaited:
    condition = request.condition("Denied") or {}
    message = str(condition.get("message") or condition.get("reason") or "no reason given")
    rule, csr = rule_in(message), request.expected_csr
    asked = f" for {', '.join(csr.names + csr.addresses)}" if csr else ""
    text = f"its request {request.name}{asked} was denied: {message.rpartition('Reason: ')[2].rstrip('.')}"
    decided = condition.get("lastUpdateTime") or request.created
    pods = [pod["metadata"]["creationTimestamp"] for pod in state.reply.get("pods") or []]
    if pods and decided < max(pods) and not _certain_denial(state, request):
        return Awaited(node, f"{text}. The approver has been replaced since, and the kubelet will ask again")
    if rule and rule.name in DNS_RULES and dns_is_starting:
        return Awaited(node, f"{text}. Cluster DNS is starting, and the kubelet will ask again")
    return Awaited(node, text, "denied", rule.advice if rule else "")


def _by_request(state: ServingState, node: str, request: SigningRequest, dns_is_starting: bool) -> Awaited:
    if request.condition("Denied"):
        return _denied(state, node, request, dns_is_starting)
    if failure := request.condition("Failed"):
        return Awaited(node, f"the signer refused {request.name}: {failure.get('message')}", "signer_refused")
    if request.certificate:
        return Awaited(node, f"{request.name} was issued, but {state.certificate_of(node).detail}")
    if request.condition("Approved"):
        return unsigned(node, request)
    if isinstance(request.parsed, str):
        return Awaited(node, f"its request {request.name} cannot be decided: {request.parsed}", "malformed")
    if denial := _certain_denial(state, request):  # With skipDenyStep, it would stay pending for ever.
        text = f"the approver's rules do not allow {request.name}: {denial.detail}"
        return Awaited(node, text, "denied", denial.rule.advice)
    return Awaited(node, f"its request {request.name} is pending")


def unsigned(node: str, request: SigningRequest) -> Awaited:
    fix = "See that kube-controller-manager runs, with --cluster-signing-cert-file and --cluster-signing-key-file."
    return Awaited(node, f"{request.name} is approved, but nothing signs it", "no_signer", fix)


def awaited_nodes(state: ServingState, named: Sequence[str] | None, dns_is_starting: bool = False) -> Iterator[Awaited]:
    """Yield what each node is still waiting for. `named` is None for every node that needs a certificate."""
    if named is None and not state.nodes:
        yield Awaited("nodes", "none has registered")
    for node in state.nodes if named is None else named:
        served, requests = state.certificate_of(node), state.requests_of(node)
        needs_none = served.status is CertificateStatus.OWN and named is None and not requests
        if needs_none or served.status is CertificateStatus.ISSUED:
            continue
        if requests:
            yield _by_request(state, node, requests[-1], dns_is_starting)
        elif node not in state.nodes:
            yield Awaited(node, "no Node has this name")
        elif served.status is CertificateStatus.OWN:
            fix = "Set serverTLSBootstrap: true and restart the kubelet, or leave the node out."
            yield Awaited(node, served.detail, "not_requested", fix)
        else:
            hint = "" if state.expected_csr(node).addresses else ", which it makes only once its Node has an address"
            yield Awaited(node, f"{served.detail}, and it has no request{hint}")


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


def _containers(pod: Json) -> list[Json]:
    status = pod.get("status") or {}
    return [*(status.get("initContainerStatuses") or []), *(status.get("containerStatuses") or [])]


def restarts(state: ServingState) -> dict[str, int]:
    pods = state.reply.get("pods") or []
    return {pod["metadata"]["name"]: sum(status.get("restartCount", 0) for status in _containers(pod)) for pod in pods}


def _no_network(subject: str, nodes: Sequence[Node]) -> Awaited:
    verb = "has" if len(nodes) == 1 else "have"
    text = f"{listed([node.name for node in nodes])} {verb} no pod network, and no network plugin can start there"
    return Awaited(subject, text, "no_pod_network", "Install the network plugin first.")


def _unscheduled(subject: str, deployment: Workload, pod: Json, surroundings: Surroundings) -> Awaited:
    condition, spec = condition_of(pod, "PodScheduled"), deployment.placement
    waiting = Awaited(subject, f"its pod is not scheduled: {condition.get('message') or 'no word from the scheduler'}")
    if condition.get("reason") != "Unschedulable" or not surroundings.nodes:
        return waiting
    selected = [node for node in surroundings.nodes if spec.selects(node)]
    if not selected:
        return Awaited(subject, "its node selector or affinity matches no node", "selector", "Label a node to match.")
    lasting = {
        node.name: [taint for taint in spec.untolerated(node) if not surroundings.may_pass(taint, node)]
        for node in selected
    }
    if not all(lasting.values()):
        return waiting
    if all(any(taint.key == NOT_READY.key for taint in taints) for taints in lasting.values()):
        return _no_network(subject, selected)
    taints = dict.fromkeys(taint for taints in sorted(lasting.values(), key=len) for taint in taints)
    places = [f"{taint} on {listed([name for name in lasting if taint in lasting[name]])}" for taint in taints]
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


def _of_pod(subject: str, deployment: Workload, pod: Json, surroundings: Surroundings, excused: int) -> Awaited:
    placed = (pod.get("spec") or {}).get("nodeName")
    if not placed:
        return _unscheduled(subject, deployment, pod, surroundings)
    for container in _containers(pod):
        now = container.get("state") or {}
        reason, message = (now.get("waiting", {}).get(key, "") for key in ("reason", "message"))
        if reason in PULL_FAILURES:
            text = f"its image {container.get('image')} cannot be pulled on {placed}: {message or reason}"
            fix = "Correct image.repository and image.tag, or the way to the registry."
            return Awaited(subject, text, "image", fix)
        down = reason == "CrashLoopBackOff" or "terminated" in now
        if down and container.get("restartCount", 0) >= max(CRASHES, excused + 2):
            return _crashing(subject, deployment, container)
    offline = [node for node in surroundings.nodes if node.name == placed and not node.network]
    if offline and not deployment.placement.host_network and not surroundings.network_may_come:
        return _no_network(subject, offline)
    return Awaited(subject, f"its pod {pod['metadata']['name']} is starting on {placed}")


def awaited_approver(state: ServingState, surroundings: Surroundings, excused: Mapping[str, int]) -> Awaited | None:
    """Return why the approver is not ready. `excused` has each pod's restarts up to the end of an API outage."""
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
    found = [_of_pod(subject, deployment, pod, surroundings, excused.get(pod["metadata"]["name"], 0)) for pod in pods]
    # One pod that may still start is enough.
    return min(found, key=lambda awaited: awaited.cause is not None, default=Awaited(subject, "it has no pod yet"))


def awaited_in(
    state: ServingState,
    nodes: Sequence[str] | None,
    workloads: Callable[[], Sequence[Workload]],
    excused: Mapping[str, int] | None,
) -> list[Awaited]:
    """Return all that the wait is still for. With `excused` None, no approver is waited for."""
    surroundings = Surroundings(list(state.nodes.values()), functools.cache(workloads))
    awaited = list(awaited_nodes(state, nodes))
    if any(item.cause == "denied" for item in awaited) and surroundings.dns_is_starting:
        awaited = list(awaited_nodes(state, nodes, dns_is_starting=True))
    approver = None if excused is None else awaited_approver(state, surroundings, excused)
    if approver is None:
        return awaited
    # Until the approver runs, what became of earlier requests says nothing of the next.
    return [approver, *(Awaited(item.subject, item.text) if item.cause == "denied" else item for item in awaited)]
