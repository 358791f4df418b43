"""The etcd snapshot and the files from before a migration, and their removal."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Sequence

from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ....module_utils._portable.paths import BACKUP_MARK
from ..._base.errors import Refusal
from ..._kube.encryption.config import Config
from ..._model.history import FinishedMigration
from ..._transport.fleet import Change, Request
from .control_plane import ControlPlane
from .records import FORMAT, Journal
from .texts import config_text

SNAPSHOT = "etcd.db"


def snapshot_holder(plane: ControlPlane, journal: Journal) -> str | None:
    """Return the member that has this migration's snapshot, if one was taken."""
    request = Request("find_files", folder=journal.backup_folder, pattern=SNAPSHOT)
    replies = plane.fleet.ask({host: [request] for host in plane.seen}, plane.timeout)
    return next((host for host, (found,) in replies.items() if isinstance(found, list) and found), None)


def backup_folder(plane: ControlPlane, backup_dir: str, migration: str) -> str:
    folder = posixpath.normpath(backup_dir)
    manifests = posixpath.dirname(plane.installer.manifest_path(plane.best_host()))
    if not posixpath.isabs(folder) or folder == "/" or f"{folder}/".startswith(f"{manifests}/"):
        raise Refusal(f"belay_encryption_backup_dir is '{folder}', but must be an absolute path outside {manifests}.")
    return f"{folder}/{migration}"


def back_up(plane: ControlPlane, journal: Journal, opens_everything: Config) -> str:
    """Returns where the snapshot is. Nothing that an earlier attempt saved is overwritten."""
    folder, place = journal.backup_folder, journal.place
    texts = {BACKUP_MARK: json.dumps({"format": FORMAT, "id": journal.id})}
    copies = {
        host: {
            "kube-apiserver.before.yaml": plane.installer.manifest_path(host),
            "encryption-config.before.yaml": seen.pod.host_path or seen.pod.config_path or place.host_path,
            **(
                {"unused-config.before.yaml": place.host_path}
                if seen.pod.host_path not in (None, place.host_path)
                else {}
            ),
        }
        for host, seen in plane.seen.items()
    }
    plane.fleet.call_all(
        {host: Change("back_up", folder=folder, copies=copies[host], texts=texts) for host in copies}, plane.timeout
    )
    holder = snapshot_holder(plane, journal)
    if holder is None:
        holder = plane.best_host()
        if opens_everything.entries:
            texts = {"encryption-config.yaml": config_text(opens_everything, plane.keyring)}
            plane.fleet.call(holder, Change("back_up", folder=folder, copies={}, texts=texts), plane.timeout)
        # The main one last, since its presence means that the backup is whole.
        for number, etcd in reversed(list(enumerate(plane.seen[holder].pod.etcd_stores()))):
            name = f"etcd-{number}.db" if number else SNAPSHOT
            plane.fleet.call(
                holder, Change("etcd_snapshot", etcd=etcd, path=f"{folder}/{name}"), plane.timeout + SLOW_SECONDS
            )
    return f"{holder}:{folder}/{SNAPSHOT}"


def purge(plane: ControlPlane, history: Sequence[FinishedMigration], revisions: Sequence[int]) -> list[str]:
    """Returns the etcd members that could not be defragmented."""
    for entry in history:
        plane.fleet.call_all(
            {host: Change("remove_backup", folder=entry.backup_folder) for host in plane.seen}, plane.timeout
        )
    host, skipped = plane.best_host(), []
    for etcd, revision in zip(plane.seen[host].pod.etcd_stores(), revisions):
        plane.fleet.call(host, Change("etcd_compact", etcd=etcd, revision=revision), plane.timeout + SLOW_SECONDS)
        skipped += plane.fleet.call(host, Change("etcd_defragment", etcd=etcd), plane.timeout + 3 * SLOW_SECONDS)
    return skipped
