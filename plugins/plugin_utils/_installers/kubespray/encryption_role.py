"""What the inventory asks of encryption, and what Kubespray's control-plane role makes of it.

Each host of a batch takes the first key of the configured algorithm from its own file, and announces it to all
control-plane hosts. Then each writes the file anew, with the last key announced, or else with kube_encrypt_token.
https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/kubernetes/control-plane/tasks/encrypt-at-rest.yml
"""

from __future__ import annotations

import functools
import json
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._ansible.ansible_private import VAULT_HEADER, AnsibleRun
from ..._ansible.credentials_file import CredentialsFile
from ..._base.errors import Undecided, Unknown, known, nearest
from ..._base.versions import parse_version
from ..._kube.encryption.config import IDENTITY, KEY_SIZES, NO_KNOWN_KEY, Config, Entry, Key
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.reader import ConfigFile
from ..._kube.encryption.resources import normalised
from ..._kube.encryption.validation import Problem, resource_problems
from ..._kube.flags import CONFIG_FLAG
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.static_pod import StaticPod, kubeadm_api_server
from ..._model.control_plane import ControlPlaneHost
from ..._model.encryption import (
    KEY_NAME,
    NEW_KEY,
    Abort,
    EncryptionVariables,
    Misreading,
    Outcome,
    PlannedServer,
    PredictedEncryption,
    Token,
    as_it_is,
    planned_with,
)
from ..._model.layout import KUBERNETES_DIR
from ..._model.variables import Variable
from ..kubeadm import stored_api_server
from ..variables import NOT_YET_GENERATED, InventoryVariables

FILE_NAME = "secrets_encryption.yaml"
_MEANT_AS_FALSE = ("false", "no", "n", "off", "0", "none", "null")


def _evidence(variable: Variable) -> str:
    shown = variable.value if isinstance(variable.value, str) else json.dumps(variable.value)
    if not variable.is_set:
        return f"{variable.name} is not set; {variable.default_of} defaults to {shown}"
    return f"{variable.name} is {shown}, from the {variable.origin.value}"


def _read_token(variables: InventoryVariables, host: str, keyring: Keyring) -> Token | Unknown:
    variable = variables.variable("kube_encrypt_token", host)
    if isinstance(variable, Unknown):
        return Unknown(variable.reason)
    path = variable.password_file
    source = str(path) if path else f"kube_encrypt_token in the {variable.origin.value}"
    if variable.value == NOT_YET_GENERATED:
        return Token(NEW_KEY, 32, source, in_file=True)
    secret = str(variable.value).encode("utf-8", "surrogateescape")
    return Token(keyring.add(secret), len(secret), source, bool(path), secret.startswith(VAULT_HEADER))


def _misreadings(enabled: Variable, algorithm: Any, resources: Any) -> Iterator[Misreading]:
    if isinstance(enabled.value, str) and enabled.value.strip().lower() in _MEANT_AS_FALSE:
        yield Misreading(
            f'kube_encrypt_secret_data is the text "{enabled.value}", which Kubespray takes as true.',
            "Write true or false without quotes in YAML, True or False in an INI inventory, and on the command line:\n"
            """  -e '{"kube_encrypt_secret_data": false}'""",
            fatal=False,
        )
    if enabled.value and not (isinstance(algorithm, str) and algorithm in KEY_SIZES):
        yield Misreading(
            f"kube_encryption_algorithm is {algorithm!r}, which Kubespray's template cannot turn into a valid file.",
            f"Set it to one of {', '.join(KEY_SIZES)}. {nearest(str(algorithm).lower(), KEY_SIZES)}",
        )
    if enabled.value and not (isinstance(resources, list) and resources and all(isinstance(r, str) for r in resources)):
        yield Misreading(
            f"kube_encryption_resources is {resources!r}, which is not a list of names, so the file would be invalid.",
            "Write it as a YAML list:\n  kube_encryption_resources: [secrets]",
        )


