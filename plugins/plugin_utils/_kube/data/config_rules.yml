---
# What the programs demand of single values, beyond their types. Rules between values are in _kube/config/.
# A rule is a format of formats.py, LOW..HIGH, or choices with | between them. An empty field or flag gets the
# program's default, and so passes unless its rule starts with "required". In a path, * stands for each item or value, and ? for each key.
covers: {Kubernetes: ["1.25", "1.36"]}

files:
  KubeletConfiguration:
    address: ip
    authorization.mode: AlwaysAllow|Webhook
    configMapAndSecretChangeDetectionStrategy: Get|Cache|Watch
    containerLogMaxFiles: 2..
    containerLogMaxSize: size
    containerLogMaxWorkers: 1..
    containerLogMonitorInterval: 3s..
    cpuCFSQuotaPeriod: 1ms..1s
    cpuManagerPolicy: none|static
    enforceNodeAllocatable.*: none|pods|system-reserved|kube-reserved|system-reserved-compressible|kube-reserved-compressible
    eventBurst: 0..
    eventRecordQPS: 0..
    evictionHard.*: threshold
    evictionHard.?: &signals
      "memory.available|allocatableMemory.available|nodefs.available|nodefs.inodesFree|imagefs.available|\
      imagefs.inodesFree|containerfs.available|containerfs.inodesFree|pid.available"
    evictionMinimumReclaim.?: *signals
    evictionSoft.*: threshold
    evictionSoft.?: *signals
    evictionSoftGracePeriod.*: duration
    evictionSoftGracePeriod.?: *signals
    hairpinMode: none|hairpin-veth|promiscuous-bridge
    healthzPort: 0..65535
    imageGCHighThresholdPercent: 0..100
    imageGCLowThresholdPercent: 0..100
    kubeAPIBurst: 0..
    kubeAPIQPS: 0..
    kubeReserved.*: amount
    kubeReserved.cpu: cpus
    kubeReserved.?: &reservable cpu|memory|ephemeral-storage|pid
    logging.format: text|json
    maxOpenFiles: 0..
    maxParallelImagePulls: 1..
    maxPods: 0..
    memoryManagerPolicy: None|Static
    memoryThrottlingFactor: ..1
    nodeLeaseDurationSeconds: 0..
    nodeStatusMaxImages: -1..
    oomScoreAdj: -1000..1000
    podLogsDir: absolute_path
    podsPerCore: 0..
    port: 0..65535
    readOnlyPort: 0..65535
    registerWithTaints.*.effect: &effects NoSchedule|PreferNoSchedule|NoExecute
    registerWithTaints.*.key: label_key
    registryBurst: 0..
    registryPullQPS: 0..
    reservedSystemCPUs: cpu_list
    shutdownGracePeriod: 0s..
    shutdownGracePeriodCriticalPods: 0s..
    syncFrequency: 0s..
    systemReserved.*: amount
    systemReserved.cpu: cpus
    systemReserved.?: *reservable
    tlsCipherSuites.*: cipher
    tlsMinVersion: &tls_versions VersionTLS10|VersionTLS11|VersionTLS12|VersionTLS13
    topologyManagerPolicy: none|best-effort|restricted|single-numa-node
    topologyManagerScope: container|pod
    tracing.samplingRatePerMillion: 0..1000000
  KubeProxyConfiguration:
    bindAddress: ip
    clientConnection.burst: 0..
    clusterCIDR: dual_stack
    configSyncPeriod: 0s..
    conntrack.maxPerCore: 0..
    conntrack.min: 0..
    conntrack.tcpCloseWaitTimeout: 0s..
    conntrack.tcpEstablishedTimeout: 0s..
    healthzBindAddress: ip_and_port
    iptables.masqueradeBit: 0..31
    metricsBindAddress: ip_and_port
    mode: iptables|ipvs|nftables
    oomScoreAdj: -1000..1000
  KubeSchedulerConfiguration:
    clientConnection.burst: 0..
    parallelism: 1..
    percentageOfNodesToScore: 0..100
    podInitialBackoffSeconds: 1..
    profiles.*.schedulerName: required text
  InitConfiguration: &joining
    bootstrapTokens.*.token: required bootstrap_token
    certificateKey: aes_key
    localAPIEndpoint.advertiseAddress: ip
    localAPIEndpoint.bindPort: 0..65535
    nodeRegistration.criSocket: socket
    nodeRegistration.imagePullPolicy: &pull_policies Always|IfNotPresent|Never
    nodeRegistration.name: node_name
  JoinConfiguration: *joining
  ClusterConfiguration:
    "*.extraArgs.*.name": required text
    apiServer.certSANs.*: san
    # kubeadm takes any name, and the kubelet then refuses the static pod.
    apiServer.extraVolumes.*.name: dns_label
    certificatesDir: absolute_path
    controlPlaneEndpoint: endpoint
    controllerManager.extraVolumes.*.name: dns_label
    dns.imageRepository: repository
    encryptionAlgorithm: RSA-2048|RSA-3072|RSA-4096|ECDSA-P256|ECDSA-P384
    etcd.external.endpoints.*: url
    etcd.local.dataDir: absolute_path
    etcd.local.imageRepository: repository
    etcd.local.peerCertSANs.*: etcd_san
    etcd.local.serverCertSANs.*: etcd_san
    imageRepository: repository
    networking.dnsDomain: dns_name
    networking.podSubnet: dual_stack
    networking.serviceSubnet: dual_stack
    scheduler.extraVolumes.*.name: dns_label
  Policy:
    omitStages.*: &stages RequestReceived|ResponseStarted|ResponseComplete|Panic
    rules.*.level: None|Metadata|Request|RequestResponse
    rules.*.omitStages.*: *stages
    rules.*.resources.*.group: dns_name
  AuthenticationConfiguration:
    jwt.*.issuer.audienceMatchPolicy: MatchAny
    jwt.*.issuer.audiences.*: text
    jwt.*.issuer.discoveryURL: issuer
    jwt.*.issuer.url: issuer
  AuthorizationConfiguration:
    authorizers.*.name: dns_name
    authorizers.*.type: AlwaysAllow|AlwaysDeny|ABAC|Webhook|RBAC|Node
    authorizers.*.webhook.connectionInfo.type: KubeConfigFile|InClusterConfig
    authorizers.*.webhook.failurePolicy: NoOpinion|Deny
    authorizers.*.webhook.subjectAccessReviewVersion: v1|v1beta1
    authorizers.*.webhook.timeout: ..30s
  TracingConfiguration:
    samplingRatePerMillion: 0..1000000
  # Of the plugin EventRateLimit.
  Configuration:
    limits.*.burst: 1..
    limits.*.cacheSize: 0..
    limits.*.qps: 1..
    limits.*.type: Server|Namespace|User|SourceAndObject
  Deployment: &workload
    spec.replicas: 0..
    spec.template.spec.containers.*.imagePullPolicy: *pull_policies
    spec.template.spec.nodeSelector.*: label_value
    spec.template.spec.nodeSelector.?: label_key
    spec.template.spec.tolerations.*.effect: *effects
    spec.template.spec.tolerations.*.operator: Exists|Equal|Lt|Gt
  DaemonSet: *workload
  StatefulSet: *workload
  Service:
    spec.externalTrafficPolicy: Cluster|Local
    spec.ports.*.port: 1..65535
    spec.type: ClusterIP|NodePort|LoadBalancer|ExternalName
  StorageClass:
    metadata.name: dns_name
    reclaimPolicy: Delete|Retain
    volumeBindingMode: Immediate|WaitForFirstConsumer

