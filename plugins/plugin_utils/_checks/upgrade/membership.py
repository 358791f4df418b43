"""Which hosts are etcd's members, and what the run does to them."""

from __future__ import annotations

from collections.abc import Iterable

from ..._model.operation import INSTALLING, Tags
from ...upgrade.etcd import EtcdMember
from ...upgrade.hosts import Hosts, read
from ...upgrade.plan import Plan


def _is_stacked(plan: Plan, hosts: Hosts) -> bool:
    if plan.kubespray:
        return plan.stacks_etcd
    return any(state.etcd_type == "kubeadm" for state in read(hosts).values())


def touched_etcd_hosts(plan: Plan, tags: Tags, hosts: Hosts) -> list[str]:
    """Those on which the run installs etcd, and restarts it if anything changed."""
    if _is_stacked(plan, hosts):
        return list(plan.rebuilt)
    installs = plan.operation in INSTALLING and tags.select("etcd")
    return [host for host in plan.etcd if host in plan.in_run] if installs else []


def joining_hosts(plan: Plan, tags: Tags, hosts: Hosts) -> list[str]:
    """Those that the run makes members."""
    candidates = touched_etcd_hosts(plan, tags, hosts)
    if _is_stacked(plan, hosts) and plan.operation == "cluster":
        candidates = [host for host in plan.control_plane if host in plan.in_run]
    states = read(hosts)
    return [host for host in candidates if host in states and not states[host].etcd_type]


def members_on(names: Iterable[str], members: Iterable[EtcdMember], plan: Plan, hosts: Hosts) -> list[EtcdMember]:
    states, known = read(hosts), set()
    for host in names:
        known |= {host, *plan.addresses.get(host, ()), states[host].etcd_name if host in states else None}
        if plan.kubespray and host in plan.etcd and host not in states and not plan.addresses.get(host):
            known.add(f"etcd{plan.etcd.index(host) + 1}")  # Kubespray numbers the members in the group's order.
    return [it for it in members if known.intersection(filter(None, [it.name, *it.addresses]))]
