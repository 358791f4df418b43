"""Which playbooks are rehearsed, with which configuration, and what happens where none can be."""

import json
import shutil

import pytest

from tests.lab.rehearsals import made_up_checkout, play, write_images

FAILS = "installer.task_fails"
CHECK_MODE = {"assert": {"that": "mode == 'fast'"}}
DEFAULTS, WRONG = {"mode": "fast"}, {"mode": "quick"}
ONLY = {"belay_checks": ["installer.*"]}
STARTED = {"debug": {"msg": "INSTALLER STARTED"}}


@pytest.mark.parametrize(
    ("operation", "name"),
    [("upgrade", "upgrade-cluster.yml"), ("scale", "scale.yml"), ("recover", "recover-control-plane.yml")],
)
def test_the_operation_chooses_the_playbook(judge, operation, name):
    run = judge([STARTED], DEFAULTS, WRONG, files={name: [play(CHECK_MODE)]}, belay_operation=operation)
    run.failed(f"Rehearsed {name}", "because of mode")


def test_on_one_command_line_the_installer_starts_only_if_it_would_pass(controller):
    write_images(controller)
    playbook = made_up_checkout(controller, [play(STARTED, CHECK_MODE)], DEFAULTS) / "cluster.yml"
    assert "INSTALLER STARTED" not in controller.preflight(playbook, **WRONG, **ONLY).failed("because of mode").text
    controller.preflight(playbook, **ONLY).succeeded("INSTALLER STARTED")


def test_a_wrapper_brings_its_variables_and_its_own_tasks(controller):
    write_images(controller)
    made_up_checkout(controller, [play(CHECK_MODE)], DEFAULTS)
    own = {"hosts": "all", "gather_facts": False, "tasks": [{"debug": {"msg": "{{ site_name }}"}}]}
    controller.write("site/all.yml", [{"import_playbook": "../kubespray/cluster.yml", "vars": WRONG}, own])
    run = controller.preflight(belay_playbook="site/all.yml", **ONLY).failed(
        "Rehearsed all.yml", "site_name is not set"
    )
    assert 'mode is "quick"' in run.text and len(run.findings(FAILS)) == 2
    controller.preflight(belay_playbook="site/none.yml", belay_kubespray_dir="kubespray").failed("belay_playbook is")


def test_the_guard_as_a_role_sees_the_facts_that_earlier_plays_have_set(controller):
    write_images(controller)
    made_up_checkout(controller, [play(STARTED, CHECK_MODE, {"debug": {"msg": "{{ chosen }}"}})], DEFAULTS)
    before = {"hosts": "all", "gather_facts": False, "tasks": [{"set_fact": {"chosen": "by a task"}}]}
    guard = {"hosts": "all", "gather_facts": False, "roles": ["belay.k8s.preflight"]}
    site = controller.write("site.yml", [before, guard, {"import_playbook": "kubespray/cluster.yml"}])
    assert controller.play(site, **ONLY).succeeded("INSTALLER STARTED", "Rehearsed site.yml").is_clean()
    assert len(controller.play(site, **WRONG, **ONLY).failed("because of mode").findings()) == 1


def test_kubespray_as_a_collection(controller):
    write_images(controller)
    checkout = made_up_checkout(controller, [], DEFAULTS, **{"playbooks/cluster.yml": [play(CHECK_MODE)]})
    (checkout / "cluster.yml").unlink()
    shutil.move(checkout, controller.folder / "installed/ansible_collections/kubernetes_sigs/kubespray")
    controller.environment["ANSIBLE_COLLECTIONS_PATH"] += f":{controller.folder / 'installed'}"
    controller.preflight(**WRONG, **ONLY).failed("because of mode")
    controller.preflight("kubernetes_sigs.kubespray.cluster", **WRONG, **ONLY).failed("because of mode")
    assert controller.preflight(belay_playbook="kubernetes_sigs.kubespray.cluster", **ONLY).is_clean()


def test_roles_modules_and_cached_facts_come_from_the_checkouts_configuration(judge, controller):
    cache = controller.folder / "facts"
    files = {
        "ansible.cfg": "[defaults]\nroles_path = site_roles\nlibrary = ./library\n"
        f"fact_caching = jsonfile\nfact_caching_connection = {cache}\n",
        "library/kube.py": "",
        "site_roles/extra/tasks/main.yml": [{"kube": {"server": "{{ hostvars['cp1'].ansible_default_ipv4.address }}"}}],
    }
    plays = [play(roles=["kubespray_defaults", "extra"], gather_facts=True)]
    assert judge(plays, files=files).is_clean()
    judge(plays, None, None, "--limit=w1", files=files).failed("ansible_default_ipv4")
    controller.write("facts/cp1", json.dumps({"ansible_default_ipv4": {"address": "192.0.2.1"}}))
    assert judge(plays, None, None, "--limit=w1", files=files).is_clean()
    assert [path.name for path in cache.iterdir()] == ["cp1"]


def test_the_version_of_ansible_is_an_error_only_on_the_same_command_line(judge, controller):
    tasks = [{"assert": {"that": "ansible_version.string is version('1.9', '<')"}, "run_once": True}, CHECK_MODE]
    assert [finding["severity"] for finding in judge(tasks, DEFAULTS).succeeded().findings()] == ["info"]
    judge(tasks, DEFAULTS, WRONG).failed("because of mode")
    assert judge(tasks, DEFAULTS, {}, controller.folder / "kubespray/cluster.yml").failed().ids("error") == {FAILS}


@pytest.mark.parametrize(
    ("task", "lacking"),
    [({"debug": {"msg": "{{ ip | no.such.filter }}"}}, "no.such"), ({"no.such.module": {}}, "no.such")],
)
def test_an_ansible_that_lacks_what_the_tasks_need_does_not_judge_them(judge, task, lacking):
    check = judge([task], belay_fail_on="warning").succeeded().check(FAILS)
    assert check["status"] == "not_applicable" and lacking in check["reason"]


@pytest.mark.parametrize(
    "plays",
    [
        [play({"command": "find hosts", "register": "found"}), play(STARTED, hosts="{{ hostvars.w1.found.stdout }}")],
        [play(roles=["no_such_role"])],
        [play({"meta": "refresh_inventory"})],
    ],
)
def test_a_walk_that_cannot_go_on_is_unknown_and_the_other_checks_run(judge, plays):
    run = judge(plays, None, {"node_taints": ["wrong"]}, belay_checks=["installer.*", "ordering.*"])
    assert run.check(FAILS)["status"] == "unknown" and run.ids() == {"ordering.invalid_placement"}


def test_without_a_checkout_nothing_applies(controller):
    write_images(controller)
    run = controller.preflight(belay_kubespray_version="2.31.0", belay_fail_on="warning", **ONLY).succeeded()
    assert {(check["status"], "belay_kubespray_dir" in check["reason"]) for check in run.report["checks"]} == {
        ("not_applicable", True)
    }
