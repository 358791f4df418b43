"""Where kubeadm refuses to upgrade or join a host over the state of the cluster."""

import json
import re
import subprocess

import jsonschema
import pytest
import yaml

from plugins.module_utils._portable.errors import HostError
from plugins.plugin_utils._kube.node import CRI_SOCKET
from plugins.plugin_utils._model.kubeadm import ADDRESS_ANNOTATIONS, JOIN_RIGHTS
from plugins.plugin_utils._model.snapshot.file import snapshot_schema
from tests.fake.cluster import CONFIG_MAPS, KUBEADM, MANIFESTS
from tests.fake.installed import InstalledCluster
from tests.fake.kubeadm import KUBELET, MANAGER_FLAGS, PODS, PUBLIC, KubeadmCluster
from tests.fake.result import pasted

NAMES = "kubeadm_config kubeadm_node kubeadm_pods edit_reverted manifest_repeated join_refused endpoint_missing".split()
CHECKS = [f"upgrade.{name}" for name in NAMES]
DIR = "/var/lib/kubelet"


@pytest.fixture
def cluster(tmp_path):
    return KubeadmCluster(tmp_path)


def upgrade(cluster, target="1.33.8", release=KUBEADM, **given):
    version = {"belay_kube_version" if release == KUBEADM else "kube_version": target}
    return cluster.judge("upgrade", release, belay_checks=CHECKS, **version, **given)


def join(cluster, host="w9", release=KUBEADM, operation="scale", **given):
    if host not in cluster.hosts:
        cluster.add_host(host, "kube_control_plane" if host.startswith("cp") else "kube_node")
    return cluster.judge(operation, release, belay_checks=CHECKS, **given)


def passed(result):
    return {name for name in NAMES if result.status(name) == "passed"}


@pytest.mark.parametrize("release", [KUBEADM, "2.30.0", "2.31.0"])
def test_a_healthy_cluster_passes(cluster, release):
    result = upgrade(cluster, release=release)
    assert result.is_clean() and passed(result) == set(NAMES[:5])
    result = join(cluster, "cp9", release, "cluster")
    assert result.is_clean() and passed(result) == {
        "kubeadm_config",
        "kubeadm_pods",
        "join_refused",
        "endpoint_missing",
    }


def test_a_run_that_joins_and_upgrades_nothing_is_not_stopped(cluster):
    cluster.objects[CONFIG_MAPS].clear()
    result = cluster.judge("cluster", belay_checks=CHECKS)
    assert result.is_clean() and not passed(result)


def test_a_cluster_without_kubeadms_marks_is_not_held_to_its_records(tmp_path):
    cluster = InstalledCluster(tmp_path)
    result = upgrade(cluster)
    assert result.is_clean() and passed(result) == {"manifest_repeated"}
    cluster.objects[CONFIG_MAPS].clear()
    assert upgrade(cluster).is_clean() and join(cluster, "cp9").is_clean()


def test_an_api_that_refuses_is_no_pass(cluster):
    cluster.objects = None
    assert upgrade(cluster).unknown == set(NAMES[:4])
    assert join(cluster, "cp9").unknown == {"kubeadm_config", "kubeadm_pods", "join_refused", "endpoint_missing"}


def test_a_host_that_is_silent_is_no_pass(cluster):
    cluster.silent = {"cp2"}
    assert upgrade(cluster).unknown == {"kubeadm_node", "kubeadm_pods", "edit_reverted", "manifest_repeated"}


def test_a_silent_host_may_be_one_that_joins(cluster):
    cluster.denied, cluster.silent = ["nodes"], {"w1"}
    cluster.judge("cluster", belay_checks=CHECKS).only("join_refused", "warning")


def test_a_snapshot_keeps_the_verdicts_and_no_other_annotation(cluster, tmp_path):
    path = tmp_path / "snapshot.json"
    cluster.denied = ["nodes"]
    cluster.etcd_on("cp1", "/var/lib/restored")
    live = upgrade(cluster, belay_save_snapshot=str(path))
    path.write_text(saved := cluster.guarded.snapshot())
    jsonschema.validate(json.loads(saved), snapshot_schema())
    assert "hunter2" not in saved
    assert upgrade(cluster, belay_from_snapshot=str(path)).findings == live.findings != []
    cluster.judge("scale", KUBEADM, belay_checks=CHECKS, belay_from_snapshot=str(path)).only("join_refused", "error")

    earlier = json.loads(saved)
    del earlier["cluster"]["kubeadm"]
    path.write_text(json.dumps(earlier))
    result = upgrade(cluster, belay_from_snapshot=str(path))
    assert result.is_clean() and passed(result) == {"manifest_repeated"}


