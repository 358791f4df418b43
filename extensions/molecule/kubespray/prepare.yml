---
- name: Install with Kubespray
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Install the old version, with aescbc
      ansible.builtin.import_tasks: tasks/run.yml
      vars:
        playbooks: [cluster.yml]
        compared_as: install
        settings:
          kube_version: "{{ scenario_old_version }}"
          kube_encryption_algorithm: aescbc

- name: Store Secrets
  ansible.builtin.import_playbook: ../common/seed.yml
