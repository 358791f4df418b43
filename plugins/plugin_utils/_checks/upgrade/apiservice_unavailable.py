from __future__ import annotations

import shlex
from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.text import listed
from ..._model.check import Finding, Severity, check
from ...snapshot.snapshot import Snapshot
from ...upgrade.live import LIVE
from ...upgrade.plan import PLAN
from .common import BEFORE, live_of, plan_of


@check("upgrade.apiservice_unavailable", "Every APIService is available.", needs=[PLAN], uses=[LIVE], stages=BEFORE)
def apiservice_unavailable(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan_of(snapshot)
    obstacles = live_of(snapshot).obstacles
    if isinstance(obstacles, Unknown):
        yield obstacles
        return
    for it in obstacles.apiservices:
        held = [namespace.name for namespace in obstacles.terminating if namespace.held_by([it])]
        evidence = [f"its Service {it.namespace}/{it.service} does not serve it: {it.reason}"]
        evidence += [f"so {listed(held)} cannot finish terminating"] if held else []
        # Only a warning: this run may be what mends it.
        yield Finding(
            Severity.WARNING,
            it.name,
            "This APIService is down. Discovery fails for Helm and others, and no namespace can be deleted.",
            evidence,
            "Mend its backend; belay.k8s.verify looks for the cause. Do not strip finalizers. If it is unused:\n"
            f"  kubectl delete apiservice {shlex.quote(it.name)}",
        )
