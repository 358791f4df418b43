"""The preflight's upgrade checks. By default: Kubespray 2.30 takes a healthy cluster from 1.33.7 to 1.34.3."""

import functools
import shutil

import pytest

from plugins.plugin_utils._guard.guard import parts_of
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._kube.static_pod import StaticPod
from plugins.plugin_utils._model.check import select
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.control_plane import ControlPlaneHost
from plugins.plugin_utils._model.operation import Operation, Tags
from plugins.plugin_utils._model.run import Run
from tests.fake.cluster import CONFIG_MAPS, CONTROL_PLANE, KUBEADM, MANIFESTS
from tests.fake.installed import InstalledCluster
from tests.fake.result import pasted

MASTER = "node-role.kubernetes.io/master"
SAME = {"kube_version": "1.33.7"}
CACHED = {"ansible_default_ipv4": {}, "main_access_ip": "192.0.2.1"}


@pytest.fixture
def make(tmp_path, monkeypatch):
    return functools.partial(InstalledCluster, tmp_path)


@pytest.fixture
def cluster(make):
    return make()


@pytest.mark.parametrize("operation", ["upgrade", "cluster", "scale", "recover", "remove_node"])
def test_a_healthy_cluster_is_quiet(cluster, operation):
    variables = {} if operation == "upgrade" else SAME
    assert cluster.judge(operation, removed=["w2"] * (operation == "remove_node"), **variables).is_clean()
    assert cluster.judge(operation, KUBEADM).is_clean()


def test_workers_run_one_module_and_add_no_template(make, tmp_path_factory, monkeypatch):
    small, large = make(), InstalledCluster(tmp_path_factory.mktemp("large"), workers=30)
    for cluster in (small, large):
        cluster.judge(containerd_storage_dir="{{ base }}/containerd", base="/var/lib")
    assert large.ansible.evaluations == small.ansible.evaluations
    assert large.module_runs["w30"] == 1


def test_what_cannot_be_read_never_passes(cluster):
    assert {"version_step", "version_unknown", "kubelet_skew", "fixed_setting"} <= cluster.judge(release=None).unknown
    cluster.silent = {"w1"}
    assert "fixed_setting" in cluster.judge().unknown
    cluster.silent, cluster.objects = set(), None
    result = cluster.judge()
    assert {"drain_blocked", "kubelet_skew", "apiservice_unavailable", "kubeadm_health"} <= result.unknown
    assert not result.findings


def test_a_jump_of_two_minors(make):
    cluster = make("1.32.8")
    finding = cluster.judge().only("version_step", "error")
    assert finding.evidence[1] == "kube_version is not set; Kubespray 2.30.0 defaults to 1.34.3"
    assert pasted(finding.fix) == SAME
    assert cluster.judge(**SAME).is_clean()
    finding = cluster.judge(release=KUBEADM, belay_kube_version="1.34.1").only("version_step", "error")
    assert cluster.judge(release=KUBEADM, **pasted(finding.fix)).is_clean()


def test_a_step_that_needs_another_release_names_it(make):
    (finding,) = make("1.29.5").judge().of("version_step")
    assert "Kubespray 2.28.1" in finding.fix and pasted(finding.fix) == {"kube_version": "1.30.14"}


@pytest.mark.parametrize(("version", "severity"), [("1.32.9", "error"), ("1.33.2", "warning")])
def test_kubernetes_goes_back(cluster, version, severity):
    (finding,) = cluster.judge(kube_version=version).of("version_step")
    assert finding.severity == severity
    assert cluster.judge(**pasted(finding.fix)).is_clean()


def test_a_minor_that_the_release_has_dropped(make):
    cluster = make("1.31.9")
    assert cluster.judge("cluster", "2.30.0", kube_version="1.31.9").only("version_unknown", "error")
    assert not cluster.judge("cluster", "2.29.0", kube_version="1.31.9").of("version_unknown")


def test_a_version_without_checksums(cluster):
    finding = cluster.judge(kube_version="1.34.9").only("version_unknown", "error")
    assert cluster.judge(**pasted(finding.fix)).is_clean()
    assert cluster.judge(kube_version="1.34.9", kubelet_binary_checksum="sha256:0").is_clean()
    assert cluster.judge(release="2.31.0", kube_version="1.34.99").only("version_unknown", "error")
    assert "version_unknown" in cluster.judge(release="2.30.7", kube_version="1.34.9").unknown


@pytest.mark.parametrize(("operation", "limit"), [("cluster", ()), ("scale", ["w2"]), ("upgrade", ["w2"])])
def test_a_kubelet_ahead_of_the_control_plane(cluster, operation, limit):
    result = cluster.judge(operation, limit=limit)
    assert result.found == {("kubelet_skew", "error")}
    fix = pasted(result.findings[0].fix)
    options = {"limit": fix.split()[1].split(",")} if operation == "upgrade" else {"limit": limit, **fix}
    assert cluster.judge(operation, **options).is_clean()


def test_a_kubelet_too_far_behind(cluster):
    info = cluster.node("w2")["status"]["nodeInfo"]
    info["kubeletVersion"] = "v1.31.0"
    assert cluster.judge().is_clean()
    info["kubeletVersion"] = "v1.30.0"
    finding = cluster.judge().only("kubelet_skew", "error")
    assert finding.subject == "w2"
    assert cluster.judge(**pasted(finding.fix)).is_clean()
    assert cluster.judge(belay_lost_hosts=["w2"]).is_clean()
    assert cluster.judge(release=KUBEADM).only("kubelet_skew", "warning")


