"""Faults of real hosts: the real program fails on each, the guard names it beforehand, and its fix clears it."""

import json
import re
from dataclasses import dataclass, field

import pytest
import yaml

from tests.hostlab import kubeadm
from tests.hostlab.lab import Lab

PROGRAMS = "/opt/lab/kubernetes/1.34.3"
# What the lab's kernel and disk can do, as in tests/hostlab/files/kubespray.yml.
FITTING = {
    "belay_kubespray_version": "2.30.0",
    "belay_checks": ["host.*"],
    "belay_probe": False,
    "kube_network_plugin": "cni",
    "kube_proxy_mode": "iptables",
    "dns_mode": "none",
    "enable_nodelocaldns": False,
    "eviction_hard": {"nodefs.available": "0%", "imagefs.available": "0%"},
}
INIT = f"""cat >/run/init.yaml <<END
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {{advertiseAddress: 10.77.0.11}}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: 1.34.3
END
PATH={PROGRAMS}:$PATH timeout 90 kubeadm init phase preflight --config /run/init.yaml \
  --ignore-preflight-errors=ImagePull"""
JOIN = f"""PATH={PROGRAMS}:$PATH timeout 60 kubeadm join phase preflight 127.0.0.1:1 \
  --token abcdef.0123456789abcdef --discovery-token-unsafe-skip-ca-verification"""
DROP_IN = "/usr/lib/systemd/system/kubelet.service.d"
UNIT = "/run/systemd/system/kubelet.service"


def kubelet(settings):
    config = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\ncgroupDriver: systemd\n"
    config += "authentication: {webhook: {enabled: false}}\nauthorization: {mode: AlwaysAllow}\n"
    return (
        f"echo '{config}{settings}' >/run/kubelet.yaml\n"
        f"timeout 60 {PROGRAMS}/kubelet --config /run/kubelet.yaml --root-dir /run/kubelet --cert-dir /run/kubelet/pki"
    )


ETCD = "tar -xzf /opt/lab/downloads/etcd.tgz -C /run; PATH=$(echo /run/etcd-*):$PATH"
OLD_ETCD = f"""{ETCD}; etcd --name old --data-dir /var/lib/etcd 2>/dev/null &
until etcdctl put kept 1; do sleep 0.5; done; kill $!; wait"""
POD = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}
POD["spec"] = {"containers": [{"name": "a", "image": "registry.k8s.io/pause:3.10"}]}
NO_EVICTION = "evictionHard: {nodefs.available: 0%}"
SERVICES = "/etc/systemd/system"


def cni(plugin, **more):
    return json.dumps({"cniVersion": "1.0.0", "name": plugin, "type": plugin, **more})


def service(name, command, socket):
    """Start a unit, and wait until `ss` shows its socket."""
    unit = f"[Service]\nExecStart={command}\n[Install]\nWantedBy=multi-user.target"
    return (
        f"echo '{unit}' >{SERVICES}/{name}.service\n"
        f"systemctl enable --now {name}; timeout 60 sh -c 'until ss -ln | grep -q {socket}; do sleep 0.2; done'"
    )


def only(check, **variables):
    """The lab's kernel lacks what some of these settings need, and one fault may show in several checks."""
    return {"belay_checks": [f"host.{check}"], **variables}


@dataclass
class Fault:
    check: str
    # A command that fails over the fault, and what it says.
    program: str
    says: str
    cause: str = "true"
    variables: dict = field(default_factory=dict)
    host: str = "worker1"
    # Which of the fix's blocks to paste. With None the fix is a sentence, and `undo` does what it says.
    block: int | None = 0
    undo: str = "true"
    severity: str = "error"


