"""How to ask the installer for something, in the words of a fix."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from .._base.text import pasted
from .._base.versions import Version
from .._kube.kubeadm_config import PROGRAMS
from .._kube.releases import has_feature


class Advice:
    """This base class speaks to an operator who runs kubeadm from playbooks of their own."""

    def spelled(self, version: object) -> str:
        """Write a version as the installer takes it."""
        return str(version)

    def kubernetes_version(self, wanted: Version) -> str:
        """Say how to ask for this version, or a later patch of it."""
        return f"Upgrade to {wanted.series}:\n{pasted({'belay_kube_version': str(wanted)})}"

    def usable_version(self, target: Version, running: Collection[Version]) -> str | None:
        """Advise a version that the cluster can take and the installer can install. None if `target` is one."""
        return None

    def etcd_version(self, version: object) -> str:
        manifest = "/etc/kubernetes/manifests/etcd.yaml"
        return f"On one member after the other, set the image's tag in {manifest}:\n  {version}-0"

    def keep_component(self, variable: str, version: Version) -> str:
        return f"Keep the version {version}."

    def skip_preflight_check(self, name: str) -> str:
        return f"  kubeadm upgrade apply --ignore-preflight-errors={name}"

    def override_budgets(self) -> str:
        """Return a further way out of a drain that a budget blocks, or nothing."""
        return ""

    def keep_flags(self, program: str, flags: Mapping[str, str], version: Version | None) -> str:
        as_list = version is None or has_feature(version, "kubeadm_v1beta4")
        arguments = [{"name": name, "value": value} for name, value in flags.items()] if as_list else flags
        setting = pasted({PROGRAMS[program]: {"extraArgs": arguments}})
        place = "the ClusterConfiguration in the ConfigMap kube-system/kubeadm-config"
        return f"To keep them, add this to {place}:\n{setting}"

    def apply_flags(self) -> str:
        return "Upgrade the control plane, with the same version if you like."

    def kubelet_allow_list(self, addresses: str) -> str:
        return f"Put this in kubelet.service, reload systemd and restart the kubelet:\n  IPAddressAllow={addresses}"

    def mount_in_api_server(self, volume: str) -> str:
        return (
            "Mount its folder in the static pod, and in kubeadm's ClusterConfiguration:\n"
            f"  apiServer:\n    extraVolumes:\n    {volume}"
        )

    def certificate_name(self, name: str) -> str:
        return (
            f"Add {name} to apiServer.certSANs in kubeadm's configuration, move apiserver.crt and its key away, and "
            "run `kubeadm init phase certs apiserver` with that configuration."
        )
