from __future__ import annotations

from collections.abc import Iterator, Mapping

from ..._base.errors import Unknown
from ..._base.text import pasted
from ..._kube import names
from ..._kube.kubeadm_config import PROGRAMS
from ..._model.check import Finding, NotApplicable, Severity, check
from ...checks.knowledge import rests_on
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.flags import is_judged_elsewhere, printable, same, shown
from ...upgrade.hosts import HOSTS, read
from ...upgrade.live import LIVE, Stored
from ...upgrade.manifests import manifest_flags
from ...upgrade.plan import PLAN, Plan, server_versions
from .common import BEFORE, KUBESPRAY_SETTINGS, hosts_of, live_of, plan_of


def _is_kubeadms(component: str, name: str, value: str) -> bool:
    data = facts.data("kubernetes")
    constant = data["kubeadm_values"][component].get(name)
    return same(value, constant) if constant else name in data["kubeadm_flags"][component].split()


def _running_doubt(snapshot: Snapshot) -> Unknown | None:
    """The flags that kubeadm gives by itself are those of the version that wrote the static pods."""
    return facts.version_doubt(max(server_versions(snapshot).values(), default=None))


def _template_may_write(plan: Plan, component: str, name: str) -> bool:
    data = facts.data("settings")
    if plan.release is None or facts.release_doubt(plan.release) is not None:
        return True
    switches = [
        plan.setting(it) for start, own in data["switched_flags"].items() if name.startswith(start) for it in own
    ]
    is_off = bool(switches) and not any(isinstance(it, Unknown) or it.value for it in switches)
    return name in data["template_flags"][component].split() and not is_off


def _not_asked_for(plan: Plan, host: str, component: str, flags: Mapping[str, str]) -> dict[str, str]:
    wanted = plan.flags_of(host, component) if plan.from_inventory else []
    asked = {it.flag for it in wanted if it.value is not False}
    return {
        name: value
        for name, value in flags.items()
        if not (name in asked or _is_kubeadms(component, name, value) or is_judged_elsewhere(name))
    }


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
@rests_on(KUBESPRAY_SETTINGS, _running_doubt)
def flag_lost(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, hosts, stored = plan_of(snapshot), hosts_of(snapshot), live_of(snapshot).stored
    if not plan.rebuilt:
        raise NotApplicable("the run upgrades no control-plane host")
    yield from (it for it in map(hosts.get, plan.rebuilt) if isinstance(it, Unknown))
    if not isinstance(stored, Stored):
        yield Unknown("the cluster has no ConfigMap kube-system/kubeadm-config", "API") if stored is None else stored
        return
    states = read(hosts)
    # A variable that cannot be resolved may ask for any flag.
    doubts = [it for it in plan.flags if isinstance(it, Unknown) and plan.from_inventory]
    for host, component, flags in manifest_flags(snapshot, hosts):
        patched = host in states and any(name.startswith(component) for name in states[host].patches)
        if host not in plan.rebuilt or patched:
            continue
        recorded, own = stored.flags.get(component, {}), _not_asked_for(plan, host, component, flags)
        if _running_doubt(snapshot) is not None:  # A flag that is new to us may well be kubeadm's.
            own = {name: value for name, value in own.items() if name in names.table(component).added}
        lost = {name: value for name, value in own.items() if not same(value, recorded.get(name))}
        overwritten = {
            name: value
            for name, value in own.items()
            if plan.from_inventory and name not in lost and not _template_may_write(plan, component, name)
        }
        if doubts and (lost or overwritten):
            yield from doubts
            continue
        if overwritten:  # Only info: a flag that was taken out of the inventory on purpose looks the same.
            yield Finding(
                Severity.INFO,
                host,
                f"The upgrade writes kubeadm-config and {component}'s static pod anew, without these flags.",
                [f"both have {shown(name, flags)}, and the inventory does not ask for it" for name in overwritten],
                _fix(plan, snapshot, component, printable(overwritten)),
            )
        if lost:
            yield Finding(
                Severity.WARNING,
                host,
                f"The upgrade writes {component}'s static pod anew, without the flags that only that file has.",
                [f"it has {shown(name, flags)}; kubeadm-config has {shown(name, recorded)}" for name in lost],
                _fix(plan, snapshot, component, printable(lost)),
            )
