"""The flags of each control-plane host's static pods, against those that the inventory asks for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from .._base.errors import Unknown
from ..snapshot.snapshot import Snapshot
from .flags import WantedFlag
from .hosts import Hosts, read
from .plan import Plan


def manifest_flags(snapshot: Snapshot, hosts: Hosts) -> Iterator[tuple[str, str, Mapping[str, str]]]:
    """Each host with each of its components, and that one's flags."""
    states = read(hosts)
    for member in snapshot.installed:
        if member.setup and member.name not in snapshot.operation.removed:
            yield member.name, "kube-apiserver", member.setup.flags
            for component, flags in states[member.name].flags.items() if member.name in states else ():
                yield member.name, component, flags


def unmet_flags(snapshot: Snapshot, plan: Plan, hosts: Hosts) -> Iterator[tuple[str, WantedFlag, Mapping[str, str]]]:
    for host, component, flags in manifest_flags(snapshot, hosts):
        for wanted in plan.flags_of(host, component):
            if not wanted.is_met(flags):
                yield host, wanted, flags


def doubts(plan: Plan, hosts: Hosts) -> Iterator[Unknown]:
    return (it for it in (*plan.flags, *map(hosts.get, plan.control_plane)) if isinstance(it, Unknown))


def how_to_apply(plan: Plan) -> str:
    if plan.from_inventory:
        return "Run upgrade-cluster.yml, with the same kube_version if you like, or set:\n  upgrade_cluster_setup: true"
    return (
        "Use Kubespray 2.27.1 or later. Or, after the run, on one control-plane host after the other:\n"
        "  kubeadm init phase upload-config kubeadm --config /etc/kubernetes/kubeadm-config.yaml\n"
        "  kubeadm init phase control-plane all --config /etc/kubernetes/kubeadm-config.yaml"
    )
