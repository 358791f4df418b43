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

from plugins.module_utils._portable.errors import HostError
from plugins.plugin_utils._model.check import all_checks
from plugins.plugin_utils._model.snapshot.file import snapshot_schema
from plugins.plugin_utils._observe import observer
from tests.fake.cluster import KUBEADM
from tests.fake.whole import FEATURES, SECRET, WholeCluster
from tests.lab.encryption import KEY_A

RUNS = {
    "upgrade": {"operation": "upgrade", **FEATURES},
    "verify": {"operation": "upgrade", "verify": True, **FEATURES, "kube_version": WholeCluster.VERSION},
    "kubeadm": {"operation": "upgrade", "release": KUBEADM},
}
# These need a checkout, OpenShift, KMS, a proxy on the hosts, a cloud controller, Kubernetes 1.23, or tags.
# Other files have them.
NOTHING_TO_JUDGE = {
    *(check.id for check in all_checks() if check.id.startswith(("config.", "installer.", "upgrade.canary"))),
    *(check.id for check in all_checks() if check.id.startswith("encryption.kms_")),
    "hardening.apiserver_proxy",
    "hardening.kms_plugin",
    "hardening.node_address",
    # Images are not probed.
    "host.balancer_unreachable",
    "host.file_unavailable",
    "host.image_unavailable",
    "host.packages_unavailable",
    "host.path_closed",
    "trust.redeploy_stops",
    "trust.serving_secret",
    # It lacks the annotations of a real kubeadm.
    *(f"upgrade.{name}" for name in "edit_reverted endpoint_missing join_refused".split()),
    *(f"upgrade.kubeadm_{name}" for name in ("config", "node", "pods")),
    "upgrade.endpoint_change",
    "upgrade.endpoint_leaves",
    "upgrade.kubelet_installed",
    "upgrade.old_taint",
    "upgrade.recovery_cannot_restore",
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


def with_dead_webhook(folder):
    cluster = WholeCluster(folder)
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["nodes", "pods/eviction"]}
    hook = {"name": "h.example.test", "clientConfig": {"url": "https://192.0.2.99"}, "rules": [rule]}
    hook.update(failurePolicy="Fail", sideEffects="None", timeoutSeconds=2)
    cluster.put("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", "policy", webhooks=[hook])
    refused = {"status": 500, "message": 'failed calling webhook "h.example.test"', "late": False}
    cluster.operations["try_webhooks"] = lambda host, server, targets, runs, seconds: [
        [["down", "refused"]] * len(targets),
        [refused] * len(runs),
    ]
    return cluster


@pytest.mark.parametrize("saved_in", [{"operation": "cluster"}, {"operation": "scale"}, {"verify": True}])
def test_a_snapshot_of_another_run_can_judge_the_webhooks_of_an_upgrade(tmp_path, saved_in):
    cluster, path = with_dead_webhook(tmp_path), tmp_path / "snapshot.json"
    live = cluster.judge(**RUNS["upgrade"])
    assert ("blocks_request", "error") in live.found
    cluster.judge(**{**RUNS["upgrade"], **saved_in}, belay_save_snapshot=str(path))
    path.write_text(cluster.guarded.snapshot())
    assert verdicts(cluster.judge(**RUNS["upgrade"], belay_from_snapshot=str(path))) == verdicts(live)


def test_a_new_host_with_the_hostname_of_a_member_still_joins(tmp_path):
    cluster = with_dead_webhook(tmp_path)
    cluster.add_host("w9", "kube_node")
    cluster.hosts["w9"] = {"ip": "192.0.2.9"}
    cluster.write("w9", "/etc/hostname", "w1\n")
    result = cluster.judge(**{**RUNS["upgrade"], "operation": "cluster", "kube_version": WholeCluster.VERSION})
    assert ("blocks_request", "error") in result.found


def test_a_slow_list_costs_only_the_checks_that_need_it(tmp_path):
    def times_out(host, **arguments):
        raise HostError("timed out", "unreachable")

    cluster = WholeCluster(tmp_path)
    cluster.operations["list_workloads"] = times_out
    result = cluster.judge(**RUNS["kubeadm"])
    assert result.status("encryption.flag_dropped") == "passed" and not result.report.stops_the_run


def test_a_crash_while_the_api_is_read_lets_no_check_of_its_certificates_pass(cluster, monkeypatch, crashes):
    monkeypatch.setattr(observer, "read_objects", lambda *arguments: 1 / 0)
    assert cluster.judge(**RUNS["upgrade"]).status("trust.cluster_info") == "unknown"
    assert crashes()
