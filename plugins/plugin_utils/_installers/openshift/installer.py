"""openshift-ansible 3.10 and 3.11: its groups, paths and variables."""

from __future__ import annotations

import ast
import contextlib
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..._ansible.ansible_private import AnsibleRun
from ..._ansible.lookups import LookupRefused, cause_of, harmless
from ..._ansible.settings import Settings
from ..._base.crashes import note_read
from ..._base.errors import Refusal, Unknown
from ..._base.versions import Version, parse_version
from ..._kube import go_yaml
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.reader import read_config
from ..._kube.openshift import ENCRYPTION_ARGUMENT, MASTER, MASTER_CONFIG, MOUNTS, read_master_config, words
from ..._kube.static_pod import CONFIG_FLAG, StaticPod
from ..._model.control_plane import ControlPlaneHost, KubeadmConfig
from ..._model.encryption import PlannedServer, PredictedEncryption, as_it_is, planned_with
from ..._model.operation import Operation
from ..base import Installer
from . import releases

ENCRYPTION_FILE = f"{MASTER}/encryption-config.yaml"
SERVICES = {"origin": "origin-node", "openshift-enterprise": "atomic-openshift-node"}
VERSION = "belay_openshift_ansible_version"


def _release(stated: object) -> Version | None:
    if stated is None:
        return None
    text = str(stated).strip().removeprefix("openshift-ansible-")
    release = parse_version(text)
    if release is None or release[:2] not in releases.BRANCHES or not re.match(r"[vV]?\d+\.\d+\.\d+", text):
        raise Refusal(
            f"{VERSION} is '{stated}', but must be a patch release of 3.10 or 3.11, such as 3.11.306. "
            "`rpm -q openshift-ansible` or `git describe` tells it."
        )
    return release


class OpenShift(Installer):
    def __init__(self, run: AnsibleRun, settings: Settings, operation: Operation) -> None:
        self._run, self._lookups = run, settings["belay_allowed_lookups"]
        self.release = _release(settings[VERSION])
        source = VERSION if self.release else f"the worst is assumed; set {VERSION}"
        self.operation = replace(operation, release=str(self.release or "unknown"), release_source=source)
        self.control_plane = list(dict.fromkeys(run.group("masters") + run.group("new_masters")))
        self.etcd = run.group("etcd") + run.group("new_etcd")
        self.expendable, self.notes = list(operation.removed), []

    def value(self, host: str, name: str, default: Any = None) -> Any:
        """Or an Unknown."""
        variables = self._run.variables(host)
        try:
            with harmless(self._lookups):
                value = self._run.template(variables.get(name, default), variables)
        except LookupRefused as refused:
            return Unknown(f"{name} {refused}", host)
        except Exception as error:
            return Unknown(f"{name} cannot be resolved: {cause_of(error)}", host)
        if name in variables:
            note_read(name, value)
        return value

    def known(self, host: str, name: str, default: Any = None) -> Any:
        value = self.value(host, name, default)
        return default if isinstance(value, Unknown) else value

    def is_on(self, name: str, default: bool = False) -> bool:
        """The plays pass their switches through `bool`."""
        return boolean(self.known(self.control_plane[0], name, default), strict=False)

    def node_name(self, host: str) -> str | None:
        return self.known(host, "openshift_kubelet_name_override") or self.known(host, "openshift_hostname")

    def kubelet_service(self, host: str) -> str:
        kind = self.known(host, "openshift_deployment_type") or self.known(host, "deployment_type")
        if kind not in SERVICES:
            raise Refusal(f"openshift_deployment_type of {host} is '{kind}', but must be {' or '.join(SERVICES)}.")
        return SERVICES[kind]

    def manifest_path(self, host: str) -> str:
        return MASTER_CONFIG

    def setup_from(self, manifest: bytes) -> StaticPod:
        return read_master_config(manifest)

    def kubeconfig_path(self, host: str) -> str:
        return f"{MASTER}/admin.kubeconfig"

    def applies_patches(self, host: str) -> bool:
        return False

    def encryption_paths(self, host: str) -> list[str]:
        return [path] if isinstance(path := self._own_encryption_path(host), str) else []

    def _own_encryption_path(self, host: str) -> str | Unknown | None:
        arguments = _structured(self.value(host, "osm_api_server_args"))
        if isinstance(arguments, Unknown):
            return arguments
        try:  # openshift_facts reads any other text as YAML.
            arguments = go_yaml.load(arguments.encode()).data if isinstance(arguments, str) else arguments
        except go_yaml.YamlError as error:
            return Unknown(f"osm_api_server_args cannot be read: {error}", host)
        return next(iter(words(arguments.get(ENCRYPTION_ARGUMENT) if isinstance(arguments, dict) else None)), None)

    def encryption_outlook(
        self,
        members: Mapping[str, ControlPlaneHost | Unknown],
        stored: KubeadmConfig | Unknown | None,
        keyring: Keyring,
    ) -> PredictedEncryption:
        world: dict[str, PlannedServer | Unknown] = {}
        rewritten: dict[str, StaticPod | Unknown] = {}
        for host, member in members.items():
            if isinstance(member, Unknown):
                world[host] = member
            elif self._configures(host):
                world[host] = planned = self._configured(member, keyring)
                rewritten[host] = planned.setup if isinstance(planned, PlannedServer) else planned
            elif member.setup is not None:
                world[host] = as_it_is(member)
        return PredictedEncryption((world,), rewritten, changes_members=bool(rewritten))

    def _configures(self, host: str) -> bool:
        """Whether the run renders master-config.yaml anew. An upgrade only edits it."""
        name = self.operation.name
        configures = name == "cluster" or (name == "scale" and host in self._run.group("new_masters"))
        return configures and host not in self.operation.outside_limit

    def _configured(self, member: ControlPlaneHost, keyring: Keyring) -> PlannedServer | Unknown:
        given = self.value(member.name, "openshift_encryption_config")
        if isinstance(given, Unknown):
            return given
        writes = given is not None and (not self.release or releases.holds("writes_encryption_config", self.release))
        path = ENCRYPTION_FILE if writes else self._own_encryption_path(member.name)
        if isinstance(path, Unknown):
            return path
        now = member.setup or StaticPod(mounts=MOUNTS)
        flags = {name: value for name, value in {**now.flags, CONFIG_FLAG: path}.items() if value}
        if not writes:
            return planned_with(member, replace(now, flags=flags), rebuilt=True)
        given = _structured(given)
        try:
            file = read_config((given if isinstance(given, str) else json.dumps(given)).encode(), keyring)
        except go_yaml.TooLarge as error:
            return Unknown(f"openshift_encryption_config is refused: {error}", member.name)
        return PlannedServer(replace(now, flags=flags), file, rebuilt=True, written=True)


def _structured(value: Any) -> Any:
    """The Ansible of openshift-ansible takes a text that looks like Python's dictionary for one."""
    with contextlib.suppress(ValueError, SyntaxError, MemoryError, RecursionError):
        return ast.literal_eval(value) if isinstance(value, str) and value.startswith("{") else value
    return value
