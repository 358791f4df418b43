"""What a cluster leaves on a host, by which a missing static pod is told from a host that never had one."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .layout import Layout

# By field of Traces. {config} is the folder of the administrator's kubeconfig, and {manifest} the static pod's name.
PATTERNS = {
    "moved_manifests": (
        "{config}/{manifest}*",
        "{config}/*/{manifest}*",
        "/root/{manifest}*",
        "/root/*/{manifest}*",
        "/tmp/{manifest}*",
        "/tmp/*/{manifest}*",
    ),
    "serving_certificates": ("{config}/pki/apiserver.crt", "{config}/ssl/apiserver.crt", "{config}/master.server.crt"),
    "kubeconfigs": ("{config}/admin.conf", "{config}/kubelet.conf", "{config}/admin.kubeconfig"),
    "encryption_files": ("{config}/*encryption*.yaml", "{config}/*/*encryption*.yaml", "{config}/enc/*.yaml"),
    "kubelet_configs": ("/var/lib/kubelet/config.yaml",),
}


@dataclass(frozen=True)
class Traces:
    """The paths that were found on one host. Few of them prove anything alone."""

    # Copies of the API server's static pod outside the kubelet's folder. They outlive `kubeadm reset`.
    moved_manifests: tuple[str, ...] = ()
    # Both resets remove these two. With an external CA, a new host is given them beforehand.
    serving_certificates: tuple[str, ...] = ()
    kubeconfigs: tuple[str, ...] = ()
    # Kubespray writes its own before the first API server starts.
    encryption_files: tuple[str, ...] = ()
    # kubeadm writes it when it starts the kubelet, on a worker too. Both resets remove it.
    kubelet_configs: tuple[str, ...] = ()
    # The rest is looked for only where the static pod is missing.
    api_server_runs: bool = False
    # The folder, if it has a member. etcd is installed before the API servers, and also on other hosts.
    etcd_data: str | None = None
    # None without a database that could tell.
    etcd_holds_kubernetes: bool | None = None
    etcd_holds_ciphertext: bool | None = None

    @property
    def had_api_server(self) -> bool:
        """Tell whether an API server was set up here, and the host has not been reset since."""
        return self.api_server_runs or bool(
            self.serving_certificates and (self.moved_manifests or self.kubelet_configs)
        )

    @property
    def has_unsearched_database(self) -> bool:
        """Tell whether etcd's data is here, and the search could not tell all that it holds."""
        return bool(self.etcd_data) and None in (self.etcd_holds_kubernetes, self.etcd_holds_ciphertext)

    def describe(self) -> list[str]:
        """Name what was found, for a message."""
        paths = (*self.moved_manifests, *self.serving_certificates, *self.kubeconfigs, *self.encryption_files)
        found = ["a running kube-apiserver"] if self.api_server_runs else []
        if self.etcd_data:
            found.append(f"etcd's data in {self.etcd_data}")
        return [*found, *paths]


def traces_arguments(layout: Layout, host: str) -> dict[str, Any]:
    """Return the arguments of the operation cluster_traces."""
    manifest, config_folder = layout.manifest_path(host), posixpath.dirname(layout.kubeconfig_path(host))
    names = {"config": config_folder, "manifest": manifest.rpartition("/")[2]}
    patterns = {kind: [pattern.format(**names) for pattern in listed] for kind, listed in PATTERNS.items()}
    return {"patterns": patterns, "etcd_data": layout.etcd_data_dir(host), "manifest": manifest}


def traces_from(reply: Mapping[str, Any], manifest: str) -> Traces:
    found: dict[str, Any] = {**reply, **{kind: tuple(dict.fromkeys(reply[kind])) for kind in PATTERNS}}
    # A patch for kubeadm has the static pod's name too.
    found["moved_manifests"] = tuple(
        path for path in found["moved_manifests"] if path != manifest and "/patches/" not in path
    )
    return Traces(**found)
