"""What the rest of the collection needs to know of an installer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._base.errors import Unknown
from .._kube.encryption.keyring import Keyring
from .._kube.static_pod import StaticPod, read_static_pod
from .._model.control_plane import ControlPlaneHost, KubeadmConfig
from .._model.encryption import PredictedEncryption
from .._model.operation import Operation

KUBERNETES_DIR = "/etc/kubernetes"
MANIFEST = f"{KUBERNETES_DIR}/manifests/kube-apiserver.yaml"


class Installer(ABC):
    operation: Operation
    control_plane: list[str]
    # The etcd hosts, where the inventory names them.
    etcd: Sequence[str] = ()
    # Hosts that the run removes or replaces, and that count as lost if they do not answer.
    expendable: list[str]
    notes: list[str]
    # Where the installer's plays find their own group_vars, if that is known.
    basedir: str | None = None

    def gather_facts_with(self, gather: Callable[[], Mapping[str, Mapping[str, Any]]]) -> None:
        """Take the way to read, by host, those of Ansible's facts that an inventory's variables may refer to."""
        return

    def manifest_path(self, host: str) -> str:
        return MANIFEST

    def setup_from(self, manifest: bytes) -> StaticPod:
        return read_static_pod(manifest)

    def node_name(self, host: str) -> str | None:
        """Where the inventory settles it."""
        return None

    def kubelet_service(self, host: str) -> str:
        return "kubelet"

    def kubeconfig_path(self, host: str) -> str:
        return f"{KUBERNETES_DIR}/admin.conf"

    def bin_dir(self, host: str) -> str | None:
        return None

    def applies_patches(self, host: str) -> bool:
        """Whether kubeadm may be given the patches that lie on the host."""
        return True

    def etcd_data(self) -> dict[str, str]:
        """The etcd hosts, with their data folders, where the installer keeps those across a rebuilt control plane."""
        return {}

    def encryption_paths(self, host: str) -> list[str]:
        """Files that the run may read or write, beside the one that the API server uses now."""
        return []

    @abstractmethod
    def encryption_outlook(
        self,
        members: Mapping[str, ControlPlaneHost | Unknown],
        stored: KubeadmConfig | Unknown | None,
        keyring: Keyring,
    ) -> PredictedEncryption:
        """How each member will be configured after the run."""
