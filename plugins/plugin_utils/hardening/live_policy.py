"""Reads the PodSecurity configuration that an API server is started with."""

from __future__ import annotations

import base64
import posixpath
from collections.abc import Mapping
from typing import Any

from .._base.errors import Unknown
from .._kube import go_yaml
from .._kube.pod_security import PodSecurityConfig, configured
from .._kube.static_pod import StaticPod, mappings
from .._transport.fleet import Request, successful
from ..snapshot.cluster import through_any
from ..snapshot.collector import Collector

ADMISSION_FLAG = "admission-control-config-file"


def words_of(flags: Mapping[str, str], name: str) -> list[str]:
    return [word.strip() for word in flags.get(name, "").split(",") if word.strip()]


def is_enabled(flags: Mapping[str, str], minor: int) -> bool:
    """The plugin is on by default from 1.23."""
    gate_off = "podsecurity=false" in (gate.lower() for gate in words_of(flags, "feature-gates"))
    return minor >= 23 and not gate_off and "PodSecurity" not in words_of(flags, "disable-admission-plugins")


def read_policy(collector: Collector, minor: int, planned: StaticPod | None = None) -> PodSecurityConfig | Unknown:
    """As a server of Kubernetes 1.`minor` reads it: with its present flags and mounts, or the `planned` ones."""

    def read(host: str, running: StaticPod) -> PodSecurityConfig | Unknown:
        setup = planned or running

        def load(path: str) -> dict[str, Any]:
            on_host = setup.on_host(path) or running.on_host(path) or path
            (reply,) = successful(collector.ask_hosts({host: [Request("read_file", path=on_host)]})[host])
            if reply is None:
                raise go_yaml.YamlError(f"{on_host} is missing")
            data = go_yaml.load(base64.b64decode(reply["content"])).data
            return data if isinstance(data, dict) else {}

        path = setup.flags.get(ADMISSION_FLAG)
        if not is_enabled(setup.flags, minor) or not path:
            return PodSecurityConfig(minor, is_enabled(setup.flags, minor))
        try:
            plugin = next((it for it in mappings(load(path).get("plugins")) if it.get("name") == "PodSecurity"), {})
            own = plugin.get("configuration")
            if not isinstance(own, dict) and plugin.get("path"):
                own = load(posixpath.join(posixpath.dirname(path), str(plugin["path"])))
        except go_yaml.YamlError as error:
            return Unknown(f"the admission configuration cannot be read: {error}", host)
        return configured(minor, own if isinstance(own, dict) else {})

    # The file also configures other plugins, which may have credentials.
    name = f"PodSecurity of 1.{minor}" + " as planned" * (planned is not None)
    return collector.observed(name, lambda: through_any(collector.snapshot.installed, read))
