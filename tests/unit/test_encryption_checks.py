"""Each state gives exactly these findings; the near misses give none."""

import json
import subprocess
from dataclasses import replace

import pytest
import yaml

from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._base.versions import Version
from plugins.plugin_utils._kube.kubeadm_config import KubeadmConfig
from plugins.plugin_utils._model.check import all_checks
from tests.lab.encryption import IDENTITY, KEY_A, KEY_B, config, document, entry, provider
from tests.unit.scenario import NEW_HOST, NO_FILE, NO_FLAG, PATH, UNREACHABLE, Scenario, setup, stored

BOX_A, BOX_B, CBC_A = provider("secretbox", key=KEY_A), provider("secretbox", key=KEY_B), provider("aescbc", key=KEY_A)
A, B, CBC = config(BOX_A), config(BOX_B), config(CBC_A)
UNDER_A, UNDER_B, UNDER_CBC = (
    stored("secretbox", secret=KEY_A),
    stored("secretbox", secret=KEY_B),
    stored("aescbc", secret=KEY_A),
)
MAPS_UNDER_A = stored("secretbox", secret=KEY_A, resource="configmaps")
KMS = {"kms": {"apiVersion": "v2", "name": "vault", "endpoint": "unix:///run/kms.sock"}}
KMS_V1 = {"kms": {"name": "vault", "endpoint": "unix:///run/kms.sock"}}
ELSEWHERE = "/etc/kubernetes/enc/config.yaml"
VOLUME = {"name": "enc", "hostPath": "/etc/kubernetes/enc", "mountPath": "/etc/kubernetes/enc"}
MOUNTED = setup(ELSEWHERE, volumes=[VOLUME])
WITHOUT_FLAG = KubeadmConfig(setup(None), "v1beta4")
PLAIN_FIRST = document(entry(IDENTITY, BOX_A))
MARKED = config(BOX_B, CBC_A) + "---\nbelay_migration_unfinished: yes\n"


def kubeadm(*arguments, **options):
    return Scenario(*arguments, installer="kubeadm", **options)


