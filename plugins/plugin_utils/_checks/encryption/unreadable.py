from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.encryption.losses import Cause, Loss, losses
from ..._base.text import listed, unique
from ..._kube.encryption.config import IDENTITY, NO_KNOWN_KEY, Config
from ..._model.check import require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.etcd import FoundKeys
from ..._model.finding import Finding
from ..._model.run import Run
from .common import (
    MIGRATE,
    data_at_risk,
    encryption_check,
    member_of,
    resources_of,
    stored_evidence,
    unless_removing_a_node,
)


def _keys_may_be_only_in_memory(cluster: Cluster, run: Run) -> bool:
    return data_at_risk(cluster, run) and any(
        member.pod and member.pod.config_path and (member.active_file is None or member.has_loaded_its_file() is False)
        for member in cluster.installed
    )


def _missing_key(cluster: Cluster, run: Run, loss: Loss) -> tuple[str, str]:
    """Return the cause and the fix for values that no member's file opens."""
    key = loss.key
    found = cluster.found_keys
    if not isinstance(found, FoundKeys):  # The data is unreadable whether or not the search worked.
        found = FoundKeys()
    resources = {holding.resource for holding in loss.groups}
    # A colon in a key's name ends the prefix early for a count that does not know the name.
    keys = unique(h.key for h in found.groups if h.resource in resources and h.key.prefix.startswith(key.prefix))
    causes = [
        f"{opener} opens them, and lies in {listed(found.places[opener.fingerprint])}"
        for opener in keys
        if opener.fingerprint in found.places
    ]
    if causes and len(causes) == len(keys):
        fix = f"Run {MIGRATE}: it reads the data with that key, moves it to the present one, and drops it again."
        return "; ".join(causes), fix
    causes.append(f"no key on the hosts or the controller opens {'the rest' if causes else 'them'}")
    if found.not_searched:
        causes.append(f"these could not be searched: {listed(found.not_searched)}")
    fix = f"Add that key, from a backup, to the encryption configuration of one member, and run {MIGRATE}."
    if any(member.server.ready for member in cluster.installed):
        fix = (
            "Do not restart any API server: the running ones may hold the only copy of the key. "
            f"{fix} If there is no backup, export the objects while they can be read."
        )
    return "; ".join(causes), fix


def _cause_and_fix(cluster: Cluster, run: Run, loss: Loss) -> tuple[str, str]:
    key, rescue = loss.key, f"Run {MIGRATE}: it gives every member the keys that the data needs."
    readers = (loss.planned.config or Config()).readers(loss.groups[0].resource)
    if key.fingerprint == NO_KNOWN_KEY:
        return _missing_key(cluster, run, loss)
    if key == IDENTITY:
        return (
            "the configuration has no identity provider",
            "Add this as the last provider, on every member:\n  - identity: {}",
        )
    if key.provider == "kms":
        return (
            "the configuration lacks this KMS provider",
            "Add the provider again, with the same name, on every member.",
        )
    if key in readers:
        return "an earlier aescbc key has the same name, and garbles about one value in 255", rescue
    if renamed := [reader for reader in readers if reader.fingerprint == key.fingerprint]:
        return f"the file has that key, but as {renamed[0]}", rescue
    holders = [
        m.name for m in cluster.installed if any(k.fingerprint == key.fingerprint for c in m.configs() for k in c.keys)
    ]
    if member_of(cluster, run, loss.host).name in holders:
        return "the file has that key, but not for these resources", rescue
    return f"only {listed(holders) or 'the controller'} can supply that key", rescue


@encryption_check(
    "encryption.unreadable",
    "The keys on each member's disk open what etcd holds.",
    needs=[Part.PREDICTED_ENCRYPTION, Part.ETCD_SCAN],
    uses=[Part.KEYS_IN_BACKUPS],
    blocks_when_unknown=_keys_may_be_only_in_memory,
)
def unreadable(cluster: Cluster, run: Run) -> Iterator[Finding]:
    require_cluster(cluster)
    for loss in losses(cluster, run, Cause.ALREADY):
        if holdings := [holding for holding in loss.groups if holding.count]:
            cause, fix = _cause_and_fix(cluster, run, loss)
            yield Finding(
                unless_removing_a_node(cluster, run),
                loss.host,
                f"With the files on disk, the API server cannot read some {resources_of(holdings)}, "
                "and will not work after its next restart.",
                [stored_evidence(cluster, run, loss.key, holdings), cause, f"for example {holdings[0].examples[0]}"],
                fix,
            )