# A flag of the kubelet that has a key in its file follows that key's rule. "if FLAG" limits a rule to where that is set.
flags:
  kube-apiserver:
    <<: &serving
      logging-format: required text|json
      tls-cipher-suites: list of cipher
      tls-min-version: *tls_versions
      v: required level
    apiserver-count: required count
    audit-log-format: required legacy|json if audit-log-path
    audit-log-maxage: 0.. if audit-log-path
    audit-log-maxbackup: 0.. if audit-log-path
    audit-log-maxsize: 0.. if audit-log-path
    audit-log-mode: required batch|blocking|blocking-strict if audit-log-path
    audit-webhook-mode: required batch|blocking|blocking-strict if audit-webhook-config-file
    authorization-mode: list of AlwaysAllow|AlwaysDeny|ABAC|Webhook|RBAC|Node
    endpoint-reconciler-type: master-count|lease|none
    goaway-chance: 0..0.02
    kubernetes-service-node-port: 0..65535
    livez-grace-period: 0s..
    max-mutating-requests-inflight: 0..
    max-requests-inflight: 0..
    min-request-timeout: 0..
    oidc-issuer-url: issuer
    oidc-signing-algs: list of RS256|RS384|RS512|ES256|ES384|ES512|PS256|PS384|PS512 if oidc-issuer-url
    oidc-username-claim: required text if oidc-issuer-url
    request-timeout: 0s..
    runtime-config: list of api_switch
    secure-port: 1..65535
    service-cluster-ip-range: dual_stack
    service-node-port-range: port_range
    shutdown-delay-duration: 0s..
    storage-backend: etcd3
  kube-controller-manager:
    <<: *serving
    kube-api-burst: 1..
    secure-port: 0..65535
  kube-scheduler:
    <<: *serving
    secure-port: 0..65535
  kubelet:
    node-ip: list of ip
    v: required level
  etcd:
    advertise-client-urls: list of etcd_url
    auto-compaction-mode: periodic|revision
    auto-compaction-retention: retention
    cipher-suites: list of cipher
    election-timeout: 1..50000
    heartbeat-interval: 1..
    initial-advertise-peer-urls: list of etcd_url
    initial-cluster-state: new|existing
    listen-client-urls: list of etcd_url
    listen-metrics-urls: list of etcd_url
    listen-peer-urls: list of etcd_url
    log-level: debug|info|warn|warning|error|dpanic|panic|fatal|DEBUG|INFO|WARN|WARNING|ERROR|DPANIC|PANIC|FATAL
    tls-min-version: TLS1.2|TLS1.3

# The flags whose file must exist when the program starts.
files_in_flags:
  kube-apiserver: >-
    admission-control-config-file audit-policy-file audit-webhook-config-file authentication-config
    authentication-token-webhook-config-file authorization-config authorization-policy-file
    authorization-webhook-config-file client-ca-file egress-selector-config-file etcd-cafile etcd-certfile etcd-keyfile
    kubelet-certificate-authority kubelet-client-certificate kubelet-client-key oidc-ca-file proxy-client-cert-file
    proxy-client-key-file requestheader-client-ca-file service-account-key-file service-account-signing-key-file
    tls-cert-file tls-private-key-file token-auth-file tracing-config-file
  kube-controller-manager: >-
    client-ca-file cluster-signing-cert-file cluster-signing-key-file requestheader-client-ca-file root-ca-file
    service-account-private-key-file tls-cert-file tls-private-key-file
  kube-scheduler: client-ca-file config requestheader-client-ca-file tls-cert-file tls-private-key-file
  kubelet: client-ca-file image-credential-provider-bin-dir image-credential-provider-config tls-cert-file tls-private-key-file
