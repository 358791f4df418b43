"""Rotations and renewals on real API servers, a real controller manager and real etcd."""

import base64
import subprocess
from pathlib import Path

import pytest

from plugins.module_utils._portable import certificates
from plugins.plugin_utils._changes.rotation.beginning import BEGINNING
from tests.lab import pki
from tests.lab.cluster import wait_for
from tests.lab.credentials import ALL_FOUR, Custodian, PkiLab
from tests.lab.layouts import PKI, Root, kubeconfig

DEFAULT = "/api/v1/namespaces/default"
WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
AUTHENTICATION = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication"
# Every request that changes a host's files, its programs or the cluster.
CHANGES = ("etcd_snapshot", "edit_credentials", "put_record", "restart_program", "note_restarts", "api_patch")


@pytest.fixture
def lab():
    with PkiLab() as lab:
        yield lab


def files(lab):
    return {path: path.read_bytes() for host in lab.hosts for path in host.path("/etc").rglob("*") if path.is_file()}


def token_for(api):
    wait_for("a service account", lambda: api.request("GET", f"{DEFAULT}/serviceaccounts/default")[0] == 200)
    return api.ok("POST", f"{DEFAULT}/serviceaccounts/default/token", {"spec": {}})["status"]["token"]


def statuses(lab, pair=None, token=None, headers=None):
    headers = {"Authorization": f"Bearer {token}"} if token else headers
    return {lab.stranger(host, pair).request("GET", "/api", headers=headers)[0] for host in lab.hosts}


def add_holders(lab):
    api = lab.api
    secret = {"name": "legacy", "annotations": {"kubernetes.io/service-account.name": "default"}}
    api.ok("POST", f"{DEFAULT}/secrets", {"metadata": secret, "type": "kubernetes.io/service-account-token"})
    wait_for("a legacy token", lambda: "token" in api.ok("GET", f"{DEFAULT}/secrets/legacy").get("data", {}))
    spec = {"nodeName": "n1", "containers": [{"name": "c", "image": "none"}]}
    for name, more in {
        "caching": {},
        "tokenless": {"automountServiceAccountToken": False},
        "unscheduled": {"nodeName": ""},
    }.items():
        api.ok("POST", f"{DEFAULT}/pods", {"metadata": {"name": name}, "spec": spec | more})
    for name, authority in {"hand-signed": lab.authority, "own-ca": pki.issue("another")}.items():
        client = {"url": "https://127.0.0.1:1/", "caBundle": base64.b64encode(authority.certificate_pem).decode()}
        webhook = {"name": "a.b.c", "clientConfig": client, "sideEffects": "None", "admissionReviewVersions": ["v1"]}
        api.ok("POST", WEBHOOKS, {"metadata": {"name": name}, "webhooks": [webhook]})


def publish_cluster_info(lab):
    text = kubeconfig(f"https://{lab.first.address}:6443", lab.authority.certificate_pem, {})
    lab.api.ok(
        "POST",
        "/api/v1/namespaces/kube-public/configmaps",
        {"metadata": {"name": "cluster-info"}, "data": {"kubeconfig": text}},
    )


def published(api):
    texts = [
        *api.ok("GET", AUTHENTICATION)["data"].values(),
        *api.ok("GET", f"{DEFAULT}/configmaps/kube-root-ca.crt")["data"].values(),
    ]
    info = api.ok("GET", "/api/v1/namespaces/kube-public/configmaps/cluster-info")["data"]["kubeconfig"]
    return "".join([*texts, base64.b64decode(info.split("certificate-authority-data: ")[1].split()[0]).decode()])


