"""Kubespray's groups, paths and plays."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..._ansible.ansible_private import AnsibleRun, Variables, trusted
from ..._ansible.settings import Settings
from ..._base.errors import Refusal, Unknown
from ..._base.versions import Version, parse_version
from ..._kube.encryption.keyring import Keyring
from ..._kube.static_pod import CONFIG_FLAG, StaticPod
from ..._model.control_plane import ControlPlaneHost, KubeadmConfig
from ..._model.encryption import EncryptionVariables, PredictedEncryption
from ..._model.operation import INSTALLING, Operation
from ..base import KUBERNETES_DIR, Installer
from ..command_line import InstallerPlaybook
from . import releases
from .encryption_role import ControlPlaneRole, Prediction, failed_joins
from .encryption_variables import read_intent
from .source import Source, from_checkout, from_release_data, installed_collection, is_checkout, waits_for_ready
from .variables import Resolver

TAGS_UNKNOWN = Unknown(
    "what --tags selects depends on the release. Set belay_kubespray_dir or belay_kubespray_version."
)
# In this order: k8s_cluster is made of the groups above it.
RUN_TIME_GROUPS = {
    "kube_control_plane": ("kube-master", "kube_master"),
    "kube_node": ("kube-node",),
    "calico_rr": ("calico-rr",),
    "no_floating": ("no-floating",),
    "k8s_cluster": ("k8s-cluster", "kube_control_plane", "kube_node", "calico_rr"),
}
# The tags of the roles that upgrade-cluster.yml has, and extra_playbooks/upgrade-only-k8s.yml does not.
NOT_IN_ONLY_K8S = tuple(
    """apps container-engine csi-driver etcd external-cloud-controller kubelet-csr-approver network node-label
    node-taint""".split()
)


def add_run_time_groups(run: AnsibleRun) -> None:
    for group, sources in RUN_TIME_GROUPS.items():
        run.add_to_group(group, [host for source in sources for host in run.group(source)])


def _find_source(run: AnsibleRun, settings: Settings, playbook: InstallerPlaybook | None) -> Source:
    if settings["belay_kubespray_dir"]:
        folder = Path(os.path.abspath(settings["belay_kubespray_dir"]))
        if not is_checkout(folder):
            raise Refusal(
                f"belay_kubespray_dir is {folder}, which has no roles/kubespray_defaults or kubespray-defaults."
            )
        return from_checkout(folder, "from belay_kubespray_dir", run.load_yaml)
    if playbook and playbook.checkout:
        return from_checkout(playbook.checkout, f"which holds {playbook.name}", run.load_yaml)
    if settings["belay_kubespray_version"] is not None:
        return from_release_data(_stated_release(settings), trusted)
    if is_checkout(Path.cwd()):
        return from_checkout(Path.cwd(), "the working folder", run.load_yaml)
    if collection := installed_collection(run.collection_paths):
        return from_checkout(collection, "the installed collection", run.load_yaml)
    return from_release_data(None, trusted)


def _stated_release(settings: Settings) -> Version | None:
    stated = settings["belay_kubespray_version"]
    if stated is not None and parse_version(stated) is None:
        raise Refusal(f"belay_kubespray_version is '{stated}', but must be a release such as 2.24.0.")
    return parse_version(stated)


class Kubespray(Installer):
    def __init__(
        self, run: AnsibleRun, settings: Settings, operation: Operation, playbook: InstallerPlaybook | None
    ) -> None:
        self._run, self._playbook = run, playbook
        self.source = source = _find_source(run, settings, playbook)
        self._only_k8s = bool(playbook and playbook.name.startswith("upgrade-only-k8s"))
        if self._only_k8s:
            operation = replace(operation, tags=replace(operation.tags, absent=NOT_IN_ONLY_K8S))
        self.operation = replace(operation, release=str(source.release or "unknown"), release_source=source.how_known)
        self.control_plane = run.group("kube_control_plane")
        self.etcd = run.group("etcd")
        broken = run.group("broken_kube_control_plane") + run.group("broken_etcd")
        self.expendable = [*operation.removed, *operation.wiped, *(broken if operation.name == "recover" else [])]
        self.notes = []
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
        self.resolver = Resolver(run, source, functools.cache(self._inventory_of), settings["belay_allowed_lookups"])

    @property
    def run(self) -> AnsibleRun:
        return self._run

    def _inventory_of(self, host: str) -> Variables:
        playbook = self._playbook
        # Where the role may sit in the installer's own play, that play's variables count.
        if playbook is None or str(playbook.path) == self._run.play_file:
            return self._run.variables(host, self.basedir)
        return {**self._run.variables(host, self.basedir, in_this_play=False), **playbook.imported.variables}

    def gather_facts_with(self, gather: Callable[[], Mapping[str, Mapping[str, Any]]]) -> None:
        self.resolver.gather_facts = functools.cache(gather)

    def applies_patches(self, host: str) -> bool:
        patches = self.resolver.value(host, "kubeadm_patches", [])
        return bool(patches.get("enabled")) if isinstance(patches, dict) else CONFIG_FLAG in str(patches)

    def etcd_data(self) -> dict[str, str]:
        return {host: self.resolver.value(host, "etcd_data_dir", "/var/lib/etcd") for host in self._run.group("etcd")}

    def manifest_path(self, host: str) -> str:
        return f"{self.resolver.value(host, 'kube_manifest_dir', KUBERNETES_DIR + '/manifests')}/kube-apiserver.yaml"

    def kubeconfig_path(self, host: str) -> str:
        return f"{self.resolver.value(host, 'kube_config_dir', KUBERNETES_DIR)}/admin.conf"

    def node_name(self, host: str) -> str | None:
        return self.resolver.value(host, "kube_override_hostname", "") or None

    def role_tags(self, operation: str) -> list[str]:
        """The control-plane role's tag. Without a release, each that it has had, the newest last."""
        if self._only_k8s:  # It has kept the old one.
            return ["master"]
        candidates = [self.source.release] if self.source.release else [releases.oldest(), releases.newest()]
        name = "upgrade_tag" if operation == "upgrade" else "cluster_tag"
        return [releases.facts("behaviour", release)[name] for release in candidates]

    def reaches_control_plane(self) -> bool | Unknown:
        """Whether the run gets to the control-plane role on any host."""
        operation = self.operation
        if operation.name not in INSTALLING or set(self.control_plane) <= set(operation.outside_limit):
            return False
        selected = set(map(operation.tags.select, self.role_tags(operation.name)))
        return selected.pop() if len(selected) == 1 else TAGS_UNKNOWN

    def waits_for_ready(self, plugin: str) -> bool | None:
        """Tell from the checkout whether the control-plane role waits for Ready nodes. None without one."""
        return waits_for_ready(self.source.checkout, plugin, self._run.load_yaml) if self.source.checkout else None

    def upgrades(self, host: str) -> bool:
        """Tell whether upgrade-cluster.yml drains and upgrades a host. It passes over the rest of k8s_cluster."""
        return host in self._upgraded

    @functools.cached_property
    def _upgraded(self) -> set[str]:
        return {host for group in ("kube_control_plane", "kube_node", "calico_rr") for host in self._run.group(group)}

    def changes_control_plane(self) -> bool:
        return self.reaches_control_plane() is True

    def bin_dir(self, host: str) -> str | None:
        return self.resolver.value(host, "bin_dir", "") or None

    def intent(self, host: str, keyring: Keyring) -> EncryptionVariables | Unknown:
        return read_intent(self.resolver, self.source, host, keyring)

    def encryption_paths(self, host: str) -> list[str]:
        intent = self.intent(host, Keyring())
        if isinstance(intent, Unknown):
            return []
        upgraded = intent.upgraded.host_path if isinstance(intent.upgraded, StaticPod) else None
        return [path for path in (intent.path if intent.enabled else None, upgraded) if path]

    def encryption_outlook(
        self,
        members: Mapping[str, ControlPlaneHost | Unknown],
        stored: KubeadmConfig | Unknown | None,
        keyring: Keyring,
    ) -> PredictedEncryption:
        staying = {host: member for host, member in members.items() if host not in self.operation.removed}
        intents = {host: self.intent(host, keyring) for host in staying}
        role = self._role([host for host in staying if host not in self.operation.outside_limit])
        if isinstance(role, Unknown):
            return PredictedEncryption((dict.fromkeys(staying, role),), intents=intents)
        role = replace(role, resets=self._resets(role, staying))
        outlook = Prediction(role, staying, intents, stored).outlook()
        return replace(outlook, changes_members=role.writes_file or role.installs)

    def _resets(self, role: ControlPlaneRole, members: Mapping[str, ControlPlaneHost | Unknown]) -> tuple[str, ...]:
        if not role.installs or self.resolver.value(self.control_plane[0], "kube_external_ca_mode", False):
            return ()
        in_run = {host for batch in role.batches for host in batch}
        return tuple(host for host in failed_joins(members) if host in in_run)

    def _role(self, hosts: list[str]) -> ControlPlaneRole | Unknown:
        name, tags = self.operation.name, self.operation.tags
        behaviour = releases.facts("behaviour", self.source.release or releases.newest())
        if name not in INSTALLING or not hosts:
            return ControlPlaneRole(upgrade_applies_inventory=behaviour["upgrade_applies_inventory"])
        if self.source.release is None and (tags.only != ("all",) or tags.skipped):
            return TAGS_UNKNOWN
        tag = self.role_tags(name)[-1]
        upgrades = name == "upgrade" or bool(self.resolver.value(hosts[0], "upgrade_cluster_setup", False))
        return ControlPlaneRole(
            batches=tuple((host,) for host in hosts) if name == "upgrade" else (tuple(hosts),),
            reads_key=tags.select(tag, "kube-apiserver") if behaviour["apiserver_tag_reads_key"] else tags.select(tag),
            writes_file=tags.select(tag, "kube-apiserver"),
            installs=tags.select(tag),
            upgrades=upgrades and tags.select(tag),
            upgrade_applies_inventory=behaviour["upgrade_applies_inventory"],
        )
