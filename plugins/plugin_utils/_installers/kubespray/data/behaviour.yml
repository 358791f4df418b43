---
# What the checks know of Kubespray and cannot be generated from its tags. docs/releases.md says how to review it.
# `releases` and `kubernetes` are the first and the last version for which an entry holds.
covers: {Kubespray: [2.18.0, 2.31.0]}
# Earlier releases have no galaxy.yml, or one that names the release before.
declares_its_release_from: 2.23.2

# The name that it gives a load balancer by default, in /etc/hosts only.
balancer_name: lb-apiserver.kubernetes.local

# The IDs in os-release of the distributions that its README names, by the words with which it names them.
distribution_ids:
  Flatcar: [flatcar]
  Debian: [debian]
  Ubuntu: [ubuntu]
  CentOS: [centos, rhel]
  Fedora CoreOS: []
  Fedora: [fedora]
  openSUSE: [opensuse-leap, opensuse-tumbleweed]
  Oracle: [ol]
  Alma: [almalinux]
  Rocky: [rocky]
  Kylin: [kylin]
  Amazon: [amzn]
  UOS: [uos]
  openEuler: [openEuler]
debian_releases: {Jessie: "8", Stretch: "9", Buster: "10", Bullseye: "11", Bookworm: "12", Trixie: "13"}
# Ansible gives these names that are not in supported_os_distributions.
refused_distributions: [alpine, arch, azurelinux, gentoo, kali, linuxmint, mariner, nixos, photon, pop, sles, sles_sap]
# The keys of the kubelet's configuration that have a variable of their own.
kubelet_variables:
  cgroupDriver: kubelet_cgroup_driver
  evictionHard: eviction_hard
  failCgroupV1: kubelet_fail_cgroup_v1
  failSwapOn: kubelet_fail_swap_on
  resolvConf: kube_resolv_conf

# Every variable whose default the checks need. releases.yml gets each one's history.
variables: >-
  access_ip access_ip6 additional_sysctl alb_ingress_controller_namespace allow_ungraceful_removal
  allow_unsupported_distribution_setup ansible_host apiserver_extra_volumes argocd_enabled argocd_namespace
  audit_log_maxage audit_log_maxbackups audit_log_maxsize audit_log_path audit_policy_file audit_webhook_batch_max_size
  audit_webhook_batch_max_wait audit_webhook_config_file audit_webhook_mode authorization_modes bin_dir
  calico_apiserver_enabled calico_datastore calico_ipam_host_local calico_ipip_mode calico_mtu calico_network_backend
  calico_pool_blocksize calico_pool_cidr calico_pool_name calico_version calico_veth_mtu calico_vxlan_mode
  calico_wireguard_enabled cephfs_provisioner_enabled cephfs_provisioner_namespace cert_management cert_manager_enabled
  cert_manager_namespace cert_manager_version cilium_deploy_additionally cilium_identity_allocation_mode
  cilium_ipam_mode cilium_mtu cilium_tunnel_mode cilium_version cloud_provider cloud_resolver cluster_name
  container_manager containerd_snapshotter containerd_storage_dir containerd_use_systemd_cgroup containerd_version
  credentials_dir csi_snapshot_controller_enabled custom_cni_chart_namespace custom_cni_chart_release_name
  dashboard_enabled dashboard_namespace deploy_netchecker disable_host_nameservers disable_swap dns_domain dns_etchosts
  dns_extra_tolerations dns_mode docker_daemon_graph drain_fallback_enabled drain_nodes drain_pod_selector
  enable_dual_stack_networks enable_nodelocaldns etcd_backup_prefix etcd_cert_dir etcd_config_dir etcd_data_dir
  etcd_deployment_type etcd_kubeadm_enabled etcd_version event_ttl_duration eviction_hard external_cloud_provider
  external_openstack_cloud_controller_dns_policy flannel_backend_type flannel_version group_names https_proxy
  ignore_assert_errors ingress_alb_enabled ingress_nginx_enabled ingress_nginx_namespace ingress_nginx_version ip ip6
  ipip ipip_mode ipv4_stack ipv6_stack kube_api_aggregator_routing kube_api_anonymous_auth kube_api_runtime_config
  kube_apiserver_admission_control_config_file kube_apiserver_admission_event_rate_limits
  kube_apiserver_authentication_config_anonymous kube_apiserver_bind_address kube_apiserver_count
  kube_apiserver_disable_admission_plugins kube_apiserver_enable_admission_plugins
  kube_apiserver_etcd_compaction_interval kube_apiserver_feature_gates kube_apiserver_node_port_range
  kube_apiserver_pod_eviction_not_ready_timeout_seconds kube_apiserver_pod_eviction_unreachable_timeout_seconds
  kube_apiserver_port kube_apiserver_request_timeout kube_apiserver_service_account_lookup
  kube_apiserver_storage_backend kube_apiserver_tracing kube_apiserver_use_authentication_config_file
  kube_apiserver_use_authorization_config_file kube_cert_dir kube_cert_group kube_config_dir
  kube_controller_feature_gates kube_controller_manager_bind_address kube_controller_manager_leader_elect_lease_duration
  kube_controller_manager_leader_elect_renew_deadline kube_controller_node_monitor_grace_period
  kube_controller_node_monitor_period kube_controller_terminated_pod_gc_threshold kube_encrypt_secret_data
  kube_encrypt_token kube_encryption_algorithm kube_encryption_resources kube_external_ca_mode kube_feature_gates
  kube_kubeadm_apiserver_extra_args kube_kubeadm_controller_extra_args kube_kubeadm_scheduler_extra_args
  kube_manifest_dir kube_network_node_prefix kube_network_node_prefix_ipv6 kube_network_plugin
  kube_network_plugin_multus kube_oidc_auth kube_oidc_ca_file kube_oidc_client_id kube_oidc_groups_claim
  kube_oidc_groups_prefix kube_oidc_url kube_oidc_username_claim kube_oidc_username_prefix kube_ovn_version
  kube_pod_security_default_enforce kube_pod_security_default_enforce_version kube_pod_security_exemptions_namespaces
  kube_pod_security_exemptions_runtime_class_names kube_pod_security_exemptions_usernames kube_pod_security_use_default
  kube_pods_subnet kube_pods_subnet_ipv6 kube_profiling kube_proxy_feature_gates kube_proxy_ipvs_modules kube_proxy_mode
  kube_proxy_remove kube_resolv_conf kube_router_version kube_scheduler_bind_address kube_scheduler_feature_gates
  kube_service_addresses kube_service_addresses_ipv6 kube_version kube_version_min_required kube_vip_enabled
  kube_vip_version kube_webhook_authorization kube_webhook_authorization_url kube_webhook_token_auth
  kube_webhook_token_auth_url kubeadm_feature_gates kubeadm_ignore_preflight_errors kubeadm_patches
  kubeadm_upgrade_auto_cert_renewal kubeadm_use_file_discovery kubelet_authentication_token_webhook
  kubelet_cgroup_driver kubelet_config_extra_args kubelet_csr_approver_chart_version kubelet_csr_approver_enabled
  kubelet_csr_approver_namespace kubelet_csr_approver_values kubelet_custom_flags kubelet_fail_cgroup_v1
  kubelet_fail_swap_on kubelet_feature_gates kubelet_flexvolumes_plugins_dir kubelet_max_pods
  kubelet_node_config_extra_args kubelet_node_custom_flags kubelet_protect_kernel_defaults
  kubelet_rotate_server_certificates kubelet_seccomp_default kubelet_static_pod_path kubelet_systemd_hardening
  kubernetes_audit kubernetes_audit_webhook loadbalancer_apiserver loadbalancer_apiserver_healthcheck_port
  loadbalancer_apiserver_localhost local_path_provisioner_enabled local_path_provisioner_namespace
  local_path_provisioner_version local_release_dir local_volume_provisioner_enabled local_volume_provisioner_namespace
  metallb_config metallb_controller_nodeselector metallb_enabled metallb_namespace metallb_speaker_enabled
  metallb_version metrics_server_enabled metrics_server_version minimal_master_memory_mb minimal_node_memory_mb
  multus_version nameservers netcheck_namespace node_feature_discovery_enabled node_feature_discovery_namespace
  node_feature_discovery_version node_labels node_taints nodelocaldns_ip podsecuritypolicy_enabled
  preinstall_selinux_state proxy_disable_env rbd_provisioner_enabled rbd_provisioner_namespace registry_enabled
  registry_namespace remove_anonymous_access resolvconf_mode runc_version scheduler_plugins_enabled
  scheduler_plugins_namespace searchdomains snapshot_controller_namespace supplementary_addresses_in_ssl_keys
  sysctl_file_path tls_cipher_suites tls_min_version upgrade_cluster_setup upgrade_node_always_cordon
  upgrade_node_fail_if_drain_fails upstream_dns_servers vsphere_csi_enabled vsphere_csi_namespace
