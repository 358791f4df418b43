"""A stand-in for the kubelet: runs a host's API server from its static pod, as a plain process.

A path that no mount covers is not visible to the server, as in a pod. Run as a script, this is the lab's
belay_apiserver_restart_command (`restart ROOT`, `stop ROOT`), and what ends a lab whose owner has died (`reap FOLDER`).
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import yaml

MANIFEST = "etc/kubernetes/manifests/kube-apiserver.yaml"
# Mounts below this path are really made, as links in the server's working folder. A socket can be reached so.
POD = "/proc/self/cwd"


def spawn(pid_file: Path, argv: list[str], cwd: Path | None = None) -> None:
    pid_file.parent.mkdir(parents=True, exist_ok=True)
    with open(pid_file.with_suffix(".log"), "wb") as log:
        # Fewer garbage collections make a server's start cheaper, and tests start hundreds. etcd's memory is measured.
        environment = {**({} if pid_file.stem == "etcd" else {"GOGC": "300"}), **os.environ}
        process = subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, cwd=cwd, start_new_session=True
        )
    pid_file.write_text(f"{process.pid} {_started(process.pid)}")


def _started(pid: int) -> str | None:
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if fields[0] == "Z" and fields[17] == "1" else fields[19]


def running(pid_file: Path) -> int | None:
    """The process that `spawn` started, and never another that was given its number since."""
    pid, _space, started = pid_file.read_text().partition(" ") if pid_file.exists() else ("", "", "")
    return int(pid) if pid and _started(int(pid)) == started else None


def kill(pid_file: Path) -> None:
    if pid := running(pid_file):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    while running(pid_file):
        time.sleep(0.02)


@contextlib.contextmanager
def paused(pid_file: Path) -> Iterator[None]:
    pid = running(pid_file)
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def _mounts(spec: dict) -> dict[str, str]:
    sources = {volume["name"]: volume["hostPath"]["path"] for volume in spec["volumes"]}
    return {mount["mountPath"]: sources[mount["name"]] for mount in spec["containers"][0]["volumeMounts"]}


def working_folder(root: Path) -> Path:
    folder = root / "pod"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for path, source in _mounts(yaml.safe_load((root / MANIFEST).read_bytes())["spec"]).items():
        if path.startswith(f"{POD}/"):
            (folder / Path(path).name).symlink_to(f"{root}{source}")
    return folder


def command(root: Path, name: str = "kube-apiserver") -> list[str]:
    spec = yaml.safe_load((root / MANIFEST).with_stem(name).read_bytes())["spec"]
    mounts = _mounts(spec)

    def visible(word: str) -> str:
        flag, _equals, path = word.partition("=")
        if not path.startswith("/") or flag in ("--etcd-prefix", "--etcd-servers-overrides"):
            return word
        mount = max((m for m in mounts if f"{path}/".startswith(f"{m}/")), key=len, default=None)
        return f"{flag}={root}{mounts[mount]}{path[len(mount) :]}" if mount else f"{flag}={root}/not-mounted{path}"

    program, *arguments = spec["containers"][0]["command"]
    return [str(root / "usr/local/bin" / program), *map(visible, arguments)]


def restart(root: Path, name: str = "kube-apiserver") -> None:
    with open(root / "kubelet.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        kill(root / f"{name}.pid")
        spawn(root / f"{name}.pid", command(root, name), working_folder(root) if name == "kube-apiserver" else None)
        with open(root.parent / "restarts", "a") as restarts:
            restarts.write(f"{root.name}\n")


def stop(root: Path) -> None:
    """Kill the server, and print when."""
    print(time.time())
    kill(root / "kube-apiserver.pid")


def reap(folder: Path) -> None:
    sys.stdin.read()  # Ends when the lab's owner closes the pipe, or dies.
    for pid_file in [*folder.glob("*.pid"), *folder.glob("*/*.pid")]:
        kill(pid_file)


if __name__ == "__main__":
    {"restart": restart, "stop": stop, "reap": reap}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
