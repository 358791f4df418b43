"""Memory, CPUs, space, inodes and mounts."""

import fcntl
import struct

import pytest

from plugins.module_utils._portable import machine_storage
from tests.fake.cluster import KUBEADM
from tests.fake.machines import GIB, disk
from tests.fake.result import pasted
from tests.lab.serving import host_at

MIB = 2**20


@pytest.mark.parametrize("small", [{"cpus": 1}, {"memory": 1600 * MIB}])
def test_a_control_plane_host_that_kubeadm_finds_too_small(hosts, small):
    hosts.system["w1"].update(small)
    assert hosts.judge().is_clean()
    hosts.system["cp1"].update(small)
    assert hosts.judge(release="2.26.0").is_clean()
    assert hosts.judge(**pasted(hosts.judge().only("resources", "error").fix)).is_clean()


def test_a_node_that_kubespray_finds_too_small(hosts):
    hosts.system["w1"]["memory"] = 960 * MIB
    assert hosts.judge(**pasted(hosts.judge().only("resources", "error").fix)).is_clean()


@pytest.mark.parametrize(
    ("reserved", "severity"),
    [({"memory": "8Gi"}, "error"), ({"memory": "7.8Gi"}, "warning"), ({"cpu": "4100m"}, "error"), ({"cpu": 4}, None)],
)
def test_reservations_against_what_the_host_has(hosts, reserved, severity):
    result = hosts.judge(kubelet_config_extra_args={"systemReserved": reserved})
    assert result.found == ({("resources", severity)} if severity else set())


@pytest.mark.parametrize(
    ("free", "severity", "words"),
    [(0.3, "error", "too full for the run"), (14, "error", "evicts"), (15.2, "warning", "will fill"), (17, None, "")],
)
def test_space_against_the_run_and_the_kubelets_thresholds(hosts, free, severity, words):
    hosts.room["w1"]["/"] = disk(free=int(free * GIB))
    result = hosts.judge()
    assert words in result.only("disk", severity).message if severity else result.is_clean()


def test_the_operators_thresholds_replace_all_of_the_kubelets(hosts):
    hosts.room["w1"]["/"] = disk(free=5 * GIB, free_inodes=10_000)
    assert len(hosts.judge().of("disk")) == 2
    assert hosts.judge(eviction_hard={"nodefs.available": "2Gi"}).is_clean()
    assert hosts.judge(eviction_hard={"nodefs.available": "6Gi"}).only("disk", "error")


def test_a_small_tmp_counts_only_while_the_downloads_go_there(hosts):
    hosts.mount("w1", "/tmp", "tmpfs", size=100 * MIB, free=100 * MIB)
    assert "local_release_dir" in hosts.judge().only("disk", "error").fix
    assert hosts.judge(local_release_dir="/var/releases").is_clean()


def test_a_full_disk_of_etcds_counts_only_on_its_members(hosts):
    for host in hosts.hosts:
        hosts.mount(host, "/var/lib/etcd", free=10 * MIB)
    assert hosts.judge().only("disk", "error").subject == "cp1"
    hosts.join()
    assert hosts.judge(verify=True).only("disk", "error").subject == "cp1"


def test_a_file_system_without_a_number_of_inodes(hosts):
    hosts.room["w1"]["/"] = disk(inodes=0, free_inodes=0)
    assert hosts.judge().is_clean()


@pytest.mark.parametrize(
    ("host", "point", "kind", "options", "severity"),
    [
        ("w1", "/usr", "ext4", "ro", "error"),
        ("w1", "/opt", "ext4", "rw,noexec", "error"),
        ("w1", "/var", "ext4", "rw,nosuid,noexec", "warning"),
        ("w1", "/var/lib/containerd", "nfs4", "rw", "error"),
        ("cp1", "/var/lib/etcd", "tmpfs", "rw", "warning"),
        ("w1", "/var/lib/etcd", "tmpfs", "rw", None),
        ("w1", "/tmp", "tmpfs", "rw,noexec", None),
        ("w1", "/optional", "ext4", "ro,noexec", None),
        ("w1", "/", "ext4", "rw,errors=remount-ro", None),
    ],
)
def test_mounts(hosts, host, point, kind, options, severity):
    hosts.mount(host, point, kind, options)
    assert hosts.judge().found == ({("mount", severity)} if severity else set())


@pytest.mark.parametrize(("point", "found"), [("/var/lib/containerd", {("mount", "error")}), ("/opt", set())])
def test_an_xfs_without_file_types_cannot_hold_images(hosts, monkeypatch, point, found):
    monkeypatch.setattr(machine_storage, "KEPT_OPTIONS", ("ftype=0",))  # An image's file systems cannot be asked.
    hosts.mount("w1", point, "xfs", "rw,ftype=0")
    assert hosts.judge().found == found


