"""The kubelet that a playbook of unknown tasks finds on a host."""

from __future__ import annotations

from ..._base.errors import Unknown, known, unknowns
from ..._base.versions import parse_version
from ..._model.check import Results
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import KUBELET_VERSIONS, Run
from .common import upgrade_check


@upgrade_check(
    "upgrade.kubelet_installed",
    "No host has a kubelet on its disk that is ahead of the control plane.",
    uses=[Part.ANSWERS],
)
def kubelet_installed(cluster: Cluster, run: Run) -> Results:
    if run.tasks_are_known:
        raise NotApplicable("Kubespray installs its own kubelet")
    servers = run.api_server_version() or known(run.target)
    answers = {} if isinstance(cluster.answers, Unknown) else cluster.answers
    read = {host: own for host in run.hosts if not isinstance(own := answers.get(host, Unknown("")), Unknown)}
    versions = {
        (host, path): parse_version(own.get(asked, {}).get("output", "").rpartition(" ")[2])
        for host, own in read.items()
        for path, asked in KUBELET_VERSIONS.items()
    }
    if servers is None:
        raise NotApplicable("it depends on the version to install. Set belay_kube_version")
    if not any(versions.values()):
        raise NotApplicable("no host has told the version of a kubelet")
    yield from unknowns(*map(answers.get, run.hosts))
    for (host, path), version in versions.items():
        if version and version[:2] > servers[:2]:
            yield Finding(
                Severity.WARNING,
                host,
                "This kubelet is newer than the control plane. Unless the run replaces it first, kubeadm refuses it, "
                "or it exits over a flag that kubeadm gives it.",
                [f"{path} is {version}", f"the API servers will be at {servers.series}"],
                f"Install the kubelet of Kubernetes {servers.series}, and hold its package at that version.",
            )
