"""Restarts a static pod on one host, and proves that it is back. `Pacing` says when the next host may follow."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ....module_utils._portable.host import COMMAND_SECONDS
from ..._base.errors import Refusal
from ..._model.control_plane import ServerStatus
from ..._transport.fleet import Change, Fleet, HostFailure, successful
from .narration import Progress

SLICE_SECONDS = 10
# Kinds of failure after which this run can do nothing more on the host.
OUT_OF_REACH = ("locked", "no_contact", "died")

# Tells whether a status is that of a process which is ready, and runs with the new files.
Proof = Callable[[ServerStatus], bool]


class DidNotComeBack(Refusal):
    pass


class StaticPods(Protocol):
    """One static pod, such as the API server, on each host that runs it."""

    title: str
    fleet: Fleet
    timeout: float

    def observe(self) -> None: ...

    def statuses(self) -> Mapping[str, ServerStatus]:
        """Return the status on each host, as last observed."""

    def wait_request(self, host: str, unlike: Mapping[str, Any], seconds: float) -> Change:
        """Return a request for the status, once that is ready and differs from `unlike` or the time is up."""


@dataclass(frozen=True)
class Restarter:
    pods: StaticPods
    patience: float
    say: Progress

    def restart(self, host: str, request: Change, is_proven: Proof) -> None:
        subject, unlike = f"The {self.pods.title} of {host}", {"process": self.pods.statuses()[host].process}
        try:
            status = self.wait(host, is_proven, unlike, self.patience, after=[request])
        except HostFailure as failure:
            if failure.kind in OUT_OF_REACH:
                raise
            raise DidNotComeBack(f"{subject} could not be restarted: {failure.reason}.") from None
        if not is_proven(status):
            why = "the process that answers has not loaded the file" if status.ready else status.problem
            raise DidNotComeBack(f"{subject} did not come back within {self.patience:g} s: {why}.")

    def wait(
        self, host: str, is_proven: Proof, unlike: Mapping[str, Any], seconds: float, after: Sequence[Change] = ()
    ) -> ServerStatus:
        """Make the changes `after`, and return the status once it is proven or the time is up."""
        pods, start, seconds = self.pods, time.monotonic(), min(seconds, self.patience)
        while True:
            request = pods.wait_request(host, unlike, min(seconds - (time.monotonic() - start), SLICE_SECONDS))
            replies = pods.fleet.ask({host: [*after, request]}, pods.timeout + COMMAND_SECONDS + SLICE_SECONDS)[host]
            status, after, waited = ServerStatus(**successful(replies)[-1]), (), time.monotonic() - start
            if is_proven(status) or waited >= seconds:
                return status
            problem = status.problem or "it still runs the file from before"
            self.say(f"Waiting for {host}, {waited:.0f} s so far: {problem}")
            if status.ready:
                unlike = {name: getattr(status, name) for name in unlike or ["process"]}
