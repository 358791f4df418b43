"""The host lab itself."""

import subprocess
import sys

from tests.hostlab import cgroups
from tests.hostlab.lab import Lab
from tests.lab import collection

CRASHING = """
import os, signal
from tests.hostlab.lab import Lab
with Lab("crashed").temporary() as lab:
    lab.add_hosts({"h1": ["kube_node"]}, runtime=False)
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_the_next_lab_removes_a_crashed_one_and_leaves_a_busy_one():
    with Lab("busy").temporary() as busy:
        assert subprocess.run([sys.executable, "-c", CRASHING], cwd=collection.CHECKOUT).returncode == -9
        crashed = Lab("crashed")
        groups = cgroups.folders_for(crashed.network.namespace("h1"))
        assert crashed.run("h1", "echo alive").stdout == "alive\n" and all(group.exists() for group in groups)
        with Lab("next").temporary():
            # The kernel removes no cgroup that still has a process.
            assert not any(it.exists() for it in [crashed.network, crashed.folder, *groups])
            assert busy.network.exists()
