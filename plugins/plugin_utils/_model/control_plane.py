"""A control-plane host: its API server, and that one's encryption files. It holds no key."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from .._base.errors import Unknown
from .._kube.encryption.config import IDENTITY, Config
from .._kube.encryption.reader import ConfigFile
from .._kube.static_pod import StaticPod
from .history import FinishedMigration, merged
from .host import Traces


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
    """A control-plane host. Without a static pod, it has no API server, and `traces` tell if it had one."""

    name: str
    pod: StaticPod | None = None
    # Encryption configurations by their path on the host; None where there is no file.
    files: dict[str, HostFile | Unknown | None] = field(default_factory=dict)
    server: ServerStatus = ServerStatus()
    # Patches for kubeadm that mention the encryption flag.
    patches: tuple[str, ...] = ()
    has_migration_journal: bool = False
    traces: Traces = Traces()
    # The migrations that it knows to have finished.
    history: tuple[FinishedMigration, ...] | Unknown = ()
    # Where, on the host, its API server calls KMS plugins.
    kms_sockets: tuple[str, ...] | Unknown = ()

    @property
    def lost_its_manifest(self) -> bool:
        """Tell whether this host was a member, and would be one again if its static pod were put back."""
        return self.pod is None and self.traces.had_api_server

    @property
    def has_rotated_keys(self) -> bool:
        """Tell whether a host with a cluster's certificate or data has several keys, which no first install writes."""
        was_used = bool(self.traces.serving_certificates or self.traces.etcd_data)
        return was_used and any(len(set(config.keys) - {IDENTITY}) > 1 for config in self.configs())

    @property
    def active_path(self) -> str | None:
        """Return the encryption configuration that the API server's flag names."""
        return self.pod.host_path or self.pod.config_path if self.pod else None

    @property
    def active_file(self) -> HostFile | Unknown | None:
        return self.files.get(self.active_path) if self.active_path else None

    @property
    def uses_kms(self) -> bool:
        file = self.active_file
        return isinstance(file, HostFile) and any(key.provider == "kms" for key in file.config.config.keys)

    def config_at(self, path: str) -> ConfigFile | Unknown | None:
        file = self.files.get(path, Unknown(f"{path} was not read", self.name))
        return file.config if isinstance(file, HostFile) else file

    def has_loaded_its_file(self) -> bool | None:
        """Tell whether the running server uses what is on disk. None if that cannot be told."""
        file, server = self.active_file, self.server
        wanted = bool(self.pod and self.pod.config_path)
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


def merged_history(members: Iterable[ControlPlaneHost]) -> list[FinishedMigration]:
    """Return the migrations that any of these hosts knows of, oldest first."""
    return merged(member.history for member in members if not isinstance(member.history, Unknown))
