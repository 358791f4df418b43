"""The sockets of KMS plugins, and the workloads of the cluster that serve them."""

from __future__ import annotations

import base64
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .._base.errors import Unknown
from .._kube import go_yaml
from .._kube.static_pod import StaticPod, mappings
from .._model.control_plane import ControlPlaneHost, HostFile
from .._transport.fleet import HostFailure, Request
from ..snapshot.collector import Collector, Listing
from ..snapshot.snapshot import Section
from .inventory import collecting

_FIELDS = ("metadata.name", "metadata.namespace", "spec.replicas", "spec.template.spec.volumes.hostPath.path")
WORKLOADS = {it: Listing(f"/apis/apps/v1/{it.lower()}s", _FIELDS) for it in ("DaemonSet", "Deployment", "StatefulSet")}
# Agents of all kinds mount these, so such a mount alone does not make a plugin.
_SHARED = ("/", "/run", "/tmp", "/var/lib", "/etc/kubernetes")


@dataclass(frozen=True)
class Plugin:
    kind: str
    # As namespace/name.
    name: str
    socket: str


def _uses_kms(member: ControlPlaneHost) -> bool:
    file = member.active_file
    return isinstance(file, HostFile) and any(key.provider == "kms" for key in file.config.config.keys)


def _in_file(setup: StaticPod, content: bytes) -> Iterator[str]:
    config = go_yaml.load(content).data
    for entry in mappings(config.get("resources") if isinstance(config, dict) else None):
        for kms in mappings([it.get("kms") for it in mappings(entry.get("providers"))]):
            path = str(kms.get("endpoint")).removeprefix("unix://")
            if not path.startswith("/@") and (on_host := setup.on_host(path)):  # An abstract socket has no file.
                yield on_host


def _sockets(collector: Collector, setups: Mapping[str, StaticPod]) -> tuple[str, ...] | Unknown:
    requests = {host: [Request("read_file", path=it.host_path or it.config_path)] for host, it in setups.items()}
    sockets: set[str] = set()
    for host, (reply,) in collector.ask_hosts(requests).items():
        if isinstance(reply, HostFailure):
            return Unknown(f"its encryption configuration cannot be read: {reply.reason}", host)
        try:
            sockets.update(_in_file(setups[host], base64.b64decode(reply["content"])) if reply else ())
        except go_yaml.YamlError:
            return Unknown("its encryption configuration is not valid YAML", host)
    return tuple(sorted(sockets))


def _resolved(path: str) -> str:
    return re.sub(r"^/var/run(?=/|$)", "/run", posixpath.normpath(path))


def _serves(item: Mapping[str, Any], socket: str) -> bool:
    volumes = item["spec"]["template"]["spec"].get("volumes") or ()
    mounted, path = {_resolved(it["hostPath"]["path"]) for it in volumes if "hostPath" in it}, _resolved(socket)
    folder = posixpath.dirname(path)
    telling = folder not in _SHARED or "kms" in item["metadata"]["name"]
    return item["spec"].get("replicas") != 0 and (path in mounted or (folder in mounted and telling))


def _collect(collector: Collector) -> tuple[Plugin | Unknown, ...] | Unknown | str:
    installed = collector.snapshot.installed
    setups = {it.name: it.setup for it in installed if it.setup and _uses_kms(it)}
    if not setups:
        gaps = (*collector.unread, *(it.active_file for it in installed if isinstance(it.active_file, Unknown)))
        return gaps or "no API server uses KMS"
    # The file may hold keys too.
    sockets = collector.observed("KMS sockets", lambda: _sockets(collector, setups))
    if isinstance(sockets, Unknown):
        return sockets
    found: list[Plugin | Unknown] = []
    for kind, items in zip(WORKLOADS, collector.lists(*WORKLOADS.values())):
        if isinstance(items, Unknown):
            return items
        for item in items:
            name = f"{item['metadata']['namespace']}/{item['metadata']['name']}"
            found += [Plugin(kind, name, socket) for socket in sockets if _serves(item, socket)]
    return tuple(found)


KMS_PLUGINS: Section[tuple[Plugin | Unknown, ...] | str] = Section("KMS plugins", collecting(_collect))
