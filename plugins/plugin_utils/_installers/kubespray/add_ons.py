"""Kubespray's add-ons, the approver among them, and the PodSecurity configuration that their pods must meet."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..._base.errors import Undecided, Unknown
from ..._base.versions import Version, known_version, parse_version
from ..._kube.approver import chart
from ..._kube.approver.rules import ApproverRules, rules_of
from ..._kube.documents import Invalid, Json, mapping
from ..._kube.flags import ADMISSION_FLAG
from ..._kube.names import GATES, table
from ..._kube.pod_security import PodSecurityConfig, is_enabled, pod_security_of
from ..._model.operation import INSTALLING
from ..._model.planned import AddOn, Approver, ServingPlan
from ..._model.run import Run
from ..._model.variables import Variables, is_on
from . import releases

# By network plugin: the variable with which it does kube-proxy's work.
_REPLACING_KUBE_PROXY = {
    "calico": "calico_bpf_enabled",
    "cilium": "cilium_kube_proxy_replacement",
    "kube-router": "kube_router_run_service_proxy",
}


def installs(run: Run, *tags: str) -> bool:
    """Tell whether the coming run applies the add-on with these tags."""
    first = next((host for host in run.control_plane if host not in (*run.lost, *run.operation.removed)), None)
    return (
        run.operation.name in INSTALLING
        and first not in run.operation.outside_limit
        and run.operation.tags.select(*tags)
    )


def planned_add_ons(run: Run) -> Iterator[AddOn]:
    variables = run.variables
    for entry in run.fact("add_ons"):
        if "enabled" in entry and not (variables.value(entry["enabled"]) and installs(run, *entry["tags"])):
            continue
        is_for_another_plugin = "plugin" in entry and variables.value("kube_network_plugin") != entry["plugin"]
        if is_for_another_plugin or not run.has_entry(entry):
            continue
        variable, usual = entry["namespace"]
        details = {key: entry[key] for key in ("because", "then", "labels_namespace") if key in entry}
        namespace = str((variable and variables.value(variable)) or usual)
        add_on = AddOn(entry["name"], namespace, entry.get("needs"), **details)
        for switch, changes in entry.get("if_off", {}).items():
            if variables.value(switch) is False:
                add_on = replace(add_on, **changes)
        yield add_on


def has_kube_proxy(variables: Variables, host: str = "") -> bool:
    """Tell whether kubeadm is to install kube-proxy. A network plugin may take its place."""
    # https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/kubespray_defaults/defaults/main/main.yml#L50-L61
    switch = _REPLACING_KUBE_PROXY.get(str(variables.setting("kube_network_plugin", "calico", host)))
    replacement = variables.setting(switch, False, host) if switch else False
    if is_on(replacement) or replacement == "strict" or is_on(variables.setting("kube_proxy_remove", False, host)):
        return False
    return "addon/kube-proxy" not in str(variables.setting("kubeadm_init_phases_skip", [], host))


def approver_chart(run: Run) -> str | None:
    """Return the version of the approver's chart in this release, if it has one and the inventory enables it."""
    is_wanted = run.variables.value("kubelet_csr_approver_enabled")
    return releases.kubespray_fact("approver_chart", run.require_release()) if is_wanted else None


def planned_charts(run: Run) -> Iterator[str]:
    if approver_chart(run) and installs(run, "apps", chart.NAME):
        yield chart.NAME
    is_custom = run.variables.value("kube_network_plugin") == "custom_cni"
    if is_custom and run.variables.value("custom_cni_chart_release_name") and installs(run, "network"):
        yield "the network plugin"


