"""Reads and edits the objects that name the endpoint."""

from __future__ import annotations

import base64
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from ..._base.errors import known
from ..._kube.addresses import normal_name
from ..._kube.documents import Json, dig
from ..._kube.endpoint import THIS_HOST, Endpoint, parse_endpoint
from ..._kube.kubeadm_config import DOCUMENTS, KUBEADM, document_in, path_of
from ..._kube.node import CONTROL_PLANE_ROLE, MASTER_ROLE
from ..._kube.workload import WORKLOAD_PATHS
from ..._kube.x509.certificates import seconds_of
from ..._transport.fleet import Change, Request
from .model import Holder, Kind, Reader
from .steps import Move

# Sends an operation to the API, through a member's own server: (Request or Change, operation, **arguments).
ApiCall = Callable[..., Any]

# Where installers and the network plugins' own manifests put what must reach the API before Services work.
SYSTEM_NAMESPACES = "kube-system calico-system tigera-operator cilium kube-flannel kube-router kube-ovn".split()
CONFIG_MAP, ROLLING = "ConfigMap", ("DaemonSet", "Deployment")
PATHS = {
    CONFIG_MAP: "/api/v1/configmaps",
    **{kind: WORKLOAD_PATHS[kind] for kind in (*ROLLING, "StatefulSet", "CronJob")},
}
KUBE_PROXY, CLUSTER_INFO = f"{CONFIG_MAP} kube-system/kube-proxy", f"{CONFIG_MAP} kube-public/cluster-info"
KUBEADM_CONFIG = f"{CONFIG_MAP} kube-system/{KUBEADM}"
_CONTROL_PLANE_ROLES = {CONTROL_PLANE_ROLE, MASTER_ROLE}
_SERVICE_FIELDS = "metadata.name metadata.namespace spec.clusterIPs spec.externalIPs spec.ports.port".split()
_SERVICE_FIELDS += ["spec.ports.protocol", "status.loadBalancer.ingress"]
TOKENS = "/api/v1/namespaces/kube-system/secrets?fieldSelector=type%3Dbootstrap.kubernetes.io%2Ftoken"


def list_path(kind: str, namespace: str) -> str:
    group, _slash, resource = PATHS[kind].rpartition("/")
    return f"{group}/namespaces/{namespace}/{resource}"


def object_path(name: str) -> str:
    """Return the path of `Kind namespace/name`."""
    kind, namespace, own = name.replace("/", " ").split()
    return f"{list_path(kind, namespace)}/{own}"


def name_of(summary: Json) -> str:
    return f"{summary['kind']} {summary['namespace']}/{summary['name']}"


def endpoints_of(summary: Json) -> list[Endpoint]:
    return [endpoint for endpoint in map(parse_endpoint, summary["endpoints"]) if endpoint]


@dataclass(frozen=True)
class SystemObjects:
    # By name: the replies to endpoint_objects.
    summaries: Mapping[str, Json]
    # None where there is no such ConfigMap.
    cluster_configuration: Json | None
    # The API servers' port, which kubeadm takes for a controlPlaneEndpoint without one.
    port: int

    @property
    def _workloads(self) -> list[Json]:
        return [summary for summary in self.summaries.values() if summary["kind"] in ROLLING]

    @property
    def mounts(self) -> dict[Reader, list[str]]:
        return {Reader("", name_of(summary)): summary["host_paths"] for summary in self._workloads}

    def _readers_of(self, summary: Json) -> list[Json]:
        """Return the workloads that are known to read an object."""
        if summary["kind"] != CONFIG_MAP:
            return [summary]
        beside = (one for one in self._workloads if one["namespace"] == summary["namespace"])
        return [one for one in beside if summary["name"] in one["config_maps"]]

    def _meets_a_balancer(self, workload: Json, port: int) -> bool:
        """Tell whether this port of loopback may be the balancer on a pod's host.

        In a pod's own network it is that pod. On the control plane it is the API server beside the pod, which kube-vip
        and keepalived must go on calling, since the new endpoint may be theirs to serve.
        """
        is_on_members = all(_CONTROL_PLANE_ROLES.intersection(labels) for labels in workload["node_labels"])
        return workload["is_on_host_network"] and not (is_on_members and port == self.port)

    def named_by(self, summary: Json) -> list[Endpoint]:
        """Return an object's endpoints, without loopback where that is known to mean something else."""
        readers = self._readers_of(summary)
        return [
            at
            for at in endpoints_of(summary)
            if at.host not in THIS_HOST or not readers or any(self._meets_a_balancer(one, at.port) for one in readers)
        ]

    def holders(self) -> Iterator[Holder]:
        for name, summary in self.summaries.items():
            # An operator would put its own value back. kubeadm-config has URLs that only look like the endpoint.
            if (
                summary["owner"]
                or summary["is_immutable"]
                or name == KUBEADM_CONFIG
                or (summary["namespace"] == "kube-public") != (name == CLUSTER_INFO)
            ):
                continue
            add_on = Kind.ADD_ON_CONFIG if summary["kind"] == CONFIG_MAP else Kind.ADD_ON
            kind = {KUBE_PROXY: Kind.KUBE_PROXY, CLUSTER_INFO: Kind.CLUSTER_INFO}.get(name, add_on)
            workloads = self._readers_of(summary)
            readers = tuple(Reader("", name_of(one)) for one in workloads)
            is_on_hosts = kind.is_the_installers or any(one["is_on_host_network"] for one in workloads)
            yield from (Holder(kind, "", name, at, readers, is_on_hosts) for at in self.named_by(summary))
        if self.cluster_configuration is not None:
            endpoint = parse_endpoint(self.cluster_configuration.get("controlPlaneEndpoint") or "", self.port)
            yield Holder(Kind.KUBEADM_CONFIG, "", KUBEADM_CONFIG, endpoint)


