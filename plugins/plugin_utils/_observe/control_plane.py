"""Reads the control-plane hosts. Hosts parse no YAML, so it takes two rounds: the static pod, then what it names."""

from __future__ import annotations

import base64
import functools
import posixpath
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ...module_utils._portable.paths import JOURNAL
from .._base.crashes import isolated
from .._base.errors import Unknown
from .._base.versions import parse_version
from .._installers.base import KUBERNETES_DIR, Installer
from .._kube import go_yaml
from .._kube.encryption.keyring import Keyring
from .._kube.encryption.reader import ConfigFile, read_config
from .._kube.encryption.validation import Problem
from .._kube.static_pod import CONFIG_FLAG, StaticPod
from .._model.control_plane import ControlPlaneHost, HostFile, ServerStatus
from .._model.traces import DEFAULT_ETCD_DATA, Traces, traces_from, traces_request
from .._transport.fleet import Fleet, HostFailure, Request


def own_server(installer: Installer, host: str, setup: StaticPod) -> dict[str, Any]:
    return {**setup.own_server(), "kubeconfig": installer.kubeconfig_path(host)}


def host_file(host: str, path: str, reply: Any, keyring: Keyring) -> HostFile | Unknown | None:
    """An encryption configuration, from the reply to `read_file`."""
    if isinstance(reply, HostFailure):
        if reply.kind == "not_a_file":
            return HostFile(ConfigFile("", problems=(Problem("it is not a regular file"),), parses=False), 0)
        return Unknown(reply.reason, host)
    try:
        return reply and HostFile(read_config(base64.b64decode(reply["content"]), keyring), reply["modified"])
    except go_yaml.TooLarge as error:
        return Unknown(f"{path} is refused: {error}", host)


def _of_host(host: str, read: Callable[..., ControlPlaneHost | Unknown], *arguments: Any) -> ControlPlaneHost | Unknown:
    """Read one host in such a way that a crash leaves the others readable."""
    member = isolated("reading the control plane", read, *arguments)
    return Unknown(member.reason, host) if isinstance(member, Unknown) else member


class ControlPlaneReader:
    def __init__(self, fleet: Fleet, installer: Installer, keyring: Keyring, timeout: float) -> None:
        self._fleet, self._installer, self._keyring, self._timeout = fleet, installer, keyring, timeout
        self.silent: set[str] = set()

    def read_static_pods(self, hosts: Sequence[str]) -> dict[str, ControlPlaneHost | Unknown]:
        replies = self._fleet.ask({host: self.first_requests(host) for host in hosts}, self._timeout)
        return {host: _of_host(host, self._from_manifest, host, *replies[host]) for host in hosts}

    def read(self, hosts: Sequence[str]) -> dict[str, ControlPlaneHost | Unknown]:
        members = self.read_static_pods(hosts)
        known = {host: member for host, member in members.items() if isinstance(member, ControlPlaneHost)}
        replies = self._fleet.ask({host: self._second_requests(it) for host, it in known.items()}, self._timeout)
        return {**members, **{host: _of_host(host, self._completed, known[host], replies[host]) for host in replies}}

    def with_file(self, member: ControlPlaneHost, path: str) -> ControlPlaneHost:
        (reply,) = self._fleet.ask({member.name: [Request("read_file", path=path)]}, self._timeout)[member.name]
        return replace(member, files={**member.files, path: host_file(member.name, path, reply, self._keyring)})

    def read_traces(self, hosts: Sequence[str]) -> dict[str, Traces | Unknown]:
        """Read the traces of hosts outside the control plane."""
        replies = self._fleet.ask({host: [self.traces_request(host)] for host in hosts}, self._timeout)
        return {
            host: Unknown(f"whether its etcd holds data is not known: {reply.reason}", host)
            if isinstance(reply, HostFailure)
            else traces_from(reply, self._installer.manifest_path(host))
            for host, (reply,) in replies.items()
        }

    def first_requests(self, host: str) -> list[Request]:
        manifest = self._installer.manifest_path(host)
        return [
            Request("read_file", path=manifest),
            Request(
                "find_files",
                folder=f"{KUBERNETES_DIR}/patches",
                pattern="kube-apiserver*",
                containing=rf"{CONFIG_FLAG}(?![-\w])",
            ),
            Request("find_files", folder=posixpath.dirname(JOURNAL), pattern=posixpath.basename(JOURNAL)),
            Request("find_files", folder=posixpath.dirname(manifest), pattern="kube-controller-manager.yaml"),
            self.traces_request(host),
        ]

    def traces_request(self, host: str) -> Request:
        config_folder = posixpath.dirname(self._installer.kubeconfig_path(host))
        etcd_data = str(self._etcd_data.get(host, DEFAULT_ETCD_DATA))
        return traces_request(self._installer.manifest_path(host), config_folder, etcd_data)

    @functools.cached_property
    def _etcd_data(self) -> dict[str, str]:
        return self._installer.etcd_data()

    def _from_manifest(
        self, host: str, manifest: Any, patches: Any, journal: Any, sibling: Any, found: Any
    ) -> ControlPlaneHost | Unknown:
        path = self._installer.manifest_path(host)
        # With its static pod, a host is a member whatever else could not be looked for.
        for reply in (manifest, patches, journal, sibling, None if manifest else found):
            if isinstance(reply, HostFailure):
                if reply.kind == "no_contact":
                    self.silent.add(host)
                    return Unknown(
                        f"it cannot be reached ({reply.reason.rstrip('.')}). If it is gone for "
                        "good, add it to belay_lost_hosts.",
                        host,
                    )
                return Unknown(reply.reason, host)
        if manifest is None and sibling:
            return Unknown(f"it is a control-plane host, but {path} is missing. Put it back.", host)
        try:
            setup = self._installer.setup_from(base64.b64decode(manifest["content"])) if manifest else None
        except go_yaml.YamlError as error:
            return Unknown(f"{path} cannot be read: {error}", host)
        if setup and setup.doubt:
            return Unknown(f"in {path}, {setup.doubt}", host)
        patches = patches if patches and self._installer.applies_patches(host) else ()
        traces = Traces() if isinstance(found, HostFailure) else traces_from(found, path)
        return ControlPlaneHost(host, setup, patches=tuple(patches), has_migration_journal=bool(journal), traces=traces)

    def _paths(self, member: ControlPlaneHost) -> list[str]:
        active = member.setup.host_path or member.setup.config_path if member.setup else None
        return sorted({*filter(None, [active]), *self._installer.encryption_paths(member.name)})

    def _second_requests(self, member: ControlPlaneHost) -> list[Request]:
        requests = [Request("read_file", path=path) for path in self._paths(member)]
        if member.setup is not None:
            requests.append(Request("server_status", server=own_server(self._installer, member.name, member.setup)))
        return requests

    def _completed(self, member: ControlPlaneHost, replies: list[Any]) -> ControlPlaneHost:
        paths = self._paths(member)
        member = replace(member, files={p: host_file(member.name, p, r, self._keyring) for p, r in zip(paths, replies)})
        if member.setup is None:
            return member
        status = replies[-1]
        server = ServerStatus(problem=status.reason) if isinstance(status, HostFailure) else ServerStatus(**status)
        # The image is what the next restart runs; the process only tells where the tag does not.
        return replace(
            member, server=server, setup=member.setup.at_version(member.setup.version or parse_version(server.version))
        )
