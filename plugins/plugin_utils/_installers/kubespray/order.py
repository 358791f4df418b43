"""The order of Kubespray's run, and the ways out of a deadlock in it. Each is tried before it is advised."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..._analysis.ordering.simulation import last_resort, simulate
from ..._base.bundled import not_covered
from ..._base.errors import Undecided, Unknown, known
from ..._base.text import pasted
from ..._kube.approver import chart
from ..._kube.node import CONDITION, Taint
from ..._kube.scheduling import toleration_of
from ..._model.cluster import LACKING, Cluster
from ..._model.run import Run
from ..._model.steps import CauseChain, Deadlock, RunOrder, StepPlan
from . import releases
from .order_settings import OrderSettings
from .steps import COREDNS, METALLB, OWN_TAGS, BeforeTheRun, plan_of


def _tolerating(
    choices: OrderSettings, workload: str, taints: list[Taint]
) -> tuple[OrderSettings, dict[str, Any]] | None:
    """The choices with more tolerations, and the variable to set."""
    # To tolerate a cordon defeats the drain, and to tolerate not-ready brings no network.
    added = [toleration_of(taint) for taint in taints if not taint.key.startswith(CONDITION)]
    if added and workload == chart.NAME and choices.approver:
        version, given = choices.approver.version(choices.release), choices.approver.values
        values = {**given, "tolerations": [*chart.pod_spec(version, given)["tolerations"], *added]}
        return replace(choices, approver=replace(choices.approver, values=values)), {
            chart.VALUES_VARIABLE: chart.shown(values)
        }
    if added and workload == METALLB and choices.metallb is not None:
        controller = dict(choices.metallb.get("controller") or {})
        controller["tolerations"] = [*(controller.get("tolerations") or []), *added]
        # The rest of metallb_config may hold BGP passwords.
        changed = replace(choices, metallb={**choices.metallb, "controller": controller})
        return changed, {"metallb_config": {"controller": controller}}
    if added and workload == COREDNS:
        tolerations = [*choices.dns_tolerations, *added]
        return replace(choices, dns_tolerations=tolerations), {"dns_extra_tolerations": tolerations}
    return None


def _starts(choices: OrderSettings, live: BeforeTheRun, workload: str) -> bool:
    """Whether the workload is no longer in the way. Another wait may be, and is reported in its turn."""
    deadlock, cluster = simulate(plan_of(choices, live))
    return deadlock.workload != workload if deadlock else bool(cluster.places.get(workload))


def by_tolerations(choices: OrderSettings, live: BeforeTheRun, workload: str, chain: CauseChain) -> str | None:
    for name, taints in chain.repelled.items():
        change = _tolerating(choices, name, taints)
        if change and _starts(change[0], live, workload):
            how = {
                chart.NAME: "A list of tolerations replaces the chart's own, so set all of this",
                METALLB: "Merge in",
            }
            return f"Let {name} tolerate the taint. {how.get(name, 'Set')}:\n{pasted(change[1])}"
    return None


def _by_tags(choices: OrderSettings, live: BeforeTheRun, deadlock: Deadlock) -> str | None:
    tag = OWN_TAGS.get(deadlock.workload)
    if tag is None:
        return None
    first = replace(choices, tags=replace(choices.tags, skipped=(*choices.tags.skipped, tag)))
    cluster = simulate(plan_of(first, live))[1]
    between = replace(live, nodes=tuple(cluster.nodes.values()))
    runs = f"\n  --skip-tags {','.join(first.tags.skipped)}\n  --tags {tag}"
    if _starts(replace(choices, tags=replace(choices.tags, only=(tag,), skipped=())), between, deadlock.workload):
        return f"Run the playbook twice, once with each of:{runs}"
    if deadlock.chain.root == "missing" and choices.tags.only != (tag,):
        return f"Run the playbook twice, once with each of these, and install what is missing in between:{runs}"
    return None


def _by_release(choices: OrderSettings, live: BeforeTheRun) -> str | None:
    for release in (tag for tag in releases.tags() if tag > choices.release):
        if simulate(plan_of(replace(choices, release=release, waits_for_ready=None), live))[0] is None:
            return f"Use Kubespray {release} or later, where this wait is not in the way."
    return None


def _remedies(choices: OrderSettings, live: BeforeTheRun, deadlock: Deadlock) -> Iterator[str | None]:
    yield by_tolerations(choices, live, deadlock.workload, deadlock.chain)
    yield _by_tags(choices, live, deadlock)
    if not live.nodes:  # A cluster that exists cannot skip releases.
        yield _by_release(choices, live)
    if not deadlock.workload and deadlock.chain.root == "later":
        yield "Install the network first, then run again:\n  --tags network"


def remedy(choices: OrderSettings, live: BeforeTheRun, deadlock: Deadlock) -> str:
    """The smallest first."""
    found = list(filter(None, _remedies(choices, live, deadlock))) or [last_resort(deadlock.chain)]
    return "\n".join([found[0], *(f"Or {text[0].lower()}{text[1:]}" for text in found[1:])])


def _before_the_run(cluster: Cluster, settings: OrderSettings) -> BeforeTheRun:
    nodes, deployments = {}, []
    if not cluster.is_first_install:
        try:
            nodes = known(cluster.nodes)
            if settings.approver is not None or settings.metallb is not None:
                deployments = cluster.workloads_of("Deployment", detail="add-ons")
        except Undecided as undecided:
            raise Undecided(f"the nodes cannot be read: {undecided.unknown.reason}", "API") from None
    if nodes or settings.plugin not in ("cni", "none"):
        return BeforeTheRun(tuple(nodes.values()), tuple(deployments))
    host = settings.hosts[0].host
    files = cluster.cni_files.get(host, Unknown(LACKING))
    if isinstance(files, Unknown):
        raise Undecided(f"whether it has a CNI configuration is not known: {files.reason}", host)
    # Podman and CRI-O bring these with their packages; they are no network for a cluster.
    has_own = any(not re.search("podman|crio|loopback", name) for name in files)
    return BeforeTheRun((), tuple(deployments), has_own)


class KubesprayOrder(RunOrder):
    def __init__(self, run: Run, settings: OrderSettings) -> None:
        self._settings = settings
        self.assumes_no_cluster = not run.cluster.readable and run.operation.name == "cluster"
        self._before = BeforeTheRun() if self.assumes_no_cluster else _before_the_run(run.cluster, settings)
        if settings.plugin == "custom_cni" and settings.external_cloud and not self._before.nodes:
            self.unknown_chart = str(run.variables.value("custom_cni_chart_release_name") or "")
        if settings.approver is not None:
            self.chart_doubt = not_covered(chart.TABLE, chart.NAME, settings.approver.version(settings.release))

    def plan(self, with_node_taints: bool = True) -> StepPlan:
        hosts = (
            self._settings.hosts
            if with_node_taints
            else tuple(replace(host, taints=()) for host in self._settings.hosts)
        )
        return plan_of(replace(self._settings, hosts=hosts), self._before)

    def remedy(self, deadlock: Deadlock) -> str:
        return remedy(self._settings, self._before, deadlock)

    def tolerations_for(self, workload: str, chain: CauseChain) -> str | None:
        return by_tolerations(self._settings, self._before, workload, chain)
