"""What the run has done by the time that a task fails."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..._ansible.private_playbooks import Task
from ..._base.text import listed
from .machine import Effect
from .scope import HostState
from .task_run import Pass

ROLES_SHOWN = 3


class Progress:
    def __init__(self) -> None:
        self._tasks: set[Task] = set()
        self._hosts: set[str] = set()
        self._roles: dict[str, None] = {}
        self._units: dict[str, None] = {}
        self._drained: dict[str, None] = {}

    def note(self, task: Task, hosts: Sequence[HostState], done: Pass) -> None:
        """Note a task that is sure to run, and that may change these hosts."""
        if done.done.rest is None or done.done.only_asks or done.include is not None:
            return
        self._tasks.add(task)
        self._hosts.update(host.name for host in hosts)
        if task.role_name:
            self._roles.pop(task.role_name, None)
            self._roles[task.role_name] = None
        # A task that may fail is often for a unit which only some systems have.
        if str(task.args.get("state")) in ("restarted", "stopped") and not (task.failed_when or task.ignore_errors):
            units = (change.target for change in done.done.changes if change.effect is Effect.CONTROLS_UNIT)
            self._units.update(dict.fromkeys(units))
        if re.search(r"kubectl\b.*\sdrain\s", done.done.command, re.DOTALL):
            self._drained[done.done.command.split()[-1]] = None

    def __str__(self) -> str:
        if not self._tasks:
            return "by then the run has changed nothing"
        hosts = listed(sorted(self._hosts)) if len(self._hosts) <= 3 else f"{len(self._hosts)} hosts"
        count = f"{len(self._tasks)} tasks that change" if len(self._tasks) > 1 else "one task that changes"
        parts = [f"by then the run has been through {count} {hosts}"]
        if self._roles:
            parts.append(f"last in {listed(list(self._roles)[-ROLES_SHOWN:])}")
        if self._units:
            parts.append(f"has restarted or stopped {listed(list(self._units))}")
        if self._drained:
            parts.append(f"has drained {listed(list(self._drained))}")
        return ", ".join(parts)
