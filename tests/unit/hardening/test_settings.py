"""Settings that need others: the rules, the kernel, anonymous requests, proxies and the node's address."""

import pytest

from plugins.module_utils._reads.no_proxy import bypasses
from plugins.plugin_utils._installers.kubespray.releases import kubespray_fact
from plugins.plugin_utils._kube.kubelet import DEMANDED_SYSCTLS
from plugins.plugin_utils._model.operation import Tags
from tests.fake.cluster import MANIFESTS
from tests.lab.encryption import KEY_A, config, provider
from tests.lab.serving import pasted

PLUGINS, FILE = "kube_apiserver_enable_admission_plugins", "kube_apiserver_admission_control_config_file"
LEVEL = {"kube_pod_security_use_default": True, FILE: True, PLUGINS: ["PodSecurity"]}
BALANCER = {"loadbalancer_apiserver": {"address": "198.51.100.5", "port": 443}}
BREACHES = {
    "rate limit without its file": {PLUGINS: ["EventRateLimit"]},
    "rate limit without limits": {PLUGINS: ["EventRateLimit"], FILE: True},
    "image policy without its file": {PLUGINS: ["ImagePolicyWebhook"]},
    "plugin on and off": {PLUGINS: ["Priority"], "kube_apiserver_disable_admission_plugins": ["Priority"]},
    "PodSecurityPolicy is gone": {"podsecuritypolicy_enabled": True, "release": "2.21.0"},
    "default level without its file": {"kube_pod_security_use_default": True},
    "default level without its plugin": {**LEVEL, PLUGINS: ["NodeRestriction"]},
    "unknown level": {**LEVEL, "kube_pod_security_default_enforce": "Restricted"},
    "unknown version of the standards": {**LEVEL, "kube_pod_security_default_enforce_version": "1.30"},
    "no authorizer for nodes": {"authorization_modes": ["RBAC"]},
    "webhook mode without its file": {"authorization_modes": ["Node", "Webhook", "RBAC"]},
    "webhook file without its mode": {"kube_webhook_authorization": True},
    "token webhook without its address": {"kube_webhook_token_auth": True},
    "OIDC without its issuer": {"kube_oidc_auth": True},
    "OIDC without its client": {"kube_oidc_auth": True, "kube_oidc_url": "https://id.example.org"},
    "no cipher for HTTP/2": {"tls_cipher_suites": ["TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384"]},
    "token discovery without anonymous access": {"remove_anonymous_access": True, "kubeadm_use_file_discovery": False},
    "control plane without static pods": {"kubelet_static_pod_path": "", **BALANCER},
    "local balancer without static pods": {
        "kubelet_static_pod_path": "{{ '/a' if inventory_hostname == 'cp1' else '' }}"
    },
    "serving certificates without their gate": {
        "kubelet_rotate_server_certificates": True,
        "kubelet_feature_gates": ["RotateKubeletServerCertificate=false"],
    },
    "default seccomp profile without its gate": {"kubelet_seccomp_default": True, "release": "2.20.0"},
    "metrics without tokens": {"metrics_server_enabled": True, "kubelet_authentication_token_webhook": False},
}


@pytest.mark.parametrize("rule", kubespray_fact("prerequisites"), ids=lambda rule: rule["name"])
def test_each_rule_fires_and_its_fix_clears_it(kubespray, rule):
    variables = dict(BREACHES[rule["name"]])
    release = variables.pop("release", "2.30.0")
    finding = kubespray.judge(release=release, **variables).one("prerequisite", rule.get("severity", "error"))
    assert finding.message == rule["message"]
    assert kubespray.judge(release=release, **{**variables, **pasted(finding.fix)}).is_quiet()


@pytest.mark.parametrize(
    ("variables", "release"),
    [
        ({"kubelet_static_pod_path": ""}, "2.28.0"),
        ({"kubelet_seccomp_default": True}, "2.21.0"),
        ({"podsecuritypolicy_enabled": True, "kube_version": "v1.24.9"}, "2.21.0"),
        ({"remove_anonymous_access": True}, "2.30.0"),
        ({**BREACHES["no cipher for HTTP/2"], "tls_min_version": "VersionTLS13"}, "2.30.0"),
        ({"kube_api_anonymous_auth": "{{ undef() }}"}, "2.30.0"),
        ({**BREACHES["OIDC without its issuer"], "kube_apiserver_use_authentication_config_file": True}, "2.31.0"),
        ({**BREACHES["OIDC without its client"], "kube_apiserver_use_authentication_config_file": True}, "2.31.0"),
    ],
)
def test_near_misses(kubespray, variables, release):
    assert kubespray.judge(release=release, **variables).is_quiet()


