"""What a redeploy of certificates breaks, by release, and what a repair plans."""

import json
from dataclasses import replace

import pytest
import yaml

from plugins.module_utils._portable.kubeconfig_text import with_authorities
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._changes.trust_repair.planner import NodePlanner, graphs_for
from plugins.plugin_utils._installers.openshift import installer as adapter
from plugins.plugin_utils._installers.openshift.installer import redeploy_of
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from tests.fake.ansible import FakeAnsible
from tests.lab import pki
from tests.lab.layouts import (
    CURRENT,
    MASTER,
    NODE,
    ORIGIN_CURRENT,
    PKI,
    Kubeadm,
    OpenShift,
    Root,
    kubeconfig,
    node_pair,
    pems,
)
from tests.unit.trust_graphs import cluster_of, found, judged_run, read, report, serving_secret, text_of, with_secrets

CONSOLE, APP = "openshift-web-console/webconsole-serving-cert", "shop/tls"


@pytest.fixture
def cluster(tmp_path):
    cluster = OpenShift([Root("m1", tmp_path / "m1", "127.213.1.1")], [Root("n1", tmp_path / "n1", "127.213.1.2")])
    cluster.secrets = [serving_secret(name, pki.issue(name, cluster.service_signer)) for name in (CONSOLE, APP)]
    return cluster


def forecast(cluster, release, operation="redeploy_certificates", window=None, **options):
    options = {"finishes_roll": operation == "redeploy_ca", "expiry_window": window, **options}
    redeploy = replace(redeploy_of(parse_version(release)), **options)
    return report(with_secrets(read(cluster), cluster.secrets), operation, redeploy=redeploy)


def errors(judged):
    return {
        (check, name)
        for check, severity, subject in found(judged)
        if severity == "error"
        for name in subject.split(", ")
    }


def give_nodes_the_bundle(cluster):
    for host in cluster.hosts.values():
        host.write(f"{NODE}/client-ca.crt", cluster.bundle)
        path = host.path(f"{NODE}/node.kubeconfig")
        path.write_bytes(with_authorities(path.read_bytes(), cluster.bundle))


@pytest.mark.parametrize("release", ["3.10.41", None])
def test_all_three_faults_are_foreseen(cluster, release):
    cluster.redeploy_ca()
    assert found(report(with_secrets(read(cluster), cluster.secrets))) == set()
    judged = forecast(cluster, release)
    nodes = {(check, host) for check in ("server_untrusted", "client_rejected") for host in ("m1", "n1")}
    assert errors(judged) == nodes | {("serving_secret", CONSOLE), ("serving_secret", APP)}
    assert "sets servingInfo.clientCA back to ca.crt" in text_of(judged)


@pytest.mark.parametrize(
    ("release", "expected"), [("3.10.169", {("serving_secret", APP)}), ("3.10.170", set()), ("3.11.306", set())]
)
def test_a_plain_renewal_breaks_only_secrets_and_only_on_old_releases(cluster, release, expected):
    assert errors(forecast(cluster, release)) == expected


def test_a_roll_on_a_late_release_is_clean_only_with_its_switches(cluster):
    cluster.redeploy_ca()
    give_nodes_the_bundle(cluster)
    assert {("redeploy_stops", "m1"), ("client_rejected", "n1")} <= errors(forecast(cluster, "3.11.306"))
    assert errors(forecast(cluster, "3.11.306", finishes_roll=True)) == {("serving_secret", APP)}
    assert found(forecast(cluster, "3.11.306", finishes_roll=True, new_service_signer=False)) == set()
    # Before 3.11.300, a master's node.kubeconfig keeps the old administrator's certificate.
    assert ("client_rejected", "m1") in errors(forecast(cluster, "3.11.299", finishes_roll=True))


def test_a_ca_roll_is_judged_to_its_end(cluster):
    assert {check for check, _name in errors(forecast(cluster, "3.10.41", "redeploy_ca"))} == {
        "server_untrusted",
        "client_rejected",
    }
    assert errors(forecast(cluster, "3.11.306", "redeploy_ca")) == set()


def test_expiry_does_not_block_the_redeploy(cluster):
    cluster.redeploy_certificates(days=-1)
    cluster.secrets = []
    cluster.hosts["n1"].write(ORIGIN_CURRENT, node_pair("n1", cluster.ca, days=-1).pem)
    assert errors(report(read(cluster))) == {("expiry", "m1"), ("expiry", "n1")}
    assert errors(forecast(cluster, "3.11.306")) == set()


