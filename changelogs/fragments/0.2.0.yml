---
release_summary: >-
  The guard now rehearses your own Kubespray checkout, shows a plan, and checks hosts, configuration and known defects.
  New playbooks renew certificates, rotate CAs, move the API endpoint, back up and restore, and the migration reaches
  KMS v2. Playbooks, variables and stored files of 0.1.0 keep working, but the new checks can stop a run that 0.1.0 let
  through. On an existing cluster, start with ``belay.k8s.plan`` and ``belay.k8s.waive``.
