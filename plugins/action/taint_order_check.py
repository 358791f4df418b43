"""Follows an installer's steps on a model of the cluster. All of it happens on the controller."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._analysis.ordering.own_plan import own_plan, own_remedy
from ..plugin_utils._analysis.ordering.simulation import simulate
from ..plugin_utils._ansible.actions import API_ARGUMENTS, Action, Result
from ..plugin_utils._ansible.ansible_private import AnsibleRun, plain
from ..plugin_utils._base.errors import Refusal
from ..plugin_utils._base.text import printable
from ..plugin_utils._guard.guard import observe, parts_of
from ..plugin_utils._guard.judging import judge
from ..plugin_utils._installers.context import RunContext
from ..plugin_utils._kube.node import NODE_FIELDS, Node
from ..plugin_utils._model.check import select
from ..plugin_utils._model.cluster import Cluster
from ..plugin_utils._model.operation import Tags
from ..plugin_utils._transport.fleet import Request


def _list(elements: str = "str", **more: Any) -> dict[str, Any]:
    return {"type": "list", "elements": elements, "default": [], **more}


NAME = {"name": {"type": "str", "required": True}}
OFF = {"type": "bool", "default": False}
MAPPING = {"type": "dict", "default": {}}
NODE = {**NAME, "taints": _list("raw"), "labels": MAPPING, "network": OFF, "cordoned": OFF}
WORKLOAD = {
    **NAME,
    **{name: _list() for name in ("needs", "provides", "clears")},
    **{name: {"type": "dict"} for name in ("node_selector", "affinity")},
    **{name: {"type": "bool"} for name in ("host_network", "daemon_set")},
    "tolerations": _list("dict", default=None),
    "installed": OFF,
}
STEP = {
    **NAME,
    **{name: _list() for name in ("tags", "join", "cordon", "drain", "uncordon", "apply", "wait", "wait_for_nodes")},
    **dict.fromkeys(("taint", "untaint"), MAPPING),
}
ARGUMENTS = {
    **API_ARGUMENTS,
    "nodes": _list("dict", options=NODE),
    "live_nodes": OFF,
    "manifests": _list("raw"),
    "workloads": _list("dict", options=WORKLOAD),
    "steps": _list("dict", options=STEP, default=None),
    "run_tags": _list(default=None),
    "skip_tags": _list(default=None),
    "fail_on_deadlock": {"type": "bool", "default": True},
}
SECONDS = 60
CLEAR = {"deadlock": False, "msg": "Every wait can end."}


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        arguments = plain(self.validate_argument_spec(ARGUMENTS)[1])
        result = (
            self._kubespray(arguments, variables) if arguments["steps"] is None else self._own(arguments, variables)
        )
        failed = result["deadlock"] and arguments["fail_on_deadlock"]
        return {**result, "msg": printable(result["msg"]), "changed": False, "failed": failed}

    def _own(self, arguments: dict[str, Any], variables: dict[str, Any]) -> Result:
        live = []
        if arguments["live_nodes"]:
            fleet, host = self.own_host(variables, **{name: arguments[name] for name in API_ARGUMENTS})
            live = fleet.call(host, Request("api_list", server={}, path="/api/v1/nodes", fields=NODE_FIELDS), SECONDS)
        only, skipped = (
            tuple(plain(variables[f"ansible_{name}"]) if arguments[name] is None else arguments[name])
            for name in ("run_tags", "skip_tags")
        )
        plan = own_plan(arguments, list(map(Node.read, live)), Tags(only or ("all",), skipped))
        found = simulate(plan)[0]
        if found is None:
            return CLEAR
        details = {"chain": found.chain.causes, "fix": own_remedy(plan, found)}
        return {"deadlock": True, "msg": found.message, "subject": found.workload or found.step.name, **details}

    def _kubespray(self, arguments: dict[str, Any], variables: dict[str, Any]) -> Result:
        if given := [name for name in ("nodes", "live_nodes", "manifests", "workloads") if arguments[name]]:
            raise Refusal(f"{given[0]} has no meaning without steps.")
        tags = {f"ansible_{name}": arguments[name] for name in ("run_tags", "skip_tags") if arguments[name]}
        context = RunContext(AnsibleRun(self), {**variables, **tags})
        if not context.installer.plan(Cluster(), self.keyring).tasks_are_known:
            raise Refusal("The inventory is not Kubespray's, so the installer's steps are not known. Give steps.")
        checks = select(["ordering.deadlock"], "preflight")
        run = observe(context, self.keyring, parts_of(checks))
        report = judge(run.cluster, run, checks)
        if report.findings:
            found = report.findings[0].finding
            details = {"chain": list(found.evidence), "fix": found.fix}
            return {"deadlock": True, "msg": found.message, "subject": found.subject, **details}
        (outcome,) = report.outcomes
        if outcome.status == "unknown":
            raise Refusal(f"Whether every wait can end is not known. {outcome.reason}")
        return {**CLEAR, "msg": f"Nothing to judge: {outcome.reason}."} if outcome.reason else CLEAR
