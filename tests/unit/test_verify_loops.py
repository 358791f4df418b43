"""Verify on programs that are up just now, with a clock that only its waits move."""

import functools
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from plugins.module_utils._reads import cluster_health, programs
from plugins.plugin_utils._observe import settling
from tests.fake.installed import LEASES
from tests.lab.serving import host_at
from tests.unit.test_verify_causes import MIRROR, Verified, ago, signing

SCHEDULER, EVENTS = "kube-scheduler", "/api/v1/namespaces/kube-system/events"
DAEMON = {"ownerReferences": [{"kind": "DaemonSet", "name": "kube-proxy", "controller": True}]}
KUBELET = {"program": "kubelet", "newer": [], "flags": None}


class Watched(Verified):
    def ended(self, program, restarts, lasted, age, pause=0, code=1, metadata=MIRROR):
        """Give a program on cp1 a ready pod, whose container has run for `age` seconds."""
        end = {"exitCode": code, "startedAt": ago(age + pause + lasted), "finishedAt": ago(age + pause)}
        state = {"name": program, "restartCount": restarts, "state": {"running": {"startedAt": ago(age)}}}
        state["lastState"] = {"terminated": end} if restarts else {}
        self.pod("kube-system", f"{program}-cp1", "cp1", True, metadata, containerStatuses=[state])

    def event(self, pod, reason, message, seconds, count):
        parts = {"message": message, "lastTimestamp": ago(seconds), "count": count}
        self.put(EVENTS, reason, involvedObject={"name": pod}, **parts)

    def watch(self, state_at):
        """Verify with the usual time to settle. `state_at` sets the cluster up for each second that it looks at."""
        self.now, self.looks = 0, 1

        def sleep(seconds):
            self.now, self.looks = self.now + seconds, self.looks + 1
            state_at(self.now)

        state_at(0)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(settling, "settle", functools.partial(settling.settle, clock=lambda: self.now, sleep=sleep))
            return self.verify(belay_timeout=120)


@pytest.fixture
def cluster(tmp_path):
    return Watched(tmp_path)


@pytest.mark.parametrize(("turn", "start", "code"), [(20, 3, 1), (45, 50, 1), (80, 90, 2), (40, 130, 0)])
def test_a_static_pod_whose_loop_has_only_begun_or_looks_like_stops(cluster, turn, start, code):
    def looping(now):
        restarts, age = divmod(start + now, turn)
        cluster.ended(SCHEDULER, int(restarts), turn, age, code=code, pause=0 if code else 40)

    (finding,) = cluster.watch(looping).of("restart_loop")
    assert finding.severity != "info" and "restarts in a loop" in finding.message


def test_a_unit_whose_loop_has_only_begun(cluster):
    def looping(now):
        restarts, age = divmod(3 + now, 25)
        cluster.units("w1", kubelet={"restarts": int(restarts), "age": age, "period": 25 if restarts else None})

    assert cluster.watch(looping).only("restart_loop", "error").subject == "w1"


@pytest.mark.parametrize(
    ("program", "code"), [("kube-apiserver", 137), ("kube-controller-manager", 2), (SCHEDULER, 0), (SCHEDULER, 1)]
)
@pytest.mark.parametrize("lasted", [25, 200])
def test_restarts_on_purpose_are_clean_after_one_more_look(cluster, program, code, lasted):
    def restarted(now):
        cluster.ended(program, 14, lasted, 8 + now, pause=3, code=code)
        cluster.units("w1", kubelet={"age": 2 + now})
        # A leader ends by itself when its API server is restarted.
        cluster.servers["cp1"] = {"age": 15 + now if code == 1 else 5000}

    assert cluster.watch(restarted).is_clean() and cluster.looks == 2 and cluster.now < 35


def test_an_api_server_that_ended_while_etcd_was_restored(cluster):
    def restored(now, etcd=20):
        cluster.ended("kube-apiserver", 12, 90, 10 + now, pause=40)
        cluster.units("cp1", etcd={"age": etcd + now})

    assert cluster.watch(restored).is_clean()
    assert cluster.watch(functools.partial(restored, etcd=9000)).only("restart_loop", "warning")


def test_a_watch_that_is_cut_short_is_no_all_clear(cluster):
    cluster.ended(SCHEDULER, 0, 0, 3)
    assert "only just started" in cluster.verify().only("restart_loop", "info").evidence[0]
    cluster.ended(SCHEDULER, 2, 20, 3)
    assert "not yet run for long enough" in cluster.verify().only("restart_loop", "warning").message
    cluster.ended(SCHEDULER, 0, 0, -3600)  # Its host's clock is ahead.
    assert cluster.verify().is_clean()


def test_long_turns_are_a_loop_once_the_kubelet_backs_off(cluster):
    cluster.ended(SCHEDULER, 4, 300, 100, pause=40)
    assert cluster.verify().only("restart_loop", "warning")
    cluster.ended(SCHEDULER, 4, 300, 100)
    assert cluster.verify().is_clean()


@pytest.mark.parametrize("code", [0, 137])
def test_a_container_that_its_liveness_probe_kills(cluster, tmp_path, code):
    def verify(seconds, **options):
        killing = f"Container {SCHEDULER} failed liveness probe, will be restarted"
        cluster.event(f"{SCHEDULER}-cp1", "Killing", killing, seconds, 4)
        cluster.event(f"{SCHEDULER}-cp1", "Unhealthy", "Liveness probe failed: statuscode: 500", seconds, 30)
        return cluster.verify(**options)

    cluster.ended(SCHEDULER, 4, 90, 40, code=code)
    assert verify(500).is_clean()  # That was an earlier turn.
    (cause,) = verify(45).only("restart_loop", "error").evidence
    assert cause.endswith("killed by the kubelet: Liveness probe failed: statuscode: 500")
    (tmp_path / "saved").write_text(cluster.guarded.snapshot())
    assert cluster.verify(belay_from_snapshot=str(tmp_path / "saved")).of("restart_loop")[0].evidence == (cause,)
    cluster.objects["/api/v1/namespaces/kube-system/pods"][f"{SCHEDULER}-cp1"]["status"]["conditions"] = []
    assert "the kubelet kills it: Liveness" in verify(45).only("workload_down", "error").evidence[0]


