"""The planner of a move, on simulated clusters whose runs are killed and whose hosts go away."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from plugins.plugin_utils._changes.endpoint import steps
from plugins.plugin_utils._changes.endpoint.model import (
    Holder,
    Kind,
    Pin,
    Proof,
    Reader,
    Server,
    Situation,
    Target,
)
from plugins.plugin_utils._changes.endpoint.planner import Planner
from plugins.plugin_utils._changes.endpoint.records import history_entry, journal_record, with_records
from plugins.plugin_utils._changes.endpoint.target import KubesprayEndpoints, kubeadm_target
from plugins.plugin_utils._kube.endpoint import Endpoint
from plugins.plugin_utils._model.credentials import KUBELET
from tests.fake.ansible import FakeAnsible

PORT, BATCH = 6443, 2
OWN, LOCAL = Endpoint("127.0.0.1", PORT), Endpoint("localhost", PORT)
OLD_NAME, NEW_NAME = Endpoint("old.example", PORT), Endpoint("new.example", 443)
OLD_VIP, NEW_VIP, ANOTHER_CLUSTER = (Endpoint(f"198.51.100.{number}", PORT) for number in (1, 2, 9))
PROXY, PLUGIN = Reader("", "DaemonSet kube-system/kube-proxy"), Reader("", "DaemonSet kube-system/plugin")


def direct(member):
    return Endpoint(f"192.0.2.{member[2:]}", PORT)


class Killed(Exception):
    pass


class World:
    """A cluster as its clients meet it. It shares no reasoning with the planner."""

    def __init__(self, seed):
        self.random = chance = random.Random(seed)
        self.members = [f"cp{number + 1}" for number in range(chance.choice([1, 2, 3, 3]))]
        self.hosts = [*self.members, *(f"w{number + 1}" for number in range(chance.randrange(6)))]
        self.is_kubespray = chance.random() < 0.5
        self.dns = {OLD_NAME.host: OLD_VIP.host, NEW_NAME.host: NEW_VIP.host}
        self.hosts_files = {host: {} for host in self.hosts}
        self.balancers, self.firewalled = {OLD_VIP.host, NEW_VIP.host}, set()
        self.away, self.lost, self.external_ca = set(), set(), chance.random() < 0.05
        self.journal, self.history, self.is_unsigned, self.kills = None, [], False, 0
        self.has_backup, self.owed, self.doomed = False, set(), set()
        # By (host, name): the kind, the endpoint and the readers.
        self.places = {}
        self.old = chance.choice([OLD_NAME, OLD_VIP, direct("cp1")])
        self._install(self.layout(self.old))
        if self.is_kubespray and self.old == OLD_NAME and chance.random() < 0.7:
            self.hosts_files = {host: {OLD_NAME.host: self.dns[OLD_NAME.host]} for host in self.hosts}
            del self.dns[OLD_NAME.host]
        self.names = {member: {direct(member).host, self.old.host, OWN.host, LOCAL.host} for member in self.members}
        # By (host, reader, place): the endpoint and the address that a running process has.
        self.running = {}
        for host in self.hosts:
            self.boot(host)
        self.target = self.new_target()

    def layout(self, endpoint, **pinned):
        if not self.is_kubespray:
            return kubeadm_target(str(endpoint), self.hosts, PORT)
        if endpoint not in map(direct, self.members):
            return Target(endpoint, endpoint, endpoint, dict.fromkeys(self.hosts, endpoint), **pinned)
        return Target(endpoint, OWN, LOCAL, {host: OWN if host in self.members else LOCAL for host in self.hosts})

    def new_target(self):
        present = [member for member in self.members if member not in self.lost]
        endpoint = self.random.choice([NEW_NAME, NEW_NAME, NEW_VIP, OLD_NAME, direct(present[-1])])
        if self.is_kubespray and endpoint in (NEW_NAME, OLD_NAME):
            return self.layout(endpoint, pin=Pin(endpoint.host, NEW_VIP.host), adds_pin=True)
        return self.layout(endpoint)

    def _install(self, layout):
        chance = self.random
        for host in self.hosts:
            is_member = host in self.members
            beside = direct(host) if is_member and chance.random() < 0.6 else layout.hosts[host]
            self.places[host, "kubelet.conf"] = (Kind.KUBELET, beside, (Reader(host, KUBELET),))
            self.places[host, "kubeadm.yaml"] = (Kind.KUBEADM_FILE, layout.cluster, ())
            self.places[host, "plugin.conf"] = (Kind.KUBECONFIG, layout.hosts[host], (PLUGIN,))
            if is_member:
                self.places[host, "scheduler.conf"] = (Kind.CONTROLLER, beside, (Reader(host, "kube-scheduler"),))
                self.places[host, "admin.conf"] = (Kind.ADMIN, layout.hosts[host], ())
                self.places[host, "foreign"] = (Kind.KUBECONFIG, ANOTHER_CLUSTER, ())
        self.places["", "kube-proxy"] = (Kind.KUBE_PROXY, layout.kube_proxy, (PROXY,))
        self.places["", "plugin"] = (chance.choice([Kind.ADD_ON, Kind.ADD_ON_CONFIG]), layout.add_ons, (PLUGIN,))
        self.places["", "foreign"] = (Kind.ADD_ON_CONFIG, ANOTHER_CLUSTER, ())
        self.places["", "cluster-info"] = (Kind.CLUSTER_INFO, layout.cluster, ())
        self.places["", "kubeadm-config"] = (Kind.KUBEADM_CONFIG, chance.choice([layout.cluster] * 4 + [None]), ())

    # What a client meets.

    @property
    def present(self):
        return [host for host in self.hosts if host not in self.lost]

    def address(self, host, endpoint):
        name = endpoint.host
        return self.hosts_files[host].get(name) or self.dns.get(name, name)

    def reached(self, host, address):
        members = [member for member in self.members if member not in self.lost]
        if address in (OWN.host, LOCAL.host):
            return [host] if host in members else members if self.is_kubespray else []
        if address in self.balancers:
            return [] if (host, address) in self.firewalled else members
        return [member for member in members if direct(member).host == address]

    def works(self, host, endpoint, address):
        if (key := (host, endpoint, address)) not in self.verdicts:
            servers = self.reached(host, address)
            self.verdicts[key] = bool(servers) and all(endpoint.host in self.names[server] for server in servers)
        return self.verdicts[key]

    def clients(self):
        """Return whether each process works, and whether each file or object would if it were read now."""
        found = {key: self.works(key[0], *used) for key, used in self.running.items() if key[0] not in self.lost}
        for (owner, name), (_kind, endpoint, _readers) in self.places.items():
            for host in [owner] if owner else self.hosts:
                if endpoint and host not in self.lost:
                    found[host, owner, name] = self.works(host, endpoint, self.address(host, endpoint))
        return found

    def start(self, host, reader):
        for (owner, name), (_kind, endpoint, readers) in self.places.items():
            if owner in ("", host) and reader in readers:
                self.running[host, reader, (owner, name)] = (endpoint, self.address(host, endpoint))

    def boot(self, host):
        for reader in (PROXY, PLUGIN, Reader(host, KUBELET), Reader(host, "kube-scheduler")):
            self.start(host, reader)

    # What a run sees and does.

    def observe(self):
        nodes, pin = [host for host in self.present if host not in self.away], self.target.pin
        obstacle = "its CA is external" if self.external_ca else ""
        servers = {
            host: Server(frozenset((OWN, LOCAL, direct(host))), frozenset(self.names[host]), obstacle)
            for host in nodes
            if host in self.members
        }
        holders = [Holder(kind, *key, *rest) for key, (kind, *rest) in self.places.items() if key[0] in ("", *nodes)]
        pins = {
            host: (self.hosts_files[host][pin.name],) for host in nodes if pin and pin.name in self.hosts_files[host]
        }
        absent = tuple(f"{host} is away." for host in self.away - self.lost)
        situation = Situation(tuple(nodes), servers, tuple(holders), pins, absent, self.is_unsigned)
        situation = replace(situation, owed_on_hosts=frozenset(one for one in self.owed if one.host in nodes))
        return with_records(situation, self.journal, self.history)

    def change(self, what, work, *arguments):
        """Make one change that cannot be cut in two, and require the invariant of it."""
        if self.kills and self.random.random() < 0.04:
            self.kills -= 1
            raise Killed
        assert self.journal and self.has_backup, f"{what} before the journal and the backup"
        before = self.working
        work(*arguments)
        if what == "names":
            self.verdicts.clear()
        self.working = self.clients()
        assert [client for client, works in before.items() if works and not self.working[client]] == [], what

    def point(self, move):
        key = (move.holder.host, move.holder.name)
        self.places[key] = (move.holder.kind, move.to, move.holder.readers)
        self.is_unsigned |= move.holder.kind is Kind.CLUSTER_INFO
        for host in [move.holder.host] if move.holder.host else self.present:
            assert self.works(host, move.to, self.address(host, move.to)), move

    def prove(self, route, pins):
        pin = pins.get(route.host)
        address = pin.address if pin and pin.name == route.endpoint.host else self.address(route.host, route.endpoint)
        if not self.reached(route.host, address):
            return Proof("no route")
        return Proof(is_covered=self.works(route.host, route.endpoint, address))

    def take(self, step, planner):
        if isinstance(step, steps.Record):
            self.journal = journal_record(step.journal)
        elif isinstance(step, steps.BackUp):
            self.has_backup = True
        elif isinstance(step, steps.ExtendNames):
            assert not self.external_ca
            self.change("names", self.names[step.host].update, step.names)
        elif isinstance(step, steps.MoveHosts):
            assert len(step.hosts) <= (1 if set(step.hosts) & set(self.members) else BATCH)
            self.owed.update(reader for reader in step.owes if reader.host)
            for host, pin in step.pins.items():
                self.change("pin", self.hosts_files[host].update, [pin])
            for move in step.moves:
                self.change("file", self.point, move)
            for reader in step.restarts:
                self.change("restart", self.start, reader.host, reader)
            self.owed -= set(step.restarts)
        elif isinstance(step, steps.MoveObject):
            self.change("object", self.point, step.move)
        elif isinstance(step, steps.ReplacePods):
            for host in self.present:
                assert all(works for client, works in self.working.items() if client[:2] == (host, (host, KUBELET)))
                self.change("pod", self.start, host, step.workload)
            self.doomed |= {(host, step.workload) for host in self.lost}
        elif isinstance(step, steps.AwaitSignatures):
            self.is_unsigned = False
        else:
            self.history.append(history_entry(planner.situation.journal, step.retired))
            self.journal, self.has_backup = None, False

    def run(self):
        """Return the steps that were taken, with any Stop as the last."""
        planner, taken = Planner(self.observe(), self.target, BATCH, f"move-{len(self.history)}"), []
        self.verdicts = {}
        self.working = self.clients()
        while (step := planner.next_step()) is not None:
            taken.append(step)
            assert len(taken) < 200
            if isinstance(step, steps.Stop):
                break
            if isinstance(step, steps.Prove):
                proofs = {route: self.prove(route, planner.pins) for route in step.routes}
                after = replace(planner.situation, proofs={**planner.situation.proofs, **proofs})
            else:
                self.take(step, planner)
                after = step.after(planner.situation)
            planner = replace(planner, situation=after)
        return taken

    def run_to_the_end(self):
        while True:
            try:
                return self.run()
            except Killed:
                self.meanwhile()

    def meanwhile(self):
        chance, host = self.random.random(), self.random.choice(self.hosts)
        if chance < 0.15 and self.may_lose(host):
            self.away.add(host)
        elif chance < 0.3 and host not in self.lost:
            self.boot(host)
        elif chance < 0.36:  # The operator has second thoughts.
            self.target = self.new_target()

    def may_lose(self, host):
        others = set(self.members) - self.lost - self.away - {host}
        return bool(others) and (host not in self.members or direct(host) != self.target.cluster)

    def come_back(self, host):
        self.lost.discard(host)
        self.away.discard(host)
        if self.random.random() < 0.5:
            self.boot(host)
        for reader in (reader for at, reader in self.doomed if at == host):
            self.start(host, reader)

    def require_moved(self):
        assert self.journal is None and not self.is_unsigned
        working = self.clients()
        assert {client[2] for client, works in working.items() if not works} <= {"foreign"}
        assert {endpoint for (_, name), (_, endpoint, _) in self.places.items() if name == "foreign"} == {
            ANOTHER_CLUSTER
        }
        for name in ("cluster-info", "kubeadm-config"):
            assert self.places["", name][1] == self.target.cluster
        for (host, _reader, place), used in self.running.items():
            endpoint = self.places[place][1]
            assert host in self.lost or used == (endpoint, self.address(host, endpoint)), (host, place)
        for (host, name), (_kind, endpoint, _readers) in self.places.items():
            own = (OWN, LOCAL, direct(host)) if host in self.members else ()
            assert name == "foreign" or host in self.lost or endpoint in (*self.target.endpoints, *own), (host, name)
        assert self.run() == []


def simulate(seed):
    """Return how the move ended."""
    world = World(seed)
    chance = world.random
    world.kills = chance.randrange(5)
    if chance.random() < 0.15:
        world.firewalled.add((chance.choice(world.hosts), NEW_VIP.host))
    if chance.random() < 0.15 and world.may_lose("cp1"):
        world.lost.add("cp1")
    if chance.random() < 0.1 and world.target.cluster != OLD_NAME:
        world.balancers.discard(OLD_VIP.host)
    while (taken := world.run_to_the_end()) and isinstance(taken[-1], steps.Stop):
        assert all(isinstance(step, (steps.Prove, steps.Stop)) for step in taken), "it stopped with the work begun"
        if world.away - world.lost:  # They come back, or are given up.
            world.lost |= {host for host in sorted(world.away) if chance.random() < 0.5 and world.may_lose(host)}
            world.away &= world.lost
        elif world.firewalled:
            world.firewalled.clear()
        else:
            assert world.external_ca or OLD_VIP.host not in world.balancers, taken[-1]
            return "refused"
    world.require_moved()
    if not world.lost or world.external_ca:
        return "moved"
    for host in sorted(world.lost):
        world.come_back(host)
    world.kills = 0
    world.firewalled.clear()
    world.run()
    world.require_moved()
    return "moved, with hosts that came back"


@pytest.mark.parametrize("seeds", [range(500), pytest.param(range(500, 12000), marks=pytest.mark.exhaustive)])
def test_no_client_that_works_ever_stops_working(seeds):
    endings = Counter()
    for seed in seeds:
        try:
            endings[simulate(seed)] += 1
        except AssertionError as error:
            raise AssertionError(f"seed {seed}: {error}") from error
    assert len(endings) == 3 and endings["refused"] < len(seeds) / 10, endings


@pytest.mark.parametrize(
    ("name", "careless"),
    [
        ("extensions", property(lambda planner: [])),
        ("_obstacles", lambda planner, routes: iter(())),
        ("_readers_of_pin", lambda planner, hosts: set()),
    ],
)
def test_the_simulation_catches_a_careless_planner(monkeypatch, name, careless):
    monkeypatch.setattr(Planner, name, careless)
    with pytest.raises(AssertionError):
        for seed in range(500):
            simulate(seed)


def test_the_plan_is_what_an_undisturbed_run_does():
    for seed in range(30):
        world = World(seed)
        plan = list(Planner(world.observe(), world.target, BATCH, "move-0").forecast())
        assert plan == world.run(), seed


def cluster_with(kubelet, workers=1):
    nodes = ("cp1", *(f"w{number}" for number in range(workers)))
    holders = [Holder(Kind.KUBELET, host, "kubelet.conf", kubelet, (Reader(host, KUBELET),)) for host in nodes[1:]]
    holders.append(Holder(Kind.CLUSTER_INFO, "", "cluster-info", OLD_VIP))
    situation = Situation(nodes, {"cp1": Server(frozenset([OWN]), frozenset([NEW_VIP.host]))}, tuple(holders))
    return Planner(situation, kubeadm_target(str(NEW_VIP), nodes, PORT), 10, "id")


def test_one_worker_goes_first_and_the_others_in_batches():
    plan = cluster_with(OLD_VIP, workers=25).forecast()
    assert [len(step.hosts) for step in plan if isinstance(step, steps.MoveHosts)] == [1, 10, 10, 4]


def test_on_kubeadm_a_kubelet_keeps_a_balancer_on_its_own_host_but_no_third_endpoint():
    assert [move.holder.name for move in cluster_with(LOCAL).moves] == ["cluster-info"]
    assert [move.holder.name for move in cluster_with(OLD_NAME).moves] == ["kubelet.conf", "cluster-info"]


@pytest.mark.parametrize(("obstacle", "added"), [("", [(NEW_VIP.host,)]), ("its CA is external", [])])
def test_certificates_get_the_balancers_address_too_so_that_kubespray_keeps_them(obstacle, added):
    inventory = {
        "belay_kubespray_version": "2.31.0",
        "loadbalancer_apiserver": {"address": NEW_VIP.host, "port": NEW_NAME.port},
        "apiserver_loadbalancer_domain_name": NEW_NAME.host,
    }
    installer = FakeAnsible({"kube_control_plane": ["cp1"]}, {"cp1": {}}, inventory).context().installer
    endpoints = KubesprayEndpoints(installer.variables, installer.source.release, ["cp1"], {"cp1": direct("cp1")})
    servers = {"cp1": Server(frozenset([OWN]), frozenset([NEW_NAME.host]), obstacle)}
    situation = Situation(("cp1",), servers, (Holder(Kind.CLUSTER_INFO, "", "cluster-info", OLD_NAME),))
    plan = list(Planner(situation, endpoints.target(["cp1"]), 1, "id").forecast())
    assert [step.names for step in plan if isinstance(step, steps.ExtendNames)] == added
    assert isinstance(plan[-1], steps.Finish)
