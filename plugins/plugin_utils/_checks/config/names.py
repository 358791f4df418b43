"""Names that an API server's certificate loses when the run issues it again."""

from __future__ import annotations

from ..._analysis.configuration.api_names import reissues
from ..._analysis.trust.trust import present_graph
from ..._base.text import listed
from ..._kube.addresses import normal_name
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, Severity
from ..._model.host import Routes
from ..._model.run import Run
from .common import config_check


def _in_use(cluster: Cluster, run: Run) -> dict[str, str]:
    """Return the names that still lead to an API server, each with how that is known."""
    found = {}
    for host in run.control_plane:
        if isinstance(routes := cluster.routes.get(host), Routes):
            found.update({one: f"{one} is the default address of {host}" for one in (routes.ipv4, routes.ipv6) if one})
    for trust in present_graph(cluster).hosts.values():
        for config in (config for config in trust.kubeconfigs if config.name and not config.dormant):
            found[config.name] = f"{config.path} on {trust.name} calls it as {config.name}"
    return {normal_name(name): why for name, why in found.items()}


@config_check(
    "config.name_lost",
    "An API server's certificate that the run issues again keeps the names that are in use.",
    uses=[Part.ANSWERS, Part.CERTIFICATES, Part.HOSTS],
)
def name_lost(cluster: Cluster, run: Run) -> Results:
    rehearsal = run.rehearsal
    require_cluster(cluster)
    for reissue in (one for one in reissues(cluster, run, rehearsal) if one.lost):
        in_use = _in_use(cluster, run)
        uses = [in_use[name] for name in map(normal_name, reissue.lost) if name in in_use]
        yield Finding(
            # Any other name may be that of a host which has left.
            Severity.WARNING if uses else Severity.INFO,
            reissue.host,
            f"The run issues the API server's certificate again without {listed(reissue.lost)}. A client that calls "
            "the server so will refuse it.",
            [f"{reissue.path} is issued again, since it lacks {listed(reissue.added)}", *uses],
            "Add each name that clients use to supplementary_addresses_in_ssl_keys.",
        )