# How a release behaves that has no default for the variable.
implied:
  calico_network_backend: bird
  calico_pool_blocksize: "{{ kube_network_node_prefix }}"
  ipv4_stack: true
  ipv6_stack: "{{ enable_dual_stack_networks | default(false) }}"
  kubelet_csr_approver_enabled: "{{ kubelet_rotate_server_certificates }}"
# Defaults that Kubespray works out from others, in a form of our own. Operators' values refer to them.
derived:
  kube_major_version: "{{ kube_version.split('.')[:2] | join('.') }}"
  kube_pods_subnets: "{{ [ipv4_stack and kube_pods_subnet, ipv6_stack and kube_pods_subnet_ipv6] | select | join(',') }}"
  kube_service_subnets: >-
    {{ [ipv4_stack and kube_service_addresses, ipv6_stack and kube_service_addresses_ipv6] | select | join(',') }}
# These defaults move with every release, so past the end they are unknown.
component_versions: >-
  calico_version cert_manager_version cilium_version containerd_version etcd_version flannel_version ingress_nginx_version
  kube_ovn_version kube_router_version kube_version kube_version_min_required kube_vip_version
  local_path_provisioner_version metallb_version metrics_server_version multus_version node_feature_discovery_version
  runc_version
# These defaults guard etcd's data, so they are held against a release that is not covered too.
guard_data: [etcd_data_dir, etcd_deployment_type]

