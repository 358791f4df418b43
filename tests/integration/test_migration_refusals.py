"""What stops a migration before its first change."""

import pytest

from tests.integration.migrating import AESCBC, KUBESPRAY, MIGRATE, files
from tests.lab.cluster import Lab
from tests.lab.encryption import KEY_A, KEY_B, config, provider

KMS = {"kms": {"apiVersion": "v2", "name": "vault", "endpoint": "unix:///run/kms.sock"}}
KUBEADM = {"belay_installer": "kubeadm"}


@pytest.fixture(scope="module")
def shared_lab():
    with Lab(2, AESCBC) as lab:
        lab.api.create_secrets(25, size=50_000)
        yield lab


@pytest.fixture
def lab(shared_lab, controller):
    """Whatever happens, no file may have changed and no server restarted."""
    controller.write_inventory(shared_lab.hosts, **KUBESPRAY)
    before = files(shared_lab)
    yield shared_lab
    assert files(shared_lab) == before and len(shared_lab.restarts()) == 2
    assert not controller.credentials.parent.exists()


def test_check_mode_prints_the_steps_the_restarts_and_the_counts(lab, controller):
    run = controller.play(MIGRATE, "--check").succeeded()
    assert "15 steps, with 6 restarts" in run.text and "9. rewrite 25 secrets" in run.text and "changed=1" in run.text


@pytest.mark.parametrize(
    ("extra", "complaint"),
    [
        ({"kube_encrypt_secret_data": False}, "would store secrets as plaintext"),
        ({"kube_encryption_resources": ["secret"]}, "belay_encryption_allow_decrypt"),
        ({"kube_encrypt_secret_data": "false"}, "which Kubespray takes as true"),
        ({"belay_encryption_provider": "aesgcm"}, "Kubespray's next run would undo"),
        (
            {"kube_encrypt_token": KEY_A.decode(), "belay_encryption_key": KEY_B.decode()},
            "would write it over the migration's key",
        ),
        ({"belay_encryption_key": KEY_A.decode(), "belay_encryption_rotate": "q1"}, "the given key is the one in use"),
        ({"belay_encryption_key": "short"}, "holds 5 bytes"),
        ({**KUBEADM, "belay_encryption_provider": "kms"}, "Name it and its plugin"),
        ({**KUBEADM, "belay_encryption_resources": ["secrets", "*."]}, "overlaps"),
        ({"belay_encryption_backup_dir": "/etc/kubernetes/manifests"}, "outside /etc/kubernetes/manifests"),
        ({"belay_kubectl": "/bin/false"}, "cannot be asked whether it is ready"),
    ],
)
def test_a_wish_that_is_unsafe_or_unclear(lab, controller, extra, complaint):
    controller.play(MIGRATE, **extra).failed(complaint, "Nothing was changed")


def test_a_server_that_would_be_left_out(lab, controller):
    controller.play(MIGRATE, "--limit", "cp1").failed("--limit leaves out cp2")
    controller.write_inventory(lab.hosts[:1], **KUBESPRAY)
    controller.play(MIGRATE).failed("a live API server at 192.0.2.12")
    controller.write_inventory(
        lab.hosts, others={"cp3": {"ansible_host": f"{lab.network}.99", "ansible_port": 1}}, **KUBESPRAY
    )
    controller.play(MIGRATE).failed("cp3: it cannot be reached")


@pytest.mark.exhaustive
def test_a_stopped_server_that_only_its_mirror_pod_tells_of(lab, controller):
    pods = "/api/v1/namespaces/kube-system/pods"
    metadata = {
        "name": "kube-apiserver-old",
        "labels": {"component": "kube-apiserver"},
        "annotations": {"kubernetes.io/config.mirror": "x"},
    }
    lab.api.ok(
        "POST", pods, {"metadata": metadata, "spec": {"nodeName": "old", "containers": [{"name": "a", "image": "a"}]}}
    )
    controller.play(MIGRATE).failed("pod on the node old")
    controller.play(MIGRATE, "--check", belay_lost_hosts="old").succeeded()
    lab.api.ok("DELETE", f"{pods}/kube-apiserver-old?gracePeriodSeconds=0")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (config(provider("aescbc", key=KEY_A), KMS), "has no mount for /run/kms.sock"),
        (config(provider("aescbc", key=KEY_B)), "Restart no API server"),
    ],
)
def test_files_that_it_cannot_work_with(lab, controller, text, complaint):
    lab.configure(text)
    run, untouched = controller.play(MIGRATE), lab.hosts[0].config_file.read_text() == text
    lab.configure(AESCBC)
    assert run.failed(complaint, "Nothing was changed") and untouched


@pytest.fixture
def etcd_restored(lab):
    yield
    lab.start_etcd()
    lab.etcdctl("alarm", "disarm")
    for host in lab.hosts:
        host.wait_until_ready()


@pytest.mark.exhaustive
def test_an_etcd_that_is_full_alarmed_or_down(lab, etcd_restored, controller):
    lab.start_etcd("--quota-backend-bytes=3000000")
    controller.play(MIGRATE).failed("too little room for the rewrite")
    lab.start_etcd("--quota-backend-bytes=100000")
    lab.api.request("POST", "/api/v1/namespaces", {"metadata": {"name": "too-much"}})
    controller.play(MIGRATE).failed("NOSPACE")
    lab.stop_etcd()
    controller.play(MIGRATE).failed("etcd cannot be read")
