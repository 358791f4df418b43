"""The workers' part of a rotation, in one batch and one at a time. Each kubelet takes five seconds to come back."""

import sys
import tempfile
import time
from pathlib import Path

from tests.lab import binaries, collection
from tests.lab.controller import Controller
from tests.lab.credentials import PkiLab
from tests.lab.layouts import CURRENT, PKI, Root, kubeconfig, node_pair

WORKERS, RESTART_SECONDS, GOAL = 10, 5, 2


def add_worker(lab, name):
    root, authority = Root(name, lab.folder / name, ""), lab.authority.certificate_pem
    root.write(f"{PKI}/ca.crt", authority)
    root.write(CURRENT, node_pair(name, lab.authority).pem)
    root.write("/etc/kubernetes/kubelet.conf", kubeconfig(f"https://{lab.first.address}:6443", authority, CURRENT))
    return {
        "ansible_connection": "local",
        "ansible_python_interpreter": binaries.host_python(),
        "belay_root": str(root.folder),
        "belay_kubelet_restart_command": f"sleep {RESTART_SECONDS}",
    }


def seconds_for_workers(controller, batch_size):
    with PkiLab() as lab:
        workers = {f"w{number}": add_worker(lab, f"w{number}") for number in range(WORKERS)}
        groups = {"control_plane": {"hosts": lab.host_variables()}, "workers": {"hosts": workers}}
        controller.write(controller.inventory, {"all": {"children": groups}})
        arguments = ["belay.k8s.rotate_credentials", f"--forks={WORKERS}"]
        process = controller.start(*arguments, belay_rotate=["cluster_ca"], belay_batch_size=batch_size)
        lines = [(line, time.perf_counter()) for line in process.stdout]
        assert process.wait() == 0, "".join(line for line, _time in lines)
    return sum(end - start for (line, start), (_next, end) in zip(lines, lines[1:]) if ": w" in line)


def main():
    with tempfile.TemporaryDirectory() as folder:
        controller = Controller(Path(folder), collection.install(Path(folder, "collections")))
        together, alone = (seconds_for_workers(controller, size) for size in (WORKERS, 1))
    print(f"prepare of the cluster CA, on {WORKERS} workers whose kubelets take {RESTART_SECONDS} s to restart:")
    print(f"  in one batch {together:.0f} s, one at a time {alone:.0f} s, ratio {alone / together:.1f}, goal {GOAL}")
    return alone / together < GOAL


if __name__ == "__main__":
    sys.exit(main())
