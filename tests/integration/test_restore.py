"""Restores onto hosts that are folders, with real etcd and API servers."""

import json
import re
import shutil

import pytest

from tests.lab import binaries, kms
from tests.lab.encryption import KEY_A, KEY_B, config, forms_of, provider
from tests.lab.recovery import BACKUPS, SECRETS, Recoverer, RecoveryLab

AESCBC = config(provider("aescbc", key=KEY_A))
exhaustive = pytest.mark.exhaustive


def revision(lab):
    return int(lab.api.ok("GET", SECRETS)["metadata"]["resourceVersion"])


def members(lab):
    return sorted(member["name"] for member in json.loads(lab.etcdctl("member", "list", "--write-out=json"))["members"])


def leftovers(lab):
    patterns = ("var/lib/belay/restore/journal.json", "var/lib/belay/restore/staged-files.json", "var/**/.belay-work-*")
    patterns += ("var/lib/etcd*/belay-staged-*", "var/lib/etcd*/belay-moving-*", "etc/kubernetes/belay-stopped")
    return [path for pattern in patterns for path in lab.folder.glob(f"*/{pattern}")]


@exhaustive
def test_back_up_rotate_destroy_and_restore_through_the_playbooks(controller):
    with RecoveryLab(1, AESCBC, members=("cp1", "e2", "e3"), layout="kubeadm") as lab:
        hosts = {name: lab.variables_of(name) for name in lab.names}
        groups = {"control_plane": {"hosts": {"cp1": hosts["cp1"]}}, "etcd": {"hosts": hosts}}
        controller.write(controller.inventory, {"all": {"children": groups}})
        controller.variables["belay_checks"] = ["encryption.*", "upgrade.etcd_health"]
        vault = ("--vault-password-file", controller.write("password", "only for this test"))
        lab.store("one", "two")
        before = lab.secrets()
        output = (
            controller.play("belay.k8s.backup", *vault, belay_backup_fetch_dir="fetched").succeeded("Proved:").output
        )
        (fetched,) = (controller.folder / "fetched").iterdir()

        operator = Recoverer(lab, controller.folder, "kubeadm", etcd_hosts=lab.members)
        operator.migrate(belay_encryption_rotate="leak").succeeded()
        rotated = lab.stored_prefixes()
        lab.store("later")
        seen = revision(lab)
        lab.destroy_data()
        shutil.rmtree(lab.folder / "cp1" / BACKUPS)

        options = {"belay_restore_from": f"fetched/{fetched.name}", "belay_restore_confirm": True}
        run = controller.play("belay.k8s.restore", *vault, **options)
        assert run.succeeded("Keys: They do not match", "It cannot be listed", "The cluster is restored").is_clean()
        assert lab.secrets() == before and members(lab) == ["cp1", "e2", "e3"] and leftovers(lab) == []
        # The key that was retired is neither written with nor kept.
        assert lab.stored_prefixes().keys() == rotated.keys() and "key\n" not in lab.hosts[0].config_file.read_text()
        assert not any(form in output + run.output for form in forms_of(KEY_A))
        # A client that resumes its watch is told to list again.
        assert revision(lab) > seen
        watch = lab.api.request("GET", f"{SECRETS}?watch=1&resourceVersion={seen}&timeoutSeconds=5")
        assert "too old resource version" in str(watch)

        processes = lab.processes()
        again = Recoverer(lab, controller.folder, "kubeadm", vault_password=b"only for this test").restore(fetched)
        assert not again.succeeded("runs on this backup already").changed and not again.values["migrate"]
        assert lab.processes() == processes


def restore_and_kill(lab, operator, operations, source, label):
    """Kill a restore in the module run that `operations` picks. Return whether it got that far."""
    operator.is_killed_in = operations
    operator.restore(source, belay_restore_label=label)
    operator.is_killed_in = lambda _operations: False
    return operator.is_dead


def first(name):
    return lambda operations: name in operations


