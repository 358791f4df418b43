"""What csr_approver_wait does in one round."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..._analysis.serving.approver_health import awaited_in, restarts
from ..._analysis.serving.progress import Awaited
from ..._analysis.serving.state import ServingState, query
from ..._kube.workload import Workload, workload_query
from ..._transport.fleet import Request
from ..engine.waiting import Waiter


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

    def _workloads(self) -> list[Workload]:
        return [
            Workload(kind, item)
            for kind in ("DaemonSet", "Deployment")
            for item in self._call(Request("list_workloads", server={}, **workload_query(kind)))
        ]
