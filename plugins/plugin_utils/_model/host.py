"""What any host of the cluster has installed."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field
from typing import NamedTuple

from .._base.errors import NOT_READ, Unknown
from .._base.versions import Version
from .._kube.kubelet import KubeletSettings
from .._kube.static_pod import StaticPod


@dataclass(frozen=True)
class EtcdInstallation:
    # As Kubespray names it: host, docker or kubeadm.
    deployment_type: str
    name: str | None = None
    data_dir: str | None = None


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
    # The rest is read only on the control plane.
    runc: Version | None = None
    # The NO_PROXY that kubeadm would inherit. None where there is no proxy.
    no_proxy: str | Unknown | None = NOT_READ
    # The labels of its API server's metric of deprecated requests.
    deprecated_requests: tuple[dict[str, str], ...] | Unknown = NOT_READ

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
