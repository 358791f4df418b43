"""Carries files between hosts through the controller, a few megabytes at a time."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ....module_utils._changes.work_folders import BATCH_BYTES, Piece
from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ..._base.errors import Refusal
from ..._transport.fleet import Change, Fleet
from .manifest import first_difference

Batch = list[Piece]


def in_batches(read: Callable[[Sequence[str], int], Mapping[str, Any]], names: Sequence[str]) -> Iterator[Batch]:
    """Yield all of these files. `read` answers as `read_pieces` does."""
    offset = 0
    while names:
        reply = read(names, offset)
        names, offset = names[reply["done"] :], reply["offset"]
        yield reply["pieces"]


def batches_of(contents: Mapping[str, bytes]) -> Iterator[Batch]:
    batch: Batch = []
    for name, content in contents.items():
        batch.append([name, 0, base64.b64encode(zlib.compress(content, 1)).decode()])
        if sum(len(piece[2]) for piece in batch) >= BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


@dataclass(frozen=True)
class Folder:
    """A folder on one host."""

    fleet: Fleet
    host: str
    path: str

    def __str__(self) -> str:
        return f"{self.host}:{self.path}"

    def _call(self, operation: str, **arguments: Any) -> Any:
        return self.fleet.call(self.host, Change(operation, folder=self.path, **arguments), SLOW_SECONDS)

    def batches(self, names: Iterable[str]) -> Iterator[Batch]:
        return in_batches(lambda rest, offset: self._call("read_pieces", names=rest, offset=offset), list(names))

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        """Return the content of small files."""
        contents: dict[str, bytes] = {}
        for batch in self.batches(names):
            for name, _offset, text in batch:
                contents[name] = contents.get(name, b"") + zlib.decompress(base64.b64decode(text))
        return contents

    def measure(self, names: Iterable[str]) -> dict[str, Any]:
        return self._call("measure_files", names=list(names))


def write(fleet: Fleet, hosts: Sequence[str], folder: str, batches: Iterable[Batch]) -> None:
    for batch in batches:
        fleet.call_all(dict.fromkeys(hosts, Change("write_pieces", folder=folder, pieces=batch)), SLOW_SECONDS)


def copy(source: Folder, files: Mapping[str, Mapping[str, Any]], hosts: Sequence[str], folder: str) -> None:
    """Copy these files into a folder on each host, and compare the copies with their sizes and checksums."""
    if not hosts:
        return
    fleet, size = source.fleet, sum(file["size"] for file in files.values())
    room = Change("require_room", folder=folder, size=size, purpose="a copy of the backup")
    fleet.call_all(dict.fromkeys(hosts, room), SLOW_SECONDS)
    write(fleet, hosts, folder, source.batches(files))
    measure = Change("measure_files", folder=folder, names=list(files))
    for host, found in fleet.call_all(dict.fromkeys(hosts, measure), SLOW_SECONDS).items():
        if difference := first_difference(files, found):
            raise Refusal(f"The copy of {source} on {host} went wrong: {difference}.")
