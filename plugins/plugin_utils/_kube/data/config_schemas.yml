---
# Written by `python -m tools.config_data`. Do not edit it.
# A type is a scalar, a struct's name, []TYPE for a list, or {}TYPE for a mapping. After it stand the minors
# of `read` that lack the key. `ends` has the last minor that was read of each package, and `kinds_end`
# that of which all kinds are listed. `absent_until` has the last minor that is known to lack a newer kind.
absent_until:
  apiserver.config.k8s.io/v1 AuthenticationConfiguration: 33
  apiserver.config.k8s.io/v1 AuthorizationConfiguration: 31
  apiserver.config.k8s.io/v1 TracingConfiguration: 33
  apiserver.config.k8s.io/v1alpha1 AuthenticationConfiguration: 25
  apiserver.config.k8s.io/v1alpha1 AuthorizationConfiguration: 25
  apiserver.config.k8s.io/v1beta1 AuthenticationConfiguration: 29
  apiserver.config.k8s.io/v1beta1 AuthorizationConfiguration: 29
  apiserver.config.k8s.io/v1beta1 TracingConfiguration: 25
  kubeadm.k8s.io/v1beta4 ClusterConfiguration: 25
  kubeadm.k8s.io/v1beta4 InitConfiguration: 25
  kubeadm.k8s.io/v1beta4 JoinConfiguration: 25
  kubeadm.k8s.io/v1beta4 UpgradeConfiguration: 29
ciphers:
  - TLS_AES_128_GCM_SHA256
  - TLS_AES_256_GCM_SHA384
  - TLS_CHACHA20_POLY1305_SHA256
  - TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA
  - TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256
  - TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256
  - TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA
  - TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384
  - TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305
  - TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256
  - TLS_ECDHE_ECDSA_WITH_RC4_128_SHA
  - TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA
  - TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA
  - TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256
  - TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
  - TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA
  - TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384
  - TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305
  - TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256
  - TLS_ECDHE_RSA_WITH_RC4_128_SHA
  - TLS_RSA_WITH_3DES_EDE_CBC_SHA
  - TLS_RSA_WITH_AES_128_CBC_SHA
  - TLS_RSA_WITH_AES_128_CBC_SHA256
  - TLS_RSA_WITH_AES_128_GCM_SHA256
  - TLS_RSA_WITH_AES_256_CBC_SHA
  - TLS_RSA_WITH_AES_256_GCM_SHA384
  - TLS_RSA_WITH_RC4_128_SHA
containerd:
  releases:
    - 1.7.34
    - 2.3.4
  types:
    BinaryName: string
    CgroupsMode: string
    CriuImagePath: string
    CriuWorkPath: string
    ExecID: string
    Exit: bool
    ExternalUnixSockets: bool
    FileLocks: bool
    ImagePath: string
    IoGid: int
    IoUid: int
    NoNewKeyring: bool
    NoPivotRoot: bool
    OpenTcp: bool
    Root: string
    ShimCgroup: string
    SystemdCgroup: bool
    TaskApiAddress: string
    TaskApiVersion: int
    Terminal: bool
    WorkPath: string
    address: string
    append_vhd_footer: bool
    async_remove: bool
    base_image_size: string
    base_runtime_spec: string
    bin_dir: string
    blockio_config_file: string
    ca_file: string
    cert_file: string
    cgroup_writable: bool
    check_platform_supported: bool
    cni_conf_dir: string
    cni_max_conf_num: int
    concurrent_layer_fetch_buffer: int
    conf_dir: string
    conf_template: string
    config_path: string
    config_type: string
    content_sharing_policy: string
    default_runtime_name: string
    default_size: string
    deletion_threshold: int
    device_ownership_from_security_context: bool
    dial_timeout: string
    differ: string
    disable: bool
    disable_apparmor: bool
    disable_cgroup: bool
    disable_connections: bool
    disable_hugetlb_controller: bool
    disable_proc_mount: bool
    disable_snapshot_annotations: bool
    disable_tcp_service: bool
    discard_blocks: bool
    discard_unpacked_layers: bool
    dmverity_mode: string
    drain_exec_sync_io_timeout: string
    enable_cdi: bool
    enable_criu: bool
    enable_dmverity: bool
    enable_experimental_restore_via_create: bool
    enable_fsverity: bool
    enable_layer_integrity: bool
    enable_selinux: bool
    enable_tar_index: bool
    enable_tls_streaming: bool
    enable_unprivileged_icmp: bool
    enable_unprivileged_ports: bool
    format: string
    fs_options: string
    gid: int
    grpc_histogram: bool
    identitytoken: string
    ignore_blockio_not_enabled_errors: bool
    ignore_image_defined_volumes: bool
    ignore_rdt_not_enabled_errors: bool
    image_pull_progress_timeout: string
    image_pull_with_sync_fs: bool
    insecure: bool
    insecure_skip_verify: bool
    io_type: string
    ip_pref: string
    key_file: string
    key_model: string
    level: string
    log_trace_id: bool
    max_concurrent_downloads: int
    max_concurrent_unpacks: int
    max_concurrent_uploaded_layers: int
    max_conf_num: int
    max_container_log_line_size: int
    max_recv_message_size: int
    max_send_message_size: int
    max_verifiers: int
    mutation_threshold: int
    netns_mounts_under_state_dir: bool
    no_pivot: bool
    no_prometheus: bool
    no_shim: bool
    no_sync: bool
    oom_score: int
    optional: bool
    override_path: bool
    password: string
    path: string
    platform: string
    plugin_config_path: string
    plugin_dir: string
    plugin_path: string
    pool_name: string
    privileged_without_host_devices: bool
    privileged_without_host_devices_all_devices_allowed: bool
    protocol: string
    rdt_config_file: string
    recreate_scratch: bool
    restrict_oom_score_adj: bool
    returns: string
    root: string
    root_path: string
    runtime: string
    runtime_engine: string
    runtime_path: string
    runtime_root: string
    runtime_type: string
    sandbox_image: string
    sandbox_mode: string
    sandboxer: string
    sched_core: bool
    scratch_file: string
    selinux_category_range: int
    server: string
    service_name: string
    set_immutable: bool
    setup_serially: bool
    shim: string
    shim_debug: bool
    skip_verify: bool
    slow_chown: bool
    snapshotter: string
    socket_dir: string
    socket_path: string
    state: string
    stats_retention_period: string
    stream_idle_timeout: string
    stream_server_address: string
    stream_server_port: string
    sync_fs: bool
    sync_remove: bool
    systemd_cgroup: bool
    tcp_address: string
    tcp_tls_ca: string
    tcp_tls_cert: string
    tcp_tls_common_name: string
    tcp_tls_key: string
    temp: string
    tls_ca: string
    tls_cert: string
    tls_cert_file: string
    tls_common_name: string
    tls_key: string
    tls_key_file: string
    tolerate_missing_hugetlb_controller: bool
    type: string
    uid: int
    unformatted_scratch: bool
    unset_seccomp_profile: string
    upperdir_label: bool
    use_internal_loopback: bool
    use_local_image_pull: bool
    username: string
    version: int
covers:
  Kubernetes:
    - '1.25'
    - '1.36'
default_paths:
  kubelet:
    boot-id-file: /proc/sys/kernel/random/boot_id
    cert-dir: /var/lib/kubelet/pki
    container-hints: /etc/cadvisor/container_hints.json
    containerd: /run/containerd/containerd.sock
    machine-id-file: /etc/machine-id,/var/lib/dbus/machine-id
    resolv-conf: /etc/resolv.conf
    root-dir: /var/lib/kubelet
    volume-plugin-dir: /usr/libexec/kubernetes/kubelet-plugins/volume/exec/
ends:
  admission.v1: 34
  admission.v1alpha1: 34
  admission.v1beta1: 34
  apiserver.v1: 36
  apiserver.v1alpha1: 36
  apiserver.v1beta1: 36
  apps.v1: 36
  audit.v1: 36
  bootstraptoken.v1: 34
  component-base.v1alpha1: 34
  core.v1: 36
  eventratelimit.v1alpha1: 34
  kube-proxy.v1alpha1: 36
  kube-scheduler.v1: 36
  kube-scheduler.v1beta2: 25
  kube-scheduler.v1beta3: 25
  kubeadm.v1beta2: 25
  kubeadm.v1beta3: 34
  kubeadm.v1beta4: 34
  kubelet.v1beta1: 36
  logs.v1: 34
  meta.v1: 34
  storage.v1: 36
  tracing.v1: 34
