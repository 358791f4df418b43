"""What was observed on the hosts and in the cluster. It holds no key, and an Unknown for whatever was not read."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._base.errors import Unknown
from .._kube.encryption.config import IDENTITY, Config
from .._kube.encryption.reader import ConfigFile
from .._kube.static_pod import StaticPod
from .traces import Traces


@dataclass(frozen=True)
class ServerStatus:
    """The member's own API server process. Times are on the member's clock."""

    ready: bool = False
    answers: bool = False
    # False where the fault is ours: no usable kubeconfig, or one that the server refuses.
    can_be_asked: bool = True
    problem: str | None = None
    version: str | None = None
    process: str | None = None
    started: float | None = None
    # Whether the process was given the encryption flag, where it could be seen.
    encrypts: bool | None = None
    # From Kubernetes 1.34.
    loaded_digest: str | None = None
    # From Kubernetes 1.28, with automatic reload.
    reloaded: float | None = None
    # Its age in seconds, where a controller manager runs beside it.
    watched_for: float | None = None


@dataclass(frozen=True)
class HostFile:
    config: ConfigFile
    modified: float


@dataclass(frozen=True)
class ControlPlaneHost:
    """A control-plane host. Without a setup, it has no API server, and `traces` tell if it had one."""

    name: str
    setup: StaticPod | None = None
    # Encryption configurations by their path on the host; None where there is no file.
    files: dict[str, HostFile | Unknown | None] = field(default_factory=dict)
    server: ServerStatus = ServerStatus()
    # Patches for kubeadm that mention the encryption flag.
    patches: tuple[str, ...] = ()
    has_migration_journal: bool = False
    traces: Traces = Traces()

    @property
    def lost_its_manifest(self) -> bool:
        """Tell whether this host was a member, and would be one again if its static pod were put back."""
        return self.setup is None and self.traces.had_api_server

    @property
    def has_rotated_keys(self) -> bool:
        """Tell whether a host with a cluster's certificate or data has several keys, which no first install writes."""
        was_used = bool(self.traces.serving_certificates or self.traces.etcd_data)
        return was_used and any(len(set(config.keys) - {IDENTITY}) > 1 for config in self.configs())

    @property
    def active_file(self) -> HostFile | Unknown | None:
        path = self.setup.host_path or self.setup.config_path if self.setup else None
        return self.files.get(path) if path else None

    def config_at(self, path: str) -> ConfigFile | Unknown | None:
        file = self.files.get(path, Unknown(f"{path} was not read", self.name))
        return file.config if isinstance(file, HostFile) else file

    def has_loaded_its_file(self) -> bool | None:
        """Whether the running server uses what is on disk. None if that cannot be told."""
        file, server = self.active_file, self.server
        wanted = bool(self.setup and self.setup.config_path)
        if isinstance(file, Unknown) or server.started is None:
            return None
        if server.loaded_digest:
            return file is not None and file.config.digest == server.loaded_digest
        if server.encrypts is not None and server.encrypts != wanted:
            return False
        if file is None:
            return not wanted
        # The metric's start time is rounded down to the second.
        return file.modified <= max(server.started + 1, server.reloaded or 0)

    def configs(self) -> list[Config]:
        return [file.config.config for file in self.files.values() if isinstance(file, HostFile)]


@dataclass(frozen=True)
class KubeadmConfig:
    """The ClusterConfiguration in the ConfigMap kube-system/kubeadm-config."""

    setup: StaticPod
    api_version: str = ""
    cluster_name: str = ""
