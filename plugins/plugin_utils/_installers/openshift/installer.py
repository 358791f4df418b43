"""openshift-ansible 3.10 and 3.11: its groups, paths and variables."""

from __future__ import annotations

import functools
import re
from dataclasses import replace

from ..._ansible.ansible_private import AnsibleRun
from ..._ansible.settings import Settings
from ..._base.errors import Refusal, attempted
from ..._base.text import unique
from ..._base.versions import Version, parse_version
from ..._kube.encryption.keyring import Keyring
from ..._kube.openshift import MASTER, MASTER_CONFIG, read_master_config
from ..._kube.static_pod import StaticPod
from ..._model.cluster import Cluster
from ..._model.operation import Operation
from ..._model.run import Run
from ..base import Installer
from . import run as releases
from .run import OpenShiftRun, own_encryption_path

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
    is_openshift = True
    address_variables = ("openshift_ip", "openshift_public_ip", "openshift_hostname", "openshift_public_hostname")

    def __init__(self, run: AnsibleRun, settings: Settings, operation: Operation) -> None:
        self._release = _release(settings[VERSION])
        source = VERSION if self._release else f"the worst is assumed; set {VERSION}"
        operation = replace(operation, release=str(self._release or "unknown"), release_source=source)
        super().__init__(run, settings, operation, unique(run.group("masters") + run.group("new_masters")))
        self.etcd = run.group("etcd") + run.group("new_etcd")

    def plan(self, cluster: Cluster, keyring: Keyring) -> Run:
        run = OpenShiftRun(self.operation, cluster, self.control_plane, self.etcd, self.options)
        return run.of_inventory(self.variables, self._release, self._run.group("new_masters"), keyring)

    def node_name(self, host: str) -> str | None:
        value = functools.partial(self.variables.value_or, host=host)
        return value("openshift_kubelet_name_override") or value("openshift_hostname")

    def kubelet_service(self, host: str) -> str:
        value = functools.partial(self.variables.value_or, host=host)
        kind = value("openshift_deployment_type") or value("deployment_type")
        if kind not in SERVICES:
            raise Refusal(f"openshift_deployment_type of {host} is '{kind}', but must be {' or '.join(SERVICES)}.")
        return SERVICES[kind]

    def manifest_path(self, host: str) -> str:
        return MASTER_CONFIG

    def read_api_server(self, manifest: bytes) -> StaticPod:
        return read_master_config(manifest)

    def kubeconfig_path(self, host: str) -> str:
        return f"{MASTER}/admin.kubeconfig"

    def applies_patches(self, host: str) -> bool:
        return False

    def encryption_paths(self, host: str) -> list[str]:
        path = attempted(own_encryption_path, self.variables, host)
        return [path] if isinstance(path, str) else []
