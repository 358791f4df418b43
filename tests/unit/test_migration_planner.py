"""The planner against a simulated cluster that has its own idea of what API servers and etcd do."""

from __future__ import annotations

import functools
import random
from collections import Counter
from dataclasses import dataclass, replace

import pytest

from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.encryption.model import (
    Compact,
    Count,
    Load,
    MemberState,
    MigrationState,
    Purpose,
    RecordInKubeadm,
    Rewrite,
    Target,
    Write,
)
from plugins.plugin_utils._changes.encryption.planner import expected_after, forecast, next_step
from plugins.plugin_utils._changes.encryption.situation import Situation
from plugins.plugin_utils._kube.encryption.config import IDENTITY, Config, Entry, Key
from plugins.plugin_utils._kube.encryption.validation import resource_problems
from plugins.plugin_utils._model.etcd import StoredGroup

PROVIDERS = ("aescbc", "aesgcm", "secretbox")
RESOURCES = ("secrets", "configmaps", "deployments.apps", "widgets.example.com")
LISTS = [
    ("secrets",),
    ("secrets", "configmaps"),
    ("secrets", "widgets.example.com"),
    ("*.",),
    ("secrets", "*.apps"),
    ("*.*",),
]


def providers_for(config, resource):
    for pattern in (resource, "*." + resource.partition(".")[2], "*.*"):
        if keys := [key for entry in config.entries if pattern in entry.resources for key in entry.keys]:
            return keys
    return [IDENTITY]


@functools.cache
def reads(config, resource, key):
    for candidate in providers_for(config, resource):
        if candidate == key:
            return True
        if candidate.provider == "aescbc" and candidate.prefix == key.prefix:
            return False
    return False


@dataclass
class Server:
    disk: Config | None
    running: Config | None
    marked: bool = False


class World:
    def __init__(self, servers, objects, chance):
        self.servers, self.objects, self.chance = servers, objects, chance
        self.older_revisions, self.clock = set(), 0

    def is_ready(self, server):
        return server.running is not None and self.reads_all(server.running)

    def reads_all(self, config):
        return config is not None and all(reads(config, name[0], key) for name, (key, _rev) in self.objects.items())

    def store(self, server, name):
        if name in self.objects:
            self.older_revisions.add((self.clock, name[0], self.objects[name][0]))
        self.clock += 1
        self.objects[name] = (providers_for(server.running, name[0])[0], self.clock)

    def traffic(self):
        for server in self.servers.values():
            if self.is_ready(server) and self.chance.random() < 0.5:
                self.store(server, (self.chance.choice(RESOURCES), self.chance.randrange(3)))

    def states(self):
        return tuple(
            MemberState(name, s.disk, s.marked, True, s.running is not None and s.running == s.disk, self.is_ready(s))
            for name, s in self.servers.items()
        )

    def count(self):
        self.counted_at, counts, newest = self.clock, Counter(), {}
        for (resource, _number), (key, revision) in self.objects.items():
            counts[resource, key] += 1
            newest[resource, key] = max(revision, newest.get((resource, key), 0))
        return tuple(
            StoredGroup(r, key, n, newest_revision=newest[r, key], examples=("x",)) for (r, key), n in counts.items()
        )

    def take(self, step):
        if isinstance(step, Write):
            assert not list(resource_problems(step.config)), step
            for resource in RESOURCES:
                names = [key.name for key in set(providers_for(step.config, resource)) if key.provider == "aescbc"]
                assert len(names) == len(set(names)), "two aescbc keys under one name"
            self.servers[step.host].disk, self.servers[step.host].marked = step.config, step.marked
        elif isinstance(step, Load):
            server, others = self.servers[step.host], [s for name, s in self.servers.items() if name != step.host]
            if self.is_ready(server) and self.was_healthy:
                assert all(map(self.is_ready, others)), "a working server was restarted while another was down"
            server.running = server.disk
        elif isinstance(step, Rewrite):
            server = next(iter(self.servers.values()))
            for name in list(self.objects):
                # Some are missed, as when a webhook refuses them for a while.
                if name[0] in {holding.resource for holding in step.needs_rewrite} and self.chance.random() < 0.9:
                    self.store(server, name)
        elif isinstance(step, Compact):
            self.older_revisions = {old for old in self.older_revisions if old[0] >= self.counted_at}

    def require_nothing_lost(self):
        stored = {(name[0], key) for name, (key, _rev) in self.objects.items()} | {
            old[1:] for old in self.older_revisions
        }
        for config in {config for server in self.servers.values() for config in (server.disk, server.running)}:
            assert all(reads(config, resource, key) for resource, key in stored)


