"""Asks etcd's members who they are, how they are, and what they hold."""

import contextlib
import os
import re
from typing import Any, Dict, Iterator, List, Optional, Tuple, Union
from urllib.parse import urlsplit

from .._grpc.etcd_grpc import Grpc
from .._portable.errors import HostError
from .._portable.etcd import Gateway, connect, connect_endpoint, grpc_client
from .._portable.etcd_pages import CONNECT_TIMEOUT, root_of, scan
from .._portable.flags import parse_flags
from .._portable.host import Host
from .._portable.processes import command_lines
from .etcd_services import settings_of_process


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


def etcd_largest_value(host: Host, stores: List[Dict[str, Any]], folders: List[str]) -> int:
    """Return the size of the largest value in these folders."""
    largest = 0
    for etcd in stores:
        client = admin_client(host, etcd)
        for folder in folders:
            for page in scan(client, root_of(etcd) + f"{folder}/".encode(), at_one_revision=False):
                largest = max([largest, *(value.size for value in page.values)])
    return largest


DEFAULT_QUOTA = 2 << 30


def _in_metrics(host: Host, etcd: Dict[str, Any], endpoint: str) -> Optional[int]:
    with contextlib.suppress(HostError), Gateway(host, etcd, endpoint).open("/metrics", None, CONNECT_TIMEOUT) as reply:
        match = re.search(rb"\netcd_server_quota_backend_bytes (\S+)", reply.read())
        return int(float(match.group(1))) if match else None
    return None


def _of_a_local_member(etcd: Dict[str, Any]) -> Optional[int]:
    """Return what a member of this cluster on this host was started with. Installers give all the same quota."""
    addresses = {urlsplit(url).netloc for url in etcd["endpoints"]}
    for pid, argv in command_lines("etcd"):
        with contextlib.suppress(OSError, ValueError):
            settings = {**settings_of_process(pid), **parse_flags(argv)}
            listens = {urlsplit(url).netloc for url in settings.get("listen-client-urls", "").split(",")}
            if listens & addresses and "config-file" not in settings:
                return int(settings.get("quota-backend-bytes", 0)) or DEFAULT_QUOTA
    return None


def quota_of(host: Host, etcd: Dict[str, Any], endpoint: str) -> Optional[int]:
    """Return the quota in bytes, a negative number if there is none, or None if it is not known."""
    # With --listen-client-http-urls, the client port has no metrics.
    return _in_metrics(host, etcd, endpoint) or _of_a_local_member(etcd)


def snapshot_restorers(host: Host) -> List[str]:
    """Return those of etcd's tools in the installer's folder that have the command `snapshot restore`."""
    able = []
    for name in ("etcdctl", "etcdutl"):
        path = host.path(f"{host.bin_dir}/{name}")
        # Asked for help on a command that it lacks, it lists the others and ends well.
        argv = ["env", "-i", "ETCDCTL_API=3", path, "snapshot", "restore", "--help"]
        if os.path.isfile(path) and b"--initial-cluster" in host.run(argv, f"{name} snapshot restore --help"):
            able.append(name)
    return able
