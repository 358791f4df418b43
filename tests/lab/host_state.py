"""Runs on a host, and prints its files and the process of each program, to be compared with a plan."""

import hashlib
import json
import os
import subprocess

FOLDERS = ("/etc", "/opt/cni", "/root/.kube", "/usr/local")
PROGRAMS = ("containerd", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet")


def content(path):
    with open(path, "rb") as file:
        data = file.read()
    return data.decode("latin-1") if len(data) < 100_000 else hashlib.sha256(data).hexdigest()


def process(program):
    return subprocess.run(["pgrep", "-of", f"^(/\\S*/)?{program}( |$)"], capture_output=True, text=True).stdout.strip()


if __name__ == "__main__":
    paths = (
        os.path.join(parent, name) for top in FOLDERS for parent, _folders, names in os.walk(top) for name in names
    )
    files = {path: content(path) for path in paths if os.path.isfile(path) and not os.path.islink(path)}
    print(json.dumps({"files": files, "processes": {program: process(program) for program in PROGRAMS}}))
