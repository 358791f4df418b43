"""The etcd snapshot and the files from before a migration, and their removal."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator, Sequence

from ....module_utils.etcd_admin import SLOW_SECONDS
from ....module_utils.paths import BACKUP_MARK
from ...encryption.config import Config, Key
from ...fleet import Change, Request
from ...snapshot.model import HostFile
from .control_plane import ControlPlane
from .records import FORMAT, Finished, Journal
from .texts import config_text

SNAPSHOT = "etcd.db"
# Where Kubespray and kubeadm leave copies of etcd.
INSTALLER_BACKUPS = (("/var/backups", "etcd-*"), ("/etc/kubernetes/tmp", "kubeadm-backup-etcd-*"))


def _find(plane: ControlPlane, places: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    requests = [Request("find_files", folder=folder, pattern=pattern) for folder, pattern in places]
    for host, replies in plane.fleet.ask(dict.fromkeys(plane.seen, requests), plane.timeout).items():
        yield from ((host, path) for reply in replies if isinstance(reply, list) for path in reply)


def back_up(plane: ControlPlane, journal: Journal, opens_everything: Config) -> str:
    """Returns where the snapshot is. Nothing that an earlier attempt saved is overwritten."""
    folder, place = journal.backup_folder, journal.place
    texts = {BACKUP_MARK: json.dumps({"format": FORMAT, "id": journal.id})}
    copies = {
        host: {
            "kube-apiserver.before.yaml": plane.installer.manifest_path(host),
            "encryption-config.before.yaml": seen.setup.host_path or seen.setup.config_path or place.host_path,
            **(
                {"unused-config.before.yaml": place.host_path}
                if seen.setup.host_path not in (None, place.host_path)
                else {}
            ),
        }
        for host, seen in plane.seen.items()
    }
    plane.fleet.call_all(
        {host: Change("back_up", folder=folder, copies=copies[host], texts=texts) for host in copies}, plane.timeout
    )
    holder = next((host for host, _path in _find(plane, [(folder, SNAPSHOT)])), None)
    if holder is None:
        holder = plane.best_host()
        if opens_everything.entries:
            texts = {"encryption-config.yaml": config_text(opens_everything, plane.keyring)}
            plane.fleet.call(holder, Change("back_up", folder=folder, copies={}, texts=texts), plane.timeout)
        # The main one last, since its presence means that the backup is whole.
        for number, etcd in reversed(list(enumerate(plane.seen[holder].setup.etcd_stores()))):
            name = f"etcd-{number}.db" if number else SNAPSHOT
            plane.fleet.call(
                holder, Change("etcd_snapshot", etcd=etcd, path=f"{folder}/{name}"), plane.timeout + SLOW_SECONDS
            )
    return f"{holder}:{folder}/{SNAPSHOT}"


def abandoned_files(plane: ControlPlane, retired: Sequence[Key]) -> list[str]:
    """Those that a flag named before it moved. They stay, since the operator's own playbooks may write them."""
    old = {key.fingerprint for key in retired}
    return [
        f"{member.name}:{path}, which no API server reads any more; remove it yourself"
        for member in plane.members
        for path, file in member.files.items()
        if isinstance(file, HostFile) and file is not member.active_file
        if old & {key.fingerprint for key in file.config.config.keys}
    ]


def copies_of_old_data(plane: ControlPlane, history: Sequence[Finished]) -> list[str]:
    places = [posixpath.split(entry.backup_folder) for entry in history if not entry.purged]
    return [f"{host}:{path}" for host, path in _find(plane, [*places, *INSTALLER_BACKUPS])]


def purge(plane: ControlPlane, history: Sequence[Finished], revisions: Sequence[int]) -> list[str]:
    """Returns the etcd members that could not be defragmented."""
    for entry in history:
        plane.fleet.call_all(
            {host: Change("remove_backup", folder=entry.backup_folder) for host in plane.seen}, plane.timeout
        )
    host, skipped = plane.best_host(), []
    for etcd, revision in zip(plane.seen[host].setup.etcd_stores(), revisions):
        plane.fleet.call(host, Change("etcd_compact", etcd=etcd, revision=revision), plane.timeout + SLOW_SECONDS)
        skipped += plane.fleet.call(host, Change("etcd_defragment", etcd=etcd), plane.timeout + 3 * SLOW_SECONDS)
    return skipped
