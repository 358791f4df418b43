---
# On all hosts, since --limit would skip a play on localhost.
- name: Back up the cluster
  hosts: all
  gather_facts: false
  tags: always
  tasks:
    - name: Run the backup
      ansible.builtin.import_role:
        name: belay.k8s.backup
        rolespec_validate: false # The role validates once; Ansible would for every host.
