"""The two ways in which a Fleet reaches hosts through Ansible."""

from __future__ import annotations

import functools
import json
import os
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible.release import __version__ as core_version

from .._base.bundled import bundled
from .._base.errors import Refusal
from .._transport.fleet import HostFailure, Request, Transport
from .._transport.forks import Died, run_forked
from . import ansible_private
from .ansible_private import AnsibleRun, TaskVars, oldest_host_python
from .safeguards import Unsafe, prove_replies_hidden
from .without_python import replies_without_python

FALLBACKS = "ansible_interpreter_python_fallback"
SSH_VARIABLES = ("ansible_ssh_args", "ansible_host_key_checking", "ansible_ssh_host_key_checking")


def _summary(result: Mapping[str, Any]) -> dict[str, Any]:
    """Return the part of a result that is safe to show. A module's raw output may be a reply that was cut short."""
    if "replies" in result:
        facts = result.get("ansible_facts") or {}
        return {"replies": str(result["replies"]), "python": facts.get("discovered_interpreter_python")}
    lines = f"{result.get('msg') or 'the module failed'}\n{result.get('module_stderr') or ''}".strip().splitlines()
    return {"error": re.sub(r"[A-Za-z0-9+/=]{40,}", "[hidden]", " ".join(dict.fromkeys([lines[0], lines[-1]])))[:400]}


def _refuse_exposure(variables: Mapping[str, Any]) -> None:
    if setting := ansible_private.exposing_setting(variables):
        raise Refusal(f"{setting} is on, which would expose the encryption keys. Nothing was read. Run without it.")


def _run_module(action: Any, variables: TaskVars, module: str, batch: str, proven: set[str]) -> dict[str, Any]:
    """Run one of our modules, and summarise its result. `proven` collects the connection plugins that hide replies."""

    def run(name: str, text: str) -> dict[str, Any]:
        return ansible_private.execute_quietly(action, f"belay.k8s.{name}", {"batch": text}, variables)

    connection = ansible_private.connection_name(action)
    if ansible_private.is_verbose() and connection not in proven:
        result = prove_replies_hidden(functools.partial(run, "host_read"))
        if "replies" not in result:
            return _explained(action, result)
        proven.add(connection)
    result = run(module, batch)
    return _summary(result) if "replies" in result else _explained(action, result)


def _explained(action: Any, failure: Mapping[str, Any]) -> dict[str, Any]:
    shell = functools.partial(ansible_private.run_in_shell, action, become=False)
    interpreter = ansible_private.interpreter_used(action)
    fault = python_fault(shell, interpreter, failure.get("rc")) if interpreter else None
    return {"error": fault[0], "kind": fault[1]} if fault else _summary(failure)


def _through_shell(action: Any, batch: str, traces: Request, failure: dict[str, Any]) -> dict[str, Any]:
    shell = functools.partial(ansible_private.run_in_shell, action, become=True)
    try:
        return {"replies": json.dumps(replies_without_python(shell, json.loads(batch), traces)), "without_python": True}
    except Refusal as doubt:
        return {**failure, "error": f"{failure['error']}. It cannot be taken for a new host, since {doubt}"}


def _outcome(host: str, summary: Mapping[str, Any]) -> str | HostFailure:
    return summary.get("replies") or HostFailure(host, summary["error"], summary.get("kind", "failed"))


def task_transport(action: Any, variables: TaskVars) -> Transport:
    """Return a transport over the task's own connection, for a module that stands alone in somebody's play.

    As for any task, the connection's settings and the keyword `timeout` bound it, in place of the fleet's deadline.
    """
    _refuse_exposure(variables)
    proven: set[str] = set()

    def transport(module: str, batches: Mapping[str, str], timeout: float) -> dict[str, str | HostFailure]:
        ((host, batch),) = batches.items()
        return {host: _outcome(host, _run_module(action, variables, module, batch, proven))}

    return transport


