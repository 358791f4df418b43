---
- name: Boot the worker
  ansible.builtin.include_tasks: ../tasks/boot_worker.yml

- name: Give the endpoint its name there
  ansible.builtin.import_tasks: ../tasks/name_endpoint.yml

- name: Add it
  ansible.builtin.include_tasks: ../tasks/guarded_run.yml
  vars:
    operation: scale
    installer: [scale.yml, --limit=worker1]

- name: Expect its Node to be ready
  ansible.builtin.command: "{{ scenario_kubectl }} wait --for=condition=Ready node/worker1"
  delegate_to: cp1
  become: true
  changed_when: false
