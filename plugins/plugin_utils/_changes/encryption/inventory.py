"""Kubespray's side of a migration: the credentials file on the controller, and what the operator must still do."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from pathlib import Path

from ..._ansible.ansible_private import VAULT_HEADER
from ..._ansible.credentials_file import CredentialsFile
from ..._base import local_files
from ..._base.errors import Refusal, Unknown
from ..._kube.encryption.keyring import Keyring
from ..._model.encryption import EncryptionVariables
from ..._model.variables import Origin, Variables
from .model import Target
from .request import fits_credentials_file
from .target import generated_key


class InventoryUpdate:
    def __init__(
        self,
        variables: Variables,
        file: CredentialsFile,
        host: str,
        encryption: EncryptionVariables,
        target: Target,
        keyring: Keyring,
    ) -> None:
        self._variables, self._file, self._keyring = variables, file, keyring
        self._host, self._encryption, self._target = host, encryption, target
        self._secret = keyring.secret(target.key.fingerprint) if target.resources else b""
        self.credentials = self._file.path

    def needs_update(self, migrated: bool) -> bool:
        held = self._file.key_in(self.credentials)
        if not self._target.resources:
            return migrated and held is not None
        if isinstance(held, Unknown) or not fits_credentials_file(self._secret):
            return False
        return migrated and self._file.is_used if held is None else held != self._secret

    def require_writable(self) -> None:
        if self.needs_update(migrated=True) and (problem := local_files.write_problem(self.credentials)):
            raise Refusal(
                f"{self.credentials} must be changed, with a backup beside it, but {problem}. "
                "Make it writable, and run again."
            )

    def update(self, migration: str) -> None:
        before, backup = local_files.read(self.credentials), self._file.backup_path(migration)
        if before is not None and not backup.exists():
            local_files.write_atomically(backup, before, 0o600)
        real = local_files.resolved(self.credentials)
        # Replacing a file that has a second name would leave the old key under that name.
        in_place = before is not None and (real.stat().st_nlink > 1 or not local_files.is_replaceable(real))
        if not self._target.resources and not in_place:  # Or turning encryption on again would bring the old key back.
            local_files.remove(real)
            return
        # Ansible takes an empty file for an empty key, so a file that must stay gets a key that was never used.
        content = (self._secret or self._keyring.secret(generated_key(self._keyring))) + b"\n"
        if before is not None and before.startswith(VAULT_HEADER):
            content = self._file.vaulted_like(before, content)
        if in_place:
            local_files.write_in_place(real, content)
        else:
            local_files.write_atomically(real, content, 0o600)

    def backups(self) -> list[Path]:
        return list(self._file.backups())

    def stray_copies(self, migrated_to: Collection[str]) -> list[Path]:
        """Return what failed writes have left. `migrated_to` has the keys that any migration can have written."""
        ours = [
            path
            for path in self._file.possible_scratch_files()
            if isinstance(secret := self._file.key_in(path), bytes) and self._keyring.add(secret) in migrated_to
        ]
        return [*self._file.scratch_files(), *ours]

    def advice(self, updated: bool) -> Iterator[str]:
        target, token = self._target, self._encryption.token
        wanted: dict[str, object] = {"kube_encrypt_secret_data": bool(target.resources)}
        if target.resources:
            wanted.update(kube_encryption_algorithm=target.key.provider, kube_encryption_resources=target.resources)
        lines = []
        for name, value in wanted.items():
            variable = self._variables.variable(name, self._host)
            if not isinstance(variable, Unknown) and variable.origin is not Origin.INVENTORY:
                lines.append(f"\n  {name}: {value if isinstance(value, str) else json.dumps(value)}")
        if lines:
            yield "Pin this in the inventory, so that no default or missing -e can change it:" + "".join(lines)
        if not target.resources:
            return
        source = f"The key is in {self._encryption.path} on each member, as base64."
        if updated:
            yield f"Commit {self.credentials}, or store it wherever its other copies are: it holds the new key."
        elif isinstance(held := self._file.key_in(self.credentials), Unknown):
            yield f"{self.credentials} was left alone, since {held.reason}. Put the new key into it. {source}"
        elif not fits_credentials_file(self._secret):
            yield "The key is binary, which the credentials file cannot hold. Rotate it before you add a member."
        if isinstance(token, Unknown) or (token and not token.in_file and token.fingerprint != target.key.fingerprint):
            yield f"Set kube_encrypt_token in the inventory to the new key. {source}"
