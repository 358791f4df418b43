"""A whole preflight of an upgrade on a large cluster, beside `kubectl get nodes,pods -A -o json`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.lab import collection
from tests.lab.cluster import Lab
from tests.lab.controller import Controller
from tests.lab.encryption import KEY_A, config, provider
from tests.lab.idle_webhook import ADMISSION, WEBHOOK

MAX_MIB, PODS_ON_A_NODE, NAMESPACES = 500, 10, 50


def fill(lab, nodes):
    def add(number):
        name, namespace = f"node-{number}", f"team-{number % NAMESPACES}"
        status = {
            "conditions": [{"type": "Ready", "status": "True", "message": "kubelet is posting ready status"}],
            "nodeInfo": {"kubeletVersion": f"v{lab.version}"},
            "images": [{"names": [f"example.com/app-{it}@sha256:{'0' * 64}"], "sizeBytes": 10**8} for it in range(10)],
        }
        lab.api.ok("POST", "/api/v1/nodes", {"metadata": {"name": name, "labels": {"zone": "a"}}, "status": status})
        for pod in range(PODS_ON_A_NODE):
            container = {"name": "app", "image": "example.com/app", "env": [{"name": "MODE", "value": "x" * 100}]}
            spec = {"nodeName": name, "containers": [container]}
            metadata = {"name": f"app-{number}-{pod}", "labels": {"app": "app"}}
            lab.api.ok("POST", f"/api/v1/namespaces/{namespace}/pods", {"metadata": metadata, "spec": spec})

    for number in range(NAMESPACES):
        lab.api.ok("POST", "/api/v1/namespaces", {"metadata": {"name": f"team-{number}"}})
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(add, range(nodes)))
    lab.api.ok("POST", ADMISSION, {"metadata": {"name": "widgets"}, "webhooks": [WEBHOOK]})


def measure(start):
    """Seconds, and the MiB of the largest process among it and its descendants."""
    began, process = time.perf_counter(), start()
    output = process.stdout.read() if process.stdout else ""
    _pid, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0 and "UNKNOWN" not in output, output
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def main(nodes):
    flags = {"disable-admission-plugins": "ServiceAccount,TaintNodesByCondition"}
    with tempfile.TemporaryDirectory() as folder, Lab(1, config(provider("secretbox", key=KEY_A)), flags=flags) as lab:
        fill(lab, nodes)
        controller = Controller(Path(folder), collection.install(Path(folder, "collections")))
        controller.write_inventory(lab.hosts, kube_encrypt_secret_data=True, belay_kubespray_version="2.30.0")
        kubectl = [lab.bin / "kubectl", f"--kubeconfig={lab.kubeconfig}", f"--cache-dir={folder}/cache"]
        theirs = measure(
            lambda: subprocess.Popen([*kubectl, "get", "nodes,pods", "-A", "-o", "json"], stdout=subprocess.DEVNULL)
        )
        ours = measure(
            lambda: controller.start("belay.k8s.preflight", belay_operation="upgrade", belay_fail_on="never")
        )
    print(f"{nodes:,} nodes and {nodes * PODS_ON_A_NODE:,} pods:")
    print(f"  preflight {ours[0]:.1f} s and {ours[1]:.0f} MiB, kubectl {theirs[0]:.1f} s and {theirs[1]:.0f} MiB")
    print(f"  ratio {ours[0] / theirs[0]:.2f}")
    return ours[0] > theirs[0] or ours[1] > MAX_MIB


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nodes", nargs="?", type=int, default=5000)
    sys.exit(main(parser.parse_args().nodes))
