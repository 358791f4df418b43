"""One look at whether the cluster works."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._base.errors import Unknown
from .._kube.workload import Workload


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
class UnreadyWorkload:
    workload: Workload
    wanted: int = 1
    ready: int = 0
    # Whether its controller has seen it as it is now.
    is_observed: bool = True
    # Why the API refused to create its pods.
    refusal: str = ""
    pods: tuple[UnreadyPod, ...] = ()


@dataclass(frozen=True)
class Health:
    servers: dict[str, ServerState | Unknown] = field(default_factory=dict)
    workloads: tuple[UnreadyWorkload, ...] | Unknown = ()
    # The mirror pods by namespace/name. None for one that is ready.
    mirrors: dict[str, UnreadyPod | None] = field(default_factory=dict)
    # For how many seconds verify has waited for the cluster to settle.
    waited: float = 0