# Each goes from the tag where a value first holds to that value.
behaviour:
  # The variable with which it goes on over a distribution that it does not know.
  distribution_switch: {2.18.0: ignore_assert_errors, 2.22.0: allow_unsupported_distribution_setup}
  # Whether the kubelet gets the reservations even with kube_reserved and system_reserved off.
  always_reserves: {2.18.0: false, 2.27.0: true}
  # Whether it stops, in the middle of the run, before taking etcd from below its floor to the next minor.
  enforces_etcd_floor: {2.18.0: false, 2.31.0: true}
  # Where the addresses of hosts outside --limit come from.
  facts_outside_limit: {2.18.0: gathered, 2.26.0: first_only, 2.26.1: gathered, 2.27.0: cached, 2.28.0: computed}
  # Whether etcd's clients call a member at its etcd_access_address, or always at its access_ip.
  clients_heed_etcd_access_address: {2.18.0: true, 2.28.0: false}
  # Whether kubeadm's preflight errors count; before, all were ignored.
  heeds_kubeadm_preflight: {2.18.0: false, 2.27.0: true}
  # Whether the control-plane hosts after the first get `kubeadm upgrade node`, and not `apply` too.
  only_first_applies: {2.18.0: false, 2.27.1: true}
  # Whether the first host of kube_control_plane leads even if it has not joined. Before, the first Node by name did.
  first_by_inventory: {2.18.0: false, 2.30.0: true}
  # Whether etcd_kubeadm_enabled still chooses the deployment type.
  heeds_etcd_kubeadm_enabled: {2.18.0: true, 2.28.0: false}
  # Whether dual stack is asked for with ipv6_stack, or with enable_dual_stack_networks.
  has_ipv6_stack: {2.18.0: false, 2.28.0: true}
  # Whether the tag kube-apiserver also selects the tasks that read the live key, or only the one that writes.
  apiserver_tag_reads_key: {2.18.0: false, 2.24.0: true}
  # Whether an upgrade gives kubeadm the inventory's settings, or leaves it to use the cluster's ConfigMap.
  upgrade_applies_inventory: {2.18.0: true, 2.26.0: false, 2.27.1: true}
  # Whether a kubelet gets an IPv6 address from the default route too, and not only from ip6.
  ipv6_from_route: {2.18.0: false, 2.28.0: true}
  has_authentication_config: {2.18.0: false, 2.31.0: true}
  can_remove_anonymous_access: {2.18.0: false, 2.25.0: true}
  writes_pod_security: {2.18.0: false, 2.20.0: true}
  # Whether kubelet_node_custom_flags and kubelet_node_config_extra_args are read.
  has_kubelet_node_variables: {2.18.0: true, 2.27.0: false}
  # Whether a load balancer without apiserver_loadbalancer_domain_name is called by its address.
  calls_balancer_by_address: {2.18.0: false, 2.30.0: true}
  # Whether it writes the load balancer's name and address into /etc/hosts.
  pins_balancer_name: {2.18.0: true, 2.29.0: false}
  # The parts of the default kubelet_secure_addresses. Without any, the release has no address filter.
  address_filter:
    2.18.0: []
    2.20.0: [control plane by ansible_host]
    2.21.0: [control plane]
    2.25.0: [localhost, link-local, IPv4 pods, nodes]
    2.28.0: [localhost, link-local, pods, nodes]

# What cannot change in place, with what happens if it does. `risk` marks those that a cluster can live through.
fixed:
  kube_service_addresses: &services
    effect: Services keep addresses outside the new range, so the API and DNS are no longer where pods look for them
  kube_service_addresses_ipv6: *services
  kube_pods_subnet: &pods
    effect: nodes and pods keep their addresses, which are then routed and masqueraded as foreign
  kube_pods_subnet_ipv6: *pods
  ipv4_stack:
    effect: the first address family changes, and the API is no longer where Services and nodes have it
  ipv6_stack: &families
    effect: Services and nodes keep IPv6 addresses that the control plane no longer accepts
  enable_dual_stack_networks: *families
  kube_network_node_prefix:
    effect: existing nodes keep their ranges, and new nodes get another size
    risk: true
  dns_domain:
    effect: running pods keep the old search domains, and the issuer of every service-account token changes
  kube_network_plugin:
    effect: nothing removes the old plugin, and each node obeys whichever configuration comes first by name
  container_manager:
    effect: Kubespray drains the node and removes the old runtime, with its images and any etcd that runs in it
    risk: true
    one_host_at_a_time: true
  containerd_storage_dir:
    effect: containerd starts without its images and containers, while their processes go on running
    risk: true
  etcd_deployment_type:
    effect: a second etcd is set up beside the one that holds the data, or that one is stopped
  etcd_data_dir:
    effect: the members restart on an empty folder
  kube_override_hostname:
    effect: the kubelet takes a name that its certificate does not allow, and its Node is left behind
  calico_ipip_mode: &encapsulation
    effect: nodes disagree on the encapsulation, and traffic between them is lost
  calico_vxlan_mode: *encapsulation
  calico_network_backend:
    effect: routes between nodes are lost unless the pool's encapsulation has been moved first
    risk: true
  flannel_backend_type: *encapsulation
  calico_pool_blocksize:
    effect: a pool's block size cannot change, and Kubespray stops without naming the value that differs
  calico_pool_cidr:
    effect: a pool's range cannot change, and Kubespray stops without naming the value that differs
  calico_datastore:
    effect: Calico starts on an empty datastore, and hands out addresses that are in use
  cilium_ipam_mode:
    effect: Cilium hands out addresses anew, and running pods lose their network
  cilium_identity_allocation_mode:
    effect: identities are allocated anew, and network policies drop traffic until every agent has restarted
    risk: true

# Words in the name of a CNI configuration, and the plugin that writes it.
cni_files:
  calico: calico
  canal: canal
  cilium: cilium
  flannel: flannel
  kube-ovn: kube-ovn
  kuberouter: kube-router
  macvlan: macvlan
  weave: weave