def migrate(world, target, steps_allowed, healthy):
    """One run, as the executor makes it. Returns whether it finished."""
    observed = MigrationState(world.states(), world.count(), recorded=False)
    situation = Situation(observed, target)
    observed = replace(observed, counted_under=situation.goal.key if situation.is_settled() else None)
    for _number in range(steps_allowed):
        world.traffic()
        observed = replace(observed, members=world.states())
        step = next_step(observed, target)
        if step is None:
            return True
        world.take(step)
        if isinstance(step, Load) and not world.is_ready(world.servers[step.host]):
            assert not healthy
            return False
        if isinstance(step, Count):
            observed = replace(observed, groups=world.count())
        observed = expected_after(observed, step)
        if healthy and isinstance(step, (Write, Load)):
            world.require_nothing_lost()
    return False


def random_key(chance, fingerprint, names=("key", "key", "key2")):
    return Key(chance.choice(PROVIDERS), chance.choice(names), fingerprint)


def single(resources, *keys):
    return Config((Entry(resources, keys),))


def healthy_world(chance):
    old, other, resources = (
        random_key(chance, "sha256:old"),
        random_key(chance, "sha256:other", ["other"]),
        chance.choice(LISTS),
    )
    shapes = [
        [Config()],
        [single(resources, old, IDENTITY)],
        [single(resources, old)],
        [single(resources, old, other, IDENTITY), single(resources, other, old, IDENTITY)],
        [Config((Entry(("secrets",), (old, IDENTITY)), Entry(("*.*",), (other, IDENTITY))))],
    ]
    shape = chance.choice(shapes)
    configs = [chance.choice(shape) for _member in range(chance.choice([1, 2, 3]))]
    objects = {
        (resource, number): (chance.choice(providers_for(configs[0], resource)), number)
        for resource in RESOURCES
        for number in range(chance.randrange(3))
    }
    return World({f"cp{n}": Server(config, config) for n, config in enumerate(configs)}, objects, chance), old


def damage(world, old, chance):
    """What operators and installers do to files; the key `old` stays known."""
    for server in world.servers.values():
        stranger = replace(old, fingerprint="sha256:stranger")
        damaged = [
            server.disk,
            None,
            Config(),
            single(("secrets",), replace(old, name="renamed"), IDENTITY),
            single(("secrets",), stranger, IDENTITY),
        ]
        server.disk = chance.choice(damaged)
        server.running = chance.choice([server.running, server.disk, None])
    world.traffic()


def random_target(chance, old):
    if chance.random() < 0.15:
        return Target(IDENTITY)
    key = chance.choice(
        [old, replace(old, name="key"), replace(old, fingerprint="sha256:new"), random_key(chance, "sha256:new")]
    )
    return Target(key, chance.choice(LISTS), chance.random() < 0.8)


def run_to_the_end(world, target, chance, healthy):
    for _interruption in range(chance.randrange(5)):
        migrate(world, target, chance.randrange(1, 25), healthy)
        for server in world.servers.values():
            if chance.random() < 0.5:
                server.running = server.disk
        if healthy:
            world.require_nothing_lost()
    # A server that runs on a file which is gone can store something new after the count; the next run sees it.
    assert any(migrate(world, target, 300, healthy) for _run in range(1 if healthy else 6))
    for server in world.servers.values():
        assert target.is_met_by(server.disk) and server.running == server.disk and not server.marked
    assert all(key == providers_for(target.config, name[0])[0] for name, (key, _rev) in world.objects.items())


