import pytest

from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._kube.names import GATES, gate_objection, objection
from tests.lab.serving import pasted


@pytest.mark.parametrize(
    ("entry", "minor", "reason"),
    [
        ("CSIMigrationOpenStack=true", 25, None),
        ("NodeSwap=true", 21, "does not exist before 1.22"),
        ("RunAsGroup=false", 21, "locked to true from 1.21"),
        ("CSIMigrationOpenStack=false", 25, "locked to true from 1.24"),
        ("CSIMigrationOpenStack=true", 26, "removed in 1.26"),
        ("kube:NodeSwap=False", 33, None),
        ("SidecarContainers=true", 27, "does not exist before 1.28"),
        ("NodeSwapp=true", 30, "did you mean NodeSwap?"),
        ("NodeSwap", 30, "neither =true nor =false"),
    ],
)
def test_a_gate(entry, minor, reason):
    found = gate_objection(GATES, entry, minor)
    assert found is None if reason is None else reason in found.reason and found.certain


def test_beyond_the_tables():
    assert objection("kubelet", "node-ip", 36) is None
    assert objection("kubelet", "network-plugin", 99).certain
    for table, name, minor in [("kubelet", "node-ip", 37), ("kubelet", "containerd", 35), (GATES, "NodeSwap", 37)]:
        assert isinstance(objection(table, name, minor), Unknown)
    assert not objection("kube-controller-manager", "pod-eviction-timeout", 27).certain


@pytest.mark.parametrize(
    ("check", "name", "value", "mended", "good_release"),
    [
        ("feature_gate", "kube_feature_gates", ["AppArmor=true", "AllBeta=true"], ["AllBeta=true"], "2.28.0"),
        ("feature_gate", "kubelet_feature_gates", ["SeccompDefault=true"], [], "2.24.0"),
        ("feature_gate", "kube_proxy_feature_gates", ["NFTablesProxyMode=false"], [], "2.28.0"),
        ("feature_gate", "kubeadm_feature_gates", ["EtcdLearnerMode=true"], [], "2.28.0"),
        ("feature_gate", "kubelet_config_extra_args", {"featureGates": {"AppArmor": True}, "a": 1}, {"a": 1}, "2.28.0"),
        ("feature_gate", "kube_kubeadm_scheduler_extra_args", {"feature-gates": "AppArmor=true"}, {}, "2.28.0"),
        (
            "feature_gate",
            "kubelet_custom_flags",
            ["--feature-gates=AppArmor=true,AllBeta=true"],
            ["--feature-gates=AllBeta=true"],
            "2.28.0",
        ),
        (
            "admission_plugin",
            "kube_apiserver_enable_admission_plugins",
            ["NodeRestriction,SecurityContextDeny"],
            ["NodeRestriction"],
            "2.25.0",
        ),
        ("flag", "kube_kubeadm_apiserver_extra_args", {"cloud-provider": "external", "v": 2}, {"v": 2}, "2.28.0"),
        ("flag", "kubelet_custom_flags", ["--container-runtime", "remote", "--v=2"], ["--v=2"], "2.22.0"),
    ],
)
def test_a_variable_of_kubespray(kubespray, check, name, value, mended, good_release):
    result = kubespray.judge(**{name: value})
    finding = result.one(check, "error")
    assert (finding.subject, pasted(finding.fix), len(result.findings)) == (name, {name: mended}, 1)
    assert kubespray.judge(**{name: mended}).is_quiet()
    assert kubespray.judge(release=good_release, **{name: value}).is_quiet()


def test_a_programs_own_list_replaces_the_shared_one(kubespray):
    own = {f"kube_{it}_feature_gates": ["AllBeta=true"] for it in ("apiserver", "controller", "scheduler", "proxy")}
    variables = {"kube_feature_gates": ["AppArmor=true"], **own}
    assert kubespray.judge(**variables).one("feature_gate", "error").message.startswith("kubelet will")
    assert kubespray.judge(**{**variables, "kubelet_feature_gates": ["AllBeta=true"]}).is_quiet()


def test_one_hosts_flags_and_the_variable_that_2_27_dropped(kubespray):
    kubespray.hosts["w2"]["kubelet_node_custom_flags"] = "--network-plugin=cni"
    assert "removed in 1.24" in kubespray.judge(release="2.26.0").one("flag", "error").evidence[0]
    assert kubespray.judge(release="2.26.0", limit=("cp1", "w1")).is_quiet()
    assert kubespray.judge(release="2.27.0").is_quiet()


def test_cluster_yml_leaves_running_static_pods_alone(kubespray):
    kubespray.api_server()
    variables = {"kube_apiserver_feature_gates": ["AppArmor=true"]}
    assert kubespray.judge(**variables).one("feature_gate", "warning")
    assert kubespray.judge(**{**variables, "upgrade_cluster_setup": True}).one("feature_gate", "error")
    assert kubespray.judge("upgrade", **variables).one("feature_gate", "error")
    assert kubespray.judge("scale", **variables).is_quiet()


