---
# On all hosts, since --limit would skip a play on localhost.
- name: Rotate credentials
  hosts: all
  gather_facts: false
  tags: always
  tasks:
    - name: Rotate CAs and the key that signs tokens
      ansible.builtin.import_role:
        name: belay.k8s.credentials_rotate
        rolespec_validate: false # The role validates once; Ansible would for every host.
