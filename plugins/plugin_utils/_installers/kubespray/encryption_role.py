"""What Kubespray's control-plane role will do to the encryption file and the API server's flags.

Each host of a batch takes the first key of the configured algorithm from its own file, and announces it to all
control-plane hosts. Then each writes the file anew, with the last key announced, or else with kube_encrypt_token.
"""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._kube.encryption.config import IDENTITY, KEY_SIZES, NO_KNOWN_KEY, Config, Entry, Key
from ..._kube.encryption.reader import ConfigFile
from ..._kube.encryption.resources import normalised
from ..._kube.encryption.validation import Problem, resource_problems
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.static_pod import StaticPod
from ..._model.control_plane import ControlPlaneHost
from ..._model.encryption import (
    KEY_NAME,
    Abort,
    EncryptionVariables,
    Outcome,
    PlannedServer,
    PredictedEncryption,
    Token,
    as_it_is,
    planned_with,
)
from ..._model.layout import KUBERNETES_DIR
from ..kubeadm import stored_api_server


@dataclass(frozen=True)
class ControlPlaneRole:
    """Which parts of the role the operation, --tags and --limit select."""

    batches: tuple[tuple[str, ...], ...] = ()
    reads_key: bool = False
    writes_file: bool = False
    installs: bool = False
    upgrades: bool = False
    upgrade_applies_inventory: bool = True
    # The hosts on which it runs `kubeadm reset` before it joins them.
    resets: tuple[str, ...] = ()


def failed_joins(members: Mapping[str, ControlPlaneHost | Unknown]) -> tuple[str, ...]:
    """Return the hosts but the first that have an API server's static pod, and no configuration for the kubelet."""
    # https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/kubernetes/control-plane/tasks/kubeadm-secondary.yml
    installed = [member for member in members.values() if isinstance(member, ControlPlaneHost) and member.pod]
    # Where no member has that file, there is nothing to join.
    if not any(member.traces.kubelet_configs for member in installed):
        return ()
    return tuple(member.name for member in installed[1:] if not member.traces.kubelet_configs)


def template_config(algorithm: str, resources: tuple[str, ...], fingerprint: str) -> Config:
    return Config((Entry(tuple(map(normalised, resources)), (Key(algorithm, KEY_NAME, fingerprint), IDENTITY)),))


def _rendered(requested: EncryptionVariables, fingerprint: str, token: Token | None) -> ConfigFile:
    config = template_config(requested.algorithm, requested.resources, fingerprint)
    problems = list(resource_problems(config))
    sizes = KEY_SIZES.get(requested.algorithm, ())
    if token and token.size not in sizes:
        held = (
            "is vaulted, and the password lookup does not decrypt it" if token.vaulted else f"holds {token.size} bytes"
        )
        problems.append(
            Problem(f"{token.source} {held}; {requested.algorithm} takes {' or '.join(map(str, sizes))} bytes")
        )
    return ConfigFile("", config, tuple(problems))


def _extracted(host: str, file: ConfigFile, requested: EncryptionVariables) -> str | Abort:
    if not file.parses or file.followed_by_more or file.ansible_fault:
        return Abort(host, requested.path, file, unparsable=True)
    firsts = [entry.keys[0] for entry in file.config.entries if entry.keys]
    found = next((key.fingerprint for key in firsts if key.provider == requested.algorithm), None)
    return found or Abort(host, requested.path, file)


