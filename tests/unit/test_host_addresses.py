"""The addresses that Kubespray takes for a host, where the inventory leaves them to the host."""

import pytest

from tests.fake.cluster import FakeCluster
from tests.lab.serving import pasted

APPROVER = {
    "kubelet_rotate_server_certificates": True,
    "kubelet_csr_approver_values": {"bypassDnsResolution": True, "providerIpPrefixes": ["192.0.2.0/24"]},
}
FILTER = {"kubelet_systemd_hardening": True}
ALLOWED = "localhost link-local {{ kube_pods_subnets | replace(',', ' ') }} 192.0.2.0/24"


@pytest.fixture
def cluster(tmp_path):
    def routes(host):
        number = list(cluster.hosts).index(host.root.rpartition("/")[2]) + 1
        return {"default_address": f"198.51.100.{number}", "default_address6": f"2001:db8::{number}"}

    cluster = FakeCluster(tmp_path)
    cluster.operations["host_identity"] = routes
    cluster.path("cp1", "/").mkdir()
    return cluster


def denials(cluster, variables, release="2.30.0"):
    result = cluster.judge(release=release, belay_checks=["csr.would_deny"], **{**APPROVER, **variables})
    assert result.reasons == {}
    return [item for reported in result.report.findings for item in reported.finding.evidence]


def test_dual_stack_without_ip6_takes_the_default_route(cluster):
    assert "w1: 2001:db8::2 is outside providerIpPrefixes" in denials(cluster, {"ipv6_stack": True})
    assert denials(cluster, {}) == []
    assert denials(cluster, {"enable_dual_stack_networks": True}, "2.27.1") == []


def test_half_of_a_hosts_addresses_prove_nothing(cluster):
    cluster.silent = ("w1",)
    (outcome,) = cluster.judge(belay_checks=["csr.would_deny"], **{**APPROVER, "ipv6_stack": True}).report.outcomes
    assert outcome.reason.startswith("w1: its address is not known")


def test_the_filter_must_pass_the_ipv6_route_of_an_ipv6_cluster(cluster):
    variables = {**FILTER, "ipv4_stack": False, "ipv6_stack": True, "kubelet_secure_addresses": ALLOWED}
    findings = cluster.judge(**variables).of("address_filter")
    assert "the control plane (2001:db8::1)" in str(findings)
    assert cluster.judge(**{**variables, **pasted(findings[0].fix)}).is_quiet()


@pytest.mark.parametrize("release", ["2.25.0", "2.31.0"])
def test_workers_without_a_balancer_call_the_first_hosts_access_ip(cluster, release):
    unbalanced = {**FILTER, "loadbalancer_apiserver_localhost": False}
    assert cluster.judge(release=release, **unbalanced).is_quiet()
    cluster.hosts["cp1"]["access_ip"] = "203.0.113.11"
    assert cluster.judge(release=release, **FILTER).is_quiet()
    finding = cluster.judge(release=release, **unbalanced).one("address_filter", "error")
    assert finding.subject == "w1, w2" and "the API endpoint (203.0.113.11)" in finding.evidence[1]
    assert cluster.judge(release=release, **{**unbalanced, **pasted(finding.fix)}).is_quiet()


@pytest.mark.parametrize("ip", ["{{ ansible_default_ipv4.address }}", "{{ ansible_facts['default_ipv4'].address }}"])
def test_an_ip_from_a_fact(cluster, ip):
    cluster.hosts = {name: {} for name in cluster.hosts}
    assert "w2: 198.51.100.3 is outside providerIpPrefixes" in denials(cluster, {"ip": ip})
    assert cluster.judge(**{**FILTER, "ip": ip}).is_quiet()
    findings = cluster.judge(**{**FILTER, "ip": ip, "kubelet_secure_addresses": ALLOWED}).of("address_filter")
    assert "the control plane (198.51.100.1)" in str(findings)
    cluster.silent = ("w1",)
    assert "ip cannot be resolved" in cluster.judge(**{**FILTER, "ip": ip}).reasons["address_filter"]


def test_a_cached_fact_outranks_the_host(cluster):
    cluster.hosts = {name: {"ansible_default_ipv4": {"address": "192.0.2.9"}} for name in cluster.hosts}
    assert denials(cluster, {"ip": "{{ ansible_default_ipv4.address }}"}) == []
