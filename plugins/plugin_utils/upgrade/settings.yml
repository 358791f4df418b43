---
# Kubespray's variables, by what they do to a live cluster.
covers: {Kubespray: [2.18.0, 2.31.0]}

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
flags:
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

# The namespaces of Kubespray's add-ons. Verify counts their workloads as the cluster's own.
add_on_namespaces:
  - calico-apiserver
  - cert-manager
  - ingress-nginx
  - kube-flannel
  - kube-system
  - local-path-storage
  - metallb-system
  - node-feature-discovery
  - scheduler-plugins
# And those of network plugins that Kubespray does not install.
network_namespaces: [calico-system, tigera-operator]

# Words in the names of the workloads that give a node its network, and that clear its cloud taint.
network_daemons: [calico-node, canal, cilium, flannel, kube-ovn, kube-router, weave]
cloud_controllers: [cloud-controller, cloud-provider]
