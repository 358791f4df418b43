"""Kubespray's add-ons, and the PodSecurity configuration that will judge their pods."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._kube.approver import chart
from ..._kube.flags import ADMISSION_FLAG
from ..._kube.names import GATES, table
from ..._kube.pod_security import PodSecurityConfig, is_enabled
from ..._model.operation import INSTALLING
from ..._model.planned import AddOn
from ..._model.run import Run
from . import releases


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
        if ("plugin" in entry and variables.value("kube_network_plugin") != entry["plugin"]) or not run.has_entry(
            entry
        ):
            continue
        variable, usual = entry["namespace"]
        details = {key: entry[key] for key in ("because", "then", "labels_namespace") if key in entry}
        add_on = AddOn(
            entry["name"], str((variable and variables.value(variable)) or usual), entry.get("needs"), **details
        )
        for switch, changes in entry.get("if_off", {}).items():
            if variables.value(switch) is False:
                add_on = replace(add_on, **changes)
        yield add_on


def planned_charts(run: Run) -> Iterator[str]:
    variables = run.variables
    has_approver = variables.value("kubelet_csr_approver_enabled") and releases.kubespray_fact(
        "approver_chart", run.require_release()
    )
    if has_approver and installs(run, "apps", chart.NAME):
        yield chart.NAME
    has_own_network = variables.value("kube_network_plugin") == "custom_cni" and variables.value(
        "custom_cni_chart_release_name"
    )
    if has_own_network and installs(run, "network"):
        yield "the network plugin"


def written_pod_security(run: Run, kubernetes: Version | Unknown) -> PodSecurityConfig | None:
    """Return None where the run writes no policy, or the API servers get another file or keep their own."""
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
