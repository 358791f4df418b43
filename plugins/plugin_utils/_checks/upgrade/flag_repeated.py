from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.text import listed
from ..._model.check import Finding, NotApplicable, Severity, check
from ..._model.snapshot.evidence import Evidence
from ...checks.knowledge import kubespray, rests_on
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.flags import WantedFlag, shown
from ...upgrade.live import LIVE, Stored
from ...upgrade.plan import PLAN
from .common import BEFORE, live_of, plan_of


def _message(component: str, flag: str) -> str:
    return f"kubeadm is given {component}'s --{flag} twice, and its patch release decides which value counts."


def _in_inventory(wanted: WantedFlag, variable: str, value: str) -> Finding:
    extra = facts.data("settings")["extra_arguments"][wanted.component]
    own = variable if wanted.variable == extra else wanted.variable
    fix = f"Remove {wanted.flag} from {extra}, and use {own} for it."
    if own == WantedFlag.TEMPLATE:
        fix = f"Remove {wanted.flag} from {extra}. To change Kubespray's value, use kubeadm_patches."
    evidence = [f"{wanted}, which wins", f"{variable} asks for {shown(wanted.flag, {wanted.flag: value})}"]
    return Finding(Severity.WARNING, wanted.host, _message(wanted.component, wanted.flag), evidence, fix)


@check(
    "upgrade.flag_repeated",
    "kubeadm is given no flag twice with different values.",
    needs=[PLAN],
    uses=[LIVE],
    stages=BEFORE,
)
@rests_on(kubespray("installers/kubespray/arguments.yml"))
def flag_repeated(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    if Evidence.REPEATED_FLAGS in snapshot.lacks:
        raise NotApplicable("the snapshot is from a release without this check")
    plan, stored = plan_of(snapshot, cluster=False), live_of(snapshot).stored
    if not plan.kubespray and snapshot.is_first_install:
        raise NotApplicable("there is no cluster yet")
    reported = set()
    for wanted in plan.flags:
        if isinstance(wanted, Unknown):
            yield wanted
        elif wanted.overridden:
            reported.add((wanted.component, wanted.flag))
            yield _in_inventory(wanted, *wanted.overridden)
    if plan.rebuilt and plan.from_inventory:  # The run writes the ConfigMap anew.
        return
    if isinstance(stored, Unknown):
        yield stored
    for component, flag, values in stored.repeated if isinstance(stored, Stored) else ():
        if (component, flag) not in reported:
            fix = "Keep one of them:\n  kubectl -n kube-system edit configmap kubeadm-config"
            evidence = [f"its extraArgs have {listed(values)}"]
            yield Finding(Severity.WARNING, "kube-system/kubeadm-config", _message(component, flag), evidence, fix)
