"""The planners of a rotation and of a renewal, on seeded clusters, with kills, absent hosts and replaced ones."""

from dataclasses import replace

import pytest

from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.credentials.edits import Reissue, SetCertificates, Step, after_edits, host_step
from plugins.plugin_utils._changes.credentials.forecast import describe, forecast
from plugins.plugin_utils._changes.renewal.planner import RenewalPlanner
from plugins.plugin_utils._changes.rotation.model import CLUSTER_CA, KINDS, SERVICE_ACCOUNT
from plugins.plugin_utils._changes.rotation.planner import RotationPlanner, is_in_use
from plugins.plugin_utils._kube.x509.certificates import Pem
from plugins.plugin_utils._model.credentials import KEPT_KEYS
from plugins.plugin_utils._model.trust import CertificateRole, KeyPair
from tests.fake import credentials as fake
from tests.fake.credentials import DAY, Cluster, distrust, half_loaded, replacement, unusable_files

SEEDS_IN_A_TEST = 20


class Simulation:
    def __init__(self, seed):
        self.cluster = cluster = Cluster(seed)
        self.random, self.hosts = cluster.random, dict(cluster.hosts)
        kinds = self.random.sample(KINDS, self.random.randint(1, 4))
        self.changes, self.batch_size = [replacement(kind) for kind in kinds], self.random.choice([1, 2, 20])
        self.away = set()

    def planner(self, is_rollback=False):
        changes = [change.reversed() for change in self.changes] if is_rollback else self.changes
        return RotationPlanner(changes, is_rollback, self.batch_size)

    def present(self):
        return {name: host for name, host in self.hosts.items() if name not in self.away}

    def require_trust(self, before, host):
        """The cluster works with each of the host's programs before or after its restart, absent hosts included."""
        trusts = {name: own.trust for name, own in self.hosts.items()}
        for trust in (host.trust, *half_loaded(before, host)):
            assert distrust({**trusts, host.name: trust}) == []
        assert unusable_files(host) == []

    def take(self, step, pods_trust=None):
        members = [own for own in step.hosts if not self.hosts[own.host].is_worker]
        assert len(step.hosts) <= (1 if members else self.batch_size)
        is_killed = self.random.random() < 0.15
        for own in step.hosts:
            before = self.hosts[own.host]
            assert not (before.owed and own.edits), "a host is edited while it owes a restart"
            if is_killed and self.random.random() < 0.3:
                continue
            self.hosts[own.host] = after = after_edits(before, own)
            if own.edits:
                self.require_trust(before, after)
            if pods_trust and after.trust.is_master:
                assert fake.is_served_to(after, pods_trust)
            if not is_killed:
                self.hosts[own.host] = replace(after, owed=())

    def run(self, plan, steps=500, pods_trust=None):
        """Take up to this many steps, and tell whether that was all."""
        for _number in range(steps):
            step = plan(self.present())
            if step is None:
                return True
            self.take(step, pods_trust)
        assert steps < 500, "the planner does not end"
        return False

    def prepare(self, steps=500):
        self.away = {name for name in self.cluster.workers if self.random.random() < 0.25}
        for own in self.planner().keeping(self.present()).hosts:
            self.hosts[own.host] = after_edits(self.hosts[own.host], own)
        return self.run(self.planner().switching, steps, pods_trust=[fake.authority(CLUSTER_CA)[0]])

    def replace_a_worker(self):
        """It joins with what cluster-info and the signer give it."""
        change = next((change for change in self.changes if change.kind == CLUSTER_CA), None)
        if change and self.cluster.workers:
            name = self.random.choice(self.cluster.workers)
            self.hosts[name] = self.cluster.install(name, {CLUSTER_CA: change.new_ca.certificate}, "")

    def require_gone(self, changes):
        for host in self.hosts.values():
            for path, pem in host.trust.files.items():
                keys = {*pem.keys, *pem.public_keys, *(own.key for own in pem.certificates)}
                for change in changes if not path.startswith(KEPT_KEYS) else ():
                    assert change.old not in keys and not any(map(change.is_from_old, pem.certificates)), path
            assert host.programs == self.cluster.hosts[host.name].programs and not host.owed
            if host.is_worker:
                assert not any(path.startswith(KEPT_KEYS) for path in host.files)


