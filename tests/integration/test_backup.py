"""Backups of real etcd and API servers, and what a restore refuses before it stops anything. No test here restores."""

import contextlib
import hashlib
import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from tests.lab import pki
from tests.lab.cluster import wait_for
from tests.lab.encryption import KEY_A, KEY_B, config, forms_of, provider
from tests.lab.recovery import BACKUPS, Recoverer, RecoveryLab

AESCBC = config(provider("aescbc", key=KEY_A))
PASSWORD = b"only for this test"


@pytest.fixture(scope="module")
def lab():
    with RecoveryLab(1, AESCBC, members=("e1",), events=True) as lab:
        lab.store("one", "two")
        yield lab


@pytest.fixture(scope="module")
def made(lab, tmp_path_factory):
    """A set, and its fetched copy. Tests change only copies of them."""
    folder = tmp_path_factory.mktemp("made")
    return Recoverer(lab, folder, vault_password=PASSWORD).back_up(belay_backup_fetch_dir=str(folder / "fetched"))


@pytest.fixture
def operator(lab, tmp_path):
    """No test may stop a program, or leave a restore open."""
    processes = lab.processes()
    yield Recoverer(lab, tmp_path, vault_password=PASSWORD)
    assert lab.processes() == processes
    assert [*lab.folder.glob("*/var/lib/belay/restore/*"), *lab.folder.glob("*/var/lib/etcd*/belay-*")] == []
    assert list(lab.folder.glob("*/var/lib/belay/*/.belay-work-*")) == []


@pytest.fixture
def copy(lab, made):
    folder = lab.folder / "cp1/copy"
    yield shutil.copytree(lab.folder / "cp1" / BACKUPS / made.values["id"], folder)
    shutil.rmtree(folder)


def flip(path, position):
    content = bytearray(path.read_bytes())
    content[position] ^= 1
    path.write_bytes(content)


def test_a_set_has_both_snapshots_and_every_hosts_files_for_its_owner_alone(lab, made):
    made.succeeded("scratch etcd on e1", "All 2 that are encrypted open")
    folder = lab.folder / "cp1" / BACKUPS / made.values["id"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]} == {0o600, 0o700}
    manifest = json.loads((folder / "manifest.json").read_bytes())
    assert {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()} == {
        *manifest["files"],
        "manifest.json",
        "backup.json",
    }
    assert {"etcd.db", "etcd-1.db", "hosts/e1/etc/ssl/etcd/ssl/etcd-ca.key", "hosts/e1/etc/etcd-events.env"} < set(
        manifest["files"]
    )
    assert (folder / "encryption-config.yaml").read_text() == AESCBC
    assert "kind: ClusterConfiguration" in (folder / "kubeadm-config.yaml").read_text()
    assert manifest["uid"] == lab.api.ok("GET", "/api/v1/namespaces/kube-system")["metadata"]["uid"]
    # A host that runs only etcd never gets the keys to its data.
    assert not (lab.folder / "e1" / BACKUPS).exists()
    assert not any(form in made.text + json.dumps(manifest) for form in forms_of(KEY_A))


def test_the_plan_names_what_is_lost_and_changes_nothing(lab, made, operator):
    lab.store("later")
    lab.api.ok("PATCH", "/api/v1/namespaces/default/secrets/one", {"stringData": {"value": "edited"}})
    lab.api.ok("DELETE", "/api/v1/namespaces/default/secrets/two")
    plan = operator.restore("latest", confirm=False).succeeded(
        "Age: ",
        "Keys: They match",
        "CAs: They match",
        "created after the backup: - 1 secrets: default/later",
        "changed after the backup: - 1 secrets: default/one",
        "deleted after the backup: - 1 secrets: default/two",
        "etcd-events ready on e1",
    )
    assert plan.values["ready"] and not plan.changed


def test_without_a_source_the_backups_are_listed(made, operator):
    operator.restore(None).refused("Set belay_restore_from", f"{made.values['id']} ", "UTC, proved")
    operator.restore("/nowhere").refused("/nowhere exists neither on cp1 and e1 nor on the controller")
    operator.restore("/etc").refused("is a folder without backup.json")
    operator.restore("cp9:/etc").refused("cp9, which is not in the inventory")


