"""Data in etcd that cannot be read, now or after the run."""

from __future__ import annotations

from collections.abc import Sequence

from ..._analysis.encryption.losses import Cause, Loss, at_stake, losses, present_configs
from ..._base.text import listed, unique
from ..._kube.encryption.config import IDENTITY, NO_KNOWN_KEY, Config, Key
from ..._model.check import PREFLIGHT, Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.etcd import EtcdScan, FoundKeys
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import (
    MIGRATE,
    data_at_risk,
    encryption_check,
    loss_check,
    planned_members,
    resources_of,
    stored_evidence,
    unless_removing_a_node,
)

KEYS_NAMED = 3
_WHAT_HAPPENS = {
    Cause.RENAMED: "rename {}",
    Cause.REPLACED: "give another key the name of {}",
    Cause.DROPPED: "drop {}",
    Cause.PROVIDER: "drop {}",
}


def _readers_after(loss: Loss) -> Sequence[Key]:
    return (loss.planned.config or Config()).readers(loss.groups[0].resource)


def _unused_keys(cluster: Cluster, run: Run) -> Results:
    if not isinstance(cluster.etcd_scan, EtcdScan):
        return
    in_use = {group.key for group in cluster.etcd_scan.groups}
    in_use |= {loss.key for loss in losses(cluster, run, *Cause)}
    configs = present_configs(cluster, run)
    for host, planned in planned_members(run):
        if planned.written and planned.config is not None and host in configs:
            kept = {key.fingerprint for key in planned.config.keys} | {key.fingerprint for key in in_use}
            unused = [key for key in configs[host].keys if key != IDENTITY and key not in in_use]
            if dropped := [str(key) for key in unused if key.provider == "kms" or key.fingerprint not in kept]:
                more = f" and {len(dropped) - KEYS_NAMED:,} more keys" if len(dropped) > KEYS_NAMED else ""
                yield Finding(
                    Severity.WARNING,
                    host,
                    f"This run would drop {', '.join(dropped[:KEYS_NAMED])}{more} without a backup. No present value "
                    f"needs {'it' if len(dropped) == 1 else 'them'}, but older etcd backups may.",
                    ["the installer writes the file anew"],
                    f"Copy {planned.pod.host_path} to where the etcd backups are, or run {MIGRATE}, which keeps one.",
                )


def _keys_removed(cluster: Cluster, run: Run) -> Results:
    configs, removed = present_configs(cluster, run), run.operation.removed
    if not removed:
        return
    for group in at_stake(cluster, run):
        holders = [host for host, config in configs.items() if config.opens(group.resource, group.key)]
        if group.key != IDENTITY and set(holders) <= set(removed):
            for host in holders:
                yield Finding(
                    Severity.ERROR,
                    host,
                    f"This run removes the only hosts that hold {group.key}.",
                    [stored_evidence(cluster, group.key, [group])],
                    f"Run {MIGRATE} first: it gives every member the keys that the data needs.",
                )


@loss_check("encryption.key_loss", "The run keeps every key that the data needs, under its name.", stages=PREFLIGHT)
def key_loss(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    races = len(run.encryption.outcomes) > 1
    # On Kubespray, a change of provider is for encryption.provider_change.
    causes = [cause for cause in _WHAT_HAPPENS if cause is not Cause.PROVIDER or not run.tasks_are_known]
    fix = f"Run {MIGRATE} first: it moves all data to one key, in the file that the installer keeps."
    if not cluster.installed:
        fix = f"If the cluster is given up, reset its hosts and etcd. If not, put the static pods back. {fix}"
    for loss in losses(cluster, run, *causes):
        message = (
            f"This run {'may' if races else 'would'} {_WHAT_HAPPENS[loss.cause].format(loss.key)} without an error, "
            f"and {resources_of(loss.groups)} would be unreadable after the next API server restart."
        )
        evidence = [
            stored_evidence(cluster, loss.key, loss.groups),
            f"after this run, only {listed(_readers_after(loss))} can be read",
        ]
        if races:
            evidence.append("the hosts hold different keys, and any one of them may be copied to all")
        yield Finding(Severity.ERROR, loss.host, message, evidence, fix)
    yield from _unused_keys(cluster, run)
    yield from _keys_removed(cluster, run)


def _keys_may_be_only_in_memory(cluster: Cluster, run: Run) -> bool:
    return data_at_risk(cluster, run) and any(
        member.pod and member.pod.config_path and (member.active_file is None or member.has_loaded_its_file() is False)
        for member in cluster.installed
    )


def _missing_key(cluster: Cluster, loss: Loss) -> tuple[str, str]:
    """Return the cause and the fix for values that no member's file opens."""
    key, found = loss.key, cluster.found_keys
    if not isinstance(found, FoundKeys):  # The data is unreadable whether or not the search worked.
        found = FoundKeys()
    names = {group.resource for group in loss.groups}
    # A colon in a key's name ends the prefix early for a count that does not know the name.
    keys = unique(own.key for own in found.groups if own.resource in names and own.key.prefix.startswith(key.prefix))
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


def _cause_and_fix(cluster: Cluster, loss: Loss) -> tuple[str, str]:
    key, rescue = loss.key, f"Run {MIGRATE}: it gives every member the keys that the data needs."
    readers = _readers_after(loss)
    if key.fingerprint == NO_KNOWN_KEY:
        return _missing_key(cluster, loss)
    if key == IDENTITY:
        fix = "Add this as the last provider, on every member:\n  - identity: {}"
        return "the configuration has no identity provider", fix
    if key.provider == "kms":
        fix = "Add the provider again, with the same name, on every member."
        return "the configuration lacks this KMS provider", fix
    if key in readers:
        return "an earlier aescbc key has the same name, and garbles about one value in 255", rescue
    if renamed := [reader for reader in readers if reader.fingerprint == key.fingerprint]:
        return f"the file has that key, but as {renamed[0]}", rescue
    holders = [
        member.name
        for member in cluster.installed
        if any(own.fingerprint == key.fingerprint for config in member.configs() for own in config.keys)
    ]
    if loss.host in holders:
        return "the file has that key, but not for these resources", rescue
    return f"only {listed(holders) or 'the controller'} can supply that key", rescue


@encryption_check(
    "encryption.unreadable",
    "The keys on each control-plane host can decrypt all that etcd holds.",
    needs=[Part.PREDICTED_ENCRYPTION, Part.ETCD_SCAN],
    uses=[Part.KEYS_IN_BACKUPS],
    blocks_when_unknown=_keys_may_be_only_in_memory,
)
def unreadable(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    for loss in losses(cluster, run, Cause.ALREADY):
        if groups := [group for group in loss.groups if group.count]:
            cause, fix = _cause_and_fix(cluster, loss)
            yield Finding(
                unless_removing_a_node(run),
                loss.host,
                f"With the files on disk, the API server cannot read some {resources_of(groups)}, "
                "and will not work after its next restart.",
                [stored_evidence(cluster, loss.key, groups), cause, f"for example {groups[0].examples[0]}"],
                fix,
            )
