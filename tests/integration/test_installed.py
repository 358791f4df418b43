"""The collection as an operator gets it: in Kubespray's own virtualenv, away from this checkout."""

import json
import re
import subprocess

import pytest

from tests.lab import collection, kubespray
from tests.lab.controller import Controller
from tests.lab.rehearsals import CONTROL_PLANE, ETCD, WORKER, kubespray_tools, write_images

RELEASE = "v2.31.0"


def tarball(folder):
    return collection.build(folder)


def git_url(folder):
    return collection.commit_all(collection.copy_of_checkout(folder))


@pytest.mark.parametrize("source", [tarball, pytest.param(git_url, marks=pytest.mark.exhaustive)])
def test_it_plans_and_guards_a_real_checkout(source, kubespray_dir, tmp_path):
    checkout = kubespray.export(kubespray_dir, RELEASE, tmp_path / "kubespray", keep_links=True)
    tools, installed = kubespray_tools(checkout), tmp_path / "installed"
    packages = {path.name.partition("-")[0] for path in tools.parent.glob("lib/*/site-packages/*.dist-info")}
    assert set(re.findall(r"(?m)^(\w+)==", (checkout / "requirements.txt").read_text())) <= packages
    assert not packages & {"pytest", "jsonschema", "grpcio", "requests", "kubernetes"}

    # The operator stands in the checkout, so its ansible.cfg applies.
    operator = Controller(checkout, installed, tools)
    operator.inventory = checkout / "inventory/mine/hosts.yml"
    operator.environment.update(PYTHONDONTWRITEBYTECODE="", ANSIBLE_CACHE_PLUGIN="memory", GIT_ALLOW_PROTOCOL="file")
    operator.environment.pop("PYTHONPATH", None)
    install = [tools / "ansible-galaxy", "collection", "install", source(tmp_path / "source")]
    subprocess.run(install, env=operator.environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    write_images(operator, {"cp1": [CONTROL_PLANE, ETCD, WORKER]})

    planned = operator.play("belay.k8s.plan", kubelet_max_pods=150).succeeded("Preflight PASSED", "Rehearsed")
    changes = json.loads((operator.report_file.parent / "plan.json").read_bytes())["changes"]
    (kubelet,) = [change for change in changes if change["target"] == "/etc/kubernetes/kubelet-config.yaml"]
    assert "+maxPods: 150\n" in kubelet["diff"] and planned.report["release"] == RELEASE[1:]

    # Kubespray itself is never on the command line, since these hosts are this machine.
    arguments = {"belay_playbook": "cluster.yml", "kube_network_plugin": "calicco"}
    stopped = operator.preflight(operator.installer("next.yml"), **arguments).failed("kube_network_plugin")
    assert "installer.task_fails" in stopped.ids("error") and "INSTALLER STARTED" not in stopped.output
    assert f"in {installed}/ansible_collections/belay/k8s" in stopped.text
