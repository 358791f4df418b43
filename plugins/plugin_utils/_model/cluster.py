"""What is there: the hosts, the API and etcd. Whatever could not be read is an Unknown, with the reason."""

from __future__ import annotations

import enum
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._base.errors import NOT_READ, Refusal, Unknown, known, unknowns
from .._base.text import listed, unique
from .._base.versions import Version
from .._kube.kubeadm_config import PROGRAMS, ComponentConfig, KubeadmConfig
from .._kube.network_plugins import PluginPort
from .._kube.node import Node
from .._kube.static_pod import APISERVER, StaticPod
from .._kube.workload import Workload
from .answers import Answers
from .control_plane import ControlPlaneHost
from .etcd import EtcdMember, EtcdScan, FoundKeys
from .health import Health
from .host import ControlPlanePod, Host, Routes, Traces
from .kms import PluginState
from .kubeadm import INSTANCE_CONFIG, KubeadmState
from .machine import Machine
from .objects import ApiService, DisruptionBudget, DnsAnswers, Namespace, NetworkPlugin, Webhooks
from .operation import Operation
from .probes import Probes
from .trust import HostTrust

LACKING = "the snapshot does not hold it. Save one with this inventory and operation."


class Part(enum.Enum):
    """What a check can declare that it looks at. What no selected check looks at is not read."""

    CONTROL_PLANE = "the API servers and their encryption files"
    PREDICTED_ENCRYPTION = "what the run will make of those"
    ETCD_SCAN = "what etcd holds"
    ETCD_MEMBERS = "etcd's members"
    KEYS_IN_BACKUPS = "keys in backups"
    KMS_PLUGINS = "the KMS plugins"
    HOSTS = "what each host has installed"
    MACHINES = "each host's operating system, room and network"
    CERTIFICATES = "each host's certificates"
    CONFIG_MAPS = "kubeadm's ConfigMaps"
    KUBEADM = "what else kubeadm reads before an upgrade or a join"
    NODES = "the Nodes"
    NAMESPACES = "the namespaces"
    WORKLOADS = "the Deployments and DaemonSets"
    PODS = "which workloads have pods on each node"
    STORAGE_CLASSES = "the StorageClasses"
    APISERVICES = "the APIServices"
    NETWORK_PLUGIN = "the network plugin"
    BUDGETS = "the disruption budgets"
    REMOVED_APIS = "who uses APIs that will be removed"
    RESOURCES = "the resources that the API serves"
    WEBHOOKS = "admission webhooks and policies"
    POD_SECURITY = "PodSecurity and the workloads that it judges"
    SERVING_CERTIFICATES = "the kubelets' serving certificates"
    ANSWERS = "what the installer's tasks ask of the hosts"
    DRY_RUNS = "what the API makes of the manifests that the run applies"
    HEALTH = "whether the cluster works"
    PROBES = "whether the hosts reach each other"
    SOURCES = "whether the hosts reach what the run will fetch"


class Evidence(enum.Enum):
    """What was not always collected. On a snapshot that lacks it, a check keeps the verdict that it gave without it.

    Snapshots store the names, so they never change. Each value completes "That release did not collect ...".
    """

    REPEATED_FLAGS = "the flags that kubeadm's ConfigMap gives twice"
    IPV6_ROUTES = "the addresses of the hosts' default IPv6 routes"
    LATER_UPGRADES = "the disruption budgets, Helm releases and requested APIs that only another run needs"
    CLUSTER_TRACES = "what a cluster has left on hosts without a static pod"
    MIGRATION_HISTORY = "the keys that migrations retired"
    KEYS_IN_BACKUPS = "the keys in backups"
    SERVED_RESOURCES = "the names of the resources that the API serves"


