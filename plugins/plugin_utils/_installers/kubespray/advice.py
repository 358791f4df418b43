"""How to ask Kubespray for something."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from ..._base.text import pasted
from ..._base.versions import Version, parse_version
from ..._model.advice import Advice
from ..._model.run import Run
from . import releases


class KubesprayAdvice(Advice):
    def __init__(self, run: Run) -> None:
        self._run = run

    def spelled(self, version: object) -> str:
        return releases.spelled(version, self._run.release)

    def kubernetes_version(self, wanted: Version) -> str:
        def fitting(versions: Iterable[Version]) -> list[Version]:
            return [version for version in versions if version[:2] == wanted[:2] and version >= wanted]

        installable = self._run.installable
        if own := fitting(installable if isinstance(installable, tuple) else [wanted]):
            return f"Set:\n{pasted({'kube_version': self.spelled(max(own))})}"
        for tag in reversed(releases.tags()):
            if theirs := fitting(releases.installable(tag)):
                return f"Use Kubespray {tag}, with:\n{pasted({'kube_version': releases.spelled(max(theirs), tag)})}"
        return f"Use a release of Kubespray that has it, with:\n{pasted({'kube_version': self.spelled(wanted)})}"

    def _can_follow(self, version: Version, running: Collection[Version]) -> bool:
        """Tell whether the run can bring this version to a cluster whose API servers are at `running`."""
        step = 1 if self._run.rebuilt else 0
        return not running or (version >= max(running) and version.minor <= min(running).minor + step)

    def usable_version(self, target: Version, running: Collection[Version]) -> str | None:
        installable = self._run.installable if isinstance(self._run.installable, tuple) else ()
        usable = [version for version in installable if self._can_follow(version, running)]
        if target in usable or not installable:
            return None
        if usable:
            closest = min(usable, key=lambda version: (abs(version.minor - target.minor), -version.patch))
            setting = pasted({"kube_version": self.spelled(closest)})
            return f"Use a later Kubespray, or set:\n{setting}" if target > closest else f"Set:\n{setting}"
        advice = self.kubernetes_version(target if self._can_follow(target, running) else max(running))
        return f"This release has no version that the cluster can go to from {min(running)}. {advice}"

    def etcd_version(self, version: object) -> str:
        return f"Run once with this version:\n{pasted({'etcd_version': self.spelled(version)})}"

    def keep_component(self, variable: str, version: Version) -> str:
        defaults = {tag: parse_version(releases.defaults(tag).get(variable)) or () for tag in releases.tags()}
        later = [tag for tag, default in defaults.items() if tag > (self._run.release or ()) and default >= version]
        advice = f"Use Kubespray {later[0]}, whose default is no older, or keep" if later else "Keep"
        spelled = str(version) if variable == "containerd_version" else self.spelled(version)
        return f"{advice} the version, adding its checksum if this release lacks it:\n{pasted({variable: spelled})}"

    def skip_preflight_check(self, name: str) -> str:
        return pasted({"kubeadm_ignore_preflight_errors": [*self._run.ignored_preflight_errors, name]})

    def override_budgets(self) -> str:
        switch = "allow_ungraceful_removal" if self._run.purpose == "remove_node" else "drain_fallback_enabled"
        return f"Or let the run override every budget:\n{pasted({switch: True})}"

    def keep_flags(self, program: str, flags: Mapping[str, str], version: Version | None) -> str:
        if not self._run.builds_from_inventory:
            return super().keep_flags(program, flags, version)
        return f"To keep them, add:\n{pasted({releases.kubespray_fact('extra_arguments')[program]: flags})}"

    def apply_flags(self) -> str:
        if self._run.builds_from_inventory:
            setting = pasted({"upgrade_cluster_setup": True})
            return f"Run upgrade-cluster.yml, with the same kube_version if you like, or set:\n{setting}"
        later = (tag for tag in releases.tags() if tag > self._run.require_release())
        mended = next((tag for tag in later if releases.kubespray_fact("upgrade_applies_inventory", tag)), None)
        opening = f"Use Kubespray {mended} or later. Or, after" if mended else "After"
        return (
            f"{opening} the run, on one control-plane host after the other:\n"
            "  kubeadm init phase upload-config kubeadm --config /etc/kubernetes/kubeadm-config.yaml\n"
            "  kubeadm init phase control-plane all --config /etc/kubernetes/kubeadm-config.yaml"
        )

    def kubelet_allow_list(self, addresses: str) -> str:
        return f"Set this, and run cluster.yml again:\n{pasted({'kubelet_secure_addresses': addresses})}"

    def mount_in_api_server(self, volume: str) -> str:
        setting = f"  apiserver_extra_volumes:\n    {volume}"
        return f"Mount its folder, and have an upgrade rewrite the static pod:\n{setting}"

    def certificate_name(self, name: str) -> str:
        setting = pasted({"supplementary_addresses_in_ssl_keys": [name]})
        return f"Run cluster.yml, which issues it again unless the CA is external. Add to this list:\n{setting}"
