"""A model of CRI-O 1.32 to 1.34, which waits out the caller's whole deadline before it kills a sandbox's containers."""

import pytest

from plugins.module_utils._changes import restart
from plugins.module_utils._portable.errors import HostError
from plugins.module_utils._portable.host import Host

SERVER = {"listens": {"bind-address": "192.0.2.1"}}


class CriO:
    """Its API server has an open watch, and so ignores SIGTERM. Removing the sandbox takes `teardown` seconds."""

    def __init__(self, teardown, can_stop_containers=True):
        self.now, self.killed, self.ended = 0, None, None
        self._teardown, self._can_stop_containers = teardown, can_stop_containers

    def sleep(self, seconds):
        self.now += seconds

    def crictl(self, argv):
        deadline = self.now + int(argv[argv.index("--timeout") + 1].rstrip("s"))
        command, *arguments = argv[argv.index("--timeout") + 2 :]
        if command == "pods":
            return 0, b"sandbox\n" if self.ended is None or self.now < self.ended else b"", b""
        if command == "ps":
            return (0, b"container\n", b"") if self._can_stop_containers else (1, b"", b"refused")
        if command == "stop":
            self.killed = self.now = self.now + int(arguments[1])
        if command == "stopp":
            self.killed = deadline - 0.5 if self.killed is None else self.killed
            self.ended = self.killed + self._teardown
            self.now = min(self.ended, deadline)
            if self.ended > deadline:
                return 1, b"", b"context deadline exceeded"
        return 0, b"", b""

    def restart(self, tmp_path, monkeypatch):
        host = Host(self.crictl, {"root": str(tmp_path)})
        monkeypatch.setattr(host, "find_program", lambda name: name if name == "crictl" else None)
        monkeypatch.setattr(restart.time, "sleep", self.sleep)
        restart.restart_server(host, SERVER, None)
        return self.now


def test_the_server_is_gone_in_seconds(tmp_path, monkeypatch):
    assert CriO(teardown=0.2).restart(tmp_path, monkeypatch) < 5


def test_a_sandbox_that_ends_just_after_the_deadline_is_no_failure(tmp_path, monkeypatch):
    runtime = CriO(teardown=3, can_stop_containers=False)
    assert runtime.restart(tmp_path, monkeypatch) >= runtime.ended


def test_a_sandbox_that_does_not_end_is_a_failure(tmp_path, monkeypatch):
    with pytest.raises(HostError, match="context deadline exceeded"):
        CriO(teardown=1000).restart(tmp_path, monkeypatch)
