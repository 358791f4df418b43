"""The documented part of the snapshot: plain data, which site rules query."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._base.crashes import isolated
from .._base.errors import Unknown
from .._kube.encryption.config import Config
from .._model.control_plane import ControlPlaneHost
from .._model.encryption import PlannedServer, as_it_is
from .._model.snapshot.scrub import scrubbed
from .._observe.certificates import dig
from .._observe.etcd import EtcdScan
from ..snapshot.collector import Collector, Listing
from ..trust.section import TRUST, Trust
from .encryption.describe import describe_config, describe_scan
from .trust.describe import describe_certificates

Json = dict[str, Any]


def _operation(collector: Collector) -> Json:
    operation = collector.snapshot.operation
    return {
        "name": operation.name,
        "installer": operation.installer,
        "release": operation.release or None,
        "first_install": collector.snapshot.is_first_install,
        "hosts": list(operation.nodes),
    }


def _member(member: ControlPlaneHost) -> Json | Unknown:
    now, setup = as_it_is(member), member.setup
    if not isinstance(now, PlannedServer):
        return now
    return {
        "host": member.name,
        "installed": setup is not None,
        "ready": member.server.ready,
        "version": str(setup.version) if setup and setup.version else None,
        "flags": setup.flags if setup else {},
        "encryption": describe_config(now.config or Config()),
    }


def _control_plane(collector: Collector) -> list[Json] | Unknown:
    found = [_member(it) if isinstance(it, ControlPlaneHost) else it for it in collector.snapshot.members.values()]
    return next((it for it in found if isinstance(it, Unknown)), [it for it in found if isinstance(it, dict)])


def _stored(collector: Collector) -> list[Json] | Unknown:
    census, members = collector.snapshot.census, collector.snapshot.installed
    if not isinstance(census, EtcdScan):
        return [] if census is None else census
    config = next((config for member in members for config in member.configs()), Config())
    rows = describe_scan(census, config)["stored"]
    return [{key: row[key] for key in ("resource", "provider", "name", "fingerprint", "count")} for row in rows]


def _certificates(collector: Collector) -> list[Json] | Unknown:
    trust = TRUST.collect(collector)
    if not isinstance(trust, Trust):
        return trust if isinstance(trust, Unknown) else []
    return trust.now.gaps[0] if trust.now.gaps else describe_certificates(trust.now)


def _listed(path: str, **fields: str) -> Callable[[Collector], list[Json] | Unknown]:
    """Each object with its name and labels, and with these fields under these names."""
    fields = {"name": "metadata.name", "labels": "metadata.labels", **fields}

    def read(collector: Collector) -> list[Json] | Unknown:
        if collector.snapshot.is_first_install:
            return []
        (items,) = collector.lists(Listing(path, tuple(fields.values())))
        if isinstance(items, Unknown):
            return items
        return [{name: dig(item, *at.split(".")) for name, at in fields.items()} for item in items]

    return read


FACTS: dict[str, Callable[[Collector], Any]] = {
    "operation": _operation,
    "control_plane": _control_plane,
    "stored": _stored,
    "certificates": _certificates,
    "nodes": _listed(
        "/api/v1/nodes",
        taints="spec.taints",
        unschedulable="spec.unschedulable",
        conditions="status.conditions",
        info="status.nodeInfo",
    ),
    "namespaces": _listed("/api/v1/namespaces", phase="status.phase"),
    "deployments": _listed(
        "/apis/apps/v1/deployments",
        namespace="metadata.namespace",
        replicas="spec.replicas",
        ready="status.readyReplicas",
    ),
    "storage_classes": _listed("/apis/storage.k8s.io/v1/storageclasses", provisioner="provisioner"),
}


def fact(collector: Collector, name: str) -> Any:
    """Or an Unknown, if any part of it could not be read."""
    value = isolated(f"reading the fact {name}", FACTS[name], collector)
    return value if isinstance(value, Unknown) else scrubbed(value)
