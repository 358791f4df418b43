---
- name: Add the endpoint's name to /etc/hosts
  ansible.builtin.lineinfile:
    path: /etc/hosts
    line: "{{ hostvars.cp1.ip }} {{ year_endpoint_name }}"
  delegate_to: "{{ item }}"
  become: true
  loop: "{{ groups.kube_node }}"