def test_a_restore_that_is_killed_again_and_again_finishes_with_both_clusters_and_keeps_the_old_data(tmp_path):
    with RecoveryLab(1, AESCBC, members=("cp1", "e2"), events=True) as lab:
        operator = Recoverer(lab, tmp_path)
        lab.store("one")
        events = "/api/v1/namespaces/default/events"
        lab.api.ok("POST", events, {"metadata": {"name": "kept"}, "involvedObject": {"namespace": "default"}})
        before, made = lab.secrets(), operator.back_up().succeeded().values["id"]
        lab.api.ok("DELETE", f"{events}/kept")
        lab.store("later")
        for operation in ("stage_data", "stop_programs", "exchange_data", "start_programs"):
            assert restore_and_kill(lab, operator, first(operation), made, None), operation
        operator.back_up().refused("A restore is unfinished")
        operator.restore(made, confirm=False).succeeded("The restore is unfinished")
        # All that it needs is on the members by now.
        shutil.move(lab.folder / "cp1" / BACKUPS, tmp_path / "gone")
        done = operator.restore(None).succeeded("Resuming")
        assert lab.secrets() == before and lab.api.ok("GET", f"{events}/kept") and leftovers(lab) == []
        assert len(done.values["aside"]) == 4

        old = re.sub(r"^cp1:", "", done.values["aside"][0]) + "/member/snap/db"
        plan = operator.restore(old, confirm=False, belay_restore_skip_hash_check=True)
        plan.succeeded("deleted after the backup: - 1 secrets: default/later")


@exhaustive
def test_a_restore_killed_in_each_module_run_finishes_when_run_again(tmp_path):
    """Each round has other keys on the hosts than in the backup, so that files are written too."""
    with RecoveryLab(1, AESCBC, members=("cp1", "e2"), layout="kubeadm") as lab:
        operator = Recoverer(lab, tmp_path, "kubeadm")
        lab.store("one")
        before, made, killed = lab.secrets(), operator.back_up().succeeded().values["id"], []
        # What only looks changes nothing, so a kill there is one between its neighbours.
        changing = {"take_lease", "write_pieces", "start_scratch_etcd", "stage_data", "put_record", "stop_programs"}
        changing |= {"exchange_data", "back_up", "put_staged_files", "start_programs", "etcd_clear_alarms"}
        while True:
            lab.store("later")
            lab.configure(config(provider("secretbox", other=KEY_B)))
            seen, counted = revision(lab), []

            def is_next(operations, counted=counted):
                counted += operations[:1] if changing.intersection(operations) else []
                return len(counted) > len(killed)

            label = str(len(killed))
            if not restore_and_kill(lab, operator, is_next, made, label):
                break
            killed.append(counted[-1])
            operator.restore(made, belay_restore_label=label).succeeded()
            assert lab.secrets() == before and revision(lab) > seen and leftovers(lab) == [], killed
            assert len(list(lab.folder.glob("*/var/lib/etcd/belay-before-*/member/snap/db"))) >= 2 * len(killed)
            print(f"finished after a kill in {killed[-1]}, run {len(killed)}", flush=True)
        assert set(killed) == changing


@exhaustive
def test_with_the_quorum_lost_it_restores_onto_the_survivor_and_a_lost_member_cannot_come_back(tmp_path):
    with RecoveryLab(1, AESCBC, members=("cp1", "e2", "e3")) as lab:
        operator = Recoverer(lab, tmp_path)
        lab.store("one")
        before, lost = lab.secrets(), {"belay_lost_hosts": ["e2", "e3"]}
        operator.back_up().succeeded()
        lab.store("later")
        operator.restore("latest", **lost).refused("has members that run, and that no host of this restore has: e")
        lab.stop_members("e2", "e3")
        operator.restore("latest", **lost).succeeded("1 secrets: default/later", "Never start etcd", "e2 and e3")
        assert lab.secrets() == before and members(lab) == ["cp1"]


