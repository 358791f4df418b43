"""Every place that gives names to Kubernetes' programs, and the version that will read them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...module_utils._portable.flags import parse_flags
from .._base.errors import Unknown
from .._base.secrecy import holds_a_secret
from .._base.versions import Version
from .._installers.kubespray.variables import Unresolved
from .._kube.kubeadm_config import PROGRAMS
from .._kube.names import GATES, PLUGINS, gate_name
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section
from . import kubelets
from .control_plane import APISERVER, Stored, gate_entries, kubeadm_target, static_pods, stored
from .inventory import Inventory, collecting, inventory_of

PLUGIN_FLAGS = ("enable-admission-plugins", "disable-admission-plugins")
# The word that stands for each program in Kubespray's variables.
_SHORT = {APISERVER: "apiserver", "kube-controller-manager": "controller", "kube-scheduler": "scheduler"}
_KUBEADM_FLAGS, _KUBEADM_CONFIG = "/var/lib/kubelet/kubeadm-flags.env", "/var/lib/kubelet/config.yaml"
# kubeadm wrote it there, and its upgrade takes it out again.
_CLEANED = ("pod-infra-container-image",)
_REBUILT = (
    "kubeadm writes this file anew from its ConfigMap, so it matters only if your playbook or a patch adds it again"
)
_NOT_REBUILT = "this run leaves the static pods as they are, so it takes effect at the next upgrade or join"


@dataclass(frozen=True)
class NameSource:
    # variable, ConfigMap or file
    kind: str
    name: str
    subject: str
    # Why this run may get past it.
    doubt: str = ""
    # Of a variable, where it may be printed.
    value: Any = None


@dataclass(frozen=True)
class ConfiguredNames:
    place: NameSource
    program: str
    # One of names.yml.
    table: str
    # Gates are Name=value.
    entries: tuple[str, ...]
    emulates: bool = False


@dataclass(frozen=True)
class PlannedNames:
    given: tuple[ConfiguredNames, ...]
    target: Version | Unknown
    how_known: str
    gaps: tuple[Unknown, ...] = ()


def _split(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in text.split(",") if word.strip())


def _in_flags(place: NameSource, program: str, flags: Mapping[str, str]) -> Iterator[ConfiguredNames]:
    yield ConfiguredNames(place, program, program, tuple(flags))
    yield ConfiguredNames(place, program, GATES, _split(flags.get("feature-gates", "")), "emulated-version" in flags)
    if program == APISERVER:
        yield ConfiguredNames(place, program, PLUGINS, _split(",".join(flags.get(name, "") for name in PLUGIN_FLAGS)))


class _FromKubespray:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory

    def _place(self, name: str, host: str | None = None, doubt: str = "") -> NameSource:
        value = self._inventory.get(name, host) if self._inventory.is_literal(name, host) else None
        return NameSource("variable", name, name, doubt, None if holds_a_secret(name, value) else value)

    def _gates(self, program: str, own: str, host: str | None = None, doubt: str = "") -> ConfiguredNames:
        name = own if self._inventory.get(own, host) else "kube_feature_gates"
        entries = _split(",".join(self._inventory.words(name, host)))
        return ConfiguredNames(self._place(name, host, doubt), program, GATES, entries)

    def control_plane(self) -> Iterator[ConfiguredNames]:
        inventory = self._inventory
        doubt = "" if inventory.rebuilds_control_plane else _NOT_REBUILT
        for program, short in _SHORT.items():
            name = f"kube_kubeadm_{short}_extra_args"
            flags = parse_flags([f"--{key}={value}" for key, value in inventory.mapping(name).items()])
            yield from _in_flags(self._place(name, doubt=doubt), program, flags)
            gates = self._gates(program, f"kube_{short}_feature_gates", doubt=doubt)
            yield replace(gates, emulates="emulated-version" in flags)
        yield self._gates("kube-proxy", "kube_proxy_feature_gates", doubt=doubt)
        for name, program, table in (
            ("kube_apiserver_enable_admission_plugins", APISERVER, PLUGINS),
            ("kube_apiserver_disable_admission_plugins", APISERVER, PLUGINS),
            ("kubeadm_feature_gates", "kubeadm", "kubeadm"),
        ):
            yield ConfiguredNames(
                self._place(name, doubt=doubt), program, table, _split(",".join(inventory.words(name)))
            )

    def kubelet(self, host: str) -> Iterator[ConfiguredNames]:
        inventory = self._inventory
        gates = self._gates("kubelet", "kubelet_feature_gates", host)
        yield gates
        for prefix in ("kubelet", "kubelet_node"):
            names = flags_name, config_name = f"{prefix}_custom_flags", f"{prefix}_config_extra_args"
            if not any(inventory.raw(name, host) for name in names):
                continue
            if prefix == "kubelet_node" and (
                inventory.release >= Version(2, 27) or "kube_node" not in inventory.words("group_names", host)
            ):
                continue
            flags = parse_flags(" ".join(inventory.words(flags_name, host)).split())
            yield from _in_flags(self._place(flags_name, host), "kubelet", flags)
            if not gates.entries:  # Otherwise their key comes later in the file, and wins.
                entries = gate_entries(inventory.mapping(config_name, host))
                yield ConfiguredNames(self._place(config_name, host), "kubelet", GATES, entries)

    def names(self) -> PlannedNames | str:
        inventory, gaps = self._inventory, []
        given: dict[tuple[Any, ...], ConfiguredNames] = {}
        if not inventory.configures_control_plane and not inventory.kubelets:
            return "the run configures neither the control plane nor a kubelet"
        sources = [self.control_plane()] * inventory.configures_control_plane
        for source in (*sources, *map(self.kubelet, inventory.kubelets)):
            try:
                for it in source:
                    if it.entries:
                        given.setdefault((it.place.name, it.program, it.table, it.entries), it)
            except Unresolved as error:
                gaps.append(error.unknown)
        try:
            target: Version | Unknown = inventory.kubernetes
        except Unresolved as error:
            target = error.unknown
        return PlannedNames(tuple(given.values()), target, "from kube_version", tuple(dict.fromkeys(gaps)))


def _in_config_maps(config: Stored, upgrades: bool) -> Iterator[ConfiguredNames]:
    doubt = "" if upgrades else "it takes effect at the next upgrade or join"
    places = {name: NameSource("ConfigMap", name, f"kube-system/{name}", doubt) for name in config.gates}
    for program in PROGRAMS:
        yield from _in_flags(places["kubeadm-config"], program, config.flags[program])
    yield ConfiguredNames(places["kubeadm-config"], "kubeadm", "kubeadm", config.gates["kubeadm-config"])
    yield ConfiguredNames(places["kubelet-config"], "kubelet", GATES, config.gates["kubelet-config"])
    yield ConfiguredNames(places["kube-proxy"], "kube-proxy", GATES, config.gates["kube-proxy"])


def _in_kubelet(host: str, kubelet: kubelets.Kubelet) -> Iterator[ConfiguredNames]:
    for path in dict.fromkeys(file for file, _name, _value in kubelet.flags):
        flags = {name: value for file, name, value in kubelet.flags if file == path}
        if path == _KUBEADM_FLAGS:
            flags = {name: value for name, value in flags.items() if name not in _CLEANED}
        yield from _in_flags(NameSource("file", path, host), "kubelet", flags)
    for path, config in kubelet.configs:
        place = NameSource("file", path, host, _REBUILT if path == _KUBEADM_CONFIG else "")
        yield ConfiguredNames(place, "kubelet", GATES, gate_entries(config))


def _from_kubeadm(collector: Collector) -> PlannedNames | str:
    if collector.snapshot.is_first_install:
        return "what your playbook gives to a new cluster cannot be seen"
    upgrades, config = collector.snapshot.operation.name == "upgrade", stored(collector)
    gaps = [config] if isinstance(config, Unknown) else []
    given = [] if isinstance(config, Unknown) else list(_in_config_maps(config, upgrades))
    if upgrades:
        pods, (found, unread) = static_pods(collector), kubelets.read_kubelets(collector)
        gaps += [*pods.gaps, *unread]
        live = [it for host, kubelet in found.items() for it in _in_kubelet(host, kubelet)]
        for pod in pods.pods:
            live += _in_flags(NameSource("file", pod.path, pod.host, _REBUILT), pod.program, pod.flags)
        # A file that kubeadm writes only repeats its ConfigMap.
        stated = {(it.program, it.table, gate_name(entry)) for it in given for entry in it.entries}
        for it in live:
            own = [entry for entry in it.entries if (it.program, it.table, gate_name(entry)) not in stated]
            given.append(replace(it, entries=tuple(own)) if it.place.doubt else it)
    how_known = "the running version"
    if upgrades:
        is_stated = collector.settings["belay_kube_version"] is not None
        how_known = "from belay_kube_version" if is_stated else "the next minor; set belay_kube_version for another"
    target = kubeadm_target(collector) or Unknown("the version is not known. Set belay_kube_version.", "control plane")
    return PlannedNames(tuple(it for it in given if it.entries), target, how_known, tuple(dict.fromkeys(gaps)))


def _first_round(collector: Collector) -> Mapping[str, Any]:
    operation = collector.snapshot.operation
    return kubelets.first_round(collector) if (operation.installer, operation.name) == ("kubeadm", "upgrade") else {}


def _collect(collector: Collector) -> PlannedNames | str:
    inventory = inventory_of(collector)
    return _FromKubespray(inventory).names() if inventory else _from_kubeadm(collector)


NAMES: Section[PlannedNames | str] = Section("names of gates, plugins and flags", collecting(_collect), _first_round)
