"""Faults that came from reading one thing in several ways: a static pod, the kubelet's settings, a variable."""

import pytest
import yaml

from plugins.module_utils._changes import restart
from plugins.plugin_utils._kube.durations import positive_seconds
from plugins.plugin_utils._kube.flags import same_value
from plugins.plugin_utils._kube.node import nodes_by_name
from tests.fake.cluster import KUBEADM, MANIFESTS, FakeCluster
from tests.fake.installed import InstalledCluster
from tests.lab.serving import host_at

CONTAINERD, DOCKER = "/run/containerd/containerd.sock", "/run/cri-dockerd.sock"


@pytest.mark.parametrize("release", ["2.30.0", KUBEADM])
def test_a_flag_that_was_added_by_hand_is_found_in_a_flow_list_as_in_a_block_list(tmp_path, release):
    cluster = InstalledCluster(tmp_path)
    cluster.static_pod("cp1", "kube-scheduler", "--v=4")
    in_a_block = cluster.judge(release=release).only("flag_lost", "warning")
    manifest = cluster.path("cp1", f"{MANIFESTS}/kube-scheduler.yaml")
    manifest.write_text(yaml.safe_dump(yaml.safe_load(manifest.read_text()), default_flow_style=None))
    assert "command: [kube-scheduler, --v=4]" in manifest.read_text()
    assert cluster.judge(release=release).only("flag_lost", "warning") == in_a_block


def test_a_restart_passes_over_a_runtime_endpoint_that_kubesprays_kubelet_does_not_read(tmp_path):
    cluster = FakeCluster(tmp_path)
    unit = "[Service]\nEnvironmentFile=-/etc/kubernetes/kubelet.env\nExecStart=/usr/local/bin/kubelet $KUBELET_ARGS\n"
    cluster.write("cp1", "/etc/systemd/system/kubelet.service", unit)
    cluster.write("cp1", "/etc/kubernetes/kubelet.env", 'KUBELET_ARGS="--config=/etc/kubernetes/kubelet-config.yaml"\n')
    cluster.write("cp1", "/etc/kubernetes/kubelet-config.yaml", f"containerRuntimeEndpoint: unix://{CONTAINERD}\n")
    stale = f'KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix://{DOCKER}"\n'
    cluster.write("cp1", "/var/lib/kubelet/kubeadm-flags.env", stale)
    assert restart._endpoint(host_at(tmp_path / "cp1")) == CONTAINERD


def test_a_restart_takes_the_kubelets_flag_before_its_configuration_file(tmp_path):
    cluster = FakeCluster(tmp_path)
    flag, config = f"--container-runtime-endpoint=unix://{DOCKER}", f"containerRuntimeEndpoint: unix://{CONTAINERD}\n"
    cluster.kubelet("cp1", config=config, extra=flag)
    assert restart._endpoint(host_at(tmp_path / "cp1")) == DOCKER


def test_dns_entries_that_cannot_be_resolved_are_not_taken_for_none(tmp_path):
    cluster = FakeCluster(tmp_path)
    given = {"belay_checks": ["csr.*"], "dns_etchosts": "{{ nowhere }}"}
    result = cluster.judge(kubelet_rotate_server_certificates=True, **given)
    assert not result.findings and "dns_etchosts" in result.reasons["name_unresolved"]
    assert cluster.judge(**given).is_clean()


def test_a_new_hosts_address_is_read_for_an_approver_that_the_inventory_does_not_name(tmp_path):
    cluster = InstalledCluster(tmp_path)
    cluster.add_host("w3", "kube_node")
    given = {"kubelet_rotate_server_certificates": True, "kubelet_csr_approver_enabled": False}
    cluster.judge("scale", belay_checks=["csr.*"], **given)
    assert cluster.run.hosts_needing_routes(["w1", "w3"]) == ["w3"]


def test_etcds_folder_is_read_from_its_file_as_systemd_reads_it(tmp_path):
    cluster = InstalledCluster(tmp_path)
    cluster.write("cp1", "/etc/etcd.env", 'ETCD_DATA_DIR=/old\nETCD_NAME=etcd1\nETCD_DATA_DIR="/var/lib/etcd"\n')
    assert cluster.judge(belay_checks=["upgrade.fixed_setting"]).is_clean()
    cluster.write("cp1", "/etc/etcd.env", 'ETCD_DATA_DIR=/var/lib/etcd\nETCD_DATA_DIR="/data"\n')
    finding = cluster.judge(belay_checks=["upgrade.fixed_setting"]).only("fixed_setting", "error")
    assert "etcd_data_dir: /data" in finding.fix


def test_a_duration_is_the_same_for_a_flag_and_for_a_kms_timeout():
    assert same_value("1.1h", "66m") and not same_value("1.1h", "67m")
    assert [positive_seconds(text) for text in ("1m.5s", "+5ms", "1.s")] == [60.5, 0.005, 1]
    assert not any(map(positive_seconds, ("", "3", "0s", "-1s", "0.1ns", "9999999h")))


@pytest.mark.parametrize("given", ["1.6.20", "1.6.20~ds1", "1.6.20-k3s1"])
def test_a_runtimes_version_is_read_whoever_has_built_it(given):
    item = {"metadata": {"name": "w1"}, "status": {"nodeInfo": {"containerRuntimeVersion": f"containerd://{given}"}}}
    node = nodes_by_name([item])["w1"]
    assert (node.runtime_name, str(node.runtime_version)) == ("containerd", "1.6.20")


def test_the_server_of_a_kubelet_is_that_of_its_current_context(tmp_path):
    cluster = InstalledCluster(tmp_path)
    config = {
        "clusters": [{"name": name, "cluster": {"server": f"https://{name}.example.com"}} for name in ("old", "new")],
        "contexts": [{"name": "own", "context": {"cluster": "new"}}],
        "current-context": "own",
    }
    cluster.write("w1", "/etc/kubernetes/kubelet.conf", config)
    cluster.judge(belay_checks=["upgrade.fixed_setting"])
    assert cluster.run.cluster.read_hosts["w1"].kubelet.api_host == "new.example.com"
