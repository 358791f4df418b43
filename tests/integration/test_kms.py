"""KMS v2 on real API servers, with a real gRPC plugin on each member. The tests of this file follow one cluster."""

import textwrap

import pytest
import yaml

from tests.integration.migrating import AESCBC, MIGRATE, files, is_unfinished, objects, readable_after_a_restart
from tests.lab import kms as lab_kms
from tests.lab.cluster import Lab, wait_for
from tests.lab.encryption import KEY_A
from tests.lab.kms import stored_key_ids
from tests.lab.migration import Operator

SECRETS = 30
ON_KUBEADM = {"belay_installer": "kubeadm"}


@pytest.fixture(scope="module")
def lab():
    with Lab(2, AESCBC) as lab:
        lab.api.create_secrets(SECRETS)
        lab.before = objects(lab.api)
        yield lab


@pytest.fixture(scope="module")
def kms(lab):
    with lab_kms.for_lab(lab) as kms:
        yield kms


@pytest.fixture(scope="module")
def operator(lab, tmp_path_factory):
    inventory = {"kube_encryption_algorithm": "aescbc", "kube_kubeadm_apiserver_extra_args": {"v": "1"}}
    operator = Operator(lab, tmp_path_factory.mktemp("operator"), inventory=inventory)
    operator.write_credentials(KEY_A)
    return operator


def printed_variables(outcome):
    return yaml.safe_load(textwrap.dedent(outcome.lines.rpartition("hosts:\n")[2]))


@pytest.fixture(scope="module")
def on_kms(lab, kms, operator):
    """The outcome of the migration, by an operator who does what the refusal says."""
    refusal = operator.migrate(**kms.as_target).refused("Kubespray cannot write a KMS provider")
    operator.inventory.update(printed_variables(refusal))
    return operator.migrate(**kms.as_target).succeeded()


def test_a_plugin_that_is_dead_slow_or_has_other_keys_stops_it_before_any_change(lab, kms, operator):
    before = files(lab)

    def refused(*texts, **variables):
        operator.migrate(**{**ON_KUBEADM, **kms.as_target, **variables}).refused(*texts)

    with kms.dead_on("cp2"):
        refused(f"cp2: {kms.socket} does not answer: Connection refused", "Start or repair it")
    with kms.differing("cp2", delay=1):
        slow = {**kms.variable, "timeout": "300ms"}
        refused("cp2:", "timed out after 0.3 s", "raise the timeout", belay_encryption_kms=slow)
    with kms.differing("cp2", healthz="sealed"):
        refused("cp2:", "is not healthy: sealed")
    with kms.differing("cp2", **kms.other_keys()):
        refused("cannot unwrap what the one on cp2 wraps", "message authentication failed")
    with kms.differing("cp1", careless=True, **kms.other_keys()), kms.differing("cp2", careless=True):
        refused("it gives back other bytes than were wrapped")
    with kms.differing("cp2", current=kms.key_id):
        kms.rotate()
        refused("differ in their key IDs: cp1 has 'lab-2'; cp2 has 'lab-1'")
    assert files(lab) == before and len(lab.restarts()) == 2


def test_there(lab, kms, operator, on_kms):
    on_kms.says("17 steps, with 6 restarts", "which Kubespray no longer uses; remove it yourself")
    assert operator.inventory["kube_kubeadm_apiserver_extra_args"] == {
        "v": "1",
        "encryption-provider-config": lab.config_path,
    }
    assert stored_key_ids(lab) == {kms.key_id: SECRETS} and readable_after_a_restart(lab, lab.before)
    assert [volume["hostPath"] for volume in lab.kubeadm_api_server()["extraVolumes"]] == [kms.folder]
    assert operator.guard("upgrade") == {} and not is_unfinished(lab)
    assert not operator.migrate().succeeded().changed
    operator.migrate(belay_encryption_rotate="q1").refused("only the KMS can rotate its key")
    moved = {**kms.variable, "endpoint": "unix:///run/other/plugin.sock"}
    operator.migrate(belay_encryption_kms=moved).refused("needs a name of its own")


def test_an_upgrade_without_the_mount_is_stopped(operator, on_kms):
    finding = operator.guard("upgrade", apiserver_extra_volumes=[])["kms_not_mounted"]
    assert finding.severity.value == "error"
    assert operator.guard("upgrade", **yaml.safe_load(textwrap.dedent(finding.fix.partition("\n")[2]))) == {}


