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
      belay_kubespray_version: 2.30.0
      kube_encrypt_secret_data: true
      kube_encryption_algorithm: aescbc
