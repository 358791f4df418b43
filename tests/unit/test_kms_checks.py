"""The guard's KMS checks, with real plugins on grpcio. Each case has a near miss, or is cleared by its fix."""

import base64
import json
import shutil
import subprocess

import jsonschema
import pytest

from plugins.plugin_utils._model.snapshot.file import snapshot_schema
from tests.fake.cluster import MANIFESTS
from tests.fake.kms import FOLDER, KmsCluster
from tests.fake.result import pasted
from tests.lab import binaries
from tests.lab.collection import CHECKOUT
from tests.lab.encryption import KEY_A, config, provider
from tests.lab.kms import Kms, abstract_socket

HOSTS = ("cp1", "cp2", "cp3")


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a-folder-whose-name-makes-the-path-too-long-for-the-address-of-a-socket" * 2)
    with Kms(folder, HOSTS, socket=f"{FOLDER}/plugin.sock") as kms:
        yield folder, kms


@pytest.fixture
def kms(plugins):
    plugins[1].rotate()
    return plugins[1]


@pytest.fixture
def cluster(plugins, kms):
    for host in HOSTS:
        shutil.rmtree(plugins[0] / host / "etc", ignore_errors=True)
    cluster = KmsCluster(plugins[0], kms)
    cluster.store(10)
    return cluster


def judged(cluster, *arguments, **variables):
    return cluster.judge(*arguments, belay_timeout=None, **variables)


def subjects(result, name):
    return [host for finding in result.of(name) for host in finding.subject.split(", ")]


def test_a_healthy_cluster_with_values_of_every_age(cluster):
    cluster.store(5, derived=False)
    result = judged(cluster)
    assert result.is_clean() and {check.status for check in result.report.outcomes} == {"passed"}


def test_without_kms_no_plugin_is_called(cluster):
    for host in HOSTS:
        cluster.install(host, config(provider("secretbox", key=KEY_A)))
    assert {check.status for check in judged(cluster).report.outcomes} == {"not_applicable"}
    assert '"digest"' not in cluster.sent


def test_a_dead_plugin_stops_any_run_but_the_removal_of_a_node(cluster, kms):
    with kms.dead_on("cp2"):
        result = judged(cluster)
        assert result.only("kms_plugin", "error").subject == "cp2" and result.unknown == {"kms_key_lost"}
        assert judged(cluster, "remove_node", "2.30.0", removed=["cp2"]).is_clean()
        assert judged(cluster, "remove_node", "2.30.0", removed=["cp3"]).only("kms_plugin", "warning")
    assert judged(cluster).is_clean()


def test_a_plugin_is_slow_by_its_providers_timeout(cluster, kms):
    with kms.differing("cp1", delay=0.1):
        assert judged(cluster).is_clean()
        cluster.install("cp1", config(kms.provider(timeout="20ms")))
        assert "timed out after 0.02 s" in judged(cluster).only("kms_plugin", "error").evidence[0]


def test_the_member_with_other_keys_is_named(cluster, kms):
    for settings in (kms.other_keys(), {**kms.other_keys(), "careless": True}):
        with kms.differing("cp2", **settings):
            result = judged(cluster)
        assert subjects(result, "kms_plugin") == subjects(result, "kms_key_lost") == ["cp2"]
        assert "the plugin on cp1 and cp3 opens them" in result.one("kms_key_lost", "error").evidence


def test_a_rotation_that_is_half_done_is_only_a_warning(cluster, kms):
    with kms.differing("cp1", current=kms.key_id):
        kms.rotate()
        assert judged(cluster).found == {("kms_plugin", "warning")}


def test_values_are_counted_by_key_id_and_a_lost_key_is_found(cluster, kms):
    old, new = kms.key_id, kms.rotate()
    cluster.store(7)
    assert judged(cluster).only("kms_old_key", "info").evidence == (
        f"10 secrets under the key ID '{old}'",
        f"7 secrets under the key ID '{new}', the present one",
    )
    key = kms.settings["keys"][old]
    kms.forget(old)
    result = judged(cluster)
    assert subjects(result, "kms_key_lost") == list(HOSTS) and not result.of("kms_plugin")
    assert result.of("kms_key_lost")[0].evidence[0].startswith("etcd holds 10 secrets under KMS v2 provider 'lab' with")
    with kms.differing("cp1"):
        kms.settings["keys"][old] = key
    assert judged(cluster).is_quiet()


def test_a_key_that_changed_behind_its_id_is_found_among_hundreds_of_seeds(cluster, kms):
    with kms.differing("cp1"):
        kms.settings["keys"][kms.key_id] = "ab" * 32
    for _restart in range(300):
        cluster.store(1)
    finding = judged(cluster).of("kms_key_lost")[0]
    assert "/s0000" in finding.evidence[1] and "about" in finding.evidence[0] and "export the objects" in finding.fix
    assert cluster.sent.count('"seed"') < 3 * 110


def test_a_kms_that_is_down_is_not_taken_for_a_lost_key(cluster, kms):
    with kms.differing("cp3", keys={}, healthz="the KMS does not answer"):
        result = judged(cluster)
    assert result.found == {("kms_plugin", "error")} and result.unknown == {"kms_key_lost"}


