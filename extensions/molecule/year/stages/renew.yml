---
- name: Renew every leaf
  ansible.builtin.include_tasks: ../tasks/change.yml
  vars:
    change: belay.k8s.renew_certificates
    settings: {belay_renew_within_days: 400}
