"""Runs a Molecule scenario with all that it needs, in a lab or on the user's own machines."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.hostlab import kubespray
from tests.hostlab.build import software
from tests.hostlab.build.cache import HOME
from tests.hostlab.claim import claim
from tests.hostlab.lab import Lab, build
from tests.hostlab.process import say
from tests.lab import collection

NAMES = ["upgrade", "rotation", "kubespray", "year"]
STEPS = ["create", "prepare", "converge", "idempotence", "verify", "destroy"]


@dataclass(frozen=True)
class Scenario:
    name: str
    # Leaves out the collection's playbooks, to tell a fault of the lab from one of the collection.
    baseline: bool = False
    # The stages of the year with which it begins and ends.
    first_stage: str = ""
    last_stage: str = ""

    def run_in_lab(self, lab: Lab, steps: Sequence[str]) -> int:
        """Run the given steps and leave the lab up, or with no steps run them all and remove it."""
        settings = self._settings(lab.inventory, lab.folder)
        with _lab_for(lab, steps):
            lab.install_collection()
            return self._molecule(lab.inside(), {**lab.environment(), **settings}, steps)

    def run_on_machines(self, inventory: Path, steps: Sequence[str]) -> int:
        folder = HOME / "machines" / self.name
        environment = {name: value for name, value in os.environ.items() if name != "HOSTLAB_NAME"}
        environment.update(self._settings(inventory.resolve(), folder))
        environment["PATH"] = f"{collection.TOOLS}{os.pathsep}{os.environ['PATH']}"
        environment["ANSIBLE_COLLECTIONS_PATH"] = str(collection.install(folder / "collections"))
        return self._molecule([], environment, steps)

    def _settings(self, inventory: Path, folder: Path) -> dict[str, str]:
        settings = {
            # Kubespray keeps keys beside the inventory. In an inventory folder, Ansible would take them for hosts.
            "ANSIBLE_INVENTORY_IGNORE_REGEX": "^artifacts$,^credentials$",
            "MOLECULE_EPHEMERAL_DIRECTORY": str(folder / "molecule"),
            "SCENARIO_CONVERGE": "baseline.yml" if self.baseline else "converge.yml",
            "SCENARIO_FOLDER": str(folder),
            "SCENARIO_FROM": self.first_stage,
            "SCENARIO_INVENTORY": str(inventory),
            "SCENARIO_PYTHON": sys.executable,
            "SCENARIO_UNTIL": self.last_stage,
        }
        if not sys.stdout.isatty():
            settings["NO_COLOR"] = "1"
        if self.name in ("kubespray", "year"):
            settings["KUBESPRAY_DIR"] = str(kubespray.checkout())
            settings["KUBESPRAY_VIRTUALENV"] = str(kubespray.virtualenv())
        else:
            settings["SCENARIO_KUBERNETES"] = json.dumps(software.kubernetes(), default=str)
        return settings

    def _molecule(self, prefix: list[str], environment: dict[str, str], steps: Sequence[str]) -> int:
        for step in steps or ["test"]:
            started = time.monotonic()
            command = [*prefix, str(collection.TOOLS / "molecule"), step, "--scenario-name", self.name]
            status = subprocess.call(command, cwd=collection.CHECKOUT, env=environment, stdin=subprocess.DEVNULL)
            say(f"{self.name}: {step} {'failed' if status else 'passed'} in {time.monotonic() - started:.0f} s")
            if status:
                return status
        return 0


@contextlib.contextmanager
def _lab_for(lab: Lab, steps: Sequence[str]) -> Iterator[None]:
    if not steps:
        with lab.temporary():
            yield
        return
    build()
    with claim(lab.name):
        if "create" in steps:
            lab.start()
        try:
            yield
        finally:
            if "destroy" in steps:
                lab.down()