def read_system_objects(call: ApiCall, port: int) -> SystemObjects:
    lists = [[kind, list_path(kind, namespace)] for namespace in SYSTEM_NAMESPACES for kind in (CONFIG_MAP, *ROLLING)]
    found = call(
        Request, "endpoint_objects", lists=[*lists, [CONFIG_MAP, list_path(CONFIG_MAP, "kube-public")]], naming=None
    )
    summaries = {name_of(summary): summary for summary in found}
    stored = call(Request, "api_get", path=path_of(KUBEADM)) if KUBEADM_CONFIG in summaries else None
    return SystemObjects(summaries, known(document_in(stored, KUBEADM)) if stored else None, port)


def objects_naming(call: ApiCall, endpoints: Collection[Endpoint]) -> list[Json]:
    """Search the ConfigMaps and workloads of every namespace."""
    naming = sorted(map(str, endpoints))
    found = call(Request, "endpoint_objects", lists=list(PATHS.items()), naming=naming) if naming else []
    return [summary for summary in found if name_of(summary) != KUBEADM_CONFIG]


def service_endpoints(call: ApiCall) -> dict[Endpoint, str]:
    """Return each address and port of a Service, with `Service namespace/name`."""
    found = {}
    for service in call(Request, "api_list", path="/api/v1/services", fields=_SERVICE_FIELDS):
        spec, ingress = service.get("spec", {}), dig(service, "status", "loadBalancer", "ingress") or []
        hosts = [*spec.get("clusterIPs", ()), *spec.get("externalIPs", ())]
        hosts += [entry[key] for entry in ingress for key in ("ip", "hostname") if key in entry]
        ports = [port["port"] for port in spec.get("ports", ()) if port.get("protocol", "TCP") == "TCP"]
        name = name_of({"kind": "Service", **service["metadata"]})
        found.update({Endpoint(normal_name(host), port): name for host in hosts for port in ports})
    return found


def unsigned_tokens(call: ApiCall, now: float) -> list[str]:
    """Return the ids of the bootstrap tokens for which cluster-info should be signed, and is not."""
    signatures = dig(call(Request, "api_get", path=object_path(CLUSTER_INFO)), "data")
    if not signatures:
        return []
    fields = ["data.token-id", "data.usage-bootstrap-signing", "data.expiration", "metadata.name"]
    unsigned = []
    for secret in call(Request, "api_list", path=TOKENS, fields=fields):
        data = {key: base64.b64decode(text).decode(errors="replace") for key, text in secret.get("data", {}).items()}
        token = data.get("token-id")
        signs = (
            data.get("usage-bootstrap-signing") == "true" and secret["metadata"]["name"] == f"bootstrap-token-{token}"
        )
        if signs and _lasts(data.get("expiration"), now) and f"jws-kubeconfig-{token}" not in signatures:
            unsigned.append(str(token))
    return unsigned


def _lasts(expiration: str | None, now: float) -> bool:
    try:
        return not expiration or seconds_of(expiration) > now
    except ValueError:  # The controller manager takes such a token for expired.
        return False


def move_object(call: ApiCall, move: Move) -> None:
    holder = move.holder
    if holder.kind is not Kind.KUBEADM_CONFIG:
        call(Change, "repoint_object", path=object_path(holder.name), old=str(holder.endpoint), new=str(move.to))
        return
    config_map = call(Request, "api_get", path=path_of(KUBEADM))
    document = {**known(document_in(config_map, KUBEADM)), "controlPlaneEndpoint": str(move.to)}
    # With the version, the server refuses the patch if someone has edited the ConfigMap since.
    metadata = {"resourceVersion": config_map["metadata"]["resourceVersion"]}
    patch = {"metadata": metadata, "data": {DOCUMENTS[KUBEADM]: yaml.safe_dump(document)}}
    call(Change, "api_patch", path=path_of(KUBEADM), patch=patch)
