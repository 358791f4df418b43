"""How each member will be configured after the run: what an installer predicts, and the checks look at."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Union

from .._base.errors import Unknown
from .._kube.encryption.config import Config
from .._kube.encryption.reader import ConfigFile
from .._kube.static_pod import StaticPod
from .control_plane import ControlPlaneHost

NEW_KEY = "newly generated"
KEY_NAME = "key"


@dataclass(frozen=True)
class Token:
    """Kubespray's kube_encrypt_token."""

    fingerprint: str
    size: int
    source: str
    in_file: bool = False
    vaulted: bool = False


@dataclass(frozen=True)
class Misreading:
    """A variable that the installer will not read as it was meant."""

    message: str
    fix: str
    fatal: bool = True


@dataclass(frozen=True)
class EncryptionVariables:
    """What a Kubespray inventory asks for one host."""

    enabled: bool
    algorithm: str
    resources: tuple[str, ...]
    path: str
    token: Token | Unknown | None
    token_overrides: bool
    upgraded: StaticPod | Unknown
    # For each variable, its value and where that comes from.
    evidence: dict[str, str] = field(default_factory=dict)
    misreadings: tuple[Misreading, ...] = ()

    @property
    def is_invalid(self) -> bool:
        return any(misreading.fatal for misreading in self.misreadings)


@dataclass(frozen=True)
class Abort:
    """The installer will fail on this host, in reading this file."""

    host: str
    path: str
    file: ConfigFile
    unparsable: bool = False


@dataclass(frozen=True)
class PlannedServer:
    pod: StaticPod
    # None without the flag, and where the flag names nothing.
    file: ConfigFile | None
    # Whether the run writes the static pod, and the file.
    rebuilt: bool = False
    written: bool = False
    # Set where the key comes from the controller, and not from a host.
    token: Token | None = None
    # Whether the run resets the host after it has written the file, which removes that.
    reset: bool = False

    @property
    def config(self) -> Config | None:
        """Return what the server will run with, or None if it will not start."""
        if self.pod.config_path is None:
            return Config()
        if self.file is None or self.pod.host_path is None or self.file.rejections(self.pod.server):
            return None
        return self.file.config.as_applied_by(self.pod.version)


Outcome = dict[str, Union[PlannedServer, Unknown]]


@dataclass(frozen=True)
class PredictedEncryption:
    # Every way in which the run can end. There is more than one only where hosts race.
    outcomes: tuple[Outcome, ...]
    # What an upgrade would make of each static pod, whether or not this run is one.
    next_upgrade: dict[str, StaticPod | Unknown] = field(default_factory=dict)
    aborts: tuple[Abort, ...] = ()
    requested_by_host: dict[str, EncryptionVariables | Unknown] = field(default_factory=dict)
    # False where --tags or --limit keep the run away from every API server.
    changes_members: bool = True
    # The files from which the run would take an invalid key. What follows from that key is not predicted.
    invalid_keys: tuple[Abort, ...] = ()


def planned_with(member: ControlPlaneHost, pod: StaticPod, rebuilt: bool = False) -> PlannedServer | Unknown:
    """Return the API server that a host would have with this static pod, and with its files as they are."""
    file = member.config_at(pod.host_path) if pod.host_path else None
    return file if isinstance(file, Unknown) else PlannedServer(pod, file, rebuilt)


def as_it_is(member: ControlPlaneHost) -> PlannedServer | Unknown:
    return planned_with(member, member.pod or StaticPod())
