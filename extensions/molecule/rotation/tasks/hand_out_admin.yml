---
- name: Read admin.conf
  ansible.builtin.slurp:
    src: /etc/kubernetes/admin.conf
  delegate_to: "{{ groups['kube_control_plane'] | first }}"
  register: admin_conf
  no_log: true

- name: Hand it out
  ansible.builtin.import_tasks: hand_out.yml
  vars:
    kubeconfig_text: "{{ admin_conf.content | b64decode }}"