def test_a_malformed_value_and_large_annotations(cluster, kms):
    with kms.differing("cp1"):
        kms.settings["annotation"] = 30_000
    cluster.store(2)
    assert judged(cluster).is_clean()
    kms.settings["annotation"] = 1
    name, whole = next(iter(cluster.values.items()))
    for length in (19, 21, 600, len(whole) - 30):
        cluster.values[name] = whole[:length]
        assert "not in the format of KMS v2" in judged(cluster).of("kms_key_lost")[0].evidence[2]


def test_kms_v1(plugins, kms):
    cluster = KmsCluster(plugins[0], kms, "v1")
    cluster.store_v1(700)
    assert judged(cluster).is_clean() and cluster.sent.count('"seed"') < 3 * 110
    kms.rotate(), cluster.store_v1(700), kms.forget(kms.key_id), kms.rotate()
    assert "about" in judged(cluster).of("kms_key_lost")[0].evidence[0]


def test_an_abstract_socket_needs_no_mount(tmp_path):
    with Kms(tmp_path, HOSTS, socket=abstract_socket()) as kms:
        cluster = KmsCluster(tmp_path, kms)
        cluster.store(3)
        cluster.set_kubeadm_volumes([])
        assert judged(cluster).is_clean()
    assert subjects(judged(cluster), "kms_plugin") == list(HOSTS)


def test_an_endpoint_with_two_slashes_leads_nowhere(cluster, kms):
    cluster.install("cp1", config(kms.provider(endpoint="unix://@plugin")))
    assert "three slashes" in judged(cluster).one("kms_plugin", "error").evidence[0]


def test_a_plugin_that_cannot_be_called_from_the_host_is_unknown_and_stops_nothing(cluster, kms):
    twice = config(kms.provider("v1"), kms.provider("v1", endpoint=f"unix://{FOLDER}/other.sock"))
    for text, options, reason in [
        (config(kms.provider()), {"source": {"emptyDir": {}}}, "not a hostPath"),
        (config(kms.provider()), {"version": "1.26.3"}, "only an alpha"),
        (twice, {}, "several providers"),
    ]:
        cluster.install("cp1", text, **options)
        result = judged(cluster)
        assert reason in result.reasons["kms_plugin"] and not result.found and not result.report.stops_the_run


def test_an_upgrade_that_drops_the_mount(cluster):
    cluster.set_kubeadm_volumes([])
    assert judged(cluster, "scale").found == {("kms_not_mounted", "warning")}
    result = judged(cluster)
    assert result.found == {("kms_not_mounted", "error")}
    cluster.set_kubeadm_volumes(pasted(result.findings[0].fix)["apiServer"]["extraVolumes"])
    assert judged(cluster).is_clean()


def test_a_host_that_joins_with_kubeadm(cluster, kms):
    cluster.make_new("cp3")
    assert judged(cluster, "scale").is_clean()
    with kms.dead_on("cp3"):
        assert judged(cluster, "scale").only("kms_plugin", "warning").subject == "cp3"
        assert judged(cluster, "scale", limit=["cp1"]).is_clean()
        cluster.write("cp3", f"{MANIFESTS}/other.yaml", {"volumes": [{"hostPath": {"path": f"{FOLDER}-other"}}]})
        assert judged(cluster, "scale").only("kms_plugin", "warning")
        cluster.write("cp3", f"{MANIFESTS}/plugin.yaml", {"volumes": [{"hostPath": {"path": FOLDER}}]})
        result = judged(cluster, "scale")
        assert not result.found and "until the kubelet runs it" in result.reasons["kms_plugin"]
    cluster.set_kubeadm_volumes([])
    assert [it.subject for it in judged(cluster, "scale").findings if it.severity == "error"] == ["cp3"]


def test_a_snapshot_has_the_verdicts_and_no_seed(cluster, kms, tmp_path):
    lost, path = kms.key_id, tmp_path / "snapshot.json"
    kms.rotate(), cluster.store(2), kms.forget(lost), cluster.set_kubeadm_volumes([])
    with kms.differing("cp2", **kms.other_keys()):
        live = judged(cluster, belay_save_snapshot=str(path))
    path.write_text(saved := cluster.guarded.snapshot())
    jsonschema.validate(json.loads(saved), snapshot_schema())
    assert len(live.found) == 4 and judged(cluster, belay_from_snapshot=str(path)).findings == live.findings
    assert not [seed for seed in cluster.seeds if base64.b64encode(seed).decode()[:40] in saved or seed.hex() in saved]


def test_the_oldest_python_of_a_host_calls_a_plugin(plugins, kms):
    script = f"""
from plugins.module_utils._portable.host import Host
from plugins.module_utils._reads.kms import kms_probe, kms_unwrap
host = Host(None, {{"root": "{plugins[0]}/cp1"}})
plugin = {{"socket": "{kms.socket}", "version": "v2", "seconds": 30}}
probe = kms_probe(host, plugin)
print(probe["key_id"], *kms_unwrap(host, plugin, [probe["envelope"]])[probe["envelope"]])
"""
    output = subprocess.check_output([binaries.python("3.6"), "-Bc", script], cwd=CHECKOUT, text=True)
    assert output.split() == [kms.key_id, "seed"]
