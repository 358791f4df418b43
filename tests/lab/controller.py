"""An operator's folder, away from the checkout: an inventory, and ansible-playbook to run on it."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import yaml

from . import binaries
from .cluster import Host
from .collection import TOOLS
from .warm import CONFIG, WarmStarts

# For tests of how the guard runs, and not of what it finds.
FEW_CHECKS = {"belay_checks": ["encryption.*"]}
# Writes a file without starting a module, of which `copy` starts two.
KEEP = """
import pathlib
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        pathlib.Path(self._task.args["dest"]).write_text(self._task.args["content"])
        return {}
"""


@dataclass
class Run:
    status: int
    output: str
    report: dict | None

    @property
    def text(self) -> str:
        """The output without its line wrapping."""
        return " ".join(self.output.split())

    def findings(self, check_id: str = "", severity: str = "") -> list[dict]:
        assert self.report, self.output
        return [
            f for f in self.report["findings"] if f["id"].startswith(check_id) and f["severity"].startswith(severity)
        ]

    def ids(self, severity: str = "") -> set[str]:
        return {finding["id"] for finding in self.findings(severity=severity)}

    def check(self, check_id: str) -> dict:
        assert self.report, self.output
        return next(check for check in self.report["checks"] if check["id"] == check_id)

    def succeeded(self, *texts: str) -> Run:
        assert self.status == 0, self.output
        for text in texts:
            assert text in self.text, self.output
        return self

    def failed(self, *texts: str) -> Run:
        assert self.status != 0, self.output
        assert "Traceback" not in self.output and "unexpected" not in self.output, self.output
        for text in texts:
            assert text in self.text, self.output
        return self

    def is_clean(self) -> bool:
        self.succeeded()
        assert self.report and self.report["status"] == "passed", self.output
        assert not self.ids("error") | self.ids("warning"), self.output
        return True


class Controller:
    # Set under pytest alone: a benchmark must pay what users pay.
    warm_starts: ClassVar[WarmStarts | None] = None

    def __init__(self, folder: Path, collections: Path, tools: Path = TOOLS) -> None:
        self.folder, self.tools = folder, tools
        # The guard survives its own bugs, which must not hide them from the tests.
        self.expects_a_crash = False
        # A test turns probes on only where every address and URL is its own. Kubespray's defaults are real servers.
        self.variables: dict[str, Any] = {"belay_probe": False}
        self.inventory = folder / "inventory" / "hosts.yml"
        self.credentials = folder / "inventory" / "credentials" / "kube_encrypt_token.creds"
        self.report_file = folder / "report" / "report.json"
        # A local module would inherit PYTHONUNBUFFERED, as no real host does, and then read itself byte by byte.
        left_out = ("ANSIBLE_", "PYTHONUNBUFFERED")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(left_out)}
        self.environment = {
            **inherited,
            "HOME": str(folder / "home"),
            "LC_ALL": "C.UTF-8",
            "ANSIBLE_COLLECTIONS_PATH": str(collections),
            "PYTHONWARNINGS": "ignore:DSA is deprecated",
            "ANSIBLE_PIPELINING": "true",
            "ANSIBLE_REMOTE_TEMP": str(folder / "home" / "remote"),
        }
        (folder / "home").mkdir(parents=True, exist_ok=True)
        if self.warm_starts:
            self.environment.update(self.warm_starts.environment)
            if not (folder / "ansible.cfg").exists():
                self.write("ansible.cfg", CONFIG)
        self._usual_environment = dict(self.environment)

    def write(self, name: str | Path, content: Any) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, (str, bytes)) else yaml.safe_dump(content, sort_keys=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def write_inventory(
        self, hosts: Sequence[Host], group: str = "kube_control_plane", others: dict | None = None, **variables: Any
    ) -> None:
        """With a worker, w1. `others` are more control-plane hosts, by name."""
        members = {**{host.name: host.variables() for host in hosts}, **(others or {})}
        worker = {
            "ansible_connection": "local",
            "ansible_python_interpreter": binaries.host_python(),
            "belay_root": str(self.write("w1/empty", "").parent),
        }
        groups = {"kube_node": {"hosts": {"w1": worker}}, group: {"hosts": members}}
        self.write(self.inventory, {"all": {"children": groups, "vars": variables}})

    def installer(self, name: str = "upgrade-cluster.yml") -> str:
        """A playbook with an installer's name, that only says that it started."""
        task = {"ansible.builtin.debug": {"msg": "INSTALLER STARTED"}, "tags": "always"}
        self.write(name, [{"hosts": "all", "gather_facts": False, "tasks": [task]}])
        return name

    def _prepare(self, arguments: Sequence[str | Path], extra: dict) -> list[str | Path]:
        """Return the command line of a new run."""
        self.report_file.unlink(missing_ok=True)
        variables = json.dumps({"belay_report_dir": str(self.report_file.parent), **self.variables, **extra})
        extra_file = self.write("extra.json", variables)
        return [self.tools / "ansible-playbook", "-i", self.inventory, "-e", f"@{extra_file}", *arguments]

    def _spawn(self, argv: Sequence[str | Path], environment: dict) -> subprocess.Popen:
        return subprocess.Popen(
            # Ansible holds back piped output, and tests act on a line as it comes.
            [self.tools / "python", "-u", *argv],
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def start(self, *arguments: str | Path, environment: dict | None = None, **extra: Any) -> subprocess.Popen:
        return self._spawn(self._prepare(arguments, extra), {**self.environment, **(environment or {})})

    def _finish(self, argv: Sequence[str | Path], environment: dict) -> tuple[int, str]:
        warm = self.warm_starts
        if warm and (done := warm.run(self.tools, argv, self.folder, environment, self._usual_environment)):
            return done
        process = self._spawn(argv, environment)
        output = process.communicate()[0]
        return process.returncode, output

    def play(self, *arguments: str | Path, environment: dict | None = None, **extra: Any) -> Run:
        status, output = self._finish(self._prepare(arguments, extra), {**self.environment, **(environment or {})})
        report = json.loads(self.report_file.read_bytes()) if self.report_file.exists() else None
        run = Run(status, output, report)
        assert self.expects_a_crash or "met an unexpected" not in run.text, output
        return run

    def preflight(self, *arguments: str | Path, **extra: Any) -> Run:
        return self.play("belay.k8s.preflight", *arguments, **extra)

    def task(self, task: dict, *arguments: str, host: str = "cp1", **extra: Any) -> tuple[Run, dict]:
        """Run one task, and return what it registered."""
        result = self.folder / "result.json"
        self.write("action_plugins/keep.py", KEEP)
        keep = {"keep": {"content": "{{ result | to_json }}", "dest": str(result)}}
        tasks = [{**task, "register": "result", "ignore_errors": True}, keep]
        run = self.play(
            self.write("task.yml", [{"hosts": host, "gather_facts": False, "tasks": tasks}]), *arguments, **extra
        )
        return run.succeeded(), json.loads(result.read_bytes())
