"""What the rest of the collection needs to know of an installer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from .._ansible.ansible_private import AnsibleRun
from .._ansible.credentials_file import CredentialsFile
from .._ansible.settings import Settings
from .._base.errors import Unknown
from .._kube.encryption.keyring import Keyring
from .._model.cluster import Cluster
from .._model.encryption import EncryptionVariables
from .._model.layout import Layout
from .._model.operation import Operation
from .._model.run import GuardOptions, Run
from .variables import InventoryVariables


class Installer(Layout, ABC):
    # The variables in which an inventory gives a host's addresses and names.
    address_variables: Sequence[str] = ("ip", "ip6", "access_ip", "access_ip6")
    # The etcd hosts, where the inventory names them.
    etcd: Sequence[str] = ()
    # Where the installer's plays find their own group_vars, if that is known.
    basedir: str | None = None

    def __init__(self, run: AnsibleRun, settings: Settings, operation: Operation, control_plane: list[str]) -> None:
        self._run, self._settings, self.control_plane = run, settings, control_plane
        self.operation = replace(operation, expendable=operation.removed)
        self.variables = InventoryVariables(run, run.variables, control_plane[0], settings["belay_allowed_lookups"])
        self.notes: list[str] = []

    @abstractmethod
    def plan(self, cluster: Cluster, keyring: Keyring) -> Run:
        """Return what the run will do to this cluster. The keyring gets the keys that the inventory holds."""

    @property
    def options(self) -> GuardOptions:
        patterns = tuple(str(pattern).strip() for pattern in self._settings["belay_checks"])
        return GuardOptions(
            patterns,
            self._settings["belay_certificate_warning_days"],
            sends_probes=self._settings["belay_probe"],
            starts_canaries=self._settings["belay_verify_canary"],
            advisory_folders=tuple(self._settings["belay_advisory_dirs"]),
        )

    def node_name(self, host: str) -> str | None:
        """Return the name of a host's Node, where the inventory settles it."""
        return None

    def encryption_variables(self, host: str, keyring: Keyring) -> EncryptionVariables | Unknown | None:
        """Return what the inventory asks of encryption, or None if the installer has no variables for that."""
        return None

    def credentials_file(self, host: str) -> CredentialsFile | None:
        """Return the file on the controller in which the installer keeps the encryption key."""
        return None

    def etcd_snapshot_places(self, host: str) -> list[tuple[str, str] | Unknown]:
        """Return the folders, each with a pattern, in which the installer leaves copies of etcd's data."""
        return []
