"""The PodSecurity policy after the run, with the add-ons and the workloads that it will judge."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .._base.errors import Unknown
from .._installers.kubespray.arguments import own_flag
from .._installers.kubespray.variables import Unresolved
from .._kube.pod_security import ENFORCE, PodSecurityConfig
from .._kube.pod_standards import ANNOTATIONS, SPEC_FIELDS
from .._kube.static_pod import kubeadm_api_server
from ..snapshot.collector import Collector, Listing
from ..snapshot.snapshot import Section
from .control_plane import APISERVER, kubeadm_target, running_version
from .facts import data
from .inventory import Inventory, collecting, inventory_of
from .live_policy import ADMISSION_FLAG, read_policy

NAMESPACES = Listing("/api/v1/namespaces", ("metadata.name", "metadata.labels"))
MUTATORS = Listing(
    "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations", ("metadata.name", "webhooks.rules")
)
KINDS = {
    "Deployment": "/apis/apps/v1/deployments",
    "StatefulSet": "/apis/apps/v1/statefulsets",
    "DaemonSet": "/apis/apps/v1/daemonsets",
    "ReplicaSet": "/apis/apps/v1/replicasets",
    "ReplicationController": "/api/v1/replicationcontrollers",
    "CronJob": "/apis/batch/v1/cronjobs",
}
EXEMPTIONS = "kube_pod_security_exemptions_namespaces"


@dataclass(frozen=True)
class AddOn:
    name: str
    namespace: str
    needs: str | None
    because: str = ""
    then: str = ""
    labels_namespace: bool = False


@dataclass(frozen=True)
class Workload:
    kind: str
    namespace: str
    name: str
    # How many it has now.
    pods: int
    pod: Mapping[str, Any]


@dataclass(frozen=True)
class Admission:
    policy: PodSecurityConfig
    # Whether this run writes the policy from Kubespray's variables.
    from_inventory: bool = False
    # Written, but read only once the static pods are rebuilt.
    postponed: bool = False
    # By namespace, as they will be.
    labels: dict[str, Mapping[str, str]] = field(default_factory=dict)
    add_ons: tuple[AddOn, ...] = ()
    # None where there is no cluster yet.
    workloads: tuple[Workload, ...] | None = None
    drains: bool = False
    # Webhook configurations that may change a pod before it is judged.
    mutators: tuple[str, ...] = ()
    # The first keeps both checks from passing, the second only that of the workloads.
    no_labels: Unknown | None = None
    no_workloads: Unknown | None = None


def _running_files(collector: Collector) -> set[str]:
    paths = (it.setup.flags.get(ADMISSION_FLAG) for it in collector.snapshot.installed if it.setup)
    return {posixpath.basename(path) for path in paths if path}


def _written(collector: Collector, inventory: Inventory) -> PodSecurityConfig | None:
    """None where the run writes no policy, or the API servers are given another file or keep the one they have."""
    if not inventory.configures_control_plane:
        return None
    writes_file = inventory.get("kube_apiserver_admission_control_config_file")
    written = {"admission-controls.yaml"} if writes_file else set()
    if not inventory.rebuilds_control_plane and _running_files(collector) - written:
        return None
    if extra := inventory.mapping("kube_kubeadm_apiserver_extra_args").get(ADMISSION_FLAG):
        installer = inventory.installer
        own = own_flag(installer.resolver, installer.source.release, inventory.first, APISERVER, ADMISSION_FLAG, extra)
        if not (own and own.wins):
            return None
    try:
        minor = inventory.kubernetes.minor
    except Unresolved:  # The standards hardly differ between two versions.
        minor = version.minor if (version := running_version(collector)) else data("names")["feature gates"]["newest"]
    enabled = minor >= 23 and "PodSecurity" not in inventory.words("kube_apiserver_disable_admission_plugins")
    if not (
        inventory.get("kube_pod_security_use_default")
        and writes_file
        and "PodSecurity" in inventory.words("kube_apiserver_enable_admission_plugins")
        and inventory.has({"releases": ["2.20", ""]})
    ):
        return PodSecurityConfig(minor, enabled)
    return PodSecurityConfig(
        minor,
        enabled,
        str(inventory.get("kube_pod_security_default_enforce")),
        str(inventory.get("kube_pod_security_default_enforce_version") or "latest"),
        tuple(inventory.words(EXEMPTIONS)),
        tuple(inventory.words("kube_pod_security_exemptions_usernames")),
        tuple(inventory.words("kube_pod_security_exemptions_runtime_class_names")),
    )


def _on_hosts(collector: Collector, inventory: Inventory | None) -> PodSecurityConfig | Unknown:
    if not collector.snapshot.installed:
        return (
            collector.unread[0]
            if collector.unread
            else Unknown("its file is your own, and is on no host yet", "PodSecurity")
        )
    version, planned = kubeadm_target(collector), None
    if inventory and inventory.rebuilds_control_plane:
        version = inventory.kubernetes
        arguments = inventory.mapping("kube_kubeadm_apiserver_extra_args")
        planned = kubeadm_api_server(
            arguments, inventory.get("apiserver_extra_volumes"), "/etc/kubernetes/ssl", version
        )
    elif inventory:
        version = running_version(collector)
    if version is None:
        return Unknown("the API server's version is not known", "control plane")
    return read_policy(collector, version.minor, planned)


def _add_ons(inventory: Inventory) -> Iterator[AddOn]:
    for entry in data("kubespray")["add_ons"]:
        if "enabled" in entry and not (inventory.get(entry["enabled"]) and inventory.installs(*entry["tags"])):
            continue
        if "plugin" in entry and (inventory.get("kube_network_plugin") or "calico") != entry["plugin"]:
            continue
        if inventory.has(entry):
            variable, default = entry["namespace"]
            namespace = str((variable and inventory.get(variable)) or default)
            details = {key: entry[key] for key in ("because", "then", "labels_namespace") if key in entry}
            add_on = AddOn(entry["name"], namespace, entry.get("needs"), **details)
            for name, changes in entry.get("if_off", {}).items():
                add_on = replace(add_on, **changes) if inventory.get(name) is False else add_on
            yield add_on


def _with_workloads(collector: Collector, admission: Admission) -> Admission:
    policy = admission.policy
    enforcing = [name for name, own in admission.labels.items() if policy.standard(name, own).level != "privileged"]
    if not enforcing:
        return replace(admission, workloads=())
    wanted = {"namespaces": enforcing, "fields": SPEC_FIELDS, "annotations": ANNOTATIONS}
    *replies, mutators = collector.ask_api(
        *(("pod_templates", {"path": path, **wanted}) for path in KINDS.values()),
        ("api_list", {"path": MUTATORS.path, "fields": MUTATORS.fields}),
    )
    failures = [it for it in (*replies, mutators) if isinstance(it, Unknown)]
    workloads = tuple(
        Workload(kind, it["namespace"], it["name"], it["pods"], it["pod"])
        for kind, items in zip(KINDS, replies)
        for it in (() if isinstance(items, Unknown) else items)
        if "Deployment" not in it["owners"]
    )
    names = tuple(
        item["metadata"]["name"]
        for item in (() if isinstance(mutators, Unknown) else mutators)
        if any(
            {"pods", "*", "*/*"} & set(rule.get("resources") or ()) and {"CREATE", "*"} & set(rule["operations"])
            for webhook in item.get("webhooks") or ()
            for rule in webhook.get("rules") or ()
        )
    )
    return replace(admission, workloads=workloads, mutators=names, no_workloads=next(iter(failures), None))


def _collect(collector: Collector) -> Admission | Unknown | str:
    snapshot, inventory = collector.snapshot, inventory_of(collector)
    written = _written(collector, inventory) if inventory else None
    if snapshot.is_first_install and written is None and not (inventory and inventory.configures_control_plane):
        return "there is no cluster yet"
    policy = written or _on_hosts(collector, inventory)
    if isinstance(policy, Unknown):
        return policy
    if not policy.enabled:
        return "PodSecurity is off"
    admission = Admission(policy, from_inventory=written is not None)
    if inventory and written and not inventory.rebuilds_control_plane:
        admission = replace(admission, postponed=not _running_files(collector))
    if not snapshot.is_first_install:
        (namespaces,) = collector.lists(NAMESPACES)
        if isinstance(namespaces, Unknown):
            gap = Unknown(f"the namespaces cannot be read: {namespaces.reason}", "API")
            admission = replace(admission, no_labels=gap, workloads=())
        else:
            labels = {it["metadata"]["name"]: it["metadata"].get("labels") or {} for it in namespaces}
            admission = replace(admission, labels=labels)
    if inventory and (policy.level != "privileged" or any(ENFORCE in own for own in admission.labels.values())):
        add_ons = tuple(_add_ons(inventory))
        relabelled = {it.namespace: {ENFORCE: "privileged"} for it in add_ons if it.labels_namespace}
        admission = replace(admission, add_ons=add_ons, labels={**admission.labels, **relabelled})
    if snapshot.is_first_install or admission.no_labels is not None:
        return admission
    drains = snapshot.operation.name == "upgrade" and (not inventory or inventory.get("drain_nodes") is not False)
    return _with_workloads(collector, replace(admission, drains=drains))


ADMISSION: Section[Admission | str] = Section(
    "pod security", collecting(_collect), first_api=lambda _: [NAMESPACES.request]
)
