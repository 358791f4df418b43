"""Checks the inventory against the cluster's own records of its API servers."""

from __future__ import annotations

import datetime
import ipaddress
import time
from collections.abc import Collection, Iterator
from typing import Any

from ..._base.errors import Refusal
from ..._transport.fleet import Request
from .control_plane import ControlPlane, missing_manifest

# A server renews its leases every 10 s, and the one in etcd lasts 15 s.
LAPSE_SECONDS = 20
IDENTITY_LEASE_SECONDS = 40
ENDPOINTS = "/api/v1/namespaces/default/endpoints/kubernetes"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases?labelSelector=apiserver.kubernetes.io/identity"
PODS = "/api/v1/namespaces/kube-system/pods?labelSelector=component%3Dkube-apiserver"
NODES = "/api/v1/nodes?labelSelector=node-role.kubernetes.io/control-plane"
ADDRESS_ANNOTATION = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint"


def _canonical(address: str) -> str:
    try:
        return str(ipaddress.ip_address(address.strip("[]")))
    except ValueError:
        return address


def _advertised(plane: ControlPlane) -> dict[str, str | None]:
    addresses: dict[str, str | None] = {}
    for host, seen in plane.seen.items():
        given = (_canonical(seen.pod.flags.get(flag, "")) for flag in ("advertise-address", "bind-address"))
        addresses[host] = next((address for address in given if address not in ("", "0.0.0.0", "::")), None)
    return addresses


def _is_fresh(lease: dict[str, Any]) -> bool:
    renewed = datetime.datetime.fromisoformat(lease["spec"].get("renewTime", "1970-01-01T00:00:00")[:19] + "+00:00")
    return time.time() - renewed.timestamp() < IDENTITY_LEASE_SECONDS


def _strangers(plane: ControlPlane, lost: Collection[str]) -> Iterator[str]:
    host, advertised = plane.best_host(), _advertised(plane)
    names = {name.lower() for member, seen in plane.seen.items() for name in (member, seen.state["hostname"])}

    def get(path: str) -> dict[str, Any]:
        if not plane.seen[host].member.server.ready:
            return {}
        return plane.fleet.call(host, Request("api_get", server=plane.server(host), path=path), plane.timeout) or {}

    etcd = plane.seen[host].pod.etcd_stores()[0]
    live = plane.fleet.call(host, Request("etcd_keys", etcd=etcd, folder="masterleases"), plane.timeout)
    if not live:  # The servers run with another --endpoint-reconciler-type, or none is up.
        live = [
            address["ip"] for subset in get(ENDPOINTS).get("subsets") or [] for address in subset.get("addresses") or []
        ]
        for lease in filter(_is_fresh, get(LEASES).get("items") or []):
            name = lease["metadata"].get("labels", {}).get("kubernetes.io/hostname", "")
            if name and name.lower() not in names:
                yield f"a live API server on {name}"
    unmatched = sorted({_canonical(address) for address in live} - set(advertised.values()))
    if len(unmatched) > list(advertised.values()).count(None):
        yield from (f"a live API server at {address}" for address in unmatched)
    for pod in get(PODS).get("items") or []:
        node, endpoint = (
            pod["spec"].get("nodeName", ""),
            (pod["metadata"].get("annotations") or {}).get(ADDRESS_ANNOTATION, ""),
        )
        addresses = {_canonical(endpoint.rpartition(":")[0]), _canonical(pod.get("status", {}).get("hostIP", ""))}
        if node.lower() not in names and node not in lost and not addresses & {*advertised.values(), *unmatched}:
            yield f"an API server's pod on the node {node}"


def _require_new_hosts_to_be_new(plane: ControlPlane) -> None:
    host = plane.best_host()
    if not plane.not_installed or not plane.seen[host].member.server.ready:
        return
    request = Request("api_list", server=plane.server(host), path=NODES, fields=["metadata.name"])
    nodes = {node["metadata"]["name"] for node in plane.fleet.call(host, request, plane.timeout)}
    for new_host in plane.not_installed:
        if (name := (plane.installer.node_name(new_host) or new_host).lower()) in nodes:
            raise missing_manifest(plane.installer, new_host, f"the control-plane Node {name}")


def require_all_servers(plane: ControlPlane, lost: Collection[str]) -> None:
    """A server that is left out would go on writing with a key that the others drop."""
    places = [(address, plane.server(host)["url"]) for host, address in _advertised(plane).items() if address]
    if len(set(places)) < len(places):
        raise Refusal("Two hosts of the inventory have the same API server. List each control-plane host once.")
    _require_new_hosts_to_be_new(plane)
    deadline = time.monotonic() + (LAPSE_SECONDS if lost else 0)
    while strangers := list(_strangers(plane, lost)):
        if time.monotonic() > deadline:
            raise Refusal(
                f"The cluster has {' and '.join(strangers)}, which the migration would leave out: its members are "
                f"{', '.join(plane.seen)}. Add the host to the inventory or, if it is powered off for good, to "
                "belay_lost_hosts. A host whose API server runs is not lost."
            )
        time.sleep(2)
