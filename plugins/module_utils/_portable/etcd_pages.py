"""Reads a range of etcd in pages that cost it little memory, whatever the sizes and the order of the values."""

from __future__ import absolute_import, division, print_function

import collections

from .errors import HostError

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator

CONNECT_TIMEOUT = 5
TIMEOUT = 60
# Enough for the longest sensible encryption prefix and the 64 bytes after it.
HEAD_BYTES = 768
# A value that starts so is kept whole, since KMS v2 names its key after the ciphertext.
KMS_PREFIX = b"k8s:enc:kms:"
PAGE_BYTES = 2 << 20
# etcd counts all keys of a range for each page of it, so a range with more keys than this is split.
WIDE_RANGE = 1000

# The key and the start of the value are bytes.
Value = collections.namedtuple("Value", "key head size revision")
# `count` is of the whole range that was asked for.
Page = collections.namedtuple("Page", "values revision more count")

_FAILURE_KINDS = {"has been compacted": "compacted", "future revision": "future", "permission denied": "denied"}


def failure(text):
    # type: (str) -> HostError
    """Return an error whose kind tells etcd's refusals apart."""
    return HostError(text, next((kind for words, kind in _FAILURE_KINDS.items() if words in text), "failed"))


def root_of(etcd):
    # type: (Dict[str, Any]) -> bytes
    """Return what all keys of the API server start with."""
    return etcd.get("prefix", "").rstrip("/").encode("utf-8") + b"/"


def end_of(prefix):
    # type: (bytes) -> bytes
    """Return the first key after all that start with this prefix."""
    prefix = prefix.rstrip(b"\xff")
    return prefix[:-1] + bytes(bytearray([ord(prefix[-1:]) + 1]))


def scan(client, prefix, start=None, revision=0, at_one_revision=True):
    # type: (Any, bytes, Any, int, bool) -> Iterator[Page]
    """Yield the pages of all keys with this prefix from `start` on. Some pages are empty.

    etcd limits a page only by its number of values, and tells no size without loading the value. So a page never has
    more values than etcd can afford if all are of the largest size, and fewer once large ones have been seen.
    """
    start, limit = start or prefix, client.page_size
    prefixes = [prefix]
    while prefixes:
        page = client.page(start, end_of(prefixes[-1]), limit, revision if at_one_revision else 0)
        revision = revision or page.revision
        if page.more and not page.values:
            raise HostError("etcd says that there are more values, but gives none")
        yield page._replace(revision=revision)
        if page.values:
            largest = max(value.size for value in page.values)
            limit = max(1, min(client.page_size, 2 * limit, PAGE_BYTES // (largest or 1)))
        if not page.more:
            start = end_of(prefixes.pop())
            while prefixes and start >= end_of(prefixes[-1]):
                prefixes.pop()
            continue
        last = page.values[-1].key
        start = last + b"\0"
        if page.count > WIDE_RANGE and len(last) > len(prefixes[-1]):
            prefixes.append(last[: len(prefixes[-1]) + 1])
