"""Looks for keys outside the members' own files: in backups, in the migration's records and in stray copies."""

from __future__ import annotations

import base64
import contextlib
import json
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._portable.paths import JOURNAL, LAST_WRITE
from .._ansible.credentials_file import CredentialsFile
from .._base.errors import Unknown
from .._base.text import unique
from .._kube import go_yaml
from .._kube.encryption.config import NO_KNOWN_KEY, Config, Entry, Key
from .._kube.encryption.keyring import Keyring
from .._kube.encryption.reader import read_config
from .._model.cluster import Cluster
from .._model.control_plane import ControlPlaneHost, merged_history
from .._model.etcd import EtcdScan, FoundKeys
from .._model.history import FinishedMigration
from .._model.layout import Layout
from .._transport.fleet import Fleet, HostFailure, Request
from .etcd import sample_etcd

DEFAULT_BACKUP_DIR = "/var/lib/belay/backups"


@dataclass
class KeySearch:
    """Every key that is found goes into the keyring, so that a count of etcd tries it."""

    keyring: Keyring
    # By fingerprint: `host:path`, or a path on the controller.
    places: dict[str, list[str]] = field(default_factory=dict)
    # Each with the reason.
    not_searched: list[str] = field(default_factory=list)
    _named_keys: list[Key] = field(default_factory=list)

    def as_config(self) -> Config:
        """Return all the keys that were found with a name, for a count to know those names, and KMS providers."""
        return Config((Entry((), tuple(unique(self._named_keys))),))

    def on_hosts(
        self,
        fleet: Fleet,
        members: Sequence[ControlPlaneHost],
        history: Sequence[FinishedMigration],
        backup_dir: str,
        timeout: float,
    ) -> None:
        earlier_dirs = [posixpath.dirname(entry.backup_folder) for entry in history if entry.backup_folder]
        backup_dirs = [DEFAULT_BACKUP_DIR, backup_dir, *earlier_dirs]
        folders = {
            member.name: unique(map(posixpath.normpath, [*backup_dirs, *map(posixpath.dirname, member.files)]))
            for member in members
        }
        records = [Request("read_file", path=JOURNAL), Request("read_file", path=LAST_WRITE)]
        requests = {
            host: [*records, *(Request("encryption_files_in", folder=folder) for folder in folders[host])]
            for host in folders
        }
        for host, replies in fleet.ask(requests, timeout).items():
            for path, reply in zip([JOURNAL, LAST_WRITE, *folders[host]], replies):
                if isinstance(reply, HostFailure):
                    self.not_searched = unique([*self.not_searched, str(reply)])
                elif reply and path in (JOURNAL, LAST_WRITE):
                    self._add_record(f"{host}:{path}", reply)
                elif reply:
                    for name, content in reply.items():
                        self._add_file(f"{host}:{name}", content)

    def beside(self, credentials: CredentialsFile) -> None:
        copies = [*credentials.backups(), *credentials.scratch_files(), *credentials.possible_scratch_files()]
        for path in [credentials.path, *copies]:
            secret = credentials.key_in(path)
            if isinstance(secret, Unknown):
                self.not_searched.append(f"{path}: {secret.reason}")
            elif secret:
                self.places.setdefault(self.keyring.add(secret), []).append(str(path))

    def _add(self, place: str, keys: Iterable[Key]) -> None:
        for key in keys:
            if key.is_kms:
                self._named_keys.append(key)
            elif key.fingerprint not in ("", NO_KNOWN_KEY):
                self._named_keys.append(key)
                self.places[key.fingerprint] = unique([*self.places.get(key.fingerprint, []), place])

    def _add_file(self, place: str, content: str) -> None:
        with contextlib.suppress(go_yaml.TooLarge):
            self._add(place, read_config(base64.b64decode(content), self.keyring).config.keys)

    def _add_record(self, place: str, reply: dict[str, Any]) -> None:
        try:
            record = json.loads(base64.b64decode(reply["content"]))
            for content in filter(None, (record.get("good") or {}).values()):
                self._add_file(place, content)
            for entry in [record["key"], *record["old_keys"]] if "key" in record else []:
                if entry["provider"] != "kms" and (secret := base64.b64decode(entry["secret"])):
                    self._add(place, [Key(entry["provider"], entry["name"], self.keyring.add(secret))])
        except (AttributeError, KeyError, TypeError, ValueError):
            self.not_searched.append(f"{place}: it is damaged")


def search_backups(
    fleet: Fleet, layout: Layout, cluster: Cluster, credentials: CredentialsFile | None, backup_dir: str, timeout: float
) -> FoundKeys:
    """Look for the keys that etcd's values need and that no member has."""
    counted = cluster.etcd_scan
    if not isinstance(counted, EtcdScan) or all(group.key.fingerprint != NO_KNOWN_KEY for group in counted.groups):
        return FoundKeys()
    search = KeySearch(Keyring())
    search.on_hosts(fleet, cluster.readable, merged_history(cluster.readable), backup_dir, timeout)
    if credentials:
        search.beside(credentials)
    not_searched = (*search.not_searched, *map(str, cluster.unread))
    in_use = {key.fingerprint for member in cluster.installed for config in member.configs() for key in config.keys}
    if set(search.places) <= in_use:
        return FoundKeys(not_searched=not_searched)
    scan = sample_etcd(fleet, layout, cluster.installed, search.keyring, timeout, search.as_config())
    if isinstance(scan, Unknown):
        return FoundKeys(not_searched=(*not_searched, f"the keys in backups could not be tried: {scan}"))
    opened_before = {group.key for group in counted.groups if group.key.fingerprint != NO_KNOWN_KEY}
    groups = tuple(group for group in scan.groups if group.key not in opened_before)
    used = {group.key.fingerprint for group in groups}
    return FoundKeys(groups, {key: places for key, places in search.places.items() if key in used}, not_searched)
