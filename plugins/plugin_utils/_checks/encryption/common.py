"""What the encryption checks share: when they apply, when doubt blocks, and some wording."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..._base.errors import Unknown
from ..._base.text import listed, unique
from ..._kube.encryption.config import IDENTITY, Key
from ..._model.check import Judge, Results, check
from ..._model.cluster import Cluster, Part
from ..._model.control_plane import ControlPlaneHost
from ..._model.encryption import EncryptionVariables, PlannedServer
from ..._model.etcd import EtcdScan, StoredGroup
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.operation import INSTALLING, JOINING
from ..._model.run import Run

MIGRATE = "belay.k8s.migrate_encryption"
BY_HAND = (
    "Keep every provider and key that data is stored with, under its name, in the file on all masters and in "
    "openshift_encryption_config. Restart them one at a time with `master-restart api`. Drop a key only after "
    "`oc adm migrate storage --include=secrets --confirm` has rewritten the data."
)


def encryption_check(
    check_id: str, summary: str, needs: Sequence[Part] = (Part.PREDICTED_ENCRYPTION,), **options: Any
) -> Callable[[Judge], Judge]:
    """Declare a check. On OpenShift 3, where the migration does not run, a fix that names it is replaced."""

    def register(judge: Judge) -> Judge:
        def adapted(cluster: Cluster, run: Run) -> Results:
            for result in judge(cluster, run):
                if cluster.is_openshift and isinstance(result, Finding) and MIGRATE in result.fix:
                    result = replace(result, fix=BY_HAND)
                yield result

        return check(check_id, summary, needs=needs, **options)(adapted)

    return register


def require_kubespray(run: Run) -> None:
    if not run.tasks_are_known:
        raise NotApplicable("only Kubespray writes the file from variables")


def changes_control_plane(run: Run) -> bool:
    return run.operation.name in INSTALLING and run.encryption.changes_members


def data_at_risk(cluster: Cluster, run: Run) -> bool:
    """Tell whether this run could lose data, so that not knowing must stop it."""
    if not changes_control_plane(run):
        return False
    requested_by_host = run.encryption.requested_by_host.values()
    return (
        any(member.pod and member.pod.config_path for member in cluster.installed)
        or (not cluster.installed and not cluster.is_first_install)
        or any(isinstance(requested, Unknown) or requested.enabled for requested in requested_by_host)
        or any(group.key != IDENTITY for group in stored_groups(cluster))
    )


# For the checks that guard data: where they cannot decide, they stop a run that could lose some.
data_check = functools.partial(encryption_check, blocks_when_unknown=data_at_risk)
loss_check = functools.partial(data_check, uses=[Part.ETCD_SCAN])


def stored_groups(cluster: Cluster) -> Sequence[StoredGroup]:
    """Return what etcd holds, or nothing if it was not scanned."""
    return cluster.etcd_scan.groups if isinstance(cluster.etcd_scan, EtcdScan) else ()


def may_hold_ciphertext(cluster: Cluster) -> bool:
    """Tell whether etcd's database files, which are searched where there is no API server, leave that open."""
    searched = {traces.etcd_holds_ciphertext for traces in cluster.traces.values()}
    is_open = any(traces.has_unsearched_database for traces in cluster.traces.values())
    return True in searched or False not in searched or is_open


def unless_removing_a_node(run: Run) -> Severity:
    """Return ERROR, unless the run removes a node: an old fault must not keep a dead host in the cluster."""
    return Severity.WARNING if run.operation.name == "remove_node" else Severity.ERROR


def planned_members(run: Run) -> Iterator[tuple[str, PlannedServer]]:
    for outcome in run.encryption.outcomes:
        yield from ((host, planned) for host, planned in outcome.items() if isinstance(planned, PlannedServer))


def joins(cluster: Cluster, run: Run, host: str) -> bool:
    """Tell whether this run gives a host its first API server."""
    by_kubeadm = run.joins_from_config_map and run.operation.name in JOINING
    is_selected = host in dict(planned_members(run)) or (by_kubeadm and host not in run.operation.outside_limit)
    member = cluster.control_plane.get(host)
    return is_selected and isinstance(member, ControlPlaneHost) and member.pod is None


def requested_for(run: Run, host: str) -> EncryptionVariables | None:
    requested = run.encryption.requested_by_host.get(host)
    return requested if isinstance(requested, EncryptionVariables) else None


def member_of(cluster: Cluster, host: str) -> ControlPlaneHost:
    member = cluster.control_plane[host]
    return member if isinstance(member, ControlPlaneHost) else ControlPlaneHost(host)


def resources_of(groups: Sequence[StoredGroup]) -> str:
    return listed(unique(group.resource for group in groups))


def counts_of(groups: Sequence[StoredGroup]) -> str:
    """Return how many there are of each resource. Under KMS, one has a group for each key ID."""
    totals: dict[str, StoredGroup] = {}
    for group in groups:
        before = totals.get(group.resource) or replace(group, count=0)
        estimated = before.estimated or group.estimated
        totals[group.resource] = replace(group, count=before.count + group.count, estimated=estimated)
    return listed(list(totals.values()))


def stored_evidence(cluster: Cluster, key: Key, groups: Sequence[StoredGroup]) -> str:
    if counted := [group for group in groups if group.count]:
        return f"etcd holds {counts_of(counted)} " + ("as plaintext" if key == IDENTITY else f"under {key}")
    if isinstance(cluster.etcd_scan, EtcdScan):
        return f"the API servers write {resources_of(groups)} with {key} until they restart"
    return f"etcd was not read, so {resources_of(groups)} may be stored under {key}"
