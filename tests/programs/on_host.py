"""Runs on a lab host. Starts a program for each line of standard input, and prints a line on whether it stays up."""

import http.client
import json
import os
import re
import shutil
import ssl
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
    """Return the end of the program's log if it ends with an error, and otherwise nothing.

    A case may have a `goal`: words after which the program has no more to say against its configuration.
    """
    log, (words, seconds) = FOLDER / "log", STARTED.get(case["program"], ("\0", 0))
    words, seconds = (case["goal"], 0) if case["goal"] else (words, seconds)
    process, deadline = start(case, log), time.monotonic() + SILENT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.03)
        if words in log.read_text(errors="replace"):
            deadline = min(deadline, time.monotonic() + seconds)
    status = process.poll()
    process.kill()
    process.wait()
    text = log.read_text(errors="replace")
    # A program may print its whole help after a complaint.
    lines = re.sub(r"(?ms)^Usage:.*?(?=^[Ee]rror|\Z)", "", text).splitlines()
    # containerd stays up without the plugin that the kubelet needs.
    without_cri = [line for line in lines if "failed to load plugin io.containerd.grpc.v1.cri" in line]
    errors = (
        [line for line in lines if re.search("rror|panic|invalid|command failed", line) and "stack trace" not in line]
        or [line for line in lines if "stack trace" not in line]
        or ["?"]
    )
    has_failed = status and not (case["goal"] and words in text)
    return without_cri[0] if without_cri else errors[-1][-1000:] if has_failed else ""


def dry_run(case):
    """Return what this host's API server has against an object. It needs a moment to make its namespaces."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    headers, deadline = {"Authorization": "Bearer lab", "Content-Type": "application/json"}, time.monotonic() + 60
    while True:
        connection = http.client.HTTPSConnection("127.0.0.1", 16443, context=context)
        connection.request("POST", case["path"] + "?dryRun=All", case["file"], headers)
        response = connection.getresponse()
        reply = json.load(response)
        if response.status in (201, 422):
            return reply["message"] if response.status == 422 else ""
        assert time.monotonic() < deadline, reply
        time.sleep(0.5)


def serve(case, log):
    server = start(case, log)
    while STARTED[case["program"]][0] not in log.read_text():
        assert server.poll() is None, log.read_text()
        time.sleep(0.1)
    return server


if __name__ == "__main__":
    servers = []
    try:
        for line in sys.stdin:
            case = json.loads(line)
            if case.get("is_server"):
                servers.append(serve(case, FOLDER / f"server-{len(servers)}.log"))
            answer = "" if case.get("is_server") else dry_run(case) if "path" in case else refusal(case)
            print(json.dumps(answer), flush=True)
    finally:
        for server in servers:
            server.kill()
