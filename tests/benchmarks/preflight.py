"""A whole preflight of three control-plane hosts, beside one `ping` task on the same hosts."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.lab import collection
from tests.lab.cluster import Lab
from tests.lab.controller import Controller
from tests.lab.encryption import KEY_A, config, provider

ROUNDS, SECRETS, GOAL_SECONDS = 5, 1000, 10


def main():
    with tempfile.TemporaryDirectory() as folder, Lab(3, config(provider("secretbox", key=KEY_A))) as lab:
        lab.api.create_secrets(SECRETS, size=2048)
        controller = Controller(Path(folder), collection.install(Path(folder, "collections")))
        controller.write_inventory(lab.hosts, kube_encrypt_secret_data=True, belay_kubespray_version="2.30.0")
        play = {"hosts": "kube_control_plane", "gather_facts": False, "tasks": [{"ansible.builtin.ping": {}}]}
        seconds = {"belay.k8s.preflight": [], controller.write("ping.yml", [play]).name: []}
        for _round in range(ROUNDS):
            for playbook, times in seconds.items():
                start = time.perf_counter()
                controller.play(playbook).succeeded()
                times.append(time.perf_counter() - start)
    preflight, ping = map(statistics.median, seconds.values())
    print(f"Three control-plane hosts, {SECRETS:,} Secrets, median of {ROUNDS}:")
    print(f"  preflight {preflight:.1f} s, one ping task {ping:.1f} s, ratio {preflight / ping:.1f}")
    return preflight >= GOAL_SECONDS


if __name__ == "__main__":
    sys.exit(main())