def test_only_a_node_that_joins_needs_discovery(kubespray):
    kubespray.api_server()
    kubespray.kubelet("w1")
    variables = BREACHES["token discovery without anonymous access"]
    assert kubespray.judge(**variables).one("prerequisite", "error").subject == "w2"


def set_kernel(cluster, host, values):
    for name, value in values.items():
        cluster.write(host, "/proc/sys/" + name.replace(".", "/"), f"{value}\n")


def test_sysctls_that_a_reboot_loses(kubeadm):
    set_kernel(kubeadm, "w1", DEMANDED_SYSCTLS)
    assert kubeadm.judge().is_quiet()
    kubeadm.kubelet("w1", config="protectKernelDefaults: true\n")
    kubeadm.write("w1", "/proc/cmdline", "ro panic=10\n")
    kubeadm.write("w1", "/usr/lib/sysctl.d/50-a.conf", "vm.panic_on_oom = 1\n")
    kubeadm.write("w1", "/etc/sysctl.d/50-a.conf", "# vm.overcommit_memory = 1\n-kernel/panic_on_oops = 1\n")
    finding = kubeadm.judge("", verify=True).one("kernel_defaults", "warning")
    assert finding.evidence == ("no file in sysctl.d sets vm.overcommit_memory to 1",)
    kubeadm.run_fix("w1", finding.fix)
    assert kubeadm.judge().is_quiet()


def test_a_sysctl_that_is_wrong_now_stops_an_upgrade(kubeadm):
    kubeadm.kubelet("w1", "--protect-kernel-defaults")
    set_kernel(kubeadm, "w1", {**DEMANDED_SYSCTLS, "kernel.panic": 0})
    assert "kernel.panic is 0" in kubeadm.judge("upgrade").one("kernel_defaults", "error").evidence[0]
    assert kubeadm.judge().one("kernel_defaults", "warning")


def test_kubespray_sets_the_sysctls_unless_something_undoes_it(kubespray):
    kubespray.api_server()
    set_kernel(kubespray, "w1", {"vm.overcommit_memory": 0})
    kubespray.write("w1", "/etc/sysctl.d/10-early.conf", "vm.overcommit_memory=0\n")
    assert kubespray.judge().is_quiet()
    own = {"additional_sysctl": [{"name": "kernel.panic", "value": 30}, {"name": "vm.swappiness", "value": 1}]}
    finding = kubespray.judge(**own).one("kernel_defaults", "error")
    assert kubespray.judge(**{**own, **pasted(finding.fix)}).is_quiet()
    kubespray.write("w1", "/etc/sysctl.d/99-tuning.conf", "vm.overcommit_memory=2\n")
    finding = kubespray.judge().one("kernel_defaults", "warning")
    kubespray.run_fix("w1", finding.fix)
    assert "99-tuning.conf" in finding.evidence[0] and kubespray.judge().is_quiet()


def test_anonymous_requests_off_in_kubespray(kubespray):
    finding = kubespray.judge(kube_api_anonymous_auth=False).one("anonymous_auth", "error")
    assert pasted(finding.fix) == {"kube_api_anonymous_auth": True, "remove_anonymous_access": True}
    assert kubespray.judge(**pasted(finding.fix)).is_quiet()
    extra = {"kube_kubeadm_apiserver_extra_args": {"anonymous-auth": "false"}}
    assert (
        "remove_anonymous_access" not in kubespray.judge(release="2.24.0", **extra).one("anonymous_auth", "error").fix
    )


def test_anonymous_requests_in_kubesprays_authentication_file(kubespray):
    name, file = (
        "kube_apiserver_authentication_config_anonymous",
        {"kube_apiserver_use_authentication_config_file": True},
    )
    health = {"enabled": True, "conditions": [{"path": it} for it in ("/healthz", "/livez", "/readyz")]}
    off = {**file, "kube_api_anonymous_auth": False}
    assert kubespray.judge(release="2.31.0", **{**off, name: health}).is_quiet()
    assert kubespray.judge(release="2.30.0", **{**off, name: health}).one("anonymous_auth", "error")
    assert kubespray.judge(release="2.31.0", **off).one("anonymous_auth", "error")
    assert kubespray.judge(release="2.31.0", **file).is_quiet()
    for value in ({"enabled": False}, {"enabled": True, "conditions": [{"path": "/healthz"}]}):
        finding = kubespray.judge(release="2.31.0", **{**file, name: value}).one("anonymous_auth", "error")
        assert (
            finding.subject == name and kubespray.judge(release="2.31.0", **{**file, **pasted(finding.fix)}).is_quiet()
        )
        assert kubespray.judge(release="2.31.0", **{name: value}).is_quiet()


