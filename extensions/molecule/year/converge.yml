---
- name: Live a year
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Expect stages that exist
      ansible.builtin.import_tasks: tasks/expect_known_stages.yml

    - name: Go through the stages
      ansible.builtin.include_tasks: tasks/stage.yml
      loop: "{{ year_stages[year_stages.index(year_first) : year_stages.index(year_last) + 1] }}"
      loop_control:
        loop_var: year_stage