flags:
  etcd:
    auth-token-ttl: uint64
    auto-tls: bool
    backend-batch-interval: duration
    backend-batch-limit: int64
    bcrypt-cost: uint64
    client-cert-auth: bool
    election-timeout: uint64
    enable-grpc-gateway: bool
    enable-log-rotation: bool
    enable-pprof: bool
    enable-v2: bool
    experimental-bootstrap-defrag-threshold-megabytes: uint64
    experimental-compact-hash-check-enabled: bool
    experimental-compact-hash-check-time: duration
    experimental-compaction-batch-limit: int64
    experimental-compaction-sleep-interval: duration
    experimental-corrupt-check-time: duration
    experimental-distributed-tracing-sampling-rate: int64
    experimental-downgrade-check-time: duration
    experimental-enable-distributed-tracing: bool
    experimental-enable-lease-checkpoint: bool
    experimental-enable-lease-checkpoint-persist: bool
    experimental-initial-corrupt-check: bool
    experimental-memory-mlock: bool
    experimental-peer-skip-client-san-verification: bool
    experimental-stop-grpc-service-on-defrag: bool
    experimental-txn-mode-write-with-shared-buffer: bool
    experimental-warning-apply-duration: duration
    experimental-watch-progress-notify-interval: duration
    force-new-cluster: bool
    grpc-keepalive-interval: duration
    grpc-keepalive-min-time: duration
    grpc-keepalive-timeout: duration
    heartbeat-interval: uint64
    initial-election-tick-advance: bool
    max-concurrent-streams: uint64
    max-request-bytes: uint64
    max-snapshots: uint64
    max-txn-ops: uint64
    max-wals: uint64
    peer-auto-tls: bool
    peer-client-cert-auth: bool
    pre-vote: bool
    proxy-dial-timeout: uint64
    proxy-failure-wait: uint64
    proxy-read-timeout: uint64
    proxy-refresh-interval: uint64
    proxy-write-timeout: uint64
    quota-backend-bytes: int64
    raft-read-timeout: duration
    raft-write-timeout: duration
    self-signed-cert-validity: uint64
    snapshot-count: uint64
    socket-reuse-address: bool
    socket-reuse-port: bool
    strict-reconfig-check: bool
    unsafe-no-fsync: bool
  kube-apiserver:
    add-dir-header: bool
    advertise-address: ip
    aggregator-reject-forwarding-redirect: bool
    allow-privileged: bool
    alsologtostderr: bool
    anonymous-auth: bool
    audit-log-batch-buffer-size: int
    audit-log-batch-max-size: int
    audit-log-batch-max-wait: duration
    audit-log-batch-throttle-burst: int
    audit-log-batch-throttle-enable: bool
    audit-log-batch-throttle-qps: float32
    audit-log-compress: bool
    audit-log-maxage: int
    audit-log-maxbackup: int
    audit-log-maxsize: int
    audit-log-truncate-enabled: bool
    audit-log-truncate-max-batch-size: int
    audit-log-truncate-max-event-size: int
    audit-webhook-batch-buffer-size: int
    audit-webhook-batch-max-size: int
    audit-webhook-batch-max-wait: duration
    audit-webhook-batch-throttle-burst: int
    audit-webhook-batch-throttle-enable: bool
    audit-webhook-batch-throttle-qps: float32
    audit-webhook-initial-backoff: duration
    audit-webhook-truncate-enabled: bool
    audit-webhook-truncate-max-batch-size: int
    audit-webhook-truncate-max-event-size: int
    authentication-token-webhook-cache-ttl: duration
    authorization-webhook-cache-authorized-ttl: duration
    authorization-webhook-cache-unauthorized-ttl: duration
    bind-address: ip
    contention-profiling: bool
    coordinated-leadership-lease-duration: duration
    coordinated-leadership-renew-deadline: duration
    coordinated-leadership-retry-period: duration
    default-not-ready-toleration-seconds: int
    default-unreachable-toleration-seconds: int
    delete-collection-workers: int
    disable-http2-serving: bool
    emulation-forward-compatible: bool
    enable-aggregator-routing: bool
    enable-bootstrap-token-auth: bool
    enable-garbage-collector: bool
    enable-logs-handler: bool
    enable-priority-and-fairness: bool
    encryption-provider-config-automatic-reload: bool
    etcd-compaction-interval: duration
    etcd-count-metric-poll-period: duration
    etcd-db-metric-poll-interval: duration
    etcd-healthcheck-timeout: duration
    etcd-readycheck-timeout: duration
    event-ttl: duration
    goaway-chance: float
    help: bool
    http2-max-streams-per-connection: int
    identity-lease-duration-seconds: int
    identity-lease-renew-interval-seconds: int
    kubelet-timeout: duration
    kubernetes-service-node-port: int
    lease-reuse-duration-seconds: int
    livez-grace-period: duration
    log-file-max-size: uint
    log-flush-frequency: duration
    log-json-split-stream: bool
    log-text-split-stream: bool
    logtostderr: bool
    max-connection-bytes-per-sec: int
    max-mutating-requests-inflight: int
    max-requests-inflight: int
    min-request-timeout: int
    one-output: bool
    permit-address-sharing: bool
    permit-port-sharing: bool
    profiling: bool
    request-timeout: duration
    runtime-config-emulation-forward-compatible: bool
    secure-port: int
    service-account-extend-token-expiration: bool
    service-account-lookup: bool
    service-account-max-token-expiration: duration
    shutdown-delay-duration: duration
    shutdown-send-retry-after: bool
    shutdown-watch-termination-grace-period: duration
    skip-headers: bool
    skip-log-headers: bool
    storage-initialization-timeout: duration
    watch-cache: bool
  kube-controller-manager:
    add-dir-header: bool
    allocate-node-cidrs: bool
    alsologtostderr: bool
    attach-detach-reconcile-sync-period: duration
    authentication-skip-lookup: bool
    authentication-token-webhook-cache-ttl: duration
    authentication-tolerate-lookup-failure: bool
    authorization-webhook-cache-authorized-ttl: duration
    authorization-webhook-cache-unauthorized-ttl: duration
    bind-address: ip
    cluster-signing-duration: duration
    concurrent-cron-job-syncs: int32
    concurrent-daemonset-syncs: int32
    concurrent-deployment-syncs: int32
    concurrent-endpoint-syncs: int32
    concurrent-ephemeralvolume-syncs: int32
    concurrent-gc-syncs: int32
    concurrent-horizontal-pod-autoscaler-syncs: int32
    concurrent-job-syncs: int32
    concurrent-namespace-syncs: int32
    concurrent-rc-syncs: int32
    concurrent-replicaset-syncs: int32
    concurrent-resource-quota-syncs: int32
    concurrent-service-endpoint-syncs: int32
    concurrent-service-syncs: int32
    concurrent-serviceaccount-token-syncs: int32
    concurrent-statefulset-syncs: int32
    concurrent-ttl-after-finished-syncs: int32
    concurrent-validating-admission-policy-status-syncs: int32
    configure-cloud-routes: bool
    contention-profiling: bool
    controller-start-interval: duration
    disable-attach-detach-reconcile-sync: bool
    disable-force-detach-on-timeout: bool
    disable-http2-serving: bool
    enable-dynamic-provisioning: bool
    enable-garbage-collector: bool
    enable-hostpath-provisioner: bool
    enable-leader-migration: bool
    endpoint-updates-batch-period: duration
    endpointslice-updates-batch-period: duration
    help: bool
    horizontal-pod-autoscaler-cpu-initialization-period: duration
    horizontal-pod-autoscaler-downscale-stabilization: duration
    horizontal-pod-autoscaler-initial-readiness-delay: duration
    horizontal-pod-autoscaler-sync-period: duration
    horizontal-pod-autoscaler-tolerance: float
    http2-max-streams-per-connection: int
    kube-api-burst: int32
    kube-api-qps: float32
    large-cluster-size-threshold: int32
    leader-elect: bool
    leader-elect-lease-duration: duration
    leader-elect-renew-deadline: duration
    leader-elect-retry-period: duration
    legacy-service-account-token-clean-up-period: duration
    log-file-max-size: uint
    log-flush-frequency: duration
    log-json-split-stream: bool
    log-text-split-stream: bool
    logtostderr: bool
    max-endpoints-per-slice: int32
    min-resync-period: duration
    mirroring-concurrent-service-endpoint-syncs: int32
    mirroring-endpointslice-updates-batch-period: duration
    mirroring-max-endpoints-per-subset: int32
    namespace-sync-period: duration
    node-cidr-mask-size: int32
    node-cidr-mask-size-ipv4: int32
    node-cidr-mask-size-ipv6: int32
    node-eviction-rate: float32
    node-monitor-grace-period: duration
    node-monitor-period: duration
    node-startup-grace-period: duration
    one-output: bool
    permit-address-sharing: bool
    permit-port-sharing: bool
    pod-eviction-timeout: duration
    profiling: bool
    pv-recycler-increment-timeout-nfs: int32
    pv-recycler-minimum-timeout-hostpath: int32
    pv-recycler-minimum-timeout-nfs: int32
    pv-recycler-timeout-increment-hostpath: int32
    pvclaimbinder-sync-period: duration
    resource-quota-sync-period: duration
    route-reconciliation-period: duration
    secondary-node-eviction-rate: float32
    secure-port: int
    skip-headers: bool
    skip-log-headers: bool
    terminated-pod-gc-threshold: int32
    unhealthy-zone-threshold: float32
    use-service-account-credentials: bool
    volume-host-allow-local-loopback: bool
  kube-scheduler:
    add-dir-header: bool
    alsologtostderr: bool
    authentication-skip-lookup: bool
    authentication-token-webhook-cache-ttl: duration
    authentication-tolerate-lookup-failure: bool
    authorization-webhook-cache-authorized-ttl: duration
    authorization-webhook-cache-unauthorized-ttl: duration
    bind-address: ip
    contention-profiling: bool
    disable-http2-serving: bool
    help: bool
    http2-max-streams-per-connection: int
    kube-api-burst: int32
    kube-api-qps: float32
    leader-elect: bool
    leader-elect-lease-duration: duration
    leader-elect-renew-deadline: duration
    leader-elect-retry-period: duration
    log-file-max-size: uint
    log-flush-frequency: duration
    log-json-split-stream: bool
    log-text-split-stream: bool
    logtostderr: bool
    one-output: bool
    permit-address-sharing: bool
    permit-port-sharing: bool
    pod-max-in-unschedulable-pods-duration: duration
    profiling: bool
    secure-port: int
    skip-headers: bool
    skip-log-headers: bool
  kubelet:
    add-dir-header: bool
    address: ip
    alsologtostderr: bool
    anonymous-auth: bool
    application-metrics-count-limit: int
    authentication-token-webhook: bool
    authentication-token-webhook-cache-ttl: duration
    authorization-webhook-cache-authorized-ttl: duration
    authorization-webhook-cache-unauthorized-ttl: duration
    cgroups-per-qos: bool
    container-log-max-files: int32
    contention-profiling: bool
    cpu-cfs-quota: bool
    cpu-cfs-quota-period: duration
    cpu-manager-reconcile-period: duration
    enable-controller-attach-detach: bool
    enable-debugging-handlers: bool
    enable-load-reader: bool
    enable-server: bool
    event-burst: int32
    event-qps: int32
    eviction-max-pod-grace-period: int32
    eviction-pressure-transition-period: duration
    exit-on-lock-contention: bool
    experimental-allocatable-ignore-eviction: bool
    fail-cgroupv1: bool
    fail-swap-on: bool
    file-check-frequency: duration
    global-housekeeping-interval: duration
    healthz-bind-address: ip
    healthz-port: int32
    help: bool
    housekeeping-interval: duration
    http-check-frequency: duration
    image-gc-high-threshold: int32
    image-gc-low-threshold: int32
    iptables-drop-bit: int32
    iptables-masquerade-bit: int32
    keep-terminated-pod-volumes: bool
    kernel-memcg-notification: bool
    kube-api-burst: int32
    kube-api-qps: int32
    local-storage-capacity-isolation: bool
    log-cadvisor-usage: bool
    log-file-max-size: uint
    log-flush-frequency: duration
    log-json-split-stream: bool
    log-text-split-stream: bool
    logtostderr: bool
    make-iptables-util-chains: bool
    max-open-files: int
    max-pods: int32
    maximum-dead-containers: int32
    maximum-dead-containers-per-container: int32
    minimum-container-ttl-duration: duration
    minimum-image-ttl-duration: duration
    node-status-max-images: int32
    node-status-update-frequency: duration
    one-output: bool
    oom-score-adj: int32
    pod-max-pids: int
    pods-per-core: int32
    port: int32
    protect-kernel-defaults: bool
    read-only-port: int32
    register-node: bool
    register-schedulable: bool
    registry-burst: int32
    registry-qps: int32
    rotate-certificates: bool
    rotate-server-certificates: bool
    runonce: bool
    runtime-request-timeout: duration
    serialize-image-pulls: bool
    skip-headers: bool
    skip-log-headers: bool
    storage-driver-buffer-duration: duration
    storage-driver-secure: bool
    streaming-connection-idle-timeout: duration
    sync-frequency: duration
    volume-stats-agg-period: duration
