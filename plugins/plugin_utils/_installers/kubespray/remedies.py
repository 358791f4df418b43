"""Ways out of a deadlock in Kubespray's run. A change of settings, tags or release is tried on the model first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..._analysis.ordering.deadlock import CauseChain, Deadlock, simulate
from ..._base.text import pasted
from ..._kube.approver import chart
from ..._kube.scheduling import CONDITION, Taint, toleration_of
from ...ordering import releases
from .order_settings import APPROVER, APPROVER_VALUES, OrderSettings
from .steps import COREDNS, METALLB, OWN_TAGS, Live, plan_of


def _tolerating(
    choices: OrderSettings, workload: str, taints: list[Taint]
) -> tuple[OrderSettings, dict[str, Any]] | None:
    """The choices with more tolerations, and the variable to set."""
    # To tolerate a cordon defeats the drain, and to tolerate not-ready brings no network.
    added = [toleration_of(taint) for taint in taints if not taint.key.startswith(CONDITION)]
    if added and workload == APPROVER and choices.approver:
        version, given = choices.approver.version(choices.release), choices.approver.values
        values = {**given, "tolerations": [*chart.pod_spec(version, given)["tolerations"], *added]}
        return replace(choices, approver=replace(choices.approver, values=values)), {
            APPROVER_VALUES: chart.shown(values)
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


def _starts(choices: OrderSettings, live: Live, workload: str) -> bool:
    """Whether the workload is no longer in the way. Another wait may be, and is reported in its turn."""
    deadlock, cluster = simulate(plan_of(choices, live))
    return deadlock.workload != workload if deadlock else bool(cluster.places.get(workload))


def by_tolerations(choices: OrderSettings, live: Live, workload: str, chain: CauseChain) -> str | None:
    for name, taints in chain.repelled.items():
        change = _tolerating(choices, name, taints)
        if change and _starts(change[0], live, workload):
            how = {APPROVER: "A list of tolerations replaces the chart's own, so set all of this", METALLB: "Merge in"}
            return f"Let {name} tolerate the taint. {how.get(name, 'Set')}:\n{pasted(change[1])}"
    return None


def _by_tags(choices: OrderSettings, live: Live, deadlock: Deadlock) -> str | None:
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


def _by_release(choices: OrderSettings, live: Live) -> str | None:
    for release in releases.changes_after(choices.release):
        if simulate(plan_of(replace(choices, release=release, waits_for_ready=None), live))[0] is None:
            return f"Use Kubespray {release} or later, where this wait is not in the way."
    return None


def last_resort(chain: CauseChain) -> str:
    return {
        "cordon": "Uncordon a node that it may use, or add one.",
        "cycle": "Let one workload of the cycle do without the other: a toleration, the host's network or its DNS.",
        "later": f"Move the step '{chain.late_step}' before the wait.",
        "missing": "Install what is missing first.",
        "selector": "Label a node to match, or change the selector.",
        "skipped": "Run the step that is left out as well.",
        "taint": "Take the taint off a node, or tolerate it.",
    }[chain.root]


def _remedies(choices: OrderSettings, live: Live, deadlock: Deadlock) -> Iterator[str | None]:
    yield by_tolerations(choices, live, deadlock.workload, deadlock.chain)
    yield _by_tags(choices, live, deadlock)
    if not live.nodes:  # A cluster that exists cannot skip releases.
        yield _by_release(choices, live)
    if not deadlock.workload and deadlock.chain.root == "later":
        yield "Install the network first, then run again:\n  --tags network"


def remedy(choices: OrderSettings, live: Live, deadlock: Deadlock) -> str:
    """The smallest first."""
    found = list(filter(None, _remedies(choices, live, deadlock))) or [last_resort(deadlock.chain)]
    return "\n".join([found[0], *(f"Or {text[0].lower()}{text[1:]}" for text in found[1:])])
