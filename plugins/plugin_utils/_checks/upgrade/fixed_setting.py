from __future__ import annotations

from collections import Counter

from ..._base.errors import Unknown, unknowns
from ..._base.text import pasted
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from ..._model.variables import Variable
from .common import require_tasks, unless_assumed, upgrade_check
from .live_values import LiveValue, agrees, of_control_plane, of_hosts, of_network, only_widens


def _planned(run: Run, live: LiveValue) -> Variable | Unknown:
    if live.variable == "kube_override_hostname" and not run.variables.is_set(live.variable, live.host):
        return Variable(live.variable, live.host, default_of="Kubespray")
    return run.variables.variable(live.variable, live.host)


@upgrade_check(
    "upgrade.fixed_setting",
    "The run changes nothing that cannot change on a live cluster.",
    uses=[Part.HOSTS, Part.NODES, Part.CONFIG_MAPS, Part.NETWORK_PLUGIN],
)
def fixed_setting(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    if run.purpose == "remove_node":
        raise NotApplicable("the run installs nothing")
    yield from unknowns(cluster.kubeadm_config, cluster.network_plugin, cluster.nodes, *cluster.existing_hosts.values())
    seen = [*of_hosts(cluster, run), *of_network(cluster, run)]
    for shown in of_control_plane(cluster, run):
        if isinstance(shown, LiveValue):
            seen.append(shown)
        else:
            yield shown
    changes: dict[tuple[str, str], tuple[LiveValue, Variable]] = {}
    for observed in seen:
        setting = _planned(run, observed)
        if isinstance(setting, Unknown):
            yield setting
        elif setting.doubt is not None:
            yield setting.doubt
        elif (setting.value is not None or observed.value is True) and not agrees(observed.value, setting.value):
            changes.setdefault((observed.variable, observed.host), (observed, setting))
    counts = Counter(variable for variable, _host in changes)
    for (variable, host), (observed, setting) in changes.items():
        rule = run.fact("fixed")[variable]
        # A migration that is meant, and made host by host, as long as etcd is not moved with it.
        careless = not setting.is_set or counts[variable] > 1 or ("etcd_deployment_type", host) in changes
        risk = rule.get("risk") and not (rule.get("one_host_at_a_time") and careless)
        widens = variable.startswith("kube_service_") and only_widens(observed.value, setting.value)
        effect = (
            "existing Services keep their addresses, but Kubernetes does not support it" if widens else rule["effect"]
        )
        migration = (
            "\nTo migrate, change nothing else, and give --limit one host at a time."
            if "one_host_at_a_time" in rule
            else ""
        )
        where = " for this host" if variable == "kube_override_hostname" else ""
        yield Finding(
            unless_assumed(run, Severity.WARNING if risk or widens else Severity.ERROR),
            host or variable,
            f"The run would change {variable} on a live cluster: {effect}.",
            [f"{observed.source} has {observed.value}", str(setting)],
            f"Pin the live value{where}:\n{pasted({variable: observed.value})}" + migration,
        )
