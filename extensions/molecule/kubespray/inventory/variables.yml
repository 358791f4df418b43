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
    # cluster.yml applies some of these, and leaves the others to the upgrade.
    kubespray_edits:
      auto_renew_certificates: true
      containerd_debug_level: warn
      containerd_registries_mirrors:
        - prefix: registry.example.test
          mirrors: [{host: "https://mirror.example.test", capabilities: [pull, resolve]}]
      containerd_registry_auth: [{registry: registry.example.test, username: lab, password: Not-a-real-0ne}]
      etcd_snapshot_count: "50000"
      kube_apiserver_pod_eviction_not_ready_timeout_seconds: "120"
      kube_controller_terminated_pod_gc_threshold: 500
      kube_log_level: 3
      kube_proxy_metrics_bind_address: 0.0.0.0:10249
      kube_scheduler_leader_elect_lease_duration: 20s
      kubelet_max_pods: 150
      kubernetes_audit: true
      supplementary_addresses_in_ssl_keys: [api.example.test]