def test_all_four_are_rotated_and_the_old_ones_are_refused(lab, tmp_path):
    custodian, host, old_token = Custodian(lab.host_variables()), lab.hosts[0], token_for(lab.api)
    old_admin, old_text = pki.issue("admin", lab.authority, "system:masters"), lab.kubeconfig.read_text()
    old_proxy, proxied = pki.issue("front-proxy-client", lab.proxy_authority), {"X-Remote-User": "someone"}
    host.write(f"{PKI}/sa.key.old", host.path(f"{PKI}/sa.key").read_bytes())
    add_holders(lab)
    publish_cluster_info(lab)
    before = files(lab)
    plan = custodian.rotate("prepare", check_mode=True).succeeded("Trust both", "Restarts: etcd, kube-apiserver")
    assert plan.changed and files(lab) == before and not host.path("/var/lib/belay").exists()
    custodian.rotate("complete").refused("No rotation is prepared")

    custodian.kill_after(1, "edit_credentials")
    custodian.rotate("prepare").refused()
    abandoned = set(host.path("/var/lib/belay").glob("backups/*"))
    assert abandoned and not has_record(custodian, "journal")
    custodian.kill_after(3, "restart_program")
    custodian.rotate("prepare", belay_rotate_label="first").refused()
    assert not any(folder.exists() for folder in abandoned) and not host.path(BEGINNING).exists()
    assert len(list(host.path("/var/lib/belay/credentials/keys").iterdir())) == 2 * len(ALL_FOUR)
    custodian.rotate("prepare", ["etcd_ca"]).refused("with the label 'first' is unfinished")
    custodian.rotate("complete").refused("not prepared yet")
    custodian.rotate("prepare", belay_rotate_kubeconfig=str(tmp_path / "new.conf")).succeeded(
        "Not seen: users' kubeconfigs"
    )
    holders = {"pod/default/caching", "secret/default/legacy", "validatingwebhookconfiguration/hand-signed"}
    assert {holder["name"] for holder in custodian.result["holders"]} == holders
    # The old kubeconfig knows only the old CA, and still trusts the server.
    assert lab.client(host, old_text).is_ready() and statuses(lab, token=old_token) == statuses(
        lab, old_proxy, headers=proxied
    ) == {200}
    assert (tmp_path / "new.conf").stat().st_mode & 0o777 == 0o600
    api = lab.client(host, (tmp_path / "new.conf").read_text())
    new_token = token_for(api)
    assert not custodian.rotate("prepare").succeeded().changed

    custodian.rotate("complete").refused(*holders, "both credentials stay trusted")
    api.ok("DELETE", f"{DEFAULT}/pods/caching?gracePeriodSeconds=0")
    api.ok("PATCH", f"{DEFAULT}/secrets/legacy", {"data": {"token": None}})
    legacy = wait_for("a new token", lambda: api.ok("GET", f"{DEFAULT}/secrets/legacy")["data"].get("token"))
    custodian.rotate("complete", [], belay_rotate_ignore=["validating*/hand-*"]).succeeded("Proved: 6 ports")
    assert (
        statuses(lab, old_admin) == statuses(lab, token=old_token) == statuses(lab, old_proxy, headers=proxied) == {401}
    )
    assert statuses(lab, token=new_token) == statuses(lab, token=base64.b64decode(legacy).decode()) == {200}
    with pytest.raises(subprocess.CalledProcessError):
        lab.etcdctl("--dial-timeout=1s", "--command-timeout=1s", "get", "anything")
    after = files(lab)
    assert set(after) == set(before) - {host.path(f"{PKI}/sa.key.old")}
    assert [path.name for path in after if after[path] == before[path]] == [
        path.name for path in after if path.suffix == ".yaml"
    ]
    for authority in (lab.authority, lab.proxy_authority):
        assert authority.certificate_pem.decode() not in published(api)
    assert all(
        content.count(b"-----BEGIN") == 1 for path, content in after.items() if path.suffix in (".crt", ".key", ".pub")
    )
    assert not list(host.path("/var/lib/belay/credentials/keys").iterdir())
    for phase in ("prepare", "complete"):
        assert not custodian.rotate(phase, belay_rotate_label="first").succeeded("complete already").changed
    custodian.rotate("rollback").refused("cannot be undone")


