"""etcd's own protocol, which works wherever the API server does.

The field numbers are those of https://github.com/etcd-io/etcd/blob/v3.6.9/api/etcdserverpb/rpc.proto
"""

import re
import ssl
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Tuple, Union

from .._portable.etcd_pages import CONNECT_TIMEOUT, HEAD_BYTES, KMS_PREFIX, TIMEOUT, Page, Value, failure
from . import protobuf
from .grpc_channel import CallFailed, Channel, tcp_socket, unix_socket

SLOW_SECONDS = 600
_KEY_TAG = 0x0A
# Of a KeyValue: the tags and numbers of its first revision, its last one and its version, and the tag of its value.
_AFTER_THE_KEY = re.compile(
    rb"\x10[\x80-\xff]*[^\x80-\xff]\x18([\x80-\xff]*[^\x80-\xff])\x20[\x80-\xff]*[^\x80-\xff]\x2a"
)


class Status(NamedTuple):
    """`size` is that of the database's file, which the quota counts. Only etcd 3.6 and later tell the quota."""

    version: str
    size: int
    used: int
    alarms: List[str]
    quota: Optional[int]


def _signed(number: int) -> int:
    return number - (1 << 64) if number >> 63 else number


def _texts(message: bytes, field: int) -> List[str]:
    return [text.decode("utf-8", "replace") for text in protobuf.repeated(message, field)]


def _value(pair: bytes) -> Value:
    """Decode a KeyValue. A count decodes every one that etcd has, so the usual form is taken apart in one step."""
    key_end = 2 + pair[1]
    usual = _AFTER_THE_KEY.match(pair, key_end) if pair[0] == _KEY_TAG and pair[1] < 0x80 else None
    if usual:
        size, start = protobuf.read_varint(pair, usual.end())
        if start + size == len(pair):
            revision = protobuf.read_varint(pair, usual.start(1))[0]
            kept = size if pair.startswith(KMS_PREFIX, start) else HEAD_BYTES
            return Value(pair[2:key_end], pair[start : start + kept], size, revision)
    fields = dict(protobuf.fields(pair))
    value = fields.get(5, b"")
    return Value(fields[1], value if value.startswith(KMS_PREFIX) else value[:HEAD_BYTES], len(value), fields[3])


class Grpc:
    # etcd holds a page about three times over, and a Secret can have 1 MiB.
    page_size = 16

    def __init__(self, endpoint: str, context: ssl.SSLContext) -> None:
        self.endpoint = endpoint
        # As the last page named them.
        self.cluster_id = self.member_id = 0
        if endpoint.startswith("unix://"):
            path = endpoint[len("unix://") :]
            self._channel = Channel(endpoint, "http://localhost", lambda: unix_socket(path, CONNECT_TIMEOUT))
        else:
            self._channel = Channel(endpoint, endpoint, lambda: tcp_socket(endpoint, context, CONNECT_TIMEOUT))
        self._newest_revision = 0

    def close(self) -> None:
        self._channel.close()

    def _call(self, method: str, request: Dict[int, Union[int, bytes]], timeout: float) -> bytes:
        try:
            return self._channel.call(f"/etcdserverpb.{method}", protobuf.encode(request), timeout)
        except CallFailed as error:
            raise failure(str(error)) from None

    def page(self, start: bytes, end: bytes, limit: int, revision: int = 0, timeout: float = TIMEOUT) -> Page:
        # A revision that this member is known to have needs no round to the leader.
        serializable = 0 < revision <= self._newest_revision
        return self._range({1: start, 2: end, 3: limit, 4: revision, 7: serializable}, timeout)

    def keys(self, start: bytes, end: bytes, limit: int) -> Page:
        """Return a page without its values, as this member has it. That needs no quorum."""
        return self._range({1: start, 2: end, 3: limit, 7: True, 8: True}, TIMEOUT)

    def value(self, key: bytes) -> Optional[bytes]:
        """Return a whole value, as this member has it."""
        pairs = protobuf.repeated(self._call("KV/Range", {1: key, 7: True}, CONNECT_TIMEOUT * 2), 2)
        return dict(protobuf.fields(pairs[0])).get(5, b"") if pairs else None

    def _range(self, request: Dict[int, Union[int, bytes]], timeout: float) -> Page:
        values, reply = [], {}
        for field, content in protobuf.fields(self._call("KV/Range", request, timeout)):
            if field == 2:
                values.append(_value(content))
            else:
                reply[field] = content
        header = dict(protobuf.fields(reply[1]))
        self.cluster_id, self.member_id, self._newest_revision = header.get(1, 0), header.get(2, 0), header[3]
        return Page(values, header[3], bool(reply.get(3)), reply.get(4, 0))

    def status(self) -> Status:
        reply = self._call("Maintenance/Status", {}, CONNECT_TIMEOUT * 2)
        status = dict(protobuf.fields(reply))
        quota = _signed(status[12]) if 12 in status else None
        return Status(status[2].decode(), status[3], status.get(9, status[3]), _texts(reply, 8), quota)

    def members(self) -> List[Dict[str, Any]]:
        members = []
        for message in protobuf.repeated(self._call("Cluster/MemberList", {}, CONNECT_TIMEOUT * 2), 2):
            member = dict(protobuf.fields(message))
            members.append(
                {
                    "id": member[1],
                    "name": member.get(2, b"").decode("utf-8", "replace"),
                    "peer_urls": _texts(message, 3),
                    "client_urls": _texts(message, 4),
                    "learner": bool(member.get(5)),
                }
            )
        return members

    def alarms(self) -> List[Tuple[int, int]]:
        """Return the member and the type of each alarm."""
        messages = protobuf.repeated(self._call("Maintenance/Alarm", {}, TIMEOUT), 2)
        return [(alarm.get(1, 0), alarm.get(2, 0)) for alarm in (dict(protobuf.fields(one)) for one in messages)]

    def disarm(self, member: int, alarm: int) -> None:
        self._call("Maintenance/Alarm", {1: 2, 2: member, 3: alarm}, TIMEOUT)

    def compact(self, revision: int) -> None:
        """Return when this member has removed the older revisions and committed that."""
        self._call("KV/Compact", {1: revision, 2: True}, SLOW_SECONDS)

    def defragment(self) -> None:
        self._call("Maintenance/Defragment", {}, SLOW_SECONDS)

    def snapshot(self) -> Iterator[bytes]:
        """Yield the database in pieces, and then its SHA-256."""
        try:
            for reply in self._channel.stream("/etcdserverpb.Maintenance/Snapshot", b"", SLOW_SECONDS):
                yield dict(protobuf.fields(reply)).get(3, b"")
        except CallFailed as error:
            raise failure(str(error)) from None
