---
- name: Plan a rerun, and then a run with edits
  hosts: localhost
  gather_facts: false
  vars:
    installed:
      kube_version: "{{ scenario_old_version }}"
      kube_encryption_algorithm: aescbc
  tasks:
    - name: Expect no drift
      ansible.builtin.include_tasks: tasks/run.yml
      vars:
        playbooks: [belay.k8s.plan, --extra-vars=belay_plan_fail_on_changes=true]
        settings: "{{ installed }}"

    - name: Apply the edits
      ansible.builtin.include_tasks: tasks/planned_run.yml
      vars:
        operation: cluster
        planned: [cluster.yml]
        settings: "{{ installed | combine(kubespray_edits) }}"
