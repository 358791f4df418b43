---
# Variables of all scenarios. `python -m tests.hostlab scenario` sets the environment.
all:
  vars:
    scenario_python: "{{ lookup('ansible.builtin.env', 'SCENARIO_PYTHON', default=undef()) }}"
    scenario_folder: "{{ lookup('ansible.builtin.env', 'SCENARIO_FOLDER', default=undef()) }}"
    scenario_checkout: "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}"
    scenario_in_lab: "{{ lookup('ansible.builtin.env', 'HOSTLAB_NAME') != '' }}"
    scenario_baseline: "{{ lookup('ansible.builtin.env', 'SCENARIO_CONVERGE') == 'baseline.yml' }}"
    scenario_kubectl: /usr/local/bin/kubectl --kubeconfig /etc/kubernetes/admin.conf
    scenario_client_folder: /var/lib/secrets-client
    scenario_client: python3 {{ scenario_client_folder }}/secrets_client.py {{ scenario_client_folder }}
    scenario_seeded: 200
    scenario_old_version: 1.33.4
    scenario_new_version: 1.34.3
    scenario_report: "{{ lookup('ansible.builtin.file', belay_report_dir ~ '/report.json') | from_json }}"

    belay_report_dir: "{{ scenario_folder }}/report"
