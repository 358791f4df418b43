---
- name: Expect that cluster.yml would keep all as it is
  ansible.builtin.include_tasks: ../../kubespray/tasks/run.yml
  vars:
    playbooks: [belay.k8s.plan, --extra-vars=belay_plan_fail_on_changes=true]
