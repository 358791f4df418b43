"""After this run and the next restart, which member cannot read which data, and why."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import dataclass

from ..._base.text import unique
from ..._kube.encryption.config import IDENTITY, NO_KNOWN_KEY, Config, Key
from ..._model.cluster import Cluster
from ..._model.control_plane import ControlPlaneHost
from ..._model.encryption import PlannedServer, as_it_is, planned_with
from ..._model.etcd import EtcdScan, StoredGroup
from ..._model.run import Run


class Cause(enum.Enum):
    ALREADY = "the member cannot read it now either"
    FLAG = "the flag goes"
    RESOURCE = "the resource is no longer listed"
    TOKEN = "the controller's key takes the place of the hosts'"
    PROVIDER = "the provider changes"
    RENAMED = "the key gets another name"
    REPLACED = "another key gets its name"
    DROPPED = "the key is left out"


@dataclass(frozen=True)
class Loss:
    host: str
    planned: PlannedServer
    cause: Cause
    key: Key
    # With a count of 0 where etcd holds nothing under the key yet, or could not be read.
    groups: tuple[StoredGroup, ...]


def present_configs(cluster: Cluster, run: Run) -> dict[str, Config]:
    """What each member would run with if it restarted now. Those that would not start are left out."""
    now = {member.name: as_it_is(member) for member in cluster.installed}
    if cluster.has_no_api_server and not cluster.is_first_install:
        # No flag says which file was in use, so it is taken to be the one that the run's API servers will read.
        for host, planned in run.encryption.outcomes[0].items():
            if isinstance(planned, PlannedServer) and isinstance(
                member := cluster.control_plane[host], ControlPlaneHost
            ):
                now[host] = planned_with(member, planned.pod)
        now = {host: p for host, p in now.items() if isinstance(p, PlannedServer) and p.file is not None}
    return {host: p.config for host, p in now.items() if isinstance(p, PlannedServer) and p.config is not None}


def at_stake(cluster: Cluster, run: Run) -> list[StoredGroup]:
    """What etcd holds, what the members go on writing, and without etcd whatever they can read."""
    census, configs = cluster.etcd_scan, present_configs(cluster, run)
    holdings = list(census.groups) if isinstance(census, EtcdScan) else []
    # A server that is not ready, or runs on an earlier file, stores nothing under the key on its disk.
    writing = any(member.server.ready and member.has_loaded_its_file() is not False for member in cluster.installed)
    for pattern in {pattern: None for config in configs.values() for pattern in config.patterns}:
        writers = {config.writer(pattern) for config in configs.values()}
        for config in configs.values():
            known = {IDENTITY, *(h.key for h in holdings if pattern in (h.resource, config.pattern_for(h.resource)))}
            # Where members differ, one of them is wrong, and only stored data can tell which.
            keys = (
                (writers if writing and len(writers) == 1 else [])
                if isinstance(census, EtcdScan)
                else config.readers(pattern)
            )
            holdings += [StoredGroup(pattern, key, 0) for key in unique(keys) if key not in known]
    return holdings


def _cause(holding: StoredGroup, before: Config | None, planned: PlannedServer, after: Config) -> Cause:
    key, resource = holding.key, holding.resource
    run_decides = planned.written or planned.rebuilt if before is None else before.opens(resource, key)
    if key.fingerprint == NO_KNOWN_KEY or not run_decides:
        return Cause.ALREADY
    if planned.pod.config_path is None:
        return Cause.FLAG
    if after.pattern_for(resource) is None:
        return Cause.RESOURCE
    writer = after.writer(resource)
    if writer.provider != key.provider and (before is None or before.writer(resource) == key) and planned.written:
        return Cause.PROVIDER
    if planned.token and writer.fingerprint != key.fingerprint:
        return Cause.TOKEN
    if any((other.provider, other.fingerprint) == (key.provider, key.fingerprint) for other in after.readers(resource)):
        return Cause.RENAMED
    return Cause.REPLACED if any(other.prefix == key.prefix for other in after.readers(resource)) else Cause.DROPPED


def losses(cluster: Cluster, run: Run, *causes: Cause) -> Iterator[Loss]:
    configs, holdings_at_stake = present_configs(cluster, run), at_stake(cluster, run)
    for world in run.encryption.outcomes:
        for host, planned in world.items():
            if not isinstance(planned, PlannedServer):
                continue
            lost: dict[tuple[Cause, Key], list[StoredGroup]] = {}
            for holding in holdings_at_stake:
                if planned.config is None:  # It will not start, which other checks report.
                    if holding.key.fingerprint == NO_KNOWN_KEY:
                        lost.setdefault((Cause.ALREADY, holding.key), []).append(holding)
                elif not planned.config.opens(holding.resource, holding.key):
                    cause = _cause(holding, configs.get(host), planned, planned.config)
                    lost.setdefault((cause, holding.key), []).append(holding)
            for (cause, key), holdings in lost.items():
                if cause in causes:
                    yield Loss(host, planned, cause, key, tuple(holdings))
