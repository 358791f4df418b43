---
- name: Read the hosts' files and processes
  ansible.builtin.script:
    cmd: "{{ kubespray_test_helpers }}/host_state.py"
    executable: python3
  delegate_to: "{{ item }}"
  become: true
  loop: "{{ groups.kube_control_plane | union(groups.kube_node) }}"
  register: states
  changed_when: false
  no_log: true

- name: Keep them
  ansible.builtin.copy:
    content: "{{ dict(states.results | map(attribute='item') | zip(states.results | map(attribute='stdout') | map('from_json'))) | to_json }}"
    dest: "{{ scenario_folder }}/state-{{ moment }}.json"
    mode: "0600"