FAULTS = {
    "drop_in": Fault(
        "unit_override",
        f"printf '[Service]\\nType=exec\\nExecStart={PROGRAMS}/kubelet --version\\n' >{UNIT}; systemctl daemon-reload\n"
        f"systemctl start kubelet; status=$?; systemctl status kubelet\n"
        f"rm {UNIT}; systemctl daemon-reload; exit $status",
        "/usr/bin/kubelet (code=exited, status=203/EXEC)",
        f"mkdir -p {DROP_IN}\n"
        f"printf '[Service]\\nExecStart=\\nExecStart=/usr/bin/kubelet\\n' >{DROP_IN}/10-kubeadm.conf",
    ),
    "port": Fault(
        "port_in_use",
        INIT,
        "[ERROR Port-6443]",
        "systemd-run --unit squatter python3 -m http.server 6443; until ss -ltn | grep -q :6443; do sleep 0.2; done",
        host="cp1",
        block=None,
        undo="systemctl stop squatter",
    ),
    "old_ca": Fault(
        "old_cluster",
        JOIN,
        "[ERROR FileAvailable--etc-kubernetes-pki-ca.crt]",
        "mkdir -p /etc/kubernetes/ssl; ln -s ssl /etc/kubernetes/pki; echo old >/etc/kubernetes/ssl/ca.crt",
        undo="rm -r /etc/kubernetes",
    ),
    "lost_and_found": Fault(
        "old_cluster",
        INIT,
        "[ERROR DirAvailable--var-lib-etcd]",
        "mkdir -p /var/lib/etcd/lost+found",
        {"etcd_deployment_type": "kubeadm"},
        host="cp1",
    ),
    "old_etcd_data": Fault(
        "old_cluster",
        f"{ETCD}; etcd --name etcd1 --data-dir /var/lib/etcd 2>/dev/null &\n"
        "until etcdctl get '' --prefix >/run/keys; do sleep 0.5; done; kill $!; wait\n"
        "cat /run/keys; test ! -s /run/keys",
        "kept",
        OLD_ETCD,
        host="cp1",
        undo="rm -rf /var/lib/etcd /var/lib/etcd.old",
        severity="warning",
    ),
    "old_etcd_data_for_kubeadm": Fault(
        "old_cluster",
        INIT,
        "[ERROR DirAvailable--var-lib-etcd]",
        OLD_ETCD,
        {"etcd_deployment_type": "kubeadm"},
        host="cp1",
        undo="rm -rf /var/lib/etcd /var/lib/etcd.old",
    ),
    "old_cni_file": Fault(
        "old_network",
        f"echo '{cni('loopback')}' >/etc/cni/net.d/10-flannel.conf; cp /opt/lab/cni/loopback /opt/cni/bin/\n"
        f"mkdir -p /run/pods; echo '{json.dumps(POD)}' >/run/pods/a.json\n"
        + kubelet(f"staticPodPath: /run/pods\n{NO_EVICTION}")
        + " 2>&1 | grep -m1 'failed to setup network'; rm /etc/cni/net.d/10-flannel.conf; false",
        "weave-net",
        f"mkdir -p /etc/cni/net.d; echo '{cni('weave-net')}' >/etc/cni/net.d/00-weave.conf",
        only("old_network", kube_network_plugin="flannel"),
        undo="rm -f /etc/cni/net.d/00-weave.*",
    ),
    "other_runtime": Fault(
        "other_installation",
        JOIN,
        "found multiple CRI endpoints",
        # A second containerd stands in for CRI-O, under its unit's name and at its socket.
        f"echo '[Service]' >{UNIT}; mkdir -p /run/crio\n"
        + service(
            "crio",
            "/usr/bin/env containerd --address /run/crio/crio.sock --root /run/crio/root --state /run/crio/state",
            "crio.sock",
        ),
        {"belay_installer": "kubeadm"},
        undo=f"systemctl disable --now crio; rm -f {UNIT} {SERVICES}/crio.service",
        severity="warning",
    ),
    "other_kubelet": Fault(
        "other_installation",
        kubelet(NO_EVICTION),
        "address already in use",
        # A real kubelet stands in for that of k3s.
        kubelet(NO_EVICTION).rpartition("\n")[0]
        + "\n"
        + service("k3s", f"{PROGRAMS}/kubelet --config /run/kubelet.yaml --root-dir /run/k3s", ":10250"),
        only("other_installation"),
        undo=f"systemctl disable --now k3s; rm -f {SERVICES}/k3s.service",
    ),
    "range": Fault(
        "range_overlap",
        "ip netns add pod; export CNI_COMMAND=ADD CNI_CONTAINERID=a CNI_NETNS=/run/netns/pod CNI_IFNAME=eth0\n"
        f"echo '{cni('bridge', isGateway=True, ipam={'type': 'host-local', 'subnet': '10.77.0.8/29'})}' |\n"
        "  CNI_PATH=/opt/lab/cni /opt/lab/cni/bridge\n"
        "ping -c1 -W2 10.77.0.11; status=$?; ip link delete cni0; ip netns delete pod; exit $status",
        "100% packet loss",
        variables=only("range_overlap", kube_network_plugin="flannel", kube_pods_subnet="10.77.0.0/18"),
        host="cp1, worker1",
        block=None,
    ),
    "noexec": Fault(
        "mount",
        "cp /bin/true /opt/cni/bin/plugin; /opt/cni/bin/plugin",
        "Permission denied",
        "mount -t tmpfs -o noexec,size=1g tmpfs /opt/cni/bin",
        undo="umount /opt/cni/bin",
    ),
    "read_only": Fault(
        "mount",
        f"cp {PROGRAMS}/kubelet /srv/bin/",
        "Read-only file system",
        "mkdir -p /srv/bin; mount -t tmpfs -o ro,size=1g tmpfs /srv/bin",
        {"bin_dir": "/srv/bin"},
        undo="umount /srv/bin",
    ),
    "immutable": Fault(
        "mount",
        "echo >>/etc/resolv.conf",
        "Operation not permitted",
        "touch /etc/resolv.conf; chattr +i /etc/resolv.conf",
        {"dns_mode": "coredns", "upstream_dns_servers": ["10.77.0.1"]},
        undo="chattr -i /etc/resolv.conf",
    ),
    "space": Fault(
        "disk",
        f"cp {PROGRAMS}/kubeadm {PROGRAMS}/kubelet /tmp/releases/",
        "No space left on device",
        "mkdir -p /tmp/releases; mount -t tmpfs -o size=64m tmpfs /tmp/releases",
        block=None,
        undo="umount /tmp/releases",
    ),
    "inodes": Fault(
        "disk",
        "cp -r /usr/share/common-licenses /tmp/releases/",
        "No space left on device",
        "mkdir -p /tmp/releases; mount -t tmpfs -o size=1g,nr_inodes=4 tmpfs /tmp/releases",
        block=None,
        undo="umount /tmp/releases",
    ),
    "module": Fault(
        "kernel_module", "modprobe ip_vs", "not found", variables={"kube_proxy_mode": "ipvs"}, host="cp1, worker1"
    ),
    "cgroup_v1": Fault(
        "cgroups",
        kubelet("failCgroupV1: true"),
        "not run on a host using cgroup v1",
        variables={"belay_kubespray_version": "2.31.0", "kube_version": "1.34.3"},
        host="cp1, worker1",
    ),
    "swap": Fault(
        "swap",
        kubelet(""),
        "running with swap on is not supported",
        # Swap belongs to the whole machine, so the host only sees a list of it.
        "printf 'Filename Type Size Used Priority\\n/swap file 1 0 -2\\n' >/run/swaps\n"
        "mount --bind /run/swaps /proc/swaps",
        {"kubelet_fail_swap_on": False, "kubelet_config_extra_args": {"failSwapOn": True}},
        block=1,
        undo="umount /proc/swaps",
    ),
    "reservation": Fault(
        "resources",
        kubelet("systemReserved: {memory: 4Ti}"),
        "invalid Node Allocatable configuration",
        variables={"kubelet_config_extra_args": {"systemReserved": {"memory": "4Ti"}}},
        host="cp1, worker1",
        block=None,
    ),
    "address": Fault(
        "address",
        "tar -xzf /opt/lab/downloads/etcd.tgz -C /run; timeout 20 /run/etcd-*/etcd --data-dir /run/data "
        "--listen-client-urls http://10.77.0.99:2379 --advertise-client-urls http://10.77.0.99:2379",
        "cannot assign requested address",
        variables={"ip": "{{ '10.77.0.99' if inventory_hostname == 'cp1' else ansible_host }}"},
        host="cp1",
        block=None,
    ),
    "dpkg": Fault(
        "package_manager", "apt-get install -y bash", "dpkg was interrupted", "touch /var/lib/dpkg/updates/0001"
    ),
    "dpkg_lock": Fault(
        "package_manager",
        "apt-get install -y bash",
        "Could not get lock",
        "systemd-run --unit holder python3 -c \"import fcntl, time; file = open('/var/lib/dpkg/lock-frontend', 'w'); "
        "fcntl.lockf(file, fcntl.LOCK_EX); open('/run/held', 'w'); time.sleep(3600)\"\n"
        "until [ -e /run/held ]; do sleep 0.2; done",
        block=None,
        undo="systemctl stop holder",
        severity="warning",
    ),
    "mtu": Fault(
        "mtu",
        "ping -c1 -W2 -M do -s 3000 10.77.0.11",
        "100% packet loss",
        "ip link set eth0 mtu 9000",
        undo="ip link set eth0 mtu 1500",
        severity="warning",
    ),
    "forwarding": Fault(
        "prerequisite",
        INIT,
        "[ERROR FileContent--proc-sys-net-ipv4-ip_forward]",
        f"sysctl -w net.ipv4.ip_forward=0; echo '[Service]' >{UNIT}",
        {"belay_installer": "kubeadm"},
        host="cp1",
        undo=f"rm -f {UNIT}",
        severity="warning",
    ),
    "no_cri": Fault(
        "prerequisite",
        INIT,
        "unknown service runtime.v1.RuntimeService",
        "sed -i '1i disabled_plugins = [\"io.containerd.grpc.v1.cri\"]' /etc/containerd/config.toml\n"
        f"systemctl restart containerd; echo '[Service]' >{UNIT}",
        {"belay_installer": "kubeadm"},
        host="cp1",
        undo=f"rm -f {UNIT}",
        severity="warning",
    ),
}