def test_a_newer_kubespray_with_older_components(make):
    cluster = make("1.29.10")
    cluster.runc = "1.1.14"
    for member in cluster.etcd:
        member["version"] = "3.5.16"
    for name in cluster.nodes:
        cluster.node(name)["status"]["nodeInfo"]["containerRuntimeVersion"] = "containerd://1.7.22"
    result = cluster.judge(release="2.26.0")
    assert result.found == {("downgrade", "warning"), ("etcd_version", "warning")}
    pins = {name: value for finding in result.findings for name, value in pasted(finding.fix).items()}
    assert pins == {"runc_version": "v1.1.14", "containerd_version": "1.7.22", "etcd_version": "v3.5.16"}
    assert all("Kubespray 2.26.1" in finding.fix for finding in result.of("downgrade"))
    assert cluster.judge(release="2.26.0", **pins).is_clean()
    assert cluster.judge(release="2.26.1").is_clean()


def test_an_older_network_plugin(cluster):
    spec = {"template": {"spec": {"containers": [{"image": "calico/node:v3.31.1"}]}}}
    cluster.put("/apis/apps/v1/namespaces/kube-system/daemonsets", "calico-node", spec=spec)
    assert pasted(cluster.judge().only("downgrade", "warning").fix) == {"calico_version": "3.31.1"}
    assert cluster.judge(calico_version="3.31.1").is_clean()


@pytest.mark.parametrize("live", ["3.5.25", "3.4.30"])
def test_the_floor_of_etcd(make, live):
    cluster = make("1.34.3")
    cluster.etcd[1]["version"] = live
    cluster.etcd[0]["version"] = cluster.etcd[2]["version"] = "3.5.26"
    finding = cluster.judge(release="2.31.0").only("etcd_version", "error")
    assert (finding.subject, pasted(finding.fix)) == ("etcd2", {"etcd_version": "3.5.26"})
    assert cluster.judge(release="2.31.0", etcd_version="3.5.26").is_clean()
    cluster.etcd[1]["version"] = "3.5.26"
    assert cluster.judge(release="2.31.0").is_clean()


def test_a_flag_that_etcd_has_removed(cluster):
    for member in cluster.etcd:
        member["version"] = "3.5.32"
    cluster.static_pod("cp1", "etcd")
    cluster.store(etcd={"local": {"extraArgs": [{"name": "enable-v2", "value": "false"}]}})
    assert cluster.judge(release=KUBEADM, belay_kube_version="1.34").only("etcd_flag_removed", "error")
    assert not cluster.judge(release=KUBEADM, belay_kube_version="1.33.8").of("etcd_flag_removed")
    cluster.store(etcd={"local": {"extraArgs": {"proxy-protocol": "x", "quota-backend-bytes": "1"}}})
    assert cluster.judge(release=KUBEADM, belay_kube_version="1.34").is_clean()


@pytest.mark.parametrize(
    ("kind", "given", "release", "found"),
    [
        ("kubeadm", {"enable-v2": "true"}, "2.31.0", ["error"]),
        ("kubeadm", {"enable-v2": "true"}, "2.30.0", []),
        ("host", {"ETCD_ENABLE_V2": True}, "2.31.0", ["warning"]),
        ("host", {"ETCD_ENABLE_V2": "false"}, "2.31.0", []),
        ("host", {"ETCD_ENABLE_V2": True}, "2.30.0", []),
    ],
)
def test_a_removed_setting_of_etcd_in_the_inventory(make, kind, given, release, found):
    cluster = make("1.34.3")
    if kind == "kubeadm":
        cluster.static_pod("cp1", "etcd")
    result = cluster.judge(release=release, etcd_deployment_type=kind, etcd_extra_vars=given)
    assert [finding.severity for finding in result.of("etcd_flag_removed")] == found


@pytest.mark.parametrize(
    ("container", "spec", "is_refused"),
    [
        ({}, {"serviceAccountName": "agent"}, True),
        ({}, {"imagePullSecrets": [{"name": "registry"}]}, True),
        ({"envFrom": [{"configMapRef": {"name": "a"}}]}, {}, True),
        ({"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "a", "key": "a"}}}]}, {}, True),
        ({}, {"volumes": [{"name": "a", "projected": {"sources": [{"serviceAccountToken": {}}]}}]}, True),
        ({}, {"volumes": [{"name": "a", "rbd": {"secretRef": {"name": "a"}}}]}, True),
        ({"env": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}]}, {}, False),
        ({}, {"serviceAccountName": "", "volumes": [{"name": "secret", "hostPath": {"path": "/a"}}]}, False),
    ],
)
def test_a_static_pod_that_refers_to_the_api(cluster, container, spec, is_refused):
    spec = {"containers": [{"name": "agent", "image": "agent", **container}], **spec}
    cluster.write("w1", f"{MANIFESTS}/agent.yaml", {"kind": "Pod", "metadata": {"name": "agent"}, "spec": spec})
    assert cluster.judge().found == ({("static_pod_refused", "error")} if is_refused else set())
    assert cluster.judge(**SAME).is_clean()
    if is_refused:
        gates = ["PreventStaticPodAPIReferences=false"]
        assert cluster.judge(kubelet_feature_gates=gates).only("static_pod_refused", "warning")
        cluster.kubelet("w1", config="featureGates: {PreventStaticPodAPIReferences: false}")
        assert cluster.judge(release=KUBEADM, belay_kube_version="1.34").only("static_pod_refused", "warning")


