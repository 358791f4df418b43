"""The documented facts about a cluster: plain data, which site rules query and a snapshot holds."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from .._base.errors import known
from .._kube.documents import Json, dig
from .._kube.encryption.config import Config
from .._model.cluster import Cluster, Part
from .._model.control_plane import ControlPlaneHost
from .._model.encryption import as_it_is
from .._model.run import Run
from .._model.snapshot.scrub import scrubbed
from .encryption.describe import describe_config, describe_scan
from .trust.trust import describe_certificates, present_graph


def _operation(cluster: Cluster, run: Run) -> Json:
    operation = run.operation
    return {
        "name": operation.name,
        "installer": operation.installer,
        "release": operation.release or None,
        "first_install": cluster.is_first_install,
        "hosts": list(operation.nodes),
    }


def _member(member: ControlPlaneHost) -> Json:
    pod = member.pod
    return {
        "host": member.name,
        "installed": pod is not None,
        "ready": member.server.ready,
        "version": str(pod.version) if pod and pod.version else None,
        "flags": pod.flags if pod else {},
        "encryption": describe_config(known(as_it_is(member)).config or Config()),
    }


def _stored(cluster: Cluster) -> list[Json]:
    scan = known(cluster.etcd_scan)
    config = next((config for member in cluster.installed for config in member.configs()), Config())
    rows = describe_scan(scan, config)["stored"] if scan else []
    return [{key: row[key] for key in ("resource", "provider", "name", "fingerprint", "count")} for row in rows]


def _certificates(cluster: Cluster) -> list[Json]:
    graph = present_graph(cluster)
    return known(graph.gaps[0]) if graph.gaps else list(describe_certificates(graph))


def _described(items: Iterable[Json], **fields: str) -> list[Json]:
    """Return each object with its name and labels, and with these fields under these names."""
    fields = {"name": "metadata.name", "labels": "metadata.labels", **fields}
    return [{name: dig(item, *path.split(".")) for name, path in fields.items()} for item in items]


def _nodes(cluster: Cluster) -> list[Json]:
    items = (node.source for node in known(cluster.nodes).values())
    status = {"conditions": "status.conditions", "info": "status.nodeInfo"}
    return _described(items, taints="spec.taints", unschedulable="spec.unschedulable", **status)


def _namespaces(cluster: Cluster) -> list[Json]:
    return [
        {"name": name, "labels": found.labels or None, "phase": found.phase}
        for name, found in known(cluster.namespaces).items()
    ]


def _deployments(cluster: Cluster) -> list[Json]:
    items = (deployment.source for deployment in cluster.workloads_of("Deployment", detail="replicas"))
    return _described(items, namespace="metadata.namespace", replicas="spec.replicas", ready="status.readyReplicas")


# Each fact about an existing cluster, with the part that it comes from.
_OF_CLUSTER: dict[str, tuple[Part, Callable[[Cluster], list[Json]]]] = {
    "stored": (Part.ETCD_SCAN, _stored),
    "certificates": (Part.CERTIFICATES, _certificates),
    "nodes": (Part.NODES, _nodes),
    "namespaces": (Part.NAMESPACES, _namespaces),
    "deployments": (Part.WORKLOADS, _deployments),
    "storage_classes": (
        Part.STORAGE_CLASSES,
        lambda cluster: _described(known(cluster.storage_classes), provisioner="provisioner"),
    ),
}
FACTS = ("operation", "control_plane", *_OF_CLUSTER)


def parts_for(names: Iterable[str]) -> list[Part]:
    return [_OF_CLUSTER[name][0] for name in names if name in _OF_CLUSTER]


def fact(cluster: Cluster, run: Run, name: str) -> Any:
    """Return a fact with its secrets hidden. Raises Undecided if any part of it could not be read."""
    if name == "operation":
        return scrubbed(_operation(cluster, run))
    if name == "control_plane":
        return scrubbed([_member(known(member)) for member in cluster.control_plane.values()])
    return [] if cluster.is_first_install else scrubbed(_OF_CLUSTER[name][1](cluster))