def rewrite_with_checksums(folder):
    """Alter a file as somebody would who knows the format."""
    manifest, mark = (json.loads((folder / name).read_bytes()) for name in ("manifest.json", "backup.json"))
    (folder / "kubeadm-config.yaml").write_bytes(b"")
    manifest["files"]["kubeadm-config.yaml"] = {"size": 0, "sha256": hashlib.sha256().hexdigest()}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    mark["manifest_sha256"] = hashlib.sha256((folder / "manifest.json").read_bytes()).hexdigest()
    (folder / "backup.json").write_text(json.dumps(mark))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: os.truncate(folder / "etcd.db", 4096), "etcd.db has 4,096 bytes, and not"),
        (lambda folder: flip(folder / "etcd.db", 20000), "etcd.db does not have the checksum"),
        (lambda folder: (folder / "etcd-1.db").unlink(), "etcd-1.db is missing"),
        (lambda folder: flip(folder / "encryption-config.yaml", -20), "encryption-config.yaml does not have"),
        (lambda folder: flip(folder / "hosts/cp1/etc/kubernetes/ssl/ca.crt", 99), "ssl/ca.crt does not have"),
        (lambda folder: flip(folder / "manifest.json", 30), "manifest.json does not have the checksum"),
        (lambda folder: (folder / "manifest.json").unlink(), "manifest.json is missing"),
        (lambda folder: (folder / "backup.json").unlink(), "backup.json is missing"),
        (lambda folder: os.truncate(folder / "backup.json", 9), "backup.json is not what belay.k8s writes"),
        (lambda folder: (folder / "backup.json").write_text('{"format": 2}'), "has format 2, which this belay.k8s"),
        (rewrite_with_checksums, "is not the one that the hosts have on record"),
    ],
)
def test_a_damaged_set_is_refused(operator, copy, damage, message):
    damage(copy)
    operator.restore("/copy").refused(message)
    operator.restore("cp1:/copy/etcd.db", confirm=False).refused(message)


def test_a_plain_snapshot_must_be_whole_and_hold_this_cluster(operator, copy):
    for name in ("backup.json", "manifest.json"):
        (copy / name).unlink()
    operator.restore(copy / "etcd.db", confirm=False).succeeded(
        "a snapshot of etcd", "Keys: They match", "CAs: They match: the cluster CA", "stays as it is"
    )
    operator.restore("/copy/etcd-1.db").refused("holds no Kubernetes cluster under /registry")
    flip(copy / "etcd.db", 20000)
    operator.restore("/copy/etcd.db").refused("does not fit the hash that etcd wrote at its end")
    os.truncate(copy / "etcd.db", 8192)
    operator.restore("/copy/etcd.db").refused("cut short or no snapshot")
    operator.restore("/copy/etcd.db", belay_restore_skip_hash_check=True).refused("snapshot restore ended with status")


def test_a_plain_snapshot_that_trusts_a_retired_ca_does_not_match(lab, operator, tmp_path):
    path = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication"
    before = lab.api.ok("GET", path)["data"].get("requestheader-client-ca-file")
    lab.api.ok("PATCH", path, {"data": {"requestheader-client-ca-file": pki.issue("retired").certificate_pem.decode()}})
    lab.etcdctl("snapshot", "save", str(tmp_path / "plain.db"))
    lab.api.ok("PATCH", path, {"data": {"requestheader-client-ca-file": before}})
    operator.restore(tmp_path / "plain.db", confirm=False).succeeded("CAs: They do not match", "clients' CAs")


def test_a_fetched_set_is_encrypted_and_opens_only_whole_and_with_the_password(made, operator, tmp_path):
    fetched = shutil.copytree(made.values["fetched"], tmp_path / "fetched")
    assert {path.name: stat.S_IMODE(path.stat().st_mode) for path in fetched.iterdir()} == {
        "key.vault": 0o600,
        "set.sealed": 0o600,
    }
    assert (fetched / "key.vault").read_bytes().startswith(b"$ANSIBLE_VAULT")
    operator.restore(fetched, confirm=False).succeeded("Tried: It is whole")
    flip(fetched / "set.sealed", 5000)
    operator.restore(fetched).refused("set.sealed was altered")
    operator.vault_password = b"another"
    operator.restore(made.values["fetched"]).refused("No vault password opens")
    operator.vault_password = None
    operator.back_up(belay_backup_fetch_dir=str(tmp_path)).refused("Give a vault password")


def test_another_clusters_backup_is_refused_although_it_has_the_same_key(lab, made, operator, tmp_path):
    with RecoveryLab(1, AESCBC) as other:
        theirs = Recoverer(other, tmp_path).back_up().succeeded()
        folder = shutil.copytree(other.folder / "cp1" / BACKUPS / theirs.values["id"], tmp_path / "foreign")
    operator.restore(folder).refused("the backup of another cluster", "another cluster CA, another service-account key")
    operator.restore(shutil.copy(folder / "etcd.db", tmp_path)).refused("the backup of another cluster")
    consent = {"belay_restore_certificates": "hosts"}
    operator.restore(folder, confirm=False, **consent).succeeded("the cluster CA was replaced", "would be refused")
    # In a shared folder, `latest` is the set that these hosts have made, or else it is refused.
    shutil.copytree(folder, lab.folder / "cp1/shared" / theirs.values["id"])
    shutil.copytree(lab.folder / "cp1" / BACKUPS, lab.folder / "cp1/shared", dirs_exist_ok=True)
    operator.restore("latest", confirm=False, belay_backup_dir="/shared").succeeded("CAs: They match")
    histories = [path.rename(path.with_suffix(".away")) for path in lab.folder.glob("*/var/lib/belay/backup/*.json")]
    operator.restore("latest", belay_backup_dir="/shared", **consent).refused("The sets are of 2 clusters")
    for path in histories:
        path.rename(path.with_suffix(".json"))
    operator.restore(folder, belay_restore_certificates="backup").refused("e1 is not in the backup with the same name")


