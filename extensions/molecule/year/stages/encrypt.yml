---
- name: Turn encryption on
  ansible.builtin.include_tasks: ../tasks/change.yml
  vars:
    change: belay.k8s.migrate_encryption

- name: Expect only secretbox in etcd
  ansible.builtin.include_tasks:
    file: ../../common/tasks/expect_stored.yml
    apply: {delegate_to: cp1, become: true}
  vars:
    expected_provider: secretbox
    scenario_seeded: "{{ year_secrets }}"
