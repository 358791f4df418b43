import pytest

from tests.fake.cluster import KUBEADM, FakeCluster


@pytest.fixture
def kubespray(tmp_path):
    """Before the first install."""
    return FakeCluster(tmp_path)


@pytest.fixture
def kubeadm(tmp_path):
    """A healthy cluster of Kubernetes 1.32."""
    cluster = FakeCluster(tmp_path, release=KUBEADM)
    cluster.api_server("--advertise-address=192.0.2.11", "--service-cluster-ip-range=10.96.0.0/12")
    cluster.config_map("kubeadm-config", "ClusterConfiguration", {"networking": {"podSubnet": "10.244.0.0/16"}})
    for host, variables in cluster.hosts.items():
        cluster.kubelet(host, f"--node-ip={variables['ip']} --pod-infra-container-image=pause:3.10")
    return cluster
