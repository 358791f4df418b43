"""The webhook checks, for one host's kubeconfig and with no inventory."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..plugin_utils._analysis.webhooks.admission import Admission
from ..plugin_utils._analysis.webhooks.calls import UNNAMED
from ..plugin_utils._analysis.webhooks.survey import admission_of
from ..plugin_utils._ansible.actions import API_ARGUMENTS, Action, Result
from ..plugin_utils._base.crashes import isolated
from ..plugin_utils._base.errors import Refusal, Unknown
from ..plugin_utils._base.versions import parse_version
from ..plugin_utils._guard.judging import judge
from ..plugin_utils._kube.documents import dig
from ..plugin_utils._kube.static_pod import StaticPod
from ..plugin_utils._model.check import select
from ..plugin_utils._model.cluster import Cluster
from ..plugin_utils._model.control_plane import ControlPlaneHost
from ..plugin_utils._model.operation import JOINING, Operation
from ..plugin_utils._model.run import GuardOptions, Run
from ..plugin_utils._observe.api import Api
from ..plugin_utils._observe.observer import read_admission
from ..plugin_utils._report import text
from ..plugin_utils._transport.fleet import Request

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


def _operation(arguments: dict[str, Any]) -> Operation:
    name, nodes = str(arguments["operation"]), tuple(map(str, arguments["nodes"]))
    if arguments["new_control_planes"] and name not in JOINING:
        raise Refusal(f"new_control_planes needs the operation cluster or scale, not {name}.")
    if name == "remove_node" and not nodes:
        raise Refusal("The operation remove_node needs the names of the nodes in `nodes`.")
    if name in JOINING and not (nodes or arguments["new_control_planes"]):
        nodes = (UNNAMED,)
    return Operation("kubeadm", name, "from the task", removed=nodes if name == "remove_node" else (), nodes=nodes)


def _requests(admission: Admission) -> list[Result]:
    return [
        {
            "purpose": call.title,
            "request": call.key,
            "user": call.actor.user,
            "deadline": call.deadline,
            "webhooks": [{"name": hook.subject, "certain": not match.undecided} for hook, match in seeing.items()],
            "probe": admission.probes[call].answer.value if call in admission.probes else None,
        }
        for call, seeing in admission.hits.items()
    ]


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        _validation, arguments = self.validate_argument_spec(ARGUMENTS)
        operation = _operation(arguments)
        fleet, host = self.own_host(variables, **{name: arguments[name] for name in API_ARGUMENTS})
        version = dig(fleet.call(host, Request("api_get", server={}, path="/version"), SECONDS), "gitVersion")
        members = [ControlPlaneHost("the API server", StaticPod(version=parse_version(version)))]
        options = GuardOptions(sends_dry_runs=arguments["probe"])
        members += [ControlPlaneHost(str(name)) for name in arguments["new_control_planes"]]

        def plan(cluster: Cluster) -> Run:
            # Without names, an upgrade is that of every node.
            every = tuple(cluster.nodes) if operation.name == "upgrade" and isinstance(cluster.nodes, dict) else ()
            return Run(replace(operation, nodes=operation.nodes or every), cluster, options=options)

        cluster = Cluster({member.name: member for member in members})
        read = isolated("reading the webhooks", read_admission, Api(fleet, {host: {}}, SECONDS), plan, cluster)
        run = plan(replace(cluster, webhooks=read) if isinstance(read, Unknown) else read)
        admission = isolated("reading the webhooks", admission_of, run.cluster, run)
        if isinstance(admission, Unknown) and admission.subject == "API":  # No `fail_on` excuses that.
            raise Refusal(f"{host}: {admission.reason}")
        requests = [] if isinstance(admission, Unknown) else isolated("listing the requests", _requests, admission)
        stage = "verify" if operation.name == "verify" else "preflight"
        report = judge(run.cluster, run, select(["webhooks.*"], stage), stage=stage, fail_on=arguments["fail_on"])
        if not self._task.no_log:
            for block, tone in text.details(report):
                self.show(f"{block}\n ", tone)
        return {
            "changed": False,
            "failed": report.stops_the_run,
            "msg": f"Stopped by {', '.join(report.blocking_ids)}." if report.stops_the_run else text.summary(report),
            "status": report.status,
            "findings": [reported.as_result() for reported in report.findings],
            "unknown": {outcome.id: outcome.reason for outcome in report.outcomes if outcome.reason},
            "requests": [] if isinstance(requests, Unknown) else requests,
        }
