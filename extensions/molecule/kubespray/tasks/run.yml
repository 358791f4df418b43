---
# Runs `playbooks` as an operator would: from the checkout, with Kubespray's own Ansible and ansible.cfg.
# With `compared_as`, they are first rehearsed, and must then go as the rehearsal said.
- name: Run {{ playbooks | join(' ') }}
  ansible.builtin.command:
    argv: "{{ command + (rehearsing if kubespray_is_compared else []) + playbooks }}"
    chdir: "{{ kubespray_dir }}"
  vars:
    command:
      - "{{ kubespray_virtualenv }}/bin/ansible-playbook"
      - --inventory={{ kubespray_inventory }}
      - --become
      - --extra-vars={{ kubespray_common_settings | combine(settings | default({})) | to_json }}
    rehearsing:
      - --extra-vars=rehearsal_file={{ scenario_folder }}/{{ compared_as | default }}-rehearsed.json
      - "{{ kubespray_test_helpers }}/rehearse.yml"
  environment:
    ANSIBLE_CALLBACK_PLUGINS: "{{ kubespray_test_helpers }}/callback_plugins"
    BELAY_RECORDED_TASKS: "{{ scenario_folder ~ '/' ~ compared_as ~ '-recorded.json' if kubespray_is_compared else '' }}"
    PATH: "{{ kubespray_virtualenv }}/bin:{{ lookup('ansible.builtin.env', 'PATH') }}"
    ANSIBLE_CONFIG: "{{ kubespray_dir }}/ansible.cfg"
    ANSIBLE_CACHE_PLUGIN_CONNECTION: "{{ scenario_folder }}/facts"
    ANSIBLE_FORCE_COLOR: "false"
    ANSIBLE_LOG_PATH: "{{ scenario_folder }}/kubespray.log"
  register: run
  changed_when: run.stdout is search('changed=[1-9]')
  failed_when: false

- name: Expect the run to {{ outcome | default('pass') }}
  ansible.builtin.assert:
    that: (run.rc == 0) == (outcome | default('pass') == 'pass')
    success_msg: "{{ run.stdout_lines | select('search', ' ok=[0-9]+ ') | list + ['took ' ~ run.delta] }}"
    fail_msg: "{{ run.stdout.split('PLAY RECAP')[0][-6000:].splitlines() + run.stderr_lines[-20:] }}"

- name: Compare the run with its rehearsal
  ansible.builtin.command:
    argv:
      - "{{ ansible_playbook_python }}"
      - "{{ kubespray_test_helpers }}/agreement.py"
      - "{{ scenario_folder }}/{{ compared_as }}-rehearsed.json"
      - "{{ scenario_folder }}/{{ compared_as }}-recorded.json"
      - "{{ kubespray_dir }}"
  register: agreement
  changed_when: false
  failed_when: false
  when: kubespray_is_compared

- name: Expect no task to have gone otherwise
  ansible.builtin.assert:
    that: agreement.rc == 0
    success_msg: "{{ agreement.stdout }}"
    fail_msg: "{{ agreement.stdout_lines + agreement.stderr_lines }}"
  when: kubespray_is_compared
