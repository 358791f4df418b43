"""What csr_approver_wait does in one round."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..._analysis.serving.approver_health import awaited_approver, restarts, surroundings_of
from ..._analysis.serving.progress import Awaited, awaited_nodes
from ..._analysis.serving.state import Object, ServingState, query
from ..._kube.approver import chart
from ..._transport.fleet import Request
from ..engine.waiting import Waiter

WORKLOADS = {"/apis/apps/v1/daemonsets": True, "/apis/apps/v1/deployments": False}


def awaited_in(
    state: ServingState,
    nodes: Sequence[str] | None,
    workloads: Callable[[], Sequence[tuple[Object, bool]]],
    excused: Mapping[str, int] | None,
) -> list[Awaited]:
    """With `excused` None, no approver is waited for."""
    around = surroundings_of(state, functools.cache(workloads))
    awaited = list(awaited_nodes(state, nodes))
    if any(it.cause == "denied" for it in awaited) and around.dns_is_starting:
        awaited = list(awaited_nodes(state, nodes, dns_is_starting=True))
    approver = None if excused is None else awaited_approver(state, around, excused)
    if approver is None:
        return awaited
    # Until the approver runs, what became of earlier requests says nothing of the next.
    return [approver, *(Awaited(it.subject, it.text) if it.cause == "denied" else it for it in awaited)]


class Watch:
    def __init__(
        self,
        call: Callable[[Request], Any],
        waiter: Waiter,
        nodes: Sequence[str] | None,
        approver: str | None,
        namespace: str | None,
    ) -> None:
        self._call, self._waiter, self._nodes, self._approver = call, waiter, nodes, approver
        self._query = query(nodes, approver, namespace)
        self._excused: dict[str, int] = {}
        self.state: ServingState | None = None

    def look(self) -> list[Awaited]:
        self.state = state = ServingState.of(self._call(Request("serving_state", server={}, **self._query)))
        if self._waiter.is_recovering:
            self._excused = restarts(state)
        return awaited_in(state, self._nodes, self._workloads, self._excused if self._approver else None)

    def _workloads(self) -> list[tuple[Object, bool]]:
        return [
            (item, daemon)
            for path, daemon in WORKLOADS.items()
            for item in self._call(Request("api_list", server={}, path=path, fields=chart.DEPLOYMENT_FIELDS))
        ]
