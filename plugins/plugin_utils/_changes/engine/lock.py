"""Only one change at a time: a lease on every host, and a way for this controller to know its own dead runs."""

from __future__ import annotations

import contextlib
import fcntl
import getpass
import os
import re
import secrets
import socket
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ....module_utils._portable.paths import LEASE
from ..._base.errors import Refusal
from ..._transport.fleet import Change, Fleet

RELEASE_SECONDS = 20


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under an id that has no name.
        return f"user {os.getuid()}"


class Lock:
    """For its messages, `kind` names the change, and `variable` is the one that sets the lease's length."""

    def __init__(self, seconds: float, kind: str, variable: str) -> None:
        if seconds < 5:
            raise Refusal(f"{variable} is {seconds:g}, but must be at least 5 seconds.")
        self._kind, self._variable = kind, variable
        self.claim = {"run": secrets.token_hex(8), "by": f"{_user()} on {socket.gethostname()}", "seconds": seconds}
        # A run holds its file here locked for as long as it lives.
        self._folder = Path(os.environ.get("ANSIBLE_HOME") or "~/.ansible", "belay").expanduser()
        self._own_file, self._seconds = self._folder / str(self.claim["run"]), seconds

    def _has_died_here(self, run: str) -> bool:
        try:
            with open(self._folder / re.sub(r"\W", "", run), encoding="utf-8") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError:
            return False
        return True

    def refuse_if_held(self, leases: Mapping[str, Mapping[str, Any] | None]) -> None:
        held = {
            host: lease
            for host, lease in leases.items()
            if lease and lease["remaining"] > 0 and not self._has_died_here(lease["run"])
        }
        if not held:
            return
        lease = max(held.values(), key=lambda lease: lease["remaining"])
        message = (
            f"Another {self._kind} is running, started by {lease['by']}. If that was killed, run this again on its "
            f"controller, or here in {lease['remaining'] + 1:.0f} s, when its lease has run out."
        )
        if too_long := [host for host in held if held[host]["remaining"] > self._seconds]:
            message += (
                f" That is more than {self._variable}, so a clock may have been set back. If you are sure that "
                f"no {self._kind} is running, remove {LEASE} on {', '.join(too_long)}."
            )
        raise Refusal(message)

    @contextlib.contextmanager
    def _marked_as_alive(self) -> Iterator[None]:
        """Hold this run's file locked. Without it, a killed run is resumed once its lease has run out."""
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):  # The home folder may be read-only or full.
                self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                fcntl.flock(stack.enter_context(open(self._own_file, "w", encoding="utf-8")), fcntl.LOCK_EX)
            yield

    @contextlib.contextmanager
    def held(self, fleet: Fleet, leases: Mapping[str, Mapping[str, Any] | None], timeout: float) -> Iterator[None]:
        taken = []
        with self._marked_as_alive():
            try:
                # In one order, so that of two runs that start together one gets every lease.
                for host, lease in sorted(leases.items()):
                    dead_run = lease["run"] if lease and self._has_died_here(lease["run"]) else None
                    fleet.call(host, Change("take_lease", dead_run=dead_run), timeout)
                    taken.append(host)
                fleet.holds_lease = True
                yield
            finally:
                fleet.holds_lease = False
                replies = fleet.ask({host: [Change("release_lease")] for host in taken}, min(timeout, RELEASE_SECONDS))
                if all(reply is None for (reply,) in replies.values()):
                    with contextlib.suppress(OSError):
                        self._own_file.unlink()
