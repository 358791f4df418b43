---
- name: Prepare the rotation of all four
  ansible.builtin.include_tasks: ../../kubespray/tasks/run.yml
  vars:
    playbooks: [belay.k8s.rotate_credentials]
    settings:
      belay_rotate: [service_account, front_proxy_ca, etcd_ca, cluster_ca]
      belay_rotate_label: year

- name: Complete it
  ansible.builtin.include_tasks: ../tasks/change.yml
  vars:
    change: belay.k8s.rotate_credentials
    settings:
      belay_rotate_phase: complete
      belay_rotate_restart_pods: true
