from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.webhooks.obstacles import Level, out_of_reach
from ..._analysis.webhooks.survey import admission_of
from ..._model.check import PREFLIGHT
from ..._model.cluster import Cluster
from ..._model.finding import Finding
from ..._model.run import Run
from .common import findings, webhook_check


@webhook_check(
    "webhooks.joining_server",
    "A new control-plane host can register before it has a pod network.",
    stages=PREFLIGHT,
)
def joining_server(cluster: Cluster, run: Run) -> Iterator[Finding]:
    admission = admission_of(cluster, run)
    cause = (
        f"The new API server on {', '.join(admission.run.new_servers)} cannot reach this webhook, however healthy: "
        "a host gets its pod network only after it has registered."
    )
    certain = "Its kubelet registers through that server, so the join will fail, after its etcd member was added."
    possible = "Until then, the join stalls on these requests whenever they are sent to that server."
    texts = {Level.FAILS: (f"{cause} {certain}", ""), Level.MAY_FAIL: (f"{cause} {possible}", "")}
    return findings(admission, out_of_reach(admission), texts)
