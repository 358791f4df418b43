"""What the encryption checks share: when they apply, when doubt blocks, and some wording."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..._analysis.encryption.losses import Loss
from ..._base.errors import Unknown
from ..._base.text import listed
from ..._kube.encryption.config import IDENTITY, Config, Key
from ..._model.check import Judge, Results, check
from ..._model.cluster import Cluster
from ..._model.control_plane import ControlPlaneHost
from ..._model.encryption import EncryptionVariables, PlannedServer
from ..._model.etcd import EtcdScan, StoredGroup
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.operation import INSTALLING
from ..._model.run import Run

MIGRATE = "belay.k8s.migrate_encryption"
BY_HAND = (
    "Keep every provider and key that data is stored with, under its name, in the file on all masters and in "
    "openshift_encryption_config. Restart them one at a time with `master-restart api`. Drop a key only after "
    "`oc adm migrate storage --include=secrets --confirm` has rewritten the data."
)


def encryption_check(check_id: str, summary: str, **options: Any) -> Callable[[Judge], Judge]:
    """A check whose fixes may name the migration, which does not run on OpenShift 3."""

    def register(judge: Judge) -> Judge:
        def adapted(cluster: Cluster, run: Run) -> Results:
            for it in judge(cluster, run):
                by_hand = cluster.is_openshift and isinstance(it, Finding) and MIGRATE in it.fix
                yield replace(it, fix=BY_HAND) if by_hand and isinstance(it, Finding) else it

        return check(check_id, summary, **options)(adapted)

    return register


def require_kubespray(cluster: Cluster, run: Run) -> None:
    if not run.tasks_are_known:
        raise NotApplicable("only Kubespray writes the file from variables")


def changes_control_plane(cluster: Cluster, run: Run) -> bool:
    return run.operation.name in INSTALLING and run.encryption.changes_members


def data_at_risk(cluster: Cluster, run: Run) -> bool:
    """Whether this run could lose data, so that not knowing must stop it."""
    if not changes_control_plane(cluster, run):
        return False
    census, requested_by_host = cluster.etcd_scan, run.encryption.requested_by_host.values()
    return (
        any(member.pod and member.pod.config_path for member in cluster.installed)
        or (not cluster.installed and not cluster.is_first_install)
        or any(isinstance(requested, Unknown) or requested.enabled for requested in requested_by_host)
        or (isinstance(census, EtcdScan) and any(holding.key != IDENTITY for holding in census.groups))
    )


def may_hold_ciphertext(cluster: Cluster, run: Run) -> bool:
    """Tell whether etcd's database files, which are searched where there is no API server, leave that open."""
    searched = {traces.etcd_holds_ciphertext for traces in cluster.traces.values()}
    is_open = any(traces.has_unsearched_database for traces in cluster.traces.values())
    return True in searched or False not in searched or is_open


def unless_removing_a_node(cluster: Cluster, run: Run) -> Severity:
    """A fault that was there before must not keep a dead host in the cluster."""
    return Severity.WARNING if run.operation.name == "remove_node" else Severity.ERROR


def planned_members(cluster: Cluster, run: Run) -> Iterator[tuple[str, PlannedServer]]:
    for world in run.encryption.outcomes:
        yield from ((host, planned) for host, planned in world.items() if isinstance(planned, PlannedServer))


def requested_for(cluster: Cluster, run: Run, host: str) -> EncryptionVariables | None:
    requested = run.encryption.requested_by_host.get(host)
    return requested if isinstance(requested, EncryptionVariables) else None


def member_of(cluster: Cluster, run: Run, host: str) -> ControlPlaneHost:
    member = cluster.control_plane[host]
    return member if isinstance(member, ControlPlaneHost) else ControlPlaneHost(host)


def resources_of(holdings: Sequence[StoredGroup]) -> str:
    return listed([holding.resource for holding in holdings])


def stored_evidence(cluster: Cluster, run: Run, key: Key, holdings: Sequence[StoredGroup]) -> str:
    if counted := [holding for holding in holdings if holding.count]:
        return f"etcd holds {listed(counted)} " + ("as plaintext" if key == IDENTITY else f"under {key}")
    if isinstance(cluster.etcd_scan, EtcdScan):
        return f"the API servers write {resources_of(holdings)} with {key} until they restart"
    return f"etcd was not read, so {resources_of(holdings)} may be stored under {key}"


def loss_evidence(cluster: Cluster, run: Run, loss: Loss) -> list[str]:
    after = loss.planned.config or Config()
    readers = after.readers(loss.groups[0].resource)
    return [stored_evidence(cluster, run, loss.key, loss.groups), f"after this run, only {listed(readers)} can be read"]
