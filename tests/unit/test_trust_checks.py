import base64
import os

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from plugins.plugin_utils._model.operation import Operation, Tags
from tests.lab import pki
from tests.lab.layouts import CURRENT, PKI, Kubeadm, kubeconfig, node_pair, pems
from tests.unit.trust_graphs import found, read, report, text_of, with_cluster_info

KUBELET_CONF = "/etc/kubernetes/kubelet.conf"
DAY = 86400


@pytest.fixture
def cluster(tmp_path):
    return Kubeadm(tmp_path)


def findings(cluster, **options):
    return found(report(read(cluster), **options))


def test_a_healthy_cluster_is_quiet_and_a_worker_is_read_in_one_round(cluster):
    replies = []
    graph = read(cluster, replies=replies)
    assert found(report(graph)) == set() and len(graph.verdicts) > 40
    assert [name for name, _reply in replies].count("w1") == 1


def test_no_private_key_leaves_a_host(cluster):
    admin, replies = pki.issue("admin", cluster.ca), []
    text = kubeconfig(cluster.endpoint, pems(cluster.ca), admin) + "# token: abcdef.0123456789abcdef\n"
    cluster.hosts["cp1"].write("/etc/kubernetes/admin.conf", text)
    read(cluster, replies=replies)
    forms = [pair.key_pem.splitlines()[1].decode() for pair in (admin, cluster.ca, cluster.accounts)]
    forms += [base64.b64encode(admin.key_pem).decode()[48:100], "0123456789abcdef"]
    assert not [form for form in forms if form in str(replies)]


@pytest.mark.parametrize("by_file", [False, True])
def test_a_ca_of_the_same_name_is_not_the_same_ca(cluster, by_file):
    namesake = pki.issue("kubernetes")
    for name in ("w1", "w2"):
        cluster.hosts[name].write("/etc/kubernetes/old.crt", pems(namesake))
        cluster.hosts[name].write(
            KUBELET_CONF, kubeconfig(cluster.endpoint, "old.crt" if by_file else pems(namesake), CURRENT)
        )
    judged = report(read(cluster))
    assert found(judged) == {("server_untrusted", "error", "w1, w2")} and "the names agree" in text_of(judged)


def test_a_renewed_ca_and_a_bundle_in_mid_rotation_are_quiet(cluster):
    renewed, coming, long_gone = (
        pki.issue("kubernetes", key=cluster.ca.key),
        pki.issue("next"),
        pki.issue("old", days=-9),
    )
    cluster.hosts["w1"].write(KUBELET_CONF, kubeconfig(cluster.endpoint, pems(renewed), CURRENT))
    cluster.hosts["w2"].write(f"{PKI}/ca.crt", pems(long_gone, coming, cluster.ca))
    assert findings(cluster) == set()


def test_an_intermediate_counts_only_if_it_is_presented(cluster):
    middle = pki.issue("middle", cluster.ca, can_sign=True, key=rsa.generate_private_key(65537, 2048))
    pair, host = node_pair("w1", middle), cluster.hosts["w1"]
    host.write(CURRENT, pems(pair, middle) + pair.key_pem)
    assert findings(cluster) == set()
    host.write(CURRENT, pair.pem)
    assert findings(cluster) == {("client_rejected", "error", "w1")}


@pytest.mark.parametrize(
    ("stem", "subject"),
    [("apiserver-etcd-client", "cp1"), ("front-proxy-client", "cp1"), ("apiserver-kubelet-client", "cp1, cp2, w1, w2")],
)
def test_each_client_of_the_api_server(cluster, stem, subject):
    cluster.hosts["cp1"].write_pair(f"{PKI}/{stem}", pki.issue("front-proxy-client", pki.issue("stranger")))
    judged = report(read(cluster))
    assert found(judged) == {("client_rejected", "error", subject)} and "kubeadm certs renew" in text_of(judged)


def test_etcd_peers_need_both_usages_and_their_address(cluster):
    host = cluster.hosts["cp2"]
    host.write_pair(f"{PKI}/etcd/peer", pki.issue("peer", cluster.etcd_ca, addresses=["192.0.2.9"], usages=["server"]))
    assert findings(cluster) == {("usage", "error", "cp2"), ("name_missing", "error", "cp2")}


