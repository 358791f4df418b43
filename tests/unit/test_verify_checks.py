"""What verify makes of a cluster. By default: just after Kubespray 2.30 upgraded it to 1.34.3."""

import functools
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
from ansible import context

from plugins.module_utils._reads.programs import running_programs
from plugins.plugin_utils._analysis.diagnosis.chains import Symptom, chains
from plugins.plugin_utils._analysis.diagnosis.diagnosis import diagnose
from plugins.plugin_utils._checks.upgrade import after_the_run
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.health import Health, ServerState
from plugins.plugin_utils._model.operation import Operation, Tags
from plugins.plugin_utils._model.plan import PlannedChange
from plugins.plugin_utils._model.run import Run
from plugins.plugin_utils._observe.settling import settle
from tests.fake.cluster import CONTROL_PLANE, KUBEADM
from tests.fake.installed import InstalledCluster
from tests.fake.result import pasted

UNIT = "/etc/systemd/system/kubelet.service"
PROBED = {"readinessProbe": {"httpGet": {"port": 443}}}
NO_NETWORK = "container runtime network not ready: NetworkReady=false"
UNINITIALIZED = {"key": "node.cloudprovider.kubernetes.io/uninitialized", "effect": "NoSchedule", "value": "true"}


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    cluster = InstalledCluster(tmp_path, "1.34.3")
    cluster.verify = functools.partial(cluster.judge, verify=True)
    return cluster


def workload(cluster, name, node="w1", *, kind="Deployment", wanted=1, ready=0, template=None, **pod):
    labels = {"app": name}
    spec = {"replicas": wanted, "selector": {"matchLabels": labels}}
    spec["template"] = {"metadata": {"labels": labels}, "spec": template or {}}
    status = {"readyReplicas": ready, "updatedReplicas": wanted, "numberReady": ready, "desiredNumberScheduled": wanted}
    cluster.pod("kube-system", f"{name}-1", node, False, {"labels": labels}, **{"podIP": "10.233.65.7", **pod})
    folder = f"/apis/apps/v1/namespaces/kube-system/{kind.lower()}s"
    return cluster.put(folder, name, {"namespace": "kube-system", "uid": name}, spec=spec, status=status)


def metrics(cluster):
    spec = {"service": {"namespace": "kube-system", "name": "metrics-server"}}
    status = {"conditions": [{"type": "Available", "status": "False", "reason": "MissingEndpoints"}]}
    cluster.put("/apis/apiregistration.k8s.io/v1/apiservices", "v1beta1.metrics.k8s.io", spec=spec, status=status)
    cluster.put(
        "/api/v1/namespaces/kube-system/services", "metrics-server", spec={"selector": {"app": "metrics-server"}}
    )
    terminating(cluster, "NamespaceDeletionDiscoveryFailure")


def terminating(cluster, condition, since="2020-01-01T00:00:00Z"):
    status = {"conditions": [{"type": condition, "status": "True", "message": "some are left"}]}
    cluster.put("/api/v1/namespaces", "old", {"deletionTimestamp": since}, status=status)


def test_a_healthy_cluster_is_quiet_and_is_looked_at_once(cluster):
    workload(cluster, "coredns", ready=1)
    for options in ({}, {"operation": ""}, {"release": KUBEADM}, {"release": KUBEADM, "belay_kube_version": "1.34"}):
        cluster.module_runs.clear()
        assert cluster.verify(**options, belay_timeout=600).is_clean()
        assert cluster.module_runs["w1"] == 1
        assert cluster.run.cluster.health.waited == 0


def test_servers_that_were_still_starting_are_asked_once_they_are_up(cluster):
    cluster.answers_at_first = False
    assert cluster.verify().is_clean()


def test_an_api_that_cannot_be_read_is_unknown(cluster):
    cluster.objects = None
    assert {"node_unfit", "workload_down", "apiservice_down", "not_in_effect"} <= cluster.verify().unknown


