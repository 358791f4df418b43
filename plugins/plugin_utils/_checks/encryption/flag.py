"""What the run does to the flag that names the encryption configuration."""

from __future__ import annotations

from ..._analysis.encryption.losses import Cause, losses, present_configs
from ..._base.errors import Unknown
from ..._base.text import listed
from ..._kube.encryption.config import IDENTITY, Config
from ..._kube.flags import CONFIG_FLAG
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.openshift import ENCRYPTION_ARGUMENT
from ..._kube.static_pod import StaticPod
from ..._model.check import Results, require_cluster
from ..._model.cluster import Cluster, Evidence
from ..._model.control_plane import ControlPlaneHost
from ..._model.etcd import EtcdScan
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.operation import INSTALLING
from ..._model.run import Run
from .common import (
    MIGRATE,
    data_at_risk,
    encryption_check,
    joins,
    loss_check,
    may_hold_ciphertext,
    member_of,
    planned_members,
    requested_for,
    stored_evidence,
)

EXTRA = "kube_kubeadm_apiserver_extra_args"
KEEP_ONE_FILE = "Keep only the file that the API servers have:\n  kubectl -n kube-system edit configmap kubeadm-config"


def _volume(now: StaticPod) -> str:
    mount = now.mount_of(now.config_path or "")
    if mount is None or mount.name == "k8s-certs":
        return ""
    return f"\n    - {{name: {mount.name}, hostPath: {mount.host_path}, mountPath: {mount.path}, readOnly: true}}"


def _kubeadm_fix(stored: object, now: StaticPod) -> str:
    as_mapping = isinstance(stored, KubeadmConfig) and stored.api_version in ("v1beta2", "v1beta3")
    argument = (
        f"  {CONFIG_FLAG}: {now.config_path}" if as_mapping else f"- {{name: {CONFIG_FLAG}, value: {now.config_path}}}"
    )
    volume = _volume(now)
    return (
        "Add this to the ClusterConfiguration, with `kubectl -n kube-system edit configmap kubeadm-config`:\n"
        f"  apiServer:\n    extraArgs:\n    {argument}" + (f"\n    extraVolumes:{volume}" if volume else "")
    )


def _cause_and_fix(cluster: Cluster, run: Run, host: str, now: StaticPod) -> tuple[str, str]:
    requested = requested_for(run, host)
    if cluster.is_openshift:
        cause = "openshift-ansible renders master-config.yaml from the inventory, which does not have them"
        argument = {ENCRYPTION_ARGUMENT: [now.config_path]}
        return cause, f"Add it to the API server's arguments:\n  osm_api_server_args={argument}"
    asked_for = requested.upgraded.host_path if requested and isinstance(requested.upgraded, StaticPod) else None
    if requested is None or (asked_for and asked_for == now.host_path):
        cause = "kubeadm builds the static pod from the ConfigMap kube-system/kubeadm-config, which does not have them"
        return cause, _kubeadm_fix(cluster.kubeadm_config, now)
    if now.host_path == requested.path and not requested.enabled:
        fix = f"Run {MIGRATE} to decrypt the data, or keep it encrypted by setting:\n  kube_encrypt_secret_data: true"
        return requested.evidence["kube_encrypt_secret_data"], fix
    volume = _volume(now)
    return (
        "Kubespray builds the static pod from the inventory, which does not have them",
        "Keep Kubespray away from the file, and pass the flag yourself:\n  kube_encrypt_secret_data: false\n"
        f"  kube_kubeadm_apiserver_extra_args:\n    {CONFIG_FLAG}: {now.config_path}"
        + (f"\n  apiserver_extra_volumes:{volume}" if volume else ""),
    )


def _dropped(
    cluster: Cluster, run: Run, member: ControlPlaneHost, now: StaticPod, keeps_flag: bool, this_run: bool
) -> Finding:
    cause, fix = _cause_and_fix(cluster, run, member.name, now)
    lost = [loss for loss in losses(cluster, run, Cause.FLAG) if loss.host == member.name]
    mounted = " and a mount for it" if now.host_path else ""
    evidence = [f"the static pod has --{CONFIG_FLAG}={now.config_path}{mounted}", cause]
    evidence += [stored_evidence(cluster, loss.key, loss.groups) for loss in lost]
    evidence += [f"{path} sets the flag, but only if kubeadm is given --patches" for path in member.patches]
    outcome = "it would stop at the missing file" if keeps_flag else "encrypted data would be unreadable"
    who = "This run" if this_run else "An upgrade"
    message = f"{who} would start the API server without its encryption configuration, and {outcome}."
    return Finding(Severity.ERROR if this_run else Severity.WARNING, member.name, message, evidence, fix)


def _needs_its_keys(cluster: Cluster, config: Config | None) -> bool:
    """Tell whether data depends on the keys. Without `config` the file is invalid, and may be meant to hold any key."""
    if not isinstance(cluster.etcd_scan, EtcdScan):
        return config is None or bool(set(config.keys) - {IDENTITY})
    stored = {group.key for group in cluster.etcd_scan.groups}
    needed = stored if config is None else {*map(config.writer, config.patterns), *stored} & set(config.keys)
    return bool(needed - {IDENTITY})