# The ConfigMaps.


def _text(name, key, text):
    return lambda cluster: cluster.put(CONFIG_MAPS, name, data={key: text})


UNLOADABLE = {
    "does not exist": lambda cluster: cluster.objects[CONFIG_MAPS].pop("kubeadm-config"),
    "it does not exist": lambda cluster: cluster.objects[CONFIG_MAPS].pop("kubelet-config"),
    "no key ClusterConfiguration": _text("kubeadm-config", "other", ""),
    "is not valid YAML": _text("kubeadm-config", "ClusterConfiguration", "a: b\n c: d"),
    "not a ClusterConfiguration": _text("kubeadm-config", "ClusterConfiguration", ""),
    "kubelet is not valid YAML": _text("kubelet-config", "kubelet", "a: ["),
    "no apiVersion": lambda cluster: cluster.store(apiVersion=None),
    "extraArgs must be a list": lambda cluster: cluster.store(apiServer={"extraArgs": {"v": "2"}}),
    "needs quotes": lambda cluster: cluster.store(scheduler={"extraArgs": [{"name": "v", "value": 2}]}),
    "controlPlaneEndpoint must be": lambda cluster: cluster.store(controlPlaneEndpoint="https://api.example.com:6443"),
    "v1beta2": lambda cluster: cluster.store(apiVersion="kubeadm.k8s.io/v1beta2"),
    "kubernetesVersion is v1.31.2": lambda cluster: cluster.store(kubernetesVersion="v1.31.2"),
    "maxPods must be a number": lambda cluster: cluster.config_map(
        "kubelet-config", "kubelet", {**KUBELET, "maxPods": "9"}
    ),
}


@pytest.mark.parametrize("cause", UNLOADABLE)
def test_a_config_map_that_kubeadm_cannot_load(cluster, cause):
    UNLOADABLE[cause](cluster)
    for result in (
        upgrade(cluster),
        upgrade(cluster, release="2.31.0"),
        join(cluster),
        join(cluster, release="2.30.0"),
    ):
        assert cause in result.one("kubeadm_config", "error").evidence[0]


def test_what_kubeadm_puts_up_with_in_its_config_maps(cluster):
    cluster.store(kind=None, unheardOf=1, kubernetesVersion="v1.32.0", apiVersion="kubeadm.k8s.io/v1beta3")
    cluster.config_map("kubelet-config", "kubelet", {**KUBELET, "unheardOf": 1})
    cluster.put(CONFIG_MAPS, "kube-proxy", data={"config.conf": ""})
    assert upgrade(cluster).is_clean()
    finding = upgrade(cluster, "1.34.3").only("kubeadm_config", "error")
    cluster.store(kubernetesVersion=re.search(r"to (v\S+):", finding.fix)[1])
    assert upgrade(cluster, "1.34.3").is_clean()


def test_a_target_that_is_only_assumed_stops_nothing(cluster):
    cluster.store(kubernetesVersion="v1.32.0")
    cluster.judge("upgrade", KUBEADM, belay_checks=CHECKS).only("kubeadm_config", "warning")


def test_a_join_may_do_without_kube_proxys_config_map(cluster):
    cluster.put(CONFIG_MAPS, "kube-proxy", data={"config.conf": "apiVersion: kubeproxy.config.k8s.io/v1alpha1"})
    assert upgrade(cluster).only("kubeadm_config", "error").evidence == ("it has no kind",)
    join(cluster).only("kubeadm_config", "warning")


def test_a_value_that_the_kubelet_refuses_counts_where_kubeadm_gives_it_its_file(cluster):
    cluster.config_map("kubelet-config", "kubelet", {**KUBELET, "imageGCHighThresholdPercent": 50})
    assert "imageGC" in join(cluster).only("kubeadm_config", "warning").evidence[0]
    assert join(cluster, release="2.30.0").is_clean()


