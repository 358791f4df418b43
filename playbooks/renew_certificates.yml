---
# On all hosts, since --limit would skip a play on localhost.
- name: Renew certificates
  hosts: all
  gather_facts: false
  tags: always
  tasks:
    - name: Renew the certificates that end soon
      ansible.builtin.import_role:
        name: belay.k8s.certificates_renew
        rolespec_validate: false # The role validates once; Ansible would for every host.
