from __future__ import annotations

from collections.abc import Iterator

from ..._base.text import listed
from ..._kube.flags import CONFIG_FLAG
from ..._kube.static_pod import StaticPod
from ..._model.check import check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.operation import INSTALLING
from ..._model.run import Run
from ..._model.snapshot.evidence import Evidence
from .common import intent_of, member_of, planned_members

EXTRA = "kube_kubeadm_apiserver_extra_args"


def _finding(cluster: Cluster, run: Run, host: str, pod: StaticPod, source: str, fix: str) -> Finding:
    operation, now = run.operation, member_of(cluster, run, host).pod
    builds = operation.name in INSTALLING or (operation.name == "scale" and run.scale_joins_control_plane)
    evidence = [f"{source} {listed(pod.config_paths)}"]
    if pod.version:
        evidence.append(f"kubeadm {pod.version} lets {pod.config_path} win")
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


def _in_inventory(cluster: Cluster, run: Run, host: str, pod: StaticPod) -> Finding:
    now, own_path = member_of(cluster, run, host).pod, pod.config_paths[0]
    fix = "Keep Kubespray away from the file:\n  kube_encrypt_secret_data: false"
    if now and now.config_path == own_path:
        fix = f"Remove {CONFIG_FLAG} from {EXTRA}."
    return _finding(cluster, run, host, pod, f"kube_encrypt_secret_data and {EXTRA} give", fix)


def _in_config_map(cluster: Cluster, run: Run, host: str, pod: StaticPod) -> Finding:
    fix = "Keep only the file that the API servers have:\n  kubectl -n kube-system edit configmap kubeadm-config"
    return _finding(cluster, run, host, pod, "the ConfigMap kube-system/kubeadm-config has", fix)


@check("encryption.flag_repeated", "kubeadm is given one encryption configuration.", needs=[Part.PREDICTED_ENCRYPTION])
def flag_repeated(cluster: Cluster, run: Run) -> Iterator[Finding]:
    if Evidence.REPEATED_FLAGS in cluster.lacks:
        raise NotApplicable("the snapshot is from a release without this check")
    if cluster.is_openshift:
        raise NotApplicable("OpenShift 3 does not use kubeadm")
    planned = {host: after.pod for host, after in planned_members(cluster, run)}
    for host in cluster.control_plane:
        intent = intent_of(cluster, run, host)
        if intent and isinstance(intent.upgraded, StaticPod) and intent.upgraded.config_paths:
            yield _in_inventory(cluster, run, host, intent.upgraded)
            continue
        for pod in (planned.get(host), run.encryption.next_upgrade.get(host)):
            if isinstance(pod, StaticPod) and pod.config_paths:
                yield _in_config_map(cluster, run, host, pod)
                break
