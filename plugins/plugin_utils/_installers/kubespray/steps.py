"""Kubespray's run as a plan: its steps in the release's order, and the pods that they bring.

https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/playbooks/cluster.yml
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..._kube.approver import chart
from ..._kube.documents import Invalid, mapping, sequence
from ..._kube.node import CONDITION, NOT_READY, UNINITIALIZED, Node, Taint, inventory_taints
from ..._kube.scheduling import PodPlacement, Toleration, toleration_of
from ..._kube.workload import Workload
from ..._model.steps import DNS, NETWORK, PlannedWorkload, Step, StepPlan
from . import releases
from .order_settings import METALLB_SELECTOR, HostSettings, OrderSettings

METALLB = "MetalLB's controller"
COREDNS = "CoreDNS"
# By workload: the tag that selects it and nothing else.
OWN_TAGS = {chart.NAME: chart.NAME, METALLB: "metallb"}
ROLE = "node-role.kubernetes.io/"
_ON_CONTROL_PLANE = [toleration_of(Taint(ROLE + role, "NoSchedule")) for role in ("control-plane", "master")]
_EVERYWHERE = PodPlacement((Toleration(),), host_network=True, daemon=True)
_TRANSIENT = ("not-ready", "unreachable", "disk-pressure", "memory-pressure", "pid-pressure", "network-unavailable")
# Each step with its tags.
TaggedSteps = Iterator[tuple[Step, list[str]]]


@dataclass(frozen=True)
class BeforeTheRun:
    """What is there before the run."""

    nodes: tuple[Node, ...] = ()
    deployments: tuple[Workload, ...] = ()
    # Whether the hosts come with a CNI configuration of their own.
    cni_on_hosts: bool = False


def _pod(spec: Mapping[str, Any], variable: str) -> PodPlacement:
    try:
        return PodPlacement.read(spec)
    except Invalid as error:
        raise Invalid(f"{variable}: {error}") from None


class _Planner:
    def __init__(self, settings: OrderSettings, before: BeforeTheRun) -> None:
        self._settings, self._before = settings, before
        self._nodes = {node.name: node for node in before.nodes}
        self._first = settings.hosts[0]
        self._in_run = [host for host in settings.hosts if host.in_run]
        self._helm_has_run = False

    def plan(self) -> StepPlan:
        settings, hosts = self._settings, self._in_run
        if settings.operation == "upgrade":
            each = [host for host in hosts if host.control_plane]
            steps = [step for host in each for step in self._steps("upgrade_each", [host])]
            # Its plays name these three groups, and not k8s_cluster.
            upgraded = [host for host in hosts if host.control_plane or host.worker or host.route_reflector]
            steps += self._steps("upgrade_rest", upgraded)
        elif settings.operation == "scale":
            steps = list(self._steps("scale", [host for host in hosts if host.worker]))
        else:
            steps = list(self._steps("cluster", hosts))
        installed = dict(self._installed())
        cloud = f"external_cloud_provider is {settings.cloud or 'not set'}"
        left_out = {NETWORK: f"kube_network_plugin is {settings.plugin}"} if self._network() is None else {}
        if settings.external_cloud:
            reason = f"{cloud}, for which Kubespray has no controller"
            left_out[UNINITIALIZED.key] = "scale.yml installs no controller" if self._cloud() else reason
        running = tuple(workload.name for workload, ready in installed.items() if ready)
        return StepPlan(
            tuple(steps), tuple(map(self._at_best, self._before.nodes)), tuple(installed), running, left_out
        )

    def _fact(self, name: str) -> Any:
        own = self._settings.facts
        return own[name] if name in own else releases.kubespray_fact(name, self._settings.release)

    def _at_best(self, node: Node) -> Node:
        """Return a node of the run without its transient taints. The run may cure it, and must not be stopped."""
        treated = any(host.node == node.name for host in self._in_run)
        return node.without(*(CONDITION + name for name in _TRANSIENT)) if treated else node

    def _installed(self) -> Iterator[tuple[PlannedWorkload, bool]]:
        """Yield each installed workload, and whether it runs. What serves one node is taken to serve the next."""
        nodes = self._before.nodes
        if self._before.cni_on_hosts or any(node.network for node in nodes):
            yield PlannedWorkload("the cluster's network plugin", _EVERYWHERE, provides=(NETWORK,)), True
        if self._settings.external_cloud and any(UNINITIALIZED not in node.taints for node in nodes):
            yield PlannedWorkload("the cluster's cloud controller", _EVERYWHERE, clears=(UNINITIALIZED.key,)), True
        for deployment in self._before.deployments:
            labels = deployment.labels
            if (labels.get("app"), labels.get("component")) == ("metallb", "controller") and self._metallb():
                yield PlannedWorkload(METALLB, deployment.placement), deployment.ready_replicas > 0

    def _steps(self, order: str, hosts: list[HostSettings], inherited: tuple[str, ...] = ()) -> Iterator[Step]:
        for name in self._fact(order):
            if name in ("apps", "csi-driver"):
                yield from self._steps("apps", hosts, (name,))
                continue
            for step, tags in getattr(self, f"_step_{name.replace('-', '_')}")(hosts):
                selected = self._settings.tags.select(*inherited, *tags)
                # Kubespray applies manifests and charts from its first control-plane host alone.
                step = replace(step, runs=selected and (self._first in hosts or not step.workloads))
                self._helm_has_run |= step.runs and chart.NAME in step.wait
                if self._first in hosts or order != "upgrade_each" or not step.workloads:
                    yield step

    def _new_node(self, host: HostSettings) -> Node:
        roles = []
        if host.control_plane:
            roles = self._fact("control_plane_taints")
        elif host.route_reflector:
            roles = ["calico-rr"]
        taints = [] if host.worker else [Taint(ROLE + role, "NoSchedule") for role in roles]
        if "taint" not in self._fact("cluster"):  # Without a step for them, the kubelet registers with node_taints.
            taints += inventory_taints(host.taints)[0]
        labels = {"kubernetes.io/os": "linux", "beta.kubernetes.io/os": "linux", "kubernetes.io/hostname": host.node}
        if host.control_plane:
            labels[f"{ROLE}control-plane"] = ""
        if self._settings.external_cloud:
            taints.append(UNINITIALIZED)
        return Node(host.node, tuple(taints), labels, network=False, predicted=True)

    def _step_control_plane(self, hosts: list[HostSettings]) -> TaggedSteps:
        members, upgrade = [host for host in hosts if host.control_plane], self._settings.operation == "upgrade"
        has_wait = self._settings.waits_for_ready
        if has_wait is None:
            has_wait = self._fact("control_plane_waits_for_ready")
        waits = has_wait and members and members[0].node in self._nodes
        step = Step(
            "control-plane",
            join=tuple(map(self._new_node, members)),
            untaint={host.node: (f"{ROLE}control-plane", f"{ROLE}master") for host in members if host.worker},
            wait_for_nodes=tuple(host.node for host in self._settings.hosts if host.control_plane and waits),
        )
        yield step, [self._fact("upgrade_tag" if upgrade else "cluster_tag")]

    def _step_join(self, hosts: list[HostSettings]) -> TaggedSteps:
        yield Step("kubeadm", join=tuple(self._new_node(host) for host in hosts if not host.control_plane)), ["kubeadm"]

    def _step_label(self, hosts: list[HostSettings]) -> TaggedSteps:
        yield Step("node-label", label={host.node: host.labels for host in hosts}), ["node-label"]

    def _step_taint(self, hosts: list[HostSettings]) -> TaggedSteps:
        given = {host.node: inventory_taints(host.taints) for host in hosts if host.taints}
        added = {node: taints for node, (taints, _keys) in given.items()}
        removed = {node: keys for node, (_taints, keys) in given.items()}
        yield Step("node-taint", taint=added, untaint=removed), ["node-taint"]

    def _cordoned_by_the_run(self, hosts: list[HostSettings]) -> tuple[str, ...]:
        """Return the nodes that the run cordons and uncordons. It passes over those that are cordoned or not ready."""
        # https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/upgrade/pre-upgrade/tasks/main.yml
        nodes = [self._nodes[host.node] for host in hosts if host.node in self._nodes]
        usable = [node for node in nodes if not any(taint.key == NOT_READY.key for taint in node.all_taints)]
        chosen = nodes if self._settings.always_cordons else [node for node in usable if not node.cordoned]
        return tuple(node.name for node in chosen)

    def _step_drain(self, hosts: list[HostSettings]) -> TaggedSteps:
        nodes = self._cordoned_by_the_run(hosts)
        yield Step("pre-upgrade", cordon=nodes, drain=nodes if self._settings.drains else ()), ["pre-upgrade"]

    def _step_uncordon(self, hosts: list[HostSettings]) -> TaggedSteps:
        yield Step("post-upgrade", uncordon=self._cordoned_by_the_run(hosts)), ["post-upgrade"]

    def _network(self) -> PlannedWorkload | None:
        plugin = self._settings.plugin
        return None if plugin in ("cni", "none") else PlannedWorkload(plugin, _EVERYWHERE, provides=(NETWORK,))

    def _step_network(self, hosts: list[HostSettings], late: bool = False) -> TaggedSteps:
        network = self._network()
        if network and late == (network.name in self._fact("late_plugins")):
            name = "kubernetes-apps/network_plugin" if late else "network_plugin"
            yield Step(name, apply=(network,)), ["network", network.name]

    def _step_network_apps(self, hosts: list[HostSettings]) -> TaggedSteps:
        return self._step_network(hosts, late=True)

    def _cloud(self) -> PlannedWorkload | None:
        settings = self._settings
        if not settings.external_cloud or settings.cloud not in self._fact("cloud_controllers"):
            return None
        hcloud = settings.cloud == "hcloud"
        tolerated = [UNINITIALIZED, NOT_READY] if hcloud else [UNINITIALIZED]
        spec = {
            "tolerations": [*_ON_CONTROL_PLANE, *map(toleration_of, tolerated)],
            "nodeSelector": {} if hcloud else {f"{ROLE}control-plane": ""},
            "hostNetwork": settings.cloud_on_host_network,
        }
        policy = self._fact("openstack_dns_policy") or settings.cloud_dns_policy
        needs_dns = settings.cloud == "openstack" and settings.cloud_by_name and policy == "ClusterFirstWithHostNet"
        name, pod = f"the {settings.cloud} cloud controller", PodPlacement.read(spec, daemon=True)
        return PlannedWorkload(name, pod, needs=(DNS,) if needs_dns else (), clears=(UNINITIALIZED.key,))

    def _step_cloud(self, hosts: list[HostSettings]) -> TaggedSteps:
        if cloud := self._cloud():
            tags = ["external-cloud-controller", f"external-{self._settings.cloud}"]
            yield Step("external_cloud_controller", apply=(cloud,)), tags

    def _step_dns(self, hosts: list[HostSettings]) -> TaggedSteps:
        settings, workloads = self._settings, []
        if settings.coredns:
            tolerations = _ON_CONTROL_PLANE + sequence(settings.dns_tolerations, "dns_extra_tolerations")
            pod = _pod({"tolerations": tolerations}, "dns_extra_tolerations")
            workloads.append(PlannedWorkload(COREDNS, pod, provides=(DNS,)))
        if settings.nodelocaldns:  # It forwards outside names, such as a cloud's, without CoreDNS.
            workloads.append(PlannedWorkload("nodelocaldns", _EVERYWHERE, provides=(DNS,)))
        yield Step("cluster DNS", apply=tuple(workloads)), ["coredns", "nodelocaldns"]

    def _step_approver(self, hosts: list[HostSettings]) -> TaggedSteps:
        settings = self._settings
        if settings.approver is None:
            return
        version, values = settings.approver.version(settings.release), settings.approver.values
        workload = PlannedWorkload(chart.NAME, _pod(chart.pod_spec(version, values), chart.VALUES_VARIABLE))
        # Helm is not run, and so does not wait, for a release that is as it should be.
        if self._helm_has_run or any(chart.is_installed_as(own, version, values) for own in self._before.deployments):
            return
        waits = settings.plugin != "cni" or self._fact("approver_waits_with_cni")
        yield Step(chart.NAME, roll_out=(workload,), wait=(chart.NAME,) if waits else ()), [chart.NAME]

    def _metallb(self) -> PlannedWorkload | None:
        if self._settings.metallb is None or not self._fact("metallb_waits"):
            return None
        controller = mapping(self._settings.metallb.get("controller"), "metallb_config.controller")
        selector = {
            **mapping(self._settings.metallb_selector, METALLB_SELECTOR),
            **mapping(controller.get("nodeselector"), "MetalLB's nodeselector"),
        }
        spec = {"tolerations": controller.get("tolerations"), "nodeSelector": selector}
        return PlannedWorkload(METALLB, _pod(spec, "metallb_config.controller"))

    def _step_metallb(self, hosts: list[HostSettings]) -> TaggedSteps:
        if workload := self._metallb():
            yield Step("metallb", apply=(workload,), wait=(METALLB,)), ["metallb"]


def plan_of(settings: OrderSettings, before: BeforeTheRun) -> StepPlan:
    """Return the steps. Raises Invalid for a taint, toleration or selector that Kubernetes would refuse."""
    return _Planner(settings, before).plan()
