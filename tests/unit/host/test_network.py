"""Identities, addresses, clocks, resolvers, ranges and MTUs."""

import pytest

from tests.fake.cluster import KUBEADM
from tests.fake.result import pasted

STUB = "nameserver 127.0.0.53\noptions edns0 trust-ad\n"


def test_clones_with_one_machine_id(hosts):
    hosts.write("w2", "/etc/machine-id", "id of w1")
    finding = hosts.judge().only("identity", "warning")
    assert finding.subject == "w1, w2" and "id of w1" not in hosts.sent


def test_a_product_uuid_is_shared_only_by_containers(hosts):
    for host in ("w1", "w2"):
        hosts.write(host, "/sys/class/dmi/id/product_uuid", "one")
    assert "UUID" in hosts.judge().only("identity", "warning").message
    hosts.write("w2", "/proc/sys/kernel/random/boot_id", "boot of w1")
    assert hosts.judge().is_clean()


def test_two_names_for_one_machine_are_reported_once(hosts):
    hosts.hosts["w2"] = dict(hosts.hosts["w1"])
    hosts.network["w2"] = hosts.network["w1"]
    for path in ("/etc/machine-id", "/etc/hostname", "/proc/sys/kernel/random/boot_id"):
        hosts.write("w2", path, hosts.path("w1", path).read_text())
    assert "one machine" in hosts.judge().only("identity", "error").message


def test_a_host_name_counts_only_where_it_names_the_node(hosts):
    hosts.write("w2", "/etc/hostname", "w1")
    assert hosts.judge().is_clean()
    assert hosts.judge(release=KUBEADM).only("identity", "warning")
    hosts.hosts["w2"]["kube_override_hostname"] = "W1"
    assert hosts.judge().only("identity", "error")


def test_an_address_of_a_host_outside_the_limit(hosts):
    hosts.hosts["w2"]["ip"] = hosts.hosts["w1"]["ip"]
    hosts.boot("w2")
    assert hosts.judge(limit=["cp1", "w2"]).only("identity", "error").subject == "w2"


def test_default_routes_with_one_address_as_on_vagrant(hosts):
    for host in hosts.hosts:
        hosts.identity[host] = {"default_address": "10.0.2.15"}
    assert hosts.judge().is_clean()
    for variables in hosts.hosts.values():
        del variables["ip"]
    assert "10.0.2.15" in hosts.judge().only("identity", "error").evidence[0]


@pytest.mark.parametrize(
    ("name", "address", "ready", "fires"),
    [
        ("old", "192.0.2.22", True, True),
        ("w2", "192.0.2.99", True, True),
        ("old", "192.0.2.22", False, False),
        ("old", "192.0.2.99", True, False),
    ],
)
def test_a_new_host_beside_a_node_that_the_inventory_lacks(hosts, name, address, ready, fires):
    hosts.api_server()
    status = {
        "addresses": [{"type": "InternalIP", "address": address}],
        "conditions": [{"type": "Ready", "status": str(ready)}],
    }
    hosts.put("/api/v1/nodes", name, status=status)
    assert hosts.judge().found == ({("identity", "error")} if fires else set())


