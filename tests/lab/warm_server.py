"""Imports Ansible and the collection once, and forks a real `ansible-playbook` for each request.

It runs as a script in the virtualenv of an ansible-core. `warm.py` starts it, and says which runs may use it.
"""

from __future__ import annotations

import gc
import importlib
import json
import multiprocessing
import os
import socket
import sys
from pathlib import Path

COLLECTION = "ansible_collections.belay.k8s"


def import_everything() -> None:
    from ansible import cli
    from ansible.cli import playbook  # noqa: F401

    cli.init_plugin_loader()
    cli.init_plugin_loader = lambda *_paths: None
    actions = importlib.import_module(f"{COLLECTION}.plugins.action")
    for path in sorted(Path(actions.__path__[0]).glob("*.py")):
        importlib.import_module(f"{actions.__name__}.{path.stem}")
    importlib.import_module(f"{COLLECTION}.plugins.plugin_utils._model.check").all_checks()
    gc.freeze()


def run_playbook(request: dict, output: int, payloads: Path) -> None:
    from ansible import constants
    from ansible.cli import playbook

    for descriptor in (1, 2):
        os.dup2(output, descriptor)
    os.close(output)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["environment"])
    sys.argv = request["argv"]
    # Reads the settings again, with this run's HOME, and makes its own temporary folder.
    importlib.reload(constants)
    Path(constants.DEFAULT_LOCAL_TMP, "ansiballz_cache").symlink_to(payloads)
    # A run that is killed while it holds one of these must not block the next.
    locks = getattr(sys.modules.get("ansible.executor.action_write_locks"), "action_write_locks", {})
    locks.update({name: multiprocessing.get_context("fork").Lock() for name in locks})
    playbook.main()


def answer(connection: socket.socket, payloads: Path) -> None:
    line, (output,), _flags, _address = socket.recv_fds(connection, 1 << 20, 1)
    if (pid := os.fork()) == 0:
        connection.close()
        run_playbook(json.loads(line), output, payloads)
        sys.exit()
    os.close(output)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    # Another test may have another module of the same name.
    for path in payloads.iterdir():
        if not path.name.startswith(COLLECTION):
            path.unlink()
    connection.send(str(status).encode())


def serve(requests: socket.socket, payloads: Path) -> None:
    """Answer one request after another, until the other end is closed."""
    import_everything()
    while requests.recv(1, socket.MSG_PEEK):
        answer(requests, payloads)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2]))
