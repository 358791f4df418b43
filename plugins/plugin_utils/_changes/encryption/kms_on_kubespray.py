"""The variables under which Kubespray, which cannot write a KMS provider, leaves one as it is."""

from __future__ import annotations

from typing import Any

from ..._base.errors import Refusal, known
from ..._base.secrecy import holds_a_secret
from ..._base.text import listed, pasted
from ..._kube.documents import mappings
from ..._kube.flags import CONFIG_FLAG
from ..._kube.static_pod import Mount
from ..._model.kms import KmsPlugin, kubeadm_volume, settings_of, socket_mount
from ..._model.variables import Variables
from .control_plane import ControlPlane
from .texts import FilePlace

ARGUMENTS, VOLUMES = "kube_kubeadm_apiserver_extra_args", "apiserver_extra_volumes"


def _advice(variables: Variables, host: str, place: FilePlace, mounts: list[Mount]) -> str:
    volumes = list(map(kubeadm_volume, mounts))
    wanted: dict[str, Any] = {"kube_encrypt_secret_data": False, ARGUMENTS: {CONFIG_FLAG: place.path}}
    wanted.update({VOLUMES: volumes} if volumes else {})
    present = {ARGUMENTS: variables.mapping(ARGUMENTS, host), VOLUMES: variables.value(VOLUMES, host)}
    # What comes from a vault or from another variable must not be printed, nor pinned.
    if any(
        value and (holds_a_secret(name, value) or not variables.is_literal(name, host))
        for name, value in present.items()
        if name in wanted
    ):
        return f"Add this to the inventory, beside the entries that these variables have:\n{pasted(wanted)}"
    wanted[ARGUMENTS] = {**present[ARGUMENTS], **wanted[ARGUMENTS]}
    if volumes:
        names, paths = {mount.name for mount in mounts}, {mount.path for mount in mounts}
        others = mappings(present[VOLUMES])
        kept = [one for one in others if one.get("name") not in names and one.get("mountPath") not in paths]
        wanted[VOLUMES] = [*kept, *volumes]
    return f"Put this into the inventory, for all control-plane hosts:\n{pasted(wanted)}"


def require_kubespray_to_keep(plane: ControlPlane, place: FilePlace, plugin: KmsPlugin) -> None:
    """Refuse unless Kubespray's next run leaves the file alone, and gives every API server its flag and mounts."""
    lacking: dict[str, list[Mount]] = {}
    for host in [*plane.hosts, *plane.not_installed]:
        variables = plane.installer.encryption_variables(host, plane.keyring)
        if variables is None:
            return
        inventory = known(variables)
        pod = known(inventory.upgraded).keeping_installer_mounts(plane.hosts[plugin.host].pod)
        mounts = list(filter(None, [place.missing_mount(pod)]))
        socket = settings_of(plugin.key).socket
        if socket.startswith("/") and place.as_mounted(pod).on_host(socket) != plugin.socket:
            mounts.append(socket_mount(plugin.key, plugin.socket))
        if mounts or inventory.enabled or pod.config_path != place.path:
            lacking[host] = mounts
    if lacking:
        host, mounts = next(iter(lacking.items()))
        raise Refusal(
            f"Kubespray cannot write a KMS provider, and its next run would undo this one on {listed(list(lacking))}. "
            "It must leave the file alone, and pass on the flag and the mounts. Run the migration again, and no "
            f"installer before it. {_advice(plane.installer.variables, host, place, mounts)}\n"
        )
