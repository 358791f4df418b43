"""Edits with which real releases of Kubespray write a configuration that a program refuses."""

import pytest

from tests.lab.rehearsals import CONTROL_PLANE, ETCD, WORKER, kubespray_tools, write_images

NODES = {"cp1": [CONTROL_PLANE, ETCD, "k8s_cluster"], "w1": [WORKER, "k8s_cluster"]}
OIDC = {"kube_oidc_auth": True, "kube_oidc_client_id": "kubernetes", "kubernetes_audit": True}
# By variable: the check, a value that fails, and one that does not.
EDITS = {
    "audit_policy_custom_rules": ("control_plane", "- level: metadata", "- level: Metadata"),
    "kube_memory_reserved": ("kubelet", "512MB", "512Mi"),
    "kubelet_shutdown_grace_period": ("kubelet", "10s", "20s"),
    "kubelet_custom_flags": (
        "kubelet",
        ["--node-labels=node-role.kubernetes.io/worker="],
        ["--node-labels=node.kubernetes.io/worker="],
    ),
    "kubelet_cpu_manager_policy": ("checkpoint", "static", "none"),
    "kubelet_config_extra_args": ("kubelet", {"registryPullQps": 10}, {"registryPullQPS": 10}),
    "kube_oidc_url": ("control_plane", "http://login.example.test", "https://login.example.test"),
    "kube_oidc_ca_file": ("file_missing", "/etc/kubernetes/ssl/login.pem", "/etc/ssl/certs/login.pem"),
    "tls_min_version": ("control_plane", "TLS1.2", "VersionTLS12"),
    "kube_proxy_sync_period": ("kube_proxy", "30", "30s"),
    "etcd_quota_backend_bytes": ("etcd", "8G", "8589934592"),
    "containerd_debug_level": ("containerd", "verbose", "debug"),
    "supplementary_addresses_in_ssl_keys": ("kubeadm", ["https://api.example.test"], ["api.example.test"]),
    "dns_memory_limit": ("manifests", "300MB", "300Mi"),
    "auto_renew_certificates_systemd_calendar": ("systemd", "0 3 1 * *", "*-*-01 03:00:00"),
    "containerd_limit_open_file_num": ("systemd", "unlimited", "infinity"),
}


@pytest.fixture
def preflight(controller, whole_checkout):
    def run(tag, variables, hosts=NODES):
        checkout = whole_checkout(tag)
        controller.tools = kubespray_tools(checkout)
        controller.environment["PYTHONDONTWRITEBYTECODE"] = ""
        write_images(controller, hosts, "ubuntu-2204")
        controller.write("inventory/group_vars/all/site.yml", variables)
        return controller.preflight(belay_kubespray_dir=str(checkout), belay_checks=["config.*", "installer.*"])

    return run


@pytest.mark.parametrize("tag", ["v2.27.1", "v2.30.0", "v2.31.0"])
def test_each_edit_is_named_and_its_near_miss_is_quiet(preflight, controller, tag):
    controller.write("image/var/lib/kubelet/cpu_manager_state", '{"policyName": "none", "checksum": 1}')
    controller.write("image/etc/ssl/certs/login.pem", "")
    shared = {**OIDC, "kube_reserved": True, "auto_renew_certificates": True}
    wrong = {name: value for name, (_check, value, _right) in EDITS.items()}
    run = preflight(tag, {**shared, **wrong}).failed()
    named = {(name, finding["id"]) for finding in run.findings() for name in EDITS if name in finding["message"]}
    assert {(name, f"config.{check}") for name, (check, *_values) in EDITS.items()} <= named, run.output
    assert preflight(tag, {**shared, **{name: right for name, (*_others, right) in EDITS.items()}}).is_clean()


def test_a_host_that_is_named_by_its_address(preflight):
    hosts = {"198.18.0.1": NODES["cp1"], "w1": NODES["w1"]}
    (finding,) = preflight("v2.24.0", {"unrelated": 1}, hosts).failed().findings()
    assert finding["id"] == "config.kubeadm" and "certSANs" in finding["evidence"][-1]


def test_a_file_that_a_script_makes_and_the_volumes_of_an_add_on_are_no_findings(preflight):
    classes = {"fast": {"host_dir": "/mnt/fast", "mount_dir": "/mnt/fast"}}
    add_on = {"local_volume_provisioner_enabled": True, "local_volume_provisioner_storage_classes": classes}
    assert preflight("v2.26.0", {"kube_token_auth": True, **add_on}).is_clean()


def test_an_admission_plugin_whose_file_has_only_a_comment(preflight):
    plugin = {
        "kube_apiserver_enable_admission_plugins": ["PodSecurity"],
        "kube_apiserver_admission_control_config_file": True,
    }
    assert preflight("v2.28.0", plugin).failed("has no document").ids("error") == {"config.control_plane"}
    assert preflight("v2.28.0", {**plugin, "kube_pod_security_use_default": True}).is_clean()


def test_a_template_that_a_lookup_names_and_the_release_lacks(preflight):
    settings = ("compartment", "vcn", "load_balancer_subnet1", "load_balancer_subnet2")
    variables = {"cloud_provider": "external", "external_cloud_provider": "oci"}
    variables["external_oracle_auth_use_instance_principals"] = True
    variables.update({f"external_oracle_{name}": "example" for name in settings})
    run = preflight("v2.30.0", variables).failed("external-oci-cloud-config.j2", "could not be found")
    assert "installer.task_fails" in run.ids("error")


def test_a_cloud_provider_without_its_credentials(preflight):
    run = preflight("v2.30.0", {"cloud_provider": "external", "external_cloud_provider": "oci"}).failed()
    assert "installer.task_fails" in run.ids("error") and "external_oracle_auth_key" in run.text
