"""The trust graph of the task's host, or of several hosts of the inventory."""

from __future__ import annotations

import functools
from typing import Any

from ..plugin_utils._analysis.trust.trust import describe_certificates, describe_links, present_graph
from ..plugin_utils._ansible.actions import Action, Result
from ..plugin_utils._ansible.ansible_private import AnsibleRun
from ..plugin_utils._ansible.settings import Settings
from ..plugin_utils._ansible.transports import InventoryTransport
from ..plugin_utils._base.crashes import isolated
from ..plugin_utils._base.errors import Refusal, Unknown, nearest
from ..plugin_utils._guard.judging import judge
from ..plugin_utils._kube.openshift import MASTER
from ..plugin_utils._model.check import select
from ..plugin_utils._model.cluster import Cluster
from ..plugin_utils._model.operation import Operation
from ..plugin_utils._model.run import GuardOptions, Run
from ..plugin_utils._observe.certificate_layouts import KubeadmCertificates, OpenShiftCertificates
from ..plugin_utils._observe.certificates import HostRounds, finish_rounds
from ..plugin_utils._transport.fleet import Fleet, Request

ARGUMENTS = {
    "hosts": {"type": "list", "elements": "str"},
    "layout": {"choices": ["auto", "kubeadm", "openshift3"], "default": "auto"},
    "warning_days": {"type": "float", "default": 30},
}
SECONDS = 60
# These need the API, or a run to judge.
LEFT_OUT = ("trust.cluster_info", "trust.serving_secret")


class ActionModule(Action):
    def _fleet(self, variables: dict[str, Any], hosts: list[str] | None) -> tuple[Fleet, list[str]]:
        if not hosts:
            fleet, host = self.own_host(variables)
            return fleet, [host]
        run = AnsibleRun(self)
        if host := min(set(hosts) - set(run.group("all")), default=""):
            raise Refusal(f"hosts names {host}, which is not in the inventory. {nearest(host, run.group('all'))}")
        variables_of = functools.cache(run.variables)
        transport = InventoryTransport(run, variables_of)
        return Fleet(transport, lambda name: {"root": Settings(variables_of(name), run.template)["belay_root"]}), hosts

    def perform(self, variables: dict[str, Any]) -> Result:
        _validation, arguments = self.validate_argument_spec(ARGUMENTS)
        fleet, hosts = self._fleet(variables, list(map(str, arguments["hosts"] or [])))
        name = str(arguments["layout"])
        if name == "auto":
            request = Request("find_files", folder=MASTER.rpartition("/")[0], pattern="*")
            replies = fleet.ask({host: [request] for host in hosts}, SECONDS).values()
            name = "openshift3" if any(isinstance(found, list) and found for (found,) in replies) else "kubeadm"
        places = OpenShiftCertificates() if name == "openshift3" else KubeadmCertificates()
        rounds = {host: HostRounds(host, places.usual(master=False), places.describe) for host in hosts}
        certificates = finish_rounds(fleet, rounds, SECONDS)
        cluster = Cluster(is_openshift=name == "openshift3", certificates=certificates, hosts_of_run=tuple(hosts))
        graph = present_graph(cluster)
        if not graph.hosts:
            raise Refusal(str(graph.gaps[0]))
        options = GuardOptions(certificate_warning_days=arguments["warning_days"])
        checks = [check for check in select(["trust.*"], "verify") if check.id not in LEFT_OUT]
        report = judge(cluster, Run(Operation(name, "verify"), cluster, options=options), checks, stage="verify")
        unknown = {outcome.id: outcome.reason for outcome in report.outcomes if outcome.reason}
        lists: Result = {}
        for key, describe in (("certificates", describe_certificates), ("links", describe_links)):
            lists[key] = isolated(f"listing the {key}", describe, graph)
            if isinstance(lists[key], Unknown):
                unknown[key], lists[key] = str(lists[key]), []
        return {
            "changed": False,
            "layout": name,
            "status": report.status,
            **lists,
            "findings": [reported.as_result() for reported in report.findings],
            "unknown": unknown,
        }
