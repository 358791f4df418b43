"""Today's code reads the files that were frozen when their formats were new, and writes all that programs read in them.

To freeze a new format of snapshots, run `python -m tests.released.test_formats NUMBER`. Never record an old one again.
"""

import gzip
import json
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from plugins.module_utils._changes.credentials import finish_edit
from plugins.module_utils._portable.errors import HostError
from plugins.module_utils._portable.paths import PENDING_EDIT
from plugins.plugin_utils._analysis.advisories import database
from plugins.plugin_utils._changes.backup import manifest
from plugins.plugin_utils._changes.engine import journal
from plugins.plugin_utils._checks.advisory.known_defects import register_advisories
from plugins.plugin_utils._model.plan import NotApplied, NotPredicted, Origin, Plan, PlannedAdvisory, PlannedChange
from plugins.plugin_utils._model.snapshot import file as snapshot_file
from plugins.plugin_utils._report import as_json, plan, waiver_file
from tests.fake.cluster import FakeCluster
from tests.fake.whole import WholeCluster
from tests.lab import binaries, collection, stand_in
from tests.lab.cluster import Lab
from tests.lab.controller import Controller
from tests.lab.serving import host_at
from tests.released.test_saved_snapshots import corrections_of, differences
from tests.unit.test_whole_guard import RUNS

FORMATS = Path(__file__).with_name("formats")
PLAN = Plan(
    [PlannedChange("file", "/etc/a", ("w1",), True, "-a\n+b\n", ("a",), "Why.", "So.", origins=(Origin.SETTING,))],
    [NotApplied("kube-apiserver --b", ("cp1",), "Why.", "Upgrade.", ("b",))],
    [NotPredicted("/etc/c", ("cp1",), "Why.", is_routine=True)],
    advisories=[PlannedAdvisory("advisory.d", "met", "warning", "It breaks.", "https://example.test/1", "Assumed.")],
)


@pytest.mark.parametrize(
    ("name", "number"),
    {
        "advisories": database.FORMAT,
        "backup": manifest.FORMAT,
        "plan": plan.FORMAT,
        "snapshot": snapshot_file.FORMAT,
        "waivers": waiver_file.FORMAT,
        **dict.fromkeys(("certificates", "credentials", "endpoint"), journal.FORMAT),
    }.items(),
)
def test_the_format_that_is_written_has_a_sample(name, number):
    assert list(FORMATS.glob(f"{name}-{number}/*"))


@pytest.mark.parametrize(
    "sample", sorted(FORMATS.glob("snapshot-*/*.report.json.gz")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_a_snapshot_keeps_its_verdict(sample, tmp_path):
    run, path = sample.name.partition(".")[0], tmp_path / "snapshot.json"
    path.write_bytes(gzip.decompress(sample.with_name(f"{run}.json.gz").read_bytes()))
    today = as_json.render(WholeCluster(tmp_path).judge(**RUNS[run], belay_from_snapshot=str(path)).report)
    frozen = json.loads(gzip.decompress(sample.read_bytes()))
    assert differences(frozen, json.loads(today)) == corrections_of(f"{sample.parent.name}/{run}")


def prepare_plan(controller, host):
    controller.write(controller.inventory, {"kube_control_plane": {"hosts": {"cp1": host}}})
    controller.variables.update(belay_kubespray_dir="kubespray", belay_checks=["installer.*"])
    stand_in.write_checkout(controller, "1.34.3")


@pytest.mark.parametrize("sample", sorted(FORMATS.glob("snapshot-*")), ids=lambda sample: sample.name)
def test_a_snapshot_with_the_answers_to_a_rehearsal_still_gives_a_plan(sample, controller):
    prepare_plan(controller, {"ansible_connection": "local", "ansible_python_interpreter": "/no/python"})
    controller.write("snapshot.json", gzip.decompress((sample / "rehearsed.json.gz").read_bytes()))
    planned = controller.play("belay.k8s.plan", belay_from_snapshot="snapshot.json", kubelet_max_pods=150)
    assert planned.succeeded("-maxPods: 110 +maxPods: 150").check("installer.task_fails")["status"] == "passed"


def with_keys_of(frozen, today):
    """Leave out the keys that a format has gained."""
    if isinstance(frozen, dict):
        return {key: with_keys_of(frozen[key], today[key]) for key in frozen}
    return [with_keys_of(frozen[0], item) for item in today] if isinstance(frozen, list) else today


def test_a_plan_has_all_keys_of_format_1():
    frozen = json.loads((FORMATS / "plan-1/plan.json").read_bytes())
    assert with_keys_of(frozen, json.loads(plan.as_json(PLAN))) == frozen


def test_an_advisory_with_every_field_of_format_1_is_matched(tmp_path):
    cluster, own = FakeCluster(tmp_path), {"belay_advisory_dirs": [str(FORMATS / "advisories-1")]}
    cluster.checks = "advisory.site_every_field"
    try:
        assert (
            "risky: false" in cluster.judge(release="2.30.0", risky=True, **own).only("site_every_field", "error").fix
        )
        assert cluster.judge(release="2.30.0", **own).is_clean()
    finally:
        register_advisories()


def test_a_pending_edit_of_format_1_is_finished_and_a_later_one_is_left_alone(tmp_path):
    sample, pending = FORMATS / "certificates-1", tmp_path / PENDING_EDIT.lstrip("/")
    certificate = tmp_path / "etc/kubernetes/pki/apiserver.crt"
    for path in (pending, certificate):
        path.parent.mkdir(parents=True)
    shutil.copy(sample / "apiserver.before.crt", certificate)
    pending.write_text(json.dumps({**json.loads((sample / pending.name).read_bytes()), "format": 2}))
    with pytest.raises(HostError, match="has format 2"):
        finish_edit(host_at(tmp_path))
    assert pending.exists() and certificate.read_bytes() == (sample / "apiserver.before.crt").read_bytes()

    shutil.copy(sample / pending.name, pending)
    finish_edit(host_at(tmp_path))
    assert not pending.exists() and certificate.read_bytes() == (sample / "apiserver.after.crt").read_bytes()


def record(number):
    """Freeze the fake cluster for each kind of run, and a real API server's host with a rehearsal's answers."""
    sample = FORMATS / f"snapshot-{number}"
    sample.mkdir()

    def keep(name, text):
        (sample / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))

    with tempfile.TemporaryDirectory() as folder:
        cluster, path = WholeCluster(Path(folder)), Path(folder, "snapshot.json")
        for name, run in RUNS.items():
            cluster.judge(**run, belay_save_snapshot=str(path))
            path.write_text(cluster.guarded.snapshot())
            keep(name, path.read_text())
            report = json.loads(as_json.render(cluster.judge(**run, belay_from_snapshot=str(path)).report))
            keep(f"{name}.report", json.dumps({**report, "notes": []}))

    with tempfile.TemporaryDirectory() as folder, Lab(1) as lab:
        collections = collection.install(Path(folder, "collections"))
        controller = Controller(Path(folder), collections, binaries.ansible_core(binaries.DEFAULT_CORE))
        stand_in.register_nodes(lab)
        stand_in.write_kubelet_config(lab.hosts)
        prepare_plan(controller, lab.hosts[0].variables())
        controller.play("belay.k8s.plan", belay_save_snapshot="snapshot.json").succeeded()
        keep("rehearsed", Path(folder, "snapshot.json").read_text())


if __name__ == "__main__":
    record(int(sys.argv[1]))
