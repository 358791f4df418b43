"""Around a migration on one control-plane host: webhooks, the credentials, the restore, the purge, and Kubespray."""

import shutil
import subprocess

import pytest

from tests.integration.migrating import (
    AESCBC,
    KUBESPRAY,
    MIGRATE,
    files,
    is_unfinished,
    kill_at,
    objects,
    readable_after_a_restart,
)
from tests.lab.cluster import Lab
from tests.lab.encryption import KEY_A, KEY_B, config, forms_of, provider
from tests.lab.kubespray import run_encryption_tasks
from tests.lab.traffic import SECRETS
from tests.lab.webhook import Webhook, alter, deny


@pytest.fixture
def lab(controller):
    with Lab(1, AESCBC) as lab:
        lab.api.create_secrets(10)
        controller.write_inventory(lab.hosts, **KUBESPRAY)
        yield lab


def vault(controller, *arguments):
    command = [
        controller.tools / "ansible-vault",
        *arguments,
        "--vault-password-file",
        controller.write("password", "open"),
    ]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout


def holding(key, *contents):
    return any(form.encode() in content for form in forms_of(key) for content in contents)


def test_the_snapshot_restores_as_the_guide_says(lab, controller):
    before, host = objects(lab.api), lab.hosts[0]
    run = controller.play(MIGRATE, belay_encryption_backup_dir="/srv/safe").succeeded()
    assert run.output.index("the API will be down 3 times") < run.output.index("Step 1:")
    (backup,) = host.path("/srv/safe").iterdir()
    assert f"cp1:/srv/safe/{backup.name}" in run.output.partition("still opens")[2]
    assert {path.stat().st_mode & 0o077 for path in [backup, *backup.iterdir()]} == {0}
    assert host.config_file.stat().st_mode & 0o777 == 0o640
    lab.api.ok("DELETE", "/api/v1/namespaces/default/secrets")
    last_seen = lab.api.ok("GET", SECRETS)["metadata"]["resourceVersion"]

    host.stop()
    lab.stop_etcd()
    shutil.rmtree(lab.folder / "etcd-data")
    peer = f"http://{lab.network}.2:2380"
    flags = [f"--initial-cluster=default={peer}", f"--initial-advertise-peer-urls={peer}", "--bump-revision=1000000"]
    flags += ["--mark-compacted", f"--data-dir={lab.folder / 'etcd-data'}"]
    subprocess.run([lab.etcd_bin / "etcdutl", "snapshot", "restore", backup / "etcd.db", *flags], check=True)
    lab.start_etcd()
    controller.play("belay.k8s.verify", belay_checks=["encryption.*"]).failed("encryption.unreadable")
    shutil.copyfile(backup / "encryption-config.yaml", host.config_file)
    assert readable_after_a_restart(lab, before) and lab.stored_prefixes() == {"aescbc:key": 10}
    # A kubelet that goes on watching from before the restore must be told to list again.
    _status, event = lab.api.request("GET", f"{SECRETS}?watch=true&timeoutSeconds=5&resourceVersion={last_seen}")
    assert event and event["object"]["code"] == 410
    assert "rewrite 10 secrets" in controller.play(MIGRATE, "--check", kube_encryption_algorithm="aescbc").text


@pytest.mark.exhaustive
def test_a_rotation_with_a_vaulted_key_and_a_purge(lab, controller):
    controller.write(controller.credentials, KEY_A + b"\n")
    vault(controller, "encrypt", controller.credentials)
    controller.write(
        "inventory/group_vars/all.yml", vault(controller, "encrypt_string", "--name", "belay_encryption_key", KEY_B)
    )
    old_value = lab.stored()["/registry/secrets/default/secret-0"]
    options = [
        "--vault-password-file",
        "password",
        "-vvv",
        "-e",
        "kube_encryption_algorithm=aescbc belay_encryption_rotate=leak",
    ]
    run = controller.play(MIGRATE, *options).succeeded()
    assert lab.stored_prefixes() == {"aescbc:key": 10} and run.text.count("Rewrite: 10 rewritten") == 2
    assert not holding(KEY_A, run.output.encode()) and not holding(KEY_B, run.output.encode())
    assert "Pin this in the inventory" in run.text and "kube_encryption_algorithm: aescbc" in run.text
    (backup,) = controller.credentials.parent.glob("*.before-*.creds")
    assert [vault(controller, "view", path).strip() for path in (backup, controller.credentials)] == [KEY_A, KEY_B]
    assert holding(KEY_A, *files(lab).values())

    restarts = len(lab.restarts())
    assert "changed=1" in controller.play(MIGRATE, *options, belay_encryption_purge=True).succeeded().output
    assert not holding(KEY_A, *files(lab).values()) and not backup.exists()
    assert old_value not in (lab.folder / "etcd-data/member/snap/db").read_bytes()
    assert "changed=0" in controller.play(MIGRATE, *options, belay_encryption_purge=True).succeeded().output
    assert len(lab.restarts()) == restarts


@pytest.mark.exhaustive
def test_webhooks_that_alter_or_refuse(lab, controller):
    before, untouched = objects(lab.api), files(lab)
    label = {"op": "add", "path": "/metadata/labels", "value": {"seen": "yes"}}
    with Webhook(lab, lambda request: alter(label) if request["name"] == "secret-3" else None, mutating=True):
        controller.play(MIGRATE).failed("default/secret-3 would be altered", "belay_encryption_allow_mutation")
    assert files(lab) == untouched

    with Webhook(lab, lambda request: deny("frozen by policy") if request["name"] == "secret-7" else None):
        controller.play(MIGRATE).failed("default/secret-7", "frozen by policy", "every old key is kept")
    assert lab.stored_prefixes() == {"aescbc:key": 1, "secretbox:key": 9} and is_unfinished(lab)
    assert readable_after_a_restart(lab, before)
    controller.play(MIGRATE).succeeded()
    assert lab.stored_prefixes() == {"secretbox:key": 10} and objects(lab.api) == before


@pytest.mark.exhaustive
def test_plaintext_left_is_rewritten_without_a_restart_and_without_etcds_gateway(controller):
    with Lab(1, config()) as lab:
        lab.api.create_secrets(5)
        lab.configure(config(provider("secretbox", key=KEY_A)))
        lab.start_etcd("--enable-grpc-gateway=false")
        lab.restart()
        controller.write_inventory(lab.hosts, **KUBESPRAY)
        assert controller.preflight().succeeded().ids() == {"encryption.plaintext_left"}
        assert controller.play(MIGRATE, "belay.k8s.preflight", belay_encryption_purge=True).is_clean()
        assert lab.stored_prefixes() == {"secretbox:key": 5} and len(lab.restarts()) == 2


def test_kubespray_stops_at_an_intermediate_file_and_keeps_the_final_one(kubespray_dir, lab, controller):
    before, file = objects(lab.api), lab.hosts[0].config_file
    kill_at(controller.start(MIGRATE), "Step 5:")
    intermediate = file.read_bytes()
    assert run_encryption_tasks(controller, kubespray_dir).status != 0 and file.read_bytes() == intermediate

    controller.play(MIGRATE).succeeded()
    final = file.read_bytes()
    run_encryption_tasks(controller, kubespray_dir).succeeded()
    assert file.read_bytes() == final and readable_after_a_restart(lab, before)

    file.unlink()  # As on a new member that is installed alone: the key comes from the credentials file.
    run_encryption_tasks(controller, kubespray_dir).succeeded()
    assert file.read_bytes() == final
