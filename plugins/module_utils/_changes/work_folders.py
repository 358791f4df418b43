"""The folders in which a backup or a restore is prepared, and the pieces in which files travel between them."""

import base64
import hashlib
import json
import os
import shutil
import time
import zlib
from typing import Any, Dict, List, Optional

from .._portable.compat import ABSENT, ignoring_os_errors
from .._portable.errors import HostError
from .._portable.files import find_files, read_bytes
from .._portable.host import Host
from .._portable.paths import BACKUP_MARK
from .._portable.writes import make_private_folder, sync_folder

# Only a folder whose name starts like this is ever removed here.
WORK = ".belay-work-"
BLOCK_BYTES = 1 << 18
# Compressed. Ansible holds a request about ten times over.
BATCH_BYTES = 2 << 20
# What is left for etcd and the logs, which may share the disk.
SPARE_BYTES = 256 << 20

# A file's name, an offset, and the bytes from there on, compressed and in base64.
Piece = List[Any]


def _nearest(real_path: str) -> str:
    return real_path if os.path.exists(real_path) else _nearest(os.path.dirname(real_path))


def require_room(host: Host, folder: str, size: int, purpose: str) -> None:
    free = shutil.disk_usage(_nearest(host.path(folder))).free
    if free < size + SPARE_BYTES:
        shown = os.path.dirname(folder) if os.path.basename(folder).startswith(WORK) else folder
        raise HostError(
            f"{shown} has {free >> 20} MiB free, and {purpose} needs {(size + SPARE_BYTES) >> 20}", "no_room"
        )


def remove_work(host: Host, parent: str, name: str, older_than: float = 0, prune_up_to: Optional[str] = None) -> None:
    """Remove the work folders whose names match. With `prune_up_to`, also the parents that this leaves empty."""
    for path in map(host.path, find_files(host, parent, WORK + name)):
        with ignoring_os_errors(*ABSENT):
            if not older_than or time.time() - os.stat(path).st_mtime > older_than:
                shutil.rmtree(path)
    with ignoring_os_errors():
        while prune_up_to and f"{parent}/".startswith(f"{prune_up_to}/"):
            os.rmdir(host.path(parent))
            parent = os.path.dirname(parent)


def publish_work(host: Host, work: str, folder: str) -> None:
    """Give a finished folder its name."""
    for inner, _folders, _files in os.walk(host.path(work)):
        sync_folder(inner)
    os.rename(host.path(work), host.path(folder))
    sync_folder(os.path.dirname(host.path(folder)))


def read_pieces(host: Host, folder: str, names: List[str], offset: int) -> Dict[str, Any]:
    """Return a batch of pieces of these files, from an offset in the first, and where the next batch starts."""
    pieces: List[Piece] = []
    room = BATCH_BYTES
    for number, name in enumerate(names):
        packer, packed = zlib.compressobj(1), bytearray()
        with open(host.path(f"{folder}/{name}"), "rb") as file:
            file.seek(offset)
            for block in iter(lambda: file.read(BLOCK_BYTES), b""):
                packed += packer.compress(block)
                if len(packed) >= room:
                    break
            end = file.tell()
        packed += packer.flush()
        pieces.append([name, offset, base64.b64encode(packed).decode()])
        room, offset = room - len(packed), 0
        if end < os.path.getsize(host.path(f"{folder}/{name}")):
            return {"pieces": pieces, "done": number, "offset": end}
        if room <= 0:
            break
    return {"pieces": pieces, "done": len(pieces), "offset": 0}


def write_pieces(host: Host, folder: str, pieces: List[Piece]) -> None:
    for name, offset, text in pieces:
        if name.startswith("/") or ".." in name.split("/"):
            raise HostError(f"{name} would lie outside {folder}")
        path, packed, unpacker = host.path(f"{folder}/{name}"), base64.b64decode(text), zlib.decompressobj()
        make_private_folder(os.path.dirname(path))
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.seek(offset)
            for start in range(0, len(packed), 4096):  # A few bytes may stand for a thousand times as many.
                file.write(unpacker.decompress(packed[start : start + 4096]))
            file.write(unpacker.flush())
            file.truncate()
            file.flush()
            os.fsync(file.fileno())


def _measured(real_path: str) -> Optional[Dict[str, Any]]:
    if not os.path.isfile(real_path):
        return None
    size, checksum = os.path.getsize(real_path), hashlib.sha256()
    # etcd appends the SHA-256 of a snapshot to it, and knows one that has it by this remainder.
    body = size - checksum.digest_size if size % 512 == checksum.digest_size else size
    with open(real_path, "rb") as file:
        for start in range(0, body, BLOCK_BYTES):
            checksum.update(file.read(min(BLOCK_BYTES, body - start)))
        end = file.read()
    own_hash = checksum.digest() == end if end else None
    checksum.update(end)
    return {"size": size, "sha256": checksum.hexdigest(), "own_hash": own_hash}


def measure_files(host: Host, folder: str, names: List[str]) -> Dict[str, Optional[Dict[str, Any]]]:
    """Return each file's size and checksum, and whether the hash at a snapshot's end fits, if it has one."""
    return {name: _measured(host.path(f"{folder}/{name}")) for name in names}


def describe_place(host: Host, path: str) -> Optional[Dict[str, Any]]:
    """Return the folder that a path is or lies in, with the names in it, or None if there is no such path."""
    if not os.path.exists(host.path(path)):
        return None
    folder, name = (path, None) if os.path.isdir(host.path(path)) else os.path.split(path)
    modified = os.path.getmtime(host.path(path))
    return {"folder": folder, "file": name, "names": sorted(os.listdir(host.path(folder))), "modified": modified}


def list_backups(host: Host, parent: str) -> Dict[str, Any]:
    """Return the mark of each backup in a folder that has a snapshot of etcd. One that is damaged is empty."""
    marks = {}
    for folder in find_files(host, parent, "*"):
        with ignoring_os_errors():  # Such as lost+found.
            mark = read_bytes(host, f"{folder}/{BACKUP_MARK}")
            try:
                record = None if mark is None else dict(json.loads(mark.decode()))
            except (TypeError, ValueError):
                record = {}
            is_set = "kind" in (record or ()) or find_files(host, folder, "manifest.json")
            if is_set or (record is not None and find_files(host, folder, "etcd.db")):
                marks[folder] = record or {}
    return marks
