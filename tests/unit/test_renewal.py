"""Renewals of real files on hosts that are folders, where nothing runs, and what an unfinished change blocks."""

import base64
import json

import pytest
import yaml
from cryptography import x509

from plugins.module_utils._changes import credentials as host_code
from plugins.module_utils._changes.programs import note_restarts
from plugins.module_utils._portable.errors import HostError
from plugins.module_utils._portable.paths import OWED_RESTARTS
from plugins.plugin_utils._changes.engine.programs import Programs
from plugins.plugin_utils._changes.rotation.model import Journal
from plugins.plugin_utils._guard.guard import guard
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._kube.static_pod import StaticPod
from plugins.plugin_utils._model.changes import ENDPOINT_MOVE, MIGRATION, RENEWAL, RESTORE, ROTATION
from plugins.plugin_utils._model.credentials import listening_url
from tests.fake.ansible import FakeAnsible
from tests.lab import pki
from tests.lab.collection import CHECKOUT
from tests.lab.credentials import Custodian
from tests.lab.layouts import CURRENT, PKI, Kubeadm, kubeconfig, node_pair, pems
from tests.lab.migration import Killed
from tests.lab.serving import host_at


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setenv("ANSIBLE_HOME", str(tmp_path / "home"))
    cluster = Kubeadm(tmp_path)
    for host in cluster.hosts.values():
        host.write_pair("/var/lib/kubelet/pki/kubelet", pki.issue(host.name))
    cluster.custodian = Custodian({name: {"belay_root": str(host.folder)} for name, host in cluster.hosts.items()})
    return cluster


def files(cluster):
    return {
        path: content
        for host in cluster.hosts.values()
        for under in ("/etc", "/var/lib/kubelet")
        for path, content in host.files(under).items()
    }


def changed_since(cluster, before):
    now = files(cluster)
    return {str(path.relative_to(cluster.folder)) for path in {*now, *before} if now.get(path) != before.get(path)}


def certificate(host, path):
    return x509.load_pem_x509_certificate(host.path(path).read_bytes())


def findings(cluster, operation, **variables):
    variables = {"belay_checks": ["trust.*"], "belay_probe": False, **variables}
    stage = "verify" if operation == "verify" else "preflight"
    context = cluster.custodian.context(
        after_the_run=stage == "verify", belay_operation=None if stage == "verify" else operation, **variables
    )
    return {reported.id: reported.finding for reported in guard(context, stage, Keyring()).report.findings}


def test_only_what_ends_soon_is_renewed_with_its_key_names_and_mode(cluster):
    host, soon = cluster.hosts["cp2"], cluster.serving(cluster.hosts["cp2"], days=29, usages=["server"])
    host.write_pair(f"{PKI}/apiserver", soon)
    host.path(f"{PKI}/apiserver.crt").chmod(0o644)
    cluster.hosts["w1"].write(CURRENT, node_pair("w1", cluster.ca, days=5).pem)
    cluster.hosts["w2"].write(CURRENT, node_pair("w2", cluster.ca, days=31).pem)
    before = files(cluster)
    assert "belay.k8s.renew_certificates" in findings(cluster, "cluster")["trust.expiry"].fix
    assert cluster.custodian.renew(check_mode=True).succeeded("Would renew 2 certificates").changed
    assert files(cluster) == before and not host.path("/var/lib/belay").exists()

    cluster.custodian.renew().succeeded("Renewed 2 certificates")
    assert changed_since(cluster, before) == {f"cp2{PKI}/apiserver.crt", f"w1{CURRENT}"}
    new = certificate(host, f"{PKI}/apiserver.crt")
    new.verify_directly_issued_by(cluster.ca.certificate)
    assert (new.subject, new.public_key()) == (soon.certificate.subject, soon.key.public_key())
    assert (
        set(new.extensions) == set(soon.certificate.extensions)
        and (new.not_valid_after_utc - new.not_valid_before_utc).days == 365
    )
    assert host.path(f"{PKI}/apiserver.crt").stat().st_mode & 0o777 == 0o644
    assert (
        host.path(f"{cluster.custodian.result['backup']}/files/cp2{PKI}/apiserver.crt").read_bytes()
        == soon.certificate_pem
    )
    assert findings(cluster, "cluster") == {} and not cluster.custodian.renew().changed


