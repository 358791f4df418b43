"""What a migration keeps on every member, because it cannot be observed: its journal, and the history."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from ....module_utils._portable.paths import STATE_DIR
from ..._base.errors import Refusal
from ..._kube.encryption.config import IDENTITY, Config, Entry, Key
from ..._kube.encryption.keyring import Keyring
from ..._model.history import FinishedMigration, history_from, merged
from .model import Target
from .texts import FilePlace

FORMAT = 1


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

    def finished(self) -> FinishedMigration:
        key = self.target.key.fingerprint
        retired = sorted({old.fingerprint for old in self.old_keys} - {key})
        return FinishedMigration(self.id, self.backup_folder, self.label, key=key, retired=retired)

    def as_config(self) -> Config:
        """All its keys, for a count to know their names."""
        return Config((Entry((), (self.target.key, *self.old_keys)),))

    def to_record(self, keyring: Keyring) -> dict[str, Any]:
        def key_record(key: Key) -> dict[str, str]:
            secret = base64.b64encode(keyring.secret(key.fingerprint)).decode() if key.fingerprint else ""
            return {"provider": key.provider, "name": key.name, "secret": secret}

        target = self.target
        return {
            "format": FORMAT,
            "id": self.id,
            "key": key_record(target.key),
            "resources": target.resources,
            "reads_plaintext": target.reads_plaintext,
            "place": asdict(self.place),
            "backup_folder": self.backup_folder,
            "label": self.label,
            "old_keys": [key_record(key) for key in self.old_keys],
            "originals": self.originals,
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any], keyring: Keyring) -> Journal:
        def key(entry: Mapping[str, str]) -> Key:
            secret = base64.b64decode(entry["secret"])
            return Key(entry["provider"], entry["name"], keyring.add(secret)) if secret else IDENTITY

        target = Target(key(record["key"]), tuple(record["resources"]), record["reads_plaintext"])
        old_keys = tuple(map(key, record["old_keys"]))
        return cls(
            record["id"],
            target,
            FilePlace(**record["place"]),
            record["backup_folder"],
            record["label"],
            old_keys,
            record["originals"],
        )


def read_records(
    states: Mapping[str, Mapping[str, Any]], keyring: Keyring
) -> tuple[Journal | None, list[FinishedMigration]]:
    """The unfinished migration and the history. Members that were lost, added or interrupted have only part of them."""
    journals, histories = [], []
    for host, state in states.items():
        for name in ("journal", "history"):
            if state[name] is not None and state[name].get("format") != FORMAT:
                raise Refusal(
                    f"{host}: {STATE_DIR}/{name}.json has format "
                    f"{state[name].get('format')}, which this belay.k8s does "
                    "not know. Use the release that wrote it, or a later one."
                )
        try:
            journals += [Journal.from_record(state["journal"], keyring)] if state["journal"] else []
            histories.append(history_from(state["history"]))
        except (KeyError, TypeError, ValueError):
            raise Refusal(f"{host}: a record in {STATE_DIR} is damaged. Copy it from another member.") from None
    history = merged(histories)
    unfinished = [journal for journal in journals if journal.id not in {entry.id for entry in history}]
    return max(unfinished, key=lambda journal: journal.id, default=None), history


def history_record(history: Iterable[FinishedMigration]) -> dict[str, Any]:
    return {"format": FORMAT, "migrations": [asdict(entry) for entry in history]}
