"""The steps on one member: write its files, and prove that its own process runs with them."""

from __future__ import annotations

import base64
from collections.abc import Callable, Sequence
from typing import Any

from ..._base.errors import Refusal
from ..._kube.encryption.config import Config
from ..._kube.encryption.reader import ConfigFile, read_config
from ..._kube.releases import has_feature
from ..._kube.static_pod import StaticPod, read_static_pod
from ..._model.encryption import PlannedServer
from ..._model.kms import lacks_mount, missing_socket_mounts, settings_of
from ..._transport.fleet import Change
from ..engine.restart import DidNotComeBack, Restarter
from .control_plane import ControlPlane, MemberObservation
from .kms_plugins import KmsPlugins
from .model import Load, Step, Write
from .texts import FilePlace, config_text, manifest_text, manifest_with_sockets

STARTING_SECONDS = 20
# From Kubernetes 1.29 the server looks at the file once a minute.
RELOAD_SECONDS = 75


def _file(path: str, content: str | None, expected: str | None) -> dict[str, Any]:
    return {"path": path, "content": content and base64.b64encode(content.encode()).decode(), "expected": expected}


def reloads_by_itself(pod: StaticPod, place: FilePlace) -> bool:
    mount = pod.mount_of(place.path)
    sees_new_files = mount is not None and mount.path != place.path and pod.host_path == place.host_path
    return pod.server.reloads and sees_new_files and has_feature(pod.version, "encryption_reload_metrics")