def test_a_new_member_gets_the_file_and_needs_a_plugin(lab, kms, operator, on_kms):
    joining = Operator(lab, operator.folder, inventory=operator.inventory, more_members=("cp3",))
    found, restarts = joining.guard(), len(lab.restarts())
    assert {name: (it.severity.value, it.subject) for name, it in found.items()} == {
        "config_invalid": ("error", "cp3"),
        "kms_plugin": ("error", "cp3"),
    }
    assert MIGRATE in found["config_invalid"].fix
    assert joining.migrate().succeeded("is up to date on cp3").changed and not joining.migrate().changed
    assert (lab.folder / f"cp3{lab.config_path}").read_bytes() == lab.hosts[0].config_file.read_bytes()
    kms.start("cp3")
    with kms.differing("cp3", **kms.other_keys()):
        assert {name: it.subject for name, it in joining.guard().items()} == {
            "kms_plugin": "cp3",
            "kms_key_lost": "cp3",
        }
    assert joining.guard() == {} and len(lab.restarts()) == restarts


def test_a_new_key(lab, kms, operator, on_kms, controller):
    old, new, restarts = kms.key_id, kms.rotate(), len(lab.restarts())
    assert operator.guard()["kms_old_key"].evidence == (f"{SECRETS} secrets under the key ID '{old}'",)
    controller.write_inventory(lab.hosts, **ON_KUBEADM)
    run = controller.play(MIGRATE).succeeded("with 0 restarts", f"the key ID '{old}'. The old key may go")
    backups = sorted(lab.hosts[0].path("/var/lib/belay/backups").iterdir())
    still_needing = run.text.partition("still need the old key:")[2].partition("Earlier data")[0]
    assert [backup.name in still_needing for backup in backups] == [False, True]
    assert stored_key_ids(lab) == {new: SECRETS} and len(lab.restarts()) == restarts
    kms.forget(old)
    assert operator.guard() == {} and readable_after_a_restart(lab, lab.before)


def test_a_lost_key_is_found_while_the_servers_hide_it_and_its_values_are_saved(lab, kms, operator, on_kms, controller):
    lost, new = kms.key_id, kms.rotate()
    kms.forget(lost)
    assert all(host.client.is_ready() and objects(host.client) == lab.before for host in lab.hosts)
    finding = operator.guard()["kms_key_lost"]
    assert finding.severity.value == "error" and "Do not restart" in finding.fix and MIGRATE in finding.fix
    assert f"etcd holds {SECRETS} secrets under KMS v2 provider 'lab' with the key ID '{lost}'" in finding.evidence

    controller.write_inventory(lab.hosts)
    _run, info = controller.task({"belay.k8s.encryption_config_info": {"count_stored": True}})
    (plugin,), (row,) = info["kms_plugins"], info["stored"]
    assert (plugin["working"], plugin["key_id"], info["all_readable"]) == (True, new, False)
    assert (row["key_id"], row["count"]) == (lost, SECRETS) and "does not exist" in row["kms_problem"]

    # This is how an operator finds out without the guard.
    lab.restart(lab.hosts[:1], wait=False)
    wait_for("failing read", lambda: "does not exist" in lab.hosts[0].log())
    assert not lab.hosts[0].client.is_ready()
    operator.migrate().succeeded(f"1. save {SECRETS} secrets")
    assert stored_key_ids(lab) == {new: SECRETS} and operator.guard() == {}
    assert all(objects(host.client) == lab.before for host in lab.hosts)


def test_and_back(lab, kms, operator, on_kms):
    back = Operator(lab, operator.folder, inventory={"kube_encryption_algorithm": "secretbox"}, more_members=("cp3",))
    assert "provider_change" in back.guard()
    back.migrate().succeeded("so its plugin may be stopped", f"the key ID '{kms.key_id}'. The old key may go")
    kms.stop("cp1", "cp2", "cp3")
    assert lab.stored_prefixes() == {"secretbox:key": SECRETS} and readable_after_a_restart(lab, lab.before)
    assert back.guard() == {} and operator.credentials.read_bytes().strip() != KEY_A
