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
          cp2:
            ip: 192.0.2.12
      kube_node:
        hosts:
          n1:
            ip: 192.0.2.21
          n2:
            ip: 192.0.2.22
      etcd:
        hosts:
          cp1:
            ip: 192.0.2.11
    vars:
      kube_service_addresses: 127.96.0.0/24
      kube_version: 1.33.4
      belay_kubespray_version: 2.30.0
      kube_encrypt_secret_data: true
      kube_encryption_algorithm: aescbc
