---
# On all hosts, since --limit would skip a play on localhost.
- name: Restore the cluster
  hosts: all
  gather_facts: false
  tags: always
  tasks:
    - name: Run the restore
      ansible.builtin.import_role:
        name: belay.k8s.restore
        rolespec_validate: false # The role validates once; Ansible would for every host.
