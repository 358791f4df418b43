---
# A valid value for each setting that Kubespray's variables reach, and for others that operators add.
# `fixed` are the arguments that let a program run beside the others. Its file is /opt/asked/config.
kubeadm:
  program: kubeadm
  fixed: [config, validate, --config=/opt/asked/config]
  file:
    apiVersion: kubeadm.k8s.io/v1beta4
    kind: ClusterConfiguration
    kubernetesVersion: v1.34.3
    clusterName: cluster.local
    encryptionAlgorithm: RSA-2048
    certificateValidityPeriod: 8760h
    caCertificateValidityPeriod: 87600h
    etcd:
      local:
        imageRepository: images.example.test/coreos
        imageTag: v3.5.16
        dataDir: /var/lib/etcd
        serverCertSANs: [etcd.example.test]
        peerCertSANs: [192.0.2.1]
    dns: {imageRepository: images.example.test/coredns, imageTag: v1.12.0}
    networking: {dnsDomain: cluster.local, serviceSubnet: 10.233.0.0/18, podSubnet: 10.233.64.0/18}
    controlPlaneEndpoint: api.example.test:6443
    certificatesDir: /etc/kubernetes/ssl
    imageRepository: images.example.test
    apiServer:
      certSANs: [kubernetes.default, 192.0.2.1]
      extraArgs: [{name: event-ttl, value: 1h}]
    controllerManager:
      extraArgs: [{name: node-cidr-mask-size-ipv4, value: "24"}]
kubeadm's node:
  program: kubeadm
  fixed: [config, validate, --config=/opt/asked/config]
  file:
    apiVersion: kubeadm.k8s.io/v1beta4
    kind: InitConfiguration
    bootstrapTokens: [{token: abcdef.0123456789abcdef, ttl: 24h}]
    localAPIEndpoint: {advertiseAddress: 192.0.2.1, bindPort: 6443}
    certificateKey: 00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff
    nodeRegistration:
      name: cp1
      criSocket: unix:///run/containerd/containerd.sock
      imagePullPolicy: IfNotPresent
      imagePullSerial: true
kube-apiserver:
  program: kube-apiserver
  fixed: &api_server
    - --cert-dir=/opt/asked/serving
    - --etcd-servers=http://127.0.0.1:12379
    - --service-account-issuer=https://kubernetes.default.svc
    - --service-account-key-file=/opt/asked/sa.key
    - --service-account-signing-key-file=/opt/asked/sa.key
    - --advertise-address=192.0.2.1
    - --service-cluster-ip-range=10.233.0.0/18
  file:
    apiVersion: audit.k8s.io/v1
    kind: Policy
    omitStages: [RequestReceived]
    rules:
      - {level: None, nonResourceURLs: [/healthz*], users: [system:kube-proxy]}
      - {level: Metadata, verbs: [get], resources: [{group: apps, resources: [deployments]}]}
  file_flag: audit-policy-file
  flags:
    allow-privileged: "true"
    anonymous-auth: "True"
    apiserver-count: "1"
    audit-log-format: json
    audit-log-maxage: "30"
    audit-log-maxbackup: "10"
    audit-log-maxsize: "100"
    audit-log-mode: blocking
    audit-log-path: "-"
    authorization-mode: Node,RBAC
    bind-address: 127.0.0.1
    default-not-ready-toleration-seconds: "300"
    enable-aggregator-routing: "False"
    endpoint-reconciler-type: lease
    etcd-compaction-interval: 5m0s
    event-ttl: 1h0m0s
    goaway-chance: "0.001"
    kubelet-preferred-address-types: InternalDNS,InternalIP
    max-mutating-requests-inflight: "200"
    max-requests-inflight: "400"
    oidc-client-id: kubernetes
    oidc-groups-claim: groups
    oidc-issuer-url: https://127.0.0.1:1/realm
    oidc-signing-algs: RS256
    oidc-username-claim: sub
    profiling: "False"
    request-timeout: 1m0s
    runtime-config: api/all=true
    service-account-lookup: "True"
    service-account-max-token-expiration: 24h
    service-node-port-range: 30000-32767
    shutdown-delay-duration: 5s
    storage-backend: etcd3
    tls-cipher-suites: &ciphers TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384
    tls-min-version: VersionTLS12
    v: "2"
the authentication file:
  program: kube-apiserver
  fixed: *api_server
  file_flag: authentication-config
  file:
    apiVersion: apiserver.config.k8s.io/v1
    kind: AuthenticationConfiguration
    jwt:
      - issuer: {url: "https://127.0.0.1:1", audiences: [one, two], audienceMatchPolicy: MatchAny}
        claimMappings: {username: {claim: sub, prefix: "oidc:"}}
the authorization file:
  program: kube-apiserver
  fixed: *api_server
  file_flag: authorization-config
  file:
    apiVersion: apiserver.config.k8s.io/v1
    kind: AuthorizationConfiguration
    authorizers: [{type: Node, name: node}, {type: RBAC, name: rbac}]
kube-controller-manager:
  program: kube-controller-manager
  fixed: [--kubeconfig=/opt/asked/kubeconfig, --leader-elect-resource-name=case-NUMBER, "--controllers=nodeipam,nodelifecycle,podgc"]
  flags:
    bind-address: 127.0.0.1
    concurrent-deployment-syncs: "5"
    configure-cloud-routes: "false"
    kube-api-burst: "30"
    kube-api-qps: "20"
    leader-elect-lease-duration: 15s
    leader-elect-renew-deadline: 10s
    node-monitor-grace-period: 40s
    node-monitor-period: 5s
    profiling: "False"
    terminated-pod-gc-threshold: "12500"
    tls-cipher-suites: *ciphers
    tls-min-version: VersionTLS12
