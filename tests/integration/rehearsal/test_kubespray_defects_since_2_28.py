"""Defects that Kubespray fixed after 2.28.0, and that a general check finds without an advisory."""

import json

import pytest

from tests.lab.rehearsals import CONTROL_PLANE, ETCD, WORKER, kubespray_tools, write_images

NODES = {"cp1": [CONTROL_PLANE, ETCD, "k8s_cluster"], "w1": [WORKER, "k8s_cluster"]}
FAILS = "installer.task_fails"
CILIUM = {"kube_network_plugin": "cilium", "kube_owner": "root"}
# By release and operation, each defect with its variables, the check that finds it, and a word of its finding.
DEFECTS = {
    ("2.28.0", "cluster"): [
        ({"argocd_enabled": True}, FAILS, "argocd"),
        ({"kube_apiserver_tracing": True}, "config.control_plane", "apiserver-tracing.yaml"),
        (
            {"ingress_nginx_enabled": True, "ingress_nginx_configmap_tcp_services": {"9000": "default/web:8080"}},
            "config.manifests",
            "containerPort",
        ),
    ],
    ("2.29.1", "cluster"): [
        ({"metallb_enabled": True, "kube_proxy_strict_arp": True}, FAILS, "metallb_namespace"),
        ({**CILIUM, "cilium_bgp_advertisements": [{"name": "pods", "spec": {}}]}, FAILS, "cilium_bgp_advertisements"),
    ],
    ("2.30.0", "cluster"): [
        ({"loadbalancer_apiserver_localhost": False}, FAILS, "loadbalancer_apiserver_localhost"),
        (
            {"kube_proxy_remove": True, "kube_proxy_strict_arp": False, "metallb_enabled": True},
            FAILS,
            "MetalLB require",
        ),
        (
            {"kube_apiserver_use_authorization_config_file": True, "ssl_ca_dirs": []},
            "config.file_missing",
            "authorization-config",
        ),
    ],
    ("2.30.0", "upgrade"): [
        ({**CILIUM, "etcd_deployment_type": "kubeadm"}, FAILS, "cilium_identity_allocation_mode"),
    ],
    ("2.31.0", "cluster"): [({"kubelet_static_pod_path": "/etc/kubernetes/manifests"}, FAILS, "Removed variables")],
}


@pytest.mark.parametrize(("release", "operation"), DEFECTS)
def test_each_is_found(controller, whole_checkout, release, operation):
    checkout, defects = whole_checkout(f"v{release}"), DEFECTS[release, operation]
    controller.tools = kubespray_tools(checkout)
    controller.environment["PYTHONDONTWRITEBYTECODE"] = ""
    write_images(controller, NODES, "ubuntu-2204")
    variables = {name: value for own, _check, _word in defects for name, value in own.items()}
    controller.write("inventory/group_vars/all/site.yml", variables)
    run = controller.preflight(
        belay_kubespray_dir=str(checkout), belay_operation=operation, belay_checks=["config.*", "installer.*"]
    )
    assert [word for _own, check, word in defects if word not in json.dumps(run.findings(check))] == [], run.output


def test_a_pinned_version_whose_checksum_was_dropped(controller, whole_checkout):
    checkout = whole_checkout("v2.30.0")
    controller.tools = kubespray_tools(checkout)
    controller.environment["PYTHONDONTWRITEBYTECODE"] = ""
    write_images(controller, NODES, "ubuntu-2204")
    controller.write("inventory/group_vars/all/site.yml", {"containerd_version": "1.6.38"})
    run = controller.preflight(belay_kubespray_dir=str(checkout), belay_operation="cluster", belay_checks=[FAILS])
    assert "1.6.38" in json.dumps(run.findings(FAILS)), run.output
