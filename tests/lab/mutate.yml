---
# Rehearses once for each entry of mutations.json in `mutations_folder`, and writes the results beside it.
- name: Mutate
  hosts: all
  gather_facts: false
  tasks:
    - name: Rehearse each mutation # noqa: run-once[task] fqcn[action]
      mutate:
        folder: "{{ mutations_folder }}"
      run_once: true