def test_an_allow_list_is_one_finding_with_its_chain(cluster):
    for host in cluster.nodes:
        cluster.write(host, UNIT, "[Service]\nIPAddressDeny=any\nIPAddressAllow=192.0.2.1 192.0.2.2 \\\n 192.0.2.3\n")
    workload(cluster, "metrics-server", container=PROBED)
    metrics(cluster)
    result = cluster.verify(belay_timeout=600)  # Nothing here can clear by itself, so nothing is waited for.
    finding = result.only("kubelet_blocked", "error")
    assert finding.evidence == (
        "on w1, IPAddressAllow of kubelet.service lacks 10.233.65.7",
        "so the kubelet's probes fail, and the Deployment kube-system/metrics-server has 0 of 1 pods ready",
        "so the APIService v1beta1.metrics.k8s.io is unavailable (MissingEndpoints)",
        "so the namespace old stays Terminating",
    )
    assert result.status("namespace_stuck") == "not_applicable"
    assert cluster.verify(belay_checks=["upgrade.namespace_stuck"]).only("namespace_stuck", "warning")

    allowed = pasted(finding.fix)["kubelet_secure_addresses"]
    assert {"localhost", "10.233.64.0/18", "192.0.2.5"} <= set(allowed.split())
    cluster.write("w1", f"{UNIT}.d/more.conf", f"IPAddressAllow={allowed}\n")
    assert len(cluster.verify().only("workload_down", "error").evidence) == 3


@pytest.mark.parametrize(
    "pod",
    [
        {"container": {"readinessProbe": {"exec": {}}}},
        {"container": PROBED, "containerStatuses": [{"state": {"waiting": {"reason": "ImagePullBackOff"}}}]},
    ],
)
def test_an_allow_list_is_not_blamed_for_other_faults(cluster, pod):
    cluster.write("w1", UNIT, "IPAddressDeny=any\nIPAddressAllow=localhost\n")
    workload(cluster, "coredns", **pod)
    assert cluster.verify().only("workload_down", "error")


def test_an_allow_list_without_the_load_balancer(cluster):
    cluster.write("w1", UNIT, "IPAddressDeny=any\nIPAddressAllow=localhost\n")
    cluster.stop("w1")
    assert cluster.verify().only("node_unfit", "error")
    cluster.write("w1", "/etc/kubernetes/kubelet.conf", "clusters: [{cluster: {server: 'https://198.51.100.9:6443'}}]")
    assert "198.51.100.9" in pasted(cluster.verify().only("kubelet_blocked", "error").fix)["kubelet_secure_addresses"]


def test_a_dead_node_explains_its_pods(cluster):
    cluster.stop("w1")
    workload(cluster, "kube-proxy", kind="DaemonSet", wanted=5, ready=4)
    cluster.pod("kube-system", "nginx-proxy-w1", "w1", False, {"annotations": {"kubernetes.io/config.mirror": "1"}})
    assert len(cluster.verify().only("node_unfit", "error").evidence) == 3
    assert cluster.verify(limit=["w2"]).only("node_unfit", "warning")
    assert cluster.verify(belay_lost_hosts=["w1"]).only("node_unfit", "info")
    cluster.pod("kube-system", "kube-proxy-2", "w2", False, {"labels": {"app": "kube-proxy"}})
    assert cluster.verify().found == {("node_unfit", "error"), ("workload_down", "warning")}


def test_cordoned_nodes(cluster):
    for name in ("w1", "w2"):
        cluster.node(name)["spec"]["unschedulable"] = True
    assert cluster.verify().only("node_unfit", "warning").fix.endswith("kubectl uncordon w1 w2")
    workload(cluster, "coredns", None)
    assert cluster.verify().only("node_unfit", "error").evidence[1].startswith("so the Deployment kube-system/coredns")


