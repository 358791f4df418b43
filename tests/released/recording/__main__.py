"""Record the samples of a release: `python -m tests.released.recording COMMIT [PART ...]`, as root."""

import argparse
import ctypes
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.lab import binaries, collection
from tests.released.samples import SAMPLES

from . import changes, names, snapshots
from .release import Release

CLONE_NEWUTS, CLONE_NEWNET = 0x04000000, 0x40000000
PARTS = {
    "kubespray": snapshots.record_kubespray,
    "first-install": snapshots.record_first_install,
    "kubeadm": snapshots.record_kubeadm,
    "openshift": snapshots.record_openshift,
    "migration": changes.record_migrations,
    "window": changes.record_window,
    "repair": changes.record_repair,
    "names": names.record_public_names,
    "reports": snapshots.record_missing_reports,
}


def install(commit: str, folder: Path) -> Path:
    """Unpack the commit as a collection, and return the value for ANSIBLE_COLLECTIONS_PATH."""
    target = folder / "ansible_collections/belay/k8s"
    target.mkdir(parents=True)
    archive = subprocess.check_output(["git", "archive", commit], cwd=collection.CHECKOUT)
    subprocess.run(["tar", "-x", "-C", target], input=archive, check=True)
    return folder


def leave_this_machine() -> None:
    """Take a host name and a network of our own, so that the samples name nothing real and nothing real is reached."""
    binaries.kubernetes(), binaries.kubernetes(binaries.OLDEST_KUBERNETES), binaries.etcd(), binaries.old_etcd()
    binaries.python("2.7"), binaries.ansible_core(binaries.DEFAULT_CORE), binaries.ansible_core("2.16")
    if ctypes.CDLL(None).unshare(CLONE_NEWUTS | CLONE_NEWNET):
        raise SystemExit("Recording needs root, for namespaces of its own.")
    socket.sethostname("lab")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("parts", nargs="*", choices=list(PARTS), help="by default all")
    arguments = parser.parse_args()
    leave_this_machine()
    with tempfile.TemporaryDirectory(prefix="belay-recording-") as scratch:
        collections = install(arguments.commit, Path(scratch, "collections"))
        release = Release(SAMPLES / arguments.commit, collections, Path(scratch))
        for part in arguments.parts or PARTS:
            PARTS[part](release)


main()