def test_a_window_longer_than_a_lifetime_renews_once(cluster):
    assert cluster.custodian.renew(400).succeeded().changed
    assert not cluster.custodian.renew(400).succeeded().changed


@pytest.mark.parametrize("days", [20, -3])
def test_a_ca_near_its_end_is_issued_again_with_the_same_key_in_every_copy(tmp_path, monkeypatch, days):
    monkeypatch.setenv("ANSIBLE_HOME", str(tmp_path / "home"))
    cluster = Kubeadm(tmp_path, etcd_ca=pki.issue("etcd-ca", days=days))
    custodian = Custodian({name: {"belay_root": str(host.folder)} for name, host in cluster.hosts.items()})
    cluster.hosts["w1"].write("/etc/calico/certs/ca_cert.crt", pems(cluster.etcd_ca))
    custodian.silent = ("w1",)
    custodian.renew().succeeded("w1 is left out", "Run this again for w1")
    custodian.silent = ()
    custodian.renew().succeeded()
    copies = {certificate(cluster.hosts[name], f"{PKI}/etcd/ca.crt") for name in ("cp1", "cp2")}
    (new,) = copies | {certificate(cluster.hosts["w1"], "/etc/calico/certs/ca_cert.crt")}
    certificate(cluster.hosts["cp1"], f"{PKI}/etcd/server.crt").verify_directly_issued_by(new)
    assert (new.not_valid_after_utc - new.not_valid_before_utc).days == 3650
    # It had expired long ago. The kubelet makes another.
    assert not cluster.hosts["w2"].path("/var/lib/kubelet/pki/kubelet.crt").exists()


def test_a_leaf_of_an_external_ca_is_named_and_the_rest_is_renewed(cluster):
    for name in ("cp1", "cp2"):
        cluster.hosts[name].path(f"{PKI}/front-proxy-ca.key").unlink()
    host = cluster.hosts["cp1"]
    host.write_pair(f"{PKI}/front-proxy-client", pki.issue("front-proxy-client", cluster.proxy_ca, days=3))
    host.write_pair(f"{PKI}/apiserver", cluster.serving(host, days=3))
    before = files(cluster)
    cluster.custodian.renew().refused("front-proxy-client.crt ends on", "no host has the key of its CA", "Renewed 1")
    assert changed_since(cluster, before) == {f"cp1{PKI}/apiserver.crt"} and not host.path(RENEWAL.journal).exists()


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: json.dumps(yaml.safe_load(text), indent=1),
    ],
)
def test_a_kubeconfig_keeps_its_other_clusters_however_it_is_saved(cluster, saved):
    own = yaml.safe_load(kubeconfig(cluster.endpoint, pems(cluster.ca), pki.issue("admin", cluster.ca, days=3)))
    elsewhere = pki.issue("elsewhere")
    other = yaml.safe_load(
        kubeconfig("https://elsewhere.example.com", pems(elsewhere), pki.issue("me", elsewhere, days=3))
    )
    for kind in ("clusters", "users"):
        own[kind].insert(0, other[kind][0] | {"name": "other"})
    cluster.hosts["cp1"].write("/root/.kube/config", saved(yaml.safe_dump(own)))
    cluster.custodian.renew().succeeded("Renewed 1")
    after = yaml.safe_load(cluster.hosts["cp1"].path("/root/.kube/config").read_bytes())
    renewed = after["users"][1]["user"].pop("client-certificate-data")
    assert renewed != own["users"][1]["user"].pop("client-certificate-data") and after == own
    x509.load_pem_x509_certificate(base64.b64decode(renewed)).verify_directly_issued_by(cluster.ca.certificate)


