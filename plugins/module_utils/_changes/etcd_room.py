"""Keeps a rewrite within etcd's quota. Each write adds a copy of the object, until a compaction frees the old one.

The quota counts the database's size, which only a defragmentation lowers. etcd fills free pages before it grows.
"""

import contextlib
import threading
import time
from collections import deque
from typing import Any, Deque, Dict, List, NamedTuple, Optional

from .._grpc.etcd_grpc import Grpc
from .._portable.errors import HostError
from .._portable.etcd import current_revision
from .._portable.host import Host
from .._reads.etcd_members import DEFAULT_QUOTA, admin_client, member_clients, quota_of
from .etcd_admin import etcd_compact

# The rest is left to the cluster's own writes.
USABLE_SHARE = 0.95
# A compaction copies the pages that it changes before it frees any, so it needs room of its own.
SHARE_BETWEEN_COMPACTIONS = 1 / 3
# An etcd that is fuller than this when a compaction is due would need hundreds of them.
CROWDED_SHARE = 0.9
PAGE_BYTES = 4096
LOOK_SECONDS = 0.1
# etcd commits every 100 ms, and a write shows in its size only then.
UNSEEN_SECONDS = 0.4
SETTLE_SECONDS = 60


class CompactionDue(Exception):
    """No more is written until etcd has been compacted."""


class _Member(NamedTuple):
    id: str
    name: str
    client: Grpc
    quota: int


def cost_of_a_write(size: int) -> int:
    """Return the most that a value adds to the database, whose pages may be left half empty."""
    return 2 * size + PAGE_BYTES


def usable(quota: int) -> int:
    return int(quota * USABLE_SHARE)


def _reachable(host: Host, stores: List[Dict[str, Any]], assumed_quota: Optional[int]) -> List[_Member]:
    found = []
    for etcd in stores:
        for member, client in member_clients(host, etcd):
            if isinstance(client, Grpc):
                quota = client.status().quota or quota_of(host, etcd, client.endpoint) or assumed_quota
                found.append(_Member(format(member["id"], "x"), member["name"], client, quota or DEFAULT_QUOTA))
    if not found:
        raise HostError("no member of etcd tells its size", "unreachable")
    return [member for member in found if member.quota > 0]


def etcd_make_room(host: Host, stores: List[Dict[str, Any]]) -> None:
    """Compact to the present revision, and wait until every member has freed the pages."""
    for etcd in stores:
        etcd_compact(host, etcd, current_revision(admin_client(host, etcd), etcd))
    # Only the member that was asked has finished for certain.
    clients = [found for etcd in stores for _member, found in member_clients(host, etcd) if isinstance(found, Grpc)]
    deadline, before = time.monotonic() + SETTLE_SECONDS, None
    while time.monotonic() < deadline:
        used = [client.status().used for client in clients]
        if before and all(now >= earlier for now, earlier in zip(used, before)):
            return
        before = used
        time.sleep(UNSEEN_SECONDS)


class Room:
    """Lets writes go as fast as etcd could take them if each were of the largest value. Shared by threads.

    `marks` has the use, for each member, at which a compaction is due. It is empty after one.
    """

    def __init__(
        self, host: Host, stores: List[Dict[str, Any]], quota: Optional[int], largest: int, marks: Dict[str, int]
    ) -> None:
        self.marks = dict(marks)
        self._host, self._stores, self._assumed_quota, self._cost = host, stores, quota, cost_of_a_write(largest)
        self._members: List[_Member] = []
        self._lock, self._looked = threading.Lock(), 0.0
        # The writes that etcd's size may not show yet: those under way, and when the others ended.
        self._under_way, self._allowed = 0, 0
        self._ended: Deque[float] = deque()

    def begin_write(self) -> bool:
        """Tell whether a write may start now. Raises if none may before a compaction, or at all."""
        with self._lock:
            if time.monotonic() - self._looked >= LOOK_SECONDS:
                self._look()
            if self._under_way + len(self._ended) >= self._allowed:
                return False
            self._under_way += 1
            return True

    def end_write(self) -> None:
        with self._lock:
            self._under_way -= 1
            self._ended.append(time.monotonic())

    def _look(self) -> None:
        now, self._allowed = time.monotonic(), 0
        try:
            members = self._members = self._members or _reachable(self._host, self._stores, self._assumed_quota)
            self._allowed = min((self._writes_left(member) for member in members), default=1 << 30)
        except HostError as error:
            if error.kind != "no_room":  # A member may be restarting. The next look connects anew.
                for member in self._members:
                    with contextlib.suppress(OSError):
                        member.client.close()
                self._members = []
            raise
        while self._ended and self._ended[0] < now - UNSEEN_SECONDS:
            self._ended.popleft()
        self._looked = now

    def _writes_left(self, member: _Member) -> int:
        status, limit = member.client.status(), usable(member.quota)
        mark = self.marks.setdefault(member.id, status.used + int((limit - status.used) * SHARE_BETWEEN_COMPACTIONS))
        if status.size + self._cost > limit or status.used > mark > member.quota * CROWDED_SHARE:
            raise HostError(
                f"etcd has too little room to go on: the database of {member.name} has {status.size / 2**20:.1f} of "
                f"{member.quota / 2**20:.1f} MiB, with {status.used / 2**20:.1f} MiB in use. It still takes writes. "
                "Compact and defragment it, or raise --quota-backend-bytes",
                "no_room",
            )
        if status.used > mark:
            raise CompactionDue
        # A write may find no free run of pages that is long enough, so each could grow the database.
        return max(1, min(limit - status.size, limit - mark) // 2 // self._cost)
