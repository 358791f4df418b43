---
arguments:
- belay.k8s.preflight
extra_vars: {}
inventory:
  all:
    children:
      kube_control_plane:
        hosts:
          cp1:
            ip: 192.0.2.11
      kube_node:
        hosts:
          n1:
            ip: 192.0.2.21
      etcd:
        hosts:
          cp1:
            ip: 192.0.2.11
    vars:
      belay_kubespray_version: 2.24.1
      kubelet_rotate_server_certificates: true
      cloud_provider: external
      external_cloud_provider: vsphere
      kubelet_address: ''
      node_taints:
      - dedicated=shop:NoSchedule
      metrics_server_enabled: true
      kube_encrypt_secret_data: true
      kube_encrypt_token: short
      https_proxy: http://proxy.example.org
      no_proxy: lb-apiserver.kubernetes.local
      loadbalancer_apiserver:
        address: 198.51.100.5
        port: 443
      authorization_modes:
      - RBAC
