from __future__ import annotations

from ..._base.errors import Unknown
from ..._base.text import listed
from ..._kube.flags import spell_flag
from ..._kube.kubeadm_config import KubeadmConfig
from ..._model.check import Results, installer_steps, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.planned_flags import WantedFlag
from ..._model.run import Run
from ..._model.snapshot.evidence import Evidence
from .common import upgrade_check


def _message(component: str, flag: str) -> str:
    return f"kubeadm is given {component}'s --{flag} twice, and its patch release decides which value counts."


def _in_inventory(run: Run, wanted: WantedFlag, variable: str, value: str) -> Finding:
    extra = run.fact("extra_arguments")[wanted.component]
    own = variable if wanted.variable == extra else wanted.variable
    fix = f"Remove {wanted.flag} from {extra}, and use {own} for it."
    if own == WantedFlag.TEMPLATE:
        fix = f"Remove {wanted.flag} from {extra}. To change Kubespray's value, use kubeadm_patches."
    evidence = [f"{wanted}, which wins", f"{variable} asks for {spell_flag(wanted.flag, {wanted.flag: value})}"]
    return Finding(Severity.WARNING, wanted.host, _message(wanted.component, wanted.flag), evidence, fix)


@upgrade_check(
    "upgrade.flag_repeated", "kubeadm is given no flag twice with different values.", uses=[Part.CONFIG_MAPS]
)
@rests_on(installer_steps)
def flag_repeated(cluster: Cluster, run: Run) -> Results:
    if Evidence.REPEATED_FLAGS in cluster.lacks:
        raise NotApplicable("the snapshot is from a release without this check")
    stored = cluster.kubeadm_config
    if not run.tasks_are_known and cluster.is_first_install:
        raise NotApplicable("there is no cluster yet")
    reported = set()
    for wanted in run.flags:
        if isinstance(wanted, Unknown):
            yield wanted
        elif wanted.overridden:
            reported.add((wanted.component, wanted.flag))
            yield _in_inventory(run, wanted, *wanted.overridden)
    if run.rebuilt and run.builds_from_inventory:  # The run writes the ConfigMap anew.
        return
    if isinstance(stored, Unknown):
        yield stored
    for component, flag, values in stored.repeated if isinstance(stored, KubeadmConfig) else ():
        if (component, flag) not in reported:
            fix = "Keep one of them:\n  kubectl -n kube-system edit configmap kubeadm-config"
            evidence = [f"its extraArgs have {listed(values)}"]
            yield Finding(Severity.WARNING, "kube-system/kubeadm-config", _message(component, flag), evidence, fix)
