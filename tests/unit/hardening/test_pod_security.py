import pytest

from tests.lab.serving import pasted

POLICY = {
    "kube_pod_security_use_default": True,
    "kube_apiserver_admission_control_config_file": True,
    "kube_apiserver_enable_admission_plugins": ["PodSecurity"],
}
RESTRICTED = {**POLICY, "kube_pod_security_default_enforce": "restricted"}
EXEMPT = "kube_pod_security_exemptions_namespaces"
ENFORCE = "pod-security.kubernetes.io/enforce"


def running(cluster, **levels):
    cluster.static_pod()
    cluster.objects["/api/v1/namespaces"] = [
        {"metadata": {"name": name.replace("_", "-"), "labels": {ENFORCE: level} if level else {}}}
        for name, level in levels.items()
    ]


def test_metallb_before_it_labelled_its_namespace(kubespray):
    variables = {**POLICY, "metallb_enabled": True}
    finding = kubespray.check(variables, "2.21.0").one("add_on_refused", "error")
    assert pasted(finding.fix) == {EXEMPT: ["kube-system", "metallb-system"]}
    assert kubespray.check({**variables, **pasted(finding.fix)}, "2.21.0").is_quiet()
    assert kubespray.check({**variables, "metallb_speaker_enabled": False}, "2.21.0").is_quiet()
    assert kubespray.check(variables, "2.22.0").is_quiet()


def test_one_fix_serves_all_add_ons(kubespray):
    variables = {**RESTRICTED, "calico_apiserver_enabled": True, "ingress_nginx_enabled": True}
    first, second = kubespray.check(variables).findings()
    assert (first.subject, second.subject, first.fix) == ("calico-apiserver", "ingress-nginx", second.fix)
    assert kubespray.check({**variables, **pasted(first.fix)}).is_quiet()


@pytest.mark.parametrize(
    "variables",
    [
        {**POLICY, "calico_apiserver_enabled": True},
        {**RESTRICTED, "calico_apiserver_enabled": True, "kube_network_plugin": "cilium"},
        {**RESTRICTED, "cert_manager_enabled": True, "scheduler_plugins_enabled": True},
        {**RESTRICTED, "ingress_nginx_enabled": True, "ingress_nginx_namespace": "kube-system"},
        {"kube_pod_security_default_enforce": "restricted", "ingress_nginx_enabled": True},
    ],
)
def test_near_misses(kubespray, variables):
    assert kubespray.check(variables).is_quiet()


def test_an_own_list_of_exemptions_must_repeat_kube_system(kubespray):
    finding = kubespray.check({**POLICY, EXEMPT: ["mine"], "vsphere_csi_enabled": True}).one("add_on_refused", "error")
    assert pasted(finding.fix) == {EXEMPT: ["mine", "kube-system"]}


def test_an_add_on_from_elsewhere_is_unknown(kubespray):
    assert kubespray.check({**RESTRICTED, "argocd_enabled": True}).unknown["add_on_refused"].startswith("Argo CD")


def test_a_label_outranks_the_default(kubespray):
    nginx = {"ingress_nginx_enabled": True}
    running(kubespray, ingress_nginx="privileged")
    assert kubespray.check({**RESTRICTED, **nginx}, operation="upgrade").is_quiet()
    running(kubespray, ingress_nginx="baseline")
    assert f"ingress-nginx {ENFORCE}=privileged" in kubespray.check(nginx).one("add_on_refused", "error").fix
    assert kubespray.check(nginx, operation="scale").is_quiet()


def test_a_default_that_running_servers_do_not_read_yet(kubespray):
    running(kubespray, default=None)
    variables = {**RESTRICTED, "calico_apiserver_enabled": True}
    assert "from the next upgrade" in kubespray.check(variables).one("add_on_refused", "warning").evidence[0]
    assert kubespray.check(variables, operation="upgrade").one("add_on_refused", "error")
    kubespray.static_pod("--admission-control-config-file=/etc/kubernetes/admission-controls.yaml")
    assert kubespray.check(variables).one("add_on_refused", "error")


def test_a_default_stays_in_force_when_cluster_yml_is_run_without_it(kubespray):
    running(kubespray, default=None)
    path, nginx = "/etc/kubernetes/admission-controls.yaml", {"ingress_nginx_enabled": True}
    own = {"defaults": {"enforce": "baseline"}, "exemptions": {"namespaces": ["kube-system"]}}
    kubespray.write("cp1", path, {"plugins": [{"name": "PodSecurity", "configuration": own}]})
    assert kubespray.check(nginx).is_quiet()
    kubespray.static_pod(f"--admission-control-config-file={path}")
    assert kubespray.check(nginx).one("add_on_refused", "error").subject == "ingress-nginx"
    assert kubespray.check(nginx, operation="upgrade").is_quiet()


def test_workloads_are_judged_by_the_policy_that_the_run_brings(kubespray):
    running(kubespray, shop=None)
    item = {"namespace": "shop", "name": "web", "owners": [], "pods": 2, "pod": {"spec": {"hostPID": True}}}
    kubespray.objects["templates:/apis/apps/v1/deployments"] = [item]
    assert kubespray.check(operation="upgrade").is_quiet()
    finding = kubespray.check(POLICY, operation="upgrade").one("workload_refused", "error")
    assert finding.evidence[1] == "Deployment web: host namespaces"
    assert kubespray.check({**POLICY, "drain_nodes": False}, operation="upgrade").one("workload_refused", "warning")
    assert kubespray.check({**POLICY, EXEMPT: ["kube-system", "shop"]}, operation="upgrade").is_quiet()

    webhook = {"metadata": {"name": "mesh"}, "webhooks": [{"rules": [{"resources": ["pods"], "operations": ["*"]}]}]}
    kubespray.objects["/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"] = [webhook]
    assert "mesh" in kubespray.check(POLICY, operation="upgrade").one("workload_refused", "warning").evidence[-1]


def test_without_the_api_nothing_passes(kubespray):
    kubespray.static_pod()
    kubespray.operations["server_status"] = lambda host, server: {}
    assert set(kubespray.check(POLICY, operation="upgrade").unknown) == {"add_on_refused", "workload_refused"}
