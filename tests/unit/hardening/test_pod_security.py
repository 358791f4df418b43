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
    cluster.api_server()
    cluster.objects["/api/v1/namespaces"] = {}
    for name, level in levels.items():
        cluster.put("/api/v1/namespaces", name.replace("_", "-"), {"labels": {ENFORCE: level} if level else {}})


def test_metallb_before_it_labelled_its_namespace(kubespray):
    variables = {**POLICY, "metallb_enabled": True}
    finding = kubespray.judge(release="2.21.0", **variables).one("add_on_refused", "error")
    assert pasted(finding.fix) == {EXEMPT: ["kube-system", "metallb-system"]}
    assert kubespray.judge(release="2.21.0", **{**variables, **pasted(finding.fix)}).is_quiet()
    assert kubespray.judge(release="2.21.0", **{**variables, "metallb_speaker_enabled": False}).is_quiet()
    assert kubespray.judge(release="2.22.0", **variables).is_quiet()


def test_one_fix_serves_all_add_ons(kubespray):
    variables = {**RESTRICTED, "calico_apiserver_enabled": True, "ingress_nginx_enabled": True}
    first, second = kubespray.judge(**variables).findings
    assert (first.subject, second.subject, first.fix) == ("calico-apiserver", "ingress-nginx", second.fix)
    assert kubespray.judge(**{**variables, **pasted(first.fix)}).is_quiet()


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
    assert kubespray.judge(**variables).is_quiet()


def test_an_own_list_of_exemptions_must_repeat_kube_system(kubespray):
    finding = kubespray.judge(**{**POLICY, EXEMPT: ["mine"], "vsphere_csi_enabled": True}).one(
        "add_on_refused", "error"
    )
    assert pasted(finding.fix) == {EXEMPT: ["mine", "kube-system"]}


def test_an_add_on_from_elsewhere_is_unknown(kubespray):
    assert kubespray.judge(**{**RESTRICTED, "argocd_enabled": True}).reasons["add_on_refused"].startswith("Argo CD")


def test_a_label_outranks_the_default(kubespray):
    nginx = {"ingress_nginx_enabled": True}
    running(kubespray, ingress_nginx="privileged")
    assert kubespray.judge("upgrade", **{**RESTRICTED, **nginx}).is_quiet()
    running(kubespray, ingress_nginx="baseline")
    assert f"ingress-nginx {ENFORCE}=privileged" in kubespray.judge(**nginx).one("add_on_refused", "error").fix
    assert kubespray.judge("scale", **nginx).is_quiet()


def test_a_default_that_running_servers_do_not_read_yet(kubespray):
    running(kubespray, default=None)
    variables = {**RESTRICTED, "calico_apiserver_enabled": True}
    assert "from the next upgrade" in kubespray.judge(**variables).one("add_on_refused", "warning").evidence[0]
    assert kubespray.judge("upgrade", **variables).one("add_on_refused", "error")
    kubespray.api_server("--admission-control-config-file=/etc/kubernetes/admission-controls.yaml")
    assert kubespray.judge(**variables).one("add_on_refused", "error")


def test_a_default_stays_in_force_when_cluster_yml_is_run_without_it(kubespray):
    running(kubespray, default=None)
    path, nginx = "/etc/kubernetes/admission-controls.yaml", {"ingress_nginx_enabled": True}
    own = {"defaults": {"enforce": "baseline"}, "exemptions": {"namespaces": ["kube-system"]}}
    kubespray.write("cp1", path, {"plugins": [{"name": "PodSecurity", "configuration": own}]})
    assert kubespray.judge(**nginx).is_quiet()
    kubespray.api_server(f"--admission-control-config-file={path}")
    assert kubespray.judge(**nginx).one("add_on_refused", "error").subject == "ingress-nginx"
    assert kubespray.judge("upgrade", **nginx).is_quiet()


def test_workloads_are_judged_by_the_policy_that_the_run_brings(kubespray):
    running(kubespray, shop=None)
    spec = {"template": {"spec": {"hostPID": True, "containers": []}}}
    kubespray.put("/apis/apps/v1/deployments", "web", {"namespace": "shop"}, spec=spec, status={"replicas": 2})
    assert kubespray.judge("upgrade").is_quiet()
    finding = kubespray.judge("upgrade", **POLICY).one("workload_refused", "error")
    assert finding.evidence[1] == "Deployment web: host namespaces"
    assert kubespray.judge("upgrade", **{**POLICY, "drain_nodes": False}).one("workload_refused", "warning")
    assert kubespray.judge("upgrade", **{**POLICY, EXEMPT: ["kube-system", "shop"]}).is_quiet()

    webhook = {"metadata": {"name": "mesh"}, "webhooks": [{"rules": [{"resources": ["pods"], "operations": ["*"]}]}]}
    kubespray.objects["/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"] = {"mesh": webhook}
    assert "mesh" in kubespray.judge("upgrade", **POLICY).one("workload_refused", "warning").evidence[-1]


def test_without_the_api_nothing_passes(kubespray):
    kubespray.api_server()
    kubespray.operations["server_status"] = lambda host, server: {}
    assert kubespray.judge("upgrade", **POLICY).unknown == {"add_on_refused", "workload_refused"}
