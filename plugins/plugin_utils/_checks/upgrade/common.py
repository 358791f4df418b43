"""What the upgrade checks share."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping

from ..._base.errors import Unknown, unknowns
from ..._base.versions import Version
from ..._kube.releases import version_doubt
from ..._model.check import PREFLIGHT, check
from ..._model.cluster import Cluster
from ..._model.finding import NotApplicable, Severity
from ..._model.host import ControlPlanePod
from ..._model.planned import WantedFlag
from ..._model.run import Run

# A removal or a recovery is never stopped, unless a check says otherwise.
upgrade_check = functools.partial(
    check,
    stages=PREFLIGHT,
    softened_for=("remove_node", "recover"),
    not_on_openshift="the steps of openshift-ansible are not known",
)


def require_tasks(run: Run) -> None:
    if not run.tasks_are_known:
        raise NotApplicable("only Kubespray's variables and steps are known")


def server_versions(cluster: Cluster, run: Run) -> dict[str, Version]:
    """Return the version of each API server that stays."""
    return {
        host: pod.version
        for host, pod in cluster.api_servers.items()
        if pod.version and host not in run.operation.removed
    }


def unversioned_members(cluster: Cluster) -> Iterator[Unknown]:
    yield from cluster.unread
    for host, pod in cluster.api_servers.items():
        if pod.version is None:
            yield Unknown("neither its API server nor its image tells its version", host)


def upgrade_target(run: Run) -> Version | Unknown:
    """Return the version that the control plane is upgraded to. Without an upgrade, the check does not apply."""
    if not run.rebuilt or run.target is None:
        raise NotApplicable("the run upgrades no control-plane host")
    return run.target


def unless_assumed(run: Run, severity: Severity) -> Severity:
    """Lower a severity by one step where the target is only assumed."""
    if not run.target_is_assumed:
        return severity
    return Severity.WARNING if severity is Severity.ERROR else Severity.INFO


def target_doubt(cluster: Cluster, run: Run) -> Unknown | None:
    """Say why the bundled data may not cover the version of Kubernetes, and of kubeadm, that the run installs."""
    return version_doubt(run.target)


def is_same_version(run: Run, version: Version, target: Version) -> bool:
    """Tell whether a version is the target. belay_kube_version may name a minor alone, which any patch matches."""
    return version == target if run.tasks_are_known or target.patch else version[:2] == target[:2]


def staying_pods(cluster: Cluster, run: Run) -> list[ControlPlanePod]:
    pods = (found for found in cluster.control_plane_pods() if isinstance(found, ControlPlanePod))
    return [found for found in pods if found.host not in run.operation.removed]


def unmet_flags(cluster: Cluster, run: Run) -> Iterator[tuple[str, WantedFlag, Mapping[str, str]]]:
    """Yield each flag that the inventory asks for and a static pod lacks, with the host and that pod's flags."""
    for host, program, _path, pod in staying_pods(cluster, run):
        for wanted in run.flags_of(host, program):
            if not wanted.is_met(pod.flags):
                yield host, wanted, pod.flags


def flag_gaps(cluster: Cluster, run: Run) -> list[Unknown]:
    """Return what keeps `unmet_flags` from being complete."""
    return unknowns(*run.flags, *map(cluster.existing_hosts.get, run.control_plane), *cluster.control_plane_pods())