def rotate(seed):
    simulation = Simulation(seed)
    if simulation.random.random() < 0.5:
        simulation.prepare(steps=simulation.random.randint(0, 15))
    simulation.prepare()
    if simulation.random.random() < 0.3:
        simulation.replace_a_worker()
    simulation.away = set()
    simulation.run(simulation.planner().switching)
    assert not any(is_in_use(simulation.hosts, change) for change in simulation.changes)
    simulation.run(simulation.planner().dropping)
    simulation.require_gone(simulation.changes)
    if simulation.cluster.choices["foreign"]:
        bundles = [pem for host in simulation.hosts.values() for path, pem in host.bundles.items() if "etcd" in path]
        assert all(fake.authority("foreign")[0] in pem.certificates for pem in bundles)


def roll_back(seed):
    simulation = Simulation(seed)
    if simulation.prepare(steps=simulation.random.randint(0, 25)) and simulation.random.random() < 0.3:
        simulation.replace_a_worker()
    simulation.away, planner = set(), simulation.planner(is_rollback=True)
    simulation.run(planner.switching)
    simulation.run(planner.dropping)
    simulation.require_gone(planner.changes)
    for name, host in simulation.cluster.hosts.items():
        for path, pem in host.files.items():
            if path.endswith(("ca.crt", "ca.key", "sa.key", "sa.pub")):
                now = simulation.hosts[name].files[path]
                assert (now.certificates, now.keys, set(now.public_keys)) == (
                    pem.certificates,
                    pem.keys,
                    set(pem.public_keys),
                )


@pytest.mark.parametrize("story", [rotate, roll_back])
@pytest.mark.parametrize(
    "first",
    [
        pytest.param(seed, marks=[pytest.mark.exhaustive] if seed >= 40 else [])
        for seed in range(0, 1000, SEEDS_IN_A_TEST)
    ],
)
def test_everyone_who_must_trust_another_does_at_every_step(story, first):
    for seed in range(first, first + SEEDS_IN_A_TEST):
        story(seed)


def test_the_simulation_notices_a_planner_that_uses_the_new_ca_before_it_is_trusted():
    simulation = Simulation(1)
    simulation.changes = [replacement(CLUSTER_CA)]
    planner = simulation.planner()
    with pytest.raises(AssertionError):
        simulation.run(lambda hosts: planner._stage("", planner._use, hosts, planner.changes))


def test_the_forecast_refuses_a_step_that_would_break_trust():
    hosts, change = Cluster(1, workers=1).hosts, replacement(CLUSTER_CA)
    edit = SetCertificates(f"{fake.PKI}/ca.crt", (change.new_ca.certificate,))
    with pytest.raises(Refusal, match=r"'Swap' would break trust: on w0, the kubelet.* refuses"):
        list(forecast(hosts, lambda now: Step("Swap", (host_step(now["w0"], [edit]),))))


def test_workers_go_in_batches_and_members_one_at_a_time():
    hosts = Cluster(0, workers=45).hosts
    steps = [step for step, _hosts in forecast(hosts, RotationPlanner([replacement(CLUSTER_CA)], False, 20).trusting)]
    members = len(hosts) - 45 - len([name for name in hosts if name.startswith("etcd")])
    assert [len(step.hosts) for step in steps] == [1] * members + [20, 20, 5]
    assert "in 3 batches" in describe(steps)[-1] and describe(steps)[-1].endswith("Restarts: kubelet.")


def test_a_new_token_key_restarts_no_kubelet_and_no_etcd():
    planner = RotationPlanner([replacement(SERVICE_ACCOUNT)], False, 20)
    steps = [step for step, _hosts in forecast(Cluster(0, workers=2).hosts, planner.to_the_end())]
    assert {name for step in steps for own in step.hosts for name in own.restarts} == {
        "kube-apiserver",
        "kube-controller-manager",
    }