def test_what_cannot_be_rotated_is_refused_and_expired_leaves_are_revived(lab, monkeypatch):
    custodian, host = Custodian(lab.host_variables()), lab.hosts[0]
    host.path(f"{PKI}/front-proxy-ca.key").unlink()
    before = files(lab)
    custodian.rotate("prepare").refused("front_proxy_ca is external: no host has the private key")
    custodian.rotate("prepare", ["etcd_cas"]).refused("belay_rotate has 'etcd_cas'", "etcd_ca")
    custodian.rotate("prepare", []).refused("belay_rotate is empty")
    without_command = Custodian({"cp1": {**custodian.hosts["cp1"], "belay_restart_commands": {}}})
    without_command.rotate("prepare", ["etcd_ca"]).refused("etcd cannot be restarted", "belay_restart_commands")
    assert files(lab) == before

    root, expired = Root("cp1", host.root, host.address), {"days": -1, "starts": -366}
    root.write_pair(f"{PKI}/apiserver", pki.issue("kube-apiserver", lab.authority, addresses=[host.address], **expired))
    root.write_pair(
        f"{PKI}/etcd/server", pki.issue("member", lab._etcd_authority, addresses=[f"{lab.network}.2"], **expired)
    )
    admin = pki.issue("admin", lab.authority, "system:masters", **expired)
    root.write(
        "/etc/kubernetes/admin.conf", kubeconfig(f"https://{host.address}:6443", lab.authority.certificate_pem, admin)
    )
    lab.restart_pod("etcd")
    lab.restart(wait=False)
    assert not lab.api.is_ready()
    custodian.rotate("prepare", ["cluster_ca"]).refused("is not healthy")
    custodian.renew().succeeded("Certificates have expired", "Renewed 3 certificates")
    assert lab.client(host).is_ready() and not custodian.renew().succeeded().changed

    # etcd is not restarted for a new leaf, so only a handshake shows that it has loaded it.
    soon = pki.issue("member", lab._etcd_authority, addresses=[f"{lab.network}.2"], days=3)
    root.write_pair(f"{PKI}/etcd/server", soon)
    mount = {"name": "etcd", "hostPath": {"path": f"{PKI}/etcd"}}
    container = {"name": "c", "image": "none", "volumeMounts": [{"name": "etcd", "mountPath": "/etcd"}]}
    spec = {"nodeName": "cp1", "containers": [container], "volumes": [mount], "automountServiceAccountToken": False}
    lab.client(host).ok("POST", f"{DEFAULT}/pods", {"metadata": {"name": "etcd-client"}, "spec": spec})
    served = certificates._served
    with monkeypatch.context() as patch:
        patch.setattr(
            certificates, "_served", lambda *asked: {"doubt": "reset"} if ":2379" in asked[1] else served(*asked)
        )
        custodian.renew().refused("the certificate that etcd presents was not seen")
    custodian.renew().succeeded()
    root.write_pair(f"{PKI}/etcd/server", soon)
    custodian.renew().succeeded("default/etcd-client mount renewed files")


def works(lab, tokens):
    """Tell whether the files as they are would serve these tokens and the first kubeconfig, after any restart."""
    lab.restart_pod("etcd")
    lab.restart()
    lab.restart_manager()
    return all(statuses(lab, token=token) == {200} for token in tokens) and all(
        lab.client(host).is_ready() for host in lab.hosts
    )


def has_record(custodian, name):
    return any(any(Path(own["belay_root"]).glob(f"var/lib/belay/*/{name}.json")) for own in custodian.hosts.values())


def run_killed_after_each_change(custodian, change, after_each_edit):
    """Each run gets further than the last, and dies."""
    kills, count = 0, 1
    while True:
        before = len(custodian.requests)
        custodian.kill_after(count, *CHANGES)
        outcome = change()
        if custodian.after_request:
            custodian.after_request = None
            outcome.succeeded()
            return kills
        made = [operation for _host, operation in custodian.requests[before:] if operation in CHANGES]
        if made[-1] == "edit_credentials":
            after_each_edit()
        has_journal = has_record(custodian, "journal")
        if has_record(custodian, "beginning") and not has_journal:  # Else the next run's count includes the clearing.
            assert custodian.rotate("rollback").succeeded("nothing to undo").changed
        # Once there is a journal, what is finished is not done again, so the next run may die as early as the first.
        has_finished = has_journal and "put_record" in made and made[-1] in ("edit_credentials", "note_restarts")
        kills, count = kills + 1, 1 if has_finished else count + 1


