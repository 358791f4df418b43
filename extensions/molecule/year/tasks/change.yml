---
# Runs the collection's playbook `change` with `settings`, behind its own plan, and before verify.
- name: Read the plan of {{ change }}
  ansible.builtin.include_tasks: ../../kubespray/tasks/run.yml
  vars:
    playbooks: ["{{ change }}", --check]

- name: Make the change
  ansible.builtin.include_tasks: ../../kubespray/tasks/run.yml
  vars:
    playbooks: ["{{ change }}", belay.k8s.verify]

- name: Expect that something was done
  ansible.builtin.assert:
    that: run is changed
    quiet: true

- name: Expect a clean verify
  ansible.builtin.import_tasks: ../../common/tasks/expect_clean_report.yml
