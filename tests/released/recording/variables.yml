---
# Sets of inventory variables for the recorded snapshots.
kubespray:
  belay_kubespray_version: 2.30.0
  kube_encrypt_secret_data: true
  kube_encryption_algorithm: aescbc

site_rules:
  belay_site_rules:
    - {id: site.one_replica, expression: "deployments[?replicas < `2`]", severity: warning, message: One., fix: Add.}
    - {id: site.cordoned, expression: "nodes[?unschedulable]", message: Cordoned., fix: Uncordon.}
    - {id: site.renew, expression: "certificates[?days_left < `30`].path", severity: info, message: Soon., fix: Renew.}
    - {id: site.stuck, expression: "namespaces[?phase != 'Active']", severity: warning, message: Stuck., fix: Look.}
    - {id: site.provider, expression: "stored[?provider == 'aescbc'].resource", severity: info, message: Old., fix: Move.}
    - {id: site.ready, expression: "control_plane[?installed && !ready].host", message: Down., fix: Start.}
    - {id: site.storage, expression: "length(storage_classes) > `0`", message: Some., fix: Remove.}

# A waiver's end is compared with the day of the run, so these end long ago or never.
waivers:
  belay_waivers:
    - {id: trust.expiry, subject: n1, reason: The kubelet renews it.}
    - {id: hardening.flag, reason: It has ended., expires: "2020-01-01"}

kubespray_faults:
  kube_encryption_algorithm: secretbox
  kubelet_rotate_server_certificates: true
  kubelet_csr_approver_values: {providerRegex: "^cp[0-9]$", bypassDnsResolution: true, providerIpPrefix: 192.0.2.0/24}
  node_taints: ["dedicated=shop:NoSchedule"]
  kube_feature_gates: [PodSecurity=true]
  kube_kubeadm_apiserver_extra_args: {insecure-port: "0"}
  kube_apiserver_enable_admission_plugins: [PodSecurity, PodSecurityPolicy, EventRateLimit]
  kube_apiserver_admission_control_config_file: true
  kube_pod_security_use_default: true
  kube_pod_security_default_enforce: restricted
  kubelet_systemd_hardening: true
  kubelet_secure_addresses: 192.0.2.11
  metrics_server_enabled: true
  local_path_provisioner_enabled: true
  kube_api_anonymous_auth: false
  kube_pods_subnet: 10.240.0.0/16
  supplementary_addresses_in_ssl_keys: [api.example.com]
  krew_enabled: true

mistyped_taint:
  node_taints: ["dedicated=shop:NoShedule"]

kubespray_upgrade_faults:
  belay_kubespray_version: 2.31.0
  kube_version: 1.35.1
  containerd_version: 1.7.28
  kubelet_csr_approver_values: {providerRegex: "^cp[0-9]$"}
  kubeadm_patches: {enabled: true, source_dir: patches}
  kube_encrypt_token: eEeE5555fFfF6666gGgG7777hHhH8888
  kube_encryption_resources: [configmaps]

install_faults:
  belay_kubespray_version: 2.24.1
  kubelet_rotate_server_certificates: true
  cloud_provider: external
  external_cloud_provider: vsphere
  kubelet_address: ""
  node_taints: ["dedicated=shop:NoSchedule"]
  metrics_server_enabled: true
  kube_encrypt_secret_data: true
  kube_encrypt_token: short
  https_proxy: http://proxy.example.org
  no_proxy: lb-apiserver.kubernetes.local
  loadbalancer_apiserver: {address: 198.51.100.5, port: 443}
  authorization_modes: [RBAC]
