"""Proves that the etcd which we read is the one that the API server uses. An empty count alone proves nothing."""

from __future__ import absolute_import, division, print_function

from . import api as api_client
from . import etcd as etcd_client
from .api import METADATA_LIST, Api
from .errors import HostError
from .etcd_pages import end_of, root_of
from .host import Host

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

API_SECONDS = 5
TRIES = 3
# An API server fills some of these at its first start.
SIGNS_OF_A_CLUSTER = (b"namespaces/", b"ranges/", b"configmaps/", b"secrets/")
ADVICE = (
    "Check --etcd-servers, --etcd-servers-overrides and --etcd-prefix in the API server's configuration against the "
    "running server. After a restore of etcd, restart the API servers"
)


def key_of(etcd, folder, namespace, name):
    # type: (Dict[str, Any], str, Optional[str], str) -> bytes
    """Return the key under which the API server stores an object."""
    return root_of(etcd) + "/".join(filter(None, (folder, namespace, name))).encode("utf-8")


def _get(api, path, headers=None):
    # type: (Api, str, Optional[Dict[str, str]]) -> Any
    response = api.request("GET", path, None, headers)
    return response.json() if response.status == 200 else None


def _first_page(api, resource):
    # type: (Api, str) -> Any
    """Return a list with one object at most, or None if this server cannot list the resource from its own etcd."""
    plural, _dot, group = resource.partition(".")
    base = "/api/v1"
    if group:
        version = ((_get(api, "/apis/" + group) or {}).get("preferredVersion") or {}).get("version")
        service = version and _get(api, "/apis/apiregistration.k8s.io/v1/apiservices/%s.%s" % (version, group))
        if not service or service["spec"].get("service"):
            return None
        base = "/apis/%s/%s" % (group, version)
    page = _get(api, "%s/%s?limit=1" % (base, plural), {"Accept": METADATA_LIST["Accept"] + ",application/json"})
    return page if page and page["metadata"].get("resourceVersion", "").isdigit() else None


def _holds(client, etcd, folder, page):
    # type: (Any, Dict[str, Any], str, Dict[str, Any]) -> bool
    """Tell whether etcd holds what the list shows. It is read at the list's revision, so no write can interfere."""
    items, about = page.get("items") or [], page["metadata"]
    revision, start = int(about["resourceVersion"]), key_of(etcd, folder, None, "") + b"/"
    try:
        count = client.page(start, end_of(start), 1, revision).count
    except HostError as error:
        if error.kind == "future":
            return False
        raise
    is_counted = "remainingItemCount" in about or not about.get("continue")  # Not before Kubernetes 1.16.
    if is_counted and count != len(items) + about.get("remainingItemCount", 0):
        return False
    if not items:
        return True
    first = items[0]["metadata"]
    key = key_of(etcd, folder, first.get("namespace"), first["name"])
    stored = client.page(key, key + b"\0", 1, revision).values
    return [str(value.revision) for value in stored] == [first["resourceVersion"]]


def _disagrees(api, clients, stores, resource, folder):
    # type: (Api, List[Any], List[Dict[str, Any]], str, str) -> bool
    for _try in range(TRIES):
        try:
            page = _first_page(api, resource)
        except HostError:
            raise HostError("the API server does not answer", "no_api")
        if page is None:
            return False
        was_compacted = False
        for client, etcd in zip(clients, stores):
            try:
                if _holds(client, etcd, folder, page):
                    return False
            except HostError as error:
                if error.kind != "compacted":
                    raise
                was_compacted = True
        if not was_compacted:
            break
    return True  # Also if each new list is compacted already: that etcd is ahead of the API server's own.


def require_agreement(host, client, stores, server, folders):
    # type: (Host, Any, List[Dict[str, Any]], Optional[Dict[str, Any]], Dict[str, str]) -> None
    """Raise unless etcd holds a cluster, and agrees with the API on each resource that the API can list.

    `client` reads the first of `stores`. `folders` has etcd's folder for each resource.
    """
    root = root_of(stores[0])
    where = "etcd at %s under %s" % (client.endpoint, root.decode("utf-8"))
    if not any(client.page(root + sign, end_of(root + sign), 1).values for sign in SIGNS_OF_A_CLUSTER):
        raise HostError("there is no cluster in %s. %s" % (where, ADVICE), "disagrees")
    if server is None:
        return
    clients = [client] + [etcd_client.connect(host, etcd) for etcd in stores[1:]]
    try:
        api = api_client.connect(host, server, API_SECONDS)
        for resource, folder in sorted(folders.items()):
            if _disagrees(api, clients, stores, resource, folder):
                message = "the API server lists other %s than there are in %s. %s" % (resource, where, ADVICE)
                raise HostError(message, "disagrees")
    except HostError as error:
        if error.kind not in ("no_api", "credentials"):  # A rescue must work without the API.
            raise


def etcd_agreement(host, stores):
    # type: (Host, List[Dict[str, Any]]) -> None
    """Raise unless these etcd clusters are those of the kubeconfig's server."""
    require_agreement(host, etcd_client.connect(host, stores[0]), stores, {}, {"namespaces": "namespaces"})