def test_anonymous_requests_off_on_kubeadm(kubeadm):
    kubeadm.api_server("--anonymous-auth=false", livenessProbe={"tcpSocket": {"port": 6443}})
    assert kubeadm.judge("upgrade").is_quiet() and kubeadm.judge().is_quiet()
    assert "--discovery-file" in kubeadm.judge("scale").one("anonymous_auth", "warning").fix
    kubeadm.api_server("--anonymous-auth=false", livenessProbe={"httpGet": {"path": "/livez"}})
    kubeadm.run_fix("cp1", kubeadm.judge().one("anonymous_auth", "warning").fix)
    assert kubeadm.judge("scale").is_quiet()
    kubeadm.config_map(
        "kubeadm-config", "ClusterConfiguration", {"apiServer": {"extraArgs": {"anonymous-auth": "false"}}}
    )
    assert kubeadm.judge("upgrade").one("anonymous_auth", "error")


@pytest.mark.parametrize(
    ("no_proxy", "target", "direct"),
    [
        ("svc", "a.b.svc", True),
        ("*.svc", "a.b.svc", True),
        (".svc.cluster.local,10.0.0.0/8", "a.b.svc", False),
        (".example.org", "example.org", False),
        ("ample.org", "example.org", False),
        ("Example.org:443", "example.org", True),
        ("example.org:80", "example.org", False),
        ("10.96.0.1", "10.96.0.0/12", False),
        ("a, 10.0.0.0/8", "10.96.0.0/12", True),
        ("any", "192.0.2.1", False),
        ("", "127.0.0.1", True),
        ("*", "192.0.2.1", True),
    ],
)
def test_no_proxy_as_go_reads_it(no_proxy, target, direct):
    assert bypasses(no_proxy, target) == direct


def with_proxy(cluster, no_proxy):
    env = [{"name": "HTTPS_PROXY", "value": "http://proxy.example.org"}, {"name": "NO_PROXY", "value": no_proxy}]
    cluster.api_server("--advertise-address=192.0.2.11", "--service-cluster-ip-range=10.96.0.0/12", env=env)


def test_webhook_calls_go_to_the_proxy_although_the_ranges_are_listed(kubeadm):
    with_proxy(kubeadm, "10.96.0.0/12,192.0.2.0/24")
    finding = kubeadm.judge().one("apiserver_proxy", "warning")
    assert finding.evidence[1:] == ("NO_PROXY lacks .svc, for admission and conversion webhooks",)
    with_proxy(kubeadm, finding.fix.rpartition("=")[2])
    assert kubeadm.judge().is_quiet()


def test_an_upgrade_brings_the_proxy_or_takes_it_away(kubeadm):
    kubeadm.write("cp1", "/etc/environment", 'export https_proxy="http://proxy.example.org"\n')
    assert kubeadm.judge().is_quiet()
    assert kubeadm.judge("upgrade").one("apiserver_proxy", "warning").fix.endswith(".svc,10.96.0.0/12,192.0.2.11")
    with_proxy(kubeadm, "")
    kubeadm.release = "2.30.0"
    assert kubeadm.judge("upgrade").one("apiserver_proxy", "info")


def test_helm_and_the_corporate_proxy(kubespray):
    proxy = {"https_proxy": "http://me:hunter2@proxy.example.org", "no_proxy": "lb-apiserver.kubernetes.local"}
    approver = {"kubelet_rotate_server_certificates": True}
    variables = {**proxy, **approver, **BALANCER}
    finding = kubespray.judge(release="2.24.1", **variables).one("helm_proxy", "error")
    assert (
        "hunter2" not in str(finding)
        and kubespray.judge(release="2.24.1", **{**variables, **pasted(finding.fix)}).is_quiet()
    )
    assert "198.51.100.5" in kubespray.judge(**variables).one("helm_proxy", "warning").fix
    for fewer in ({**proxy, **approver}, {**proxy, **BALANCER}, {**approver, **BALANCER}):
        assert kubespray.judge(release="2.24.1", **fewer).is_quiet()


