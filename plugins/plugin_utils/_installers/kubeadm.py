"""Plain kubeadm, driven by the operator's own playbooks."""

from __future__ import annotations

from collections.abc import Mapping

from .._base.errors import Unknown
from .._base.versions import Version
from .._kube.encryption.keyring import Keyring
from .._kube.static_pod import StaticPod
from .._model.control_plane import ControlPlaneHost, KubeadmConfig
from .._model.encryption import PlannedServer, PredictedEncryption, as_it_is, planned_with
from .._model.operation import Operation
from .base import Installer


def stored_setup(stored: KubeadmConfig | Unknown | None, version: Version | None) -> StaticPod | Unknown:
    """The API server that kubeadm builds on an upgrade or a join: from the cluster's ConfigMap alone."""
    if isinstance(stored, KubeadmConfig):
        if stored.setup.doubt:
            return Unknown(f"in the ConfigMap kube-system/kubeadm-config, {stored.setup.doubt}")
        return stored.setup.at_version(version)
    return stored if stored is not None else Unknown("the cluster has no ConfigMap kube-system/kubeadm-config")


class Kubeadm(Installer):
    def __init__(self, operation: Operation, control_plane: list[str], target: Version | None) -> None:
        self.operation, self.control_plane, self._target = operation, control_plane, target
        self.expendable, self.notes = list(operation.removed), []

    def encryption_outlook(
        self,
        members: Mapping[str, ControlPlaneHost | Unknown],
        stored: KubeadmConfig | Unknown | None,
        keyring: Keyring,
    ) -> PredictedEncryption:
        world: dict[str, PlannedServer | Unknown] = {}
        next_upgrade: dict[str, StaticPod | Unknown] = {}
        for host, member in members.items():
            if host in self.operation.removed:
                continue
            if isinstance(member, Unknown):
                world[host] = member
            elif member.setup is not None:  # What the operator's playbook gives a new host cannot be known.
                upgraded = self.operation.name == "upgrade" and host not in self.operation.outside_limit
                rebuilt = stored_setup(stored, self._target_for(member.setup) if upgraded else member.setup.version)
                if stored is not None or upgraded:
                    next_upgrade[host] = rebuilt
                if not upgraded:
                    world[host] = as_it_is(member)
                elif isinstance(rebuilt, Unknown) or member.patches:
                    # encryption.flag_dropped reports the doubt; the file can still be judged for the new version.
                    world[host] = planned_with(member, member.setup.at_version(self._target_for(member.setup)))
                else:
                    world[host] = planned_with(member, rebuilt.keeping_installer_mounts(member.setup), rebuilt=True)
        return PredictedEncryption((world,), next_upgrade)

    def _target_for(self, setup: StaticPod) -> Version | None:
        """Without a stated target, the next minor: the furthest that kubeadm goes in one upgrade."""
        now = setup.version
        return self._target or (Version(now.major, now.minor + 1) if now else None)
