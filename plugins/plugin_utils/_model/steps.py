"""An installer's run, as far as the order of its steps matters."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from .._kube.scheduling import Node, Pod, Taint

NETWORK = "network"
DNS = "dns"


@dataclass(frozen=True)
class PlannedWorkload:
    name: str
    pod: Pod = Pod()
    # Beside the pod network, which every pod off the host's network needs: any name that another workload provides,
    # or the key of a taint that must be gone from its node.
    needs: tuple[str, ...] = ()
    # A DaemonSet provides the network on its own nodes; all else is for the whole cluster.
    provides: tuple[str, ...] = ()
    # Keys of the taints that it takes off every node.
    clears: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    """Its parts happen in this order."""

    name: str
    # False if --tags, --skip-tags or --limit leave it out.
    runs: bool = True
    join: tuple[Node, ...] = ()
    label: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    untaint: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    taint: Mapping[str, tuple[Taint, ...]] = field(default_factory=dict)
    cordon: tuple[str, ...] = ()
    drain: tuple[str, ...] = ()
    uncordon: tuple[str, ...] = ()
    # A workload that is there already, and equal, keeps its pods.
    apply: tuple[PlannedWorkload, ...] = ()
    # Like apply, but it always takes new pods.
    roll_out: tuple[PlannedWorkload, ...] = ()
    wait: tuple[str, ...] = ()
    wait_for_nodes: tuple[str, ...] = ()

    @property
    def workloads(self) -> tuple[PlannedWorkload, ...]:
        return (*self.apply, *self.roll_out)


@dataclass(frozen=True)
class StepPlan:
    steps: tuple[Step, ...]
    # What is there before the first step.
    nodes: tuple[Node, ...] = ()
    installed: tuple[PlannedWorkload, ...] = ()
    # Names of the installed workloads that have a ready pod.
    running: tuple[str, ...] = ()
    # By need or taint key: why no step sees to it.
    left_out: Mapping[str, str] = field(default_factory=dict)
