"""A migration's backups, their removal, and where else old data and its keys still lie."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ..._ansible.credentials_file import CredentialsFile
from ..._base.errors import Refusal, Unknown
from ..._base.text import unique
from ..._installers.context import RunContext
from ..._kube.encryption.config import Config, Key
from ..._kube.encryption.keyring import Keyring
from ..._kube.endpoint import THIS_HOST
from ..._model.history import FinishedMigration, retired_keys
from ..._observe.key_search import DEFAULT_BACKUP_DIR, KeySearch
from ..._transport.fleet import Change, HostFailure, Request
from ..engine.backup import SNAPSHOT
from ..engine.change import control_plane_and_etcd
from ..engine.narration import Narrator
from .control_plane import ControlPlane
from .kms_plugins import KmsPlugins
from .records import Journal
from .texts import config_text

KUBESPRAY_BACKUP_PREFIX = "/var/backups"
# Folders and patterns. kubeadm copies etcd's data before an upgrade.
KUBEADM_BACKUPS = ("/etc/kubernetes/tmp", "kubeadm-backup-etcd*")
ALWAYS_LEFT = ("etcd's write-ahead log, until etcd reuses it", "any backup of etcd that you took before this migration")


def backup_folder(plane: ControlPlane, backup_dir: str, migration: str) -> str:
    folder = posixpath.normpath(backup_dir)
    manifests = posixpath.dirname(plane.installer.manifest_path(plane.best_host()))
    if not posixpath.isabs(folder) or folder == "/" or f"{folder}/".startswith(f"{manifests}/"):
        raise Refusal(f"belay_encryption_backup_dir is '{folder}', but must be an absolute path outside {manifests}.")
    return f"{folder}/{migration}"


def back_up(plane: ControlPlane, kms: KmsPlugins, journal: Journal, opens_everything: Config) -> str:
    """Save the members' files and etcd, and return where the snapshot is."""
    backup, path, copies = plane.backup(journal.backup_folder), journal.place.host_path, {}
    for host, pod in plane.pods.items():
        copies[host] = {
            "kube-apiserver.before.yaml": plane.installer.manifest_path(host),
            "encryption-config.before.yaml": pod.host_path or pod.config_path or path,
        }
        if pod.host_path not in (None, path):
            copies[host]["unused-config.before.yaml"] = path
    backup.save_files(journal.id, copies)
    holder = backup.snapshot_holder(plane.hosts)
    if holder is None:
        holder = plane.best_host()
        if opens_everything.entries:
            text = config_text(kms.config_on(holder, opens_everything), plane.keyring)
            backup.save_text(holder, "encryption-config.yaml", text)
        backup.save_etcd(holder, plane.etcd_stores())
    return f"{holder}:{backup.folder}/{SNAPSHOT}"


def purge(plane: ControlPlane, history: Sequence[FinishedMigration], revisions: Sequence[int]) -> list[str]:
    """Remove the backups and etcd's old revisions. Return the etcd members that could not be defragmented."""
    for entry in history:
        plane.backup(entry.backup_folder).remove(plane.hosts)
    host, skipped = plane.best_host(), []
    for etcd, revision in zip(plane.etcd_stores(), revisions):
        plane.fleet.call(host, Change("etcd_compact", etcd=etcd, revision=revision), plane.timeout + SLOW_SECONDS)
        skipped += plane.fleet.call(host, Change("etcd_defragment", etcd=etcd), plane.timeout + 3 * SLOW_SECONDS)
    return skipped


@dataclass
class OldCopies:
    found: list[str] = field(default_factory=list)
    # Each with the reason.
    not_searched: list[str] = field(default_factory=list)
    # Those of `found` that are backups of etcd, as host and path.
    of_etcd: list[tuple[str, str]] = field(default_factory=list)
    # The folders of migrations. Only one member's has a snapshot.
    of_migrations: list[str] = field(default_factory=list)

    def show(self, narrator: Narrator, retired: Sequence[Key], can_purge: bool) -> None:
        heading = "Earlier data is still in:"
        if retired:
            heading = f"The old {' and '.join(map(str, retired))} still opens, or lies in:"
        free_pages = ["etcd's free pages, until it is defragmented"] if can_purge else []
        narrator.items(heading, [*self.found, *free_pages, *ALWAYS_LEFT])
        if self.not_searched:
            narrator.items("There may be more where the run could not look:", self.not_searched)
        if can_purge:
            narrator.say(
                "If a key has leaked, run the same command again with -e belay_encryption_purge=true, "
                "and replace the Secrets themselves."
            )


