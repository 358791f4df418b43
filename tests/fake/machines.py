"""The fake cluster with hosts that count as running machines: sound ones, until a test changes them."""

import time
from pathlib import Path

from plugins.module_utils._portable.reads import READS

from .cluster import FakeCluster

GIB = 2**30
DEBIAN = 'ID=debian\nVERSION_ID="12"\nPRETTY_NAME="Debian GNU/Linux 12 (bookworm)"\n'
MODULES = """br_netfilter dummy ip_set ip_vs ip_vs_lc ip_vs_rr ip_vs_sh ip_vs_wlc ip_vs_wrr nf_conntrack nf_tables
    overlay vxlan xt_comment xt_conntrack""".split()
OPTIONS = """NAMESPACES NET_NS PID_NS IPC_NS UTS_NS CGROUPS CGROUP_PIDS CGROUP_SCHED CPUSETS MEMCG INET EXT4_FS PROC_FS
    CGROUP_BPF FAIR_GROUP_SCHED NETFILTER_XT_MATCH_COMMENT NETFILTER_XT_TARGET_REDIRECT""".split()


def disk(free=80 * GIB, size=100 * GIB, free_inodes=900_000, inodes=1_000_000, device=1):
    return {"device": device, "size": size, "free": free, "inodes": inodes, "free_inodes": free_inodes}


class Machines(FakeCluster):
    """Their files go through the real readers. What only a running kernel tells is laid over that."""

    checks = "host.*"

    def __init__(self, folder, hosts=None, release="2.30.0"):
        super().__init__(folder, hosts, release)
        # By host: the keys of each operation's reply that the kernel would give, and the room by mount point.
        self.system, self.network, self.software, self.room, self.identity = {}, {}, {}, {}, {}
        for host in self.hosts:
            self.boot(host)
        for name, told in (("system", self.system), ("network", self.network), ("software", self.software)):
            self.operations[f"machine_{name}"] = self._overlaid(f"machine_{name}", told)
        self.operations.update(
            machine_storage=self._storage, host_identity=self._overlaid("host_identity", self.identity)
        )

    def boot(self, host):
        address = self.hosts[host].get("ip", "192.0.2.99")
        self.write(host, "/etc/os-release", DEBIAN)
        self.write(host, "/etc/hostname", host)
        self.write(host, "/etc/machine-id", f"id of {host}")
        self.write(host, "/proc/sys/kernel/random/boot_id", f"boot of {host}")
        self.write(host, "/etc/resolv.conf", "nameserver 192.0.2.53\n")
        self.write(host, "/proc/mounts", "/dev/vda1 / ext4 rw,relatime 0 0\n")
        self.write(host, "/proc/sys/net/ipv4/ip_forward", "1\n")
        self.write(host, "/proc/sys/net/ipv6/conf/all/disable_ipv6", "0\n")
        self.write(host, "/sys/fs/cgroup/cgroup.controllers", "cpuset cpu io memory hugetlb pids\n")
        self.kernel(host, "6.1.0-28-amd64")
        self.system[host] = {
            "is_image": False,
            "architecture": "x86_64",
            "python": "3.11",
            "cpus": 4,
            "memory": 8 * GIB,
        }
        interface = {"name": "eth0", "addresses": [address], "mtu": 1500, "mac": f"mac of {host}"}
        self.network[host] = {"interfaces": [interface]}
        self.software[host], self.room[host] = {}, {"/": disk()}
        self.identity[host] = {"default_address": address}

    def kernel(self, host, release, modules=MODULES, options=OPTIONS):
        self.write(host, "/proc/sys/kernel/osrelease", f"{release}\n")
        lines = (f"kernel/net/{name}.ko.xz: kernel/lib/libcrc32c.ko.xz\n" for name in modules)
        self.write(host, f"/lib/modules/{release}/modules.dep", "".join(lines))
        self.write(host, f"/boot/config-{release}", "".join(f"CONFIG_{name}=y\n" for name in options))

    def distribution(self, host, name, version):
        self.write(host, "/etc/os-release", f'ID="{name}"\nVERSION_ID="{version}"\n')

    def mount(self, host, point, kind="ext4", options="rw", **room):
        with self.path(host, "/proc/mounts").open("a") as mounts:
            mounts.write(f"/dev/vdb {point} {kind} {options} 0 0\n")
        self.room[host][point] = disk(device=len(self.room[host]) + 1, **room)

    def cgroup_v1(self, host):
        self.path(host, "/sys/fs/cgroup/cgroup.controllers").unlink()
        self.path(host, "/sys/fs/cgroup/memory").mkdir()

    def unit(self, host, name, running=False):
        self.write(host, f"/lib/systemd/system/{name}", "[Service]\n")
        if running:
            self.write(host, f"/run/systemd/units/invocation:{name}", "")

    def prepare(self, host):
        """Install what kubeadm needs."""
        self.unit(host, "kubelet.service")
        self.unit(host, "containerd.service")

    def join(self, version="1.33.4", config=""):
        """Make them a cluster, laid out as kubeadm does."""
        self.api_server(version=version)
        self.config_map("kubeadm-config", "ClusterConfiguration", {"networking": {"serviceSubnet": "10.96.0.0/12"}})
        for host in self.nodes:
            self.kubelet(host, config=config)

    def _overlaid(self, operation, told):
        def overlaid(host, **arguments):
            reply = {**READS[operation](host, **arguments), **told[Path(host.root).name]}
            if "ahead" in reply:
                reply["clock"] = time.time() + reply.pop("ahead")
            return reply

        return overlaid

    def _storage(self, host, **arguments):
        reply = READS["machine_storage"](host, **arguments)
        for system in reply["folders"].values():
            system["room"] = self.room[Path(host.root).name][system["mount_point"]]
        return reply