def test_the_gate_for_static_pods_counts_as_the_kubelet_reads_it(cluster):
    spec, gate = {"containers": [{"name": "agent"}], "serviceAccountName": "agent"}, "PreventStaticPodAPIReferences"
    cluster.write("w1", f"{MANIFESTS}/agent.yaml", {"kind": "Pod", "metadata": {"name": "agent"}, "spec": spec})
    shared = {"kube_feature_gates": [f"{gate}=False"]}
    cluster.judge(**shared).only("static_pod_refused", "warning")
    cluster.judge(**shared, kubelet_feature_gates=["NodeSwap=true"]).only("static_pod_refused", "error")
    for in_file, in_flag, severity in (("true", "0", "warning"), ("false", "true", "error")):
        cluster.kubelet("w1", config=f"featureGates: {{{gate}: {in_file}}}", extra=f"--feature-gates={gate}={in_flag}")
        cluster.judge(release=KUBEADM, belay_kube_version="1.34").only("static_pod_refused", severity)


@pytest.mark.parametrize(("live", "found"), [("3.5.16", "error"), ("3.5.21", "warning"), ("3.5.26", None)])
def test_the_floor_of_etcd_under_kubeadm(cluster, live, found):
    for member in cluster.etcd:
        member["version"] = live
    assert cluster.judge(release=KUBEADM, belay_kube_version="1.34").is_clean()  # It leaves an external etcd alone.
    cluster.static_pod("cp1", "etcd")
    result = cluster.judge(release=KUBEADM, belay_kube_version="1.34")
    assert result.found == ({("etcd_version", found)} if found else set())
    cluster.store(etcd={"local": {"imageTag": f"{live}-0"}})
    assert cluster.judge(release=KUBEADM, belay_kube_version="1.34").is_clean()


def down(member):
    del member["version"]
    member["problem"] = "connection refused"


def test_a_dead_member_blocks_its_replacement_but_not_its_removal(cluster):
    down(cluster.etcd[2])
    assert cluster.judge().only("etcd_health", "warning")  # Its host answers, and the run starts it.
    cluster.silent = {"cp3"}
    assert not cluster.judge("remove_node", removed=["cp3"]).findings
    assert cluster.judge("recover", belay_lost_hosts=["cp3"], **SAME).only("etcd_health", "info")
    assert cluster.judge("cluster", **SAME).only("etcd_health", "warning")
    assert "loses its quorum" in cluster.judge().only("etcd_health", "error").message
    assert "error" in {it.severity for it in cluster.judge("remove_node", removed=["cp2"]).of("etcd_health")}

    for group in ("etcd", "kube_control_plane"):
        cluster.groups[group].remove("cp3")
    cluster.add_host("cp4", "etcd", "kube_control_plane")
    result = cluster.judge("cluster", **SAME)
    assert result.found == {("etcd_health", "error"), ("node_unlisted", "warning")}
    (finding,) = result.of("etcd_health")
    assert "cp4 cannot join" in finding.message and "etcdctl member remove a3" in finding.fix
    assert "2 of 3 members answer, and a quorum is 2" in finding.evidence
    del cluster.etcd[2]
    assert cluster.judge("cluster", **SAME).only("node_unlisted", "warning").subject == "cp3"


def test_five_members_can_spare_one(make):
    cluster = make(control_plane=5)
    down(cluster.etcd[4])
    assert cluster.judge().only("etcd_health", "warning")


def test_etcd_without_a_quorum(cluster):
    down(cluster.etcd[2])
    assert "0 more may stop" in cluster.judge("cluster", **SAME).only("etcd_health", "warning").message
    down(cluster.etcd[1])
    assert ["has no quorum" in it.message for it in cluster.judge("cluster", **SAME).of("etcd_health")] == [True] * 2


def test_etcd_out_of_space(cluster):
    cluster.etcd[0].update(size=80, quota=100)
    assert cluster.judge().is_clean()
    cluster.etcd[0].update(size=95)
    assert cluster.judge().only("etcd_health", "warning")
    cluster.etcd[0].update(alarms=["memberID:1 alarm:NOSPACE "])
    assert cluster.judge().only("etcd_health", "error")
    assert cluster.judge("cluster", **SAME).only("etcd_health", "warning")


def test_calico_defaults_that_moved(cluster):
    cluster.pool.update(ipipMode="Always", vxlanMode="Never", blockSize=24)
    cluster.put(CONFIG_MAPS, "calico-config", data={"calico_backend": "bird"})
    result = cluster.judge()
    pins = {name: value for finding in result.of("fixed_setting") for name, value in pasted(finding.fix).items()}
    assert result.report.status == "failed"
    assert pins == {
        "calico_ipip_mode": "Always",
        "calico_vxlan_mode": "Never",
        "calico_pool_blocksize": 24,
        "calico_network_backend": "bird",
    }
    assert cluster.judge(**pins).is_clean()


@pytest.mark.parametrize(
    ("name", "value", "severity"),
    [
        ("kube_network_plugin", "flannel", "error"),
        ("kube_service_addresses", "10.96.0.0/12", "error"),
        ("kube_service_addresses", "10.233.0.0/17", "warning"),
        ("kube_pods_subnet", "10.244.0.0/16", "error"),
        ("cluster_name", "example.org", "error"),
        ("etcd_data_dir", "/data/etcd", "error"),
        ("etcd_deployment_type", "kubeadm", "error"),
        ("containerd_storage_dir", "/data/containerd", "warning"),
        ("calico_datastore", "etcd", "error"),
    ],
)
def test_an_edit_that_a_live_cluster_cannot_take(cluster, name, value, severity):
    finding = cluster.judge(**{name: value}).only("fixed_setting", severity)
    assert cluster.judge(**{name: value, **pasted(finding.fix)}).is_clean()
    assert not cluster.judge("remove_node", removed=["w1"], **{name: value}).findings