def test_a_proxy_whose_name_is_not_allowed(cluster):
    cluster.hosts["cp1"].write_pair(f"{PKI}/front-proxy-client", pki.issue("aggregator", cluster.proxy_ca))
    assert findings(cluster) == {("client_rejected", "error", "cp1")}


def test_names_in_use_and_planned(cluster):
    host = cluster.hosts["cp2"]
    host.write_pair(f"{PKI}/apiserver", cluster.serving(host, names=["*.example.com"]))
    assert findings(cluster, names=("new.example.com",)) == {("name_missing", "warning", "cp1")}
    judged = report(read(cluster), names=("new.example.com",), named_anew=("cp1", "cp2"))
    assert found(judged) == {("name_missing", "info", "cp1")}
    host.write_pair(f"{PKI}/apiserver", cluster.serving(host, names=["*.com"]))
    assert findings(cluster) == {("name_missing", "error", "cp2")}


@pytest.mark.parametrize(
    ("days", "severity", "in_upgrade"), [(40, None, None), (10, "warning", "info"), (-1, "error", "warning")]
)
def test_expiry_does_not_block_the_upgrade_that_renews(cluster, days, severity, in_upgrade):
    host = cluster.hosts["cp1"]
    host.write_pair(f"{PKI}/apiserver", cluster.serving(host, days=days))
    now = read(cluster)
    assert found(report(now)) == ({("expiry", severity, "cp1")} if severity else set())
    assert found(report(now, "upgrade", renewed=("cp1", "cp2"))) == (
        {("expiry", in_upgrade, "cp1")} if severity else set()
    )


def test_an_external_ca_is_quiet_and_renews_nothing(cluster):
    for host in (cluster.hosts["cp1"], cluster.hosts["cp2"]):
        host.path(f"{PKI}/ca.key").unlink()
        host.write_pod("kube-controller-manager", {"cluster-signing-key-file": "", "root-ca-file": f"{PKI}/ca.crt"})
    assert findings(cluster) == set()
    host.write_pair(f"{PKI}/apiserver", cluster.serving(host, days=-1))
    now = read(cluster)
    assert found(report(now, "upgrade", renewed=("cp1", "cp2"))) == {("expiry", "error", "cp2")}


def test_an_upgrade_after_a_half_done_ca_change_is_foreseen(cluster):
    new = pki.issue("new")
    for host in (cluster.hosts["cp1"], cluster.hosts["cp2"]):
        host.write_pair(f"{PKI}/signer", new)
        host.write(f"{PKI}/ca.crt", pems(new, cluster.ca))
        signing = {"cluster-signing-cert-file": f"{PKI}/signer.crt", "cluster-signing-key-file": f"{PKI}/signer.key"}
        host.write_pod("kube-controller-manager", signing)
    now = read(cluster)
    assert found(report(now)) == set()
    judged = report(now, "upgrade", renewed=("cp1", "cp2"))
    assert ("client_rejected", "error", "w1, w2") in found(
        judged
    ) and "After this run, the kubelet does not" in text_of(judged)


def test_a_short_lived_kubelet_certificate_is_quiet_until_its_renewal_is_overdue(cluster):
    cluster.hosts["w1"].write(CURRENT, node_pair("w1", cluster.ca, starts=-5, days=5).pem)
    cluster.hosts["w2"].write(CURRENT, node_pair("w2", cluster.ca, starts=-360, days=5).pem)
    assert findings(cluster) == {("expiry", "warning", "w2")}


def test_each_host_judges_by_its_own_clock(cluster):
    judged = report(read(cluster, clocks={"w1": -30 * DAY}))
    assert {severity for _check, severity, _subject in found(judged)} == {"error"}
    assert "is not valid yet" in text_of(judged) and "Set the clock of w1 right" in text_of(judged)
    assert found(report(read(cluster, clocks={"w1": -60}))) == set()


def test_an_expired_ca_in_one_bundle(cluster):
    cluster.hosts["w1"].write(f"{PKI}/ca.crt", pems(pki.issue("kubernetes", key=cluster.ca.key, days=-1)))
    assert findings(cluster) == {("expiry", "error", "w1")}


