"""Who will ask for a serving certificate, and who will decide."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._kube.approver.rules import ApproverRules, ExpectedCsr
from ..._kube.scheduling import Invalid
from .resolution import Resolution
from .state import CertificateStatus, Object, ServingState


@dataclass(frozen=True)
class Approver:
    rules: ApproverRules | Unknown | Invalid
    # The inventory's values and chart, on Kubespray with the approver enabled.
    values: Mapping[str, Any] | None = None
    chart: Version | None = None
    # False for the one that is in the cluster, and that this run leaves as it is.
    from_this_run: bool = True


@dataclass(frozen=True)
class ServingForecast:
    # Of every node with serverTLSBootstrap.
    asks: Mapping[str, ExpectedCsr] = field(default_factory=dict)
    # Those of them that are in the cluster after this run.
    present: tuple[str, ...] = ()
    # None before there is a cluster.
    state: ServingState | Unknown | None = None
    approver: Approver | None = None
    # Why Kubespray brings none.
    absence: str = ""
    # Whether the inventory has the approver, but this run does not install it.
    postponed: bool = False
    approved_afterwards: bool = False
    resolution: Resolution = field(default_factory=Resolution)
    dns_etchosts: str = ""
    # Read only where a node lacks its certificate. Each with whether it is a DaemonSet.
    workloads: tuple[tuple[Object, bool], ...] = ()

    def holds_one(self, node: str) -> bool:
        return isinstance(self.state, ServingState) and self.state.holding(node).holds is CertificateStatus.ISSUED
