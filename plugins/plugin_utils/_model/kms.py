"""The KMS plugins of the control-plane hosts, and what came of calling them."""

from __future__ import annotations

import hashlib
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from .._base.text import unique
from .._kube.encryption.config import Key
from .._kube.encryption.kms import KmsSettings
from .._kube.encryption.reader import ConfigFile
from .._kube.releases import may_have_feature
from .._kube.static_pod import Mount, StaticPod


@dataclass(frozen=True)
class KmsPlugin:
    """A provider's plugin on one host."""

    host: str
    key: Key
    # A path on the host, or @ and the name of an abstract socket.
    socket: str
    # Why it cannot be called from the host, whether or not it works.
    out_of_reach: str = ""


@dataclass(frozen=True)
class Witness:
    """An envelope that was seen to open, with the SHA-256 of what it holds."""

    key: Key
    key_id: str
    envelope: bytes = field(repr=False)
    digest: str = field(repr=False)


@dataclass(frozen=True)
class PluginState:
    plugin: KmsPlugin
    # Why an API server could not work with it.
    problem: str = ""
    # Why that is not known.
    doubt: str = ""
    # Of the key that it wraps with. KMS v1 has none.
    key_id: str = ""
    # By host: why it cannot unwrap what that host's plugin has wrapped.
    cannot_unwrap: dict[str, str] = field(default_factory=dict)
    # On a host without an API server: the static pods that name its socket, and may only be waiting for the kubelet.
    static_pods: tuple[str, ...] = ()

    @property
    def works(self) -> bool:
        return not (self.problem or self.doubt)


def settings_of(key: Key) -> KmsSettings:
    return key.settings or KmsSettings("")


def lacks_mount(pod: StaticPod, key: Key) -> bool:
    """Tell whether the provider's socket is a file that the API server's pod cannot see."""
    socket = settings_of(key).socket
    return socket.startswith("/") and pod.mount_of(socket) is None


def plugin_of(host: str, pod: StaticPod, key: Key) -> KmsPlugin:
    """Return the plugin that this API server calls. Without a mount, the socket is taken to have the same path."""
    socket, reason = settings_of(key).socket, ""
    if socket.startswith("/") and (mount := pod.mount_of(socket)):
        if not mount.host_path:
            reason = f"{socket} is in the volume {mount.name}, which is not a hostPath"
        socket = pod.on_host(socket) or socket
    if key.version == "v2" and not may_have_feature(pod.version, "kms_v2_by_default"):
        reason = f"Kubernetes {pod.version} has only an alpha of KMS v2, with another protocol"
    return KmsPlugin(host, key, socket, reason)


def plugins_of(host: str, pod: StaticPod, file: ConfigFile) -> list[KmsPlugin]:
    plugins = [plugin_of(host, pod, key) for key in file.config.kms_keys if key.version in ("v1", "v2")]
    reason = "several providers with different endpoints have its name, so a value does not show which one it needs"
    return [replace(one, out_of_reach=reason) if is_ambiguous(file, one.key) else one for one in plugins]


def is_ambiguous(file: ConfigFile, key: Key) -> bool:
    """Tell whether the file has this provider with several sockets, which KMS v1 allows."""
    return len({settings_of(own).socket for entry in file.config.entries for own in entry.keys if own == key}) > 1


def socket_folder(key: Key) -> str:
    """Return the folder to mount. A mount of the socket alone is dead once the plugin has restarted."""
    return posixpath.dirname(posixpath.normpath(settings_of(key).socket))


def socket_mount(key: Key, on_host: str | None = None) -> Mount:
    """Return a mount for the folder of a KMS provider's socket. `on_host` is the socket's path, if that differs."""
    folder = socket_folder(key)
    name = f"kms-{hashlib.sha256(folder.encode()).hexdigest()[:8]}"
    return Mount(name, posixpath.dirname(on_host) if on_host else folder, folder)


def missing_socket_mounts(pod: StaticPod, keys: Iterable[Key]) -> list[Mount]:
    return unique(socket_mount(key) for key in keys if lacks_mount(pod, key))


def kubeadm_volume(mount: Mount) -> dict[str, Any]:
    """Return an entry of kubeadm's extraVolumes, or of Kubespray's apiserver_extra_volumes."""
    return {"name": mount.name, "hostPath": mount.host_path, "mountPath": mount.path, "readOnly": True}