def test_a_worker_gets_no_new_key_for_a_certificate_that_it_has_copied():
    hosts = Cluster(0, workers=1).hosts
    worker, pair = hosts["w0"], KeyPair(CertificateRole.OTHER, "/pki/copied", "/pki/copied.key", dormant=True)
    copied = hosts["cp0"].trust.pem(f"{fake.PKI}/apiserver")
    trust = worker.trust.with_files({pair.certificate: copied, pair.key: Pem(keys=(copied.leaf.key,))})
    hosts["w0"] = replace(worker, trust=replace(trust, pairs=(*trust.pairs, pair)))
    steps = [step for step, _hosts in forecast(hosts, RotationPlanner([replacement(CLUSTER_CA)], False, 20).switching)]
    issued = {
        edit.path
        for step in steps
        for own in step.hosts
        for edit in own.edits
        if own.host == "w0" and isinstance(edit, Reissue)
    }
    assert fake.CURRENT in issued and pair.certificate not in issued


@pytest.mark.parametrize("seed", range(20))
def test_a_renewal_keeps_trust_at_any_point_of_a_rotation(seed):
    simulation = Simulation(seed)
    simulation.prepare(steps=simulation.random.randint(0, 25))
    simulation.away, due = set(), set()
    for name, host in simulation.hosts.items():
        for pair in simulation.random.sample(host.leaves, 1):
            pem = host.trust.pem(pair.certificate)
            leaf, *chain = pem.certificates
            # A leaf on paper counts as new, so a real one stands in, of the same issuer.
            real = fake.real_leaf(leaf, simulation.changes)
            files = {pair.key: replace(host.trust.pem(pair.key), keys=(real.key,))}
            files[pair.certificate] = replace(pem, certificates=(real, *chain), keys=(real.key,) if pem.keys else ())
            simulation.hosts[name] = replace(host, trust=host.trust.with_files(files))
            due.add((name, pair.certificate))
    before = dict(simulation.hosts)
    simulation.run(RenewalPlanner(simulation.hosts, [], 30 * DAY, simulation.batch_size))
    changed = {
        (name, path)
        for name, host in simulation.hosts.items()
        for path, pem in host.files.items()
        if pem != before[name].files[path]
    }
    assert changed == due
    simulation.prepare()


def test_a_worker_that_has_a_shared_key_does_not_get_the_new_one():
    hosts, change = Cluster(0, workers=1).hosts, replacement(CLUSTER_CA)
    hosts["w0"] = replace(hosts["w0"], trust=hosts["w0"].trust.with_files({"/pki/ca.key": Pem(keys=(change.old,))}))
    planner = RotationPlanner([change], False, 20)
    *_earlier, (_step, after) = forecast(hosts, planner.to_the_end())
    assert "w0" not in [own.host for own in planner.keeping(hosts).hosts]
    assert not any(change.new in pem.keys for pem in after["w0"].files.values())


@pytest.mark.parametrize("seed", range(15))
def test_a_rollback_undoes_a_broken_host_before_it_restarts_it(seed):
    simulation = Simulation(seed)
    simulation.prepare(steps=simulation.random.randint(1, 12))
    simulation.away = set()
    step = simulation.planner().switching(simulation.hosts) or Step("", ())
    for own in step.hosts:
        simulation.hosts[own.host] = after_edits(simulation.hosts[own.host], own)
    broken = frozenset(name for name, host in simulation.hosts.items() if host.owed)
    planner = replace(simulation.planner(is_rollback=True), broken=broken)
    steps = list(forecast(simulation.hosts, planner.to_the_end()))
    for name in broken:
        assert next(own for step, _hosts in steps for own in step.hosts if own.host == name).edits
    simulation.hosts = steps[-1][1] if steps else simulation.hosts
    simulation.require_gone(planner.changes)
