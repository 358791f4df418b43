---
# Runs `planned` with `settings`, and expects what its plan has said.
- name: Make the plan
  ansible.builtin.include_tasks: run.yml
  vars:
    playbooks: [belay.k8s.plan, "--extra-vars=belay_operation={{ operation }}"]

- name: Note the state before the run
  ansible.builtin.include_tasks: state.yml
  vars:
    moment: before

- name: Run
  ansible.builtin.include_tasks: run.yml
  vars:
    playbooks: "{{ planned }}"
    compared_as: "{{ operation }}"

- name: Note the state after the run
  ansible.builtin.include_tasks: state.yml
  vars:
    moment: after

- name: Compare the run with its plan
  ansible.builtin.command:
    argv:
      - "{{ ansible_playbook_python }}"
      - "{{ kubespray_test_helpers }}/plan_agreement.py"
      - "{{ belay_report_dir }}/plan.json"
      - "{{ scenario_folder }}/state-before.json"
      - "{{ scenario_folder }}/state-after.json"
  register: plan_agreement
  changed_when: false
  failed_when: false

- name: Expect nothing to have gone otherwise than planned
  ansible.builtin.assert:
    that: plan_agreement.rc == 0
    success_msg: "{{ plan_agreement.stdout }}"
    fail_msg: "{{ plan_agreement.stdout_lines + plan_agreement.stderr_lines }}"
