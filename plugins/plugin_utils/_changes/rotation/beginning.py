"""What a rotation leaves if it dies before its journal exists: a snapshot and copies of keys, which nothing uses."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping

from ..._base.errors import Refusal
from ..._model.changes import ROTATION
from ..._model.credentials import KEPT_KEYS
from ..._transport.fleet import Request
from ..engine.backup import Backup
from ..engine.change import ChangeRun
from ..engine.journal import put_records, require_known_format
from .model import Journal

# Other clusters may share belay_backup_dir, so only a folder that this record names is known to be ours.
BEGINNING = f"{ROTATION.folder}/beginning.json"


def note_beginning(change: ChangeRun, journal: Journal) -> None:
    record = {"id": journal.id, "backup_folder": journal.backup_folder}
    put_records(change.fleet, change.hosts, {BEGINNING: record}, change.timeout)


def forget_beginning(change: ChangeRun) -> None:
    put_records(change.fleet, change.hosts, {BEGINNING: None}, change.timeout)


def beginnings(change: ChangeRun) -> dict[str, str]:
    """Return the backup folder of each rotation whose beginning is on record, by its id."""
    found, request = {}, Request("read_file", path=BEGINNING)
    for host, file in change.fleet.call_all(dict.fromkeys(change.hosts, request), change.timeout).items():
        try:
            if file:
                record = dict(json.loads(base64.b64decode(file["content"])))
                require_known_format(record, f"{host}: {BEGINNING}")
                found[record["id"]] = record["backup_folder"]
        except (KeyError, TypeError, ValueError):
            raise Refusal(f"{host}: {BEGINNING} is damaged. Remove it.") from None
    return found


def clear_away(change: ChangeRun, begun: Mapping[str, str]) -> None:
    """Remove what these have left. No rotation may be unfinished. One that has finished keeps its backup."""
    fleet, finished = change.fleet, {entry["id"] for entry in change.history}
    for folder in (folder for name, folder in begun.items() if name not in finished):
        for host in change.hosts:  # In turn: they may share the folder.
            Backup(fleet, folder, change.timeout).remove([host])
    request = Request("find_files", folder=KEPT_KEYS, pattern="*.key")
    for host, paths in fleet.call_all(dict.fromkeys(change.hosts, request), change.timeout).items():
        if paths:
            put_records(fleet, [host], dict.fromkeys(paths), change.timeout)
    forget_beginning(change)
