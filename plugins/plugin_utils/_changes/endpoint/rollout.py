"""Replaces the pods of an add-on. A workload's own rollout would wait for ever at a node that is lost."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from urllib.parse import quote

from ..._analysis.serving.progress import Awaited
from ..._base.errors import Refusal
from ..._kube.documents import Json, dig, is_ready
from ..._transport.fleet import Change, Request
from ..engine.waiting import Waiter
from .objects import ApiCall, object_path

POD_FIELDS = "metadata.name metadata.uid metadata.deletionTimestamp metadata.ownerReferences spec.nodeName".split()
POD_FIELDS += ["metadata.labels", "status.phase", "status.conditions", "status.containerStatuses.restartCount"]
WORKLOAD_FIELDS = "metadata.name metadata.namespace metadata.uid metadata.generation status".split()
WORKLOAD_FIELDS += ["spec.replicas", "spec.selector", "spec.updateStrategy"]


def _at_once(workload: Json, pods: int) -> int:
    """Return how many pods may be away together: a DaemonSet's own maxUnavailable, or else one."""
    allowed = str(dig(workload, "spec", "updateStrategy", "rollingUpdate", "maxUnavailable") or 1)
    return max(1, math.ceil(pods * int(allowed[:-1]) / 100) if allowed.endswith("%") else int(allowed))


def _is_owned_by(pod: Json, workload: Json) -> bool:
    name, revision = workload["metadata"]["name"], dig(pod, "metadata", "labels", "pod-template-hash")
    own = (workload["metadata"]["uid"], f"{name}-{revision}")  # A Deployment's ReplicaSets are named so.
    return any(
        owner["uid"] == own[0] or owner["name"] == own[1] for owner in pod["metadata"].get("ownerReferences", ())
    )


def _is_ending(pod: Json) -> bool:
    return bool(pod["metadata"].get("deletionTimestamp"))


def _wait(waiter: Waiter, look: Callable[[], Sequence[Awaited]], left: Callable[[], int] = lambda: 0) -> None:
    """Wait for as long as ever fewer pods are `left`. A workload whose template was edited rolls at its own pace."""
    while True:
        before, ending = left(), waiter.wait(look)
        if not ending.cause:
            return
        if left() >= before:
            advice = "No other pod was replaced. See the log of its newest pod, and run this again."
            raise Refusal(f"{ending.message} {advice}")


class Rollout:
    def __init__(self, call: ApiCall, name: str, nodes: Collection[str]) -> None:
        """Only pods on these `nodes` are waited for, and on any other for as long as that is Ready."""
        self._call, self._name, self._nodes = call, name, nodes
        self._others: set[str] = set()
        self._last_look: object = None

    def _workload(self) -> Json | None:
        """Return it without its pods' template, which may hold secrets."""
        folder, _slash, name = object_path(self._name).rpartition("/")
        path = f"{folder}?fieldSelector=metadata.name%3D{name}"
        return next(iter(self._call(Request, "api_list", path=path, fields=WORKLOAD_FIELDS)), None)

    def _pods(self, workload: Json) -> list[Json]:
        labels = dig(workload, "spec", "selector", "matchLabels") or {}
        selector = quote(",".join(f"{key}={value}" for key, value in labels.items()))
        path = f"/api/v1/namespaces/{workload['metadata']['namespace']}/pods?labelSelector={selector}"
        pods = self._call(Request, "api_list", path=path, fields=POD_FIELDS)
        running = (pod for pod in pods if dig(pod, "status", "phase") not in ("Failed", "Succeeded"))
        return [pod for pod in running if _is_owned_by(pod, workload)]

    def _look_at_other_nodes(self, pods: Sequence[Json]) -> None:
        """Note those that are Ready. A Node may be called lost only because the inventory has no host for it."""
        if names := {dig(pod, "spec", "nodeName") for pod in pods} - {None, *self._nodes}:
            nodes = self._call(Request, "api_list", path="/api/v1/nodes", fields=["metadata.name", "status.conditions"])
            self._others = names & {node["metadata"]["name"] for node in nodes if is_ready(node)}

    def _is_here(self, pod: Json) -> bool:
        node = dig(pod, "spec", "nodeName")
        return node in self._nodes or node in self._others

    def _delete(self, workload: Json, pods: Sequence[Json]) -> None:
        for pod in pods:
            metadata = pod["metadata"]
            options = {"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": {"uid": metadata["uid"]}}
            path = f"/api/v1/namespaces/{workload['metadata']['namespace']}/pods/{metadata['name']}"
            self._call(Change, "api_send", method="DELETE", path=path, body=options, tolerated=[404, 409])

    def _unsettled(self, pods: Sequence[Json], old: Collection[str], expected: int) -> list[Awaited]:
        staying = [pod for pod in pods if not _is_ending(pod)]
        for pod in staying:
            if pod["metadata"]["uid"] not in old and not is_ready(pod):
                return [Awaited(self._name, f"the new pod {pod['metadata']['name']} is not ready")]
        if len(staying) < expected:
            return [Awaited(self._name, f"it has {len(staying)} of its {expected} pods")]
        # kube-proxy has no readiness probe, so it is ready even if it ends a moment later.
        look = [
            (pod["metadata"]["uid"], dig(pod, "status", "containerStatuses"))
            for pod in staying
            if pod["metadata"]["uid"] not in old
        ]
        has_lasted, self._last_look = not look or look == self._last_look, look
        return [] if has_lasted else [Awaited(self._name, "its new pods have only just started")]

    def run(self, waiter: Waiter) -> None:
        workload = self._workload()
        if workload is None:
            return
        first = self._pods(workload)
        old = {pod["metadata"]["uid"] for pod in first}
        # The old pods that nobody has deleted yet.
        left = [pod for pod in first if not _is_ending(pod)]
        size, replicas = 1, dig(workload, "spec", "replicas")

        def expected() -> int:
            # A pod that is on its way out has a successor, which a DaemonSet starts only afterwards.
            here = list(filter(self._is_here, first))
            return len({pod["spec"]["nodeName"] for pod in here}) if replicas is None else min(replicas, len(here))

        def look() -> list[Awaited]:
            pods = self._pods(workload)
            self._look_at_other_nodes([*first, *pods])
            left[:] = [pod for pod in pods if pod["metadata"]["uid"] in old and not _is_ending(pod)]
            return self._unsettled(list(filter(self._is_here, pods)), old, expected())

        while True:
            _wait(waiter, look, lambda: len(left))
            # Those that are not ready serve nobody, and go first.
            due = sorted(filter(self._is_here, left), key=is_ready)[:size]
            if not due:
                self._delete(workload, left)  # On a lost host, so that it gets a new pod if it does come back.
                break
            self._delete(workload, due)
            left[:] = [pod for pod in left if pod not in due]
            size = _at_once(workload, expected())
        if replicas is not None:
            _wait(waiter, self._of_earlier_templates)

    def _of_earlier_templates(self) -> list[Awaited]:
        """Until a Deployment has rolled, the successor of a pod may come from the ReplicaSet before."""
        workload = self._workload()
        status = dig(workload, "status") or {}
        is_seen = status.get("observedGeneration") == dig(workload, "metadata", "generation")
        has_rolled = is_seen and status.get("replicas") == status.get("updatedReplicas")
        return [] if has_rolled else [Awaited(self._name, "some of its pods are still of an earlier revision")]
