"""Takes snapshots of etcd, compacts it and defragments it."""

import hashlib
import os
import shutil
from typing import IO, Any, Dict, List

from .._grpc.etcd_grpc import Grpc
from .._portable.errors import HostError
from .._portable.host import Host
from .._portable.writes import make_private_folder, replacing
from .._reads.etcd_members import admin_client, member_clients


def _download(client: Grpc, file: IO[bytes]) -> None:
    """Write the snapshot to the file. The stream ends in the SHA-256 of all before it, which is checked."""
    checksum, last = hashlib.sha256(), b""
    for piece in client.snapshot():
        checksum.update(last)
        file.write(piece)
        last = piece
    if checksum.digest() != last:
        raise HostError("etcd's snapshot arrived incomplete")


def etcd_snapshot(host: Host, etcd: Dict[str, Any], path: str) -> None:
    """Save a snapshot, unless one is there already."""
    target = host.path(path)
    if os.path.exists(target):
        return
    client = admin_client(host, etcd)
    make_private_folder(os.path.dirname(target))
    size, free = client.status().size, shutil.disk_usage(os.path.dirname(target)).free
    if free < 3 * size:  # etcd may share the disk, and grows in the rewrite.
        raise HostError(
            f"{os.path.dirname(path)} has {free >> 20} MiB free, and etcd's snapshot of "
            f"{size >> 20} MiB needs three times that"
        )
    with replacing(target) as file:
        _download(client, file)


def etcd_compact(host: Host, etcd: Dict[str, Any], revision: int) -> None:
    try:
        admin_client(host, etcd).compact(revision)
    except HostError as error:
        if error.kind != "compacted":  # Else it is compacted that far already.
            raise


def etcd_defragment(host: Host, etcd: Dict[str, Any]) -> List[str]:
    """Defragment one member at a time, since each stops serving meanwhile. Return those that were not reached."""
    skipped = []
    for member, client in member_clients(host, etcd):
        if isinstance(client, Grpc):
            client.defragment()
        elif not member["learner"]:
            skipped.append(member["name"])
    return skipped
