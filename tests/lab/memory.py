"""How much anonymous memory a server gains while something runs."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable
from pathlib import Path

from . import kubelet


def gained_mib(pid_file: Path, work: Callable[[], object]) -> float:
    status, done = Path(f"/proc/{kubelet.running(pid_file)}/status"), threading.Event()

    def now() -> float:
        return int(re.search(r"RssAnon:\s*(\d+)", status.read_text())[1]) / 1024

    def watch() -> None:
        while not done.wait(0.01):
            seen.append(now())

    seen, watcher = [now()], threading.Thread(target=watch)
    watcher.start()
    try:
        work()
    finally:
        done.set()
        watcher.join()
    return max(seen) - seen[0]
