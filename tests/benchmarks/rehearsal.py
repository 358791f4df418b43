"""What the rehearsal of cluster.yml adds to a preflight, beside `ansible-playbook --list-tasks cluster.yml`.

Also what a plan takes beside a preflight. It needs KUBESPRAY_DIR.
"""

import argparse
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


def main(counts):
    added, peak, plan_ratios = {}, 0, [0.0]
    with tempfile.TemporaryDirectory() as folder:
        checkout = kubespray.export(Path(os.environ["KUBESPRAY_DIR"]), "v2.31.0", Path(folder, "kubespray"), True)
        collections = collection.install(Path(folder, "collections"))
        controller = Controller(Path(folder), collections, kubespray_tools(checkout))
        controller.environment.update(PYTHONDONTWRITEBYTECODE="", ANSIBLE_ROLES_PATH=str(checkout / "roles"))
        controller.environment.update(ANSIBLE_LIBRARY=str(checkout / "library"), ANSIBLE_FORKS="9")
        others = {"belay_kubespray_dir": str(checkout), "belay_checks": ["hardening.*"]}
        rehearsing = {**others, "belay_checks": ["hardening.*", "installer.*"]}
        for count in counts:
            members = {f"cp{number}": [CONTROL_PLANE, ETCD, "k8s_cluster"] for number in range(3)}
            write_images(controller, {**members, **{f"w{n}": [WORKER, "k8s_cluster"] for n in range(count - 3)}})
            rounds = ROUNDS if count < 100 else 1
            listing, _mib = median(ROUNDS, controller, "--list-tasks", checkout / "cluster.yml")
            without, _mib = median(rounds, controller, "belay.k8s.preflight", **others)
            seconds, mib = median(rounds, controller, "belay.k8s.preflight", **rehearsing)
            assert json.loads(controller.report_file.read_text())["status"] == "passed"
            added[count], peak = (seconds - without, listing), max(peak, mib)
            print(
                f"{count:,} hosts: the rehearsal adds {seconds - without:.1f} s to {without:.1f} s, which is "
                f"{(seconds - without) / listing:.1f} times --list-tasks ({listing:.1f} s); {mib:.0f} MiB",
                flush=True,
            )
            if count <= 100:
                whole, planned = (
                    median(rounds, controller, f"belay.k8s.{playbook}", belay_kubespray_dir=str(checkout))[0]
                    for playbook in ("preflight", "plan")
                )
                plan_ratios.append(planned / whole)
                print(f"  a plan takes {planned:.1f} s and a preflight {whole:.1f} s, ratio {planned / whole:.2f}")
    (few, listing), *more = added.values()
    grows = bool(more) and more[0][0] / few > GOAL_FOR_100
    return few / listing > GOAL or peak > GOAL_MIB or grows or max(plan_ratios) > GOAL_FOR_PLAN


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[6, 100, 1000])
    sys.exit(main(parser.parse_args().counts))