def test_the_installers_own_expiry_check_and_a_missing_ca(cluster):
    assert found(forecast(cluster, "3.11.200", window=300)) == set()
    cluster.redeploy_certificates(days=90)
    cluster.secrets = []
    assert found(forecast(cluster, "3.11.200", window=300)) == {("redeploy_stops", "warning", "m1")}
    cluster.hosts["m1"].path(f"{MASTER}/ca.key").unlink()
    assert {("redeploy_stops", "m1"), ("server_untrusted", "n1")} <= errors(forecast(cluster, "3.11.306"))


def test_a_named_certificate_serves_its_own_names(cluster):
    master, public = cluster.hosts["m1"], pki.issue("public")
    master.write_pair(f"{MASTER}/named", pki.issue("console", public, names=["console.example.com"]))
    config = yaml.safe_load(master.path(f"{MASTER}/master-config.yaml").read_bytes())
    config["servingInfo"]["namedCertificates"] = [
        {"certFile": "named.crt", "keyFile": "named.key", "names": ["console.example.com"]}
    ]
    master.write(f"{MASTER}/master-config.yaml", config)
    for trusted, expected in ((public, set()), (cluster.ca, {("server_untrusted", "n1")})):
        text = kubeconfig("https://console.example.com:8443", pems(trusted), ORIGIN_CURRENT)
        cluster.hosts["n1"].write(f"{NODE}/node.kubeconfig", text)
        assert errors(report(read(cluster))) == expected


def plan(cluster, host, **options):
    return NodePlanner(graphs_for(read(cluster, **options)), host).plan()


def test_a_repair_leaves_healthy_nodes_alone_and_gives_the_narrowest_bundle(cluster):
    assert plan(cluster, "m1") is None and plan(cluster, "n1") is None
    cluster.redeploy_ca()
    cluster.redeploy_certificates()
    worker, master = plan(cluster, "n1"), plan(cluster, "m1")
    assert worker.write == {f"{NODE}/client-ca.crt": pems(cluster.ca).decode()}
    assert worker.bootstrap_from == cluster.url and worker.authorities == cluster.bundle.decode()
    assert set(master.copy) == {f"{NODE}/node.kubeconfig", f"{NODE}/bootstrap.kubeconfig"} and master.remove == [
        ORIGIN_CURRENT
    ]


def test_a_repair_on_kubeadm_does_no_more_than_is_needed(tmp_path):
    cluster = Kubeadm(tmp_path)
    cluster.hosts["w1"].write(
        "/etc/kubernetes/kubelet.conf", kubeconfig(cluster.endpoint, pems(pki.issue("old")), CURRENT)
    )
    stale = plan(cluster, "w1")
    assert stale.embed == ["/etc/kubernetes/kubelet.conf"] and stale.restarts and not (stale.remove or stale.write)
    assert plan(cluster, "w2", clocks={"w2": 400 * 86400}) is None
    cluster.hosts["w2"].write(CURRENT, node_pair("w2", cluster.ca, days=-1).pem)
    assert plan(cluster, "w2").bootstrap_from == cluster.endpoint


def test_a_fault_of_the_control_plane_is_not_mended_on_nodes(tmp_path):
    cluster = Kubeadm(tmp_path)
    master = cluster.hosts["cp2"]
    master.write_pair(f"{PKI}/apiserver", cluster.serving(master, pki.issue("rogue")))
    with pytest.raises(Refusal, match="Mend the control plane first"):
        plan(cluster, "w1")
    master.write_pair(f"{PKI}/apiserver", cluster.serving(master))
    master.write_pair(f"{PKI}/ca", pki.issue("another"))
    with pytest.raises(Refusal, match="would refuse what the signer issues"):
        plan(cluster, "w1")


@pytest.mark.parametrize("dump", [yaml.safe_dump, json.dumps, lambda it: yaml.safe_dump(it).replace("\n", "\r\n")])
@pytest.mark.parametrize("before", [b"old", "ca.crt"])
def test_only_the_ca_of_a_kubeconfig_changes(dump, before):
    admin = pki.issue("admin")
    original, expected = (yaml.safe_load(kubeconfig("https://api", ca, admin)) for ca in (before, b"new"))
    assert yaml.safe_load(with_authorities(dump(original).encode(), b"new")) == expected


