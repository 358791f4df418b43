"""A Deployment, a DaemonSet or another object with a pod template."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from typing import Any

from .documents import Json, dig, section_of
from .pod_security import ANNOTATIONS, SPEC_FIELDS
from .scheduling import PodPlacement

WORKLOAD_PATHS = {
    "Deployment": "/apis/apps/v1/deployments",
    "DaemonSet": "/apis/apps/v1/daemonsets",
    "StatefulSet": "/apis/apps/v1/statefulsets",
    "ReplicaSet": "/apis/apps/v1/replicasets",
    "ReplicationController": "/api/v1/replicationcontrollers",
    "CronJob": "/apis/batch/v1/cronjobs",
}
# kubelet-csr-approver, kubelet-serving-cert-approver, and OpenShift's machine approver.
ANY_APPROVER = "(csr|cert|machine)-approver"
_POD_FIELDS = (
    *SPEC_FIELDS,
    *"affinity.nodeAffinity dnsConfig dnsPolicy nodeSelector tolerations containers.image".split(),
    *(f"{kind}.env.valueFrom.fieldRef.fieldPath" for kind in ("containers", "initContainers")),
)


def workload_query(kind: str, approver: str = ANY_APPROVER) -> dict[str, Any]:
    """Return the arguments of the operation list_workloads. Only an approver's environment leaves the host."""
    return {"path": WORKLOAD_PATHS[kind], "pod_fields": _POD_FIELDS, "annotations": ANNOTATIONS, "approver": approver}


@dataclass(frozen=True, eq=False)
class Workload:
    kind: str
    # As the API gave it, cut down on the host. A CronJob's template is in the place of the others'.
    source: Json

    @property
    def name(self) -> str:
        return self.source["metadata"]["name"]

    @property
    def namespace(self) -> str:
        return self.source["metadata"]["namespace"]

    @property
    def full_name(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def labels(self) -> Json:
        return section_of(self.source, "metadata", "labels")

    @property
    def is_scaled_down(self) -> bool:
        return dig(self.source, "spec", "replicas") == 0 or bool(dig(self.source, "spec", "suspend"))

    @property
    def pods(self) -> int:
        """Return how many pods it has now."""
        status = section_of(self.source, "status")
        return status.get("replicas") or status.get("currentNumberScheduled") or 0

    @property
    def ready_replicas(self) -> int:
        return dig(self.source, "status", "readyReplicas") or 0

    @property
    def template(self) -> Json:
        return section_of(self.source, "spec", "template")

    @property
    def pod_labels(self) -> dict[str, str]:
        return section_of(self.template, "metadata", "labels")

    @property
    def pod_spec(self) -> Json:
        return section_of(self.template, "spec")

    @functools.cached_property
    def placement(self) -> PodPlacement:
        return PodPlacement.read(self.pod_spec, daemon=self.kind == "DaemonSet")

    @property
    def images(self) -> list[str]:
        return [container.get("image", "") for container in self.pod_spec.get("containers") or []]

    @property
    def host_paths(self) -> list[str]:
        paths = (dig(volume, "hostPath", "path") for volume in self.pod_spec.get("volumes") or [])
        return [path for path in paths if path]

    def matches(self, pattern: str) -> bool:
        """Tell whether its name or one of its images has this pattern."""
        return any(re.search(pattern, text) for text in (self.name, *self.images))
