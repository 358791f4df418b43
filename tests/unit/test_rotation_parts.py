"""The parts of a rotation that need no server: its records, its holders, and Kubespray's renewal timer."""

import json
import os
from types import SimpleNamespace

import pytest

from plugins.module_utils._changes import programs
from plugins.module_utils._portable.paths import JOURNAL, LAST_WRITE
from plugins.plugin_utils._changes.engine.change import ChangeRun
from plugins.plugin_utils._changes.engine.narration import Narrator
from plugins.plugin_utils._changes.restore.histories import Histories
from plugins.plugin_utils._changes.restore.restore import Restore
from plugins.plugin_utils._changes.restore.source import SourceFinder
from plugins.plugin_utils._changes.rotation.beginning import BEGINNING
from plugins.plugin_utils._changes.rotation.executor import RENEWAL_TIMER
from plugins.plugin_utils._changes.rotation.holders import Holders
from plugins.plugin_utils._changes.rotation.model import Journal, Replacement
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._model.changes import BACKUP, ENDPOINT_MOVE, MIGRATION, RESTORE, ROTATION
from plugins.plugin_utils._model.credentials import KEPT_KEYS
from plugins.plugin_utils._transport.fleet import HostFailure
from tests.lab.collection import CHECKOUT
from tests.lab.credentials import Custodian
from tests.lab.layouts import Kubeadm

ID = "20300101T020000Z-3fa9"
FOLDER = f"/var/lib/belay/backups/{ID}-credentials"
FROZEN_BEGINNING = (CHECKOUT / "tests/released/formats/credentials-1/beginning.json").read_text()


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setenv("ANSIBLE_HOME", str(tmp_path / "home"))
    cluster = Kubeadm(tmp_path)
    cluster.custodian = Custodian({name: {"belay_root": str(host.folder)} for name, host in cluster.hosts.items()})
    return cluster


def journal(*kinds, **more):
    replacements = tuple(Replacement(kind, "old", "new") for kind in kinds)
    return Journal(
        ID, "one", **{"asked": list(kinds), **more}, replacements=replacements, backup_folder=FOLDER, began=0
    )


def write_backup(host, folder):
    host.write(f"{folder}/backup.json", json.dumps({"format": 1, "id": ID}))
    host.write(f"{folder}/etcd.db", "data")


def write_history(host, rotation):
    host.write(f"{ROTATION.folder}/history.json", json.dumps({"format": 1, "finished": [rotation.as_finished()]}))


@pytest.mark.parametrize("has_finished", [False, True])
def test_what_a_rotation_without_a_journal_has_left_is_cleared_away(cluster, has_finished):
    first, second, strangers = cluster.hosts["cp1"], cluster.hosts["cp2"], FOLDER.replace("3fa9", "0000")
    write_backup(first, FOLDER)
    write_backup(first, strangers)
    second.write(BEGINNING, FROZEN_BEGINNING)
    second.write(f"{KEPT_KEYS}/a.key", "key")
    if has_finished:
        write_history(first, journal("etcd_ca", is_rollback=True))
    assert cluster.custodian.rotate("rollback", check_mode=True).succeeded().changed and first.path(FOLDER).exists()
    assert cluster.custodian.rotate("rollback").succeeded("nothing to undo").changed
    assert first.path(FOLDER).exists() == has_finished and first.path(strangers).exists()
    assert not list(second.path(KEPT_KEYS).iterdir())
    assert not cluster.custodian.rotate("rollback").succeeded().changed


def test_a_beginning_of_a_later_format_has_nothing_removed(cluster):
    host = cluster.hosts["cp1"]
    write_backup(host, FOLDER)
    host.write(BEGINNING, json.dumps({**json.loads(FROZEN_BEGINNING), "format": 2}))
    cluster.custodian.rotate("rollback").refused("beginning.json has format 2")
    assert host.path(FOLDER).exists()


@pytest.mark.parametrize("phase", ["prepare", "complete"])
def test_a_label_does_not_vouch_for_a_credential_that_was_not_rotated(cluster, phase):
    # The two share a CA, so there was one replacement.
    write_history(cluster.hosts["cp1"], journal("cluster_ca", asked=["cluster_ca", "etcd_ca"]))
    rotate = cluster.custodian.rotate
    rotate(phase, ["etcd_ca", "service_account"], belay_rotate_label="one").refused("but service_account was no part")
    assert not rotate(phase, ["etcd_ca", "cluster_ca"], belay_rotate_label="one").succeeded("complete already").changed


def test_a_restore_finds_the_backup_of_a_rotation_by_the_name_that_it_lists(cluster):
    write_backup(cluster.hosts["cp1"], FOLDER)
    context = cluster.custodian.context(belay_restore_skip_hash_check=True)
    change = ChangeRun(context, RESTORE, ["cp1", "cp2"], Narrator(print))
    finder = SourceFinder(change, None, Histories(change))
    source = finder.find(f"{ID}-credentials")
    assert source.place == f"cp1:{FOLDER}" and "rotation" in source.title