def _upgraded_api_server(variables: InventoryVariables, host: str, cert_dir: str, enabled: bool) -> StaticPod | Unknown:
    try:
        arguments = variables.mapping("kube_kubeadm_apiserver_extra_args", host)
        volumes = variables.value("apiserver_extra_volumes", host)
    except Undecided as undecided:
        return Unknown(undecided.unknown.reason)
    flags = [(CONFIG_FLAG, f"{cert_dir}/{FILE_NAME}")] if enabled else []
    flags += arguments.items()
    value = functools.partial(variables.value_or, host=host)
    gates = value("kube_apiserver_feature_gates") or value("kube_feature_gates")
    if gates and isinstance(gates, list):
        flags.append(("feature-gates", ",".join(map(str, gates))))
    extra_args = [{"name": name, "value": given} for name, given in flags]
    return kubeadm_api_server(extra_args, volumes, cert_dir, parse_version(value("kube_version")))


def read_encryption(variables: InventoryVariables, host: str, keyring: Keyring) -> EncryptionVariables | Unknown:
    names = ["kube_encrypt_secret_data", "kube_cert_dir"]
    if variables.value_or("kube_encrypt_secret_data", host=host):
        names += ["kube_encryption_algorithm", "kube_encryption_resources"]
    try:
        read = {name: known(variables.variable(name, host)) for name in names}
    except Undecided as undecided:
        return Unknown(undecided.unknown.reason)
    values = {name: variable.value for name, variable in read.items()}
    enabled, cert_dir = bool(values["kube_encrypt_secret_data"]), str(values["kube_cert_dir"]).rstrip("/")
    algorithm, resources = values.get("kube_encryption_algorithm"), values.get("kube_encryption_resources")
    return EncryptionVariables(
        enabled=enabled,
        algorithm=str(algorithm or ""),
        resources=tuple(map(str, resources)) if isinstance(resources, list) else (),
        path=f"{cert_dir}/{FILE_NAME}",
        token=_read_token(variables, host, keyring) if enabled else None,
        token_overrides=variables.is_extra_var("kube_encrypt_token"),
        upgraded=_upgraded_api_server(variables, host, cert_dir, enabled),
        evidence={name: _evidence(variable) for name, variable in read.items()},
        misreadings=tuple(_misreadings(read["kube_encrypt_secret_data"], algorithm, resources)),
    )


def credentials_file_of(run: AnsibleRun, variables: InventoryVariables, host: str) -> CredentialsFile | None:
    """Return the file that holds a host's key, or would hold it. None if the host's variables are not known."""
    asked = read_encryption(variables, host, Keyring())
    if isinstance(asked, Unknown):
        return None
    if isinstance(asked.token, Token) and asked.token.in_file:
        return CredentialsFile(run, Path(asked.token.source), is_used=True)
    folder = variables.value_or("credentials_dir", "credentials", host)
    return CredentialsFile(run, Path(str(folder), "kube_encrypt_token.creds"), is_used=False)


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


def _rendered(variables: EncryptionVariables, fingerprint: str, token: Token | None) -> ConfigFile:
    keys = (Key(variables.algorithm, KEY_NAME, fingerprint), IDENTITY)
    config = Config((Entry(tuple(map(normalised, variables.resources)), keys),))
    problems = list(resource_problems(config))
    sizes = KEY_SIZES.get(variables.algorithm, ())
    if token and token.size not in sizes:
        held = f"holds {token.size} bytes"
        if token.vaulted:
            held = "is vaulted, and the password lookup does not decrypt it"
        allowed = " or ".join(map(str, sizes))
        problems.append(Problem(f"{token.source} {held}; {variables.algorithm} takes {allowed} bytes"))
    return ConfigFile("", config, tuple(problems))


def _extracted(host: str, file: ConfigFile, variables: EncryptionVariables) -> str | Abort:
    if not file.parses or file.followed_by_more or file.ansible_fault:
        return Abort(host, variables.path, file, unparsable=True)
    firsts = [entry.keys[0] for entry in file.config.entries if entry.keys]
    found = next((key.fingerprint for key in firsts if key.provider == variables.algorithm), None)
    return found or Abort(host, variables.path, file)


