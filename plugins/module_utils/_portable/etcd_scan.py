"""Counts etcd's values by folder and encryption prefix.

Only the start of a ciphertext leaves the host and, with KMS, the envelope that holds its wrapped key.
"""

from __future__ import absolute_import, division, print_function

import base64
import heapq
import random
import re

from . import etcd as etcd_client
from .etcd_agreement import require_agreement
from .etcd_pages import KMS_PREFIX, Value, end_of, root_of, scan
from .host import Host

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Tuple

HEAD_BYTES = 64
SAMPLE_AT_RANDOM = 500
SAMPLE_NEWEST = 50
PLAINTEXT_EXAMPLES = 5
# Values that share an envelope share their fate, and there may be thousands of envelopes.
SAMPLE_OF_AN_ENVELOPE = 3
VALUES_PER_SLICE = 15000
# After this many plaintext values, a folder that need not be read whole is left.
VALUES_OF_OTHER_FOLDERS = 500
_NO_KEY = b"\0"
ANY_PREFIX = re.compile(b"k8s:enc:[a-z]+:v[0-9]+:[ -9;-~\x80-\xff]*:|k8s:enc:")


class _Group(object):
    def __init__(self, limit):
        # type: (Optional[int]) -> None
        self.count = self.size = self.newest = 0
        self._limit = limit
        self._random = random.Random(0)
        self._sample = []  # type: List[Tuple[int, bytes, bytes]]
        self._newest = []  # type: List[Tuple[int, bytes, bytes]]

    def add(self, value, head):
        # type: (Value, bytes) -> None
        self.count += 1
        self.size += value.size
        if value.revision > self.newest:
            self.newest = value.revision
        entry = (value.revision, value.key, head)
        if self._limit is None or len(self._sample) < self._limit:
            self._sample.append(entry)
        elif head:
            slot = self._random.randrange(self.count)
            if slot < self._limit:
                self._sample[slot] = entry
        if head and self._limit is not None:  # A key that has just gone wrong shows only in the newest values.
            has_room = len(self._newest) < min(SAMPLE_NEWEST, self._limit)
            (heapq.heappush if has_room else heapq.heappushpop)(self._newest, entry)

    def values(self):
        # type: () -> List[Tuple[int, str, str]]
        entries = set(self._sample + self._newest) if self._newest else self._sample
        return [
            (revision, key.decode("utf-8", "replace"), base64.b64encode(head).decode())
            for revision, key, head in sorted(entries)
        ]


def folder_of(relative_key):
    # type: (bytes) -> bytes
    """Return the part of a key that names its resource, such as `secrets` or `example.com/widgets`."""
    parts = relative_key.split(b"/", 2)
    return b"/".join(parts[:2] if b"." in parts[0] or parts[0] in (b"services", b"ranges") else parts[:1])


def _prefix_of(head, known):
    # type: (bytes, List[bytes]) -> bytes
    if not head.startswith(b"k8s:enc:"):
        return b""
    for prefix in known:  # Key names may hold colons, so only a known name shows where the ciphertext starts.
        if head.startswith(prefix):
            return prefix
    match = ANY_PREFIX.match(head)
    return match.group() if match else b""


def split_kms(prefix, value):
    # type: (bytes, bytes) -> Tuple[bytes, bytes]
    """Return the envelope that a value shares with others, and its own head. Both are empty if it is malformed."""
    body = value[len(prefix) :]
    start = bytearray(body[:6])
    if prefix.startswith(KMS_PREFIX + b"v1:"):  # The size of its own wrapped key, that key, and the ciphertext.
        return b"", body[: 2 + (start[0] << 8 | start[1]) + HEAD_BYTES] if len(start) > 2 else b""
    size = 0  # In v2 it is a protobuf message, whose first field is the ciphertext.
    for index, byte in enumerate(start[1:] if start[:1] == b"\x0a" else ()):
        size |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return body[index + 2 + size :], body[index + 2 : index + 2 + min(size, HEAD_BYTES)]
    return b"", b""


def _sample_size(prefix, envelope, sample):
    # type: (bytes, bytes, bool) -> Optional[int]
    if not prefix:
        return PLAINTEXT_EXAMPLES
    if not sample:
        return None
    return SAMPLE_OF_AN_ENVELOPE if envelope else SAMPLE_AT_RANDOM


def _is_plain_enough(groups, folder):
    # type: (Dict[Tuple[bytes, bytes, bytes], _Group], bytes) -> bool
    counts = {prefix: group.count for (name, prefix, _envelope), group in groups.items() if name == folder}
    return set(counts) == {b""} and counts[b""] >= VALUES_OF_OTHER_FOLDERS


def etcd_census(host, etcd, known_prefixes, sample, whole_folders=None, cursor=None, witness=None):
    # type: (Host, Dict[str, Any], List[str], bool, Optional[List[str]], Any, Any) -> Dict[str, Any]
    """Count at one revision. Without `sample`, every head is returned, in slices that `cursor` joins.

    With `whole_folders`, any other folder is left early if it starts with only plaintext. `witness` holds the
    arguments of `require_agreement`.
    """
    client = etcd_client.connect(host, etcd)
    if witness:
        require_agreement(host, client, **witness)
    root = root_of(etcd)
    known = sorted((prefix.encode("utf-8") for prefix in known_prefixes), key=len, reverse=True)
    start = base64.b64decode(cursor["start"]) if cursor else root  # type: Optional[bytes]
    revision = cursor["revision"] if cursor else 0
    groups = {}  # type: Dict[Tuple[bytes, bytes, bytes], _Group]
    partly_read, seen, folder, within = [], 0, b"", _NO_KEY
    while start is not None and (sample or seen < VALUES_PER_SLICE):
        pages, start = scan(client, root, start, revision), None
        for page in pages:
            revision = page.revision
            seen += len(page.values)
            for value in page.values:
                if not value.key.startswith(within):  # Keys come in order, so a folder's come together.
                    folder = folder_of(value.key[len(root) :])
                    within = root + folder + b"/" if folder_of(folder + b"/a/b") == folder else _NO_KEY
                prefix = _prefix_of(value.head, known)
                envelope, head = b"", value.head[len(prefix) : len(prefix) + HEAD_BYTES] if prefix else b""
                if prefix.startswith(KMS_PREFIX):
                    envelope, head = split_kms(prefix, value.head)
                if (folder, prefix, envelope) not in groups:
                    groups[folder, prefix, envelope] = _Group(_sample_size(prefix, envelope, sample))
                groups[folder, prefix, envelope].add(value, head)
            if not page.more:
                continue
            if not sample and seen >= VALUES_PER_SLICE:
                start = page.values[-1].key + b"\0"
                break
            name = folder.decode("utf-8", "replace")
            if whole_folders is not None and name not in whole_folders and _is_plain_enough(groups, folder):
                partly_read.append(name)
                start = max(end_of(root + folder + b"/"), page.values[-1].key + b"\0")
                break
    return {
        "revision": revision,
        "cursor": {"start": base64.b64encode(start).decode(), "revision": revision} if start else None,
        "partly_read": partly_read,
        "groups": [
            {
                "folder": folder.decode("utf-8", "replace"),
                "prefix": prefix.decode("utf-8", "replace"),
                "envelope": base64.b64encode(envelope).decode(),
                "count": group.count,
                "size": group.size,
                "newest": group.newest,
                "values": group.values(),
            }
            for (folder, prefix, envelope), group in groups.items()
        ],
    }
