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
NO_REHEARSAL = {"belay_checks": ["hardening.*"]}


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


def write_hosts(controller, count):
    members = {f"cp{number}": [CONTROL_PLANE, ETCD, "k8s_cluster"] for number in range(3)}
    write_images(controller, {**members, **{f"w{number}": [WORKER, "k8s_cluster"] for number in range(count - 3)}})


def on_a_snapshot(controller, checkout):
    """The workers are alike, so a snapshot of six hosts has the answers of all."""
    path, added, has_failed = controller.folder / "snapshot.json", {}, False
    write_hosts(controller, 6)
    measured(controller, PREFLIGHT, belay_kubespray_dir=str(checkout), belay_save_snapshot=str(path))
    snapshot = json.loads(path.read_text())
    answers = snapshot["cluster"]["answers"]
    for count in (6, 100, 1000):
        write_hosts(controller, count)
        answers.update({f"w{number}": answers["w1"] for number in range(3, count - 3)})
        path.write_text(json.dumps(snapshot))
        given = {"belay_from_snapshot": str(path), "belay_checks": ["installer.*"]}
        rounds = ROUNDS if count == 6 else 1
        without, _mib = median(rounds, controller, PREFLIGHT, belay_kubespray_version="2.31.0", **given)
        seconds, mib = median(rounds, controller, PREFLIGHT, belay_kubespray_dir=str(checkout), **given)
        assert "Rehearsed" in controller.report_file.read_text()
        added[count] = seconds - without
        print(
            f"{count:,} hosts on a snapshot: {added[count]:.1f} s, ratio {added[count] / added[6]:.2f}, {mib:.0f} MiB"
        )
        has_failed |= mib > GOAL_MIB or added[count] / added[6] > GOAL_FOR_100 * max(1, count / 100)
    return has_failed


def with_the_hosts_asked(controller, checkout, count):
    write_hosts(controller, count)
    timed = functools.partial(median, ROUNDS if count == 6 else 1, controller, belay_kubespray_dir=str(checkout))
    listing, without = timed("--list-tasks", checkout / "cluster.yml")[0], timed(PREFLIGHT, **NO_REHEARSAL)[0]
    whole, planned = timed(PREFLIGHT)[0], timed("belay.k8s.plan")[0]
    ratio = (whole - without) / listing
    print(f"{count} hosts that are asked: {whole - without:.1f} s, or {ratio:.1f} times --list-tasks ({listing:.1f} s)")
    print(f"  a plan takes {planned:.1f} s, or {planned / whole:.2f} times a preflight", flush=True)
    return (count == 6 and ratio > GOAL) or planned / whole > GOAL_FOR_PLAN


def main(asked):
    with tempfile.TemporaryDirectory() as folder:
        site = lay_out(Path(folder))
        return any([on_a_snapshot(*site), *(with_the_hosts_asked(*site, count) for count in asked)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--asked", nargs="*", type=int, default=[6, 100], help="numbers of hosts that are asked")
    sys.exit(main(parser.parse_args().asked))