# The Nodes, and the kubelets' files.


@pytest.mark.parametrize(
    ("host", "target", "has_file", "fails"),
    [
        ("cp2", "1.33.8", False, True),
        ("cp2", "1.33.8", True, True),
        ("cp2", "1.34.3", False, True),
        ("cp2", "1.34.3", True, False),
        ("w1", "1.33.8", False, False),
        ("w1", "1.34.3", False, True),
        ("w1", "1.34.3", True, False),
    ],
)
def test_a_node_without_its_socket(cluster, host, target, has_file, fails):
    annotations = cluster.node(host)["metadata"]["annotations"] = {}
    if has_file:
        cluster.write(host, f"{DIR}/instance-config.yaml", "")
    if fails:
        finding = upgrade(cluster, target).only("kubeadm_node", "error")
        assert finding.subject == host and f"annotate node {host} " in finding.fix
        annotations.update([finding.fix.split()[-1].split("=")])
    assert upgrade(cluster, target).is_clean()


def test_the_socket_is_not_judged_for_a_kubeadm_without_the_gate(tmp_path):
    cluster = KubeadmCluster(tmp_path, "1.35.1")
    cluster.node("cp2")["metadata"]["annotations"] = {}
    upgrade(cluster, "1.35.2").only("kubeadm_node", "error")
    assert upgrade(cluster, "1.36.0").is_clean()


def test_the_gate_moves_the_socket_into_the_file_early(cluster):
    cluster.node("cp2")["metadata"]["annotations"] = {}
    cluster.write("cp2", f"{DIR}/instance-config.yaml", "")
    cluster.store(featureGates={"NodeLocalCRISocket": True})
    assert upgrade(cluster).is_clean()


def test_kubespray_runs_kubeadms_upgrade_on_the_control_plane_alone(cluster):
    cluster.node("w1")["metadata"]["annotations"] = {}
    assert upgrade(cluster, "1.34.3", "2.30.0").is_clean()
    cluster.node("cp2")["metadata"]["annotations"] = {}
    upgrade(cluster, "1.34.3", "2.30.0").only("kubeadm_node", "error")


def test_the_socket_of_a_former_runtime(cluster):
    annotations = cluster.node("cp1")["metadata"]["annotations"]
    annotations[CRI_SOCKET] = "/var/run/dockershim.sock"
    assert "containerd.sock" in upgrade(cluster).only("kubeadm_node", "warning").fix
    annotations[CRI_SOCKET] = "unix:///run/ours.sock"
    assert upgrade(cluster).is_clean()


def test_the_kubelets_files_that_the_upgrade_reads(cluster):
    cluster.path("w1", f"{DIR}/kubeadm-flags.env").unlink()
    assert upgrade(cluster).is_clean()
    cluster.run_fix("w1", upgrade(cluster, "1.34.3").only("kubeadm_node", "error").fix)
    assert upgrade(cluster, "1.34.3").is_clean()
    cluster.path("w1", f"{DIR}/config.yaml").unlink()
    assert "config.yaml" in upgrade(cluster).only("kubeadm_node", "error").evidence[0]


# The control plane's pods.


@pytest.mark.parametrize("program", ["kube-apiserver", "kube-scheduler", "etcd"])
def test_a_static_pod_without_its_mirror(cluster, program):
    del cluster.objects[PODS][f"{program}-cp2"]
    finding = upgrade(cluster).only("kubeadm_pods", "error")
    assert finding.subject == "cp2" and f"component={program}" in finding.evidence[0]
    upgrade(cluster, release="2.30.0").only("kubeadm_pods", "warning")
    assert upgrade(cluster, limit=["cp1"]).is_clean()


def test_a_manifest_that_is_missing(cluster):
    cluster.path("cp2", f"{MANIFESTS}/kube-scheduler.yaml").unlink()
    assert upgrade(cluster).only("kubeadm_pods", "error").evidence == ("it has no kube-scheduler.yaml",)