@pytest.mark.parametrize("form", [serialization.PrivateFormat.PKCS8, serialization.PrivateFormat.TraditionalOpenSSL])
@pytest.mark.parametrize("kind", ["rsa", "ecdsa"])
def test_a_key_must_be_its_certificates(cluster, kind, form):
    host = cluster.hosts["cp1"]
    own, other = (
        cluster.serving(host, key=rsa.generate_private_key(65537, 2048) if kind == "rsa" else None) for _ in "12"
    )
    host.write_pair(f"{PKI}/apiserver", own)
    for pair, expected in ((own, set()), (other, {("key_mismatch", "error", "cp1")})):
        key = pair.key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())
        host.write(f"{PKI}/apiserver.key", key)
        assert findings(cluster) == expected


def test_members_must_share_their_keys_and_cas(cluster):
    host = cluster.hosts["cp2"]
    host.write(f"{PKI}/front-proxy-ca.crt", pems(cluster.proxy_ca, pki.issue("next")))
    host.write(f"{PKI}/sa.crt", pems(pki.issue("next"), cluster.accounts))
    assert findings(cluster) == {("members_differ", "warning", "cp2")}
    host.write_pair(f"{PKI}/sa", pki.issue("accounts"))
    assert {subject for check, _severity, subject in findings(cluster) if check == "service_account_key"} == {
        "cp1",
        "cp2",
    }


@pytest.mark.parametrize(("operation", "severity"), [("upgrade", "warning"), ("scale", "error")])
def test_cluster_info(cluster, operation, severity):
    for authority, expected in (
        (cluster.ca, set()),
        (pki.issue("kubernetes"), {("cluster_info", severity, "cluster-info")}),
    ):
        text = kubeconfig(cluster.endpoint, pems(authority), {}).replace("current-context: x", 'current-context: ""')
        assert (
            found(report(with_cluster_info(read(cluster), {"data": {"kubeconfig": text}}), operation=operation))
            == expected
        )


def test_a_fault_from_before_does_not_keep_a_dead_host_in_the_cluster(cluster):
    cluster.hosts["w1"].write(CURRENT, node_pair("w1", cluster.ca, days=-1).pem)
    assert findings(cluster) == {("expiry", "error", "w1")}
    assert findings(cluster, operation="remove_node") == {("expiry", "warning", "w1")}


def test_roots_own_kubeconfig_counts_only_if_it_is_for_this_cluster(cluster):
    stranger = pki.issue("another")
    for server, count in (("https://elsewhere.example.com", 0), (cluster.endpoint, 2)):
        cluster.hosts["cp1"].write("/root/.kube/config", kubeconfig(server, pems(stranger), pki.issue("me", stranger)))
        assert [severity for _check, severity, _subject in findings(cluster)] == ["warning"] * count