class EncryptionPrediction:
    def __init__(
        self,
        role: ControlPlaneRole,
        members: Mapping[str, ControlPlaneHost | Unknown],
        requested_by_host: Mapping[str, EncryptionVariables | Unknown],
        stored: KubeadmConfig | Unknown | None,
    ) -> None:
        self._role, self._members, self._intents, self._stored = role, members, requested_by_host, stored
        self._is_first_install = all(isinstance(m, ControlPlaneHost) and m.pod is None for m in members.values())

    def predict(self) -> PredictedEncryption:
        untouched: Outcome = {}
        for host, member in self._members.items():
            if isinstance(member, Unknown) or member.pod is not None:
                untouched[host] = member if isinstance(member, Unknown) else as_it_is(member)
        outcomes, aborts, invalid_keys = [untouched], list[Abort](), list[Abort]()
        announced: list[str | Unknown] = []
        for hosts in self._role.batches:
            invalid = {host: file for host in hosts if (file := self._with_invalid_key(host))}
            invalid_keys += invalid.values()
            batch = [host for host in hosts if host not in invalid]
            keys = [key for host in batch if (key := self._read(host)) is not None]
            aborts += [key for key in keys if isinstance(key, Abort)]
            if aborts:  # Nothing more is written, but the later hosts would stop the next attempt.
                continue
            announced = [key for key in keys if not isinstance(key, Abort)] or announced
            if invalid_keys and not announced:  # The others get the key that the mended file will have.
                continue
            # Where the hosts hold different keys, which one wins varies from run to run.
            winners: list[str | Unknown | None] = [*dict.fromkeys(k for k in announced if isinstance(k, str))]
            outcomes = [
                {**world, **{host: after for host in batch if (after := self._after(host, winner)) is not None}}
                for world in outcomes
                for winner in winners or announced[:1] or [None]
            ]
        next_upgrade = {
            host: self._upgraded(host, member.pod)
            for host, member in self._members.items()
            if isinstance(member, ControlPlaneHost) and member.pod is not None
        }
        return PredictedEncryption(
            tuple(outcomes), next_upgrade, tuple(aborts), dict(self._intents), invalid_keys=tuple(invalid_keys)
        )

    def _with_invalid_key(self, host: str) -> Abort | None:
        member, requested = self._members[host], self._intents[host]
        if isinstance(member, Unknown) or isinstance(requested, Unknown) or requested.token_overrides:
            return None
        file = member.config_at(requested.path)
        if isinstance(file, ConfigFile) and self._read(host) == NO_KNOWN_KEY:
            return Abort(host, requested.path, file)
        return None

    def _read(self, host: str) -> str | Abort | Unknown | None:
        member, requested = self._members[host], self._intents[host]
        if not self._role.reads_key or isinstance(requested, Unknown) or not requested.enabled or requested.is_invalid:
            return None
        file = member if isinstance(member, Unknown) else member.config_at(requested.path)
        return _extracted(host, file, requested) if isinstance(file, ConfigFile) else file

    def _upgraded(self, host: str, now: StaticPod) -> StaticPod | Unknown:
        requested = self._intents[host]
        if isinstance(requested, Unknown):
            return requested
        if isinstance(requested.upgraded, Unknown):
            return requested.upgraded
        if not self._role.upgrade_applies_inventory and self._stored is not None:
            return stored_api_server(self._stored, requested.upgraded.version)
        return requested.upgraded.keeping_installer_mounts(now)

    def _joining(self, requested: EncryptionVariables) -> StaticPod | Unknown:
        if self._is_first_install or isinstance(requested.upgraded, Unknown):
            return requested.upgraded
        version: Version | None = requested.upgraded.version
        if isinstance(self._stored, KubeadmConfig):
            return stored_api_server(self._stored, version)
        # Without the ConfigMap, the members that kubeadm built from it show what it holds.
        built = (m.pod for m in self._members.values() if isinstance(m, ControlPlaneHost) and m.pod is not None)
        return next((pod.at_version(version) for pod in built), requested.upgraded)

    def _after_a_reset(self, member: ControlPlaneHost, requested: EncryptionVariables) -> PlannedServer | Unknown:
        pod = self._joining(requested)
        if isinstance(pod, Unknown):
            return pod
        # kubeadm empties its default folder too, which Kubespray links to kube_cert_dir.
        emptied = (posixpath.dirname(requested.path) + "/", f"{KUBERNETES_DIR}/pki/")
        if pod.host_path and pod.host_path.startswith(emptied):
            return PlannedServer(pod, None, rebuilt=True, reset=True)
        return planned_with(member, pod, rebuilt=True)

    def _after(self, host: str, announced: str | Unknown | None) -> PlannedServer | Unknown | None:
        member, requested, role = self._members[host], self._intents[host], self._role
        if isinstance(member, Unknown) or not (role.writes_file or role.installs):
            return None
        if isinstance(requested, Unknown):
            return requested
        if requested.is_invalid or (member.pod is None and not role.installs):
            return None
        if host in role.resets:
            return self._after_a_reset(member, requested)
        if member.pod is None:
            pod = self._joining(requested)
        else:
            pod = self._upgraded(host, member.pod) if role.upgrades else member.pod
        if isinstance(pod, Unknown):
            return pod
        if member.pod is not None and member.patches:
            pod = member.pod.at_version(pod.version)
        rebuilt = member.pod is None or (role.upgrades and not member.patches)
        if not (requested.token is not None and role.writes_file and pod.host_path == requested.path):
            return planned_with(member, pod, rebuilt)
        token = requested.token
        if announced is not None and not requested.token_overrides:
            if isinstance(announced, Unknown):
                return announced
            return PlannedServer(pod, _rendered(requested, announced, None), rebuilt, written=True)
        if isinstance(token, Unknown):
            return token
        return PlannedServer(pod, _rendered(requested, token.fingerprint, token), rebuilt, written=True, token=token)