@pytest.mark.parametrize("noted", [{}, {ADDRESS_ANNOTATIONS["kube-apiserver"]: "192.0.2.99:6443"}])
def test_an_api_server_whose_annotation_is_not_its_address(cluster, noted):
    metadata = cluster.objects[PODS]["kube-apiserver-cp2"]["metadata"]
    metadata["annotations"] = noted
    metadata["annotations"] = pasted(upgrade(cluster).only("kubeadm_pods", "error").fix)
    assert upgrade(cluster).is_clean()


def test_etcd_must_be_found_for_an_upgrade_and_for_a_new_member_but_not_for_a_worker(cluster):
    cluster.objects[PODS]["etcd-cp2"]["metadata"]["annotations"] = {}
    assert upgrade(cluster, limit=["cp1"]).only("kubeadm_pods", "error").subject == "cp2"
    assert join(cluster).is_clean()
    join(cluster, "cp9").only("kubeadm_pods", "error")
    del cluster.objects[PODS]["etcd-cp1"], cluster.objects[PODS]["etcd-cp2"]
    assert join(cluster, "cp9").only("kubeadm_pods", "error").subject == "etcd"
    cluster.store(etcd={"external": {"endpoints": ["https://192.0.2.50:2379"]}})
    assert join(cluster, "cp9").is_clean()


def test_a_copy_beside_a_static_pod(cluster):
    text = cluster.path("cp1", f"{MANIFESTS}/kube-apiserver.yaml").read_text()
    cluster.write("cp1", f"{MANIFESTS}/.kube-apiserver.yaml.swp", text)
    assert upgrade(cluster).is_clean()
    cluster.write("cp1", f"{MANIFESTS}/backup.yaml", text)
    upgrade(cluster).only("manifest_repeated", "warning")
    cluster.write("cp1", f"{MANIFESTS}/kube-apiserver.yaml.bak", text)
    command = upgrade(cluster).only("manifest_repeated", "error").fix.splitlines()[-1]
    subprocess.run(command.replace(" /etc/", f" {cluster.folder}/cp1/etc/"), shell=True, check=True)
    assert upgrade(cluster).is_clean()


# Edits that the ConfigMaps do not have.


def test_etcd_that_was_restored_into_another_folder(cluster):
    for host in ("cp1", "cp2"):
        cluster.etcd_on(host, "/var/lib/restored")
    finding = upgrade(cluster, limit=["cp1"]).only("edit_reverted", "error")
    cluster.write("cp1", "/etc/kubernetes/patches/etcd.yaml", "")
    assert upgrade(cluster, limit=["cp1"]).is_clean()
    cluster.store(**pasted(finding.fix, 0))
    assert upgrade(cluster).is_clean()


def test_etcds_folder_may_be_stored_as_a_flag(cluster):
    cluster.mounting("cp1", "etcd", ["--data-dir=/var/lib/etcd/data"], {"/var/lib/etcd": "/var/lib/etcd"})
    upgrade(cluster, limit=["cp1"]).only("edit_reverted", "error")
    cluster.store(etcd={"local": {"extraArgs": [{"name": "data-dir", "value": "/var/lib/etcd/data/"}]}})
    assert upgrade(cluster, limit=["cp1"]).is_clean()


EDITS = {
    "a range for pods": ({"networking": {"podSubnet": ""}}, []),
    "a range for Services": ({}, ["--service-cluster-ip-range=10.233.0.0/17"]),
    "etcd's members": (
        {"etcd": {"external": {"endpoints": ["https://old:2379"]}}},
        ["--etcd-servers=https://new:2379"],
    ),
    "a mount": ({"apiServer": {"extraArgs": [{"name": "audit-policy-file", "value": "/etc/audit/policy.yaml"}]}}, []),
}


@pytest.mark.parametrize(("stored", "flags"), EDITS.values(), ids=EDITS)
def test_an_edit_that_only_the_static_pod_has(cluster, stored, flags):
    cluster.store(**stored)
    cluster.api_server_on("cp1", *flags, mounts={"/etc/audit": "/etc/audit"})
    setting = pasted(upgrade(cluster, limit=["cp1"]).only("edit_reverted", "warning").fix, 0)
    cluster.store(**{key: {**stored.get(key, {}), **value} for key, value in setting.items()})
    assert upgrade(cluster, limit=["cp1"]).is_clean()


