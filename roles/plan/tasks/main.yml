---
- name: Plan the coming run # noqa: run-once[task]
  belay.k8s.guard:
    stage: plan
  run_once: true
  any_errors_fatal: true
  tags: always
