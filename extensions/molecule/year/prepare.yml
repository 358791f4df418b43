---
- name: Install the cluster as it is before the first stage
  hosts: localhost
  gather_facts: false
  vars:
    year_stage: "{{ year_stages[year_stages.index(year_first) - 1] }}"
  tasks:
    - name: Expect a stage that exists
      ansible.builtin.import_tasks: tasks/expect_known_stages.yml

    - name: Boot the worker that is to be removed
      ansible.builtin.include_tasks: tasks/boot_worker.yml
      when: year_stage == 'add_worker'

    - name: Give the endpoint its name
      ansible.builtin.import_tasks: tasks/name_endpoint.yml

    - name: Install
      ansible.builtin.include_tasks: tasks/guarded_run.yml
      vars:
        operation: cluster
        installer: [cluster.yml]

    - name: Store Secrets
      ansible.builtin.command: "{{ scenario_kubectl }} create secret generic year-{{ item }} --from-literal=value=intact-{{ item }}"
      loop: "{{ range(year_secrets) | list }}"
      delegate_to: cp1
      become: true
      changed_when: true
