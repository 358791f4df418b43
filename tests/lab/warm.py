"""Spares the tests what repeats in every run of `ansible-playbook`: imports, compiling, and starts of kubectl."""

from __future__ import annotations

import json
import os
import socket
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

from . import binaries

HERE = Path(__file__).parent
# By default, Ansible spends a tenth of a core on waiting for its workers.
CONFIG = "[defaults]\ninternal_poll_interval = 0.02\n"
# Each module has kubectl print the same kubeconfig, which takes as long as all the rest of its start.
KUBECTL = """#!/bin/sh
[ "$1 $2 $3 $4 $#" = "config view --raw --output=json 5" ] || exec {real} "$@"
kept={folder}/$(sha256sum "${{5#*=}}" | sha256sum | cut -c-64)
[ -e $kept ] || {{ {real} "$@" >$kept.$$ && mv $kept.$$ $kept; }} && exec cat $kept
"""


def keeping_kubectl(folder: Path) -> Path:
    """Write a kubectl that keeps what the real one has printed, and return its folder."""
    (folder / "kubectl").write_text(KUBECTL.format(real=binaries.kubernetes() / "kubectl", folder=folder))
    (folder / "kubectl").chmod(0o755)
    return folder


class _Server:
    def __init__(self, python: Path, environment: dict[str, str], folder: Path) -> None:
        (folder / "ansible.cfg").write_text(CONFIG)
        (folder / "payloads").mkdir()
        self.busy = threading.Lock()
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._log = folder / "log"
        with theirs, open(self._log, "wb") as log:
            self._process = subprocess.Popen(
                [python, "-u", HERE / "warm_server.py", str(theirs.fileno()), folder / "payloads"],
                cwd=folder,
                env={**environment, "HOME": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
            )

    def run(self, argv: Sequence[str | Path], cwd: Path, environment: dict[str, str]) -> tuple[int, str]:
        request = {"argv": list(map(str, argv)), "cwd": str(cwd), "environment": environment}
        reader, writer = os.pipe()
        socket.send_fds(self._requests, [json.dumps(request).encode()], [writer])
        os.close(writer)
        with open(reader, errors="replace") as pipe:
            output = pipe.read()
        # What the imports print, such as a deprecation, belongs to every run's output.
        printed = self._log.read_text()
        assert self._process.poll() is None, printed
        return int(self._requests.recv(16)), printed + output

    def close(self) -> None:
        self._requests.close()
        self._process.wait()


def _namespaces() -> list[str]:
    return [os.readlink(f"/proc/thread-self/ns/{kind}") for kind in ("net", "mnt")]


def _settings(environment: dict[str, str]) -> dict[str, str]:
    names = [name for name in environment if name.startswith(("ANSIBLE_", "PYTHON", "LC_"))]
    return {name: environment[name] for name in names if name != "ANSIBLE_REMOTE_TEMP"}


class WarmStarts:
    """One server for each ansible-core. `compiled` is a folder that several of these may share."""

    def __init__(self, collections: Path, folder: Path, compiled: Path) -> None:
        self._folder, self._namespaces = folder, _namespaces()
        self._servers: dict[Path, _Server] = {}
        self._collections = collections
        self.environment = {"PYTHONPATH": str(HERE / "compile_cache"), "BELAY_LAB_COMPILED": str(compiled)}

    def run(
        self, tools: Path, argv: Sequence[str | Path], cwd: Path, environment: dict[str, str], usual: dict[str, str]
    ) -> tuple[int, str] | None:
        """Return the status and the output, or None if this run must start afresh.

        That is so for one with settings of its own, since Ansible reads some of them as it is imported.
        """
        has_usual_settings = _settings(environment) == _settings(usual) and (cwd / "ansible.cfg").read_text() == CONFIG
        has_usual_collections = environment["ANSIBLE_COLLECTIONS_PATH"] == str(self._collections)
        if not has_usual_settings or not has_usual_collections or _namespaces() != self._namespaces:
            return None
        if tools not in self._servers:
            self._servers[tools] = _Server(tools / "python", usual, Path(tempfile.mkdtemp(dir=self._folder)))
        server = self._servers[tools]
        if not server.busy.acquire(blocking=False):
            return None
        result = server.run(argv, cwd, environment)
        server.busy.release()
        return result

    def close(self) -> None:
        for server in self._servers.values():
            server.close()
