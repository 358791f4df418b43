---
- name: Rotate the key
  ansible.builtin.include_tasks: ../tasks/change.yml
  vars:
    change: belay.k8s.migrate_encryption
    settings: {belay_encryption_rotate: summer}

- name: Look for drift
  ansible.builtin.include_tasks: ../tasks/expect_no_drift.yml