FIRES = {
    "only the controller has the key": (Scenario([B], [UNDER_A], token=KEY_A), "error unreadable"),
    "the run restores the key of a server that is down": (
        Scenario([B], [UNDER_A], token=KEY_A, token_is_extra_var=True, server={"ready": False}),
        "warning key_loss",
    ),
    "recovering onto blank hosts": (
        Scenario([NEW_HOST], [], "upgrade", kubeadm_config=None),
        "error credentials_mismatch",
    ),
    "the upgrade moves the file": (Scenario([A], [UNDER_A], now=MOUNTED), "error credentials_mismatch"),
    "removing the only holder, etcd unread": (
        Scenario([A, config(BOX_A, CBC_A)], None, "remove_node", removed=("cp2",)),
        "error key_loss",
    ),
    "kubeadm joins without the flag": (
        kubeadm([A, NEW_HOST], [UNDER_A], "cluster", kubeadm_config=WITHOUT_FLAG),
        "error flag_dropped, warning flag_dropped",
    ),
    "the run cures a wrong key": (
        Scenario([A, B], [UNDER_A], token=KEY_A, token_is_extra_var=True),
        "warning key_loss",
    ),
    "the default moved": (Scenario([CBC] * 3, [UNDER_CBC]), "error provider_change"),
    "identity first": (Scenario([PLAIN_FIRST], [UNDER_A]), "error provider_change"),
    "kms first": (Scenario([config(KMS)], []), "error provider_change"),
    "old provider still needed": (Scenario([config(BOX_B, CBC_A)], [UNDER_B, UNDER_CBC]), "error key_loss"),
    "old provider, etcd unread": (Scenario([config(BOX_B, CBC_A)], None), "error key_loss"),
    "old provider no longer needed": (Scenario([config(BOX_B, CBC_A)], [UNDER_B]), "warning key_loss"),
    "textbook rotation": (
        Scenario([config(provider("secretbox", key2=KEY_B, key=KEY_A))], [UNDER_A, stored("secretbox", "key2", KEY_B)]),
        "error key_loss",
    ),
    "another key name": (
        Scenario([config(provider("secretbox", key2=KEY_A))], [stored("secretbox", "key2", KEY_A)]),
        "error key_loss",
    ),
    "another key name, nothing stored yet": (
        Scenario([config(provider("secretbox", key2=KEY_A))], []),
        "error key_loss",
    ),
    "more resources than the inventory": (
        Scenario([config(BOX_A, resources=["secrets", "configmaps"])], [UNDER_A, MAPS_UNDER_A]),
        "error resource_dropped",
    ),
    "second entry": (
        Scenario(
            [document(entry(BOX_A, IDENTITY), entry(BOX_A, IDENTITY, resources=["configmaps"]))],
            [UNDER_A, MAPS_UNDER_A],
        ),
        "error resource_dropped",
    ),
    "different keys in one batch": (
        Scenario([A, B], [UNDER_A, UNDER_B], "cluster"),
        "error key_loss, error unreadable",
    ),
    "different keys one by one": (Scenario([A, B], [UNDER_A, UNDER_B]), "error members_disagree, error unreadable"),
    "new host alone": (
        Scenario([A, NEW_HOST], [UNDER_A], "cluster", limit=["cp2"]),
        "error credentials_mismatch, error members_disagree",
    ),
    "new host first": (
        Scenario([NEW_HOST, A], [UNDER_A], token=KEY_B),
        "error credentials_mismatch, error members_disagree",
    ),
    "another token as an extra var": (
        Scenario([A], [UNDER_A], token=KEY_B, token_is_extra_var=True),
        "error credentials_mismatch",
    ),
    "a tag that writes the file without reading the key": (
        Scenario([A], [UNDER_A], token=KEY_B, tag_reads_key=False),
        "error credentials_mismatch",
    ),
    "that tag from a clean checkout": (Scenario([A], [UNDER_A], tag_reads_key=False), "error credentials_mismatch"),
    "a token of the wrong size": (Scenario([NEW_HOST], [], "cluster", token=b"short"), "error config_invalid"),
    "stale credentials, unused": (Scenario([A], [UNDER_A], token=KEY_B), "warning credentials_mismatch"),
    "file deleted, key in the credentials": (
        Scenario([NO_FILE], [UNDER_CBC], token=KEY_A),
        "error provider_change, warning not_loaded",
    ),
    "file deleted, key gone": (Scenario([NO_FILE], [stored("aescbc")]), "error unreadable, warning not_loaded"),
    "turned off in an upgrade": (Scenario([A], [UNDER_A], enabled=False), "error flag_dropped"),
    "turned off, no upgrade yet": (Scenario([A], [UNDER_A], "cluster", enabled=False), "warning flag_dropped"),
    "turned off, and a host joins": (
        Scenario([A, NEW_HOST], [UNDER_A], "cluster", enabled=False),
        "error config_invalid, warning flag_dropped",
    ),
    "a host joins from a ConfigMap without the flag": (
        Scenario([A, NEW_HOST], [UNDER_A], "cluster", kubeadm_config=WITHOUT_FLAG),
        "error flag_dropped, error members_disagree",
    ),
    "turned on without an upgrade": (Scenario([NO_FLAG], [stored("identity")], "cluster"), "warning not_in_effect"),
    "turned on in an upgrade": (
        Scenario([NO_FLAG] * 2, [stored("identity")]),
        "warning not_in_effect, warning plaintext_left",
    ),
    "plaintext left": (Scenario([A], [UNDER_A, stored("identity")]), "warning plaintext_left"),
    "a trailing document": (Scenario([A + "---\n"], [UNDER_A]), "error config_invalid"),
    "a tag that Ansible refuses": (
        Scenario([A.replace("name: key", "name: !local key")], [UNDER_A]),
        "error config_invalid",
    ),
    "mid-migration": (Scenario([MARKED], [UNDER_CBC]), "error migration_unfinished"),
    "a journal alone": (
        Scenario([A], [UNDER_A], "scale", member={"has_migration_journal": True}),
        "error migration_unfinished",
    ),
    "kubeadm drops the flag": (kubeadm([A], [UNDER_A], kubeadm_config=WITHOUT_FLAG), "error flag_dropped"),
    "kubeadm drops the mount": (
        kubeadm([A], [UNDER_A], now=MOUNTED, kubeadm_config=KubeadmConfig(setup(ELSEWHERE))),
        "error flag_dropped",
    ),
    "kubeadm drops the mount of a file whose keys are unused": (
        kubeadm([PLAIN_FIRST], [stored("identity")], now=MOUNTED, kubeadm_config=KubeadmConfig(setup(ELSEWHERE))),
        "error flag_dropped",
    ),
    "the flag goes, and the file is invalid": (
        Scenario([A + "extra: 1\n"], [UNDER_A], enabled=False),
        "error flag_dropped",
    ),
    "the flag goes, and the file is invalid, etcd unread": (
        kubeadm([A + "extra: 1\n"], None, kubeadm_config=WITHOUT_FLAG),
        "error flag_dropped",
    ),
    "the flag goes, and the file is deleted": (
        kubeadm([NO_FILE], [UNDER_A], kubeadm_config=WITHOUT_FLAG),
        "error flag_dropped, warning not_loaded",
    ),
    "the flag goes, and the file is not mounted": (
        Scenario([A], [UNDER_A], enabled=False, now=setup(ELSEWHERE)),
        "error flag_dropped",
    ),
    "the upgrade keeps a flag that has no mount": (
        kubeadm([A], [UNDER_A], now=setup(ELSEWHERE), kubeadm_config=KubeadmConfig(setup(ELSEWHERE))),
        "error not_mounted",
    ),
    "kubeadm may patch the flag in": (
        kubeadm([A], [UNDER_A], kubeadm_config=WITHOUT_FLAG, member={"patches": ("p",)}),
        "warning flag_dropped",
    ),
    "not mounted": (kubeadm([A], [UNDER_A], "cluster", now=setup(ELSEWHERE), kubeadm_config=None), "error not_mounted"),
    "a mount that only starts alike": (
        kubeadm([A], [UNDER_A], "cluster", now=setup("/etc/kubernetes/ssl2/c.yaml"), kubeadm_config=None),
        "error not_mounted",
    ),
    "strict from 1.31": (
        kubeadm([A + "extra: 1\n"], [UNDER_A], now=setup(version=Version(1, 30)), target=Version(1, 31)),
        "error config_invalid",
    ),
    "KMS v1 from 1.29": (
        kubeadm([config(KMS_V1)], [], now=setup(version=Version(1, 28)), target=Version(1, 29)),
        "error config_invalid",
    ),
    "no identity for plaintext": (
        kubeadm([document(entry(BOX_A))], [stored("identity")]),
        "error unreadable, warning plaintext_left",
    ),
    "renamed already": (Scenario([A], [stored("secretbox", "key2", KEY_A)]), "error unreadable"),
    "two aescbc keys of one name": (
        kubeadm([config(provider("aescbc", key=KEY_B), CBC_A)], [UNDER_CBC]),
        "error unreadable",
    ),
    "half-done rotation": (
        kubeadm([config(BOX_B, CBC_A), config(CBC_A, BOX_B)], [UNDER_CBC]),
        "warning members_disagree",
    ),
    "another hash loaded": (Scenario([A], [UNDER_A], server={"loaded_digest": "0" * 64}), "warning not_loaded"),
    "written after the start": (Scenario([A], [UNDER_A], server={"started": 40}), "warning not_loaded"),
    "started without the flag": (Scenario([A], [UNDER_A], server={"encrypts": False}), "warning not_loaded"),
    "removing the only holder": (
        Scenario([A, config(BOX_A, CBC_A)], [UNDER_CBC], "remove_node", removed=("cp2",)),
        "error key_loss, warning unreadable",
    ),
    "removing a node from a broken cluster": (Scenario([A], [stored("aescbc")], "remove_node"), "warning unreadable"),
}

