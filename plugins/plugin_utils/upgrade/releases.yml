---
# What the upgrade checks know of Kubespray's releases. Each maps the tag where a value first holds to that value;
# "undefined" means that the variable does not exist yet. A test compares all of it with the tags.
covers: {Kubespray: [2.18.0, 2.31.0]}
# A patch release that is not among these is not covered, in this file or any other.
tags: >-
  2.18.0 2.18.1 2.18.2 2.19.0 2.19.1 2.20.0 2.21.0 2.22.0 2.22.1 2.22.2 2.23.0 2.23.1 2.23.2 2.23.3 2.24.0 2.24.1 2.24.2
  2.24.3 2.25.0 2.25.1 2.26.0 2.26.1 2.27.0 2.27.1 2.28.0 2.28.1 2.29.0 2.29.1 2.30.0 2.31.0

# These defaults guard etcd's data, so they are held against a release that is not covered too.
guard_data: [etcd_data_dir, etcd_deployment_type]

defaults:
  allow_ungraceful_removal: {2.18.0: false}
  calico_datastore: {2.18.0: kdd}
  calico_ipip_mode: {2.18.0: Always, 2.19.0: Never}
  calico_network_backend: {2.18.0: bird, 2.19.0: vxlan}
  # Up to 2.19 it follows kube_network_node_prefix.
  calico_pool_blocksize: {2.18.0: undefined, 2.20.0: 26}
  calico_pool_name: {2.18.0: default-pool}
  calico_vxlan_mode: {2.18.0: Never, 2.19.0: Always}
  cert_management: {2.18.0: script}
  cilium_identity_allocation_mode: {2.18.0: undefined, 2.19.0: kvstore, 2.28.0: crd}
  cilium_ipam_mode: {2.18.0: kubernetes, 2.22.0: cluster-pool}
  cluster_name: {2.18.0: cluster.local}
  container_manager: {2.18.0: containerd}
  containerd_storage_dir: {2.18.0: /var/lib/containerd}
  drain_fallback_enabled: {2.18.0: false}
  drain_nodes: {2.18.0: true}
  drain_pod_selector: {2.18.0: ""}
  etcd_data_dir: {2.18.0: /var/lib/etcd}
  etcd_deployment_type: {2.18.0: host}
  flannel_backend_type: {2.18.0: vxlan}
  kube_network_node_prefix: {2.18.0: 24}
  kube_network_plugin: {2.18.0: calico}
  kube_pods_subnet: {2.18.0: 10.233.64.0/18}
  kube_pods_subnet_ipv6: {2.18.0: "fd85:ee78:d8a6:8607::1:0000/112"}
  kube_service_addresses: {2.18.0: 10.233.0.0/18}
  kube_service_addresses_ipv6: {2.18.0: "fd85:ee78:d8a6:8607::1000/116"}
  local_release_dir: {2.18.0: /tmp/releases}
  upgrade_node_always_cordon: {2.18.0: false}
  upgrade_node_fail_if_drain_fails: {2.18.0: true}
  containerd_version:
    2.18.0: 1.5.8
    2.19.0: 1.6.4
    2.20.0: 1.6.8
    2.21.0: 1.6.15
    2.22.0: 1.7.1
    2.22.2: 1.7.13
    2.23.0: 1.7.5
    2.23.3: 1.7.13
    2.24.0: 1.7.11
    2.24.1: 1.7.13
    2.24.3: 1.7.22
    2.25.0: 1.7.16
    2.25.1: 1.7.22
    2.26.0: 1.7.21
    2.26.1: 1.7.23
    2.27.0: 1.7.24
    2.27.1: 1.7.27
    2.28.0: 2.0.5
    2.28.1: 2.0.6
    2.29.0: 2.1.4
    2.29.1: 2.1.5
    2.30.0: 2.2.1
    2.31.0: 2.2.3
  runc_version:
    2.18.0: 1.0.3
    2.19.0: 1.1.1
    2.20.0: 1.1.4
    2.22.0: 1.1.7
    2.22.2: 1.1.12
    2.23.0: 1.1.9
    2.23.3: 1.1.12
    2.24.0: 1.1.10
    2.24.1: 1.1.12
    2.24.3: 1.1.14
    2.25.0: 1.1.12
    2.25.1: 1.1.14
    2.26.0: 1.1.13
    2.26.1: 1.1.14
    2.27.0: 1.2.3
    2.27.1: 1.2.6
    2.29.0: 1.3.2
    2.29.1: 1.3.4
    2.31.0: 1.4.2
  calico_version:
    2.18.0: 3.20.3
    2.19.0: 3.22.3
    2.20.0: 3.23.3
    2.21.0: 3.24.5
    2.22.0: 3.25.1
    2.23.0: 3.25.2
    2.24.0: 3.26.4
    2.25.0: 3.27.3
    2.25.1: 3.27.4
    2.26.0: 3.28.1
    2.27.0: 3.29.1
    2.27.1: 3.29.4
    2.28.0: 3.29.3
    2.28.1: 3.29.5
    2.29.0: 3.30.3
    2.29.1: 3.30.5
    2.30.0: 3.30.6
    2.31.0: 3.31.5
  cilium_version:
    2.18.0: 1.9.11
    2.19.0: 1.11.3
    2.20.0: 1.12.1
    2.22.0: 1.13.0
    2.23.0: 1.13.4
    2.25.0: 1.15.4
    2.27.0: 1.15.9
    2.28.0: 1.17.3
    2.28.1: 1.17.7
    2.29.0: 1.18.2
    2.29.1: 1.18.4
    2.30.0: 1.18.6
    2.31.0: 1.19.3

