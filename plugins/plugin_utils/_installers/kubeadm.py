"""Plain kubeadm, driven by the operator's own playbooks."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from .._ansible.ansible_private import AnsibleRun
from .._ansible.settings import Settings
from .._base.errors import Refusal, Undecided, Unknown, known
from .._base.versions import Version, known_version, parse_version
from .._kube.encryption.keyring import Keyring
from .._kube.kubeadm_config import KubeadmConfig
from .._kube.releases import kubernetes_fact, version_doubt
from .._kube.static_pod import StaticPod
from .._model.cluster import Cluster
from .._model.encryption import Outcome, PredictedEncryption, as_it_is, planned_with
from .._model.operation import Operation
from .._model.run import GuardOptions, Run
from .._model.traffic import Traffic
from .._model.variables import Variables
from .base import Installer
from .kubeadm_traffic import KubeadmTraffic


def stored_api_server(stored: KubeadmConfig | Unknown | None, version: Version | None) -> StaticPod | Unknown:
    """Return the API server that kubeadm builds on an upgrade or a join: from the cluster's ConfigMap alone."""
    if isinstance(stored, KubeadmConfig):
        if stored.api_server.doubt:
            return Unknown(f"in the ConfigMap kube-system/kubeadm-config, {stored.api_server.doubt}")
        return stored.api_server.at_version(version)
    return stored if stored is not None else Unknown("the cluster has no ConfigMap kube-system/kubeadm-config")


class KubeadmRun(Run):
    joins_from_config_map = True
    _inventory = Variables()
    _etcd_group: Sequence[str] = ()
    _exact_target = ""

    def __init__(
        self, operation: Operation, cluster: Cluster, hosts: list[str], options: GuardOptions, stated: Version | None
    ) -> None:
        super().__init__(operation, cluster, hosts, (), options)
        self._stated = stated
        self.target_is_assumed = stated is None and self.purpose == "upgrade"

    def of_inventory(self, variables: Variables, etcd_group: Sequence[str], exact_target: str = "") -> KubeadmRun:
        self._inventory, self._etcd_group, self._exact_target = variables, etcd_group, exact_target
        return self

    @property
    def inventory(self) -> Variables:
        return self._inventory

    @cached_property
    def traffic(self) -> Traffic:
        return KubeadmTraffic(self, self._inventory, self._etcd_group, self._exact_target)

    @cached_property
    def target(self) -> Version | None:
        """Without a stated target, return the next minor: the furthest that kubeadm goes in one upgrade."""
        now = self.cluster.oldest_version
        return self._stated or (now.next_minor if now and self.operation.name == "upgrade" else None)

    def target_evidence(self) -> list[str]:
        if self.target_is_assumed:
            return ["the target is taken to be the next minor; belay_kube_version names another"]
        return [f"belay_kube_version is {self.target}"]

    def describe_target(self) -> str | None:
        if self._stated is None and self.target:
            return f"{self.target.series} (assumed)"
        return super().describe_target()

    def api_server_version(self) -> Version | None:
        return self.target if self.operation.name == "upgrade" else self.cluster.oldest_version

    def etcd_version(self) -> tuple[Version, list[str]]:
        stored, target = known(self.cluster.kubeadm_config), self.target
        if stored and stored.etcd_version:
            return stored.etcd_version, [f"the ConfigMap kubeadm-config pins etcd's image at {stored.etcd_version}"]
        if target is None:
            raise Undecided("the target is not known; name it in belay_kube_version")
        if (doubt := version_doubt(target)) is not None:
            raise Undecided(f"the etcd that kubeadm installs is not known: {doubt.reason}", doubt.subject)
        version = known_version(kubernetes_fact("kubeadm_etcd", target))
        return version, [f"kubeadm {target.series} installs etcd {version.series}", *self.target_evidence()]

    def _predict_encryption(self) -> PredictedEncryption:
        stored, outcome = self.cluster.kubeadm_config, Outcome()
        next_upgrade: dict[str, StaticPod | Unknown] = {}
        for host, member in self.cluster.control_plane.items():
            if host in self.operation.removed:
                continue
            if isinstance(member, Unknown):
                outcome[host] = member
            elif member.pod is not None:  # What the operator's playbook gives a new host cannot be known.
                upgraded = self.operation.name == "upgrade" and host not in self.operation.outside_limit
                version = member.pod.version
                if upgraded:
                    version = self._stated or (version and version.next_minor)
                rebuilt = stored_api_server(stored, version)
                if stored is not None or upgraded:
                    next_upgrade[host] = rebuilt
                if not upgraded:
                    outcome[host] = as_it_is(member)
                elif isinstance(rebuilt, Unknown) or member.patches:
                    # encryption.flag_dropped reports the doubt; the file can still be judged for the new version.
                    outcome[host] = planned_with(member, member.pod.at_version(version))
                else:
                    outcome[host] = planned_with(member, rebuilt.keeping_installer_mounts(member.pod), rebuilt=True)
        return PredictedEncryption((outcome,), next_upgrade)


class Kubeadm(Installer):
    def __init__(self, run: AnsibleRun, settings: Settings, operation: Operation, control_plane: list[str]) -> None:
        super().__init__(run, settings, operation, control_plane)
        stated = settings["belay_kube_version"]
        self._target = parse_version(stated)
        if stated is not None and self._target is None:
            raise Refusal(f"belay_kube_version is '{stated}', but must be a version such as 1.34.3.")
        # A minor alone stands for any of its patches, and so names no image.
        self._exact_target = str(stated).strip() if str(stated).count(".") > 1 else ""

    def plan(self, cluster: Cluster, keyring: Keyring) -> Run:
        run = KubeadmRun(self.operation, cluster, self.control_plane, self.options, self._target)
        return run.of_inventory(self.variables, self._run.group("etcd"), self._exact_target)
