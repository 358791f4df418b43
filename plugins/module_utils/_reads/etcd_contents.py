"""Which cluster an etcd holds, and how two differ. These reads need no quorum, and no value leaves the host."""

import contextlib
import re
from typing import Any, Dict, Iterator, List, Optional, Tuple

from .._grpc.etcd_grpc import Grpc
from .._portable.errors import HostError
from .._portable.etcd import grpc_client
from .._portable.etcd_pages import Page, root_of, scan
from .._portable.etcd_scan import folder_of
from .._portable.host import Host
from .._portable.pem import public_view

EXAMPLES = 3
_UID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")
# The API server and the controller manager publish the cluster's CAs in these.
_PUBLISHED = (b"configmaps/kube-system/extension-apiserver-authentication", b"configmaps/kube-system/kube-root-ca.crt")


def _answering(host: Host, etcd: Dict[str, Any]) -> Grpc:
    problems = []
    for endpoint in etcd["endpoints"]:
        try:
            client = grpc_client(host, etcd, endpoint)
            client.keys(root_of(etcd), root_of(etcd) + b"\0", 1)
            return client
        except HostError as error:
            problems.append(str(error))
    raise HostError("; ".join(problems) or "the API server names no endpoint")


def _answers(host: Host, etcd: Dict[str, Any], member: Dict[str, Any]) -> bool:
    with contextlib.suppress(HostError):
        return _answering(host, {**etcd, "endpoints": member["client_urls"]}).member_id == member["id"]
    return False


def etcd_contents(host: Host, etcd: Dict[str, Any], own_peers: Optional[List[str]] = None) -> Dict[str, Any]:
    """Return what tells this cluster from others. With `own_peers`, names or URLs, also who else answers."""
    client, root = _answering(host, etcd), root_of(etcd)
    namespace = client.value(root + b"namespaces/kube-system")
    uid = _UID.search(namespace or b"")
    # In JSON, a line ends in a backslash and an n.
    published = b"".join(client.value(root + key) or b"" for key in _PUBLISHED).replace(b"\\n", b"\n")
    members = [] if own_peers is None else client.members()
    others = [one for one in members if not {one["name"], *one["peer_urls"]}.intersection(own_peers or ())]
    return {
        "cluster_id": format(client.cluster_id, "x"),
        "revision": client.keys(root, root + b"\0", 1).revision,
        "has_kubernetes": namespace is not None,
        "uid": uid and uid.group().decode(),
        "authorities": public_view(b"\n".join(_CERTIFICATE.findall(published))),
        "other_members": [f"{one['name']} at {one['peer_urls'][0]}" for one in others if _answers(host, etcd, one)],
    }


class _Keys:
    """A client for `scan` that fetches no values."""

    # etcd loads the values all the same.
    page_size = 32

    def __init__(self, client: Grpc) -> None:
        self._client = client

    def page(self, start: bytes, end: bytes, limit: int, _revision: int) -> Page:
        return self._client.keys(start, end, limit)


def _revisions(host: Host, etcd: Dict[str, Any]) -> Iterator[Tuple[bytes, int]]:
    root = root_of(etcd)
    for page in scan(_Keys(_answering(host, etcd)), root, at_one_revision=False):
        for value in page.values:
            yield value.key[len(root) :], value.revision


def _differing(before: Iterator[Tuple[bytes, int]], now: Iterator[Tuple[bytes, int]]) -> Iterator[Tuple[str, bytes]]:
    """Walk two sorted lists side by side, so that neither is held in memory."""
    old, new = next(before, None), next(now, None)
    while old or new:
        if old and new and old[0] == new[0]:
            if old[1] != new[1]:
                yield "changed", new[0]
            old, new = next(before, None), next(now, None)
        elif new and (not old or new[0] < old[0]):
            yield "created", new[0]
            new = next(now, None)
        elif old:
            yield "deleted", old[0]
            old = next(before, None)


def etcd_differences(host: Host, before: Dict[str, Any], now: Dict[str, Any]) -> List[Dict[str, Any]]:
    """Count by folder the keys that were created, changed and deleted between two states, with some names."""
    found: Dict[Tuple[str, bytes], Dict[str, Any]] = {}
    for how, key in _differing(_revisions(host, before), _revisions(host, now)):
        folder = folder_of(key)
        empty = {"how": how, "folder": folder.decode("utf-8", "replace"), "count": 0, "examples": []}
        entry = found.setdefault((how, folder), empty)
        entry["count"] += 1
        if len(entry["examples"]) < EXAMPLES:
            entry["examples"].append(key[len(folder) + 1 :].decode("utf-8", "replace"))
    return list(found.values())
