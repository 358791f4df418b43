"""What a migration plans, writes and refuses where KMS is involved, without an API server."""

import base64
import json
import random
import struct
from dataclasses import replace

import pytest
import yaml

from plugins.module_utils._reads import etcd_copies
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.encryption.kms_retirement import OldKey, old_kms_keys
from plugins.plugin_utils._changes.encryption.migration import Migration
from plugins.plugin_utils._changes.encryption.model import MemberState, MigrationState, Target, Write
from plugins.plugin_utils._changes.encryption.planner import forecast, with_key_id
from plugins.plugin_utils._changes.encryption.records import Journal
from plugins.plugin_utils._changes.encryption.texts import FilePlace, config_text
from plugins.plugin_utils._changes.engine.narration import Narrator
from plugins.plugin_utils._kube.encryption.config import IDENTITY, Config, Key
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._kube.encryption.kms import KmsSettings
from plugins.plugin_utils._kube.encryption.reader import read_config
from plugins.plugin_utils._kube.encryption.sharing import repeated_providers, with_providers_once
from plugins.plugin_utils._kube.encryption.validation import ServerTraits
from plugins.plugin_utils._model.etcd import StoredGroup
from tests.fake.encrypted import FILE
from tests.fake.kms import FOLDER, KmsCluster
from tests.fake.result import pasted
from tests.lab.encryption import KEY_A, config
from tests.lab.kms import Kms
from tests.lab.serving import host_at
from tests.unit.test_migration_planner import LISTS, RESOURCES, Server, World, kinds, migrate, providers_for, single
from tests.unit.test_migration_start import STAND_INS

ONE, OTHER = (Key("kms", name, version="v2", settings=KmsSettings(f"unix:///{name}/a.sock")) for name in ("a", "b"))
V1 = Key("kms", "old:one", settings=KmsSettings("unix:///@old", "5s", -1))
KEYRING = Keyring()
LOCAL = Key("aescbc", "key", KEYRING.add(KEY_A))


@pytest.mark.parametrize(
    ("endpoint", "socket"),
    [
        ("unix:///a/b%20c.sock?x#y", "/a/b c.sock"),
        ("UNIX:/a", "/a"),
        ("unix://tmp/a.sock", "/a.sock"),
        ("unix:///@name", "@name"),
        ("unix://@name", ""),
        ("unix:a", ""),
    ],
)
def test_an_endpoint_is_read_as_go_reads_a_url(endpoint, socket):
    assert KmsSettings(endpoint).socket == socket


def as_written(config):
    file = read_config(config_text(config, KEYRING).encode(), KEYRING)
    return None if file.rejections(ServerTraits(feature_gates={"KMSv1": True}, reloads=True)) else file.config


class WorldOfFiles(World):
    """Its servers get what the text of a file says, and refuse a KMS provider that is named twice."""

    was_healthy = True

    def take(self, step):
        if isinstance(step, Write):
            step = replace(step, config=as_written(step.config) if step.config.entries else step.config)
            assert step.config is not None
        super().take(step)


def can_be_planned(world, target):
    steps = forecast(MigrationState(world.states(), world.count()), target)
    return not any(repeated_providers(with_providers_once(s.config)) for s in steps if isinstance(s, Write))


def test_a_plan_whose_files_are_valid_stays_so_however_it_is_interrupted_and_loses_nothing():
    finished = 0
    for seed in range(80):
        chance = random.Random(seed)
        old, before, after = chance.choice([IDENTITY, LOCAL, ONE, V1]), chance.choice(LISTS), chance.choice(LISTS)
        key = chance.choice([ONE, OTHER] if old in (IDENTITY, LOCAL) else [ONE, OTHER, LOCAL, IDENTITY])
        target = Target(key, () if key == IDENTITY else chance.choice([before, after]))
        start = Config() if old == IDENTITY else single(before, old, IDENTITY)
        objects = {(resource, 0): (providers_for(start, resource)[0], 0) for resource in RESOURCES}
        world = WorldOfFiles({name: Server(start, start) for name in ("cp1", "cp2")}, objects, chance)
        if not can_be_planned(world, target):
            assert target.resources != before and "*" in "".join(before + target.resources), seed
            continue
        for steps in (chance.randrange(1, 12), chance.randrange(1, 8), 100):
            assert can_be_planned(world, target), seed
            is_done = migrate(world, target, steps, healthy=True)
        assert is_done and all(target.is_met_by(server.running) for server in world.servers.values()), seed
        finished += 1
    assert finished > 55


