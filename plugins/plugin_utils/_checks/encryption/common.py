"""What the encryption checks share: when they apply, when doubt blocks, and some wording."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..._analysis.encryption.losses import Loss
from ..._base.errors import Unknown
from ..._base.text import listed
from ..._kube.encryption.config import IDENTITY, Config, Key
from ..._model.check import Finding, Judge, NotApplicable, Severity, check
from ..._model.control_plane import ControlPlaneHost
from ..._model.encryption import EncryptionVariables, PlannedServer
from ..._model.operation import INSTALLING
from ..._observe.etcd import EtcdScan, StoredGroup
from ...snapshot.snapshot import Snapshot

MIGRATE = "belay.k8s.migrate_encryption"
BY_HAND = (
    "Keep every provider and key that data is stored with, under its name, in the file on all masters and in "
    "openshift_encryption_config. Restart them one at a time with `master-restart api`. Drop a key only after "
    "`oc adm migrate storage --include=secrets --confirm` has rewritten the data."
)


def encryption_check(check_id: str, summary: str, **options: Any) -> Callable[[Judge], Judge]:
    """A check whose fixes may name the migration, which does not run on OpenShift 3."""

    def register(judge: Judge) -> Judge:
        def adapted(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
            for it in judge(snapshot):
                by_hand = snapshot.operation.installer == "openshift3" and isinstance(it, Finding) and MIGRATE in it.fix
                yield replace(it, fix=BY_HAND) if by_hand and isinstance(it, Finding) else it

        return check(check_id, summary, **options)(adapted)

    return register


def require_cluster(snapshot: Snapshot) -> None:
    if snapshot.is_first_install:
        raise NotApplicable("there is no cluster yet")


def require_kubespray(snapshot: Snapshot) -> None:
    if snapshot.operation.installer != "kubespray":
        raise NotApplicable("only Kubespray writes the file from variables")


def changes_control_plane(snapshot: Snapshot) -> bool:
    return snapshot.operation.name in INSTALLING and snapshot.outlook.changes_members


def data_at_risk(snapshot: Snapshot) -> bool:
    """Whether this run could lose data, so that not knowing must stop it."""
    if not changes_control_plane(snapshot):
        return False
    census, intents = snapshot.census, snapshot.outlook.intents.values()
    return (
        any(member.setup and member.setup.config_path for member in snapshot.installed)
        or (not snapshot.installed and not snapshot.is_first_install)
        or any(isinstance(intent, Unknown) or intent.enabled for intent in intents)
        or (isinstance(census, EtcdScan) and any(holding.key != IDENTITY for holding in census.holdings))
    )


def may_hold_ciphertext(snapshot: Snapshot) -> bool:
    """Tell whether etcd's database files, which are searched where there is no API server, leave that open."""
    searched = {traces.etcd_holds_ciphertext for traces in snapshot.traces.values()}
    is_open = any(traces.has_unsearched_database for traces in snapshot.traces.values())
    return True in searched or False not in searched or is_open


def unless_removing_a_node(snapshot: Snapshot) -> Severity:
    """A fault that was there before must not keep a dead host in the cluster."""
    return Severity.WARNING if snapshot.operation.name == "remove_node" else Severity.ERROR


def planned_members(snapshot: Snapshot) -> Iterator[tuple[str, PlannedServer]]:
    for world in snapshot.outlook.worlds:
        yield from ((host, planned) for host, planned in world.items() if isinstance(planned, PlannedServer))


def intent_of(snapshot: Snapshot, host: str) -> EncryptionVariables | None:
    intent = snapshot.outlook.intents.get(host)
    return intent if isinstance(intent, EncryptionVariables) else None


def member_of(snapshot: Snapshot, host: str) -> ControlPlaneHost:
    member = snapshot.members[host]
    return member if isinstance(member, ControlPlaneHost) else ControlPlaneHost(host)


def resources_of(holdings: Sequence[StoredGroup]) -> str:
    return listed([holding.resource for holding in holdings])


def stored_evidence(snapshot: Snapshot, key: Key, holdings: Sequence[StoredGroup]) -> str:
    if counted := [holding for holding in holdings if holding.count]:
        return f"etcd holds {listed(counted)} " + ("as plaintext" if key == IDENTITY else f"under {key}")
    if isinstance(snapshot.census, EtcdScan):
        return f"the API servers write {resources_of(holdings)} with {key} until they restart"
    return f"etcd was not read, so {resources_of(holdings)} may be stored under {key}"


def loss_evidence(snapshot: Snapshot, loss: Loss) -> list[str]:
    after = loss.planned.config or Config()
    readers = after.readers(loss.holdings[0].resource)
    return [stored_evidence(snapshot, loss.key, loss.holdings), f"after this run, only {listed(readers)} can be read"]
