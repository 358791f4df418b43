from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._model.check import Finding, NotApplicable, Severity, check
from ...checks.knowledge import rests_on
from ...snapshot.snapshot import Snapshot
from ...upgrade.flags import shown
from ...upgrade.hosts import HOSTS
from ...upgrade.live import LIVE, Stored
from ...upgrade.manifests import doubts, how_to_apply, unmet_flags
from ...upgrade.plan import PLAN
from .common import BEFORE, KUBESPRAY_SETTINGS, hosts_of, live_of, plan_of


@check(
    "upgrade.setting_stranded",
    "The run brings changed settings into the control plane's static pods.",
    needs=[PLAN],
    uses=[LIVE, HOSTS],
    stages=BEFORE,
)
@rests_on(KUBESPRAY_SETTINGS)
def setting_stranded(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, hosts, stored = plan_of(snapshot, kubespray=True), hosts_of(snapshot), live_of(snapshot).stored
    if plan.operation not in ("cluster", "upgrade") or not snapshot.operation.tags.select(plan.role_tag):
        raise NotApplicable("the run leaves the control plane alone")
    if plan.rebuilt and plan.from_inventory:
        return
    yield from doubts(plan, hosts)
    why = "cluster.yml does not rewrite the static pods of a host that has joined"
    if plan.rebuilt:
        why = f"Kubespray {plan.release} lets kubeadm upgrade from the ConfigMap kubeadm-config, not from the inventory"
        if isinstance(stored, Unknown):
            yield stored
            return
    for host, wanted, flags in unmet_flags(snapshot, plan, hosts):
        if plan.rebuilt and isinstance(stored, Stored) and wanted.is_met(stored.flags.get(wanted.component, {})):
            continue
        yield Finding(
            Severity.INFO if plan.value("kubeadm_patches") else Severity.WARNING,
            host,
            f"The run will end green, but {wanted.component} will not get this setting.",
            [str(wanted), f"its static pod has {shown(wanted.flag, flags)}", why],
            how_to_apply(plan),
        )