def test_a_workloads_pod_between_crashes(cluster):
    cluster.ended("kube-proxy", 7, 20, 5, pause=160, metadata=DAEMON)
    cluster.log("cp1", "kube-proxy-cp1", 7, "panic: nil map")
    finding = cluster.verify().only("restart_loop", "warning")
    assert finding.subject == "kube-system/kube-proxy-cp1" and finding.evidence[0].endswith("says: panic: nil map")
    cluster.ended("kube-proxy", 7, 20, 5, metadata={"ownerReferences": [{"kind": "Job", "controller": True}]})
    assert cluster.verify().is_clean()


def test_a_host_without_units_is_judged_by_its_processes(cluster):
    absent = {"state": "inactive", "file_state": "not-found"}

    def runs(process, age):
        kubelet = {**absent, "runs_otherwise": True, "process": str(process), "age": age}
        cluster.units("w1", kubelet=kubelet, crio=absent, etcd=absent)

    assert cluster.verify().status("service_down") == "not_applicable"
    assert cluster.watch(lambda now: runs(7, 900 + now)).is_clean() and cluster.looks == 1
    assert "while verify watched" in cluster.watch(lambda now: runs(now, 4)).only("restart_loop", "error").evidence[0]
    cluster.units("w1", kubelet=absent)
    assert "no process of kubelet runs" in cluster.verify().only("service_down", "error").evidence[0]


def test_a_real_process_stands_for_its_missing_unit(tmp_path):
    argv = ["crio", "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(argv, executable=Path(sys.executable).resolve(), stdin=subprocess.PIPE) as process:
        running = {**{name: [] for name in programs.UNITS.values()}, "crio": [(str(process.pid), argv)]}
        units = {unit["name"]: unit for unit in programs._units(host_at(tmp_path), running)}
    assert units["crio"]["runs_otherwise"] and -2 < units["crio"]["age"] < 600
    assert units["kubelet"] == {"name": "kubelet", "state": "inactive", "file_state": "not-found"}


def test_a_leaders_lease_that_is_missing_or_elsewhere(cluster):
    leases = cluster.objects[f"{LEASES}/kube-system/leases"]
    lease = leases.pop(SCHEDULER)
    assert cluster.verify().is_clean()  # Nothing runs in an image.
    cluster.running["cp1"] = {"is_machine": True}
    assert "has taken its leader's lease" in cluster.verify().only("controller_idle", "error").evidence[0]
    leases["ours"] = {**lease, "metadata": {"name": "ours", "managedFields": [{"manager": SCHEDULER}]}}
    assert cluster.verify().only("controller_idle", "error")
    for flag in ("--leader-elect-resource-name=ours", "--config=/etc/kubernetes/scheduler.yaml"):
        cluster.static_pod("cp1", SCHEDULER, flag)
        assert cluster.verify().is_clean()


def test_a_ready_node_without_a_lease(cluster):
    del cluster.objects[f"{LEASES}/kube-node-lease/leases"]["w1"]
    assert cluster.verify().is_clean()
    cluster.running["w1"] = {"is_machine": True, "processes": [KUBELET]}
    assert "does not renew" in cluster.verify(belay_probe=False).only("node_unfit", "error").evidence[0]


def test_a_lease_that_moves_once_and_then_stands_still(cluster, monkeypatch):
    lease = cluster.objects[f"{LEASES}/kube-node-lease/leases"]["w1"]

    def stalling(now):
        lease["spec"]["renewTime"] = "first" if now == 0 else "second"
        monkeypatch.setattr("plugins.module_utils._reads.leases.age_of", lambda at: 100 + now if "T" not in at else 0)
        cluster.servers["cp2"] = {"ready": now > 60}

    assert cluster.watch(stalling).only("node_unfit", "error").subject == "w1"


def test_what_is_costly_is_read_once_however_long_the_cluster_settles(cluster, monkeypatch):
    called, asked, state, logs = Counter(), [], cluster.operations["server_state"], cluster.operations["component_logs"]

    def server_state(host, tried_at_age, **arguments):
        reply = state(host, **arguments)
        called["tokens"] += "tokens" in reply and tried_at_age is None
        return {key: value for key, value in reply.items() if tried_at_age is None or key != "tokens"}

    def down(now):
        signing(cluster, "cp1", "a")
        cluster.servers["cp1"].update(age=9000 + now, forbidden={})
        cluster.servers["cp2"] = {"ready": False, "problem": "it does not answer"}

    cluster.operations["server_state"] = server_state
    cluster.operations["component_logs"] = lambda host, **given: asked.append(host.root) or logs(host, **given)
    monkeypatch.setattr(cluster_health, "_unreached", lambda host, server, nodes: called.update(nodes) or {})
    cluster.running["w1"] = {"is_machine": True, "processes": [KUBELET]}
    assert cluster.watch(down).one("server_not_ready", "error") and cluster.looks > 10
    assert called == {"tokens": 1, "w1": 1} and len(asked) == 1
    assert cluster.run.cluster.health.servers["cp1"].tokens.keys == ("a",)
    costly = {path: count for path, count in cluster.lists.items() if "secrets" in path or "phase" in path}
    assert len(costly) > 1 and set(costly.values()) == {1}