def test_values_that_only_look_different(cluster):
    for host in cluster.groups["etcd"]:
        cluster.write(host, "/etc/etcd.env", f"ETCD_DATA_DIR=/data/{host}\n")
    cluster.write("w1", "/etc/cni/net.d/00-multus.conf", "{}")
    cluster.write("w1", "/etc/cni/net.d/05-cilium.conflist.bak", "{}")
    variables = {
        "etcd_data_dir": "{{ base }}/",
        "base": "/data/{{ inventory_hostname }}",
        "calico_pool_blocksize": "26",
    }
    assert cluster.judge(**variables).is_clean()


def test_etcd_hosts_with_variables_of_their_own(cluster):
    cluster.groups["etcd"] = []
    cluster.add_host("e1", "etcd")
    cluster.write("e1", "/etc/systemd/system/etcd.service", "ExecStop=/usr/bin/docker stop etcd1\n")
    cluster.write("e1", "/etc/etcd.env", "ETCD_NAME=etcd1\n")
    cluster.hosts["e1"] = {"etcd_deployment_type": "docker"}
    assert cluster.judge().is_clean()
    cluster.hosts["e1"]["etcd_version"] = "3.4.1"
    assert cluster.judge().only("etcd_version", "error")


def test_dual_stack_switched_off_and_a_renamed_host(cluster):
    cluster.store(networking={"serviceSubnet": "10.233.0.0/18,fd85:ee78:d8a6:8607::1000/116"})
    assert pasted(cluster.judge().only("fixed_setting", "error").fix) == {"ipv6_stack": True}
    assert cluster.judge(enable_dual_stack_networks=True).is_clean()
    cluster.write("w1", "/etc/kubernetes/kubelet.env", 'KUBELET_HOSTNAME="--hostname-override=old"')
    cluster.hosts["w1"] = pasted(cluster.judge(ipv6_stack=True).only("fixed_setting", "error").fix)
    assert cluster.judge(ipv6_stack=True).is_clean()


def test_ipv4_switched_off_or_on(cluster):
    assert pasted(cluster.judge(ipv4_stack=False, ipv6_stack=True).only("fixed_setting", "error").fix) == {
        "ipv4_stack": True
    }
    assert cluster.judge(ipv4_stack=True).is_clean()
    assert not cluster.judge(release="2.27.1", ipv4_stack=False).of("fixed_setting")
    cluster.store(networking={"serviceSubnet": "fd85:ee78:d8a6:8607::1000/116"})
    assert pasted(cluster.judge(ipv6_stack=True).only("fixed_setting", "error").fix) == {"ipv4_stack": False}
    assert cluster.judge(ipv4_stack=False, ipv6_stack=True).is_clean()


def test_the_runtime_and_etcd_leave_docker_together(cluster):
    for name in cluster.nodes:
        cluster.node(name)["status"]["nodeInfo"]["containerRuntimeVersion"] = "docker://20.10.0"
    for host in cluster.groups["etcd"]:
        cluster.write(host, "/etc/systemd/system/etcd.service", "ExecStop=/usr/bin/docker stop etcd1\n")
    result = cluster.judge()
    assert result.found == {("fixed_setting", "error")}
    pins = {name: value for finding in result.findings for name, value in pasted(finding.fix).items()}
    assert pins == {"container_manager": "docker", "etcd_deployment_type": "docker"}
    assert cluster.judge(**pins).is_clean()
    one_worker = cluster.judge("cluster", limit=["w1"], container_manager="containerd", **SAME)
    assert one_worker.only("fixed_setting", "warning")


def test_etcd_kubeadm_enabled(cluster):
    for host in cluster.groups["etcd"]:
        cluster.static_pod(host, "etcd")
    (finding,) = cluster.judge(etcd_kubeadm_enabled=True).of("variable_removed")
    assert (finding.severity, pasted(finding.fix)) == ("error", {"etcd_deployment_type": "kubeadm"})
    assert cluster.judge().only("fixed_setting", "error")  # Deleting it alone selects another type.
    assert cluster.judge(**pasted(finding.fix)).is_clean()
    for release in ("2.27.0", "2.28.0"):  # One reads it, and the other says so itself.
        assert not cluster.judge(release=release, etcd_kubeadm_enabled=True).of("variable_removed")


def test_registry_variables(cluster):
    old = {"containerd_insecure_registries": {"registry.example:5000": "http://me:hunter2@registry.example:5000"}}
    finding = cluster.judge(**old).only("variable_removed", "warning")
    (mirror,) = pasted(finding.fix)["containerd_registries_mirrors"]
    assert mirror["prefix"] == "registry.example:5000" and mirror["mirrors"][0]["skip_verify"]
    assert "hunter2" not in repr(cluster.run.cluster)
    assert cluster.judge(**pasted(finding.fix)).is_clean()
    assert cluster.judge(**old, **pasted(finding.fix)).only("variable_removed", "info")
    assert not cluster.judge(release="2.22.0", **old).of("variable_removed")


def test_a_removed_variable_that_asks_for_nothing_and_one_on_a_single_host(cluster):
    assert cluster.judge(krew_enabled=False, krew_root_dir="/usr/local/krew", disable_swap=True).is_clean()
    cluster.hosts["w2"]["oci_private_key"] = "hunter2"
    assert cluster.judge().only("variable_removed", "warning").subject == "oci_private_key"
    assert "hunter2" not in repr(cluster.run.cluster)


