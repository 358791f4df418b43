"""The parts of a backup and a restore that need no server."""

import base64
import fcntl
import itertools
import os
import random
from types import SimpleNamespace

import pytest
from ansible.parsing.vault import VaultSecret

from plugins.module_utils._changes import etcd_data, host_files, work_folders
from plugins.module_utils._portable.errors import HostError
from plugins.module_utils._reads.etcd_services import etcd_services
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.backup import machines, sealed, shelf, transfer
from plugins.plugin_utils._changes.backup.machines import CLUSTER_CA, FRONT_PROXY_CA, SERVICE_ACCOUNT_KEY, Machine
from plugins.plugin_utils._changes.restore.hosts import member_obstacles
from plugins.plugin_utils._changes.restore.keys import plan_keys
from plugins.plugin_utils._changes.restore.ownership import Identity, no_longer_trusted, why_foreign
from plugins.plugin_utils._kube.encryption.config import IDENTITY, Config, Entry, Key
from plugins.plugin_utils._kube.static_pod import APISERVER, StaticPod
from plugins.plugin_utils._model.etcd import StoredGroup
from tests.fake.ansible import FakeAnsible
from tests.lab.serving import host_at

OLD, NEW, BOX = Key("aescbc", "key", "sha256:a"), Key("aescbc", "key", "sha256:b"), Key("secretbox", "key", "sha256:c")


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def tree(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("reboots", [False, True])
def test_an_exchange_that_is_cut_off_at_any_call_loses_nothing_and_finishes(tmp_path, monkeypatch, reboots):
    member = {"data_dir": "/data", "wal_dir": "/wal", "listens": []}
    present = {"data/member/snap/db": "old", "wal/0.wal": "old 0", "wal/1.wal": "old 1"}
    staged = {"data/belay-staged-1/member/snap/db": "new", "wal/belay-staged-1/0.wal": "new 0", "data/lost+found/x": ""}
    for cut in itertools.count():
        root, calls = tmp_path / str(cut), itertools.count()
        write(root, {**present, **staged})

        def dying(real, cut=cut, calls=calls):
            return lambda *arguments: 1 / 0 if next(calls) == cut else real(*arguments)

        with monkeypatch.context() as patches:
            for name in ("rename", "mkdir", "rmdir"):
                patches.setattr(os, name, dying(getattr(os, name)))
            try:
                etcd_data.exchange_data(host_at(root), member, "1")
                break
            except ZeroDivisionError:
                pass
        if reboots and not (root / "data/member").exists():
            write(root, {"data/member/snap/db": "empty"})
        etcd_data.exchange_data(host_at(root), member, "1")
        aside = {name.replace("/", "/belay-before-1/", 1): text.encode() for name, text in present.items()}
        restored = {"data/member/snap/db": b"new", "wal/0.wal": b"new 0", "data/lost+found/x": b""}
        assert {name: text for name, text in tree(root).items() if text != b"empty"} == {**aside, **restored}
    assert cut >= 10


def test_an_exchange_with_nothing_laid_ready_moves_nothing(tmp_path):
    write(tmp_path, {"data/member/snap/db": "old"})
    with pytest.raises(HostError, match="is gone"):
        etcd_data.exchange_data(host_at(tmp_path), {"data_dir": "/data", "wal_dir": None, "listens": []}, "1")
    assert tree(tmp_path) == {"data/member/snap/db": b"old"}


@pytest.fixture
def travelling(tmp_path, monkeypatch):
    """Files of all sizes, in batches so small that some are split."""
    monkeypatch.setattr(work_folders, "BLOCK_BYTES", 1 << 14)
    monkeypatch.setattr(work_folders, "BATCH_BYTES", 1 << 15)
    chance = random.Random(0)
    files = {f"a/{size}": chance.randbytes(size) for size in (0, 1, 1 << 15, 200_000, 5)}
    write(tmp_path / "from", {**files, "zeros": bytes(1 << 22)})

    def read(names, offset):
        return work_folders.read_pieces(host_at(tmp_path), "/from", names, offset)

    return list(transfer.in_batches(read, list(tree(tmp_path / "from"))))


@pytest.fixture
def run():
    ansible = FakeAnsible({}, {}, {})
    ansible._loader.set_vault_secrets([("default", VaultSecret(b"only for this test"))])
    return ansible


def test_files_come_through_pieces_and_the_seal_unchanged(tmp_path, travelling, run):
    sealed.seal(run, tmp_path / "sealed", {"id": "x"}, travelling)
    for batch in sealed.unseal(run, tmp_path / "sealed"):
        work_folders.write_pieces(host_at(tmp_path), "/to", batch)
    assert len(travelling) > 4 and tree(tmp_path / "to") == tree(tmp_path / "from")
    longest = max((piece[2] for batch in travelling for piece in batch), key=len)
    assert base64.b64decode(longest)[100:132] not in (tmp_path / "sealed/set.sealed").read_bytes()
    with pytest.raises(HostError, match="outside"):
        work_folders.write_pieces(host_at(tmp_path), "/to", [["../escaped", 0, ""]])


def test_no_chunk_of_a_sealed_set_can_be_dropped_moved_or_altered(tmp_path, travelling, run):
    sealed.seal(run, tmp_path / "sealed", {"id": "x"}, travelling)
    path = tmp_path / "sealed/set.sealed"
    whole, key = path.read_bytes(), run.unvaulted((tmp_path / "sealed/key.vault").read_bytes())
    header, _newline, rest = whole.partition(b"\n")
    chunks = []
    while rest:
        end = 4 + int.from_bytes(rest[:4], "big") + 16
        chunks, rest = [*chunks, rest[:end]], rest[end:]
    orders = [chunks[:-1], chunks[1:], [chunks[1], chunks[0], *chunks[2:]], [chunks[0], chunks[-1]], [*chunks, b"x"]]
    damaged = [header + b"\n" + b"".join(order) for order in orders]
    damaged += [whole.replace(b'"x"', b'"y"', 1), b"", *(whole[:end] for end in range(7, len(whole), 9973))]
    for content in damaged:
        path.write_bytes(content)
        with pytest.raises(Refusal, match=r"set\.sealed"):
            list(sealed.unseal(SimpleNamespace(unvaulted=lambda _text: key), tmp_path / "sealed"))


def test_files_keep_their_modes_and_links_and_what_is_replaced_is_kept(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    write(old, {"etc/k/ssl/ca.key": "key", "etc/k/tmp/db": "x", "etc/k/large": bytes(2 << 20), "srv/elsewhere": "far"})
    (old / "etc/k/ssl/ca.key").chmod(0o640)
    for link, target in (("pki", "/etc/k/ssl"), ("far", "../../srv/elsewhere"), ("loop", "loop"), ("up", ".")):
        (old / "etc/k" / link).symlink_to(target)
    taken = host_files.collect_files(host_at(old), ["/etc/k"], ["/etc/k/pki/ca.key", "/absent"], ["/etc/k/tmp"])
    assert taken["too_large"] == ["/etc/k/large"]
    assert [path for path, entry in taken["entries"].items() if entry["kind"] == "file"] == [
        "/srv/elsewhere",
        "/etc/k/ssl/ca.key",
    ]
    write(new, {"srv/elsewhere": "own"})
    host_files.put_files(host_at(new), taken["entries"], None)
    assert (new / "etc/k/ssl/ca.key").stat().st_mode & 0o777 == 0o640 and (new / "etc/k/far").read_text() == "own"
    del taken["entries"]["/etc/k/loop"]
    for _attempt in range(2):
        host_files.put_files(host_at(new), taken["entries"], "/kept")
    assert (new / "etc/k/far").read_text() == "far" and (new / "kept/srv-elsewhere").read_text() == "own"


@pytest.mark.parametrize(
    "files",
    [
        {
            "etc/systemd/system/etcd.service": "EnvironmentFile=-/etc/default/etcd\nExecStart=/opt/bin/etcd\n",
            "etc/default/etcd": 'ETCD_NAME="one"\nETCD_DATA_DIR=/wrong\nETCD_INITIAL_ADVERTISE_PEER_URLS=http://a:1\n',
            "etc/systemd/system/etcd.service.d/x.conf": "ExecStart=\nExecStart=/opt/bin/etcd --data-dir /srv/etcd/\n",
        },
        {
            "lib/systemd/system/etcd.service": "Environment=N=one\nExecStart=/opt/bin/etcd --name=${N} \\\n"
            " --data-dir=/srv/etcd --initial-advertise-peer-urls http://a:1\n"
        },
        {
            "etc/systemd/system/etcd.service": "ExecStart=/opt/bin/etcd --config-file=/etc/etcd.yml --name=ignored\n",
            "etc/etcd.yml": "name: one\ndata-dir: /srv/etcd\ninitial-advertise-peer-urls: http://a:1\n",
        },
    ],
)
def test_a_member_is_read_from_its_environment_its_flags_or_its_file(tmp_path, files):
    write(tmp_path, files)
    machine = Machine("e1", "/etc/kubernetes/manifests")
    machines._take_first(machine, [etcd_services(host_at(tmp_path))])
    member = machine.members["etcd"]
    assert (member.name, member.data_dir, member.peer_urls) == ("one", "/srv/etcd", ["http://a:1"])
    assert member.program_dir == "/opt/bin"


def test_a_member_whose_folder_is_not_stated_is_not_guessed(tmp_path):
    write(tmp_path, {"etc/etcd.env": "ETCD_NAME=one\nETCD_INITIAL_CLUSTER_TOKEN=secret\n"})
    machine, services = Machine("e1", "/etc/kubernetes/manifests"), etcd_services(host_at(tmp_path))
    machines._take_first(machine, [services])
    assert not machine.members and "data-dir" in machine.problems[0] and "secret" not in str(services)


def identity(uid, ca, signer):
    return Identity(uid, {title: [key] for title, key in ((CLUSTER_CA, ca), (SERVICE_ACCOUNT_KEY, signer)) if key})


@pytest.mark.parametrize(
    ("story", "now", "is_own"),
    [
        ("every credential was rotated", ("u", "new", "new"), True),
        ("etcd is dead, and the CA was rotated", (None, "new", "s"), True),
        ("an API server found etcd empty", ("new", "c", "s"), True),
        ("etcd is dead, and the signing key was rotated", (None, "c", "new"), True),
        ("a sibling with the same CA", ("other", "c", "other"), False),
        ("another cluster, whose etcd is dead", (None, "other", "other"), False),
        ("nothing is known", (None, None, None), False),
    ],
)
def test_whose_backup_it_is(story, now, is_own):
    assert (why_foreign(identity("u", "c", "s"), identity(*now)) is None) == is_own, story


def test_a_backup_from_before_every_credential_was_rotated_is_known_by_the_retired_keys():
    assert why_foreign(identity("u", "c", "s"), identity("new", "new", "new"), retired=["c", "s"]) is None
    assert why_foreign(identity("u", "c", "s"), identity("new", "new", "new"), retired=["other"])


def test_the_data_of_a_member_that_runs_is_not_exchanged(tmp_path):
    write(tmp_path, {"data/member/snap/db": "old", "data/belay-staged-1/member/snap/db": "new"})
    member = {"program": "etcd", "data_dir": "/data", "wal_dir": None, "listens": []}
    with open(tmp_path / "data/member/snap/db") as database, pytest.raises(HostError, match="runs again"):
        fcntl.flock(database, fcntl.LOCK_EX)
        etcd_data.exchange_data(host_at(tmp_path), member, "1")


def secrets_under(*keys):
    return Config((Entry(("secrets",), keys),))


@pytest.mark.parametrize(
    ("present", "stored", "keys", "migrates"),
    [
        (secrets_under(OLD, IDENTITY), OLD, None, False),
        (Config(), IDENTITY, None, False),
        (secrets_under(BOX, OLD), OLD, None, True),
        (secrets_under(BOX, IDENTITY), IDENTITY, None, True),
        (secrets_under(BOX), IDENTITY, (BOX, IDENTITY), True),
        (secrets_under(BOX, IDENTITY), OLD, (BOX, OLD, IDENTITY), True),
        # Two aescbc keys of one name must never be in one file.
        (secrets_under(NEW, IDENTITY), OLD, (OLD, IDENTITY), True),
        # What was encrypted is not written as plaintext without consent.
        (Config(), OLD, (OLD, IDENTITY), True),
        (None, OLD, (OLD, IDENTITY), True),
    ],
)
def test_the_keys_after_a_restore(present, stored, keys, migrates):
    groups = [StoredGroup("secrets", stored, 3), StoredGroup("pods", IDENTITY, 9)]
    plan = plan_keys({"cp1": present}, groups, [secrets_under(OLD, IDENTITY)])
    assert (plan.config, plan.needs_migration) == (keys and secrets_under(*keys), migrates)


def test_data_under_two_aescbc_keys_of_one_name_is_refused():
    with pytest.raises(Refusal, match="same name"):
        plan_keys({"cp1": secrets_under(NEW)}, [StoredGroup("secrets", key, 1) for key in (OLD, NEW)], [])


def test_retention_spares_other_clusters_other_changes_the_newest_and_the_last_proved():
    def mark(name, taken, proved=True, uid="u"):
        return {"format": 1, "kind": "set", "id": name, "taken": taken, "proved": proved, "uid": uid}

    marks = {one["id"]: one for one in (mark("a", 1), mark("b", 2), mark("c", 3, False), mark("z", 0, uid="other"))}
    marks.update(migration={"format": 1, "id": "migration"}, damaged={}, later={**mark("later", 0), "format": 2})
    unproved, clock_set_back = mark("d", 4, proved=False), mark("d", 0)
    assert shelf.surplus({**marks, "d": unproved}, unproved, 1) == ["c", "a"]
    assert shelf.surplus({**marks, "d": clock_set_back}, clock_set_back, 1) == ["c", "b", "a"]
    assert shelf.surplus({**marks, "d": unproved}, unproved, 0) == []


def test_a_host_that_reads_the_data_but_not_what_another_writes_gets_a_new_file():
    present = {"cp1": secrets_under(BOX, OLD), "cp2": secrets_under(OLD)}
    assert plan_keys(present, [StoredGroup("secrets", OLD, 1)], []).config == secrets_under(BOX, OLD, IDENTITY)


def test_members_of_two_clusters_are_named():
    running = {"cp1": {"cluster_id": "a", "revision": 5}, "cp2": {"cluster_id": "b", "revision": 900}}
    assert "cp1 has a at revision 5, cp2 has b at revision 900" in machines.split_of(running)
    assert machines.split_of({**running, "cp1": running["cp2"]}) is None


def test_a_snapshot_above_etcds_default_quota_is_an_obstacle():
    members = {"cp1": machines.Member("etcd", "one", ["http://a:1"], [], "/data")}
    assert "the quota of etcd is 2048" in next(member_obstacles("etcd", members, 3 << 30))
    assert list(member_obstacles("etcd", members, 1 << 30)) == []


def test_no_data_is_laid_ready_on_a_disk_that_it_would_fill(tmp_path, monkeypatch):
    write(tmp_path, {"snapshot": "x"})
    monkeypatch.setattr(work_folders, "SPARE_BYTES", 1 << 60)
    with pytest.raises(HostError, match="MiB free"):
        etcd_data.stage_data(host_at(tmp_path), {"data_dir": "/data", "wal_dir": None}, None, "", "1", "/snapshot", [])


@pytest.mark.parametrize(
    ("published", "is_changed"),
    [({"ca", "proxy"}, False), ({"ca"}, False), ({"ca", "old proxy"}, True), ({"old ca", "ca", "proxy"}, True)],
)
def test_a_snapshot_that_publishes_a_retired_ca_is_noticed(published, is_changed):
    now = Identity("uid", {CLUSTER_CA: ["ca"], FRONT_PROXY_CA: ["proxy"]})
    assert bool(no_longer_trusted(published, now)) == is_changed


def test_the_ca_of_the_kubelets_is_among_the_files_that_a_set_needs():
    flags = {"kubelet-certificate-authority": "/etc/ssl/nodes/ca.crt", "audit-log-path": "/var/log/audit.log"}
    machine = Machine("cp1", "/etc/kubernetes/manifests", {APISERVER: StaticPod(flags)})
    assert machine.named_files == ["/etc/ssl/nodes/ca.crt"]
