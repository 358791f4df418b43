"""What the lab needs of this machine."""

from __future__ import annotations

import os
import platform
import shutil
from pathlib import Path

from tests.hostlab import cgroups
from tests.hostlab.process import LabError, run, say
from tests.lab.debian import KEYRING

PACKAGE_OF_PROGRAM = {
    "ip": "iproute2",
    "mmdebstrap": "mmdebstrap",
    "mount": "mount",
    "nsenter": "util-linux",
    "pivot_root": "util-linux",
    "ssh": "openssh-client",
    "ssh-keygen": "openssh-client",
    "unshare": "util-linux",
}


def obstacles() -> list[str]:
    """What this machine lacks and the lab cannot install, each completing the sentence "The host lab needs"."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return ["Linux on x86_64"]
    found = []
    if os.geteuid() != 0:
        found.append("root, to make namespaces and cgroups")
    elif run("unshare", "--net", "--mount", "--cgroup", "true", check=False).returncode:
        found.append("the right to make namespaces (in a container, it must be privileged)")
    if not shutil.which("apt-get"):
        found.append("Debian 12 or later, as it builds its hosts with apt")
    if missing := cgroups.missing_controllers():
        found.append(
            f"cgroup v1 hierarchies for {', '.join(missing)}; "
            "cgroup v2 alone is not supported (boot with systemd.unified_cgroup_hierarchy=0)"
        )
    if "overlay" not in Path("/proc/filesystems").read_text().split():
        found.append("the overlay file system (modprobe overlay)")
    return found


def ensure() -> None:
    if found := obstacles():
        raise LabError("The host lab cannot run here. It needs:\n" + "\n".join(f"  - {need}" for need in found))
    packages = {package for program, package in PACKAGE_OF_PROGRAM.items() if not shutil.which(program)}
    if not Path(KEYRING).exists():
        packages.add("debian-archive-keyring")
    if packages:
        say(f"installing {', '.join(sorted(packages))}")
        run("apt-get", "update")
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        run("apt-get", "install", "--yes", "--no-install-recommends", *packages, env=environment)