def test_kubeadm_patches_in_the_old_form(cluster):
    cluster.write("patches", "/kube-scheduler0+merge.yaml", "metadata: {}")
    old = {"enabled": True, "source_dir": "{{ inventory_dir }}/patches", "dest_dir": "/etc/kubernetes/patches"}
    finding = cluster.judge(kubeadm_patches=old).only("variable_reshaped", "error")
    (patch,) = pasted(finding.fix)["kubeadm_patches"]
    assert (patch["target"], patch["type"]) == ("kube-scheduler", "merge")
    assert cluster.judge(**pasted(finding.fix)).is_clean()
    assert not cluster.judge(release="2.26.0", kubeadm_patches=old).of("variable_reshaped")


@pytest.mark.parametrize(
    ("release", "name", "wrong", "right"),
    [
        ("2.30.0", "kube_version", "v1.34.3", "1.34.3"),
        ("2.27.0", "kube_version", "1.31.4", "v1.31.4"),
        ("2.30.0", "kube_feature_gates", "A=true,B=false", ["A=true", "B=false"]),
    ],
)
def test_other_forms(tmp_path, monkeypatch, release, name, wrong, right):
    cluster = InstalledCluster(tmp_path, "1.30.4" if release == "2.27.0" else "1.33.7")
    (finding,) = cluster.judge(release=release, **{name: wrong}).of("variable_reshaped")
    assert pasted(finding.fix) == {name: right}
    assert not cluster.judge(release=release, **{name: right}).of("variable_reshaped")


def test_settings_that_reach_no_host(cluster):
    cluster.hosts["w1"]["kube_oidc_auth"] = True
    assert cluster.judge().only("variable_unread", "warning").subject == "kube_oidc_auth"
    cluster.hosts["cp1"]["kube_oidc_auth"] = True
    for name in ("k8s_cluster.yml", "databases.yml", "calico_rr.yml"):
        cluster.write("group_vars", name, "")
    assert cluster.judge().is_clean()
    cluster.write("group_vars", "k8s-cluster/addons.yml", "")
    assert "Rename it to k8s_cluster" in cluster.judge().only("variable_unread", "warning").fix


def test_a_setting_that_never_reaches_the_manifest(make):
    cluster, ports = make("1.30.4"), {"kube_apiserver_node_port_range": "20000-32767"}
    assert "ConfigMap" in cluster.judge(release="2.26.0", **ports).only("setting_stranded", "warning").evidence[2]
    assert cluster.judge(release="2.27.1", **ports).is_clean()
    ports["kube_version"] = "v1.30.4"
    finding = cluster.judge("cluster", "2.27.1", **ports).only("setting_stranded", "warning")
    assert cluster.judge("cluster", "2.27.1", **ports, **pasted(finding.fix)).is_clean()
    defaults = {"event_ttl_duration": "60m", "kube_api_anonymous_auth": True, "kubernetes_audit": False}
    assert cluster.judge("cluster", "2.26.0", **defaults).is_clean()


@pytest.mark.parametrize("release", [KUBEADM, "2.30.0"])
def test_a_flag_that_was_added_by_hand(cluster, release):
    cluster.static_pod("cp2", "kube-scheduler", "--leader-elect=true", "--v=4")
    fix = pasted(cluster.judge(release=release).only("flag_lost", "warning").fix)
    if release == KUBEADM:
        cluster.store(**fix)
    assert cluster.judge(release=release, **({} if release == KUBEADM else fix)).is_clean()


def budget(cluster, name="db", ready=True, owner="StatefulSet", **status):
    status = {"currentHealthy": 1, "desiredHealthy": 1, "expectedPods": 1, "disruptionsAllowed": 0, **status}
    spec = {"selector": {"matchLabels": {"app": "db"}}}
    cluster.put("/apis/policy/v1/poddisruptionbudgets", name, {"namespace": "shop"}, spec=spec, status=status)
    metadata = {"labels": {"app": "db"}, "ownerReferences": [{"kind": owner, "controller": True}]}
    cluster.pod("shop", "db-0", "w1", ready, metadata)


def test_a_budget_that_blocks_the_drain(cluster):
    budget(cluster)
    finding = cluster.judge().only("drain_blocked", "error")
    assert (finding.subject, finding.evidence[1]) == ("shop/db", "so the drain cannot evict db-0 on w1")
    assert cluster.judge(**pasted(finding.fix)).is_clean()
    for quiet in ({"drain_nodes": False}, {"drain_pod_selector": "app=web"}, {"limit": ["cp1", "cp2", "cp3", "w2"]}):
        assert cluster.judge(**quiet).is_clean()
    assert cluster.judge(drain_nodes="{{ nowhere }}").unknown == {"drain_blocked"}
    finding = cluster.judge("remove_node", removed=["w1"]).only("drain_blocked", "error")
    assert cluster.judge("remove_node", removed=["w1"], **pasted(finding.fix)).is_clean()
    cluster.stop("w1")
    assert cluster.judge("remove_node", removed=["w1"]).is_clean()


@pytest.mark.parametrize(
    ("options", "severity"),
    [
        ({"disruptionsAllowed": 1}, None),
        ({"owner": "DaemonSet"}, None),
        ({"ready": False, "expectedPods": 2}, None),
        ({"owner": "InstanceManager"}, "warning"),
        ({"expectedPods": 2}, "warning"),
    ],
)
def test_budgets_that_need_not_block(cluster, options, severity):
    budget(cluster, **options)
    assert cluster.judge().found == ({("drain_blocked", severity)} if severity else set())


