"""Programs that are given an HTTP proxy, and the calls within the cluster that they would send to it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ....module_utils._reads.no_proxy import bypasses
from ..._base.errors import Unknown, unknowns
from ..._kube.address_filter import networks_of
from ..._kube.documents import split_list
from ..._kube.flags import GO_TRUE
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.static_pod import APISERVER
from ..._model.check import PREFLIGHT, VERIFY, Results, installer_steps, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.host import ControlPlanePod
from ..._model.run import Run
from .common import error_if, hardening_check, setting, some

PLAY_ENVIRONMENT = "proxy_disable_env"


def _extended(no_proxy: str, entries: list[str]) -> str:
    return ",".join(dict.fromkeys(filter(None, [*map(str.strip, no_proxy.split(",")), *entries])))


def _calls(cluster: Cluster, flags: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Yield what an API server calls within the cluster, each with an example and the NO_PROXY entry for it."""
    yield "admission and conversion webhooks", "webhook.namespace.svc", ".svc"
    ranges = split_list(flags.get("service-cluster-ip-range"))
    if flags.get("enable-aggregator-routing") in GO_TRUE:
        ranges = cluster.kubeadm_config.pod_ranges if isinstance(cluster.kubeadm_config, KubeadmConfig) else ()
    if ranges and networks_of(ranges[0]):
        yield "aggregated APIs such as metrics-server", ranges[0], ranges[0]
    advertised = (pod.flags.get("advertise-address", "") for pod in cluster.api_servers.values())
    for address in filter(networks_of, advertised):
        yield "kubelets, for logs and exec", address, address


def _proxied(cluster: Cluster, server: ControlPlanePod, no_proxy: str, inherited: bool, cured: bool) -> Results:
    """Report the calls that go to the proxy. It is `inherited` if kubeadm copies it, `cured` if the run drops it."""
    calls = _calls(cluster, server.pod.flags)
    missed = [(what, entry) for what, target, entry in calls if not bypasses(no_proxy, target)]
    if not missed:
        return
    evidence, where = [f"{server.path} sets HTTPS_PROXY"], f"the env of {server.path}"
    if inherited:
        evidence = ["kubeadm copies the host's HTTPS_PROXY into the static pod"]
        where = "the environment that kubeadm runs in, such as /etc/environment"
    for what in dict(missed):
        evidence.append(f"NO_PROXY lacks {some(entry for own, entry in missed if own == what)}, for {what}")
    if cured:
        evidence.append("this run writes the static pod anew, without a proxy")
    value = _extended(no_proxy, [entry for _what, entry in missed])
    message = f"The API server {'will send' if inherited else 'sends'} calls within the cluster to the HTTP proxy."
    fix = f"Set this in {where}, and add the range of the other nodes:\n  NO_PROXY={value}"
    yield Finding(Severity.INFO if cured else Severity.WARNING, server.host, message, evidence, fix)


@hardening_check(
    "hardening.apiserver_proxy",
    "No API server sends calls within the cluster to an HTTP proxy.",
    uses=[Part.HOSTS, Part.CONFIG_MAPS],
    stages=(*PREFLIGHT, *VERIFY),
)
def apiserver_proxy(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    pods, upgrades = list(cluster.control_plane_pods()), run.operation.name == "upgrade"
    results: list[Finding | Unknown] = [*cluster.unread, *unknowns(*pods)]
    has_proxy = False
    for server in (own for own in pods if isinstance(own, ControlPlanePod) and own.program == APISERVER):
        # Kubespray runs kubeadm with empty proxy variables.
        inherits = upgrades and not run.tasks_are_known and server.host not in run.operation.outside_limit
        of_host = cluster.read_hosts[server.host].no_proxy if inherits and server.host in cluster.read_hosts else None
        results += unknowns(of_host)
        for no_proxy, inherited in ((of_host, True), (server.pod.no_proxy, False)):
            if isinstance(no_proxy, str):
                has_proxy = True
                results += _proxied(cluster, server, no_proxy, inherited, upgrades and run.configures_control_plane)
    if not has_proxy and not results:
        raise NotApplicable("no API server has a proxy")
    yield from results


@hardening_check("hardening.helm_proxy", "Helm reaches the API without the HTTP proxy.")
@rests_on(installer_steps)
def helm_proxy(cluster: Cluster, run: Run) -> Results:
    if not (run.tasks_are_known and run.variables.value("https_proxy")):
        raise NotApplicable("Kubespray's https_proxy is not set")
    if not (charts := run.helm_charts()):
        raise NotApplicable("the run installs no chart")
    endpoint_host, port = run.api_endpoint()
    environment = run.variables.mapping(PLAY_ENVIRONMENT)
    no_proxy = str(environment.get("NO_PROXY") or environment.get("no_proxy") or "")
    if bypasses(no_proxy, endpoint_host, port):
        return
    is_local_name = endpoint_host == run.fact("balancer_name")
    evidence = [
        f"Kubespray gives Helm https_proxy, but takes no_proxy from {PLAY_ENVIRONMENT} and not from the variable",
        f"the API endpoint is {endpoint_host}" + (", a name that only the nodes know" if is_local_name else ""),
    ]
    # A proxy's URL may hold a password.
    kept = {name: re.sub(r"[^/]*@", "", str(value)) for name, value in environment.items()}
    values = {**kept, **dict.fromkeys(("NO_PROXY", "no_proxy"), _extended(no_proxy, [endpoint_host]))}
    yield Finding(
        error_if(is_local_name),
        "https_proxy",
        f"Helm will send its API requests to the proxy when it installs {' and '.join(charts)}. "
        "Unless the proxy can reach the API, the run fails there.",
        evidence,
        setting("Set the environment of Kubespray's plays", {PLAY_ENVIRONMENT: values}),
    )
