"""The journal and the history of moves, as they are stored on the control-plane and etcd hosts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..._base.errors import Refusal
from ..._kube.endpoint import Endpoint, parse_endpoint
from ..._model.changes import ENDPOINT_MOVE
from ..engine.journal import Record
from .model import Journal, Reader, Situation


def _endpoint(text: str) -> Endpoint:
    endpoint = parse_endpoint(text)
    if endpoint is None:
        raise ValueError(text)
    return endpoint


def history_entry(journal: Journal, retired: Iterable[Endpoint]) -> Record:
    """Return a finished move. It has the earlier ones' old endpoints too, for a host that was away during them all."""
    return {"id": journal.id, "to": str(journal.to), "old": sorted(map(str, retired))}


def journal_record(journal: Journal) -> Record:
    return {**history_entry(journal, journal.old), "workloads": sorted(reader.name for reader in journal.owed)}


def _read_journal(record: Record) -> Journal:
    owed = frozenset(Reader("", str(name)) for name in record["workloads"])
    return Journal(str(record["id"]), _endpoint(record["to"]), frozenset(map(_endpoint, record["old"])), owed)


def with_records(situation: Situation, journal: Record | None, history: Sequence[Record]) -> Situation:
    try:
        retired = frozenset(map(_endpoint, history[-1]["old"] if history else ()))
        return replace(situation, journal=_read_journal(journal) if journal else None, retired=retired)
    except (KeyError, TypeError, ValueError):
        raise Refusal(f"A record in {ENDPOINT_MOVE.folder} is damaged. Copy it from another member.") from None
