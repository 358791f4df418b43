---
arguments:
- belay.k8s.preflight
extra_vars:
  belay_operation: upgrade
  belay_kube_version: 1.35.0
inventory:
  all:
    children:
      control_plane:
        hosts:
          cp1: {}
          cp2: {}
      workers:
        hosts:
          n1: {}
          n2: {}
    vars: {}
