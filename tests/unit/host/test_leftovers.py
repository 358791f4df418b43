"""What another installation has left on a host."""

import os
import re
import socket
import struct
import subprocess

import pytest

from plugins.module_utils._portable import machine_network, machine_software
from plugins.plugin_utils._model.operation import Tags
from tests.fake.cluster import KUBEADM
from tests.fake.installed import InstalledCluster
from tests.lab.serving import host_at

KUBEADMS = "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS \\\n $KUBELET_EXTRA_ARGS\n"


def follow(hosts, host, fix):
    """Run the commands of a fix that move or remove files, inside the host's folder."""
    lines = [line for line in fix.splitlines() if line.startswith(("  mv", "  rm", "  mkdir"))]
    subprocess.run(["sh", "-ec", re.sub(" /", f" {hosts.folder / host}/", "\n".join(lines) or "false")], check=True)


@pytest.mark.parametrize("folder", ["/usr/lib", "/lib", "/etc"])
def test_kubeadms_drop_in_replaces_the_kubelets_command(hosts, folder):
    hosts.write("w1", f"{folder}/systemd/system/kubelet.service.d/10-kubeadm.conf", KUBEADMS)
    assert hosts.judge(release=KUBEADM).is_clean()
    assert hosts.judge(tags=Tags(only=("etcd",))).is_clean()
    follow(hosts, "w1", hosts.judge().only("unit_override", "error").fix)
    assert hosts.judge().is_clean()


@pytest.mark.parametrize(
    ("unit", "text", "severity"),
    [
        ("kubelet", "ExecStart=\nExecStart=/usr/local/bin/kubelet --v=4", "error"),
        ("kubelet", "ExecStart=/usr/local/bin/kubelet $KUBELET_ARGS", "error"),
        ("kubelet", "ExecStart=\nExecStart=/usr/bin/nice /usr/local/bin/kubelet ${KUBELET_ARGS}", "warning"),
        ("kubelet", "ExecStart=\nExecStart=/usr/local/bin/kubelet $KUBELET_ARGS --v=4", None),
        ("kubelet", "LimitNOFILE=1000\n# ExecStart=\nExecStartPre=/bin/true", None),
        ("containerd", "ExecStart=\nExecStart=/usr/bin/containerd", "error"),
        ("etcd", "ExecStart=\nExecStart=/usr/bin/etcd", "error"),
        ("crio", "ExecStart=\nExecStart=/usr/bin/crio", None),
    ],
)
def test_other_drop_ins(hosts, unit, text, severity):
    hosts.write("cp1", f"/etc/systemd/system/{unit}.service.d/override.conf", f"[Service]\r\n{text}\n")
    assert hosts.judge().found == ({("unit_override", severity)} if severity else set())


def test_a_drop_in_that_another_of_its_name_hides(hosts):
    hosts.write("w1", "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf", KUBEADMS)
    hosts.write("w1", "/etc/systemd/system/kubelet.service.d/10-kubeadm.conf", "")
    assert hosts.judge().is_clean()


def test_a_masked_kubelet_that_no_run_replaces(hosts):
    hosts.prepare("w1")
    hosts.path("w1", "/etc/systemd/system").mkdir(parents=True)
    hosts.path("w1", "/etc/systemd/system/kubelet.service").symlink_to("/dev/null")
    assert "unmask" in hosts.judge(release=KUBEADM).only("unit_override", "warning").fix


def test_another_kubernetes(hosts):
    hosts.unit("w1", "k3s-agent.service")
    assert hosts.judge().is_clean()
    hosts.write("w1", "/etc/systemd/system/multi-user.target.wants/k3s-agent.service", "")
    assert hosts.judge().only("other_installation", "warning")
    hosts.unit("w1", "k3s-agent.service", running=True)
    assert "k3s" in hosts.judge().only("other_installation", "error").message


def test_a_runtime_that_the_run_would_uninstall(hosts):
    hosts.unit("w1", "containerd.service", running=True)
    assert hosts.judge().is_clean()
    hosts.unit("w1", "docker.service", running=True)
    assert "uninstall docker" in hosts.judge().only("other_installation", "warning").message
    assert hosts.judge(container_manager="docker").is_clean()


@pytest.mark.parametrize(
    ("name", "plugin", "severity"),
    [
        ("05-cilium.conflist", "calico", "error"),
        ("10-calico.conflist", "flannel", "error"),
        ("87-podman-bridge.conflist", "calico", "warning"),
        ("10-calico.conflist", "calico", None),
        ("00-multus.conf", "calico", None),
        ("05-cilium.conflist.old", "calico", None),
        ("05-own.conflist", "cni", None),
    ],
)
def test_the_file_of_another_network(hosts, name, plugin, severity):
    hosts.write("w1", f"/etc/cni/net.d/{name}", "{}")
    result = hosts.judge(kube_network_plugin=plugin)
    if severity:
        follow(hosts, "w1", result.only("old_network", severity).fix)
    assert (hosts.judge(kube_network_plugin=plugin) if severity else result).is_clean()


