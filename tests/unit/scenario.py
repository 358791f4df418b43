"""Runs for the encryption checks, built from configuration texts through the real reader and prediction."""

from __future__ import annotations

from dataclasses import dataclass, field

from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._base.versions import Version
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._installers.kubeadm import KubeadmRun
from plugins.plugin_utils._installers.kubespray.encryption_role import ControlPlaneRole, EncryptionPrediction
from plugins.plugin_utils._kube.encryption.config import IDENTITY, Key
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._kube.encryption.reader import read_config
from plugins.plugin_utils._kube.flags import CONFIG_FLAG
from plugins.plugin_utils._kube.kubeadm_config import KubeadmConfig
from plugins.plugin_utils._kube.static_pod import kubeadm_api_server
from plugins.plugin_utils._model.check import select
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.control_plane import ControlPlaneHost, HostFile, ServerStatus
from plugins.plugin_utils._model.encryption import NEW_KEY, EncryptionVariables, Token
from plugins.plugin_utils._model.etcd import EtcdScan, StoredGroup
from plugins.plugin_utils._model.operation import Operation
from plugins.plugin_utils._model.run import GuardOptions, Run
from plugins.plugin_utils._report.report import Report

VERSION = Version(1, 34)
CERT_DIR = "/etc/kubernetes/ssl"
PATH = f"{CERT_DIR}/secrets_encryption.yaml"
# In place of a member's configuration text.
NEW_HOST, NO_FLAG, NO_FILE, UNREACHABLE = "new host", "no flag", "no file", "unreachable"


def setup(path=PATH, version=VERSION, volumes=(), **flags):
    return kubeadm_api_server({CONFIG_FLAG: path, **flags} if path else flags, list(volumes), CERT_DIR, version)


def stored(provider, name="key", secret=None, resource="secrets", count=20):
    """Without a secret, values that no known key opens."""
    key = IDENTITY if provider == "identity" else Key(provider, name, Keyring().add(secret) if secret else "unknown")
    return StoredGroup(resource, key, count, examples=(f"/registry/{resource}/default/example",))


@dataclass
class Scenario:
    files: list[str]
    # None where etcd cannot be read.
    etcd: list[StoredGroup] | None
    operation: str = "upgrade"
    installer: str = "kubespray"
    enabled: bool = True
    algorithm: str = "secretbox"
    resources: tuple[str, ...] = ("secrets",)
    token: bytes | None = None
    token_is_extra_var: bool = False
    limit: list[str] | None = None
    # As under --tags kube-apiserver: None without it, else whether the release then reads the live key.
    tag_reads_key: bool | None = None
    removed: tuple[str, ...] = ()
    now: object = field(default_factory=setup)
    target: Version = VERSION
    kubeadm_config: object = field(default_factory=lambda: KubeadmConfig(setup(), "v1beta4"))
    server: dict = field(default_factory=dict)
    member: dict = field(default_factory=dict)

    def _member(self, name, text):
        if text == UNREACHABLE:
            return Unknown("it cannot be reached", name)
        path = self.now.host_path or self.now.config_path
        if text in (NEW_HOST, NO_FLAG, NO_FILE):
            started = {NEW_HOST: None, NO_FLAG: setup(None), NO_FILE: self.now}[text]
            return ControlPlaneHost(name, started, {PATH: None, path: None}, ServerStatus(ready=True, started=100))
        file = HostFile(read_config(text.encode(), Keyring()), modified=50)
        server = ServerStatus(**{"ready": True, "answers": True, "started": 100, **self.server})
        return ControlPlaneHost(name, self.now, {PATH: None, path: file}, server, **self.member)

    def _kubespray(self, members):
        fingerprint = Keyring().add(self.token) if self.token else NEW_KEY
        token = Token(fingerprint, len(self.token or bytes(32)), "token.creds", in_file=True)
        evidence = dict.fromkeys(
            ["kube_encrypt_secret_data", "kube_encryption_algorithm", "kube_encryption_resources"], "set"
        )
        upgraded = setup(PATH if self.enabled else None, self.target)
        requested = EncryptionVariables(
            self.enabled,
            self.algorithm,
            self.resources,
            PATH,
            token if self.enabled else None,
            self.token_is_extra_var,
            upgraded,
            evidence,
        )
        hosts, upgrades = tuple(self.limit or members), self.operation == "upgrade"
        role = ControlPlaneRole(tuple((host,) for host in hosts) if upgrades else (hosts,), True, True, True, upgrades)
        role = (
            role if self.tag_reads_key is None else ControlPlaneRole(role.batches, self.tag_reads_key, writes_file=True)
        )
        role = role if self.operation in ("cluster", "upgrade") else ControlPlaneRole()
        return EncryptionPrediction(role, members, dict.fromkeys(members, requested), self.kubeadm_config).predict()

    def run(self) -> Run:
        members = {f"cp{n}": self._member(f"cp{n}", text) for n, text in enumerate(self.files, 1)}
        operation = Operation(self.installer, self.operation, "from a test", removed=self.removed)
        scan = Unknown("etcd does not answer") if self.etcd is None else EtcdScan(tuple(self.etcd), (1,))
        scan = None if set(self.files) == {NEW_HOST} else scan
        cluster = Cluster(members, etcd_scan=scan, kubeadm_config=self.kubeadm_config)
        cluster = cluster.found_by(operation, list(members), ())
        if self.installer == "kubeadm":
            return KubeadmRun(operation, cluster, list(members), GuardOptions(), self.target)
        run = Run(operation, cluster, list(members))
        run.tasks_are_known, run.scale_joins_control_plane = True, False
        run.encryption = self._kubespray({host: member for host, member in members.items() if host not in self.removed})
        return run

    def report(self, **options) -> Report:
        run = self.run()
        return judge(run.cluster, run, select(["encryption.*"], "preflight"), **options)
