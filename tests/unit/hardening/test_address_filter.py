import pytest

from plugins.plugin_utils._kube.address_filter import AddressFilter, unit_filter
from plugins.plugin_utils._model.operation import Tags
from tests.fake.cluster import FakeCluster
from tests.lab.serving import pasted

ON = {"kubelet_systemd_hardening": True}
NAME = "kubelet_secure_addresses"
BASE = "localhost link-local {{ kube_pods_subnet }}"
BALANCER = {"loadbalancer_apiserver": {"address": "198.51.100.5", "port": 443}}


def fixed(cluster, variables, release="2.30.0"):
    """The findings, after showing that their one fix clears them."""
    findings = cluster.judge(release=release, **variables).of("address_filter")
    (fix,) = {finding.fix for finding in findings}
    assert cluster.judge(release=release, **{**variables, **pasted(fix)}).is_quiet()
    return findings


@pytest.mark.parametrize(
    ("allow", "address", "passes"),
    [
        ("10.0.0.0/25 10.0.0.128/25", "10.0.0.0/24", True),
        ("10.0.0.0/25", "10.0.0.0/24", False),
        ("10.0.0.7/24", "10.0.0.200", True),
        ("10.0.0.1,10.0.0.2", "10.0.0.1", False),
        ("localhost", "::1", True),
        ("0.0.0.0/0", "fd00::1", False),
    ],
)
def test_what_a_list_passes(allow, address, passes):
    assert AddressFilter(allow).passes(address) == passes


def test_an_empty_setting_starts_a_list_anew():
    assert unit_filter([("IPAddressDeny", "any"), ("IPAddressDeny", "")]) is None
    assert unit_filter([("IPAddressDeny", "10.0.0.0/8")]).passes("192.0.2.1")


@pytest.mark.parametrize("release", ["2.21.0", "2.24.3"])
def test_the_old_default_lacks_loopback_and_the_pods(kubespray, release):
    control_plane, workers = fixed(kubespray, ON, release)
    assert (control_plane.subject, workers.subject, workers.severity) == ("cp1", "w1, w2", "error")
    assert "the default of Kubespray" in workers.evidence[0] and "10.233.64.0/18" in str(workers.evidence)
    assert pasted(workers.fix) == {NAME: "localhost link-local 10.233.64.0/18 192.0.2.11 192.0.2.21 192.0.2.22"}


@pytest.mark.parametrize("release", ["2.19.0", "2.25.0", "2.28.0", "2.31.0"])
def test_no_filter_yet_or_the_mended_default(kubespray, release):
    assert kubespray.judge(release=release, **{**ON, "metrics_server_enabled": True}).is_quiet()


def test_no_default_has_the_load_balancer(kubespray):
    (finding,) = fixed(kubespray, {**ON, **BALANCER})
    assert finding.severity == "error" and "the API endpoint (198.51.100.5)" in finding.evidence[1]
    assert kubespray.judge(**BALANCER).is_quiet()
    assert (
        "has no address" in kubespray.judge(**{**ON, "loadbalancer_apiserver": {"port": 1}}).reasons["address_filter"]
    )


def test_a_worker_needs_its_own_address_for_the_probes_of_its_balancer(kubespray):
    variables = {**ON, NAME: f"{BASE} 192.0.2.11"}
    assert [it.severity for it in fixed(kubespray, variables)] == ["warning"]
    (finding,) = fixed(kubespray, {**variables, "loadbalancer_apiserver_healthcheck_port": 8081})
    assert (finding.subject, finding.severity) == ("w1, w2", "error")


def test_callers_of_the_kubelet(kubespray):
    (finding,) = fixed(kubespray, {**ON, NAME: f"{BASE} {{{{ ip }}}}"})
    assert finding.subject == "w1, w2" and "the control plane (192.0.2.11)" in finding.evidence[1]
    variables = {**ON, NAME: f"{BASE} 192.0.2.11 {{{{ ip }}}}"}
    assert kubespray.judge(**variables).is_quiet()
    (finding,) = fixed(kubespray, {**variables, "metrics_server_enabled": True})
    assert finding.severity == "warning" and "the other nodes" in finding.evidence[1]


def test_words_that_systemd_ignores(kubespray):
    (finding,) = fixed(kubespray, {**ON, NAME: f"{BASE} 192.0.2.0/24 cp1.example.org"})
    assert finding.severity == "warning" and "ignores cp1.example.org" in finding.evidence[1]
    assert {it.severity for it in fixed(kubespray, {**ON, NAME: ["localhost", "192.0.2.0/24"]})} == {"error"}


def test_kubesprays_own_variables_in_the_value(kubespray):
    value = "localhost link-local {{ kube_pods_subnets | regex_replace(',', ' ') }} {{ kube_node_addresses }}"
    assert kubespray.judge(**{**ON, NAME: value, "ipv6_stack": True}).is_quiet()
    assert "undefined" in kubespray.judge(release="2.24.0", **{**ON, NAME: value}).reasons["address_filter"]


