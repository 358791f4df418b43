"""What the other kinds of change have finished. A restore can do without that, so no damaged record stops it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from ..._base.errors import Refusal
from ..._model.changes import BACKUP, ENDPOINT_MOVE, MIGRATION, ROTATION, ChangeKind
from ..._model.history import FinishedMigration, history_from, merged
from ..._transport.fleet import HostFailure
from ..engine.change import ChangeRun
from ..engine.journal import Record, history_request, read_stored
from ..engine.restart import OUT_OF_REACH

_T = TypeVar("_T")


@dataclass(frozen=True)
class RecordedBackup:
    manifest_sha256: str
    revision: int


class Histories:
    """Each kind's is read when it is first needed, from every host that has a sound copy."""

    def __init__(self, change: ChangeRun) -> None:
        self._change = change

    def _read(self, kind: ChangeKind, parse: Callable[[Record], _T]) -> list[_T]:
        change, parsed = self._change, list[_T]()
        requests = {host: [history_request(kind.folder)] for host in change.hosts}
        for host, (state,) in change.fleet.ask(requests, change.timeout).items():
            try:
                if isinstance(state, HostFailure):
                    raise state
                parsed += read_stored({host: state}, kind.folder, "history", parse)
            except Refusal as refusal:
                if getattr(refusal, "kind", "") in OUT_OF_REACH:
                    raise
                change.narrator.say(f"{str(refusal).rstrip('.')}. The restore does without it.", "Note: ", "warning")
        return parsed

    def _entries(self, kind: ChangeKind, parse: Callable[[Record], _T]) -> list[_T]:
        histories = self._read(kind, lambda history: list(map(parse, history["finished"])))
        return [entry for history in histories for entry in history]

    @cached_property
    def backups(self) -> dict[str, RecordedBackup]:
        """Return the sets that these hosts have made, by id."""

        def parse(entry: Record) -> tuple[str, RecordedBackup]:
            return str(entry["id"]), RecordedBackup(entry["manifest_sha256"], int(entry["revision"]))

        return dict(self._entries(BACKUP, parse))

    @cached_property
    def retired_keys(self) -> list[str]:
        """Return the ids of the CAs' keys and token keys that rotations have dropped."""
        retired = self._entries(ROTATION, lambda entry: list(map(str, dict(entry["retired"]).values())))
        return [key for keys in retired for key in keys]

    @cached_property
    def moves(self) -> list[str]:
        """Return the ids of the moves of the endpoint."""
        return self._entries(ENDPOINT_MOVE, lambda entry: str(entry["id"]))

    @cached_property
    def migrations(self) -> list[FinishedMigration]:
        return merged(self._read(MIGRATION, history_from))
