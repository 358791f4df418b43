---
arguments:
- belay.k8s.preflight
- --limit
- cp3,n3
extra_vars:
  belay_operation: scale
inventory:
  all:
    children:
      kube_control_plane:
        hosts:
          cp1:
            ip: 192.0.2.11
          cp2:
            ip: 192.0.2.12
          cp3:
            ip: 192.0.2.13
      kube_node:
        hosts:
          n1:
            ip: 192.0.2.21
          n2:
            ip: 192.0.2.22
          n3:
            ip: 192.0.2.23
      etcd:
        hosts:
          cp1:
            ip: 192.0.2.11
    vars:
      kube_service_addresses: 127.96.0.0/24
      kube_version: 1.33.4
      belay_kubespray_version: 2.30.0
      kube_encrypt_secret_data: true
      kube_encryption_algorithm: secretbox
      belay_site_rules:
      - id: site.one_replica
        expression: deployments[?replicas < `2`]
        severity: warning
        message: One.
        fix: Add.
      - id: site.cordoned
        expression: nodes[?unschedulable]
        message: Cordoned.
        fix: Uncordon.
      - id: site.renew
        expression: certificates[?days_left < `30`].path
        severity: info
        message: Soon.
        fix: Renew.
      - id: site.stuck
        expression: namespaces[?phase != 'Active']
        severity: warning
        message: Stuck.
        fix: Look.
      - id: site.provider
        expression: stored[?provider == 'aescbc'].resource
        severity: info
        message: Old.
        fix: Move.
      - id: site.ready
        expression: control_plane[?installed && !ready].host
        message: Down.
        fix: Start.
      - id: site.storage
        expression: length(storage_classes) > `0`
        message: Some.
        fix: Remove.
      kubelet_rotate_server_certificates: true
      kubelet_csr_approver_values:
        providerRegex: ^cp[0-9]$
        bypassDnsResolution: true
        providerIpPrefix: 192.0.2.0/24
      node_taints:
      - dedicated=shop:NoSchedule
      kube_feature_gates:
      - PodSecurity=true
      kube_kubeadm_apiserver_extra_args:
        insecure-port: '0'
      kube_apiserver_enable_admission_plugins:
      - PodSecurity
      - PodSecurityPolicy
      - EventRateLimit
      kube_apiserver_admission_control_config_file: true
      kube_pod_security_use_default: true
      kube_pod_security_default_enforce: restricted
      kubelet_systemd_hardening: true
      kubelet_secure_addresses: 192.0.2.11
      metrics_server_enabled: true
      local_path_provisioner_enabled: true
      kube_api_anonymous_auth: false
      kube_pods_subnet: 10.240.0.0/16
      supplementary_addresses_in_ssl_keys:
      - api.example.com
      krew_enabled: true
