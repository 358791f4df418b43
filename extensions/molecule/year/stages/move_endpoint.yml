---
- name: Move the endpoint to the name in the inventory
  ansible.builtin.include_tasks: ../tasks/change.yml
  vars:
    change: belay.k8s.move_endpoint
