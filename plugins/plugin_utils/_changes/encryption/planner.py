"""From what is observed to the one next safe step. It remembers nothing, so resuming is running again.

`next_step` has the steps in their order, each with the invariant that it keeps.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..._base.errors import Refusal
from ..._kube.encryption.config import IDENTITY, NO_KNOWN_KEY, Config, Entry
from ..._kube.encryption.sharing import with_providers_once
from .model import (
    AwaitKeyId,
    Compact,
    Count,
    Load,
    MemberState,
    MigrationState,
    Purpose,
    RecordInKubeadm,
    Rescue,
    Rewrite,
    Step,
    Target,
    Write,
)
from .situation import Situation


def _refuse_the_unsafe(situation: Situation) -> None:
    for pattern, groups in situation.stored.items():
        for group in groups:
            if group.key.fingerprint == NO_KNOWN_KEY:
                raise Refusal(
                    f"No key on the hosts or the controller opens {group} stored under {group.key}, such as "
                    f"{', '.join(group.examples)}. Restart no API server: a running one may hold the only copy. Add "
                    "the key from a backup to one member's file, and run again. If an earlier migration kept its "
                    "backups in a folder of your own, set belay_encryption_backup_dir to it. "
                    "If the key is in a file that the API server's flag no longer names, set belay_encryption_path."
                )
            for other in groups:
                if group.key.clashes_with(other.key):
                    # After a restore of etcd, one of the two keys may be only in a backup.
                    served = [
                        group
                        for group in (group, other)
                        if any(group.key in config.keys for config in situation.configs)
                    ]
                    smaller = min(served or (group, other), key=lambda group: group.count)
                    raise Refusal(
                        f"etcd holds {group} under {group.key} and {other} under {other.key}. No file can safely "
                        "hold two aescbc keys of one name. Export the smaller set that a member can read, through "
                        f"that member (such as {', '.join(smaller.examples)}; "
                        "belay.k8s.encryption_config_info shows the rest), delete it there, and run again."
                    )
        for member in situation.members:
            writer = member.config.writer(pattern) if member.config else IDENTITY
            if member.config and member.loaded and member.ready and writer not in situation.in_use(pattern):
                raise Refusal(
                    f"{member.name} writes with {writer}, and others use another aescbc key of that name. Nothing is "
                    f"stored under it yet. Stop the API server of {member.name}, so that "
                    "this stays true, and run again."
                )


def _make_readable(situation: Situation) -> Step | None:
    # Those that are down come first, so that none that works is restarted while another does not.
    for member in sorted(situation.members, key=lambda member: (member.ready, member.loaded)):
        reads_all = member.reaches_plugins and situation.opens(member.config, situation.needed)
        if not reads_all or not (member.loaded or situation.is_safe_to_load(member)):
            config = situation.everything(functools.partial(situation.present_writer, member))
            return (
                Write(member.name, Purpose.READ, config)
                if config.entries
                else Write(member.name, Purpose.RETIRE, config, False)
            )
        if not (member.loaded and member.ready):
            return Load(member.name)
    return None


def _retire(situation: Situation) -> Step | None:
    target, goal = situation.target, situation.goal
    for member in situation.members:
        if goal == target and not (target.is_met_by(member.config) and member.tidy and not member.marked):
            return Write(member.name, Purpose.RETIRE, target.config, marked=False)
        if goal != target and member.config and any(map(target.key.clashes_with, member.config.keys)):
            # The name is free now, and the same restart can teach it to the new key.
            entry = Entry(target.resources, (goal.key, target.key, IDENTITY))
            return Write(member.name, Purpose.RETIRE, Config((entry,)))
    return None


def next_step(observed: MigrationState, target: Target) -> Step | None:
    """Return the next step, or None when the target is reached. Raises Refusal where no step is safe."""
    situation = Situation(observed, target)
    # 1. Refuse what no file can serve. Invariant: every stored value opens with a known key, and no two keys clash.
    _refuse_the_unsafe(situation)
    #    What only a running server can still read is stored again, before any restart.
    if lost := tuple(group for group in observed.groups if group.has_lost_its_key):
        return Rescue(lost)
    # 2. Every member learns all keys in use and the new one, and loads each file that it is given before the next
    #    member gets one. Invariant: every member reads whatever any member writes.
    if step := _make_readable(situation):
        return step
    # 3. kubeadm's configuration gets the flag. Invariant: no upgrade can drop the flag once anything is encrypted.
    if target.resources and not observed.recorded:
        return RecordInKubeadm()
    # 4. Every member writes with the new key. Invariant: none does so before all are proven to read it.
    for member in observed.members:
        if not situation.writes_goal(member.config):
            return Write(member.name, Purpose.WRITE, situation.everything(situation.goal.config.writer))
    #    A server takes up a new key in its KMS by itself, up to a minute later.
    if observed.key_id and not observed.key_id_adopted:
        return AwaitKeyId(observed.key_id)
    needs_rewrite, is_proof = situation.needs_rewrite(), observed.counted_under == situation.goal.key
    # 5. Objects are stored again. Invariant: all members write with the new key, so no old value can come back.
    if needs_rewrite and (is_proof or not observed.rewritten):
        return Rewrite(needs_rewrite)
    # 6. etcd is counted. Invariant: only a count made after the last change of a writer is proof.
    if not is_proof:
        return Count(situation.goal.key)
    # 7. etcd is compacted, and then the old keys go. Invariant: no revision in etcd needs a key that is dropped.
    if step := _retire(situation):
        return step if observed.compacted else Compact()
    if observed.owes_compaction and not observed.compacted:  # It is the operator who drops a key in a KMS.
        return Compact()
    # 8. After decryption, kubeadm's configuration loses the flag. Invariant: it stays while any value needs a key.
    return None if observed.recorded else RecordInKubeadm()


def expected_after(observed: MigrationState, step: Step) -> MigrationState:
    """Return the state after a step that succeeds. A count's groups are for the caller to fill in."""

    def with_member(host: str, **changes: Any) -> tuple[MemberState, ...]:
        return tuple(replace(member, **changes) if member.name == host else member for member in observed.members)

    if isinstance(step, Write):
        # As it is written, a file may give a resource more readers, and later files keep them.
        config = with_providers_once(step.config)
        members = with_member(
            step.host, config=config, marked=step.marked, tidy=True, reaches_plugins=True, loaded=False
        )
        if step.purpose is Purpose.RETIRE:
            return replace(observed, members=members)
        return replace(observed, members=members, counted_under=None, compacted=False, rewritten=False)
    if isinstance(step, Load):
        return replace(observed, members=with_member(step.host, loaded=True, ready=True))
    if isinstance(step, Count):
        return replace(observed, counted_under=step.under, compacted=False)
    if isinstance(step, Rewrite):
        return replace(observed, counted_under=None, rewritten=True, owes_compaction=bool(observed.key_id))
    if isinstance(step, Rescue):
        groups = tuple(replace(group, closed_on=(), key_id=observed.key_id) for group in step.lost)
        groups += tuple(group for group in observed.groups if group not in step.lost)
        return replace(observed, groups=groups, counted_under=None, owes_compaction=bool(observed.key_id))
    if isinstance(step, AwaitKeyId):
        return replace(observed, key_id_adopted=True, counted_under=None, rewritten=False)
    return replace(observed, compacted=True) if isinstance(step, Compact) else replace(observed, recorded=True)


def with_key_id(observed: MigrationState, key_id: str) -> MigrationState:
    """Return the state once the KMS is seen to wrap with this key. It may take a new one at any time."""
    return observed if key_id == observed.key_id else replace(observed, key_id=key_id, key_id_adopted=False)


def forecast(observed: MigrationState, target: Target) -> Iterator[Step]:
    """Yield the steps from here, if every one succeeds."""
    while step := next_step(observed, target):
        yield step
        if isinstance(step, Count):
            situation = Situation(observed, target)
            needs_rewrite, writer = situation.needs_rewrite(), situation.goal.config.writer
            moved = tuple(
                replace(group, key=writer(group.resource), key_id=observed.key_id) if group in needs_rewrite else group
                for group in observed.groups
            )
            observed = replace(observed, groups=moved)
        observed = expected_after(observed, step)
