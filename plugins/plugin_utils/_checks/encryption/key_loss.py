from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.encryption.losses import Cause, at_stake, losses, present_configs
from ..._kube.encryption.config import IDENTITY
from ..._model.check import PREFLIGHT, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.etcd import EtcdScan
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import (
    MIGRATE,
    data_at_risk,
    encryption_check,
    loss_evidence,
    planned_members,
    resources_of,
    stored_evidence,
)

KEYS_NAMED = 3
_WHAT_HAPPENS = {
    Cause.RENAMED: "rename {}",
    Cause.REPLACED: "give another key the name of {}",
    Cause.DROPPED: "drop {}",
    Cause.PROVIDER: "drop {}",
}


def _unused_keys(cluster: Cluster, run: Run) -> Iterator[Finding]:
    if not isinstance(cluster.etcd_scan, EtcdScan):
        return
    in_use = {holding.key for holding in cluster.etcd_scan.groups}
    in_use |= {loss.key for loss in losses(cluster, run, *Cause)}
    configs = present_configs(cluster, run)
    for host, planned in planned_members(cluster, run):
        if planned.written and planned.config is not None and host in configs:
            kept = {key.fingerprint for key in planned.config.keys} | {key.fingerprint for key in in_use}
            unused = [key for key in configs[host].keys if key != IDENTITY and key not in in_use]
            if dropped := [str(key) for key in unused if key.provider == "kms" or key.fingerprint not in kept]:
                more = f" and {len(dropped) - KEYS_NAMED:,} more keys" if len(dropped) > KEYS_NAMED else ""
                yield Finding(
                    Severity.WARNING,
                    host,
                    f"This run would drop {', '.join(dropped[:KEYS_NAMED])}{more} without a backup. No present value "
                    f"needs {'it' if len(dropped) == 1 else 'them'}, but older etcd backups may.",
                    ["the installer writes the file anew"],
                    f"Copy {planned.pod.host_path} to where the etcd backups are, or run {MIGRATE}, which keeps one.",
                )


def _last_holders(cluster: Cluster, run: Run) -> Iterator[Finding]:
    configs, removed = present_configs(cluster, run), run.operation.removed
    for holding in at_stake(cluster, run) if removed else ():
        holders = [host for host, config in configs.items() if config.opens(holding.resource, holding.key)]
        if holding.key != IDENTITY and set(holders) <= set(removed):
            for host in holders:
                yield Finding(
                    Severity.ERROR,
                    host,
                    f"This run removes the only hosts that hold {holding.key}.",
                    [stored_evidence(cluster, run, holding.key, [holding])],
                    f"Run {MIGRATE} first: it gives every member the keys that the data needs.",
                )


@encryption_check(
    "encryption.key_loss",
    "The run drops, renames and replaces no key that the data needs.",
    needs=[Part.PREDICTED_ENCRYPTION],
    uses=[Part.ETCD_SCAN],
    stages=PREFLIGHT,
    blocks_when_unknown=data_at_risk,
)
def key_loss(cluster: Cluster, run: Run) -> Iterator[Finding]:
    require_cluster(cluster)
    races = len(run.encryption.outcomes) > 1
    # On Kubespray, a change of provider is for encryption.provider_change.
    causes = [it for it in _WHAT_HAPPENS if it is not Cause.PROVIDER or not run.tasks_are_known]
    fix = f"Run {MIGRATE} first: it moves all data to one key, in the file that the installer keeps."
    if not cluster.installed:
        fix = f"If the cluster is given up, reset its hosts and etcd. If not, put the static pods back. {fix}"
    for loss in losses(cluster, run, *causes):
        yield Finding(
            Severity.ERROR,
            loss.host,
            f"This run {'may' if races else 'would'} {_WHAT_HAPPENS[loss.cause].format(loss.key)} without an error, "
            f"and {resources_of(loss.groups)} would be unreadable after the next API server restart.",
            loss_evidence(cluster, run, loss)
            + ["the hosts hold different keys, and any one of them may be copied to all"] * races,
            fix,
        )
    yield from _unused_keys(cluster, run)
    yield from _last_holders(cluster, run)
