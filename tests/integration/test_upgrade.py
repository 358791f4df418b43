"""The upgrade checks and verify on a real API server and controller manager. The test plays the kubelet."""

import base64
import contextlib
import gzip
import json
import os
import re
import shlex
import socket
import subprocess
import time

import pytest
import yaml

from plugins.module_utils._reads.cluster_health import server_state
from plugins.module_utils._reads.disruption_budgets import blocking_budgets
from tests.lab.client import NO_ANSWER
from tests.lab.cluster import KUBEADM_CONFIG, Lab, wait_for
from tests.lab.encryption import config
from tests.lab.serving import host_at, pasted

CHECKS = {"belay_checks": ["upgrade.*"]}
APISERVICES = "/apis/apiregistration.k8s.io/v1/apiservices"
CONTROLLERS = "deployment,replicaset,daemonset,namespace,serviceaccount,disruption"
UNIT = "w1/etc/systemd/system/kubelet.service"


@pytest.fixture
def lab():
    """Each test has its own, since the checks judge every workload that an earlier one would leave."""
    with Lab() as lab:
        (host,) = lab.hosts
        security = {
            "apiVersion": "pod-security.admission.config.k8s.io/v1",
            "kind": "PodSecurityConfiguration",
            "defaults": {"enforce": "restricted"},
            "exemptions": {"namespaces": ["kube-system", "default"]},
        }
        admission = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration"}
        admission["plugins"] = [{"name": "PodSecurity", "configuration": security}]
        lab.admission_file = f"{lab.cert_dir}/admission.yaml"
        host.write(lab.admission_file, yaml.safe_dump(admission))
        host.set_flags({"admission-control-config-file": lab.admission_file})
        lab.restart()
        lab.start_controller_manager(f"--controllers={CONTROLLERS}")
        stored = yaml.safe_load(lab.api.ok("GET", KUBEADM_CONFIG)["data"]["ClusterConfiguration"])
        stored["networking"] = {"podSubnet": "10.233.64.0/18"}
        stored["apiServer"] = {"extraArgs": [{"name": "admission-control-config-file", "value": lab.admission_file}]}
        lab.api.ok("PATCH", KUBEADM_CONFIG, {"data": {"ClusterConfiguration": yaml.safe_dump(stored)}})
        status = {
            "conditions": [{"type": "Ready", "status": "True"}],
            "addresses": [{"type": "InternalIP", "address": "192.0.2.21"}],
            "nodeInfo": {"kubeletVersion": f"v{lab.version}"},
        }
        lab.api.ok("POST", "/api/v1/nodes", {"metadata": {"name": "w1"}, "status": status})
        lab.api.ok("PATCH", "/api/v1/nodes/w1", {"spec": {"taints": None}})
        yield lab


@pytest.fixture
def site(lab, controller):
    controller.write_inventory(lab.hosts, belay_kubespray_version="2.30.0", kube_version=lab.version)
    controller.write("w1/etc/kubernetes/kubelet.conf", "server: https://127.0.0.1:6443\n")
    return controller


def deploy(lab, namespace, name, **container):
    labels = {"app": name}
    pod = {"nodeName": "w1", "containers": [{"name": name, "image": name, **container}]}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    lab.api.ok("POST", f"/apis/apps/v1/namespaces/{namespace}/deployments", {"metadata": {"name": name}, "spec": spec})


def run_pods(lab, namespace, name, ready):
    path = f"/api/v1/namespaces/{namespace}/pods"
    for pod in wait_for(f"pod of {name}", lambda: lab.api.ok("GET", f"{path}?labelSelector=app%3D{name}")["items"]):
        status = {"phase": "Running", "podIP": "10.233.65.7", "conditions": [{"type": "Ready", "status": str(ready)}]}
        lab.api.ok("PATCH", f"{path}/{pod['metadata']['name']}/status", {"status": status})
    return pod["metadata"]["name"]


