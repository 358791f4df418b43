"""The target that a wish leads to, and the edits to a static pod and to kubeadm's configuration."""

import pytest
import yaml

from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.encryption.model import Target
from plugins.plugin_utils._changes.encryption.records import Journal, read_records
from plugins.plugin_utils._changes.encryption.request import MigrationRequest
from plugins.plugin_utils._changes.encryption.target import choose_place, choose_target
from plugins.plugin_utils._changes.encryption.texts import (
    FilePlace,
    cluster_configuration_text,
    config_text,
    manifest_text,
)
from plugins.plugin_utils._kube import go_yaml
from plugins.plugin_utils._kube.encryption.config import IDENTITY, Config, Entry, Key
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._kube.encryption.reader import read_config
from plugins.plugin_utils._kube.encryption.validation import ServerTraits
from plugins.plugin_utils._kube.static_pod import StaticPod, kubeadm_api_server, read_static_pod
from plugins.plugin_utils._model.history import FinishedMigration
from tests.lab.encryption import KEY_A

KEYRING = Keyring()
LIVE = Key("aescbc", "mine", KEYRING.add(KEY_A))
FILE = Config((Entry(("secrets", "configmaps"), (LIVE,)),))


def target(request, history=(), config=FILE):
    return choose_target(request, [config], [], history, KEYRING)


def test_what_is_not_asked_for_stays():
    assert target(MigrationRequest()).config == FILE


def test_a_label_rotates_once():
    assert target(MigrationRequest(label="q1")).key.fingerprint != LIVE.fingerprint
    assert target(MigrationRequest(label="q1"), [FinishedMigration("1", "/b", "q1")]).key == LIVE


def test_a_retired_key_that_came_back_is_replaced_unless_it_was_chosen_again():
    history = [FinishedMigration("1", "/b", key="other", retired=[LIVE.fingerprint])]
    assert target(MigrationRequest(), history).key.fingerprint != LIVE.fingerprint
    assert (
        target(MigrationRequest("aescbc", spare_key=LIVE.fingerprint), history, Config()).key.fingerprint
        != LIVE.fingerprint
    )
    assert target(MigrationRequest(), [*history, FinishedMigration("2", "/b", key=LIVE.fingerprint)]).key == LIVE


def test_an_exclusion_from_a_wildcard_is_not_dropped_silently():
    config = Config((Entry(("events",), (IDENTITY,)), Entry(("*.*",), (LIVE,))))
    with pytest.raises(Refusal, match="leaves events out of a wildcard"):
        target(MigrationRequest(), config=config)
    assert target(MigrationRequest(resources=("*.*",)), config=config).resources == ("*.*",)


@pytest.mark.parametrize(
    "name", ["key", "y", "1e3", "007", "a: b", "2030-01-31T10:00:00Z", "2030-13-45", "é\n", "it's"]
)
def test_any_key_name_survives_being_written(name):
    config = Config((Entry(("*.*",), (Key("aescbc", name, LIVE.fingerprint), IDENTITY)),))
    file = read_config(config_text(config, KEYRING, marked=True).encode(), Keyring())
    assert (file.config, file.mid_migration, file.rejections(ServerTraits())) == (config, True, [])


def pod(*flags, volumes=()):
    mounts = [{"name": name, "mountPath": path} for name, path in [("k8s-certs", "/etc/kubernetes/pki"), *volumes]]
    container = {"command": ["kube-apiserver", *flags], "env": [{"name": "A", "value": "y"}], "volumeMounts": mounts}
    sources = [{"name": mount["name"], "hostPath": {"path": mount["mountPath"]}} for mount in mounts]
    return {"spec": {"containers": [container], "volumes": sources}}


def edited(data, path, encrypts):
    content = yaml.safe_dump(data, default_style='"').encode()
    return manifest_text(content, read_static_pod(content), FilePlace(path, path), encrypts).encode()


@pytest.mark.parametrize(
    ("path", "mounted"),
    [
        ("/etc/kubernetes/enc/c.yaml", "/etc/kubernetes/enc"),
        ("/etc/c.yaml", "/etc/c.yaml"),
        ("/etc/kubernetes/c.yaml", "/etc/kubernetes/c.yaml"),
        ("/etc/kubernetes/pki/c.yaml", "/etc/kubernetes/pki"),
    ],
)
def test_a_new_mount_hides_nothing_and_goes_with_the_flag(path, mounted):
    with_flag = edited(pod(), path, encrypts=True)
    assert read_static_pod(with_flag).mount_of(path).path == mounted and read_static_pod(with_flag).host_path == path
    assert go_yaml.load(edited(go_yaml.load(with_flag).data, path, encrypts=False)).data == pod()


