"""The one reader behind every check's view of a Kubespray inventory."""

import pytest

from plugins.plugin_utils._base.errors import Unknown
from tests.fake.ansible import first_install
from tests.fake.installed import InstalledCluster


def test_one_caller_s_fallback_does_not_reach_another():
    variables = first_install({"cp1": {}}).variables
    assert variables.value_or("ip", "") == ""
    assert variables.value("ip") is None
    assert variables.value_or("ip", "192.0.2.1") == "192.0.2.1"


def test_hosts_with_the_same_inputs_share_one_evaluation():
    run = first_install({"cp1": {}, "w1": {}, "w2": {"pool": "b"}}, pool="a", node_taints=["{{ pool }}:NoSchedule"])
    before = run.ansible.evaluations
    assert list(run.node_taints().values()) == [("a:NoSchedule",), ("a:NoSchedule",), ("b:NoSchedule",)]
    assert run.ansible.evaluations - before == 2


def test_a_variable_that_is_null_is_not_one_that_is_missing():
    variables = first_install({"cp1": {}, "w1": {"balancer": None}}, local="{{ balancer is not defined }}").variables
    assert [variables.value("local", host) for host in ("cp1", "w1")] == [True, False]


def test_a_shared_value_keeps_each_host_s_origin():
    name = "kube_encryption_resources"
    variables = first_install({"cp1": {}, "cp2": {name: ["secrets"]}}).variables
    assert [variables.variable(name, host).origin for host in ("cp1", "cp2")] == ["default", "inventory"]


def test_a_default_that_is_not_bundled_is_unknown():
    assert isinstance(first_install({"cp1": {}}).variables.variable("no_such_variable"), Unknown)


def test_a_default_of_a_release_that_is_not_known_is_not_certain():
    variable = first_install({"cp1": {}}, belay_kubespray_version="2.99.0").variables.variable("kube_network_plugin")
    assert variable.value == "calico" and "2.99" in variable.doubt.reason


def test_lost_hosts_may_come_with_the_spaces_of_a_comma_separated_text():
    assert first_install({"cp1": {}, "w1": {}, "w2": {}}, belay_lost_hosts=["w1", " w2"]).hosts == ("cp1",)


@pytest.mark.parametrize(("value", "renewed"), [(True, ("cp1",)), ("true", ("cp1",)), (False, ()), ("false", ())])
def test_an_upgrade_renews_no_certificate_if_the_switch_is_the_text_false(tmp_path, value, renewed):
    cluster = InstalledCluster(tmp_path)
    cluster.judge("upgrade", belay_checks=["hardening.anonymous*"], kubeadm_upgrade_auto_cert_renewal=value)
    assert cluster.run.certificates().renewed[:1] == renewed


def test_flags_can_be_applied_by_hand_where_no_later_release_does_it():
    run = first_install({"cp1": {}}, belay_kubespray_version="2.99.0")
    run.builds_from_inventory = False
    assert run.advice.apply_flags().startswith("After the run")


def test_a_wrapper_that_lies_in_the_checkout_tells_the_operation(tmp_path):
    (tmp_path / "roles/kubespray_defaults/defaults").mkdir(parents=True)
    (tmp_path / "site.yml").write_text("- import_playbook: upgrade-cluster.yml")
    variables = {"belay_kubespray_dir": str(tmp_path), "belay_playbook": "site.yml"}
    assert first_install({"cp1": {}}, **variables).operation.name == "upgrade"
