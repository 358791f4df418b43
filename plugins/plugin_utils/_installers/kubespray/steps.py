"""Kubespray's run as a plan: its steps in the release's order, and the pods that they bring."""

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
_PASSING = ("not-ready", "unreachable", "disk-pressure", "memory-pressure", "pid-pressure", "network-unavailable")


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
    def __init__(self, choices: OrderSettings, live: BeforeTheRun) -> None:
        self._choices, self._live = choices, live
        self._nodes = {node.name: node for node in live.nodes}
        self._first = choices.hosts[0]
        self._in_run = [host for host in choices.hosts if host.in_run]
        self._helm_has_run = False

    def plan(self) -> StepPlan:
        choices, hosts = self._choices, self._in_run
        if choices.operation == "upgrade":
            each = [host for host in hosts if host.control_plane]
            steps = [step for host in each for step in self._steps("upgrade_each", [host])]
            # Its plays name these three groups, and not k8s_cluster.
            upgraded = [host for host in hosts if host.control_plane or host.worker or host.route_reflector]
            steps += self._steps("upgrade_rest", upgraded)
        elif choices.operation == "scale":
            steps = list(self._steps("scale", [host for host in hosts if host.worker]))
        else:
            steps = list(self._steps("cluster", hosts))
        installed = dict(self._installed())
        cloud = f"external_cloud_provider is {choices.cloud or 'not set'}"
        left_out = {NETWORK: f"kube_network_plugin is {choices.plugin}"} if self._network() is None else {}
        if choices.external_cloud:
            reason = f"{cloud}, for which Kubespray has no controller"
            left_out[UNINITIALIZED.key] = "scale.yml installs no controller" if self._cloud() else reason
        running = tuple(workload.name for workload, ready in installed.items() if ready)
        return StepPlan(tuple(steps), tuple(map(self._at_best, self._live.nodes)), tuple(installed), running, left_out)

    def _fact(self, name: str) -> Any:
        return releases.kubespray_fact(name, self._choices.release)

    def _at_best(self, node: Node) -> Node:
        """The run may well cure a node that is unwell, and must not be stopped for it."""
        treated = any(host.node == node.name for host in self._in_run)
        return node.without(*(CONDITION + name for name in _PASSING)) if treated else node

    def _installed(self) -> Iterator[tuple[PlannedWorkload, bool]]:
        """With whether each runs. What has served one node is taken to serve the next."""
        nodes = self._live.nodes
        if self._live.cni_on_hosts or any(node.network for node in nodes):
            yield PlannedWorkload("the cluster's network plugin", _EVERYWHERE, provides=(NETWORK,)), True
        if self._choices.external_cloud and any(UNINITIALIZED not in node.taints for node in nodes):
            yield PlannedWorkload("the cluster's cloud controller", _EVERYWHERE, clears=(UNINITIALIZED.key,)), True
        for deployment in self._live.deployments:
            labels = deployment.labels
            if (labels.get("app"), labels.get("component")) == ("metallb", "controller") and self._metallb():
                yield PlannedWorkload(METALLB, deployment.placement), deployment.ready_replicas > 0

    def _steps(self, order: str, hosts: list[HostSettings], inherited: tuple[str, ...] = ()) -> Iterator[Step]:
        for name in self._fact(order):
            if name in ("apps", "csi-driver"):
                yield from self._steps("apps", hosts, (name,))
                continue
            for step, tags in getattr(self, f"_step_{name.replace('-', '_')}")(hosts):
                selected = self._choices.tags.select(*inherited, *tags)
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
        if releases.taints_only_at_join(self._choices.release):
            taints += inventory_taints(host.taints)[0]
        labels = {"kubernetes.io/os": "linux", "beta.kubernetes.io/os": "linux", "kubernetes.io/hostname": host.node}
        labels.update({f"{ROLE}control-plane": ""} if host.control_plane else {})
        taints += [UNINITIALIZED] if self._choices.external_cloud else []
        return Node(host.node, tuple(taints), labels, network=False, predicted=True)

    def _step_control_plane(self, hosts: list[HostSettings]) -> Iterator[tuple[Step, list[str]]]:
        members, upgrade = [host for host in hosts if host.control_plane], self._choices.operation == "upgrade"
        has_wait = self._choices.waits_for_ready
        if has_wait is None:
            has_wait = self._fact("control_plane_waits_for_ready")
        waits = has_wait and members and members[0].node in self._nodes
        step = Step(
            "control-plane",
            join=tuple(map(self._new_node, members)),
            untaint={host.node: (f"{ROLE}control-plane", f"{ROLE}master") for host in members if host.worker},
            wait_for_nodes=tuple(host.node for host in self._choices.hosts if host.control_plane and waits),
        )
        yield step, [self._fact("upgrade_tag" if upgrade else "cluster_tag")]

    def _step_join(self, hosts: list[HostSettings]) -> Iterator[tuple[Step, list[str]]]:
        yield Step("kubeadm", join=tuple(self._new_node(it) for it in hosts if not it.control_plane)), ["kubeadm"]

    def _step_label(self, hosts: list[HostSettings]) -> Iterator[tuple[Step, list[str]]]:
        yield Step("node-label", label={host.node: host.labels for host in hosts}), ["node-label"]

    def _step_taint(self, hosts: list[HostSettings]) -> Iterator[tuple[Step, list[str]]]:
        given = {host.node: inventory_taints(host.taints) for host in hosts if host.taints}
        added, removed = ({node: parts[index] for node, parts in given.items()} for index in (0, 1))
        yield Step("node-taint", taint=added, untaint=removed), ["node-taint"]  # type: ignore[arg-type]

    def _cordoned_by_the_run(self, hosts: list[HostSettings]) -> tuple[str, ...]:
        """Kubespray neither drains nor gives back a node that is cordoned or not ready."""
        nodes = [self._nodes[host.node] for host in hosts if host.node in self._nodes]
        usable = [it for it in nodes if not any(taint.key == NOT_READY.key for taint in it.all_taints)]
        chosen = nodes if self._choices.always_cordons else [node for node in usable if not node.cordoned]
        return tuple(node.name for node in chosen)

    def _step_drain(self, hosts: list[HostSettings]) -> Iterator[tuple[Step, list[str]]]:
        nodes = self._cordoned_by_the_run(hosts)
        yield Step("pre-upgrade", cordon=nodes, drain=nodes if self._choices.drains else ()), ["pre-upgrade"]

    def _step_uncordon(self, hosts: list[HostSettings]) -> Iterator[tuple[Step, list[str]]]:
        yield Step("post-upgrade", uncordon=self._cordoned_by_the_run(hosts)), ["post-upgrade"]

    def _network(self) -> PlannedWorkload | None:
        plugin = self._choices.plugin
        return None if plugin in ("cni", "none") else PlannedWorkload(plugin, _EVERYWHERE, provides=(NETWORK,))

    def _step_network(self, hosts: list[HostSettings], late: bool = False) -> Iterator[tuple[Step, list[str]]]:
        network = self._network()
        if network and late == (network.name in self._fact("late_plugins")):
            name = "kubernetes-apps/network_plugin" if late else "network_plugin"
            yield Step(name, apply=(network,)), ["network", network.name]

    def _step_network_apps(self, hosts: list[HostSettings]) -> Iterator[tuple[Step, list[str]]]:
        return self._step_network(hosts, late=True)

    def _cloud(self) -> PlannedWorkload | None:
        choices = self._choices
        if not choices.external_cloud or choices.cloud not in self._fact("cloud_controllers"):
            return None
        hcloud = choices.cloud == "hcloud"
        spec = {
            "tolerations": _ON_CONTROL_PLANE + [toleration_of(it) for it in [UNINITIALIZED] + [NOT_READY] * hcloud],
            "nodeSelector": {} if hcloud else {f"{ROLE}control-plane": ""},
            "hostNetwork": choices.cloud_on_host_network,
        }
        policy = self._fact("openstack_dns_policy") or choices.cloud_dns_policy
        needs_dns = choices.cloud == "openstack" and choices.cloud_by_name and policy == "ClusterFirstWithHostNet"
        name = f"the {choices.cloud} cloud controller"
        return PlannedWorkload(
            name, PodPlacement.read(spec, daemon=True), (DNS,) * needs_dns, clears=(UNINITIALIZED.key,)
        )

    def _step_cloud(self, hosts: list[HostSettings]) -> Iterator[tuple[Step, list[str]]]:
        if cloud := self._cloud():
            tags = ["external-cloud-controller", f"external-{self._choices.cloud}"]
            yield Step("external_cloud_controller", apply=(cloud,)), tags

    def _step_dns(self, hosts: list[HostSettings]) -> Iterator[tuple[Step, list[str]]]:
        choices, workloads = self._choices, []
        if choices.coredns:
            tolerations = _ON_CONTROL_PLANE + sequence(choices.dns_tolerations, "dns_extra_tolerations")
            pod = _pod({"tolerations": tolerations}, "dns_extra_tolerations")
            workloads.append(PlannedWorkload(COREDNS, pod, provides=(DNS,)))
        if choices.nodelocaldns:  # It forwards outside names, such as a cloud's, without CoreDNS.
            workloads.append(PlannedWorkload("nodelocaldns", _EVERYWHERE, provides=(DNS,)))
        yield Step("cluster DNS", apply=tuple(workloads)), ["coredns", "nodelocaldns"]

    def _step_approver(self, hosts: list[HostSettings]) -> Iterator[tuple[Step, list[str]]]:
        choices = self._choices
        if choices.approver is None:
            return
        version, values = choices.approver.version(choices.release), choices.approver.values
        workload = PlannedWorkload(chart.NAME, _pod(chart.pod_spec(version, values), chart.VALUES_VARIABLE))
        # Helm is not run, and so does not wait, for a release that is as it should be.
        if self._helm_has_run or any(chart.is_installed_as(it, version, values) for it in self._live.deployments):
            return
        waits = choices.plugin != "cni" or self._fact("approver_waits_with_cni")
        yield Step(chart.NAME, roll_out=(workload,), wait=(chart.NAME,) * waits), [chart.NAME]

    def _metallb(self) -> PlannedWorkload | None:
        if self._choices.metallb is None or not self._fact("metallb_waits"):
            return None
        controller = mapping(self._choices.metallb.get("controller"), "metallb_config.controller")
        selector = {
            **mapping(self._choices.metallb_selector, METALLB_SELECTOR),
            **mapping(controller.get("nodeselector"), "MetalLB's nodeselector"),
        }
        spec = {"tolerations": controller.get("tolerations"), "nodeSelector": selector}
        return PlannedWorkload(METALLB, _pod(spec, "metallb_config.controller"))

    def _step_metallb(self, hosts: list[HostSettings]) -> Iterator[tuple[Step, list[str]]]:
        if workload := self._metallb():
            yield Step("metallb", apply=(workload,), wait=(METALLB,)), ["metallb"]


def plan_of(choices: OrderSettings, live: BeforeTheRun) -> StepPlan:
    """Raises Invalid for a taint, toleration or selector that Kubernetes would refuse."""
    return _Planner(choices, live).plan()
