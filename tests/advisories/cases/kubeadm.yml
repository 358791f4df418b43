---
kubeadm_waits_for_unchanged_etcd:
  fires: {installer: kubeadm, now: {kubernetes: 1.28.2}, etcd: kubeadm, variables: {belay_kube_version: 1.28.3}}
  near_misses:
    - now: {kubernetes: 1.28.3}
    - etcd: host
    - {now: {kubernetes: 1.28.0}, variables: {belay_kube_version: 1.28.2}}
kubeadm_resets_kubelet_configuration:
  fires: {now: {kubernetes: 1.29.4}, variables: {belay_kube_version: 1.30.0}}
  near_misses: [{variables: {belay_kube_version: null}}]
kubeadm_looks_for_node_by_hostname:
  fires: {now: {kubernetes: 1.33.4}, variables: {belay_kube_version: 1.34.1}, hostnames: {w1: vm-17}}
  near_misses: [{hostnames: {w1: W1}}, {hostnames: {w1: w1, cp1: vm-17}}]
upgrade_restarts_stateful_sets:
  fires: {release: 2.30.0, now: {kubernetes: 1.33.5}, variables: {kube_version: 1.34.1}}
  near_misses:
    - variables: {kube_version: 1.34.2}
    - now: {kubernetes: 1.34.0}
kubeadm_refuses_empty_flags_file:
  fires:
    now: {kubernetes: 1.34.2}
    variables: {belay_kube_version: 1.35.0}
    files: {/var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"\"\n"}
  near_misses:
    - files: {/var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--node-ip=192.0.2.4\"\n"}
    - files: {/var/lib/kubelet/kubeadm-flags.env: null}
    - variables: {belay_kube_version: "1.35"}
kubeadm_job_needs_the_only_node:
  fires: {now: {kubernetes: 1.29.4}, variables: {belay_kube_version: 1.30.0}, groups: {kube_node: []}}
  near_misses: [{groups: {kube_node: [w1]}}]
kubeadm_does_not_know_this_coredns:
  fires: {now: {kubernetes: 1.32.4}, deployments: [{name: coredns, images: ["images.example.test:5000/coredns:v1.11.3-4"]}]}
  near_misses:
    - deployments: [{name: coredns, images: ["images.example.test:5000/coredns:v1.11.3"]}]
    - deployments: [{name: coredns, images: ["images.example.test:5000/coredns:v1.12.0@sha256:00"]}]
    - deployments: [{name: coredns, images: ["images.example.test:5000/coredns@sha256:00"]}]
    - deployments: [{name: coredns, namespace: shop, images: ["coredns:latest"]}]
new_api_server_cannot_reach_kubelets:
  fires:
    installer: kubeadm
    operation: scale
    groups: {kube_control_plane: [cp1, cp2]}
    new_hosts: [cp2]
    now: {kubernetes: 1.35.4}
    variables: {belay_kube_version: 1.35.5}
  near_misses: [{now: {kubernetes: 1.35.5}}, {variables: {belay_kube_version: 1.35.4}}, {new_hosts: [w2]}]
upgrade_removes_ceph_volumes:
  fires: {release: 2.27.0, now: {kubernetes: 1.30.4}, provisioners: [ceph.com/rbd]}
  near_misses: [{provisioners: [rbd.csi.ceph.com]}, {now: {kubernetes: 1.31.0}}, {variables: {kube_version: v1.30.8}}]
upgrade_removes_volume_plugins:
  fires: {release: 2.21.0, now: {kubernetes: 1.24.6}, provisioners: [kubernetes.io/quobyte]}
  near_misses: [{provisioners: [kubernetes.io/no-provisioner]}, {now: {kubernetes: 1.25.0}}]
kubelet_cannot_read_resize_state:
  fires: {release: 2.28.0, now: {kubernetes: 1.31.4}, variables: {kube_feature_gates: [InPlacePodVerticalScaling=true]}}
  near_misses: [{now: {kubernetes: 1.32.0}}, {variables: {kubelet_feature_gates: [RotateKubeletServerCertificate=true]}}]
evented_pleg_breaks_static_pods:
  fires: {release: 2.25.0, variables: {kubelet_feature_gates: [EventedPLEG=true]}}
  near_misses: [{variables: {kubelet_feature_gates: [EventedPLEG=false]}}, {release: 2.26.0}]