def test_an_apiservice_that_holds_a_namespace(cluster):
    spec, condition = (
        {"service": {"namespace": "kube-system", "name": "metrics"}},
        {"type": "Available", "status": "True"},
    )
    cluster.put(
        "/apis/apiregistration.k8s.io/v1/apiservices", "v1.metrics", spec=spec, status={"conditions": [condition]}
    )
    cluster.put("/api/v1/namespaces", "old", {"deletionTimestamp": "2020-01-01T00:00:00Z"}, status={})
    assert cluster.judge().is_clean()
    condition["status"] = "False"
    assert cluster.judge().only("apiservice_unavailable", "warning").evidence[1] == "so old cannot finish terminating"


def test_requests_for_a_removed_api(cluster):
    labels = {"group": "example.k8s.io", "version": "v1beta1", "resource": "things"}
    cluster.requested = [{**labels, "removed_release": "1.35"}, {**labels, "removed_release": ""}]
    assert cluster.judge().is_clean()
    cluster.requested = [{**labels, "removed_release": "1.34"}]
    assert cluster.judge().only("removed_api", "warning").subject == "example.k8s.io/v1beta1/things"


def test_the_health_job_has_no_node(make):
    cluster = make("1.29.5", control_plane=1, workers=0)
    finding = cluster.judge(release="2.27.0", kube_version="v1.30.0").only("kubeadm_health", "error")
    assert cluster.judge(release="2.27.0", kube_version="v1.30.0", **pasted(finding.fix)).is_clean()
    assert cluster.judge(release="2.27.0", kube_version="v1.30.1").is_clean()
    assert cluster.judge(release="2.26.0", kube_version="v1.30.0").is_clean()
    assert cluster.judge(release=KUBEADM, belay_kube_version="1.30.0").is_clean()
    cluster.node("cp1")["spec"]["unschedulable"] = True
    assert cluster.judge(release=KUBEADM, belay_kube_version="1.30.0").only("kubeadm_health", "error")


def test_the_health_job_meets_taints_and_a_dead_control_plane_node(make):
    cluster = make(control_plane=1, workers=1)
    cluster.node("w1")["spec"]["taints"] = [{"key": "gpu", "effect": "NoSchedule"}]
    assert "gpu:NoSchedule" in cluster.judge().only("kubeadm_health", "error").evidence[0]
    cluster.node("w1")["spec"]["taints"] = []
    cluster.put("/api/v1/nodes", "gone", {"labels": {CONTROL_PLANE: ""}})
    assert [(it.severity, it.subject) for it in cluster.judge().of("kubeadm_health")] == [("error", "gone")]


def test_an_add_on_that_knows_only_the_old_taint(make):
    cluster = make("1.23.7")
    for name in cluster.groups["kube_control_plane"]:
        cluster.node(name)["spec"]["taints"] = [{"key": MASTER, "effect": "NoSchedule"}]
    pod = {"tolerations": [{"key": MASTER, "effect": "NoSchedule"}]}
    cluster.put("/apis/apps/v1/deployments", "operator", {"namespace": "net"}, spec={"template": {"spec": pod}})
    upgrade = functools.partial(cluster.judge, release=KUBEADM, belay_kube_version="1.24.6")
    assert upgrade().is_clean()
    pod["nodeSelector"] = {CONTROL_PLANE: ""}
    assert upgrade().only("old_taint", "error").subject == "net/operator"
    pod["tolerations"].append({"key": CONTROL_PLANE, "operator": "Exists"})
    assert upgrade().is_clean()


def test_a_new_host_at_the_head_of_its_groups(cluster):
    cluster.add_host("cp0", "kube_control_plane", "etcd", first=True)
    result = cluster.judge("cluster", **SAME)
    assert result.found == {("first_host", "error")} and len(result.findings) == 2
    assert {it.severity for it in cluster.judge("cluster", "2.29.1", **SAME).findings} == {"error", "warning"}
    for finding in result.findings:
        group, *hosts = finding.fix.partition("\n")[2].split()
        cluster.groups[group.strip("[]")] = hosts
    assert cluster.judge("cluster", **SAME).is_clean()


def test_removing_the_first_host_is_never_blocked(cluster):
    assert cluster.judge("remove_node", removed=["cp1"]).found == {("first_host", "warning")}
    assert cluster.judge("remove_node", removed=["cp2"]).is_clean()


def test_scaling_with_limit_lacks_addresses(make):
    cluster = make("1.30.4")
    assert cluster.judge("scale", "2.26.0", limit=["w2"]).is_clean()
    cluster.hosts = {host: {"ansible_host": "192.0.2.9"} for host in cluster.nodes}
    assert cluster.judge("scale", "2.26.0", limit=["w2"]).only("limit", "error").subject == "cp2, cp3"
    assert cluster.judge("scale", "2.26.0", limit=["w2"], loadbalancer_apiserver={"address": "192.0.2.99"}).is_clean()
    assert cluster.judge("scale", "2.26.1", limit=["w2"]).is_clean()


def test_a_fact_cache_that_passes_the_assertion_but_lacks_the_address(cluster):
    assert cluster.judge("scale", limit=["w2"], **SAME).is_clean()  # Kubespray says so itself.
    assert cluster.judge("scale", limit=["w2"], **SAME, ansible_default_ipv4={}).only("limit", "error")
    assert cluster.judge("scale", limit=["w2"], **SAME, **CACHED).is_clean()


