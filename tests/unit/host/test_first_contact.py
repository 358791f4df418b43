"""What a host shows only to one who runs there: the user, its daemons' own word, and which address is whose."""

from unittest import mock

import pytest

from plugins.module_utils._portable import machine_software
from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.reads import READS
from tests.fake.cluster import KUBEADM
from tests.fake.result import pasted
from tests.lab.serving import host_at

FIRST, SECOND, OUTSIDE = "192.0.2.11", "198.51.100.11", "203.0.113.11"


@pytest.mark.parametrize(("release", "severity"), [("2.30.0", "warning"), (KUBEADM, "info")])
def test_a_host_on_which_ansible_is_not_root(hosts, release, severity):
    hosts.checks = "host.privilege"
    assert hosts.judge(release=release).is_clean()
    hosts.system["w1"]["is_root"] = False
    assert hosts.judge(release=release).only("privilege", severity).subject == "w1"


def test_any_user_may_read_an_image(tmp_path):
    for user in (0, 1000):
        with mock.patch("os.geteuid", return_value=user):
            assert READS["machine_system"](Host(None, {}))["is_root"] == (user == 0)
            assert READS["machine_system"](host_at(tmp_path))["is_root"]


@pytest.fixture
def two_homed(hosts):
    hosts.checks = "host.address"
    hosts.network["cp1"]["interfaces"].append({"name": "eth1", "addresses": [SECOND], "mtu": 1500, "mac": "second"})
    return hosts


@pytest.mark.parametrize(
    ("release", "given", "found"),
    [
        ("2.30.0", {}, None),
        ("2.30.0", {"access_ip": SECOND}, "error"),
        ("2.30.0", {"etcd_access_address": SECOND}, "error"),
        ("2.30.0", {"etcd_address": SECOND}, "error"),
        ("2.30.0", {"access_ip": OUTSIDE}, None),
        ("2.30.0", {"access_ip": SECOND, "etcd_address": "0.0.0.0"}, None),
        ("2.30.0", {"access_ip": SECOND, "etcd_address": SECOND}, None),
        ("2.27.0", {"access_ip": SECOND, "etcd_access_address": FIRST}, None),
        ("2.28.0", {"access_ip": SECOND, "etcd_access_address": FIRST}, "error"),
        ("2.28.0", {"access_ip": SECOND, "etcd_access_address": FIRST, "etcd_access_addresses": "own"}, None),
        ("2.30.0", {"kube_apiserver_bind_address": FIRST}, None),
        ("2.30.0", {"kube_apiserver_bind_address": SECOND}, "warning"),
    ],
)
def test_a_component_that_is_called_where_it_does_not_listen(two_homed, release, given, found):
    two_homed.hosts["cp1"].update(given)
    result = two_homed.judge(release=release)
    assert result.found == ({("address", found)} if found else set()) and not result.unknown


def test_the_fix_for_a_second_address_and_stacked_etcd_which_has_none(two_homed):
    two_homed.hosts["cp1"]["access_ip"] = SECOND
    assert two_homed.judge(etcd_deployment_type="kubeadm").is_clean()
    two_homed.hosts["cp1"].update(pasted(two_homed.judge().only("address", "error").fix))
    assert two_homed.judge().is_clean()


@pytest.mark.parametrize(("release", "called"), [("2.27.0", FIRST), ("2.28.0", OUTSIDE)])
def test_etcd_is_probed_where_its_clients_will_call_it(hosts, release, called):
    hosts.hosts["cp1"].update(access_ip=OUTSIDE, etcd_access_address=FIRST)
    hosts.judge(release=release)
    addresses = {flow.port.number: flow.servers["cp1"] for flow in hosts.run.traffic.etcd_flows()}
    assert addresses == {2379: called, 2380: FIRST}


def told(output, daemon, status=0, unless=()):
    """Return what the reader makes of a machine whose every client prints this."""
    host = Host(lambda argv: (status, output.encode(), b""), {})
    has_client = mock.patch.object(Host, "find_program", return_value="client")
    with has_client, mock.patch.object(machine_software, "CONTAINERD_SOCKET", __file__):
        reply = READS["machine_software"](host, [], [], [], list(unless), [], [], [daemon])
    return {key: reply[key] for key in ("failed_cri_plugins", "unmanaged_interfaces")}


PLUGINS = "TYPE  ID  PLATFORMS  STATUS  \nio.containerd.snapshotter.v1  zfs  linux/amd64  error  \n{}  \n"
FAILED = PLUGINS.format("io.containerd.grpc.v1  cri  linux/amd64  error")


@pytest.mark.parametrize(
    ("output", "how", "fires"),
    [
        (FAILED, {}, True),
        (PLUGINS.format("io.containerd.cri.v1  images  -  error"), {}, True),
        (PLUGINS.format("io.containerd.grpc.v1  cri  linux/amd64  ok"), {}, False),
        (FAILED, {"status": 124}, False),
        (FAILED, {"unless": [__file__]}, False),
    ],
)
def test_a_containerd_that_runs_without_its_cri(hosts, output, how, fires):
    hosts.checks = "host.prerequisite"
    hosts.prepare("w1")
    hosts.software["w1"] = told(output, "containerd", **how)
    assert hosts.judge(release=KUBEADM).found == ({("prerequisite", "warning")} if fires else set())
    assert hosts.judge().is_clean()  # Kubespray installs its own.


@pytest.mark.parametrize(
    ("devices", "has_resolver", "fires"),
    [
        ("eth1:connected\neth0:unmanaged\nlo:unmanaged\n", False, True),
        ("eth0:connected\neth1:unmanaged\nlo:unmanaged\n", False, False),
        ("eth0:unmanaged\n", True, False),
    ],
)
def test_a_default_route_that_networkmanager_leaves_alone(hosts, devices, has_resolver, fires):
    hosts.checks = "host.prerequisite"
    hosts.groups.update(OSEv3=list(hosts.hosts), masters=["cp1"], nodes=list(hosts.hosts))
    for host in hosts.hosts:
        hosts.unit(host, "NetworkManager.service", running=True)
    hosts.network["w1"]["routes"] = [(True, "0.0.0.0/0", "eth0"), (False, "198.51.100.0/24", "eth1")]
    hosts.software["w1"] = told(devices, "NetworkManager")
    if has_resolver:
        hosts.write("w1", "/etc/origin/node/resolv.conf", "nameserver 192.0.2.53\n")
    assert hosts.judge().found == ({("prerequisite", "warning")} if fires else set())
