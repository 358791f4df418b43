"""The records that a change keeps on each of its hosts: a journal while it is unfinished, and then a history."""

from __future__ import annotations

import datetime
import secrets
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from ....module_utils._portable.paths import LAST_WRITE
from ..._base.errors import Refusal
from ..._base.text import listed
from ..._model.changes import JOURNALLED, PREPARED, ROTATION, ChangeKind
from ..._transport.fleet import Change, Fleet, HostFailure, Request, successful

FORMAT = 1

Record = Mapping[str, Any]
_T = TypeVar("_T")


def new_change_id() -> str:
    return f"{datetime.datetime.now(datetime.timezone.utc):%Y%m%dT%H%M%SZ}-{secrets.token_hex(2)}"


def put_records(fleet: Fleet, hosts: Iterable[str], records: Mapping[str, Record | None], timeout: float) -> None:
    """Write each record to its path on every host, in order. None removes a record."""
    requests = [
        Change("put_record", path=path, record=None if record is None else {"format": FORMAT, **record})
        for path, record in records.items()
    ]
    for replies in fleet.ask(dict.fromkeys(hosts, requests), timeout).values():
        successful(replies)


def state_request(folder: str) -> Request:
    """Return the request for a host's lease, and for the journal and the history in this folder."""
    return Request("migration_state", folder=folder)


def history_request(folder: str) -> Request:
    """Return the same without the journal, whose damage is no concern of a change of another kind."""
    return Request("migration_state", folder=folder, with_journal=False)


def hosts_with_journal(kind: ChangeKind, states: Mapping[str, Record]) -> list[str]:
    return [host for host, state in states.items() if kind.folder in state.get("unfinished", ())]


def rotation_rests(fleet: Fleet, states: Mapping[str, Record], timeout: float) -> bool:
    """Tell whether a rotation is prepared on every host that knows of it. It may stay so for weeks."""
    hosts = hosts_with_journal(ROTATION, states)
    replies = fleet.ask({host: [state_request(ROTATION.folder)] for host in hosts}, timeout) if hosts else {}
    # A journal that cannot be understood must not hold up a restore, so it only counts as not resting.
    journals = [{} if isinstance(reply, HostFailure) else reply["journal"] or {} for (reply,) in replies.values()]
    return {(journal.get("format"), journal.get("phase")) for journal in journals} == {(FORMAT, PREPARED)}


def refuse_if_another_is_unfinished(
    kind: ChangeKind, states: Mapping[str, Record], despite_a_rotation: bool = False
) -> None:
    """Refuse while a change of another kind has a journal, by the replies to `state_request`."""
    excused = (kind, ROTATION) if despite_a_rotation else (kind,)
    for other in JOURNALLED:
        hosts = hosts_with_journal(other, states)
        if hosts and other not in excused and not kind.is_never_blocked:
            raise Refusal(
                f"The {other.title} is unfinished: {other.journal} exists on {listed(hosts)}. "
                f"Finish it first, with {other.playbook}."
            )


def require_known_format(record: Record, place: str) -> None:
    if record.get("format") != FORMAT:
        raise Refusal(
            f"{place} has format {record.get('format')}, which this belay.k8s does not know. "
            "Use the release that wrote it, or a later one."
        )


def read_stored(states: Mapping[str, Record], folder: str, name: str, parse: Callable[[Record], _T]) -> list[_T]:
    """Parse the record `journal` or `history` of each host that has it, from the replies to `state_request`."""
    parsed = []
    for host, state in states.items():
        if state[name] is None:
            continue
        require_known_format(state[name], f"{host}: {folder}/{name}.json")
        try:
            parsed.append(parse(state[name]))
        except (KeyError, TypeError, ValueError):
            raise Refusal(f"{host}: a record in {folder} is damaged. Copy it from another member.") from None
    return parsed


@dataclass(frozen=True)
class JournalStore:
    """Writes the records of one kind of change. Each kind has a folder of its own."""

    fleet: Fleet
    hosts: Collection[str]
    folder: str
    timeout: float

    def save(self, name: str, record: Record) -> None:
        put_records(self.fleet, self.hosts, {f"{self.folder}/{name}.json": record}, self.timeout)

    def close(self, history: Record) -> None:
        """End the change. The history is on every host before any journal goes, so the change is never forgotten."""
        self.save("history", history)
        put_records(self.fleet, self.hosts, {LAST_WRITE: None, f"{self.folder}/journal.json": None}, self.timeout)
