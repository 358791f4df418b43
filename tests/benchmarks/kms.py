"""A rewrite to KMS v2 against one to secretbox, and the count that proves each."""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tests.benchmarks.rewrite import Bench, judged, report
from tests.lab import collection
from tests.lab import kms as lab_kms
from tests.lab.cluster import Lab
from tests.lab.controller import Controller
from tests.lab.encryption import KEY_A, config, provider

# Of the speed of a rewrite to secretbox.
GOAL = 0.8


def main(argv: Sequence[str] = ()) -> int:
    """0 if the goal is met."""
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.kms", description=__doc__)
    parser.add_argument("--count", type=int, default=10_000, help="the number of Secrets")
    parser.add_argument("--rounds", type=int, default=3, help="how often they go there and back")
    arguments = parser.parse_args(argv)
    if arguments.count < 10 or arguments.rounds < 1:
        parser.error("--count must be at least 10, and --rounds at least 1")
    count, box = arguments.count, provider("secretbox", key=KEY_A)
    with tempfile.TemporaryDirectory() as folder, Lab(encryption=config()) as lab, lab_kms.for_lab(lab) as kms:
        bench = Bench(lab, Controller(Path(folder), collection.install(Path(folder) / "collections")))
        print(f"Kubernetes {lab.version}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
        lab.hosts[0].mount("kms", kms.folder)
        # Both arms start from aesgcm, so that reading costs them the same.
        start = provider("aesgcm", key=KEY_A)
        arms = {"secretbox:key": box, f"kms:{kms.name}": kms.provider()}

        def write_with(first: dict) -> None:
            lab.configure(config(first, *(other for other in (start, *arms.values()) if other != first)))
            lab.restart()

        write_with(start)
        bench.grow_to(count)
        seconds: dict[str, list[float]] = {name: [] for name in arms}
        for number, name in enumerate([*arms] * arguments.rounds):
            if number:
                write_with(start)
                bench.rewrite()
            write_with(arms[name])
            seconds[name].append(bench.rewrite()[0])
            assert lab.stored_prefixes() == {name: count}
            report(f"rewrite to {name}", count, seconds[name][-1])
            if number < len(arms):
                proof = bench.play("encryption_config_info", {"count_stored": True}, "result.all_readable", False)
                report(f"count under {name}", count, proof[0])
    to_box, to_kms = map(statistics.median, seconds.values())
    return 0 if judged(f"{to_box / to_kms:.2f} times the speed, goal {GOAL}", to_box / to_kms >= GOAL) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
