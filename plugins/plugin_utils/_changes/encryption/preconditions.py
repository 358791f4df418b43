"""What must hold before the first change. That no API server is left out is checked again at each count."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....module_utils._changes.etcd_room import usable
from ....module_utils._reads.etcd_members import DEFAULT_QUOTA
from ..._base.errors import Refusal
from ..._base.text import unique
from ..._kube.addresses import address_in
from ..._kube.encryption.config import IDENTITY
from ..._kube.encryption.resource_names import DISCOVERY, unmatched_names
from ..._kube.encryption.resources import WITHOUT_API
from ..._kube.x509.certificates import seconds_of
from ..._model.etcd import StoredGroup
from ..._transport.fleet import HostFailure, Request
from ..storage_rewrite.job import RewriteJob, Stopped
from .control_plane import ControlPlane, missing_manifest
from .model import MigrationState, Rescue, Rewrite, Step, Target
from .situation import Situation

# A server renews its leases every 10 s, and the one in etcd lasts 15 s.
LAPSE_SECONDS = 20
IDENTITY_LEASE_SECONDS = 40
ENDPOINTS = "/api/v1/namespaces/default/endpoints/kubernetes"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases?labelSelector=apiserver.kubernetes.io/identity"
PODS = "/api/v1/namespaces/kube-system/pods?labelSelector=component%3Dkube-apiserver"
NODES = "/api/v1/nodes?labelSelector=node-role.kubernetes.io/control-plane"
ADDRESS_ANNOTATION = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint"
# A first estimate, which spares most operators a migration that stops half way. The rewrite watches the real size.
GROWTH = 1.5


def require_provable_servers(plane: ControlPlane) -> None:
    for member in plane.members:
        if not member.server.can_be_asked:
            raise Refusal(f"{member.name}: its API server cannot be asked whether it is ready: {member.server.problem}")


def require_healthy_servers(plane: ControlPlane, observed: MigrationState, target: Target) -> None:
    """Refuse if an API server is down, unless the migration is its cure."""
    situation = Situation(observed, target)
    if not any(member.ready for member in observed.members) or any(group.closed_on for group in observed.groups):
        return
    for member in observed.members:
        if not member.ready and member.reaches_plugins and situation.opens(member.config, situation.in_use):
            server = plane.statuses()[member.name]
            if member.loaded or server.process is None:
                raise Refusal(
                    f"The API server of {member.name} is not ready ({server.problem}), although its file opens all "
                    "that etcd holds. Repair it first or, if the host is gone for good, add it to belay_lost_hosts."
                )


def require_one_etcd(plane: ControlPlane) -> None:
    requests = {host: Request("etcd_cluster_id", etcd=pod.etcd_stores()[0]) for host, pod in plane.pods.items()}
    clusters = plane.fleet.call_all(requests, plane.timeout)
    if len(set(clusters.values())) > 1:
        raise Refusal(
            f"{', '.join(clusters)} do not all use the same etcd, so they are not one cluster. Check the inventory."
        )


def _require_room(member: Mapping[str, Any], growth: float, assumed_quota: int | None) -> None:
    quota = member["quota"] or assumed_quota or DEFAULT_QUOTA
    if quota < 0 or (member["size"] < usable(quota) and member["used"] + growth <= quota):
        return
    advice = "Compact and defragment it, or raise --quota-backend-bytes."
    if not member["quota"]:
        advice += " It does not tell its quota: if that is larger, set belay_etcd_quota to it."
    raise Refusal(
        f"etcd has too little room for the rewrite: the database of {member['name']} has {member['size'] / 2**20:.1f} "
        f"of {quota / 2**20:.1f} MiB, with {member['used'] / 2**20:.1f} MiB in use, and that would grow by about "
        f"{growth / 2**20:.1f} MiB. {advice}"
    )


def require_healthy_etcd(plane: ControlPlane, steps: Sequence[Step]) -> None:
    host = plane.best_host()
    sizes = [sum(group.size for group in step.needs_rewrite) for step in steps if isinstance(step, Rewrite)]
    sizes += [sum(group.size for group in step.lost) for step in steps if isinstance(step, Rescue)]
    growth = GROWTH * max(sizes, default=0)
    for etcd in plane.etcd_stores():
        members = plane.fleet.call(host, Request("etcd_health", etcd=etcd), plane.timeout * 2)
        down = [member for member in members if "problem" in member]
        if len(down) > len(plane.lost):
            problems = "; ".join(f"{member['name']}: {member['problem']}" for member in down)
            raise Refusal(
                f"etcd is not healthy ({problems}). Repair it first, or name its dead host in belay_lost_hosts."
            )
        for member in (member for member in members if member not in down):
            if member["alarms"]:
                raise Refusal(
                    f"etcd is not healthy: {member['name']} reports {', '.join(member['alarms'])}. Clear that first."
                )
            if growth:
                _require_room(member, growth, plane.etcd_quota)


def require_a_way_to_restart(plane: ControlPlane, hosts: Sequence[str]) -> None:
    """Refuse unless each of these hosts, which have no restart command, can restart its API server."""
    for host, pods in plane.fleet.call_all({host: Request("running_pods") for host in hosts}, plane.timeout).items():
        if not pods and plane.statuses()[host].ready:
            raise Refusal(
                f"{host}: the container runtime does not list the API server. Set belay_apiserver_restart_command."
            )


def require_rewritable(plane: ControlPlane, job: RewriteJob, needs_rewrite: Sequence[StoredGroup]) -> None:
    """Refuse a rewrite that would fail. It looks again itself; this only avoids a migration that stops half way."""
    altered = []
    if not all(member.server.ready for member in plane.members):
        return
    for group in {group.resource: group for group in needs_rewrite if group.resource not in WITHOUT_API}.values():
        try:
            altered += job.find_mutations([group.resource])
        except Stopped:  # A list cannot be read yet, which is what a rescue is for.
            return
        except HostFailure:
            raise
        except Refusal as refusal:
            raise Refusal(
                f"etcd holds {group}, such as {', '.join(group.examples)}, that cannot be rewritten: {refusal} "
                "If they are left over from an API that was removed, delete them with `etcdctl del`."
            ) from None
    if altered and not job.options.allow_mutation:
        raise Refusal(
            f"Rewriting would change objects. {' '.join(altered)} To accept that, set "
            "belay_encryption_allow_mutation: true."
        )


def require_known_resources(
    plane: ControlPlane, target: Target, groups: Sequence[StoredGroup], variable: str
) -> list[str]:
    """Refuse a name that is a mistake. Return a note for each that may be a resource that is not installed yet."""
    discovery, stored = None, [group.resource for group in groups]
    if unmatched_names(target.resources, None, stored) and plane.is_any_ready():
        discovery = plane.call_api(Request, DISCOVERY)
    unmatched = unmatched_names(target.resources, discovery, stored)
    if mistakes := [str(name) for name in unmatched if name.is_mistake]:
        message = f"{' '.join(mistakes)} Set {variable} to the right names, and run again."
        encrypted = unique(group.resource for group in groups if group.key != IDENTITY)
        if dropped := [resource for resource in encrypted if target.config.pattern_for(resource) is None]:
            message += (
                f" As it is, the list leaves out {', '.join(dropped)}. Do not set belay_encryption_allow_decrypt "
                "unless you mean to store them as plaintext."
            )
        raise Refusal(message)
    if discovery is None:
        return [f"No API server is ready, so the name '{name.name}' could not be checked." for name in unmatched]
    return [str(name) for name in unmatched]


def _canonical(address: str) -> str:
    return address_in(address.strip("[]")) or address


def _advertised(plane: ControlPlane) -> dict[str, str | None]:
    addresses: dict[str, str | None] = {}
    for host, pod in plane.pods.items():
        given = (_canonical(pod.flags.get(flag, "")) for flag in ("advertise-address", "bind-address"))
        addresses[host] = next((address for address in given if address not in ("", "0.0.0.0", "::")), None)
    return addresses


def _is_fresh(lease: dict[str, Any]) -> bool:
    return time.time() - seconds_of(lease["spec"].get("renewTime")) < IDENTITY_LEASE_SECONDS


def _servers_left_out(plane: ControlPlane) -> Iterator[str]:
    host, advertised = plane.best_host(), _advertised(plane)
    names = {name.lower() for member, current in plane.hosts.items() for name in (member, current.state["hostname"])}

    def get(path: str) -> dict[str, Any]:
        return (plane.call_api(Request, "api_get", path=path) or {}) if plane.is_any_ready() else {}

    etcd = plane.etcd_stores()[0]
    live = plane.fleet.call(host, Request("etcd_keys", etcd=etcd, folder="masterleases"), plane.timeout)
    if not live:  # The servers run with another --endpoint-reconciler-type, or none is up.
        subsets = get(ENDPOINTS).get("subsets") or []
        live = [address["ip"] for subset in subsets for address in subset.get("addresses") or []]
        for lease in filter(_is_fresh, get(LEASES).get("items") or []):
            name = lease["metadata"].get("labels", {}).get("kubernetes.io/hostname", "")
            if name and name.lower() not in names:
                yield f"a live API server on {name}"
    unmatched = sorted({_canonical(address) for address in live} - set(advertised.values()))
    if len(unmatched) > list(advertised.values()).count(None):
        yield from (f"a live API server at {address}" for address in unmatched)
    for pod in get(PODS).get("items") or []:
        node = pod["spec"].get("nodeName", "")
        endpoint = (pod["metadata"].get("annotations") or {}).get(ADDRESS_ANNOTATION, "")
        addresses = {_canonical(endpoint.rpartition(":")[0]), _canonical(pod.get("status", {}).get("hostIP", ""))}
        if node.lower() not in names and node not in plane.lost and not addresses & {*advertised.values(), *unmatched}:
            yield f"an API server's pod on the node {node}"


def _require_new_hosts_to_be_new(plane: ControlPlane) -> None:
    if not plane.not_installed or not plane.is_any_ready():
        return
    items = plane.call_api(Request, "api_list", path=NODES, fields=["metadata.name"])
    nodes = {item["metadata"]["name"] for item in items}
    for new_host in plane.not_installed:
        if (name := (plane.installer.node_name(new_host) or new_host).lower()) in nodes:
            raise missing_manifest(plane.installer, new_host, f"the control-plane Node {name}")


def require_all_servers(plane: ControlPlane) -> None:
    """Refuse unless every API server takes part. One left out would go on writing with a key that the others drop."""
    places = [(address, plane.server(host)["url"]) for host, address in _advertised(plane).items() if address]
    if len(set(places)) < len(places):
        raise Refusal("Two hosts of the inventory have the same API server. List each control-plane host once.")
    _require_new_hosts_to_be_new(plane)
    deadline = time.monotonic() + (LAPSE_SECONDS if plane.lost else 0)
    while left_out := list(_servers_left_out(plane)):
        if time.monotonic() > deadline:
            raise Refusal(
                f"The cluster has {' and '.join(left_out)}, which the migration would leave out: its members are "
                f"{', '.join(plane.hosts)}. Add the host to the inventory or, if it is powered off for good, to "
                "belay_lost_hosts. A host whose API server runs is not lost."
            )
        time.sleep(2)
