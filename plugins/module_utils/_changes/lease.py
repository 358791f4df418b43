"""The lock of a change on one host. It runs out on this host's own clock."""

import contextlib
import fcntl
import json
import os
import socket
import threading
import time
from typing import Any, Dict, Iterator, Optional

from .._portable.errors import HostError
from .._portable.files import find_files, read_bytes
from .._portable.host import Host
from .._portable.paths import LAST_WRITE, LEASE, RECORDS_DIR, STATE_DIR
from .._portable.writes import make_private_folder, put_record


def _record(host: Host, path: str) -> Optional[Dict[str, Any]]:
    content = read_bytes(host, path)
    try:
        return None if content is None else dict(json.loads(content.decode()))
    except (ValueError, TypeError):
        raise HostError(f"{path} is damaged: it is not the JSON that belay.k8s wrote") from None


def _lease(host: Host) -> Optional[Dict[str, Any]]:
    lease = _record(host, LEASE)
    if lease and not (isinstance(lease.get("expires"), (int, float)) and {"run", "by"} <= set(lease)):
        raise HostError(f"{LEASE} is damaged. If no change is running, remove it")
    return lease and {**lease, "remaining": lease["expires"] - time.time()}


def migration_state(host: Host, folder: str = STATE_DIR, with_journal: bool = True) -> Dict[str, Any]:
    """Return the lease, which all kinds of change share, and the records of the kind that has this folder."""
    return {
        "lease": _lease(host),
        "hostname": socket.gethostname(),
        "journal": _record(host, f"{folder}/journal.json") if with_journal else None,
        "history": _record(host, f"{folder}/history.json"),
        "last_write": _record(host, LAST_WRITE) if with_journal and folder == STATE_DIR else None,
        "unfinished": [path for path in find_files(host, RECORDS_DIR, "*") if find_files(host, path, "journal.json")],
    }


def _renew(host: Host) -> None:
    expires = time.time() + host.lease["seconds"]
    put_record(host, LEASE, {"format": 1, "run": host.lease["run"], "by": host.lease["by"], "expires": expires})


def take_lease(host: Host, dead_run: Optional[str]) -> None:
    """Take the lease unless another run has it. `dead_run` is a holder that the controller knows to have ended."""
    lease = _lease(host)
    if lease and lease["remaining"] > 0 and lease["run"] not in (dead_run, host.lease["run"]):
        raise HostError(f"another change has just been started by {lease['by']}", "locked")
    _renew(host)


def release_lease(host: Host) -> None:
    put_record(host, LEASE, None)


@contextlib.contextmanager
def leased(host: Host, request: Dict[str, Any]) -> Iterator[None]:
    """Run a change's requests one at a time, only for the lease's holder, and keep the lease alive meanwhile."""
    if not host.lease:
        yield
        return
    make_private_folder(host.path(STATE_DIR))
    descriptor = os.open(host.path(STATE_DIR), os.O_RDONLY)
    done = threading.Event()

    def keep_alive() -> None:
        while not done.wait(host.lease["seconds"] / 4):
            _renew(host)

    heartbeat = threading.Thread(target=keep_alive, daemon=True)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)  # A killed run's last request may still be under way.
        if request["operation"] != "take_lease":
            if (_lease(host) or {}).get("run") != host.lease["run"]:
                raise HostError("another run has taken this change over", "locked")
            _renew(host)
        if request["operation"] not in ("take_lease", "release_lease"):
            heartbeat.start()
        yield
    finally:
        done.set()
        if heartbeat.is_alive():
            heartbeat.join()
        os.close(descriptor)
