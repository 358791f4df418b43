---
# On all hosts, since --limit would skip a play on localhost.
- name: Move the API endpoint
  hosts: all
  gather_facts: false
  tags: always
  tasks:
    - name: Move the cluster to the new endpoint
      ansible.builtin.import_role:
        name: belay.k8s.endpoint_move
        rolespec_validate: false # The role validates once; Ansible would for every host.
