"""The files and the etcd snapshot from before a change. Nothing that an earlier attempt saved is overwritten."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ....module_utils._portable.paths import BACKUP_MARK
from ..._base.errors import Refusal
from ..._installers.context import RunContext
from ..._transport.fleet import Change, Fleet, Request
from .journal import FORMAT

SNAPSHOT = "etcd.db"


def snapshot_name(number: int) -> str:
    """Return the file of an etcd cluster: the main one is 0, and those of --etcd-servers-overrides follow."""
    return f"etcd-{number}.db" if number else SNAPSHOT


def backup_dir(context: RunContext) -> str:
    folder = posixpath.normpath(context.settings["belay_backup_dir"])
    host = context.installer.control_plane[0]
    # A backup must not hold the earlier ones, nor go with the data that it is to replace.
    for inside in (posixpath.dirname(context.installer.kubeconfig_path(host)), context.installer.etcd_data_dir(host)):
        if not posixpath.isabs(folder) or folder == "/" or f"{folder}/".startswith(f"{inside}/"):
            raise Refusal(f"belay_backup_dir is '{folder}', but must be an absolute path outside {inside}.")
    return folder


def mark_of(change_id: str) -> dict[str, str]:
    """Return the name and the text of the file that marks a backup's folder as ours."""
    return {BACKUP_MARK: json.dumps({"format": FORMAT, "id": change_id})}


def copies_of(host: str) -> str:
    """Return where in a backup's folder a host keeps its files, under their own paths. Hosts may share the folder."""
    return f"files/{host}"


@dataclass(frozen=True)
class Backup:
    fleet: Fleet
    folder: str
    timeout: float

    def save_files(self, change_id: str, copies: Mapping[str, Mapping[str, str]]) -> None:
        """Mark the folder as ours on each host, and copy that host's files into it, by name and path."""
        texts = mark_of(change_id)
        requests = {host: Change("back_up", folder=self.folder, copies=copies[host], texts=texts) for host in copies}
        self.fleet.call_all(requests, self.timeout)

    def save_text(self, host: str, name: str, text: str) -> None:
        self.fleet.call(host, Change("back_up", folder=self.folder, copies={}, texts={name: text}), self.timeout)

    def save_etcd(self, host: str, stores: Sequence[Mapping[str, Any]]) -> None:
        """Take a snapshot of each etcd. The main one comes last, since its presence means that the backup is whole."""
        for number, etcd in reversed(list(enumerate(stores))):
            path = f"{self.folder}/{snapshot_name(number)}"
            self.fleet.call(host, Change("etcd_snapshot", etcd=etcd, path=path), self.timeout + SLOW_SECONDS)

    def snapshot_holder(self, hosts: Iterable[str]) -> str | None:
        """Return the host that has the snapshot, if one was taken."""
        request = Request("find_files", folder=self.folder, pattern=SNAPSHOT)
        replies = self.fleet.ask({host: [request] for host in hosts}, self.timeout)
        return next((host for host, (found,) in replies.items() if isinstance(found, list) and found), None)

    def remove(self, hosts: Iterable[str]) -> None:
        self.fleet.call_all(dict.fromkeys(hosts, Change("remove_backup", folder=self.folder)), self.timeout)
