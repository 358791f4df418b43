"""Renewal and rotation on real hosts, over SSH and sudo. The tests follow one another."""

import base64
import re
import time

import pytest

from plugins.plugin_utils._kube.x509 import issuing
from plugins.plugin_utils._kube.x509.certificates import Pem, read_certificate
from tests.hostlab import kubeadm
from tests.hostlab.lab import Lab
from tests.hosts.test_encryption import LEFTOVERS, play
from tests.lab.encryption import forms_of

PKI, CURRENT = "/etc/kubernetes/pki", "/var/lib/kubelet/pki/kubelet-client-current.pem"
ROTATE, RENEW, VERIFY = "belay.k8s.rotate_credentials", "belay.k8s.renew_certificates", "belay.k8s.verify"
ALL_FOUR = ["service_account", "front_proxy_ca", "etcd_ca", "cluster_ca"]
NO_PAUSES = {"belay_pause": 0, "belay_encryption_pause": 0}
OPTIONS = {"belay_rotate": ALL_FOUR, **NO_PAUSES}
CERTIFICATE = re.compile(r"(?s)-----BEGIN CERTIFICATE-----\n(.*?)-----END CERTIFICATE-----\n")
LEAVES = {
    "ca": ["apiserver", "apiserver-kubelet-client"],
    "front-proxy-ca": ["front-proxy-client"],
    "etcd/ca": ["apiserver-etcd-client", "etcd/server", "etcd/peer", "etcd/healthcheck-client"],
}


@pytest.fixture(scope="module")
def lab():
    with Lab("credentials").temporary() as lab:
        lab.install_collection()
        kubeadm.create_cluster(lab, workers=1)
        yield lab


def read(lab, host, path):
    return lab.run(host, f"cat {path}").stdout


def certificate_in(text):
    return read_certificate("".join(CERTIFICATE.search(text)[1].split()))


def expired(lab, text, authority):
    """Return a PEM text with its certificate as it would be a year and a day after it was issued."""
    issuer = certificate_in(read(lab, "cp1", f"{PKI}/{authority}.crt"))
    key = issuing.PrivateKey.read(read(lab, "cp1", f"{PKI}/{authority}.key"), authority)
    leaf = issuing.reissued(certificate_in(text), issuer, key, time.time() - 366 * issuing.DAY, issuing.LEAF_LIFETIME)
    return CERTIFICATE.sub(lambda _found: Pem((leaf,)).text, text, count=1)


def let_everything_expire(lab):
    files = {("cp1", f"{PKI}/{name}.crt"): authority for authority, names in LEAVES.items() for name in names}
    for (host, path), authority in {**files, ("cp1", CURRENT): "ca", ("worker1", CURRENT): "ca"}.items():
        lab.run(host, f"cat >{path}", input=expired(lab, read(lab, host, path), authority))
    for name in ("admin", "super-admin", "controller-manager", "scheduler"):
        text = read(lab, "cp1", f"/etc/kubernetes/{name}.conf")
        field = re.search(r"client-certificate-data: (\S+)", text)[1]
        new = base64.b64encode(expired(lab, base64.b64decode(field).decode(), "ca").encode()).decode()
        lab.run("cp1", f"cat >/etc/kubernetes/{name}.conf", input=text.replace(field, new))
    for host in ("cp1", "worker1"):
        lab.power_off(host)
        lab.power_on(host)


def test_a_cluster_whose_leaves_have_expired_is_brought_back(lab):
    let_everything_expire(lab)
    assert lab.run("cp1", f"{kubeadm.KUBECTL} --request-timeout=5s get nodes", check=False).returncode != 0
    play(lab, RENEW, belay_renew_within_days=30).succeeded("Certificates have expired", "Renewed 13 certificates")
    assert play(lab, VERIFY).is_clean()


def private_keys(lab):
    """Return a line from the middle of each private key on the hosts, kubeconfigs' included."""
    found = "".join(
        lab.run(host, "find /etc/kubernetes /var/lib/kubelet/pki -type f -exec cat {} +").stdout for host in lab.hosts
    )
    found += "".join(base64.b64decode(field).decode() for field in re.findall(r"client-key-data: (\S+)", found))
    return {
        lines[len(lines) // 2]
        for lines in map(str.split, re.findall(r"(?s)BEGIN [A-Z ]*PRIVATE KEY-----(.*?)-----", found))
    }


def test_no_key_shows_at_the_highest_verbosity(lab):
    kubeadm.kubectl(lab, "create secret generic kept --from-literal=value=intact")
    play(lab, "belay.k8s.backup").succeeded()
    keys = private_keys(lab)
    run = play(lab, ROTATE, "-vvvv", env={"ANSIBLE_PIPELINING": "false"}, **OPTIONS).succeeded("Prepared")
    keys |= private_keys(lab)
    forms = [form for key in keys for form in (key, *forms_of(key.encode()))]
    places = [run.output, *(lab.run(host, f"({LEFTOVERS}) | tr -cd '[:print:]\\n'").stdout for host in lab.hosts)]
    assert len(keys) > 30 and "AnsiballZ_host_change" in run.output
    assert [number for number, place in enumerate(places) if any(form in place for form in forms)] == []
    assert lab.run("worker1", "ls /var/lib/belay/credentials/keys", check=False).returncode != 0
    play(lab, "belay.k8s.preflight", belay_operation="upgrade").failed("trust.change_unfinished")


def test_while_it_rests_the_provider_is_changed_and_a_backup_from_before_both_is_restored(lab):
    play(lab, "belay.k8s.migrate_encryption", belay_encryption_provider="secretbox", **NO_PAUSES).succeeded()
    lab.run("cp1", "rm -r /var/lib/etcd/member; crictl -t 30s stopp $(crictl pods -q --label component=etcd)")
    restore = {"belay_restore_from": "latest", "belay_restore_confirm": True, **NO_PAUSES}
    play(lab, "belay.k8s.restore", **restore).succeeded("The cluster is restored", f"Run {ROTATE} again")
    assert base64.b64decode(kubeadm.kubectl(lab, "get secret kept -o jsonpath={.data.value}")) == b"intact"
    assert set(kubeadm.stored_secrets(lab)) == {"secretbox"}
    play(lab, ROTATE, **OPTIONS).succeeded("Prepared")


def test_a_member_joins_while_it_rests_and_then_it_is_completed(lab):
    kubeadm.join_control_plane(lab, "cp2", before=["belay.k8s.preflight"])
    play(lab, ROTATE, **OPTIONS).succeeded("Trust both: cp2")
    play(lab, ROTATE, belay_rotate_phase="complete", belay_rotate_restart_pods=True, **OPTIONS).succeeded("Proved")
    assert play(lab, VERIFY).is_clean()
