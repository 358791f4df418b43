"""The one reader behind every check's view of a Kubespray inventory."""

from plugins.plugin_utils._base.errors import Unknown
from tests.fake.ansible import first_install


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
