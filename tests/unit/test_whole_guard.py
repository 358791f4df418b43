"""One fake cluster, taken through every check, through a snapshot, and past a count of what is read."""

import base64
import builtins
import io
import json
import os
from collections import Counter
from pathlib import Path

import jsonschema
import pytest

from plugins.plugin_utils._model.check import all_checks
from plugins.plugin_utils._model.snapshot.file import snapshot_schema
from tests.fake.cluster import KUBEADM
from tests.fake.whole import FEATURES, SECRET, WholeCluster
from tests.lab.encryption import KEY_A

RUNS = {
    "upgrade": {"operation": "upgrade", **FEATURES},
    "verify": {"operation": "upgrade", "verify": True, **FEATURES, "kube_version": WholeCluster.VERSION},
    "kubeadm": {"operation": "upgrade", "release": KUBEADM},
}
# These need OpenShift, KMS, a proxy on the hosts, a cloud controller, Kubernetes 1.23, or tags. Other files have them.
NOTHING_TO_JUDGE = {
    "hardening.apiserver_proxy",
    "hardening.kms_plugin",
    "hardening.node_address",
    "trust.redeploy_stops",
    "trust.serving_secret",
    "upgrade.old_taint",
    "upgrade.tags",
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    return WholeCluster(tmp_path_factory.mktemp("whole"))


def verdicts(result):
    return {check.id: check.status for check in result.report.outcomes}, result.found


def test_every_check_reaches_a_verdict_and_none_raises_a_false_alarm(cluster):
    results = {name: cluster.judge(**run) for name, run in RUNS.items()}
    statuses = {}
    for result in results.values():
        for check in result.report.outcomes:
            statuses.setdefault(check.id, set()).add(check.status)
    assert set(statuses) == {check.id for check in all_checks()}
    # The inventory's approver is not among the cluster's Deployments after the run.
    assert {name: result.found for name, result in results.items() if result.found} == {
        "verify": {("no_approver", "warning")}
    }
    # No process listens on the fake hosts.
    assert {name for name, seen in statuses.items() if "unknown" in seen} == {
        "trust.not_served",
        "csr.certificate_missing",
    }
    assert {name for name, seen in statuses.items() if seen == {"not_applicable"}} == NOTHING_TO_JUDGE


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_a_snapshot_gives_the_same_verdicts_follows_its_schema_and_holds_no_secret(cluster, tmp_path, run):
    path = tmp_path / "snapshot.json"
    live = cluster.judge(**run, belay_save_snapshot=str(path))
    path.write_text(saved := cluster.guarded.snapshot())
    jsonschema.validate(json.loads(saved), snapshot_schema())
    assert not [
        secret for secret in (SECRET, KEY_A.decode(), base64.b64encode(KEY_A).decode(), "PRIVATE") if secret in saved
    ]
    assert verdicts(cluster.judge(**run, belay_from_snapshot=str(path))) == verdicts(live)
    assert cluster.module_runs == {}


def test_the_documented_schema_is_the_one_that_is_written():
    documented = Path(__file__).parents[2] / "docs/snapshot.schema.json"
    assert json.loads(documented.read_bytes()) == json.loads(json.dumps(snapshot_schema()))


@pytest.mark.parametrize("run", ["upgrade", "kubeadm"])
def test_a_preflight_reads_each_file_and_lists_each_kind_once(cluster, monkeypatch, run):
    opened = Counter()

    def counting(real):
        def counted(path, *arguments, **options):
            if str(path).startswith(str(cluster.folder)) and os.path.isfile(path):
                opened[os.path.relpath(path, cluster.folder)] += 1
            return real(path, *arguments, **options)

        return counted

    for module in (os, builtins, io):
        monkeypatch.setattr(module, "open", counting(module.open))
    cluster.judge(**RUNS[run])
    assert {"cp1/etc/kubernetes/manifests/kube-apiserver.yaml", "w1/etc/kubernetes/kubelet.conf"} <= set(opened)
    assert {path: count for path, count in opened.items() if count > 1} == {}
    kinds = Counter(path.partition("?")[0] for path in cluster.lists.elements())
    assert kinds["/api/v1/nodes"] == 1 and set(kinds.values()) == {1}, kinds
    assert cluster.module_runs["w1"] == 1
