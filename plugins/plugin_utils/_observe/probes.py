"""Probes the paths between hosts, and the sources that the run will fetch from."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from .._base.errors import Undecided, Unknown
from .._base.secrecy import HIDDEN, safe_text
from .._model.cluster import Cluster
from .._model.finding import NotApplicable
from .._model.probes import FailedFetch, FetchOutcome, Probes
from .._model.run import Run
from .._model.traffic import Fetch
from .._transport.fleet import Fleet, HostFailure, Request
from .path_probes import PathProber

# A host takes at most half of this for its sources, and a few seconds for its paths.
HOST_SECONDS = 60


def _sources_request(fetches: Sequence[Fetch]) -> Request:
    files = {path: text for fetch in fetches for path, text in fetch.files.items()}
    return Request("probe_sources", fetches=[[fetch.kind.value, fetch.arguments] for fetch in fetches], files=files)


def _safe_attempt(attempt: str, fetch: Fetch) -> str:
    return safe_text(
        re.sub(r"^(\w+://[^/\s]*)/.*?(?= through the proxy |: )", rf"\1/{HIDDEN}", attempt)
        if fetch.is_secret
        else attempt
    )


def _failed(fetches: Sequence[Fetch], reply: Sequence[Sequence[Mapping[str, Any]]]) -> tuple[FailedFetch, ...]:
    return tuple(
        FailedFetch(
            fetch.kind,
            fetch.name,
            FetchOutcome(failure["outcome"]),
            failure["server"],
            tuple(_safe_attempt(attempt, fetch) for attempt in failure["attempts"]),
            failure["doubt"],
            failure["proxy"],
        )
        for fetch, failures in zip(fetches, reply)
        for failure in failures
    )


def _planned_fetches(run: Run) -> Mapping[str, Sequence[Fetch]]:
    try:
        return run.traffic.fetches
    except (NotApplicable, Undecided):  # The checks say why.
        return {}


def probe_network(
    fleet: Fleet,
    run: Run,
    silent: Collection[str],
    timeout: Callable[[float], float],
    paths: bool = True,
    sources: bool = True,
) -> Cluster:
    """`silent` are the hosts that have not answered before, and are not waited for again."""
    # Among images, not even the controller fetches anything.
    if all(map(fleet.is_image, [*run.cluster.control_plane, *run.hosts])):
        return replace(run.cluster, probes=Probes(is_of_images=True))
    planned = _planned_fetches(run) if sources else {}
    fetches = {
        host: [one for one in own if not one.unknown]
        for host, own in planned.items()
        if own and not fleet.is_image(host)
    }
    # They share each host's first module run with its paths.
    riders = {host: _sources_request(own) for host, own in fetches.items()}
    prober = PathProber(fleet, run, silent, timeout(HOST_SECONDS), riders)
    probes = prober.probe(run.traffic.flows if paths else ())
    failed: dict[str, tuple[FailedFetch, ...] | Unknown] = {}
    for host, reply in prober.rider_replies.items():
        if not isinstance(reply, HostFailure):
            failed[host] = _failed(fetches[host], reply)
        elif host not in probes.without_python:
            failed[host] = reply.unknown
    asked = {host: tuple(fetch.name for fetch in own) for host, own in planned.items() if own}
    return replace(run.cluster, probes=replace(probes, fetches=failed, asked=asked))
