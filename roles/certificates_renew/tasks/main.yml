---
- name: Renew the certificates that end soon # noqa: run-once[task]
  belay.k8s.certificate_renewal:
  run_once: true
  any_errors_fatal: true