def test_a_limit_without_the_first_host(cluster):
    assert cluster.judge(limit=["cp2"], **CACHED).only("limit", "error").subject == "cp1"
    cluster.static_pod("cp1", "kube-apiserver", version="1.34.3")
    assert cluster.judge(limit=["cp2"], **CACHED).is_clean()


def test_a_new_member_with_the_wrong_limit_or_playbook(cluster):
    cluster.add_host("cp4", "kube_control_plane", "etcd")
    finding = cluster.judge("cluster", limit=["cp4"], **SAME, **CACHED).only("limit", "error")
    assert cluster.judge("cluster", limit=finding.fix.split()[-1].split(","), **SAME, **CACHED).is_clean()
    assert cluster.judge("scale", **SAME).only("limit", "warning").subject == "cp4"


def test_a_tag_that_changed_its_name(cluster):
    finding = cluster.judge(tags=Tags(skipped=("master",))).only("tags", "warning")
    assert finding.fix.endswith("--skip-tags control-plane")
    assert not cluster.judge(release="2.28.0", tags=Tags(("master",))).of("tags")
    assert cluster.judge(release="2.29.0", tags=Tags(("control-plane",))).of("tags")


def test_tags_that_leave_out_a_needed_step(cluster):
    assert cluster.judge(tags=Tags(skipped=("post-upgrade",))).only("tags", "error")
    assert cluster.judge(tags=Tags(skipped=("pre-upgrade", "post-upgrade"))).is_clean()
    assert cluster.judge(tags=Tags(("node",)), **SAME).only("tags", "error").fix.endswith("--tags download,node")
    assert cluster.judge(tags=Tags(("download", "node")), **SAME).is_clean()
    for host in cluster.nodes:
        cluster.write(host, "/tmp/releases/kubelet-1.33.7-amd64", "")
    assert cluster.judge(tags=Tags(("node",)), **SAME).is_clean()


def test_a_first_install_is_judged_by_its_inventory_alone(cluster):
    for host in cluster.nodes:
        shutil.rmtree(cluster.path(host, MANIFESTS))
    assert cluster.judge("cluster", kube_network_plugin="flannel").is_clean()
    assert cluster.judge("cluster", kube_version="1.34.9").only("version_unknown", "error")


@pytest.mark.parametrize("stage", ["preflight", "verify"])
def test_nothing_applies_to_openshift(stage):
    operation = Operation("openshift3", "verify" if stage == "verify" else "upgrade", nodes=("master1",))
    cluster = Cluster({"master1": ControlPlaneHost("master1", StaticPod())}, is_openshift=True)
    checks = select(["upgrade.*"], stage)
    assert parts_of(checks, is_openshift=True) == set()
    report = judge(cluster, Run(operation, cluster), checks, stage=stage)
    assert {outcome.status for outcome in report.outcomes} == {"not_applicable"}


@pytest.mark.parametrize(
    ("component", "flag", "own", "edited"),
    [
        ("kube-scheduler", "bind-address", "127.0.0.1", "0.0.0.0"),
        ("kube-controller-manager", "bind-address", "127.0.0.1", "0.0.0.0"),
        ("kube-apiserver", "enable-admission-plugins", "NodeRestriction", "NodeRestriction,AlwaysPullImages"),
        ("kube-apiserver", "authorization-mode", "Node,RBAC", "Node,RBAC,Webhook"),
    ],
)
def test_a_flag_of_kubeadm_that_was_changed_by_hand(cluster, component, flag, own, edited):
    cluster.static_pod("cp1", component, f"--{flag}={own}")
    assert cluster.judge(release=KUBEADM).is_clean()
    cluster.static_pod("cp1", component, f"--{flag}={edited}")
    cluster.store(**pasted(cluster.judge(release=KUBEADM).only("flag_lost", "warning").fix))
    assert cluster.judge(release=KUBEADM).is_clean()


def test_no_report_shows_a_secret_of_a_flag(cluster):
    cluster.static_pod("cp1", "kube-scheduler", "--master=https://me:hunter2@192.0.2.1", "--api-token=hunter2")
    assert "hunter2" not in str(cluster.judge().only("flag_lost", "warning"))
    extra = {"kube_kubeadm_scheduler_extra_args": {"api-token": "hunter2-new"}}
    stranded = cluster.judge("cluster", **SAME, **extra).of("setting_stranded")
    assert stranded and "hunter2" not in str(stranded)


@pytest.mark.parametrize(
    "variables",
    [
        {"kubelet_node_custom_flags": ["--manifest-url-header=Authorization:hunter2"]},
        {"kubelet_node_config_extra_args": {"staticPodURLHeader": {"Authorization": ["hunter2"]}}},
        {"kubelet_node_custom_flags": ["--provider-id={{ vaulted }}"], "vaulted": "hunter2"},
    ],
)
def test_a_renamed_variable_keeps_its_secret(cluster, variables):
    finding = cluster.judge(**variables).only("variable_removed", "warning")
    assert "hunter2" not in str(finding) and "say the same with kubelet_c" in finding.fix


def test_a_renamed_variable_shows_a_plain_value(cluster):
    for old, new, value in (
        ("kubelet_node_config_extra_args", "kubelet_config_extra_args", {"maxPods": 9, "a": [True, "b"]}),
        ("kube_master_cpu_reserved", "kube_cpu_reserved", "200m"),
    ):
        assert pasted(cluster.judge(**{old: value}).only("variable_removed", "warning").fix) == {new: value}


def test_a_variable_in_capitals_that_differs_by_host(cluster):
    for host in cluster.groups["etcd"]:
        cluster.write(host, "/etc/etcd.env", f"ETCD_DATA_DIR=/{host}/etcd\n")
        cluster.hosts[host].update(DISK=f"/{host}", etcd_data_dir="{{ DISK }}/etcd")
    assert cluster.judge().is_clean()


