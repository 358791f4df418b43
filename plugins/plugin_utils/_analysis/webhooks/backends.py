"""Where a webhook's backend runs, and what the API's objects say of its health."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from ..._kube.admission.matching import selects
from ..._kube.admission.model import Backend, BackendHealth
from ..._kube.documents import Json
from ..._kube.flags import GO_TRUE
from .calls import pod_creation

SERVICE_LABEL = "kubernetes.io/service-name"
_CONTROLLERS = {
    "DaemonSet": "daemon-set-controller",
    "StatefulSet": "statefulset-controller",
    "ReplicationController": "replication-controller",
}


def _full_name(item: Json) -> str:
    return f"{item['namespace']}/{item['name']}"


class Services:
    """The Services behind webhooks. `flags` are the API server's, which decide how it connects."""

    def __init__(
        self, services: Sequence[Json], slices: Sequence[Json], lost: Collection[str], flags: Mapping[str, str]
    ) -> None:
        self._specs = {_full_name(service["metadata"]): service["spec"] for service in services}
        self._slices: dict[str, list[Json]] = {}
        for item in slices:
            metadata = item["metadata"]
            self._slices.setdefault(f"{metadata['namespace']}/{metadata['labels'][SERVICE_LABEL]}", []).append(item)
        self._lost = lost
        self._dials_pods = flags.get("enable-aggregator-routing") in GO_TRUE
        self._tunnelled = bool(flags.get("egress-selector-config-file"))

    def locate(self, client: Json) -> tuple[Backend, Json | None]:
        """Return the backend of a `clientConfig`, and where to try a handshake if its health is still open."""
        if client.get("service"):
            backend, target = self._of_service(client["service"])
        else:
            url = urlsplit(client["url"])
            backend = Backend(client["url"])
            target = {"address": url.hostname, "port": url.port or 443, "name": url.hostname, "outside": True}
        if target and self._tunnelled:
            return replace(backend, problem="the API server may reach it through its egress selector"), None
        return backend, target and {**target, "ca_bundle": client.get("caBundle", "")}

    def _of_service(self, reference: Json) -> tuple[Backend, Json | None]:
        name, number = _full_name(reference), reference.get("port", 443)
        spec = self._specs.get(name)
        if spec is None:
            return Backend(name, BackendHealth.DOWN, f"the Service {name} does not exist"), None
        if name == "default/kubernetes":
            return Backend(name, problem="it is an aggregated API", behind_network=True), None
        target = {"port": number, "name": f"{reference['name']}.{reference['namespace']}.svc", "outside": False}
        if spec.get("type") == "ExternalName":
            return Backend(name), {**target, "address": spec["externalName"]}
        port = next((port for port in spec.get("ports") or () if port["port"] == number), None)
        if port is None:
            return Backend(name, BackendHealth.DOWN, f"the Service {name} has no port {number}"), None
        if spec.get("clusterIP") == "None" and not self._dials_pods:
            return Backend(name, BackendHealth.DOWN, f"the Service {name} has no cluster IP"), None
        ready = [
            (endpoint, served["port"])
            for item in self._slices.get(name, ())
            for served in item.get("ports") or ()
            if served.get("name", "") == port.get("name", "")
            for endpoint in item.get("endpoints") or ()
            if (endpoint.get("conditions") or {}).get("ready") is not False
        ]
        living = [(endpoint, served) for endpoint, served in ready if endpoint.get("nodeName") not in self._lost]
        backend = Backend(name, behind_network=True, on_pod_network=bool(spec.get("selector")))
        if not ready:
            problem = f"the Service {name} has no ready endpoint"
            return replace(backend, health=BackendHealth.DOWN, problem=problem), None
        if not living:
            problem = f"every endpoint of {name} is on a lost host"
            return replace(backend, health=BackendHealth.SILENT, problem=problem), None
        if all(endpoint.get("nodeName") for endpoint, _served in living):
            backend = replace(backend, nodes=frozenset(endpoint["nodeName"] for endpoint, _served in living))
        if self._dials_pods:
            return backend, {**target, "address": living[0][0]["addresses"][0], "port": living[0][1]}
        return backend, {**target, "address": spec["clusterIP"]}

    def with_pods(self, backend: Backend, pods: Sequence[Json]) -> Backend:
        """Add what a backend's pods show of it. `pods` are all those of its namespace."""
        selector = self._specs.get(backend.name, {}).get("selector")
        if not selector:
            return backend
        own = [pod for pod in pods if selects({"matchLabels": selector}, pod["metadata"].get("labels") or {})]
        owners = [owner["kind"] for pod in own for owner in pod["metadata"].get("ownerReferences") or ()]
        on_host = bool(own) and all(pod.get("spec", {}).get("hostNetwork") for pod in own)
        creation = pod_creation(
            f"the pods of {backend.name}",
            _CONTROLLERS.get(owners[0] if owners else "", "replicaset-controller"),
            backend.name.partition("/")[0],
            own[0]["metadata"]["labels"] if own else selector,
        )
        return replace(
            backend,
            on_pod_network=not on_host,
            behind_network=backend.behind_network and not (on_host and self._dials_pods),
            evictable=not {"DaemonSet", "Node"}.intersection(owners),
            # A static pod starts whether or not its mirror is admitted.
            own_pods=None if "Node" in owners else creation,
        )
