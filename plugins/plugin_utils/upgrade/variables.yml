---
# Kubespray's variables that are gone, have changed their form, or are read only on some hosts.
# A test compares the names with the tags.
covers: {Kubespray: [2.18.0, 2.31.0]}

# By the first release that no longer reads them. Internal ones, images, checksums, and the credentials of the in-tree
# cloud providers, which other playbooks may well use, are left out.
removed:
  2.19.0: >-
    addon_resizer_limits_cpu addon_resizer_limits_memory addon_resizer_requests_cpu addon_resizer_requests_memory
    addon_resizer_version crio_registries_mirrors metrics_server_cpu metrics_server_memory
    metrics_server_memory_per_node metrics_server_min_cluster_size metrics_server_resizer
  2.20.0: >-
    cri_dockerd_enabled dynamic_kubelet_configuration dynamic_kubelet_configuration_dir
    kube_apiserver_insecure_bind_address kube_apiserver_insecure_port
  2.21.0: >-
    crio_add_repos
  2.22.0: >-
    canal_iface canal_masquerade crio_pids_limit disable_swap external_openstack_lbaas_use_octavia
    kube_proxy_udp_idle_timeout metallb_additional_address_pools metallb_ip_range
    use_localhost_as_kubeapi_loadbalancer
  2.22.1: >-
    metallb_avoid_buggy_ips metallb_pool_name metallb_protocol
  2.23.0: >-
    containerd_insecure_registries containerd_registries nerdctl_extra_flags
  2.24.0: >-
    podsecuritypolicy_enabled podsecuritypolicy_privileged_spec podsecuritypolicy_restricted_spec
  2.26.0: >-
    docker_container_storage_setup docker_container_storage_setup_auto_extend_pool
    docker_container_storage_setup_chunk_size docker_container_storage_setup_container_root_lv_size
    docker_container_storage_setup_container_thinpool docker_container_storage_setup_data_size
    docker_container_storage_setup_device_wait_timeout docker_container_storage_setup_devs
    docker_container_storage_setup_growpart docker_container_storage_setup_min_data_size
    docker_container_storage_setup_pool_autoextend_percent docker_container_storage_setup_pool_autoextend_threshold
    docker_container_storage_setup_profile_name docker_container_storage_setup_repository
    docker_container_storage_setup_storage_driver docker_container_storage_setup_version
    docker_container_storage_setup_wipe_signatures growpart_azure_enabled
  2.26.1: >-
    calico_flexvol_version
  2.27.0: >-
    containerd_use_config_path kube_master_cpu_reserved kube_master_ephemeral_storage_reserved
    kube_master_memory_reserved kube_master_pid_reserved kubelet_node_config_extra_args kubelet_node_custom_flags
    multus_cni_version oci_cloud_controller_pull_secret oci_cloud_controller_pull_source oci_cloud_controller_version
    oci_compartment_id oci_private_key oci_rate_limit oci_region_id oci_security_list_management oci_security_lists
    oci_subnet1_id oci_subnet2_id oci_tenancy_id oci_use_instance_principals oci_user_fingerprint oci_user_id
    oci_vnc_id reset_restart_network_service_name system_master_cpu_reserved system_master_ephemeral_storage_reserved
    system_master_memory_reserved
  2.28.0: >-
    cephfs_provisioner_admin_id cephfs_provisioner_claim_root cephfs_provisioner_cluster
    cephfs_provisioner_deterministic_names cephfs_provisioner_enabled cephfs_provisioner_monitors
    cephfs_provisioner_namespace cephfs_provisioner_reclaim_policy cephfs_provisioner_secret
    cephfs_provisioner_storage_class cephfs_provisioner_version cilium_clusterrole_rules_operator_extra_vars
    cilium_enable_legacy_services cilium_ipsec_node_encryption cilium_tofqdns_enable_poller
    containerd_debian_repo_base_url containerd_debian_repo_component containerd_ubuntu_repo_base_url
    containerd_ubuntu_repo_component gateway_api_experimental_channel krew_default_index_uri krew_enabled
    krew_no_upgrade_check krew_root_dir krew_version rbd_provisioner_admin_id rbd_provisioner_enabled
    rbd_provisioner_fs_type rbd_provisioner_image_features rbd_provisioner_image_format rbd_provisioner_monitors
    rbd_provisioner_namespace rbd_provisioner_pool rbd_provisioner_reclaim_policy rbd_provisioner_replicas
    rbd_provisioner_secret rbd_provisioner_secret_name rbd_provisioner_storage_class rbd_provisioner_user_id
    rbd_provisioner_user_secret rbd_provisioner_user_secret_name rbd_provisioner_user_secret_namespace
    rbd_provisioner_version
  2.29.0: >-
    calico_cni_pool calico_cni_pool_ipv6 etcd_kubeadm_enabled populate_inventory_to_hosts_file
    populate_loadbalancer_apiserver_to_hosts_file populate_localhost_entries_to_hosts_file weave_checkpoint_disable
    weave_conn_limit weave_expect_npc weave_expose_ip weave_extra_args weave_hairpin_mode weave_ipalloc_init
    weave_ipalloc_range weave_iptables_backend weave_kube_peers weave_metrics_addr weave_mtu weave_no_masq_local
    weave_npc_extra_args weave_password weave_status_addr weave_version
  2.30.0: >-
    cilium_remove_old_resources etcd_cert_dir_mode
  2.31.0: >-
    cilium_enable_bpf_clock_probe dashboard_certs_secret_name dashboard_cpu_limit dashboard_cpu_requests
    dashboard_enabled dashboard_master_toleration dashboard_memory_limit dashboard_memory_requests
    dashboard_metrics_scraper_repo dashboard_metrics_scraper_tag dashboard_namespace dashboard_replicas
    dashboard_skip_login dashboard_tls_cert_file dashboard_tls_key_file dashboard_token_ttl dashboard_use_custom_certs
    deploy_netchecker ingress_nginx_class ingress_nginx_configmap ingress_nginx_configmap_tcp_services
    ingress_nginx_configmap_udp_services ingress_nginx_default ingress_nginx_enabled ingress_nginx_extra_args
    ingress_nginx_host_network ingress_nginx_insecure_port ingress_nginx_metrics_port ingress_nginx_namespace
    ingress_nginx_nodeselector ingress_nginx_opentelemetry_enabled ingress_nginx_probe_initial_delay_seconds
    ingress_nginx_publish_service ingress_nginx_secure_port ingress_nginx_service_annotations
    ingress_nginx_service_nodeport_http ingress_nginx_service_nodeport_https ingress_nginx_service_type
    ingress_nginx_termination_grace_period_seconds ingress_nginx_tolerations ingress_nginx_version
    ingress_nginx_webhook_enabled ingress_nginx_webhook_job_ttl ingress_nginx_without_class
    ingress_publish_status_address kubelet_static_pod_path netcheck_namespace netcheck_version netchecker_agent_cpu_limit
    netchecker_agent_cpu_requests netchecker_agent_group netchecker_agent_log_level netchecker_agent_memory_limit
    netchecker_agent_memory_requests netchecker_agent_user netchecker_etcd_cpu_limit netchecker_etcd_cpu_requests
    netchecker_etcd_log_level netchecker_etcd_memory_limit netchecker_etcd_memory_requests netchecker_port
    netchecker_server_cpu_limit netchecker_server_cpu_requests netchecker_server_group netchecker_server_log_level
    netchecker_server_memory_limit netchecker_server_memory_requests netchecker_server_user