def test_the_interface_of_another_network(hosts):
    hosts.network["w1"]["interfaces"].append({"name": "flannel.1", "addresses": ["10.244.1.0"], "mtu": 1450, "mac": ""})
    assert "flannel.1" in hosts.judge().only("old_network", "warning").fix
    assert hosts.judge(kube_network_plugin="flannel").is_clean()


def test_a_worker_of_another_cluster(hosts):
    hosts.write("w1", "/etc/kubernetes/kubelet.conf", "")
    assert "will stay there" in hosts.judge().only("old_cluster", "error").message
    hosts.api_server()
    assert hosts.judge().is_clean()


@pytest.mark.parametrize(
    ("path", "severity"),
    [
        ("/etc/kubernetes/ssl/ca.crt", "error"),
        ("/etc/kubernetes/bootstrap-kubelet.conf", "error"),
        ("/var/lib/kubelet/pki/kubelet-client-current.pem", "warning"),
    ],
)
def test_credentials_that_a_reset_has_missed(hosts, path, severity):
    hosts.write("w1", path, "old")
    follow(hosts, "w1", hosts.judge().only("old_cluster", severity).fix)
    assert hosts.judge().is_clean()


def test_a_ca_that_the_operator_has_handed_out(hosts):
    for host in hosts.hosts:
        hosts.write(host, "/etc/kubernetes/ssl/ca.crt", "ours")
    assert hosts.judge(kube_external_ca_mode=True).is_clean()


def test_a_new_member_of_etcd_with_old_data(hosts):
    hosts.api_server()
    hosts.write("cp1", "/etc/etcd.env", "ETCD_NAME=etcd1\n")
    hosts.write("cp1", "/var/lib/etcd/member/snap/db", "")
    hosts.write("w1", "/var/lib/etcd/member/snap/db", "old")
    assert hosts.judge().is_clean()
    hosts.add_host("w1", "etcd")
    hosts.write("w1", "/var/lib/etcd.old/member/snap/db", "older")
    follow(hosts, "w1", hosts.judge().only("old_cluster", "error").fix)
    kept = {path.read_text() for path in hosts.path("w1", "/var/lib/etcd.old").glob("*/snap/db")}
    assert hosts.judge().is_clean() and kept == {"old", "older"}


def test_lost_and_found_stops_only_kubeadms_etcd(hosts):
    hosts.path("cp1", "/var/lib/etcd/lost+found").mkdir(parents=True)
    assert hosts.judge().is_clean()
    assert "DirAvailable--var-lib-etcd" in hosts.judge(etcd_deployment_type="kubeadm").only("old_cluster", "error").fix


def test_members_with_the_cas_of_different_clusters(hosts):
    hosts.add_host("w1", "etcd")
    for host in ("cp1", "w1"):
        hosts.write(host, "/etc/ssl/etcd/ssl/ca.pem", "ours\n")
    assert hosts.judge().is_clean()
    hosts.write("w1", "/etc/ssl/etcd/ssl/ca.pem", "theirs\n")
    assert hosts.judge().only("old_cluster", "warning").subject == "w1"


@pytest.mark.parametrize(
    ("host", "listener", "fires"),
    [
        ("cp1", ("tcp", "0.0.0.0", 6443, "haproxy"), True),
        ("cp1", ("tcp", "127.0.0.1", 2379, "consul"), True),
        ("w1", ("tcp", "::", 10250, "k3s-server"), True),
        ("cp1", ("tcp", "192.0.2.200", 2380, "other"), False),
        ("cp1", ("udp", "0.0.0.0", 6443, "other"), False),
        ("cp1", ("tcp", "192.0.2.200", 6443, "haproxy"), True),
        ("w1", ("tcp", "0.0.0.0", 6443, "haproxy"), True),
        ("w1", ("tcp", "0.0.0.0", 2379, "other"), False),
    ],
)
def test_a_port_that_another_program_holds(hosts, host, listener, fires):
    hosts.network[host]["listeners"] = [listener]
    assert hosts.judge().found == ({("port_in_use", "error")} if fires else set())


@pytest.mark.parametrize(
    ("path", "text", "severity"),
    [
        ("/var/lib/dpkg/updates/0003", "", "error"),
        ("/var/lib/dpkg/status", "Package: a\nStatus: install reinstreq half-installed\n", "error"),
        (
            "/var/lib/dpkg/status",
            "Package: a\nStatus: install ok installed\n\nPackage: b\nStatus: install ok unpacked\n",
            "warning",
        ),
        ("/var/lib/dpkg/status", "Package: a\nStatus: deinstall ok config-files\nDescription: half-configured\n", None),
        ("/var/lib/dpkg/updates/tmp.i", "", None),
    ],
)
def test_work_that_dpkg_has_not_finished(hosts, path, text, severity):
    hosts.write("w1", path, text)
    assert hosts.judge().found == ({("package_manager", severity)} if severity else set())
    assert hosts.judge(tags=Tags(only=("apps",))).is_clean()


