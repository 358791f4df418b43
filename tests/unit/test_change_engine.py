"""The engine's parts, driven by a toy change: it gives the scheduler a new file, on hosts that are folders."""

import json

import pytest

from plugins.module_utils._changes import restart
from plugins.module_utils._portable.changes import CHANGES, GUARD
from plugins.module_utils._portable.dispatch import answer
from plugins.module_utils._portable.errors import HostError
from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.engine.backup import Backup
from plugins.plugin_utils._changes.engine.journal import JournalStore, new_change_id, read_stored, state_request
from plugins.plugin_utils._changes.engine.lock import Lock
from plugins.plugin_utils._changes.engine.pacing import Pacing
from plugins.plugin_utils._changes.engine.restart import DidNotComeBack, Restarter
from plugins.plugin_utils._model.control_plane import ServerStatus
from plugins.plugin_utils._transport.fleet import Change, Fleet

HOSTS = ("cp1", "cp2")
FOLDER, FILE = "/var/lib/belay/toy", "/etc/kubernetes/scheduler.conf"


class Schedulers:
    """The hosts, and the engine's `StaticPods` on them. A scheduler's process is the number of its restarts."""

    title, timeout = "scheduler", 5

    def __init__(self, root):
        self.root, self.restarts, self.broken = root, dict.fromkeys(HOSTS, 0), set()
        for host in HOSTS:
            self.path(host, FILE).parent.mkdir(parents=True)
            self.path(host, FILE).write_text("old")

    def path(self, host, path):
        return self.root / host / path.lstrip("/")

    def connect(self, lock):
        self.fleet = Fleet(self._transport, lambda host: {"root": str(self.root / host), "lease": lock.claim})

    def _transport(self, module, batches, _seconds):
        return {name: json.dumps(self._answers(module, name, json.loads(batch))) for name, batch in batches.items()}

    def _answers(self, module, name, batch):
        def renew(host):
            self.path(name, FILE).write_text("new")
            self.restarts[name] += 1

        operations = {**READS, **CHANGES, "renew": renew, "status": lambda host: self._status(name)}
        host, guard = Host(None, batch["host"]), GUARD if module == "host_change" else None
        return [answer(host, request, operations, guard) for request in batch["requests"]]

    def _status(self, host):
        if host in self.broken:
            return {"problem": "it exits at once"}
        return {"ready": True, "process": str(self.restarts[host])}

    def observe(self):
        pass

    def statuses(self):
        return {host: ServerStatus(**self._status(host)) for host in HOSTS}

    def wait_request(self, host, unlike, seconds):
        return Change("status")

    def states(self):
        return self.fleet.call_all(dict.fromkeys(HOSTS, state_request(FOLDER)), self.timeout)


def toy_change(pods, meanwhile=lambda: None):
    lock = Lock(60, "renewal", "belay_toy_lease")
    pods.connect(lock)
    states = pods.states()
    leases = {host: state["lease"] for host, state in states.items()}
    lock.refuse_if_held(leases)
    change_id = max(read_stored(states, FOLDER, "journal", lambda record: record["id"]), default=new_change_id())
    store = JournalStore(pods.fleet, HOSTS, FOLDER, pods.timeout)
    with lock.held(pods.fleet, leases, pods.timeout):
        store.save("journal", {"id": change_id})
        backup = Backup(pods.fleet, f"/backups/{change_id}", pods.timeout)
        backup.save_files(change_id, {host: {"before.conf": FILE} for host in HOSTS})
        meanwhile()
        pacing, restarter = Pacing(pods, 0, None, print), Restarter(pods, 0.01, print)
        for host in HOSTS:
            pacing.before_restart(host)
            restarter.restart(host, Change("renew"), lambda status: status.ready and status.process != "0")
        pacing.at_the_end()
        store.close({"finished": [change_id]})
    return change_id


@pytest.fixture
def pods(tmp_path, monkeypatch):
    monkeypatch.setenv("ANSIBLE_HOME", str(tmp_path / "home"))
    return Schedulers(tmp_path)


def test_a_change_that_fails_spares_the_next_host_and_is_resumed_with_its_first_backup(pods):
    pods.broken.add("cp1")
    with pytest.raises(DidNotComeBack, match=r"The scheduler of cp1 did not come back.*it exits at once"):
        toy_change(pods)
    assert pods.restarts == {"cp1": 1, "cp2": 0}
    begun = pods.states()["cp2"]["journal"]["id"]

    pods.broken.clear()
    assert toy_change(pods) == begun
    for host, state in pods.states().items():
        assert (state["lease"], state["journal"], state["history"]) == (None, None, {"format": 1, "finished": [begun]})
        assert pods.path(host, f"/backups/{begun}/before.conf").read_text() == "old"
        assert pods.path(host, FILE).read_text() == "new"


def test_a_second_change_is_refused_while_the_first_runs(pods):
    with pytest.raises(Refusal, match="Another renewal is running"):
        toy_change(pods, meanwhile=lambda: toy_change(pods))


def test_the_runtime_stops_the_pod_that_is_named(tmp_path, monkeypatch):
    commands = []

    def crictl(argv):
        commands.append(argv)
        return 0, b"sandbox\n" if "component=kube-scheduler" in argv else b"", b""

    host = Host(crictl, {"root": str(tmp_path)})
    monkeypatch.setattr(host, "find_program", lambda name: name if name == "crictl" else None)
    restart.restart_server(host, None, None, "kube-scheduler")
    assert commands[-1][-2:] == ["rmp", "sandbox"]


@pytest.mark.parametrize(("component", "is_advised"), [("kube-apiserver", True), ("etcd", False)])
def test_the_api_servers_restart_command_is_advised_only_for_it(tmp_path, monkeypatch, component, is_advised):
    host = Host(None, {"root": str(tmp_path)})
    monkeypatch.setattr(host, "find_program", lambda name: None)
    with pytest.raises(HostError, match="neither crictl nor docker") as failure:
        restart.running_pods(host, component)
    assert ("belay_apiserver_restart_command" in str(failure.value)) is is_advised