# A removed variable does no harm if it asks for what happens anyway. That is a false or empty value, except for these.
was_on: >-
  calico_cni_pool calico_cni_pool_ipv6 cilium_enable_bpf_clock_probe crio_add_repos disable_swap growpart_azure_enabled
  populate_inventory_to_hosts_file populate_loadbalancer_apiserver_to_hosts_file populate_localhost_entries_to_hosts_file
# These came with the sample inventory, and did nothing by themselves.
inert: dynamic_kubelet_configuration_dir krew_root_dir

# Add-ons that are gone. Their `settings`, with globs, did nothing unless the `switch` was on, or unless
# kube_network_plugin named the `plugin`.
add_ons:
  Canal: {plugin: canal, since: 2.22.0, settings: canal_*}
  Weave: {plugin: weave, since: 2.29.0, settings: weave_*}
  cephfs-provisioner: {switch: cephfs_provisioner_enabled, settings: cephfs_provisioner_*}
  container-storage-setup: {switch: docker_container_storage_setup, settings: docker_container_storage_setup_*}
  ingress-nginx: {switch: ingress_nginx_enabled, settings: ingress_nginx_* ingress_publish_status_address}
  Krew: {switch: krew_enabled, settings: krew_*}
  kubernetes-dashboard: {switch: dashboard_enabled, settings: dashboard_*}
  netchecker: {switch: deploy_netchecker, settings: netcheck_* netchecker_*}
  rbd-provisioner: {switch: rbd_provisioner_enabled, settings: rbd_provisioner_*}
  the resizer of metrics-server:
    switch: metrics_server_resizer
    settings: >-
      addon_resizer_* metrics_server_cpu metrics_server_memory metrics_server_memory_per_node
      metrics_server_min_cluster_size