def test_a_folder_that_is_a_link_is_edited_once_and_stays_a_link(cluster):
    host = cluster.hosts["cp1"]
    host.write_pair(f"{PKI}/apiserver", cluster.serving(host, days=3))
    host.path(PKI).rename(host.path("/etc/kubernetes/ssl"))
    host.path(PKI).symlink_to("ssl")
    cluster.custodian.renew().succeeded("Restarts: kube-apiserver.")
    assert cluster.custodian.result["renewed"] == [{"host": "cp1", "path": "/etc/kubernetes/ssl/apiserver.crt"}]
    assert host.path(PKI).is_symlink()


def test_another_static_pod_that_mounts_a_renewed_file_is_restarted(cluster, tmp_path):
    host = cluster.hosts["cp1"]
    host.write(
        "/etc/kubernetes/admin.conf",
        kubeconfig(cluster.endpoint, pems(cluster.ca), pki.issue("admin", cluster.ca, days=3)),
    )
    for name, path in {"kube-vip": "/etc/kubernetes/admin.conf", "nginx-proxy": "/etc/nginx"}.items():
        container = {"name": name, "volumeMounts": [{"name": "own", "mountPath": path}]}
        spec = {"containers": [container], "volumes": [{"name": "own", "hostPath": {"path": path}}]}
        host.write(
            f"/etc/kubernetes/manifests/{name}.yml",
            {"kind": "Pod", "metadata": {"name": name, "namespace": "kube-system"}, "spec": spec},
        )
    host.write("/etc/kubernetes/manifests/README", "This is no pod.")
    cluster.custodian.renew(check_mode=True).succeeded("Restarts: kube-system/kube-vip.")


def test_a_run_that_dies_between_two_files_is_finished_and_forgets_no_restart(cluster, monkeypatch, tmp_path):
    host, written = cluster.hosts["w1"], []
    host.write(CURRENT, node_pair("w1", cluster.ca, days=5).pem)
    host.write_pair("/var/lib/kubelet/pki/kubelet", pki.issue("w1", days=-1))
    cluster.custodian.hosts["w1"]["belay_kubelet_restart_command"] = f"echo restarted >> {tmp_path}/restarts"

    def die_at_the_first_removal(_host, path):
        written.append(path)
        raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(host_code, "_discard_new_keys", lambda _host: None)
        patch.setattr(host_code, "unlink", die_at_the_first_removal)
        cluster.custodian.renew().refused()
    assert written and not (tmp_path / "restarts").exists()
    assert findings(cluster, "upgrade")["trust.change_unfinished"].severity.name == "ERROR"
    cluster.custodian.renew().succeeded()
    assert (tmp_path / "restarts").read_text() == "restarted\n" and not list(
        host.path("/var/lib/kubelet/pki").glob("kubelet.*")
    )
    assert findings(cluster, "upgrade") == {} and not list(host.path("/var/lib/belay").glob("*.json"))


def test_a_member_that_does_not_answer_stops_it_unless_it_is_lost(cluster):
    cluster.custodian.silent = ("cp2",)
    cluster.custodian.renew(400).refused("cp2 cannot be reached", "belay_lost_hosts")
    cluster.custodian.renew(400, limit=["cp1"]).refused("--limit leaves out cp2")
    assert cluster.custodian.renew(400, belay_lost_hosts=["cp2"]).succeeded().changed


def leave_unfinished(cluster, kind, phase="preparing"):
    cluster.hosts["cp1"].write(kind.journal, json.dumps({"format": 1, "id": "1", "revision": 1, "phase": phase}))


@pytest.mark.parametrize("kind", [MIGRATION, ENDPOINT_MOVE, RESTORE])
def test_an_unfinished_change_blocks_a_rotation_and_never_a_renewal(cluster, kind):
    leave_unfinished(cluster, kind)
    cluster.custodian.rotate("prepare").refused(f"The {kind.title} is unfinished", kind.playbook)
    assert cluster.custodian.renew(400).succeeded().changed and cluster.hosts["cp1"].path(kind.journal).exists()


