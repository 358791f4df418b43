"""PodSecurity's verdicts, and the settings that keep an API server from starting, on a real one."""

import copy
import json
import ssl

import pytest
import yaml

from plugins.plugin_utils._kube.pod_security import ENFORCE, PodSecurityConfig
from tests.fake.cluster import KUBEADM, FakeCluster
from tests.lab import binaries, kubelet
from tests.lab.client import Client
from tests.lab.cluster import Lab, wait_for

DEFAULTS = {"defaults": {"enforce": "baseline"}, "exemptions": {"namespaces": ["exempt"], "runtimeClasses": ["kata"]}}
GOOD = {
    "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
    "containers": [
        {
            "name": "a",
            "image": "a",
            "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        }
    ],
}
# Each changes a pod that passes: its spec, its context, its container, or the container's context.
CHANGES = [
    ("spec", {}),
    *(("spec", {name: True}) for name in ("hostNetwork", "hostPID", "hostIPC")),
    ("spec", {"hostPID": True, "runtimeClassName": "kata"}),
    ("spec", {"volumes": [{"name": "v", "hostPath": {"path": "/a"}}]}),
    ("spec", {"volumes": [{"name": "v", "nfs": {"server": "a", "path": "/a"}}]}),
    ("spec", {"volumes": [{"name": "v", "emptyDir": {}}]}),
    ("spec", {"initContainers": [{"name": "b", "image": "b"}]}),
    ("spec", {"securityContext": {}}),
    ("pod", {"runAsUser": 0}),
    ("pod", {"runAsNonRoot": False}),
    ("pod", {"seccompProfile": {"type": "Unconfined"}}),
    ("pod", {"seLinuxOptions": {"type": "container_engine_t"}}),
    ("pod", {"seLinuxOptions": {"user": "a"}}),
    *(
        ("pod", {"sysctls": [{"name": name, "value": "1"}]})
        for name in ("kernel.msgmax", "net.ipv4.tcp_syncookies", "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_rmem")
    ),
    ("container", {"ports": [{"containerPort": 80}]}),
    ("container", {"ports": [{"containerPort": 80, "hostPort": 80}]}),
    ("container", {"livenessProbe": {"tcpSocket": {"host": "192.0.2.1", "port": 80}}}),
    ("container", {"securityContext": {}}),
    ("context", {"privileged": True, "allowPrivilegeEscalation": True}),
    ("context", {"runAsNonRoot": False}),
    *(("context", {"capabilities": {"drop": ["ALL"], "add": [it]}}) for it in ("NET_BIND_SERVICE", "CHOWN", "NET_RAW")),
    ("annotations", {"container.apparmor.security.beta.kubernetes.io/a": "unconfined"}),
]


def pod_with(where, change):
    pod = {"metadata": {"name": "pod", "labels": {"a": "b"}, "annotations": {}}, "spec": copy.deepcopy(GOOD)}
    spec, container = pod["spec"], pod["spec"]["containers"][0]
    parts = {
        "spec": spec,
        "pod": spec["securityContext"],
        "container": container,
        "context": container["securityContext"],
    }
    parts.get(where, pod["metadata"]["annotations"]).update(change)
    return pod


def admission_file(lab, plugin, configuration):
    path = f"{lab.cert_dir}/admission.yaml"
    plugins = [{"name": plugin, "path": "plugin.yaml"}]
    whole = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration", "plugins": plugins}
    lab.hosts[0].write(path, yaml.safe_dump(whole))
    lab.hosts[0].write(f"{lab.cert_dir}/plugin.yaml", yaml.safe_dump(configuration))
    return {"admission-control-config-file": path}


def pod_security(**parts):
    return {"apiVersion": "pod-security.admission.config.k8s.io/v1", "kind": "PodSecurityConfiguration", **parts}


@pytest.fixture(
    scope="module",
    params=[binaries.DEFAULT_KUBERNETES, *(pytest.param(it, marks=pytest.mark.exhaustive) for it in ("1.25", "1.31"))],
)
def lab(request):
    flags = {"disable-admission-plugins": "ServiceAccount", "allow-privileged": "true"}
    lab = Lab(version=request.param, flags=flags)
    flags.update(admission_file(lab, "PodSecurity", pod_security(**DEFAULTS)))
    with lab:
        lab.api.ok("POST", "/apis/node.k8s.io/v1/runtimeclasses", {"metadata": {"name": "kata"}, "handler": "kata"})
        yield lab


def refusal(lab, namespace, pod):
    status, reply = lab.api.request("POST", f"/api/v1/namespaces/{namespace}/pods?dryRun=All", pod)
    assert status == 201 or "violates PodSecurity" in reply["message"], reply
    return "" if status == 201 else reply["message"]


def test_every_verdict_and_its_reasons(lab):
    policy = PodSecurityConfig(
        int(lab.version.split(".")[1]), level="baseline", namespaces=("exempt",), runtime_classes=("kata",)
    )
    namespaces = {"plain": {}, "exempt": {ENFORCE: "restricted"}, "free": {ENFORCE: "privileged"}}
    for level in ("baseline", "restricted"):
        for version in ("latest", "v1.7", "v1.21", "v1.22", "v1.28", "v1.31", "v1.33", "v1.99"):
            namespaces[f"{level}-{version.replace('.', '-')}"] = {ENFORCE: level, f"{ENFORCE}-version": version}
    refused = 0
    for name, labels in namespaces.items():
        lab.api.ok("POST", "/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        for change in CHANGES:
            ours, theirs = policy.refuses(pod_with(*change), name, labels), refusal(lab, name, pod_with(*change))
            assert bool(ours) == bool(theirs), (name, change, theirs)
            assert [control for control in ours if control.removesuffix("s") not in theirs] == [], (
                name,
                change,
                theirs,
            )
            refused += bool(ours)
    assert 200 < refused < len(namespaces) * len(CHANGES) - 150


def test_workloads_that_could_not_come_back(lab, monkeypatch):
    def workload(plural, name, pod, replicas=1):
        pod["metadata"]["annotations"]["note"] = "hunter2"
        pod["spec"]["containers"][0]["env"] = [{"name": "PASSWORD", "value": "hunter2"}]
        spec = {"selector": {"matchLabels": {"a": "b"}}, "template": pod, "replicas": replicas}
        path = f"/apis/apps/v1/namespaces/shop/{plural}"
        lab.api.ok("POST", path, {"metadata": {"name": name}, "spec": spec})
        return f"{path}/{name}/status"

    cluster = FakeCluster(lab.folder, {"cp1": {}}, KUBEADM, real_api=True)
    lab.api.ok("POST", "/api/v1/namespaces", {"metadata": {"name": "shop"}})
    mounting = pod_with("spec", {"volumes": [{"name": "v", "hostPath": {"path": "/a"}}]})
    workload("deployments", "good", pod_with("spec", {}))
    workload("deployments", "stopped", mounting, replicas=0)
    assert cluster.judge("upgrade").is_quiet()

    workload("daemonsets", "agent", pod_with(*CHANGES[-1]))
    assert cluster.judge("upgrade").one("workload_refused", "warning").subject == "shop"
    lab.api.ok("PATCH", workload("statefulsets", "store", mounting), {"status": {"replicas": 1}})
    finding = cluster.judge("upgrade").one("workload_refused", "error")
    assert finding.evidence[1:] == (
        "DaemonSet agent: forbidden AppArmor profile",
        "StatefulSet store: hostPath volumes",
    )
    assert "hostPath volumes" in refusal(lab, "shop", mounting) and "hunter2" not in cluster.sent

    label = dict([finding.fix.split()[-1].split("=")])
    lab.api.ok("PATCH", "/api/v1/namespaces/shop", {"metadata": {"labels": label}})
    assert wait_for("admission", lambda: not refusal(lab, "shop", mounting), 10)
    assert cluster.judge("upgrade").is_quiet()


@pytest.fixture
def server_restored(lab):
    files = {path: path.read_bytes() for path in lab.hosts[0].path("/etc/kubernetes").rglob("*") if path.is_file()}
    yield
    for path, content in files.items():
        path.write_bytes(content)
    lab.restart()


def test_settings_with_which_no_server_starts(lab, server_restored):
    host, manifest = lab.hosts[0], lab.hosts[0].manifest.read_text()
    limits = {"apiVersion": "eventratelimit.admission.k8s.io/v1alpha1", "kind": "Configuration", "limits": None}
    rate_limit, no_file = {"enable-admission-plugins": "EventRateLimit"}, {"admission-control-config-file": None}
    cases = [
        ({**rate_limit, **no_file}, None, "limits: Invalid value"),
        (rate_limit, ("EventRateLimit", limits), "limits: Invalid value"),
        ({"enable-admission-plugins": "ImagePolicyWebhook", **no_file}, None, "no config specified"),
        ({"enable-admission-plugins": "ServiceAccount"}, None, "overlapped"),
        ({}, ("PodSecurity", pod_security(defaults={"enforce": "Restricted"})), "enforce: must be one of"),
        ({}, ("PodSecurity", pod_security(defaults={"enforce-version": "1.30"})), "enforce-version: must be"),
        ({"authorization-mode": "Node,Webhook,RBAC"}, None, "config file not passed"),
        ({"authorization-webhook-config-file": "/missing"}, None, "without mode Webhook"),
        ({"tls-cipher-suites": "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", **no_file}, None, "HTTP/2-required"),
    ]
    for flags, plugin, complaint in cases:
        host.manifest.write_text(manifest)
        host.set_flags({**(admission_file(lab, *plugin) if plugin else {}), **flags})
        lab.restart(wait=False)
        wait_for(f"end with {json.dumps(flags)}", lambda: not kubelet.running(host.pid_file), 60)
        assert complaint in host.log()[-1500:], flags

    host.manifest.write_text(manifest)
    host.set_flags({"anonymous-auth": "false", **no_file})
    lab.restart()
    anonymous = Client(host.address, ssl.create_default_context(cafile=lab.folder / "ca.crt"))
    for path in ("/livez", "/healthz", "/api/v1/namespaces/kube-public/configmaps/cluster-info"):
        assert anonymous.request("GET", path)[0] == 401
