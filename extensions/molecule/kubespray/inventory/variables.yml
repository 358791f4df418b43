---
# Kubespray does not see this file: it gets only the hosts' inventory and the settings of each run.
all:
  vars:
    scenario_installer: kubespray
    kubespray_dir: "{{ lookup('ansible.builtin.env', 'KUBESPRAY_DIR', default=undef()) }}"
    kubespray_virtualenv: "{{ lookup('ansible.builtin.env', 'KUBESPRAY_VIRTUALENV', default=undef()) }}"
    kubespray_inventory: "{{ lookup('ansible.builtin.env', 'SCENARIO_INVENTORY', default=undef()) }}"
    kubespray_common_settings:
      kube_encrypt_secret_data: true
      kube_version: "{{ scenario_new_version }}"
      belay_report_dir: "{{ belay_report_dir }}"
    kubespray_guarded_upgrade: [belay.k8s.preflight, upgrade-cluster.yml, belay.k8s.verify]
    kubespray_test_helpers: "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests/lab"
    kubespray_is_compared: "{{ compared_as is defined and lookup('ansible.builtin.env', 'SCENARIO_CONVERGE') != 'baseline.yml' }}"
