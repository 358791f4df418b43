---
arguments:
- belay.k8s.verify
extra_vars: {}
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
