---
- name: Restore the cluster # noqa: run-once[task] var-naming[no-role-prefix]
  belay.k8s.cluster_restore:
  register: _belay_restore
  run_once: true
  any_errors_fatal: true

- name: Move the restored data to the present key # noqa: run-once[task]
  belay.k8s.encryption_migration:
  when: _belay_restore.migrate
  run_once: true
  any_errors_fatal: true

- name: Judge the cluster as it is # noqa: run-once[task]
  belay.k8s.guard:
    stage: verify
  when: _belay_restore.verify
  run_once: true
  any_errors_fatal: true