def test_an_empty_name_override_leaves_the_hosts_own_name(cluster):
    for host in cluster.nodes:
        cluster.write(host, "/etc/hostname", f"{host}\n")
    assert cluster.judge(kube_override_hostname="").is_clean()
    cluster.write("w1", "/etc/kubernetes/kubelet.env", 'KUBELET_HOSTNAME="--hostname-override=other"')
    assert cluster.judge(kube_override_hostname="").only("fixed_setting", "error").subject == "w1"


def test_a_node_that_was_named_after_its_host_gets_an_override(cluster):
    cluster.write("w1", "/etc/kubernetes/kubelet.env", "")
    cluster.write("w1", "/etc/hostname", "w1\n")
    assert cluster.judge().is_clean()
    cluster.write("w1", "/etc/hostname", "old\n")
    node = cluster.objects["/api/v1/nodes"].pop("w1")
    cluster.put("/api/v1/nodes", "old", spec=node["spec"], status=node["status"])
    assert cluster.judge(kube_override_hostname="").is_clean() and cluster.judge(cloud_provider="aws").is_clean()
    cluster.hosts["w1"].update(pasted(cluster.judge().only("fixed_setting", "error").fix))
    assert cluster.judge().is_clean()


@pytest.mark.parametrize("switch", ["drain_nodes", "upgrade_node_fail_if_drain_fails"])
def test_false_as_a_text_turns_no_drain_off(cluster, switch):
    """As `-e name=false` and INI files give it."""
    budget(cluster)
    finding = cluster.judge(**{switch: "false"}).only("drain_blocked", "error")
    assert finding.evidence[0] == f"{switch} is the text 'false', which Kubespray takes as true"


def test_false_as_a_text_turns_a_switch_on(cluster):
    budget(cluster)
    assert cluster.judge(drain_fallback_enabled="false").is_clean()
    assert cluster.judge("remove_node", removed=["w1"], allow_ungraceful_removal="false").is_clean()
    assert cluster.judge("cluster", upgrade_cluster_setup="false").is_clean()
    assert cluster.judge("cluster", upgrade_cluster_setup=False).of("kubelet_skew")


def test_false_as_a_text_leaves_dual_stack_on(cluster):
    cluster.store(networking={"podSubnet": "10.233.64.0/18,fd85:ee78:d8a6:8607::1:0/112"})
    assert cluster.judge(ipv6_stack="false").is_clean()
    assert cluster.judge(ipv6_stack=False).only("fixed_setting", "error")


ONLY_K8S = "upgrade-only-k8s.yml"


def test_upgrade_only_k8s_has_kept_the_old_tag(make):
    cluster, tags = make("1.32.5"), Tags(("master",))
    assert cluster.judge(playbook=ONLY_K8S, tags=tags).only("version_step", "error")
    assert cluster.judge(tags=tags).only("tags", "warning")


def test_upgrade_only_k8s_leaves_etcd_and_the_runtime_alone(cluster):
    older = {"etcd_version": "3.4.0", "containerd_version": "1.3.0"}
    assert cluster.judge(**older).found == {("etcd_version", "error"), ("downgrade", "warning")}
    assert cluster.judge(playbook=ONLY_K8S, **older).is_clean()


def by_hand(cluster, **flags):
    """In the static pod and in the ConfigMap, as kubeadm's manual has it."""
    flags = {name.replace("_", "-"): value for name, value in flags.items()}
    cluster.static_pod("cp1", "kube-apiserver", *(f"--{name}={value}" for name, value in flags.items()))
    cluster.store(apiServer={"extraArgs": flags})


@pytest.mark.parametrize("flag", ["max_requests_inflight", "oidc_client_id", "audit_log_maxage"])
def test_kubespray_overwrites_the_config_map_too(cluster, flag):
    by_hand(cluster, **{flag: "30"}, event_ttl="1h0m0s")
    fix = pasted(cluster.judge().only("flag_lost", "info").fix)
    assert fix == {"kube_kubeadm_apiserver_extra_args": {flag.replace("_", "-"): "30"}}
    assert cluster.judge(**fix).is_clean() and cluster.judge(release=KUBEADM).is_clean()
    assert not cluster.judge(release="2.26.0").of("flag_lost")


def test_a_flag_that_kubespray_may_write_is_not_lost(cluster):
    by_hand(cluster, oidc_client_id="a", audit_policy_file="/a")
    assert cluster.judge(kube_oidc_auth=True, kubernetes_audit_webhook="{{ nowhere }}").of("flag_lost") == []
    assert cluster.judge(release="2.99.0").of("flag_lost") == []


def test_a_switch_that_is_off_keeps_no_flag(cluster):
    cluster.static_pod("cp1", "kube-apiserver", "--audit-log-path=/var/log/audit")
    assert cluster.judge(kubernetes_audit=False).only("flag_lost", "warning")
    assert cluster.judge(kubernetes_audit=True).is_clean()


def test_extra_arguments_that_cannot_be_resolved_may_keep_a_flag(cluster):
    unresolved = {"kube_kubeadm_scheduler_extra_args": "{{ nowhere }}"}
    assert cluster.judge(**unresolved).unknown == {"flag_repeated"}
    cluster.static_pod("cp1", "kube-scheduler", "--v=4")
    result = cluster.judge(**unresolved)
    assert not result.findings and result.unknown == {"flag_lost", "flag_repeated"}