# Variables that become flags. `unset` is what Kubernetes does without the flag; `switch` only makes it appear.
variable_flags:
  kube-apiserver:
    kube_api_anonymous_auth: {flag: anonymous-auth, unset: "true", unless: kube_apiserver_use_authentication_config_file}
    kube_api_runtime_config: {flag: runtime-config}
    kube_apiserver_admission_control_config_file: {flag: admission-control-config-file, switch: true}
    kube_apiserver_disable_admission_plugins: {flag: disable-admission-plugins}
    kube_apiserver_enable_admission_plugins: {flag: enable-admission-plugins}
    kube_apiserver_feature_gates: {flag: feature-gates}
    kube_apiserver_node_port_range: {flag: service-node-port-range, unset: 30000-32767}
    kube_apiserver_request_timeout: {flag: request-timeout, unset: 1m0s}
    kube_feature_gates: {flag: feature-gates, unless: kube_apiserver_feature_gates}
    kube_profiling: {flag: profiling, unset: "true"}
    kube_webhook_token_auth: {flag: authentication-token-webhook-config-file, switch: true}
    kubernetes_audit: {flag: audit-log-path, switch: true}
    kubernetes_audit_webhook: {flag: audit-webhook-config-file, switch: true}
    event_ttl_duration: {flag: event-ttl, unset: 1h0m0s}
    tls_cipher_suites: {flag: tls-cipher-suites}
    tls_min_version: {flag: tls-min-version}
  kube-controller-manager:
    kube_controller_feature_gates: {flag: feature-gates}
    kube_controller_manager_bind_address: {flag: bind-address}
    kube_controller_node_monitor_grace_period: {flag: node-monitor-grace-period}
    kube_controller_terminated_pod_gc_threshold: {flag: terminated-pod-gc-threshold, unset: "12500"}
    kube_feature_gates: {flag: feature-gates, unless: kube_controller_feature_gates}
  kube-scheduler:
    kube_feature_gates: {flag: feature-gates, unless: kube_scheduler_feature_gates}
    kube_scheduler_bind_address: {flag: bind-address}
    kube_scheduler_feature_gates: {flag: feature-gates}
extra_arguments:
  kube-apiserver: kube_kubeadm_apiserver_extra_args
  kube-controller-manager: kube_kubeadm_controller_extra_args
  kube-scheduler: kube_kubeadm_scheduler_extra_args

# By the start of their names: those of template_flags that need one of these variables to be on.
switched_flags:
  audit-: [kubernetes_audit, kubernetes_audit_webhook]
  oidc-: [kube_oidc_auth]
# Every flag that the template of some release may give kubeadm by itself.
template_flags:
  kube-apiserver: >-
    admission-control-config-file allow-privileged anonymous-auth apiserver-count audit-log-maxage audit-log-maxbackup
    audit-log-maxsize audit-log-path audit-policy-file audit-webhook-batch-max-size audit-webhook-batch-max-wait
    audit-webhook-config-file audit-webhook-mode authentication-config authentication-token-webhook-config-file
    authorization-config authorization-mode authorization-webhook-config-file bind-address cloud-config cloud-provider
    default-not-ready-toleration-seconds default-unreachable-toleration-seconds disable-admission-plugins
    enable-admission-plugins enable-aggregator-routing encryption-provider-config endpoint-reconciler-type
    etcd-compaction-interval etcd-servers-overrides event-ttl feature-gates insecure-bind-address insecure-port
    kubelet-certificate-authority kubelet-preferred-address-types oidc-ca-file oidc-client-id oidc-groups-claim
    oidc-groups-prefix oidc-issuer-url oidc-username-claim oidc-username-prefix profiling request-timeout runtime-config
    service-account-lookup service-cluster-ip-range service-node-port-range storage-backend tls-cipher-suites
    tls-min-version token-auth-file tracing-config-file
  kube-controller-manager: >-
    allocate-node-cidrs bind-address cloud-config cloud-provider cluster-cidr configure-cloud-routes feature-gates
    flex-volume-plugin-dir leader-elect-lease-duration leader-elect-renew-deadline node-cidr-mask-size
    node-cidr-mask-size-ipv4 node-cidr-mask-size-ipv6 node-monitor-grace-period node-monitor-period profiling
    service-cluster-ip-range terminated-pod-gc-threshold tls-cipher-suites tls-min-version
  kube-scheduler: bind-address config feature-gates profiling tls-cipher-suites tls-min-version

# Tags that changed their name. The control plane's own are in the installer's release data.
renamed_tags:
  bootstrap-os: {to: bootstrap_os, since: 2.28.0}
# Releases that stop at their start on one of these, with a clear message.
asserted_tags:
  master: ["2.29"]

# Kubespray renews what is in these in every run.
add_on_namespaces: >-
  calico-apiserver cert-manager ingress-nginx kube-flannel kube-system local-path-storage metallb-system
  node-feature-discovery scheduler-plugins

