"""Finds the operator's Kubespray, and tells where it keeps things."""

from __future__ import annotations

import os
import posixpath
from dataclasses import replace
from pathlib import Path

from ..._ansible.ansible_private import AnsibleRun, TaskVars
from ..._ansible.credentials_file import CredentialsFile
from ..._ansible.settings import Settings
from ..._base.errors import Refusal, Undecided, Unknown
from ..._base.versions import Version, parse_version
from ..._kube.encryption.keyring import Keyring
from ..._kube.flags import CONFIG_FLAG
from ..._kube.static_pod import StaticPod
from ..._model.cluster import Cluster
from ..._model.encryption import EncryptionVariables
from ..._model.layout import KUBERNETES_DIR, MANIFEST
from ..._model.operation import Operation
from ..._model.run import Run
from ..base import Installer
from ..command_line import InstallerPlaybook
from . import releases
from .encryption_role import credentials_file_of, read_encryption
from .rehearsing import KubesprayRehearsal
from .run import KubesprayRun
from .source import KubespraySource, from_checkout, from_release_data, installed_collection, is_checkout
from .variables import RUN_TIME_GROUPS, KubesprayVariables

# The tags of the roles that upgrade-cluster.yml has, and extra_playbooks/upgrade-only-k8s.yml does not.
NOT_IN_ONLY_K8S = tuple(
    """apps container-engine csi-driver etcd external-cloud-controller kubelet-csr-approver network node-label
    node-taint""".split()
)
FOLDER_VARIABLES = {
    "config_dir": "kube_config_dir",
    "manifest_dir": "kube_manifest_dir",
    "etcd_cert_dir": "etcd_cert_dir",
    "downloads": "local_release_dir",
}
# An interrupted recover-control-plane.yml leaves its snapshot.
RECOVERY_SNAPSHOTS = ("/tmp", "snapshot.db")


def _find_source(run: AnsibleRun, settings: Settings, playbook: InstallerPlaybook | None) -> KubespraySource:
    if settings["belay_kubespray_dir"]:
        folder = Path(os.path.abspath(settings["belay_kubespray_dir"]))
        if not is_checkout(folder):
            roles = "roles/kubespray_defaults or kubespray-defaults"
            raise Refusal(f"belay_kubespray_dir is {folder}, which has no {roles}.")
        return from_checkout(folder, "from belay_kubespray_dir", run.load_yaml)
    if playbook and playbook.checkout:
        return from_checkout(playbook.checkout, f"which holds {playbook.name}", run.load_yaml)
    if settings["belay_kubespray_version"] is not None:
        return from_release_data(_stated_release(settings))
    if is_checkout(Path.cwd()):
        return from_checkout(Path.cwd(), "the working folder", run.load_yaml)
    if collection := installed_collection(run.collection_paths):
        return from_checkout(collection, "the installed collection", run.load_yaml)
    return from_release_data(None)


def _stated_release(settings: Settings) -> Version | None:
    stated = settings["belay_kubespray_version"]
    if stated is not None and parse_version(stated) is None:
        raise Refusal(f"belay_kubespray_version is '{stated}', but must be a release such as 2.24.0.")
    return parse_version(stated)


