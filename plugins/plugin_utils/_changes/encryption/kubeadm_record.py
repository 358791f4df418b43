"""kubeadm's stored ClusterConfiguration, from which every upgrade and join builds the API server."""

from __future__ import annotations

from typing import Any

from ..._base.errors import Refusal, Unknown
from ..._kube.kubeadm_config import KUBEADM, KubeadmConfig, document_in, kubeadm_config_from, kubeadm_config_in, path_of
from ..._transport.fleet import Change
from .control_plane import ControlPlane
from .texts import FilePlace, cluster_configuration_text


class KubeadmRecord:
    def __init__(self, plane: ControlPlane, place: FilePlace, encrypts: bool) -> None:
        self._plane, self._place, self._encrypts = plane, place, encrypts

    def _read(self) -> tuple[Any, KubeadmConfig | Unknown | None]:
        plane = self._plane
        config_map = plane.read_object(path_of(KUBEADM))
        return config_map, kubeadm_config_from(config_map)

    def _agrees(self, stored: KubeadmConfig | Unknown | None) -> bool:
        if not isinstance(stored, KubeadmConfig):
            return stored is None
        return (
            stored.api_server.host_path == self._place.host_path
            if self._encrypts
            else stored.api_server.config_path is None
        )

    def agrees(self) -> bool:
        return self._agrees(self._read()[1])

    def update(self, backup_folder: str) -> None:
        plane, (config_map, stored) = self._plane, self._read()
        if self._agrees(stored):
            return
        if isinstance(document := document_in(config_map, KUBEADM), Unknown):
            raise Refusal(f"The migration cannot go on, since {document.reason}")
        host, before = plane.best_host(), config_map["data"]["ClusterConfiguration"]
        plane.fleet.call(
            host,
            Change("back_up", folder=backup_folder, copies={}, texts={"kubeadm-config.before.yaml": before}),
            plane.timeout,
        )
        patch = {
            # With it, the server refuses the patch if someone has edited the ConfigMap since.
            "metadata": {"resourceVersion": config_map["metadata"]["resourceVersion"]},
            "data": {
                "ClusterConfiguration": cluster_configuration_text(
                    document, kubeadm_config_in(document).api_server, self._place, self._encrypts
                )
            },
        }
        plane.fleet.call(
            host, Change("api_patch", server=plane.server(host), path=path_of(KUBEADM), patch=patch), plane.timeout
        )