@pytest.mark.exhaustive
def test_a_rotation_that_is_killed_after_each_change_is_finished():
    with PkiLab(2) as lab:
        custodian, token = Custodian(lab.host_variables()), token_for(lab.api)
        publish_cluster_info(lab)

        def still_works():
            assert all(host.client.is_ready() for host in lab.hosts) and statuses(lab, token=token) == {200}

        kills = run_killed_after_each_change(custodian, lambda: custodian.rotate("prepare"), still_works)
        assert works(lab, [token])
        new_token = token_for(lab.client(lab.hosts[0]))
        kills += run_killed_after_each_change(custodian, lambda: custodian.rotate("complete"), lambda: None)
        print(f"killed {kills} times")
        assert kills > 30 and statuses(lab, token=token) == {401} and statuses(lab, token=new_token) == {200}


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("count", "operation"),
    [(2, "put_record"), *((n, "edit_credentials") for n in range(1, 5)), (6, "restart_program"), (0, "")],
)
def test_a_prepare_is_rolled_back_from_any_point(lab, count, operation):
    custodian, token, before = Custodian(lab.host_variables()), token_for(lab.api), files(lab)
    publish_cluster_info(lab)
    info = wait_for(
        "the root CA", lambda: lab.api.request("GET", f"{DEFAULT}/configmaps/kube-root-ca.crt")[0] == 200
    ) and published(lab.api)
    if count:
        custodian.kill_after(count, operation)
    assert custodian.rotate("prepare").stopped == bool(count)
    handed_out = lab.kubeconfig.read_text()
    custodian.rotate("rollback").succeeded()
    after = files(lab)
    shared = [path for path in before if path.name.endswith(("ca.crt", "ca.key", "sa.key", "sa.pub", ".yaml"))]
    assert set(after) == set(before) and [path for path in shared if after[path] != before[path]] == []
    assert works(lab, [token]) and published(lab.api) == info
    if not count:
        assert lab.client(lab.hosts[0], handed_out).request("GET", "/api")[0] == 401


@pytest.mark.exhaustive
def test_a_renewal_that_is_killed_after_each_change_is_finished():
    with PkiLab(2) as lab:
        custodian, token, before = Custodian(lab.host_variables()), token_for(lab.api), files(lab)

        def still_works():
            assert all(host.client.is_ready() for host in lab.hosts) and statuses(lab, token=token) == {200}

        kills = run_killed_after_each_change(custodian, lambda: custodian.renew(400), still_works)
        print(f"killed {kills} times")
        leaves = [host.path(f"{PKI}/{name}.crt") for host in lab.hosts for name in ("apiserver", "front-proxy-client")]
        assert kills > 8 and all(leaf.read_bytes() != before[leaf] for leaf in leaves)
        assert not custodian.renew(400).succeeded().changed and works(lab, [token])


@pytest.mark.exhaustive
def test_a_renewal_works_while_a_rotation_rests(lab):
    custodian, token = Custodian(lab.host_variables()), token_for(lab.api)
    custodian.rotate("prepare").succeeded()
    serving = lab.hosts[0].path(f"{PKI}/apiserver.crt").read_text()
    assert custodian.renew(400).succeeded().changed
    renewed = lab.hosts[0].path(f"{PKI}/apiserver.crt").read_text()
    assert renewed != serving and renewed.count("-----BEGIN") == 2 and works(lab, [token])
    custodian.rotate("complete", ALL_FOUR).succeeded("Proved")


@pytest.mark.exhaustive
@pytest.mark.parametrize("edits", [2, 3])
def test_a_prepare_that_has_broken_the_only_api_server_is_rolled_back(lab, edits):
    custodian, host, token = Custodian(lab.host_variables()), lab.hosts[0], token_for(lab.api)
    custodian.kill_after(edits, "edit_credentials")
    custodian.rotate("prepare", ["cluster_ca"]).refused()
    host.stop()
    restart = custodian.hosts["cp1"]["belay_apiserver_restart_command"]
    key, copy = host.path(f"{PKI}/apiserver.key"), lab.folder / "new.key"
    copy.write_bytes(key.read_bytes())
    # The server does not start for as long as the edit is there.
    edited = f"grep -q bundle {host.manifest}" if edits == 2 else f"cmp -s {key} {copy}"
    custodian.hosts["cp1"]["belay_apiserver_restart_command"] = f"{edited} || {restart}"
    custodian.rotate("prepare", ["cluster_ca"], belay_timeout=10).refused("did not come back")
    custodian.rotate("rollback", ["cluster_ca"]).succeeded("Rolled back")
    assert works(lab, [token])
