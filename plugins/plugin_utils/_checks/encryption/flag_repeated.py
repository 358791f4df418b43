from __future__ import annotations

from collections.abc import Iterator

from ..._base.text import listed
from ..._kube.static_pod import CONFIG_FLAG, StaticPod
from ..._model.check import Finding, NotApplicable, Severity, check
from ..._model.operation import INSTALLING
from ..._model.snapshot.evidence import Evidence
from ...snapshot.snapshot import Data, Snapshot
from .common import intent_of, member_of, planned_members

EXTRA = "kube_kubeadm_apiserver_extra_args"


def _finding(snapshot: Snapshot, host: str, setup: StaticPod, source: str, fix: str) -> Finding:
    operation, now = snapshot.operation, member_of(snapshot, host).setup
    builds = operation.name in INSTALLING or (operation.installer, operation.name) == ("kubeadm", "scale")
    evidence = [f"{source} {listed(setup.config_paths)}"]
    if setup.version:
        evidence.append(f"kubeadm {setup.version} lets {setup.config_path} win")
    if now and now.config_path:
        evidence.append(f"the API server has {now.config_path}")
    return Finding(
        Severity.ERROR if builds else Severity.WARNING,
        host,
        f"kubeadm is given --{CONFIG_FLAG} twice. Its patch release decides which file the API server reads, "
        "and the other one's keys are not used.",
        evidence,
        fix,
    )


def _in_inventory(snapshot: Snapshot, host: str, setup: StaticPod) -> Finding:
    now, own_path = member_of(snapshot, host).setup, setup.config_paths[0]
    fix = "Keep Kubespray away from the file:\n  kube_encrypt_secret_data: false"
    if now and now.config_path == own_path:
        fix = f"Remove {CONFIG_FLAG} from {EXTRA}."
    return _finding(snapshot, host, setup, f"kube_encrypt_secret_data and {EXTRA} give", fix)


def _in_config_map(snapshot: Snapshot, host: str, setup: StaticPod) -> Finding:
    fix = "Keep only the file that the API servers have:\n  kubectl -n kube-system edit configmap kubeadm-config"
    return _finding(snapshot, host, setup, "the ConfigMap kube-system/kubeadm-config has", fix)


@check("encryption.flag_repeated", "kubeadm is given one encryption configuration.", needs=[Data.OUTLOOK])
def flag_repeated(snapshot: Snapshot) -> Iterator[Finding]:
    if Evidence.REPEATED_FLAGS in snapshot.lacks:
        raise NotApplicable("the snapshot is from a release without this check")
    if snapshot.operation.installer == "openshift3":
        raise NotApplicable("OpenShift 3 does not use kubeadm")
    planned = {host: after.setup for host, after in planned_members(snapshot)}
    for host in snapshot.members:
        intent = intent_of(snapshot, host)
        if intent and isinstance(intent.upgraded, StaticPod) and intent.upgraded.config_paths:
            yield _in_inventory(snapshot, host, intent.upgraded)
            continue
        for setup in (planned.get(host), snapshot.outlook.next_upgrade.get(host)):
            if isinstance(setup, StaticPod) and setup.config_paths:
                yield _in_config_map(snapshot, host, setup)
                break
