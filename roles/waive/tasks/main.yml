---
- name: Waive today's findings # noqa: run-once[task]
  belay.k8s.guard:
    stage: waive
  run_once: true
  any_errors_fatal: true
  tags: always
