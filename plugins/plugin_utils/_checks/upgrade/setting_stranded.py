from __future__ import annotations

from ..._base.errors import Unknown, known
from ..._kube.flags import spell_flag
from ..._kube.kubeadm_config import KubeadmConfig
from ..._model.check import Results, installer_settings, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import flag_gaps, require_tasks, unmet_flags, upgrade_check


@upgrade_check(
    "upgrade.setting_stranded",
    "The run brings changed settings into the control plane's static pods.",
    uses=[Part.HOSTS, Part.CONFIG_MAPS],
)
@rests_on(installer_settings)
def setting_stranded(cluster: Cluster, run: Run) -> Results:
    require_tasks(run)
    require_cluster(cluster)
    stored = cluster.kubeadm_config
    if run.purpose not in ("cluster", "upgrade") or not run.selects_control_plane:
        raise NotApplicable("the run leaves the control plane alone")
    if run.rebuilt and run.builds_from_inventory:
        return
    yield from flag_gaps(cluster, run)
    why = "cluster.yml does not rewrite the static pods of a host that has joined"
    if run.rebuilt:
        why = f"Kubespray {run.release} lets kubeadm upgrade from the ConfigMap kubeadm-config, not from the inventory"
        if isinstance(stored, Unknown):
            yield stored
            return
    for host, wanted, flags in unmet_flags(cluster, run):
        if (
            run.rebuilt
            and isinstance(stored, KubeadmConfig)
            and wanted.is_met(known(stored.flags).get(wanted.component, {}))
        ):
            continue
        yield Finding(
            Severity.INFO if run.has_patches else Severity.WARNING,
            host,
            f"The run will end green, but {wanted.component} will not get this setting.",
            [str(wanted), f"its static pod has {spell_flag(wanted.flag, flags)}", why],
            run.advice.apply_flags(),
        )
