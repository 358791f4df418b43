---
- name: Move the cluster to another endpoint of the API # noqa: run-once[task]
  belay.k8s.endpoint_move:
  run_once: true
  any_errors_fatal: true
