"""Looks at the cluster until it works, nothing is left that may clear by itself, or the time is up."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from .._analysis.diagnosis.diagnosis import diagnose
from .._base.crashes import isolated
from .._base.errors import Unknown, known
from .._model.cluster import Cluster
from .._model.run import Run

SETTLE_SECONDS = 120
LONGEST_PAUSE = 10


def _is_worth_a_wait(run: Run) -> bool:
    chains = isolated("diagnosing the cluster", diagnose, run.cluster, run)
    return not isinstance(chains, Unknown) and any(chain.is_worth_a_wait for chain in chains)


def settle(
    run: Run,
    look_again: Callable[[Run], Cluster],
    plan: Callable[[Cluster], Run],
    seconds: float,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Run:
    """Return the run, with the cluster as it was seen last."""
    start, attempt = clock(), 0
    while _is_worth_a_wait(run) and (left := start + seconds - clock()) > 0:
        attempt += 1
        sleep(min(2 * attempt, LONGEST_PAUSE, left))
        cluster = isolated("reading the cluster", look_again, run)
        if isinstance(cluster, Unknown):
            return plan(replace(run.cluster, health=cluster))
        run = plan(replace(cluster, health=replace(known(cluster.health), waited=clock() - start)))
    return run
