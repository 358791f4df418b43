"""Trust as a section of the snapshot: the graph now, and after the run."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...module_utils._portable.kubeconfig_text import without_secrets
from .._analysis.trust.forecast import Redeploy, after_kubeadm
from .._analysis.trust.graph import Graph
from .._base.errors import Unknown
from .._changes.serving_certs.identity import normal
from .._installers.base import Installer
from .._installers.kubespray.installer import Kubespray
from .._installers.openshift.installer import OpenShift
from .._kube.x509.certificates import pem_of
from .._model.trust import CLUSTER, CertificateRole, HostTrust, Pair
from .._observe.certificate_layouts import KubeadmLayout, OpenShiftLayout
from .._observe.certificates import Ask, HostRounds, Item, Reading, dig, read_hosts
from .._transport.fleet import Request
from ..snapshot.collector import Collector
from ..snapshot.saved import LACKING
from ..snapshot.snapshot import Section

CLUSTER_INFO = "the ConfigMap kube-public/cluster-info"
_CLUSTER_INFO = ("api_get", {"path": "/api/v1/namespaces/kube-public/configmaps/cluster-info"})
REDEPLOYS = ("redeploy_certificates", "redeploy_ca")

AskApi = Callable[[tuple[str, dict[str, Any]]], list[Any]]


@dataclass(frozen=True)
class Trust:
    now: Graph
    after: Graph
    warning_days: float = 30
    # Names that the inventory wants in the API servers' certificates.
    names: tuple[str, ...] = ()
    redeploy: Redeploy | None = None
    # The days before an expiry in which the installer's own check stops it.
    installer_window: float | None = None
    # The inventory's first control-plane host, whether or not it was read.
    first_member: str = ""


def layout_of(installer: Installer) -> KubeadmLayout | OpenShiftLayout:
    if isinstance(installer, OpenShift):
        return OpenShiftLayout()
    first = installer.control_plane[0]
    return KubeadmLayout(*map(posixpath.dirname, (installer.kubeconfig_path(first), installer.manifest_path(first))))


def usual_items(installer: Installer, hosts: Sequence[str]) -> dict[str, list[Item]]:
    layout = layout_of(installer)
    items = {master: layout.usual(master) for master in (False, True)}
    return {host: items[host in installer.control_plane] for host in hosts}


def graph_of(hosts: Mapping[str, HostTrust | Unknown], openshift: bool) -> Graph:
    known = {name: host for name, host in hosts.items() if isinstance(host, HostTrust)}
    return Graph(known, tuple(host for host in hosts.values() if isinstance(host, Unknown)), openshift)


def secret_path(secret: Mapping[str, Any]) -> str:
    return f"the Secret {secret['namespace']}/{secret['name']}"


def with_secrets(graph: Graph, secrets: Sequence[Mapping[str, Any]]) -> Graph:
    files, pairs = {}, []
    for secret in secrets:
        pair = Pair(CertificateRole.SECRET, secret_path(secret), f"{secret_path(secret)} (tls.key)")
        files[pair.certificate] = pem_of(pair.certificate, secret["tls.crt"])
        files[pair.key] = pem_of(pair.key, secret["tls.key"])
        pairs.append(pair)
    return graph.with_hosts(HostTrust(CLUSTER, graph.masters[0].clock, files=files, pairs=tuple(pairs)))


def with_cluster_info(graph: Graph, config_map: Any) -> Graph:
    text = dig(config_map, "data", "kubeconfig")
    if not text:
        return graph
    answers: dict[Item, Any] = {("kubeconfig", CLUSTER_INFO): {**without_secrets(text.encode()), "digest": None}}
    reading = Reading(CLUSTER, {"clock": graph.masters[0].clock, "hostname": ""}, answers)
    reading.kubeconfig(CLUSTER_INFO, dormant=True)
    return graph.with_hosts(reading.host)


def read_graph(installer: Installer, ask: Ask, ask_api: AskApi, hosts: Sequence[str]) -> Graph:
    openshift = isinstance(installer, OpenShift)
    graph = graph_of(read_hosts(ask, usual_items(installer, hosts), layout_of(installer).describe), openshift)
    if not graph.masters:
        return graph
    (reply,) = ask_api(("serving_secrets", {}) if openshift else _CLUSTER_INFO)
    if isinstance(reply, Unknown):
        return replace(graph, gaps=(*graph.gaps, Unknown(reply.reason, CLUSTER)))
    return with_secrets(graph, reply) if openshift else with_cluster_info(graph, reply)


def _planned_names(installer: Installer) -> tuple[str, ...]:
    first = installer.control_plane[0]
    found: list[Any] = []
    if isinstance(installer, OpenShift):
        found = [installer.known(first, "openshift_master_cluster_hostname")]
    elif isinstance(installer, Kubespray):
        value = installer.resolver.value
        supplementary, balancer = (
            value(first, "supplementary_addresses_in_ssl_keys", []),
            value(first, "loadbalancer_apiserver", {}),
        )
        found = list(supplementary) if isinstance(supplementary, list) else []
        if balancer and isinstance(balancer, dict):
            found += [value(first, "apiserver_loadbalancer_domain_name", ""), balancer.get("address")]
    return tuple(dict.fromkeys(normal(name) for name in found if name))


def _redeployed(trust: Trust, installer: OpenShift) -> Trust:
    new_ca, now = installer.operation.name == "redeploy_ca", trust.now
    rolls, signs = "openshift_redeploy_openshift_ca", "openshift_redeploy_service_signer"
    plan = Redeploy(
        installer.release,
        new_ca or installer.is_on(rolls),
        installer.is_on(signs, True),
        trust.names,
    )
    window = None
    if plan.can("stops_at_near_expiry") and installer.is_on("openshift_certificate_expiry_fail_on_warn", True):
        days = str(installer.known(installer.control_plane[0], "openshift_certificate_expiry_warning_days", 365))
        window = float(days) if days.isdigit() else 0
    if (first := trust.first_member) != now.masters[0].name:  # Another master's CA files say nothing of the play.
        if all(gap.subject != first for gap in now.gaps):
            gap = Unknown("the play takes its CA from this first master, which was not read as one", first)
            now = replace(now, gaps=(*now.gaps, gap))
        return replace(trust, now=now, after=now, installer_window=window)
    for name in [rolls] * (not new_ca) + [signs] * plan.finishes_roll:
        if isinstance(doubt := installer.value(first, name), Unknown):
            now = replace(now, gaps=(*now.gaps, doubt))
            return replace(trust, now=now, after=now, installer_window=window)
    after = plan.after_certificates(plan.after_new_ca(now) if new_ca else now)
    return replace(trust, after=after, redeploy=plan, installer_window=window)


def _installed(trust: Trust, collector: Collector) -> Trust:
    installer, operation = collector.installer, collector.installer.operation
    hosts = [host for host in installer.control_plane if host not in operation.outside_limit]
    renews, adds_names = operation.name == "upgrade", False
    if isinstance(installer, Kubespray):
        value = installer.resolver.value
        changes = installer.changes_control_plane() and not value(
            installer.control_plane[0], "kube_external_ca_mode", False
        )
        renews = (
            changes and renews and bool(value(installer.control_plane[0], "kubeadm_upgrade_auto_cert_renewal", True))
        )
        adds_names = changes
    if not (renews or (adds_names and trust.names)):
        return trust
    return replace(trust, after=after_kubeadm(trust.now, hosts * renews, hosts * adds_names, trust.names))


def _rounds(installer: Installer, hosts: Sequence[str]) -> dict[str, HostRounds]:
    describe = layout_of(installer).describe
    return {host: HostRounds(host, items, describe) for host, items in usual_items(installer, hosts).items()}


def _with_members(installer: Installer, host: str) -> list[Request]:
    return _rounds(installer, [host])[host].requests


def _first_round(collector: Collector) -> dict[str, list[Request]]:
    """A control-plane host has given its first reply already, and is asked for the files which that names."""
    rounds = _rounds(collector.installer, collector.hosts)
    given = {host: it.requests for host, it in rounds.items() if host in collector.snapshot.members}
    for host, (reply,) in collector.prefetch(given).items():
        rounds[host].take(reply)
    return {host: it.requests for host, it in rounds.items()}


def _collect(collector: Collector) -> Trust | str:
    """A text says why there is nothing to judge."""
    if collector.snapshot.is_first_install:
        return "there is no cluster yet"
    installer = collector.installer
    now = collector.observed(
        "trust", lambda: read_graph(installer, collector.ask_hosts, collector.ask_api, collector.hosts)
    )
    if isinstance(now, Unknown):
        now = Graph(gaps=(now,))
    unseen = set(collector.hosts) - {*now.hosts, *(gap.subject for gap in now.gaps)} if now.hosts else ()
    now = replace(now, gaps=(*collector.unread, *now.gaps, *(Unknown(LACKING, host) for host in sorted(unseen))))
    days = collector.settings["belay_certificate_warning_days"]
    trust = Trust(now, now, days, _planned_names(installer), first_member=installer.control_plane[0])
    if isinstance(installer, OpenShift):
        return _redeployed(trust, installer) if now.masters and installer.operation.name in REDEPLOYS else trust
    return _installed(trust, collector)


TRUST: Section[Trust | str] = Section(
    "trust", _collect, _first_round, lambda collector: [_CLUSTER_INFO], with_members=_with_members
)
