"""Migrations with KMS that are killed, that lose their plugin on the way, and that start from other set-ups."""

import shutil

import pytest

from plugins.module_utils._portable.changes import CHANGES
from plugins.module_utils._portable.errors import HostError
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._changes.encryption import migration
from tests.integration.migrating import (
    AESCBC,
    MIGRATE,
    is_unfinished,
    kill_at,
    objects,
    read_until,
    readable_after_a_restart,
)
from tests.lab import kms as lab_kms
from tests.lab.cluster import Lab
from tests.lab.encryption import config
from tests.lab.kms import Vault, abstract_socket, stored_key_ids
from tests.lab.migration import Operator
from tests.lab.traffic import SECRETS

pytestmark = pytest.mark.exhaustive

COUNT = 20
CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"


def filled(lab):
    lab.api.create_secrets(COUNT)
    return objects(lab.api)


def writes(aim):
    return [f"{host}: write a file that {aim}" for host in ("cp1", "cp2")]


def killed_after_each(lab, controller, steps, restarts=True, **variables):
    """Each run gets one step further. Restarting all servers in between does what the steps that restart would."""
    before = objects(lab.api)
    controller.write_inventory(lab.hosts, belay_installer="kubeadm", **variables)
    for step in steps:
        process = controller.start(MIGRATE)
        read_until(process, rf"Step \d+: {step}")
        kill_at(process, r"Step \d+:")
        assert is_unfinished(lab) and (not restarts or readable_after_a_restart(lab, before))
    run = controller.play(MIGRATE).succeeded()
    assert objects(lab.api) == before and not is_unfinished(lab)
    return run


def test_killed_after_every_change_on_the_way_there(controller):
    with Lab(2, AESCBC, layout="kubeadm") as lab, lab_kms.for_lab(lab) as kms:
        filled(lab)
        steps = [*writes("reads"), "change kubeadm", *writes("writes"), "rewrite", "compact", *writes("drops")]
        killed_after_each(lab, controller, steps, **kms.as_target)
        assert stored_key_ids(lab) == {kms.key_id: COUNT}


def test_killed_after_every_change_for_a_new_key_and_on_the_way_back(controller):
    with Lab(2, config(), layout="kubeadm") as lab, lab_kms.for_lab(lab, socket=abstract_socket()) as kms:
        lab.configure(config(kms.provider()))
        lab.restart()
        before, first, second = filled(lab), kms.key_id, kms.rotate()
        killed_after_each(lab, controller, ["rewrite"], restarts=False).succeeded(f"'{first}'. The old key may go")
        kms.forget(first)
        assert stored_key_ids(lab) == {second: COUNT}

        steps = [*writes("reads"), *writes("writes"), "rewrite", "compact", *writes("drops")]
        run = killed_after_each(lab, controller, steps, belay_encryption_provider="aesgcm")
        run.succeeded(f"'{second}'. The old key may go")
        kms.stop("cp1")
        assert readable_after_a_restart(lab, before)


def test_a_plugin_that_fails_on_the_way_stops_it_before_the_next_restart(tmp_path, monkeypatch):
    with Lab(2, AESCBC, layout="kubeadm") as lab, lab_kms.for_lab(lab) as kms:
        before, operator = filled(lab), Operator(lab, tmp_path, "kubeadm", kms.as_target)
        operator.inventory["belay_encryption_kms"]["timeout"] = "2s"

        def stops(step, fault, *texts):
            restarts = []

            def breaks():
                restarts.append(len(lab.restarts()) + ("restart" in step))
                fault()

            with monkeypatch.context() as patch:  # belay_timeout would shorten the wait for a restart too.
                patch.setattr(migration, "WORK_SECONDS", 8)
                operator.migrate(meanwhile={step: breaks}).refused(*texts, "The migration is unfinished")
            assert [len(lab.restarts())] == restarts

        def recovers():
            kms.set_on("cp1"), kms.set_on("cp2")
            assert readable_after_a_restart(lab, before)

        stops("cp1: restart", lambda: kms.stop("cp2"), "cp2:", "Connection refused")
        kms.start("cp2")
        stops("change kubeadm", lambda: kms.set_on("cp2", delay=3), "timed out after 2 s")
        recovers()
        stops("cp1: restart", lambda: kms.set_on("cp2", **kms.other_keys()), "cannot unwrap what the one on cp2 wraps")
        recovers()

        # The whole KMS is replaced just before the old key would go. Each plugin agrees with the other.
        other = kms.other_keys()
        stops("compact", lambda: [kms.set_on(host, **other) for host in ("cp1", "cp2")], "no longer unwraps")
        assert all("aescbc" in host.config_file.read_text() for host in lab.hosts)
        recovers()
        operator.migrate().succeeded()
        assert stored_key_ids(lab) == {kms.key_id: COUNT} and readable_after_a_restart(lab, before)


