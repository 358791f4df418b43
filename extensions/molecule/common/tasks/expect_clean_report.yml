---
- name: Expect no error, warning or unknown in the report
  ansible.builtin.assert:
    that:
      - scenario_report.checks | selectattr('status', 'eq', 'passed') | list | length > 0
      - unknown | length == 0
      - alarms | length == 0
    fail_msg: "{{ (unknown + alarms) | to_json }}"
  vars:
    unknown: "{{ scenario_report.checks | selectattr('status', 'eq', 'unknown') | list }}"
    standing: "{{ scenario_report.findings | rejectattr('waived') | list }}"
    warnings: "{{ standing | selectattr('severity', 'eq', 'warning') | rejectattr('id', 'in', scenario_due_warnings | default([])) | list }}"
    alarms: "{{ standing | selectattr('severity', 'eq', 'error') | list + warnings }}"

- name: Discard the report
  ansible.builtin.import_tasks: discard_report.yml
