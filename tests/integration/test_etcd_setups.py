"""Unusual etcd setups are read, and a count of the wrong data is no proof."""

import contextlib

import pytest

from tests.integration.migrating import AESCBC, KUBESPRAY, MIGRATE
from tests.lab.cluster import Lab
from tests.lab.encryption import KEY_B, config, provider

ENCRYPTION = {"belay_checks": ["encryption.*"], "kube_encryption_algorithm": "aescbc"}


@contextlib.contextmanager
def started():
    with Lab(1, AESCBC, flags={"etcd-prefix": "//registry/"}) as lab:
        lab.api.create_secrets(5)
        yield lab


@pytest.fixture(scope="module")
def shared_lab():
    with started() as lab:
        yield lab


@pytest.fixture
def own_lab(controller):
    with started() as lab:
        controller.write_inventory(lab.hosts, **KUBESPRAY)
        yield lab


@pytest.fixture
def lab(shared_lab, controller):
    manifest = shared_lab.hosts[0].manifest.read_bytes()
    controller.write_inventory(shared_lab.hosts, **KUBESPRAY)
    yield shared_lab
    shared_lab.hosts[0].manifest.write_bytes(manifest)
    shared_lab.configure(AESCBC)
    shared_lab.etcdctl("del", "--prefix", "/other/")


def test_the_prefix_is_read_as_the_server_reads_it(lab, controller):
    assert controller.preflight(**ENCRYPTION).is_clean()
    lab.configure(config(provider("aescbc", key=KEY_B)))
    assert "encryption.unreadable" in controller.preflight(**ENCRYPTION).failed("5 secrets").ids()


def test_a_name_that_serves_another_resources_objects_is_no_disagreement(lab, controller):
    event = {"metadata": {"name": "seen"}, "involvedObject": {"namespace": "default"}}
    lab.api.ok("POST", "/api/v1/namespaces/default/events", event)
    lab.configure(AESCBC.replace("secrets", "secrets\n  - events.events.k8s.io"))
    run = controller.preflight(**ENCRYPTION, belay_fail_on="never")
    assert run.check("encryption.unreadable")["status"] == "passed", run.output


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ([], "there is no cluster in etcd"),
        (["namespaces/default", "namespaces/kube-system"], "the API server lists other namespaces"),
    ],
    ids=["nothing", "another cluster"],
)
def test_a_count_of_other_data_than_the_server_has_is_no_proof(lab, controller, keys, complaint):
    for key in keys:
        lab.etcdctl("put", f"/other/{key}", "k8s")
    lab.hosts[0].set_flags({"etcd-prefix": "/other"})
    unreadable = controller.preflight(**ENCRYPTION).check("encryption.unreadable")
    assert unreadable["status"] == "unknown" and complaint in unreadable["reason"]
    controller.play(MIGRATE, "--check").failed(complaint, "every key is kept")
    assert complaint in controller.task({"belay.k8s.encryption_config_info": {"count_stored": True}})[1]["msg"]


def test_no_quota_is_not_a_full_etcd(own_lab, controller):
    own_lab.start_etcd("--quota-backend-bytes=-1")
    own_lab.hosts[0].wait_until_ready()
    run = controller.preflight(belay_checks=["upgrade.etcd_health"], belay_operation="upgrade")
    assert run.check("upgrade.etcd_health")["status"] == "passed"
    controller.play(MIGRATE, "--check").succeeded("rewrite 5 secrets")
    assert controller.task({"belay.k8s.storage_rewrite": {}})[1]["unchanged"] == 5


def test_a_client_port_without_http_is_read_and_its_quota_found(lab, controller):
    apart = f"--listen-client-http-urls=https://{lab.network}.2:2382"
    lab.start_etcd(apart)
    lab.hosts[0].wait_until_ready()
    controller.play(MIGRATE, "--check").succeeded("rewrite 5 secrets")
    lab.start_etcd(apart, f"--quota-backend-bytes={int(lab.etcd_status()['dbSize'] * 1.04)}")
    try:
        controller.play(MIGRATE, "--check").failed("too little room")
    finally:
        lab.start_etcd()
        lab.etcdctl("alarm", "disarm")
        lab.hosts[0].wait_until_ready()


def test_a_user_that_is_limited_to_the_prefix_can_count(own_lab, controller):
    """In a lab of its own, since only etcd's root could turn authentication off again."""
    for command in (
        "user add root --no-password",
        "user grant-role root root",
        "role add kubernetes",
        "role grant-permission kubernetes --prefix readwrite /registry/",
        "user add etcd-client --no-password",
        "user grant-role etcd-client kubernetes",
        "auth enable",
    ):
        own_lab.etcdctl(*command.split())
    assert controller.preflight(**ENCRYPTION).is_clean()
    controller.play(MIGRATE).failed(
        "permission denied", "etcd's role root", "Every member has the files that it started"
    )
