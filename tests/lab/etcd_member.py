"""Runs a host's etcd from its files, as systemd or the kubelet would. Give it start or stop, ROOT and PROGRAM."""

from __future__ import annotations

import sys
from pathlib import Path

import yaml

from . import kubelet


def start(root: Path, program: str) -> None:
    manifest = root / f"etc/kubernetes/manifests/{program}.yaml"
    if manifest.exists():
        flags = yaml.safe_load(manifest.read_bytes())["spec"]["containers"][0]["command"][1:]
        settings = dict(flag[2:].split("=", 1) for flag in flags)
    else:
        lines = (root / f"etc/{program}.env").read_text().splitlines()
        settings = {name[5:].lower().replace("_", "-"): value for name, value in (one.split("=", 1) for one in lines)}
    flags = [f"--{name}={root if value.startswith('/') else ''}{value}" for name, value in settings.items()]
    stop(root, program)
    kubelet.spawn(root / f"{program}.pid", [str(root / "usr/local/bin/etcd"), *flags])


def stop(root: Path, program: str) -> None:
    kubelet.kill(root / f"{program}.pid")


if __name__ == "__main__":
    {"start": start, "stop": stop}[sys.argv[1]](Path(sys.argv[2]), sys.argv[3])
