"""Runs on a lab host. Starts a program for each case on standard input, and prints whether it stays up."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path("/opt/asked")
# By program: what it logs once it has taken its configuration, and for how many seconds it must then stay up.
STARTED = {
    "containerd": ("containerd successfully booted", 0.3),
    "etcd": ("serving client traffic", 0),
    "kube-apiserver": ("Serving securely", 1),
    "kube-controller-manager": ("Waiting for caches to sync", 1.5),
    "kube-scheduler": ("Serving securely", 0.5),
    "kubelet": ("Starting kubelet main sync loop", 1.5),
}
SILENT_SECONDS = 15


def start(case, log):
    shutil.rmtree(FOLDER / "state", ignore_errors=True)
    (FOLDER / "config").write_text(case["file"])
    argv = [shutil.which(case["program"], path=f"{FOLDER}:/usr/local/bin"), *case["arguments"]]
    with log.open("wb") as output:
        return subprocess.Popen(argv, stdout=output, stderr=output, env={**os.environ, **case["environment"]})


def refusal(case):
    """Return the end of the program's log if it ends with an error, and otherwise nothing."""
    log, (words, seconds) = FOLDER / "log", STARTED.get(case["program"], ("\0", 0))
    process, deadline = start(case, log), time.monotonic() + SILENT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.05)
        if words in log.read_text(errors="replace"):
            deadline = min(deadline, time.monotonic() + seconds)
    status = process.poll()
    process.kill()
    process.wait()
    lines = log.read_text(errors="replace").splitlines()
    # containerd stays up without the plugin that the kubelet needs.
    without_cri = [line for line in lines if "failed to load plugin io.containerd.grpc.v1.cri" in line]
    errors = (
        [line for line in lines if re.search("rror|panic|invalid", line) and "stack trace" not in line]
        or lines
        or ["?"]
    )
    return without_cri[0] if without_cri else errors[-1][-400:] if status else ""


if __name__ == "__main__":
    work = json.load(sys.stdin)
    servers = []
    try:
        for number, case in enumerate(work["servers"]):
            log = FOLDER / f"server-{number}.log"
            servers.append(start(case, log))
            while STARTED[case["program"]][0] not in log.read_text():
                assert servers[-1].poll() is None, log.read_text()
                time.sleep(0.1)
        print(json.dumps([refusal(case) for case in work["cases"]]))
    finally:
        for server in servers:
            server.kill()
