"""Today's code takes up, on real servers, what a release's migration, webhook window and repair left behind."""

import json
import shutil

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from tests.integration.migrating import AESCBC, MIGRATE, is_unfinished, objects
from tests.lab import admission, binaries, layouts, origin_node, pki
from tests.lab.cluster import Lab
from tests.lab.controller import FEW_CHECKS, Controller
from tests.lab.openshift import SECRET
from tests.released.labs import openshift, put_etcd_values, unpack
from tests.released.samples import releases

pytestmark = pytest.mark.parametrize("release", releases(), ids=lambda release: release.name)


def read_json(path):
    return json.loads(path.read_bytes())


class MigratedLab(Lab):
    """Two members that start with a sample's files, on an etcd that has its Secrets."""

    def __init__(self, sample, unpacked):
        super().__init__(2, AESCBC)
        self.sample, self.unpacked = sample, unpacked
        unpack(sample / "files.tar.gz", unpacked)

    def _lay_out(self, host):
        super()._lay_out(host)
        shutil.copytree(self.unpacked / host.name, host.root, dirs_exist_ok=True)
        put_etcd_values(self, self.sample)

    def write_inventory(self, controller):
        controller.write_inventory(self.hosts, **read_json(self.sample / "variables.json"), belay_encryption_pause=0)

    def give_files_to(self, controller):
        """Make it the controller that ran the migration."""
        shutil.copytree(self.unpacked / "controller", controller.folder, dirs_exist_ok=True)

    def backups(self, controller):
        on_hosts = [path for host in self.hosts for path in host.path("/var/lib/belay/backups").glob("*/*")]
        return {path: path.read_bytes() for path in [*on_hosts, *controller.credentials.parent.glob("*.before-*")]}

    def assert_secrets_are_whole(self):
        for host in self.hosts:
            assert list(objects(host.client).values()) == read_json(self.sample / "secrets.json")

    def assert_purge_removes_backups_and_rotates_nothing(self, controller):
        """The inventory has the label of a rotation that the history holds, so no key may change."""
        stored, restarts = self.stored(), self.restarts()
        assert any(path.name == "etcd.db" for path in self.backups(controller))
        controller.play(MIGRATE, belay_encryption_purge=True, belay_encryption_rotate="first").succeeded()
        assert not self.backups(controller)
        assert (self.stored(), self.restarts()) == (stored, restarts)


def test_an_interrupted_migration_is_finished(release, controller, tmp_path):
    with MigratedLab(release / "migration-interrupted", tmp_path / "unpacked") as lab:
        lab.write_inventory(controller)
        assert lab.stored_prefixes().keys() == {"secretbox:key", "aesgcm:key"}
        controller.play(MIGRATE).failed("Another migration is running", "root on lab")

        lab.give_files_to(controller)
        backups = lab.backups(controller)
        controller.play(MIGRATE).succeeded()
        assert lab.stored_prefixes() == {"aesgcm:key": 4} and not is_unfinished(lab)
        journal = read_json(lab.unpacked / "cp1/var/lib/belay/encryption/journal.json")
        assert all(journal["key"]["secret"] in host.config_file.read_text() for host in lab.hosts)
        assert backups.items() <= lab.backups(controller).items()
        lab.assert_secrets_are_whole()
        lab.assert_purge_removes_backups_and_rotates_nothing(controller)


def test_a_finished_migration_is_remembered_and_its_backup_purged(release, controller, tmp_path):
    with MigratedLab(release / "migration-finished", tmp_path / "unpacked") as lab:
        lab.write_inventory(controller)
        lab.give_files_to(controller)
        assert controller.preflight(**FEW_CHECKS).is_clean()
        lab.assert_purge_removes_backups_and_rotates_nothing(controller)
        lab.assert_secrets_are_whole()


def test_an_open_window_is_closed_and_the_webhooks_are_as_they_were(release, controller):
    sample = release / "window-open"
    with admission.cluster() as cluster:
        put_etcd_values(cluster.lab, sample)
        cluster.settle()
        controller.write_inventory(cluster.lab.hosts, belay_kubespray_version="2.30.0")
        controller.play("belay.k8s.verify", belay_checks=["webhooks.window_open"]).failed("full.example.com")
        assert cluster.register_node("w1") == 201

        controller.play("belay.k8s.close_webhook_window").succeeded()
        restored = {"/".join(key): webhooks for key, webhooks in cluster.configurations().items()}
        assert restored == read_json(sample / "webhooks-before.json")


def test_an_interrupted_repair_is_finished(release, collections, tmp_path):
    sample, unpacked = release / "repair-interrupted", tmp_path / "unpacked"
    unpack(sample / "files.tar.gz", unpacked)
    recorded = read_json(sample / "cluster.json")
    pem = recorded["ca"].encode()
    authority = pki.Pair(x509.load_pem_x509_certificate(pem), serialization.load_pem_private_key(pem, None))
    with openshift(authority) as cluster:
        master, worker = cluster.master, cluster.worker
        shutil.rmtree(worker.path(layouts.NODE))
        shutil.copytree(unpacked / "master", master.folder, dirs_exist_ok=True)
        shutil.copytree(unpacked / "worker", worker.folder, dirs_exist_ok=True)
        for kubeconfig in worker.path(layouts.NODE).glob("*.kubeconfig"):
            kubeconfig.write_text(kubeconfig.read_text().replace(recorded["url"], cluster.files.url))
        cluster.api.ok("DELETE", SECRET)
        pods, kept = cluster.pods(), master.files("/var/lib/belay") | worker.files("/var/lib/belay")
        marks = {path for path in kept if path.name.startswith("unfinished-")}
        assert len(marks) == 2 and not worker.path(layouts.ORIGIN_CURRENT).exists()

        controller = Controller(tmp_path, collections, binaries.ansible_core("2.16"))
        controller.inventory = controller.write("hosts.ini", cluster.inventory())
        run = controller.play("belay.k8s.verify", belay_checks=["trust.repair_unfinished"], belay_fail_on="never")
        assert {finding["subject"] for finding in run.findings()} == {master.address, worker.address}
        with cluster.controllers():
            controller.play("belay.k8s.repair_trust", belay_timeout=120).succeeded()

        assert cluster.pods() and not set(cluster.pods()) & set(pods)
        assert worker.path(layouts.ORIGIN_CURRENT).exists()
        origin_node.start(worker.folder, worker.name)  # It raises unless the API server accepts the node.
        assert not [mark for mark in marks if mark.exists()]
        assert all(path.read_bytes() == kept[path] for path in kept.keys() - marks)
