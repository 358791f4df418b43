"""Runs Kubespray's own encryption tasks on lab hosts, without the rest of Kubespray and without root."""

from __future__ import annotations

import copy
import grp
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import yaml

from . import binaries
from .controller import Controller, Run

CONTROL_PLANE = "kubernetes/control-plane"
_TASKS = "encrypt-at-rest.yml"
# The template task gives the file to root. To the modules, root is whoever runs the tests.
_AS_ROOT = """\
import os, pwd
_getpwnam = pwd.getpwnam
pwd.getpwnam = lambda name: pwd.getpwuid(os.getuid()) if name == "root" else _getpwnam(name)
"""


def export(kubespray_dir: Path, tag: str, folder: Path, keep_links: bool = False) -> Path:
    """Unpack a tag into the folder, by default only its regular files, leaving the clone as it is."""
    archive = subprocess.run(["git", "-C", kubespray_dir, "archive", tag], check=True, capture_output=True).stdout
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-xC", folder], input=archive, check=True)
    if not keep_links:
        subprocess.run(["find", folder, "-type", "l", "-delete"], check=True)
    return folder


def tools(kubespray_dir: Path) -> Path:
    """The programs of the Ansible that this release pins, with the collection that has json_query."""
    text = (kubespray_dir / "requirements.txt").read_text() if (kubespray_dir / "requirements.txt").exists() else ""
    if "==" not in text:  # Up to 2.22 it is a link to one of several lists.
        text = max(kubespray_dir.glob("requirements-2.1*.txt")).read_text()
    pins = re.findall(r"^(?:ansible|ansible-base|ansible-core|jinja2|jmespath|markupsafe)==\S+", text, re.I | re.M)
    ansible = next(pin.partition("==")[2] for pin in pins if pin.startswith("ansible=="))
    python = "3.11" if int(ansible.partition(".")[0]) >= 7 else "3.9"
    # Compiling a hundred collections takes minutes, and only one filter is used.
    return binaries.virtualenv(f"ansible-{ansible}", python, ["--no-compile-bytecode", *pins]) / "bin"


def role_tags(kubespray_dir: Path, playbook: str) -> list[str]:
    """The tags of the control-plane role in cluster.yml or upgrade-cluster.yml."""
    moved = kubespray_dir / "playbooks" / playbook.replace("-", "_")
    plays = yaml.safe_load((moved if moved.exists() else kubespray_dir / playbook).read_bytes())
    [tags] = [role["tags"] for play in plays for role in play.get("roles", []) if role["role"] == CONTROL_PLANE]
    return [tags] if isinstance(tags, str) else tags


def encryption_import(kubespray_dir: Path) -> dict[str, Any]:
    """The task by which the role imports its encryption tasks, with its condition and tags."""
    tasks = yaml.safe_load((kubespray_dir / "roles" / CONTROL_PLANE / "tasks" / "main.yml").read_bytes())
    return next(task for task in tasks if task.get("import_tasks") == _TASKS)


def _copy_roles(kubespray_dir: Path, roles: Path) -> None:
    shutil.rmtree(roles, ignore_errors=True)
    shared = max(path.parent for path in kubespray_dir.glob("roles/kubespray[-_]defaults/defaults"))
    role = kubespray_dir / "roles" / CONTROL_PLANE
    shutil.copytree(shared / "defaults", roles / "shared" / "defaults")
    for part in ("defaults", "templates", "tasks"):
        shutil.copytree(role / part, roles / "control_plane" / part)
    (roles / "control_plane" / "tasks" / "main.yml").write_text(yaml.safe_dump([encryption_import(kubespray_dir)]))


def run_encryption_tasks(
    controller: Controller, kubespray_dir: Path, *arguments: str | Path, serial: int | None = None, **extra: Any
) -> Run:
    """As cluster.yml runs them or, with `serial`, as upgrade-cluster.yml does. `extra` are extra vars."""
    folder = controller.folder / "kubespray-tasks"
    _copy_roles(kubespray_dir, folder / "roles")
    under_root = [
        {"set_fact": {"kube_cert_dir": "{{ belay_root }}{{ kube_cert_dir }}"}},
        # An extra var would outrank the fact, and send the file to this machine's own folders.
        {"assert": {"that": "kube_cert_dir.startswith(belay_root ~ '/')", "quiet": True}},
    ]
    tags = role_tags(kubespray_dir, "upgrade-cluster.yml" if serial else "cluster.yml")
    play = {
        "hosts": "kube_control_plane",
        "gather_facts": False,
        "any_errors_fatal": True,
        "serial": serial or "100%",
        "environment": {"PYTHONPATH": str(controller.write(folder / "site" / "sitecustomize.py", _AS_ROOT).parent)},
        "pre_tasks": [{"block": under_root, "tags": "always"}],
        "roles": ["shared", {"role": "control_plane", "tags": tags}],
    }
    theirs = copy.copy(controller)
    theirs.tools = tools(kubespray_dir)
    theirs.report_file = folder / "no-report" / "report.json"
    return theirs.play(
        controller.write(folder / "play.yml", [play]),
        *arguments,
        environment={"PYTHONDONTWRITEBYTECODE": ""},  # What is used is compiled on first use, and kept.
        ansible_python_interpreter=str(theirs.tools / "python"),
        kube_cert_group=grp.getgrgid(os.getgid()).gr_name,
        **extra,
    )
