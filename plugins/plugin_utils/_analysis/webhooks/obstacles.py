"""The ways in which a webhook holds up a run. The checks report them, and the window goes around them."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..._kube.admission.matching import Match, covers, match_covered
from ..._kube.admission.model import BackendHealth, Call, DryRunAnswer, Webhook
from .admission import Admission, delay, fewest_to_skip
from .calls import pod_creation


class Level(enum.Enum):
    FAILS = "the request fails"
    MAY_FAIL = "it fails unless the run is lucky"
    FRAGILE = "it fails when one more thing goes wrong"
    SOUND = "it fails only if a healthy, spread backend does"


@dataclass
class Obstacle:
    webhook: Webhook
    level: Level
    causes: dict[str, None] = field(default_factory=dict)
    calls: dict[Call, Match] = field(default_factory=dict)


_Hit = tuple[Webhook, Level, str, Call]


def _gathered(admission: Admission, hits: Iterable[_Hit]) -> list[Obstacle]:
    found: dict[tuple[Webhook, Level], Obstacle] = {}
    for webhook, level, cause, call in hits:
        obstacle = found.setdefault((webhook, level), Obstacle(webhook, level))
        obstacle.causes[cause] = None
        obstacle.calls[call] = admission.hits[call][webhook]
    return list(found.values())


def _standing(admission: Admission, webhook: Webhook) -> tuple[Level, str]:
    backend = webhook.backend
    if outage := admission.outage(backend):
        return Level.FAILS, outage
    if lone := admission.lone_node(backend):
        return Level.FRAGILE, lone
    if backend.health is BackendHealth.UNTESTED:
        return Level.SOUND, f"{backend.name} was not tested: {backend.problem}"
    return Level.SOUND, f"{backend.name} answers" + (f", from {len(backend.nodes)} nodes" if backend.nodes else "")


def failing_closed(admission: Admission) -> list[Obstacle]:
    standing = {webhook: _standing(admission, webhook) for webhook in admission.webhooks if webhook.fails_closed}
    hits = [
        (webhook, *standing[webhook], call)
        for call, seeing in admission.hits.items()
        for webhook in seeing
        if webhook in standing and not (call.can_wait and admission.run.has_room and not webhook.backend.is_dead)
    ]
    return _gathered(admission, hits)


def _late(webhooks: list[Webhook], call: Call) -> Iterator[tuple[Webhook, str]]:
    """Yield the webhooks to skip for a request to be in time if none of these answers, each with the sum."""
    if skipped := fewest_to_skip(webhooks, call.deadline):
        longest = sorted(webhooks, key=lambda webhook: -webhook.timeout)[:4]
        terms = ", ".join(f"{webhook.name} ({webhook.kind}) {webhook.timeout} s" for webhook in longest)
        more = f" and {len(webhooks) - len(longest)} more" if len(webhooks) > len(longest) else ""
        text = f"the timeouts come to {delay(webhooks)} s: {terms}{more}"
        yield from ((webhook, text) for webhook in skipped)


def _delays(admission: Admission) -> Iterator[_Hit]:
    standing = {webhook: _standing(admission, webhook) for webhook in admission.webhooks}
    for call, seeing in admission.hits.items():
        failing_open = [webhook for webhook in seeing if not webhook.fails_closed]
        silent = [webhook for webhook in seeing if webhook.backend.health is BackendHealth.SILENT]
        probe = admission.probes.get(call)
        if probe and probe.answer is DryRunAnswer.ADMITTED:
            silent = []
        if probe and probe.answer is DryRunAnswer.LATE and delay(silent) < call.deadline <= delay(seeing):
            # A backend that shakes hands and then hangs. The server does not say which.
            for webhook, text in _late(list(seeing), call):
                yield webhook, Level.FAILS, text, call
            continue
        reported = set()
        for level, stalled in (
            (Level.FAILS, [webhook for webhook in silent if not webhook.fails_closed]),
            (Level.FRAGILE, [webhook for webhook in failing_open if standing[webhook][0] is not Level.SOUND]),
            (Level.SOUND, failing_open),
        ):
            for webhook, text in _late(stalled, call):
                if webhook not in reported:
                    reported.add(webhook)
                    yield from ((webhook, level, cause, call) for cause in (text, standing[webhook][1]))


def delaying(admission: Admission) -> list[Obstacle]:
    obstacles = _gathered(admission, _delays(admission))
    stalled = {obstacle.webhook for obstacle in obstacles if obstacle.level is Level.FAILS}
    for obstacle in obstacles:
        if obstacle.level is Level.FAILS:
            # It enforces nothing, and a run whose every request waits for it outlasts the installer's patience.
            webhook = obstacle.webhook
            obstacle.calls.update({call: hits[webhook] for call, hits in admission.hits.items() if webhook in hits})
    return [obstacle for obstacle in obstacles if obstacle.level is Level.FAILS or obstacle.webhook not in stalled]


def _out_of_reach(admission: Admission) -> Iterator[_Hit]:
    for call, seeing in admission.hits.items():
        if not (call.precedes_network or call.races_network):
            continue
        level = Level.FAILS if call.precedes_network and admission.run.registers_locally else Level.MAY_FAIL
        silent = {webhook for webhook in seeing if webhook.backend.health is BackendHealth.SILENT}
        unreachable = [webhook for webhook in seeing if webhook.backend.behind_network or webhook in silent]
        causes = [(webhook, "") for webhook in unreachable if webhook.fails_closed]
        causes += _late([webhook for webhook in unreachable if not webhook.fails_closed], call)
        for webhook, text in causes:
            if webhook.backend.behind_network:
                reason = f"{webhook.backend.name} is a Service, reached through kube-proxy and the pod network"
                yield from ((webhook, level, cause, call) for cause in (reason, text) if cause)


def out_of_reach(admission: Admission) -> list[Obstacle]:
    """Return the webhooks that a joining API server cannot reach, since its host has no pod network yet."""
    hits = list(_out_of_reach(admission)) if admission.run.new_servers else []
    fatal = {webhook for webhook, level, _cause, _call in hits if level is Level.FAILS}
    hits = [(webhook, Level.FAILS if webhook in fatal else level, cause, call) for webhook, level, cause, call in hits]
    return _gathered(admission, hits)


def denying(admission: Admission) -> list[Obstacle]:
    hits = [
        (webhook, Level.FAILS if call.dry_run and call.dry_run.faithful else Level.SOUND, probe.message, call)
        for call, probe in admission.probes.items()
        for webhook in admission.hits[call]
        if probe.answer is DryRunAnswer.DENIED and webhook.name == probe.webhook
    ]
    return _gathered(admission, hits)


@dataclass(frozen=True)
class WebhookDeadlock:
    webhook: Webhook
    # own, network or cycle
    kind: str
    calls: dict[Call, Match]


def _reachable(edges: dict[str, set[str]]) -> dict[str, int]:
    """Return for each backend a bit for every backend that it holds up, directly or not, in the order of `edges`."""
    bits = {name: 1 << index for index, name in enumerate(edges)}
    reach = {name: sum(bits[target] for target in targets) for name, targets in edges.items()}
    for via, bit in bits.items():
        for name, reached in reach.items():
            if reached & bit:
                reach[name] = reached | reach[via]
    return reach


def deadlocks(admission: Admission) -> Iterator[WebhookDeadlock]:
    any_pod = pod_creation("", "", "default", {})
    closed = (webhook for webhook in admission.webhooks if webhook.fails_closed)
    gates = [webhook for webhook in closed if webhook.backend.own_pods and covers(webhook.spec, any_pod)]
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
            by_pod = {call: match_covered(webhook.spec, call, admission.namespaces) for call in admission.network_pods}
            if network := {call: found for call, found in by_pod.items() if found}:
                yield WebhookDeadlock(webhook, "network", network)
