"""The pods that mount a host's certificates, as Calico and Cilium do for etcd. Some read them only as they start."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping
from typing import Any

from ..._kube.documents import dig, mappings
from ..._kube.x509.certificates import seconds_of
from ..._model.credentials import HostCredentials
from ..._model.trust import file_of
from ..._transport.fleet import Request
from ..engine.api import ApiHosts

Json = Mapping[str, Any]
_FIELDS = [
    *(
        f"metadata.{name}"
        for name in ("name", "namespace", "uid", "creationTimestamp", "deletionTimestamp", "ownerReferences")
    ),
    *(f"spec.volumes.{name}" for name in ("hostPath.path", "secret.secretName", "configMap.name", "projected.sources")),
    "spec.nodeName",
    "status.phase",
    "status.startTime",
    "status.containerStatuses.state.running.startedAt",
    "status.initContainerStatuses.state.running.startedAt",
]
# Many pods mount the system's CAs, and none takes ours from there.
_SYSTEM = ("/etc/ssl/certs", "/etc/pki", "/usr/")


def values_at(item: Any, field: str) -> list[Any]:
    """Return the values at a dotted path, which passes through lists."""
    if isinstance(item, list):
        return [value for entry in item for value in values_at(entry, field)]
    if not field:
        return [] if item is None else [item]
    name, _dot, rest = field.partition(".")
    return values_at(item.get(name), rest) if isinstance(item, dict) else []


def controller_of(pod: Json) -> Json:
    return next((owner for owner in mappings(dig(pod, "metadata", "ownerReferences")) if owner.get("controller")), {})


def running_pods(api: ApiHosts) -> list[Json]:
    """Return the pods that have started and not ended, but for static pods, which are restarted with their files."""

    def is_running(pod: Json) -> bool:
        has_started = dig(pod, "spec", "nodeName") or dig(pod, "status", "startTime")
        has_ended = dig(pod, "status", "phase") in ("Succeeded", "Failed") or dig(pod, "metadata", "deletionTimestamp")
        return bool(has_started) and not has_ended and controller_of(pod).get("kind") != "Node"

    return list(filter(is_running, api.call(Request, "api_list", path="/api/v1/pods", fields=_FIELDS)))


def mountable(host: HostCredentials, paths: Iterable[str]) -> set[str]:
    """Return these files and their folders, under each name that they have on the host."""
    files, found = set(map(file_of, paths)), set()
    for link, real in host.links.items():
        if names := [posixpath.basename(path) for path in files if posixpath.dirname(path) == real]:
            found |= {link, real, *(posixpath.join(folder, name) for folder in (link, real) for name in names)}
    return {path for path in found if not path.startswith(_SYSTEM)}


def mounted(pod: Json, paths: set[str]) -> set[str]:
    return {posixpath.normpath(path) for path in values_at(pod, "spec.volumes.hostPath.path")} & paths


def container_starts(pod: Json) -> list[float]:
    fields = (f"status.{kind}Statuses.state.running.startedAt" for kind in ("container", "initContainer"))
    return [seconds_of(time) for field in fields for time in values_at(pod, field)]