# The flags with a single value that Kubespray's template gives kubeadm beside the operator's extra arguments.
#   variable: what the operator sets for it      value: where it is more than that variable
#   when: the template's condition               since: the first release
#   late: it comes after the extra arguments
own_flags:
  kube-apiserver:
    admission-control-config-file:
      variable: kube_apiserver_admission_control_config_file
      value: "{{ kube_config_dir }}/admission-controls.yaml"
      when: kube_apiserver_admission_control_config_file
      since: 2.19.0
    allow-privileged: {value: "true"}
    anonymous-auth: {variable: kube_api_anonymous_auth, when: not kube_apiserver_use_authentication_config_file}
    apiserver-count: {variable: kube_apiserver_count}
    audit-log-maxage: {variable: audit_log_maxage, when: kubernetes_audit}
    audit-log-maxbackup: {variable: audit_log_maxbackups, when: kubernetes_audit}
    audit-log-maxsize: {variable: audit_log_maxsize, when: kubernetes_audit}
    audit-log-path: {variable: audit_log_path, when: kubernetes_audit}
    audit-policy-file: {variable: audit_policy_file, when: kubernetes_audit or kubernetes_audit_webhook}
    audit-webhook-batch-max-size:
      {variable: audit_webhook_batch_max_size, when: kubernetes_audit_webhook and audit_webhook_mode == "batch"}
    audit-webhook-batch-max-wait:
      {variable: audit_webhook_batch_max_wait, when: kubernetes_audit_webhook and audit_webhook_mode == "batch"}
    audit-webhook-config-file: {variable: audit_webhook_config_file, when: kubernetes_audit_webhook}
    audit-webhook-mode: {variable: audit_webhook_mode, when: kubernetes_audit_webhook}
    authentication-config:
      variable: kube_apiserver_use_authentication_config_file
      value: "{{ kube_config_dir }}/apiserver-authentication-config-{{ kube_apiserver_authentication_config_api_version }}.yaml"
      when: kube_apiserver_use_authentication_config_file
      since: 2.31.0
    authentication-token-webhook-config-file:
      variable: kube_webhook_token_auth
      value: "{{ kube_config_dir }}/webhook-token-auth-config.yaml"
      when: kube_webhook_token_auth
    authorization-config:
      variable: kube_apiserver_use_authorization_config_file
      value: "{{ kube_config_dir }}/apiserver-authorization-config-{{ kube_apiserver_authorization_config_api_version }}.yaml"
      when: kube_apiserver_use_authorization_config_file
      since: 2.28.0
    authorization-webhook-config-file:
      variable: kube_webhook_authorization
      value: "{{ kube_config_dir }}/webhook-authorization-config.yaml"
      when: kube_webhook_authorization and not kube_apiserver_use_authorization_config_file
    bind-address: {variable: kube_apiserver_bind_address}
    default-not-ready-toleration-seconds: {variable: kube_apiserver_pod_eviction_not_ready_timeout_seconds}
    default-unreachable-toleration-seconds: {variable: kube_apiserver_pod_eviction_unreachable_timeout_seconds}
    enable-aggregator-routing: {variable: kube_api_aggregator_routing}
    endpoint-reconciler-type: {value: lease}
    etcd-compaction-interval: {variable: kube_apiserver_etcd_compaction_interval, since: 2.24.0}
    event-ttl: {variable: event_ttl_duration, late: true}
    kubelet-certificate-authority:
      variable: kubelet_rotate_server_certificates
      value: "{{ kube_cert_dir }}/ca.crt"
      when: kubelet_rotate_server_certificates
      late: true
    oidc-ca-file:
      variable: kube_oidc_ca_file
      when: &oidc >-
        kube_oidc_auth and kube_oidc_url is defined and kube_oidc_client_id is defined
        and not kube_apiserver_use_authentication_config_file
    oidc-client-id: {variable: kube_oidc_client_id, when: *oidc}
    oidc-groups-claim: {variable: kube_oidc_groups_claim, when: *oidc}
    oidc-groups-prefix: {variable: kube_oidc_groups_prefix, when: *oidc}
    oidc-issuer-url: {variable: kube_oidc_url, when: *oidc}
    oidc-username-claim: {variable: kube_oidc_username_claim, when: *oidc}
    oidc-username-prefix: {variable: kube_oidc_username_prefix, when: *oidc}
    profiling: {variable: kube_profiling}
    request-timeout: {variable: kube_apiserver_request_timeout}
    service-account-lookup:
      {variable: kube_apiserver_service_account_lookup, when: kube_apiserver_service_account_lookup, since: 2.19.0}
    service-cluster-ip-range: &service_ranges {variable: kube_service_addresses, value: "{{ kube_service_subnets }}"}
    service-node-port-range: {variable: kube_apiserver_node_port_range}
    storage-backend: {variable: kube_apiserver_storage_backend}
    tls-min-version: &tls {variable: tls_min_version, late: true}
    tracing-config-file:
      variable: kube_apiserver_tracing
      value: "{{ kube_config_dir }}/tracing/apiserver-tracing.yaml"
      when: kube_apiserver_tracing
      since: 2.25.0
      late: true
  kube-controller-manager:
    allocate-node-cidrs:
      variable: calico_ipam_host_local
      value: "false"
      when: kube_network_plugin == "calico" and not calico_ipam_host_local
      since: 2.23.2
    bind-address: {variable: kube_controller_manager_bind_address}
    cluster-cidr: {variable: kube_pods_subnet, value: "{{ kube_pods_subnets }}", when: kube_network_plugin != "kube-ovn"}
    configure-cloud-routes: {value: "false", when: kube_network_plugin != "cloud", late: true}
    flex-volume-plugin-dir: {variable: kubelet_flexvolumes_plugins_dir, late: true}
    leader-elect-lease-duration: {variable: kube_controller_manager_leader_elect_lease_duration}
    leader-elect-renew-deadline: {variable: kube_controller_manager_leader_elect_renew_deadline}
    node-cidr-mask-size-ipv4:
      variable: kube_network_node_prefix
      when: ipv4_stack and (kube_network_plugin != "calico" or calico_ipam_host_local)
      since: 2.28.0
    node-cidr-mask-size-ipv6:
      variable: kube_network_node_prefix_ipv6
      when: ipv6_stack and (kube_network_plugin != "calico" or calico_ipam_host_local)
    node-monitor-grace-period: {variable: kube_controller_node_monitor_grace_period}
    node-monitor-period: {variable: kube_controller_node_monitor_period}
    profiling: {variable: kube_profiling}
    service-cluster-ip-range: *service_ranges
    terminated-pod-gc-threshold: {variable: kube_controller_terminated_pod_gc_threshold}
    tls-min-version: *tls
  kube-scheduler:
    bind-address: {variable: kube_scheduler_bind_address}
    config: {value: "{{ kube_config_dir }}/kubescheduler-config.yaml"}
    profiling: {variable: kube_profiling, since: 2.27.0}
    tls-min-version: *tls

