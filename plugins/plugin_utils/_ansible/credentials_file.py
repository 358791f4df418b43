"""Kubespray's credentials file on the controller, and the copies of it that migrations have left."""

from __future__ import annotations

import glob
import re
from pathlib import Path

from .._base import local_files
from .._base.errors import Refusal, Unknown
from .._kube.encryption.keyring import Keyring
from .._model.history import FinishedMigration
from .ansible_private import VAULT_HEADER, AnsibleRun


class CredentialsFile:
    def __init__(self, run: AnsibleRun, path: Path, is_used: bool) -> None:
        # `is_used` is false where the inventory sets kube_encrypt_token itself, or encryption is off.
        self._run, self.path, self.is_used = run, path, is_used

    def vaulted_like(self, vaulted: bytes, plaintext: bytes) -> bytes:
        return self._run.vaulted_like(vaulted, plaintext)

    def key_in(self, path: Path) -> bytes | Unknown | None:
        """Return the key in the file or in a copy of it, or None if there is no such file."""
        try:
            content = local_files.read(path)
        except Refusal:
            return Unknown("it cannot be read")
        if content is None:
            return None
        try:
            return (self._run.unvaulted(content) if content.startswith(VAULT_HEADER) else content).rstrip()
        except Exception:
            return Unknown("it is vaulted, and no vault password opens it")

    def backup_path(self, migration: str) -> Path:
        """Return a place beside the real file: a link may be there to keep keys out of the inventory."""
        real = local_files.resolved(self.path)
        return real.with_name(f"{real.name.removesuffix('.creds')}.before-{migration}.creds")

    def backups(self) -> dict[Path, str]:
        """Return each backup, with the id of the migration that made it. Earlier releases put them beside a link."""
        real = local_files.resolved(self.path)
        places = [(real.parent, real.name.removesuffix(".creds")), (self.path.parent.resolve(), self.path.stem)]
        return {
            path: path.stem.rpartition(".before-")[2]
            for folder, stem in places
            for path in sorted(folder.glob(f"{glob.escape(stem)}.before-*.creds"))
        }

    def scratch_files(self) -> list[Path]:
        """Return what killed writes of the file and of its backups have left."""
        real = local_files.resolved(self.path)
        of_backups = real.parent.glob(f".{glob.escape(real.name.removesuffix('.creds'))}.before-*.creds.*")
        return [*local_files.scratch_files(real), *sorted(of_backups)]

    def possible_scratch_files(self) -> list[Path]:
        """Return the files that are named like an earlier release's scratch files. They may be the operator's."""
        real = local_files.resolved(self.path)
        named = real.parent.glob(f".{glob.escape(real.name)}.*")
        return sorted(path for path in named if re.fullmatch(r"\.[a-z0-9_]{8}", path.suffix))


def retirements_beside(credentials: CredentialsFile, keyring: Keyring) -> list[FinishedMigration]:
    """Return what the backups of the credentials file tell of the history. They outlive every member."""
    return [
        FinishedMigration(migration, "", retired=[keyring.add(secret)])
        for path, migration in credentials.backups().items()
        if isinstance(secret := credentials.key_in(path), bytes) and secret
    ]
