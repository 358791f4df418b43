"""kubeadm's stored ClusterConfiguration, from which every upgrade and join builds the API server."""

from __future__ import annotations

from typing import Any

from ..._base.errors import Refusal, Unknown
from ..._kube.kubeadm_config import KUBEADM, KubeadmConfig, document_in, kubeadm_config_from, kubeadm_config_in, path_of
from ..._kube.static_pod import Mount, StaticPod
from ..._model.kms import KmsPlugin, lacks_mount, socket_mount
from ..._transport.fleet import Change
from .control_plane import ControlPlane
from .texts import FilePlace, cluster_configuration_text


class KubeadmRecord:
    def __init__(self, plane: ControlPlane, place: FilePlace, encrypts: bool, plugin: KmsPlugin | None = None) -> None:
        self._plane, self._place, self._encrypts, self._plugin = plane, place, encrypts, plugin

    def _missing_sockets(self, pod: StaticPod) -> list[Mount]:
        plugin = self._plugin
        is_missing = plugin and lacks_mount(self._place.as_mounted(pod), plugin.key)
        return [socket_mount(plugin.key, plugin.socket)] if plugin and is_missing else []

    def _agrees(self, config_map: Any) -> bool:
        stored = kubeadm_config_from(config_map)
        if not isinstance(stored, KubeadmConfig):
            return stored is None
        if self._encrypts:
            pod = stored.api_server
            return pod.host_path == self._place.host_path and not self._missing_sockets(pod)
        return stored.api_server.config_path is None

    def agrees(self) -> bool:
        return self._agrees(self._plane.read_object(path_of(KUBEADM)))

    def update(self, backup_folder: str) -> None:
        plane = self._plane
        config_map = plane.read_object(path_of(KUBEADM))
        if self._agrees(config_map):
            return
        if isinstance(document := document_in(config_map, KUBEADM), Unknown):
            raise Refusal(f"The migration cannot go on, since {document.reason}")
        before = config_map["data"]["ClusterConfiguration"]
        plane.backup(backup_folder).save_text(plane.best_host(), "kubeadm-config.before.yaml", before)
        pod = kubeadm_config_in(document).api_server
        after = cluster_configuration_text(document, pod, self._place, self._encrypts, self._missing_sockets(pod))
        # With the version, the server refuses the patch if someone has edited the ConfigMap since.
        metadata = {"resourceVersion": config_map["metadata"]["resourceVersion"]}
        patch = {"metadata": metadata, "data": {"ClusterConfiguration": after}}
        plane.call_api(Change, "api_patch", path=path_of(KUBEADM), patch=patch)
