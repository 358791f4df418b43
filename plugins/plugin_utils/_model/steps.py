"""An installer's run, as far as the order of its steps matters."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field

from .._base.errors import Unknown
from .._kube.node import Node, Taint
from .._kube.scheduling import PodPlacement

NETWORK = "network"
DNS = "dns"


@dataclass(frozen=True)
class PlannedWorkload:
    name: str
    pod: PodPlacement = PodPlacement()
    # Beside the pod network, which every pod off the host's network needs: any name that another workload provides,
    # or the key of a taint that must be gone from its node.
    needs: tuple[str, ...] = ()
    # A DaemonSet provides the network on its own nodes; all else is for the whole cluster.
    provides: tuple[str, ...] = ()
    # Keys of the taints that it takes off every node.
    clears: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    """One step of the run. Its parts happen in the order of these fields."""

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


@dataclass
class CauseChain:
    causes: list[str] = field(default_factory=list)
    # What the last cause is: later, skipped, missing, cycle, cordon, taint or selector.
    root: str = ""
    # Each workload of the chain, with the taints that keep it off its likeliest node.
    repelled: dict[str, list[Taint]] = field(default_factory=dict)
    # For the root `later`: the step that comes too late.
    late_step: str = ""

    def end(self, root: str, cause: str) -> None:
        self.root = root
        self.causes.append(cause)


@dataclass(frozen=True)
class Deadlock:
    step: Step
    # A workload's name, or empty in a wait for nodes.
    workload: str
    chain: CauseChain

    @property
    def message(self) -> str:
        awaited = f"{self.workload}, which cannot start" if self.workload else "nodes that cannot become Ready"
        return f"The step '{self.step.name}' waits for {awaited}, so the run fails there when the wait times out."


class RunOrder(ABC):
    """The steps of a run, with the means to plan it again under other settings."""

    # A chart that Helm waits for before any cloud controller runs, and whose pods are not known.
    unknown_chart = ""
    # No control-plane host could be read, so it is only assumed that there is no cluster.
    assumes_no_cluster = False
    # Why the bundled data may not speak for a chart that the run installs.
    chart_doubt: Unknown | None = None

    @abstractmethod
    def plan(self, with_node_taints: bool = True) -> StepPlan:
        """Return the steps. Raises Invalid for a taint, toleration or selector that Kubernetes would refuse."""

    @abstractmethod
    def remedy(self, deadlock: Deadlock) -> str:
        """Return the changes of settings, tags or release with which the wait would end, the smallest first."""

    @abstractmethod
    def tolerations_for(self, workload: str, chain: CauseChain) -> str | None:
        """Return the setting with which a workload would start, if tolerations are enough."""
