"""etcd's health, snapshots, compaction and defragmentation."""

import contextlib
import hashlib
import os
import shutil
from typing import IO, Any, Dict, Iterator, List, Tuple, Union

from .errors import HostError
from .etcd import connect, connect_endpoint, grpc_client
from .etcd_grpc import Grpc
from .etcd_pages import root_of, scan
from .etcd_quota import quota_of
from .host import Host
from .writes import make_private_folder, replacing


def admin_client(host: Host, etcd: Dict[str, Any]) -> Grpc:
    """Return a client of the first endpoint that works."""
    return connect(host, etcd, [grpc_client])


def member_clients(host: Host, etcd: Dict[str, Any]) -> Iterator[Tuple[Dict[str, Any], Union[Grpc, HostError]]]:
    """Yield each member with a client of it, or with the reason why there is none."""
    # A member may advertise an address that only its own host can use, so ask the API server's endpoints first.
    clients = {}
    for endpoint in etcd["endpoints"]:
        with contextlib.suppress(HostError):
            client = connect_endpoint(host, etcd, endpoint, [grpc_client])
            clients[client.member_id] = client
    for member in (next(iter(clients.values()), None) or admin_client(host, etcd)).members():
        if member["learner"]:
            yield member, HostError("a learner answers no read that needs a quorum")
            continue
        try:
            found = clients.get(member["id"]) or admin_client(host, {**etcd, "endpoints": member["client_urls"]})
        except HostError as error:
            found = error
        yield member, found


def etcd_cluster_id(host: Host, etcd: Dict[str, Any]) -> str:
    return str(admin_client(host, etcd).cluster_id)


def _condition(host: Host, etcd: Dict[str, Any], client: Union[Grpc, HostError]) -> Dict[str, Any]:
    if isinstance(client, HostError):
        return {"problem": str(client)}
    try:
        status = client.status()
    except HostError as error:
        return {"problem": str(error)}
    return {**status._asdict(), "quota": status.quota or quota_of(host, etcd, client.endpoint)}


def etcd_health(host: Host, etcd: Dict[str, Any], learners: bool = False) -> List[Dict[str, Any]]:
    """Return each voting member's name and addresses, and either its sizes or its problem."""
    health = []
    for member, client in member_clients(host, etcd):
        entry = {"name": member["name"], "urls": member["client_urls"] or member["peer_urls"]}
        entry.update(id=format(member["id"], "x"), learner=member["learner"])
        if not member["learner"]:
            health.append({**entry, **_condition(host, etcd, client)})
        elif learners:
            health.append(entry)
    return health


def etcd_keys(host: Host, etcd: Dict[str, Any], folder: str) -> List[str]:
    start = root_of(etcd) + f"{folder}/".encode()
    return [value.key[len(start) :].decode() for page in scan(connect(host, etcd), start) for value in page.values]


def _download(client: Grpc, file: IO[bytes]) -> None:
    """The stream ends in the SHA-256 of all before it, which a restore checks too."""
    checksum, last = hashlib.sha256(), b""
    for piece in client.snapshot():
        checksum.update(last)
        file.write(piece)
        last = piece
    if checksum.digest() != last:
        raise HostError("etcd's snapshot arrived incomplete")


def etcd_snapshot(host: Host, etcd: Dict[str, Any], path: str) -> None:
    """One that is there already is never overwritten."""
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
        if error.kind != "compacted":  # Else an API server has got further already.
            raise


def etcd_defragment(host: Host, etcd: Dict[str, Any]) -> List[str]:
    """One member at a time, since each stops serving meanwhile. Returns those that could not be reached."""
    skipped = []
    for member, client in member_clients(host, etcd):
        if isinstance(client, Grpc):
            client.defragment()
        elif not member["learner"]:
            skipped.append(member["name"])
    return skipped
