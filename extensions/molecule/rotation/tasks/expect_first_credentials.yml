---
- name: Show each API server the first certificate and the first token
  ansible.builtin.command: "{{ scenario_ask }} first {{ scenario_servers | join(' ') }}"
  register: first_credentials
  changed_when: false

- name: Expect that each answers with {{ expected_status }}
  ansible.builtin.assert:
    that:
      - (first_credentials.stdout | from_json).certificate == [expected_status] * scenario_servers | length
      - (first_credentials.stdout | from_json).token == [expected_status] * scenario_servers | length
    fail_msg: They answered {{ first_credentials.stdout }}
