"""How a host's services and Kubernetes' programs are running."""

from __future__ import annotations

from dataclasses import dataclass, field

# Fewer restarts than this are an accident, and not a loop.
LOOP_RESTARTS = 3
# A program has left its loop once it has run for this long, and for twice as long as it did the last time.
STEADY_SECONDS = 60
# One that ran for longer than this before it crashed is in no loop.
LONGEST_TURN = 600
# A program that cannot work mostly ends before it has run for this long. An API server gives etcd 20 seconds.
WATCH_SECONDS = 30
# One that has crashed is watched until it has outlived its last turn by the first, if that takes at most the second.
_MARGIN, _LONGEST_WATCH = 15, 110


def is_looping(restarts: int, lasted: float, age: float) -> bool:
    return restarts >= LOOP_RESTARTS and lasted < LONGEST_TURN and age < max(STEADY_SECONDS, 2 * lasted)


def left_to_watch(age: float, lasted: float | None, waited: float) -> float:
    """Return the seconds until a program has shown that it keeps running. `lasted` is its turn before a crash."""
    if age < -_MARGIN:  # Its host's clock is ahead, and tells nothing.
        return 0
    to_outlive = 0 if lasted is None or lasted >= LONGEST_TURN else lasted + _MARGIN - age
    return max(0, WATCH_SECONDS - age, to_outlive if waited + to_outlive <= _LONGEST_WATCH else 0)


@dataclass(frozen=True)
class Unit:
    # Without `.service`.
    name: str
    # systemd's ActiveState.
    state: str = "active"
    # Whether it has ended, and systemd is about to start it again.
    will_restart: bool = False
    has_failed: bool = False
    # systemd's UnitFileState, or not-found where there is no such unit, or no systemd.
    file_state: str = "enabled"
    # Whether it is enabled, or another unit pulls it in.
    starts_at_boot: bool = True
    # How often systemd has restarted it since somebody last did. If it runs otherwise: while verify watched.
    restarts: int = 0
    # In seconds: since its last start, and between its last two starts.
    age: float = 0
    period: float | None = None
    # Whether it is stopped, while something else runs its program.
    runs_otherwise: bool = False
    # The id of that process. It is not saved.
    process: str = field(default="", compare=False)

    @property
    def exists(self) -> bool:
        return self.file_state != "not-found"

    @property
    def is_looping(self) -> bool:
        return self.will_restart or (not self.is_stopped and is_looping(self.restarts, self.period or 0, self.age))

    @property
    def is_stopped(self) -> bool:
        return self.state in ("inactive", "failed") and not self.runs_otherwise

    @property
    def is_well(self) -> bool:
        return not (self.is_stopped or self.is_looping or self.state == "activating")


@dataclass(frozen=True)
class Process:
    program: str
    # Files that it reads only at its start, and that were written later.
    newer: tuple[str, ...] = ()
    # Flags whose value in the process is not its static pod's.
    differing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Tokens:
    """Service-account tokens that are alike in all that decides whether an API server takes them."""

    # The id of the public key, which is a fingerprint.
    key: str
    issuer: str = ""
    audiences: tuple[str, ...] = ()
    # Pods or Secrets, as namespace/name.
    holders: tuple[str, ...] = ()


@dataclass(frozen=True)
class Programs:
    # False for an image, of which it says nothing that a program has no process.
    is_machine: bool = False
    units: tuple[Unit, ...] = ()
    processes: tuple[Process, ...] = ()
    # Those of its pods.
    tokens: tuple[Tokens, ...] = ()
    # The runtime's pause image, where its configuration names one.
    sandbox_image: str | None = None
    # What is wrong with its CNI configuration or plugins. Empty if nothing is, and None if that was not judged.
    network_fault: str | None = None
    # containerd's, where its configuration states one for all runtimes.
    cgroup_driver: str | None = None

    def runs(self, program: str) -> bool:
        return self.is_machine and any(process.program == program for process in self.processes)

    def lacks(self, program: str) -> bool:
        return self.is_machine and not self.runs(program)