def written_pod_security(run: Run, kubernetes: Version | Unknown, rendered: Json | None) -> PodSecurityConfig | None:
    """Return the policy that the run writes. None if there is none, or the API servers get or keep another file.

    `rendered` is the file as the rehearsal has it. Without that, the template is imitated.
    """
    # https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/kubernetes/control-plane/templates/podsecurity.yaml.j2
    variables = run.variables
    if not run.configures_control_plane:
        return None
    writes_file = variables.value("kube_apiserver_admission_control_config_file")
    in_use = {posixpath.basename(pod.flags.get(ADMISSION_FLAG, "")) for pod in run.cluster.api_servers.values()}
    others_in_use = in_use - {"", "admission-controls.yaml" if writes_file else ""}
    if (others_in_use and not run.applies_configuration) or run.extra_api_server_flag(ADMISSION_FLAG):
        return None
    if isinstance(kubernetes, Unknown):  # The standards hardly differ between two versions.
        kubernetes = run.cluster.oldest_version or Version(1, table(GATES).newest)
    disabled = {"disable-admission-plugins": ",".join(variables.words("kube_apiserver_disable_admission_plugins"))}
    config = PodSecurityConfig(kubernetes.minor, is_enabled(disabled, kubernetes.minor))
    if rendered and writes_file:
        return pod_security_of({**disabled, ADMISSION_FLAG: "admission-controls.yaml"}, kubernetes.minor, rendered)
    if not (
        variables.value("kube_pod_security_use_default")
        and writes_file
        and "PodSecurity" in variables.words("kube_apiserver_enable_admission_plugins")
        and releases.kubespray_fact("writes_pod_security", run.require_release())
    ):
        return config
    return replace(
        config,
        level=str(variables.value("kube_pod_security_default_enforce")),
        version=str(variables.value_or("kube_pod_security_default_enforce_version") or "latest"),
        namespaces=tuple(variables.words("kube_pod_security_exemptions_namespaces")),
        usernames=tuple(variables.words("kube_pod_security_exemptions_usernames")),
        runtime_classes=tuple(variables.words("kube_pod_security_exemptions_runtime_class_names")),
    )


@dataclass(frozen=True)
class PlannedChart:
    """kubelet-csr-approver, as Kubespray is to install it."""

    values: Mapping[str, Any] = field(default_factory=dict)
    # None for the release's own.
    pinned: Version | None = None

    def version(self, release: Version) -> Version:
        return self.pinned or known_version(releases.kubespray_fact("approver_chart", release))


def planned_chart(run: Run) -> PlannedChart | None:
    variables = run.variables
    own = approver_chart(run)
    if not own:
        return None
    stated = variables.value("kubelet_csr_approver_chart_version") or own
    version = parse_version(stated)
    if version is None:
        raise Undecided(f"kubelet_csr_approver_chart_version is '{stated}', which is not one version.", chart.NAME)
    values = mapping(variables.value(chart.VALUES_VARIABLE), chart.VALUES_VARIABLE)
    return PlannedChart(values, None if version == parse_version(own) else version)


def planned_rules(version: Version, values: Mapping[str, Any]) -> ApproverRules | Unknown | Invalid:
    try:
        program = chart.program_version(version, values)
        if program is None:
            return Unknown("image.tag does not tell the approver's version")
        return rules_of(program, chart.environment(version, values))
    except Invalid as error:
        return error


def _has_tls_bootstrap(variables: Variables, host: str) -> bool:
    rotates = variables.value("kubelet_rotate_server_certificates", host)
    extra = variables.value_or("kubelet_config_extra_args", host=host)
    return is_on(extra.get("serverTLSBootstrap", rotates) if isinstance(extra, dict) else rotates)


def _installs_approver(run: Run) -> bool:
    """Tell whether the tags select it: as a step of its own, among the apps, or both."""
    is_upgrade, is_an_app = run.operation.name == "upgrade", "approver" in run.fact("apps")
    inherited: list[tuple[str, ...]] = [()] if is_upgrade or not is_an_app else []
    if is_an_app:
        inherited += [("apps",), ("csi-driver",)] if is_upgrade else [("apps",)]
    return any(installs(run, chart.NAME, *tags) for tags in inherited)


def _absence(run: Run) -> str:
    if run.fact("approver_chart"):
        return "kubelet_csr_approver_enabled is false"
    first = next(tag for tag in releases.tags() if releases.kubespray_fact("approver_chart", tag))
    return f"Kubespray {run.release} has no approver; it comes with {first}"


def serving_plan(run: Run, hosts: Sequence[str], playbooks: Sequence[str]) -> ServingPlan:
    planned, approver = planned_chart(run), None
    if planned is not None:
        version = planned.version(run.require_release())
        approver = Approver(planned_rules(version, planned.values), planned.values, version, _installs_approver(run))
    nodes = {host: run.node_name(host) for host in hosts if _has_tls_bootstrap(run.variables, host)}
    is_new = run.cluster.is_first_install
    joins = run.operation.name != "verify" and (is_new or run.operation.tags.select("kubeadm"))
    return ServingPlan(
        nodes,
        frozenset(run.hosts if joins else ()),
        approver,
        absence="" if planned else _absence(run),
        approved_afterwards=any("approve_serving_certs" in name for name in playbooks),
        dns_etchosts=str(run.variables.stated("dns_etchosts") or "") if nodes or planned else "",
        writes_dns=is_new or installs(run, "apps", "coredns"),
    )
