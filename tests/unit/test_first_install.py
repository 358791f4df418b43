"""Which hosts without a static pod are a first install, and which are a cluster whose API servers are missing."""

from __future__ import annotations

import shutil

import pytest

from tests.fake.cluster import KUBEADM, MANIFESTS, FakeCluster
from tests.fake.encrypted import (
    CERT_DIR,
    ENCRYPTING,
    FILE,
    KUBELET_CONFIG,
    MANIFEST,
    control_plane,
    found,
    status,
    write_database,
)
from tests.fake.installed import InstalledCluster
from tests.lab.encryption import KEY_A, KEY_B, config, provider

TWO_KEYS = config(provider("secretbox", key=KEY_A, old=KEY_B))
PLAIN_DATA = b"/registry/namespaces/kube-system"
ENCRYPTED_DATA = PLAIN_DATA + b"/registry/secrets/default/a k8s:enc:secretbox:v1:old:"


def move_aside(cluster: FakeCluster, host: str, to: str = "/etc/kubernetes/manifests.off") -> None:
    cluster.path(host, MANIFESTS).rename(cluster.path(host, to))


def preflight(cluster: FakeCluster, variables: dict = ENCRYPTING, checks: str = "encryption.*", **options):
    return cluster.judge(belay_checks=[checks], **options, **{**variables, "credentials_dir": str(cluster.folder)})


@pytest.fixture
def stopped(tmp_path):
    cluster = control_plane(tmp_path)
    for host in cluster.hosts:
        move_aside(cluster, host)
    return cluster


@pytest.mark.parametrize("database", [ENCRYPTED_DATA, None])
def test_a_second_key_is_lost_although_all_static_pods_are_aside(stopped, database):
    for host in stopped.hosts:
        stopped.write(host, FILE, TWO_KEYS)
        if database:
            write_database(stopped, host, database)
    result = preflight(stopped)
    assert found(result) == {("encryption.key_loss", "error", "cp1, cp2")}
    assert not result.report.first_install
    assert "put the static pods back" in result.report.findings[0].finding.fix


def test_several_keys_show_a_cluster_wherever_the_static_pods_went(stopped):
    for host in stopped.hosts:
        shutil.rmtree(stopped.path(host, "/etc/kubernetes/manifests.off"))
        stopped.path(host, KUBELET_CONFIG).unlink()
        stopped.write(host, FILE, TWO_KEYS)
    assert found(preflight(stopped)) == {("encryption.key_loss", "error", "cp1, cp2")}


def test_a_member_that_was_started_afresh_does_not_speak_for_the_others(stopped):
    write_database(stopped, "cp1")
    stopped.write("cp2", "/var/lib/etcd/member/wal/0.wal", "")
    result = preflight(stopped, {})
    assert not result.report.first_install
    assert found(result) == {("encryption.flag_dropped", "warning", "cp1, cp2")}
    write_database(stopped, "cp2")
    assert preflight(stopped, {}).report.first_install
    stopped.write("cp2", FILE, TWO_KEYS)
    assert not preflight(stopped).report.first_install


def test_the_one_key_that_the_run_keeps_does_not_stop_it(stopped):
    write_database(stopped, "cp1", ENCRYPTED_DATA)
    result = preflight(stopped)
    assert (found(result), result.report.blocking_ids) == (set(), [])
    assert "Put it back" in result.reasons["not_loaded"]


@pytest.mark.parametrize("check", ["trust.expiry", "hardening.apiserver_proxy", "webhooks.window_open"])
def test_no_family_passes_a_cluster_whose_static_pods_are_aside(stopped, check):
    assert status(preflight(stopped, checks=check), check) == "unknown"


def test_encryption_turned_off_over_encrypted_data(stopped):
    write_database(stopped, "cp1", ENCRYPTED_DATA)
    assert found(preflight(stopped, {})) == {("encryption.flag_dropped", "error", "cp1, cp2")}
    write_database(stopped, "cp1", PLAIN_DATA)
    assert found(preflight(stopped, {})) == set()


def test_a_key_that_is_made_up_over_a_surviving_etcd(tmp_path):
    cluster, variables = FakeCluster(tmp_path), {"kube_encrypt_secret_data": True}
    write_database(cluster, "cp1", ENCRYPTED_DATA)
    assert found(preflight(cluster, variables)) == {("encryption.credentials_mismatch", "error", "cp1")}
    write_database(cluster, "cp1", PLAIN_DATA)
    result = preflight(cluster, variables)
    assert (found(result), result.report.blocking_ids) == (set(), [])