@exhaustive
def test_hosts_that_were_replaced_get_their_files_back_one_or_all(tmp_path):
    with RecoveryLab(2, AESCBC, members=("cp1", "cp2"), layout="kubeadm") as lab:
        operator = Recoverer(lab, tmp_path, "kubeadm", vault_password=b"only for this test")
        lab.hosts[0].path("/etc/kubernetes/ssl").symlink_to("pki")
        lab.store("one")

        def files():
            paths = [path for host in lab.hosts for path in host.path("/etc").rglob("*")]
            return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}

        before, had = lab.secrets(), files()
        made = operator.back_up(belay_backup_fetch_dir=str(tmp_path / "fetched")).succeeded("on cp1 and cp2").values
        lab.replace_host("cp1")
        operator.restore("latest").succeeded("Backup: cp2:", "Put back the files that cp1 has lost")
        assert lab.secrets() == before and files() == had

        lab.configure(config(provider("secretbox", new=KEY_B)))
        lab.replace_host("cp1")
        operator.restore("latest", belay_restore_label="after a rotation").succeeded()
        lab.store("later")
        assert lab.secrets(1) == lab.secrets() and lab.stored_prefixes() == {"aescbc:key": 1, "secretbox:new": 1}

        for name in lab.names:
            lab.replace_host(name)
        operator.restore(made["fetched"], confirm=False).succeeded("The hosts have none")
        assert not lab.hosts[0].path("/var").exists() or not list(lab.hosts[0].path("/var").rglob("*.*"))
        assert restore_and_kill(lab, operator, first("put_files"), made["fetched"], None)
        operator.restore(made["fetched"]).succeeded()
        assert lab.secrets(1) == before and files() == had and leftovers(lab) == []


@exhaustive
def test_hosts_that_were_installed_anew_keep_their_cas_or_get_those_of_the_backup(tmp_path):
    with RecoveryLab(1, AESCBC, layout="kubeadm") as old:
        old.store("one")
        before, made = old.secrets(), Recoverer(old, tmp_path, "kubeadm").back_up().succeeded().values["id"]
        folder = shutil.copytree(old.folder / "cp1" / BACKUPS / made, tmp_path / "set")
    with RecoveryLab(1, None, layout="kubeadm", like=old) as new:
        operator = Recoverer(new, tmp_path, "kubeadm")
        operator.restore(folder).refused("another cluster")
        done = operator.restore(folder, belay_restore_certificates="hosts").succeeded("Keys: They do not match")
        assert new.secrets() == before and done.values["migrate"]
        published = new.api.ok("GET", "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication")
        assert published["data"]["client-ca-file"] == new.authority.certificate_pem.decode()
        operator.migrate().succeeded()

        operator.restore(folder, belay_restore_certificates="backup", belay_restore_label="2").succeeded("repair_trust")
        assert old.secrets() == before and new.hosts[0].config_file.read_text() == AESCBC


@exhaustive
def test_a_program_that_does_not_stop_leaves_the_cluster_as_it_was(tmp_path):
    with RecoveryLab(1, AESCBC) as lab:
        operator = Recoverer(lab, tmp_path)
        operator.back_up().succeeded()
        lab.store("later")
        commands = {**lab.variables_of("cp1")["belay_stop_commands"], "etcd": "true"}
        operator.restore("latest", belay_stop_commands=commands, belay_timeout=2).refused(
            "etcd still runs 2 s after it was told to stop", "No data was touched"
        )
        lab.hosts[0].wait_until_ready()
        assert "later" in lab.secrets() and leftovers(lab) == []


