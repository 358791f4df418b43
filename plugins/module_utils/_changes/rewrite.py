"""One slice of a rewrite: threads take objects from one page at a time, until the time is up."""

import contextlib
import threading
import time
from collections import deque
from typing import Any, Deque, Dict, List, Optional, Tuple
from urllib.parse import quote

from .._portable.api import METADATA_LIST, connect
from .._portable.errors import HostError
from .._portable.host import Host
from .etcd_room import LOOK_SECONDS, CompactionDue, Room
from .rewrite_client import REQUEST_SECONDS, RETRY_SECONDS, PatientClient, SliceOver, status_of
from .rewrite_object import Item, ObjectResult, attempt

PAGE_SIZE = 250
# What one thread writes while another lists a page.
OBJECTS_DURING_A_LIST = 4
EXPIRIES = 5
NAMED = 20


class _Slice:
    def __init__(
        self,
        client: PatientClient,
        resources: List[Dict[str, Any]],
        dry_run: bool,
        cursor: Dict[str, Any],
        page_size: int,
        room: Optional[Room],
        concurrency: int,
    ) -> None:
        self._reserve = OBJECTS_DURING_A_LIST * (concurrency - 1)
        self._page_size, self._room, self.compaction_due = page_size, room, False
        self._client, self._resources, self._dry_run = client, resources, dry_run
        self._pending: Deque[Item] = deque(cursor.get("pending", []))
        # The next page: of which resource, from where, and how often in a row its list has expired.
        self._listing: int = cursor.get("listing", 0)
        self._token: str = cursor.get("token", "")
        self._expiries: int = cursor.get("expiries", 0)
        self._listing_lock, self._recording = threading.Lock(), threading.Lock()
        self.counts: Dict[str, Dict[str, int]] = {}
        self.named: Dict[str, List[Tuple[str, str, str]]] = {"altered": [], "refused": [], "failed": []}
        self.error: Optional[Exception] = None

    def cursor(self) -> Optional[Dict[str, Any]]:
        if not self._pending and self._listing == len(self._resources):
            return None
        place = {"listing": self._listing, "token": self._token, "expiries": self._expiries}
        marks = self._room.marks if self._room and not self.compaction_due else {}
        return {**place, "pending": list(self._pending), "client": self._client.carry(), "marks": marks}

    def work(self) -> None:
        try:
            while self._client.has_time() and self._step():
                pass
        except SliceOver:
            pass
        except CompactionDue:
            self.compaction_due = True
            self._client.end_slice()
        except Exception as error:
            self.error = self.error or error
            self._client.end_slice()

    def _step(self) -> bool:
        item, outcome = self._take(), None
        if item is None:
            return False
        try:
            while outcome is None and self._client.has_time():
                outcome = self._attempt(item)
        finally:
            if outcome is None:
                self._pending.appendleft(item)
        if outcome:
            self._record(item["resource"], "/".join(filter(None, (item["namespace"], item["name"]))), outcome)
        return True

    def _attempt(self, item: Item) -> Optional[ObjectResult]:
        if self._room and not self._has_room(self._room):
            return None
        try:
            return attempt(self._client, self._resources[item["resource"]], item, self._dry_run)
        finally:
            if self._room:
                self._room.end_write()

    def _has_room(self, room: Room) -> bool:
        try:
            if room.begin_write():
                return True
            time.sleep(LOOK_SECONDS)
        except HostError as error:
            if error.kind == "no_room":
                raise
            self._client.note_trouble(f"etcd's size cannot be read: {error}")
            time.sleep(RETRY_SECONDS)
        return False

    def _take(self) -> Optional[Item]:
        while True:
            # One thread lists the next page while the others finish this one, so that the server is never idle.
            if len(self._pending) <= self._reserve and self._listing_lock.acquire(blocking=not self._pending):
                try:
                    can_list = self._listing < len(self._resources) and self._client.has_time()
                    if can_list and len(self._pending) <= self._reserve:
                        self._list_page()
                    elif not can_list and not self._pending:
                        return None
                finally:
                    self._listing_lock.release()
            with contextlib.suppress(IndexError):
                return self._pending.popleft()

    def _list_page(self) -> None:
        index, resource = self._listing, self._resources[self._listing]
        query = f"limit={self._page_size}&continue={quote(self._token)}"
        response = self._client.read(f"{resource['base']}/{resource['plural']}?{query}", METADATA_LIST)
        if response.status == 410 and self._expiries < EXPIRIES:
            # The refusal offers a token that goes on from the same key, at the newest revision.
            self._token = (status_of(response).get("metadata") or {}).get("continue", "")
            self._expiries += 1
            return
        self._token, self._expiries = "", 0
        if response.status == 200:
            page = response.json()
            self._token = page["metadata"].get("continue", "")
            self._pending.extend(
                {"resource": index, "namespace": m.get("namespace"), "name": m["name"], "version": m["resourceVersion"]}
                for m in (entry["metadata"] for entry in page.get("items") or [])
            )
            if not self._pending:
                self._client.note_progress()
        elif response.status != 404:  # Its definition was deleted, and its objects with it.
            self._record(index, "", ObjectResult("failed", f"the list gave {response.problem()}"))
        if not self._token:
            self._listing += 1

    def _record(self, index: int, name: str, outcome: ObjectResult) -> None:
        resource = self._resources[index]["name"]
        if outcome.kind != "failed":
            self._client.note_progress()
        with self._recording:
            counts = self.counts.setdefault(resource, {})
            counts[outcome.kind] = counts.get(outcome.kind, 0) + 1
            if outcome.kind in self.named and len(self.named[outcome.kind]) < NAMED:
                self.named[outcome.kind].append((resource, name, outcome.reason))


def rewrite_slice(
    host: Host,
    server: Optional[Dict[str, Any]],
    resources: List[Dict[str, Any]],
    dry_run: bool,
    concurrency: int,
    rate: Optional[float],
    seconds: float,
    patience: float,
    cursor: Optional[Dict[str, Any]],
    page_size: Optional[int] = None,
    room: Optional[Dict[str, Any]] = None,
) -> Dict[str, Any]:
    """Rewrite for `seconds`. A failure is part of the reply, so that what was done is not lost with it."""
    cursor = cursor or {}
    api = connect(host, server, min(REQUEST_SECONDS, patience))
    client = PatientClient(api, seconds, patience, rate, cursor.get("client"))
    watch = Room(host, marks=cursor.get("marks", {}), **room) if room and not dry_run else None
    work = _Slice(client, resources, dry_run, cursor, page_size or PAGE_SIZE, watch, concurrency)
    threads = [threading.Thread(target=work.work, daemon=True) for _number in range(concurrency)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if work.error and not isinstance(work.error, HostError):
        raise work.error
    return {
        "counts": work.counts,
        "named": work.named,
        "cursor": work.cursor(),
        "compaction_due": work.compaction_due,
        "failure": [str(work.error), work.error.kind] if isinstance(work.error, HostError) else None,
    }
