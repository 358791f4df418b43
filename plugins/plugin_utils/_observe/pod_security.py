"""Reads the PodSecurity configuration that an API server is started with, or would be."""

from __future__ import annotations

import base64
import functools
import posixpath
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .._base.crashes import isolated
from .._base.errors import NOT_READ, Unknown
from .._kube import go_yaml
from .._kube.documents import Json, mappings, section_of
from .._kube.flags import ADMISSION_FLAG
from .._kube.static_pod import StaticPod
from .._model.cluster import Cluster
from .._model.run import Run
from .._transport.fleet import Fleet, Request
from .control_plane import through_any


def _configuration(read: Callable[[str], Json], path: str) -> dict[str, Any]:
    plugins = mappings(read(path).get("plugins"))
    plugin = next((entry for entry in plugins if entry.get("name") == "PodSecurity"), {})
    own = plugin.get("configuration")
    if not isinstance(own, dict) and plugin.get("path"):
        own = read(posixpath.join(posixpath.dirname(path), str(plugin["path"])))
    # The file also configures other plugins, which may have credentials.
    return {name: section_of(own, name) for name in ("defaults", "exemptions")}


def read_pod_security(fleet: Fleet, run: Run, timeout: float) -> Cluster:
    @functools.cache
    def document(host: str, path: str) -> Json:
        reply = fleet.call(host, Request("read_file", path=path), timeout)
        if reply is None:
            raise go_yaml.YamlError(f"{path} is missing")
        return section_of(go_yaml.load(base64.b64decode(reply["content"])).data)

    def read(planned: StaticPod | None, host: str, running: StaticPod) -> dict[str, Any] | Unknown:
        pod = planned or running
        if ADMISSION_FLAG not in pod.flags:
            return {}
        try:
            return _configuration(
                lambda path: document(host, pod.on_host(path) or running.on_host(path) or path),
                pod.flags[ADMISSION_FLAG],
            )
        except go_yaml.YamlError as error:
            return Unknown(f"the admission configuration cannot be read: {error}", host)

    def through_a_member(planned: StaticPod | None) -> dict[str, Any] | Unknown:
        return through_any(run.cluster.installed, functools.partial(read, planned))

    planned = isolated("planning the API server", run.planned_api_server)
    return replace(
        run.cluster,
        pod_security=through_a_member(None),
        planned_pod_security=through_a_member(planned) if isinstance(planned, StaticPod) else NOT_READ,
    )
