"""The same fault, in each way in which an image may show it."""

import pytest

from tests.fake.cluster import FakeCluster

DROP_IN = "/etc/systemd/system/kubelet.service.d/10-old.conf"


@pytest.fixture
def images(tmp_path):
    cluster = FakeCluster(tmp_path, release="2.31.0")
    cluster.checks = "host.*"
    return cluster


@pytest.mark.parametrize(
    ("path", "text", "check", "variables"),
    [
        ("/sys/fs/cgroup/cpu,cpuacct/tasks", "", "cgroups", {}),
        ("/proc/mounts", "cgroup /sys/fs/cgroup/memory cgroup rw,memory 0 0\n", "cgroups", {}),
        ("/proc/cmdline", "ro systemd.unified_cgroup_hierarchy=0\n", "cgroups", {}),
        ("/proc/version", "Linux version 5.10.0-33-amd64 (gcc)\n", "kernel", {"kube_proxy_mode": "nftables"}),
        ("/lib/modules/5.10.0-33/modules.order", "", "kernel", {"kube_proxy_mode": "nftables"}),
        ("/etc/fstab", "/dev/a / ext4 defaults 0 1\n/dev/b\t/opt  ext4 nodev,noexec 0 2\n", "mount", {}),
        ("/etc/fstab", "/dev/b /opt/ ext4 noexec 0 2\r\n", "mount", {}),
        (DROP_IN, "[Service]\n#ExecStart=/bin/a \\\nExecStart=/bin/kubelet\n", "unit_override", {}),
        ("/etc/os-release", " ID='rhel'\r\n\tVERSION_ID=8.10 \r\n", "python", {"belay_checks": ["host.python"]}),
        ("/etc/modprobe.d/cis.conf", "install ip-vs /usr/bin/false # hardening\r\n", "kernel_module", {}),
        ("/etc/os-release", 'ID=rhel  # edited\nVERSION_ID="8.10" # 9\n', "python", {"belay_checks": ["host.python"]}),
        ("/usr/lib/os-release", "ID=rhel\nVERSION_ID=8.10\n", "python", {"belay_checks": ["host.python"]}),
    ],
)
def test_one_file_is_enough(images, path, text, check, variables):
    assert images.judge(**variables).is_clean()
    images.write("w1", path, text)
    assert images.judge(**variables).only(check, "error").subject == "w1"


@pytest.mark.parametrize(("target", "fires"), [("stub-resolv.conf", True), ("resolv.conf", False)])
def test_a_link_to_what_systemd_resolved_will_write(images, target, fires):
    images.write("w1", "/etc/os-release", "ID=debian\nVERSION_ID=12\n")
    images.path("w1", "/etc/resolv.conf").symlink_to(f"../run/systemd/resolve/{target}")
    assert images.judge().found == ({("resolver", "error")} if fires else set())