class MemberSteps:
    def __init__(
        self,
        plane: ControlPlane,
        place: FilePlace,
        commands: dict[str, str | None],
        restarter: Restarter,
        kms: KmsPlugins,
    ) -> None:
        self._plane, self._place, self._commands, self._restarter, self._kms = plane, place, commands, restarter, kms
        self._failed_to_reload: set[str] = set()

    def reloading(self) -> list[str]:
        hosts = [host for host, current in self._plane.hosts.items() if reloads_by_itself(current.pod, self._place)]
        hosts = [host for host in hosts if not self._awaits_a_mount(self._plane.hosts[host])]
        return [host for host in hosts if host not in self._failed_to_reload]

    def _awaits_a_mount(self, current: MemberObservation) -> bool:
        """Tell whether the running process may lack the mount for a plugin's socket, which no reload brings."""
        keys = [key for key in [self._kms.target, *current.kms_keys] if settings_of(key).socket.startswith("/")]
        is_older = (current.member.server.started or 0) <= current.manifest_modified
        return any(is_older or lacks_mount(current.pod, key) for key in keys)

    def changes_manifest(self, step: Write) -> bool:
        pod, config = self._plane.hosts[step.host].pod, self._kms.config_on(step.host, step.config)
        return not self._names(pod, self._place if config.entries else None) or any(
            lacks_mount(pod, key) for key in config.kms_keys
        )

    def restarted_by(self, step: Step | None) -> str | None:
        """Return the host whose API server this step stops, or leaves waiting for a restart."""
        if isinstance(step, Write):
            # The kubelet restarts a pod whose manifest changes, as it does when the flag is removed.
            return None if step.host in self.reloading() and not self.changes_manifest(step) else step.host
        return step.host if isinstance(step, Load) and not self._will_reload(step.host) else None

    def _will_reload(self, host: str) -> bool:
        server = self._plane.hosts[host].member.server
        return server.ready and server.encrypts is not False and host in self.reloading()

    def through_runtime(self, steps: Sequence[Step]) -> list[str]:
        """Return the hosts that these steps restart through the container runtime, for lack of a command."""
        return [host for host, command in self._commands.items() if not command and Load(host) in steps]

    def remove_unused_files(self) -> None:
        """Remove the files once no static pod names them. Kubespray would stop at a file without its algorithm."""
        plane, path = self._plane, self._place.host_path
        requests = {
            host: Change("write_files", files=[_file(path, None, current.digest_of(path))])
            for host, current in plane.hosts.items()
        }
        plane.fleet.call_all(requests, plane.timeout)

    def write(self, step: Write) -> None:
        plane, place, current = self._plane, self._place, self._plane.hosts[step.host]
        wanted, files = place if step.config.entries else None, []
        config, manifest = self._kms.config_on(step.host, step.config), current.manifest
        if wanted:  # The file first: a static pod that names a missing file does not start.
            text = config_text(config, plane.keyring, step.marked)
            if read_config(text.encode(), plane.keyring).rejections(current.pod.server):
                raise Refusal(
                    f"The API server of {step.host} would refuse the file for this step, so it was not written."
                )
            files.append(_file(place.host_path, text, current.digest_of(place.host_path)))
        if not self._names(current.pod, wanted):
            manifest = manifest_text(manifest, current.pod, place, encrypts=wanted is not None).encode()
            if not self._names(read_static_pod(manifest), wanted):
                raise Refusal(
                    f"{step.host}: the flag cannot be changed in a static pod that starts the server through a shell."
                )
        if sockets := missing_socket_mounts(read_static_pod(manifest), config.kms_keys):
            manifest = manifest_with_sockets(manifest, sockets).encode()
        if manifest != current.manifest:
            files.append(_file(plane.installer.manifest_path(step.host), manifest.decode(), current.manifest_digest))
        good = current.is_proven(current.member.server)
        change = Change("write_files", files=files, server=plane.server(step.host), good=good)
        plane.observe([step.host], after=[change])

    @staticmethod
    def _names(pod: StaticPod, place: FilePlace | None) -> bool:
        return pod.host_path == place.host_path if place else pod.config_path is None

    def load(self, host: str) -> None:
        current = self._plane.hosts[host]
        server = current.member.server
        if current.has_loaded(server):  # It may only be starting.
            if self._restarter.wait(host, current.is_proven, {}, STARTING_SECONDS).ready:
                return
        elif self._will_reload(host):
            unlike = {"reloaded": server.reloaded, "loaded_digest": server.loaded_digest}
            if not current.is_proven(self._restarter.wait(host, current.is_proven, unlike, RELOAD_SECONDS)):
                self._restarter.say(f"{host} has not reloaded the file, so it is restarted.")
                self._failed_to_reload.add(host)  # The next step restarts it, at the pace of any restart.
            return
        self._restart(host)

    def _restart(self, host: str) -> None:
        request = Change("restart_server", server=self._plane.server(host), command=self._commands[host])
        self._restarter.restart(host, request, self._plane.hosts[host].is_proven)

    def restore_last_good(self, host: str, is_enough: Callable[[Config | None], bool]) -> str:
        """Put back the files that the member last worked with, if they are enough. Return what became of it."""
        plane = self._plane
        plane.observe([host])
        current, manifest_path = plane.hosts[host], plane.installer.manifest_path(host)
        good: dict[str, str | None] = (current.state["last_write"] or {}).get("good") or {}
        if not good:
            return "It has no earlier file that is known to work, so it keeps the new one."
        pod = read_static_pod(base64.b64decode(good[manifest_path] or "")) if manifest_path in good else current.pod
        file = current.member.config_at(pod.host_path or "") if pod.host_path not in good else None
        if content := good.get(pod.host_path or ""):
            file = read_config(base64.b64decode(content), plane.keyring)
        earlier = PlannedServer(pod.at_version(current.pod.version), file if isinstance(file, ConfigFile) else None)
        if not is_enough(earlier.config):
            return "Its earlier file lacks a key that is in use, so it keeps the new one."
        digests = {path: current.manifest_digest if path == manifest_path else current.digest_of(path) for path in good}
        files = [{"path": path, "content": good[path], "expected": digests[path]} for path in reversed(good)]
        plane.observe([host], after=[Change("write_files", files=files, server=plane.server(host))])
        try:
            if not plane.hosts[host].is_proven(plane.statuses()[host]):
                self._restart(host)
        except DidNotComeBack:
            return "It has its last good file again, but was not proven ready with that either."
        return "It has its last good file again, and is ready."