def test_the_network_plugin_is_the_cause_of_nodes_without_a_network(cluster):
    cluster.stop("w1", NO_NETWORK, "False")
    assert cluster.verify().only("node_unfit", "error")
    assert cluster.verify(kube_network_plugin="cni").only("node_unfit", "info")
    waiting = [{"state": {"waiting": {"reason": "ErrImagePull"}}}]
    workload(cluster, "calico-node", kind="DaemonSet", template={"hostNetwork": True}, containerStatuses=waiting)
    workload(cluster, "coredns")
    evidence = cluster.verify().only("workload_down", "error").evidence
    assert "ErrImagePull" in evidence[0] and "no pod network on w1" in evidence[1] and "coredns" in evidence[2]


def test_the_network_plugin_on_a_lost_host_does_not_excuse_another_node(cluster):
    cluster.stop("w1")
    daemon = workload(cluster, "calico-node", kind="DaemonSet", wanted=5, ready=4, template={"hostNetwork": True})
    assert cluster.verify(belay_lost_hosts=["w1"]).only("node_unfit", "info")
    cluster.stop("w2", NO_NETWORK, "False")
    assert cluster.verify(belay_lost_hosts=["w1"]).found == {("node_unfit", "info"), ("node_unfit", "error")}
    daemon["status"]["numberReady"] = 3
    cluster.pod("kube-system", "calico-node-2", "w2", False, {"labels": {"app": "calico-node"}})
    assert cluster.verify(belay_lost_hosts=["w1"]).found == {("node_unfit", "info"), ("workload_down", "error")}


def test_uninitialized_nodes_and_a_cloud_controller_that_they_repel(cluster):
    for name in cluster.nodes:
        cluster.node(name)["spec"]["taints"].append(UNINITIALIZED)
    assert cluster.verify().only("node_unfit", "error").subject == "cp1, cp2, cp3, w1, w2"
    workload(cluster, "cloud-controller-manager", None)
    assert len(cluster.verify().only("node_unfit", "error").evidence) == 2


def test_hosts_that_are_no_nodes(cluster):
    cluster.add_host("w3", "kube_node")
    assert cluster.verify("scale").only("node_unfit", "warning").subject == "w3"
    assert cluster.verify("scale", limit=["w2"]).is_clean()
    del cluster.objects["/api/v1/nodes"]["w2"]
    assert cluster.verify().only("node_unfit", "error").subject == "w2"


def test_an_add_on_that_knows_only_the_old_taint(cluster):
    tolerations = [{"key": "node-role.kubernetes.io/master", "effect": "NoSchedule"}]
    workload(cluster, "operator", None, template={"tolerations": tolerations, "nodeSelector": {CONTROL_PLANE: ""}})
    assert "patch deployment operator" in cluster.verify().only("workload_down", "error").fix


def test_a_replica_with_no_node_of_its_own_is_no_fault(cluster):
    workload(cluster, "cilium-operator", None, wanted=3, ready=2)
    assert cluster.verify().only("workload_down", "info")
    workload(cluster, "cilium-operator", None, wanted=2, ready=1)
    assert cluster.verify().only("workload_down", "warning")


def test_a_daemon_set_whose_pods_are_refused(cluster):
    workload(cluster, "agent", kind="DaemonSet", wanted=2)
    del cluster.objects["/api/v1/namespaces/kube-system/pods"]["agent-1"]
    cluster.put(
        "/api/v1/namespaces/kube-system/events", "e", message='Error creating: pods "a" is forbidden: exceeded quota'
    )
    assert cluster.verify().only("pods_refused", "error").evidence[0].endswith("refuses pods: exceeded quota")


def test_a_static_pod_without_its_mirror(cluster):
    for host in ("cp1", "cp2"):
        del cluster.objects["/api/v1/namespaces/kube-system/pods"][f"kube-scheduler-{host}"]
    finding = cluster.verify().only("mirror_missing", "error")
    assert finding.subject == "cp1, cp2" and "kube-system/kube-scheduler" in finding.evidence[0]


