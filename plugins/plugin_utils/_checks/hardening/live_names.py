"""The gates, plugins and flags that kubeadm's ConfigMaps and the hosts' files give to the next programs that start."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._base.errors import Unknown, attempted, known, unknowns
from ..._base.text import unique
from ..._kube.kubeadm_config import DOCUMENTS, KUBE_PROXY, KUBEADM, KUBELET
from ..._kube.kubelet import KUBELET_CONFIG, KubeletSettings, gate_entries
from ..._kube.names import GATES, gate_name
from ..._model.cluster import Cluster
from ..._model.finding import NotApplicable
from ..._model.host import ControlPlanePod
from ..._model.planned_flags import ConfiguredNames, NameSource, PlannedNames, names_in_flags
from ..._model.run import Run
from .common import live_kubelets

_KUBEADM_FLAGS = "/var/lib/kubelet/kubeadm-flags.env"

# kubeadm wrote it there, and its upgrade takes it out again.
_CLEANED = ("pod-infra-container-image",)

_REBUILT = (
    "kubeadm writes this file anew from its ConfigMap, so it matters only if your playbook or a patch adds it again"
)


def _in_config_maps(cluster: Cluster, upgrades: bool) -> list[ConfiguredNames]:
    deferred = "" if upgrades else "it takes effect at the next upgrade or join"
    places = {name: NameSource("ConfigMap", name, f"kube-system/{name}", deferred) for name in DOCUMENTS}
    found: list[ConfiguredNames] = []
    if stored := known(cluster.kubeadm_config):
        for program, flags in known(stored.flags).items():
            found += names_in_flags(places[KUBEADM], program, flags)
        found.append(ConfiguredNames(places[KUBEADM], "kubeadm", "kubeadm", known(stored.feature_gates)))
    for name, program, config in (
        (KUBELET, "kubelet", cluster.kubelet_config),
        (KUBE_PROXY, "kube-proxy", cluster.kube_proxy_config),
    ):
        found.append(ConfiguredNames(places[name], program, GATES, known(known(config).feature_gates)))
    return found


def _in_kubelet(host: str, kubelet: KubeletSettings) -> Iterator[ConfiguredNames]:
    for path in unique(flag.file for flag in kubelet.flags):
        flags = {flag.name: flag.value for flag in kubelet.flags if flag.file == path}
        if path == _KUBEADM_FLAGS:
            flags = {name: value for name, value in flags.items() if name not in _CLEANED}
        yield from names_in_flags(NameSource("file", path, host), "kubelet", flags)
    for path, config in known(kubelet.configs).items():
        place = NameSource("file", path, host, _REBUILT if path == KUBELET_CONFIG else "")
        yield ConfiguredNames(place, "kubelet", GATES, gate_entries(config))


def live_names(cluster: Cluster, run: Run) -> PlannedNames:
    if cluster.is_first_install:
        raise NotApplicable("what your playbook gives to a new cluster cannot be seen")
    upgrades, how_known = run.operation.name == "upgrade", "the running version"
    in_config_maps = attempted(_in_config_maps, cluster, upgrades)
    given, gaps = [] if isinstance(in_config_maps, Unknown) else in_config_maps, unknowns(in_config_maps)
    if upgrades:
        how_known = (
            "the next minor; set belay_kube_version for another" if run.target_is_assumed else "from belay_kube_version"
        )
        (kubelets, unread), pods = live_kubelets(cluster, run), list(cluster.control_plane_pods())
        gaps += [*unknowns(*pods), *unread]
        in_files = [names for host, kubelet in kubelets.items() for names in _in_kubelet(host, kubelet)]
        for own in (own for own in pods if isinstance(own, ControlPlanePod)):
            in_files += names_in_flags(NameSource("file", own.path, own.host, _REBUILT), own.program, own.pod.flags)
        # A file that kubeadm writes only repeats its ConfigMap.
        stated = {(names.program, names.table, gate_name(entry)) for names in given for entry in names.entries}
        for names in in_files:
            new = tuple(
                entry for entry in names.entries if (names.program, names.table, gate_name(entry)) not in stated
            )
            given.append(replace(names, entries=new) if names.place.deferred_reason else names)
    target = run.api_server_version() or Unknown("the version is not known. Set belay_kube_version.", "control plane")
    return PlannedNames(tuple(names for names in given if names.entries), target, how_known, tuple(unique(gaps)))
