---
# For AWX or ansible-runner: a job that plans a run, and fails if the preflight would.
- name: Plan the run
  hosts: all
  gather_facts: false
  vars:
    # ansible-runner sets this to the folder of the job's artifacts.
    belay_report_dir: "{{ lookup('ansible.builtin.env', 'AWX_ISOLATED_DATA_DIR') }}"
    belay_plan_fail_on_findings: true
  tasks:
    - name: Plan, and publish the result even if it is a failure
      tags: always
      block:
        - name: Show what the run will change
          ansible.builtin.import_role:
            name: belay.k8s.plan
      always:
        - name: Hand the plan and the report to the next job
          ansible.builtin.import_role:
            name: belay.k8s.publish
