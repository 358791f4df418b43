"""What can be wrong with nodes and their static pods."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping

from ..._base.errors import known, unknowns
from ..._base.text import LISTED_AT_MOST
from ..._kube.node import UNINITIALIZED, Node
from ..._model.cluster import Cluster
from ..._model.finding import Severity
from ..._model.health import Health
from ..._model.run import Run
from .chains import Symptom

UNFIT, NO_MIRROR = "upgrade.node_unfit", "upgrade.mirror_missing"
DOWN, NO_NETWORK, CORDONED, UNCLAIMED, LOST = "down", "no network", "cordoned", "uninitialized", "lost"


def faults(node: Node) -> Iterator[str]:
    if not node.ready:
        yield DOWN if node.network else NO_NETWORK
    if node.cordoned:
        yield CORDONED
    if any(taint.key == UNINITIALIZED.key for taint in node.taints):
        yield UNCLAIMED


def node_symptom(fault: str, nodes: Mapping[str, Node], run: Run, severity: Severity) -> Symptom:
    """Describe a fault that these nodes share."""
    names = list(nodes)
    describe = f"  kubectl describe node {shlex.join(names[:LISTED_AT_MOST])}"
    if fault == LOST:
        fix = f"Remove it from the cluster:\n  kubectl delete node {shlex.join(names)}"
        return Symptom(UNFIT, names, "the host of {} is lost", "A lost host is still a Node.", fix, expected=True)
    if fault == CORDONED:
        message, fix = "The node is left cordoned.", f"Unless that is meant:\n  kubectl uncordon {shlex.join(names)}"
        return Symptom(UNFIT, names, "a cordon keeps new pods off {}", message, fix, Severity.WARNING, transient=False)
    if fault == UNCLAIMED:
        return Symptom(
            UNFIT,
            names,
            f"the taint {UNINITIALIZED.key} stays on {{}}",
            "No cloud controller has initialized the node, so it takes no ordinary pod.",
            f"Install the cloud controller, or read in its log why it does not find the machine:\n{describe}",
            severity,
            expected=run.variables.value_or("external_cloud_provider") == "manual",
        )
    if fault == NO_NETWORK:
        return Symptom(
            UNFIT,
            names,
            "there is no pod network on {}",
            "The node is not Ready, because no network plugin has started on it.",
            f"Install the network plugin, or see why its pod does not run there:\n{describe}",
            severity,
            expected=run.variables.value_or("kube_network_plugin") in ("cni", "none"),
        )
    reason = nodes[names[0]].ready_message or "no Ready condition"
    fix = "On the host, read why:\n  journalctl -u kubelet -n 50"
    return Symptom(UNFIT, names, f"the kubelet is not ready on {{}}: {reason}", "The node is not Ready.", fix, severity)


def unregistered(cluster: Cluster, run: Run, names: Mapping[str, str]) -> Iterator[Symptom]:
    absent = [host for host in run.hosts if host in cluster.read_hosts and host not in names]
    fix = "On the host, read why the kubelet does not register:\n  journalctl -u kubelet -n 50"
    if joined := [host for host in absent if cluster.read_hosts[host].kubelet.joined]:
        yield Symptom(UNFIT, joined, "there is no Node for {}", "The host has joined, but is no Node.", fix)
    # Only a cluster that has nodes shows that the run got as far as joining any.
    installed = set(run.kubelets) if names and run.tasks_are_known and run.purpose != "upgrade" else set()
    if left_out := [host for host in absent if host in installed and not cluster.read_hosts[host].kubelet.joined]:
        message, fix = "The host has not joined the cluster.", f"Run scale.yml with:\n  --limit {','.join(left_out)}"
        link = "there is no kubelet.conf on {}"
        yield Symptom(UNFIT, left_out, link, message, fix, Severity.WARNING, transient=False)


def missing_mirrors(cluster: Cluster, health: Health, names: Mapping[str, str]) -> Iterator[Symptom]:
    missing: dict[str, list[str]] = {}
    for host, state in cluster.read_hosts.items():
        # A kubelet that is down makes none, and is reported for that.
        if state.kubelet.joined and host in names and DOWN not in faults(known(cluster.nodes)[names[host]]):
            for pod in state.static_pod_names:
                if f"{pod}-{names[host]}" not in health.mirrors:
                    missing.setdefault(pod, []).append(host)
            for broken in unknowns(*state.static_pods.values()):
                message, fix = "The kubelet cannot run a static pod.", "Mend the manifest, or move it away."
                yield Symptom(NO_MIRROR, [host], f"on {{}}, {broken.reason}", message, fix, transient=False)
    by_hosts: dict[tuple[str, ...], list[str]] = {}
    for pod, hosts in missing.items():
        by_hosts.setdefault(tuple(hosts), []).append(pod)
    for sharing, pods in by_hosts.items():
        yield Symptom(
            NO_MIRROR,
            list(sharing),
            f"on {{}}, the API has no mirror pod of {', '.join(pods)}",
            "A static pod is not in the API. It may well run, but kubeadm waits for its mirror at the next upgrade.",
            "Exempt mirror pods from the webhook or policy that refuses or alters them. The kubelet's log names it:\n"
            "  journalctl -u kubelet | grep -i 'mirror pod'",
        )