def test_from_v1_with_two_resources_to_v2_under_a_changing_key_and_on_to_another_plugin(tmp_path):
    lab = Lab(1, config(), layout="kubeadm", version="1.29", flags={"feature-gates": "KMSv1=true"})
    with lab, lab_kms.for_lab(lab, "old") as old, lab_kms.for_lab(lab, "new", socket=abstract_socket()) as new:
        lab.hosts[0].mount("old", old.folder)
        lab.configure(config(old.provider("v1", cachesize=100), resources=["secrets", "configmaps"]))
        lab.restart()
        lab.api.create_secrets(COUNT)
        lab.api.ok("POST", CONFIG_MAPS, {"metadata": {"name": "one"}, "data": {"a": "b"}})
        before, operator = objects(lab.api, SECRETS, CONFIG_MAPS), Operator(lab, tmp_path, "kubeadm")
        assert lab.stored_prefixes() == {"kms:old": COUNT} and "kms_key_lost" not in operator.guard()
        operator.migrate().refused("do not write with one provider of KMS v2")
        operator.migrate(**old.as_target).refused("needs a name of its own")

        run = operator.migrate(meanwhile={"rewrite": new.rotate}, **new.as_target)
        run.succeeded("The KMS has a new key, with the ID 'new-2'", "KMS v1 provider 'old' any more")
        new.forget("new-1"), old.stop("cp1")
        assert stored_key_ids(lab) == {"new-2": COUNT} and set(stored_key_ids(lab, "configmaps")) == {"new-2"}
        assert readable_after_a_restart(lab, before, SECRETS, CONFIG_MAPS) and operator.guard() == {}

        with lab_kms.for_lab(lab, "third") as third:
            operator.migrate(
                **third.as_target, belay_encryption_resources=["secrets", "configmaps", "events"]
            ).succeeded()
            new.stop("cp1")
            assert (
                stored_key_ids(lab) == {"third-1": COUNT}
                and operator.guard("upgrade", belay_kube_version="1.29.9") == {}
            )
            assert readable_after_a_restart(lab, before, SECRETS, CONFIG_MAPS)


def test_with_automatic_reload_only_the_mount_takes_a_restart(tmp_path):
    lab = Lab(1, AESCBC, layout="kubeadm", flags={"encryption-provider-config-automatic-reload": "true"})
    with lab, lab_kms.for_lab(lab) as kms:
        before = filled(lab)
        Operator(lab, tmp_path, "kubeadm").migrate(**kms.as_target).succeeded()
        assert lab.restarts() == ["cp1", "cp1"]
        assert stored_key_ids(lab) == {kms.key_id: COUNT} and readable_after_a_restart(lab, before)


def test_from_plaintext_to_vault_through_a_new_version_of_its_key_and_back(tmp_path):
    with Lab(1, layout="kubeadm") as lab:
        before, vault, operator = filled(lab), Vault(lab), Operator(lab, tmp_path, "kubeadm")
        with lab_kms.for_lab(lab, "vault", vault=vault.settings) as kms:
            operator.migrate(**kms.as_target).succeeded()
            assert stored_key_ids(lab) == {"kubernetes/1": COUNT} and readable_after_a_restart(lab, before)

            vault.post("transit/keys/kubernetes/rotate")
            vault.post("transit/keys/kubernetes/config", min_decryption_version=2)
            assert "too old" in operator.guard()["kms_key_lost"].evidence[2]
            vault.post("transit/keys/kubernetes/config", min_decryption_version=1)
            assert list(operator.guard()) == ["kms_old_key"]
            operator.migrate().succeeded("the key ID 'kubernetes/1'. The old key may go")
            vault.post("transit/keys/kubernetes/config", min_decryption_version=2, min_encryption_version=2)
            vault.post("transit/keys/kubernetes/trim", min_available_version=2)
            assert stored_key_ids(lab) == {"kubernetes/2": COUNT} and readable_after_a_restart(lab, before)
            assert operator.guard() == {}

            operator.migrate(belay_encryption_provider="identity", belay_encryption_allow_decrypt=True).succeeded()
        assert lab.stored_prefixes() == {"plaintext": COUNT} and readable_after_a_restart(lab, before)


def test_a_new_key_outlasts_one_slow_call_and_is_remembered_after_a_late_failure(tmp_path):
    def failing(operation, times, kind):
        left = [None] * times

        def stand_in(host, **arguments):
            if left and (operation == "etcd_compact" or stored_key_ids(lab) == {kms.key_id: COUNT}):
                left.pop()
                raise HostError("timed out", kind)
            return {**READS, **CHANGES}[operation](host, **arguments)

        operator.operations[operation] = stand_in

    with Lab(1, config(), layout="kubeadm") as lab, lab_kms.for_lab(lab, socket=abstract_socket()) as kms:
        lab.configure(config(kms.provider()))
        lab.restart()
        filled(lab), kms.rotate()
        operator = Operator(lab, tmp_path, "kubeadm")
        failing("kms_unwrap", 1, "kms_plugin"), failing("etcd_compact", 1, "failed")
        operator.migrate().refused("Step", "compact etcd", "timed out. The migration is unfinished")
        aside = lab.hosts[0].path("/var/lib/etcd/belay-before-1")
        shutil.copytree(next(lab.hosts[0].path("/var/lib/belay/backups").iterdir()), aside)
        run = operator.migrate().succeeded("1. compact etcd", "the key ID 'lab-1'. The old key may go")
        assert "belay-before-1" in run.text.partition("still need the old key")[2].partition("Earlier data")[0]
