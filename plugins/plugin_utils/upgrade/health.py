"""One look at whether the cluster works."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .._base.versions import Version
from .._kube.pod_security import PodSecurityConfig
from .._kube.scheduling import Pod
from .hosts import HostState, LiveNode, with_tuples
from .obstacles import Obstacles


@dataclass(frozen=True)
class ServerState:
    ready: bool = False
    can_be_asked: bool = True
    problem: str | None = None
    version: str | None = None
    # Flags whose value in the process is not the manifest's.
    differing: tuple[str, ...] = ()
    # Files that it reads only at its start, and that were written later.
    newer: tuple[str, ...] = ()
    # Of the manifest's image.
    planned: Version | None = None


@dataclass(frozen=True)
class UnreadyPod:
    name: str
    node: str = ""
    # Its phase, or why a container waits.
    state: str = "Running"
    # The scheduler's message.
    unscheduled: str = ""
    # The addresses that the kubelet calls for its probes.
    probed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Workload:
    """One that lacks ready pods."""

    kind: str
    namespace: str
    name: str
    wanted: int = 1
    ready: int = 0
    # Whether its controller has seen it as it is now.
    seen: bool = True
    labels: dict[str, str] = field(default_factory=dict)
    placement: Pod = Pod()
    # Why the API refused to create its pods.
    refusal: str = ""
    pods: tuple[UnreadyPod, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.namespace}/{self.name}"


@dataclass(frozen=True)
class Health:
    hosts: dict[str, HostState] = field(default_factory=dict)
    servers: dict[str, ServerState] = field(default_factory=dict)
    # None where the API could not be read.
    nodes: dict[str, LiveNode] | None = None
    obstacles: Obstacles = Obstacles()
    workloads: tuple[Workload, ...] = ()
    namespace_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    # By namespace/name; None for one that is ready.
    mirrors: dict[str, UnreadyPod | None] = field(default_factory=dict)
    pod_ranges: tuple[str, ...] = ()
    # Read only where PodSecurity has refused a pod.
    policy: PodSecurityConfig | None = None


def workload_from(reply: Mapping[str, Any]) -> Workload:
    placement = Pod.read(reply["placement"], daemon=reply["kind"] == "DaemonSet")
    pods = tuple(UnreadyPod(**with_tuples(it)) for it in reply["pods"])
    return Workload(**{**reply, "placement": placement, "pods": pods})
