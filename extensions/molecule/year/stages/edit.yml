---
- name: Apply the edits
  ansible.builtin.include_tasks: ../tasks/guarded_run.yml
  vars:
    operation: cluster
    installer: [cluster.yml]
    is_compared_with_plan: true
