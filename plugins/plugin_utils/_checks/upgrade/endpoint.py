"""The API's endpoint, which no installer moves: against the inventory, and against the hosts that are leaving."""

from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import known, unknowns
from ..._base.text import listed, pasted
from ..._kube.addresses import address_in, normal_name
from ..._kube.endpoint import Endpoint, parse_endpoint
from ..._model.changes import ENDPOINT_MOVE
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import NAME_THE_RELEASE, Run, node_names
from ..._model.trust import CLUSTER, CertificateRole, HostTrust, endpoint
from .common import require_tasks, upgrade_check

MOVE = f"  ansible-playbook -i INVENTORY -b {ENDPOINT_MOVE.playbook}"


def _published(cluster: Cluster) -> Endpoint | None:
    """Return the endpoint in cluster-info, from which a joining host takes it."""
    info = known(cluster.certificates.get(CLUSTER))
    return parse_endpoint(info.kubeconfigs[0].server) if info and info.kubeconfigs else None


def _names_of(host: str, cluster: Cluster, run: Run) -> set[str]:
    """Return a control-plane host's own names and addresses, also if it is dead."""
    names = [host, *(run.inventory.value_or(name, host=host) for name in ("ip", "ip6", "access_ip", "access_ip6"))]
    read = cluster.certificates.get(host)
    if isinstance(read, HostTrust) and read.is_master:
        names += [read.hostname, *(endpoint(url)[0] for url in read.urls[CertificateRole.API])]
    else:
        node = node_names([host], cluster, run).get(host)
        names += known(cluster.nodes)[node].addresses() if node else [run.inventory.value_or("ansible_host", host=host)]
    return {normal_name(name) for name in names if name and not Endpoint(normal_name(name), 0).is_loopback}


def _joining(cluster: Cluster, run: Run) -> list[str]:
    if run.operation.name not in ("scale", "cluster"):
        return []
    read = (cluster.certificates.get(host) for host in run.hosts)
    return [host.name for host in read if isinstance(host, HostTrust) and host.kubelet is None]


def _callers(cluster: Cluster, leaving: list[str], names: set[str]) -> Iterator[str]:
    for host, read in cluster.certificates.items():
        if isinstance(read, HostTrust) and host not in (CLUSTER, *leaving):
            in_use = (config for config in read.kubeconfigs if not config.dormant)
            yield from (f"{host}:{one.path}" for one in in_use if normal_name(endpoint(one.server)[0]) in names)


def _moving_away(host: str, run: Run, is_dead: bool) -> str:
    lost = f' -e \'{{"belay_lost_hosts": ["{host}"]}}\'' if is_dead else ""
    if run.tasks_are_known:
        return f"Put {host} last in kube_control_plane, or set loadbalancer_apiserver, and run:\n{MOVE}{lost}"
    return f"Name a load balancer or another member, and run:\n{MOVE} -e belay_endpoint=HOST:PORT{lost}"


