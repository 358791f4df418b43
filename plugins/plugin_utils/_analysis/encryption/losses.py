"""After this run and the next restart, which member cannot read which data, and why."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import dataclass

from ..._base.text import unique
from ..._kube.encryption.config import IDENTITY, NO_KNOWN_KEY, Config, Key
from ..._kube.encryption.resource_names import unmatched_names
from ..._model.cluster import Cluster
from ..._model.control_plane import ControlPlaneHost
from ..._model.encryption import EncryptionVariables, PlannedServer, as_it_is, planned_with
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
    """Return what each member would run with if it restarted now. Those that would not start are left out."""
    now = {member.name: as_it_is(member) for member in cluster.installed}
    manifests_are_gone = cluster.has_no_api_server and not cluster.is_first_install
    if manifests_are_gone:
        # No flag says which file was in use, so it is taken to be the one that the run's API servers will read.
        for host, planned in run.encryption.outcomes[0].items():
            member = cluster.control_plane.get(host)
            if isinstance(planned, PlannedServer) and isinstance(member, ControlPlaneHost):
                now[host] = planned_with(member, planned.pod)
    servers = {host: server for host, server in now.items() if isinstance(server, PlannedServer)}
    if manifests_are_gone:
        servers = {host: server for host, server in servers.items() if server.file is not None}
    return {host: server.config for host, server in servers.items() if server.config is not None}


def at_stake(cluster: Cluster, run: Run) -> list[StoredGroup]:
    """Return what etcd holds and what the members go on writing, or without etcd whatever they can read."""
    scan, configs = cluster.etcd_scan, present_configs(cluster, run)
    groups = list(scan.groups) if isinstance(scan, EtcdScan) else []
    # A server that is not ready, or runs on an earlier file, stores nothing under the key on its disk.
    writing = any(member.server.ready and member.has_loaded_its_file() is not False for member in cluster.installed)
    for pattern in unique(pattern for config in configs.values() for pattern in config.patterns):
        writers = unique(config.writer(pattern) for config in configs.values())
        # Where members differ, one of them is wrong, and only stored data can tell which.
        written = writers if writing and len(writers) == 1 else []
        for config in configs.values():
            stored = {group.key for group in groups if pattern in (group.resource, config.pattern_for(group.resource))}
            keys = written if isinstance(scan, EtcdScan) else unique(config.readers(pattern))
            groups += [StoredGroup(pattern, key, 0) for key in keys if key != IDENTITY and key not in stored]
    return groups


def _cause(group: StoredGroup, before: Config | None, planned: PlannedServer, after: Config) -> Cause:
    key, resource = group.key, group.resource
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
    configs, groups_at_stake = present_configs(cluster, run), at_stake(cluster, run)
    for outcome in run.encryption.outcomes:
        for host, planned in outcome.items():
            if not isinstance(planned, PlannedServer):
                continue
            lost: dict[tuple[Cause, Key], list[StoredGroup]] = {}
            for group in groups_at_stake:
                if planned.config is None:  # It will not start, which other checks report.
                    if group.key.fingerprint == NO_KNOWN_KEY:
                        lost.setdefault((Cause.ALREADY, group.key), []).append(group)
                elif not planned.config.opens(group.resource, group.key):
                    cause = _cause(group, configs.get(host), planned, planned.config)
                    lost.setdefault((cause, group.key), []).append(group)
            for (cause, key), groups in lost.items():
                if cause in causes:
                    yield Loss(host, planned, cause, key, tuple(groups))


def listed_resources(cluster: Cluster, run: Run) -> dict[str, list[str]]:
    """Return, for each host, the names in the inventory and in the file that it will have after the run."""
    names: dict[str, list[str]] = {}
    for host, variables in run.encryption.requested_by_host.items():
        if isinstance(variables, EncryptionVariables) and variables.enabled and not variables.is_invalid:
            names[host] = list(variables.resources)
    for outcome in run.encryption.outcomes:
        for host, planned in outcome.items():
            if isinstance(planned, PlannedServer) and planned.file is not None:
                names[host] = unique([*names.get(host, ()), *planned.file.config.patterns])
    return names


def resources_in_etcd(cluster: Cluster) -> list[str]:
    return [group.resource for group in cluster.etcd_scan.groups] if isinstance(cluster.etcd_scan, EtcdScan) else []


def needs_discovery(cluster: Cluster, run: Run) -> bool:
    """Tell whether a name is not that of a built-in or stored resource, so that only the API can judge it."""
    names = [name for of_host in listed_resources(cluster, run).values() for name in of_host]
    return bool(unmatched_names(names, None, resources_in_etcd(cluster)))