def test_a_value_from_another_variable_is_not_printed(kubespray):
    variables = {"hidden": "hunter2", "kube_kubeadm_apiserver_extra_args": {"cloud-config": "a", "v": "{{ hidden }}"}}
    assert "hunter2" not in str(kubespray.judge(**variables).one("flag", "error"))


def test_the_version_is_needed_only_where_there_are_names(kubespray):
    assert kubespray.judge(release=None).is_quiet()
    assert kubespray.judge(release=None, kube_feature_gates=["AllBeta=true"]).unknown == {"feature_gate"}
    assert "undefined" in kubespray.judge(kubelet_feature_gates="{{ nothing }}").reasons["feature_gate"]


@pytest.mark.parametrize("operation", ["cluster", "upgrade", "scale", "remove_node", ""])
@pytest.mark.parametrize("target", [None, "1.35.0"])
def test_a_healthy_kubeadm_cluster(kubeadm, operation, target):
    assert kubeadm.judge(operation, verify=not operation, belay_kube_version=target).is_quiet()
    assert kubeadm.module_runs["w1"] <= 1


@pytest.mark.parametrize(
    "arguments", [{"cloud-provider": "external"}, [{"name": "cloud-provider", "value": "external"}]]
)
def test_kubeadms_config_map(kubeadm, arguments):
    kubeadm.config_map("kubeadm-config", "ClusterConfiguration", {"apiServer": {"extraArgs": arguments}})
    kubeadm.api_server("--cloud-provider=external")
    assert kubeadm.judge("upgrade").one("flag", "error").subject == "kube-system/kubeadm-config"
    assert kubeadm.judge("upgrade", belay_kube_version="1.32.9").is_quiet()
    assert kubeadm.judge("scale").is_quiet()


@pytest.mark.parametrize(("name", "key"), [("kubelet-config", "kubelet"), ("kube-proxy", "config.conf")])
def test_the_config_maps_of_nodes(kubeadm, name, key):
    kubeadm.config_map(name, key, {"featureGates": {"AppArmor": True}})
    assert kubeadm.judge("upgrade").one("feature_gate", "error").subject == f"kube-system/{name}"


def test_a_file_that_kubeadm_writes_anew_is_a_risk(kubeadm):
    kubeadm.static_pod("cp1", "kube-scheduler", "--feature-gates=AppArmor=true")
    kubeadm.kubelet("w1", config="featureGates:\n  # why\n  CPUManager: true\nmaxPods: 9\n")
    kubeadm.kubelet("w2")
    kubeadm.write("w2", "/var/lib/kubelet/config.yaml", '{"featureGates": {"CPUManager": true}}')
    found = kubeadm.judge("upgrade").findings
    assert {(it.subject, it.severity.value) for it in found} == {("cp1", "warning"), ("w1, w2", "warning")}


@pytest.mark.parametrize(
    ("check", "extra"),
    [
        ("flag", "--pod-infra-container-image=pause --v=2"),
        ("flag", '"--v=2 --container-runtime remote"'),
        ("feature_gate", '"--feature-gates=AppArmor=true,AllBeta=true --v=2"'),
    ],
)
def test_a_kubelets_own_flags(kubeadm, check, extra):
    kubeadm.kubelet("w1", extra=extra)
    target = {"belay_kube_version": "1.35"}
    finding = kubeadm.judge("upgrade", **target).one(check, "error")
    assert finding.subject == "w1" and "/etc/default/kubelet" in finding.message
    kubeadm.run_fix("w1", finding.fix)
    assert kubeadm.judge("upgrade", **target).is_quiet()
    assert "--v=2" in kubeadm.path("w1", "/etc/default/kubelet").read_text()


def test_a_silent_worker_is_unknown_and_stops_nothing(kubeadm):
    kubeadm.silent = ("w2",)
    result = kubeadm.judge("upgrade")
    assert result.reasons["flag"].startswith("w2:") and not result.report.stops_the_run


def test_no_secret_of_a_node_is_kept(kubeadm):
    header = "staticPodURLHeader:\n  Authorization: [hunter2]\nfeatureGates: {AllBeta: true} # hunter2\n"
    kubeadm.kubelet("w1", "--manifest-url-header=hunter2", header)
    kubeadm.write("w1", "/etc/kubernetes/kubelet.conf", "server: https://me:hunter2@192.0.2.11\ntoken: hunter2")
    kubeadm.write("cp1", "/etc/environment", "https_proxy=http://me:hunter2@proxy.example.org\n")
    kubeadm.static_pod("cp1", "kube-scheduler", "--token=hunter2", env=[{"name": "https_proxy", "value": "hunter2"}])
    kubeadm.judge("upgrade")
    saved = kubeadm.guarded.snapshot()
    assert "AllBeta" in saved and "hunter2" not in saved
    # Files that the controller has to parse leave a host whole. A kubeconfig and a proxy's address do not.
    assert "hunter2@proxy" not in kubeadm.sent and "token: hunter2" not in kubeadm.sent