kinds:
  apiserver.config.k8s.io/v1 AdmissionConfiguration: apiserver.v1.AdmissionConfiguration
  apiserver.config.k8s.io/v1 AuthenticationConfiguration: apiserver.v1.AuthenticationConfiguration
  apiserver.config.k8s.io/v1 AuthorizationConfiguration: apiserver.v1.AuthorizationConfiguration
  apiserver.config.k8s.io/v1 TracingConfiguration: apiserver.v1.TracingConfiguration
  apiserver.config.k8s.io/v1alpha1 AdmissionConfiguration: apiserver.v1alpha1.AdmissionConfiguration
  apiserver.config.k8s.io/v1alpha1 AuthenticationConfiguration: apiserver.v1alpha1.AuthenticationConfiguration
  apiserver.config.k8s.io/v1alpha1 AuthorizationConfiguration: apiserver.v1alpha1.AuthorizationConfiguration
  apiserver.config.k8s.io/v1alpha1 TracingConfiguration: apiserver.v1alpha1.TracingConfiguration
  apiserver.config.k8s.io/v1beta1 AuthenticationConfiguration: apiserver.v1beta1.AuthenticationConfiguration
  apiserver.config.k8s.io/v1beta1 AuthorizationConfiguration: apiserver.v1beta1.AuthorizationConfiguration
  apiserver.config.k8s.io/v1beta1 TracingConfiguration: apiserver.v1beta1.TracingConfiguration
  apps/v1 DaemonSet: apps.v1.DaemonSet
  apps/v1 Deployment: apps.v1.Deployment
  apps/v1 StatefulSet: apps.v1.StatefulSet
  audit.k8s.io/v1 Policy: audit.v1.Policy
  eventratelimit.admission.k8s.io/v1alpha1 Configuration: eventratelimit.v1alpha1.Configuration
  kubeadm.k8s.io/v1beta2 ClusterConfiguration: kubeadm.v1beta2.ClusterConfiguration
  kubeadm.k8s.io/v1beta2 InitConfiguration: kubeadm.v1beta2.InitConfiguration
  kubeadm.k8s.io/v1beta2 JoinConfiguration: kubeadm.v1beta2.JoinConfiguration
  kubeadm.k8s.io/v1beta3 ClusterConfiguration: kubeadm.v1beta3.ClusterConfiguration
  kubeadm.k8s.io/v1beta3 InitConfiguration: kubeadm.v1beta3.InitConfiguration
  kubeadm.k8s.io/v1beta3 JoinConfiguration: kubeadm.v1beta3.JoinConfiguration
  kubeadm.k8s.io/v1beta4 ClusterConfiguration: kubeadm.v1beta4.ClusterConfiguration
  kubeadm.k8s.io/v1beta4 InitConfiguration: kubeadm.v1beta4.InitConfiguration
  kubeadm.k8s.io/v1beta4 JoinConfiguration: kubeadm.v1beta4.JoinConfiguration
  kubeadm.k8s.io/v1beta4 UpgradeConfiguration: kubeadm.v1beta4.UpgradeConfiguration
  kubelet.config.k8s.io/v1beta1 KubeletConfiguration: kubelet.v1beta1.KubeletConfiguration
  kubeproxy.config.k8s.io/v1alpha1 KubeProxyConfiguration: kube-proxy.v1alpha1.KubeProxyConfiguration
  kubescheduler.config.k8s.io/v1 KubeSchedulerConfiguration: kube-scheduler.v1.KubeSchedulerConfiguration
  kubescheduler.config.k8s.io/v1beta2 KubeSchedulerConfiguration: kube-scheduler.v1beta2.KubeSchedulerConfiguration
  kubescheduler.config.k8s.io/v1beta3 KubeSchedulerConfiguration: kube-scheduler.v1beta3.KubeSchedulerConfiguration
  pod-security.admission.config.k8s.io/v1 PodSecurityConfiguration: admission.v1.PodSecurityConfiguration
  pod-security.admission.config.k8s.io/v1alpha1 PodSecurityConfiguration: admission.v1alpha1.PodSecurityConfiguration
  pod-security.admission.config.k8s.io/v1beta1 PodSecurityConfiguration: admission.v1beta1.PodSecurityConfiguration
  storage.k8s.io/v1 StorageClass: storage.v1.StorageClass
  v1 ConfigMap: core.v1.ConfigMap
  v1 Pod: core.v1.Pod
  v1 Secret: core.v1.Secret
  v1 Service: core.v1.Service
kinds_end: 34
read:
  - 25
  - 29
  - 30
  - 31
  - 32
  - 33
  - 34
  - 35
  - 36
