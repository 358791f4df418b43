"""The one resolver behind every family's view of a Kubespray inventory."""

from plugins.plugin_utils._ansible.settings import Settings
from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._installers.kubespray.installer import Kubespray
from plugins.plugin_utils._installers.kubespray.order_settings import Inventory
from plugins.plugin_utils._model.operation import Operation
from tests.lab.in_process import Run


def installer(hosts, **variables):
    groups = {"kube_control_plane": list(hosts)[:1], "kube_node": list(hosts)[1:], "k8s_cluster": list(hosts)}
    run = Run(groups, hosts, variables)
    run.hosts_within_limit = lambda: set(hosts)
    settings = Settings({"belay_kubespray_version": "2.30.0"}, lambda value, _variables: value)
    return Kubespray(run, settings, Operation("kubespray", "cluster"), None)


def test_one_reader_s_fallback_does_not_reach_another():
    resolver = installer({"cp1": {}}).resolver
    assert resolver.value("cp1", "ip", "") == ""
    assert isinstance(resolver.get("cp1", "ip"), Unknown)
    assert resolver.value("cp1", "ip", "192.0.2.1") == "192.0.2.1"


def test_hosts_with_the_same_inputs_share_one_evaluation():
    kubespray = installer({"cp1": {}, "w1": {}, "w2": {"pool": "b"}}, pool="a", node_taints=["{{ pool }}:NoSchedule"])
    taints = list(map(Inventory(kubespray, []).taints, ("cp1", "w1", "w2")))
    assert taints == [("a:NoSchedule",), ("a:NoSchedule",), ("b:NoSchedule",)]
    assert kubespray.run.evaluations == 2


def test_a_variable_that_is_null_is_not_one_that_is_missing():
    resolver = installer({"cp1": {}, "w1": {"balancer": None}}, local="{{ balancer is not defined }}").resolver
    assert [resolver.get(host, "local").value for host in ("cp1", "w1")] == [True, False]


def test_a_shared_value_keeps_each_host_s_origin():
    name = "kube_encryption_resources"
    resolver = installer({"cp1": {}, "cp2": {name: ["secrets"]}}).resolver
    assert [resolver.get(host, name).origin for host in ("cp1", "cp2")] == ["default", "inventory"]


def test_lost_hosts_may_come_with_the_spaces_of_a_comma_separated_text():
    assert Inventory(installer({"cp1": {}, "w1": {}, "w2": {}}), ["w1", " w2"]).hosts == ["cp1"]
