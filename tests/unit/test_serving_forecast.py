"""Whose certificates are expected, and which DNS servers are asked for the names that the approver will look up."""

from types import SimpleNamespace

import pytest

from plugins.plugin_utils._analysis.serving.forecast import DnsQuestion, ServingForecast, _resolver
from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._kube.approver.rules import ExpectedCsr, rules_of
from plugins.plugin_utils._model.planned import Approver
from tests.fake.cluster import KUBEADM
from tests.fake.whole import WholeCluster

INVENTORY = {"upstream_dns_servers": ["192.0.2.53"], "searchdomains": ["example.test"]}


@pytest.mark.parametrize(
    ("serving", "expected"),
    [
        (SimpleNamespace(writes_dns=False), DnsQuestion(("w1",), ("192.0.2.53",), ("example.test",))),
        (None, DnsQuestion(("w1",), (), ())),
    ],
    ids=["kubespray", "kubeadm"],
)
def test_kubesprays_dns_variables_count_only_under_kubespray(serving, expected):
    approver = Approver(rules_of(parse_version("1.1.0"), {}), from_this_run=False)
    forecast = ServingForecast({"w1": ExpectedCsr("w1", ("w1",), ("192.0.2.21",))}, ("w1",), approver=approver)
    run = SimpleNamespace(serving=serving, variables=SimpleNamespace(value=INVENTORY.get))
    assert _resolver(SimpleNamespace(coredns_hosts={}), run, forecast)[1] == expected


def test_no_certificate_is_expected_of_a_lost_host_whose_node_has_another_name(tmp_path):
    def subjects(**given):
        cluster.judge(release=KUBEADM, verify=True, belay_checks=["csr.certificate_missing"], **given)
        return [gap.subject for outcome in cluster.guarded.report.outcomes for gap in outcome.gaps]

    cluster = WholeCluster(tmp_path)
    cluster.config_map("kubelet-config", "kubelet", {"serverTLSBootstrap": True})
    cluster.node("w1")["metadata"]["name"] = "w1.example.test"
    assert subjects() == ["cp1", "cp2", "w1.example.test"]
    assert subjects(belay_lost_hosts=["w1"]) == ["cp1", "cp2"]