def test_a_kubeadm_host_whose_default_address_is_that_of_a_node_in_the_inventory(hosts):
    hosts.api_server()
    hosts.kubelet("cp1")
    hosts.prepare("w1")
    status = {
        "addresses": [{"type": "InternalIP", "address": "198.51.100.15"}],
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    hosts.put("/api/v1/nodes", "cp1", status=status)
    for host in ("cp1", "w1"):
        hosts.identity[host]["default_address"] = "198.51.100.15"
    judged = {"operation": "scale", "release": KUBEADM, "belay_checks": ["host.identity"]}
    assert hosts.judge(**judged).only("identity", "warning").subject == "w1"
    # A playbook that gives each kubelet its address has done so for the first.
    status["addresses"][0]["address"] = "192.0.2.11"
    assert hosts.judge(**judged).is_clean()


def test_an_ip_that_the_host_lacks(hosts):
    hosts.hosts["w1"]["ip"] = "203.0.113.7"
    hosts.hosts["w1"].update(pasted(hosts.judge().only("address", "error").fix))
    assert hosts.judge().is_clean()


def test_no_ip_and_no_default_route(hosts):
    hosts.identity["w1"] = {"default_address": None, "default_address6": "2001:db8::1"}
    assert hosts.judge().is_clean()
    hosts.hosts["w1"] = {}
    assert pasted(hosts.judge().only("address", "error").fix) == {"ip": "192.0.2.21"}


def test_ipv6_that_is_turned_off(hosts):
    hosts.write("w1", "/proc/sys/net/ipv6/conf/all/disable_ipv6", "1\n")
    assert hosts.judge().is_clean()
    assert hosts.judge(ipv6_stack=True).only("address", "error").subject == "w1"
    hosts.path("w1", "/proc/sys/net/ipv6/conf/all/disable_ipv6").unlink()
    assert "ipv6.disable" in hosts.judge(ipv6_stack=True).only("address", "error").fix


@pytest.mark.parametrize(
    ("ahead", "found"),
    [
        ((0, 0, 2), None),
        ((0, 0, 90), ("warning", "w2")),
        ((-7200, 0, 0), ("error", "cp1")),
        ((7200, 7200, 0), ("error", "cp1, w1")),
        ((7200, 7200, 7200), None),
    ],
)
def test_clocks(hosts, ahead, found):
    for host, seconds in zip(hosts.hosts, ahead):
        hosts.system[host]["ahead"] = seconds
    findings = hosts.judge().of("clock")
    assert {(one.severity, host) for one in findings for host in one.subject.split(", ")} == (
        {(found[0], host) for host in found[1].split(", ")} if found else set()
    )


def test_the_stub_of_systemd_resolved(hosts):
    hosts.write("w1", "/run/systemd/resolve/stub-resolv.conf", STUB)
    hosts.write("w1", "/run/systemd/resolve/resolv.conf", "nameserver 192.0.2.53\n")
    hosts.path("w1", "/etc/resolv.conf").unlink()
    hosts.path("w1", "/etc/resolv.conf").symlink_to("/run/systemd/resolve/stub-resolv.conf")
    finding = hosts.judge().only("resolver", "error")
    assert pasted(finding.fix) == {"upstream_dns_servers": ["192.0.2.53"]}
    assert hosts.judge(**pasted(finding.fix)).is_clean()
    assert hosts.judge(dns_mode="none").is_clean()
    hosts.hosts["w1"]["kube_resolv_conf"] = "/run/systemd/resolve/resolv.conf"
    assert hosts.judge().is_clean()
    hosts.hosts["w1"].pop("kube_resolv_conf")
    hosts.distribution("w1", "ubuntu", "24.04")
    assert hosts.judge().is_clean()


@pytest.mark.parametrize(
    ("text", "fires"),
    [
        ("nameserver 127.0.0.1\nnameserver 192.0.2.53\n", True),
        ("nameserver ::1\n", True),
        ("search example.test\n", True),
        ("nameserver 169.254.25.10\n", True),
        ("nameserver 169.254.25.10\nnameserver 192.0.2.53\n", False),
        ("# nameserver 127.0.0.53\r\nnameserver 192.0.2.53 # the office\r\n", False),
    ],
)
def test_what_coredns_would_forward_to(hosts, text, fires):
    hosts.write("w1", "/etc/resolv.conf", text)
    assert hosts.judge().found == ({("resolver", "error")} if fires else set())


def test_ubuntu_without_systemd_resolved(hosts):
    hosts.distribution("w1", "ubuntu", "24.04")
    finding = hosts.judge().only("resolver", "error")
    assert hosts.judge(**pasted(finding.fix)).is_clean()


def test_a_loop_on_kubeadm_counts_only_with_coredns(hosts):
    hosts.join()
    hosts.write("w1", "/etc/resolv.conf", STUB)
    assert hosts.judge("upgrade", KUBEADM).is_clean()
    hosts.put(
        "/apis/apps/v1/deployments",
        "coredns",
        {"namespace": "kube-system"},
        spec={"template": {"spec": {"containers": []}}},
    )
    assert hosts.judge("upgrade", KUBEADM).only("resolver", "warning")


def test_name_servers_that_the_run_takes_away(hosts):
    assert hosts.judge(disable_host_nameservers=True).found == {("resolver", "error"), ("resolver", "warning")}
    variables = {"disable_host_nameservers": True, "upstream_dns_servers": ["192.0.2.53"]}
    assert hosts.judge(**variables, **pasted(hosts.judge(**variables).only("resolver", "warning").fix)).is_clean()
    for host in hosts.hosts:
        hosts.unit(host, "systemd-resolved.service", running=True)
    assert hosts.judge(disable_host_nameservers=True).is_clean()


def test_a_hosts_file_without_localhost(hosts):
    hosts.write("w1", "/etc/hosts", "# 127.0.0.1 localhost\n192.0.2.21 w1\n")
    hosts.run_fix("w1", hosts.judge().only("resolver", "warning").fix)
    assert hosts.judge().is_clean()


@pytest.mark.parametrize(
    ("variables", "found"),
    [
        ({"kube_pods_subnet": "192.0.0.0/16"}, "error"),
        ({"kube_service_addresses": "192.0.2.0/24"}, "error"),
        ({"calico_pool_cidr": "192.0.2.0/24"}, "error"),
        ({"kube_service_addresses": "192.0.2.48/28"}, "warning"),
        ({"kube_pods_subnet": "192.0.0.0/16", "kube_network_plugin": "cni"}, None),
        ({"kube_pods_subnet": "192.0.3.0/24"}, None),
    ],
)
def test_a_range_over_the_hosts_addresses_or_name_servers(hosts, variables, found):
    assert hosts.judge(**variables).found == ({("range_overlap", found)} if found else set())


@pytest.mark.parametrize(
    ("route", "fires"),
    [
        ((False, "10.0.0.0/8", "eth1"), True),
        ((True, "10.233.70.0/24", "wg0"), True),
        ((True, "10.0.0.0/8", "eth0"), False),
        ((False, "10.233.0.0/18", "eth0"), False),
        ((True, "0.0.0.0/0", "eth0"), False),
        ((True, "10.233.70.0/26", "vxlan.calico"), False),
    ],
)
def test_a_range_over_a_route(hosts, route, fires):
    hosts.network["w1"]["routes"] = [route]
    assert hosts.judge().found == ({("range_overlap", "warning")} if fires else set())


def test_a_fixed_mtu_with_the_tunnels_header(hosts):
    assert pasted(hosts.judge(calico_mtu=1500).only("mtu", "warning").fix) == {"calico_mtu": 1450}
    assert hosts.judge(calico_mtu=1450).is_clean()
    assert hosts.judge(calico_mtu=1500, calico_vxlan_mode="Never").is_clean()


def test_a_node_with_another_mtu(hosts):
    hosts.network["w1"]["interfaces"][0]["mtu"] = 9000
    assert hosts.judge().only("mtu", "warning").subject == "w1"
    hosts.network["w2"]["interfaces"][0]["mtu"] = 9000
    finding = hosts.judge().only("mtu", "warning")
    assert (finding.subject, finding.fix.split()[-1]) == ("w1, w2", "1500")
    assert hosts.judge(calico_mtu=1450).is_clean()


def test_the_mtu_of_a_host_that_is_no_node_does_not_count(hosts):
    hosts.api_server(version="1.33.4")
    for host in ("cp1", "w1"):
        hosts.kubelet(host)
    hosts.network["w2"]["interfaces"][0]["mtu"] = 1400
    assert not hosts.judge("upgrade", KUBEADM).of("mtu")
    hosts.kubelet("w2")
    assert hosts.judge("upgrade", KUBEADM).one("mtu", "warning").subject == "cp1, w1"


def test_a_clock_that_the_run_sets(hosts):
    for host, seconds in zip(hosts.hosts, (0, 0, 900)):
        hosts.system[host]["ahead"] = seconds
    assert hosts.judge(ntp_enabled=True).only("clock", "error")
    assert hosts.judge(ntp_enabled=True, ntp_force_sync_immediately=True).is_clean()
    assert hosts.judge(release=KUBEADM).only("clock", "warning")


def test_a_stub_that_the_run_turns_off_or_that_kubeadm_looks_behind(hosts):
    hosts.write("w1", "/etc/resolv.conf", STUB)
    hosts.write("w1", "/run/systemd/resolve/resolv.conf", "nameserver 192.0.2.53\n")
    assert hosts.judge(systemd_resolved_disable_stub_listener=True).is_clean()
    assert hosts.judge(release=KUBEADM).is_clean()
    hosts.write("w1", "/etc/resolv.conf", "nameserver 127.0.0.1\n")
    assert hosts.judge(release=KUBEADM).only("resolver", "warning")


def test_a_larger_mtu_is_harmless_once_the_plugin_has_one_that_fits(hosts):
    hosts.join()
    tunnel = {"name": "vxlan.calico", "addresses": ["10.244.1.0"], "mtu": 8950, "mac": ""}
    hosts.network["w1"]["interfaces"][0]["mtu"] = 9000
    hosts.network["w1"]["interfaces"].append(tunnel)
    assert hosts.judge("upgrade", KUBEADM).only("mtu", "warning")
    tunnel["mtu"] = 1450
    assert hosts.judge("upgrade", KUBEADM).is_clean()


def test_a_host_that_joins_gets_the_resolver_that_kubeadm_has_stored(hosts):
    hosts.join()
    hosts.prepare("w1")
    hosts.path("w1", "/etc/kubernetes/kubelet.conf").unlink()
    assert hosts.judge("scale", KUBEADM).is_clean()
    hosts.config_map("kubelet-config", "kubelet", {"resolvConf": "/run/systemd/resolve/resolv.conf"})
    finding = hosts.judge("scale", KUBEADM).only("resolver", "warning")
    assert finding.subject == "w1" and "take resolvConf out of" in finding.fix
    hosts.write("w1", "/run/systemd/resolve/resolv.conf", "nameserver 192.0.2.53\n")
    assert hosts.judge("scale", KUBEADM).is_clean()
