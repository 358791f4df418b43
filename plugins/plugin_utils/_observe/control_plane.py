"""Reads the control-plane hosts. Hosts parse no YAML, so it takes two rounds: the static pod, then what it names."""

from __future__ import annotations

import base64
import functools
import json
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ...module_utils._portable.paths import HISTORY, JOURNAL
from .._base.crashes import isolated
from .._base.errors import NOT_READ, Unknown
from .._base.versions import parse_version
from .._kube import go_yaml
from .._kube.documents import Json, mappings, section_of
from .._kube.encryption.keyring import Keyring
from .._kube.encryption.reader import ConfigFile, read_config
from .._kube.encryption.validation import Problem
from .._kube.flags import ADMISSION_FLAG, CONFIG_FLAG
from .._kube.static_pod import StaticPod
from .._model.cluster import Cluster
from .._model.control_plane import ControlPlaneHost, HostFile, ServerStatus
from .._model.history import FinishedMigration, history_from
from .._model.host import Traces, traces_arguments, traces_from
from .._model.kms import settings_of
from .._model.layout import KUBERNETES_DIR, Layout
from .._model.run import Run
from .._transport.fleet import Fleet, HostFailure, Request

_T = TypeVar("_T")


def host_file(host: str, path: str, reply: Any, keyring: Keyring) -> HostFile | Unknown | None:
    """Return an encryption configuration, from the reply to `read_file`."""
    if isinstance(reply, HostFailure):
        if reply.kind == "not_a_file":
            return HostFile(ConfigFile("", problems=(Problem("it is not a regular file"),), parses=False), 0)
        return Unknown(reply.reason, host)
    try:
        return reply and HostFile(read_config(base64.b64decode(reply["content"]), keyring), reply["modified"])
    except go_yaml.TooLarge as error:
        return Unknown(f"{path} is refused: {error}", host)


def through_any(members: Sequence[ControlPlaneHost], read: Callable[[str, StaticPod], _T]) -> _T | Unknown:
    """Read what all members share, through the first that can. One with a ready server is the likeliest to."""
    problems = {}
    for member in sorted(members, key=lambda member: not member.server.ready):
        try:
            return read(member.name, member.pod or StaticPod())
        except HostFailure as failure:
            problems[failure.reason] = str(failure)
    return Unknown("; ".join(problems.values()) or "no control-plane host could be asked")


def _history(host: str, reply: Any) -> tuple[FinishedMigration, ...] | Unknown:
    if isinstance(reply, HostFailure):
        return Unknown(reply.reason, host)
    try:
        return tuple(history_from(json.loads(base64.b64decode(reply["content"])) if reply else None))
    except (KeyError, TypeError, ValueError):
        return Unknown(f"{HISTORY} is damaged. Copy it from another member.", host)


def _kms_sockets(pod: StaticPod, file: ConfigFile) -> Iterator[str]:
    for socket in (settings_of(key).socket for entry in file.config.entries for key in entry.keys):
        if socket.startswith("/") and (on_host := pod.on_host(socket)):  # An abstract socket has no file.
            yield on_host


def _of_host(host: str, read: Callable[..., ControlPlaneHost | Unknown], *arguments: Any) -> ControlPlaneHost | Unknown:
    """Read one host in such a way that a crash leaves the others readable."""
    member = isolated("reading the control plane", read, *arguments)
    return Unknown(member.reason, host) if isinstance(member, Unknown) else member