versions:
  # Those of Kubernetes that it has checksums for, from its lowest supported one on.
  kubernetes:
    2.18.0: [1.20.0-14, 1.21.0-8, 1.22.0-5, 1.23.0-1]
    2.18.1: [1.20.0-15, 1.21.0-11, 1.22.0-8, 1.23.0-2, 1.23.4-5]
    2.19.0: [1.21.0-13, 1.22.0-10, 1.23.0-7, 1.24.0-1]
    2.20.0: [1.22.0-15, 1.23.0-12, 1.24.0-6]
    2.21.0: [1.23.0-16, 1.24.0-10, 1.25.0-6]
    2.22.0: [1.24.0-14, 1.25.0-10, 1.26.0-5]
    2.22.2: [1.24.0-17, 1.25.0-16, 1.26.0-13]
    2.23.0: [1.25.0-13, 1.26.0-8, 1.27.0-5]
    2.23.1: [1.25.0-15, 1.26.0-10, 1.27.0-7]
    2.23.2: [1.25.0-16, 1.26.0-12, 1.27.0-9]
    2.23.3: [1.25.0-16, 1.26.0-13, 1.27.0-10]
    2.24.0: [1.26.0-13, 1.27.0-10, 1.28.0-6, 1.29.0-1]
    2.24.2: [1.26.0-15, 1.27.0-14, 1.28.0-10, 1.29.0-1]
    2.24.3: [1.26.0-15, 1.27.0-16, 1.28.0-14, 1.29.0-9]
    2.25.0: [1.27.0-14, 1.28.0-10, 1.29.0-5]
    2.25.1: [1.27.0-16, 1.28.0-15, 1.29.0-10]
    2.26.0: [1.28.0-12, 1.29.0-7, 1.30.0-4]
    2.26.1: [1.28.0-15, 1.29.0-10, 1.30.0-6]
    2.27.0: [1.29.0-12, 1.30.0-8, 1.31.0-4]
    2.27.1: [1.29.0-15, 1.30.0-13, 1.31.0-9]
    2.28.0: [1.30.0-13, 1.31.0-9, 1.32.0-5]
    2.28.1: [1.30.0-14, 1.31.0-12, 1.32.0-8]
    2.29.0: [1.31.0-13, 1.32.0-9, 1.33.0-5]
    2.29.1: [1.31.0-14, 1.32.0-10, 1.33.0-7]
    2.30.0: [1.32.0-11, 1.33.0-7, 1.34.0-3]
    2.31.0: [1.33.0-11, 1.34.0-7, 1.35.0-4]
  # By the minor of Kubernetes; "any" is for those that are not named.
  etcd:
    2.18.0: {any: 3.5.0}
    2.19.0: {any: 3.5.3}
    2.20.0: {any: 3.5.3, "1.24": 3.5.4}
    2.21.0: {any: 3.5.6}
    2.22.0: {any: 3.5.6}
    2.23.0: {any: 3.5.6, "1.27": 3.5.7}
    2.23.1: {any: 3.5.9}
    2.23.2: {any: 3.5.10, "1.25": 3.5.9}
    2.24.0: {any: 3.5.10}
    2.24.3: {any: 3.5.16}
    2.25.0: {any: 3.5.12}
    2.25.1: {any: 3.5.16}
    2.26.0: {any: 3.5.12}
    2.26.1: {any: 3.5.16}
    2.27.0: {any: 3.5.16}
    2.27.1: {any: 3.5.21}
    2.28.0: {any: 3.5.16}
    2.28.1: {any: 3.5.22}
    2.29.0: {any: 3.5.23}
    2.29.1: {any: 3.5.25}
    2.30.0: {any: 3.5.26}
    2.31.0: {any: 3.5.29, "1.35": 3.6.10}

behaviour:
  # Whether it stops, in the middle of the run, before taking etcd from below its floor to the next minor.
  enforces_etcd_floor: {2.18.0: false, 2.31.0: true}
  # Where the addresses of hosts outside --limit come from.
  facts_outside_limit: {2.18.0: gathered, 2.26.0: first_only, 2.26.1: gathered, 2.27.0: cached, 2.28.0: computed}
  # Whether kubeadm's preflight errors count; before, all were ignored.
  heeds_kubeadm_preflight: {2.18.0: false, 2.27.0: true}
  # Whether the control-plane hosts after the first get `kubeadm upgrade node`, and not `apply` too.
  only_first_applies: {2.18.0: false, 2.27.1: true}
  # Whether the first host of kube_control_plane leads even if it has not joined. Before, the first Node by name did.
  first_by_inventory: {2.18.0: false, 2.30.0: true}
  # Whether etcd_kubeadm_enabled still chooses the deployment type.
  heeds_etcd_kubeadm_enabled: {2.18.0: true, 2.28.0: false}
  versions_have_v: {2.18.0: true, 2.28.0: false}
  # Whether calico_ipip_mode follows the variables ipip and ipip_mode.
  heeds_ipip: {2.18.0: true, 2.19.0: false}
  # Whether dual stack is asked for with ipv6_stack, or with enable_dual_stack_networks.
  has_ipv6_stack: {2.18.0: false, 2.28.0: true}
