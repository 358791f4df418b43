"""The flags, feature gates and admission plugins that Kubespray's variables give to Kubernetes' programs."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from ....module_utils._portable.flags import parse_flags
from ..._ansible.ansible_private import trusted
from ..._base.errors import Undecided, Unknown, attempted, unknowns
from ..._base.secrecy import holds_a_secret
from ..._base.text import unique
from ..._base.versions import Version, known_version, parse_version
from ..._kube.documents import split_list
from ..._kube.flags import in_kubeadms_order, is_encryption_flag, is_repeatable, same_value
from ..._kube.kubelet import gate_entries
from ..._kube.names import GATES, PLUGINS
from ..._kube.static_pod import APISERVER
from ..._model.finding import NotApplicable
from ..._model.planned import ConfiguredNames, NameSource, PlannedNames, WantedFlag, names_in_flags
from ..._model.run import Run
from ..._model.variables import Variables
from .releases import kubespray_fact, tracked_variables, varying_defaults
from .variables import KubesprayVariables

_VALUE, _CONDITION = "belay_own_flag_value", "belay_own_flag_condition"
# The word that stands for each program in Kubespray's variables.
_SHORT_NAMES = {APISERVER: "apiserver", "kube-controller-manager": "controller", "kube-scheduler": "scheduler"}
_NOT_REBUILT = "this run leaves the static pods as they are, so it takes effect at the next upgrade or join"


@dataclass(frozen=True)
class OwnFlag:
    # Empty where no variable changes it.
    variable: str
    value: str
    # Whether it takes effect, and not the extra argument.
    wins: bool


def own_flag(variables: KubesprayVariables, release: Version | None, extra: WantedFlag) -> OwnFlag | None:
    """Return Kubespray's own value of a flag that is among the extra arguments. None if it gives none that is known."""
    # https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/kubernetes/control-plane/templates/kubeadm-config.v1beta4.yaml.j2
    if is_repeatable(extra.flag):  # Both values count.
        return None
    rule = kubespray_fact("own_flags")[extra.component].get(extra.flag)
    if written := variables.rehearsed.flags(extra.host):
        given = written[extra.component]
        others = [
            value for flag, value in given.arguments if flag == extra.flag and not same_value(value, str(extra.value))
        ]
        wins = not same_value(given.pod.flags.get(extra.flag, ""), str(extra.value))
        return OwnFlag((rule or {}).get("variable", ""), others[-1], wins) if others else None
    if rule is None or (release and "since" in rule and release < known_version(rule["since"])):
        return None
    templates = {
        # The brackets keep Ansible from making a number or a list of the text.
        _VALUE: f"<{rule.get('value') or '{{ ' + rule['variable'] + ' }}'}>",
        _CONDITION: "{{ 'given' if " + rule.get("when", "true") + " else 'left out' }}",
    }
    # A condition may name a switch that only later releases have.
    switches = dict.fromkeys(tracked_variables() - varying_defaults(), False)
    condition = variables.with_defaults({**switches, **trusted(templates)}).value_or(_CONDITION, host=extra.host)
    bracketed = variables.with_defaults(trusted(templates)).value_or(_VALUE, host=extra.host)
    if condition != "given" or bracketed is None:
        return None
    value = str(bracketed)[1:-1]
    values = [str(extra.value), value] if rule.get("late") else [value, str(extra.value)]
    version = parse_version(variables.value_or("kube_version", host=extra.host))
    _flag, winner = in_kubeadms_order([(extra.flag, given) for given in values], version)[-1]
    return OwnFlag(rule.get("variable", ""), value, winner != extra.value)


def _text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _extra_flag(variables: KubesprayVariables, release: Version | None, extra: WantedFlag) -> WantedFlag:
    """Return an extra argument, or Kubespray's own value of that flag if kubeadm lets that one win."""
    own, value = own_flag(variables, release, extra), str(extra.value)
    if own is None or same_value(own.value, value):
        return extra
    variable = own.variable or WantedFlag.TEMPLATE
    if own.wins:
        return replace(extra, variable=variable, value=own.value, overridden=(extra.variable, value))
    return replace(extra, overridden=(variable, own.value))