def test_hosts_that_are_not_ready_stop_it(made, operator):
    plan = operator.restore("latest", confirm=False, belay_stop_commands={}).succeeded("cannot start like this")
    assert not plan.values["ready"]
    operator.restore("latest", belay_stop_commands={}).refused("e1: it has a belay_root, so set belay_stop_commands")
    operator.restore("latest", belay_stop_commands={"etdc": "true"}).refused("names etdc", "Did you mean etcd?")
    operator.silent = ("e1",)
    operator.restore("latest").refused("e1 cannot be reached", "belay_lost_hosts")


def test_a_set_that_its_own_keys_do_not_open_is_kept_but_fails_and_displaces_none(lab, made, operator):
    options = {"belay_backup_dir": "/retained", "belay_backup_keep": 1}
    first = operator.back_up(**options).succeeded().values["id"]
    lab.configure(config(provider("aescbc", key=KEY_B)))
    try:
        operator.back_up(**options).refused("it is not proved", "Nothing in it opens", "Restart no API server")
        assert len(list((lab.folder / "cp1/retained").iterdir())) == 2
        operator.restore("latest", **options).refused("No key of the backup", "belay_restore_allow_unreadable")
        operator.restore(first, confirm=False, **options).succeeded("Keys: They do not match")
    finally:
        lab.configure(AESCBC)
    last = operator.back_up(**options).succeeded("Removed: ").values["id"]
    assert [path.name for path in (lab.folder / "cp1/retained").iterdir()] == [last]


def test_without_etcds_programs_the_backup_fails_unless_the_proof_is_waived(operator):
    options = {"belay_backup_dir": "/unproved", "belay_etcd_programs": "/opt/none"}
    operator.back_up(**options).refused("is kept, but it is not proved", "are not in /opt/none", "belay_backup_prove")
    assert operator.back_up(**options, belay_backup_prove=False).succeeded().values["proved"] is False


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"belay_backup_dir": "backups"}, "must be an absolute path"),
        ({"belay_backup_dir": "/etc/kubernetes/manifests/x"}, "outside /etc/kubernetes"),
        ({"belay_backup_keep": -1}, "belay_backup_keep is -1"),
        ({"belay_backup_copies": 0}, "belay_backup_copies is 0"),
    ],
)
def test_bad_settings_are_named(operator, variables, message):
    operator.back_up(**variables).refused(message)


def scratch_processes(lab):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            found += [path] if f"--data-dir={lab.folder}" in (line := path.read_text()) and "=scratch" in line else []
    return found


def test_the_next_run_clears_away_what_a_killed_backup_has_left(lab, operator):
    options = {"belay_backup_dir": "/killed"}
    operator.is_killed_in = lambda operations: "start_scratch_etcd" in operations
    operator.back_up(**options)
    assert scratch_processes(lab) and list(lab.folder.glob("cp1/killed/.belay-work-*/etcd.db"))
    operator.is_killed_in = lambda operations: False
    made = operator.back_up(**options).succeeded().values["id"]
    wait_for("end of the scratch etcd", lambda: not scratch_processes(lab))
    assert [path.name for path in (lab.folder / "cp1/killed").iterdir()] == [made]


def test_the_playbooks_change_nothing_under_check_mode_even_with_consent(lab, made, operator, controller):
    groups = {"control_plane": ["cp1"], "etcd": ["e1"]}
    children = {group: {"hosts": {name: lab.variables_of(name) for name in names}} for group, names in groups.items()}
    controller.write(controller.inventory, {"all": {"children": children}})
    sets = list((lab.folder / "cp1" / BACKUPS).iterdir())
    run = controller.play(
        "belay.k8s.backup", "belay.k8s.restore", "--check", belay_restore_confirm=True, belay_restore_from="latest"
    )
    run.succeeded("each of the 2 etcd clusters", "Keys: They match", "without --check")
    assert run.report is None and list((lab.folder / "cp1" / BACKUPS).iterdir()) == sets