def test_decrypting_drops_a_mount_of_the_file_alone_and_the_reload_flag():
    flags = ["--encryption-provider-config", "/etc/c.yaml", "--encryption-provider-config-automatic-reload=true"]
    assert (
        go_yaml.load(edited(pod(*flags, volumes=[("own", "/etc/c.yaml")]), "/etc/c.yaml", encrypts=False)).data == pod()
    )


@pytest.mark.parametrize(("version", "others"), [("v1beta3", {"v": "2"}), ("v1beta4", [{"name": "v", "value": "2"}])])
def test_kubeadms_configuration_in_both_shapes(version, others):
    def setup(data):
        return kubeadm_api_server(data["apiServer"]["extraArgs"], data["apiServer"].get("extraVolumes"), "/pki", None)

    before, place = (
        {"apiVersion": f"kubeadm.k8s.io/{version}", "apiServer": {"extraArgs": others}},
        FilePlace("/e/c", "/e/c"),
    )
    after = yaml.safe_load(cluster_configuration_text(before, setup(before), place, True))
    assert setup(after).host_path == "/e/c"
    assert yaml.safe_load(cluster_configuration_text(after, setup(after), place, False)) == before


@pytest.mark.parametrize("value", ["-", ".inf", "-.INF", "y", "1e3", "0o17", "1_0", "--v=2", "10.0.0.1", ""])
def test_the_other_arguments_survive_an_edit(value):
    """`audit-log-path: "-"` is how an API server is told to log to its output."""
    before = {"apiVersion": "kubeadm.k8s.io/v1beta3", "apiServer": {"extraArgs": {"audit-log-path": value}}}
    text = cluster_configuration_text(
        before, kubeadm_api_server({}, [], "/pki", None), FilePlace("/e/c", "/e/c"), False
    )
    assert go_yaml.load(text.encode()).data == before
    assert go_yaml.load(edited(pod("--audit-log-path", value), "/e/c", False)).data == pod("--audit-log-path", value)


def test_a_static_pod_may_have_empty_args():
    data = pod()
    data["spec"]["containers"][0]["args"] = None
    assert read_static_pod(edited(data, "/e/c", encrypts=True)).host_path == "/e/c"


@pytest.mark.parametrize("path", ["/etc/enc/", "enc/c.yaml", "/etc/c.yaml", "/etc/kubernetes/./manifests/c.yaml"])
def test_a_path_that_is_no_place_for_the_file_is_refused(path):
    with pytest.raises(Refusal, match="belay_encryption_path"):
        choose_place(MigrationRequest(), [StaticPod()], path)


def test_a_path_is_compared_as_the_pod_resolves_it():
    assert choose_place(MigrationRequest(), [StaticPod()], "/etc//enc/./c.yaml") == FilePlace(
        "/etc/enc/c.yaml", "/etc/enc/c.yaml"
    )


# Users have these on their hosts: every later release must read them as they are.
JOURNAL_1 = {
    "format": 1,
    "id": "20300131T100000Z-ab12",
    "key": {"provider": "aescbc", "name": "mine", "secret": "YUFhQTExMTFiQmJCMjIyMmNDY0MzMzMzZERkRDQ0NDQ="},
    "resources": ["secrets"],
    "reads_plaintext": True,
    "place": {"path": "/e/c", "host_path": "/e/c"},
    "backup_folder": "/b/2",
    "label": "q2",
    "old_keys": [],
    "originals": {"cp1": ["a", None]},
}
HISTORY_1 = {
    "format": 1,
    "migrations": [{"id": "1", "backup_folder": "/b/1", "label": "q1", "purged": False, "key": "k", "retired": ["r"]}],
}


def test_format_1_of_the_journal_and_the_history():
    states = {"cp1": {"journal": JOURNAL_1, "history": None}, "cp2": {"journal": None, "history": HISTORY_1}}
    journal, history = read_records(states, Keyring())
    assert journal == Journal(
        JOURNAL_1["id"], Target(LIVE, ("secrets",)), FilePlace("/e/c", "/e/c"), "/b/2", "q2", (), {"cp1": ["a", None]}
    )
    assert history == [FinishedMigration("1", "/b/1", "q1", False, "k", ["r"])]


@pytest.mark.parametrize(
    ("journal", "complaint"), [({**JOURNAL_1, "format": 2}, "has format 2"), ({"format": 1}, "damaged")]
)
def test_a_journal_that_cannot_be_understood_is_refused(journal, complaint):
    with pytest.raises(Refusal, match=complaint):
        read_records({"cp1": {"journal": journal, "history": None}}, Keyring())
