---
- name: Collect the reports and the plan # noqa: run-once[task]
  belay.k8s.documents:
  register: _belay_collected
  run_once: true
  tags: always

# AWX makes each key an extra var of the next job, where one that starts with belay_ would be refused as misspelt.
- name: Publish them # noqa: run-once[task]
  ansible.builtin.set_stats:
    data:
      belay: "{{ _belay_collected.documents }}"
    aggregate: false
  run_once: true
  tags: always
