"""What the checks of single machines share."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from ..._base.errors import Undecided, Unknown, known
from ..._model.check import PREFLIGHT, Judge, Results, check
from ..._model.cluster import LACKING, Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.machine import Machine
from ..._model.needs import HostNeeds
from ..._model.run import Run

MACHINES = (Part.MACHINES, Part.HOSTS, Part.CONFIG_MAPS, Part.NODES)
ONLY_KUBERNETES = "it is about what kubeadm and Kubespray install"
HostJudge = Callable[[Machine, HostNeeds], Iterable[Finding]]


def machines_of(cluster: Cluster, run: Run) -> dict[str, Machine | Unknown]:
    """Return the machines that the run works on."""
    if cluster.is_saved and isinstance(cluster.machines, Unknown):
        raise NotApplicable("the snapshot has nothing on the hosts' machines. Save a new one")
    if not run.needs:
        raise NotApplicable("the run installs nothing on a host")
    machines = known(cluster.machines)
    return {host: machines.get(host, Unknown(LACKING, host)) for host in run.needs}


def _judged(judge: HostJudge, machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    if not needs.may_be_node:
        return
    for finding in judge(machine, needs):
        if finding.severity is Severity.ERROR and not needs.is_certain_node:
            message = f"{finding.message} This holds only if the host is meant to become a node."
            yield replace(finding, severity=Severity.WARNING, message=message)
        else:
            yield finding


def on_each_machine(judge: HostJudge, cluster: Cluster, run: Run) -> Results:
    """Judge the machines one by one, so that a doubt about one costs no other."""
    for host, machine in machines_of(cluster, run).items():
        try:
            yield from _judged(judge, known(machine), run.needs[host])
        except Undecided as undecided:
            yield Unknown(undecided.unknown.reason, undecided.unknown.subject or host)


def machine_check(
    check_id: str,
    summary: str,
    *,
    stages: Sequence[str] = PREFLIGHT,
    on_openshift: bool = False,
    uses: Sequence[Part] = (),
) -> Callable[[HostJudge], Judge]:
    """Declare a check that judges one machine at a time, against what the run needs of it."""
    declare = fleet_check(check_id, summary, stages=stages, on_openshift=on_openshift, uses=uses)
    return lambda judge: declare(functools.partial(on_each_machine, judge))


def fleet_check(
    check_id: str,
    summary: str,
    *,
    stages: Sequence[str] = PREFLIGHT,
    on_openshift: bool = False,
    uses: Sequence[Part] = (),
) -> Callable[[Judge], Judge]:
    """Declare a check that sees all the machines."""
    return check(
        check_id,
        summary,
        uses=[*MACHINES, *uses],
        stages=stages,
        softened_for=("recover",),
        not_on_openshift="" if on_openshift else ONLY_KUBERNETES,
    )


def unless_mended(needs: HostNeeds) -> Severity:
    """Return the severity of a fault that playbooks usually mend as they prepare a new host."""
    if needs.is_foreseen or needs.has_joined:
        return Severity.ERROR
    return Severity.WARNING if needs.has_kubelet else Severity.INFO


def size(amount: float) -> str:
    return f"{amount / 2**30:.1f} GiB" if amount >= 2**30 else f"{amount / 2**20:.0f} MiB"
