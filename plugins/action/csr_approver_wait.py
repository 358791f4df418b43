"""Waits for serving certificates. The host is asked once a round, so that progress can be shown."""

from __future__ import annotations

import re
from typing import Any

from ..plugin_utils._analysis.serving.state import CertificateStatus
from ..plugin_utils._ansible.actions import API_ARGUMENTS, Action, Result
from ..plugin_utils._ansible.ansible_private import plain
from ..plugin_utils._changes.engine.waiting import GRACE, TIMEOUT, Waiter
from ..plugin_utils._changes.serving_certs.hosts import Watch
from ..plugin_utils._kube.workload import ANY_APPROVER

ARGUMENTS = {
    **API_ARGUMENTS,
    "nodes": {"type": "list", "elements": "str"},
    "require_approver": {"type": "bool", "default": True},
    "name": {"type": "str"},
    "namespace": {"type": "str"},
    "timeout": {"type": "float", "default": TIMEOUT},
    "grace": {"type": "float", "default": GRACE},
}


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        arguments = plain(self.validate_argument_spec(ARGUMENTS)[1])
        fleet, host = self.own_host(variables, **{name: arguments[name] for name in API_ARGUMENTS})
        approver = f"^{re.escape(arguments['name'])}$" if arguments["name"] else ANY_APPROVER

        def progress(line: str) -> None:
            if not self._task.no_log:
                self.show(f"[{host}] {line}")

        waiter = Waiter(arguments["timeout"], arguments["grace"], progress)
        watch = Watch(
            lambda request: fleet.call(host, request, arguments["timeout"]),
            waiter,
            arguments["nodes"],
            approver if arguments["require_approver"] else None,
            arguments["namespace"],
        )
        if self._task.check_mode:  # What the earlier tasks would have installed is not there to wait for.
            awaited = [str(item) for item in watch.look()]
            result: Result = {"waiting_for": awaited, "msg": "Under --check, nothing is waited for."}
        else:
            ending = waiter.wait(watch.look)
            result = {"waiting_for": list(map(str, ending.awaited)), "elapsed": round(ending.seconds, 1)}
            result.update(ending.failure)
        state = watch.state
        names = (state.nodes if arguments["nodes"] is None else arguments["nodes"]) if state else []
        issued = [name for name in names if state and state.certificate_of(name).status is CertificateStatus.ISSUED]
        return {**result, "changed": False, "issued": issued}