def test_a_namespace_with_finalizers_left(cluster):
    terminating(cluster, "NamespaceFinalizersRemaining", since="2999-01-01T00:00:00Z")
    assert cluster.verify().is_clean()
    terminating(cluster, "NamespaceFinalizersRemaining")
    assert cluster.verify().only("namespace_stuck", "warning")


def test_an_apiservice_without_its_service(cluster):
    metrics(cluster)
    cluster.objects["/api/v1/namespaces/kube-system/services"].clear()
    assert "kubectl delete apiservice" in cluster.verify().only("apiservice_down", "error").fix


def test_a_server_whose_kms_plugin_is_down(cluster):
    cluster.servers["cp2"] = {"ready": False, "problem": "/readyz fails kms-providers"}
    finding = cluster.verify().only("server_not_ready", "error")
    assert finding.evidence == ("on cp2, /readyz fails kms-providers",) and "socket" in finding.fix
    cluster.servers["cp2"] = {"ready": False, "can_be_asked": False, "problem": "kubectl was not found"}
    assert cluster.verify().unknown == {"server_not_ready", "server_stale", "token_refused"}


@pytest.mark.parametrize(
    ("state", "severity"),
    [
        ({"version": "v1.33.7"}, "error"),
        ({"differing": ["audit-log-path"]}, "error"),
        ({"newer": ["/etc/kubernetes/audit.yaml"]}, "warning"),
        ({"version": "v1.34.3", "differing": ["encryption-provider-config"]}, None),
    ],
)
def test_a_server_that_does_not_run_on_its_files(cluster, state, severity):
    cluster.servers["cp3"] = state
    assert cluster.verify().found == ({("server_stale", severity)} if severity else set())


def test_settings_that_did_not_reach_the_manifests(cluster):
    variables = {"kube_apiserver_node_port_range": "20000-32767", "kube_kubeadm_scheduler_extra_args": {"v": 4}}
    assert len(cluster.verify(**variables).of("not_in_effect")) == 2
    assert cluster.verify(**variables).found == {("not_in_effect", "error")}
    assert cluster.verify("cluster", **variables).found == {("not_in_effect", "warning")}
    for host in cluster.groups["kube_control_plane"]:
        cluster.static_pod(host, "kube-apiserver", "--service-node-port-range=20000-32767")
        cluster.static_pod(host, "kube-scheduler", "--v=4")
    assert cluster.verify(**variables).is_clean()


def test_versions_and_node_settings_that_are_not_in_effect(cluster):
    cluster.node("w1")["status"]["nodeInfo"]["kubeletVersion"] = "v1.33.7"
    cluster.static_pod("cp3", "kube-apiserver", version="1.33.7")
    assert {it.subject for it in cluster.verify().of("not_in_effect")} == {"cp3", "w1"}
    assert cluster.verify(limit=["cp1", "w2"]).is_clean()
    cluster.hosts["w2"].update(node_labels={"zone": "a"}, node_taints=["gpu=1:NoSchedule"], kubelet_max_pods=200)
    assert len(cluster.verify(limit=["w2"]).only("not_in_effect", "warning").evidence) == 3


def test_a_label_without_a_value_is_written_as_none(cluster):
    cluster.hosts["w2"].update(node_labels={"pool": None})
    assert cluster.verify().only("not_in_effect", "warning")
    cluster.node("w2")["metadata"]["labels"]["pool"] = "None"
    assert cluster.verify().is_clean()


@pytest.mark.parametrize(
    ("release", "ending"), [("2.24.3", "taint node NODE gpu=1:NoSchedule --overwrite"), ("2.25.0", ",node-taint")]
)
def test_an_older_release_taints_a_node_only_as_it_joins(cluster, release, ending):
    cluster.hosts["w2"].update(node_taints=["gpu=1:NoSchedule"])
    assert cluster.verify("", release, limit=["w2"]).only("not_in_effect", "warning").fix.endswith(ending)


