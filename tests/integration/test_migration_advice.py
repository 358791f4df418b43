"""What the migration and the guard refuse or advise, and that following the advice works.

All share one API server that is never restarted, and each test leaves its files as they were.
"""

import base64
import errno
import json
import os
import re
import shutil
import time

import pytest

from plugins.plugin_utils._base import local_files
from plugins.plugin_utils._base.errors import Refusal
from tests.integration.migrating import files
from tests.lab.cluster import Lab, wait_for
from tests.lab.encryption import KEY_A, KEY_B, KEY_C, config, forms_of, provider
from tests.lab.migration import STATE, Operator, fingerprint, finished, write_history
from tests.lab.mounts import fill_disk, mount, mount_read_only, with_own_mounts

LIVE = config(provider("secretbox", key=KEY_A))
FIRST, SECOND, THIRD = (f"2020010{day}T000000Z-abcd" for day in (1, 2, 3))
NOTHING_TO_DO = f"Target: secrets under secretbox key 'key' ({fingerprint(KEY_A)})"


@pytest.fixture(scope="module")
def shared_lab():
    with Lab(1, LIVE) as lab:
        lab.api.create_secrets(3)
        names = {"plural": "widgets", "singular": "widget", "kind": "Widget", "shortNames": ["wd"]}
        version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
        spec = {"group": "example.com", "scope": "Cluster", "names": names, "versions": [version]}
        definition = {"metadata": {"name": "widgets.example.com"}, "spec": spec}
        lab.api.ok("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
        wait_for("widgets", lambda: "widgets" in str(lab.api.request("GET", "/apis/example.com/v1")))
        yield lab


@pytest.fixture
def operator(shared_lab, tmp_path, monkeypatch):
    monkeypatch.setenv("ANSIBLE_HOME", str(tmp_path / "home"))
    host, before = shared_lab.hosts[0], files(shared_lab)
    modified = host.config_file.stat().st_mtime
    yield Operator(shared_lab, tmp_path)
    for path in set(files(shared_lab)) - set(before):
        path.unlink()
    host.config_file.write_text(LIVE)
    os.utime(host.config_file, (modified, modified))
    for folder in (host.path("/var"), *(shared_lab.folder / name for name in ("cp2", "etcd1"))):
        shutil.rmtree(folder, ignore_errors=True)
    assert files(shared_lab) == before and len(shared_lab.restarts()) == 1


def has_no_key(text):
    return not any(form in str(text) for key in (KEY_A, KEY_B, KEY_C) for form in forms_of(key))


class TestRetiredKeys:
    """KEY_B has leaked, and a rotation has moved the cluster to KEY_A."""

    @pytest.fixture(autouse=True)
    def rotated(self, operator):
        write_history(operator.lab.hosts, finished(FIRST, KEY_B, KEY_C), finished(SECOND, KEY_A, KEY_B))

    @pytest.mark.parametrize(
        ("installer", "variables"),
        [
            ("kubespray", {"belay_encryption_purge": True}),
            ("kubespray", {"belay_encryption_rotate": "again"}),
            ("kubespray", {"kube_encryption_algorithm": "aesgcm"}),
            ("kubeadm", {"belay_encryption_provider": "aescbc"}),
            ("kubeadm", {"belay_encryption_key": base64.b64encode(KEY_B).decode()}),
        ],
    )
    def test_one_that_is_given_is_refused(self, operator, installer, variables):
        operator.installer = installer
        run = operator.plan(**{"belay_encryption_key": KEY_B.decode(), **variables})
        assert has_no_key(run.refused("belay_encryption_key is the key", f"the migration {SECOND} retired").text)

    def test_each_way_out_of_the_refusal_works(self, operator):
        run = operator.plan(belay_encryption_key=KEY_B.decode()).refused()
        name, value = re.search(r"run again with -e (\w+)=([\w-]+)", run.text).groups()
        operator.plan(belay_encryption_key=KEY_B.decode(), **{name: value}).succeeded(fingerprint(KEY_B), "Plan")
        assert not operator.plan().succeeded(NOTHING_TO_DO).changed
        assert not operator.plan(belay_encryption_key=KEY_A.decode()).succeeded(NOTHING_TO_DO).changed

    def test_consent_covers_one_retirement(self, operator):
        consent = {"belay_encryption_allow_retired_key": FIRST}
        operator.plan(belay_encryption_key=KEY_B.decode(), **consent).refused(f"retired_key={SECOND}")

    def test_one_in_kubesprays_extra_vars_is_refused(self, operator):
        operator.extra_variables["kube_encrypt_token"] = KEY_B.decode()
        operator.plan().refused("kube_encrypt_token is the key")
        finding = operator.guard()["retired_key"]
        assert finding.severity == "error" and finding.fix == "Leave kube_encrypt_token out of the extra vars."
        operator.extra_variables.clear()
        assert operator.guard() == {}

    def test_a_purge_forgets_none(self, operator):
        operator.migrate(belay_encryption_purge=True).succeeded("Purged")
        operator.plan(belay_encryption_key=KEY_B.decode()).refused("retired")

    def test_a_controllers_clock_does_not_decide_which_came_last(self, operator):
        write_history(operator.lab.hosts, finished(THIRD, KEY_B, KEY_C), finished(SECOND, KEY_A, KEY_B))
        operator.plan(belay_encryption_key=KEY_B.decode()).refused("retired")

    @pytest.mark.parametrize("history", [[], [finished(FIRST, KEY_B, KEY_C)]], ids=["replaced", "from an image"])
    def test_the_credentials_backup_tells_what_the_members_forgot(self, operator, history):
        write_history(operator.lab.hosts, *history)
        operator.write_credentials(KEY_A)
        operator.credentials.with_name(f"kube_encrypt_token.before-{SECOND}.creds").write_bytes(KEY_B)
        operator.plan(belay_encryption_key=KEY_B.decode()).refused(f"the migration {SECOND} retired")
        operator.migrate(belay_encryption_purge=True).succeeded("Purged")
        assert os.listdir(operator.credentials.parent) == [operator.credentials.name]
        operator.plan(belay_encryption_key=KEY_B.decode()).refused(f"the migration {SECOND}-recalled retired")
        assert not operator.migrate(belay_encryption_purge=True).succeeded().changed

    def test_a_restored_credentials_file_gets_the_live_key(self, operator):
        operator.write_credentials(KEY_B)
        operator.migrate().succeeded(NOTHING_TO_DO)
        assert operator.credentials.read_bytes().strip() == KEY_A
        operator.migrate(belay_encryption_purge=True).succeeded()
        assert os.listdir(operator.credentials.parent) == [operator.credentials.name]

    def test_one_that_an_earlier_release_went_back_to_is_pointed_out(self, operator):
        write_history(operator.lab.hosts, finished(FIRST, KEY_B, KEY_A), finished(SECOND, KEY_A, KEY_B))
        operator.plan().succeeded(NOTHING_TO_DO, f"was retired once, by the migration {FIRST}")
        assert NOTHING_TO_DO not in operator.plan(belay_encryption_rotate="away").succeeded().text

    def test_an_unfinished_migration_to_one_needs_the_consent(self, operator):
        write_history(operator.lab.hosts)
        operator.migrate(belay_encryption_key=KEY_B.decode(), killed_at="Snapshot:")
        write_history(operator.lab.hosts, finished(SECOND, KEY_A, KEY_B))
        operator.plan().refused("An unfinished migration", f"belay_encryption_allow_retired_key={SECOND}")
        operator.plan(belay_encryption_allow_retired_key=SECOND).succeeded("resuming")

    def test_the_guard_sees_one_in_a_restored_file(self, operator):
        write_history(operator.lab.hosts, finished(FIRST, KEY_B, KEY_A))
        assert operator.guard("verify")["retired_key"].severity == "warning"
        assert NOTHING_TO_DO not in operator.plan().succeeded("rewrite 3 secrets").text

    def test_the_guard_sees_a_run_write_one_from_the_credentials_file(self, operator):
        operator.write_credentials(KEY_B)
        assert "retired_key" not in operator.guard()
        operator.lab.hosts[0].config_file.unlink()
        finding = operator.guard()["retired_key"]
        assert finding.severity == "error" and f"{operator.credentials} holds it" in finding.evidence


class TestResourceNames:
    @pytest.mark.parametrize(
        ("name", "meant"),
        [
            ("configmap", "configmaps"),
            ("deployments", "deployments.apps"),
            ("widgets", "widgets.example.com"),
            ("wd", "widgets.example.com"),
            ("widget.example.com", "widgets.example.com"),
            ("widgets.v1.example.com", "widgets.example.com"),
        ],
    )
    def test_one_that_matches_nothing_is_refused_with_the_nearest(self, operator, name, meant):
        operator.plan(kube_encryption_resources=["secrets", name]).refused(f"Did you mean {meant}?")
        finding = operator.guard(kube_encryption_resources=["secrets", name])["resource_unknown"]
        assert finding.severity == "error" and f"Write {meant} in its place" in finding.fix

        assert "Note" not in operator.plan(kube_encryption_resources=["secrets", meant]).succeeded("Plan").text
        assert "resource_unknown" not in operator.guard(kube_encryption_resources=["secrets", meant])

    def test_a_custom_resource_that_is_not_installed_gets_a_note(self, operator):
        operator.inventory["kube_encryption_resources"] = ["secrets", "gadgets.example.com"]
        operator.plan().succeeded("The cluster has no resource 'gadgets.example.com' yet")
        assert operator.guard()["resource_unknown"].severity == "info"

    @pytest.mark.parametrize(
        ("installer", "variable"),
        [("kubespray", "kube_encryption_resources"), ("kubeadm", "belay_encryption_resources")],
    )
    def test_one_in_the_live_file_is_found_and_can_be_corrected(self, operator, installer, variable):
        operator.lab.configure(config(provider("secretbox", key=KEY_A), resources=["secrets", "configmap"]))
        operator.installer, operator.inventory["kube_encryption_resources"] = installer, ["secrets", "configmap"]
        assert operator.guard("verify")["resource_unknown"].severity == "error"
        finding = operator.guard()["resource_unknown"]
        assert finding.severity == "warning" and variable in finding.fix
        operator.plan().refused(f"Set {variable} to the right names")

        operator.inventory[variable] = ["secrets", "configmaps"]
        operator.plan().succeeded("Target: secrets, configmaps")
        assert not [finding for finding in operator.guard().values() if finding.severity == "error"]


class TestKeysInBackups:
    """As after a restore of etcd from before a rotation: the data is under KEY_A, and the file has only KEY_B."""

    @pytest.fixture(autouse=True)
    def restored(self, operator):
        operator.lab.configure(config(provider("secretbox", key=KEY_B)))
        write_history(operator.lab.hosts, finished(FIRST, KEY_B, KEY_A, backup_folder=f"/srv/own/{FIRST}"))
        yield
        shutil.rmtree(operator.lab.hosts[0].path("/srv"), ignore_errors=True)

    @staticmethod
    def is_named_and_used(operator, place, **variables):
        finding = operator.guard("verify", **variables)["unreadable"]
        assert place in finding.evidence[1] and fingerprint(KEY_A) in finding.evidence[1]
        assert finding.fix.startswith("Run belay.k8s.migrate_encryption")
        run = operator.plan(**variables).succeeded(f"That key is in {place}", "rewrite 3 secrets")
        assert f"Target: secrets under secretbox key 'key' ({fingerprint(KEY_B)})" in run.text
        return has_no_key([run.text, finding, operator.guarded.run.cluster, operator.guarded.snapshot()])

    @pytest.mark.parametrize(
        "path",
        [
            f"/srv/own/{FIRST}/encryption-config.before.yaml",
            f"/var/lib/belay/backups/{SECOND}/encryption-config.yaml",
            "/etc/kubernetes/ssl/secrets_encryption.yaml.1234.2020-01-01@00:00:00~",
        ],
    )
    def test_a_file_on_a_host(self, operator, path):
        host = operator.lab.hosts[0]
        host.write(path, LIVE)
        host.write(f"{os.path.dirname(path)}/backup.json", "{}")
        assert self.is_named_and_used(operator, f"cp1:{path}")

    def test_a_backup_of_the_credentials_file(self, operator):
        operator.write_credentials(KEY_B)
        backup = operator.credentials.with_name(f"kube_encrypt_token.before-{FIRST}.creds")
        backup.write_bytes(KEY_A + b"\n")
        assert self.is_named_and_used(operator, str(backup))

    def test_the_last_good_file_of_a_killed_run(self, operator):
        record = {"format": 1, "good": {operator.lab.config_path: base64.b64encode(LIVE.encode()).decode()}}
        operator.lab.hosts[0].write(f"{STATE}/last-write.json", json.dumps(record))
        assert self.is_named_and_used(operator, f"cp1:{STATE}/last-write.json")

    def test_a_backup_folder_that_the_history_has_forgotten(self, operator):
        for name, content in (("backup.json", "{}"), ("encryption-config.yaml", LIVE)):
            operator.lab.hosts[0].write(f"/srv/other/{SECOND}/{name}", content)
        assert "delet" not in operator.plan().refused("set belay_encryption_backup_dir").text
        assert self.is_named_and_used(operator, "cp1:/srv/other/", belay_encryption_backup_dir="/srv/other")

    def test_a_backup_that_cannot_be_opened_is_named(self, operator):
        operator.write_credentials(KEY_B)
        backup = operator.credentials.with_name(f"kube_encrypt_token.before-{FIRST}.creds")
        backup.write_text("$ANSIBLE_VAULT;1.1;AES256\n3030\n")
        operator.lab.hosts[0].write("/etc/kubernetes/ssl/other.yaml", config(provider("secretbox", key=KEY_C)))
        operator.plan().refused(f"{backup}: it is vaulted", "No key on the hosts")
        cause = operator.guard("verify")["unreadable"].evidence[1]
        assert cause.startswith("no key on the hosts") and f"{backup}: it is vaulted" in cause

    def test_the_key_added_to_a_members_file_as_advised(self, operator):
        operator.plan().refused("Add the key from a backup to one member's file")
        operator.lab.configure(config(provider("secretbox", key=KEY_B, old=KEY_A)))
        operator.plan().succeeded("rewrite 3 secrets")


class TestHostsWithoutAStaticPod:
    @pytest.fixture
    def cp2(self, operator):
        operator.more_members, operator.inventory["belay_encryption_rotate"] = ("cp2",), "now"
        return operator.lab.folder / "cp2"

    @pytest.mark.parametrize("fate", ["renamed", "deleted"])
    def test_a_member_is_refused_unless_it_is_lost(self, operator, cp2, fate):
        shutil.copytree(operator.lab.hosts[0].path("/etc"), cp2 / "etc")
        manifests = cp2 / "etc/kubernetes/manifests"
        if fate == "renamed":
            manifests.rename(manifests.with_name("manifests.off"))
        else:
            shutil.rmtree(manifests)
        operator.plan().refused("cp2: /etc/kubernetes/manifests/kube-apiserver.yaml is missing", "belay_lost_hosts")
        operator.plan(belay_lost_hosts=["cp2"]).succeeded("Plan")

    def test_an_empty_host_that_has_a_control_plane_node_is_refused(self, operator, cp2):
        node = {"metadata": {"name": "cp2", "labels": {"node-role.kubernetes.io/control-plane": ""}}}
        operator.lab.api.ok("POST", "/api/v1/nodes", node)
        run = operator.plan()
        operator.lab.api.ok("DELETE", "/api/v1/nodes/cp2")
        run.refused("the control-plane Node cp2")

    @pytest.mark.parametrize("prepared", [[], ["ssl/ca.crt", "ssl/secrets_encryption.yaml"], ["pki/apiserver.crt"]])
    def test_a_new_host_is_left_out(self, operator, cp2, prepared):
        for name in prepared:
            operator.lab.hosts[0].write(cp2 / "etc/kubernetes" / name, LIVE)
        operator.plan().succeeded("cp2 has no API server yet, and is left out")

    def test_the_last_holder_of_the_history_is_not_removed_unnoticed(self, operator, cp2):
        shutil.copytree(operator.lab.hosts[0].root, cp2, symlinks=True)
        write_history(operator.lab.hosts, finished(FIRST, KEY_A, KEY_B))
        del operator.inventory["belay_encryption_rotate"]
        assert "copies that file" in operator.guard("remove_node", removed=("cp1",))["retired_key"].fix
        assert operator.migrate().succeeded().changed and not operator.migrate().succeeded().changed
        assert "retired_key" not in operator.guard("remove_node", removed=("cp1",))


class TestCredentialsFile:
    """It has KEY_B, so a run with nothing to migrate gives it the live key."""

    @pytest.fixture(autouse=True)
    def stale(self, operator):
        operator.write_credentials(KEY_B)

    @staticmethod
    def holders(operator, key):
        return {path for path in operator.folder.rglob("*") if path.is_file() and key in path.read_bytes()}

    def test_a_bind_mount_is_written_in_place(self, operator):
        source = operator.folder / "mounted"
        source.write_bytes(KEY_B + b" and more\n")

        def migrate():
            mount("--bind", source, operator.credentials)
            operator.migrate().succeeded()

        with_own_mounts(migrate)
        assert self.holders(operator, KEY_A) == {source} and source.read_bytes() == KEY_A + b"\n"

    @pytest.mark.parametrize("obstacle", ["read-only file", "read-only folder", "full disk"])
    def test_one_that_cannot_be_written_is_refused_beforehand(self, operator, obstacle):
        def migrate():
            place = operator.credentials if obstacle == "read-only file" else operator.credentials.parent
            (fill_disk if obstacle == "full disk" else mount_read_only)(place)
            operator.plan(belay_encryption_rotate="now").refused(f"{operator.credentials} must", "Make it writable")

        with_own_mounts(migrate)
        operator.plan(belay_encryption_rotate="now").succeeded()

    def test_the_backup_of_a_link_goes_beside_the_real_file(self, operator):
        real = operator.folder / "safe" / "production.key"
        real.parent.mkdir()
        operator.credentials.rename(real)
        operator.credentials.symlink_to(real)
        operator.migrate().succeeded()
        assert [path.parent for path in self.holders(operator, KEY_B)] == [real.parent]
        assert operator.credentials.is_symlink() and real.read_bytes().strip() == KEY_A
        operator.migrate(belay_encryption_purge=True).succeeded()
        assert self.holders(operator, KEY_B) == set()

    def test_a_hard_link_keeps_no_old_key(self, operator):
        os.link(operator.credentials, operator.folder / "other name")
        operator.migrate(belay_encryption_purge=True).succeeded()
        assert self.holders(operator, KEY_B) == set()

    def test_copies_that_killed_runs_left_are_removed_and_the_operators_own_stay(self, operator):
        left = {"creds.belay-1a2b3c4d": KEY_C, "creds.x1y2_z34": KEY_A, "creds.original": KEY_C}
        for name, key in left.items():
            operator.credentials.with_name(f".kube_encrypt_token.{name}").write_bytes(key)
        operator.migrate().succeeded()
        assert {path.suffix for path in operator.credentials.parent.glob(".*")} == {".original", ".x1y2_z34"}
        operator.migrate(belay_encryption_purge=True).succeeded("x1y2_z34, a stray copy")
        assert [path.suffix for path in operator.credentials.parent.glob(".*")] == [".original"]

    def test_a_purge_that_fails_is_finished_as_advised(self, operator, monkeypatch):
        def fail(path):
            raise Refusal(f"{path} cannot be removed: Input/output error.")

        with monkeypatch.context() as patch:
            patch.setattr(local_files, "remove", fail)
            operator.migrate(belay_encryption_purge=True).refused("run again with belay_encryption_purge")
        assert self.holders(operator, KEY_B)
        operator.migrate(belay_encryption_purge=True).succeeded("Purged")
        assert self.holders(operator, KEY_B) == set()

    def test_a_late_failure_says_where_the_cluster_stands(self, operator, monkeypatch):
        def fail(_source, _target):
            raise OSError(errno.EIO, "Input/output error")

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", fail)
            run = operator.migrate()
        run.refused("Input/output error", "The cluster itself is migrated", fingerprint(KEY_A), "run again")
        assert os.listdir(operator.credentials.parent) == [operator.credentials.name]
        operator.migrate().succeeded()
        assert self.holders(operator, KEY_A) == {operator.credentials}


def test_a_members_file_that_is_a_bind_mount_is_refused_beforehand(operator):
    def migrate():
        mount("--bind", *[operator.lab.hosts[0].config_file] * 2)
        operator.plan(belay_encryption_rotate="now").refused(f"cp1: {operator.lab.config_path} cannot be replaced")

    with_own_mounts(migrate)
    operator.plan(belay_encryption_rotate="now").succeeded()


class TestResuming:
    @pytest.fixture(autouse=True)
    def interrupted(self, operator):
        operator.inventory["belay_encryption_rotate"] = "now"
        operator.migrate(belay_encryption_backup_dir="/var/first", killed_at="Snapshot:")

    def test_another_backup_folder_is_used_until_there_is_a_snapshot(self, operator):
        host = operator.lab.hosts[0]
        (first,) = host.path("/var/first").iterdir()
        (first / "etcd.db").unlink()
        operator.migrate(belay_encryption_backup_dir="/var/second", killed_at="Snapshot:").says("cp1:/var/second/")
        assert [path.parts[-3] for path in host.path("/var").rglob("etcd.db")] == ["second"]
        assert f"/var/first/{first.name}" in host.path(f"{STATE}/history.json").read_text()
        operator.migrate(killed_at="Snapshot:").says("Snapshot: cp1:/var/second/", "resuming")

    def test_a_full_backup_folder_is_answered_with_that_advice(self, operator):
        (first,) = operator.lab.hosts[0].path("/var/first").iterdir()
        (first / "etcd.db").unlink()

        def resume():
            fill_disk(first)
            operator.migrate().refused("/var/first", "name another in belay_encryption_backup_dir")

        with_own_mounts(resume)

    def test_variables_that_cannot_apply_any_more_are_not_ignored_silently(self, operator):
        operator.plan(belay_encryption_backup_dir="/var/second").succeeded("has its snapshot in cp1:/var/first/")
        operator.plan(belay_encryption_path="/etc/enc/c.yaml").succeeded("belay_encryption_path is not used")
        operator.plan(kube_cert_dir="/etc/kubernetes/other").refused("Finish it with its own variables first")
        assert "Note" not in operator.plan(belay_encryption_backup_dir="/var/first/").succeeded().text


class TestOldCopies:
    @pytest.fixture(autouse=True)
    def rotated(self, operator):
        write_history(operator.lab.hosts, finished(FIRST, KEY_A, KEY_B))

    def test_those_on_etcd_hosts_and_under_another_prefix_are_listed(self, operator):
        operator.etcd_hosts, host = ("etcd1",), operator.lab.hosts[0]
        host.write(operator.lab.folder / "etcd1/srv/saved/etcd-2020-01-01_00:00:00/snapshot.db", "")
        host.write("/etc/kubernetes/tmp/kubeadm-backup-etcd-2020-01-01/etcd/member", "")
        host.write(f"{operator.lab.config_path}.bak", config(provider("aescbc", old=KEY_B)))
        run = operator.migrate(belay_encryption_purge=True, etcd_backup_prefix="/srv/saved/")
        shutil.rmtree(host.path("/etc/kubernetes/tmp"))
        run.succeeded(
            "etcd1:/srv/saved/etcd-2020-01-01_00:00:00",
            "cp1:/etc/kubernetes/tmp/kubeadm-backup-etcd-2020-01-01",
            f"cp1:{operator.lab.config_path}.bak",
        )
        assert "could not look" not in run.text

    def test_it_says_where_it_could_not_look(self, operator):
        operator.etcd_hosts, operator.silent = ("etcd1", "etcd2", "etcd3"), ("etcd2",)
        run = operator.migrate(belay_encryption_purge=True, belay_lost_hosts=["etcd3"], etcd_backup_prefix="{{ no }}")
        run.succeeded("could not look", "etcd1: etcd_backup_prefix", "etcd2: no route", "etcd3: it is in belay_lost")

    def test_an_etcd_that_the_inventory_lacks_is_named(self, operator):
        operator.installer = "kubeadm"
        operator.migrate(belay_encryption_purge=True).succeeded(f"the hosts of {operator.lab.etcd_url}")


class TestLease:
    def test_a_read_only_home_does_not_stop_a_run(self, operator):
        operator.write_credentials(KEY_B)
        (operator.folder / "home").mkdir()

        def migrate():
            mount_read_only(operator.folder / "home")
            assert operator.migrate().succeeded().changed

        with_own_mounts(migrate)

    @pytest.mark.parametrize(("seconds", "advised"), [(100, False), (86400, True)])
    def test_one_from_a_clock_that_was_set_back_can_be_cleared(self, operator, seconds, advised):
        lease = {"format": 1, "run": "0123", "by": "someone", "expires": time.time() + seconds}
        operator.lab.hosts[0].write(f"{STATE}/lease.json", json.dumps(lease))
        run = operator.plan().refused("Another migration is running")
        assert (f"remove {STATE}/lease.json on cp1" in run.text) == advised
        operator.lab.hosts[0].path(f"{STATE}/lease.json").unlink()
        operator.plan().succeeded()