# Settings of what Kubespray still has, which did nothing unless this variable was on.
only_with:
  metallb_enabled: metallb_*
  podsecuritypolicy_enabled: podsecuritypolicy_*_spec

# `convert` names a function of conversions.py; without one, the value stays as it is. `by_hand` has no conversion.
renamed:
  containerd_insecure_registries: {to: containerd_registries_mirrors, convert: insecure_mirrors}
  containerd_registries: {to: containerd_registries_mirrors, convert: mirrors}
  etcd_kubeadm_enabled: {to: etcd_deployment_type, convert: etcd_type, fatal: true}
  gateway_api_experimental_channel: {to: gateway_api_channel, convert: channel}
  kube_master_cpu_reserved: {to: kube_cpu_reserved, group: kube_control_plane}
  kube_master_ephemeral_storage_reserved: {to: kube_ephemeral_storage_reserved, group: kube_control_plane}
  kube_master_memory_reserved: {to: kube_memory_reserved, group: kube_control_plane}
  kube_master_pid_reserved: {to: kube_pid_reserved, group: kube_control_plane}
  kubelet_node_config_extra_args: {to: kubelet_config_extra_args, group: kube_node}
  kubelet_node_custom_flags: {to: kubelet_custom_flags, group: kube_node}
  metallb_additional_address_pools: {to: metallb_config, by_hand: true}
  metallb_ip_range: {to: metallb_config, convert: address_pool}
  metallb_protocol: {to: metallb_config, by_hand: true}
  podsecuritypolicy_enabled: {to: kube_pod_security_use_default, by_hand: true}
  system_master_cpu_reserved: {to: system_cpu_reserved, group: kube_control_plane}
  system_master_ephemeral_storage_reserved: {to: system_ephemeral_storage_reserved, group: kube_control_plane}
  system_master_memory_reserved: {to: system_memory_reserved, group: kube_control_plane}

# Releases that stop at their start on one of these, with a clear message.
asserted:
  kubelet_static_pod_path: ["2.31"]
  etcd_kubeadm_enabled: ["2.28"]

# The form of a value, from each release on. `fatal` where the wrong one fails every run.
shapes:
  - names: kubeadm_patches
    forms: {2.18.0: patch_folder, 2.27.0: patch_list}
    fatal: true
  - names: kube_version etcd_version
    forms: {2.18.0: with_v, 2.28.0: asserted, 2.29.0: without_v}
    fatal: true
  - names: >-
      argocd_version calico_version cert_manager_version cilium_cli_version cilium_version cni_version flannel_version
      helm_version kube_ovn_version kube_router_version local_path_provisioner_version metallb_version
      metrics_server_version multus_version runc_version skopeo_version yq_version
    forms: {2.18.0: any, 2.28.0: asserted, 2.29.0: without_v}
  - names: >-
      kube_apiserver_enable_admission_plugins kube_apiserver_disable_admission_plugins kube_feature_gates
      kube_apiserver_feature_gates kube_controller_feature_gates kube_scheduler_feature_gates tls_cipher_suites
      authorization_modes kube_api_runtime_config
    forms: {2.18.0: list}
    fatal: true

# Variables that only the hosts of one group read, with globs. Set for other hosts alone, they do nothing.
read_by:
  kube_control_plane: >-
    audit_log_* audit_policy_* kube_apiserver_*_admission_plugins kube_apiserver_admission_* kube_encrypt_*
    kube_encryption_* kube_kubeadm_*_extra_args kube_oidc_* kube_pod_security_* kubernetes_audit*
    supplementary_addresses_in_ssl_keys auto_renew_certificates argocd_enabled cert_manager_enabled
    metrics_server_enabled
  etcd: >-
    etcd_compaction_retention etcd_election_timeout etcd_extra_vars etcd_heartbeat_interval etcd_max_request_bytes
    etcd_memory_limit etcd_quota_backend_bytes etcd_snapshot_count
