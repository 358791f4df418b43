---
- name: Let the host find the new endpoint
  ansible.builtin.lineinfile:
    path: /etc/hosts
    line: "{{ scenario_endpoint_address }} {{ scenario_endpoint_name }}"
