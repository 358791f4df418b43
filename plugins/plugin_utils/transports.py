"""The two ways in which a Fleet reaches hosts through Ansible."""

from __future__ import annotations

import functools
import os
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from ansible.errors import AnsibleConnectionFailure

from . import ansible_private
from .ansible_private import AnsibleRun, Variables
from .errors import Refusal
from .fleet import HostFailure, Transport
from .forks import run_forked

# Control planes are small, and waiting for dead hosts one after another would add up.
MIN_WIDTH = 9
SSH_VARIABLES = ("ansible_ssh_args", "ansible_host_key_checking", "ansible_ssh_host_key_checking")


def _summary(result: Mapping[str, Any]) -> dict[str, Any]:
    """Only what is safe to show: a module's raw output may be a reply that was cut short."""
    if "replies" in result:
        facts = result.get("ansible_facts") or {}
        return {"replies": str(result["replies"]), "python": facts.get("discovered_interpreter_python")}
    lines = f"{result.get('msg') or 'the module failed'}\n{result.get('module_stderr') or ''}".strip().splitlines()
    return {"error": re.sub(r"[A-Za-z0-9+/=]{40,}", "[hidden]", " ".join(dict.fromkeys([lines[0], lines[-1]])))[:400]}


def _refuse_exposure(variables: Mapping[str, Any]) -> None:
    if setting := ansible_private.exposing_setting(variables):
        raise Refusal(f"{setting} is on, which would expose the encryption keys. Nothing was read. Run without it.")


def task_transport(action: Any, variables: Variables) -> Transport:
    """The task's own connection, for a module that stands alone in somebody's play.

    As for any task, the connection's settings and the keyword `timeout` bound it, in place of the fleet's deadline.
    """
    _refuse_exposure(variables)

    def transport(module: str, batches: Mapping[str, str], timeout: float) -> dict[str, str | HostFailure]:
        ((host, batch),) = batches.items()
        summary = _summary(ansible_private.execute_quietly(action, f"belay.k8s.{module}", {"batch": batch}, variables))
        return {host: summary.get("replies") or HostFailure(host, summary["error"])}

    return transport


class InventoryTransport:
    """Any hosts of the inventory, side by side, whatever --limit and `serial` say."""

    def __init__(self, run: AnsibleRun, variables_of: Callable[[str], Variables]) -> None:
        self._run, self._variables_of = run, variables_of
        self._pythons: dict[str, str] = {}
        self._playbook_pid = os.getppid()
        self._bastions = run.group("bastion") or [name for name in run.group("all") if name == "bastion"]

    def __call__(self, module: str, batches: Mapping[str, str], timeout: float) -> dict[str, str | HostFailure]:
        for host in batches:
            _refuse_exposure(self._variables_of(host))
        jobs = {host: functools.partial(self._execute, host, module, batch) for host, batch in batches.items()}
        results = run_forked(jobs, max(self._run.forks, MIN_WIDTH), timeout, self._end_if_orphaned)
        outcomes: dict[str, str | HostFailure] = {}
        for host in batches:
            result = results.get(host) or {"error": f"no answer within {timeout:g} s", "kind": "no_contact"}
            if result.get("python"):
                self._pythons[host] = result["python"]
            outcomes[host] = result.get("replies") or HostFailure(host, result["error"], result.get("kind", "failed"))
        return outcomes

    def _end_if_orphaned(self) -> None:
        # Ansible's workers outlive a killed ansible-playbook, and must not go on changing hosts.
        if os.getppid() != self._playbook_pid:
            os._exit(1)

    def _execute(self, host: str, module: str, batch: str) -> dict[str, Any]:
        try:
            variables = {**self._through_bastion(host), **self._variables_of(host)}
            if host in self._pythons:
                variables["ansible_python_interpreter"] = self._pythons[host]
            return _summary(self._run.execute(host, variables, f"belay.k8s.{module}", {"batch": batch}))
        except Exception as error:
            kind = "no_contact" if isinstance(error, AnsibleConnectionFailure) else "failed"
            return {**_summary({"msg": str(error) or type(error).__name__}), "kind": kind}

    def _through_bastion(self, host: str) -> Variables:
        """What Kubespray's role default does for its own plays; like that, it yields to the inventory."""
        bastions = self._bastions
        if not bastions or host in bastions:
            return {}

        def setting(of: str, *names: str) -> Any:
            variables = self._variables_of(of)
            return next((self._run.template(variables[name], variables) for name in names if name in variables), None)

        jump, option = bastions[0], ansible_private.command_line_option
        # The bastion is reached as Ansible itself would reach it.
        own = {name: setting(jump, name) for name in self._variables_of(jump) if name in SSH_VARIABLES}
        command = shlex.split(ansible_private.ssh_setting("ssh_args", own) or "")
        if not ansible_private.ssh_setting("host_key_checking", own):
            command += ["-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null"]
        keys = [setting(name, "ansible_ssh_private_key_file", "ansible_private_key_file") for name in (jump, host)]
        options = [("-i", key) for key in dict.fromkeys([*keys, option("private_key_file")])]
        options.append(("-p", setting(jump, "ansible_port", "ansible_ssh_port")))
        options.append(("-l", setting(jump, "ansible_user", "ansible_ssh_user") or option("remote_user")))
        command += [str(word) for pair in options if pair[1] for word in pair]
        command.append(setting(jump, "ansible_host", "ansible_ssh_host") or jump)
        # The outer ssh expands every % of this line. A shared connection would outlive the command's deadline.
        words = shlex.join(command).replace("%", "%%")
        proxy = shlex.join(["-o", f"ProxyCommand=ssh -o ControlPath=none -W '[%h]:%p' {words}"])
        return {"ansible_ssh_common_args": f"{option('ssh_common_args') or ''} {proxy}"}
