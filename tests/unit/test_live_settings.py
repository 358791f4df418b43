"""What the cluster itself shows counts, whatever kubeadm's ConfigMap or the inventory leave out."""

import pytest

from tests.fake.cluster import CONFIG_MAPS, CONTROL_PLANE
from tests.fake.installed import InstalledCluster
from tests.fake.result import pasted

SERVER = (
    "--service-cluster-ip-range=10.233.0.0/18",
    "--service-account-issuer=https://kubernetes.default.svc.cluster.local",
)
EDITS = {"kube_service_addresses": "10.96.0.0/12", "kube_pods_subnet": "10.244.0.0/16", "dns_domain": "example.org"}
CHECK = {"belay_checks": ["upgrade.fixed_setting"], "calico_pool_cidr": "10.233.64.0/18"}


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    cluster = InstalledCluster(tmp_path, control_plane=1)
    cluster.static_pod("cp1", "kube-apiserver", *SERVER)
    cluster.static_pod("cp1", "kube-controller-manager", "--cluster-cidr=10.233.64.0/18")
    return cluster


@pytest.mark.parametrize("name", EDITS)
@pytest.mark.parametrize("config_map", ["gone", "rewritten"])
def test_an_edit_is_compared_with_the_running_flags(cluster, name, config_map):
    if config_map == "gone":
        del cluster.objects[CONFIG_MAPS]["kubeadm-config"]
    else:
        cluster.store(networking=dict(zip(("serviceSubnet", "podSubnet", "dnsDomain"), EDITS.values())))
    finding = cluster.judge(**CHECK, **{name: EDITS[name]}).only("fixed_setting", "error")
    assert " on cp1 has " in finding.evidence[0] and name in pasted(finding.fix)
    assert cluster.judge(**CHECK, **pasted(finding.fix)).is_clean()


def test_a_flag_that_the_operator_sets_apart_shows_no_variable(cluster):
    issuer = "https://kubernetes.default.svc.example.org"
    cluster.static_pod("cp1", "kube-apiserver", SERVER[0], f"--service-account-issuer={issuer}")
    assert cluster.judge(**CHECK, kube_kubeadm_apiserver_extra_args={"service-account-issuer": issuer}).is_clean()


def test_with_neither_flag_nor_config_map_it_is_unknown(cluster):
    del cluster.objects[CONFIG_MAPS]["kubeadm-config"]
    cluster.static_pod("cp1", "kube-apiserver")
    assert cluster.judge(**CHECK).unknown == {"fixed_setting"}


def test_a_node_that_the_inventory_lacks(cluster):
    cluster.groups["kube_node"].remove("w2")
    assert cluster.judge().only("node_unlisted", "warning").subject == "w2"
    assert cluster.judge(limit=["cp1"]).of("node_unlisted")
    cluster.node("w2")["metadata"]["labels"][CONTROL_PLANE] = ""
    assert "control-plane node" in cluster.judge().of("node_unlisted")[0].evidence[1]
    cluster.node("w2")["metadata"]["labels"] = {"kubernetes.io/os": "windows"}
    assert cluster.judge().is_clean()


def test_a_node_of_another_name_is_not_unlisted(cluster):
    cluster.put("/api/v1/nodes", "worker", status=cluster.objects["/api/v1/nodes"].pop("w2")["status"])
    cluster.write("w2", "/etc/kubernetes/kubelet.env", 'KUBELET_HOSTNAME="--hostname-override=worker"')
    assert cluster.judge().status("node_unlisted") == "passed"
    assert cluster.judge(limit=["cp1"]).status("node_unlisted") == "not_applicable"
