"""What Kubespray dropped after 2.28.0 is found by the checks of variables, without an advisory."""

import pytest

from tests.fake.installed import InstalledCluster


@pytest.fixture
def cluster(tmp_path):
    return InstalledCluster(tmp_path, "1.33.5")


@pytest.mark.parametrize(
    ("name", "value", "last_with", "first_without"),
    [
        ("weave_mtu", 1376, "2.28.1", "2.29.0"),
        ("etcd_cert_dir_mode", "0750", "2.29.1", "2.30.0"),
        ("dashboard_enabled", True, "2.30.0", "2.31.0"),
        ("ingress_nginx_enabled", True, "2.30.0", "2.31.0"),
        ("deploy_netchecker", True, "2.30.0", "2.31.0"),
    ],
)
def test_a_setting_for_what_is_gone(cluster, name, value, last_with, first_without):
    variables = {"kube_version": "1.33.5", name: value}
    if name == "weave_mtu":
        variables["kube_network_plugin"] = "weave"
    assert cluster.judge("cluster", first_without, **variables).of("variable_removed")
    assert not cluster.judge("cluster", last_with, **variables).of("variable_removed")


def test_a_leading_v_that_kubespray_no_longer_stops(cluster):
    assert cluster.judge("cluster", "2.29.0", kube_version="v1.33.5").of("variable_reshaped")
    assert not cluster.judge("cluster", "2.29.0", kube_version="1.33.5").of("variable_reshaped")
