"""Neither a preflight nor a rewrite asks more of etcd than it has."""

import pytest

from tests.integration.migrating import AESCBC, KUBESPRAY, MIGRATE, is_unfinished
from tests.lab import kubelet
from tests.lab.cluster import Lab, wait_for
from tests.lab.encryption import KEY_A, KEY_B, config, provider
from tests.lab.memory import gained_mib

REWRITE = {"belay.k8s.storage_rewrite": {}}
ROTATED = config(provider("secretbox", new=KEY_B), provider("aescbc", key=KEY_A))


def defragment(lab):
    assert takes_writes(lab)  # A revision cannot be compacted twice.
    lab.etcdctl("compact", "--physical", str(lab.etcd_status()["header"]["revision"]))
    lab.etcdctl("defrag")


def fill_to(lab, share):
    """Give etcd the quota of which it uses this share."""
    defragment(lab)
    quota = int(lab.etcd_status()["dbSize"] / share)
    lab.start_etcd(f"--quota-backend-bytes={quota}")
    lab.hosts[0].wait_until_ready()
    return quota


def takes_writes(lab):
    lab.api.ok("POST", "/api/v1/namespaces/default/configmaps", {"metadata": {"generateName": "written-"}})
    return lab.etcdctl("alarm", "list") == b""


def test_a_preflight_costs_etcd_little_memory_although_large_values_follow_small_ones(controller):
    # With these, etcd starts again on a small heap, without the values in its log and without watches that lag behind.
    settled = ["--snapshot-count=20", "--experimental-watch-progress-notify-interval=1s"]
    with Lab(1, AESCBC, etcd_flags=settled) as lab:
        lab.api.create_secrets(600, "a-small")
        lab.api.create_secrets(500, "b-large", 200_000)
        controller.write_inventory(lab.hosts, **KUBESPRAY, kube_encryption_algorithm="aescbc", kube_version="1.35.0")
        reports = []

        def preflight():
            reports.append(controller.preflight(belay_operation="upgrade", belay_fail_on="never").succeeded().report)

        # The API server's own watches may cost etcd as much when they resume. A costly preflight would show every time.
        for _try in range(4):
            # A server that saw etcd without a leader would fill its whole cache again.
            with kubelet.paused(lab.hosts[0].pid_file):
                lab.start_etcd()
            lab.hosts[0].wait_until_ready()
            if (with_server := gained_mib(lab.folder / "etcd.pid", preflight)) <= 100:
                break
        lab.hosts[0].stop()
        lab.start_etcd()
        without_server = gained_mib(lab.folder / "etcd.pid", preflight)
    print(f"etcd gained {with_server:.0f} MiB with an API server, and {without_server:.0f} MiB without")
    assert max(with_server, without_server) <= 100
    for report in reports:
        assert {check["id"]: check["status"] for check in report["checks"]}["encryption.unreadable"] == "passed"


def test_a_migration_compacts_in_time(controller):
    with Lab(1, AESCBC) as lab:
        lab.api.create_secrets(3000, size=1800)
        quota = fill_to(lab, 0.54)
        controller.write_inventory(lab.hosts, **KUBESPRAY)
        controller.play(MIGRATE).succeeded("Compacting etcd")
        assert lab.stored_prefixes() == {"secretbox:key": 3000} and not is_unfinished(lab)
        assert takes_writes(lab) and lab.etcd_status()["dbSize"] < quota


@pytest.mark.parametrize(
    ("count", "size", "share"),
    [
        (1000, 1800, 0.7),
        pytest.param(300, 200_000, 0.7, marks=pytest.mark.exhaustive),
        pytest.param(60, 1_000_000, 0.6, marks=pytest.mark.exhaustive),
    ],
)
def test_the_module_stops_in_time_and_its_advice_works(controller, count, size, share):
    with Lab(1, AESCBC) as lab:
        lab.api.create_secrets(count, size=size)
        lab.configure(ROTATED)
        lab.restart()
        controller.write_inventory(lab.hosts)
        fill_to(lab, 0.93)
        _run, result = controller.task(REWRITE)
        assert "too little room" in result["msg"] and "raise --quota-backend-bytes" in result["msg"]
        assert takes_writes(lab)

        fill_to(lab, share)
        run, result = controller.task(REWRITE)
        assert "Compacting etcd" in run.output
        if size == 1_000_000 and result.get("failed"):  # The pages that were freed may be too scattered for these.
            assert "Compact and defragment it" in result["msg"]
            defragment(lab)
            _run, result = controller.task(REWRITE)
        assert not result.get("failed"), result
        assert lab.stored_prefixes() == {"secretbox:new": count} and takes_writes(lab)


@pytest.mark.exhaustive
def test_a_rewrite_outwaits_a_restart_of_etcd(controller):
    with Lab(1, AESCBC) as lab:
        lab.api.create_secrets(300)
        lab.configure(ROTATED)
        lab.restart()
        controller.write_inventory(lab.hosts)
        task = {"belay.k8s.storage_rewrite": {"rate": 30}}
        process = controller.start(
            controller.write("play.yml", [{"hosts": "cp1", "gather_facts": False, "tasks": [task]}])
        )
        wait_for("a rewritten Secret", lambda: "secretbox:new" in lab.stored_prefixes())
        lab.start_etcd()
        output = process.communicate()[0]
        assert process.returncode == 0 and lab.stored_prefixes() == {"secretbox:new": 300}, output
