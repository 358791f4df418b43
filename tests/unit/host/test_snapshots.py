"""A snapshot says nothing of what it did not look for."""

import json
from dataclasses import replace

import pytest

from plugins.plugin_utils._model.probes import Probes
from plugins.plugin_utils._model.snapshot.file import render_snapshot
from plugins.plugin_utils._model.traffic import sockets_by_host
from plugins.plugin_utils._observe import machines
from tests.fake.machines import OPTIONS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "snapshot.json"


def save(hosts, path):
    hosts.judge(belay_save_snapshot=str(path))
    path.write_text(hosts.guarded.snapshot())


@pytest.mark.parametrize(
    ("fact", "earlier", "check", "name"),
    [
        ("cgroup_v2_kernel_option", lambda _name: "CGROUPS", "kernel", "CGROUP_BPF"),
        ("kubeadm_kernel_options", lambda names: [name for name in names if name != "MEMCG"], "kernel", "MEMCG"),
        ("modules", lambda names: {key: names[key] for key in names if key != "vxlan"}, "kernel_module", "vxlan"),
    ],
)
def test_what_an_earlier_release_did_not_ask_for_is_not_missing(hosts, path, monkeypatch, fact, earlier, check, name):
    real = machines.host_fact
    monkeypatch.setattr(machines, "host_fact", lambda key: earlier(real(key)) if key == fact else real(key))
    save(hosts, path)
    result = hosts.judge(belay_from_snapshot=str(path))
    assert not result.findings and result.unknown == {check} and f"did not look for {name}" in result.reasons[check]


def test_an_option_is_missing_only_if_the_snapshot_shows_that_it_was_looked_for(hosts, path):
    hosts.kernel("w1", "6.1.0-1", options=[name for name in OPTIONS if name != "CGROUP_BPF"])
    save(hosts, path)
    assert hosts.judge(belay_from_snapshot=str(path)).only("kernel", "error").subject == "w1"
    document = json.loads(path.read_text())
    for machine in document["cluster"]["machines"].values():
        del machine["looked_for"]
    path.write_text(json.dumps(document))
    result = hosts.judge(belay_from_snapshot=str(path))
    assert not result.findings and result.unknown == {"kernel"}


@pytest.mark.parametrize(
    ("edit", "unknown"),
    [
        ({}, set()),
        ({"containerd_storage_dir": "/data/containerd"}, {"disk", "mount"}),
        ({"etcd_data_dir": "/data/etcd"}, {"disk", "mount", "old_cluster"}),
        ({"kube_resolv_conf": "/etc/pods.conf"}, {"resolver"}),
    ],
)
def test_a_path_that_only_the_edited_inventory_names_does_not_pass(hosts, path, edit, unknown):
    save(hosts, path)
    result = hosts.judge(belay_from_snapshot=str(path), **edit)
    assert not result.findings and result.unknown == unknown


def test_a_port_or_a_host_that_was_not_probed_does_not_pass(hosts, path):
    hosts.checks = "host.path_closed"
    hosts.judge(belay_probe=True)
    traffic = hosts.run.traffic
    probes = Probes(dict.fromkeys(hosts.hosts, ()), sockets=sockets_by_host(traffic.paths(traffic.flows)))
    path.write_text(render_snapshot(replace(hosts.run.cluster, probes=probes), "kubespray", {}))
    saved = {"belay_from_snapshot": str(path), "belay_probe": True}
    assert hosts.judge(**saved).status("path_closed") == "passed"
    assert hosts.judge(**saved, limit=["w1"]).status("path_closed") == "passed"
    assert "no probe of 7443/tcp" in hosts.judge(**saved, kube_apiserver_port=7443).reasons["path_closed"]
    hosts.add_host("w3", "kube_node")
    hosts.hosts["w3"]["ip"] = "192.0.2.23"
    assert hosts.judge(**saved).reasons["path_closed"].startswith("w3: the snapshot has no probe from or to it")
