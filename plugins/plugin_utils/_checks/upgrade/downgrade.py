from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown, known, unknowns
from ..._base.versions import Version, parse_version
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.node_names import node_names
from ..._model.run import Run
from .common import require_tasks, upgrade_check


def _installed(cluster: Cluster, run: Run) -> Iterator[tuple[str, str, Version] | Unknown]:
    """Yield each variable that the run applies, with a host or the plugin, and the version that is there now."""
    tags, in_run = run.operation.tags, set(run.hosts)
    if tags.select("container-engine"):
        yield from unknowns(*cluster.existing_hosts.values(), cluster.nodes)
        hosts = {name: host for name, host in cluster.read_hosts.items() if name in in_run}
        yield from (("runc_version", name, host.runc) for name, host in hosts.items() if host.runc)
        for host, name in node_names([name for name in hosts if hosts[name].own_containerd], cluster, run).items():
            runtime, _slashes, text = known(cluster.nodes)[name].runtime.partition("://")
            version = parse_version(text)
            if version and runtime == run.variables.value_or("container_manager", host=host) == "containerd":
                yield "containerd_version", host, version
    if isinstance(cluster.network_plugin, Unknown):
        yield cluster.network_plugin
    elif tags.select("network") and in_run.intersection(run.control_plane) and run.purpose != "scale":
        plugin = str(run.variables.value_or("kube_network_plugin"))
        if version := cluster.network_plugin.versions.get(f"{plugin}_version"):
            yield f"{plugin}_version", plugin, version


@upgrade_check(
    "upgrade.downgrade",
    "The run lowers no version of the runtime or the network plugin.",
    uses=[Part.HOSTS, Part.NODES, Part.NETWORK_PLUGIN],
)
def downgrade(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    if run.purpose == "remove_node":
        raise NotApplicable("the run installs nothing")
    for found in _installed(cluster, run):
        if isinstance(found, Unknown):
            yield found
            continue
        name, subject, now = found
        variable = run.variables.variable(name, subject if subject in cluster.read_hosts else "")
        if isinstance(variable, Unknown):
            yield variable
        elif (planned := parse_version(variable.value)) and planned < now:
            message = f"The run would take {name.partition('_')[0]} back from {now} to {planned}."
            yield Finding(Severity.WARNING, subject, message, [str(variable)], run.advice.keep_component(name, now))