@exhaustive
def test_an_etcd_with_authentication_an_alarm_and_its_log_elsewhere(tmp_path):
    with RecoveryLab(1, AESCBC, settings={"wal-dir": "/var/wal", "quota-backend-bytes": 12 << 20}) as lab:
        operator = Recoverer(lab, tmp_path)
        lab.store("one")
        before = lab.secrets()
        for command in ("user add root:x", "user add etcd-client:x", "role add root", "user grant-role root root"):
            lab.etcdctl(*command.split())
        for command in ("user grant-role etcd-client root", "auth enable"):
            lab.etcdctl(*command.split())
        with pytest.raises(Exception, match="non-zero"):
            for number in range(40):
                lab.etcdctl("put", f"/filler/{number}", stdin=b"x" * 1_000_000)
        assert b"NOSPACE" in lab.etcdctl("alarm", "list")
        operator.back_up().succeeded("All 1 that are encrypted open")
        settings = lab.folder / "cp1/etc/etcd.env"
        settings.write_text(settings.read_text().replace(str(12 << 20), str(1 << 20)))
        operator.restore("latest").refused("the quota of etcd is 1. Raise it")
        settings.write_text(settings.read_text().replace(str(1 << 20), str(99 << 20)))
        operator.restore("latest").succeeded()
        assert lab.secrets() == before and b"true" in lab.etcdctl("auth", "status")
        assert list(lab.folder.glob("cp1/var/wal/belay-before-*/*.wal"))
        lab.store("later")


@exhaustive
def test_etcd_3_4_has_neither_etcdutl_nor_the_bump(tmp_path):
    with RecoveryLab(1, AESCBC, etcd=binaries.old_etcd()) as lab:
        operator = Recoverer(lab, tmp_path)
        lab.store("one")
        before = lab.secrets()
        operator.back_up().succeeded("etcd 3.4.16 starts on it")
        lab.store("later")
        operator.restore("latest").succeeded("Restart every pod that watches the API")
        assert lab.secrets() == before


@exhaustive
def test_a_migration_that_is_unfinished_is_finished_on_the_restored_data(tmp_path):
    with RecoveryLab(1, AESCBC) as lab:
        operator, target = Recoverer(lab, tmp_path), {"belay_encryption_rotate": "new"}
        operator.write_credentials(KEY_A)
        operator.inventory = {"kube_encryption_algorithm": "aescbc"}
        lab.store("one")
        before = lab.secrets()
        operator.back_up().succeeded()
        assert operator.migrate(killed_at="Step 6:", **target).stopped
        journal = lab.hosts[0].path("/var/lib/belay/encryption/journal.json")
        lab.destroy_data()
        operator.restore("latest").succeeded()
        assert lab.secrets() == before and journal.exists()
        operator.migrate(**target).succeeded()
        assert lab.secrets() == before and not journal.exists() and operator.credentials.read_bytes().strip() != KEY_A
        assert operator.guard("verify") == {}


@exhaustive
def test_data_under_an_earlier_key_id_is_migrated_and_a_dead_plugin_stops_the_restore(tmp_path):
    with RecoveryLab(1, AESCBC, layout="kubeadm") as lab, kms.for_lab(lab) as plugins:
        operator = Recoverer(lab, tmp_path, "kubeadm")
        lab.store("one")
        before, local = lab.secrets(), operator.back_up().succeeded().values["id"]
        operator.migrate(**plugins.as_target).succeeded()
        operator.back_up().succeeded("only while the KMS keeps the key")
        with plugins.dead_on("cp1"):
            operator.restore(local).refused("cp1: the plugin of the KMS v2 provider", "does not work")
        plugins.rotate()
        assert operator.restore("latest").succeeded("Keys: They match").values["migrate"] and lab.secrets() == before


@exhaustive
def test_with_consent_it_ends_although_secrets_cannot_be_read(tmp_path):
    with RecoveryLab(1, AESCBC) as lab:
        operator = Recoverer(lab, tmp_path)
        lab.store("one")
        lab.etcdctl("snapshot", "save", lab.folder / "cp1/plain.db")
        lab.configure(config(provider("secretbox", new=KEY_B)))
        operator.restore("/plain.db").refused("No key of the backup")
        operator.restore("/plain.db", belay_restore_allow_unreadable=True).succeeded("/registry/secrets/default/one")
        assert leftovers(lab) == []
