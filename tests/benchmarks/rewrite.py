"""storage_rewrite against `kubectl get | kubectl replace` or, with --large, how its time and memory grow."""

from __future__ import annotations

import argparse
import contextlib
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from tests.lab import collection
from tests.lab.cluster import Lab
from tests.lab.controller import Controller
from tests.lab.encryption import config, provider
from tests.lab.processes import descendants

SECRET_BYTES = 2048
SPEEDUP_GOAL = 3
MEMORY_GOAL_MIB = 100
# How much longer an object may take among ten times as many, for the time to count as linear.
LINEAR_WITHIN = 1.5


@contextlib.contextmanager
def peak_memory(playbook: int) -> Iterator[dict[str, float]]:
    """MiB, from the kernel's high-water marks. The worker's includes what it shares with ansible-playbook."""
    peaks, done = {"host process": 0.0, "controller worker": 0.0}, threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            for pid in descendants(playbook):
                with contextlib.suppress(OSError):
                    # In this order, a child that is still a copy of the worker never counts as the host's.
                    command = Path(f"/proc/{pid}/cmdline").read_text()
                    mark = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
                    if mark and "python" in command.partition("\0")[0]:
                        role = "controller worker" if "ansible-playbook" in command else "host process"
                        peaks[role] = max(peaks[role], int(mark[1]) / 1024)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        done.set()
        watcher.join()


class Bench:
    def __init__(self, lab: Lab, controller: Controller) -> None:
        self._lab, self._controller, self._keys, self._count = lab, controller, {}, 0
        controller.write_inventory(lab.hosts)
        self.rotate()

    def grow_to(self, count: int) -> None:
        self._lab.api.create_secrets(count - self._count, f"from-{self._count}", SECRET_BYTES)
        self._count = count

    def rotate(self) -> None:
        """A new key writes, so every Secret needs re-encrypting, on a server that has just started."""
        self._keys = {f"key{len(self._keys)}": os.urandom(32), **self._keys}
        self._lab.configure(config(provider("aescbc", **self._keys)))
        self._lab.restart()

    def expect_all_rewritten(self) -> None:
        stored = self._lab.stored_prefixes()
        assert stored == {f"aescbc:{next(iter(self._keys))}": self._count}, stored

    def kubectl(self) -> float:
        kubectl = [self._lab.bin / "kubectl", f"--kubeconfig={self._lab.kubeconfig}"]
        environment, start = self._controller.environment, time.monotonic()
        get = [*kubectl, "get", "secrets", "-A", "-o", "json"]
        with subprocess.Popen(get, stdout=subprocess.PIPE, env=environment) as source:
            replace = [*kubectl, "replace", "-f", "-"]
            subprocess.run(replace, stdin=source.stdout, stdout=subprocess.DEVNULL, env=environment, check=True)
        return time.monotonic() - start

    def play(self, module: str, options: dict, expected: str, watched: bool) -> tuple[float, dict[str, float]]:
        """The seconds of all of ansible-playbook, its start included, and the peak memory if `watched`."""
        task = {f"belay.k8s.{module}": options, "register": "result", "failed_when": f"not ({expected})"}
        playbook = self._controller.write("bench.yml", [{"hosts": "cp1", "gather_facts": False, "tasks": [task]}])
        start, process = time.monotonic(), self._controller.start(playbook)
        with peak_memory(process.pid) if watched else contextlib.nullcontext({}) as peaks:
            output = process.communicate()[0]
        assert process.returncode == 0, output
        return time.monotonic() - start, peaks

    def rewrite(self, watched: bool = False) -> tuple[float, dict[str, float]]:
        return self.play("storage_rewrite", {}, f"result.rewritten == {self._count}", watched)

    def census(self) -> tuple[float, dict[str, float]]:
        newest = f"result.stored | selectattr('name', 'eq', '{next(iter(self._keys))}') | sum(attribute='count')"
        return self.play("encryption_config_info", {"count_stored": True}, f"{newest} == {self._count}", True)


def report(what: str, count: int, seconds: float) -> None:
    print(f"{what:<32}{count:>8,} Secrets {seconds:7.1f} s {count / seconds:7.0f} a second", flush=True)


def judged(what: str, met: bool) -> bool:
    print(f"{what}: {'met' if met else 'MISSED'}", flush=True)
    return met


def side_by_side(bench: Bench, count: int) -> bool:
    bench.grow_to(count)
    seconds = []
    for name, arm in (
        ("kubectl get | kubectl replace", bench.kubectl),
        ("storage_rewrite", lambda: bench.rewrite()[0]),
    ):
        bench.rotate()
        seconds.append(arm())
        bench.expect_all_rewritten()
        report(name, count, seconds[-1])
    speedup = seconds[0] / seconds[1]
    return judged(f"{speedup:.2f} times as fast, goal {SPEEDUP_GOAL}", speedup >= SPEEDUP_GOAL)


def large(bench: Bench, count: int) -> bool:
    each, verdicts = [], []
    for size in (count // 10, count):
        bench.grow_to(size)
        bench.rotate()
        measured = {"storage_rewrite": bench.rewrite(watched=True), "encryption_config_info": bench.census()}
        each.append(measured["storage_rewrite"][0] / size)
        for name, (seconds, peaks) in measured.items():
            report(name, size, seconds)
            for role, peak in peaks.items():
                verdicts.append(judged(f"  {role} {peak:.0f} MiB, goal {MEMORY_GOAL_MIB}", 0 < peak < MEMORY_GOAL_MIB))
    growth = each[1] / each[0]
    linear = judged(f"{growth:.2f} times the time for each Secret, goal {LINEAR_WITHIN}", growth <= LINEAR_WITHIN)
    return linear and all(verdicts)


def main(argv: Sequence[str] = ()) -> int:
    """0 if every goal is met."""
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.rewrite", description=__doc__)
    parser.add_argument("--large", action="store_true", help="measure time and memory at COUNT and at a tenth of it")
    parser.add_argument("--count", type=int, help="the number of Secrets: 10,000, or 100,000 with --large")
    arguments = parser.parse_args(argv)
    if arguments.count is not None and arguments.count < 10:
        parser.error("--count must be at least 10")
    count = arguments.count or (100_000 if arguments.large else 10_000)
    with tempfile.TemporaryDirectory() as folder, Lab(encryption=config()) as lab:
        controller = Controller(Path(folder), collection.install(Path(folder) / "collections"))
        print(f"Kubernetes {lab.version}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
        return 0 if (large if arguments.large else side_by_side)(Bench(lab, controller), count) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
