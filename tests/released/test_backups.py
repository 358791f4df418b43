"""Today's code restores the backups, and finishes the restore, that were frozen when their formats were new.

To freeze a new format, run `python -m tests.released.test_backups NUMBER`. Never record an old one again.
"""

import gzip
import json
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from plugins.module_utils._changes.etcd_data import stage_data
from tests.lab.encryption import KEY_A, KEY_B, config, provider
from tests.lab.recovery import BACKUPS, Recoverer, RecoveryLab
from tests.lab.serving import host_at
from tests.released.labs import packed, unpack
from tests.released.samples import releases

FORMATS = Path(__file__).with_name("formats")
PASSWORD = b"only for this sample"
RECORDS = ("backup/history.json", "restore/history.json", "restore/journal.json", "restore/staged-files.json")
# The samples' clusters are gone, so their backups are another cluster's.
CONSENT = {"belay_restore_certificates": "hosts"}
ROTATED = config(provider("secretbox", new=KEY_B))


@pytest.fixture(scope="module")
def lab():
    with RecoveryLab(1, ROTATED) as lab:
        yield lab


@pytest.mark.parametrize("sample", sorted(FORMATS.glob("backup-*")), ids=lambda sample: sample.name)
def test_a_set_opens_and_its_interrupted_restore_is_finished(lab, sample, tmp_path):
    root, operator = lab.folder / "cp1", Recoverer(lab, tmp_path, vault_password=PASSWORD)
    unpack(sample / "files.tar.gz", tmp_path)
    (folder,) = (tmp_path / "cp1" / BACKUPS).iterdir()
    operator.restore(tmp_path / "fetched", confirm=False, **CONSENT).succeeded(folder.name, "aescbc key 'key'")

    shutil.copytree(tmp_path / "cp1", root, dirs_exist_ok=True)
    operator.restore("latest", confirm=False, belay_restore_label="another", **CONSENT).succeeded("Tried: It is whole")
    # The data that was laid ready is 64 MiB of log, and names the addresses of the sample's lab.
    journal, peer = json.loads((root / "var/lib/belay/restore/journal.json").read_bytes()), lab.url("cp1", peer=True)
    member = {"name": "cp1", "peer_urls": [peer], "data_dir": "/var/lib/etcd", "wal_dir": None}
    flags = [f"--initial-cluster=cp1={peer}", f"--bump-revision={journal['stores'][0]['bump']}", "--mark-compacted"]
    stage_data(host_at(root), member, "/usr/local/bin", "", journal["id"], f"/{BACKUPS}/{folder.name}/etcd.db", flags)
    operator.restore(None).succeeded("Resuming", "The cluster is restored")
    assert {name: value for name, (_uid, value) in lab.secrets().items()} == {"one": b"value of one"}
    assert len(json.loads((root / "var/lib/belay/restore/history.json").read_bytes())["finished"]) == 2


@pytest.mark.parametrize("release", releases(), ids=lambda release: release.name)
def test_the_backup_of_a_releases_migration_is_restored(lab, release, tmp_path):
    unpack(release / "migration-finished/files.tar.gz", tmp_path)
    (folder,) = (tmp_path / "cp1" / BACKUPS).iterdir()
    shutil.copytree(folder, lab.folder / "cp1" / BACKUPS / folder.name)
    Recoverer(lab, tmp_path).restore(folder.name, **CONSENT).succeeded(f"the backup of the migration {folder.name}")
    secrets = json.loads((release / "migration-finished/secrets.json").read_bytes())
    found = {item["metadata"]["uid"]: item["data"] for item in lab.api.items("/api/v1/secrets")}
    assert secrets and found == {item["metadata"]["uid"]: item["data"] for item in secrets}


def record(number):
    """Freeze a set, its fetched copy, a finished restore's history, and a restore that was killed early."""
    with tempfile.TemporaryDirectory() as folder, RecoveryLab(1, config(provider("aescbc", key=KEY_A))) as lab:
        operator = Recoverer(lab, Path(folder), vault_password=PASSWORD)
        lab.store("one")
        made = operator.back_up(belay_backup_fetch_dir=folder).succeeded().values
        operator.restore("latest").succeeded()
        lab.configure(ROTATED)
        operator.is_killed_in = lambda operations: "stop_programs" in operations
        operator.restore("latest", belay_restore_label="second")
        names = [f"cp1/{BACKUPS}/{made['id']}", *(f"cp1/var/lib/belay/{name}" for name in RECORDS)]
        archive = packed({"fetched": Path(made["fetched"]), **{name: lab.folder / name for name in names}})
    (FORMATS / f"backup-{number}").mkdir()
    (FORMATS / f"backup-{number}/files.tar.gz").write_bytes(gzip.compress(archive))


if __name__ == "__main__":
    record(int(sys.argv[1]))
