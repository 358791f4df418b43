"""The finished migrations, of which every member keeps a list, and the keys that they retired."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class FinishedMigration:
    id: str
    backup_folder: str
    label: str | None = None
    purged: bool = False
    # Fingerprints: of the key that it ended on, and of those that it retired.
    key: str = ""
    retired: Sequence[str] = ()


def _entry_record(entry: FinishedMigration) -> dict[str, Any]:
    return {
        "id": entry.id,
        "backup_folder": entry.backup_folder,
        "label": entry.label,
        "purged": entry.purged,
        "key": entry.key,
        "retired": entry.retired,
    }


def _entry_from(stored: Mapping[str, Any]) -> FinishedMigration:
    entry = FinishedMigration(
        id=stored["id"],
        backup_folder=stored["backup_folder"],
        label=stored.get("label"),
        purged=stored.get("purged", False),
        key=stored.get("key", ""),
        retired=stored.get("retired", ()),
    )
    if unknown := set(stored) - set(_entry_record(entry)):  # A damaged `retired` must not pass for an empty one.
        raise KeyError(unknown)
    return entry


def history_record(history: Iterable[FinishedMigration]) -> dict[str, Any]:
    return {"migrations": [_entry_record(entry) for entry in history]}


def history_from(record: Mapping[str, Any] | None) -> list[FinishedMigration]:
    """Read one member's record. Raises KeyError or TypeError if it is damaged."""
    return [_entry_from(stored) for stored in record["migrations"]] if record else []


def merged(histories: Iterable[Sequence[FinishedMigration]]) -> list[FinishedMigration]:
    """Join the members' lists, oldest first. Their order outranks the ids, which come from controllers' clocks."""
    entries: dict[str, FinishedMigration] = {}
    positions: dict[str, int] = {}
    for history in histories:
        for position, entry in enumerate(history):
            positions[entry.id] = max(position, positions.get(entry.id, 0))
            if entry.purged or entry.id not in entries:
                entries[entry.id] = entry
    return sorted(entries.values(), key=lambda entry: (positions[entry.id], entry.id))


def with_retirements(
    history: Sequence[FinishedMigration], retirements: Sequence[FinishedMigration]
) -> list[FinishedMigration]:
    """Add what another source knows. Members that were replaced or restored from an image lack some migrations."""
    newest = max((entry.id for entry in history), default="")
    earlier = [entry for entry in retirements if entry.id <= newest]
    return [*earlier, *history, *(entry for entry in retirements if entry.id > newest)]


def retired_keys(history: Iterable[FinishedMigration]) -> dict[str, str]:
    """Return the fingerprint of each retired key, with the id of the migration that retired it."""
    retired: dict[str, str] = {}
    for entry in history:
        retired.update(dict.fromkeys(entry.retired, entry.id))
        retired.pop(entry.key, None)
    return retired


def recalled(
    history: Sequence[FinishedMigration], retirements: Sequence[FinishedMigration], kept_key: str
) -> list[FinishedMigration]:
    """Return entries for the retirements that only another source knows, so that the history outlives that source."""
    known, forgotten = {*retired_keys(history), kept_key}, defaultdict(list)
    for fingerprint, migration in retired_keys(with_retirements(history, retirements)).items():
        if migration and fingerprint not in known:
            forgotten[migration].append(fingerprint)
    # Under the migration's own id, an entry would say that it has finished.
    return [FinishedMigration(f"{name}-recalled", "", purged=True, retired=keys) for name, keys in forgotten.items()]


def once_retired_by(history: Iterable[FinishedMigration], fingerprint: str) -> str | None:
    """Return the first migration that retired this key, whether or not a later one went back to it."""
    return next((entry.id for entry in history if fingerprint in entry.retired), None)