# Variables by the first release that no longer reads them.
# Internal ones, images, checksums, and the credentials of the in-tree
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
removed_add_ons:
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

# `needs` is the strictest PodSecurity level that admits all of an add-on's pods; without it, they are not known.
# `namespace` is a variable and its default.
# `if_off` holds what differs where a variable turns a part off.
add_ons:
  - name: kube-proxy, the network plugin and the other pods of kube-system
    namespace: ["", kube-system]
    needs: privileged
    because: they use the host's network, and privileges
  - name: calico-apiserver
    enabled: calico_apiserver_enabled
    plugin: calico
    tags: [network]
    namespace: ["", calico-apiserver]
    needs: baseline
    because: it runs as root, with no seccomp profile
    then: Its APIService stays unavailable, so that no namespace can be deleted.
  - name: cert-manager
    enabled: cert_manager_enabled
    releases: ["2.18", "2.20"]
    tags: [apps, ingress-controller, cert-manager]
    namespace: [cert_manager_namespace, cert-manager]
    needs: baseline
    because: it keeps its capabilities, and has no seccomp profile
  - name: cert-manager
    enabled: cert_manager_enabled
    releases: ["2.21", ""]
    tags: [apps, ingress-controller, cert-manager]
    namespace: [cert_manager_namespace, cert-manager]
    needs: restricted
  - name: ingress-nginx
    enabled: ingress_nginx_enabled
    releases: ["2.18", "2.30"]
    tags: [apps, ingress-controller, ingress-nginx]
    namespace: [ingress_nginx_namespace, ingress-nginx]
    needs: privileged
    because: it binds ports of the host
  - name: alb-ingress-controller
    enabled: ingress_alb_enabled
    tags: [apps, ingress-controller, ingress_alb]
    namespace: [alb_ingress_controller_namespace, kube-system]
    needs: baseline
    because: it has no security context
  - name: MetalLB
    enabled: metallb_enabled
    releases: ["2.18", "2.21"]
    tags: [apps, metallb]
    namespace: ["", metallb-system]
    needs: privileged
    because: its speaker uses the host's network
    if_off: {metallb_speaker_enabled: {needs: baseline, because: its controller has no seccomp profile}}
  - name: MetalLB
    enabled: metallb_enabled
    releases: ["2.22", ""]
    tags: [apps, metallb]
    namespace: [metallb_namespace, metallb-system]
    labels_namespace: true
    needs: privileged
  - name: local-path-provisioner
    enabled: local_path_provisioner_enabled
    tags: [apps, external-provisioner, local-path-provisioner]
    namespace: [local_path_provisioner_namespace, local-path-storage]
    needs: privileged
    because: the helper pods that make each volume mount a folder of the host
  - name: local-volume-provisioner
    enabled: local_volume_provisioner_enabled
    tags: [apps, external-provisioner, local-volume-provisioner]
    namespace: [local_volume_provisioner_namespace, kube-system]
    needs: privileged
    because: it is privileged, and mounts folders of the host
  - name: cephfs-provisioner
    enabled: cephfs_provisioner_enabled
    releases: ["2.18", "2.27"]
    tags: [apps, external-provisioner, cephfs-provisioner]
    namespace: [cephfs_provisioner_namespace, cephfs-provisioner]
    needs: baseline
    because: it has no security context
  - name: rbd-provisioner
    enabled: rbd_provisioner_enabled
    releases: ["2.18", "2.27"]
    tags: [apps, external-provisioner, rbd-provisioner]
    namespace: [rbd_provisioner_namespace, rbd-provisioner]
    needs: baseline
    because: it has no security context
  - name: netchecker
    enabled: deploy_netchecker
    releases: ["2.18", "2.30"]
    tags: [apps, netchecker]
    namespace: [netcheck_namespace, default]
    needs: privileged
    because: one of its agents uses the host's network
  - name: kubernetes-dashboard
    enabled: dashboard_enabled
    releases: ["2.18", "2.30"]
    tags: [apps, dashboard]
    namespace: [dashboard_namespace, kube-system]
    needs: baseline
    because: it keeps its capabilities, and does not set runAsNonRoot
  - name: registry
    enabled: registry_enabled
    tags: [apps, registry]
    namespace: [registry_namespace, kube-system]
    needs: baseline
    because: it keeps its capabilities, and has no seccomp profile
  - name: snapshot-controller
    enabled: csi_snapshot_controller_enabled
    tags: [apps, snapshots, csi-driver, snapshot-controller]
    namespace: [snapshot_controller_namespace, kube-system]
    needs: baseline
    because: it has no security context
  - name: vsphere-csi
    enabled: vsphere_csi_enabled
    tags: [apps, csi-driver, vsphere-csi-driver]
    namespace: [vsphere_csi_namespace, kube-system]
    needs: privileged
    because: its node plugin is privileged
  - name: node-feature-discovery
    enabled: node_feature_discovery_enabled
    releases: ["2.25", ""]
    tags: [apps, node_feature_discovery]
    namespace: [node_feature_discovery_namespace, node-feature-discovery]
    needs: privileged
    because: its worker mounts folders of the host
  - name: scheduler-plugins
    enabled: scheduler_plugins_enabled
    releases: ["2.25", ""]
    kubernetes: ["", "1.28"]
    tags: [apps, scheduler_plugins]
    namespace: [scheduler_plugins_namespace, scheduler-plugins]
    needs: baseline
    because: it has no security context
    then: Kubespray waits for it, and fails.
  - name: the chart of the network plugin
    enabled: custom_cni_chart_release_name
    plugin: custom_cni
    releases: ["2.24", ""]
    tags: [network]
    namespace: [custom_cni_chart_namespace, kube-system]
    needs: privileged
    because: a network plugin uses the host's network
    then: Helm waits for it, and fails.
  - name: kubelet-csr-approver
    enabled: kubelet_csr_approver_enabled
    releases: ["2.22", ""]
    tags: [apps, kubelet-csr-approver]
    namespace: [kubelet_csr_approver_namespace, kube-system]
  - name: Argo CD
    enabled: argocd_enabled
    tags: [apps, argocd]
    namespace: [argocd_namespace, argocd]

