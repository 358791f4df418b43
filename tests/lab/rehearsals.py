"""Inventories of images, for rehearsing a checkout that is real or made up."""

from __future__ import annotations

import json
import re
from pathlib import Path

from . import binaries
from .controller import Controller

HELPERS = Path(__file__).parent
SYSTEMS = {
    "ubuntu": 'ID=ubuntu\nVERSION_ID="{version}.04"\nVERSION_CODENAME={codename}\n',
    "debian": 'ID=debian\nVERSION_ID="{version}"\nVERSION_CODENAME={codename}\n',
    "almalinux": 'ID="almalinux"\nVERSION_ID="{version}.4"\n',
    "rockylinux": 'ID="rocky"\nVERSION_ID="{version}.4"\n',
    "centos": 'ID="centos"\nVERSION_ID="{version}"\n',
    "fedora": "ID=fedora\nVERSION_ID={version}\nVARIANT_ID=cloud\n",
    "amazon": 'ID="amzn"\nVERSION_ID="{version}"\n',
    "flatcar": "ID=flatcar\nVERSION_ID={version}.2.1\n",
    "openeuler": 'ID="openEuler"\nVERSION_ID="{version}.03"\n',
    "opensuse": 'ID="opensuse-leap"\nVERSION_ID="15.6"\n',
}
CODENAMES = {10: "buster", 11: "bullseye", 12: "bookworm", 13: "trixie", 20: "focal", 22: "jammy", 24: "noble"}
CONTROL_PLANE, ETCD, WORKER = "kube_control_plane", "etcd", "kube_node"
SMALL = {"cp1": [CONTROL_PLANE, ETCD], "w1": [WORKER]}


def os_release(image: str) -> str:
    """Return /etc/os-release for the name of an image, such as ubuntu-2404."""
    name = next(name for name in SYSTEMS if image.startswith(name))
    digits = next(iter(re.findall(r"\d+", image)), "0")
    version = int(digits[:2] if name in ("ubuntu", "openeuler") else digits)
    return SYSTEMS[name].format(version=version, codename=CODENAMES.get(version, "next"))


def write_images(controller: Controller, hosts: dict = SMALL, image: str = "ubuntu-2404", **variables) -> None:
    """Write an inventory of new hosts. `hosts` has the groups of each."""
    root = controller.write("image/etc/os-release", os_release(image)).parents[1]
    controller.write("image/etc/resolv.conf", "nameserver 192.0.2.53\n")
    controller.write("image/usr/bin/python3", "")
    groups: dict = {}
    for host, own in hosts.items():
        for group in own:
            groups.setdefault(group, {"hosts": {}})["hosts"][host] = None
    addresses = {host: {"ip": f"198.18.{number // 250}.{number % 250 + 1}"} for number, host in enumerate(hosts)}
    shared = {
        "ansible_connection": "local",
        "ansible_python_interpreter": binaries.host_python(),
        "belay_root": str(root),
    }
    controller.write(
        controller.inventory, {"all": {"hosts": addresses, "children": groups, "vars": {**shared, **variables}}}
    )


def play(*tasks: dict, hosts: str = "all", **keywords) -> dict:
    return {"hosts": hosts, "gather_facts": False, "roles": ["kubespray_defaults"], "tasks": list(tasks), **keywords}


def made_up_checkout(controller: Controller, plays: list, defaults: dict | None = None, **files) -> Path:
    """Write the least that passes for Kubespray 2.31, with these plays in cluster.yml. `files` are by path."""
    controller.write("kubespray/galaxy.yml", {"version": "2.31.0"})
    controller.write("kubespray/roles/kubespray_defaults/defaults/main.yml", defaults or {"unused": 0})
    for path, content in files.items():
        controller.write(f"kubespray/{path}", content)
    return controller.write("kubespray/cluster.yml", plays).parent


def rehearsed(controller: Controller, *arguments, **extra) -> dict:
    """Return all that the walk sees of the playbook that the arguments or the variables name."""
    seen = controller.folder / "rehearsal.json"
    seen.unlink(missing_ok=True)
    run = controller.play(HELPERS / "rehearse.yml", *arguments, rehearsal_file=str(seen), **extra)
    assert seen.exists(), run.output
    return {**json.loads(seen.read_text()), "run": run}


def kubespray_tools(checkout: Path) -> Path:
    """Return the programs of a virtualenv with a checkout's own requirements."""
    pins = re.findall(
        r"(?mi)^((?:ansible|jinja2|jmespath|netaddr|cryptography|jsonschema)==\S+)",
        (checkout / "requirements.txt").read_text(),
    )
    ansible = next(pin for pin in pins if pin.startswith("ansible=="))
    # Compiling a hundred collections takes minutes, and few of their files are used.
    return (
        binaries.virtualenv(f"kubespray-{ansible.partition('==')[2]}", "3.11", ["--no-compile-bytecode", *pins]) / "bin"
    )
