"""The ports of the network plugin that runs in a kubeadm cluster, and the paths to workers outside --limit."""

import pytest

from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._model.traffic import FEW, Flow
from tests.fake.cluster import KUBEADM
from tests.fake.installed import POOLS, InstalledCluster

CALICO = POOLS.rpartition("/")[0]
FROM_MAP = {"valueFrom": {"configMapKeyRef": {"name": "settings", "key": "backend"}}}
BACKEND = {"env": [{"name": "CALICO_NETWORKING_BACKEND", **FROM_MAP}, {"name": "PASSWORD", "value": "hunter2"}]}


@pytest.fixture
def cluster(tmp_path):
    return InstalledCluster(tmp_path, control_plane=1, workers=2)


def install(cluster, name, data=None, container=None, nodes=3):
    """Give the cluster a DaemonSet that mounts a ConfigMap with this data."""
    pod = {"containers": [{"image": name, **(container or {})}], "volumes": [{"configMap": {"name": "settings"}}]}
    parts = {"spec": {"template": {"spec": pod}}, "status": {"desiredNumberScheduled": nodes}}
    for folder in ("/apis/apps/v1", "/apis/apps/v1/namespaces/net"):
        cluster.put(f"{folder}/daemonsets", name, {"namespace": "net"}, **parts)
    cluster.put("/api/v1/namespaces/net/configmaps", "settings", data=data or {})


def flows(cluster, *arguments, **given):
    cluster.judge(*arguments or ("upgrade", KUBEADM), belay_checks=["host.path_closed"], belay_probe=True, **given)
    return cluster.run.traffic.flows


def plugin_ports(cluster, *arguments, **given):
    """A port that is in doubt has a question mark."""
    own = (flow for flow in flows(cluster, *arguments, **given) if flow.port.number not in (2379, 2380, 6443, 10250))
    return {f"{flow.port}{'?' if flow.doubt else ''}" for flow in own}


def flannel(backend):
    return {"net-conf.json": f'{{"Network": "10.244.0.0/16", "Backend": {{{backend}}}}}'}


@pytest.mark.parametrize(
    ("name", "data", "container", "expected"),
    [
        ("calico-node", {"backend": "vxlan"}, BACKEND, {"4789/udp"}),
        ("calico-node", {"backend": "bird"}, BACKEND, {"4789/udp", "179/tcp"}),
        ("cilium", {}, {}, {"8472/udp"}),
        ("cilium", {"tunnel-protocol": "geneve", "tunnel-port": "6082"}, {}, {"6082/udp"}),
        ("cilium", {"routing-mode": "native", "enable-wireguard": "true"}, {}, {"51871/udp"}),
        ("cilium", {"tunnel": "disabled"}, {}, set()),
        ("kube-flannel-ds", flannel('"Type": "vxlan", "Port": 4789'), {}, {"4789/udp"}),
        ("kube-flannel-ds", flannel('"Type": "host-gw"'), {}, set()),
        ("kube-flannel", {}, {}, {"8472/udp?"}),
        ("canal", flannel('"type": "wireguard"'), {}, {"51820/udp"}),
        ("antrea-agent", {"antrea-agent.conf": "# tunnelType: vxlan\ntunnelPort: 0"}, {}, {"6081/udp"}),
        ("antrea-agent", {"antrea-agent.conf": 'trafficEncapMode: "noEncap"'}, {}, set()),
        ("kube-router", {}, {"args": ["--bgp-port=1790"]}, {"1790/tcp"}),
        ("kube-router", {}, {"args": ["--run-router=false"]}, set()),
        ("ovs-ovn", {}, {"env": [{"name": "TUNNEL_TYPE", "value": "vxlan"}]}, {"4789/udp"}),
        ("weave-net", {}, {}, {"6783/tcp", "6784/udp?"}),
        ("cilium-envoy", {}, {}, set()),
    ],
)
def test_each_plugin_has_the_ports_of_its_settings(cluster, name, data, container, expected):
    install(cluster, name, data, container)
    assert plugin_ports(cluster) == expected and "hunter2" not in cluster.sent


def test_calicos_own_objects_and_typha(cluster, tmp_path):
    install(cluster, "calico-node")
    cluster.pool["vxlanMode"] = "CrossSubnet"
    cluster.put(f"{CALICO}/felixconfigurations", "default", spec={"vxlanPort": 4790, "wireguardEnabled": True})
    cluster.put(f"{CALICO}/bgpconfigurations", "default", spec={"nodeToNodeMeshEnabled": False})
    cluster.put("/apis/apps/v1/deployments", "calico-typha", {"namespace": "net"}, spec={"template": {"spec": {}}})
    expected = {"4790/udp?", "179/tcp?", "51820/udp", "5473/tcp?"}
    assert plugin_ports(cluster) == expected
    (tmp_path / "saved").write_text(cluster.guarded.snapshot())
    assert plugin_ports(cluster, belay_from_snapshot=str(tmp_path / "saved")) == expected


def test_a_plugin_without_pods_on_some_nodes_or_on_any(cluster):
    for nodes, expected in ((0, set()), (2, {"8472/udp?"})):
        install(cluster, "cilium", nodes=nodes)
        assert plugin_ports(cluster) == expected


def test_kubespray_takes_a_plugin_as_found_only_where_it_brings_none(cluster):
    install(cluster, "cilium")
    assert plugin_ports(cluster, "cluster", "2.30.0", kube_network_plugin="cni") == {"8472/udp"}
    assert plugin_ports(cluster, "cluster", "2.30.0") == {"4789/udp"}


def test_settings_that_cannot_be_read_are_unknown(cluster):
    install(cluster, "kube-flannel-ds", {"net-conf.json": "{"})
    (gap,) = (flow for flow in flows(cluster) if isinstance(flow, Unknown))
    assert "net/kube-flannel-ds" in gap.reason


@pytest.mark.parametrize("release", [KUBEADM, "2.30.0"])
def test_a_joining_host_meets_a_few_ready_workers_outside_the_limit(tmp_path, release):
    def pairs(*limit):
        found = (flow for flow in flows(cluster, "cluster", release, limit=limit) if isinstance(flow, Flow))
        return {(flow.port.number, *pair) for flow in found for pair in flow.pairs() if "cp1" not in pair}

    cluster = InstalledCluster(tmp_path, control_plane=1, workers=12)
    install(cluster, "calico-node", {"backend": "vxlan"}, BACKEND)
    cluster.stop("w1")
    cluster.add_host("cp2", "kube_control_plane", "etcd")
    found, others = pairs("cp2"), cluster.run.traffic.neighbours
    assert len(others) == FEW and "w1" not in others and others["w12"] == "192.0.2.13"
    to_it, from_it = ((port, host, "cp2") for port in (4789, 6443) for host in others), (4789, 10250)
    assert found == {*to_it, *((port, "cp2", host) for port in from_it for host in others)}
    assert pairs("w2") == set()  # Nothing joins.