QUIET = {
    "the last step of a decryption": kubeadm([PLAIN_FIRST], [stored("identity")], kubeadm_config=WITHOUT_FLAG),
    "the upgrade drops the flag of an invalid file that nothing needs": kubeadm(
        [A + "extra: 1\n"], [stored("identity")], kubeadm_config=WITHOUT_FLAG
    ),
    "kubeadm joins with the flag": kubeadm([A, NEW_HOST], [UNDER_A], "cluster"),
    "recovering onto blank hosts with the credentials": Scenario(
        [NEW_HOST], [], "upgrade", token=KEY_A, kubeadm_config=None
    ),
    "healthy": Scenario([A] * 3, [UNDER_A, stored("identity", resource="configmaps")]),
    "healthy, with credentials": Scenario([A] * 3, [UNDER_A], "cluster", token=KEY_A),
    "a binary key": Scenario(
        [config(provider("secretbox", key=bytes(range(32))))], [stored("secretbox", secret=bytes(range(32)))]
    ),
    "the algorithm is pinned": Scenario([CBC] * 3, [UNDER_CBC], algorithm="aescbc"),
    "scale leaves the file alone": Scenario([CBC] * 3, [UNDER_CBC], "scale"),
    "resources are pinned": Scenario(
        [config(BOX_A, resources=["secrets", "configmaps"])],
        [UNDER_A, MAPS_UNDER_A],
        resources=("configmaps", "secrets"),
    ),
    "a wildcard takes over": Scenario([A], [UNDER_A], resources=("*.",)),
    "new host in a batch": Scenario([NEW_HOST, A], [UNDER_A], "cluster"),
    "new host alone, with the right credentials": Scenario(
        [A, NEW_HOST], [UNDER_A], "cluster", limit=["cp2"], token=KEY_A
    ),
    "the right token as an extra var": Scenario([A], [UNDER_A], token=KEY_A, token_is_extra_var=True),
    "a tag that skips reading the key, with the token pinned": Scenario(
        [A], [UNDER_A], token=KEY_A, tag_reads_key=False
    ),
    "a tag that reads the key, from a clean checkout": Scenario([A], [UNDER_A], tag_reads_key=True),
    "the run cures an invalid file": Scenario([A + "extra: 1\n"], [UNDER_A]),
    "first install": Scenario([NEW_HOST] * 3, [], "cluster", kubeadm_config=None),
    "encryption is off": Scenario([NO_FLAG] * 3, [stored("identity")], enabled=False),
    "kubeadm keeps the flag and the mount": kubeadm([A], [UNDER_A], now=MOUNTED, kubeadm_config=KubeadmConfig(MOUNTED)),
    "kubeadm with several keys": kubeadm(
        [config(provider("aescbc", new=KEY_B, old=KEY_A))] * 2, [stored("aescbc", "old", KEY_A)]
    ),
    "two secretbox keys of one name": kubeadm([config(BOX_B, BOX_A)], [UNDER_A]),
    "not strict in 1.30": kubeadm(
        [A + "extra: 1\n"], [UNDER_A], now=setup(version=Version(1, 29)), target=Version(1, 30)
    ),
    "KMS v1 with its gate": kubeadm(
        [config(KMS_V1)], [], kubeadm_config=KubeadmConfig(setup(**{"feature-gates": "KMSv1=true"}))
    ),
    "reloaded since the write": Scenario([A], [UNDER_A], server={"started": 40, "reloaded": 60}),
    "reset": Scenario([CBC], [stored("aescbc")], "reset"),
}