@upgrade_check(
    "upgrade.endpoint_leaves",
    "Nothing calls the API at a control-plane host that is lost or being removed.",
    uses=[Part.HOSTS, Part.NODES, Part.CERTIFICATES],
    softened_for=("recover",),
)
def endpoint_leaves(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    leaving = [host for host in run.control_plane if host in (*run.operation.removed, *run.lost)]
    staying = [member.name for member in cluster.installed if member.name not in leaving]
    if not (leaving and staying):
        raise NotApplicable("no control-plane host leaves while another stays")
    yield from (gap for gap in cluster.unread if gap.subject not in leaving)
    yield from unknowns(*map(cluster.certificates.get, staying))
    published, joining = _published(cluster), _joining(cluster, run)
    shared = {name for host in staying for name in _names_of(host, cluster, run)}
    for host in leaving:
        names, is_dead = _names_of(host, cluster, run) - shared, host in run.lost
        callers = list(_callers(cluster, leaving, names))
        is_published = published is not None and published.host in names
        if not (callers or is_published):
            continue
        evidence = [f"cluster-info names {published}"] if is_published else []
        evidence += [f"{listed(callers)} {'names' if len(callers) == 1 else 'name'} it"] if callers else []
        # A removal reads no worker. Without a balancer of its own, each has the endpoint by which it joined.
        has_own = run.tasks_are_known and any(
            map(run.variables.value_or, ("loadbalancer_apiserver_localhost", "loadbalancer_apiserver"))
        )
        cuts_off = bool(callers) or not has_own
        effects = ["its clients lose the API"] if cuts_off else []
        effects += [f"{listed(joining) or 'a new host'} cannot join"] if is_published else []
        message = f"The API's endpoint is this host, which {'is lost' if is_dead else 'is being removed'}: "
        # A dead host can always be removed: that breaks nothing more.
        is_error = (cuts_off and not is_dead) or (is_published and bool(joining))
        severity = Severity.ERROR if is_error else Severity.WARNING
        yield Finding(severity, host, f"{message}{', and '.join(effects)}.", evidence, _moving_away(host, run, is_dead))


def _keeping(published: Endpoint) -> str:
    # For a name, an address would only go into /etc/hosts, and is not known here.
    balancer = {**({"address": published.host} if address_in(published.host) else {}), "port": published.port}
    return pasted({"loadbalancer_apiserver": balancer, "apiserver_loadbalancer_domain_name": published.host})


def _against_balancer(published: Endpoint, members: set[str], run: Run) -> Results:
    if run.release is None and not run.variables.is_set("apiserver_loadbalancer_domain_name"):
        raise NotApplicable(f"how Kubespray calls a load balancer depends on its release. {NAME_THE_RELEASE}")
    name, port = run.api_endpoint()
    address = run.variables.mapping("loadbalancer_apiserver").get("address")
    names = {normal_name(one) for one in (name, address) if one}
    if published.host in names and str(published.port) == port:
        return
    fix = f"Move the cluster first, which proves the new endpoint from every host:\n{MOVE}"
    if published.host not in members:
        fix += f"\nOr keep the endpoint that it has:\n{_keeping(published)}"
    yield Finding(
        Severity.WARNING,
        "loadbalancer_apiserver",
        "The inventory has another API endpoint than the cluster. Kubespray moves the workers to it untried and all at "
        "once, and never cluster-info, so hosts join only for as long as the old one works.",
        [f"cluster-info names {published}", f"the inventory has {name}:{port}"],
        fix,
    )


@upgrade_check(
    "upgrade.endpoint_change",
    "The inventory has the API endpoint that the cluster has.",
    uses=[Part.HOSTS, Part.NODES, Part.CERTIFICATES],
)
def endpoint_change(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    if run.purpose == "remove_node":
        raise NotApplicable("the run installs nothing")
    published = _published(cluster)
    if published is None:
        raise NotApplicable("no cluster-info with an endpoint was read")
    members = {name for host in run.control_plane for name in _names_of(host, cluster, run)}
    if run.variables.mapping("loadbalancer_apiserver"):
        yield from _against_balancer(published, members, run)
        return
    # A name, or an address that the certificates are given, may lead to a balancer that Kubespray is not told of.
    given = run.variables.stated("supplementary_addresses_in_ssl_keys")
    meant = {*map(normal_name, given if isinstance(given, list) else []), run.variables.stated("kube_vip_address")}
    if not address_in(published.host) or published.is_loopback or published.host in members | meant:
        return
    if unread := [*cluster.unread, *unknowns(*map(cluster.certificates.get, cluster.control_plane))]:
        yield from unread
        return
    yield Finding(
        Severity.WARNING,
        "cluster-info",
        "Hosts join through an address that the inventory does not have. If that was a former control-plane host or "
        "load balancer, none can join.",
        [f"cluster-info names {published}", "no control-plane host has that address, and there is no load balancer"],
        f"Point the cluster at its first control-plane host:\n{MOVE}\nOr, if it is a load balancer that stays, set:\n"
        + _keeping(published),
    )
