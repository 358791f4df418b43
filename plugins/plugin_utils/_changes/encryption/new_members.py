"""Gives the file to control-plane hosts that have not joined yet. No installer brings them one with a KMS provider."""

from __future__ import annotations

import base64
import hashlib

from ..._base.errors import known
from ..._kube.encryption.config import IDENTITY
from ..._observe.control_plane import host_file
from ..._transport.fleet import Change, Fleet, Request
from ..engine.backup import Backup
from .control_plane import ControlPlane
from .records import Journal
from .texts import config_text


class NewMembers:
    """`fleet` holds no lease, since these hosts take no part in the migration."""

    def __init__(self, plane: ControlPlane, fleet: Fleet, journal: Journal) -> None:
        self._fleet, self._journal, self._timeout = fleet, journal, plane.timeout
        target, path = journal.target, journal.place.host_path
        self._content = config_text(target.config, plane.keyring).encode() if target.resources else None
        wanted = self._content and hashlib.sha256(self._content).hexdigest()
        # The hosts that need the file, each with the digest of what it has there.
        self.lacking: dict[str, str | None] = {}
        self._with_keys: list[str] = []
        if not any(key.is_kms for key in (target.key, *journal.old_keys)):
            return
        request = Request("read_file", path=path)
        for host, reply in fleet.call_all(dict.fromkeys(plane.not_installed, request), plane.timeout).items():
            file = known(host_file(host, path, reply, plane.keyring))
            keys = file.config.config.keys if file else []
            # One that was given a KMS provider must not join with it once the cluster has left that.
            if (target.key.is_kms or any(key.is_kms for key in keys)) and (file and file.config.digest) != wanted:
                self.lacking[host] = file.config.digest if file else None
                self._with_keys += [host] if any(key != IDENTITY and not key.is_kms for key in keys) else []

    def give_file(self) -> None:
        journal, path = self._journal, self._journal.place.host_path
        copies = {host: {"encryption-config.before.yaml": path} for host in self._with_keys}
        Backup(self._fleet, journal.backup_folder, self._timeout).save_files(journal.id, copies)
        content = self._content and base64.b64encode(self._content).decode()
        requests = {
            host: Change("write_files", files=[{"path": path, "content": content, "expected": digest}])
            for host, digest in self.lacking.items()
        }
        self._fleet.call_all(requests, self._timeout)
