---
- name: Begin the stage {{ year_stage }}
  ansible.builtin.include_tasks: ../stages/{{ year_stage }}.yml

- name: Read the Secrets
  ansible.builtin.command: "{{ scenario_kubectl }} get secrets -o jsonpath={.items[*].data.value}"
  delegate_to: cp1
  become: true
  register: values
  changed_when: false

- name: Expect them all intact after {{ year_stage }}
  ansible.builtin.assert:
    that: values.stdout.split() | map('b64decode') | sort == range(year_secrets) | map('regex_replace', '^', 'intact-') | sort
    quiet: true
