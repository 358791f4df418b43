"""The PodSecurity configuration after the run, with the add-ons and the workloads that it will judge."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .._base.errors import Undecided, Unknown
from .._base.versions import Version
from .._kube.flags import ADMISSION_FLAG
from .._kube.pod_security import ENFORCE, PodSecurityConfig, Standard, pod_security_of
from .._kube.static_pod import StaticPod
from .._model.check import require_cluster
from .._model.cluster import Cluster
from .._model.finding import NotApplicable
from .._model.planned import AddOn
from .._model.run import Run


@dataclass(frozen=True)
class PodSecurityForecast:
    config: PodSecurityConfig
    # Whether this run writes the configuration from the inventory.
    from_inventory: bool = False
    # Written, but read only once the static pods are rebuilt.
    postponed: bool = False
    # By namespace, as they will be.
    labels: dict[str, Mapping[str, str]] = field(default_factory=dict)
    # Why the labels of the live namespaces are not known.
    labels_gap: Unknown | None = None
    add_ons: tuple[AddOn, ...] = ()

    def standard(self, namespace: str) -> Standard:
        return self.config.standard(namespace, self.labels.get(namespace, {}))

    @property
    def enforcing_namespaces(self) -> list[str]:
        return [name for name in self.labels if self.standard(name).level != "privileged"]


def running_pod_security(
    cluster: Cluster, version: Version | None, planned: StaticPod | None = None
) -> PodSecurityConfig:
    """Return what API servers of this version make of the hosts' file: with their flags, or the `planned` ones."""
    if not cluster.installed:
        gap = next(iter(cluster.unread), Unknown("its file is your own, and is on no host yet", "PodSecurity"))
        raise Undecided(gap.reason, gap.subject)
    if version is None:
        raise Undecided("the API server's version is not known", "control plane")
    if planned:
        return pod_security_of(planned.flags, version.minor, cluster.planned_pod_security)
    best = max(cluster.installed, key=lambda member: member.server.ready)
    return pod_security_of(cluster.api_servers[best.name].flags, version.minor, cluster.pod_security)


def pod_security_forecast(cluster: Cluster, run: Run) -> PodSecurityForecast:
    written = run.pod_security()
    if written is None and not run.configures_control_plane:
        require_cluster(cluster)
    config = written or running_pod_security(cluster, run.api_server_version(), run.planned_api_server())
    if not config.enabled:
        raise NotApplicable("PodSecurity is off")
    has_file = any(pod.flags.get(ADMISSION_FLAG) for pod in cluster.api_servers.values())
    postponed = written is not None and not run.applies_configuration and not has_file
    forecast = PodSecurityForecast(config, written is not None, postponed)
    if isinstance(cluster.namespaces, dict):
        forecast = replace(forecast, labels={name: namespace.labels for name, namespace in cluster.namespaces.items()})
    elif not cluster.is_first_install:
        gap = Unknown(f"the namespaces cannot be read: {cluster.namespaces.reason}", "API")
        forecast = replace(forecast, labels_gap=gap)
    if config.level == "privileged" and not any(ENFORCE in labels for labels in forecast.labels.values()):
        return forecast
    add_ons = tuple(run.add_ons())
    relabelled = {add_on.namespace: {ENFORCE: "privileged"} for add_on in add_ons if add_on.labels_namespace}
    return replace(forecast, add_ons=add_ons, labels={**forecast.labels, **relabelled})


def may_enforce(cluster: Cluster, run: Run) -> bool:
    return bool(pod_security_forecast(cluster, run).enforcing_namespaces)
