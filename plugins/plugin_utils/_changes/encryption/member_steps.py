"""The steps on one member: write its files, and prove that its own process runs with them."""

from __future__ import annotations

import base64
import time
from collections.abc import Callable, Sequence
from typing import Any

from ....module_utils._portable.host import COMMAND_SECONDS
from ..._base.errors import Refusal
from ..._base.versions import Version
from ..._kube.encryption.config import Config
from ..._kube.encryption.reader import ConfigFile, read_config
from ..._kube.static_pod import StaticPod, read_static_pod
from ..._model.control_plane import ServerStatus
from ..._model.encryption import PlannedServer
from ..._transport.fleet import Change, HostFailure, successful
from .control_plane import OUT_OF_REACH, ControlPlane, MemberObservation
from .model import Load, Step, Write
from .texts import FilePlace, config_text, manifest_text

SLICE_SECONDS = 10
# From Kubernetes 1.29 the server looks at the file once a minute.
RELOAD_SECONDS = 75
RELOAD_PROVABLE_SINCE = Version(1, 28)


class DidNotComeBack(Refusal):
    pass


def _file(path: str, content: str | None, expected: str | None) -> dict[str, Any]:
    return {"path": path, "content": content and base64.b64encode(content.encode()).decode(), "expected": expected}


def reloads_by_itself(pod: StaticPod, place: FilePlace) -> bool:
    mount = pod.mount_of(place.path)
    sees_new_files = mount is not None and mount.path != place.path and pod.host_path == place.host_path
    return pod.server.reloads and sees_new_files and (pod.version or Version(0, 0)) >= RELOAD_PROVABLE_SINCE