# Settings that need another. A rule holds when all of `when` does. `of` says whose variables count: those of the API
# server, or of each kubelet.
#   when: {variable: {test: argument}}, with the tests of hardening.prerequisite. A dot leads into a mapping.
#   fix:  `set` and `unless_set` give values; `add` and `remove` change a list. `text` comes before them.
prerequisites:
  - name: rate limit without its file
    of: apiserver
    when:
      kube_apiserver_enable_admission_plugins: {has: [EventRateLimit]}
      kube_apiserver_admission_control_config_file: {is: false}
      kube_kubeadm_apiserver_extra_args.admission-control-config-file: {is: false}
    releases: ["2.19", ""]
    message: The API server will not start, because EventRateLimit has no configuration.
    fix:
      set: {kube_apiserver_admission_control_config_file: true}
      unless_set: &limits
        kube_apiserver_admission_event_rate_limits: {per_namespace: {type: Namespace, qps: 50, burst: 100}}

  - name: rate limit without limits
    of: apiserver
    when:
      kube_apiserver_enable_admission_plugins: {has: [EventRateLimit]}
      kube_apiserver_admission_control_config_file: {is: true}
      kube_apiserver_admission_event_rate_limits: {is: false}
      kube_kubeadm_apiserver_extra_args.admission-control-config-file: {is: false}
    releases: ["2.19", ""]
    message: The API server will not start, because EventRateLimit is given no limit.
    fix: {set: *limits}

  - name: image policy without its file
    of: apiserver
    when:
      kube_apiserver_enable_admission_plugins: {has: [ImagePolicyWebhook]}
      kube_kubeadm_apiserver_extra_args.admission-control-config-file: {is: false}
    releases: ["2.18", ""]
    message: ImagePolicyWebhook needs a configuration, for which Kubespray has no template. No API server will start.
    fix:
      text: Name a file of your own as admission-control-config-file in kube_kubeadm_apiserver_extra_args, or set
      remove: {kube_apiserver_enable_admission_plugins: [ImagePolicyWebhook]}

  - name: plugin on and off
    of: apiserver
    when:
      kube_apiserver_disable_admission_plugins: {shares_with: kube_apiserver_enable_admission_plugins}
    message: The API server will not start, because an admission plugin is both enabled and disabled.
    fix:
      remove: {kube_apiserver_disable_admission_plugins: kube_apiserver_enable_admission_plugins}

  - name: PodSecurityPolicy is gone
    of: apiserver
    when:
      podsecuritypolicy_enabled: {is: true}
    releases: ["2.18", "2.23"]
    kubernetes: ["1.25", ""]
    message: The API server will not start, because Kubernetes 1.25 removed the admission plugin PodSecurityPolicy.
    fix: {set: {podsecuritypolicy_enabled: false}}

  - name: default level without its file
    of: apiserver
    severity: warning
    when:
      kube_pod_security_use_default: {is: true}
      kube_apiserver_admission_control_config_file: {is: false}
    releases: ["2.20", ""]
    message: The default PodSecurity level will not be enforced, because no admission configuration is written.
    fix:
      set: {kube_apiserver_admission_control_config_file: true}
      add: {kube_apiserver_enable_admission_plugins: [PodSecurity]}

  - name: default level without its plugin
    of: apiserver
    severity: warning
    when:
      kube_pod_security_use_default: {is: true}
      kube_apiserver_admission_control_config_file: {is: true}
      kube_apiserver_enable_admission_plugins: {lacks: [PodSecurity]}
    releases: ["2.20", ""]
    message: The default PodSecurity level will not be enforced, because only the plugins that are listed are configured.
    fix:
      add: {kube_apiserver_enable_admission_plugins: [PodSecurity]}

  - name: unknown level
    of: apiserver
    when:
      <<: &default_level
        kube_pod_security_use_default: {is: true}
        kube_apiserver_admission_control_config_file: {is: true}
        kube_apiserver_enable_admission_plugins: {has: [PodSecurity]}
      kube_pod_security_default_enforce: {unlike: privileged|baseline|restricted}
    releases: ["2.20", ""]
    message: The API server will not start, because the PodSecurity level is not privileged, baseline or restricted.
    fix: {set: {kube_pod_security_default_enforce: baseline}}

  - name: unknown version of the standards
    of: apiserver
    when:
      <<: *default_level
      kube_pod_security_default_enforce_version: {unlike: 'latest|v1\.(0|[1-9]\d*)'}
    releases: ["2.20", ""]
    message: The API server will not start, because the PodSecurity version is neither latest nor of the form v1.34.
    fix: {set: {kube_pod_security_default_enforce_version: latest}}

  - name: no authorizer for nodes
    of: apiserver
    when:
      authorization_modes: {lacks: [Node, AlwaysAllow, Webhook, ABAC]}
      kube_apiserver_use_authorization_config_file: {is: false}
    message: Kubelets will be refused by the API, because RBAC alone grants them nothing.
    fix: {set: {authorization_modes: [Node, RBAC]}}

  - name: webhook mode without its file
    of: apiserver
    when:
      authorization_modes: {has: [Webhook]}
      kube_webhook_authorization: {is: false}
      kube_apiserver_use_authorization_config_file: {is: false}
      kube_kubeadm_apiserver_extra_args.authorization-webhook-config-file: {is: false}
    message: The API server will not start, because the authorization mode Webhook has no configuration.
    fix:
      text: Set kube_webhook_authorization and kube_webhook_authorization_url, or
      remove: {authorization_modes: [Webhook]}

  - name: webhook file without its mode
    of: apiserver
    when:
      kube_webhook_authorization: {is: true}
      authorization_modes: {lacks: [Webhook]}
      kube_apiserver_use_authorization_config_file: {is: false}
    message: The API server will not start, because it is given an authorization webhook without the mode Webhook.
    fix:
      add: {authorization_modes: [Webhook]}

  - name: token webhook without its address
    of: apiserver
    when:
      kube_webhook_token_auth: {is: true}
      kube_webhook_token_auth_url: {is: false}
    message: The run will fail, because the authentication webhook has no address.
    fix:
      text: Set kube_webhook_token_auth_url, or
      set: {kube_webhook_token_auth: false}

  - name: OIDC without its issuer
    of: apiserver
    severity: warning
    when:
      kube_oidc_auth: {is: true}
      kube_oidc_url: {is: false}
      kube_apiserver_use_authentication_config_file: {is: false}
    message: OIDC will stay off, because Kubespray passes its flags only with an issuer and a client id.
    fix: &oidc_rule
      text: Set kube_oidc_url and kube_oidc_client_id, or
      set: {kube_oidc_auth: false}

  - name: OIDC without its client
    of: apiserver
    severity: warning
    when:
      kube_oidc_auth: {is: true}
      kube_oidc_url: {is: true}
      kube_oidc_client_id: {is: false}
      kube_apiserver_use_authentication_config_file: {is: false}
    message: OIDC will stay off, because Kubespray passes its flags only with an issuer and a client id.
    fix: *oidc_rule

  - name: no cipher for HTTP/2
    of: apiserver
    when:
      tls_cipher_suites:
        is: true
        lacks: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]
      tls_min_version: {lacks: [VersionTLS13]}
    message: The API server will not start, because HTTP/2 needs a cipher suite with AES_128_GCM_SHA256.
    fix:
      add: {tls_cipher_suites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]}

  - name: token discovery without anonymous access
    of: kubelet
    when:
      remove_anonymous_access: {is: true}
      kubeadm_use_file_discovery: {is: false}
    releases: ["2.25", ""]
    only_joining: true
    message: The node cannot join, because token discovery reads cluster-info without credentials.
    fix: {set: {kubeadm_use_file_discovery: true}}

  - name: control plane without static pods
    of: kubelet
    when:
      kubelet_static_pod_path: {like: ""}
      group_names: {has: [kube_control_plane]}
    releases: ["2.29", "2.30"]
    message: The kubelet will run no static pod, so this host has no API server, scheduler or controller manager.
    fix: &static_pods
      text: An empty path suits only workers behind an external load balancer. For these hosts, set
      set: {kubelet_static_pod_path: "{{ kube_manifest_dir }}"}

  - name: local balancer without static pods
    of: kubelet
    when:
      kubelet_static_pod_path: {like: ""}
      group_names: {lacks: [kube_control_plane]}
      loadbalancer_apiserver_localhost: {is: true}
    releases: ["2.29", "2.30"]
    message: The kubelet will not reach the API, because its load balancer on localhost is a static pod.
    fix: *static_pods

  - name: serving certificates without their gate
    of: kubelet
    when:
      kubelet_rotate_server_certificates: {is: true}
      kubelet_feature_gates: {has: [RotateKubeletServerCertificate=false]}
    releases: ["2.19", ""]
    message: The kubelet will not start, because serverTLSBootstrap needs the gate RotateKubeletServerCertificate.
    fix:
      remove: {kubelet_feature_gates: [RotateKubeletServerCertificate=false]}

  - name: default seccomp profile without its gate
    of: kubelet
    when:
      kubelet_seccomp_default: {is: true}
      kubelet_feature_gates: {lacks: [SeccompDefault=true]}
      kube_feature_gates: {lacks: [SeccompDefault=true]}
    releases: ["2.19", ""]
    kubernetes: ["1.22", "1.24"]
    message: The kubelet will not start, because before Kubernetes 1.25 seccompDefault needs the gate SeccompDefault.
    fix:
      add: {kubelet_feature_gates: [SeccompDefault=true]}

  - name: metrics without tokens
    of: kubelet
    when:
      metrics_server_enabled: {is: true}
      kubelet_authentication_token_webhook: {is: false}
    message: The kubelet will refuse metrics-server's token, so there are no metrics of this node.
    fix: {set: {kubelet_authentication_token_webhook: true}}
