---
- name: Back up
  ansible.builtin.include_tasks: ../tasks/change.yml
  vars:
    change: belay.k8s.backup

- name: Rotate the key, so that the backup has an older one
  ansible.builtin.include_tasks: ../../kubespray/tasks/run.yml
  vars:
    playbooks: [belay.k8s.migrate_encryption]
    settings: {belay_encryption_rotate: winter}

- name: Lose etcd's data
  ansible.builtin.command: "{{ item }}"
  loop: [systemctl stop etcd, rm -r /var/lib/etcd]
  delegate_to: cp1
  become: true
  changed_when: true

- name: Restore
  ansible.builtin.include_tasks: ../tasks/change.yml
  vars:
    change: belay.k8s.restore
    settings: {belay_restore_from: latest, belay_restore_confirm: true}

- name: Look for drift
  ansible.builtin.include_tasks: ../tasks/expect_no_drift.yml