# The second is what a real XFS of version 5 answered.
@pytest.mark.parametrize(("flags", "options"), [(0x4CCA, ["ftype=0"]), (0x77CCCA, [])])
def test_xfs_is_asked_whether_it_has_file_types(monkeypatch, flags, options):
    monkeypatch.setattr(fcntl, "ioctl", lambda *_: bytes(92) + struct.pack("I", flags) + bytes(16))
    assert machine_storage._file_system(host_at("/"), "/", {"/": ["xfs", "rw"]})["options"] == options


def test_a_read_only_usr_is_no_fault_where_the_run_does_not_write_there(hosts):
    hosts.mount("w1", "/usr", options="ro")
    assert hosts.judge(bin_dir="/opt/bin").is_clean()
    assert hosts.judge(release=KUBEADM).is_clean()
    hosts.distribution("w1", "flatcar", "4081.2.1")
    assert hosts.judge().is_clean()


def test_reservations_in_kubesprays_own_variables(hosts):
    assert hosts.judge(system_memory_reserved="16Gi").only("resources", "error")
    assert hosts.judge(release="2.26.0", system_memory_reserved="16Gi").is_clean()
    assert hosts.judge(release="2.26.0", system_memory_reserved="16Gi", system_reserved=True).only("resources", "error")


def test_the_usual_folder_of_a_kubelet_that_has_another_does_not_count(hosts):
    hosts.mount("w1", "/var/lib/kubelet", free=GIB)
    assert hosts.judge().only("disk", "error")
    assert hosts.judge(kubelet_custom_flags=["--root-dir=/data/kubelet"]).is_clean()


def test_thresholds_and_reservations_in_the_kubelets_flags(hosts):
    hosts.join()
    hosts.room["w1"]["/"] = disk(free=8 * GIB)
    assert hosts.judge("upgrade", KUBEADM).only("disk", "error")
    thresholds = "--eviction-hard=nodefs.available<5%,imagefs.available<2Gi"
    hosts.kubelet("w1", extra=thresholds)
    assert hosts.judge("upgrade", KUBEADM).is_clean()
    hosts.kubelet("w1", extra=f"{thresholds} --system-reserved=cpu=1,memory=9Gi")
    assert hosts.judge("upgrade", KUBEADM).only("resources", "error")
    hosts.kubelet("w1", extra=f"{thresholds} --system-reserved=cpu=9 --reserved-cpus=0")
    assert hosts.judge("upgrade", KUBEADM).is_clean()


def test_thresholds_that_are_merged_with_the_usual_ones(hosts):
    hosts.room["w1"]["/"] = disk(free=8 * GIB)
    config = "evictionHard: {memory.available: 1Gi}\n"
    hosts.join(config=config)
    assert hosts.judge("upgrade", KUBEADM).is_clean()
    hosts.kubelet("w1", config=f"{config}mergeDefaultEvictionSettings: true\n")
    assert hosts.judge("upgrade", KUBEADM).only("disk", "error")


@pytest.mark.parametrize("has_joined", [True, False])
def test_the_disk_to_which_containerds_images_were_moved(hosts, has_joined):
    judged = ("upgrade", KUBEADM) if has_joined else ("cluster", KUBEADM)
    if has_joined:
        hosts.join()
    hosts.prepare("w1")
    hosts.write("w1", "/etc/containerd/config.toml", 'root = "/data/images"\nSystemdCgroup = true\n')
    hosts.mount("w1", "/var/lib/containerd", free=GIB)
    hosts.mount("w1", "/data")
    assert hosts.judge(*judged).is_clean()
    hosts.room["w1"]["/data"]["free"] = GIB
    assert "/data has" in hosts.judge(*judged).only("disk", "error").evidence[0]


def test_images_lie_with_the_runtime_that_the_node_uses(hosts):
    hosts.join()
    for unit in ("containerd.service", "docker.service"):
        hosts.unit("w1", unit)
    hosts.mount("w1", "/var/lib/docker", free=GIB)
    node = hosts.put("/api/v1/nodes", "w1", status={"nodeInfo": {"containerRuntimeVersion": "containerd://2.1.0"}})
    assert hosts.judge("upgrade", KUBEADM).is_clean()
    node["status"]["nodeInfo"]["containerRuntimeVersion"] = "docker://27.0.1"
    assert hosts.judge("upgrade", KUBEADM).only("disk", "error")
