"""Finds etcd's own programs for a member: on the host, in its running container, or in its image."""

import contextlib
import json
import os
import re
import time
from typing import Any, Dict, Iterator, List, Optional

from .._portable.compat import ignoring_os_errors
from .._portable.errors import HostError
from .._portable.files import find_files
from .._portable.host import Host
from .._portable.processes import command_lines
from .._portable.writes import make_private_folder, put, unlink

NAMES = ("etcd", "etcdutl", "etcdctl")
IMAGE_FOLDERS = ("/usr/local/bin", "/usr/bin", "/bin")
POD = "belay-etcd-programs"
# Enough to pull the image.
POD_SECONDS = 120


class Programs:
    def __init__(self, host: Host, paths: Dict[str, str]) -> None:
        self._host, self.etcd = host, paths["etcd"]
        # etcd 3.5 brought etcdutl, and 3.6 took the command out of etcdctl. Some images of 3.5 lack etcdutl.
        self._restorer = paths.get("etcdutl") or paths["etcdctl"]

    def version(self) -> str:
        found = re.search(rb"Version: (\S+)", self._host.run(["env", "-i", self.etcd, "--version"], "etcd --version"))
        if not found:
            raise HostError("etcd --version names no version")
        return found.group(1).decode()

    def restore(self, *arguments: str) -> bytes:
        # Kubespray's hosts may export ETCDCTL_ variables, which etcdctl refuses beside flags.
        argv = ["env", "-i", "ETCDCTL_API=3", self._restorer, "snapshot", "restore", *arguments]
        return self._host.run(argv, "etcd's snapshot restore")

    def can_bump(self) -> bool:
        usage = self.restore("--help")
        if b"--initial-cluster" not in usage:
            raise HostError("etcdutl is missing, and this etcdctl cannot restore a snapshot", "no_programs")
        return b"--bump-revision" in usage


def _in_folder(folder: str, opened: contextlib.ExitStack) -> Dict[str, str]:
    """Return paths that stay valid if the container ends, and under which no process is taken for a member."""
    paths = {}
    for name in NAMES:
        with ignoring_os_errors():
            descriptor = opened.enter_context(open(os.path.join(folder, name), "rb")).fileno()  # noqa: SIM115
            paths[name] = f"/proc/{os.getpid()}/fd/{descriptor}"
    return paths


def _is_whole(paths: Dict[str, str]) -> bool:
    return "etcd" in paths and len(paths) > 1


def _in_container(program: str, inside: str, outside: str, opened: contextlib.ExitStack) -> Dict[str, str]:
    """Return the programs beside a process that has our private folder `outside` mounted at `inside`.

    They are run as root, and any user or pod may give its process etcd's name. But none of those has that folder.
    """
    for pid, _argv in command_lines(program):
        with ignoring_os_errors():
            owners, root = (0, os.stat(outside).st_uid), f"/proc/{pid}/root"
            if os.stat(f"/proc/{pid}").st_uid in owners and os.path.samefile(root + inside, outside):
                for folder in IMAGE_FOLDERS:
                    paths = _in_folder(root + folder, opened)
                    if _is_whole(paths):
                        return paths
    return {}


def _pod_manifest(name: str, image: str, folder: str) -> bytes:
    # The image has no shell. This waits for a socket that never appears, and opens no port.
    waiting = ["etcdctl", "get", "-", "--endpoints=unix:///belay/none", "--dial-timeout=1m", "--command-timeout=1m"]
    mounts = [{"name": "mark", "mountPath": "/belay", "readOnly": True}]
    spec = {
        "hostNetwork": True,
        "priorityClassName": "system-node-critical",
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 1,
        "containers": [{"name": "programs", "image": image, "command": waiting, "volumeMounts": mounts}],
        "volumes": [{"name": "mark", "hostPath": {"path": folder}}],
    }
    metadata = {"name": name, "namespace": "kube-system"}
    return json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}).encode()


def _in_image(host: Host, pod: Dict[str, str], work: str, opened: contextlib.ExitStack) -> Dict[str, str]:
    """Have the kubelet start etcd's image for a moment. That works with every runtime, and pulls it if need be."""
    if not command_lines("kubelet"):
        raise HostError(
            "neither etcd's container nor the kubelet runs, so etcd's programs are out of reach", "no_programs"
        )
    name, manifests = f"{POD}-{os.urandom(3).hex()}", os.path.dirname(pod["manifest"])
    mark, deadline = os.path.join(work, name), time.monotonic() + POD_SECONDS
    make_private_folder(mark)
    try:
        put(host, f"{manifests}/{name}.yaml", _pod_manifest(name, pod["image"], mark))
        while time.monotonic() < deadline:
            paths = _in_container("etcdctl", "/belay", mark, opened)
            if paths:
                return paths
            time.sleep(0.5)
    finally:
        for path in find_files(host, manifests, f"{POD}-*.yaml"):  # Also those of a run that was killed.
            unlink(host, path)
    raise HostError(f"the kubelet did not start {pod['image']} within {POD_SECONDS} s; see its log", "no_programs")


def _on_host(host: Host, folder: Optional[str], opened: contextlib.ExitStack) -> Dict[str, str]:
    folders: List[str] = [host.path(folder)] if folder else []
    folders += [os.path.dirname(path) for path in map(host.find_program, NAMES) if path]
    paths: Dict[str, str] = {}
    for candidate in reversed(folders):
        paths.update(_in_folder(candidate, opened))
    return paths


@contextlib.contextmanager
def etcd_programs(host: Host, member: Optional[Dict[str, Any]], given: Optional[str], work: str) -> Iterator[Programs]:
    """Yield the programs in the folder `given`, or else those that the member runs, or else any on the host."""
    with contextlib.ExitStack() as opened:
        member = member or {}
        if given:
            paths = _in_folder(host.path(given), opened)
        elif member.get("pod") and host.root == "/":
            paths = _in_container("etcd", member["pod"]["data_dir"], member["data_dir"], opened)
            paths = paths or _in_image(host, member["pod"], work, opened)
        elif member.get("in_docker"):  # What is called etcd on that host is a script that starts the member.
            paths = _in_container("etcd", member["data_dir"], member["data_dir"], opened)
        else:
            paths = _on_host(host, member.get("program_dir"), opened)
        if not _is_whole(paths):
            where = f"are not in {given}" if given else "were not found. Name their folder in belay_etcd_programs"
            raise HostError(f"etcd, and etcdutl or etcdctl, {where}", "no_programs")
        yield Programs(host, paths)
