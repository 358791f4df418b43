"""Hosts whose Python is not there yet, or is too old for the controller's ansible-core."""

import shutil

import pytest

from tests.lab import binaries
from tests.lab.cluster import Lab
from tests.lab.controller import FEW_CHECKS, Controller
from tests.lab.encryption import KEY_A, config, provider

MISSING = "/opt/nothing/bin/python"
RELEASE = {"belay_kubespray_version": "2.30.0", "kube_encrypt_secret_data": True}
STARTED = "INSTALLER STARTED"


def new_host(controller, name, python=MISSING):
    root = controller.write(f"{name}/etc/hostname", f"{name}\n").parents[1]
    controller.write(f"{name}/etc/sysctl.d/10-own.conf", "vm.overcommit_memory = 1\n")
    return {"ansible_connection": "local", "ansible_python_interpreter": str(python), "belay_root": str(root)}


def first_install(controller, python=MISSING):
    groups = {"kube_control_plane": "cp1", "etcd": "e1", "kube_node": "w1"}
    children = {group: {"hosts": {name: new_host(controller, name, python)}} for group, name in groups.items()}
    controller.write(controller.inventory, {"all": {"children": children, "vars": RELEASE}})
    return controller.installer("cluster.yml")


def test_a_first_install_starts_on_hosts_without_python(controller):
    run = controller.preflight(first_install(controller))
    assert run.is_clean() and run.report["first_install"] and STARTED in run.output
    assert "no Python yet and no trace of a cluster: cp1" in run.text


@pytest.mark.parametrize(
    ("host", "trace"),
    [
        ("cp1", "/etc/kubernetes/manifests/kube-apiserver.yaml"),
        ("e1", "/var/lib/etcd/member"),
    ],
)
def test_a_host_without_python_that_has_had_a_cluster_stops_the_run(controller, host, trace):
    installer = first_install(controller)
    controller.write(host + trace, "")
    run = controller.preflight(installer).failed(f"no Python at {MISSING}", f"it has {trace}")
    assert STARTED not in run.output and "belay_lost_hosts" not in run.output


@pytest.fixture(scope="module")
def lab():
    with Lab(1, config(provider("aescbc", key=KEY_A))) as lab:
        yield lab


@pytest.mark.parametrize("playbook", ["scale.yml", pytest.param("cluster.yml", marks=pytest.mark.exhaustive)])
def test_new_hosts_without_python_are_judged_like_those_with_it(lab, controller, playbook):
    def verdict(python):
        members = {"cp1": lab.hosts[0].variables()}
        if playbook == "cluster.yml":
            members["cp2"] = new_host(controller, "cp2", python)
        children = {
            "kube_control_plane": {"hosts": members},
            "kube_node": {"hosts": {"w1": new_host(controller, "w1", python)}},
        }
        variables = {**RELEASE, "kube_encryption_algorithm": "aescbc"}
        controller.write(controller.inventory, {"all": {"children": children, "vars": variables}})
        controller.write(controller.credentials, KEY_A)
        report = controller.preflight(controller.installer(playbook)).succeeded().report
        return report["status"], report["checks"], report["findings"]

    assert verdict(MISSING) == verdict(binaries.host_python())


@pytest.mark.parametrize(
    ("core", "python", "way_out"),
    [
        ("newest", "3.8", "2.19"),
        pytest.param("2.18", "3.6", "2.16", marks=pytest.mark.exhaustive),
        pytest.param("newest", "2.7", "2.16", marks=pytest.mark.exhaustive),
    ],
)
def test_a_python_that_is_too_old_is_named_with_a_way_out_that_works(tmp_path, collections, core, python, way_out):
    controller = Controller(tmp_path, collections, binaries.ansible_core(core))
    installer = first_install(controller, binaries.python(python))
    controller.preflight(installer, **FEW_CHECKS).failed(
        f"its Python {python} ", "is too old for ansible-core", f"pip install 'ansible-core~={way_out}.0'"
    )
    controller.tools = binaries.virtualenv(f"advised-{way_out}", "3.11", [f"ansible-core~={way_out}.0"]) / "bin"
    shutil.rmtree(controller.folder / "home" / ".ansible")
    assert controller.preflight(installer, **FEW_CHECKS).is_clean()


def test_a_module_that_stands_alone_names_a_missing_python_too(controller):
    first_install(controller)
    task = {"belay.k8s.encryption_config_info": {}}
    play = controller.write("info.yml", [{"hosts": "cp1", "gather_facts": False, "tasks": [task]}])
    controller.play(play).failed(f"no Python at {MISSING}", "Set ansible_python_interpreter to one that it has")
