---
- name: Rotate CAs and the key that signs tokens # noqa: run-once[task]
  belay.k8s.credential_rotation:
  run_once: true
  any_errors_fatal: true
