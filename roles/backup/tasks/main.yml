---
- name: Back up the cluster # noqa: run-once[task]
  belay.k8s.cluster_backup:
  run_once: true
  any_errors_fatal: true
