"""The memory of our own processes while a database of 1 GiB is backed up, fetched and restored."""

from __future__ import annotations

import argparse
import base64
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from plugins.module_utils._portable.etcd import grpc_client
from tests.benchmarks.rewrite import MEMORY_GOAL_MIB, peak_memory
from tests.lab import collection
from tests.lab.controller import Controller
from tests.lab.encryption import KEY_A, config, provider
from tests.lab.recovery import BACKUPS, RecoveryLab
from tests.lab.serving import host_at

VALUE_BYTES = 60_000
# Of each value. The rest compresses well, as objects and free pages do. Chunks have their full size all the same.
RANDOM_SHARE = 0.1


def fill(lab: RecoveryLab, mib: int) -> int:
    """Write past the API server, whose cache would cost more than all that is measured."""
    files = {"ca": "etcd-ca.crt", "certificate": "etcd.crt", "key": "etcd.key"}
    client, chance = grpc_client(host_at(lab.folder), files, lab.etcd_url), random.Random(0)
    while (size := client.status().size) < mib << 20:
        for _value in range(200):
            key = b"/registry/example.com/fillers/" + base64.b16encode(chance.randbytes(8))
            value = chance.randbytes(int(VALUE_BYTES * RANDOM_SHARE)).ljust(VALUE_BYTES)
            client._call("KV/Put", {1: key, 2: value}, 60)
    return size >> 20


def measure(controller: Controller, title: str, *arguments: str | Path, **variables: object) -> bool:
    started, process = time.monotonic(), controller.start(*arguments, **variables)
    with peak_memory(process.pid) as peaks:
        output = process.communicate()[0]
    assert process.returncode == 0, output
    print(
        f"{title}: {time.monotonic() - started:.0f} s;", ", ".join(f"{who} {mib:.0f} MiB" for who, mib in peaks.items())
    )
    return all(0 < mib < MEMORY_GOAL_MIB for mib in peaks.values())


def main(mib: int) -> bool:
    with tempfile.TemporaryDirectory() as folder, RecoveryLab(1, config(provider("aescbc", key=KEY_A))) as lab:
        controller = Controller(Path(folder), collection.install(Path(folder, "collections")))
        controller.write("ansible.cfg", "[defaults]\ninternal_poll_interval = 0.02\n")
        groups = {"control_plane": {"hosts": {"cp1": lab.variables_of("cp1")}}}
        controller.write(controller.inventory, {"all": {"children": groups}})
        controller.variables["belay_checks"] = ["upgrade.etcd_health"]
        lab.store("one")
        before, vault = (
            lab.secrets(),
            ("--vault-password-file", controller.write("password", "only for this benchmark")),
        )
        print(f"The database has {fill(lab, mib)} MiB.")
        met = measure(
            controller, "Backup, proved and fetched", "belay.k8s.backup", *vault, belay_backup_fetch_dir="out"
        )
        shutil.rmtree(lab.folder / "cp1" / BACKUPS)
        lab.store("later")
        (fetched,) = Path(folder, "out").iterdir()
        options = {"belay_restore_from": str(fetched), "belay_restore_confirm": True}
        met = measure(controller, "Restore from the fetched copy", "belay.k8s.restore", *vault, **options) and met
        assert lab.secrets() == before
    print(f"The goal is under {MEMORY_GOAL_MIB} MiB for each: {'met' if met else 'NOT met'}.")
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=1024, help="the size of the database")
    sys.exit(0 if main(parser.parse_args().mib) else 1)