@pytest.mark.parametrize("block", range(4))
def test_nothing_is_ever_unreadable_and_a_later_run_finishes(block):
    for seed in range(block * 500, block * 500 + 500):
        chance = random.Random(seed)
        world, old = healthy_world(chance)
        world.was_healthy = True
        run_to_the_end(world, random_target(chance, old), chance, healthy=True)
        world.require_nothing_lost()


def test_damaged_clusters_are_rescued_or_refused():
    outcomes = Counter()
    for seed in range(1000):
        chance = random.Random(seed)
        world, old = healthy_world(chance)
        world.was_healthy = False
        damage(world, old, chance)
        try:
            run_to_the_end(world, random_target(chance, old), chance, healthy=False)
            outcomes["rescued"] += 1
        except Refusal as refusal:
            assert "aescbc key" in str(refusal), seed
            outcomes["refused"] += 1
    assert outcomes["rescued"] > 900 and outcomes["refused"] > 0


def observed_with(key, members=3):
    config = single(("secrets",), key, IDENTITY)
    states = tuple(MemberState(f"cp{n}", config) for n in range(members))
    return MigrationState(states, (StoredGroup("secrets", key, 5, examples=("/registry/secrets/a/b",)),))


def kinds(steps):
    return [step.purpose.name if isinstance(step, Write) else type(step).__name__ for step in steps]


def test_the_order_of_a_change_of_provider():
    steps = forecast(observed_with(Key("aescbc", "key", "a"), 2), Target(Key("secretbox", "key", "b"), ("secrets",)))
    assert (
        kinds(steps)
        == ["READ", "Load"] * 2 + ["WRITE", "Load"] * 2 + ["Rewrite", "Count", "Compact"] + ["RETIRE", "Load"] * 2
    )


@pytest.mark.parametrize(("provider", "rewrites"), [("aescbc", 2), ("aesgcm", 1), ("secretbox", 1)])
def test_only_aescbc_needs_a_detour_to_keep_its_name(provider, rewrites):
    steps = list(forecast(observed_with(Key(provider, "key", "a")), Target(Key(provider, "key", "b"), ("secrets",))))
    assert kinds(steps).count("Rewrite") == rewrites


def test_only_the_final_file_is_unmarked():
    target = Target(Key("aescbc", "key", "b"), ("secrets",))
    writes = [step for step in forecast(observed_with(Key("aescbc", "key", "a")), target) if isinstance(step, Write)]
    assert [step.marked for step in writes] == [True] * 12 + [False] * 3
    assert writes[-1] == Write("cp2", Purpose.RETIRE, target.config, marked=False)


def test_kubeadms_configuration_gets_the_flag_before_anything_is_encrypted():
    observed = MigrationState((MemberState("cp1", Config()),), (StoredGroup("secrets", IDENTITY, 5),), recorded=False)
    steps = list(forecast(observed, Target(Key("secretbox", "key", "b"), ("secrets",))))
    assert kinds(steps)[:4] == ["READ", "Load", "RecordInKubeadm", "WRITE"] and steps.count(RecordInKubeadm()) == 1


def test_a_rescued_member_writes_what_the_running_ones_can_read():
    old, new = Key("aescbc", "key", "a"), Key("secretbox", "key", "a")
    overwritten = single(("secrets",), new, IDENTITY)
    members = (MemberState("cp1", overwritten, loaded=False), MemberState("cp2", overwritten, ready=False))
    step = next_step(MigrationState(members, (StoredGroup("secrets", old, 5),)), Target(new, ("secrets",)))
    assert (step.host, step.config.writer("secrets")) == ("cp2", old)


@pytest.mark.parametrize("resource", ["secrets", "configmaps"])
def test_a_value_that_no_key_opens_stops_everything(resource):
    observed = observed_with(Key("secretbox", "key", "a"))
    observed = replace(
        observed, groups=(StoredGroup(resource, Key("secretbox", "key", "unknown"), 1, examples=("/x",)),)
    )
    with pytest.raises(Refusal, match="No key on the hosts"):
        next_step(observed, Target(Key("aesgcm", "key", "b"), ("secrets",)))