kube-scheduler:
  program: kube-scheduler
  fixed: [--kubeconfig=/opt/asked/kubeconfig]
  file_flag: config
  file:
    apiVersion: kubescheduler.config.k8s.io/v1
    kind: KubeSchedulerConfiguration
    clientConnection: {kubeconfig: /opt/asked/kubeconfig, qps: 50, burst: 100}
    leaderElection: {leaseDuration: 15s, renewDeadline: 10s}
    parallelism: 16
    percentageOfNodesToScore: 50
    profiles: [{schedulerName: default-scheduler}]
  flags:
    bind-address: 127.0.0.1
    profiling: "False"
    tls-cipher-suites: *ciphers
    tls-min-version: VersionTLS12
kube-proxy:
  program: kube-proxy
  fixed: [--write-config-to=/opt/asked/written]
  file_flag: config
  file:
    apiVersion: kubeproxy.config.k8s.io/v1alpha1
    kind: KubeProxyConfiguration
    bindAddress: 0.0.0.0
    clientConnection: {burst: 10, qps: 5}
    clusterCIDR: 10.233.64.0/18
    configSyncPeriod: 15m0s
    conntrack: {maxPerCore: 32768, min: 131072, tcpCloseWaitTimeout: 1h0m0s, tcpEstablishedTimeout: 24h0m0s}
    enableProfiling: false
    healthzBindAddress: 0.0.0.0:10256
    iptables: {masqueradeAll: false, masqueradeBit: 14, minSyncPeriod: 0s, syncPeriod: 30s}
    ipvs: {excludeCIDRs: [192.0.2.0/24], minSyncPeriod: 0s, scheduler: rr, syncPeriod: 30s, strictARP: false, tcpTimeout: 0s}
    metricsBindAddress: 127.0.0.1:10249
    mode: ipvs
    nodePortAddresses: [192.0.2.0/24]
    oomScoreAdj: -999
kubelet:
  program: kubelet
  fixed:
    - --root-dir=/opt/asked/state
    - --cert-dir=/opt/asked/kubelet-serving
    - --fail-swap-on=false
    - --authentication-token-webhook=false
    - --authorization-mode=AlwaysAllow
  file_flag: config
  file:
    apiVersion: kubelet.config.k8s.io/v1beta1
    kind: KubeletConfiguration
    address: 127.0.0.1
    clusterDNS: [192.0.2.53]
    clusterDomain: cluster.local
    containerLogMaxFiles: 5
    containerLogMaxSize: 10Mi
    cgroupDriver: systemd
    cpuManagerPolicy: none
    enforceNodeAllocatable: [pods]
    eventRecordQPS: 50
    evictionHard: {memory.available: 100Mi, nodefs.available: 1%}
    evictionSoft: {memory.available: 200Mi}
    evictionSoftGracePeriod: {memory.available: 1m30s}
    healthzBindAddress: 127.0.0.1
    healthzPort: 10248
    imageGCHighThresholdPercent: 100
    imageGCLowThresholdPercent: 80
    kubeAPIQPS: 50
    kubeReserved: {cpu: 100m, memory: 256Mi, ephemeral-storage: 500Mi, pid: "1000"}
    makeIPTablesUtilChains: false
    maxParallelImagePulls: 1
    maxPods: 110
    memorySwap: {swapBehavior: NoSwap}
    nodeStatusUpdateFrequency: 10s
    podPidsLimit: -1
    readOnlyPort: 0
    registryPullQPS: 5
    seccompDefault: false
    serializeImagePulls: true
    shutdownGracePeriod: 60s
    shutdownGracePeriodCriticalPods: 20s
    streamingConnectionIdleTimeout: 5m
    systemReserved: {cpu: 100m, memory: 256Mi}
    tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]
    tlsMinVersion: VersionTLS12
    topologyManagerPolicy: none
    topologyManagerScope: container
  flags:
    hostname-override: cp1
    node-labels: example.test/zone=a
    register-with-taints: example.test/gpu=yes:NoSchedule
    v: "2"
etcd:
  program: etcd
  fixed: [--data-dir=/opt/asked/state, "--listen-client-urls=http://127.0.0.1:2379", "--advertise-client-urls=http://127.0.0.1:2379"]
  flags:
    auto-compaction-retention: "8"
    election-timeout: "500"
    experimental-initial-corrupt-check: "True"
    experimental-watch-progress-notify-interval: 5s
    heartbeat-interval: "50"
    initial-cluster-state: new
    listen-metrics-urls: http://127.0.0.1:2381
    log-level: info
    max-request-bytes: "1572864"
    max-snapshots: "5"
    max-wals: "5"
    metrics: basic
    quota-backend-bytes: "2147483648"
    snapshot-count: "100000"
containerd:
  program: containerd
  fixed: [--root=/opt/asked/state/root, --state=/opt/asked/state/run, --address=/opt/asked/state/socket]
  file_flag: config
  # The keys with dots stand for tables.
  toml:
    oom_score: 0
    grpc.max_recv_message_size: 16777216
    debug.level: info
    debug.format: text
    debug.uid: 0
    metrics.grpc_histogram: false
    plugins."io.containerd.grpc.v1.cri".max_container_log_line_size: 16384
    plugins."io.containerd.grpc.v1.cri".enable_unprivileged_ports: false
    plugins."io.containerd.grpc.v1.cri".enable_selinux: false
    plugins."io.containerd.grpc.v1.cri".image_pull_progress_timeout: 5m
    plugins."io.containerd.grpc.v1.cri".containerd.default_runtime_name: runc
    plugins."io.containerd.grpc.v1.cri".containerd.snapshotter: native
    plugins."io.containerd.grpc.v1.cri".containerd.discard_unpacked_layers: true
    plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.runtime_type: io.containerd.runc.v2