@pytest.mark.parametrize(
    ("phase", "operation", "severity"),
    [
        ("prepared", "cluster", "ERROR"),
        ("prepared", "upgrade", "ERROR"),
        ("prepared", "scale", "WARNING"),
        ("prepared", "verify", "WARNING"),
        ("preparing", "verify", "ERROR"),
        ("preparing", "scale", "ERROR"),
        ("preparing", "remove_node", "WARNING"),
    ],
)
def test_an_unfinished_rotation_blocks_the_installer_but_not_the_replacement_of_a_host(
    cluster, phase, operation, severity
):
    leave_unfinished(cluster, ROTATION, phase)
    found = findings(cluster, operation)
    assert list(found) == ["trust.change_unfinished"] and found["trust.change_unfinished"].severity.name == severity


def test_a_new_member_may_join_while_a_rotation_rests(cluster, tmp_path):
    leave_unfinished(cluster, ROTATION, "prepared")
    (tmp_path / "cp3").mkdir()
    cluster.custodian.hosts["cp3"] = {"belay_root": str(tmp_path / "cp3")}
    finding = findings(cluster, "cluster")["trust.change_unfinished"]
    assert finding.severity.name == "WARNING" and "Right after this run" in finding.fix


def test_the_records_of_format_1_are_read(cluster):
    formats = CHECKOUT / "tests/released/formats"
    for name in ("certificates-1/history.json", "credentials-1/journal.json"):
        cluster.hosts["cp1"].write(f"/var/lib/belay/{name.replace('-1', '')}", (formats / name).read_bytes())
    record = json.loads((formats / "credentials-1/journal.json").read_bytes())
    assert {"format": 1, **Journal.read(record).as_record(), "revision": record["revision"]} == record
    cluster.custodian.rotate("prepare", ["etcd_ca"]).refused("with the label 'one' is unfinished")
    cluster.custodian.renew(400).succeeded()
    (earlier,) = json.loads((formats / "certificates-1/history.json").read_bytes())["finished"]
    assert earlier in json.loads(cluster.hosts["cp2"].path(f"{RENEWAL.folder}/history.json").read_bytes())["finished"]


def test_a_renewal_with_a_journal_and_an_owed_restart_of_format_1_is_finished(cluster, tmp_path):
    sample = CHECKOUT / "tests/released/formats/certificates-1"
    cluster.hosts["cp2"].write(RENEWAL.journal, (sample / "journal.json").read_bytes())
    cluster.hosts["w1"].write("/var/lib/belay/owed-restarts.json", (sample / "owed-restarts.json").read_bytes())
    cluster.custodian.hosts["w1"]["belay_kubelet_restart_command"] = f"echo restarted >> {tmp_path}/restarts"
    cluster.custodian.renew().succeeded()
    (finished,) = json.loads(cluster.hosts["cp1"].path(f"{RENEWAL.folder}/history.json").read_bytes())["finished"]
    assert finished["id"] == json.loads((sample / "journal.json").read_bytes())["id"]
    assert (tmp_path / "restarts").read_text() == "restarted\n"


def test_an_expired_copy_of_the_admin_kubeconfig_on_a_worker_is_not_revived(cluster):
    admin = pki.issue("admin", cluster.ca, "system:masters", days=-3)
    cluster.hosts["w1"].write("/etc/kubernetes/admin.conf", kubeconfig(cluster.endpoint, pems(cluster.ca), admin))
    assert not cluster.custodian.renew().succeeded("a worker gets only its kubelet's").changed


@pytest.mark.parametrize(
    ("listening", "reached"),
    [
        ("https://192.0.2.1:2379,https://127.0.0.1:2379", "https://192.0.2.1:2379"),
        ("https://127.0.0.1:2379,https://203.0.113.1:2379", "https://203.0.113.1:2379"),
        ("https://0.0.0.0:2379", "https://203.0.113.1:2379"),
    ],
)
def test_etcd_is_asked_where_it_listens(listening, reached):
    flags = {"advertise-client-urls": "https://203.0.113.1:2379", "listen-client-urls": listening}
    assert listening_url(StaticPod(flags), "client") == reached