def test_no_node_address_before_the_cloud_controller(kubeadm):
    kubeadm.kubelet("w1", "--cloud-provider=external")
    env = [{"name": "API", "valueFrom": {"fieldRef": {"fieldPath": "status.hostIP"}}}]
    pod = {"containers": [{"env": env}]}
    item = {"metadata": {"namespace": "kube-system", "name": "cloud"}, "spec": {"template": {"spec": pod}}}
    kubeadm.objects["/apis/apps/v1/daemonsets"] = {"one": item}
    assert kubeadm.judge().is_quiet()
    pod["tolerations"] = [{"operator": "Exists"}]
    finding = kubeadm.judge().one("node_address", "warning")
    assert finding.subject == "w1" and "kube-system/cloud" in finding.evidence[1]
    kubeadm.api_server(version="1.28.9")
    assert kubeadm.judge().is_quiet() and kubeadm.judge("upgrade").one("node_address", "warning")
    kubeadm.run_fix("w1", finding.fix)
    assert kubeadm.judge("upgrade").is_quiet()


def test_kubespray_gives_an_address_unless_it_is_emptied(kubespray):
    cloud = {"cloud_provider": "external"}
    finding = kubespray.judge(**{**cloud, "kubelet_address": ""}).one("node_address", "warning")
    assert kubespray.judge(**cloud).is_quiet() and kubespray.judge(**{**cloud, **pasted(finding.fix)}).is_quiet()
    assert kubespray.judge(release="2.24.0", **{**cloud, "kubelet_address": ""}).is_quiet()


def test_nothing_applies_to_openshift_3(kubeadm):
    kubeadm.release, kubeadm.groups = None, {**kubeadm.groups, "OSEv3": ["cp1"], "masters": ["cp1"], "nodes": ["w1"]}
    assert {outcome.status for outcome in kubeadm.judge().report.outcomes} == {"not_applicable"}
    assert "w1" not in kubeadm.module_runs


@pytest.mark.parametrize(
    ("socket", "name", "mounted", "found"),
    [
        ("/var/run/plugin/a.sock", "vault", "/run/plugin/", True),
        ("/var/run/a.sock", "vault-kms", "/var/run", True),
        ("/var/run/a.sock", "agent", "/var/run", False),
        ("/var/run/plugin/a.sock", "agent", "/", False),
    ],
)
def test_a_kms_plugin_that_is_a_pod_of_the_cluster(kubeadm, socket, name, mounted, found):
    file, kms = "/etc/enc/config.yaml", {"apiVersion": "v2", "name": "vault", "endpoint": "unix:///kms/a.sock"}
    kubeadm.write("cp1", file, config({"kms": kms}, provider("aescbc", key=KEY_A)))
    folders = {"/etc/enc": "/etc/enc", "/kms": socket.rpartition("/")[0]}
    container = {"name": "kube-apiserver", "image": "kube-apiserver:v1.32.3"}
    container["command"] = ["kube-apiserver", f"--encryption-provider-config={file}"]
    container["volumeMounts"] = [{"name": it, "mountPath": it} for it in folders]
    volumes = [{"name": it, "hostPath": {"path": path}} for it, path in folders.items()]
    kubeadm.write("cp1", f"{MANIFESTS}/kube-apiserver.yaml", {"spec": {"containers": [container], "volumes": volumes}})
    assert kubeadm.judge().is_quiet()
    pod = {"volumes": [{"name": "a", "emptyDir": {}}, {"name": "b", "hostPath": {"path": mounted}}]}
    item = {"metadata": {"namespace": "kube-system", "name": name}, "spec": {"template": {"spec": pod}}}
    kubeadm.objects["/apis/apps/v1/daemonsets"] = {"one": item}
    result = kubeadm.judge()
    assert socket in result.one("kms_plugin", "warning").evidence[0] if found else result.is_quiet()


def test_a_kernel_may_have_panic_on_oops_built_in(kubeadm):
    kubeadm.kubelet("w1", config="protectKernelDefaults: true\n")
    set_kernel(kubeadm, "w1", DEMANDED_SYSCTLS)
    kubeadm.write("w1", "/etc/sysctl.d/50-a.conf", "kernel.panic = 10\nvm.overcommit_memory = 1\n")
    result = kubeadm.judge()
    assert not result.findings and "CONFIG_PANIC_ON_OOPS" in result.reasons["kernel_defaults"]
    kubeadm.write("w1", "/etc/sysctl.d/60-b.conf", "kernel.panic_on_oops = 0\n")
    kubeadm.run_fix("w1", kubeadm.judge().one("kernel_defaults", "warning").fix)
    assert kubeadm.judge().is_quiet()


def test_tags_without_a_release_pass_nothing_unseen(kubespray):
    breach = BREACHES["no authorizer for nodes"]
    assert "prerequisite" in kubespray.judge(release=None, tags=Tags(("master",)), **breach).unknown
    assert kubespray.judge(release=None, tags=Tags(("master", "control-plane")), **breach).one("prerequisite", "error")
    assert not kubespray.judge(release=None, tags=Tags(("apps",)), **breach).findings
