"""Searches copies of etcd's database, such as snapshots, without starting an etcd."""

import base64
import os
from typing import Iterator, List, Optional, Set

from .._portable.host import Host
from .._portable.traces import starts_a_database

CHUNK_BYTES = 4 << 20


def _files(path: str) -> Iterator[str]:
    below = (os.path.join(folder, name) for folder, _folders, names in os.walk(path) for name in names)
    return filter(os.path.isfile, [path, *below])


def etcd_copy_holds(host: Host, path: str, patterns: List[str]) -> Optional[List[str]]:
    """Return the patterns, in base64, that the databases at or below a path hold. None if there is no database.

    A database's free pages are searched too, so a pattern may be found that no value has any more.
    """
    wanted = {pattern: base64.b64decode(pattern) for pattern in patterns}
    overlap = max(map(len, wanted.values()))
    found: Set[str] = set()
    has_database = False
    for name in _files(host.path(path)):
        with open(name, "rb") as file:
            window = file.read(CHUNK_BYTES)
            if not starts_a_database(window):
                continue
            has_database = True
            while window and len(found) < len(wanted):
                found.update(pattern for pattern, content in wanted.items() if content in window)
                more = file.read(CHUNK_BYTES)
                window = more and window[-overlap:] + more
    return sorted(found) if has_database else None
