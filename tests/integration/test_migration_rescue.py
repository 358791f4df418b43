"""States that the guard reports, and that the migration repairs from the files and etcd alone."""

import pytest

from tests.integration.migrating import KUBESPRAY, MIGRATE, files, objects
from tests.lab.cluster import Lab
from tests.lab.encryption import KEY_A, KEY_B, config, provider


def split_keys(lab, kind):
    """Each member has stored Secrets under its own key, and both keys are named `key`. Neither can restart."""
    lab.configure(config(provider(kind, key=KEY_B)), lab.hosts[1:])
    lab.restart(lab.hosts[1:])
    created = {}
    for host in lab.hosts:
        for number in range(3):
            secret = {"metadata": {"name": f"{host.name}-{number}"}, "stringData": {"a": "b"}}
            created[secret["metadata"]["name"]] = host.client.ok("POST", "/api/v1/namespaces/default/secrets", secret)[
                "data"
            ]
    lab.restart(wait=False)
    return created


@pytest.mark.exhaustive
def test_members_with_different_keys_when_none_is_ready(controller):
    with Lab(2, config(provider("secretbox", key=KEY_A))) as lab:
        created = split_keys(lab, "secretbox")
        controller.write_inventory(lab.hosts, **KUBESPRAY)
        assert "encryption.members_disagree" in controller.preflight(belay_operation="upgrade").failed().ids()
        assert not any(host.client.is_ready() for host in lab.hosts)
        assert controller.play(MIGRATE, "belay.k8s.preflight").is_clean()
        for host in lab.hosts:
            assert {name: item["data"] for (_path, name), item in objects(host.client).items()} == created


def test_two_aescbc_keys_of_one_name_are_explained_and_left_alone(controller):
    with Lab(2, config(provider("aescbc", key=KEY_A))) as lab:
        split_keys(lab, "aescbc")
        controller.write_inventory(lab.hosts, **KUBESPRAY)
        before = files(lab)
        controller.play(MIGRATE).failed("No file can safely hold two aescbc keys of one name", "Export the smaller set")
        assert files(lab) == before


@pytest.mark.parametrize("state", ["renamed", pytest.param("deleted", marks=pytest.mark.exhaustive)])
def test_a_renamed_key_and_a_deleted_file_with_the_server_stopped(controller, state):
    with Lab(1, config(provider("aescbc", key2=KEY_A))) as lab:
        lab.api.create_secrets(5)
        before, host = objects(lab.api), lab.hosts[0]
        host.stop()
        if state == "renamed":
            lab.configure(config(provider("aescbc", key=KEY_A)))
        else:
            host.config_file.unlink()
            controller.write(controller.credentials, KEY_A)
        controller.write_inventory(lab.hosts, **KUBESPRAY, kube_encryption_algorithm="aescbc")
        controller.preflight().failed()
        assert controller.play(MIGRATE, "belay.k8s.preflight").is_clean()
        assert objects(lab.api) == before and lab.stored_prefixes() == {"aescbc:key": 5}


@pytest.mark.exhaustive
def test_a_half_done_manual_rotation(controller):
    with Lab(2, config(provider("secretbox", key=KEY_A, key2=KEY_B))) as lab:
        lab.api.create_secrets(3, "old")
        lab.configure(config(provider("secretbox", key2=KEY_B, key=KEY_A)), lab.hosts[:1])
        lab.restart(lab.hosts[:1])
        lab.api.create_secrets(3, "new")
        before = objects(lab.api)
        controller.write_inventory(lab.hosts, **KUBESPRAY)
        controller.preflight().failed("encryption.key_loss")
        assert controller.play(MIGRATE, "belay.k8s.preflight").is_clean()
        assert objects(lab.hosts[1].client) == before and lab.stored_prefixes() == {"secretbox:key": 6}


@pytest.mark.exhaustive
def test_a_flag_that_an_upgrade_dropped_is_put_back(controller):
    with Lab(1, config(provider("aescbc", mine=KEY_A)), layout="kubeadm") as lab:
        lab.api.create_secrets(5)
        before, host = objects(lab.api), lab.hosts[0]
        lab.set_kubeadm_api_server({})
        host.set_flags({"encryption-provider-config": None})
        lab.restart(wait=False)
        controller.write_inventory(lab.hosts, belay_installer="kubeadm")
        controller.play(MIGRATE, belay_encryption_provider="aescbc").failed("set belay_encryption_path")
        run = controller.play(MIGRATE, "belay.k8s.preflight", belay_encryption_path=lab.config_path)
        assert run.is_clean() and objects(lab.api) == before and lab.stored_prefixes() == {"aescbc:mine": 5}


@pytest.mark.exhaustive
def test_the_file_that_a_moved_flag_leaves_behind_is_named(controller):
    with Lab(1, config(provider("aescbc", key=KEY_A))) as lab:
        lab.api.create_secrets(5)
        before, host, own = objects(lab.api), lab.hosts[0], f"{lab.cert_dir}/own.yaml"
        host.config_file.rename(host.path(own))
        host.set_flags({"encryption-provider-config": own})
        lab.restart()
        controller.write_inventory(lab.hosts, **KUBESPRAY)
        run = controller.play(MIGRATE).succeeded()
        assert f"cp1:{own}, which no API server reads" in run.text and run.text.count("no API server reads") == 1
        assert objects(lab.api) == before and lab.stored_prefixes() == {"secretbox:key": 5}
