"""The webhook checks, for one host's kubeconfig and with no inventory."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..plugin_utils._analysis.webhooks.admission import Admission
from ..plugin_utils._analysis.webhooks.node_changes import JOINS, UNNAMED, Intention
from ..plugin_utils._ansible.actions import API_ARGUMENTS, Action, Result
from ..plugin_utils._base.crashes import isolated
from ..plugin_utils._base.errors import Refusal, Unknown
from ..plugin_utils._base.versions import parse_version
from ..plugin_utils._model.check import select
from ..plugin_utils._model.encryption import PredictedEncryption
from ..plugin_utils._model.operation import Operation
from ..plugin_utils._report import text
from ..plugin_utils._report.report import judge
from ..plugin_utils._transport.fleet import HostFailure, Request
from ..plugin_utils.admission.observe import Server, observe
from ..plugin_utils.admission.section import ADMISSION
from ..plugin_utils.snapshot.snapshot import Snapshot

NAMES = {"type": "list", "elements": "str", "default": []}
ARGUMENTS = {
    **API_ARGUMENTS,
    "operation": {"choices": ["cluster", "scale", "upgrade", "remove_node", "verify"], "default": "cluster"},
    "nodes": NAMES,
    "new_control_planes": NAMES,
    "probe": {"type": "bool", "default": True},
    "fail_on": {"choices": ["error", "warning", "never"], "default": "error"},
}
SECONDS = 120


def _intention(arguments: dict[str, Any]) -> Intention:
    name = str(arguments["operation"])
    nodes, new_members = (tuple(map(str, arguments[option])) for option in ("nodes", "new_control_planes"))
    if new_members and name not in JOINS:
        raise Refusal(f"new_control_planes needs the operation cluster or scale, not {name}.")
    if name == "remove_node" and not nodes:
        raise Refusal("The operation remove_node needs the names of the nodes in `nodes`.")
    if name in JOINS and not nodes + new_members:
        nodes = (UNNAMED,)
    operation = Operation("kubeadm", name, "from the task", removed=nodes if name == "remove_node" else (), nodes=nodes)
    return Intention(operation, new_members, every_node=not nodes)


def _requests(admission: Admission) -> list[Result]:
    return [
        {
            "purpose": call.title,
            "request": call.key,
            "user": call.actor.user,
            "deadline": call.deadline,
            "webhooks": [{"name": it.subject, "certain": not found.undecided} for it, found in seeing.items()],
            "probe": admission.probes[call].answer.value if call in admission.probes else None,
        }
        for call, seeing in admission.hits.items()
    ]


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        _validation, arguments = self.validate_argument_spec(ARGUMENTS)
        intention = _intention(arguments)
        fleet, host = self.own_host(variables, **{name: arguments[name] for name in API_ARGUMENTS})

        def ask(*requests: tuple[str, dict[str, Any]]) -> list[Any]:
            replies = fleet.ask({host: [Request(name, server={}, **rest) for name, rest in requests]}, SECONDS)[host]
            return [Unknown(it.reason, host) if isinstance(it, HostFailure) else it for it in replies]

        version = fleet.call(host, Request("api_get", server={}, path="/version"), SECONDS) or {}
        server = Server(parse_version(version.get("gitVersion")), {})

        def read() -> Admission:
            observed = observe(ask, intention, server, arguments["probe"])
            if isinstance(observed, Unknown):  # The cluster cannot be asked, which no `fail_on` excuses.
                raise Refusal(str(observed))
            return observed

        admission = isolated("reading the webhooks", read)
        stage = "verify" if intention.operation.name == "verify" else "preflight"
        snapshot = Snapshot(intention.operation, {}, PredictedEncryption(()), sections={ADMISSION.name: admission})
        if isinstance(admission, Unknown):
            snapshot = replace(snapshot, broken={ADMISSION.name: admission})
        requests = [] if isinstance(admission, Unknown) else isolated("listing the requests", _requests, admission)
        report = judge(snapshot, select(["webhooks.*"], stage), stage=stage, fail_on=arguments["fail_on"])
        for block, tone in [] if self._task.no_log else text.render(report)[1:-1]:
            self.show(f"{block}\n ", tone)
        return {
            "changed": False,
            "failed": report.stops_the_run,
            "msg": f"Stopped by {', '.join(report.blocking_ids)}." if report.stops_the_run else text.summary(report),
            "status": report.status,
            "findings": [it.as_result() for it in report.findings],
            "unknown": {it.id: it.reason for it in report.outcomes if it.reason},
            "requests": [] if isinstance(requests, Unknown) else requests,
        }