def timed(states, seconds):
    """Return the run once it has settled, and how often the cluster was looked at."""
    now, looks = [0.0], []

    def look(_run=None):
        looks.append(len(looks))
        return Cluster(health=Health(servers={"cp1": states[min(looks[-1], len(states) - 1)]}))

    def sleep(pause):
        now[0] += pause

    plan = functools.partial(Run, Operation("kubeadm", "verify", after="upgrade"))
    return settle(plan(look()), look, plan, seconds, lambda: now[0], sleep), looks


def test_the_wait_ends_with_the_symptom_or_with_the_time():
    down = ServerState(ready=False)
    settled, looks = timed([down, down, replace(down, ready=True)], 120)
    assert (diagnose(settled.cluster, settled), looks) == ([], [0, 1, 2])
    settled, looks = timed([down], 45)
    assert settled.cluster.health.waited == 45 and diagnose(settled.cluster, settled)


def test_symptoms_that_cause_each_other_are_still_reported():
    one, other = (Symptom("upgrade.x", [name], "{}", "", "") for name in "ab")
    one.causes, other.causes = [other], [one]
    (chain,) = chains([one, other])
    assert next(chain.findings()).evidence == ("a", "so b")


def test_a_scheduler_that_is_down_explains_pods_without_a_node(cluster):
    mirror = {"annotations": {"kubernetes.io/config.mirror": "1"}}
    crashing = [{"state": {"waiting": {"reason": "CrashLoopBackOff"}}}]
    cluster.pod("kube-system", "kube-scheduler-cp1", "cp1", False, mirror, containerStatuses=crashing)
    workload(cluster, "coredns", None)
    cause, effect = cluster.verify().only("workload_down", "error").evidence
    assert "kube-scheduler-cp1 is not ready (CrashLoopBackOff)" in cause and "coredns" in effect


def test_a_control_plane_host_that_the_run_did_not_join(cluster):
    cluster.add_host("cp4", "kube_control_plane")
    assert [it.subject for it in cluster.verify("cluster").of("server_not_ready")] == ["cp4"]
    assert cluster.verify("cluster", limit=["w1"]).is_clean()


@pytest.fixture
def empty(cluster):
    for host in cluster.groups["kube_control_plane"]:
        shutil.rmtree(cluster.path(host, "/etc"))
    return cluster


@pytest.mark.parametrize("release", ["2.30.0", None])
@pytest.mark.parametrize("operation", ["cluster", "upgrade", "scale", ""])
def test_no_api_server_at_all_is_no_pass(empty, operation, release):
    result = empty.verify(operation, release)
    assert result.only("server_not_ready", "error").subject == "cp1, cp2, cp3" and result.report.stops_the_run


def test_no_api_server_on_the_hosts_that_are_left(empty):
    (finding,) = empty.verify("recover", belay_lost_hosts=["cp1"]).of("server_not_ready")
    assert (finding.subject, finding.severity.value) == ("cp2, cp3", "error")


def test_no_api_server_where_the_run_was_to_leave_none(empty, monkeypatch):
    assert empty.verify("reset").is_clean()
    assert empty.verify("remove_node", removed=["cp1", "cp2", "cp3"]).is_clean()
    assert empty.verify("cluster", limit=["w1"]).is_clean()
    assert empty.verify("cluster", tags=Tags(("download",))).is_clean()
    assert empty.verify("cluster", tags=Tags(skipped=("control-plane",))).is_clean()
    assert empty.verify("cluster", tags=Tags(skipped=("apps",))).only("server_not_ready", "error")
    own_tags = empty.verify("cluster", KUBEADM, tags=Tags(("prepare",)))
    assert not own_tags.findings and own_tags.unknown == {"server_not_ready"}
    monkeypatch.setattr(context, "CLIARGS", {"check": True})
    assert empty.verify("cluster").is_clean()


