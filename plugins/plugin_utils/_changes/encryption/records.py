"""What a migration keeps on every member, because it cannot be observed: its journal, and the history."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ....module_utils._portable.paths import STATE_DIR
from ..._base.text import unique
from ..._kube.encryption.config import IDENTITY, Config, Entry, Key
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.kms import KmsSettings
from ..._model.etcd import StoredGroup
from ..._model.history import FinishedMigration, history_from, merged
from ..._model.kms import settings_of
from ..engine.journal import read_stored
from .model import Target
from .texts import FilePlace


@dataclass(frozen=True)
class Journal:
    id: str
    target: Target
    place: FilePlace
    backup_folder: str
    label: str | None = None
    # Every key that the members had, so that none exists only in a file that is being replaced.
    old_keys: tuple[Key, ...] = ()
    # For each member, the digests of its static pod and its file before the first change.
    originals: dict[str, list[str | None]] = field(default_factory=dict)
    # The ID of every key in a KMS that values were stored under, by the prefix of its provider.
    key_ids: dict[str, list[str]] = field(default_factory=dict)

    def having_seen(self, groups: Iterable[StoredGroup]) -> Journal:
        key_ids = dict(self.key_ids)
        for group in (group for group in groups if group.key_id):
            key_ids[group.key.prefix] = unique([*key_ids.get(group.key.prefix, []), group.key_id])
        return replace(self, key_ids=key_ids)

    def finished(self) -> FinishedMigration:
        key = self.target.key.fingerprint
        retired = sorted({old.fingerprint for old in self.old_keys} - {key, ""})
        return FinishedMigration(self.id, self.backup_folder, self.label, key=key, retired=retired)

    def as_config(self) -> Config:
        """Return all its keys, so that a count knows their names."""
        return Config((Entry((), (self.target.key, *self.old_keys)),))

    def to_record(self, keyring: Keyring) -> dict[str, Any]:
        def key_record(key: Key) -> dict[str, Any]:
            if key.is_kms:  # With an empty `secret`, a release without KMS would take it for identity.
                return {"provider": key.provider, "name": key.name, "version": key.version, **asdict(settings_of(key))}
            secret = base64.b64encode(keyring.secret(key.fingerprint)).decode() if key.fingerprint else ""
            return {"provider": key.provider, "name": key.name, "secret": secret}

        target = self.target
        return {
            "id": self.id,
            "key": key_record(target.key),
            "resources": target.resources,
            "reads_plaintext": target.reads_plaintext,
            "place": {"path": self.place.path, "host_path": self.place.host_path},
            "backup_folder": self.backup_folder,
            "label": self.label,
            "old_keys": [key_record(key) for key in self.old_keys],
            "originals": self.originals,
            "key_ids": self.key_ids,
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any], keyring: Keyring) -> Journal:
        def key(entry: Mapping[str, Any]) -> Key:
            if entry["provider"] == "kms":
                settings = KmsSettings(entry["endpoint"], entry["timeout"], entry["cachesize"])
                return Key("kms", entry["name"], version=entry["version"], settings=settings)
            secret = base64.b64decode(entry["secret"])
            return Key(entry["provider"], entry["name"], keyring.add(secret)) if secret else IDENTITY

        target = Target(key(record["key"]), tuple(record["resources"]), record["reads_plaintext"])
        old_keys = tuple(map(key, record["old_keys"]))
        place = FilePlace(record["place"]["path"], record["place"]["host_path"])
        return cls(
            record["id"],
            target,
            place,
            record["backup_folder"],
            record["label"],
            old_keys,
            record["originals"],
            dict(record.get("key_ids", {})),
        )


def read_records(
    states: Mapping[str, Mapping[str, Any]], keyring: Keyring
) -> tuple[Journal | None, list[FinishedMigration]]:
    """Return the unfinished migration and the history. A member that was added or interrupted has only a part."""
    journals = read_stored(states, STATE_DIR, "journal", lambda record: Journal.from_record(record, keyring))
    history = merged(read_stored(states, STATE_DIR, "history", history_from))
    unfinished = [journal for journal in journals if journal.id not in {entry.id for entry in history}]
    return max(unfinished, key=lambda journal: journal.id, default=None), history
