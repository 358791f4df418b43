---
# What Kubernetes, kubeadm and the network plugins need of a host, and what distributions have.
# A mapping from versions gives the first version of Kubernetes for which a value holds.
covers: {Kubernetes: ["1.17", "1.36"]}

# What kubeadm's preflight fails over, as the real programs from 1.25 to 1.34 did, and as their validators say:
# https://github.com/kubernetes/system-validators/blob/v1.12.1/validators/types_unix.go
kubeadm_cpus: 2
kubeadm_memory_mib: 1700
# From 1.34 an old kernel is only a warning.
kubeadm_kernel: {"1.0": "3.10", "1.32": "4.19", "1.34": "0.0"}
kubeadm_verifies_upgrades: {"1.0": false, "1.33": true}
kubeadm_demands_bridge_filter: {"1.0": true, "1.30": false}
kubeadm_programs:
  "1.0": [conntrack, crictl, ip, iptables, mount, nsenter]
  "1.31": [conntrack, ip, iptables, mount, nsenter]
  "1.32": [ip, iptables, mount, nsenter]
  "1.33": [cp, losetup, mount]
# Each entry is satisfied by any of its names.
kubeadm_kernel_options:
  [NAMESPACES, NET_NS, PID_NS, IPC_NS, UTS_NS, CGROUPS, CGROUP_PIDS, CGROUP_SCHED, CPUSETS, MEMCG, INET, EXT4_FS, PROC_FS,
   FAIR_GROUP_SCHED, NETFILTER_XT_MATCH_COMMENT, NETFILTER_XT_TARGET_REDIRECT IP_NF_TARGET_REDIRECT]
# cgroup v2 has no controller for devices, so the runtime attaches a program instead.
cgroup_v2_kernel_option: CGROUP_BPF

# The kubelet's defaults.
fails_on_cgroup_v1: {"1.0": false, "1.35": true}
fail_cgroup_v1_since: "1.31"
eviction_hard:
  {memory.available: 100Mi, nodefs.available: 10%, nodefs.inodesFree: 5%, imagefs.available: 15%, imagefs.inodesFree: 5%}
# By the version of cgroups.
cgroup_controllers:
  1: [cpu, cpuacct, cpuset, devices, freezer, memory, pids]
  2: [cpu, cpuset, memory, pids]

# The modules that are looked for, each with the option of the kernel that provides it.
modules:
  br_netfilter: BRIDGE_NETFILTER
  configs: IKCONFIG
  dummy: DUMMY
  geneve: GENEVE
  ip_set: IP_SET
  ip_vs: IP_VS
  ip_vs_*: ""
  ipip: NET_IPIP
  nf_conntrack: NF_CONNTRACK
  nf_tables: NF_TABLES
  openvswitch: OPENVSWITCH
  overlay: OVERLAY_FS
  vhost*: ""
  vxlan: VXLAN
  wireguard: WIREGUARD
  xt_comment: NETFILTER_XT_MATCH_COMMENT
  xt_conntrack: NETFILTER_XT_MATCH_CONNTRACK
# By kube-proxy's mode: the modules that the kernel loads for it.
proxy_modules:
  iptables: [nf_conntrack, xt_comment, xt_conntrack]
  ipvs: [nf_conntrack, xt_comment, xt_conntrack, ip_set, dummy]
  nftables: [nf_conntrack, nf_tables]
nftables_kernel: "5.13"
# By Cilium's version. Red Hat's 4.18 has what it needs.
cilium_kernel: {"1.0": "4.9.17", "1.13": "4.19.57", "1.16": "5.4", "1.18": "5.10"}
# The bytes that each kind of tunnel adds to a packet, over IPv4.
tunnel_overhead: {ipip: 20, vxlan: 50, geneve: 50, wireguard: 60}

# By network plugin: how the name of its file in /etc/cni/net.d begins, its modules, and its interfaces.
network_plugins:
  calico: {file: 10-calico, modules: [ip_set], interfaces: [tunl0, vxlan.calico, vxlan-v6.calico, wireguard.cali, wg-v6.cali]}
  canal: {file: 10-canal, interfaces: [flannel.1]}
  cilium: {file: 05-cilium, interfaces: [cilium_*]}
  flannel: {file: 10-flannel, modules: [br_netfilter], interfaces: [cni0, flannel*]}
  kube-ovn: {file: 01-kube-ovn, modules: [openvswitch, geneve], interfaces: [ovn0]}
  kube-router: {file: 10-kuberouter, modules: [br_netfilter, ip_set], interfaces: [kube-bridge, tun-*]}
  macvlan: {file: 10-macvlan, interfaces: [mac0]}
  weave: {file: 10-weave, interfaces: [weave]}
# These files only wrap another plugin's, or set up a pod's loopback interface.
harmless_cni_files: ["*multus*", "*loopback*", "*istio*", "*linkerd*"]
pod_interfaces: ["cali????*", veth*, lxc*, nodelocaldns]

# By unit: the Kubernetes that it runs, with a kubelet of its own.
other_distributions:
  k0scontroller.service: k0s
  k0sworker.service: k0s
  k3s-agent.service: k3s
  k3s.service: k3s
  microshift.service: MicroShift
  rke2-agent.service: RKE2
  rke2-server.service: RKE2
  snap.microk8s.daemon-kubelite.service: MicroK8s
# By the name that Kubespray gives a runtime: its unit, and its folder of images.
runtimes:
  containerd: {unit: containerd.service, images: /var/lib/containerd}
  crio: {unit: crio.service, images: /var/lib/containers}
  docker: {unit: docker.service, images: /var/lib/docker}
# From this version containerd tells the kubelet which cgroup driver to use.
containerd_tells_driver: "2.0"
# While one of these runs, it writes /etc/resolv.conf.
resolver_managers: [systemd-resolved.service, NetworkManager.service]
# These turn swap on by themselves, even if swap.target is masked.
swap_services: [dphys-swapfile.service, zram-config.service, zramswap.service]
# File systems that cannot hold the upper layer of an overlay.
unfit_for_images: [overlay, nfs, nfs4, cifs, ecryptfs, aufs]

# By the ID and the major version in os-release: the package manager, and the only Python that has its bindings.
# It stands in where the bindings are not found on the host.
package_pythons:
  almalinux: &enterprise_linux {"7": [yum, "2.7"], "8": [dnf, "3.6"], "9": [dnf, "3.9"]}
  amzn: {"2": [yum, "2.7"], "2023": [dnf, "3.9"]}
  centos: *enterprise_linux
  debian: {"10": [apt, "3.7"], "11": [apt, "3.9"]}
  ol: *enterprise_linux
  rhel: *enterprise_linux
  rocky: *enterprise_linux
  ubuntu: {"18": [apt, "3.6"], "20": [apt, "3.8"]}