def test_a_label_in_a_history_of_format_1_is_remembered(cluster):
    history = CHECKOUT / "tests/released/formats/credentials-1/history.json"
    cluster.hosts["cp2"].write(f"{ROTATION.folder}/history.json", history.read_bytes())
    assert not cluster.custodian.rotate("prepare", belay_rotate_label="one").succeeded("complete already").changed


def test_a_revival_restarts_a_static_pod_that_seems_to_run(cluster, monkeypatch):
    host, restarted = cluster.hosts["cp1"], []
    path, admin = "/etc/kubernetes/admin.conf", pki.issue("admin", cluster.ca, days=-1, starts=-366)
    host.write(path, kubeconfig(cluster.endpoint, pems(cluster.ca), admin))
    spec = {
        "containers": [{"name": "kube-vip", "volumeMounts": [{"name": "own", "mountPath": path}]}],
        "volumes": [{"name": "own", "hostPath": {"path": path}}],
    }
    metadata = {"name": "kube-vip", "namespace": "kube-system"}
    host.write("/etc/kubernetes/manifests/kube-vip.yml", {"kind": "Pod", "metadata": metadata, "spec": spec})
    host.write_pair(f"{PKI}/apiserver", cluster.serving(host, days=-1, starts=-366))
    monkeypatch.setattr(Programs, "is_down", lambda _self, *program: program == ("cp1", "kube-apiserver"))
    together = Programs.restart_together

    def note(self, wanted, **more):
        restarted.append(wanted)
        together(self, wanted, **more)

    monkeypatch.setattr(Programs, "restart_together", note)
    cluster.custodian.renew().succeeded("Certificates have expired")
    assert set(restarted[0]["cp1"]) == {"kube-apiserver", "kubelet", "kube-system/kube-vip"}


def test_a_host_of_kubeadms_external_etcd_is_not_left_out_like_a_worker(cluster, monkeypatch):
    cluster.custodian.silent = ("w2",)
    cluster.custodian.renew().succeeded("w2 is left out")
    group = FakeAnsible.group
    monkeypatch.setattr(FakeAnsible, "group", lambda run, name: ["w2"] if name == "etcd" else group(run, name))
    cluster.custodian.renew().refused("w2 cannot be reached")
    cluster.custodian.renew(belay_lost_hosts=["w2"]).succeeded()


def test_hosts_that_share_the_backup_folder_each_keep_their_own_files(cluster):
    before = {name: node_pair(name, cluster.ca, days=5).pem for name in ("w1", "w2")}
    for name, pem in before.items():
        cluster.hosts[name].write(CURRENT, pem)
    cluster.custodian.renew().succeeded()
    backup = cluster.custodian.result["backup"]
    saved = [cluster.hosts[name].path(backup) for name in before]
    # What shared storage would hold: a name that one host has written is not written again.
    shared = {path.relative_to(own): path.read_bytes() for own in saved for path in own.rglob("*.pem")}
    assert set(shared.values()) == set(before.values())


def test_a_backup_folder_that_a_restore_would_refuse_is_refused_at_once(cluster):
    cluster.custodian.renew(belay_backup_dir="/etc/kubernetes/backups").refused("outside /etc/kubernetes")
    cluster.custodian.renew(belay_backup_dir="/etc/kubernetes-backups").succeeded()


def test_owed_restarts_of_a_later_format_are_neither_guessed_nor_overwritten(cluster):
    host, later = cluster.hosts["cp2"], '{"format": 2, "programs": []}'
    host.write(OWED_RESTARTS, later)
    cluster.custodian.renew().refused("owed-restarts.json has format 2")
    with pytest.raises(HostError, match="has format 2"):
        note_restarts(host_at(host.folder), [], ["kubelet"])
    assert host.path(OWED_RESTARTS).read_text() == later


@pytest.mark.parametrize("text", ['{"for', '{"format": 1, "programs": 7}'])
def test_a_damaged_list_of_owed_restarts_stands_for_every_program(cluster, text):
    cluster.hosts["w1"].write(OWED_RESTARTS, text)
    cluster.custodian.renew(check_mode=True).succeeded("on w1. Restarts: kubelet")