@pytest.mark.parametrize(
    ("name", "flag", "kept", "dropped"),
    [
        ("tls_cipher_suites", "tls-cipher-suites", "TLS_AES_128_GCM_SHA256", "TLS_RSA_WITH_3DES_EDE_CBC_SHA"),
        ("kube_apiserver_feature_gates", "feature-gates", "A=true", "B=true"),
    ],
)
def test_an_entry_that_left_the_inventory_but_not_the_manifest(cluster, name, flag, kept, dropped):
    for value, found in ((f"{dropped},{kept}", {("not_in_effect", "error")}), (kept, set())):
        for host in cluster.groups["kube_control_plane"]:
            cluster.static_pod(host, "kube-apiserver", f"--{flag}={value}")
        assert cluster.verify(**{name: [kept]}).found == found


def test_flags_that_hold_more_than_was_asked_or_are_spelt_otherwise(cluster):
    for host in cluster.groups["kube_control_plane"]:
        flags = ["--enable-admission-plugins=NodeRestriction,Priority", "--feature-gates=A=true", "--log_flush=1s"]
        cluster.static_pod(host, "kube-apiserver", *flags, "--feature-gates=B=true")
        cluster.static_pod(host, "kube-scheduler", "--feature-gates=A=true,IPv6DualStack=true")
    extra = {"feature-gates": "A=true", "log_flush": "1s"}
    variables = {"kube_apiserver_enable_admission_plugins": ["Priority"], "kube_kubeadm_apiserver_extra_args": extra}
    assert cluster.verify(**variables, kube_scheduler_feature_gates=["A=true"]).is_clean()


@pytest.mark.parametrize(
    "text", ["kind: {}\nmetadata:\n  name: audit\n", '{{"kind": "{}", "metadata": {{"name": "audit"}}}}']
)
def test_only_a_pod_among_the_manifests_needs_a_mirror(cluster, text):
    cluster.write("cp1", "/etc/kubernetes/manifests/audit.yaml", text.format("Policy"))
    assert cluster.verify().is_clean()
    cluster.write("cp1", "/etc/kubernetes/manifests/audit.yaml", text.format("Pod"))
    assert cluster.verify().only("mirror_missing", "error")


def test_an_archive_among_the_manifests_hides_nothing(cluster):
    cluster.write("cp1", "/etc/kubernetes/manifests/backup.tar", "x" * (2 << 20))
    assert cluster.verify().is_clean()


def test_calico_under_its_operator_is_a_system_workload(cluster):
    item = workload(cluster, "calico-node", kind="DaemonSet")
    cluster.objects["/apis/apps/v1/namespaces/kube-system/daemonsets"].clear()
    cluster.put("/api/v1/namespaces", "calico-system")
    metadata, parts = {"namespace": "calico-system", "uid": "a"}, {key: item[key] for key in ("spec", "status")}
    cluster.put("/apis/apps/v1/namespaces/calico-system/daemonsets", "calico-node", metadata, **parts)
    assert cluster.verify(release=KUBEADM).only("workload_down", "error").subject == "calico-system/calico-node"


def test_a_planned_file_that_a_real_host_lacks(cluster, monkeypatch):
    path = "/etc/kubernetes/audit-policy.yaml"
    new = PlannedChange("file", path, ("cp1",), diff=f"--- /dev/null\n+++ {path}\n+a", causes=("kubernetes_audit",))
    monkeypatch.setattr(after_the_run, "file_changes", lambda *_: [new])

    def messages(is_machine, **given):
        cluster.operations["running_programs"] = lambda host: {**running_programs(host), "is_machine": is_machine}
        cluster.verify(**given)
        found = after_the_run._unwritten_files(cluster.run.cluster, cluster.run, SimpleNamespace(groups=["cp1"]))
        return [finding.message for finding in found]

    assert messages(True, kubernetes_audit=True)[0].startswith(f"The host lacks {path}")
    assert messages(False, kubernetes_audit=True) == messages(True) == []
