"""Says what a guard is waiting for, once it has taken longer than people expect."""

from __future__ import annotations

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from .._base.text import listed, printable

# Seconds between two lines. The last is repeated, and the first spares a quick run any line at all.
PAUSES = (10.0, 20.0, 30.0)


class Progress:
    def __init__(self) -> None:
        self.step = "starting"
        self._hosts: tuple[Sequence[str], int] = (), 0

    def waiting_for(self, hosts: Sequence[str], asked: int) -> None:
        self._hosts = tuple(hosts), asked

    def line(self, seconds: float) -> str:
        hosts, asked = self._hosts
        waiting = f"; {asked - len(hosts)} of {asked} hosts are done, waiting for {listed(hosts)}" if hosts else ""
        return printable(f"  After {seconds:.0f} s: {self.step}{waiting}")

    @contextlib.contextmanager
    def shown(self, show: Callable[[str], None], pauses: Sequence[float] = PAUSES) -> Iterator[None]:
        """Show a line now and then. A thread does it, since the work is stuck on a host exactly when that matters."""
        start, done = time.monotonic(), threading.Event()

        def tell(waits: Iterable[float]) -> None:
            for pause in waits:
                if done.wait(pause):
                    return
                show(self.line(time.monotonic() - start))

        thread = threading.Thread(
            target=tell, args=[itertools.chain(pauses, itertools.repeat(pauses[-1]))], daemon=True
        )
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
