"""The ConfigMaps that kubeadm loads before an upgrade or a join, and what it builds from them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence

from ..._base.errors import Unknown, known, unknowns
from ..._base.text import listed, pasted
from ..._base.versions import known_version, parse_version
from ..._kube.config.formats import problem_with
from ..._kube.documents import split_list
from ..._kube.flags import is_encryption_flag
from ..._kube.kubeadm_config import KUBE_PROXY, KUBEADM, KUBELET, KubeadmConfig
from ..._kube.kubelet import KUBELET_CONFIG
from ..._kube.releases import kubernetes_fact, may_have_feature
from ..._kube.static_pod import APISERVER, StaticPod
from ..._model.check import Results
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.host import ControlPlanePod
from ..._model.kubeadm import StoredDocument
from ..._model.run import Run
from .common import staying_pods, unless_assumed, upgrade_check
from .kubeadm import (
    EDIT_CONFIGURATION,
    RECORDS,
    is_patched,
    join_severity,
    kubeadm_version,
    require_marks,
    state_of,
    stored_configuration,
    upgrade_severity,
    upgraded_hosts,
)

# By program: its flags that kubeadm takes from `networking`, with their keys there.
RANGES = {
    APISERVER: ("service-cluster-ip-range", "serviceSubnet"),
    "kube-controller-manager": ("cluster-cidr", "podSubnet"),
}
# The kubelet's settings that must fit its host, each with its flag and the value that kubeadm or the kubelet gives it.
FITTING_THE_HOST = {"cgroupDriver": ("cgroup-driver", "systemd"), "failSwapOn": ("fail-swap-on", True)}


def _upload(name: str) -> str:
    phase = "kubeadm" if name == KUBEADM else "kubelet"
    return (
        "On a control-plane host, upload it from a file that describes the cluster as it is now. Kubespray keeps one:\n"
        f"  kubeadm init phase upload-config {phase} --config /etc/kubernetes/kubeadm-config.yaml"
    )


def _unloadable(name: str, severity: Severity, evidence: Sequence[str], fix: str = "") -> Finding:
    message = "kubeadm loads this ConfigMap before it upgrades or joins a host, and fails on it."
    edit = f"Correct it:\n  kubectl -n kube-system edit configmap {name}"
    return Finding(severity, f"kube-system/{name}", message, evidence, fix or edit)


def _refused_values(cluster: Cluster, run: Run, stored: KubeadmConfig, severity: Severity) -> Results:
    kubeadm, running = kubeadm_version(cluster, run), cluster.oldest_version
    endpoint, written = known(stored.endpoint), known(stored.kubernetes_version)
    if endpoint and (problem := problem_with("endpoint", endpoint)):
        yield _unloadable(KUBEADM, severity, [f"controlPlaneEndpoint {problem}"])
    if kubeadm is None or running is None:
        return
    severity = unless_assumed(run, severity)
    dropped = kubernetes_fact("kubeadm_drops").get(stored.api_version)
    if dropped and kubeadm >= known_version(dropped):
        fix = (
            "With a kubeadm that still reads it, convert it and upload the result:\n"
            "  kubectl -n kube-system get cm kubeadm-config -o jsonpath={.data.ClusterConfiguration} > old.yaml\n"
            "  kubeadm config migrate --old-config old.yaml --new-config new.yaml\n"
            "  kubeadm init phase upload-config kubeadm --config new.yaml"
        )
        yield _unloadable(KUBEADM, severity, [f"it is of {stored.api_version}, which kubeadm {dropped} dropped"], fix)
    # upgrade.version_step reports a kubeadm that is too new for the API servers themselves.
    version = parse_version(written)
    if version and version.minor < min(kubeadm.minor - 1, running.minor):
        evidence = [
            f"its kubernetesVersion is {written}, while the API servers are at {running}",
            f"kubeadm {kubeadm.series} takes none that is more than one minor behind",
        ]
        yield _unloadable(KUBEADM, severity, evidence, f"Set kubernetesVersion to v{running}:\n{EDIT_CONFIGURATION}")


def _of_the_kubelet(cluster: Cluster, run: Run, document: StoredDocument | None, severity: Severity) -> Results:
    if document is None and may_have_feature(cluster.oldest_version, "one_kubelet_config_map"):
        yield _unloadable(KUBELET, severity, ["it does not exist"], _upload(KUBELET))
    elif document and document.invalid and not run.tasks_are_known:  # Kubespray's kubelets read a file of its own.
        yield Finding(
            Severity.WARNING,
            f"kube-system/{KUBELET}",
            "kubeadm gives this to the kubelet of each host that it upgrades or joins. Unless a patch or a flag "
            "overrides these values, that kubelet does not start.",
            document.invalid,
            f"Correct it:\n  kubectl -n kube-system edit configmap {KUBELET}",
        )


@upgrade_check("upgrade.kubeadm_config", "kubeadm can load its ConfigMaps for an upgrade or a join.", uses=RECORDS)
def kubeadm_config(cluster: Cluster, run: Run) -> Results:
    upgrades = bool(upgraded_hosts(cluster, run))
    if not (upgrades or run.may_join):
        raise NotApplicable("kubeadm neither upgrades nor joins a host")
    documents = state_of(cluster).documents
    require_marks(cluster)
    severity = upgrade_severity(cluster, run) if upgrades and not run.joining else join_severity(run)
    own = known(documents[KUBEADM])
    if own is None:
        yield _unloadable(KUBEADM, severity, ["it does not exist"], _upload(KUBEADM))
    for name in (KUBEADM, KUBELET, KUBE_PROXY):
        document = documents[name]
        if isinstance(document, Unknown):
            yield document
            continue
        if document and document.obstacles:
            # A join goes on if its token may not read it, as where kubeadm has not installed kube-proxy.
            may_skip = name == KUBE_PROXY and not upgrades
            yield _unloadable(name, Severity.WARNING if may_skip else severity, document.obstacles)
        if name == KUBELET:
            yield from _of_the_kubelet(cluster, run, document, severity)
    if own and not own.obstacles:
        yield from _refused_values(cluster, run, stored_configuration(cluster), severity)


def _reverted(host: str, what: str, evidence: Sequence[str], setting: dict[str, object]) -> Finding:
    message = f"The upgrade builds this host's static pods from kubeadm-config, and so {what}."
    fix = f"Put this into the ClusterConfiguration:\n{pasted(setting)}\nwith:\n{EDIT_CONFIGURATION}"
    return Finding(Severity.WARNING, host, message, evidence, fix)


def _etcd_folder(cluster: Cluster, run: Run, stored: KubeadmConfig, host: str) -> Results:
    member, planned = cluster.read_hosts[host].etcd, known(stored.etcd).data_dir
    now = member.data_dir_on_host if member else None
    if now and planned and posixpath.normpath(planned) != now and not is_patched(cluster, run, host, "etcd"):
        yield Finding(
            Severity.ERROR,
            host,
            "The upgrade starts etcd on another folder, where it finds old data or none.",
            [f"its static pod has the data in {now}, as after a restore", f"kubeadm-config has {planned}"],
            f"Put this into the ClusterConfiguration:\n{pasted({'etcd': {'local': {'dataDir': now}}})}\n"
            f"with:\n{EDIT_CONFIGURATION}\nIf the members have different folders, first move the data to one path.",
        )


def _etcd_endpoints(stored: KubeadmConfig, host: str, pod: StaticPod) -> Results:
    planned, now = known(stored.etcd).endpoints, split_list(pod.flags.get("etcd-servers"))
    former = [endpoint for endpoint in planned if endpoint not in now]
    if former and "etcd-servers" not in stored.api_server.flags:
        evidence = [f"kubeadm-config has {listed(former)}", f"the API server calls {listed(now)}"]
        what = "points the API server at etcd members that it no longer calls"
        yield _reverted(host, what, evidence, {"etcd": {"external": {"endpoints": list(now)}}})


def _range(stored: KubeadmConfig, found: ControlPlanePod) -> Results:
    flag, key = RANGES[found.program]
    now, planned = found.pod.flags.get(flag), known(stored.networking).get(key)
    is_given = flag in known(stored.flags).get(found.program, {})
    if now and not is_given and split_list(now) != split_list(planned):
        evidence = [f"{found.path} has --{flag}={now}", f"kubeadm-config has {planned or 'no ' + key}"]
        yield _reverted(found.host, f"takes this range from {found.program}", evidence, {"networking": {key: now}})


def _lost_mounts(stored: KubeadmConfig, host: str, pod: StaticPod) -> Results:
    """Find files that the stored flags name, and that only a mount added by hand brings into the pod."""
    rebuilt = stored.api_server.keeping_kubeadm_mounts(pod)
    for flag, path in rebuilt.flags.items():
        mount = pod.mount_of(path) if path.startswith("/") and not is_encryption_flag(flag) else None
        if mount and mount.host_path and not rebuilt.mount_of(path):
            volume = {"name": mount.name, "hostPath": mount.host_path, "mountPath": mount.path}
            evidence = [f"kubeadm-config has --{flag}={path}", f"only the static pod mounts {mount.path}"]
            what = "leaves the API server without a mount that a flag needs"
            yield _reverted(host, what, evidence, {"apiServer": {"extraVolumes": [volume]}})


def _kubelet_settings(cluster: Cluster, run: Run, host: str) -> Iterator[Finding]:
    kubelet = cluster.read_hosts[host].kubelet
    configs, stored = known(kubelet.configs), known(known(cluster.kubelet_config).settings)
    if KUBELET_CONFIG not in configs or is_patched(cluster, run, host, "kubeletconfiguration"):
        return
    for key, (flag, usual) in FITTING_THE_HOST.items():
        now, planned = configs[KUBELET_CONFIG].get(key), stored.get(key, usual)
        is_overridden = kubelet.flag(flag) or any(key in own for path, own in configs.items() if path != KUBELET_CONFIG)
        # A kubelet that is told to put up with swap starts on any host.
        if now not in (None, planned) and planned is not False and not is_overridden:
            yield Finding(
                Severity.WARNING,
                host,
                f"The upgrade writes {KUBELET_CONFIG} anew from kubelet-config, without this host's own {key}.",
                [f"the file has {str(now).lower()}", f"the upgrade gives it {str(planned).lower()}"],
                f"If it suits every node, put this into the ConfigMap kube-system/{KUBELET}. If not, put it into "
                f"/etc/kubernetes/patches/kubeletconfiguration.yaml, and give kubeadm --patches:\n{pasted({key: now})}",
            )


@upgrade_check(
    "upgrade.edit_reverted",
    "The upgrade keeps etcd's folder and members, the ranges, the mounts and the kubelets' own settings.",
    uses=[Part.KUBEADM],
)
def edit_reverted(cluster: Cluster, run: Run) -> Results:
    hosts = upgraded_hosts(cluster, run)
    if not hosts:
        raise NotApplicable("kubeadm upgrades no host")
    documents = state_of(cluster).documents
    require_marks(cluster)
    if run.builds_from_inventory and upgrade_severity(cluster, run) is not Severity.ERROR:
        raise NotApplicable("this kubeadm builds the static pods from the inventory alone")
    stored = stored_configuration(cluster)
    gaps = unknowns(*cluster.existing_hosts.values(), *cluster.control_plane_pods())
    yield from (gap for gap in gaps if gap.subject in (*hosts, *run.rebuilt))
    for found in staying_pods(cluster, run):
        if found.host not in hosts or is_patched(cluster, run, found.host, found.program):
            continue
        if found.program == APISERVER:
            yield from _etcd_endpoints(stored, found.host, found.pod)
            yield from _lost_mounts(stored, found.host, found.pod)
        if found.program in RANGES and not run.tasks_are_known:  # upgrade.fixed_setting has Kubespray's.
            yield from _range(stored, found)
    for host in (host for host in hosts if host in cluster.read_hosts):
        yield from _etcd_folder(cluster, run, stored, host)
        if not run.tasks_are_known and known(documents[KUBELET]):
            yield from _kubelet_settings(cluster, run, host)
