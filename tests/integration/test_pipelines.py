"""The examples for CI and for AWX, on a real API server. Kubespray is a stand-in that is only rehearsed."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import yaml

from tests.lab import binaries, collection, stand_in
from tests.lab.cluster import Lab
from tests.lab.cores import EACH_CORE
from tests.lab.encryption import KEY_A, config, forms_of, provider

EXAMPLES = collection.CHECKOUT / "examples"
JOBS = yaml.safe_load((EXAMPLES / "ci/gitlab-ci.yml").read_bytes())
# A key's name comes from the cluster, and the report quotes it.
TEMPLATE = "{{ 6000 + 174 }}"
CHANGE = "encryption.provider_change"
SITE = {
    "kube_encrypt_secret_data": True,
    "kube_encryption_algorithm": "aescbc",
    "belay_checks": ["encryption.provider_change", "installer.*"],
    "belay_probe": False,
}


@pytest.fixture(scope="module")
def lab():
    with Lab(1, config(provider("aescbc", **{TEMPLATE: KEY_A}))) as lab:
        lab.api.create_secrets(3)
        stand_in.register_nodes(lab)
        yield lab


@pytest.fixture
def site(lab, controller):
    shutil.copytree(EXAMPLES / "ci", controller.folder / "ci")
    controller.inventory = controller.write("inventory/hosts.ini", "[kube_control_plane]\ncp1\n[kube_node]\ncp1\n")
    controller.write("inventory/host_vars/cp1.yml", lab.hosts[0].variables())
    controller.write(controller.credentials, KEY_A)
    edit(controller)
    stand_in.write_checkout(controller, lab.version)
    stand_in.write_kubelet_config(lab.hosts)
    controller.environment["PATH"] = f"{controller.tools}:{controller.environment['PATH']}"
    return controller


def edit(site, **variables):
    site.write("inventory/group_vars/all.yml", {**SITE, **variables})


def run(site, *argv, **environment):
    return subprocess.run(
        argv,
        cwd=site.folder,
        env={**site.environment, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def job(site, name):
    """Run a job's line as it stands in the example. The lab's files need no root."""
    (line,) = JOBS[name]["script"]
    return run(site, "sh", "-c", f"{line} -e ansible_become=false")


def failures(site):
    suite = ElementTree.parse(site.folder / JOBS[".report"]["artifacts"]["reports"]["junit"])
    return [case.get("name") for case in suite.iter("testcase") if case.find("failure") is not None]


def test_a_quiet_night_and_then_two_merge_requests(site):
    done = job(site, "nightly-drift")
    assert done.returncode == 0 and "Plan: no changes" in done.stdout, done.stdout
    assert list((site.folder / JOBS["merge-request"]["cache"]["paths"][0]).iterdir())

    # From here on, no module could start on the host.
    variables = yaml.safe_load((site.folder / "inventory/host_vars/cp1.yml").read_bytes())
    site.write("inventory/host_vars/cp1.yml", {**variables, "ansible_python_interpreter": "/no/python"})
    edit(site, kubelet_max_pods=150)
    done = job(site, "merge-request")
    assert done.returncode == 0 and failures(site) == [], done.stdout
    assert "\n-maxPods: 110\n+maxPods: 150\n" in (site.folder / "report/plan.md").read_text()

    edit(site, kube_encryption_algorithm="secretbox")
    done = job(site, "merge-request")
    assert done.returncode and failures(site) == [CHANGE], done.stdout
    assert f"ERROR {CHANGE} on cp1" in (site.folder / "report/plan.md").read_text()


def test_all_that_ansible_prints_for_a_healthy_cluster_fits_a_screen(controller):
    with Lab(1) as lab:
        controller.write_inventory(lab.hosts, belay_kubespray_version="2.30.0", kube_version=lab.version)
        healthy = controller.preflight()
    # Whether there are lines of progress depends on the machine.
    lines = [line for line in healthy.output.splitlines() if not line.startswith("  After ")]
    assert healthy.is_clean() and len(lines) <= 24, healthy.output


def test_an_edit_on_a_host_fails_the_night_which_still_saves_its_snapshot(site, lab):
    path = lab.hosts[0].path(stand_in.KUBELET_CONFIG)
    path.write_text(path.read_text().replace("110", "250"))
    done = job(site, "nightly-drift")
    assert done.returncode and "Stopped by belay_plan_fail_on_changes" in done.stdout, done.stdout
    assert "-maxPods: 250" in done.stdout and (site.folder / "snapshot/cluster.json").exists()


def test_ansible_runner_keeps_the_files_and_the_stats_of_a_job_that_fails_and_the_next_job_takes_them(site):
    runner = (collection.TOOLS / "ansible-runner", "run", ".", "--inventory", site.inventory, "-p", "awx-plan.yml")
    site.write("project/awx-plan.yml", (EXAMPLES / "awx-plan.yml").read_text())

    def launch(name, **extra):
        site.write("env/extravars", {"belay_kubespray_dir": str(site.folder / "kubespray"), **extra})
        done, artifacts = run(site, *runner, "--ident", name), site.folder / "artifacts" / name
        events = [json.loads(path.read_bytes()) for path in artifacts.glob("job_events/*.json")]
        (stats,) = [event["event_data"]["artifact_data"] for event in events if event["event"] == "playbook_on_stats"]
        files = {key: json.loads((artifacts / f"{key}.json").read_bytes()) for key in ("preflight", "plan")}
        assert stats == {"belay": files}, done.stdout
        everything = "".join(path.read_text() for path in artifacts.rglob("*") if path.is_file())
        assert [form for form in forms_of(KEY_A) if form in everything] == []
        assert (artifacts / "plan.md").exists() and (artifacts / "report.xml").exists()
        return (artifacts / "status").read_text(), stats

    status, stats = launch("stopped", kube_encryption_algorithm="secretbox")
    assert status == "failed" and TEMPLATE in str(stats["belay"]["preflight"]["findings"])
    # A workflow gives the next job these stats as its extra vars.
    status, stats = launch("passed", kubelet_max_pods=150, **stats)
    assert status == "successful" and stats["belay"]["plan"]["totals"]["file"] == 1


@pytest.mark.parametrize("core", EACH_CORE)
def test_publishing_under_always_lets_no_installer_start(site, core):
    site.tools = binaries.ansible_core(core)
    site.write(site.inventory, "[kube_control_plane]\ncp1\n[kube_node]\nw1 ansible_connection=local\nw2\n")
    guarded = {
        "block": [{"import_role": {"name": "belay.k8s.preflight"}}],
        "always": [{"import_role": {"name": "belay.k8s.publish"}}],
    }
    plays = [{"hosts": "all", "gather_facts": False, "tasks": [guarded]}, {"import_playbook": site.installer()}]
    settings = {"belay_kubespray_version": "2.30.0", "belay_checks": [CHANGE], "belay_lost_hosts": ["w1", "w2"]}
    stopped = site.play(
        site.write("site.yml", plays),
        environment={"ANSIBLE_SHOW_CUSTOM_STATS": "true"},
        kube_encryption_algorithm="secretbox",
        **settings,
    ).failed()
    stats = stopped.output.partition("CUSTOM STATS")[2]
    assert "INSTALLER STARTED" not in stopped.output and TEMPLATE in stats and "6174" not in stats


def test_findings_are_waived_by_one_command_and_a_new_one_still_stops_the_run(site):
    edit(site, kubelt_max_pods=150, belay_fail_on="warning", belay_kubespray_dir="kubespray")
    # With a folder as the inventory, Ansible must not take the waivers for a part of it.
    site.inventory = site.inventory.rename(site.inventory.with_name("hosts")).parent
    shutil.rmtree(site.credentials.parent)
    waived = site.play("belay.k8s.waive", belay_waive_reason="CHG-7").succeeded("Waived 1 finding", "changed=1")
    assert (site.inventory / ".belay-waivers.hosts.yml").exists() and waived.report["status"] == "passed"
    run = site.preflight(kube_encryption_algoritm="aescbc").failed("WAIVED WARNING", "CHG-7")
    assert {one["subject"]: one["waived"] for one in run.findings()} == {
        "kube_encryption_algoritm": False,
        "kubelt_max_pods": True,
    }
    assert "Unable to parse" not in run.text
