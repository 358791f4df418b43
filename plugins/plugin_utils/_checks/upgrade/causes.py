"""The checks of verify that share one diagnosis. Each reports the chains that start with its kind of symptom."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import replace

from ..._analysis.diagnosis import diagnosis, hardening_symptoms, node_symptoms, server_symptoms
from ..._analysis.diagnosis.diagnosis import diagnose, unread_objects
from ..._base.errors import Unknown, known, unknowns
from ..._base.text import listed
from ..._model.check import VERIFY, Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.control_plane import ControlPlaneHost
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.health import ServerState
from ..._model.operation import Tags
from ..._model.run import Run
from .common import upgrade_check

SUMMARIES = {
    server_symptoms.SERVER_NOT_READY: "Every API server is ready.",
    server_symptoms.STALE: "Every API server runs on the files that are on disk.",
    node_symptoms.UNFIT: "Every node is Ready, and neither cordoned nor uninitialized.",
    node_symptoms.NO_MIRROR: "Every static pod has its mirror in the API.",
    hardening_symptoms.BLOCKED: "No kubelet's allow-list keeps a pod or a node from being ready.",
    hardening_symptoms.REFUSED: "System workloads can create their pods.",
    diagnosis.WORKLOAD: "System workloads have their pods ready.",
    diagnosis.APISERVICE: "Every APIService is available.",
    diagnosis.NAMESPACE: "No namespace is stuck in Terminating.",
}
OF_SERVERS = (server_symptoms.SERVER_NOT_READY, server_symptoms.STALE)
OF_HOSTS = (node_symptoms.UNFIT, node_symptoms.NO_MIRROR, hardening_symptoms.BLOCKED)
NO_MANIFEST = "it has no kube-apiserver.yaml"


def _without_server(cluster: Cluster, run: Run) -> list[str]:
    return [host for host, it in cluster.control_plane.items() if isinstance(it, ControlPlaneHost) and it.pod is None]


def _not_installed(cluster: Cluster, run: Run) -> Iterator[Finding]:
    for host in _without_server(cluster, run) if run.purpose in ("cluster", "recover") else ():
        if not _left_out(cluster, run, host):
            message, fix = "This control-plane host has no API server.", "Join it to the control plane."
            yield Finding(Severity.WARNING, host, message, [NO_MANIFEST], fix)


def _no_cluster(cluster: Cluster, run: Run) -> Results:
    operation = run.operation
    hosts = [it for it in cluster.control_plane if it not in operation.removed and not _left_out(cluster, run, it)]
    if not hosts or run.purpose == "reset" or operation.check_mode:
        raise NotApplicable("there is no cluster, and this run was to leave none")
    for host in hosts:
        if not run.tasks_are_known and operation.tags != Tags():
            yield Unknown("it has no API server, and whether your playbook's tags install one is not known", host)
        else:
            fix = "Check that this is the right inventory. Then run the installer, and read what kubeadm says."
            yield Finding(Severity.ERROR, host, "No control-plane host has an API server.", [NO_MANIFEST], fix)


def _left_out(cluster: Cluster, run: Run, host: str) -> bool:
    """Tell whether --limit or --tags kept the run from this host's control plane."""
    return host not in run.hosts or not run.selects_control_plane


def _gaps(check_id: str, cluster: Cluster) -> Iterator[Unknown]:
    servers = known(cluster.health).servers
    if check_id in OF_SERVERS:
        yield from cluster.unread
        for host, server in servers.items():
            if isinstance(server, Unknown):
                yield server
            elif not server.can_be_asked:
                yield Unknown(str(server.problem), host)
            if check_id == server_symptoms.STALE and isinstance(server, ServerState) and not server.ready:
                yield Unknown("it is not ready", host)
    else:
        yield from unread_objects(cluster)
    if check_id in OF_HOSTS:
        yield from unknowns(*cluster.existing_hosts.values())


def _judge(check_id: str, cluster: Cluster, run: Run) -> Results:
    if check_id == server_symptoms.SERVER_NOT_READY and cluster.has_no_api_server:
        yield from _no_cluster(cluster, run)
        return
    require_cluster(cluster)
    found: list[Finding | Unknown] = list(_gaps(check_id, cluster))
    if check_id == server_symptoms.SERVER_NOT_READY:
        found += _not_installed(cluster, run)
    chains, waited = diagnose(cluster, run), known(cluster.health).waited
    for chain in (chain for chain in chains if chain.cause.check == check_id):
        note = f" Verify waited {waited:.0f} s for that to change." if waited and chain.is_worth_a_wait else ""
        found += (replace(finding, message=finding.message + note) for finding in chain.findings())
    # What is reported under its cause has not passed.
    causes = sorted(
        {chain.cause.check for chain in chains if any(effect.check == check_id for effect in chain.effects)}
    )
    if causes and not found:
        raise NotApplicable(f"what it finds is reported under its cause, by {listed(causes)}")
    yield from found


for _check_id, _summary in SUMMARIES.items():
    upgrade_check(_check_id, _summary, uses=[Part.HEALTH], stages=VERIFY)(functools.partial(_judge, _check_id))
