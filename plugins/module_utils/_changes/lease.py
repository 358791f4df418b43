"""The lock of a migration on one host. It runs out on this host's own clock."""

import contextlib
import fcntl
import json
import os
import socket
import threading
import time
from typing import Any, Dict, Iterator, Optional

from .._portable.errors import HostError
from .._portable.files import read_bytes
from .._portable.host import Host
from .._portable.paths import HISTORY, JOURNAL, LAST_WRITE, LEASE, STATE_DIR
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
        raise HostError(f"{LEASE} is damaged. If no migration is running, remove it")
    return lease and {**lease, "remaining": lease["expires"] - time.time()}


def migration_state(host: Host) -> Dict[str, Any]:
    records = {"journal": JOURNAL, "history": HISTORY, "last_write": LAST_WRITE}
    return {
        "lease": _lease(host),
        "hostname": socket.gethostname(),
        **{n: _record(host, p) for n, p in records.items()},
    }


def _renew(host: Host, claim: Dict[str, Any]) -> None:
    put_record(
        host, LEASE, {"format": 1, "run": claim["run"], "by": claim["by"], "expires": time.time() + claim["seconds"]}
    )


def take_lease(host: Host, dead_run: Optional[str]) -> None:
    """`dead_run` is a holder that the controller knows to have ended."""
    lease = _lease(host)
    if lease and lease["remaining"] > 0 and lease["run"] not in (dead_run, host.lease["run"]):
        raise HostError(f"another migration has just been started by {lease['by']}", "locked")
    _renew(host, host.lease)


def release_lease(host: Host) -> None:
    put_record(host, LEASE, None)


@contextlib.contextmanager
def leased(host: Host, request: Dict[str, Any]) -> Iterator[None]:
    """For a migration's requests: one at a time, only for the lease's holder, and keeping the lease alive."""
    if not host.lease:
        yield
        return
    make_private_folder(host.path(STATE_DIR))
    descriptor = os.open(host.path(STATE_DIR), os.O_RDONLY)
    done = threading.Event()

    def keep_alive() -> None:
        while not done.wait(host.lease["seconds"] / 4):
            _renew(host, host.lease)

    heartbeat = threading.Thread(target=keep_alive, daemon=True)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)  # A killed run's last request may still be under way.
        if request["operation"] != "take_lease":
            if (_lease(host) or {}).get("run") != host.lease["run"]:
                raise HostError("another run has taken this migration over", "locked")
            _renew(host, host.lease)
        if request["operation"] not in ("take_lease", "release_lease"):
            heartbeat.start()
        yield
    finally:
        done.set()
        if heartbeat.is_alive():
            heartbeat.join()
        os.close(descriptor)
