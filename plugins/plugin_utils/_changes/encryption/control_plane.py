"""Observes the members for a migration. Unlike a guard, it accepts no gap."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ....module_utils._portable.paths import STATE_DIR
from ..._base.errors import Refusal, Unknown
from ..._base.text import listed, unique
from ..._base.versions import parse_version
from ..._installers.base import Installer
from ..._installers.context import RunContext
from ..._kube import go_yaml
from ..._kube.encryption.config import IDENTITY, Config, Key
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.validation import ServerTraits
from ..._kube.static_pod import StaticPod, read_static_pod
from ..._model.control_plane import ControlPlaneHost, HostFile, ServerStatus
from ..._model.encryption import PlannedServer, as_it_is
from ..._model.etcd import StoredGroup
from ..._model.kms import lacks_mount
from ..._observe.api import Api
from ..._observe.control_plane import ControlPlaneReader, host_file
from ..._transport.fleet import Change, Fleet, Request, successful
from ..engine.backup import Backup
from ..engine.journal import state_request
from ..engine.narration import Progress
from ..storage_rewrite.job import EtcdRoom, RewriteJob, RewriteOptions
from .model import MemberState
from .texts import FilePlace


@dataclass
class MemberObservation:
    """One member, as last read."""

    member: ControlPlaneHost
    pod: StaticPod
    manifest: bytes = b""
    manifest_modified: float = 0
    # The reply to `state_request`.
    state: dict[str, Any] = field(default_factory=dict)

    @property
    def manifest_digest(self) -> str:
        return hashlib.sha256(self.manifest).hexdigest()

    def digest_of(self, path: str | None) -> str | None:
        file = self.member.files.get(path or "")
        return file.config.digest if isinstance(file, HostFile) else None

    @property
    def config(self) -> Config | None:
        planned = as_it_is(self.member)
        return planned.config if isinstance(planned, PlannedServer) else None

    def has_loaded(self, server: ServerStatus) -> bool:
        """Tell whether the process runs with the files on disk. Unlike in the guard, a doubt counts as no."""
        file = self.member.active_file
        if server.started is None or server.encrypts not in (None, self.pod.config_path is not None):
            return False
        if server.loaded_digest:
            return isinstance(file, HostFile) and server.loaded_digest == file.config.digest
        if server.encrypts is None and server.started <= self.manifest_modified:
            return False  # Its flags cannot be seen, and may be those of an earlier static pod.
        if not isinstance(file, HostFile):
            return self.pod.config_path is None
        # A clock that was set forward makes an old process look young; the record of our write does not.
        is_stale = server.process in (self.state.get("last_write") or {}).get("stale_processes", ())
        return (server.reloaded or 0) > file.modified or (server.started > file.modified and not is_stale)

    def is_proven(self, server: ServerStatus) -> bool:
        return server.ready and self.has_loaded(server)

    @property
    def kms_keys(self) -> list[Key]:
        """Return the KMS providers of the file that its flag names, even if the server would refuse that."""
        file = self.member.active_file
        return file.config.config.kms_keys if isinstance(file, HostFile) else []

    def as_state(self, place: FilePlace, target: Key = IDENTITY) -> MemberState:
        file, pod, server = self.member.active_file, self.pod, self.member.server
        has_settings = all(key.settings == target.settings for key in self.kms_keys if key == target)
        tidy = pod.config_path is None or (
            isinstance(file, HostFile)
            and pod.host_path == place.host_path
            and not file.config.followed_by_more
            and not file.config.rejections(ServerTraits())
            and has_settings
        )
        marked = isinstance(file, HostFile) and file.config.mid_migration
        reaches = (has_settings or server.ready) and not any(lacks_mount(pod, key) for key in self.kms_keys)
        return MemberState(self.member.name, self.config, marked, tidy, self.has_loaded(server), server.ready, reaches)


def _was_a_member(member: ControlPlaneHost) -> bool:
    """Tell whether the host ran an API server. Little proof will do: one left out comes back with the wrong keys."""
    traces = member.traces
    return (
        member.lost_its_manifest
        or member.has_migration_journal
        or bool(traces.serving_certificates and (traces.encryption_files or traces.etcd_holds_kubernetes))
    )


def missing_manifest(installer: Installer, host: str, evidence: str) -> Refusal:
    return Refusal(
        f"{host}: {installer.manifest_path(host)} is missing, but it is no new host: it has {evidence}. Its API server "
        "would come back without the new key. Put the static pod back or, if the host will be reset before it runs "
        "an API server again, add it to belay_lost_hosts."
    )


class ControlPlane:
    title = "API server"

    def __init__(
        self, context: RunContext, fleet: Fleet, hosts: Sequence[str], keyring: Keyring, timeout: float
    ) -> None:
        installer = context.installer
        self.lost, self.etcd_quota = context.lost, context.settings["belay_etcd_quota"]
        self.fleet, self.installer, self.keyring, self.timeout = fleet, installer, keyring, timeout
        self.hosts: dict[str, MemberObservation] = {}
        self.not_installed: list[str] = []
        for host, member in ControlPlaneReader(fleet, installer, keyring, timeout).read_static_pods(hosts).items():
            if isinstance(member, Unknown):
                raise Refusal(str(member))
            if member.pod is None and _was_a_member(member):
                raise missing_manifest(installer, host, listed(member.traces.describe()) or "a migration's journal")
            if member.pod is None:
                self.not_installed.append(host)
            else:
                self.hosts[host] = MemberObservation(member, member.pod)
        if not self.hosts:
            raise Refusal("No control-plane host has an API server yet. A first install needs no migration.")

    def server(self, host: str) -> dict[str, Any]:
        return self.installer.own_server(host, self.hosts[host].pod)

    @property
    def members(self) -> list[ControlPlaneHost]:
        return [current.member for current in self.hosts.values()]

    @property
    def pods(self) -> dict[str, StaticPod]:
        return {host: current.pod for host, current in self.hosts.items()}

    def keys_with(self, groups: Sequence[StoredGroup]) -> list[Key]:
        """Return the keys in the members' files, and those that these groups are stored under."""
        keys = [key for member in self.members for config in member.configs() for key in config.keys]
        return unique([*keys, *(group.key for group in groups)])

    def statuses(self) -> dict[str, ServerStatus]:
        return {host: current.member.server for host, current in self.hosts.items()}

    def wait_request(self, host: str, unlike: Mapping[str, Any], seconds: float) -> Change:
        return Change("wait_for_server", server=self.server(host), unlike=unlike, seconds=seconds)

    def call_api(self, kind: type[Request], operation: str, **arguments: Any) -> Any:
        host = self.best_host()
        return self.fleet.call(host, kind(operation, server=self.server(host), **arguments), self.timeout)

    def read_object(self, path: str) -> Any:
        """Return an object of the API, None if there is none, or an Unknown."""
        api = Api.through(self.fleet, self.installer, self.members, self.timeout)
        return api.ask({path: ("api_get", {"path": path})})[path]

    def states(self, place: FilePlace, target: Key = IDENTITY) -> tuple[MemberState, ...]:
        return tuple(current.as_state(place, target) for current in self.hosts.values())

    def leases(self) -> dict[str, Any]:
        return {host: current.state["lease"] for host, current in self.hosts.items()}

    def digests(self) -> dict[str, list[str | None]]:
        return {
            host: [current.manifest_digest, current.digest_of(current.pod.host_path)]
            for host, current in self.hosts.items()
        }

    def best_host(self) -> str:
        return max(self.hosts, key=lambda host: self.hosts[host].member.server.ready)

    def is_any_ready(self) -> bool:
        return any(member.server.ready for member in self.members)

    def etcd_stores(self) -> list[dict[str, Any]]:
        return self.hosts[self.best_host()].pod.etcd_stores()

    def backup(self, folder: str) -> Backup:
        return Backup(self.fleet, folder, self.timeout)

    def rewrite_job(self, fleet: Fleet, options: RewriteOptions, progress: Progress) -> RewriteJob:
        host = self.best_host()
        room = EtcdRoom(fleet, host, self.etcd_stores(), self.etcd_quota)
        return RewriteJob(fleet, host, options, progress, self.server(host), room)

    def observe(self, hosts: Sequence[str] = (), also: Sequence[str] = (), after: Sequence[Change] = ()) -> None:
        """Read again, in one module run with the changes `after`. `also` are more files to read from now on."""
        paths = {host: self._paths(host, also) for host in hosts or self.hosts}
        requests = {
            host: [
                *after,
                Request("read_file", path=self.installer.manifest_path(host)),
                state_request(STATE_DIR),
                *(Request("read_file", path=path) for path in paths[host]),
                Request("server_status", server=self.server(host)),
            ]
            for host in paths
        }
        for host, replies in self.fleet.ask(requests, self.timeout).items():
            self._take(host, paths[host], successful(replies)[len(after) :])
        if moved := [host for host in paths if self._paths(host, also) != paths[host]]:
            self.observe(moved)

    def _paths(self, host: str, also: Sequence[str]) -> list[str]:
        current = self.hosts[host]
        return sorted({*current.member.files, *also, *filter(None, [current.pod.host_path or current.pod.config_path])})

    def _take(self, host: str, paths: list[str], replies: list[Any]) -> None:
        manifest, state, *contents, status = replies
        path, server = self.installer.manifest_path(host), ServerStatus(**status)
        if manifest is None:
            raise Refusal(f"{host}: {path} has disappeared. Put it back, and run again.")
        content = base64.b64decode(manifest["content"])
        try:
            pod = read_static_pod(content)
        except go_yaml.YamlError as error:
            raise Refusal(f"{host}: {path} cannot be read: {error}") from None
        pod = pod.at_version(pod.version or parse_version(server.version) or self.hosts[host].pod.version)
        files = {name: host_file(host, name, reply, self.keyring) for name, reply in zip(paths, contents)}
        for file in files.values():
            if isinstance(file, Unknown):
                raise Refusal(str(file))
        member = replace(self.hosts[host].member, pod=pod, files=files, server=server)
        self.hosts[host] = MemberObservation(member, pod, content, manifest["modified"], state)