@pytest.mark.parametrize("release", ["2.30.0", KUBEADM])
def test_one_member_whose_static_pods_are_aside_is_not_a_new_one(tmp_path, release):
    cluster = control_plane(tmp_path, release=release)
    move_aside(cluster, "cp2")
    result = preflight(cluster, operation="", verify=True)
    assert "cp2: its API server's static pod is missing" in result.reasons["members_disagree"]
    shutil.rmtree(cluster.path("cp2", "/"))
    assert status(preflight(cluster, operation="", verify=True), "encryption.members_disagree") == "passed"


LEFT_BEHIND = {
    "certificates from an external CA": [f"{CERT_DIR}/apiserver.crt", "/etc/kubernetes/admin.conf"],
    "kubeadm reset": [
        "/etc/kubernetes/kubeadm-config.yaml",
        "/etc/kubernetes/tmp/kubeadm-backup-manifests-1/kube-apiserver.yaml",
        "/etc/kubernetes/enc/enc.yaml",
        "/root/kube-apiserver.yaml",
        "/root/.kube/config",
    ],
    "reset.yml": ["/root/kube-apiserver.yaml"],
    "a patch for kubeadm": ["/etc/kubernetes/patches/kube-apiserver.yaml", f"{CERT_DIR}/apiserver.crt"],
}


@pytest.mark.parametrize("name", LEFT_BEHIND)
def test_what_is_left_on_a_new_host_is_still_a_first_install(tmp_path, name):
    cluster = FakeCluster(tmp_path)
    for path in LEFT_BEHIND[name]:
        cluster.write("cp1", path, "")
    report = preflight(cluster).report
    assert (report.first_install, report.status, report.findings) == (True, "passed", ())


def test_an_install_that_failed_before_etcd_was_written_to(tmp_path):
    cluster = control_plane(tmp_path, 1)
    cluster.path("cp1", MANIFEST).unlink()
    write_database(cluster, "cp1")
    report = preflight(cluster).report
    assert (report.first_install, report.status, report.findings) == (True, "passed", ())


def test_a_data_folder_that_cannot_be_read_is_not_an_empty_one(tmp_path):
    cluster = FakeCluster(tmp_path)
    cluster.path("cp1", "/var/lib/etcd/member/snap/db").mkdir(parents=True)
    result = preflight(cluster)
    assert not result.report.first_install
    assert "member/snap/db" in result.reasons["key_loss"]


@pytest.mark.parametrize(
    ("operation", "severity"),
    [("upgrade", "error"), ("scale", "error"), ("remove_node", "warning"), ("recover", "warning")],
)
@pytest.mark.parametrize("release", ["2.30.0", None])
def test_a_run_that_needs_a_cluster_on_empty_hosts(tmp_path, monkeypatch, release, operation, severity):
    cluster = InstalledCluster(tmp_path, control_plane=1)
    assert not cluster.judge(operation, release).of("no_cluster")
    shutil.rmtree(tmp_path / "cp1" / "etc")
    result = cluster.judge(operation, release)
    assert ("upgrade.no_cluster", severity, "cp1") in found(result)
    assert result.report.stops_the_run == (severity == "error")
    assert not result.report.first_install


def test_verify_on_empty_hosts_passes_with_no_family(tmp_path):
    for checks in ("encryption.*", "trust.*", "webhooks.*"):
        assert preflight(FakeCluster(tmp_path), {}, checks, operation="", verify=True).report.status == "unknown", (
            checks
        )


def test_a_separate_etcd_host_shows_the_cluster(tmp_path, monkeypatch):
    cluster = InstalledCluster(tmp_path, control_plane=1)
    shutil.rmtree(tmp_path / "cp1" / "etc")
    cluster.groups["etcd"] = []
    cluster.add_host("etcd1", "etcd")
    variables = {"kube_encrypt_secret_data": True, "belay_checks": ["encryption.*"]}
    assert cluster.judge("cluster", **variables).is_clean()
    write_database(cluster, "etcd1", ENCRYPTED_DATA)
    assert cluster.judge("cluster", **variables).found == {("credentials_mismatch", "error")}
    cluster.silent.add("etcd1")
    assert cluster.judge("cluster", **variables).unknown == {"credentials_mismatch"}
