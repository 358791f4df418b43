"""Which ports and flows a run has."""

import pytest

from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._model.traffic import BALANCER, Flow
from tests.fake.cluster import KUBEADM, FakeCluster
from tests.fake.installed import InstalledCluster


def traffic(cluster, *arguments, **given):
    cluster.judge(*arguments, belay_checks=["hardening.anonymous*"], **given)
    return cluster.run.traffic


def ports(found, host):
    return {str(port) for port in found.ports(host)}


def flows(found):
    return {str(flow.port): flow for flow in found.flows if isinstance(flow, Flow) and BALANCER not in flow.servers}


def test_each_host_has_the_ports_of_its_parts(tmp_path):
    found = traffic(FakeCluster(tmp_path), kube_apiserver_port=7443, etcd_events_cluster_enabled=True)
    assert {"2379/tcp", "2380/tcp", "2382/tcp", "2383/tcp", "7443/tcp", "10257/tcp"} <= ports(found, "cp1")
    assert {"7443/tcp", "10250/tcp", "10256/tcp", "4789/udp"} <= ports(found, "w1")
    assert not {"2379/tcp", "10257/tcp", "6443/tcp"} & ports(found, "w1")
    assert flows(found)["7443/tcp"].pairs() == [("w1", "cp1"), ("w2", "cp1")]
    assert flows(found)["10250/tcp"].pairs() == [("cp1", "w1"), ("cp1", "w2")]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, {"4789/udp"}),
        ({"release": "2.18.0"}, {"179/tcp"}),
        ({"calico_vxlan_port": 4790, "calico_wireguard_enabled": True}, {"4790/udp", "51820/udp"}),
        ({"kube_network_plugin": "cilium"}, {"8472/udp"}),
        ({"kube_network_plugin": "cilium", "cilium_tunnel_mode": "geneve"}, {"6081/udp"}),
        ({"kube_network_plugin": "cilium", "cilium_tunnel_mode": "disabled"}, set()),
        ({"kube_network_plugin": "flannel", "flannel_backend_type": "host-gw"}, set()),
        ({"kube_network_plugin": "kube-ovn"}, {"6081/udp", "6642/tcp"}),
        ({"kube_network_plugin": "cni", "metallb_enabled": True}, {"7946/tcp"}),
    ],
)
def test_the_network_plugins_ports(tmp_path, given, expected):
    found = flows(traffic(FakeCluster(tmp_path), **given))
    assert set(found) - {"2379/tcp", "2380/tcp", "6443/tcp", "10250/tcp"} == expected


def test_etcd_and_the_api_are_called_at_the_access_address_and_kubelets_at_their_own(tmp_path):
    found = flows(traffic(FakeCluster(tmp_path, {"cp1": {"ip": "192.0.2.1", "access_ip": "192.0.2.101"}, "w1": {}})))
    assert found["2380/tcp"].servers == found["6443/tcp"].servers == {"cp1": "192.0.2.101"}
    assert found["10250/tcp"].servers == {"cp1": "192.0.2.1", "w1": ""}


@pytest.mark.parametrize("port", ["{{ nowhere }}", "https", 70000])
def test_a_port_that_cannot_be_used_costs_only_its_own_flow(tmp_path, port):
    found = traffic(FakeCluster(tmp_path), kube_apiserver_port=port)
    assert any("kube_apiserver_port" in flow.reason for flow in found.flows if isinstance(flow, Unknown))
    assert "2380/tcp" in flows(found) and "6443/tcp" not in flows(found)


def test_pairs_grow_linearly_and_every_host_is_at_both_ends_of_one(tmp_path):
    def pairs(workers):
        names = ["cp1", "cp2", "cp3", *(f"w{number}" for number in range(workers))]
        found = traffic(FakeCluster(tmp_path, {name: {"ip": "192.0.2.1"} for name in names}))
        tunnel = flows(found)["4789/udp"].pairs()
        assert {client for client, _ in tunnel} == {server for _, server in tunnel} == set(names)
        return sum(len(flow.pairs()) for flow in found.flows)

    assert pairs(40) - pairs(20) == 20 * (3 + 3 + 4)


def test_a_run_within_a_limit_visits_only_those_hosts_and_needs_the_installed_control_plane(tmp_path):
    found = traffic(InstalledCluster(tmp_path), "scale", limit=["w1"])
    assert found.visited == {"w1"} and ("w1", "cp1") in flows(found)["6443/tcp"].pairs()


def test_kubeadm_takes_the_api_servers_own_address_and_port(tmp_path):
    cluster = InstalledCluster(tmp_path)
    cluster.api_server("--secure-port=8443", "--advertise-address=192.0.2.77")
    assert flows(traffic(cluster, "cluster", KUBEADM))["8443/tcp"].servers["cp1"] == "192.0.2.77"


def test_behind_an_outside_balancer_an_api_server_is_called_at_the_address_that_it_advertises(tmp_path):
    cluster = FakeCluster(tmp_path, {"cp1": {"ip": "192.0.2.1", "access_ip": "192.0.2.101"}, "w1": {}})
    found = flows(traffic(cluster, loadbalancer_apiserver={"address": "192.0.2.200"}))
    assert (found["6443/tcp"].servers, found["2379/tcp"].servers) == ({"cp1": "192.0.2.1"}, {"cp1": "192.0.2.101"})


@pytest.mark.parametrize(("server", "is_probed"), [("192.0.2.200", True), ("127.0.0.1", False), ("[::1]", False)])
def test_on_kubeadm_a_server_on_the_loopback_network_is_no_balancer(tmp_path, server, is_probed):
    cluster = InstalledCluster(tmp_path)
    config = {
        "clusters": [{"name": "a", "cluster": {"server": f"https://{server}:8443"}}],
        "contexts": [{"name": "a", "context": {"cluster": "a"}}],
        "current-context": "a",
    }
    cluster.write("cp1", "/etc/kubernetes/admin.conf", config)
    cluster.judge("upgrade", KUBEADM, belay_checks=["trust.*"])
    assert any(BALANCER in flow.servers for flow in cluster.run.traffic.balancer_flows()) is is_probed


@pytest.mark.parametrize(("address", "port"), [("0.0.0.0", "10249/tcp"), ("[::]:9", "9/tcp")])
def test_kube_proxy_has_its_usual_port_at_a_bare_address(tmp_path, address, port):
    found = ports(traffic(FakeCluster(tmp_path), kube_proxy_metrics_bind_address=address), "w1")
    assert found & {"10249/tcp", "9/tcp"} == {port}
