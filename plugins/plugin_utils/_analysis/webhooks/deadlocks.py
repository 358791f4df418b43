"""Fail-closed webhooks that, once down, keep themselves from coming back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ..._kube.admission.matching import Match, covers, match_covered
from ..._kube.admission.model import Call, Webhook
from .admission import Admission
from .calls import pod_creation


@dataclass(frozen=True)
class WebhookDeadlock:
    webhook: Webhook
    # own, network or cycle
    kind: str
    calls: dict[Call, Match]


def _reachable(edges: dict[str, set[str]]) -> dict[str, int]:
    """For each backend, a bit for every backend that it holds up, directly or not. Bits are in the order of `edges`."""
    bits = {name: 1 << index for index, name in enumerate(edges)}
    reach = {name: sum(bits[target] for target in targets) for name, targets in edges.items()}
    for via, bit in bits.items():
        for name, reached in reach.items():
            if reached & bit:
                reach[name] = reached | reach[via]
    return reach


def deadlocks(admission: Admission) -> Iterator[WebhookDeadlock]:
    any_pod = pod_creation("", "", "default", {})
    gates = [it for it in admission.webhooks if it.fails_closed and it.backend.own_pods and covers(it.spec, any_pod)]
    pods = {webhook.backend.name: call for webhook in gates if (call := webhook.backend.own_pods)}
    edges: dict[str, set[str]] = {name: set() for name in pods}
    held: dict[Webhook, dict[str, Match]] = {}
    for webhook in gates:
        matches = ((name, match_covered(webhook.spec, call, admission.namespaces)) for name, call in pods.items())
        held[webhook] = {name: found for name, found in matches if found}
        edges[webhook.backend.name].update(held[webhook])
    reach, positions = _reachable(edges), {name: index for index, name in enumerate(edges)}
    for webhook in gates:
        own = webhook.backend.name
        if own in held[webhook]:
            yield WebhookDeadlock(webhook, "own", {pods[own]: held[webhook][own]})
        back = 1 << positions[own]
        if cycle := {pods[name]: found for name, found in held[webhook].items() if name != own and reach[name] & back}:
            yield WebhookDeadlock(webhook, "cycle", cycle)
        if webhook.backend.on_pod_network:
            seen = ((call, match_covered(webhook.spec, call, admission.namespaces)) for call in admission.network_pods)
            if network := {call: found for call, found in seen if found}:
                yield WebhookDeadlock(webhook, "network", network)
