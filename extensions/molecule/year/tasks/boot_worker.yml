---
- name: Boot a worker
  ansible.builtin.command:
    argv: "{{ year_hostlab + ['add', '--no-runtime', 'worker1', 'kube_node'] }}"
    chdir: "{{ scenario_checkout }}"
  when: "'worker1' not in groups.kube_node"
  changed_when: true

- name: Read the inventory again
  ansible.builtin.meta: refresh_inventory
