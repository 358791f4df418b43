"""Lists the API's objects: each kind once, and only if a check looks at it."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...module_utils._portable.api import trimmed
from .._analysis.encryption.losses import needs_discovery
from .._analysis.pod_security import may_enforce
from .._analysis.serving.forecast import approvers_in, asks_for_certificates
from .._base.crashes import isolated
from .._base.errors import Unknown, attempted, known
from .._base.versions import Version, parse_version
from .._kube.addresses import hosts_entries
from .._kube.documents import Json, dig, mappings, section_of
from .._kube.kubeadm_config import KUBE_PROXY, KUBEADM, KUBELET, component_config_from, kubeadm_config_from
from .._kube.node import NODE_FIELDS, nodes_by_name
from .._kube.releases import removed_apis
from .._kube.workload import WORKLOAD_PATHS, Workload, workload_query
from .._kube.x509.certificates import seconds_of
from .._model.cluster import Cluster, Part
from .._model.finding import NotApplicable
from .._model.objects import ApiService, DisruptionBudget, Namespace, NetworkPlugin
from .._model.run import Run
from .._model.trust import CLUSTER, HostTrust
from .api import Api, ApiRequest, config_map, listing, parsed
from .certificates import trust_in_cluster_info, trust_in_secrets
from .kubeadm import ACCESS_REVIEWS, MIRROR_PODS, kubeadm_state_from, with_access
from .webhooks import WEBHOOK_REQUESTS, backend_requests, with_webhook_replies

_NAMESPACE_FIELDS = "metadata.name metadata.labels metadata.deletionTimestamp status.phase status.conditions"
_POD_FIELDS = (
    "metadata.name metadata.namespace metadata.labels.pod-template-hash metadata.ownerReferences.kind "
    "metadata.ownerReferences.name spec.nodeName status.phase"
)
_MAX_MESSAGE = 2000
_CLUSTER_INFO: ApiRequest = ("api_get", {"path": "/api/v1/namespaces/kube-public/configmaps/cluster-info"})


def _namespace(item: Json) -> Namespace:
    since = dig(item, "metadata", "deletionTimestamp")
    seconds = int(time.time() - seconds_of(since)) if since else 0
    conditions = [
        condition for condition in mappings(dig(item, "status", "conditions")) if condition.get("status") == "True"
    ]
    return Namespace(
        item["metadata"]["name"],
        section_of(item, "metadata", "labels"),
        "Terminating" if since else "Active",
        seconds,
        {condition["type"]: condition.get("message", "")[:_MAX_MESSAGE] for condition in conditions},
    )


def _network_plugin(reply: Json) -> NetworkPlugin:
    versions = {name: version for name, tag in reply["tags"].items() if (version := parse_version(tag))}
    return NetworkPlugin(reply["settings"], versions, reply["pools"])


def _helm_releases(reply: Json) -> dict[str, tuple[tuple[str, ...], ...] | None]:
    return {name: None if kinds is None else tuple(map(tuple, kinds)) for name, kinds in reply.items()}


def _workloads_by_node(pods: Iterable[Json]) -> dict[str, tuple[str, ...]]:
    found: dict[str, dict[str, None]] = {}
    for pod in pods:
        metadata = pod["metadata"]
        owner = next(iter(mappings(metadata.get("ownerReferences"))), {"kind": "Pod", "name": metadata["name"]})
        kind, name = owner["kind"], owner["name"]
        if kind == "ReplicaSet" and (suffix := dig(metadata, "labels", "pod-template-hash")):
            kind, name = "Deployment", name.removesuffix(f"-{suffix}")
        if kind not in ("DaemonSet", "Node") and dig(pod, "status", "phase") not in ("Succeeded", "Failed"):
            found.setdefault(dig(pod, "spec", "nodeName"), {})[f"{kind} {metadata['namespace']}/{name}"] = None
    return {node: tuple(workloads) for node, workloads in found.items()}


def apiservices_from(reply: Iterable[Json]) -> tuple[ApiService, ...]:
    return tuple(ApiService(**service) for service in reply)


# By the field of Cluster that it fills.
_PARSERS: dict[str, Callable[[Any], Any]] = {
    "kubeadm_config": kubeadm_config_from,
    "kubelet_config": lambda reply: component_config_from(reply, KUBELET),
    "kube_proxy_config": lambda reply: component_config_from(reply, KUBE_PROXY),
    "nodes": nodes_by_name,
    "namespaces": lambda items: {namespace.name: namespace for namespace in map(_namespace, items)},
    "storage_classes": list,
    "workloads_by_node": _workloads_by_node,
    "unavailable_apiservices": apiservices_from,
    "network_plugin": _network_plugin,
    "budgets": lambda reply: tuple(DisruptionBudget(**budget) for budget in reply),
    "helm_releases": _helm_releases,
    "resources": dict,
    "serving_certificates": dict,
    "coredns_hosts": lambda reply: hosts_entries("\n".join(section_of(reply, "data").values())),
}
LIST_NODES = listing("/api/v1/nodes", " ".join(NODE_FIELDS))
LIST_NAMESPACES = listing("/api/v1/namespaces", _NAMESPACE_FIELDS)
_LIST_STORAGE_CLASSES = listing("/apis/storage.k8s.io/v1/storageclasses", "metadata.name metadata.labels provisioner")
_OF_PARTS: dict[Part, dict[str, ApiRequest]] = {
    Part.PREDICTED_ENCRYPTION: {"kubeadm_config": config_map(KUBEADM)},
    Part.CONFIG_MAPS: {
        "kubeadm_config": config_map(KUBEADM),
        "kubelet_config": config_map(KUBELET),
        "kube_proxy_config": config_map(KUBE_PROXY),
    },
    Part.KUBEADM: {"mirror_pods": MIRROR_PODS, "cluster_info": _CLUSTER_INFO},
    Part.NODES: {"nodes": LIST_NODES},
    Part.NAMESPACES: {"namespaces": LIST_NAMESPACES},
    Part.WORKLOADS: {kind: ("list_workloads", workload_query(kind)) for kind in ("Deployment", "DaemonSet")},
    Part.STORAGE_CLASSES: {"storage_classes": _LIST_STORAGE_CLASSES},
    Part.APISERVICES: {"unavailable_apiservices": ("unavailable_apiservices", {})},
    Part.WEBHOOKS: WEBHOOK_REQUESTS,
    # A mutating webhook may make a pod pass.
    Part.POD_SECURITY: WEBHOOK_REQUESTS,
}


def with_replies(cluster: Cluster, replies: Mapping[str, Any]) -> Cluster:
    """Return the cluster with what the API has said. Each reply is named for a field, or for a kind of workload."""
    parts: Json = {name: parsed(replies[name], parse, name) for name, parse in _PARSERS.items() if name in replies}
    if isinstance(failure := replies.get("kubeadm_config"), Unknown):
        parts["kubeadm_config"] = kubeadm_config_from(failure)
    workloads = dict(cluster.workloads)
    for kind in replies.keys() & WORKLOAD_PATHS.keys():
        items = replies[kind]
        workloads[kind] = items if isinstance(items, Unknown) else tuple(Workload(kind, item) for item in items)
    return with_webhook_replies(replace(cluster, **parts, workloads=workloads), replies)


def _with_certificates(cluster: Cluster, reply: Any) -> Cluster:
    """Add the certificates that the API holds. They are judged by the clock of a control-plane host."""
    clocks = [host.clock for host in cluster.certificates.values() if isinstance(host, HostTrust) and host.is_master]
    if not clocks:
        return cluster
    read = trust_in_secrets if cluster.is_openshift else trust_in_cluster_info
    found = parsed(reply, lambda given: read(given, clocks[0]), "the API's certificates")
    if found is None:
        return cluster
    in_api = Unknown(found.reason, CLUSTER) if isinstance(found, Unknown) else found
    return replace(cluster, certificates={**cluster.certificates, CLUSTER: in_api})


def is_needed(question: Callable[[], object]) -> bool:
    """Tell whether a run needs something read. Where that cannot be told, it is read."""
    try:
        answer = isolated("choosing what to read", lambda: bool(question()))
    except NotApplicable:
        return False
    return answer is not False


def minor_step(run: Run) -> tuple[Version, Version] | None:
    """Return from and to, if the run may take the control plane to another minor."""
    now, target = run.cluster.oldest_version, run.target
    if now is None or not isinstance(target, Version) or run.operation.name in ("scale", "remove_node"):
        return None
    return (now, target) if now[:2] < target[:2] else None


def read_objects(api: Api, run: Run, wanted: Collection[Part], for_any_run: bool = False) -> Cluster:
    """Read what does not depend on other objects. A snapshot that is saved is `for_any_run`."""
    requests = {name: request for part in Part if part in wanted for name, request in _OF_PARTS.get(part, {}).items()}
    if Part.NETWORK_PLUGIN in wanted and run.tasks_are_known:
        requests["network_plugin"] = ("network_state", {})
    if Part.BUDGETS in wanted and (for_any_run or run.operation.name in ("upgrade", "remove_node")):
        selector = "" if run.operation.name == "remove_node" else run.variables.value_or("drain_pod_selector", "")
        requests["budgets"] = ("blocking_budgets", {"pod_selector": str(selector)})
    if Part.PODS in wanted and run.operation.name in ("upgrade", "remove_node"):
        requests["workloads_by_node"] = listing("/api/v1/pods", _POD_FIELDS)
    if Part.REMOVED_APIS in wanted and (
        for_any_run or is_needed(lambda: (step := minor_step(run)) and removed_apis(*step))
    ):
        requests["helm_releases"] = ("helm_releases", {})
    certificates = "serving_secrets" if run.cluster.is_openshift else "cluster_info"
    if Part.CERTIFICATES in wanted:
        requests[certificates] = ("serving_secrets", {}) if run.cluster.is_openshift else _CLUSTER_INFO
    replies = api.ask(requests)
    cluster = with_replies(run.cluster, replies)
    if Part.KUBEADM in wanted:
        cluster = replace(cluster, kubeadm=kubeadm_state_from(replies, cluster.oldest_version))
    return _with_certificates(cluster, replies[certificates]) if Part.CERTIFICATES in wanted else cluster


def read_named_objects(api: Api, run: Run, wanted: Collection[Part], for_any_run: bool = False) -> Cluster:
    """Read what the objects so far, or the run, point to."""
    cluster = run.cluster
    requests = backend_requests(cluster) if Part.WEBHOOKS in wanted else {}
    kinds = ["StatefulSet"] if Part.WORKLOADS in wanted and any(member.uses_kms for member in cluster.installed) else []
    if Part.POD_SECURITY in wanted and is_needed(lambda: may_enforce(cluster, run)):
        kinds = [kind for kind in WORKLOAD_PATHS if kind not in cluster.workloads]
    requests.update({kind: ("list_workloads", workload_query(kind)) for kind in kinds})
    if Part.RESOURCES in wanted and (for_any_run or is_needed(lambda: needs_discovery(cluster, run))):
        requests["resources"] = ("stored_resources", {})
    if Part.SERVING_CERTIFICATES in wanted and (for_any_run or is_needed(lambda: asks_for_certificates(cluster, run))):
        nodes, approvers = cluster.nodes, attempted(approvers_in, cluster)
        if not isinstance(nodes, Unknown) and not isinstance(approvers, Unknown):
            endpoints = ["metadata.name", "status.addresses", "status.daemonEndpoints"]
            arguments = {
                "nodes": [trimmed(node.source, endpoints) for node in nodes.values()],
                "approvers": [trimmed(found.source, ["metadata.namespace", "spec.selector"]) for found in approvers],
            }
            requests["serving_certificates"] = ("serving_certificates", arguments)
            requests["coredns_hosts"] = config_map("coredns")
    joins = Part.KUBEADM in wanted and (for_any_run or is_needed(lambda: run.may_join))
    if joins and attempted(lambda: cluster.has_kubeadms_marks) is True:
        requests["denied"] = ACCESS_REVIEWS
    replies = api.ask(requests)
    if "denied" in replies:
        cluster = replace(cluster, kubeadm=with_access(known(cluster.kubeadm), replies["denied"]))
    return with_replies(cluster, replies)
