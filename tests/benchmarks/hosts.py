"""A whole preflight of many hosts, beside one `ping` task on the same hosts."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from tests.lab import binaries, collection, layouts
from tests.lab.cluster import Lab
from tests.lab.controller import Controller
from tests.lab.encryption import KEY_A, config, provider

GOAL = 1.4


def worker(lab, number):
    """With the files of a node that has joined."""
    root = layouts.Root(f"w{number}", lab.folder / f"workers/w{number}", "")
    bundle, server = lab.authority.certificate_pem, f"https://{lab.hosts[0].address}:6443"
    root.write("/etc/kubernetes/ssl/ca.crt", bundle)
    root.write(layouts.CURRENT, layouts.node_pair(root.name, lab.authority).pem)
    root.write("/etc/kubernetes/kubelet.conf", layouts.kubeconfig(server, bundle, layouts.CURRENT))
    root.write("/etc/kubernetes/kubelet-config.yaml", {"authentication": {"x509": {"clientCAFile": "ssl/ca.crt"}}})
    return {
        "ansible_connection": "local",
        "ansible_python_interpreter": binaries.host_python(),
        "belay_root": str(root.folder),
    }


def seconds(controller, *playbooks):
    start = time.perf_counter()
    run = controller.play(*playbooks, "--forks=9").succeeded()
    assert run.report is None or run.report["status"] == "passed", run.output
    return time.perf_counter() - start


def main(counts):
    ratios = []
    with tempfile.TemporaryDirectory() as folder, Lab(3, config(provider("secretbox", key=KEY_A))) as lab:
        controller = Controller(Path(folder), collection.install(Path(folder, "collections")))
        play = {"hosts": "all", "gather_facts": False, "tasks": [{"ansible.builtin.ping": {}}]}
        ping = controller.write("ping.yml", [play])
        for count in counts:
            groups = {
                "kube_control_plane": {"hosts": {host.name: host.variables() for host in lab.hosts}},
                "kube_node": {"hosts": {f"w{number}": worker(lab, number) for number in range(count - 3)}},
            }
            variables = {"kube_encrypt_secret_data": True, "belay_kubespray_version": "2.30.0"}
            controller.write(controller.inventory, {"all": {"children": groups, "vars": variables}})
            theirs, ours = seconds(controller, ping), seconds(controller, "belay.k8s.preflight")
            ratios.append(ours / theirs)
            print(
                f"{count:,} hosts: preflight {ours:.1f} s, one ping task {theirs:.1f} s, ratio {ratios[-1]:.2f}",
                flush=True,
            )
    return ratios[0] > GOAL or ratios[-1] > ratios[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[100, 1000])
    sys.exit(main(parser.parse_args().counts))
