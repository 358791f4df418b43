"""A migration that is killed, that meets another, or under which something breaks."""

import json
import shlex
import signal
import time

import pytest

from tests.integration.migrating import (
    AESCBC,
    KUBESPRAY,
    MIGRATE,
    STATE,
    is_unfinished,
    kill_at,
    objects,
    read_until,
    readable_after_a_restart,
)
from tests.lab.cluster import Lab, wait_for
from tests.lab.controller import Controller

# A change of provider on two members has 15 steps.
BOUNDARIES = ["Snapshot:", *(f"Step {number}:" for number in range(2, 16))]
# One member writes with the new key, and the other with the old.
SAMPLE = "Step 7:"
NEXT_PROVIDER = {"aescbc": "secretbox", "secretbox": "aesgcm", "aesgcm": "aescbc"}


@pytest.fixture(scope="module")
def pair():
    with Lab(2, AESCBC) as lab:
        lab.api.create_secrets(40)
        yield lab


@pytest.fixture
def own_pair():
    """For a test that loses a member."""
    with Lab(2, AESCBC) as lab:
        lab.api.create_secrets(40)
        yield lab


def aim_at_another_provider(lab, controller):
    (prefix,) = lab.stored_prefixes()
    provider = NEXT_PROVIDER[prefix.partition(":")[0]]
    controller.write_inventory(lab.hosts, **KUBESPRAY, kube_encryption_algorithm=provider)
    return {f"{provider}:key": 40}


def backups(lab):
    return {path: path.read_bytes() for host in lab.hosts for path in host.path("/var/lib/belay/backups").glob("*/*")}


@pytest.mark.parametrize(
    "boundary", [it if it == SAMPLE else pytest.param(it, marks=pytest.mark.exhaustive) for it in BOUNDARIES]
)
def test_killed_at_each_boundary(pair, controller, boundary):
    expected, before = aim_at_another_provider(pair, controller), objects(pair.api)
    assert "15 steps" in kill_at(controller.start(MIGRATE), boundary) and is_unfinished(pair)
    assert readable_after_a_restart(pair, before)
    controller.play(MIGRATE).succeeded()
    assert pair.stored_prefixes() == expected and objects(pair.api) == before and not is_unfinished(pair)


@pytest.mark.exhaustive
def test_killed_after_every_change_of_one_migration(pair, controller):
    """Each run gets one step further. Restarting all servers in between does what the steps that restart would."""
    expected, before = aim_at_another_provider(pair, controller), objects(pair.api)
    writes = [f"{host}: write a file that {aim}" for aim in ("reads", "writes", "drops") for host in ("cp1", "cp2")]
    for step in [*writes[:4], "rewrite", "compact", *writes[4:]]:
        process = controller.start(MIGRATE)
        read_until(process, rf"Step \d+: {step}")
        kill_at(process, r"Step \d+:")
        assert is_unfinished(pair) and readable_after_a_restart(pair, before)
    controller.play(MIGRATE).succeeded()
    assert pair.stored_prefixes() == expected and objects(pair.api) == before and not is_unfinished(pair)


@pytest.mark.exhaustive
def test_killed_again_and_again_and_finished_from_an_empty_controller(pair, controller, collections, tmp_path):
    expected, before = aim_at_another_provider(pair, controller), objects(pair.api)
    first = controller.start(MIGRATE, belay_encryption_lease=3600)
    read_until(first, "Step 1:")
    first.send_signal(signal.SIGSTOP)  # It stays alive and unfinished, however long the others take.
    rival = Controller(tmp_path / "rival", collections, controller.tools)
    rival.write(rival.inventory, controller.inventory.read_bytes())
    for second in (controller, rival):
        second.play(MIGRATE).failed("Another migration is running", "Nothing was changed")
    first.kill()
    first.communicate()
    saved = backups(pair)
    controller.preflight().failed("encryption.migration_unfinished")
    controller.play(MIGRATE, kube_encryption_resources=["configmaps"]).failed("Finish it with its own variables first")

    slow = controller.start(MIGRATE, belay_encryption_rate=4, belay_encryption_concurrency=1)
    read_until(slow, r"Step \d+: rewrite")
    wait_for("half a rewrite", lambda: len(pair.stored_prefixes()) == 2)
    slow.kill()
    slow.communicate()
    assert len(pair.stored_prefixes()) == 2 and readable_after_a_restart(pair, before)

    kill_at(controller.start(MIGRATE, belay_encryption_lease=3600), r"Step \d+: cp2: write a file that drops")
    rival.play(MIGRATE).failed("when its lease has run out")
    assert readable_after_a_restart(pair, before)
    kill_at(controller.start(MIGRATE, belay_encryption_lease=5), "Snapshot:")
    leases = [host.path(f"{STATE}/lease.json") for host in pair.hosts]
    wait_for("lease's end", lambda: all(json.loads(path.read_bytes())["expires"] < time.time() for path in leases))
    rival.play(MIGRATE).succeeded()
    assert pair.stored_prefixes() == expected and objects(pair.api) == before and not is_unfinished(pair)
    assert backups(pair) == saved and rival.preflight().is_clean() and rival.credentials.exists()


def test_a_member_that_does_not_come_back_gets_its_last_good_file(pair, controller):
    aim_at_another_provider(pair, controller)
    host, before, restarts = pair.hosts[0], pair.hosts[0].config_file.read_bytes(), len(pair.restarts())
    # A restart that does nothing: the old process, like a load balancer, goes on answering that it is ready.
    run = controller.play(MIGRATE, belay_apiserver_restart_command="true", belay_timeout=3)
    run.failed("has not loaded the file", "It has its last good file again", "no migration is left open")
    assert host.config_file.read_bytes() == before and len(pair.restarts()) == restarts and not is_unfinished(pair)

    restart = host.variables()["belay_apiserver_restart_command"]
    breaks = (
        f"if grep -q belay_migration {shlex.quote(str(host.config_file))}; then kill -9 $(cut -d' ' -f1 "
        f"{host.pid_file}); exit 1; fi; {restart}"
    )
    controller.play(MIGRATE, belay_apiserver_restart_command=breaks).failed("last good file again, and is ready")
    assert host.config_file.read_bytes() == before and host.client.is_ready() and pair.restarts()[restarts:] == ["cp1"]


@pytest.mark.exhaustive
def test_if_etcd_cannot_be_read_the_old_key_is_kept_and_a_lost_host_is_left_behind(own_pair, controller):
    pair = own_pair
    expected, before = aim_at_another_provider(pair, controller), objects(pair.api)
    kill_at(controller.start(MIGRATE), "Step 9:")
    pair.stop_etcd()
    controller.play(MIGRATE).failed("every key is kept")
    pair.start_etcd()

    for host in pair.hosts:
        host.wait_until_ready()
    controller.play(MIGRATE, belay_lost_hosts=["cp2"]).failed("a live API server at 192.0.2.12", "is not lost")
    pair.hosts.pop().stop()
    controller.play(MIGRATE, belay_lost_hosts=["cp2"]).succeeded()
    assert pair.stored_prefixes() == expected and readable_after_a_restart(pair, before)
