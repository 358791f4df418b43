"""Feature gates, admission plugins and flags that the target version of Kubernetes does not accept."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..._base.errors import Unknown, attempted, known, unknowns
from ..._base.text import unique
from ..._kube.flags import gate_name
from ..._kube.kubeadm_config import DOCUMENTS, KUBE_PROXY, KUBEADM, KUBELET
from ..._kube.kubelet import KUBELET_CONFIG, KubeletSettings, gate_entries
from ..._kube.names import GATES, PLUGINS, Objection, gate_objection, objection
from ..._model.check import Results
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable
from ..._model.host import ControlPlanePod
from ..._model.planned import PLUGIN_FLAGS, ConfiguredNames, NameSource, PlannedNames, names_in_flags
from ..._model.run import Run
from .common import error_if, hardening_check, live_kubelets, setting

GATE, PLUGIN, FLAG = "feature gate", "admission plugin", "flag"
_LISTS = ("feature-gates", *PLUGIN_FLAGS)
_KUBEADM_FLAGS = "/var/lib/kubelet/kubeadm-flags.env"
# kubeadm wrote it there, and its upgrade takes it out again.
_CLEANED = ("pod-infra-container-image",)
_REBUILT = (
    "kubeadm writes this file anew from its ConfigMap, so it matters only if your playbook or a patch adds it again"
)


def _kind(given: ConfiguredNames) -> str:
    return {GATES: GATE, "kubeadm": GATE, PLUGINS: PLUGIN}.get(given.table, FLAG)


def _objection(given: ConfiguredNames, entry: str, minor: int) -> Objection | Unknown | None:
    if _kind(given) == GATE:
        return gate_objection(given.table, entry, minor, given.emulates)
    return objection(given.table, entry, minor)


def _listed_without(text: str, names: Collection[str]) -> str:
    return ",".join(entry for entry in text.split(",") if gate_name(entry) not in names)


def _flags_without(text: str, names: Collection[str]) -> str:
    def rewritten(match: re.Match[str]) -> str:
        name, value = match[1].replace("_", "-"), _listed_without(match[2] or "", names)
        if name in names or (name in _LISTS and not value):
            return ""
        return f"--{name}={value}" if name in _LISTS else match[0]

    return " ".join(re.sub(r"--([\w-]+)(?:(?:=| +(?!-))(\S+))?", rewritten, text).split())


def _without(value: Any, names: Collection[str]) -> Any:
    """Return a variable's value without these gates, plugins or flags."""
    if isinstance(value, dict):
        inner = {key: _without(item, names) for key, item in value.items() if key in (*_LISTS, "featureGates")}
        kept = {key: item for key, item in {**value, **inner}.items() if key not in names}
        return {key: item for key, item in kept.items() if item or key not in inner}
    if isinstance(value, list):
        # A flag and its value may be two items.
        items = re.split(r" (?=--)", " ".join(map(str, value))) if str(value[:1]).startswith("['--") else value
        return [rest for item in items if (rest := _without(str(item), names))]
    return _flags_without(value, names) if "--" in str(value) else _listed_without(str(value), names)


def _fix(place: NameSource, kind: str, names: list[str], in_variable: Collection[str]) -> str:
    listed = ", ".join(f"--{name}" if kind == FLAG else name for name in names)
    if place.kind == "variable":
        if place.value is None:
            return f"Remove {listed} from {place.name}."
        return setting(f"Remove {listed}", {place.name: _without(place.value, in_variable)})
    if place.kind == "ConfigMap":
        return f"Remove {listed}:\n  kubectl -n kube-system edit configmap {place.name}"
    if place.deferred_reason:
        return f"Remove {listed} from {place.name}, and from whatever puts it there."
    if not all(re.fullmatch(r"[\w-]+", name) for name in names):
        return f"Remove {listed} from {place.name}."
    either = "|".join(names)
    if kind == FLAG:
        script = f's/--({either})(=[^ "]*| +[^- "$\\\\][^ "]*)?( |"|$)/\\3/g'
    else:
        script = f"/^ +({either}):/d; s/\\b({either})=[A-Za-z01]*,?//g"
    return f"Remove {listed}, on each of these hosts:\n  sed -i -E {shlex.quote(script)} {shlex.quote(place.name)}"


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


def _live_names(cluster: Cluster, run: Run) -> PlannedNames:
    if cluster.is_first_install:
        raise NotApplicable("what your playbook gives to a new cluster cannot be seen")
    upgrades, how_known = run.operation.name == "upgrade", "the running version"
    in_config_maps = attempted(_in_config_maps, cluster, upgrades)
    given, gaps = [] if isinstance(in_config_maps, Unknown) else in_config_maps, unknowns(in_config_maps)
    if upgrades:
        how_known = "from belay_kube_version"
        if run.target_is_assumed:
            how_known = "the next minor; set belay_kube_version for another"
        kubelets, unread = live_kubelets(cluster, run)
        pods = list(cluster.control_plane_pods())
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


def _refused_names(kind: str, cluster: Cluster, run: Run) -> Results:
    names = run.names() or _live_names(cluster, run)
    yield from names.gaps
    if isinstance(names.target, Unknown):
        yield from (names.target for given in names.given if _kind(given) == kind)
        return
    # The programs that share a place get one finding, and a variable's fix drops what is wrong of any kind.
    found: dict[tuple[str, str, tuple[str, ...]], tuple[NameSource, list[str], dict[str, Objection]]] = {}
    wrong: dict[str, set[str]] = {}
    for given in names.given:
        results = {gate_name(entry): _objection(given, entry, names.target.minor) for entry in given.entries}
        objections = {name: result for name, result in results.items() if isinstance(result, Objection)}
        wrong.setdefault(given.place.name, set()).update(objections)
        if _kind(given) != kind:
            continue
        if given.place.kind != "file" or kind == GATE:  # Most flags in a file are kubeadm's own.
            yield from unknowns(*results.values())
        if objections:
            key = (given.place.subject, given.place.name, given.entries)
            place, programs, earlier = found.get(key, (given.place, [], {}))
            place = place if given.place.deferred_reason else given.place
            found[key] = (place, [*programs, given.program], {**earlier, **objections})
    for place, programs, objections in found.values():
        certain = any(fault.certain for fault in objections.values())
        where = place.name if place.kind != "ConfigMap" else f"the ConfigMap {place.subject}"
        evidence = [fault.reason for fault in objections.values()]
        evidence.append(f"the target is Kubernetes {names.target.series}, {names.how_known}")
        if place.deferred_reason:
            evidence.append(place.deferred_reason)
        who, article = ", ".join(dict.fromkeys(programs)), "an" if kind == PLUGIN else "a"
        message = f"{who} {'will' if certain else 'may'} refuse to start with {article} {kind} in {where}."
        fix = _fix(place, kind, list(objections), wrong[place.name])
        yield Finding(error_if(certain and not place.deferred_reason), place.subject, message, evidence, fix)


for _check_id, _kind_of_name, _summary in (
    ("hardening.feature_gate", GATE, "The target version of Kubernetes accepts every feature gate that is set."),
    ("hardening.admission_plugin", PLUGIN, "The target version of Kubernetes has every admission plugin that is set."),
    ("hardening.flag", FLAG, "The target version of Kubernetes accepts every flag that is set."),
):
    hardening_check(_check_id, _summary, uses=[Part.HOSTS, Part.CONFIG_MAPS])(partial(_refused_names, _kind_of_name))
