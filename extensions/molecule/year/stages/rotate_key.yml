---
- name: Rotate the key
  ansible.builtin.include_tasks: ../tasks/change.yml
  vars:
    change: belay.k8s.migrate_encryption
    settings: {belay_encryption_rotate: summer}

- name: See that the installer keeps the new key
  ansible.builtin.include_tasks: ../tasks/guarded_run.yml
  vars:
    operation: cluster
    installer: [cluster.yml]

- name: Look for drift
  ansible.builtin.include_tasks: ../tasks/expect_no_drift.yml