@pytest.fixture(scope="module")
def lab():
    with Lab("host-faults").temporary() as lab:
        lab.install_collection()
        kubeadm.add_hosts(lab, control_planes=1, workers=1)
        for host in lab.hosts:  # The lab links the plugins to its read-only software, and gives them a network.
            lab.run(host, "rm /opt/cni/bin /etc/cni/net.d/*; mkdir /opt/cni/bin; sysctl -w net.ipv4.ip_forward=1")
            lab.run(host, "echo nameserver 10.77.0.1 >/etc/resolv.conf")
        yield lab


def findings(lab, folder, variables):
    lab.playbook("belay.k8s.preflight", variables={**FITTING, **variables, "belay_report_dir": folder}, check=False)
    report = json.loads((folder / "report.json").read_text())
    assert [check for check in report["checks"] if check["status"] == "unknown"] == []
    return [finding for finding in report["findings"] if finding["severity"] != "info"]


@pytest.mark.parametrize("installer", ["kubespray", "kubeadm"])
def test_fresh_hosts_are_fit(lab, tmp_path, installer):
    assert findings(lab, tmp_path, {"belay_installer": installer}) == []


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_beforehand_and_its_fix_clears_it(lab, tmp_path, fault):
    host = fault.host.split(", ")[-1]
    try:
        lab.run(host, fault.cause)
        (finding,) = findings(lab, tmp_path, fault.variables)
        assert (finding["id"], finding["severity"]) == (f"host.{fault.check}", fault.severity)
        assert finding["subject"] == fault.host
        failure = lab.run(host, f"exec 2>&1\n{fault.program}", check=False)
        assert failure.returncode and fault.says.lower() in failure.stdout.lower(), failure.stdout[-2000:]

        if fault.block is None:
            lab.run(host, fault.undo)
            mended = {}
        else:
            block = re.findall(r"(?:^ .*\n?)+", finding["fix"], re.MULTILINE)[fault.block]
            is_yaml = re.match(r" +\w+:", block)
            lab.run(host, "true" if is_yaml else f"set -e\n{block}")
            mended = {**fault.variables, **(yaml.safe_load(block) if is_yaml else {})}
        assert findings(lab, tmp_path, mended) == []
    finally:
        lab.run(host, fault.undo, check=False)


def test_a_cloned_machine_id_is_named_and_its_fix_clears_it(lab, tmp_path):
    """It does its harm through DHCP and udev, which the lab's hosts lack."""
    lab.run("worker1", "cat >/etc/machine-id", input=lab.run("cp1", "cat /etc/machine-id").stdout)
    (finding,) = findings(lab, tmp_path, {})
    assert (finding["id"], finding["subject"]) == ("host.identity", "cp1, worker1")
    lab.run("worker1", "set -e\n" + finding["fix"].partition("\n")[2])
    assert findings(lab, tmp_path, {}) == []