structs:
  admission.v1.PodSecurityConfiguration:
    apiVersion: string
    defaults: admission.v1.PodSecurityDefaults
    exemptions: admission.v1.PodSecurityExemptions
    kind: string
  admission.v1.PodSecurityDefaults:
    audit: string
    audit-version: string
    enforce: string
    enforce-version: string
    warn: string
    warn-version: string
  admission.v1.PodSecurityExemptions:
    namespaces: '[]string'
    runtimeClasses: '[]string'
    usernames: '[]string'
  admission.v1alpha1.PodSecurityConfiguration:
    apiVersion: string
    defaults: admission.v1alpha1.PodSecurityDefaults
    exemptions: admission.v1alpha1.PodSecurityExemptions
    kind: string
  admission.v1alpha1.PodSecurityDefaults:
    audit: string
    audit-version: string
    enforce: string
    enforce-version: string
    warn: string
    warn-version: string
  admission.v1alpha1.PodSecurityExemptions:
    namespaces: '[]string'
    runtimeClasses: '[]string'
    usernames: '[]string'
  admission.v1beta1.PodSecurityConfiguration:
    apiVersion: string
    defaults: admission.v1beta1.PodSecurityDefaults
    exemptions: admission.v1beta1.PodSecurityExemptions
    kind: string
  admission.v1beta1.PodSecurityDefaults:
    audit: string
    audit-version: string
    enforce: string
    enforce-version: string
    warn: string
    warn-version: string
  admission.v1beta1.PodSecurityExemptions:
    namespaces: '[]string'
    runtimeClasses: '[]string'
    usernames: '[]string'
  apiserver.v1.AdmissionConfiguration:
    apiVersion: string
    kind: string
    plugins: '[]apiserver.v1.AdmissionPluginConfiguration'
  apiserver.v1.AdmissionPluginConfiguration:
    configuration: any
    name: string
    path: string
  apiserver.v1.AnonymousAuthCondition:
    path: string
  apiserver.v1.AnonymousAuthConfig:
    conditions: '[]apiserver.v1.AnonymousAuthCondition'
    enabled: bool
  apiserver.v1.AuthenticationConfiguration:
    anonymous: apiserver.v1.AnonymousAuthConfig
    apiVersion: string
    jwt: '[]apiserver.v1.JWTAuthenticator'
    kind: string
  apiserver.v1.AuthorizationConfiguration:
    apiVersion: string
    authorizers: '[]apiserver.v1.AuthorizerConfiguration'
    kind: string
  apiserver.v1.AuthorizerConfiguration:
    name: string
    type: string
    webhook: apiserver.v1.WebhookConfiguration
  apiserver.v1.ClaimMappings:
    extra: '[]apiserver.v1.ExtraMapping'
    groups: apiserver.v1.PrefixedClaimOrExpression
    uid: apiserver.v1.ClaimOrExpression
    username: apiserver.v1.PrefixedClaimOrExpression
  apiserver.v1.ClaimOrExpression:
    claim: string
    expression: string
  apiserver.v1.ClaimValidationRule:
    claim: string
    expression: string
    message: string
    requiredValue: string
  apiserver.v1.ExtraMapping:
    key: string
    valueExpression: string
  apiserver.v1.Issuer:
    audienceMatchPolicy: string
    audiences: '[]string'
    certificateAuthority: string
    discoveryURL: string
    egressSelectorType: string
    url: string
  apiserver.v1.JWTAuthenticator:
    claimMappings: apiserver.v1.ClaimMappings
    claimValidationRules: '[]apiserver.v1.ClaimValidationRule'
    issuer: apiserver.v1.Issuer
    userValidationRules: '[]apiserver.v1.UserValidationRule'
  apiserver.v1.PrefixedClaimOrExpression:
    claim: string
    expression: string
    prefix: string
  apiserver.v1.TracingConfiguration:
    apiVersion: string
    endpoint: string
    kind: string
    samplingRatePerMillion: int32
  apiserver.v1.UserValidationRule:
    expression: string
    message: string
  apiserver.v1.WebhookConfiguration:
    authorizedTTL: duration
    cacheAuthorizedRequests: bool 32 33
    cacheUnauthorizedRequests: bool 32 33
    connectionInfo: apiserver.v1.WebhookConnectionInfo
    failurePolicy: string
    matchConditionSubjectAccessReviewVersion: string
    matchConditions: '[]apiserver.v1.WebhookMatchCondition'
    subjectAccessReviewVersion: string
    timeout: duration
    unauthorizedTTL: duration
  apiserver.v1.WebhookConnectionInfo:
    kubeConfigFile: string
    type: string
  apiserver.v1.WebhookMatchCondition:
    expression: string
  apiserver.v1alpha1.AdmissionConfiguration:
    apiVersion: string
    kind: string
    plugins: '[]apiserver.v1alpha1.AdmissionPluginConfiguration'
  apiserver.v1alpha1.AdmissionPluginConfiguration:
    configuration: any
    name: string
    path: string
  apiserver.v1alpha1.AnonymousAuthCondition:
    path: string
  apiserver.v1alpha1.AnonymousAuthConfig:
    conditions: '[]apiserver.v1alpha1.AnonymousAuthCondition'
    enabled: bool
  apiserver.v1alpha1.AuthenticationConfiguration:
    anonymous: apiserver.v1alpha1.AnonymousAuthConfig 29 30
    apiVersion: string
    jwt: '[]apiserver.v1alpha1.JWTAuthenticator'
    kind: string
  apiserver.v1alpha1.AuthorizationConfiguration:
    apiVersion: string
    authorizers: '[]apiserver.v1alpha1.AuthorizerConfiguration'
    kind: string
  apiserver.v1alpha1.AuthorizerConfiguration:
    name: string
    type: string
    webhook: apiserver.v1alpha1.WebhookConfiguration
  apiserver.v1alpha1.ClaimMappings:
    extra: '[]apiserver.v1alpha1.ExtraMapping'
    groups: apiserver.v1alpha1.PrefixedClaimOrExpression
    uid: apiserver.v1alpha1.ClaimOrExpression
    username: apiserver.v1alpha1.PrefixedClaimOrExpression
  apiserver.v1alpha1.ClaimOrExpression:
    claim: string
    expression: string
  apiserver.v1alpha1.ClaimValidationRule:
    claim: string
    expression: string
    message: string
    requiredValue: string
  apiserver.v1alpha1.ExtraMapping:
    key: string
    valueExpression: string
  apiserver.v1alpha1.Issuer:
    audienceMatchPolicy: string 29
    audiences: '[]string'
    certificateAuthority: string
    discoveryURL: string 29
    egressSelectorType: string 29 30 31 32 33
    url: string
  apiserver.v1alpha1.JWTAuthenticator:
    claimMappings: apiserver.v1alpha1.ClaimMappings
    claimValidationRules: '[]apiserver.v1alpha1.ClaimValidationRule'
    issuer: apiserver.v1alpha1.Issuer
    userValidationRules: '[]apiserver.v1alpha1.UserValidationRule'
  apiserver.v1alpha1.PrefixedClaimOrExpression:
    claim: string
    expression: string
    prefix: string
  apiserver.v1alpha1.TracingConfiguration:
    apiVersion: string
    endpoint: string
    kind: string
    samplingRatePerMillion: int32
  apiserver.v1alpha1.UserValidationRule:
    expression: string
    message: string
  apiserver.v1alpha1.WebhookConfiguration:
    authorizedTTL: duration
    cacheAuthorizedRequests: bool 29 30 31 32 33
    cacheUnauthorizedRequests: bool 29 30 31 32 33
    connectionInfo: apiserver.v1alpha1.WebhookConnectionInfo
    failurePolicy: string
    matchConditionSubjectAccessReviewVersion: string
    matchConditions: '[]apiserver.v1alpha1.WebhookMatchCondition'
    subjectAccessReviewVersion: string
    timeout: duration
    unauthorizedTTL: duration
  apiserver.v1alpha1.WebhookConnectionInfo:
    kubeConfigFile: string
    type: string
  apiserver.v1alpha1.WebhookMatchCondition:
    expression: string
  apiserver.v1beta1.AnonymousAuthCondition:
    path: string
  apiserver.v1beta1.AnonymousAuthConfig:
    conditions: '[]apiserver.v1beta1.AnonymousAuthCondition'
    enabled: bool
  apiserver.v1beta1.AuthenticationConfiguration:
    anonymous: apiserver.v1beta1.AnonymousAuthConfig 30
    apiVersion: string
    jwt: '[]apiserver.v1beta1.JWTAuthenticator'
    kind: string
  apiserver.v1beta1.AuthorizationConfiguration:
    apiVersion: string
    authorizers: '[]apiserver.v1beta1.AuthorizerConfiguration'
    kind: string
  apiserver.v1beta1.AuthorizerConfiguration:
    name: string
    type: string
    webhook: apiserver.v1beta1.WebhookConfiguration
  apiserver.v1beta1.ClaimMappings:
    extra: '[]apiserver.v1beta1.ExtraMapping'
    groups: apiserver.v1beta1.PrefixedClaimOrExpression
    uid: apiserver.v1beta1.ClaimOrExpression
    username: apiserver.v1beta1.PrefixedClaimOrExpression
  apiserver.v1beta1.ClaimOrExpression:
    claim: string
    expression: string
  apiserver.v1beta1.ClaimValidationRule:
    claim: string
    expression: string
    message: string
    requiredValue: string
  apiserver.v1beta1.ExtraMapping:
    key: string
    valueExpression: string
  apiserver.v1beta1.Issuer:
    audienceMatchPolicy: string
    audiences: '[]string'
    certificateAuthority: string
    discoveryURL: string
    egressSelectorType: string 30 31 32 33
    url: string
  apiserver.v1beta1.JWTAuthenticator:
    claimMappings: apiserver.v1beta1.ClaimMappings
    claimValidationRules: '[]apiserver.v1beta1.ClaimValidationRule'
    issuer: apiserver.v1beta1.Issuer
    userValidationRules: '[]apiserver.v1beta1.UserValidationRule'
  apiserver.v1beta1.PrefixedClaimOrExpression:
    claim: string
    expression: string
    prefix: string
  apiserver.v1beta1.TracingConfiguration:
    apiVersion: string
    endpoint: string
    kind: string
    samplingRatePerMillion: int32
  apiserver.v1beta1.UserValidationRule:
    expression: string
    message: string
  apiserver.v1beta1.WebhookConfiguration:
    authorizedTTL: duration
    cacheAuthorizedRequests: bool 30 31 32 33
    cacheUnauthorizedRequests: bool 30 31 32 33
    connectionInfo: apiserver.v1beta1.WebhookConnectionInfo
    failurePolicy: string
    matchConditionSubjectAccessReviewVersion: string
    matchConditions: '[]apiserver.v1beta1.WebhookMatchCondition'
    subjectAccessReviewVersion: string
    timeout: duration
    unauthorizedTTL: duration
  apiserver.v1beta1.WebhookConnectionInfo:
    kubeConfigFile: string
    type: string
  apiserver.v1beta1.WebhookMatchCondition:
    expression: string
  apps.v1.DaemonSet:
    apiVersion: string
    kind: string
    metadata: meta.v1.ObjectMeta
    spec: apps.v1.DaemonSetSpec
    status: any
  apps.v1.DaemonSetSpec:
    minReadySeconds: int32
    revisionHistoryLimit: int32
    selector: meta.v1.LabelSelector
    template: core.v1.PodTemplateSpec
    updateStrategy: apps.v1.DaemonSetUpdateStrategy
  apps.v1.DaemonSetUpdateStrategy:
    rollingUpdate: apps.v1.RollingUpdateDaemonSet
    type: string
  apps.v1.Deployment:
    apiVersion: string
    kind: string
    metadata: meta.v1.ObjectMeta
    spec: apps.v1.DeploymentSpec
    status: any
  apps.v1.DeploymentSpec:
    minReadySeconds: int32
    paused: bool
    progressDeadlineSeconds: int32
    replicas: int32
    revisionHistoryLimit: int32
    selector: meta.v1.LabelSelector
    strategy: apps.v1.DeploymentStrategy
    template: core.v1.PodTemplateSpec
  apps.v1.DeploymentStrategy:
    rollingUpdate: apps.v1.RollingUpdateDeployment
    type: string
  apps.v1.RollingUpdateDaemonSet:
    maxSurge: any
    maxUnavailable: any
  apps.v1.RollingUpdateDeployment:
    maxSurge: any
    maxUnavailable: any
  apps.v1.RollingUpdateStatefulSetStrategy:
    maxUnavailable: any
    partition: int32
  apps.v1.StatefulSet:
    apiVersion: string
    kind: string
    metadata: meta.v1.ObjectMeta
    spec: apps.v1.StatefulSetSpec
    status: any
  apps.v1.StatefulSetOrdinals:
    start: int32
  apps.v1.StatefulSetSpec:
    minReadySeconds: int32
    ordinals: apps.v1.StatefulSetOrdinals 25
    persistentVolumeClaimRetentionPolicy: any
    podManagementPolicy: string
    replicas: int32
    revisionHistoryLimit: int32
    selector: meta.v1.LabelSelector
    serviceName: string
    template: core.v1.PodTemplateSpec
    updateStrategy: apps.v1.StatefulSetUpdateStrategy
    volumeClaimTemplates: '[]any'
  apps.v1.StatefulSetUpdateStrategy:
    rollingUpdate: apps.v1.RollingUpdateStatefulSetStrategy
    type: string
  audit.v1.GroupResources:
    group: string
    resourceNames: '[]string'
    resources: '[]string'
  audit.v1.Policy:
    apiVersion: string
    kind: string
    metadata: meta.v1.ObjectMeta
    omitManagedFields: bool
    omitStages: '[]string'
    rules: '[]audit.v1.PolicyRule'
  audit.v1.PolicyRule:
    level: string
    namespaces: '[]string'
    nonResourceURLs: '[]string'
    omitManagedFields: bool
    omitStages: '[]string'
    resources: '[]audit.v1.GroupResources'
    userGroups: '[]string'
    users: '[]string'
    verbs: '[]string'
  bootstraptoken.v1.BootstrapToken:
    description: string
    expires: any
    groups: '[]string'
    token: string
    ttl: duration
    usages: '[]string'
  component-base.v1alpha1.ClientConnectionConfiguration:
    acceptContentTypes: string
    burst: int32
    contentType: string
    kubeconfig: string
    qps: float32
  component-base.v1alpha1.DebuggingConfiguration:
    enableContentionProfiling: bool
    enableProfiling: bool
  component-base.v1alpha1.LeaderElectionConfiguration:
    leaderElect: bool
    leaseDuration: duration
    renewDeadline: duration
    resourceLock: string
    resourceName: string
    resourceNamespace: string
    retryPeriod: duration
  core.v1.Affinity:
    nodeAffinity: core.v1.NodeAffinity
    podAffinity: core.v1.PodAffinity
    podAntiAffinity: core.v1.PodAntiAffinity
  core.v1.AppArmorProfile:
    localhostProfile: string
    type: string
  core.v1.Capabilities:
    add: '[]string'
    drop: '[]string'
  core.v1.ClaimSource:
    resourceClaimName: string
    resourceClaimTemplateName: string
  core.v1.ClientIPConfig:
    timeoutSeconds: int32
  core.v1.ConfigMap:
    apiVersion: string
    binaryData: '{}string'
    data: '{}string'
    immutable: bool
    kind: string
    metadata: meta.v1.ObjectMeta
  core.v1.ConfigMapEnvSource:
    name: string
    optional: bool
  core.v1.ConfigMapKeySelector:
    key: string
    name: string
    optional: bool
  core.v1.Container:
    args: '[]string'
    command: '[]string'
    env: '[]core.v1.EnvVar'
    envFrom: '[]core.v1.EnvFromSource'
    image: string
    imagePullPolicy: string
    lifecycle: core.v1.Lifecycle
    livenessProbe: core.v1.Probe
    name: string
    ports: '[]core.v1.ContainerPort'
    readinessProbe: core.v1.Probe
    resizePolicy: '[]core.v1.ContainerResizePolicy 25'
    resources: core.v1.ResourceRequirements
    restartPolicy: string 25
    restartPolicyRules: '[]core.v1.ContainerRestartRule 25 29 30 31 32 33'
    securityContext: core.v1.SecurityContext
    startupProbe: core.v1.Probe
    stdin: bool
    stdinOnce: bool
    terminationMessagePath: string
    terminationMessagePolicy: string
    tty: bool
    volumeDevices: '[]core.v1.VolumeDevice'
    volumeMounts: '[]core.v1.VolumeMount'
    workingDir: string
  core.v1.ContainerPort:
    containerPort: int32
    hostIP: string
    hostPort: int32
    name: string
    protocol: string
  core.v1.ContainerResizePolicy:
    resourceName: string
    restartPolicy: string
  core.v1.ContainerRestartRule:
    action: string
    exitCodes: core.v1.ContainerRestartRuleOnExitCodes
  core.v1.ContainerRestartRuleOnExitCodes:
    operator: string
    values: '[]int32'
  core.v1.EnvFromSource:
    configMapRef: core.v1.ConfigMapEnvSource
    prefix: string
    secretRef: core.v1.SecretEnvSource
  core.v1.EnvVar:
    name: string
    value: string
    valueFrom: core.v1.EnvVarSource
  core.v1.EnvVarSource:
    configMapKeyRef: core.v1.ConfigMapKeySelector
    fieldRef: core.v1.ObjectFieldSelector
    fileKeyRef: core.v1.FileKeySelector 25 29 30 31 32 33
    resourceFieldRef: core.v1.ResourceFieldSelector
    secretKeyRef: core.v1.SecretKeySelector
  core.v1.ExecAction:
    command: '[]string'
  core.v1.FileKeySelector:
    key: string
    optional: bool
    path: string
    volumeName: string
  core.v1.GRPCAction:
    port: int32
    service: string
  core.v1.HTTPGetAction:
    host: string
    httpHeaders: '[]core.v1.HTTPHeader'
    path: string
    port: any
    scheme: string
  core.v1.HTTPHeader:
    name: string
    value: string
  core.v1.HostAlias:
    hostnames: '[]string'
    ip: string
  core.v1.HostPathVolumeSource:
    path: string
    type: string
  core.v1.Lifecycle:
    postStart: core.v1.LifecycleHandler
    preStop: core.v1.LifecycleHandler
    stopSignal: string 25 29 30 31 32
  core.v1.LifecycleHandler:
    exec: core.v1.ExecAction
    httpGet: core.v1.HTTPGetAction
    sleep: core.v1.SleepAction 25
    tcpSocket: core.v1.TCPSocketAction
  core.v1.LocalObjectReference:
    name: string
  core.v1.NodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution: '[]core.v1.PreferredSchedulingTerm'
    requiredDuringSchedulingIgnoredDuringExecution: core.v1.NodeSelector
  core.v1.NodeSelector:
    nodeSelectorTerms: '[]core.v1.NodeSelectorTerm'
  core.v1.NodeSelectorRequirement:
    key: string
    operator: string
    values: '[]string'
  core.v1.NodeSelectorTerm:
    matchExpressions: '[]core.v1.NodeSelectorRequirement'
    matchFields: '[]core.v1.NodeSelectorRequirement'
  core.v1.ObjectFieldSelector:
    apiVersion: string
    fieldPath: string
  core.v1.Pod:
    apiVersion: string
    kind: string
    metadata: meta.v1.ObjectMeta
    spec: core.v1.PodSpec
    status: any
  core.v1.PodAffinity:
    preferredDuringSchedulingIgnoredDuringExecution: '[]core.v1.WeightedPodAffinityTerm'
    requiredDuringSchedulingIgnoredDuringExecution: '[]core.v1.PodAffinityTerm'
  core.v1.PodAffinityTerm:
    labelSelector: meta.v1.LabelSelector
    matchLabelKeys: '[]string 25'
    mismatchLabelKeys: '[]string 25'
    namespaceSelector: meta.v1.LabelSelector
    namespaces: '[]string'
    topologyKey: string
  core.v1.PodAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution: '[]core.v1.WeightedPodAffinityTerm'
    requiredDuringSchedulingIgnoredDuringExecution: '[]core.v1.PodAffinityTerm'
  core.v1.PodDNSConfig:
    nameservers: '[]string'
    options: '[]core.v1.PodDNSConfigOption'
    searches: '[]string'
  core.v1.PodDNSConfigOption:
    name: string
    value: string
  core.v1.PodOS:
    name: string
  core.v1.PodReadinessGate:
    conditionType: string
  core.v1.PodResourceClaim:
    name: string
    resourceClaimName: string 29 30
    resourceClaimTemplateName: string 29 30
    source: core.v1.ClaimSource 31 32 33 34 35 36
  core.v1.PodSchedulingGate:
    name: string
  core.v1.PodSchedulingGroup:
    podGroupName: string
  core.v1.PodSecurityContext:
    appArmorProfile: core.v1.AppArmorProfile 25 29
    fsGroup: int64
    fsGroupChangePolicy: string
    runAsGroup: int64
    runAsNonRoot: bool
    runAsUser: int64
    seLinuxChangePolicy: string 25 29 30 31
    seLinuxOptions: core.v1.SELinuxOptions
    seccompProfile: core.v1.SeccompProfile
    supplementalGroups: '[]int64'
    supplementalGroupsPolicy: string 25 29 30
    sysctls: '[]core.v1.Sysctl'
    windowsOptions: core.v1.WindowsSecurityContextOptions
  core.v1.PodSpec:
    activeDeadlineSeconds: int64
    affinity: core.v1.Affinity
    automountServiceAccountToken: bool
    containers: '[]core.v1.Container'
    dnsConfig: core.v1.PodDNSConfig
    dnsPolicy: string
    enableServiceLinks: bool
    ephemeralContainers: '[]any'
    hostAliases: '[]core.v1.HostAlias'
    hostIPC: bool
    hostNetwork: bool
    hostPID: bool
    hostUsers: bool
    hostname: string
    hostnameOverride: string 25 29 30 31 32 33
    imagePullSecrets: '[]core.v1.LocalObjectReference'
    initContainers: '[]core.v1.Container'
    nodeName: string
    nodeSelector: '{}string'
    os: core.v1.PodOS
    overhead: '{}quantity'
    preemptionPolicy: string
    priority: int32
    priorityClassName: string
    readinessGates: '[]core.v1.PodReadinessGate'
    resourceClaims: '[]core.v1.PodResourceClaim 25'
    resources: core.v1.ResourceRequirements 25 29 30 31
    restartPolicy: string
    runtimeClassName: string
    schedulerName: string
    schedulingGates: '[]core.v1.PodSchedulingGate 25'
    schedulingGroup: core.v1.PodSchedulingGroup 25 29 30 31 32 33 34 35
    securityContext: core.v1.PodSecurityContext
    serviceAccount: string
    serviceAccountName: string
    setHostnameAsFQDN: bool
    shareProcessNamespace: bool
    subdomain: string
    terminationGracePeriodSeconds: int64
    tolerations: '[]core.v1.Toleration'
    topologySpreadConstraints: '[]core.v1.TopologySpreadConstraint'
    volumes: '[]core.v1.Volume'
    workloadRef: core.v1.WorkloadReference 25 29 30 31 32 33 34 36
  core.v1.PodTemplateSpec:
    metadata: meta.v1.ObjectMeta
    spec: core.v1.PodSpec
  core.v1.PreferredSchedulingTerm:
    preference: core.v1.NodeSelectorTerm
    weight: int32
  core.v1.Probe:
    exec: core.v1.ExecAction
    failureThreshold: int32
    grpc: core.v1.GRPCAction
    httpGet: core.v1.HTTPGetAction
    initialDelaySeconds: int32
    periodSeconds: int32
    successThreshold: int32
    tcpSocket: core.v1.TCPSocketAction
    terminationGracePeriodSeconds: int64
    timeoutSeconds: int32
  core.v1.ProbeHandler:
    exec: core.v1.ExecAction
    grpc: core.v1.GRPCAction
    httpGet: core.v1.HTTPGetAction
    tcpSocket: core.v1.TCPSocketAction
  core.v1.ResourceClaim:
    name: string
    request: string 29 30
  core.v1.ResourceFieldSelector:
    containerName: string
    divisor: quantity
    resource: string
  core.v1.ResourceRequirements:
    claims: '[]core.v1.ResourceClaim 25'
    limits: '{}quantity'
    requests: '{}quantity'
  core.v1.SELinuxOptions:
    level: string
    role: string
    type: string
    user: string
  core.v1.SeccompProfile:
    localhostProfile: string
    type: string
  core.v1.Secret:
    apiVersion: string
    data: '{}string'
    immutable: bool
    kind: string
    metadata: meta.v1.ObjectMeta
    stringData: '{}string'
    type: string
  core.v1.SecretEnvSource:
    name: string
    optional: bool
  core.v1.SecretKeySelector:
    key: string
    name: string
    optional: bool
  core.v1.SecurityContext:
    allowPrivilegeEscalation: bool
    appArmorProfile: core.v1.AppArmorProfile 25 29
    capabilities: core.v1.Capabilities
    privileged: bool
    procMount: string
    readOnlyRootFilesystem: bool
    runAsGroup: int64
    runAsNonRoot: bool
    runAsUser: int64
    seLinuxOptions: core.v1.SELinuxOptions
    seccompProfile: core.v1.SeccompProfile
    windowsOptions: core.v1.WindowsSecurityContextOptions
  core.v1.Service:
    apiVersion: string
    kind: string
    metadata: meta.v1.ObjectMeta
    spec: core.v1.ServiceSpec
    status: any
  core.v1.ServicePort:
    appProtocol: string
    name: string
    nodePort: int32
    port: int32
    protocol: string
    targetPort: any
  core.v1.ServiceSpec:
    allocateLoadBalancerNodePorts: bool
    clusterIP: string
    clusterIPs: '[]string'
    externalIPs: '[]string'
    externalName: string
    externalTrafficPolicy: string
    healthCheckNodePort: int32
    internalTrafficPolicy: string
    ipFamilies: '[]string'
    ipFamilyPolicy: string
    loadBalancerClass: string
    loadBalancerIP: string
    loadBalancerSourceRanges: '[]string'
    ports: '[]core.v1.ServicePort'
    publishNotReadyAddresses: bool
    selector: '{}string'
    sessionAffinity: string
    sessionAffinityConfig: core.v1.SessionAffinityConfig
    trafficDistribution: string 25 29
    type: string
  core.v1.SessionAffinityConfig:
    clientIP: core.v1.ClientIPConfig
  core.v1.SleepAction:
    seconds: int64
  core.v1.Sysctl:
    name: string
    value: string
  core.v1.TCPSocketAction:
    host: string
    port: any
  core.v1.Taint:
    effect: string
    key: string
    timeAdded: any
    value: string
  core.v1.Toleration:
    effect: string
    key: string
    operator: string
    tolerationSeconds: int64
    value: string
  core.v1.TopologySelectorLabelRequirement:
    key: string
    values: '[]string'
  core.v1.TopologySelectorTerm:
    matchLabelExpressions: '[]core.v1.TopologySelectorLabelRequirement'
  core.v1.TopologySpreadConstraint:
    labelSelector: meta.v1.LabelSelector
    matchLabelKeys: '[]string'
    maxSkew: int32
    minDomains: int32
    nodeAffinityPolicy: string
    nodeTaintsPolicy: string
    topologyKey: string
    whenUnsatisfiable: string
  core.v1.Volume:
    awsElasticBlockStore: any
    azureDisk: any
    azureFile: any
    cephfs: any
    cinder: any
    configMap: any
    csi: any
    downwardAPI: any
    emptyDir: any
    ephemeral: any
    fc: any
    flexVolume: any
    flocker: any
    gcePersistentDisk: any
    gitRepo: any
    glusterfs: any
    hostPath: core.v1.HostPathVolumeSource
    image: any 25 29 30
    iscsi: any
    name: string
    nfs: any
    persistentVolumeClaim: any
    photonPersistentDisk: any
    portworxVolume: any
    projected: any
    quobyte: any
    rbd: any
    scaleIO: any
    secret: any
    storageos: any
    vsphereVolume: any
  core.v1.VolumeDevice:
    devicePath: string
    name: string
  core.v1.VolumeMount:
    mountPath: string
    mountPropagation: string
    name: string
    readOnly: bool
    recursiveReadOnly: string 25 29
    subPath: string
    subPathExpr: string
  core.v1.VolumeSource:
    awsElasticBlockStore: any
    azureDisk: any
    azureFile: any
    cephfs: any
    cinder: any
    configMap: any
    csi: any
    downwardAPI: any
    emptyDir: any
    ephemeral: any
    fc: any
    flexVolume: any
    flocker: any
    gcePersistentDisk: any
    gitRepo: any
    glusterfs: any
    hostPath: core.v1.HostPathVolumeSource
    image: any 25 29 30
    iscsi: any
    nfs: any
    persistentVolumeClaim: any
    photonPersistentDisk: any
    portworxVolume: any
    projected: any
    quobyte: any
    rbd: any
    scaleIO: any
    secret: any
    storageos: any
    vsphereVolume: any
  core.v1.WeightedPodAffinityTerm:
    podAffinityTerm: core.v1.PodAffinityTerm
    weight: int32
  core.v1.WindowsSecurityContextOptions:
    gmsaCredentialSpec: string
    gmsaCredentialSpecName: string
    hostProcess: bool
    runAsUserName: string
  core.v1.WorkloadReference:
    name: string
    podGroup: string
    podGroupReplicaKey: string
  eventratelimit.v1alpha1.Configuration:
    apiVersion: string
    kind: string
    limits: '[]eventratelimit.v1alpha1.Limit'
  eventratelimit.v1alpha1.Limit:
    burst: int32
    cacheSize: int32
    qps: int32
    type: string
  kube-proxy.v1alpha1.DetectLocalConfiguration:
    bridgeInterface: string
    interfaceNamePrefix: string
  kube-proxy.v1alpha1.KubeProxyConfiguration:
    apiVersion: string
    bindAddress: string
    bindAddressHardFail: bool
    clientConnection: component-base.v1alpha1.ClientConnectionConfiguration
    clusterCIDR: string
    configSyncPeriod: duration
    conntrack: kube-proxy.v1alpha1.KubeProxyConntrackConfiguration
    detectLocal: kube-proxy.v1alpha1.DetectLocalConfiguration
    detectLocalMode: string
    enableProfiling: bool
    featureGates: '{}bool'
    healthzBindAddress: string
    hostnameOverride: string
    iptables: kube-proxy.v1alpha1.KubeProxyIPTablesConfiguration
    ipvs: kube-proxy.v1alpha1.KubeProxyIPVSConfiguration
    kind: string
    logging: logs.v1.LoggingConfiguration 25
    metricsBindAddress: string
    mode: string
    nftables: kube-proxy.v1alpha1.KubeProxyNFTablesConfiguration 25
    nodePortAddresses: '[]string'
    oomScoreAdj: int32
    portRange: string
    showHiddenMetricsForVersion: string
    udpIdleTimeout: duration 29 30 31 32 33 34 35 36
    windowsRunAsService: bool 25 29 30
    winkernel: kube-proxy.v1alpha1.KubeProxyWinkernelConfiguration
  kube-proxy.v1alpha1.KubeProxyConntrackConfiguration:
    maxPerCore: int32
    min: int32
    tcpBeLiberal: bool 25
    tcpCloseWaitTimeout: duration
    tcpEstablishedTimeout: duration
    udpStreamTimeout: duration 25
    udpTimeout: duration 25
  kube-proxy.v1alpha1.KubeProxyIPTablesConfiguration:
    localhostNodePorts: bool 25
    masqueradeAll: bool
    masqueradeBit: int32
    minSyncPeriod: duration
    syncPeriod: duration
  kube-proxy.v1alpha1.KubeProxyIPVSConfiguration:
    excludeCIDRs: '[]string'
    minSyncPeriod: duration
    scheduler: string
    strictARP: bool
    syncPeriod: duration
    tcpFinTimeout: duration
    tcpTimeout: duration
    udpTimeout: duration
  kube-proxy.v1alpha1.KubeProxyNFTablesConfiguration:
    masqueradeAll: bool
    masqueradeBit: int32
    minSyncPeriod: duration
    syncPeriod: duration
  kube-proxy.v1alpha1.KubeProxyWinkernelConfiguration:
    enableDSR: bool
    forwardHealthCheckVip: bool
    networkName: string
    rootHnsEndpointName: string
    sourceVip: string
  kube-scheduler.v1.Extender:
    bindVerb: string
    enableHTTPS: bool
    filterVerb: string
    httpTimeout: duration
    ignorable: bool
    managedResources: '[]kube-scheduler.v1.ExtenderManagedResource'
    nodeCacheCapable: bool
    preemptVerb: string
    prioritizeVerb: string
    tlsConfig: kube-scheduler.v1.ExtenderTLSConfig
    urlPrefix: string
    weight: int64
  kube-scheduler.v1.ExtenderManagedResource:
    ignoredByScheduler: bool
    name: string
  kube-scheduler.v1.ExtenderTLSConfig:
    caData: string
    caFile: string
    certData: string
    certFile: string
    insecure: bool
    keyData: string
    keyFile: string
    serverName: string
  kube-scheduler.v1.KubeSchedulerConfiguration:
    apiVersion: string
    clientConnection: component-base.v1alpha1.ClientConnectionConfiguration
    delayCacheUntilActive: bool 25
    enableContentionProfiling: bool
    enableProfiling: bool
    extenders: '[]kube-scheduler.v1.Extender'
    kind: string
    leaderElection: component-base.v1alpha1.LeaderElectionConfiguration
    parallelism: int32
    percentageOfNodesToScore: int32
    podInitialBackoffSeconds: int64
    podMaxBackoffSeconds: int64
    profiles: '[]kube-scheduler.v1.KubeSchedulerProfile'
  kube-scheduler.v1.KubeSchedulerProfile:
    percentageOfNodesToScore: int32 25
    pluginConfig: '[]kube-scheduler.v1.PluginConfig'
    plugins: kube-scheduler.v1.Plugins
    schedulerName: string
  kube-scheduler.v1.Plugin:
    name: string
    weight: int32
  kube-scheduler.v1.PluginConfig:
    args: any
    name: string
  kube-scheduler.v1.PluginSet:
    disabled: '[]kube-scheduler.v1.Plugin'
    enabled: '[]kube-scheduler.v1.Plugin'
  kube-scheduler.v1.Plugins:
    bind: kube-scheduler.v1.PluginSet
    filter: kube-scheduler.v1.PluginSet
    multiPoint: kube-scheduler.v1.PluginSet
    permit: kube-scheduler.v1.PluginSet
    placementGenerate: kube-scheduler.v1.PluginSet 25 29 30 31 32 33 34 35
    placementScore: kube-scheduler.v1.PluginSet 25 29 30 31 32 33 34 35
    postBind: kube-scheduler.v1.PluginSet
    postFilter: kube-scheduler.v1.PluginSet
    preBind: kube-scheduler.v1.PluginSet
    preEnqueue: kube-scheduler.v1.PluginSet 25
    preFilter: kube-scheduler.v1.PluginSet
    preScore: kube-scheduler.v1.PluginSet
    queueSort: kube-scheduler.v1.PluginSet
    reserve: kube-scheduler.v1.PluginSet
    score: kube-scheduler.v1.PluginSet
  kube-scheduler.v1beta2.Extender:
    bindVerb: string
    enableHTTPS: bool
    filterVerb: string
    httpTimeout: duration
    ignorable: bool
    managedResources: '[]kube-scheduler.v1beta2.ExtenderManagedResource'
    nodeCacheCapable: bool
    preemptVerb: string
    prioritizeVerb: string
    tlsConfig: kube-scheduler.v1beta2.ExtenderTLSConfig
    urlPrefix: string
    weight: int64
  kube-scheduler.v1beta2.ExtenderManagedResource:
    ignoredByScheduler: bool
    name: string
  kube-scheduler.v1beta2.ExtenderTLSConfig:
    caData: string
    caFile: string
    certData: string
    certFile: string
    insecure: bool
    keyData: string
    keyFile: string
    serverName: string
  kube-scheduler.v1beta2.KubeSchedulerConfiguration:
    apiVersion: string
    clientConnection: component-base.v1alpha1.ClientConnectionConfiguration
    enableContentionProfiling: bool
    enableProfiling: bool
    extenders: '[]kube-scheduler.v1beta2.Extender'
    healthzBindAddress: string
    kind: string
    leaderElection: component-base.v1alpha1.LeaderElectionConfiguration
    metricsBindAddress: string
    parallelism: int32
    percentageOfNodesToScore: int32
    podInitialBackoffSeconds: int64
    podMaxBackoffSeconds: int64
    profiles: '[]kube-scheduler.v1beta2.KubeSchedulerProfile'
  kube-scheduler.v1beta2.KubeSchedulerProfile:
    pluginConfig: '[]kube-scheduler.v1beta2.PluginConfig'
    plugins: kube-scheduler.v1beta2.Plugins
    schedulerName: string
  kube-scheduler.v1beta2.Plugin:
    name: string
    weight: int32
  kube-scheduler.v1beta2.PluginConfig:
    args: any
    name: string
  kube-scheduler.v1beta2.PluginSet:
    disabled: '[]kube-scheduler.v1beta2.Plugin'
    enabled: '[]kube-scheduler.v1beta2.Plugin'
  kube-scheduler.v1beta2.Plugins:
    bind: kube-scheduler.v1beta2.PluginSet
    filter: kube-scheduler.v1beta2.PluginSet
    multiPoint: kube-scheduler.v1beta2.PluginSet
    permit: kube-scheduler.v1beta2.PluginSet
    postBind: kube-scheduler.v1beta2.PluginSet
    postFilter: kube-scheduler.v1beta2.PluginSet
    preBind: kube-scheduler.v1beta2.PluginSet
    preFilter: kube-scheduler.v1beta2.PluginSet
    preScore: kube-scheduler.v1beta2.PluginSet
    queueSort: kube-scheduler.v1beta2.PluginSet
    reserve: kube-scheduler.v1beta2.PluginSet
    score: kube-scheduler.v1beta2.PluginSet
  kube-scheduler.v1beta3.Extender:
    bindVerb: string
    enableHTTPS: bool
    filterVerb: string
    httpTimeout: duration
    ignorable: bool
    managedResources: '[]kube-scheduler.v1beta3.ExtenderManagedResource'
    nodeCacheCapable: bool
    preemptVerb: string
    prioritizeVerb: string
    tlsConfig: kube-scheduler.v1beta3.ExtenderTLSConfig
    urlPrefix: string
    weight: int64
  kube-scheduler.v1beta3.ExtenderManagedResource:
    ignoredByScheduler: bool
    name: string
  kube-scheduler.v1beta3.ExtenderTLSConfig:
    caData: string
    caFile: string
    certData: string
    certFile: string
    insecure: bool
    keyData: string
    keyFile: string
    serverName: string
  kube-scheduler.v1beta3.KubeSchedulerConfiguration:
    apiVersion: string
    clientConnection: component-base.v1alpha1.ClientConnectionConfiguration
    enableContentionProfiling: bool
    enableProfiling: bool
    extenders: '[]kube-scheduler.v1beta3.Extender'
    kind: string
    leaderElection: component-base.v1alpha1.LeaderElectionConfiguration
    parallelism: int32
    percentageOfNodesToScore: int32
    podInitialBackoffSeconds: int64
    podMaxBackoffSeconds: int64
    profiles: '[]kube-scheduler.v1beta3.KubeSchedulerProfile'
  kube-scheduler.v1beta3.KubeSchedulerProfile:
    pluginConfig: '[]kube-scheduler.v1beta3.PluginConfig'
    plugins: kube-scheduler.v1beta3.Plugins
    schedulerName: string
  kube-scheduler.v1beta3.Plugin:
    name: string
    weight: int32
  kube-scheduler.v1beta3.PluginConfig:
    args: any
    name: string
  kube-scheduler.v1beta3.PluginSet:
    disabled: '[]kube-scheduler.v1beta3.Plugin'
    enabled: '[]kube-scheduler.v1beta3.Plugin'
  kube-scheduler.v1beta3.Plugins:
    bind: kube-scheduler.v1beta3.PluginSet
    filter: kube-scheduler.v1beta3.PluginSet
    multiPoint: kube-scheduler.v1beta3.PluginSet
    permit: kube-scheduler.v1beta3.PluginSet
    postBind: kube-scheduler.v1beta3.PluginSet
    postFilter: kube-scheduler.v1beta3.PluginSet
    preBind: kube-scheduler.v1beta3.PluginSet
    preFilter: kube-scheduler.v1beta3.PluginSet
    preScore: kube-scheduler.v1beta3.PluginSet
    queueSort: kube-scheduler.v1beta3.PluginSet
    reserve: kube-scheduler.v1beta3.PluginSet
    score: kube-scheduler.v1beta3.PluginSet
  kubeadm.v1beta2.APIEndpoint:
    advertiseAddress: string
    bindPort: int32
  kubeadm.v1beta2.APIServer:
    certSANs: '[]string'
    extraArgs: '{}string'
    extraVolumes: '[]kubeadm.v1beta2.HostPathMount'
    timeoutForControlPlane: duration
  kubeadm.v1beta2.BootstrapToken:
    description: string
    expires: any
    groups: '[]string'
    token: kubeadm.v1beta2.BootstrapTokenString
    ttl: duration
    usages: '[]string'
  kubeadm.v1beta2.BootstrapTokenDiscovery:
    apiServerEndpoint: string
    caCertHashes: '[]string'
    token: string
    unsafeSkipCAVerification: bool
  kubeadm.v1beta2.ClusterConfiguration:
    apiServer: kubeadm.v1beta2.APIServer
    apiVersion: string
    certificatesDir: string
    clusterName: string
    controlPlaneEndpoint: string
    controllerManager: kubeadm.v1beta2.ControlPlaneComponent
    dns: kubeadm.v1beta2.DNS
    etcd: kubeadm.v1beta2.Etcd
    featureGates: '{}bool'
    imageRepository: string
    kind: string
    kubernetesVersion: string
    networking: kubeadm.v1beta2.Networking
    scheduler: kubeadm.v1beta2.ControlPlaneComponent
    useHyperKubeImage: bool
  kubeadm.v1beta2.ControlPlaneComponent:
    extraArgs: '{}string'
    extraVolumes: '[]kubeadm.v1beta2.HostPathMount'
  kubeadm.v1beta2.DNS:
    imageRepository: string
    imageTag: string
    type: string
  kubeadm.v1beta2.Discovery:
    bootstrapToken: kubeadm.v1beta2.BootstrapTokenDiscovery
    file: kubeadm.v1beta2.FileDiscovery
    timeout: duration
    tlsBootstrapToken: string
  kubeadm.v1beta2.Etcd:
    external: kubeadm.v1beta2.ExternalEtcd
    local: kubeadm.v1beta2.LocalEtcd
  kubeadm.v1beta2.ExternalEtcd:
    caFile: string
    certFile: string
    endpoints: '[]string'
    keyFile: string
  kubeadm.v1beta2.FileDiscovery:
    kubeConfigPath: string
  kubeadm.v1beta2.HostPathMount:
    hostPath: string
    mountPath: string
    name: string
    pathType: string
    readOnly: bool
  kubeadm.v1beta2.ImageMeta:
    imageRepository: string
    imageTag: string
  kubeadm.v1beta2.InitConfiguration:
    apiVersion: string
    bootstrapTokens: '[]kubeadm.v1beta2.BootstrapToken'
    certificateKey: string
    kind: string
    localAPIEndpoint: kubeadm.v1beta2.APIEndpoint
    nodeRegistration: kubeadm.v1beta2.NodeRegistrationOptions
  kubeadm.v1beta2.JoinConfiguration:
    apiVersion: string
    caCertPath: string
    controlPlane: kubeadm.v1beta2.JoinControlPlane
    discovery: kubeadm.v1beta2.Discovery
    kind: string
    nodeRegistration: kubeadm.v1beta2.NodeRegistrationOptions
  kubeadm.v1beta2.JoinControlPlane:
    certificateKey: string
    localAPIEndpoint: kubeadm.v1beta2.APIEndpoint
  kubeadm.v1beta2.LocalEtcd:
    dataDir: string
    extraArgs: '{}string'
    imageRepository: string
    imageTag: string
    peerCertSANs: '[]string'
    serverCertSANs: '[]string'
  kubeadm.v1beta2.Networking:
    dnsDomain: string
    podSubnet: string
    serviceSubnet: string
  kubeadm.v1beta2.NodeRegistrationOptions:
    criSocket: string
    ignorePreflightErrors: '[]string'
    kubeletExtraArgs: '{}string'
    name: string
    taints: '[]core.v1.Taint'
  kubeadm.v1beta3.APIEndpoint:
    advertiseAddress: string
    bindPort: int32
  kubeadm.v1beta3.APIServer:
    certSANs: '[]string'
    extraArgs: '{}string'
    extraVolumes: '[]kubeadm.v1beta3.HostPathMount'
    timeoutForControlPlane: duration
  kubeadm.v1beta3.BootstrapTokenDiscovery:
    apiServerEndpoint: string
    caCertHashes: '[]string'
    token: string
    unsafeSkipCAVerification: bool
  kubeadm.v1beta3.ClusterConfiguration:
    apiServer: kubeadm.v1beta3.APIServer
    apiVersion: string
    certificatesDir: string
    clusterName: string
    controlPlaneEndpoint: string
    controllerManager: kubeadm.v1beta3.ControlPlaneComponent
    dns: kubeadm.v1beta3.DNS
    etcd: kubeadm.v1beta3.Etcd
    featureGates: '{}bool'
    imageRepository: string
    kind: string
    kubernetesVersion: string
    networking: kubeadm.v1beta3.Networking
    scheduler: kubeadm.v1beta3.ControlPlaneComponent
  kubeadm.v1beta3.ControlPlaneComponent:
    extraArgs: '{}string'
    extraVolumes: '[]kubeadm.v1beta3.HostPathMount'
  kubeadm.v1beta3.DNS:
    imageRepository: string
    imageTag: string
  kubeadm.v1beta3.Discovery:
    bootstrapToken: kubeadm.v1beta3.BootstrapTokenDiscovery
    file: kubeadm.v1beta3.FileDiscovery
    timeout: duration
    tlsBootstrapToken: string
  kubeadm.v1beta3.Etcd:
    external: kubeadm.v1beta3.ExternalEtcd
    local: kubeadm.v1beta3.LocalEtcd
  kubeadm.v1beta3.ExternalEtcd:
    caFile: string
    certFile: string
    endpoints: '[]string'
    keyFile: string
  kubeadm.v1beta3.FileDiscovery:
    kubeConfigPath: string
  kubeadm.v1beta3.HostPathMount:
    hostPath: string
    mountPath: string
    name: string
    pathType: string
    readOnly: bool
  kubeadm.v1beta3.ImageMeta:
    imageRepository: string
    imageTag: string
  kubeadm.v1beta3.InitConfiguration:
    apiVersion: string
    bootstrapTokens: '[]bootstraptoken.v1.BootstrapToken'
    certificateKey: string
    kind: string
    localAPIEndpoint: kubeadm.v1beta3.APIEndpoint
    nodeRegistration: kubeadm.v1beta3.NodeRegistrationOptions
    patches: kubeadm.v1beta3.Patches
    skipPhases: '[]string'
  kubeadm.v1beta3.JoinConfiguration:
    apiVersion: string
    caCertPath: string
    controlPlane: kubeadm.v1beta3.JoinControlPlane
    discovery: kubeadm.v1beta3.Discovery
    kind: string
    nodeRegistration: kubeadm.v1beta3.NodeRegistrationOptions
    patches: kubeadm.v1beta3.Patches
    skipPhases: '[]string'
  kubeadm.v1beta3.JoinControlPlane:
    certificateKey: string
    localAPIEndpoint: kubeadm.v1beta3.APIEndpoint
  kubeadm.v1beta3.LocalEtcd:
    dataDir: string
    extraArgs: '{}string'
    imageRepository: string
    imageTag: string
    peerCertSANs: '[]string'
    serverCertSANs: '[]string'
  kubeadm.v1beta3.Networking:
    dnsDomain: string
    podSubnet: string
    serviceSubnet: string
  kubeadm.v1beta3.NodeRegistrationOptions:
    criSocket: string
    ignorePreflightErrors: '[]string'
    imagePullPolicy: string
    kubeletExtraArgs: '{}string'
    name: string
    taints: '[]core.v1.Taint'
  kubeadm.v1beta3.Patches:
    directory: string
  kubeadm.v1beta4.APIEndpoint:
    advertiseAddress: string
    bindPort: int32
  kubeadm.v1beta4.APIServer:
    certSANs: '[]string'
    extraArgs: '[]kubeadm.v1beta4.Arg'
    extraEnvs: '[]kubeadm.v1beta4.EnvVar'
    extraVolumes: '[]kubeadm.v1beta4.HostPathMount'
    timeoutForControlPlane: duration 30 31 32 33 34
  kubeadm.v1beta4.Arg:
    name: string
    value: string
  kubeadm.v1beta4.BootstrapTokenDiscovery:
    apiServerEndpoint: string
    caCertHashes: '[]string'
    token: string
    unsafeSkipCAVerification: bool
  kubeadm.v1beta4.ClusterConfiguration:
    apiServer: kubeadm.v1beta4.APIServer
    apiVersion: string
    caCertificateValidityPeriod: duration 29 30
    certificateValidityPeriod: duration 29 30
    certificatesDir: string
    clusterName: string
    controlPlaneEndpoint: string
    controllerManager: kubeadm.v1beta4.ControlPlaneComponent
    dns: kubeadm.v1beta4.DNS
    encryptionAlgorithm: string
    etcd: kubeadm.v1beta4.Etcd
    featureGates: '{}bool'
    imageRepository: string
    kind: string
    kubernetesVersion: string
    networking: kubeadm.v1beta4.Networking
    proxy: kubeadm.v1beta4.Proxy
    scheduler: kubeadm.v1beta4.ControlPlaneComponent
  kubeadm.v1beta4.ControlPlaneComponent:
    extraArgs: '[]kubeadm.v1beta4.Arg'
    extraEnvs: '[]kubeadm.v1beta4.EnvVar'
    extraVolumes: '[]kubeadm.v1beta4.HostPathMount'
  kubeadm.v1beta4.DNS:
    disabled: bool
    imageRepository: string
    imageTag: string
  kubeadm.v1beta4.Discovery:
    bootstrapToken: kubeadm.v1beta4.BootstrapTokenDiscovery
    file: kubeadm.v1beta4.FileDiscovery
    timeout: duration 30 31 32 33 34
    tlsBootstrapToken: string
  kubeadm.v1beta4.EnvVar:
    name: string
    value: string
    valueFrom: core.v1.EnvVarSource
  kubeadm.v1beta4.Etcd:
    external: kubeadm.v1beta4.ExternalEtcd
    local: kubeadm.v1beta4.LocalEtcd
  kubeadm.v1beta4.ExternalEtcd:
    caFile: string
    certFile: string
    endpoints: '[]string'
    keyFile: string
  kubeadm.v1beta4.FileDiscovery:
    kubeConfigPath: string
  kubeadm.v1beta4.HostPathMount:
    hostPath: string
    mountPath: string
    name: string
    pathType: string
    readOnly: bool
  kubeadm.v1beta4.ImageMeta:
    imageRepository: string
    imageTag: string
  kubeadm.v1beta4.InitConfiguration:
    apiVersion: string
    bootstrapTokens: '[]bootstraptoken.v1.BootstrapToken'
    certificateKey: string
    dryRun: bool
    kind: string
    localAPIEndpoint: kubeadm.v1beta4.APIEndpoint
    nodeRegistration: kubeadm.v1beta4.NodeRegistrationOptions
    patches: kubeadm.v1beta4.Patches
    skipPhases: '[]string'
    timeouts: kubeadm.v1beta4.Timeouts 29
  kubeadm.v1beta4.JoinConfiguration:
    apiVersion: string
    caCertPath: string
    controlPlane: kubeadm.v1beta4.JoinControlPlane
    discovery: kubeadm.v1beta4.Discovery
    dryRun: bool
    kind: string
    nodeRegistration: kubeadm.v1beta4.NodeRegistrationOptions
    patches: kubeadm.v1beta4.Patches
    skipPhases: '[]string'
    timeouts: kubeadm.v1beta4.Timeouts 29
  kubeadm.v1beta4.JoinControlPlane:
    certificateKey: string
    localAPIEndpoint: kubeadm.v1beta4.APIEndpoint
  kubeadm.v1beta4.LocalEtcd:
    dataDir: string
    extraArgs: '[]kubeadm.v1beta4.Arg'
    extraEnvs: '[]kubeadm.v1beta4.EnvVar'
    imageRepository: string
    imageTag: string
    peerCertSANs: '[]string'
    serverCertSANs: '[]string'
  kubeadm.v1beta4.Networking:
    dnsDomain: string
    podSubnet: string
    serviceSubnet: string
  kubeadm.v1beta4.NodeRegistrationOptions:
    criSocket: string
    ignorePreflightErrors: '[]string'
    imagePullPolicy: string
    imagePullSerial: bool 29
    kubeletExtraArgs: '[]kubeadm.v1beta4.Arg'
    name: string
    taints: '[]core.v1.Taint'
  kubeadm.v1beta4.Patches:
    directory: string
  kubeadm.v1beta4.Proxy:
    disabled: bool
  kubeadm.v1beta4.Timeouts:
    controlPlaneComponentHealthCheck: duration
    discovery: duration
    etcdAPICall: duration
    kubeletHealthCheck: duration
    kubernetesAPICall: duration
    tlsBootstrap: duration
    upgradeManifests: duration
  kubeadm.v1beta4.UpgradeApplyConfiguration:
    SkipPhases: '[]string 31 32 33 34'
    allowExperimentalUpgrades: bool
    allowRCUpgrades: bool
    certificateRenewal: bool
    dryRun: bool
    etcdUpgrade: bool
    forceUpgrade: bool
    ignorePreflightErrors: '[]string'
    imagePullPolicy: string 30
    imagePullSerial: bool 30
    kubernetesVersion: string
    patches: kubeadm.v1beta4.Patches
    printConfig: bool
    skipPhases: '[]string 30'
  kubeadm.v1beta4.UpgradeConfiguration:
    apiVersion: string
    apply: kubeadm.v1beta4.UpgradeApplyConfiguration
    diff: kubeadm.v1beta4.UpgradeDiffConfiguration
    kind: string
    node: kubeadm.v1beta4.UpgradeNodeConfiguration
    plan: kubeadm.v1beta4.UpgradePlanConfiguration
    timeouts: kubeadm.v1beta4.Timeouts
  kubeadm.v1beta4.UpgradeDiffConfiguration:
    contextLines: int
    kubernetesVersion: string
  kubeadm.v1beta4.UpgradeNodeConfiguration:
    certificateRenewal: bool
    dryRun: bool
    etcdUpgrade: bool
    ignorePreflightErrors: '[]string'
    imagePullPolicy: string 30
    imagePullSerial: bool 30
    patches: kubeadm.v1beta4.Patches
    skipPhases: '[]string'
  kubeadm.v1beta4.UpgradePlanConfiguration:
    allowExperimentalUpgrades: bool
    allowRCUpgrades: bool
    dryRun: bool
    etcdUpgrade: bool 30 31 32
    ignorePreflightErrors: '[]string'
    kubernetesVersion: string
    printConfig: bool
  kubelet.v1beta1.CrashLoopBackOffConfig:
    maxContainerRestartPeriod: duration
  kubelet.v1beta1.KubeletAnonymousAuthentication:
    enabled: bool
  kubelet.v1beta1.KubeletAuthentication:
    anonymous: kubelet.v1beta1.KubeletAnonymousAuthentication
    webhook: kubelet.v1beta1.KubeletWebhookAuthentication
    x509: kubelet.v1beta1.KubeletX509Authentication
  kubelet.v1beta1.KubeletAuthorization:
    mode: string
    webhook: kubelet.v1beta1.KubeletWebhookAuthorization
  kubelet.v1beta1.KubeletConfiguration:
    address: string
    allowedUnsafeSysctls: '[]string'
    apiVersion: string
    authentication: kubelet.v1beta1.KubeletAuthentication
    authorization: kubelet.v1beta1.KubeletAuthorization
    cgroupDriver: string
    cgroupRoot: string
    cgroupsPerQOS: bool
    clusterDNS: '[]string'
    clusterDomain: string
    configMapAndSecretChangeDetectionStrategy: string
    containerLogMaxFiles: int32
    containerLogMaxSize: string
    containerLogMaxWorkers: int32 25 29
    containerLogMonitorInterval: duration 25 29
    containerRuntimeEndpoint: string 25
    contentType: string
    cpuCFSQuota: bool
    cpuCFSQuotaPeriod: duration
    cpuManagerPolicy: string
    cpuManagerPolicyOptions: '{}string'
    cpuManagerReconcilePeriod: duration
    crashLoopBackOff: kubelet.v1beta1.CrashLoopBackOffConfig 25 29 30 31
    enableContentionProfiling: bool
    enableControllerAttachDetach: bool
    enableDebugFlagsHandler: bool
    enableDebuggingHandlers: bool
    enableProfilingHandler: bool
    enableServer: bool
    enableSystemLogHandler: bool
    enableSystemLogQuery: bool 25
    enforceNodeAllocatable: '[]string'
    eventBurst: int32
    eventRecordQPS: int32
    evictionHard: '{}string'
    evictionMaxPodGracePeriod: int32
    evictionMinimumReclaim: '{}string'
    evictionPressureTransitionPeriod: duration
    evictionSoft: '{}string'
    evictionSoftGracePeriod: '{}string'
    failCgroupV1: bool 25 29 30
    failSwapOn: bool
    featureGates: '{}bool'
    fileCheckFrequency: duration
    hairpinMode: string
    healthzBindAddress: string
    healthzPort: int32
    httpCheckFrequency: duration
    imageGCHighThresholdPercent: int32
    imageGCLowThresholdPercent: int32
    imageMaximumGCAge: duration 25
    imageMinimumGCAge: duration
    imagePullCredentialsVerificationPolicy: string 25 29 30 31 32
    imageServiceEndpoint: string 25
    iptablesDropBit: int32
    iptablesMasqueradeBit: int32
    kernelMemcgNotification: bool
    kind: string
    kubeAPIBurst: int32
    kubeAPIQPS: int32
    kubeReserved: '{}string'
    kubeReservedCgroup: string
    kubeletCgroups: string
    localStorageCapacityIsolation: bool
    logging: logs.v1.LoggingConfiguration
    makeIPTablesUtilChains: bool
    maxOpenFiles: int64
    maxParallelImagePulls: int32 25
    maxPods: int32
    memoryManagerPolicy: string
    memoryReservationPolicy: string 25 29 30 31 32 33 34 35
    memorySwap: kubelet.v1beta1.MemorySwapConfiguration
    memoryThrottlingFactor: float64
    mergeDefaultEvictionSettings: bool 25 29 30 31 32
    nodeLeaseDurationSeconds: int32
    nodeStatusMaxImages: int32
    nodeStatusReportFrequency: duration
    nodeStatusUpdateFrequency: duration
    oomScoreAdj: int32
    podCIDR: string
    podLogsDir: string 25 29
    podPidsLimit: int64
    podsPerCore: int32
    port: int32
    preloadedImagesVerificationAllowlist: '[]string 25 29 30 31 32'
    protectKernelDefaults: bool
    providerID: string
    qosReserved: '{}string'
    readOnlyPort: int32
    registerNode: bool
    registerWithTaints: '[]core.v1.Taint'
    registryBurst: int32
    registryPullQPS: int32
    reservedMemory: '[]kubelet.v1beta1.MemoryReservation'
    reservedSystemCPUs: string
    resolvConf: string
    rotateCertificates: bool
    runOnce: bool
    runtimeRequestTimeout: duration
    seccompDefault: bool
    serializeImagePulls: bool
    serverTLSBootstrap: bool
    showHiddenMetricsForVersion: string
    shutdownGracePeriod: duration
    shutdownGracePeriodByPodPriority: '[]kubelet.v1beta1.ShutdownGracePeriodByPodPriority'
    shutdownGracePeriodCriticalPods: duration
    singleProcessOOMKill: bool 25 29 30 31
    staticPodPath: string
    staticPodURL: string
    staticPodURLHeader: '{}[]string'
    streamingConnectionIdleTimeout: duration
    syncFrequency: duration
    systemCgroups: string
    systemReserved: '{}string'
    systemReservedCgroup: string
    tlsCertFile: string
    tlsCipherSuites: '[]string'
    tlsCurvePreferences: '[]int32 25 29 30 31 32 33 34 35'
    tlsMinVersion: string
    tlsPrivateKeyFile: string
    topologyManagerPolicy: string
    topologyManagerPolicyOptions: '{}string 25'
    topologyManagerScope: string
    tracing: tracing.v1.TracingConfiguration
    userNamespaces: kubelet.v1beta1.UserNamespaces 25 29 30 31 32
    volumePluginDir: string
    volumeStatsAggPeriod: duration
  kubelet.v1beta1.KubeletWebhookAuthentication:
    cacheTTL: duration
    enabled: bool
  kubelet.v1beta1.KubeletWebhookAuthorization:
    cacheAuthorizedTTL: duration
    cacheUnauthorizedTTL: duration
  kubelet.v1beta1.KubeletX509Authentication:
    clientCAFile: string
  kubelet.v1beta1.MemoryReservation:
    limits: '{}quantity'
    numaNode: int32
  kubelet.v1beta1.MemorySwapConfiguration:
    swapBehavior: string
  kubelet.v1beta1.ShutdownGracePeriodByPodPriority:
    priority: int32
    shutdownGracePeriodSeconds: int64
  kubelet.v1beta1.UserNamespaces:
    idsPerPod: int64
  logs.v1.FormatOptions:
    json: logs.v1.JSONOptions
    text: logs.v1.TextOptions 25 29
  logs.v1.JSONOptions:
    infoBufferSize: quantity
    splitStream: bool
  logs.v1.LoggingConfiguration:
    flushFrequency: any
    format: string
    options: logs.v1.FormatOptions
    verbosity: uint32
    vmodule: '[]logs.v1.VModuleItem'
  logs.v1.OutputRoutingOptions:
    infoBufferSize: quantity
    splitStream: bool
  logs.v1.TextOptions:
    infoBufferSize: quantity
    splitStream: bool
  logs.v1.VModuleItem:
    filePattern: string
    verbosity: uint32
  meta.v1.LabelSelector:
    matchExpressions: '[]meta.v1.LabelSelectorRequirement'
    matchLabels: '{}string'
  meta.v1.LabelSelectorRequirement:
    key: string
    operator: string
    values: '[]string'
  meta.v1.ObjectMeta:
    annotations: '{}string'
    creationTimestamp: any
    deletionGracePeriodSeconds: int64
    deletionTimestamp: any
    finalizers: '[]string'
    generateName: string
    generation: int64
    labels: '{}string'
    managedFields: '[]any'
    name: string
    namespace: string
    ownerReferences: '[]meta.v1.OwnerReference'
    resourceVersion: string
    selfLink: string
    uid: string
  meta.v1.OwnerReference:
    apiVersion: string
    blockOwnerDeletion: bool
    controller: bool
    kind: string
    name: string
    uid: string
  meta.v1.TypeMeta:
    apiVersion: string
    kind: string
  storage.v1.StorageClass:
    allowVolumeExpansion: bool
    allowedTopologies: '[]core.v1.TopologySelectorTerm'
    apiVersion: string
    kind: string
    metadata: meta.v1.ObjectMeta
    mountOptions: '[]string'
    parameters: '{}string'
    provisioner: string
    reclaimPolicy: string
    volumeBindingMode: string
  tracing.v1.TracingConfiguration:
    endpoint: string
    samplingRatePerMillion: int32