DAMAGE = {
    "is empty": lambda pem: b"",
    "cut short": lambda pem: pem[: len(pem) // 2],
    "cut short or garbled": lambda pem: b"".join(
        pem.splitlines(keepends=True)[:3] + pem.splitlines(keepends=True)[-1:]
    ),
    "is DER": lambda pem: base64.b64decode(b"".join(pem.splitlines()[1:-1])),
    "is not PEM": lambda pem: b"<html>404</html>",
    "text before -----BEGIN": lambda pem: b"\xef\xbb\xbf" + pem,
}


@pytest.mark.parametrize("cause", [*DAMAGE, "is a link to", "does not exist", "not a regular file"])
def test_a_file_that_cannot_be_used_is_named(cluster, cause):
    path = cluster.hosts["w1"].path(f"{PKI}/ca.crt")
    path.unlink()
    if cause in DAMAGE:
        path.write_bytes(DAMAGE[cause](pems(cluster.ca)))
    elif cause != "does not exist":
        path.symlink_to("gone.crt") if cause == "is a link to" else path.mkdir()
    judged = report(read(cluster))
    assert found(judged) == {("file_unusable", "error", "w1")}
    assert f"{PKI}/ca.crt" in text_of(judged) and cause in text_of(judged)


def test_a_file_that_may_not_be_read_is_unknown(cluster, monkeypatch):
    def forbidding(path, *flags, real=os.open):
        if str(path).endswith(f"w1{PKI}/ca.crt"):
            raise PermissionError(13, "Permission denied")
        return real(path, *flags)

    monkeypatch.setattr(os, "open", forbidding)
    judged = report(read(cluster))
    assert judged.status == "unknown" and not judged.findings
    assert f"w1: {PKI}/ca.crt: Permission denied" in judged.outcomes[0].reason


def test_files_as_people_save_them(cluster):
    host = cluster.hosts["w1"]
    host.write(
        f"{PKI}/ca.crt",
        b"Bag Attributes\nsubject=CN = kubernetes\n" + pems(cluster.ca).replace(b"\n", b"\r\n") + b"end",
    )
    host.write(KUBELET_CONF, "\ufeff---\n# ours\n" + host.path(KUBELET_CONF).read_text().replace("\n", "\r\n"))
    assert findings(cluster) == set()
    host.write(f"{PKI}/ca.crt", pems(cluster.ca) + pems(pki.issue("next"))[:200])
    assert findings(cluster) == {("file_unusable", "warning", "w1")}


def test_a_kubeconfig_that_is_cut_short_at_any_line_is_named(cluster):
    host = cluster.hosts["w1"]
    lines = host.path(KUBELET_CONF).read_text().splitlines(keepends=True)
    for count in range(len(lines)):
        host.write(KUBELET_CONF, "".join(lines[:count]))
        assert findings(cluster) == {("file_unusable", "error", "w1")}, lines[count]


def test_an_upgrade_does_not_renew_what_kubeadm_did_not_issue(cluster):
    host = cluster.hosts["cp1"]
    host.path("/etc/kubernetes/manifests/etcd.yaml").unlink()
    host.write_pair(f"{PKI}/apiserver-etcd-client", pki.issue("etcd-client", cluster.etcd_ca, days=10))
    host.write_pair(f"{PKI}/kubelet", pki.issue("cp1", cluster.ca, days=10))
    config = {"tlsCertFile": f"{PKI}/kubelet.crt", "tlsPrivateKeyFile": f"{PKI}/kubelet.key"}
    host.write("/var/lib/kubelet/config.yaml", config)
    now = read(cluster)
    assert found(report(now, "upgrade", renewed=("cp1", "cp2"))) == {("expiry", "warning", "cp1")}


def in_upgrade(cluster):
    now = read(cluster)
    return report(now, "upgrade", renewed=("cp1", "cp2"))


@pytest.mark.parametrize("stem", ["apiserver", "apiserver-kubelet-client", "front-proxy-client"])
def test_an_upgrade_cannot_renew_a_certificate_that_it_cannot_read(cluster, stem):
    cluster.hosts["cp1"].write(f"{PKI}/{stem}.crt", b"")
    assert found(in_upgrade(cluster)) == {("file_unusable", "error", "cp1")}


def test_an_upgrade_replaces_a_lost_key(cluster):
    cluster.hosts["cp1"].write(f"{PKI}/apiserver.key", b"")
    assert found(in_upgrade(cluster)) == {("file_unusable", "warning", "cp1")}


def test_an_upgrade_keeps_the_usages_of_what_it_renews(cluster):
    host = cluster.hosts["cp1"]
    host.write_pair(f"{PKI}/apiserver", cluster.serving(host, usages=["client"]))
    judged = in_upgrade(cluster)
    assert found(judged) == {("usage", "error", "cp1")} and "would keep its usages" in text_of(judged)


def test_an_upgrade_is_not_promised_to_renew(cluster):
    host = cluster.hosts["cp1"]
    host.write_pair(f"{PKI}/apiserver", cluster.serving(host, days=10))
    assert "only for the static pods that it changes" in text_of(in_upgrade(cluster))


@pytest.mark.parametrize(
    ("host", "run", "severity"),
    [
        ("cp2", Operation("kubespray", "cluster"), "error"),
        ("cp2", Operation("kubeadm", "upgrade"), "error"),
        ("cp1", Operation("kubespray", "scale", outside_limit=("cp1", "cp2")), "error"),
        ("cp2", Operation("kubespray", "scale"), "warning"),
        ("cp2", Operation("kubespray", "upgrade", outside_limit=("cp2",)), "warning"),
        ("cp2", Operation("kubespray", "cluster", tags=Tags(("coredns",))), "warning"),
        ("cp1", Operation("kubespray", "recover"), "warning"),
        ("cp1", Operation("kubeadm", "cluster"), "warning"),
    ],
)
def test_a_missing_admin_conf_stops_the_runs_that_use_it(cluster, host, run, severity):
    assert findings(cluster, operation=run) == set()
    cluster.hosts[host].path("/etc/kubernetes/admin.conf").unlink()
    judged = report(read(cluster), operation=run)
    assert found(judged) == {("file_unusable", severity, host)} and "admin.conf does not exist" in text_of(judged)


@pytest.mark.parametrize(("first", "severity"), [("cp1", "warning"), ("cp2", "error")])
def test_no_member_stands_in_for_a_first_one_that_was_not_read(cluster, first, severity):
    cluster.hosts["cp2"].path("/etc/kubernetes/admin.conf").unlink()
    del cluster.hosts["cp1"]
    judged = findings(cluster, operation=Operation("kubespray", "scale"), first_member=first)
    assert judged == {("file_unusable", severity, "cp2")}


@pytest.mark.parametrize(("usage", "expected"), [("server", set()), ("client", {("usage", "error", "cp1")})])
def test_a_fault_is_no_smaller_for_also_meeting_an_unused_kubeconfig(cluster, usage, expected):
    host, info = cluster.hosts["cp1"], kubeconfig(cluster.endpoint, pems(cluster.ca), {})
    host.write_pair(f"{PKI}/apiserver", cluster.serving(host, usages=[usage]))
    assert found(report(with_cluster_info(read(cluster), {"data": {"kubeconfig": info}}))) == expected


def test_root_may_be_logged_out(cluster):
    cluster.hosts["cp1"].write("/root/.kube/config", kubeconfig(cluster.endpoint, pems(cluster.ca), {}))
    assert findings(cluster) == set()


def test_a_kubeconfig_that_a_manifest_names_must_exist(cluster):
    host = cluster.hosts["cp1"]
    host.write_pod("kube-scheduler", {"kubeconfig": "/etc/kubernetes/scheduler.conf"})
    assert findings(cluster) == set()
    host.path("/etc/kubernetes/scheduler.conf").unlink()
    assert findings(cluster) == {("file_unusable", "error", "cp1")}


@pytest.mark.parametrize(
    ("address", "expected"), [("192.0.2.7", set()), ("192.0.2.8", {("name_missing", "error", "w1")})]
)
def test_a_kubelet_that_is_verified_needs_its_address(cluster, address, expected):
    for host in cluster.hosts.values():
        own = address if host.name == "w1" else "192.0.2.7"
        host.write_pair("/var/lib/kubelet/pki/kubelet", pki.issue(host.name, cluster.ca, addresses=[own]))
    manifest = cluster.hosts["cp1"].path("/etc/kubernetes/manifests/kube-apiserver.yaml")
    flags = [f"--kubelet-certificate-authority={PKI}/ca.crt", "--kubelet-preferred-address-types=InternalIP"]
    manifest.write_text(manifest.read_text().replace("--etcd-servers", "\n    - ".join([*flags, "--etcd-servers"])))
    assert found(report(read(cluster, kubelet=["kubelet", "--node-ip=192.0.2.7"]))) == expected


def test_a_kubeconfig_without_a_ca_is_no_pass(cluster):
    cluster.hosts["w1"].write(KUBELET_CONF, kubeconfig(cluster.endpoint, "", CURRENT))
    assert "names no CA" in report(read(cluster)).outcomes[0].reason


def test_a_renewed_kubeconfig_that_keeps_the_old_ca(cluster):
    for authority, stale in ((cluster.ca, False), (pki.issue("kubernetes"), True)):
        text = kubeconfig(cluster.endpoint, pems(authority), pki.issue("admin", cluster.ca))
        cluster.hosts["cp1"].write("/etc/kubernetes/admin.conf", text)
        judged = report(read(cluster))
        assert found(judged) == ({("server_untrusted", "error", "cp1")} if stale else set())
        assert ("admin.conf" in text_of(judged)) == stale


def test_certificates_of_one_host_that_expire_together_are_one_finding(cluster):
    stems = ("apiserver", "apiserver-kubelet-client")
    host = cluster.hosts["cp1"]
    host.write_pair(f"{PKI}/{stems[0]}", cluster.serving(host, days=10))
    host.write_pair(f"{PKI}/{stems[1]}", pki.issue("kube-apiserver-kubelet-client", cluster.ca, days=12))
    (reported,) = report(read(cluster)).findings
    assert reported.finding.message == "2 files hold certificates that expire soon."
    assert sorted(item.partition(" ")[0] for item in reported.finding.evidence) == sorted(
        f"{PKI}/{it}.crt" for it in stems
    )
