import json
from dataclasses import replace

import pytest

from plugins.module_utils._portable.api import Api, Response
from plugins.module_utils._portable.errors import HostError
from plugins.plugin_utils._base.errors import Refusal, Unknown
from plugins.plugin_utils._kube.kubeadm_config import StoredEtcd, StoredImages
from plugins.plugin_utils._model.snapshot.file import load_snapshot, render_snapshot
from plugins.plugin_utils._model.snapshot.scrub import scrubbed
from plugins.plugin_utils._observe import api as observed
from plugins.plugin_utils._observe.api import listing
from plugins.plugin_utils._transport.fleet import Fleet, HostFailure, Request
from tests.lab.encryption import KEY_A, config, provider
from tests.lab.layouts import Kubeadm
from tests.unit.scenario import UNREACHABLE, Scenario, stored
from tests.unit.trust_graphs import read

FILE = config(provider("aescbc", key=KEY_A))


def test_typed_values_come_back_as_they_were(tmp_path):
    found = Scenario([FILE, "resources: 1", UNREACHABLE], [stored("aescbc", secret=KEY_A)]).run().cluster
    own = replace(found.kubeadm_config, endpoint="api:6443", kubernetes_version="v1.33.4", etcd=StoredEtcd("", ("a",)))
    own = replace(own, images=StoredImages("mirror.invalid", ("mirror.invalid/etcd:3.6.5-0",), has_proxy=False))
    cluster = replace(found, certificates=read(Kubeadm(tmp_path)).hosts, kubeadm_config=own)
    (tmp_path / "snapshot.json").write_text(render_snapshot(cluster, "kubeadm", {}))
    loaded = load_snapshot(tmp_path / "snapshot.json").cluster
    for name in ("control_plane", "etcd_scan", "kubeadm_config", "certificates"):
        assert getattr(loaded, name) == getattr(cluster, name), name


@pytest.mark.parametrize(
    "value",
    [
        {"url": "https://user:hunter2@example.com/hook"},
        {"url": "https://example.com/hook?token=hunter2"},
        {"message": 'Post "https://hunter2@example.com": refused'},
        {"env": [{"name": "ANYTHING", "value": "hunter2"}]},
        {"args": ["--db-password=hunter2"]},
        {"flags": {"oidc-client-secret": "hunter2"}},
        {"flags": {"kube-scheduler": {"api-token": "hunter2"}}},
        {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "hunter2"}},
    ],
)
def test_secrets_are_scrubbed(value):
    assert "hunter2" not in json.dumps(scrubbed(value)) and scrubbed(scrubbed(value)) == scrubbed(value)


def test_what_the_checks_need_is_kept():
    flags = {"token-auth-file": "/etc/kubernetes/tokens.csv", "enable-bootstrap-token-auth": "true"}
    value = {"flags": flags, "env": [{"name": "PROVIDER_REGEX", "value": "^node"}], "url": "https://example.com/a"}
    assert scrubbed(value) == value


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": 1, "kind": "belay.k8s snap', "cut short"),
        ('{"format": 1, "status": "passed"}', "is not a snapshot"),
        ('{"format": 3, "kind": "belay.k8s snapshot"}', "has the format 3"),
        ('{"format": 2, "kind": "belay.k8s snapshot", "cluster": {"control_plane": 7}}', "is damaged"),
        ('{"format": 1, "kind": "belay.k8s snapshot", "control_plane": {"members": {"$": "os.system"}}}', "is damaged"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, content, cause):
    (tmp_path / "snapshot.json").write_text(content)
    with pytest.raises(Refusal, match=cause):
        load_snapshot(tmp_path / "snapshot.json")


def test_an_api_that_stalls_is_waited_for_once_on_each_member():
    waits = []

    def stalling(module, batches, seconds):
        waits.extend((host, seconds) for host in batches)
        return {host: HostFailure(host, "no answer within 60 s", "no_contact") for host in batches}

    api = observed.Api(Fleet(stalling, lambda host: {}), {"cp1": {}, "cp2": {}}, 60)
    replies = [api.ask({"list": listing(path, "metadata.name")})["list"] for path in ("/api/v1/nodes", "/api/v1/pods")]
    assert all(isinstance(reply, Unknown) and "within 60 s" in reply.reason for reply in replies)
    assert waits == [("cp1", 60), ("cp2", 60)]


def test_what_was_fetched_ahead_serves_once():
    runs = []

    def counting(module, batches, seconds):
        ((host, batch),) = batches.items()
        runs.append([it["arguments"]["path"] for it in json.loads(batch)["requests"]])
        return {host: json.dumps([{"value": f"{path} of run {len(runs)}"} for path in runs[-1]])}

    fleet = Fleet(counting, lambda host: {})
    a, b, c = (Request("read_file", path=path) for path in "abc")
    fleet.ask_ahead({"cp1": [a, b]}, 1)
    assert fleet.ask({"cp1": [a, c, a]}, 1) == {"cp1": ["a of run 1", "c of run 2", "a of run 1"]}
    assert fleet.ask({"cp1": [b, a]}, 1) == {"cp1": ["b of run 1", "a of run 3"]}
    assert runs == [["a", "b"], ["c"], ["a"]]


@pytest.mark.parametrize(
    ("later", "whole"), [([429, 200], True), ([429] * 4, False), ([410], False), ([500], False), ([404], False)]
)
def test_a_list_is_whole_or_fails(monkeypatch, later, whole):
    pages = [Response(200, b'{"items": [1], "metadata": {"continue": "x"}}', None)]
    pages += [Response(status, b'{"items": [2], "metadata": {}}', None) for status in later]
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    monkeypatch.setattr(Api, "request", lambda *arguments: pages.pop(0))
    items = object.__new__(Api).items("/api/v1/pods")
    if whole:
        assert list(items) == [1, 2]
    else:
        with pytest.raises(HostError):
            list(items)