class EncryptionPrediction:
    def __init__(
        self,
        role: ControlPlaneRole,
        members: Mapping[str, ControlPlaneHost | Unknown],
        variables: Mapping[str, EncryptionVariables | Unknown],
        stored: KubeadmConfig | Unknown | None,
    ) -> None:
        self._role, self._members, self._variables, self._stored = role, members, variables, stored
        readable = {host: member for host, member in members.items() if isinstance(member, ControlPlaneHost)}
        self._pods = {host: member.pod for host, member in readable.items() if member.pod is not None}
        self._is_first_install = len(readable) == len(members) and not self._pods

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
            winners: list[str | Unknown | None] = [*dict.fromkeys(key for key in announced if isinstance(key, str))]
            outcomes = [
                {**outcome, **{host: after for host in batch if (after := self._after(host, winner)) is not None}}
                for outcome in outcomes
                for winner in winners or announced[:1] or [None]
            ]
        next_upgrade = {host: self._upgraded(host, pod) for host, pod in self._pods.items()}
        return PredictedEncryption(
            tuple(outcomes), next_upgrade, tuple(aborts), dict(self._variables), invalid_keys=tuple(invalid_keys)
        )

    def _with_invalid_key(self, host: str) -> Abort | None:
        member, variables = self._members[host], self._variables[host]
        if isinstance(member, Unknown) or isinstance(variables, Unknown) or variables.token_overrides:
            return None
        file = member.config_at(variables.path)
        if isinstance(file, ConfigFile) and self._read(host) == NO_KNOWN_KEY:
            return Abort(host, variables.path, file)
        return None

    def _read(self, host: str) -> str | Abort | Unknown | None:
        member, variables = self._members[host], self._variables[host]
        if not self._role.reads_key or isinstance(variables, Unknown) or not variables.enabled or variables.is_invalid:
            return None
        file = member if isinstance(member, Unknown) else member.config_at(variables.path)
        return _extracted(host, file, variables) if isinstance(file, ConfigFile) else file

    def _upgraded(self, host: str, now: StaticPod) -> StaticPod | Unknown:
        variables = self._variables[host]
        upgraded = variables if isinstance(variables, Unknown) else variables.upgraded
        if isinstance(upgraded, Unknown):
            return upgraded
        if not self._role.upgrade_applies_inventory and self._stored is not None:
            return stored_api_server(self._stored, upgraded.version)
        return upgraded.keeping_installer_mounts(now)

    def _joining(self, variables: EncryptionVariables) -> StaticPod | Unknown:
        if self._is_first_install or isinstance(variables.upgraded, Unknown):
            return variables.upgraded
        version = variables.upgraded.version
        if isinstance(self._stored, KubeadmConfig):
            return stored_api_server(self._stored, version)
        # Without the ConfigMap, the members that kubeadm built from it show what it holds.
        return next((pod.at_version(version) for pod in self._pods.values()), variables.upgraded)

    def _after_a_reset(self, member: ControlPlaneHost, variables: EncryptionVariables) -> PlannedServer | Unknown:
        pod = self._joining(variables)
        if isinstance(pod, Unknown):
            return pod
        # kubeadm empties its default folder too, which Kubespray links to kube_cert_dir.
        emptied = (posixpath.dirname(variables.path) + "/", f"{KUBERNETES_DIR}/pki/")
        if pod.host_path and pod.host_path.startswith(emptied):
            return PlannedServer(pod, None, rebuilt=True, reset=True)
        return planned_with(member, pod, rebuilt=True)

    def _after(self, host: str, announced: str | Unknown | None) -> PlannedServer | Unknown | None:
        member, variables, role = self._members[host], self._variables[host], self._role
        if isinstance(member, Unknown) or not (role.writes_file or role.installs):
            return None
        if isinstance(variables, Unknown):
            return variables
        if variables.is_invalid or (member.pod is None and not role.installs):
            return None
        if host in role.resets:
            return self._after_a_reset(member, variables)
        if member.pod is None:
            pod = self._joining(variables)
        else:
            pod = self._upgraded(host, member.pod) if role.upgrades else member.pod
        if isinstance(pod, Unknown):
            return pod
        if member.pod is not None and member.patches:
            pod = member.pod.at_version(pod.version)
        rebuilt = member.pod is None or (role.upgrades and not member.patches)
        if not (variables.token is not None and role.writes_file and pod.host_path == variables.path):
            return planned_with(member, pod, rebuilt)
        token = variables.token
        if announced is not None and not variables.token_overrides:
            if isinstance(announced, Unknown):
                return announced
            return PlannedServer(pod, _rendered(variables, announced, None), rebuilt, written=True)
        if isinstance(token, Unknown):
            return token
        return PlannedServer(pod, _rendered(variables, token.fingerprint, token), rebuilt, written=True, token=token)
