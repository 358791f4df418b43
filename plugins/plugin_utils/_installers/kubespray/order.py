"""The order of Kubespray's run, and the ways out of a deadlock in it. Each is tried before it is advised."""

from __future__ import annotations

import re
from dataclasses import replace

from ..._analysis.ordering.simulation import last_resort, simulate
from ..._base.bundled import not_covered
from ..._base.errors import Undecided, Unknown, known
from ..._base.text import pasted
from ..._kube.approver import chart
from ..._kube.documents import Json
from ..._kube.node import CONDITION, Taint
from ..._kube.scheduling import toleration_of
from ..._model.cluster import LACKING, Cluster
from ..._model.run import Run
from ..._model.steps import CauseChain, Deadlock, RunOrder, StepPlan
from . import releases
from .order_settings import OrderSettings
from .steps import COREDNS, METALLB, OWN_TAGS, BeforeTheRun, plan_of

_HOW_TO_SET = {chart.NAME: "A list of tolerations replaces the chart's own, so set all of this", METALLB: "Merge in"}


def _tolerating(settings: OrderSettings, workload: str, taints: list[Taint]) -> tuple[OrderSettings, Json] | None:
    """Return the settings with which a workload tolerates these taints, and the variable to set for that."""
    # To tolerate a cordon defeats the drain, and to tolerate not-ready brings no network.
    added = [toleration_of(taint) for taint in taints if not taint.key.startswith(CONDITION)]
    if added and workload == chart.NAME and settings.approver:
        version, given = settings.approver.version(settings.release), settings.approver.values
        values = {**given, "tolerations": [*chart.pod_spec(version, given)["tolerations"], *added]}
        changed = replace(settings, approver=replace(settings.approver, values=values))
        return changed, {chart.VALUES_VARIABLE: chart.shown(values)}
    if added and workload == METALLB and settings.metallb is not None:
        controller = dict(settings.metallb.get("controller") or {})
        controller["tolerations"] = [*(controller.get("tolerations") or []), *added]
        # The rest of metallb_config may hold BGP passwords.
        changed = replace(settings, metallb={**settings.metallb, "controller": controller})
        return changed, {"metallb_config": {"controller": controller}}
    if added and workload == COREDNS:
        tolerations = [*settings.dns_tolerations, *added]
        return replace(settings, dns_tolerations=tolerations), {"dns_extra_tolerations": tolerations}
    return None


def _starts(settings: OrderSettings, before: BeforeTheRun, workload: str) -> bool:
    """Tell whether the workload is no longer in the way. Another wait may be, and is reported in its turn."""
    deadlock, cluster = simulate(plan_of(settings, before))
    return deadlock.workload != workload if deadlock else bool(cluster.places.get(workload))


def by_tolerations(settings: OrderSettings, before: BeforeTheRun, workload: str, chain: CauseChain) -> str | None:
    for name, taints in chain.repelled.items():
        change = _tolerating(settings, name, taints)
        if change and _starts(change[0], before, workload):
            return f"Let {name} tolerate the taint. {_HOW_TO_SET.get(name, 'Set')}:\n{pasted(change[1])}"
    return None


def _by_tags(settings: OrderSettings, before: BeforeTheRun, deadlock: Deadlock) -> str | None:
    tag = OWN_TAGS.get(deadlock.workload)
    if tag is None:
        return None
    first = replace(settings, tags=replace(settings.tags, skipped=(*settings.tags.skipped, tag)))
    cluster = simulate(plan_of(first, before))[1]
    between = replace(before, nodes=tuple(cluster.nodes.values()))
    runs = f"\n  --skip-tags {','.join(first.tags.skipped)}\n  --tags {tag}"
    if _starts(replace(settings, tags=replace(settings.tags, only=(tag,), skipped=())), between, deadlock.workload):
        return f"Run the playbook twice, once with each of:{runs}"
    if deadlock.chain.root == "missing" and settings.tags.only != (tag,):
        return f"Run the playbook twice, once with each of these, and install what is missing in between:{runs}"
    return None


def _by_release(settings: OrderSettings, before: BeforeTheRun) -> str | None:
    for release in (tag for tag in releases.tags() if tag > settings.release):
        if simulate(plan_of(replace(settings, release=release, waits_for_ready=None, facts={}), before))[0] is None:
            return f"Use Kubespray {release} or later, where this wait is not in the way."
    return None


def remedy(settings: OrderSettings, before: BeforeTheRun, deadlock: Deadlock) -> str:
    """Return the ways out of a deadlock, the smallest change first."""
    ways = [by_tolerations(settings, before, deadlock.workload, deadlock.chain), _by_tags(settings, before, deadlock)]
    if not before.nodes:  # A cluster that exists cannot skip releases.
        ways.append(_by_release(settings, before))
    if not deadlock.workload and deadlock.chain.root == "later":
        ways.append("Install the network first, then run again:\n  --tags network")
    found = list(filter(None, ways)) or [last_resort(deadlock.chain)]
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
        hosts = tuple(host if with_node_taints else replace(host, taints=()) for host in self._settings.hosts)
        return plan_of(replace(self._settings, hosts=hosts), self._before)

    def remedy(self, deadlock: Deadlock) -> str:
        return remedy(self._settings, self._before, deadlock)

    def tolerations_for(self, workload: str, chain: CauseChain) -> str | None:
        return by_tolerations(self._settings, self._before, workload, chain)