def test_a_providers_settings_survive_the_file_and_the_journal():
    written = as_written(single(("secrets",), ONE, V1))
    assert [key.settings for key in written.keys] == [ONE.settings, V1.settings]
    journal = Journal("1", Target(ONE, ("secrets",)), FilePlace("/a", "/a"), "/b", old_keys=(V1, LOCAL))
    journal = journal.having_seen([StoredGroup("secrets", ONE, 1, key_id="first")])
    record = json.loads(json.dumps(journal.to_record(KEYRING)))
    again = Journal.from_record(record, KEYRING)
    assert again == journal and (again.target.key.settings, again.old_keys[0].settings) == (ONE.settings, V1.settings)
    assert "secret" not in record["key"] and journal.finished().retired == [LOCAL.fingerprint]


def test_a_new_key_id_needs_no_restart_and_ends_in_a_compaction():
    members, target = (MemberState("cp1", single(("secrets",), ONE, IDENTITY)),), Target(ONE, ("secrets",))
    groups = (StoredGroup("secrets", ONE, 5, key_id="first"),)
    settled = MigrationState(members, groups, ONE, key_id="first", key_id_adopted=True)
    assert kinds(forecast(settled, target)) == []
    assert kinds(forecast(with_key_id(settled, "second"), target)) == ["AwaitKeyId", "Rewrite", "Count", "Compact"]
    assert kinds(forecast(replace(settled, owes_compaction=True), target)) == ["Compact"]
    unmounted = replace(settled, members=(replace(members[0], reaches_plugins=False),))
    assert kinds(forecast(unmounted, target))[:2] == ["READ", "Load"]


def test_values_whose_key_is_lost_are_saved_before_any_member_is_touched():
    members = (
        MemberState("cp1", single(("secrets",), ONE)),
        MemberState("cp2", single(("secrets",), ONE), ready=False),
    )
    groups = (StoredGroup("secrets", ONE, 5, key_id="first", closed_on=(("cp1", "no such key"),)),)
    assert kinds(forecast(MigrationState(members, groups), Target(LOCAL, ("secrets",))))[:2] == ["Rescue", "READ"]


def test_a_key_id_that_the_new_provider_has_too_is_searched_for_by_the_old_prefix():
    journal = Journal("1", Target(OTHER, ("secrets",)), FilePlace("/a", "/a"), "/b", old_keys=(ONE, V1))
    journal = journal.having_seen([StoredGroup("secrets", ONE, 1, key_id=name) for name in ("first", "shared")])
    assert old_kms_keys(journal, "shared") == [OldKey(ONE, "first"), OldKey(ONE), OldKey(V1)]


def test_a_key_id_is_found_in_a_database_across_chunks_and_not_as_the_start_of_another(tmp_path, monkeypatch):
    monkeypatch.setattr(etcd_copies, "CHUNK_BYTES", 64)
    patterns = [OldKey(ONE, key_id).pattern for key_id in ("key-1", "key-10")]
    (tmp_path / "backup").mkdir()
    (tmp_path / "backup/notes").write_bytes(base64.b64decode(patterns[0]))
    assert etcd_copies.etcd_copy_holds(host_at(tmp_path), "/backup", patterns) is None
    for gap in range(30, 50):
        content = bytes(16) + struct.pack("=I", 0xED0CDAED) + bytes(gap) + base64.b64decode(patterns[1])
        (tmp_path / "backup/etcd.db").write_bytes(content)
        assert etcd_copies.etcd_copy_holds(host_at(tmp_path), "/backup", patterns) == patterns[1:]


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosts")
    with Kms(folder, ("cp1", "cp2", "cp3"), socket=f"{FOLDER}/plugin.sock") as kms:
        yield folder, kms


@pytest.fixture
def cluster(plugins):
    cluster = KmsCluster(*plugins)
    cluster.operations.update({name: STAND_INS[name] for name in STAND_INS if name != "etcd_census"})
    cluster.operations["kms_keys_in_use"] = lambda host, server: {}
    cluster.store(3)
    return cluster