@dataclass(frozen=True, eq=False)
class Cluster:
    # Without the lost hosts.
    control_plane: dict[str, ControlPlaneHost | Unknown] = field(default_factory=dict)
    lost: tuple[str, ...] = ()
    is_openshift: bool = False

    # By host.
    hosts: dict[str, Host | Unknown] = field(default_factory=dict)
    machines: dict[str, Machine | Unknown] | Unknown = NOT_READ
    routes: dict[str, Routes | Unknown] = field(default_factory=dict)
    cni_files: dict[str, tuple[str, ...] | Unknown] = field(default_factory=dict)
    # Also under the name CLUSTER, for those that the API holds.
    certificates: dict[str, HostTrust | Unknown] = field(default_factory=dict)
    # Of the etcd hosts outside the control plane. Looked for only where no API server is installed.
    etcd_traces: dict[str, Traces | Unknown] = field(default_factory=dict)
    # To the questions that a rehearsal of the installer's tasks has asked.
    answers: dict[str, Answers | Unknown] | Unknown = NOT_READ

    # None where there is no cluster yet.
    etcd_scan: EtcdScan | Unknown | None = None
    etcd_members: tuple[EtcdMember, ...] | Unknown = NOT_READ
    found_keys: FoundKeys | Unknown = FoundKeys()
    kms_plugins: tuple[PluginState, ...] | Unknown = NOT_READ

    # None where there is no such ConfigMap.
    kubeadm_config: KubeadmConfig | Unknown | None = None
    kubelet_config: ComponentConfig | Unknown = NOT_READ
    kube_proxy_config: ComponentConfig | Unknown = NOT_READ
    kubeadm: KubeadmState | Unknown = NOT_READ
    # The PodSecurityConfiguration that the API server has, and the one that the run's flags would give it.
    pod_security: dict[str, Any] | Unknown = NOT_READ
    planned_pod_security: dict[str, Any] | Unknown = NOT_READ

    nodes: dict[str, Node] | Unknown = NOT_READ
    namespaces: dict[str, Namespace] | Unknown = NOT_READ
    # By kind. Read them with `workloads_of`.
    workloads: dict[str, tuple[Workload, ...] | Unknown] = field(default_factory=dict)
    # By node: the workloads whose pods a drain evicts. It is not saved.
    workloads_by_node: dict[str, tuple[str, ...]] | Unknown = NOT_READ
    storage_classes: list[dict[str, Any]] | Unknown = NOT_READ
    unavailable_apiservices: tuple[ApiService, ...] | Unknown = NOT_READ
    network_plugin: NetworkPlugin | Unknown = NOT_READ
    # Of the plugin that runs. They are read only where the installer does not bring one.
    plugin_ports: tuple[PluginPort, ...] | Unknown = NOT_READ
    # Only those that keep a pod from being evicted.
    budgets: tuple[DisruptionBudget, ...] | Unknown = NOT_READ
    # By namespace/name: API versions with kinds, or None for a release that cannot be unpacked.
    helm_releases: dict[str, tuple[tuple[str, ...], ...] | None] | Unknown = NOT_READ
    resources: dict[str, Any] | Unknown = NOT_READ
    webhooks: Webhooks | Unknown = NOT_READ
    # By the path of an object that the run applies: the `status` and the `problem` of a dry run. It is not saved.
    invalid_manifests: dict[str, dict[str, Any]] | Unknown = NOT_READ
    # The reply to serving_certificates.
    serving_certificates: dict[str, Any] | Unknown = NOT_READ
    # By name: the addresses that CoreDNS's ConfigMap gives it.
    coredns_hosts: dict[str, list[str]] | Unknown = NOT_READ
    dns_answers: DnsAnswers | Unknown = NOT_READ
    health: Health | Unknown = NOT_READ
    probes: Probes | Unknown = NOT_READ

    is_saved: bool = False
    # These two are empty unless it was saved by an earlier release. The second has entries such as "Deployment images".
    lacks: frozenset[Evidence] = frozenset()
    lacking_details: frozenset[str] = frozenset()

    # The rest is set by `found_by`, and is not saved.
    must_exist: bool = False
    may_be_rebuilt: bool = True
    # The hosts that the run depends on, but for those that are gone, going or not readable.
    hosts_of_run: tuple[str, ...] = ()

    def found_by(self, operation: Operation, control_plane: Sequence[str], etcd: Sequence[str]) -> Cluster:
        """Return the cluster as a run will find it: without the lost hosts, and with those that it wipes as new."""
        gone = {*self.lost, *operation.lost}
        members = {host: self.control_plane.get(host, Unknown(LACKING, host)) for host in control_plane}
        members = {host: member for host, member in members.items() if host not in gone}
        if not members:
            raise Refusal(
                "Every control-plane host counts as lost, so there is nothing to judge. See belay_lost_hosts."
            )
        for host, member in members.items():
            if host in operation.wiped and isinstance(member, ControlPlaneHost):
                members[host] = ControlPlaneHost(host, files=dict.fromkeys(member.files))
        found = replace(
            self,
            control_plane=members,
            lost=tuple(host for host in control_plane if host in gone),
            must_exist=operation.needs_a_cluster,
            may_be_rebuilt=operation.name in ("cluster", "recover"),
            hosts_of_run=(),
        )
        if found.is_first_install:
            return found
        left_out = {*gone, *operation.removed, *operation.wiped, *(gap.subject for gap in found.unread)}
        nodes = () if operation.name == "remove_node" else operation.nodes
        hosts = unique([*members, *etcd, *nodes])
        return replace(found, hosts_of_run=tuple(host for host in hosts if host not in left_out))

    @property
    def installed(self) -> list[ControlPlaneHost]:
        """Return the control-plane hosts that have an API server's static pod."""
        return [member for member in self.readable if member.pod is not None]

    @property
    def readable(self) -> list[ControlPlaneHost]:
        return [member for member in self.control_plane.values() if isinstance(member, ControlPlaneHost)]

    @property
    def api_servers(self) -> dict[str, StaticPod]:
        return {member.name: member.pod for member in self.readable if member.pod is not None}

    @property
    def oldest_version(self) -> Version | None:
        """Return the version of the oldest API server. An upgrade that is half done goes to the minor after it."""
        return min((pod.version for pod in self.api_servers.values() if pod.version), default=None)

    @property
    def has_no_api_server(self) -> bool:
        """Tell whether every control-plane host was read, and none has the static pod."""
        return bool(self.control_plane) and len(self.readable) == len(self.control_plane) and not self.installed

    @property
    def traces(self) -> dict[str, Traces]:
        """Return the traces of each control-plane and etcd host that was read."""
        found = {host: traces for host, traces in self.etcd_traces.items() if isinstance(traces, Traces)}
        return {**found, **{member.name: member.traces for member in self.readable}}

    @property
    def hosts_with_etcd_data(self) -> list[str]:
        return [host for host, traces in self.traces.items() if traces.etcd_data and self.has_no_api_server]

    @functools.cached_property
    def hosts_showing_a_cluster(self) -> list[str]:
        """Return the hosts whose traces show that an API server has stored data, although none is installed."""
        databases = {host: traces.etcd_holds_kubernetes for host, traces in self.traces.items()}
        if any(databases.values()):
            return [host for host, holds in databases.items() if holds]
        if False in databases.values() and not any(traces.has_unsearched_database for traces in self.traces.values()):
            # An install that failed before its first API server reached etcd leaves all the other traces too.
            return [member.name for member in self.readable if member.traces.api_server_runs or member.has_rotated_keys]
        return [member.name for member in self.readable if member.lost_its_manifest or member.has_rotated_keys]

    @property
    def is_first_install(self) -> bool:
        if self.lost or self.must_exist:  # Then etcd may have outlived the API servers.
            return False
        return self.has_no_api_server and not self.hosts_showing_a_cluster

    @property
    def unread(self) -> list[Unknown]:
        """Return the control-plane hosts whose API server is not known, each with the reason."""
        return unknowns(*self.control_plane.values()) + self.missing_api_servers

    @property
    def missing_api_servers(self) -> list[Unknown]:
        """Return the hosts that should have an API server's static pod, and have none. A new member is not one."""
        if self.is_first_install:
            return []
        gaps = []
        for member in self.readable:
            if member.lost_its_manifest:
                found = listed(member.traces.describe())
                reason = f"its API server's static pod is missing, but it has {found}. Put it back, or reset the host."
                gaps.append(Unknown(reason, member.name))
        if self.has_no_api_server and not gaps and not self.may_be_rebuilt:
            return [Unknown("no control-plane host has an API server", "control plane")]
        return gaps

    @functools.cached_property
    def existing_hosts(self) -> dict[str, Host | Unknown]:
        """Return the hosts that the run depends on, as far as they are part of a cluster already."""
        read = {host: self.hosts.get(host, Unknown(LACKING, host)) for host in self.hosts_of_run}
        return {**{gap.subject: gap for gap in self.unread}, **read}

    @functools.cached_property
    def read_hosts(self) -> dict[str, Host]:
        """Return those of `existing_hosts` that could be read."""
        return {name: host for name, host in self.existing_hosts.items() if isinstance(host, Host)}

    @property
    def has_kubeadms_marks(self) -> bool:
        """Tell whether any Node, mirror pod or host has what kubeadm notes for its later runs."""
        pods = known(known(self.kubeadm).mirror_pods)
        if any(pod.address for pod in pods) or any(node.cri_socket for node in known(self.nodes).values()):
            return True
        return any(INSTANCE_CONFIG in known(host.kubelet.kubeadm_files) for host in self.read_hosts.values())

    def control_plane_pods(self) -> Iterator[ControlPlanePod | Unknown]:
        """Yield the static pods of each installed API server, and of the controller manager and scheduler beside it."""
        for name, api_server in self.api_servers.items():
            host = self.existing_hosts.get(name)
            own = host if isinstance(host, Host) else Host(name)
            yield ControlPlanePod(name, APISERVER, own.manifest_of(APISERVER) or f"{APISERVER}.yaml", api_server)
            yield from unknowns(host)
            for program in PROGRAMS:
                if program != APISERVER and (path := own.manifest_of(program)):
                    pod = own.static_pods[path]
                    yield pod if isinstance(pod, Unknown) else ControlPlanePod(name, program, path, pod)

    def workloads_of(self, *kinds: str, detail: str = "") -> list[Workload]:
        """Return the workloads of these kinds. `detail` names what is needed of them, beside their names."""
        found: list[Workload] = []
        for kind in kinds:
            is_lacking = kind not in self.workloads or f"{kind} {detail}" in self.lacking_details
            found += known(Unknown(LACKING, "API") if is_lacking else self.workloads[kind])
        return found
