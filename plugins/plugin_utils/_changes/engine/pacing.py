"""Keeps the restarts of a static pod apart, for the sake of load balancers and of the controllers beside each server.

A load balancer takes a server back only after some good health checks. Until then, stopping another may leave it none.

The controllers' watches back off with each outage, up to a minute, and start afresh only after two quiet ones. A
controller manager that keeps its lease meanwhile sees no heartbeats, and marks healthy nodes NotReady.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from ..._base.errors import Refusal
from .narration import Progress
from .restart import StaticPods

# Kubespray's HAProxy needs two good checks, 15 s apart, and the one before them may be slow to fail:
# https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/kubernetes/node/templates/loadbalancer/haproxy.cfg.j2#L44
BALANCER_SECONDS = 40
# After a single outage, the watches are back by then.
CATCH_UP_SECONDS = 30
# Each look renews the leases.
LOOK_SECONDS = 20
# How often a wait may begin again because a server restarted by itself.
MAX_WAITS = 4


class _Wait(NamedTuple):
    seconds: float
    until: str


class Pacing:
    def __init__(self, pods: StaticPods, pause: float, balancer_delay: float | None, say: Progress) -> None:
        self._pods, self._pause, self._say = pods, pause, say
        self._balancer_delay = min(pause, BALANCER_SECONDS) if balancer_delay is None else balancer_delay
        # When each process was first seen ready. A killed run may have restarted one a moment before this one began.
        self._ready_since: dict[tuple[str, str | None], float] = {}
        self._has_restarted = False
        self.note_readiness()

    @property
    def pause(self) -> float:
        """Return the seconds between two restarts of one member; 0 where none has controllers beside it."""
        return self._pause if any(status.watched_for is not None for status in self._pods.statuses().values()) else 0

    @property
    def balancer_delay(self) -> float:
        """Return the seconds that a member must have been ready before another is restarted."""
        return self._balancer_delay if self._pause > 0 and len(self._pods.statuses()) > 1 else 0

    def note_readiness(self) -> None:
        """Record which servers were ready when the members were last observed."""
        ready = [(host, status.process) for host, status in self._pods.statuses().items() if status.ready]
        self._ready_since = {server: self._ready_since.get(server, time.monotonic()) for server in ready}

    def before_restart(self, host: str) -> bool:
        """Wait until this host's pod may stop. Return whether it waited, and so observed every member anew."""
        self._has_restarted = True
        others = [name for name in self._pods.statuses() if name != host]

        def waits() -> list[_Wait]:
            if not self._pods.statuses()[host].ready:  # It serves nobody, so nothing is gained by waiting.
                return []
            return self._for_controllers([host], self._pause) + self._for_balancers(others)

        return self._wait(waits)

    def at_the_end(self) -> None:
        """Wait until the cluster can bear whatever comes next, such as the installer's own restarts."""
        hosts = list(self._pods.statuses())
        restarted = hosts if self._has_restarted else []
        catch_up = min(self._pause, CATCH_UP_SECONDS)
        self._wait(lambda: self._for_controllers(hosts, catch_up) + self._for_balancers(restarted))

    def _for_controllers(self, hosts: Collection[str], age: float) -> list[_Wait]:
        return [
            _Wait(age - status.watched_for, f"the controllers on {host} have caught up")
            for host, status in self._pods.statuses().items()
            if host in hosts and status.ready and status.watched_for is not None
        ]

    def _for_balancers(self, hosts: Collection[str]) -> list[_Wait]:
        return [
            _Wait(since + self.balancer_delay - time.monotonic(), f"load balancers have taken {host} back")
            for (host, _process), since in self._ready_since.items()
            if host in hosts
        ]

    def _wait(self, waits: Callable[[], list[_Wait]]) -> bool:
        for number in range(MAX_WAITS + 1):
            self.note_readiness()
            longest = max(waits(), key=lambda wait: wait.seconds, default=None)
            if longest is None or longest.seconds < 1:
                return number > 0
            if number < MAX_WAITS:
                self._say(f"Waiting {longest.seconds:.0f} s, until {longest.until}.")
                self._sleep(longest.seconds)
        raise Refusal(
            f"One {self._pods.title} keeps restarting or failing by itself, so no other is restarted. See its log."
        )

    def _sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (remaining := end - time.monotonic()) > 0:
            time.sleep(min(remaining, LOOK_SECONDS))
            self._pods.observe()
            self.note_readiness()
