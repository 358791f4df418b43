---
# What the hardening checks know of Kubespray. Tests compare it with the tags.
covers: {Kubespray: [2.18.0, 2.31.0]}

# For where there is no checkout, or the default belongs to a role that is not read.
defaults:
  additional_sysctl: []
  authorization_modes: [Node, RBAC]
  enable_nodelocaldns: true
  ipv4_stack: true
  ipv6_stack: "{{ enable_dual_stack_networks | default(false) }}"
  kube_api_anonymous_auth: true
  kube_pod_security_default_enforce: baseline
  kube_pod_security_exemptions_namespaces: [kube-system]
  kube_pods_subnet: 10.233.64.0/18
  kube_pods_subnet_ipv6: fd85:ee78:d8a6:8607::1:0000/112
  kube_service_addresses: 10.233.0.0/18
  kubeadm_use_file_discovery: "{{ remove_anonymous_access }}"
  kubelet_authentication_token_webhook: true
  kubelet_csr_approver_enabled: "{{ kubelet_rotate_server_certificates }}"
  kubelet_protect_kernel_defaults: true
  kubelet_rotate_server_certificates: false
  loadbalancer_apiserver_localhost: "{{ loadbalancer_apiserver is not defined }}"
  nodelocaldns_ip: 169.254.25.10
  remove_anonymous_access: false
  sysctl_file_path: /etc/sysctl.d/99-sysctl.conf

# Kubespray's own, in a shorter form. Operators' values refer to them.
derived:
  kube_pods_subnets: >-
    {{ ([kube_pods_subnet] * (ipv4_stack | bool) + [kube_pods_subnet_ipv6] * (ipv6_stack | bool)) | join(',') }}
  kube_major_version: "{{ kube_version.split('.')[:2] | join('.') }}"

# The parts of the default kubelet_secure_addresses, from the release where they first hold.
address_filter:
  "2.20": [control plane by ansible_host]
  "2.21": [control plane]
  "2.25": [localhost, link-local, IPv4 pods, nodes]
  "2.28": [localhost, link-local, pods, nodes]