def plan(cluster, *arguments, **variables):
    shown, context = [], cluster.context(*arguments, belay_timeout=None, **variables)
    Migration(context, Keyring(), Narrator(lambda text, tone: shown.append(text))).run(check_mode=True)
    return "\n".join(shown)


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"name": "a", "endpont": "unix:///a/b"}, "endpoint"),
        ({"endpoint": "unix:///a/b"}, "needs a name"),
        ({"name": "a:b", "endpoint": "unix:///a/b"}, "needs a name"),
        *(
            ({"name": "a", "endpoint": endpoint}, "must be a socket")
            for endpoint in (
                None,
                "/a/b",
                "unix://a/b",
                "unix:///a/",
                "unix:///@",
                "unix:///a%zz",
                "unix:///" + "a" * 107,
            )
        ),
        ({"name": "a", "endpoint": "unix:///a/b", "timeout": 3}, "must be a duration"),
        ({"name": "lab", "endpoint": "unix:///a/b"}, "needs a name of its own"),
    ],
)
def test_a_provider_that_is_not_fit(cluster, given, complaint):
    with pytest.raises(Refusal, match=complaint):
        plan(cluster, belay_encryption_kms=given)


def test_other_wishes_that_cannot_be_met(cluster):
    with pytest.raises(Refusal, match="never leaves the KMS"):
        plan(cluster, belay_encryption_key=KEY_A.decode())
    with pytest.raises(Refusal, match="Change the resources in a run of their own"):
        plan(cluster, belay_encryption_resources=["*.*"])
    for folder in ("/etc", "/etc/kubernetes", "/var/run"):
        with pytest.raises(Refusal, match="a folder of its own"):
            plan(cluster, belay_encryption_kms={"name": "new", "endpoint": f"unix://{folder}/a.sock"})
    cluster.install("cp2", config(cluster.kms.provider()), version="1.26.3")
    with pytest.raises(Refusal, match="at most an alpha"):
        plan(cluster)


def test_values_that_a_plugin_does_not_open_stop_it_unless_a_server_can_save_them(cluster):
    kms, old = cluster.kms, cluster.kms.key_id
    for host in cluster.hosts:
        kms.set_on(host, keys={old: "ab" * 32})
    cluster.operations["server_status"] = lambda host, server: {"ready": True, "process": "1", "started": 2**40}
    with pytest.raises(Refusal, match=r"cannot open 3 secrets .* export the objects"):
        plan(cluster)
    new = kms.rotate()
    kms.set_on("cp1"), kms.set_on("cp2"), kms.set_on("cp3", keys={new: kms.settings["keys"][new]})
    with pytest.raises(Refusal, match=r"on cp3 cannot open 3 secrets .* on cp1 and cp2 can"):
        plan(cluster)
    kms.set_on("cp3"), kms.forget(old)
    assert "1. save 3 secrets" in plan(cluster)


def test_values_of_a_provider_that_no_file_has_and_then_a_backup_that_has_it(cluster):
    for host in cluster.hosts:
        cluster.install(host, config())
    with pytest.raises(Refusal, match="no file on the hosts has that provider"):
        plan(cluster, belay_encryption_provider="secretbox")
    cluster.write("cp2", f"{FILE}.old", config(cluster.kms.provider()))
    assert "rewrite 3 secrets" in plan(cluster, belay_encryption_provider="secretbox")
    cluster.path("cp2", f"{FILE}.old").unlink()


def test_kubesprays_variables_keep_what_they_have_and_print_no_secret(cluster):
    def refusal(**inventory):
        with pytest.raises(Refusal, match="Kubespray cannot write") as raised:
            plan(cluster, "cluster", "2.30.0", **cluster.kms.as_target, **inventory)
        return str(raised.value)

    audit = {"name": "audit", "hostPath": "/var/log/a", "mountPath": "/var/log/a"}
    wrong = {"name": "kms", "hostPath": "/opt/elsewhere", "mountPath": FOLDER}
    variables = pasted(refusal(kube_encrypt_secret_data=True, apiserver_extra_volumes=[audit, wrong]))
    assert [volume["hostPath"] for volume in variables["apiserver_extra_volumes"]] == ["/var/log/a", FOLDER]
    assert "Target: secrets under KMS v2" in plan(cluster, "cluster", "2.30.0", **variables)
    text = refusal(kube_kubeadm_apiserver_extra_args={"oidc-client-secret": "hunter2hunter2"})
    assert "hunter2" not in text and "beside the entries" in text and FILE in yaml.safe_dump(pasted(text))
