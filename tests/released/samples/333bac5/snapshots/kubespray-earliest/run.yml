---
arguments: [belay.k8s.preflight]
extra_vars: {kube_encryption_algorithm: secretbox, bin_dir: /opt/bin, belay_operation: upgrade}
inventory:
  all:
    children:
      kube_control_plane: {hosts: {cp1: {}}}
      kube_node: {hosts: {w1: {}}}
    vars:
      kube_encrypt_secret_data: true
      belay_kubespray_version: 2.30.0
      belay_site_rules:
        - {id: site.one_replica, expression: "deployments[?replicas < `2`]", severity: warning, message: One., fix: Add.}
        - {id: site.bin, expression: "variables.bin_dir != '/usr/local/bin'", variables: [bin_dir], message: No., fix: Undo.}
