"""Looks again and again, until nothing is awaited, a cause has lasted, or the time is up."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..._analysis.serving.progress import Awaited
from ..._base.errors import Refusal
from ..._base.text import printable
from ..._transport.fleet import HostFailure
from .narration import Progress

TIMEOUT = 300
# How long a cause must last. A controller needs a few seconds to act, and a kubelet to ask again.
GRACE = 15
INTERVAL = 2
REMINDER = 30
SHOWN_AT_MOST = 10


@dataclass(frozen=True)
class WaitResult:
    # None if nothing is awaited any more; "timeout"; or an Awaited's cause.
    cause: str | None
    awaited: Sequence[Awaited]
    seconds: float

    @property
    def message(self) -> str:
        opening = f"Still waiting after {self.seconds:.0f} s." if self.cause == "timeout" else "Waiting cannot help."
        fixes = dict.fromkeys(item.fix for item in self.awaited if item.fix)
        return " ".join([opening, f"{summary(self.awaited)}.", *map(printable, fixes)])

    @property
    def failure(self) -> dict[str, Any]:
        """Return what a failed wait adds to a task's result."""
        return {"failed": True, "cause": self.cause, "msg": self.message} if self.cause else {}


def summary(awaited: Sequence[Awaited]) -> str:
    more = [f"and {len(awaited) - SHOWN_AT_MOST} more"] if len(awaited) > SHOWN_AT_MOST else []
    return printable("; ".join([*(str(item).rstrip(".") for item in awaited[:SHOWN_AT_MOST]), *more]))


class Waiter:
    def __init__(
        self,
        timeout: float,
        grace: float,
        show: Progress,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        if timeout <= 0 or grace < 0:
            raise Refusal(f"timeout must be above 0 and grace at least 0, but they are {timeout:g} and {grace:g}.")
        self._timeout, self._grace, self._show, self._clock, self._sleep = timeout, grace, show, clock, sleep
        # When the API last failed to answer.
        self._outage: float | None = None
        self._shown = ("", 0.0)

    @property
    def is_recovering(self) -> bool:
        """Tell whether the API has only just come back. Its controllers need time to be elected again."""
        return self._outage is not None and self._clock() - self._outage < self._grace

    def _attempt(self, look: Callable[[], Sequence[Awaited]]) -> Sequence[Awaited]:
        try:
            found = look()
        except HostFailure as failure:
            if failure.kind not in ("unreachable", "no_contact", "died", "refused"):
                raise
            self._outage = self._clock()
            # A server that has just started refuses even its administrator.
            denied = failure.kind == "refused" and any(f"gave {status}" in failure.reason for status in (401, 403))
            return [Awaited("API", failure.reason, "api_refused" if denied else None)]
        return [replace(item, cause=None) for item in found] if self.is_recovering else found

    def wait(self, look: Callable[[], Sequence[Awaited]]) -> WaitResult:
        start = self._clock()
        since: dict[tuple[str, str], float] = {}
        while awaited := self._attempt(look):
            now = self._clock()
            causes = [(item.subject, item.cause) for item in awaited if item.cause]
            since = {cause: since.get(cause, now) for cause in causes}
            lasting = [item for item in awaited if item.cause and now - since[item.subject, item.cause] >= self._grace]
            if lasting:
                return WaitResult(lasting[0].cause, lasting, now - start)
            if now - start >= self._timeout:
                return WaitResult("timeout", awaited, now - start)
            self._report(summary(awaited), now - start)
            self._sleep(min(INTERVAL, self._timeout - (now - start)))
        return WaitResult(None, (), self._clock() - start)

    def _report(self, text: str, elapsed: float) -> None:
        if text != self._shown[0] or elapsed - self._shown[1] >= REMINDER:
            self._shown = (text, elapsed)
            self._show(f"Waiting ({elapsed:.0f} of {self._timeout:g} s). {text}.")