class InventoryTransport:
    """Any hosts of the inventory, as many at a time as --forks allows, whatever --limit and `serial` say.

    With `traces_request`, a host that has neither Python nor those traces of a cluster is read through its shell.
    """

    def __init__(
        self,
        run: AnsibleRun,
        variables_of: Callable[[str], TaskVars],
        traces_request: Callable[[str], Request] | None = None,
    ) -> None:
        self._run, self._variables_of, self._traces_request = run, variables_of, traces_request
        self.read_without_python: set[str] = set()
        # Is told which hosts have not answered yet, and how many were asked.
        self.on_progress: Callable[[list[str], int], None] = lambda hosts, asked: None
        self._pythons: dict[str, str] = {}
        self._proven: set[str] = set()
        self._playbook_pid = os.getppid()
        self._bastions = run.group("bastion") or [name for name in run.group("all") if name == "bastion"]

    def __call__(self, module: str, batches: Mapping[str, str], timeout: float) -> dict[str, str | HostFailure]:
        for host in batches:
            _refuse_exposure(self._variables_of(host))
        jobs = {host: functools.partial(self._execute, host, module, batch) for host, batch in batches.items()}
        results = run_forked(
            jobs, self._run.forks, timeout, self._end_if_orphaned, lambda left: self.on_progress(left, len(jobs))
        )
        outcomes: dict[str, str | HostFailure] = {}
        for host in batches:
            result = results.get(host) or {"error": f"no answer within {timeout:g} s", "kind": "no_contact"}
            if isinstance(result, Died):
                result = {"error": f"the controller's process for this host {result.how}", "kind": "died"}
            if "unsafe" in result:
                raise Unsafe(result["unsafe"])
            if result.get("python"):
                self._pythons[host] = result["python"]
            if result.get("without_python"):
                self.read_without_python.add(host)
            self._proven.update(result.get("proven", ()))
            outcomes[host] = _outcome(host, result)
        return outcomes

    def _end_if_orphaned(self) -> None:
        # Ansible's workers outlive a killed ansible-playbook, and must not go on changing hosts.
        if os.getppid() != self._playbook_pid:
            os._exit(1)

    def _execute(self, host: str, module: str, batch: str) -> dict[str, Any]:
        """Run in a process of its own, so all that is learnt must be in what it returns."""
        try:
            variables = self._connection_variables(host)
            with self._run.connected(host, variables) as action:
                summary = _run_module(action, variables, module, batch, self._proven)
                if summary.get("kind") == "no_python" and module == "host_read" and self._traces_request:
                    summary = _through_shell(action, batch, self._traces_request(host), summary)
            return {**summary, "proven": sorted(self._proven)}
        except ansible_private.PrivateApiGone as gone:
            return {"unsafe": str(Unsafe.because(str(gone)))}
        except Unsafe as unsafe:
            return {"unsafe": str(unsafe)}
        except Exception as error:
            kind = "no_contact" if isinstance(error, AnsibleConnectionFailure) else "failed"
            return {**_summary({"msg": str(error) or type(error).__name__}), "kind": kind}

    def _connection_variables(self, host: str) -> TaskVars:
        variables = {**self._through_bastion(host), **self._variables_of(host)}
        if host == "localhost" and set(variables.get("group_names", ())) <= {"ungrouped"}:
            # The controller is asked only what it will download, which Kubespray does there without `become`.
            variables.setdefault("ansible_become", False)
        # Discovery writes into the facts.
        variables["ansible_facts"] = dict(variables.get("ansible_facts") or {})
        if host in self._pythons:
            variables["ansible_python_interpreter"] = self._pythons[host]
        own = {FALLBACKS: self._run.template(variables[FALLBACKS], variables)} if FALLBACKS in variables else {}
        variables[FALLBACKS] = [*ansible_private.python_fallbacks(own), *PYTHONS["more_fallbacks"]]
        return variables

    def _through_bastion(self, host: str) -> TaskVars:
        """Return the SSH arguments for going through the bastion. As in Kubespray, the inventory outranks them."""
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


# What a POSIX shell ends with when it does not find a program.
NOT_FOUND = 127
PYTHONS = bundled("_ansible/host_pythons.yml")

PythonVersion = tuple[int, int]


def _versions(shell: Callable[[str], str], interpreters: list[str]) -> dict[str, PythonVersion]:
    """Return the version of each interpreter that exists. Like Ansible, it takes them for shell words."""
    output = shell("; ".join(f'echo "{number} $({name} -V 2>&1)"' for number, name in enumerate(interpreters)))
    found = re.findall(r"(?m)^(\d+) Python (\d+)\.(\d+)", output)
    return {interpreters[int(number)]: (int(major), int(minor)) for number, major, minor in found}


def _too_old(interpreter: str, version: PythonVersion) -> str:
    own, needed = (".".join(map(str, parts)) for parts in (version, oldest_host_python()))
    way_out = f"an ansible-core that supports Python {own}"
    if core := PYTHONS["last_core"].get(own):
        way_out = f"ansible-core {core}: pip install 'ansible-core~={core}.0'"
    return (
        f"its Python {own} ({interpreter}) is too old for ansible-core {core_version}, which needs {needed} or later. "
        f"Name a newer Python in ansible_python_interpreter, or run belay.k8s from a virtualenv with {way_out}"
    )


def python_fault(shell: Callable[[str], str], interpreter: str, status: int | None) -> tuple[str, str] | None:
    """Return the reason and kind of a failure that the interpreter caused, or None. `status` is the module's."""
    versions = _versions(shell, list(dict.fromkeys([interpreter, *PYTHONS["usual"]])))
    if interpreter in versions and versions[interpreter] < oldest_host_python():
        return _too_old(interpreter, versions[interpreter]), "old_python"
    if interpreter in versions or status != NOT_FOUND:
        return None
    missing = f"it has no Python at {interpreter}"
    if not versions:
        return f"{missing}. Install one, or name its own in ansible_python_interpreter", "no_python"
    newest = max(versions, key=versions.__getitem__)
    if versions[newest] < oldest_host_python():
        return f"{missing}, and {_too_old(newest, versions[newest])}", "no_python"
    return f"{missing}. Set ansible_python_interpreter to one that it has, such as {newest}", "no_python"
