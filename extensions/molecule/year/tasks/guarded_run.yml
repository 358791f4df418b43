---
# Runs `installer`, which is a playbook with its arguments, behind a plan and a preflight, and before verify.
- name: Make the plan
  ansible.builtin.include_tasks: ../../kubespray/tasks/run.yml
  vars:
    playbooks: "{{ ['belay.k8s.plan', '--extra-vars=belay_operation=' ~ operation] + installer[1:] }}"
  when: not is_compared_with_plan | default(false)

# In the full line, verify's report takes the place of this one.
- name: Run the preflight alone
  ansible.builtin.include_tasks: ../../kubespray/tasks/run.yml
  vars:
    playbooks: "{{ ['belay.k8s.preflight', '--extra-vars=belay_operation=' ~ operation] + installer[1:] }}"

- name: Expect a clean preflight
  ansible.builtin.import_tasks: ../../common/tasks/expect_clean_report.yml

- name: Run the installer
  ansible.builtin.include_tasks: ../../kubespray/tasks/{{ 'planned_run' if is_compared_with_plan | default(false) else 'run' }}.yml
  vars:
    planned: "{{ ['belay.k8s.preflight'] + installer[:1] + ['belay.k8s.verify'] + installer[1:] }}"
    playbooks: "{{ planned }}"

- name: Expect a clean verify
  ansible.builtin.import_tasks: ../../common/tasks/expect_clean_report.yml
