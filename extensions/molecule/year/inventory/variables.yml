---
all:
  vars:
    # Each stage has a file in stages/. These are the edits of the inventory with which it begins.
    year_edits:
      install: {kube_version: "{{ scenario_old_version }}"}
      rotate_credentials: {}
      move_endpoint:
        apiserver_loadbalancer_domain_name: "{{ year_endpoint_name }}"
        loadbalancer_apiserver: {address: "{{ hostvars.cp1.ip }}", port: 6443}
      edit: "{{ kubespray_edits }}"
      add_worker: {}
      remove_worker: {}
      upgrade: {kube_version: "{{ scenario_new_version }}"}
      encrypt: {kube_encrypt_secret_data: true}
      rotate_key: {}
      renew: {}
      restore: {}
    year_stages: "{{ year_edits | list }}"
    year_first: "{{ lookup('ansible.builtin.env', 'SCENARIO_FROM') or year_stages[1] }}"
    year_last: "{{ lookup('ansible.builtin.env', 'SCENARIO_UNTIL') or year_stages[-1] }}"
    year_so_far: "{{ year_stages[:year_stages.index(year_stage) + 1] }}"
    year_endpoint_name: api.year.test
    year_hostlab: ["{{ scenario_python }}", -m, tests.hostlab]
    year_secrets: 50

    # Only upgrade-cluster.yml applies some of the edits, and the guard says so until then.
    scenario_due_warnings: "{{ [] if 'edit' not in year_so_far or 'upgrade' in year_so_far else ['upgrade.setting_stranded', 'upgrade.not_in_effect'] }}"

    kubespray_common_settings: "{{ year_so_far | map('extract', year_edits) | combine({'belay_report_dir': belay_report_dir}) }}"
