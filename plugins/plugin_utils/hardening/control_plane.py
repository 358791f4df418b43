"""The static pods and kubeadm's ConfigMaps. They may hold secrets, which are not kept."""

from __future__ import annotations

import base64
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._portable.flags import parse_flags
from .._base.errors import Unknown
from .._base.secrecy import safe_flags
from .._base.versions import Version, parse_version
from .._kube import go_yaml
from .._kube.kubeadm_config import DOCUMENTS, KUBEADM, PROGRAMS, document_in, request_for, section_of, stored_flags
from .._kube.static_pod import command_words, main_container, mappings
from .._transport.fleet import HostFailure, Request
from ..snapshot.collector import Collector

APISERVER = "kube-apiserver"


@dataclass(frozen=True)
class OldStaticPod:
    host: str
    program: str
    path: str
    flags: dict[str, str]
    # The probes that are HTTP requests without credentials.
    anonymous_probes: tuple[str, ...] = ()
    # None where it has no proxy for HTTPS.
    no_proxy: str | None = None


@dataclass(frozen=True)
class StaticPods:
    pods: tuple[OldStaticPod, ...] = ()
    gaps: tuple[Unknown, ...] = ()

    @property
    def apiservers(self) -> list[OldStaticPod]:
        return [pod for pod in self.pods if pod.program == APISERVER]


@dataclass(frozen=True)
class Stored:
    """What kubeadm builds from on an upgrade or a join."""

    # extraArgs, by program.
    flags: dict[str, dict[str, str]] = field(default_factory=dict)
    # featureGates as Name=value, by ConfigMap.
    gates: dict[str, tuple[str, ...]] = field(default_factory=dict)
    pod_ranges: tuple[str, ...] = ()


def gate_entries(config: Mapping[str, Any]) -> tuple[str, ...]:
    gates = config.get("featureGates")
    return tuple(f"{name}={str(value).lower()}" for name, value in gates.items()) if isinstance(gates, dict) else ()


def _static_pod(host: str, program: str, path: str, content: bytes) -> OldStaticPod:
    container = main_container(go_yaml.load(content).data)
    flags = parse_flags(command_words(container))
    probes = []
    for name in ("startupProbe", "livenessProbe", "readinessProbe"):
        request = probe.get("httpGet") if isinstance(probe := container.get(name), dict) else None
        if isinstance(request, dict):
            headers = [str(header.get("name")).lower() for header in mappings(request.get("httpHeaders"))]
            probes += [] if "authorization" in headers else [name]
    env = {it.get("name"): str(it.get("value") or "") for it in mappings(container.get("env"))}
    proxied = env.get("HTTPS_PROXY") or env.get("https_proxy")
    no_proxy = (env.get("NO_PROXY") or env.get("no_proxy") or "") if proxied else None
    return OldStaticPod(host, program, path, safe_flags(flags), tuple(probes), no_proxy)


def _manifests(collector: Collector, host: str) -> dict[str, str]:
    folder = posixpath.dirname(collector.installer.manifest_path(host))
    return {program: posixpath.join(folder, f"{program}.yaml") for program in PROGRAMS}


def static_pod_requests(collector: Collector) -> dict[str, list[Request]]:
    return {
        it.name: [Request("read_file", path=path) for path in _manifests(collector, it.name).values()]
        for it in collector.snapshot.installed
    }


def static_pods(collector: Collector) -> StaticPods:
    def read() -> StaticPods:
        pods, gaps = [], list(collector.unread)
        for host, replies in collector.ask_hosts(static_pod_requests(collector)).items():
            for (program, path), reply in zip(_manifests(collector, host).items(), replies):
                try:
                    if isinstance(reply, HostFailure):
                        gaps.append(Unknown(f"{path} cannot be read: {reply.reason}", host))
                    elif reply is not None:
                        pods.append(_static_pod(host, program, path, base64.b64decode(reply["content"])))
                except go_yaml.YamlError as error:
                    gaps.append(Unknown(f"{path} cannot be read: {error}", host))
        return StaticPods(tuple(pods), tuple(gaps))

    found = collector.observed("static pods", read)
    return StaticPods(gaps=(found,)) if isinstance(found, Unknown) else found


def stored(collector: Collector) -> Stored | Unknown:
    def read() -> Stored | Unknown:
        configs = {}
        for name, reply in zip(DOCUMENTS, collector.ask_api(*map(request_for, DOCUMENTS))):
            config = {} if reply is None else document_in(reply, name)
            if isinstance(config, Unknown):
                return config
            configs[name] = config
        cluster = configs[KUBEADM]
        return Stored(
            {program: safe_flags(flags) for program, flags in stored_flags(cluster).items()},
            {name: gate_entries(config) for name, config in configs.items()},
            tuple(str(section_of(cluster, "networking").get("podSubnet") or "").replace(",", " ").split()),
        )

    return collector.observed("kubeadm's ConfigMaps", read)


def running_version(collector: Collector) -> Version | None:
    """The oldest, since a half-done upgrade goes to the minor after it."""
    versions = [it.setup.version for it in collector.snapshot.installed if it.setup and it.setup.version]
    return min(versions, default=None)


def kubeadm_target(collector: Collector) -> Version | None:
    now = running_version(collector)
    if collector.snapshot.operation.name != "upgrade":
        return now
    return parse_version(collector.settings["belay_kube_version"]) or (now and Version(now.major, now.minor + 1))
