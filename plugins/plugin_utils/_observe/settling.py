"""Looks at a cluster again for as long as what is wrong with it may clear, or what seems well may not last."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable
from dataclasses import replace

from .._analysis.diagnosis.diagnosis import diagnose
from .._base.crashes import isolated
from .._base.errors import Unknown, known
from .._model.cluster import Cluster
from .._model.layout import Layout
from .._model.run import Run
from .._transport.fleet import Fleet
from .api import API_SECONDS
from .health import look_at_health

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


def settled(
    fleet: Fleet, layout: Layout, run: Run, plan: Callable[[Cluster], Run], timeout: Callable[[float], float]
) -> Run:
    """`timeout` turns the usual seconds for a wait into the operator's."""
    if isinstance(run.cluster.health, Unknown):
        return run
    look = functools.partial(look_at_health, fleet, layout, timeout=timeout(API_SECONDS), again=True)
    return settle(run, look, plan, timeout(SETTLE_SECONDS))
