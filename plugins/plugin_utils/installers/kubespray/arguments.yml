---
# The flags with a single value that Kubespray's template gives kubeadm beside the operator's extra arguments.
# A test compares this with the templates of the tags.
#   variable: what the operator sets for it      value: where it is more than that variable
#   when: the template's condition               since: the first release
#   late: it comes after the extra arguments
covers: {Kubespray: [2.18.0, 2.31.0]}

flags:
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
    service-cluster-ip-range: &services {variable: kube_service_addresses, value: "{{ kube_service_subnets }}"}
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
    service-cluster-ip-range: *services
    terminated-pod-gc-threshold: {variable: kube_controller_terminated_pod_gc_threshold}
    tls-min-version: *tls
  kube-scheduler:
    bind-address: {variable: kube_scheduler_bind_address}
    config: {value: "{{ kube_config_dir }}/kubescheduler-config.yaml"}
    profiling: {variable: kube_profiling, since: 2.27.0}
    tls-min-version: *tls

# For where there is no checkout. A mapping gives the tag where a value first holds.
defaults:
  audit_log_maxage: 30
  audit_log_maxbackups: {2.18.0: 1, 2.22.0: 10}
  audit_log_maxsize: 100
  audit_log_path: /var/log/audit/kube-apiserver-audit.log
  audit_policy_file: "{{ kube_config_dir }}/audit-policy/apiserver-audit-policy.yaml"
  audit_webhook_batch_max_size: 100
  audit_webhook_batch_max_wait: 1s
  audit_webhook_config_file: "{{ kube_config_dir }}/audit-policy/apiserver-audit-webhook-config.yaml"
  audit_webhook_mode: batch
  calico_ipam_host_local: false
  enable_dual_stack_networks: false
  event_ttl_duration: 1h0m0s
  ipv4_stack: true
  ipv6_stack: "{{ enable_dual_stack_networks }}"
  kube_api_aggregator_routing: false
  kube_api_anonymous_auth: true
  kube_apiserver_admission_control_config_file: false
  kube_apiserver_bind_address: &any_address {2.18.0: 0.0.0.0, 2.28.0: "::"}
  kube_apiserver_count: "{{ groups['kube_control_plane'] | length }}"
  kube_apiserver_etcd_compaction_interval: 5m0s
  kube_apiserver_node_port_range: 30000-32767
  kube_apiserver_pod_eviction_not_ready_timeout_seconds: "300"
  kube_apiserver_pod_eviction_unreachable_timeout_seconds: "300"
  kube_apiserver_request_timeout: 1m0s
  kube_apiserver_service_account_lookup: true
  kube_apiserver_storage_backend: etcd3
  kube_apiserver_tracing: false
  kube_apiserver_use_authentication_config_file: false
  kube_apiserver_use_authorization_config_file: false
  kube_controller_manager_bind_address: *any_address
  kube_controller_manager_leader_elect_lease_duration: 15s
  kube_controller_manager_leader_elect_renew_deadline: 10s
  kube_controller_node_monitor_grace_period: 40s
  kube_controller_node_monitor_period: 5s
  kube_controller_terminated_pod_gc_threshold: 12500
  kube_network_node_prefix: 24
  kube_network_node_prefix_ipv6: 120
  kube_network_plugin: calico
  kube_oidc_auth: false
  kube_pods_subnet: 10.233.64.0/18
  kube_pods_subnet_ipv6: fd85:ee78:d8a6:8607::1:0000/112
  kube_pods_subnets: "{{ ([kube_pods_subnet] * (ipv4_stack | bool) + [kube_pods_subnet_ipv6] * (ipv6_stack | bool)) | join(',') }}"
  kube_profiling: false
  kube_scheduler_bind_address: *any_address
  kube_service_addresses: 10.233.0.0/18
  kube_service_addresses_ipv6: fd85:ee78:d8a6:8607::1000/116
  kube_service_subnets: >-
    {{ ([kube_service_addresses] * (ipv4_stack | bool) + [kube_service_addresses_ipv6] * (ipv6_stack | bool)) | join(',') }}
  kube_webhook_authorization: false
  kube_webhook_token_auth: false
  kubelet_flexvolumes_plugins_dir: /usr/libexec/kubernetes/kubelet-plugins/volume/exec
  kubelet_rotate_server_certificates: false
  kubernetes_audit: false
  kubernetes_audit_webhook: false
