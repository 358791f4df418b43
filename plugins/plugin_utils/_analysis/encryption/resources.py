"""The names of resources that the run's encryption configurations will list."""

from __future__ import annotations

from ..._base.text import unique
from ..._kube.encryption.resource_names import unmatched_names
from ..._model.cluster import Cluster
from ..._model.encryption import EncryptionVariables, PlannedServer
from ..._model.etcd import EtcdScan
from ..._model.run import Run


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


def resources_in_etcd(cluster: Cluster, run: Run) -> list[str]:
    return [group.resource for group in cluster.etcd_scan.groups] if isinstance(cluster.etcd_scan, EtcdScan) else []


def needs_discovery(cluster: Cluster, run: Run) -> bool:
    """Tell whether a name is not that of a built-in or stored resource, so that only the API can judge it."""
    names = [name for of_host in listed_resources(cluster, run).values() for name in of_host]
    return bool(unmatched_names(names, None, resources_in_etcd(cluster, run)))
