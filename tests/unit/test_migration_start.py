"""What a migration makes of the hosts before its first change. The hosts are folders, and etcd is a stand-in."""

import base64
import json

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.encryption import preconditions
from plugins.plugin_utils._changes.encryption.migration import Migration
from plugins.plugin_utils._changes.engine.narration import Narrator
from plugins.plugin_utils._changes.storage_rewrite import job as rewrite
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from tests.fake.cluster import KUBEADM, FakeCluster
from tests.lab.encryption import IDENTITY, KEY_A, config, document, entry, provider

USUAL = "/etc/kubernetes/encryption/config.yaml"
HEAD = bytes(16) + Cipher(algorithms.AES(KEY_A), modes.CBC(bytes(16))).encryptor().update(b"k8s\0".ljust(48))
GROUP = {
    "folder": "secrets",
    "prefix": "k8s:enc:aescbc:v1:mine:",
    "count": 1,
    "size": 64,
    "newest": 1,
    "values": [(1, "/registry/secrets/default/a", base64.b64encode(HEAD).decode())],
}
STAND_INS = {
    "server_status": lambda host, server: {"answers": True, "process": "1", "started": 1, "encrypts": False},
    "etcd_census": lambda host, **asked: {"revision": 1, "cursor": None, "partly_read": [], "groups": [GROUP]},
    "etcd_cluster_id": lambda host, etcd: "1",
    "etcd_health": lambda host, etcd: [],
    "etcd_keys": lambda host, etcd, folder: [],
    "running_pods": lambda host: ["pod"],
}


@pytest.fixture
def without_flag(tmp_path):
    """As an upgrade leaves a cluster whose ConfigMap lacked the flag."""
    cluster = FakeCluster(tmp_path, {"cp1": {}}, KUBEADM)
    cluster.operations.update(STAND_INS)
    cluster.api_server()
    return cluster


def plan(cluster, **variables):
    shown = []
    context = cluster.context(belay_timeout=None, **variables)
    Migration(context, Keyring(), Narrator(lambda text, tone: shown.append(text))).run(check_mode=True)
    return "\n".join(shown)


@pytest.mark.parametrize("path", [USUAL, "/etc/kubernetes/enc/c.yaml"])
def test_the_file_that_a_dropped_flag_named_is_found_and_its_key_kept(without_flag, path):
    without_flag.write("cp1", path, config(provider("aescbc", mine=KEY_A)))
    shown = plan(without_flag, **({} if path == USUAL else {"belay_encryption_path": path}))
    assert f"Target: secrets under aescbc key 'mine' ({Keyring().add(KEY_A)})" in shown


def test_without_that_file_nothing_is_planned(without_flag):
    with pytest.raises(Refusal, match="No key on the hosts"):
        plan(without_flag, belay_encryption_provider="aescbc")


def test_a_late_mutation_names_the_migrations_own_variable(without_flag, monkeypatch):
    """A rescue has no ready server to ask before it starts, so only the rewrite meets the webhook."""
    options = []
    monkeypatch.setattr(preconditions, "require_rewritable", lambda *arguments: options.append(arguments[1].options))
    monkeypatch.setattr(rewrite.RewriteJob, "_resolve", lambda *_arguments, **_options: [])
    monkeypatch.setattr(rewrite, "_mutations", lambda *_arguments: ["secrets a/b would be altered."])
    without_flag.write("cp1", USUAL, config(provider("aescbc", mine=KEY_A)))
    plan(without_flag)
    for given, name in ((options[0], "belay_encryption_allow_mutation"), (rewrite.RewriteOptions(), "allow_mutation")):
        with pytest.raises(Refusal, match=f"consent with {name}: true"):
            rewrite.RewriteJob(None, "cp1", given, print).rewrite(["secrets"])


@pytest.mark.parametrize("resources", [("secrets", "configmaps"), ("*.*",)])
def test_a_rescue_keeps_the_resources_that_have_no_encrypted_object_yet(without_flag, resources):
    without_flag.write("cp1", USUAL, document(entry(provider("aescbc", mine=KEY_A), IDENTITY, resources=resources)))
    assert f"Target: {', '.join(resources)} under aescbc key 'mine'" in plan(without_flag)


def test_a_file_that_opens_nothing_does_not_choose_the_target(without_flag, monkeypatch):
    monkeypatch.setitem(GROUP, "prefix", "")
    without_flag.write("cp1", USUAL, document(entry(provider("aescbc", mine=KEY_A), resources=("configmaps",))))
    assert "Target: secrets under aescbc key 'key-" in plan(without_flag, belay_encryption_provider="aescbc")


def test_another_unfinished_change_comes_first(without_flag):
    without_flag.write("cp1", "/var/lib/belay/endpoint/journal.json", "{}")
    with pytest.raises(Refusal, match="The move of the API endpoint is unfinished"):
        plan(without_flag)


@pytest.mark.parametrize("phase", ["preparing", "prepared", "dropping"])
def test_only_a_rotation_that_rests_lets_it_begin(without_flag, phase):
    without_flag.write("cp1", USUAL, document(entry(provider("aescbc", mine=KEY_A))))
    without_flag.write("cp1", "/var/lib/belay/credentials/journal.json", json.dumps({"format": 1, "phase": phase}))
    if phase == "prepared":
        assert "under aescbc key 'mine'" in plan(without_flag)
    else:
        with pytest.raises(Refusal, match="The rotation of credentials is unfinished"):
            plan(without_flag)


@pytest.mark.parametrize("journal", [{"format": 2, "phase": "prepared"}, {"format": 1}])
def test_a_rotations_journal_that_is_not_understood_counts_as_unfinished(without_flag, journal):
    without_flag.write("cp1", "/var/lib/belay/credentials/journal.json", json.dumps(journal))
    with pytest.raises(Refusal, match="The rotation of credentials is unfinished"):
        plan(without_flag)
