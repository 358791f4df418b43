---
# On all hosts, since --limit would skip a play on localhost.
- name: Waive
  hosts: all
  gather_facts: false
  tags: always
  tasks:
    - name: Accept today's findings
      ansible.builtin.import_role:
        name: belay.k8s.waive
        rolespec_validate: false # The role validates once; Ansible would for every host.
