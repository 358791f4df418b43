"""What programs get from Ansible's machine-readable callbacks, and what people get from the others."""

import json
import os
import subprocess

import pytest

from tests.lab import binaries
from tests.lab.cluster import Lab
from tests.lab.controller import FEW_CHECKS, Controller
from tests.lab.cores import EACH_CORE
from tests.lab.encryption import KEY_A, KEY_B, config, forms_of, provider

# A key's name comes from the cluster, and the report quotes it.
TEMPLATE = "{{ 6000 + 174 }}"
PINNED = {"kube_encryption_algorithm": "aescbc"}
JSON = "ansible.posix.json"


@pytest.fixture(scope="module")
def lab():
    with Lab(1, config(provider("aescbc", **{TEMPLATE: KEY_A}))) as lab:
        lab.api.create_secrets(3)
        yield lab


def operator(lab, folder, collections, core=binaries.DEFAULT_CORE):
    controller = Controller(folder, f"{collections}:{binaries.ansible_posix()}", binaries.ansible_core(core))
    controller.write_inventory(
        lab.hosts,
        kube_encrypt_secret_data=True,
        belay_kubespray_version="2.30.0",
        belay_report_dir=str(controller.report_file.parent),
        **FEW_CHECKS,
    )
    controller.write(controller.credentials, KEY_A)
    return controller


def play(controller, callback, *arguments, **extra):
    """Unlike Controller.play, keep standard output and standard error apart."""
    return subprocess.run(
        [controller.tools / "ansible-playbook", "-i", controller.inventory, "-e", json.dumps(extra), *arguments],
        cwd=controller.folder,
        env={**controller.environment, "ANSIBLE_STDOUT_CALLBACK": callback},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


def results(document):
    return [next(iter(task["hosts"].values())) for one in document["plays"] for task in one["tasks"]]


@pytest.mark.parametrize("core", EACH_CORE)
def test_the_json_parses_and_holds_the_report_on_failure_and_on_pass(lab, tmp_path, collections, core):
    controller = operator(lab, tmp_path, collections, core)
    done = play(controller, JSON, "belay.k8s.preflight")
    (result,) = results(json.loads(done.stdout))
    assert done.returncode and result["failed"]
    assert result["report"] == json.loads(controller.report_file.read_bytes())
    assert TEMPLATE in str(result["report"]["findings"]) and "ERROR encryption.provider_change" in done.stderr
    assert [form for form in forms_of(KEY_A) if form in done.stdout + done.stderr] == []

    done = play(controller, JSON, "belay.k8s.verify", **PINNED)
    (result,) = results(json.loads(done.stdout))
    assert not done.returncode and result["report"] == json.loads(controller.report_file.read_bytes())


def test_no_action_writes_between_the_lines_of_jsonl(lab, tmp_path, collections):
    controller = operator(lab, tmp_path, collections)
    roles = ["encryption_migrate", "trust_repair", "serving_certs", "webhook_window"]
    tasks = [
        *({"ansible.builtin.import_role": {"name": f"belay.k8s.{role}", "rolespec_validate": False}} for role in roles),
        {"belay.k8s.storage_rewrite": {}, "check_mode": False},
        {"belay.k8s.csr_approver_wait": {"timeout": 8}, "check_mode": False},
        {"belay.k8s.webhook_check": {}},
    ]
    book = controller.write("all.yml", [{"hosts": "cp1", "gather_facts": False, "ignore_errors": True, "tasks": tasks}])
    done = play(controller, "ansible.posix.jsonl", book, "--check", belay_webhook_window="open")
    events = [json.loads(line) for line in done.stdout.splitlines()]
    by_action = {
        result["action"].rpartition(".")[2]: result
        for event in events
        if event["_event"].startswith("v2_runner_on_")
        for result in event["hosts"].values()
    }
    assert len(by_action) == len(tasks)
    assert any("Plan" in line for line in by_action["encryption_migration"]["output"])
    for action in ("encryption_migration", "serving_certs", "storage_rewrite", "csr_approver_wait"):
        assert all(line in done.stderr for line in by_action[action]["output"]), action


def test_a_migration_that_stops_leaves_its_cause_in_the_result(lab, tmp_path, collections):
    done = play(operator(lab, tmp_path, collections), JSON, "belay.k8s.migrate_encryption", belay_lost_hosts=["cp1"])
    (result,) = results(json.loads(done.stdout))
    assert result["failed"] and "`output`" in result["msg"] and "Stopped: " in " ".join(result["output"])


@pytest.mark.parametrize("callback", ["default", pytest.param("minimal", marks=pytest.mark.exhaustive)])
def test_people_get_the_text_and_no_second_copy_as_json(lab, tmp_path, collections, callback):
    done = play(operator(lab, tmp_path, collections), callback, "belay.k8s.preflight")
    assert "ERROR encryption.provider_change" in done.stdout and "The report is above." in done.stdout
    assert '"findings"' not in done.stdout and "ERROR encryption" not in done.stderr


@pytest.mark.parametrize("core", EACH_CORE)
def test_text_from_the_cluster_stays_text_in_a_result(lab, tmp_path, collections, core):
    controller = operator(lab, tmp_path, collections, core)
    keep = {"ansible.builtin.set_fact": {"kept": "{{ [guard.report.findings, ansible_failed_result.report] }}"}}
    show = {"ansible.builtin.debug": {"msg": "{{ kept }} {{ guard.report.findings[0].evidence | join(' ') }}"}}
    block = {"block": [{"belay.k8s.guard": {"stage": "preflight"}, "register": "guard"}], "rescue": [keep, show]}
    book = controller.write("own.yml", [{"hosts": "cp1", "gather_facts": False, "tasks": [block]}])
    done = play(controller, "default", book)
    shown = done.stdout.rpartition("TASK [ansible.builtin.debug]")[2]
    assert not done.returncode and shown.count(TEMPLATE) >= 3 and "6174" not in shown, done.stdout


@pytest.mark.exhaustive
def test_ansible_runner_gets_the_report_in_its_event(lab, tmp_path, collections):
    controller = operator(lab, tmp_path, collections)
    tools = binaries.virtualenv("runner", "3.11", ["ansible-core~=2.18.0", "ansible-runner"]) / "bin"
    environment = {**controller.environment, "PATH": f"{tools}:{controller.environment['PATH']}"}
    command = [tools / "ansible-runner", "run", tmp_path, "-p", "belay.k8s.preflight", "--json"]
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    events = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    (failed,) = [event for event in events if event["event"] == "runner_on_failed"]
    assert failed["event_data"]["res"]["report"] == json.loads(controller.report_file.read_bytes())
    assert any("ERROR encryption.provider_change" in event["stdout"] for event in events if event != failed)


def test_a_key_that_was_pasted_as_a_name_is_not_in_the_result(lab, tmp_path, collections):
    (host,) = lab.hosts
    before, times = host.config_file.read_text(), host.config_file.stat()
    host.write(host.config_file, config(provider("aescbc", **{KEY_B.decode(): KEY_B})))
    try:
        done = play(operator(lab, tmp_path, collections), JSON, "belay.k8s.preflight")
    finally:
        host.write(host.config_file, before)
        os.utime(host.config_file, ns=(times.st_atime_ns, times.st_mtime_ns))
    (result,) = results(json.loads(done.stdout))
    assert "[a key]" in str(result["report"]["findings"]) and KEY_B.decode() not in done.stdout + done.stderr
