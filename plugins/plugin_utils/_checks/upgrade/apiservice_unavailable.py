from __future__ import annotations

import shlex

from ..._base.errors import known
from ..._base.text import listed
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import upgrade_check


@upgrade_check(
    "upgrade.apiservice_unavailable", "Every APIService is available.", uses=[Part.APISERVICES, Part.NAMESPACES]
)
def apiservice_unavailable(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    for it in known(cluster.unavailable_apiservices):
        held = [name for name, namespace in known(cluster.namespaces).items() if namespace.waits_for_discovery]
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
