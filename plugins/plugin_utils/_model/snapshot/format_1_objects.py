"""Turns the API's objects in a snapshot of format 1 into those of format 2.

Format 1 has a list for each family that asked, with the fields that this family needed. They are merged here.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

from ..._kube.addresses import hosts_entries
from ..._kube.documents import Json, dig, section_of
from ..objects import dry_run_key, handshake_key
from .format_1_document import Format1, is_known, present

_ADMISSION = "/apis/admissionregistration.k8s.io/v1"
_POD = "spec.template.spec"
_KINDS = {
    "Deployment": "/apis/apps/v1/deployments",
    "DaemonSet": "/apis/apps/v1/daemonsets",
    "StatefulSet": "/apis/apps/v1/statefulsets",
    "ReplicaSet": "/apis/apps/v1/replicasets",
    "ReplicationController": "/api/v1/replicationcontrollers",
    "CronJob": "/apis/batch/v1/cronjobs",
}
# By detail of a workload: the field that shows that a list has it.
_TELLING_FIELDS = {
    "replicas": "status.readyReplicas",
    "images": f"{_POD}.containers.image",
    "network": "spec.template.metadata.labels",
    "mounts": f"{_POD}.volumes.hostPath.path",
    "environment": f"{_POD}.containers.env.valueFrom.fieldRef.fieldPath",
}
_DETAILS = (*_TELLING_FIELDS, "add-ons", "approver", "placement", "security")


def _merged(one: Any, other: Any) -> Any:
    """Join two views of one object. Lists were cut down entry by entry, so their positions agree."""
    if isinstance(one, dict) and isinstance(other, dict):
        return {**one, **other, **{key: _merged(one[key], other[key]) for key in one.keys() & other.keys()}}
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return list(map(_merged, one, other))
    return one if isinstance(one, dict) else other


def _joined(items: Iterable[Json]) -> list[dict[str, Any]]:
    by_name: dict[Hashable, dict[str, Any]] = {}
    for item in items:
        name = (item["metadata"].get("namespace"), item["metadata"]["name"])
        by_name[name] = _merged(by_name.get(name, {}), item)
    return list(by_name.values())


def _list(replies: Sequence[Any]) -> Any:
    """Return the merged objects of these replies, the first Unknown if all failed, or None without a reply."""
    read = [reply for reply in replies if is_known(reply)]
    return _joined(item for reply in read for item in reply) if read else next(iter(replies), None)


def _replies(old: Format1, path: str) -> list[Any]:
    return [answer.reply for answer in old.answers("api_list", path)]


def _node(node: Json) -> dict[str, Any]:
    place = node["place"]
    ready = "True" if node["ready"] else "Unknown" if place["network"] else "False"
    return {
        "metadata": {"name": place["name"], "labels": place["labels"]},
        "spec": present(
            taints=place["taints"] or None, unschedulable=place["cordoned"] or None, podCIDRs=node["pod_ranges"]
        ),
        "status": {
            "addresses": [{"type": "InternalIP", "address": address} for address in node["addresses"]],
            "capacity": {"pods": node["max_pods"]},
            "conditions": [{"type": "Ready", "status": ready, "message": node["message"]}],
            "nodeInfo": {"kubeletVersion": node["kubelet"], "containerRuntimeVersion": node["runtime"]},
        },
    }


def _nodes(old: Format1) -> Any:
    of_serving = [answer.reply["nodes"] for answer in old.answers("serving_state") if is_known(answer.reply)]
    listed, live = _list([*_replies(old, "/api/v1/nodes"), *of_serving]), old.latest("nodes")
    nodes = {item["metadata"]["name"]: item for item in listed} if is_known(listed) else {}
    if not is_known(live):
        return live or (nodes if is_known(listed) else listed)
    found = {}
    for name, node in live.items():
        own, status = _node(node), section_of(nodes.get(name), "status")
        # Verify's last look is newer than the lists.
        kept = {key: value for key, value in status.items() if key != "conditions" or not old.health}
        found[name] = {**own, "status": {**own["status"], **kept}}
    return found


def _namespaces(old: Format1) -> Any:
    listed, obstacles = _list(_replies(old, "/api/v1/namespaces")), old.latest("obstacles")
    if not is_known(listed) and not is_known(obstacles):
        return listed
    items = {item["metadata"]["name"]: item for item in listed} if is_known(listed) else {}
    labels = {name: section_of(item, "metadata", "labels") for name, item in items.items()}
    labels.update(old.health.get("namespace_labels", {}))
    leaving = {entry["name"]: entry for entry in obstacles["terminating"]} if is_known(obstacles) else {}
    return {
        name: {
            "name": name,
            "labels": labels.get(name, {}),
            "phase": "Terminating" if name in leaving else dig(items, name, "status", "phase") or "Active",
            "terminating_seconds": dig(leaving, name, "seconds") or 0,
            "conditions": section_of(leaving, name, "conditions"),
        }
        for name in {**labels, **leaving}
    }


def placed_workload(workload: Json, pod: Json) -> dict[str, Any]:
    """Return a workload as an object of the API, from the placement that was stored of its pods."""
    spec = {
        "tolerations": pod["tolerations"],
        "nodeSelector": {requirement["key"]: requirement["values"][0] for requirement in pod["selector"]},
        "hostNetwork": pod["host_network"],
    }
    if pod["terms"] is not None:
        terms = [
            {
                "matchFields": [requirement for requirement in term if requirement["on_name"]],
                "matchExpressions": [requirement for requirement in term if not requirement["on_name"]],
            }
            for term in pod["terms"]
        ]
        required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
        spec["affinity"] = {"nodeAffinity": required}
    template = {"metadata": {"labels": workload.get("labels", {})}, "spec": spec}
    return {"metadata": {"name": workload["name"], "namespace": workload["namespace"]}, "spec": {"template": template}}


def _with_template(item: Json) -> Json:
    metadata = {"name": item["name"], "namespace": item["namespace"]}
    return {"metadata": metadata, "spec": {"template": item["pod"]}, "status": {"replicas": item["pods"]}}


def _views(old: Format1, kind: str) -> Iterator[tuple[list[str], Any]]:
    """Yield each list of a kind of workload, with the details that it has of all of them."""
    for answer in old.answers("api_list", _KINDS[kind]):
        details = [detail for detail, telling in _TELLING_FIELDS.items() if telling in answer.arguments["fields"]]
        yield ["add-ons"] if "?" in answer.arguments["path"] else details, answer.reply
    for answer in old.answers("serving_state") if kind == "Deployment" else ():
        yield ["approver"], answer.reply["deployments"] if is_known(answer.reply) else answer.reply
    for answer in old.answers("pod_templates", _KINDS[kind]):
        if is_known(answer.reply):
            yield ["security"], [_with_template(item) for item in answer.reply if "Deployment" not in item["owners"]]
    if is_known(placed := old.observed("upgrade_live", "workloads")) and kind in ("Deployment", "DaemonSet"):
        yield ["placement"], [placed_workload(item, item["pod"]) for item in placed if item["kind"] == kind]


def _workloads(old: Format1) -> tuple[dict[str, Any], set[str]]:
    workloads: dict[str, Any] = {}
    lacking: set[str] = set()
    for kind in _KINDS:
        views = list(_views(old, kind))
        items = _list([reply for _details, reply in views])
        read = {detail for details, reply in views if is_known(reply) for detail in details}
        if is_known(items):
            workloads[kind] = [{"kind": kind, "object": item} for item in items]
            lacking.update(f"{kind} {detail}" for detail in _DETAILS if detail not in read)
        elif items is not None:
            workloads[kind] = items
    return workloads, lacking


def _webhooks(old: Format1) -> Any:
    configurations = {
        kind: _list(_replies(old, f"{_ADMISSION}/{kind}webhookconfigurations")) for kind in ("mutating", "validating")
    }
    bindings = old.first_reply("api_list", f"{_ADMISSION}/validatingadmissionpolicybindings")
    for needed in (*configurations.values(), bindings):
        if not is_known(needed):
            return needed
    handshakes: Json = {}
    dry_runs: Json = {}
    for trial in old.answers("try_webhooks"):
        if is_known(trial.reply):
            handshakes.update(zip(map(handshake_key, trial.arguments["targets"]), trial.reply[0]))
            dry_runs.update(zip(map(dry_run_key, trial.arguments["runs"]), trial.reply[1]))
    paths = {answer.arguments["path"]: answer.reply for answer in old.answers("api_list")}
    return {
        "configurations": configurations,
        "bindings": bindings,
        "pods": {path.split("/")[4]: reply for path, reply in paths.items() if path.endswith("/pods")},
        "handshakes": handshakes,
        "dry_runs": dry_runs,
        # Unlike the others, it is None where it was read and there is none.
        **({"client_certificate": old.first_reply("api_certificate")} if old.answers("api_certificate") else {}),
        **present(
            policies=old.first_reply("api_list", f"{_ADMISSION}/validatingadmissionpolicies"),
            services=old.first_reply("api_list", "/api/v1/services"),
            endpoint_slices=old.first_reply("api_list", "/apis/discovery.k8s.io/v1/endpointslices"),
        ),
    }


def objects_from(old: Format1) -> tuple[dict[str, Any], set[str]]:
    """Return the parts of the cluster that hold the API's objects, and the details of workloads that the file lacks."""
    (workloads, lacking), namespaces = _workloads(old), _namespaces(old)
    secured = {name for answer in old.answers("pod_templates") for name in answer.arguments["namespaces"]}
    if is_known(namespaces):
        lacking.update(f"security in {name}" for name in namespaces if name not in secured)
    obstacles = old.latest("obstacles")
    coredns = old.first_reply("api_get", "/api/v1/namespaces/kube-system/configmaps/coredns")
    parts = present(
        nodes=_nodes(old),
        namespaces=namespaces,
        workloads=workloads,
        storage_classes=old.first_reply("api_list", "/apis/storage.k8s.io/v1/storageclasses"),
        unavailable_apiservices=obstacles["apiservices"] if is_known(obstacles) else obstacles,
        network_plugin=old.observed("upgrade_live", "network"),
        budgets=old.observed("upgrade_live", "budgets"),
        helm_releases=old.observed("upgrade_live", "helm"),
        resources=old.first_reply("stored_resources"),
        webhooks=_webhooks(old),
        serving_certificates=old.first_reply("serving_state"),
        coredns_hosts=hosts_entries("\n".join(section_of(coredns, "data").values())) if is_known(coredns) else None,
    )
    return parts, lacking
