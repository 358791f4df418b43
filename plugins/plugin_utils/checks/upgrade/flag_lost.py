from __future__ import annotations

from collections.abc import Iterator

from ...errors import Unknown
from ...pasting import pasted
from ...snapshot.config_maps import PROGRAMS
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.flags import is_judged_elsewhere, printable, same, shown
from ...upgrade.hosts import HOSTS, read
from ...upgrade.live import LIVE, Stored
from ...upgrade.manifests import manifest_flags
from ...upgrade.plan import PLAN, Plan
from ..core import Finding, NotApplicable, Severity, check
from .common import BEFORE, hosts_of, live_of, plan_of


def _is_kubeadms(component: str, name: str, value: str) -> bool:
    data = facts.data("kubernetes")
    constant = data["kubeadm_values"][component].get(name)
    return same(value, constant) if constant else name in data["kubeadm_flags"][component].split()


def _fix(plan: Plan, snapshot: Snapshot, component: str, lost: dict[str, str]) -> str:
    if plan.kubespray and plan.from_inventory:
        return f"To keep them, add:\n{pasted({facts.data('settings')['extra_arguments'][component]: lost})}"
    versions = [it.setup.version for it in snapshot.installed if it.setup and it.setup.version]
    as_list = not versions or min(versions) >= (1, 31)  # From kubeadm's v1beta4 on.
    arguments = [{"name": name, "value": value} for name, value in lost.items()] if as_list else lost
    return "To keep them, add this to the ClusterConfiguration in the ConfigMap kube-system/kubeadm-config:\n" + pasted(
        {PROGRAMS[component]: {"extraArgs": arguments}}
    )


@check(
    "upgrade.flag_lost",
    "The upgrade undoes no edit that was made to a static pod by hand.",
    needs=[PLAN],
    uses=[LIVE, HOSTS],
    stages=BEFORE,
)
def flag_lost(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, hosts, stored = plan_of(snapshot), hosts_of(snapshot), live_of(snapshot).stored
    if not plan.rebuilt:
        raise NotApplicable("the run upgrades no control-plane host")
    yield from (it for it in map(hosts.get, plan.rebuilt) if isinstance(it, Unknown))
    if not isinstance(stored, Stored):
        yield Unknown("the cluster has no ConfigMap kube-system/kubeadm-config", "API") if stored is None else stored
        return
    states = read(hosts)
    for host, component, flags in manifest_flags(snapshot, hosts):
        patched = host in states and any(name.startswith(component) for name in states[host].patches)
        if host not in plan.rebuilt or patched:
            continue
        recorded = stored.flags.get(component, {})
        asked = {it.flag for it in plan.flags_of(host, component)}
        lost = {
            name: value
            for name, value in flags.items()
            if not (
                _is_kubeadms(component, name, value) or is_judged_elsewhere(name) or same(value, recorded.get(name))
            )
            if not (plan.from_inventory and name in asked)
        }
        if lost:
            yield Finding(
                Severity.WARNING,
                host,
                f"The upgrade writes {component}'s static pod anew, without the flags that only that file has.",
                [f"it has {shown(name, flags)}; kubeadm-config has {shown(name, recorded)}" for name in lost],
                _fix(plan, snapshot, component, printable(lost)),
            )
