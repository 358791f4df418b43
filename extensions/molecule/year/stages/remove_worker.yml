---
- name: Remove the worker
  ansible.builtin.include_tasks: ../tasks/guarded_run.yml
  vars:
    operation: remove_node
    installer: [remove-node.yml, --extra-vars=node=worker1, --extra-vars=skip_confirmation=true]

- name: Take it out of the inventory
  ansible.builtin.command:
    argv: "{{ year_hostlab + ['retire', 'worker1'] }}"
    chdir: "{{ scenario_checkout }}"
  changed_when: true

- name: Read the inventory again
  ansible.builtin.meta: refresh_inventory

- name: Expect its Node to be gone
  ansible.builtin.command: "{{ scenario_kubectl }} get nodes -o name"
  delegate_to: cp1
  become: true
  register: nodes
  changed_when: false
  failed_when: nodes.stdout_lines != ['node/cp1']
