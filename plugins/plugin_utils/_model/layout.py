"""Where an installer keeps things on the hosts: all that reading a cluster needs to know of it."""

from __future__ import annotations

import posixpath
from typing import Any

from .._kube.static_pod import StaticPod, read_static_pod

KUBERNETES_DIR = "/etc/kubernetes"
MANIFEST = f"{KUBERNETES_DIR}/manifests/kube-apiserver.yaml"


class Layout:
    """This base class has kubeadm's places."""

    is_openshift = False

    def manifest_path(self, host: str) -> str:
        """Return the file that configures the API server."""
        return MANIFEST

    def read_api_server(self, manifest: bytes) -> StaticPod:
        return read_static_pod(manifest)

    def kubeconfig_path(self, host: str) -> str:
        return f"{KUBERNETES_DIR}/admin.conf"

    def folders(self) -> dict[str, str]:
        """Return the arguments of the operation installed_state."""
        return {
            "config_dir": KUBERNETES_DIR,
            "manifest_dir": posixpath.dirname(MANIFEST),
            "etcd_cert_dir": "/etc/ssl/etcd/ssl",
            "downloads": "/tmp/releases",
        }

    def bin_dir(self, host: str) -> str | None:
        return None

    def kubelet_service(self, host: str) -> str:
        return "kubelet"

    def applies_patches(self, host: str) -> bool:
        """Tell whether kubeadm may be given the patches that lie on the host."""
        return True

    def etcd_data_dir(self, host: str) -> str:
        return "/var/lib/etcd"

    def encryption_paths(self, host: str) -> list[str]:
        """Return the files that the run may read or write, beside the one that the API server uses now."""
        return []

    def own_server(self, host: str, pod: StaticPod) -> dict[str, Any]:
        """Return how host code reaches the host's own API server."""
        return {**pod.own_server(), "kubeconfig": self.kubeconfig_path(host)}
