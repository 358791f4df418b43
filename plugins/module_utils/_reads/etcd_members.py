"""Asks etcd's members who they are, how they are, and what they hold."""

import contextlib
from typing import Any, Dict, Iterator, List, Tuple, Union

from .._grpc.etcd_grpc import Grpc
from .._portable.errors import HostError
from .._portable.etcd import connect, connect_endpoint, grpc_client
from .._portable.etcd_pages import root_of, scan
from .._portable.host import Host
from .etcd_quota import quota_of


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