def wanted_flags(variables: KubesprayVariables, release: Version | None, host: str) -> Iterator[WantedFlag | Unknown]:
    """Yield only what the operator set: a default may have moved since the manifests were written, and harm nobody."""
    written = variables.rehearsed.flags(host)
    for program, rules in kubespray_fact("variable_flags").items():
        name = kubespray_fact("extra_arguments")[program]
        given = attempted(variables.stated, name, host)
        yield from unknowns(given)
        extra = {str(flag).replace("_", "-"): value for flag, value in given.items()} if isinstance(given, dict) else {}
        for flag, value in extra.items():
            if not is_encryption_flag(flag):
                yield _extra_flag(variables, release, WantedFlag(host, program, flag, name, _text(value)))
        for name, rule in rules.items():
            is_overruled = rule["flag"] in extra or ("unless" in rule and variables.value_or(rule["unless"], host=host))
            if is_overruled or not variables.is_set(name, host):
                continue
            value = attempted(variables.value, name, host)
            if isinstance(value, Unknown):
                yield value
            elif rule.get("switch"):
                is_given = rule["flag"] in written[program].pod.flags if written else bool(value)
                yield WantedFlag(host, program, rule["flag"], name, is_given)
            elif value not in (None, "", []):
                stated = written[program].pod.flags.get(rule["flag"]) if written else _text(value)
                if stated is not None:
                    yield WantedFlag(host, program, rule["flag"], name, stated, rule.get("unset"))


def _source(variables: Variables, name: str, host: str = "", deferred_reason: str = "") -> NameSource:
    value = variables.value(name, host) if variables.is_literal(name, host) else None
    return NameSource("variable", name, name, deferred_reason, None if holds_a_secret(name, value) else value)


def _gates(variables: Variables, program: str, own: str, host: str = "", deferred_reason: str = "") -> ConfiguredNames:
    name = own if variables.value(own, host) else "kube_feature_gates"
    entries = split_list(",".join(variables.words(name, host)))
    return ConfiguredNames(_source(variables, name, host, deferred_reason), program, GATES, entries)


def _of_control_plane(run: Run) -> Iterator[ConfiguredNames]:
    variables, deferred = run.variables, "" if run.applies_configuration else _NOT_REBUILT
    for program, short in _SHORT_NAMES.items():
        name = f"kube_kubeadm_{short}_extra_args"
        flags = parse_flags([f"--{key}={value}" for key, value in variables.mapping(name).items()])
        yield from names_in_flags(_source(variables, name, "", deferred), program, flags)
        gates = _gates(variables, program, f"kube_{short}_feature_gates", "", deferred)
        yield replace(gates, emulates="emulated-version" in flags)
    yield _gates(variables, "kube-proxy", "kube_proxy_feature_gates", "", deferred)
    for name, program, table in (
        ("kube_apiserver_enable_admission_plugins", APISERVER, PLUGINS),
        ("kube_apiserver_disable_admission_plugins", APISERVER, PLUGINS),
        ("kubeadm_feature_gates", "kubeadm", "kubeadm"),
    ):
        entries = split_list(",".join(variables.words(name)))
        yield ConfiguredNames(_source(variables, name, "", deferred), program, table, entries)


def _of_kubelet(run: Run, host: str, is_worker: bool) -> Iterator[ConfiguredNames]:
    variables = run.variables
    gates = _gates(variables, "kubelet", "kubelet_feature_gates", host)
    yield gates
    for prefix in ("kubelet", "kubelet_node"):
        flags_name, config_name = f"{prefix}_custom_flags", f"{prefix}_config_extra_args"
        if not (variables.given(host).get(flags_name) or variables.given(host).get(config_name)):
            continue
        if prefix == "kubelet_node":
            is_read = kubespray_fact("has_kubelet_node_variables", run.require_release())
            if not (is_read and is_worker):
                continue
        flags = parse_flags(" ".join(variables.words(flags_name, host)).split())
        yield from names_in_flags(_source(variables, flags_name, host), "kubelet", flags)
        if not gates.entries:  # Otherwise their key comes later in the file, and wins.
            entries = gate_entries(variables.mapping(config_name, host))
            yield ConfiguredNames(_source(variables, config_name, host), "kubelet", GATES, entries)


def planned_names(run: Run, workers: Collection[str], target: Version | Unknown) -> PlannedNames:
    if not run.configures_control_plane and not run.configured_kubelets:
        raise NotApplicable("the run configures neither the control plane nor a kubelet")
    sources = [_of_control_plane(run)] if run.configures_control_plane else []
    sources += [_of_kubelet(run, host, host in workers) for host in run.configured_kubelets]
    given: dict[Hashable, ConfiguredNames] = {}
    gaps = []
    for source in sources:
        try:
            for names in source:
                if names.entries:
                    given.setdefault((names.place.name, names.program, names.table, names.entries), names)
        except Undecided as undecided:
            gaps.append(undecided.unknown)
    return PlannedNames(tuple(given.values()), target, "from kube_version", tuple(unique(gaps)))