def test_the_second_stack_and_a_pool_of_the_plugins_own(kubespray):
    (finding,) = fixed(kubespray, {**ON, "enable_dual_stack_networks": True}, "2.27.0")
    assert finding.severity == "warning" and "fd85:" in finding.evidence[1]
    (finding,) = fixed(kubespray, {**ON, "kube_network_plugin": "cilium", "cilium_pool_cidr": "10.9.0.0/16"})
    assert finding.severity == "error" and "10.9.0.0/16" in finding.evidence[1]


def test_a_host_without_ip_is_asked_and_otherwise_unknown(kubespray):
    kubespray.hosts["w2"] = {}
    variables = {**ON, NAME: f"{BASE} 192.0.2.0/24"}
    assert kubespray.judge(**ON).is_quiet()
    assert kubespray.judge(**variables).reasons["address_filter"].startswith("w2: its address is not known")
    kubespray.operations["host_identity"] = lambda host: {"default_address": "198.51.100.22", "default_address6": None}
    (finding,) = fixed(kubespray, variables)
    assert finding.subject == "w2" and "198.51.100.22" in finding.fix


def test_only_what_the_run_writes_counts(kubespray):
    assert kubespray.judge(release="2.24.0", tags=Tags(("apps",)), **ON).is_quiet()
    assert kubespray.judge("remove_node", "2.24.0", **ON).is_quiet()
    assert kubespray.judge("scale", "2.24.0", limit=("w2",), **ON).one("address_filter", "error").subject == "w2"
    assert {it.severity for it in kubespray.judge("recover", "2.24.0", **ON).findings} == {"warning"}
    assert "depends on the release" in kubespray.judge(release=None, **ON).reasons["address_filter"]


def test_a_drop_in_adds_to_kubesprays_list(kubespray):
    kubespray.api_server()
    for host in ("cp1", "w1"):
        kubespray.kubelet(host)
        kubespray.write(host, "/etc/systemd/system/kubelet.service.d/lb.conf", "IPAddressAllow=198.51.100.5\n")
    assert kubespray.judge(**{**ON, **BALANCER}).one("address_filter", "error").subject == "w2"


def test_a_filter_on_a_kubeadm_host(kubeadm):
    unit = "[Service]\nIPAddressDeny=any\nIPAddressAllow=192.0.2.11\n"
    kubeadm.write("w1", "/etc/systemd/system/kubelet.service.d/20-filter.conf", unit)
    finding = kubeadm.judge().one("address_filter", "warning")
    assert finding.subject == "w1" and "10.244.0.0/16" in str(finding.evidence)
    kubeadm.run_fix("w1", finding.fix)
    assert kubeadm.judge().is_quiet()


def test_the_cost_does_not_grow_with_the_square_of_the_hosts(tmp_path):
    def cost(workers):
        hosts = {f"w{n}": {"ip": f"10.1.{n // 200}.{n % 200 + 1}"} for n in range(workers)}
        cluster = FakeCluster(tmp_path, {"cp1": {"ip": "192.0.2.11"}, **hosts})
        cluster.api_server()
        value = "{{ groups['k8s_cluster'] | map('extract', hostvars, 'ip') | join(' ') }}"
        assert len(cluster.judge(**{**ON, NAME: value, "kubelet_feature_gates": ["NodeSwap=true"]}).findings) == 1
        assert {cluster.module_runs[host] for host in hosts} == {1}
        return cluster.ansible.evaluations

    assert cost(200) == cost(2)


def test_a_filter_from_systemctl_set_property(kubeadm):
    folder = "/etc/systemd/system.control/kubelet.service.d"
    kubeadm.write("w1", f"{folder}/50-IPAddressDeny.conf", "[Service]\nIPAddressDeny=\nIPAddressDeny=0.0.0.0/0\n")
    finding = kubeadm.judge().one("address_filter", "warning")
    kubeadm.run_fix("w1", finding.fix)
    assert kubeadm.judge().is_quiet()


def test_systemd_reads_only_the_first_line_of_the_list(kubespray):
    def check(between):
        value = f"localhost link-local{between}10.233.64.0/18 192.0.2.0/24\n"
        return kubespray.judge(kubelet_systemd_hardening=True, kubelet_secure_addresses=value)

    assert check(" ").is_quiet() and check(" \\\n").is_quiet()
    finding = check("\n").one("address_filter", "error")
    assert "first line" in finding.evidence[0]
    assert kubespray.judge(**{"kubelet_systemd_hardening": True, **pasted(finding.fix)}).is_quiet()


def test_from_2_30_the_local_balancer_outranks_the_external_one(kubespray):
    both = {**ON, **BALANCER, "loadbalancer_apiserver_localhost": True}
    assert kubespray.judge(**both).is_quiet()
    assert fixed(kubespray, both, "2.29.0")
    assert fixed(kubespray, {**both, "apiserver_loadbalancer_domain_name": "api.example.org"})
