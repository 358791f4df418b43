---
- name: Count the Secrets in etcd by provider
  ansible.builtin.command:
    cmd: python3 -
    stdin: "{{ lookup('ansible.builtin.file', scenario_checkout ~ '/extensions/molecule/common/files/stored_secrets.py') }}"
  register: stored
  changed_when: false

- name: Expect them all under {{ expected_provider }}
  ansible.builtin.assert:
    that:
      - stored.stdout | from_json | list == [expected_provider]
      - (stored.stdout | from_json)[expected_provider] >= scenario_seeded | int
    success_msg: etcd holds {{ stored.stdout }}
    fail_msg: etcd holds {{ stored.stdout }}