def aggregate(lab, namespace, name, group):
    """The Service never gets endpoints, so the API server contacts nothing."""
    spec = {"selector": {"app": name}, "ports": [{"port": 443}]}
    lab.api.ok("POST", f"/api/v1/namespaces/{namespace}/services", {"metadata": {"name": name}, "spec": spec})
    spec = {"group": group, "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100}
    spec.update(service={"namespace": namespace, "name": name}, insecureSkipTLSVerify=True)
    lab.api.ok("POST", APISERVICES, {"metadata": {"name": f"v1.{group}"}, "spec": spec})


def apply(lab, fix):
    for line in fix.splitlines():
        if line.startswith("  kubectl"):
            command = [lab.bin / "kubectl", f"--kubeconfig={lab.kubeconfig}", f"--cache-dir={lab.folder}/cache"]
            subprocess.run([*command, *shlex.split(line)[1:]], check=True, capture_output=True)


def test_the_aftermath_of_the_hardening_guide_has_two_causes(lab, site):
    site.write(UNIT, "[Service]\nIPAddressDeny=any\nIPAddressAllow=192.0.2.11\n")
    for name in ("calico-apiserver", "doomed"):
        lab.api.ok("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
    deploy(lab, "kube-system", "metrics-server", readinessProbe={"httpGet": {"port": 443}})
    deploy(lab, "calico-apiserver", "calico-apiserver")
    run_pods(lab, "kube-system", "metrics-server", ready=False)
    aggregate(lab, "kube-system", "metrics-server", "metrics.example.org")
    aggregate(lab, "calico-apiserver", "calico-apiserver", "calico.example.org")
    lab.api.ok("DELETE", "/api/v1/namespaces/doomed")
    wait_for("held namespace", lambda: "DiscoveryFailed" in str(lab.api.ok("GET", "/api/v1/namespaces/doomed")))
    calico = "/apis/apps/v1/namespaces/calico-apiserver/deployments/calico-apiserver"
    wait_for("refusal", lambda: "violates PodSecurity" in str(lab.api.ok("GET", calico)))

    run = site.play("belay.k8s.verify", **CHECKS).failed()
    blocked, refused = run.findings()
    assert (blocked["id"], refused["id"]) == ("upgrade.kubelet_blocked", "upgrade.pods_refused")
    assert "IPAddressAllow" in blocked["evidence"][0] and "admission configuration" in refused["evidence"][0]
    for finding, name in ((blocked, "metrics"), (refused, "calico")):
        _cause, workload, apiservice, namespace = finding["evidence"]
        assert workload.startswith("so ") and name in workload
        assert apiservice.startswith(f"so the APIService v1.{name}.example.org")
        assert namespace == "so the namespace doomed stays Terminating"

    site.write(UNIT, f"IPAddressDeny=any\nIPAddressAllow={pasted(blocked['fix'])['kubelet_secure_addresses']}\n")
    apply(lab, refused["fix"])
    for group in ("metrics", "calico"):  # Their backends cannot run here.
        lab.api.ok("DELETE", f"{APISERVICES}/v1.{group}.example.org")
    process = site.start("belay.k8s.verify", **CHECKS)
    run_pods(lab, "kube-system", "metrics-server", ready=True)
    while process.poll() is None:  # Verify waits for the rollout.
        run_pods(lab, "calico-apiserver", "calico-apiserver", ready=True)
        for pod in lab.api.items("/api/v1/namespaces/calico-apiserver/pods"):
            if pod["metadata"].get("deletionTimestamp"):
                path = f"/api/v1/namespaces/calico-apiserver/pods/{pod['metadata']['name']}"
                lab.api.request("DELETE", f"{path}?gracePeriodSeconds=0")
        time.sleep(1)
    output = process.communicate()[0]
    assert "Verify PASSED" in output and not json.loads(site.report_file.read_bytes())["findings"], output


@pytest.mark.exhaustive
def test_a_mirror_pod_that_is_missing_and_then_there(lab, site):
    site.write("w1/etc/kubernetes/manifests/proxy.yml", {"metadata": {"name": "proxy", "namespace": "kube-system"}})
    (finding,) = site.play("belay.k8s.verify", **CHECKS, belay_timeout=15, belay_fail_on="never").findings()
    assert finding["id"] == "upgrade.mirror_missing" and "Verify waited 1" in finding["message"]
    metadata = {"name": "proxy-w1", "labels": {"app": "proxy"}, "annotations": {"kubernetes.io/config.mirror": "1"}}
    spec = {"nodeName": "w1", "containers": [{"name": "proxy", "image": "proxy"}]}
    lab.api.ok("POST", "/api/v1/namespaces/kube-system/pods", {"metadata": metadata, "spec": spec})
    run_pods(lab, "kube-system", "proxy", ready=True)
    assert site.play("belay.k8s.verify", **CHECKS).is_clean()


def test_budgets_agree_with_the_eviction_api(lab, site):
    budgets, pods = "/apis/policy/v1/namespaces/default/poddisruptionbudgets", {}
    cases = {
        "strict": (True, [{"minAvailable": 1}]),
        "relaxed": (True, [{"maxUnavailable": 1}]),
        "twice": (True, [{"maxUnavailable": 1}, {"maxUnavailable": 1}]),
        "unready": (False, [{"minAvailable": 1}]),
        "lenient": (False, [{"minAvailable": 1, "unhealthyPodEvictionPolicy": "AlwaysAllow"}]),
    }
    for name, (ready, specs) in cases.items():
        deploy(lab, "default", name)
        pods[name] = run_pods(lab, "default", name, ready)
        selector = {"matchExpressions": [{"key": "app", "operator": "In", "values": [name]}]}
        for number, spec in enumerate(specs):
            lab.api.ok(
                "POST", budgets, {"metadata": {"name": f"{name}{number}"}, "spec": {**spec, "selector": selector}}
            )

    def settled():
        return all(
            it["status"].get("observedGeneration") == it["metadata"]["generation"] for it in lab.api.items(budgets)
        )

    def refused():
        def is_refused(pod):
            eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
            return (
                lab.api.request("POST", f"/api/v1/namespaces/default/pods/{pod}/eviction?dryRun=All", eviction)[0] > 300
            )

        wait_for("status of the budgets", settled)
        return set(filter(is_refused, pods.values()))

    def ours():
        found = blocking_budgets(host_at(lab.hosts[0].root), {})
        return {pod for budget in found for pod in budget["pods"]}

    assert refused() == ours() == {pods[name] for name in ("strict", "twice", "unready")}
    run = site.preflight(site.installer(), **CHECKS).failed("upgrade.drain_blocked")
    found = {it["subject"]: it for it in run.findings()}
    assert {name: it["severity"] for name, it in found.items()} == {
        "default/strict0": "error",
        "default/twice0": "error",
        "default/twice1": "error",
        "default/unready0": "error",
    }
    for name in ("strict0", "twice1"):
        apply(lab, found[f"default/{name}"]["fix"])
    assert refused() == ours() == {pods["unready"]}
    lab.api.ok("DELETE", budgets)


def test_a_helm_release_that_records_a_removed_api(lab, site):
    """The manifest says 1.31, as if the control plane were that old."""
    (host,), flow = lab.hosts, "flowcontrol.apiserver.k8s.io"
    for name, version, status in (
        ("old", "v1beta3", "deployed"),
        ("new", "v1", "deployed"),
        ("was", "v1beta3", "superseded"),
    ):
        manifest = (
            f"---\napiVersion: v1\nkind: Secret\ndata: hunter2\n---\napiVersion: {flow}/{version}\nkind: FlowSchema\n"
        )
        packed = base64.b64encode(gzip.compress(json.dumps({"manifest": manifest}).encode())).decode()
        metadata = {"name": name, "labels": {"owner": "helm", "status": status, "name": name}}
        lab.api.ok(
            "POST", "/api/v1/namespaces/default/secrets", {"metadata": metadata, "stringData": {"release": packed}}
        )
    before = host.manifest.read_text()
    host.manifest.write_text(before.replace(f":v{lab.version}", ":v1.31.4"))
    try:
        run = site.preflight(
            site.installer(), belay_checks=["upgrade.removed_api", "upgrade.etcd_*"], kube_version="1.32.9"
        )
    finally:
        host.manifest.write_text(before)
    (finding,) = run.succeeded().findings()
    assert finding["subject"] == "default/old" and "FlowSchema" in finding["evidence"][0]
    assert "hunter2" not in run.output and run.check("upgrade.etcd_health")["status"] == "passed"


@pytest.mark.exhaustive
def test_a_member_that_was_added_and_never_started(lab, site):
    peer = f"--peer-urls=http://{lab.network}.3:2380"
    member = json.loads(lab.etcdctl("member", "add", "new", "--learner", peer, "--write-out=json"))["member"]["ID"]
    try:
        (finding,) = site.preflight(site.installer(), belay_checks=["upgrade.etcd_health"]).findings()
    finally:
        lab.etcdctl("member", "remove", f"{member:x}")
    assert finding["subject"] == f"{member:x}" and finding["fix"].endswith(f"etcdctl member remove {member:x}")


def test_a_process_against_its_files(lab):
    (host,) = lab.hosts
    words = yaml.safe_load(host.manifest.read_bytes())["spec"]["containers"][0]["command"][1:]
    flags = dict(word[2:].split("=", 1) for word in words)
    server = {"listens": {name: flags[name] for name in ("bind-address", "secure-port")}}

    def state(**more):
        found = server_state(host_at(host.root), server, {**flags, **more}, [lab.admission_file])
        return found["ready"], found["differing"], found["newer"]

    assert state() == (True, [], [])
    file = host.path(lab.admission_file)
    before = file.stat()
    os.utime(file, (time.time() + 5,) * 2)
    try:
        assert state(profiling="false") == (True, ["profiling"], [lab.admission_file])
    finally:
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.exhaustive
def test_a_socket_that_no_kms_plugin_listens_on(controller):
    with Lab(1, config()) as lab:
        with socket.socket(socket.AF_UNIX) as left_over:
            left_over.bind(str(lab.folder / "kms.sock"))
        kms = {"apiVersion": "v2", "name": "vault", "endpoint": f"unix://{lab.folder}/kms.sock", "timeout": "100ms"}
        lab.configure(config({"kms": kms}))
        lab.restart(wait=False)

        def fails_only_kms():
            with contextlib.suppress(*NO_ANSWER):
                return re.findall(r"\[-\]([\w-]+)", str(lab.api.request("GET", "/readyz")[1])) == ["kms-providers"]

        wait_for("failing check", fails_only_kms, 60)
        controller.write_inventory(lab.hosts, group="control_plane")
        run = controller.play("belay.k8s.verify", belay_checks=["upgrade.server_*"], belay_timeout=15).failed()
    (finding,) = run.findings()
    assert finding["evidence"] == ["on cp1, /readyz fails kms-providers"] and "socket" in finding["fix"]
