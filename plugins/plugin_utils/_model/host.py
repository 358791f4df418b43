"""What any host of the cluster has installed, and the traces that a cluster leaves on one."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._base.errors import NOT_READ, Unknown
from .._base.versions import Version
from .._kube.kubelet import KubeletSettings
from .._kube.static_pod import StaticPod
from .layout import Layout
from .programs import Programs


@dataclass(frozen=True)
class EtcdInstallation:
    # As Kubespray names it: host, docker or kubeadm.
    deployment_type: str
    name: str | None = None
    data_dir: str | None = None
    # Of a static pod: the folder that is mounted there.
    data_dir_on_host: str | None = None


@dataclass(frozen=True)
class KernelSettings:
    now: dict[str, str] = field(default_factory=dict)
    # The file, name and value of all that sets one at boot, in order.
    boot: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class Routes:
    """The addresses of a host's default routes."""

    ipv4: str | None = None
    ipv6: str | None = None


@dataclass(frozen=True)
class Host:
    name: str
    hostname: str = ""
    # By path. Only those of the controller manager and the scheduler have more than their names: the API server's is
    # the control-plane host's, and any other may hold secrets.
    static_pods: dict[str, StaticPod | Unknown] = field(default_factory=dict)
    kubelet: KubeletSettings = KubeletSettings()
    kernel: KernelSettings | Unknown = NOT_READ
    etcd: EtcdInstallation | None = None
    has_etcd_ca_key: bool = False
    containerd_root: str | None = None
    # Whether containerd is in the installer's own folder, and not the distribution's.
    own_containerd: bool = False
    # The names of kubeadm's patches, and of the kubelets that the installer has downloaded.
    patches: tuple[str, ...] = ()
    downloads: tuple[str, ...] = ()
    # Those of etcd's tools that can restore a snapshot. Read only where a recovery would.
    snapshot_restorers: tuple[str, ...] | Unknown = NOT_READ
    # Read only by verify.
    programs: Programs | Unknown = NOT_READ
    # The rest is read only on the control plane.
    runc: Version | None = None
    # The NO_PROXY that kubeadm would inherit. None where there is no proxy.
    no_proxy: str | Unknown | None = NOT_READ
    # The labels of its API server's metric of deprecated requests.
    deprecated_requests: tuple[dict[str, str], ...] | Unknown = NOT_READ

    @property
    def node_name(self) -> str:
        """Return the name under which its kubelet registers."""
        return (self.kubelet.flag("hostname-override") or self.hostname).lower()

    @property
    def static_pod_names(self) -> list[str]:
        """Return the namespace/name of each static pod that the kubelet runs."""
        return sorted({pod.name for pod in self.static_pods.values() if isinstance(pod, StaticPod) and pod.name})

    def manifest_of(self, program: str) -> str | None:
        return next((path for path in self.static_pods if posixpath.basename(path) == f"{program}.yaml"), None)


class ControlPlanePod(NamedTuple):
    host: str
    program: str
    path: str
    pod: StaticPod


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