def found(report):
    return {f"{r.finding.severity.value} {r.id.partition('.')[2]}" for r in report.findings}


@pytest.mark.parametrize("name", FIRES)
def test_fires(name):
    scenario, expected = FIRES[name]
    report = scenario.report()
    assert found(report) == set(expected.split(", "))
    assert report.stops_the_run == ("error" in expected)
    assert all(r.finding.message and r.finding.evidence and r.finding.fix for r in report.findings)


@pytest.mark.parametrize("name", QUIET)
def test_stays_quiet(name):
    report = QUIET[name].report()
    assert (found(report), report.status) == (set(), "passed")


def test_every_check_fires_somewhere():
    fired = {word for _scenario, expected in FIRES.values() for word in expected.replace(",", "").split()}
    names = {check.id.partition(".")[2] for check in all_checks() if check.id.startswith("encryption.")}
    # These need Ansible's own reading, or a real migration: see test_variables, test_predicted_server and
    # test_migration_advice.
    names = {name for name in names if not name.startswith("kms_")}  # test_kms_checks.py has real plugins for them.
    assert names - fired == {"variable_misread", "flag_repeated", "retired_key", "resource_unknown"}


def test_the_resources_in_the_fix_clear_the_finding():
    scenario = FIRES["second entry"][0]
    assert 'kube_encryption_resources: ["secrets", "configmaps"]' in scenario.report().findings[0].finding.fix
    assert found(replace(scenario, resources=("secrets", "configmaps")).report()) == set()


@pytest.mark.parametrize("text", [A, json.dumps(yaml.safe_load(A)), A.replace("\n", "\r\n")])
def test_the_command_in_the_fix_prints_the_live_key(tmp_path, text):
    (tmp_path / "file").write_text(text)
    command = FIRES["stale credentials, unused"][0].report().findings[0].finding.fix.splitlines()[-1]
    assert subprocess.check_output(command.replace(PATH, str(tmp_path / "file")), shell=True) == KEY_A


def test_pinning_is_not_offered_where_it_would_lose_data():
    renamed = Scenario([config(provider("aescbc", key1=KEY_A))], [stored("aescbc", "key1", KEY_A)])
    assert "kube_encryption_algorithm" not in renamed.report().findings[0].finding.fix
    assert "kube_encryption_algorithm: aescbc" in FIRES["the default moved"][0].report().findings[0].finding.fix


@pytest.mark.parametrize(
    ("scenario", "status"),
    [
        (Scenario([A, UNREACHABLE], [UNDER_A]), "failed"),
        (Scenario([UNREACHABLE], None, enabled=False), "failed"),
        (Scenario([NO_FLAG, UNREACHABLE], [stored("identity")], enabled=False), "unknown"),
        (Scenario([A, UNREACHABLE], [UNDER_A], "remove_node"), "unknown"),
        (Scenario([A], None), "unknown"),
        (Scenario([A], None, server={"loaded_digest": "0" * 64}), "failed"),
        (Scenario([NO_FILE], None), "failed"),
        (kubeadm([A], [UNDER_A], kubeadm_config=Unknown("forbidden")), "failed"),
        (kubeadm([A], [UNDER_A], "cluster", kubeadm_config=Unknown("forbidden")), "unknown"),
    ],
)
def test_not_knowing_never_passes_and_blocks_where_data_could_be_lost(scenario, status):
    report = scenario.report()
    assert report.status == status
    assert not any(name.startswith("error") for name in found(report))
