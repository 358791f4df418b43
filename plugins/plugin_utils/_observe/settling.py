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
from .._model.run import Run, node_names
from .._transport.fleet import Fleet
from .api import API_SECONDS
from .health import look_at_health
from .logs import read_logs

SETTLE_SECONDS = 120
LONGEST_PAUSE = 10


def _pause(run: Run, attempt: int) -> float:
    """Return the seconds until the next look, or 0 if none is needed."""
    chains = isolated("diagnosing the cluster", diagnose, run.cluster, run)
    watches = [] if isinstance(chains, Unknown) else [chain.cause.watch for chain in chains if chain.is_worth_a_wait]
    if not all(watches):
        return min(2 * attempt, LONGEST_PAUSE)
    # A program that restarts meanwhile shows that by its age, so one look at the end will do.
    return max(watches) + 1 if watches else 0


def settle(
    run: Run,
    look_again: Callable[[Run], Cluster],
    plan: Callable[[Cluster], Run],
    seconds: float,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Run:
    """Return the run, with the cluster as it was seen last."""
    start, attempt = clock(), 1
    while (pause := _pause(run, attempt)) and (left := start + seconds - clock()) > 0:
        attempt += 1
        sleep(min(pause, left))
        cluster = isolated("reading the cluster", look_again, run)
        if isinstance(cluster, Unknown):
            return plan(replace(run.cluster, health=cluster))
        run = plan(replace(cluster, health=replace(known(cluster.health), waited=clock() - start)))
    return run


def settled(
    fleet: Fleet, layout: Layout, run: Run, plan: Callable[[Cluster], Run], timeout: Callable[[float], float]
) -> Run:
    """Return the run once the cluster has settled, with the logs of what is down then.

    `timeout` turns the usual seconds for a wait into the operator's.
    """
    if isinstance(run.cluster.health, Unknown):
        return run
    look = functools.partial(look_at_health, fleet, layout, timeout=timeout(API_SECONDS), again=True)
    run = settle(run, look, plan, timeout(SETTLE_SECONDS))
    cluster = run.cluster
    if isinstance(cluster.health, Unknown):
        return run
    names = node_names(cluster.read_hosts, cluster, run)
    logs = isolated("reading the logs", read_logs, fleet, cluster, names, timeout(API_SECONDS))
    return plan(replace(cluster, health=replace(cluster.health, logs=logs)))
