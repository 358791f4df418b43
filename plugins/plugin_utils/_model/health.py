"""One look at whether the cluster works."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._base.errors import NOT_READ, Unknown
from .._kube.workload import Workload
from .programs import LONGEST_TURN, STEADY_SECONDS, Tokens, is_looping

# Of a program that was told to stop.
_STOPPED = (0, 137, 143)
_MANY_RESTARTS = 10
# The kubelet waits this long before a start only from the third end in a row on.
_BACK_OFF_SECONDS = 20


@dataclass(frozen=True)
class ServerTokens:
    """What an API server does with service-account tokens. None stands for what it does not tell."""

    # The ids of the keys that it has loaded, and of those that it would load now.
    keys: tuple[str, ...] | None = None
    keys_on_disk: tuple[str, ...] | None = None
    # Empty where its process cannot be seen.
    issuers: tuple[str, ...] = ()
    signs: Tokens | None = None
    refuses_its_own: bool = False

    def objection_to(self, tokens: Tokens) -> str | None:
        """Say why it refuses these tokens, if it does."""
        if self.keys is not None and tokens.key not in self.keys:
            return f"lacks their key {tokens.key[:8]}"
        if tokens.audiences and self.issuers and tokens.issuer not in self.issuers:
            return f"does not know their issuer {tokens.issuer}"
        if tokens.audiences and self.signs and set(tokens.audiences).isdisjoint(self.signs.audiences):
            return f"is not their audience {tokens.audiences[0]}"
        return None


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
    tokens: ServerTokens | Unknown = NOT_READ
    # By program of the control plane: a right that it needs, and that this server denies it.
    forbidden: dict[str, str] | Unknown = NOT_READ
    # The seconds since it started.
    age: float | Unknown = NOT_READ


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
    # Why it does not start, in the kubelet's words.
    detail: str | Unknown = ""

    @property
    def why(self) -> str:
        return "" if isinstance(self.detail, Unknown) else self.detail


@dataclass(frozen=True)
class Crash:
    """The last end of a container, of a static pod or of a system workload."""

    node: str
    restarts: int
    exit_code: int = 1
    reason: str = ""
    # In seconds: for how long it had run, since it ended, and since it was started again.
    lasted: float = 0
    ended: float = 0
    age: float = 0
    container: str = ""
    # The kind and name of the pod's controller. Empty for a static pod.
    owner: str = ""
    # If the kubelet ended it over a probe: how often it has done so, and what the probe got.
    kills: int = 0
    probe: str = ""

    @property
    def is_backed_off(self) -> bool:
        # A reboot ends a container for the reason Unknown.
        return self.ended - self.age >= _BACK_OFF_SECONDS and self.reason != "Unknown"

    @property
    def was_stopped(self) -> bool:
        """Tell whether it ended as a program does that somebody restarts."""
        # The controller manager does not handle SIGTERM, and Go then ends the first process of a container with 2.
        is_unhandled = (self.container, self.exit_code) == ("kube-controller-manager", 2)
        was_told_to = (self.exit_code in _STOPPED or is_unhandled) and self.reason != "OOMKilled"
        return (was_told_to and not self.kills) or self.reason == "Unknown"

    def is_loop(self, waited: float) -> bool:
        """`waited` is for how long verify has been watching."""
        if self.restarts > 1 and self.lasted < LONGEST_TURN and 0 <= self.ended < waited:
            return self.age < max(STEADY_SECONDS, 2 * self.lasted)
        # The count is of the pod's whole life. A short turn is waited out, but a long one needs more to go by.
        if self.lasted < STEADY_SECONDS:
            is_likely = self.is_backed_off or not self.was_stopped
        else:
            is_frequent = self.is_backed_off or self.kills > 1 or self.restarts >= _MANY_RESTARTS
            is_likely = is_frequent and not self.was_stopped
        return is_likely and is_looping(self.restarts, self.lasted, self.age)


@dataclass(frozen=True)
class Lapse:
    """A lease that looked stale: its renewTime, and its age when it was first seen with that."""

    renewed: str
    age: float | None
    has_moved: bool = False


@dataclass(frozen=True)
class CanaryPod:
    """What became of the canary on one node."""

    image: str = ""
    # The steps that it passed, and for each that it failed, why.
    passed: tuple[str, ...] = ()
    failed: dict[str, str] = field(default_factory=dict)
    # Why it was not tried. Then it says nothing of the node.
    untried: str = ""


@dataclass(frozen=True)
class Canary:
    pods: dict[str, CanaryPod] = field(default_factory=dict)
    # Whether a NetworkPolicy in its namespace may explain what it could not reach.
    has_policies: bool = False
    # What could not be deleted, with the reason.
    left: tuple[str, ...] = ()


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
    # By the mirror pod's namespace/name: the seconds since the last of its containers started.
    ages: dict[str, float] | Unknown = NOT_READ
    # By the pod's namespace/name. Only the recent ones.
    crashes: dict[str, Crash] | Unknown = NOT_READ
    # By node: the seconds since its lease was renewed, where that is longer than the lease lasts. None if never.
    stale_leases: dict[str, float | None] | Unknown = NOT_READ
    # The same for the leases with which the controller manager and the scheduler elect their leaders, by program.
    leaderless: dict[str, float | None] | Unknown = NOT_READ
    # For the next look, and not saved: the leases of both kinds that looked stale, and the kubelets that answered.
    lapses: dict[str, Lapse] = field(default_factory=dict, compare=False)
    reached: frozenset[str] = field(default=frozenset(), compare=False)
    # By node: why the API server cannot call its kubelet.
    unreached: dict[str, str] | Unknown = NOT_READ
    secret_tokens: tuple[Tokens, ...] | Unknown = NOT_READ
    # By host, and by unit or namespace/name of a pod: what the log gives as the cause. Only for what is down.
    # After `kubelet:` and `mirror:`, a pod's name has what the kubelet says of starting it, and of its mirror.
    logs: dict[str, dict[str, str]] | Unknown = NOT_READ
    canary: Canary | Unknown = NOT_READ

    def log_of(self, host: str, source: str) -> str:
        return "" if isinstance(self.logs, Unknown) else self.logs.get(host, {}).get(source, "")
