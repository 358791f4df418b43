"""Graphs read from laid-out hosts by the real host code, without Ansible in between."""

import json

from plugins.module_utils._portable.certificates import read_trust
from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.pem import public_view
from plugins.plugin_utils._analysis.trust.graph import graph_of
from plugins.plugin_utils._base.text import unique
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._installers.kubespray.run import KubesprayRun
from plugins.plugin_utils._model.check import select
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.operation import Operation
from plugins.plugin_utils._model.planned import CertificatePlan
from plugins.plugin_utils._model.run import Run
from plugins.plugin_utils._model.trust import CLUSTER
from plugins.plugin_utils._model.variables import Variables
from plugins.plugin_utils._observe.certificate_layouts import KubeadmCertificates, OpenShiftCertificates
from plugins.plugin_utils._observe.certificates import (
    HostRounds,
    finish_rounds,
    trust_in_cluster_info,
    trust_in_secrets,
)
from plugins.plugin_utils._transport.fleet import Fleet
from tests.lab import layouts


def read(cluster, clocks=None, replies=None, kubelet=()):
    """`clocks` has the seconds by which hosts are ahead, and `replies` collects all that left them."""

    def answer(name, request):
        wanted = request["arguments"]["wanted"]
        reply = read_trust(Host(None, {"root": str(cluster.hosts[name].folder)}), wanted)
        (replies if replies is not None else []).append((name, json.dumps(reply)))
        return {**reply, "kubelet": list(kubelet), "clock": reply["clock"] + (clocks or {}).get(name, 0)}

    openshift = isinstance(cluster, layouts.OpenShift)
    layout = OpenShiftCertificates() if openshift else KubeadmCertificates()
    rounds = {name: HostRounds(name, layout.usual(master=False), layout.describe) for name in cluster.hosts}

    def transport(_module, batches, _seconds):
        asked = {name: json.loads(batch)["requests"] for name, batch in batches.items()}
        return {name: json.dumps([{"value": answer(name, request)} for request in asked[name]]) for name in asked}

    return graph_of(finish_rounds(Fleet(transport, lambda host: {}), rounds, 1), openshift)


def with_secrets(graph, secrets):
    return graph.with_hosts(trust_in_secrets(secrets, graph.masters[0].clock))


def with_cluster_info(graph, config_map):
    return graph.with_hosts(trust_in_cluster_info(config_map, graph.masters[0].clock))


def serving_secret(name, pair):
    namespace, _slash, name = name.partition("/")
    return {
        "namespace": namespace,
        "name": name,
        "tls.crt": public_view(pair.certificate_pem),
        "tls.key": public_view(pair.key_pem),
    }


def cluster_of(graph):
    certificates = {**graph.hosts, **{gap.subject: gap for gap in graph.gaps}}
    hosts = tuple(host for host in certificates if host != CLUSTER)
    return Cluster(is_openshift=graph.openshift, certificates=certificates, hosts_of_run=hosts)


def judged_run(run):
    """Leave out trust.not_served: no server runs."""
    checks = [check for check in select(["trust.*"], "preflight") if check.id != "trust.not_served"]
    return judge(run.cluster, run, checks)


def report(graph, operation="cluster", first_member=None, **plan):
    """`plan` has the fields of a CertificatePlan."""
    if not isinstance(operation, Operation):
        operation = Operation("openshift3" if graph.openshift else "kubeadm", operation)
    control_plane = unique([*filter(None, [first_member]), *(master.name for master in graph.masters)])
    kind = KubesprayRun if operation.installer == "kubespray" else Run
    run = kind(operation, cluster_of(graph), control_plane)
    run.variables = Variables()
    run.certificates = lambda: CertificatePlan(**plan)
    return judged_run(run)


def found(report):
    assert not [outcome for outcome in report.outcomes if outcome.status == "unknown"], report.outcomes
    return {(it.id.removeprefix("trust."), it.finding.severity.value, it.finding.subject) for it in report.findings}


def text_of(report):
    return " ".join(f"{it.finding.message} {' '.join(it.finding.evidence)} {it.finding.fix}" for it in report.findings)
