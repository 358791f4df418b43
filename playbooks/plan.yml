---
# On all hosts, since --limit would skip a play on localhost.
- name: Plan
  hosts: all
  gather_facts: false
  tags: always
  tasks:
    - name: Show what the run will change
      ansible.builtin.import_role:
        name: belay.k8s.plan
        rolespec_validate: false # The role validates once; Ansible would for every host.