def test_an_expired_secret_does_not_block_the_redeploy_that_renews_it(cluster):
    for name, expected in ((CONSOLE, set()), (APP, {("expiry", "the cluster")})):
        cluster.secrets = [serving_secret(name, pki.issue(name, cluster.service_signer, days=-1))]
        assert errors(forecast(cluster, "3.11.306")) == expected


def test_the_masters_own_kubeconfig_must_exist(cluster):
    cluster.more_config = {"masterClients": {"openshiftLoopbackKubeConfig": "openshift-master.kubeconfig"}}
    cluster.write_config()
    assert found(report(read(cluster))) == set()
    cluster.hosts["m1"].path(f"{MASTER}/openshift-master.kubeconfig").unlink()
    assert errors(report(read(cluster))) == {("file_unusable", "m1")}


def test_a_masters_copy_of_the_administrator_is_mended_only_after_the_redeploy(cluster):
    cluster.redeploy_ca()
    assert "Waive this and run belay.k8s.repair_trust after redeploy" in text_of(forecast(cluster, "3.10.41"))


@pytest.mark.parametrize(("days", "expired"), [(365, False), (-1, True)])
def test_an_expired_etcd_ca_outlasts_the_redeploy_that_restarts_the_masters(cluster, days, expired):
    master, authority = cluster.hosts["m1"], pki.issue("etcd-signer", days=days)
    for stem in ("/etc/etcd/server", f"{MASTER}/master.etcd-client"):
        master.write_pair(stem, pki.issue("etcd", authority, addresses=[master.address], days=days))
    for path in ("/etc/etcd/ca.crt", f"{MASTER}/master.etcd-ca.crt"):
        master.write(path, pems(authority))
    files = {"CERT_FILE": "server.crt", "KEY_FILE": "server.key", "TRUSTED_CA_FILE": "ca.crt"}
    url, settings = f"https://{master.address}:2379", [f"ETCD_{name}=/etc/etcd/{it}" for name, it in files.items()]
    master.write("/etc/etcd/etcd.conf", "\n".join([*settings, f"ETCD_ADVERTISE_CLIENT_URLS={url}"]))
    client = {"ca": "master.etcd-ca.crt", "certFile": "master.etcd-client.crt", "keyFile": "master.etcd-client.key"}
    cluster.more_config = {"etcdClientInfo": {**client, "urls": [url]}}
    cluster.write_config()
    judged = forecast(cluster, "3.11.306")
    assert errors(judged) == ({("expiry", "m1")} if expired else set())
    assert ("/etc/etcd/ca.crt holds a CA that has expired" in text_of(judged)) == expired


def test_a_master_without_the_administrators_kubeconfig(cluster):
    assert found(report(read(cluster))) == set()
    cluster.hosts["m1"].path(f"{MASTER}/admin.kubeconfig").unlink()
    assert found(report(read(cluster))) == {("file_unusable", "warning", "m1")}


def redeployed(cluster, first="m1", **variables):
    variables = {adapter.VERSION: "3.11.306", "belay_operation": "redeploy_certificates", **variables}
    installer = FakeAnsible({"OSEv3": [first], "masters": [first]}, {first: {}}, variables).context().installer
    return judged_run(installer.plan(cluster_of(read(cluster)), Keyring()))


def test_a_switch_of_the_play_that_cannot_be_resolved_is_not_taken_as_off(cluster):
    assert redeployed(cluster, openshift_redeploy_openshift_ca="{{ 1 > 2 }}").status == "passed"
    judged = redeployed(cluster, openshift_redeploy_openshift_ca="{{ missing }}")
    assert judged.status == "unknown" and "openshift_redeploy_openshift_ca cannot be resolved" in str(judged.outcomes)


@pytest.mark.parametrize("first", ["m0", "m1"])
def test_a_redeploy_is_foreseen_only_from_the_first_masters_own_files(cluster, first):
    cluster.hosts["m1"].path(f"{MASTER}/ca.key").unlink()
    judged = redeployed(cluster, first)
    if first == "m1":
        assert ("redeploy_stops", "m1") in errors(judged)
    else:
        assert not judged.findings and "m0" in next(
            it.reason for it in judged.outcomes if it.id == "trust.redeploy_stops"
        )