# `needs` is the strictest PodSecurity level that admits all of an add-on's pods; without it, they are not known.
# `namespace` is a variable and its default. `releases` are the first and the last.
# `if_off` holds what differs where a variable turns a part off.
add_ons:
  - name: kube-proxy, the network plugin and the other pods of kube-system
    namespace: ["", kube-system]
    needs: privileged
    because: they use the host's network, and privileges
  - name: calico-apiserver
    enabled: calico_apiserver_enabled
    plugin: calico
    tags: [network]
    namespace: ["", calico-apiserver]
    needs: baseline
    because: it runs as root, with no seccomp profile
    then: Its APIService stays unavailable, so that no namespace can be deleted.
  - name: cert-manager
    enabled: cert_manager_enabled
    releases: ["2.18", "2.20"]
    tags: [apps, ingress-controller, cert-manager]
    namespace: [cert_manager_namespace, cert-manager]
    needs: baseline
    because: it keeps its capabilities, and has no seccomp profile
  - name: cert-manager
    enabled: cert_manager_enabled
    releases: ["2.21", ""]
    tags: [apps, ingress-controller, cert-manager]
    namespace: [cert_manager_namespace, cert-manager]
    needs: restricted
  - name: ingress-nginx
    enabled: ingress_nginx_enabled
    releases: ["2.18", "2.30"]
    tags: [apps, ingress-controller, ingress-nginx]
    namespace: [ingress_nginx_namespace, ingress-nginx]
    needs: privileged
    because: it binds ports of the host
  - name: alb-ingress-controller
    enabled: ingress_alb_enabled
    tags: [apps, ingress-controller, ingress_alb]
    namespace: [alb_ingress_controller_namespace, kube-system]
    needs: baseline
    because: it has no security context
  - name: MetalLB
    enabled: metallb_enabled
    releases: ["2.18", "2.21"]
    tags: [apps, metallb]
    namespace: ["", metallb-system]
    needs: privileged
    because: its speaker uses the host's network
    if_off: {metallb_speaker_enabled: {needs: baseline, because: its controller has no seccomp profile}}
  - name: MetalLB
    enabled: metallb_enabled
    releases: ["2.22", ""]
    tags: [apps, metallb]
    namespace: [metallb_namespace, metallb-system]
    labels_namespace: true
    needs: privileged
  - name: local-path-provisioner
    enabled: local_path_provisioner_enabled
    tags: [apps, external-provisioner, local-path-provisioner]
    namespace: [local_path_provisioner_namespace, local-path-storage]
    needs: privileged
    because: the helper pods that make each volume mount a folder of the host
  - name: local-volume-provisioner
    enabled: local_volume_provisioner_enabled
    tags: [apps, external-provisioner, local-volume-provisioner]
    namespace: [local_volume_provisioner_namespace, kube-system]
    needs: privileged
    because: it is privileged, and mounts folders of the host
  - name: cephfs-provisioner
    enabled: cephfs_provisioner_enabled
    releases: ["2.18", "2.27"]
    tags: [apps, external-provisioner, cephfs-provisioner]
    namespace: [cephfs_provisioner_namespace, cephfs-provisioner]
    needs: baseline
    because: it has no security context
  - name: rbd-provisioner
    enabled: rbd_provisioner_enabled
    releases: ["2.18", "2.27"]
    tags: [apps, external-provisioner, rbd-provisioner]
    namespace: [rbd_provisioner_namespace, rbd-provisioner]
    needs: baseline
    because: it has no security context
  - name: netchecker
    enabled: deploy_netchecker
    releases: ["2.18", "2.30"]
    tags: [apps, netchecker]
    namespace: [netcheck_namespace, default]
    needs: privileged
    because: one of its agents uses the host's network
  - name: kubernetes-dashboard
    enabled: dashboard_enabled
    releases: ["2.18", "2.30"]
    tags: [apps, dashboard]
    namespace: [dashboard_namespace, kube-system]
    needs: baseline
    because: it keeps its capabilities, and does not set runAsNonRoot
  - name: registry
    enabled: registry_enabled
    tags: [apps, registry]
    namespace: [registry_namespace, kube-system]
    needs: baseline
    because: it keeps its capabilities, and has no seccomp profile
  - name: snapshot-controller
    enabled: csi_snapshot_controller_enabled
    tags: [apps, snapshots, csi-driver, snapshot-controller]
    namespace: [snapshot_controller_namespace, kube-system]
    needs: baseline
    because: it has no security context
  - name: vsphere-csi
    enabled: vsphere_csi_enabled
    tags: [apps, csi-driver, vsphere-csi-driver]
    namespace: [vsphere_csi_namespace, kube-system]
    needs: privileged
    because: its node plugin is privileged
  - name: node-feature-discovery
    enabled: node_feature_discovery_enabled
    releases: ["2.25", ""]
    tags: [apps, node_feature_discovery]
    namespace: [node_feature_discovery_namespace, node-feature-discovery]
    needs: privileged
    because: its worker mounts folders of the host
  - name: scheduler-plugins
    enabled: scheduler_plugins_enabled
    releases: ["2.25", ""]
    kubernetes: ["", "1.28"]
    tags: [apps, scheduler_plugins]
    namespace: [scheduler_plugins_namespace, scheduler-plugins]
    needs: baseline
    because: it has no security context
    then: Kubespray waits for it, and fails.
  - name: the chart of the network plugin
    enabled: custom_cni_chart_release_name
    plugin: custom_cni
    releases: ["2.24", ""]
    tags: [network]
    namespace: [custom_cni_chart_namespace, kube-system]
    needs: privileged
    because: a network plugin uses the host's network
    then: Helm waits for it, and fails.
  - name: kubelet-csr-approver
    enabled: kubelet_csr_approver_enabled
    releases: ["2.22", ""]
    tags: [apps, kubelet-csr-approver]
    namespace: [kubelet_csr_approver_namespace, kube-system]
  - name: Argo CD
    enabled: argocd_enabled
    tags: [apps, argocd]
    namespace: [argocd_namespace, argocd]