def test_a_program_of_the_components_own_name_counts_until_the_installer_has_set_it_up(hosts):
    hosts.network["cp1"]["listeners"] = [("tcp", "127.0.0.1", 2379, "etcd")]
    hosts.network["w1"]["listeners"] = [("tcp", "127.0.0.1", 6443, "nginx")]
    hosts.write("w1", "/etc/kubernetes/kubelet.env", "")
    assert hosts.judge().only("port_in_use", "warning").subject == "cp1"
    hosts.write("cp1", "/etc/etcd.env", "")
    assert hosts.judge().is_clean()


def test_a_balancer_beside_an_api_server_that_binds_one_address(hosts):
    hosts.network["cp1"]["listeners"] = [("tcp", "192.0.2.200", 6443, "haproxy")]
    assert hosts.judge(kube_apiserver_bind_address="192.0.2.11").is_clean()
    hosts.join()
    hosts.network["cp1"]["listeners"].append(("tcp", "192.0.2.11", 6443, "kube-apiserver"))
    assert hosts.judge("upgrade", KUBEADM).is_clean()


def test_nobody_is_told_to_move_the_data_of_an_etcd_that_is_installed_in_another_way(hosts):
    hosts.api_server()
    hosts.static_pod("cp1", "etcd")
    hosts.write("cp1", "/var/lib/etcd/member/snap/db", "")
    assert hosts.judge(etcd_deployment_type="host").is_clean()


@pytest.mark.parametrize(("name", "fires"), [("etcd2", False), ("etcd7", True)])
def test_a_whole_member_of_another_cluster(hosts, name, fires):
    hosts.api_server()
    hosts.add_host("w1", "etcd")
    hosts.write("w1", "/etc/systemd/system/etcd.service", "ExecStart=/usr/local/bin/etcd\n")
    hosts.write("w1", "/etc/etcd.env", f"ETCD_NAME={name}\n")
    hosts.write("w1", "/var/lib/etcd/member/snap/db", "")
    members = InstalledCluster(hosts.folder / "members")
    hosts.operations["etcd_health"] = members.operations["etcd_health"]
    assert hosts.judge().found == ({("old_cluster", "error")} if fires else set())


def test_a_control_plane_host_that_the_run_would_take_for_set_up(hosts):
    hosts.write("w1", "/var/lib/kubelet/config.yaml", "")
    assert hosts.judge().is_clean()
    hosts.write("cp1", "/var/lib/kubelet/config.yaml", "")
    assert hosts.judge().only("old_cluster", "error").subject == "cp1"


def test_the_drop_in_of_a_node_that_runs_on_it_is_only_moved_and_just_before_the_run(hosts):
    hosts.join()
    fix = hosts.judge().only("unit_override", "error").fix
    assert "just before the run" in fix and " rm " not in fix


def test_docker_beside_the_containerd_of_a_node(hosts):
    hosts.api_server()
    hosts.unit("cp1", "docker.service")
    assert hosts.judge().is_clean()
    hosts.path("cp1", "/sys/fs/cgroup/systemd/system.slice/docker.service").mkdir(parents=True)
    assert "drain" in hosts.judge().only("other_installation", "warning").message


def test_a_port_that_the_kernel_holds(hosts):
    hosts.network["w1"]["listeners"] = [("udp", "0.0.0.0", 4789, ""), ("udp", "0.0.0.0", 51820, "")]
    assert hosts.judge().is_clean()
    assert "51820/udp" in hosts.judge(calico_wireguard_enabled=True).only("port_in_use", "warning").message
    hosts.write("w1", "/etc/kubernetes/kubelet.env", "")
    assert hosts.judge(calico_wireguard_enabled=True).is_clean()


@pytest.mark.parametrize(("bound", "read"), [("::ffff:127.0.0.1", "127.0.0.1"), ("::1", "::1")])
def test_an_ipv4_address_on_an_ipv6_socket(bound, read):
    words = struct.unpack("=4I", socket.inet_pton(socket.AF_INET6, bound))
    assert machine_network._address("".join(f"{word:08X}" for word in words)) == read


def test_a_lock_counts_only_if_it_is_on_that_very_file(tmp_path, monkeypatch):
    lock = tmp_path / "lock"
    lock.touch()
    table = f"1: POSIX  ADVISORY  WRITE {os.getpid()} fd:07:{lock.stat().st_ino} 0 EOF\n"
    monkeypatch.setattr(machine_software, "whole_text_of", lambda host, path: table)
    monkeypatch.setattr(machine_software, "LOCKED_FILES", (str(lock),))
    monkeypatch.setattr(machine_software, "PID_FILES", ())
    assert machine_software._lock_holders(host_at("/")) == {}
    with lock.open():
        assert list(machine_software._lock_holders(host_at("/"))) == [str(lock)]


def test_a_pid_file_from_before_its_process_is_no_lock(tmp_path, monkeypatch):
    file = tmp_path / "metadata_lock.pid"
    file.write_text(str(os.getpid()))
    monkeypatch.setattr(machine_software, "LOCKED_FILES", ())
    monkeypatch.setattr(machine_software, "PID_FILES", (str(file),))
    assert list(machine_software._lock_holders(host_at("/"))) == [str(file)]
    os.utime(file, (0, 0))
    assert machine_software._lock_holders(host_at("/")) == {}
