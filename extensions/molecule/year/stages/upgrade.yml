---
- name: Upgrade by a minor
  ansible.builtin.include_tasks: ../tasks/guarded_run.yml
  vars:
    operation: upgrade
    installer: [upgrade-cluster.yml]
    is_compared_with_plan: true
