---
- name: Upgrade behind the guard
  hosts: localhost
  gather_facts: false
  tasks:
    # In the full line, verify's report takes the place of this one.
    - name: Run the preflight alone
      ansible.builtin.import_tasks: tasks/run.yml
      vars:
        playbooks: [belay.k8s.preflight]
        settings:
          belay_operation: upgrade

    - name: Expect a clean preflight
      ansible.builtin.import_tasks: ../common/tasks/expect_clean_report.yml

    - name: Run the guarded upgrade
      ansible.builtin.include_tasks: tasks/planned_run.yml
      vars:
        operation: upgrade
        planned: "{{ kubespray_guarded_upgrade }}"
        settings: "{{ kubespray_edits }}"

    - name: Expect a clean verification
      ansible.builtin.import_tasks: ../common/tasks/expect_clean_report.yml