class ControlPlaneReader:
    def __init__(self, fleet: Fleet, layout: Layout, keyring: Keyring, timeout: float) -> None:
        self._fleet, self._layout, self._keyring, self._timeout = fleet, layout, keyring, timeout

    def read_static_pods(self, hosts: Sequence[str]) -> dict[str, ControlPlaneHost | Unknown]:
        replies = self._fleet.ask_by_name({host: self.first_requests(host) for host in hosts}, self._timeout)
        return {host: self.begun(host, replies[host]) for host in hosts}

    def first_requests(self, host: str) -> dict[str, Request]:
        manifest = self._layout.manifest_path(host)
        return {
            "manifest": Request("read_file", path=manifest),
            "patches": Request(
                "find_files",
                folder=f"{KUBERNETES_DIR}/patches",
                pattern="kube-apiserver*",
                containing=rf"{CONFIG_FLAG}(?![-\w])",
            ),
            "journal": Request("find_files", folder=posixpath.dirname(JOURNAL), pattern=posixpath.basename(JOURNAL)),
            "sibling": Request(
                "find_files", folder=posixpath.dirname(manifest), pattern="kube-controller-manager.yaml"
            ),
            "history": Request("read_file", path=HISTORY),
            "traces": self.traces_request(host),
        }

    def traces_request(self, host: str) -> Request:
        return Request("cluster_traces", **traces_arguments(self._layout, host))

    def traces(self, host: str, reply: Any) -> Traces | Unknown:
        """Return the traces of a host outside the control plane."""
        if isinstance(reply, HostFailure):
            return Unknown(f"whether its etcd holds data is not known: {reply.reason}", host)
        return traces_from(reply, self._layout.manifest_path(host))

    def begun(self, host: str, replies: Mapping[str, Any]) -> ControlPlaneHost | Unknown:
        """Return what the replies to `first_requests` tell."""
        return _of_host(host, self._begun, host, replies)

    def _begun(self, host: str, replies: Mapping[str, Any]) -> ControlPlaneHost | Unknown:
        path, manifest, traces = self._layout.manifest_path(host), replies["manifest"], replies["traces"]
        # With its static pod, a host is a member whatever else could not be looked for.
        needed = (manifest, replies["patches"], replies["journal"], replies["sibling"], None if manifest else traces)
        for reply in needed:
            if isinstance(reply, HostFailure) and reply.kind == "no_contact":
                cause = reply.reason.rstrip(".")
                return Unknown(f"it cannot be reached ({cause}). If it is gone for good, add it to belay_lost_hosts.")
            if isinstance(reply, HostFailure):
                return Unknown(reply.reason)
        if manifest is None and replies["sibling"]:
            return Unknown(f"it is a control-plane host, but {path} is missing. Put it back.")
        try:
            pod = self._layout.read_api_server(base64.b64decode(manifest["content"])) if manifest else None
        except go_yaml.YamlError as error:
            return Unknown(f"{path} cannot be read: {error}")
        if pod and pod.doubt:
            return Unknown(f"in {path}, {pod.doubt}")
        return ControlPlaneHost(
            host,
            pod,
            patches=tuple(replies["patches"]) if replies["patches"] and self._layout.applies_patches(host) else (),
            has_migration_journal=bool(replies["journal"]),
            traces=Traces() if isinstance(traces, HostFailure) else traces_from(traces, path),
            history=_history(host, replies["history"]),
        )

    def second_requests(self, member: ControlPlaneHost) -> dict[str, Request]:
        """Return the requests for the encryption files, each under its path, and for the server's status."""
        paths = sorted({*filter(None, [member.active_path]), *self._layout.encryption_paths(member.name)})
        requests = {f"file:{path}": Request("read_file", path=path) for path in paths}
        if member.pod is not None:
            requests["status"] = Request("server_status", server=self._layout.own_server(member.name, member.pod))
        return requests

    def completed(self, member: ControlPlaneHost, replies: Mapping[str, Any]) -> ControlPlaneHost | Unknown:
        return _of_host(member.name, self._completed, member, replies)

    def _completed(self, member: ControlPlaneHost, replies: Mapping[str, Any]) -> ControlPlaneHost:
        read = {name.removeprefix("file:"): reply for name, reply in replies.items() if name.startswith("file:")}
        member = replace(member, files={path: host_file(member.name, path, read[path], self._keyring) for path in read})
        if (pod := member.pod) is None:
            return member
        if isinstance(member.active_file, HostFile):
            member = replace(member, kms_sockets=tuple(_kms_sockets(pod, member.active_file.config)))
        status = replies["status"]
        server = ServerStatus(problem=status.reason) if isinstance(status, HostFailure) else ServerStatus(**status)
        # The image is what the next restart runs; the process only tells where the tag does not.
        return replace(member, server=server, pod=pod.at_version(pod.version or parse_version(server.version)))

    def with_file(self, member: ControlPlaneHost, path: str) -> ControlPlaneHost:
        (reply,) = self._fleet.ask({member.name: [Request("read_file", path=path)]}, self._timeout)[member.name]
        return replace(member, files={**member.files, path: host_file(member.name, path, reply, self._keyring)})


def _configuration(read: Callable[[str], Json], path: str) -> dict[str, Any]:
    plugins = mappings(read(path).get("plugins"))
    plugin = next((entry for entry in plugins if entry.get("name") == "PodSecurity"), {})
    own = plugin.get("configuration")
    if not isinstance(own, dict) and plugin.get("path"):
        own = read(posixpath.join(posixpath.dirname(path), str(plugin["path"])))
    # The file also configures other plugins, which may have credentials.
    return {name: section_of(own, name) for name in ("defaults", "exemptions")}


def read_pod_security(fleet: Fleet, run: Run, timeout: float) -> Cluster:
    @functools.cache
    def document(host: str, path: str) -> Json:
        reply = fleet.call(host, Request("read_file", path=path), timeout)
        if reply is None:
            raise go_yaml.YamlError(f"{path} is missing")
        return section_of(go_yaml.load(base64.b64decode(reply["content"])).data)

    def read(planned: StaticPod | None, host: str, running: StaticPod) -> dict[str, Any] | Unknown:
        pod = planned or running
        if ADMISSION_FLAG not in pod.flags:
            return {}
        try:
            return _configuration(
                lambda path: document(host, pod.on_host(path) or running.on_host(path) or path),
                pod.flags[ADMISSION_FLAG],
            )
        except go_yaml.YamlError as error:
            return Unknown(f"the admission configuration cannot be read: {error}", host)

    def through_a_member(planned: StaticPod | None) -> dict[str, Any] | Unknown:
        return through_any(run.cluster.installed, functools.partial(read, planned))

    planned = isolated("planning the API server", run.planned_api_server)
    return replace(
        run.cluster,
        pod_security=through_a_member(None),
        planned_pod_security=through_a_member(planned) if isinstance(planned, StaticPod) else NOT_READ,
    )