class Kubespray(Installer):
    def __init__(
        self, run: AnsibleRun, settings: Settings, operation: Operation, playbook: InstallerPlaybook | None
    ) -> None:
        self._playbook = playbook
        self.source = source = _find_source(run, settings, playbook)
        if playbook and playbook.name.startswith("upgrade-only-k8s"):
            operation = replace(operation, tags=replace(operation.tags, absent=NOT_IN_ONLY_K8S))
        super().__init__(run, settings, operation, run.group("kube_control_plane"))
        self.etcd = run.group("etcd")
        broken = run.group("broken_kube_control_plane") + run.group("broken_etcd")
        self.operation = replace(
            operation,
            release=str(source.release or "unknown"),
            release_source=source.how_known,
            expendable=(*operation.removed, *operation.wiped, *(broken if operation.name == "recover" else ())),
        )
        if (doubt := releases.doubt(source.release)) is not None:
            what = "its steps" if source.checkout else "its defaults or its steps"
            self.notes.append(
                f"{doubt.reason}. Checks that rest on {what} are unknown, and give warnings at most. "
                "Those that guard data still block, going by the nearest release that is known."
            )
        stated = _stated_release(settings)
        if stated and source.release and stated[:2] != source.release[:2]:
            self.notes.append(f"belay_kubespray_version is {stated}, but the checkout is {source.release}, and wins.")
        if source.checkout:
            plays = source.checkout / "playbooks"
            self.basedir = str(plays if plays.is_dir() else source.checkout)
        elif playbook and playbook.path:
            self.basedir = str(playbook.path.parent)
        staying = [host for host in self.control_plane if host not in (*operation.lost, *operation.removed)]
        first, lookups = (staying or self.control_plane)[0], settings["belay_allowed_lookups"]
        self.variables: KubesprayVariables = KubesprayVariables(run, self._given_for, first, lookups, source)
        self._rehearsal = KubesprayRehearsal(run, settings, source, self.operation, playbook, self.basedir)

    def _given_for(self, host: str) -> TaskVars:
        playbook = self._playbook
        # Where the role may sit in the installer's own play, that play's variables count.
        if playbook is None or str(playbook.path) == self._run.play_file:
            return self._run.variables(host, self.basedir)
        return {**self._run.variables(host, self.basedir, in_this_play=False), **playbook.imported.variables}

    def plan(self, cluster: Cluster, keyring: Keyring) -> Run:
        self.variables.routes = cluster.routes
        run = KubesprayRun(self.operation, cluster, self.control_plane, self.etcd, self.options)
        return run.of_inventory(self._run, self.source, self.variables, keyring, self._rehearsal)

    def folders(self) -> dict[str, str]:
        usual = super().folders()
        folders = {key: self.variables.value_or(name, usual[key]) for key, name in FOLDER_VARIABLES.items()}
        for key, folder in folders.items():
            if not isinstance(folder, str):
                raise Undecided(f"{FOLDER_VARIABLES[key]} is not a path", "inventory")
        return folders

    def manifest_path(self, host: str) -> str:
        return f"{self.variables.value_or('kube_manifest_dir', posixpath.dirname(MANIFEST), host)}/kube-apiserver.yaml"

    def kubeconfig_path(self, host: str) -> str:
        return f"{self.variables.value_or('kube_config_dir', KUBERNETES_DIR, host)}/admin.conf"

    def bin_dir(self, host: str) -> str | None:
        return str(self.variables.value_or("bin_dir", host=host) or "") or None

    def applies_patches(self, host: str) -> bool:
        patches = self.variables.value_or("kubeadm_patches", [], host)
        return bool(patches.get("enabled")) if isinstance(patches, dict) else CONFIG_FLAG in str(patches)

    def etcd_data_dir(self, host: str) -> str:
        usual = super().etcd_data_dir(host)
        return str(self.variables.value_or("etcd_data_dir", usual, host)) if host in self.etcd else usual

    def node_name(self, host: str) -> str | None:
        return self.variables.value_or("kube_override_hostname", host=host) or None

    def encryption_variables(self, host: str, keyring: Keyring) -> EncryptionVariables | Unknown:
        return read_encryption(self.variables, host, keyring)

    def encryption_paths(self, host: str) -> list[str]:
        asked = self.encryption_variables(host, Keyring())
        if isinstance(asked, Unknown):
            return []
        upgraded = asked.upgraded.host_path if isinstance(asked.upgraded, StaticPod) else None
        return [path for path in (asked.path if asked.enabled else None, upgraded) if path]

    def credentials_file(self, host: str) -> CredentialsFile | None:
        return credentials_file_of(self._run, self.variables, host)

    def etcd_snapshot_places(self, host: str) -> list[tuple[str, str] | Unknown]:
        # https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/etcd/handlers/backup.yml#L10
        prefix = self.variables.variable("etcd_backup_prefix", host)
        backups = prefix if isinstance(prefix, Unknown) else (posixpath.normpath(str(prefix.value)), "etcd-*")
        return [backups, RECOVERY_SNAPSHOTS]


def add_run_time_groups(run: AnsibleRun) -> None:
    for group, sources in RUN_TIME_GROUPS.items():
        run.add_to_group(group, [host for source in sources for host in run.group(source)])
