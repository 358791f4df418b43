"""The preflight and taint_order_check before there is any cluster."""

import pytest

from tests.lab import binaries
from tests.lab.serving import pasted

CHECKS = ["ordering.*", "csr.*"]
PYTHON = {"ansible_python_interpreter": binaries.host_python()}
ROTATES = {"kubelet_rotate_server_certificates": True}
IN_DNS = {"dns_etchosts": "192.0.2.11 cp1\n192.0.2.21 w1"}
VSPHERE = {**ROTATES, **IN_DNS, "cloud_provider": "external", "external_cloud_provider": "vsphere"}


@pytest.fixture
def install(controller):
    def preflight(release, variables, *arguments):
        def host(name, ip):
            root = controller.write(f"{name}/etc/hosts", f"{ip} {name}\n").parents[1]
            return {"hosts": {name: {"ansible_connection": "local", "belay_root": str(root), "ip": ip}}}

        groups = {"kube_control_plane": host("cp1", "192.0.2.11"), "kube_node": host("w1", "192.0.2.21")}
        controller.write(controller.inventory, {"all": {"children": groups, "vars": {**PYTHON, **variables}}})
        installer = controller.installer("cluster.yml")
        return controller.preflight(installer, *arguments, belay_checks=CHECKS, belay_kubespray_version=release)

    return preflight


def test_the_approver_before_the_cloud_controller(install, controller):
    run = install("2.24.0", VSPHERE).failed("is installed only later")
    assert "INSTALLER STARTED" not in run.text
    (finding,) = run.findings()
    _run, result = controller.task({"belay.k8s.taint_order_check": {}}, belay_kubespray_version="2.24.0")
    assert (result["failed"], result["chain"], result["fix"]) == (True, finding["evidence"], finding["fix"])

    assert install("2.24.0", {**VSPHERE, **pasted(finding["fix"])}).is_clean()
    assert install("2.24.0", VSPHERE, "--skip-tags", "kubelet-csr-approver").is_clean()
    assert install("2.28.0", VSPHERE).is_clean()


def test_no_pod_network_and_short_names(install, controller):
    run = install("2.24.0", {**ROTATES, "kube_network_plugin": "cni"}).failed("kube_network_plugin is cni")
    assert (run.ids("error"), run.ids("warning")) == ({"ordering.deadlock"}, {"csr.name_unresolved"})
    (finding,) = run.findings("csr.")
    assert finding["subject"] == "cp1, w1"
    controller.write("cp1/etc/cni/net.d/10-own.conflist", "{}")
    assert install("2.24.0", {**ROTATES, "kube_network_plugin": "cni", **pasted(finding["fix"])}).is_clean()


def test_a_release_with_no_approver_and_a_mistyped_taint(install):
    run = install("2.21.0", {**ROTATES, "node_taints": ["a=b:NoShedule"]}).failed("it comes with 2.22.0")
    assert (run.ids("error"), run.ids("warning")) == ({"ordering.invalid_placement"}, {"csr.no_approver"})


def test_hosts_that_do_not_exist_yet(install):
    install("2.24.0", {**VSPHERE, "ansible_python_interpreter": "/bin/false"}).failed("judged as a first install")


def test_without_a_release_nothing_passes_and_nothing_blocks(install):
    run = install(None, VSPHERE).succeeded()
    assert run.check("ordering.deadlock")["status"] == run.check("csr.would_deny")["status"] == "unknown"


def test_the_defaults_of_a_checkout(install, checkout):
    variables = {**VSPHERE, "belay_kubespray_dir": str(checkout("2.31.0")), "kube_network_plugin": "none"}
    assert install(None, variables).failed("kube_network_plugin is none").report["status"] == "failed"
    assert install(None, {**variables, "kube_network_plugin": "calico"}).is_clean()
