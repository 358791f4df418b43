"""What the rehearsal of cluster.yml adds to a preflight, beside `ansible-playbook --list-tasks cluster.yml`.

Also what a plan takes beside a preflight. It needs KUBESPRAY_DIR.
"""

import argparse
import functools
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.lab import collection, kubespray
from tests.lab.controller import Controller
from tests.lab.rehearsals import CONTROL_PLANE, ETCD, WORKER, kubespray_tools, write_images

ROUNDS, GOAL, GOAL_FOR_100, GOAL_MIB, GOAL_FOR_PLAN = 3, 6, 2, 500, 1.2
PREFLIGHT = "belay.k8s.preflight"
# Without the rehearsal, and with it.
CHECKS = ({"belay_checks": ["hardening.*"]}, {"belay_checks": ["hardening.*", "installer.*"]})


def measured(controller, *arguments, **extra):
    """Return the seconds of a run, and the MiB of its largest process."""
    start = time.perf_counter()
    process = controller.start(*arguments, **extra)
    output = process.stdout.read()
    _pid, status, usage = os.wait4(process.pid, 0)
    assert status == 0, output
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def median(rounds, *arguments, **extra):
    runs = [measured(*arguments, **extra) for _round in range(rounds)]
    return statistics.median(seconds for seconds, _mib in runs), max(mib for _seconds, mib in runs)


def lay_out(folder):
    checkout = kubespray.export(Path(os.environ["KUBESPRAY_DIR"]), "v2.31.0", folder / "kubespray", True)
    controller = Controller(folder, collection.install(folder / "collections"), kubespray_tools(checkout))
    controller.environment.update(PYTHONDONTWRITEBYTECODE="", ANSIBLE_ROLES_PATH=str(checkout / "roles"))
    controller.environment.update(ANSIBLE_LIBRARY=str(checkout / "library"), ANSIBLE_FORKS="9")
    return controller, checkout


def main(counts):
    added, has_failed = [], False
    with tempfile.TemporaryDirectory() as folder:
        controller, checkout = lay_out(Path(folder))
        snapshot = str(Path(folder, "snapshot.json"))
        for count in counts:
            members = {f"cp{number}": [CONTROL_PLANE, ETCD, "k8s_cluster"] for number in range(3)}
            write_images(controller, {**members, **{f"w{n}": [WORKER, "k8s_cluster"] for n in range(count - 3)}})
            timed = functools.partial(
                median, ROUNDS if count < 100 else 1, controller, belay_kubespray_dir=str(checkout)
            )
            if not added:
                listing, _mib = timed("--list-tasks", checkout / "cluster.yml")
                print(f"--list-tasks takes {listing:.1f} s")
            _seconds, mib = measured(
                controller, PREFLIGHT, belay_kubespray_dir=str(checkout), belay_save_snapshot=snapshot
            )
            without, rehearsed = (timed(PREFLIGHT, belay_from_snapshot=snapshot, **checks)[0] for checks in CHECKS)
            assert json.loads(controller.report_file.read_text())["status"] == "passed"
            added.append(rehearsed - without)
            print(f"{count:,} hosts, at most {mib:.0f} MiB")
            print(
                f"  on a snapshot it adds {added[-1]:.1f} s, or {added[-1] / added[0]:.2f} times as much as for {counts[0]}"
            )
            has_failed |= mib > GOAL_MIB or added[-1] / added[0] > GOAL_FOR_100 * max(1, count / 100)
            if count <= 100:
                without, whole, planned = (
                    timed(PREFLIGHT, **CHECKS[0])[0],
                    timed(PREFLIGHT)[0],
                    timed("belay.k8s.plan")[0],
                )
                ratio = (whole - without) / listing
                print(f"  with the hosts asked it adds {whole - without:.1f} s, or {ratio:.1f} times --list-tasks")
                print(f"  a plan takes {planned:.1f} s, or {planned / whole:.2f} times a preflight", flush=True)
                has_failed |= (len(added) == 1 and ratio > GOAL) or planned / whole > GOAL_FOR_PLAN
    return has_failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[6, 100, 1000])
    sys.exit(main(parser.parse_args().counts))
