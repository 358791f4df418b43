---
# The client takes the last kubeconfig by name, as a user takes the newest that they were given.
- name: Give the client the kubeconfig {{ kubeconfig_name }}
  ansible.builtin.copy:
    content: "{{ kubeconfig_text | from_yaml | to_json }}"
    dest: "{{ scenario_clients }}/kubeconfigs/{{ kubeconfig_name }}.json"
    mode: "0600"
    force: false
  no_log: true
