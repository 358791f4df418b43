"""Which webhooks see which requests of a run, and what that does to the run."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..._base.errors import Unknown
from ..._kube.admission.matching import Match, Namespaces, covers, match_covered
from ..._kube.admission.model import AdmissionPolicy, Backend, Call, DryRunAnswer, NodeChanges, Probe, Webhook
from ..._kube.documents import Json

Hits = dict[Call, dict[Webhook, Match]]


def delay(webhooks: Iterable[Webhook]) -> int:
    """Return how many seconds a request waits if none of these answers. Only mutating webhooks take turns."""
    in_turn = together = 0
    for webhook in webhooks:
        if webhook.kind == "mutating":
            in_turn += webhook.timeout
        else:
            together = max(together, webhook.timeout)
    return in_turn + together


def fewest_to_skip(webhooks: Iterable[Webhook], deadline: int) -> list[Webhook]:
    """Return the webhooks without which the rest, all silent, still leave the request in time."""
    skipped = []
    in_turn = together = 0
    for webhook in sorted(webhooks, key=lambda webhook: webhook.timeout):
        mutating = webhook.kind == "mutating"
        if webhook.timeout + in_turn + (together if mutating else 0) < deadline:
            in_turn, together = (in_turn + webhook.timeout, together) if mutating else (in_turn, webhook.timeout)
        else:
            skipped.append(webhook)
    return skipped


@dataclass(frozen=True)
class Admission:
    """The admission control of a cluster, beside the requests of one run."""

    run: NodeChanges
    webhooks: Sequence[Webhook] = ()
    policies: Sequence[AdmissionPolicy] = ()
    calls: Sequence[Call] = ()
    # Those that create the pods of kube-proxy and the CNI, whether or not the run does.
    network_pods: Sequence[Call] = ()
    namespaces: Namespaces = field(default_factory=dict)
    probes: Mapping[Call, Probe] = field(default_factory=dict)
    # Whether every API server honours match conditions.
    has_conditions: bool = True
    # The configurations, by kind and name, with the record of an open window among them.
    configurations: Mapping[tuple[str, str], Json] = field(default_factory=dict)
    # Set where the server may have webhooks and policies that the API does not list.
    unlisted: Unknown | None = None

    @functools.cached_property
    def hits(self) -> Hits:
        # Rules do not tell one namespace from another, and a drain makes its requests in all of them.
        covering: dict[tuple[str, str, bool], list[Webhook]] = {}
        hits = {}
        for call in self.calls:
            shape = (call.operation, call.target, bool(call.namespace))
            if shape not in covering:
                covering[shape] = [webhook for webhook in self.webhooks if covers(webhook.spec, call)]
            hits[call] = self._seeing(call, covering[shape])
        return hits

    def _seeing(self, call: Call, covering: Iterable[Webhook]) -> dict[Webhook, Match]:
        probe, seeing = self.probes.get(call), {}
        # Had a dead fail-closed webhook been called, the dry run would have failed.
        exact = bool(call.dry_run and call.dry_run.faithful and not call.dry_run.name)
        passed = exact and bool(probe and probe.answer is DryRunAnswer.ADMITTED)
        for webhook in covering:
            found = match_covered(webhook.spec, call, self.namespaces)
            if found and probe and probe.webhook == webhook.name:
                seeing[webhook] = Match()
            elif found and not (found.undecided and passed and webhook.fails_dry_runs and webhook.backend.is_dead):
                seeing[webhook] = found
        return seeing

    def taken_down(self, backend: Backend) -> str:
        """Say how the run takes all of a backend down, if it does."""
        nodes = ", ".join(sorted(backend.nodes))
        if backend.nodes and backend.nodes <= self.run.removed:
            return f"all ready pods of {backend.name} are on {nodes}, which this run removes"
        if len(backend.nodes) == 1 and backend.nodes <= self.run.drained and backend.evictable:
            return f"all ready pods of {backend.name} are on {nodes}, which this run drains"
        return ""

    def outage(self, backend: Backend) -> str:
        """Say why a backend does not answer, now or during the run."""
        return f"{backend.name}: {backend.problem}" if backend.is_dead else self.taken_down(backend)

    def lone_node(self, backend: Backend) -> str:
        """Name the node whose loss would take the backend down, if there is one."""
        staying = backend.nodes - self.run.removed
        return f"all ready pods of {backend.name} are on {min(staying)}" if len(staying) == 1 else ""