@pytest.mark.parametrize(
    ("text", "migrates"),
    [('{"format": 1, "phase": "prepared"}', True), ('{"format": 2, "phase": "prepared"}', False), ('{"for', False)],
)
def test_a_rotations_journal_that_is_not_understood_holds_up_only_the_migration_after_a_restore(
    cluster, text, migrates
):
    cluster.hosts["cp1"].write(ROTATION.journal, text)
    write_history(cluster.hosts["cp1"], journal("etcd_ca"))
    change = ChangeRun(cluster.custodian.context(), RESTORE, ["cp1", "cp2"], Narrator(print))
    assert Restore(change, Keyring())._migrates(is_needed=True) is migrates
    assert Histories(change).retired_keys == ["old"]


@pytest.mark.parametrize(
    "text", ['{"for', "[7]", '{"format": 2}', '{"format": 1}', '{"format": 1, "finished": [7], "migrations": [7]}']
)
def test_a_restore_names_another_changes_damaged_history_and_takes_the_other_hosts(cluster, text):
    kinds, shown = (BACKUP, ENDPOINT_MOVE, MIGRATION, ROTATION), []
    for path in [LAST_WRITE, JOURNAL, *(f"{kind.folder}/history.json" for kind in kinds)]:
        cluster.hosts["cp1"].write(path, text)
    write_history(cluster.hosts["cp2"], journal("etcd_ca"))
    narrator = Narrator(lambda line, _tone: shown.append(line))
    found = Histories(ChangeRun(cluster.custodian.context(), RESTORE, ["cp1", "cp2"], narrator))
    assert (found.backups, found.moves, found.migrations, found.retired_keys) == ({}, [], [], ["old"])
    assert all("cp1" in line and kind.folder in line for line, kind in zip(shown, kinds)) and len(shown) == 4


def test_a_host_that_falls_silent_is_not_taken_for_a_damaged_history(cluster):
    histories = Histories(ChangeRun(cluster.custodian.context(), RESTORE, ["cp1", "cp2"], Narrator(print)))
    cluster.custodian.silent = ("cp2",)
    with pytest.raises(HostFailure, match="no route"):
        list(histories.backups)


def holders(rotation, pods=(), away=()):
    def call(_kind, _operation, path="", **_arguments):
        return list(pods) if path == "/api/v1/pods" else []

    context = SimpleNamespace(lost=[], installer=SimpleNamespace(node_name=str))
    change = SimpleNamespace(api=SimpleNamespace(call=call), context=context)
    site = SimpleNamespace(change=change, clock=0, hosts={}, away=dict.fromkeys(away, "it does not answer"))
    return [holder.name for holder in Holders(site, rotation).find()]


def pod(name, folder, has_token=True, created="2001-01-01T00:00:00Z"):
    token = [{"projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]}}] if has_token else []
    return {
        "metadata": {"name": name, "namespace": "n", "creationTimestamp": created},
        "spec": {"nodeName": "w1", "volumes": [{"hostPath": {"path": folder}}, *token]},
    }


def test_in_a_rollback_only_the_network_plugins_pods_hold_a_token():
    pods = [
        pod("plugin", "/etc/cni/net.d/"),
        pod("other", "/var/log"),
        pod("tokenless", "/etc/cni/net.d", has_token=False),
        pod("restarted", "/etc/cni/net.d", created="2002-01-01T00:00:00Z"),
    ]
    assert holders(journal("service_account", is_rollback=True, switched=1e9), pods) == ["pod/n/plugin"]
    assert holders(journal("service_account", switched=1e9), pods) == ["pod/n/plugin", "pod/n/other"]
    assert holders(journal("front_proxy_ca", is_rollback=True, switched=1e9), pods) == []


def test_workers_may_be_clients_of_etcd_if_none_was_read():
    assert holders(journal("etcd_ca"), away=["w1"]) == ["host/w1"]
    assert holders(journal("front_proxy_ca"), away=["w1"]) == []


@pytest.mark.parametrize(
    ("on", "has_stamp", "expected"),
    [(True, True, ["stamp", "enable"]), (True, False, ["enable"]), (False, True, ["disable"]), (None, True, [])],
)
def test_the_renewal_timer_does_not_make_up_for_the_time_that_it_was_off(monkeypatch, on, has_stamp, expected):
    stamp, done = f"/var/lib/systemd/timers/stamp-{RENEWAL_TIMER}", []
    paths = SimpleNamespace(isdir=lambda _path: True, exists=lambda path: has_stamp and path == stamp)
    monkeypatch.setattr(programs, "os", SimpleNamespace(path=paths, utime=lambda _path: done.append("stamp")))
    host = SimpleNamespace(root=os.sep, run=lambda argv, _title: done.append(argv[1]), run_command=lambda _argv: (0,))
    assert programs.switch_timer(host, RENEWAL_TIMER, on) and done == expected
