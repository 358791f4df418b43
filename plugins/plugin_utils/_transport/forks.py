"""Runs jobs side by side in forked processes, each with a deadline that also ends the programs it started."""

from __future__ import annotations

import contextlib
import gc
import json
import os
import selectors
import signal
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Died:
    """Stands for the result of a job whose process ended without giving one."""

    # Such as "was ended by signal 9".
    how: str


class _Job:
    def __init__(self, name: str, work: Callable[[], Any], timeout: float, inherited: list[int]) -> None:
        self.name, self.deadline, self.output = name, time.monotonic() + timeout, bytearray()
        self.results, results_writer = os.pipe()
        lifeline_reader, self.lifeline = os.pipe()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # Ansible's worker has idle threads.
            self.pid = os.fork()
        if self.pid == 0:
            try:
                os.setsid()
                for descriptor in (self.results, self.lifeline, *inherited):
                    os.close(descriptor)
                threading.Thread(target=self._die_with_parent, args=(lifeline_reader,), daemon=True).start()
                # The pipe closes only as the process ends, so that its status is settled by then.
                with os.fdopen(results_writer, "wb", closefd=False) as results:
                    results.write(json.dumps(work()).encode())
                os._exit(0)
            finally:
                os._exit(1)
        os.close(results_writer)
        os.close(lifeline_reader)

    @staticmethod
    def _die_with_parent(lifeline: int) -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    def end(self) -> int:
        os.close(self.lifeline)
        os.close(self.results)
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])

    def result(self) -> Any:
        """End a job that has closed its pipe, and return what it wrote there."""
        try:
            result = json.loads(self.output)
        except ValueError:
            # Its process cannot end the programs that it started.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            status = self.end()
            return Died(f"was ended by signal {-status}" if status < 0 else f"ended with status {status}")
        self.end()
        return result


def run_forked(
    jobs: Mapping[str, Callable[[], Any]],
    width: int,
    timeout: float,
    keep_going: Callable[[], None],
    report: Callable[[list[str]], None] = lambda names: None,
) -> dict[str, Any]:
    """Return what each job returned, through JSON, or Died. A job that ran out of time is left out.

    `keep_going` is called several times a second, and raises to end them all. `report` is told as often which jobs
    have not ended, the oldest first.
    """
    gc.freeze()  # Or each job's garbage collector would touch, and so copy, all of this process's memory.
    waiting, running, results = list(jobs), list[_Job](), {}
    with selectors.DefaultSelector() as selector:
        try:
            while waiting or running:
                keep_going()
                report([*(job.name for job in running), *waiting])
                while waiting and len(running) < width:
                    name = waiting.pop(0)
                    job = _Job(name, jobs[name], timeout, [other.lifeline for other in running])
                    running.append(job)
                    selector.register(job.results, selectors.EVENT_READ, job)
                ended = []
                for key, _events in selector.select(0.2):
                    chunk = os.read(key.fd, 1 << 20)
                    key.data.output += chunk
                    if not chunk:
                        ended.append(key.data)
                for job in [job for job in running if job in ended or time.monotonic() > job.deadline]:
                    selector.unregister(job.results)
                    running.remove(job)
                    if job in ended:
                        results[job.name] = job.result()
                    else:
                        job.end()
        finally:
            for job in running:
                job.end()
            report([])
            gc.unfreeze()
    return results
