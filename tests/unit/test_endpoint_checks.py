"""The checks that name move_endpoint as their fix."""

import pytest
import yaml

from tests.fake.cluster import KUBEADM
from tests.fake.installed import InstalledCluster
from tests.fake.result import pasted
from tests.lab import layouts

CP1, CP2 = "192.0.2.1", "192.0.2.2"
BALANCER = {"loadbalancer_apiserver": {"address": "198.51.100.5", "port": 443}}


class Cluster(InstalledCluster):
    checks = "upgrade.endpoint_*"

    def __init__(self, folder):
        super().__init__(folder, control_plane=2, workers=2)
        self.layout = layouts.Kubeadm(folder)
        self.publish(f"{CP1}:6443")

    def publish(self, endpoint):
        text = yaml.safe_dump({"clusters": [{"name": "", "cluster": {"server": f"https://{endpoint}"}}]})
        self.put("/api/v1/namespaces/kube-public/configmaps", "cluster-info", data={"kubeconfig": text})

    def point_kubelet(self, host, endpoint):
        text = layouts.kubeconfig(f"https://{endpoint}", layouts.pems(self.layout.ca), layouts.CURRENT)
        self.write(host, "/etc/kubernetes/kubelet.conf", text)

    def removing_cp1(self, *release, **given):
        return self.judge("remove_node", *release, removed=["cp1"], **given)


@pytest.fixture
def cluster(tmp_path):
    return Cluster(tmp_path)


def test_a_cluster_that_is_joined_through_any_of_its_members_is_quiet(cluster):
    assert cluster.judge().is_clean()
    cluster.publish(f"{CP2}:6443")
    assert cluster.judge().is_clean()


@pytest.mark.parametrize(
    ("release", "given", "severity"),
    [
        ("2.30.0", {}, "warning"),
        ("2.30.0", {"loadbalancer_apiserver_localhost": False}, "error"),
        (KUBEADM, {}, "error"),
    ],
)
def test_removing_the_endpoint_is_an_error_where_the_workers_call_it(cluster, release, given, severity):
    finding = cluster.removing_cp1(release, **given).only("endpoint_leaves", severity)
    assert "belay.k8s.move_endpoint" in finding.fix and ("belay_endpoint" in finding.fix) == (release == KUBEADM)
    cluster.publish(f"{CP2}:6443")
    assert cluster.removing_cp1(release, **given).is_clean()


def test_a_member_that_calls_the_leaving_one_is_found_though_cluster_info_has_moved(cluster):
    cluster.publish(f"{CP2}:6443")
    cluster.point_kubelet("cp2", f"{CP1}:6443")
    assert "cp2:/etc/kubernetes/kubelet.conf" in cluster.removing_cp1().only("endpoint_leaves", "error").evidence[0]


def test_removing_another_member_is_quiet(cluster):
    assert cluster.judge("remove_node", KUBEADM, removed=["cp2"]).is_clean()


def test_a_dead_endpoint_can_be_removed_but_no_host_can_join_through_it(cluster):
    cluster.silent.add("cp1")
    assert '"belay_lost_hosts": ["cp1"]' in cluster.removing_cp1(KUBEADM).only("endpoint_leaves", "warning").fix
    cluster.judge("scale", belay_lost_hosts=["cp1"]).only("endpoint_leaves", "warning")
    cluster.add_host("w3", "kube_node")
    assert "w3 cannot join" in cluster.judge("scale", belay_lost_hosts=["cp1"]).only("endpoint_leaves", "error").message


def test_a_new_balancer_in_the_inventory_asks_for_the_move(cluster):
    assert "belay.k8s.move_endpoint" in cluster.judge(**BALANCER).only("endpoint_change", "warning").fix
    assert cluster.judge("upgrade", None, **BALANCER).status("endpoint_change") == "not_applicable"
    cluster.publish("198.51.100.5:443")
    assert cluster.judge(**BALANCER).is_clean()
    assert cluster.judge(**BALANCER, apiserver_loadbalancer_domain_name="api.example.com").is_clean()


@pytest.mark.parametrize(
    ("release", "live"),
    [("2.26.0", "198.51.100.7:443"), ("2.30.0", "198.51.100.5:6443"), ("2.30.0", "old.example:443")],
)
def test_a_changed_balancer_can_be_kept_as_the_fix_says(cluster, release, live):
    cluster.publish(live)
    finding = cluster.judge("upgrade", release, **BALANCER).only("endpoint_change", "warning")
    assert cluster.judge("upgrade", release, **pasted(finding.fix)).is_clean()


def test_the_address_of_a_former_member_is_found(cluster):
    cluster.publish("192.0.2.77:6443")
    finding = cluster.judge().only("endpoint_change", "warning")
    assert cluster.judge(**pasted(finding.fix)).is_clean()
    assert cluster.judge(supplementary_addresses_in_ssl_keys=["192.0.2.77"]).is_clean()
    cluster.silent.add("cp2")
    assert cluster.judge().unknown == {"endpoint_change"}
