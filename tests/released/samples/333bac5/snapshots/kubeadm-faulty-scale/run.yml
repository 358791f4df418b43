---
arguments:
- belay.k8s.preflight
extra_vars:
  belay_operation: scale
inventory:
  all:
    children:
      control_plane:
        hosts:
          cp1: {}
          cp2: {}
          cp3: {}
      workers:
        hosts:
          n1: {}
          n2: {}
          n3: {}
    vars:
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
