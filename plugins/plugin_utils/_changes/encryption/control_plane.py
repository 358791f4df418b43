"""Observes the members for a migration. Unlike a guard, it accepts no gap."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..._base.errors import Refusal, Unknown
from ..._base.text import listed
from ..._base.versions import parse_version
from ..._installers.base import Installer
from ..._kube import go_yaml
from ..._kube.encryption.config import Config
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.validation import ServerTraits
from ..._kube.static_pod import StaticPod, read_static_pod
from ..._model.control_plane import ControlPlaneHost, HostFile, ServerStatus
from ..._model.encryption import PlannedServer, as_it_is
from ..._observe.api import Api
from ..._observe.control_plane import ControlPlaneReader, host_file
from ..._transport.fleet import Change, Fleet, Request, successful
from ..storage_rewrite.etcd_room import EtcdRoom
from .model import MemberState
from .texts import FilePlace

# Kinds of failure after which this run can do nothing more on the host.
OUT_OF_REACH = ("locked", "no_contact", "died")


@dataclass
class MemberObservation:
    """One member, as last read."""

    member: ControlPlaneHost
    pod: StaticPod
    manifest: bytes = b""
    manifest_modified: float = 0
    # The reply to `migration_state`.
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
        """Stricter than the guard's answer: a doubt counts as no."""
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

    def as_state(self, place: FilePlace) -> MemberState:
        file, pod = self.member.active_file, self.pod
        tidy = pod.config_path is None or (
            isinstance(file, HostFile)
            and pod.host_path == place.host_path
            and not file.config.followed_by_more
            and not file.config.rejections(ServerTraits())
        )
        marked = isinstance(file, HostFile) and file.config.mid_migration
        return MemberState(
            self.member.name, self.config, marked, tidy, self.has_loaded(self.member.server), self.member.server.ready
        )


def _was_a_member(member: ControlPlaneHost) -> bool:
    """Ask for less proof than the guard does: a member that is left out comes back with the wrong keys."""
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
    def __init__(
        self,
        fleet: Fleet,
        installer: Installer,
        hosts: Sequence[str],
        keyring: Keyring,
        timeout: float,
        etcd_quota: int | None,
    ) -> None:
        self.etcd_quota = etcd_quota
        self.fleet, self.installer, self.keyring, self.timeout = fleet, installer, keyring, timeout
        self.seen: dict[str, MemberObservation] = {}
        self.not_installed: list[str] = []
        for host, member in ControlPlaneReader(fleet, installer, keyring, timeout).read_static_pods(hosts).items():
            if isinstance(member, Unknown):
                raise Refusal(str(member))
            if member.pod is None and _was_a_member(member):
                raise missing_manifest(installer, host, listed(member.traces.describe()) or "a migration's journal")
            if member.pod is None:
                self.not_installed.append(host)
            else:
                self.seen[host] = MemberObservation(member, member.pod)
        if not self.seen:
            raise Refusal("No control-plane host has an API server yet. A first install needs no migration.")

    def server(self, host: str) -> dict[str, Any]:
        return self.installer.own_server(host, self.seen[host].pod)

    @property
    def members(self) -> list[ControlPlaneHost]:
        return [seen.member for seen in self.seen.values()]

    def read_object(self, path: str) -> Any:
        """Return an object of the API, None if there is none, or an Unknown."""
        api = Api.through(self.fleet, self.installer, self.members, self.timeout)
        return api.ask({path: ("api_get", {"path": path})})[path]

    def states(self, place: FilePlace) -> tuple[MemberState, ...]:
        return tuple(seen.as_state(place) for seen in self.seen.values())

    def leases(self) -> dict[str, Any]:
        return {host: seen.state["lease"] for host, seen in self.seen.items()}

    def digests(self) -> dict[str, list[str | None]]:
        return {host: [seen.manifest_digest, seen.digest_of(seen.pod.host_path)] for host, seen in self.seen.items()}

    def best_host(self) -> str:
        return max(self.seen, key=lambda host: self.seen[host].member.server.ready)

    def etcd_room(self, fleet: Fleet) -> EtcdRoom:
        host = self.best_host()
        return EtcdRoom(fleet, host, self.seen[host].pod.etcd_stores(), self.etcd_quota)

    def observe(self, hosts: Sequence[str] = (), also: Sequence[str] = (), after: Sequence[Change] = ()) -> None:
        """Read again, in one module run with the changes `after`. `also` are more files to read from now on."""
        paths = {host: self._paths(host, also) for host in hosts or self.seen}
        requests = {
            host: [
                *after,
                Request("read_file", path=self.installer.manifest_path(host)),
                Request("migration_state"),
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
        seen = self.seen[host]
        return sorted({*seen.member.files, *also, *filter(None, [seen.pod.host_path or seen.pod.config_path])})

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
        pod = pod.at_version(pod.version or parse_version(server.version) or self.seen[host].pod.version)
        files = {name: host_file(host, name, reply, self.keyring) for name, reply in zip(paths, contents)}
        for file in files.values():
            if isinstance(file, Unknown):
                raise Refusal(str(file))
        member = replace(self.seen[host].member, pod=pod, files=files, server=server)
        self.seen[host] = MemberObservation(member, pod, content, manifest["modified"], state)