@pytest.mark.parametrize("line", ["cgroupDriver: cgroupfs", "failSwapOn: false"])
def test_a_kubelets_own_setting(cluster, line):
    cluster.kubelet("w1", config=line)
    finding = upgrade(cluster).only("edit_reverted", "warning")
    assert pasted(finding.fix) == yaml.safe_load(line)
    cluster.write("w1", "/etc/kubernetes/patches/kubeletconfiguration.yaml", pasted(finding.fix))
    assert upgrade(cluster).is_clean()


def test_a_flag_outlasts_the_kubelets_file(cluster):
    cluster.kubelet("w1", config="failSwapOn: false", extra="--fail-swap-on=false")
    assert upgrade(cluster).is_clean()


# Joins.


def test_a_control_plane_host_needs_an_endpoint(cluster):
    cluster.store(controlPlaneEndpoint=None)
    assert join(cluster).is_clean() and upgrade(cluster).is_clean()
    finding = join(cluster, "cp9").only("endpoint_missing", "error")
    assert finding.subject == "cp9" and "belay.k8s.move_endpoint" in finding.fix
    cluster.silent = {"cp9"}
    assert "endpoint_missing" in join(cluster, "cp9").unknown


@pytest.mark.parametrize("text", [None, "", "a: [", "clusters: [{cluster: {server: 'https://192.0.2.1'}}]"])
def test_a_cluster_info_that_no_host_can_join_by(cluster, tmp_path, text):
    del cluster.objects[PUBLIC]["cluster-info"]
    if text is not None:
        cluster.put(PUBLIC, "cluster-info", data={"kubeconfig": text})
    assert upgrade(cluster).is_clean()
    join(cluster).only("join_refused", "warning")
    fix = join(cluster, release="2.30.0").only("join_refused", "error").fix
    (tmp_path / "ca.crt").write_text("a certificate")
    subprocess.run(fix.splitlines()[1], shell=True, check=True, cwd=tmp_path)
    cluster.put(PUBLIC, "cluster-info", data={"kubeconfig": (tmp_path / "kubeconfig").read_text()})
    assert join(cluster).is_clean()


@pytest.mark.parametrize("key", JOIN_RIGHTS)
def test_a_right_that_a_joining_host_lacks(cluster, key):
    cluster.denied = [key]
    assert upgrade(cluster).is_clean()
    finding = join(cluster, release="2.30.0").only("join_refused", "warning" if key == "approval" else "error")
    assert JOIN_RIGHTS[key].role in finding.fix


def test_file_discovery_needs_no_anonymous_access_and_no_signature(cluster):
    cluster.denied = ["discovery"]
    cluster.static_pod("cp1", "kube-controller-manager", *MANAGER_FLAGS[1:])
    assert len(join(cluster, release="2.30.0").of("join_refused")) == 2
    assert join(cluster, release="2.30.0", remove_anonymous_access=True).is_clean()


def test_a_review_that_fails_is_no_pass(cluster):
    def refuses(host, **_):
        raise HostError("POST gave 403")

    cluster.operations["denied_access"] = refuses
    assert join(cluster).unknown == {"join_refused"}


@pytest.mark.parametrize(
    ("flag", "severity", "evidence"),
    [
        ("--controllers=*,tokencleaner", "warning", "bootstrapsigner"),
        ("--controllers=*,bootstrapsigner,-csrsigning", "info", "csrsigning"),
        ("--cluster-signing-key-file=", "info", "no key"),
        ("--controllers=*,bootstrap-signer-controller", None, None),
    ],
)
def test_a_controller_that_a_join_waits_for(cluster, flag, severity, evidence):
    others = [one for one in MANAGER_FLAGS if one.partition("=")[0] != flag.partition("=")[0]]  # Lists would add up.
    cluster.static_pod("cp2", "kube-controller-manager", *others, flag)
    result = join(cluster)
    assert evidence in result.only("join_refused", severity).evidence[0] if evidence else result.is_clean()


def test_an_api_server_that_takes_no_bootstrap_token(cluster):
    cluster.api_server_on("cp2", "--enable-bootstrap-token-auth=false")
    assert join(cluster, release="2.30.0").only("join_refused", "error").subject == "cp2"
