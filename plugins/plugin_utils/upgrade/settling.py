"""Looks at the cluster until it works, nothing is left that may clear by itself, or the time is up."""

from __future__ import annotations

import fnmatch
import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from .._analysis.diagnosis.chains import SymptomChain, chains
from .._analysis.diagnosis.diagnosis import Diagnosis
from .._analysis.diagnosis.hardening_symptoms import POD_SECURITY
from .._base.errors import Unknown
from .._kube.kubeadm_config import KUBEADM, request_for
from .._observe.control_plane import own_server
from .._transport.fleet import HostFailure, Request
from ..hardening.live_policy import read_policy
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section
from . import facts
from .health import Health, ServerState, UnreadyPod, workload_from
from .hosts import NODES, nodes_from, read, read_hosts, state_requests, with_tuples
from .live import Stored, stored_from
from .obstacles import obstacles_from
from .plan import PLAN, Plan, server_versions

SETTLE_SECONDS = 120
LONGEST_PAUSE = 10


@dataclass(frozen=True)
class Settled:
    health: Health
    # What could not be read of the API servers, and of the API.
    unread_servers: tuple[Unknown, ...] = ()
    unread_api: tuple[Unknown, ...] = ()
    waited: float = 0
    # belay_checks, since a symptom is left to its cause only if that is reported.
    patterns: tuple[str, ...] = ("*",)

    def chains(self, plan: Plan) -> list[SymptomChain]:
        symptoms = Diagnosis(self.health, plan).symptoms()
        names = {it.check for it in symptoms}
        return chains(symptoms, {it for it in names if any(fnmatch.fnmatchcase(it, glob) for glob in self.patterns)})


def settle(
    look: Callable[[int], Settled],
    plan: Plan,
    seconds: float,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Settled:
    start, attempts = clock(), itertools.count(1)
    state = look(0)
    while any(it.is_worth_a_wait for it in state.chains(plan)) and (left := start + seconds - clock()) > 0:
        attempt = next(attempts)
        sleep(min(2 * attempt, LONGEST_PAUSE, left))
        state = replace(look(attempt), waited=clock() - start)
    return state


def _server_requests(collector: Collector, attempt: int) -> dict[str, list[Request]]:
    requests = {}
    for member in collector.snapshot.installed:
        if (setup := member.setup) and member.name not in collector.snapshot.operation.removed:
            named = (setup.flags.get(flag, "") for flag in facts.data("kubernetes")["read_at_start"])
            files = sorted({path for paths in named for it in paths.split(",") if it and (path := setup.on_host(it))})
            server = own_server(collector.installer, member.name, setup)
            requests[member.name] = [
                Request("server_state", server=server, flags=setup.flags, files=files, attempt=attempt)
            ]
    return requests


class _Observer:
    def __init__(self, collector: Collector) -> None:
        self._collector, self._hosts = collector, read(read_hosts(collector))
        self._patterns = tuple(str(it).strip() for it in collector.settings["belay_checks"])

    def _servers(self, attempt: int) -> tuple[dict[str, ServerState], list[Unknown]]:
        servers, gaps = {}, list(self._collector.unread)
        versions = server_versions(self._collector.snapshot)
        for host, (reply,) in self._collector.ask_hosts(_server_requests(self._collector, attempt)).items():
            if isinstance(reply, HostFailure):
                gaps.append(Unknown(reply.reason, host))
                continue
            servers[host] = ServerState(**with_tuples(reply), planned=versions.get(host))
            if not servers[host].can_be_asked:
                gaps.append(Unknown(str(servers[host].problem), host))
        return servers, gaps

    def _through(self, servers: dict[str, ServerState]) -> Collector:
        """The snapshot knows the servers as they were before the wait, when none may have answered."""
        snapshot = self._collector.snapshot
        ready = {
            it.name: replace(it, server=replace(it.server, ready=True, answers=True))
            for it in snapshot.installed
            if not it.server.ready and it.name in servers and servers[it.name].ready
        }
        if not ready:
            return self._collector
        return replace(self._collector, snapshot=replace(snapshot, members={**snapshot.members, **ready}))

    def look(self, attempt: int) -> Settled:
        servers, gaps = self._servers(attempt)
        static = {pod.partition("/")[0] for state in self._hosts.values() for pod in state.static_pods}
        system = [*facts.data("settings")["add_on_namespaces"], *facts.data("settings")["network_namespaces"]]
        scope = {"namespaces": system, "static_namespaces": sorted(static)}
        nodes, reply, config_map = self._through(servers).ask_api(
            NODES, ("cluster_health", scope), request_for(KUBEADM)
        )
        health = Health(self._hosts, servers)
        if unread := tuple(it for it in (nodes, reply) if isinstance(it, Unknown)):
            return Settled(health, tuple(gaps), unread, patterns=self._patterns)
        stored = stored_from(config_map)
        ranges = stored.networking.get("podSubnet", "") if isinstance(stored, Stored) else ""
        health = replace(
            health,
            nodes=nodes_from(nodes),
            obstacles=obstacles_from(reply),
            workloads=tuple(map(workload_from, reply["workloads"])),
            namespace_labels=reply["namespace_labels"],
            mirrors={name: pod and UnreadyPod(**with_tuples(pod)) for name, pod in reply["mirrors"].items()},
            pod_ranges=tuple(filter(None, map(str.strip, ranges.split(",")))),
        )
        versions = server_versions(self._collector.snapshot).values()
        if versions and any(POD_SECURITY.search(it.refusal) for it in health.workloads):
            policy = read_policy(self._collector, min(versions).minor)
            health = replace(health, policy=None if isinstance(policy, Unknown) else policy)
        return Settled(health, tuple(gaps), patterns=self._patterns)


def _first_round(collector: Collector) -> dict[str, list[Request]]:
    requests = state_requests(collector)
    servers = _server_requests(collector, 0) if requests else {}
    return {host: [*requests.get(host, ()), *servers.get(host, ())] for host in {**requests, **servers}}


def _collect(collector: Collector) -> Settled | Unknown:
    plan = PLAN.collect(collector)
    if not isinstance(plan, Plan) or collector.snapshot.is_first_install:
        return Settled(Health())
    seconds = collector.settings.timeout(SETTLE_SECONDS)
    # Only the last look is kept.
    return collector.observed("upgrade_health", lambda: settle(_Observer(collector).look, plan, seconds))


SETTLED: Section[Settled] = Section("upgrade_health", _collect, _first_round)