class MemberSteps:
    def __init__(
        self,
        plane: ControlPlane,
        place: FilePlace,
        commands: dict[str, str | None],
        patience: float,
        say: Callable[[str], None],
    ) -> None:
        self._plane, self._place, self._commands, self._patience, self._say = plane, place, commands, patience, say
        self._failed_to_reload: set[str] = set()

    def reloading(self) -> list[str]:
        hosts = [host for host, seen in self._plane.seen.items() if reloads_by_itself(seen.pod, self._place)]
        return [host for host in hosts if host not in self._failed_to_reload]

    def restarted_by(self, step: Step | None) -> str | None:
        """Return the host whose API server this step stops, or leaves waiting for a restart."""
        if isinstance(step, Write):
            # The kubelet restarts a pod whose manifest changes, as it does when the flag is removed.
            return None if step.host in self.reloading() and step.config.entries else step.host
        return step.host if isinstance(step, Load) and not self._will_reload(step.host) else None

    def _will_reload(self, host: str) -> bool:
        server = self._plane.seen[host].member.server
        return server.ready and server.encrypts is not False and host in self.reloading()

    def through_runtime(self) -> list[str]:
        return [host for host, command in self._commands.items() if not command]

    def remove_unused_files(self) -> None:
        """Once no static pod names them. Kubespray would stop at a file without its algorithm."""
        plane, path = self._plane, self._place.host_path
        requests = {
            host: Change("write_files", files=[_file(path, None, seen.digest_of(path))])
            for host, seen in plane.seen.items()
        }
        plane.fleet.call_all(requests, plane.timeout)

    def write(self, step: Write) -> None:
        plane, place, seen = self._plane, self._place, self._plane.seen[step.host]
        wanted, files = place if step.config.entries else None, []
        if wanted:  # The file first: a static pod that names a missing file does not start.
            text = config_text(step.config, plane.keyring, step.marked)
            if read_config(text.encode(), plane.keyring).rejections(seen.pod.server):
                raise Refusal(
                    f"The API server of {step.host} would refuse the file for this step, so it was not written."
                )
            files.append(_file(place.host_path, text, seen.digest_of(place.host_path)))
        if not self._names(seen.pod, wanted):
            text = manifest_text(seen.manifest, seen.pod, place, encrypts=wanted is not None)
            if not self._names(read_static_pod(text.encode()), wanted):
                raise Refusal(
                    f"{step.host}: the flag cannot be changed in a static pod that starts the server through a shell."
                )
            files.append(_file(plane.installer.manifest_path(step.host), text, seen.manifest_digest))
        good = seen.member.server.ready and seen.has_loaded(seen.member.server)
        plane.observe(
            [step.host], after=[Change("write_files", files=files, server=plane.server(step.host), good=good)]
        )

    @staticmethod
    def _names(pod: StaticPod, place: FilePlace | None) -> bool:
        return pod.host_path == place.host_path if place else pod.config_path is None

    def load(self, host: str) -> None:
        seen = self._plane.seen[host]
        server = seen.member.server
        if seen.has_loaded(server):  # It may only be starting.
            if self._wait(host, {}, min(self._patience, 2 * SLICE_SECONDS)).ready:
                return
        elif self._will_reload(host):
            unlike = {"reloaded": server.reloaded, "loaded_digest": server.loaded_digest}
            if not self._is_proven(seen, self._wait(host, unlike, min(self._patience, RELOAD_SECONDS))):
                self._say(f"{host} has not reloaded the file, so it is restarted.")
                self._failed_to_reload.add(host)  # The next step restarts it, at the pace of any restart.
            return
        self._restart(host)

    def _restart(self, host: str) -> None:
        plane, seen = self._plane, self._plane.seen[host]
        restart = Change("restart_server", server=plane.server(host), command=self._commands[host])
        try:
            status = self._wait(host, {"process": seen.member.server.process}, self._patience, after=[restart])
        except HostFailure as failure:
            if failure.kind in OUT_OF_REACH:
                raise
            raise DidNotComeBack(f"The API server of {host} could not be restarted: {failure.reason}.") from None
        if not self._is_proven(seen, status):
            why = "the process that answers has not loaded the file" if status.ready else status.problem
            raise DidNotComeBack(f"The API server of {host} did not come back within {self._patience:g} s: {why}.")

    @staticmethod
    def _is_proven(seen: MemberObservation, status: ServerStatus) -> bool:
        return status.ready and seen.has_loaded(status)

    def _wait(self, host: str, unlike: dict[str, Any], seconds: float, after: Sequence[Change] = ()) -> ServerStatus:
        plane, start = self._plane, time.monotonic()
        while True:
            remaining = seconds - (time.monotonic() - start)
            request = Change(
                "wait_for_server", server=plane.server(host), unlike=unlike, seconds=min(remaining, SLICE_SECONDS)
            )
            replies = plane.fleet.ask({host: [*after, request]}, plane.timeout + COMMAND_SECONDS + SLICE_SECONDS)[host]
            status, after, waited = ServerStatus(**successful(replies)[-1]), (), time.monotonic() - start
            if self._is_proven(plane.seen[host], status) or waited >= seconds:
                return status
            self._say(
                f"Waiting for {host}, {waited:.0f} s so far: {status.problem or 'it still runs the file from before'}"
            )
            if status.ready:
                unlike = {name: getattr(status, name) for name in unlike or ["process"]}

    def restore_last_good(self, host: str, is_enough: Callable[[Config | None], bool]) -> str:
        """Put back the files that the member last worked with, if they are enough. Returns what became of it."""
        plane = self._plane
        plane.observe([host])
        seen, manifest_path = plane.seen[host], plane.installer.manifest_path(host)
        good: dict[str, str | None] = (seen.state["last_write"] or {}).get("good") or {}
        if not good:
            return "It has no earlier file that is known to work, so it keeps the new one."
        pod = read_static_pod(base64.b64decode(good[manifest_path] or "")) if manifest_path in good else seen.pod
        file = seen.member.config_at(pod.host_path or "") if pod.host_path not in good else None
        if content := good.get(pod.host_path or ""):
            file = read_config(base64.b64decode(content), plane.keyring)
        earlier = PlannedServer(pod.at_version(seen.pod.version), file if isinstance(file, ConfigFile) else None)
        if not is_enough(earlier.config):
            return "Its earlier file lacks a key that is in use, so it keeps the new one."
        digests = {path: seen.manifest_digest if path == manifest_path else seen.digest_of(path) for path in good}
        files = [{"path": path, "content": good[path], "expected": digests[path]} for path in reversed(good)]
        plane.observe([host], after=[Change("write_files", files=files, server=plane.server(host))])
        try:
            if not self._is_proven(plane.seen[host], plane.seen[host].member.server):
                self._restart(host)
        except DidNotComeBack:
            return "It has its last good file again, but was not proven ready with that either."
        return "It has its last good file again, and is ready."