def _joining_without_it(cluster: Cluster, run: Run, configs: dict[str, Config]) -> Results:
    stored = cluster.kubeadm_config
    encrypting = (member for member in cluster.installed if member.name in configs)
    model = next((member.pod for member in encrypting if _needs_its_keys(cluster, configs[member.name])), None)
    if model is None or not isinstance(stored, KubeadmConfig) or stored.api_server.config_path:
        return
    for host in cluster.control_plane:
        if joins(cluster, run, host) and not member_of(cluster, host).patches:
            yield Finding(
                Severity.ERROR,
                host,
                "The new member would start without an encryption configuration, and could not read the "
                "encrypted data.",
                ["kubeadm builds a joining member from the ConfigMap kube-system/kubeadm-config, which lacks the flag"],
                _kubeadm_fix(stored, model),
            )


def _rebuilt_without_it(cluster: Cluster, run: Run) -> Results:
    """Judge new API servers over an etcd that has outlived the old ones."""
    if not (cluster.has_no_api_server and may_hold_ciphertext(cluster)):
        return
    traces = cluster.traces.items()
    stored = [f"{host} has encrypted values in {own.etcd_data}" for host, own in traces if own.etcd_holds_ciphertext]
    files = [f"{host} has {path}" for host, own in traces for path in own.encryption_files]
    for host, planned in planned_members(run):
        if planned.pod.config_path is None and (stored or files):
            yield Finding(
                Severity.ERROR if stored else Severity.WARNING,
                host,
                "This run would start the API server without an encryption configuration, over the etcd of a cluster "
                "that had one.",
                [*stored, *files],
                "Configure encryption in the inventory as that cluster had it, with its key. "
                "If the cluster is given up, reset its hosts and etcd.",
            )


@loss_check(
    "encryption.flag_dropped",
    "An upgrade keeps the API server's encryption flag and its mount.",
    blocks_when_unknown=lambda cluster, run: data_at_risk(cluster, run) and run.operation.name == "upgrade",
)
def flag_dropped(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    configs, planned = present_configs(cluster, run), dict(planned_members(run))
    for host, upgraded in run.encryption.next_upgrade.items():
        member = member_of(cluster, host)
        now = member.pod
        if now is None or now.config_path is None:
            continue
        needs_keys = _needs_its_keys(cluster, configs.get(host))
        is_patched = member.patches and run.tasks_are_known  # Kubespray gives kubeadm --patches.
        if isinstance(upgraded, Unknown):
            if needs_keys:
                yield Unknown(upgraded.reason, host)
        elif upgraded.keeping_installer_mounts(now).host_path is None and not is_patched:
            keeps_flag = upgraded.config_path is not None
            # A flag without its mount stops any server. One that never had a mount is encryption.not_mounted.
            if now.host_path if keeps_flag else needs_keys:
                this_run = host in planned and planned[host].rebuilt
                yield _dropped(cluster, run, member, now, keeps_flag, this_run)
    yield from _joining_without_it(cluster, run, configs)
    yield from _rebuilt_without_it(cluster, run)


def _repeated(cluster: Cluster, run: Run, host: str, pod: StaticPod, source: str, fix: str) -> Finding:
    operation, now = run.operation, member_of(cluster, host).pod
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


def _repeated_in_inventory(cluster: Cluster, run: Run, host: str, pod: StaticPod) -> Finding:
    now, own_path = member_of(cluster, host).pod, pod.config_paths[0]
    fix = "Keep Kubespray away from the file:\n  kube_encrypt_secret_data: false"
    if now and now.config_path == own_path:
        fix = f"Remove {CONFIG_FLAG} from {EXTRA}."
    return _repeated(cluster, run, host, pod, f"kube_encrypt_secret_data and {EXTRA} give", fix)


@encryption_check("encryption.flag_repeated", "kubeadm is given only one encryption configuration.")
def flag_repeated(cluster: Cluster, run: Run) -> Results:
    if Evidence.REPEATED_FLAGS in cluster.lacks:
        raise NotApplicable("the snapshot is from a release without this check")
    if cluster.is_openshift:
        raise NotApplicable("OpenShift 3 does not use kubeadm")
    planned = {host: after.pod for host, after in planned_members(run)}
    for host in cluster.control_plane:
        requested = requested_for(run, host)
        if requested and isinstance(requested.upgraded, StaticPod) and requested.upgraded.config_paths:
            yield _repeated_in_inventory(cluster, run, host, requested.upgraded)
            continue
        for pod in (planned.get(host), run.encryption.next_upgrade.get(host)):
            if isinstance(pod, StaticPod) and pod.config_paths:
                yield _repeated(cluster, run, host, pod, "the ConfigMap kube-system/kubeadm-config has", KEEP_ONE_FILE)
                break