def _installer_places(context: RunContext, host: str, copies: OldCopies) -> list[tuple[str, str]]:
    places = [KUBEADM_BACKUPS, (KUBESPRAY_BACKUP_PREFIX, "etcd-*")]
    places.append((context.installer.etcd_data_dir(host), "belay-before-*"))  # What a restore has moved aside.
    for place in context.installer.etcd_snapshot_places(host):
        if isinstance(place, Unknown):
            copies.not_searched.append(f"{host}: {place.reason}")
        else:
            places.append(place)
    return unique(places)


def _etcd_elsewhere(plane: ControlPlane) -> list[str]:
    """Return etcd's endpoints that are at no member's address."""
    pods = plane.pods.values()
    own = {*THIS_HOST, *plane.hosts, *(pod.flags.get("advertise-address") for pod in pods)}
    endpoints = unique(url for pod in pods for store in pod.etcd_stores() for url in store["endpoints"])
    return [url for url in endpoints if urlsplit(url if "//" in url else f"//{url}").hostname not in own]


def _other_backups(context: RunContext, plane: ControlPlane, hosts: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield the folders in which any of our playbooks has left a snapshot."""

    def find(folders: Mapping[str, Sequence[str]], pattern: str) -> dict[str, list[str]]:
        requests = {
            host: [Request("find_files", folder=folder, pattern=pattern) for folder in own]
            for host, own in folders.items()
        }
        replies = context.fleet.ask(requests, plane.timeout).items()
        return {host: [path for reply in own if isinstance(reply, list) for path in reply] for host, own in replies}

    given = [context.settings[name] for name in ("belay_backup_dir", "belay_encryption_backup_dir")]
    roots = unique(map(posixpath.normpath, [DEFAULT_BACKUP_DIR, *given]))
    for host, snapshots in find(find(dict.fromkeys(hosts, roots), "*"), SNAPSHOT).items():
        yield from ((host, posixpath.dirname(snapshot)) for snapshot in snapshots)


def _find_backups(
    context: RunContext, plane: ControlPlane, history: Sequence[FinishedMigration], copies: OldCopies
) -> None:
    ours = [posixpath.split(entry.backup_folder) for entry in history if not entry.purged]
    hosts = control_plane_and_etcd(context)
    places = {host: [*ours, *_installer_places(context, host, copies)] for host in hosts}
    requests = {
        host: [Request("find_files", folder=folder, pattern=pattern) for folder, pattern in places[host]]
        for host in hosts
    }
    for host, replies in context.fleet.ask(requests, plane.timeout).items():
        for reply in replies:
            if isinstance(reply, HostFailure):
                copies.not_searched.append(str(reply))
            else:
                copies.of_etcd += [(host, path) for path in reply]
    copies.of_etcd = unique([*copies.of_etcd, *_other_backups(context, plane, hosts)])
    copies.found += [f"{host}:{path}" for host, path in copies.of_etcd]
    copies.not_searched += [f"{host}: it is in belay_lost_hosts" for host in context.lost]
    if not context.run.group("etcd") and (endpoints := _etcd_elsewhere(plane)):
        copies.not_searched.append(f"the hosts of {', '.join(endpoints)}: the inventory has no group etcd")


def _find_key_files(context: RunContext, plane: ControlPlane, retired: Collection[str], copies: OldCopies) -> None:
    """Add the files with a retired key that are not ours. They stay, since the operator's playbooks may write them."""
    search = KeySearch(plane.keyring)
    search.on_hosts(context.fleet, plane.members, [], DEFAULT_BACKUP_DIR, plane.timeout)
    for place in unique(place for fingerprint in retired for place in search.places.get(fingerprint, ())):
        if posixpath.dirname(place) not in copies.found:
            copies.found.append(f"{place}, which no API server reads any more; remove it yourself")
    copies.not_searched += search.not_searched


def find_old_copies(context: RunContext, plane: ControlPlane, history: Sequence[FinishedMigration]) -> OldCopies:
    """Look on the control-plane and etcd hosts."""
    copies = OldCopies(of_migrations=[entry.backup_folder for entry in history])
    _find_backups(context, plane, history, copies)
    _find_key_files(context, plane, retired_keys(history), copies)
    return replace(copies, found=unique(copies.found), not_searched=unique(copies.not_searched))


def unused_credentials(credentials: CredentialsFile, keyring: Keyring, retired: Sequence[Key]) -> list[str]:
    """Return Kubespray's files with a retired key. They stay as they are where Kubespray no longer writes the file."""
    search = KeySearch(keyring)
    search.beside(credentials)
    places = unique(place for key in retired for place in search.places.get(key.fingerprint, ()))
    return [f"{place}, which Kubespray no longer uses; remove it yourself" for place in places]
