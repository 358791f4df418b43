---
# What tools/value_rules.py asks the real programs. No rule stands here: each entry is a configuration that its program
# takes, in which one setting after the other is replaced. The other keys are those of tests/programs/settings.yml.
#
# about:    the kind of the file, or the program whose flags are asked
# texts:    a pattern for the settings to ask about that are texts, and `numbers` for the others. An item of a list or a
#           mapping is asked only if the file has one. The first entry that matches a setting asks it
# goal:     what the program logs once it has no more to say against these settings
# switch:   the flag without which the program does not look at them
# guesses:  words to try beside those that its help and its complaints list. Only those that it takes become choices
# zero_is_unset: whether the program takes a duration of zero for no setting
# unlisted: flags that its help leaves out
# path:     where the file, which is an object, is sent to a running API server as a dry run
# copied_from: by setting, the settings of other kinds of files from which a program copies it. They get its rule
- &kubeadm
  about: ClusterConfiguration
  program: kubeadm
  fixed: [config, validate, --config=/opt/asked/config]
  texts: (?!kubernetesVersion|etcd\.external|.*Subnet|.*extraEnvs)
  file: &cluster
    apiVersion: kubeadm.k8s.io/v1beta4
    kind: ClusterConfiguration
    kubernetesVersion: v1.34.3
    etcd: {local: {serverCertSANs: [a], peerCertSANs: [a], extraArgs: [{name: a, value: b}]}}
    apiServer: {certSANs: [a], extraArgs: [{name: a, value: b}]}
    controllerManager: {extraArgs: [{name: a, value: b}]}
    scheduler: {extraArgs: [{name: a, value: b}]}
    networking: {podSubnet: 10.233.64.0/18, serviceSubnet: 10.233.0.0/18}
- <<: *kubeadm
  texts: .*Subnet
  file:
    <<: *cluster
    networking: {podSubnet: "10.233.64.0/18,2001:db8::/56", serviceSubnet: "10.233.0.0/18,2001:db8:1::/112"}
- <<: *kubeadm
  texts: etcd\.external\.endpoints
  file:
    <<: *cluster
    etcd: {external: {endpoints: ["http://127.0.0.1:10999"]}}
- <<: *kubeadm
  about: InitConfiguration
  texts: bootstrapTokens.*token$|certificateKey|localAPIEndpoint|nodeRegistration
  numbers: localAPIEndpoint
  file:
    apiVersion: kubeadm.k8s.io/v1beta4
    kind: InitConfiguration
    bootstrapTokens: [{token: abcdef.0123456789abcdef}]
    localAPIEndpoint: {advertiseAddress: 192.0.2.1}
    nodeRegistration: &node {name: cp1, criSocket: "unix:///run/containerd/containerd.sock"}
- <<: *kubeadm
  about: JoinConfiguration
  texts: controlPlane|nodeRegistration
  numbers: controlPlane
  file:
    apiVersion: kubeadm.k8s.io/v1beta4
    kind: JoinConfiguration
    controlPlane: {localAPIEndpoint: {advertiseAddress: 192.0.2.1}}
    discovery: {file: {kubeConfigPath: /opt/asked/kubeconfig}}
    nodeRegistration: *node

- &kubelet
  about: KubeletConfiguration
  program: kubelet
  goal: Started kubelet
  fixed: [--root-dir=/opt/asked/state, --cert-dir=/opt/asked/kubelet-serving]
  file_flag: config
  # What depends on the host, or is an address that the kubelet would call, is left out.
  texts: (?!.*(?i:cgroup|file$|path$|url|endpoint|swap)|address|resolvConf|volumePluginDir|logging|authorization)
  numbers: memoryThrottlingFactor
  guesses:
    '^eviction.*\?$': >-
      memory.available allocatableMemory.available nodefs.available nodefs.inodesFree imagefs.available
      imagefs.inodesFree containerfs.available containerfs.inodesFree pid.available
    'Reserved\.\?$': cpu memory ephemeral-storage pid
  file: &kubelet_file
    apiVersion: kubelet.config.k8s.io/v1beta1
    kind: KubeletConfiguration
    authentication: {webhook: {enabled: false}}
    authorization: {mode: AlwaysAllow}
    failSwapOn: false
    makeIPTablesUtilChains: false
    enforceNodeAllocatable: [pods]
    evictionHard: {memory.available: 100Mi}
    evictionMinimumReclaim: {memory.available: 1Mi}
    evictionSoft: {memory.available: 200Mi}
    evictionSoftGracePeriod: {memory.available: 90s}
    kubeReserved: {memory: "1"}
    systemReserved: {memory: "0"}
    registerWithTaints: [{key: a, effect: NoSchedule}]
    tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]
- <<: *kubelet
  texts: null
  numbers: cpuCFSQuotaPeriod|syncFrequency|tracing
  file:
    <<: *kubelet_file
    featureGates: {CustomCPUCFSQuotaPeriod: true}
- <<: *kubelet
  about: kubelet
  texts: v$
  numbers: null
# It looks at these two only once it runs.
- <<: *kubelet
  goal: null
  texts: address$
  numbers: null
  file: {<<: *kubelet_file, address: 127.0.0.1}
- <<: *kubelet
  about: kubelet
  goal: null
  texts: node-ip$
  numbers: null

- about: KubeProxyConfiguration
  program: kube-proxy
  fixed: [--write-config-to=/opt/asked/written]
  file_flag: config
  texts: (?!logging|winkernel|detectLocal)
  numbers: iptables.masqueradeBit
  file: {apiVersion: kubeproxy.config.k8s.io/v1alpha1, kind: KubeProxyConfiguration}

- &scheduler
  about: KubeSchedulerConfiguration
  program: kube-scheduler
  fixed: [--write-config-to=/opt/asked/written, --cert-dir=/opt/asked/scheduler-serving]
  file_flag: config
  texts: profiles.\*.schedulerName
  file:
    apiVersion: kubescheduler.config.k8s.io/v1
    kind: KubeSchedulerConfiguration
    clientConnection: {kubeconfig: /opt/asked/kubeconfig}
    profiles: [{schedulerName: a}]
- <<: *scheduler
  about: kube-scheduler
  texts: &serving (logging-format|tls-cipher-suites|v)$
  numbers: secure-port

- about: kube-controller-manager
  program: kube-controller-manager
  goal: attempting to acquire leader lease
  fixed: [--kubeconfig=/opt/asked/kubeconfig, --cert-dir=/opt/asked/manager-serving]
  texts: *serving
  numbers: kube-api-burst|secure-port

- &api_server
  about: kube-apiserver
  program: kube-apiserver
  # It reads this file, which is not there, after all others and before it calls etcd.
  goal: unable to read admission control configuration
  fixed: [--admission-control-config-file=/opt/asked/no-admission]
  flags: &api_flags
    advertise-address: 192.0.2.1
    cert-dir: /opt/asked/serving
    etcd-servers: http://127.0.0.1:12379
    service-account-issuer: https://kubernetes.default.svc
    service-account-key-file: /opt/asked/sa.key
    service-account-signing-key-file: /opt/asked/sa.key
    service-cluster-ip-range: 10.233.0.0/18
  texts: (logging-format|runtime-config|service-.*-range|storage-backend|tls-cipher-suites|v)$
  numbers: goaway-chance
- <<: *api_server
  flags: {<<: *api_flags, apiserver-count: "1", service-node-port-range: 1-65535}
  unlisted: [apiserver-count]
  texts: apiserver-count
  numbers: kubernetes-service-node-port
- <<: *api_server
  texts: null
  numbers: service-account-max-token-expiration
  zero_is_unset: true
- <<: *api_server
  switch: audit-log-path
  flags: {<<: *api_flags, audit-log-path: "-"}
  texts: audit-log-(format|mode)
  numbers: audit-log-max
- <<: *api_server
  switch: audit-webhook-config-file
  flags: {<<: *api_flags, audit-webhook-config-file: /opt/asked/kubeconfig}
  texts: audit-webhook-mode
  numbers: null
- <<: *api_server
  switch: oidc-issuer-url
  flags: {<<: *api_flags, oidc-issuer-url: "https://127.0.0.1:10999", oidc-client-id: a, oidc-username-claim: sub}
  texts: oidc-(issuer-url|signing-algs|username-claim)
  numbers: null
- <<: *api_server
  about: Policy
  file_flag: audit-policy-file
  texts: rules.\*.resources.\*.group
  numbers: null
  file: {apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: None, resources: [{group: apps}]}]}
- <<: *api_server
  about: AuthenticationConfiguration
  file_flag: authentication-config
  texts: jwt.\*.issuer.(url|discoveryURL|audiences)
  numbers: null
  file:
    apiVersion: apiserver.config.k8s.io/v1
    kind: AuthenticationConfiguration
    jwt: [{issuer: {url: "https://127.0.0.1:10998", audiences: [a]}, claimMappings: {username: {claim: a, prefix: ""}}}]
- <<: *api_server
  about: AuthorizationConfiguration
  file_flag: authorization-config
  texts: (?!.*(kubeConfigFile|matchCondition))
  numbers: .*timeout
  file:
    apiVersion: apiserver.config.k8s.io/v1
    kind: AuthorizationConfiguration
    authorizers:
      - type: Webhook
        name: a
        webhook:
          timeout: 3s
          subjectAccessReviewVersion: v1
          matchConditionSubjectAccessReviewVersion: v1
          failurePolicy: Deny
          connectionInfo: {type: KubeConfigFile, kubeConfigFile: /opt/asked/kubeconfig}
- <<: *api_server
  about: TracingConfiguration
  file_flag: tracing-config-file
  texts: null
  numbers: .
  file: {apiVersion: apiserver.config.k8s.io/v1beta1, kind: TracingConfiguration, endpoint: "127.0.0.1:10999"}
- <<: *api_server
  about: Configuration
  goal: mutating admission controller(s) successfully
  fixed: [--admission-control-config-file=/opt/asked/admission, --enable-admission-plugins=EventRateLimit]
  texts: .
  numbers: .
  file:
    apiVersion: eventratelimit.admission.k8s.io/v1alpha1
    kind: Configuration
    limits: [{type: Namespace, qps: 1, burst: 1}]
- <<: *api_server
  about: PodSecurityConfiguration
  goal: mutating admission controller(s) successfully
  fixed: [--admission-control-config-file=/opt/asked/pod-security]
  texts: defaults
  numbers: null
  file:
    apiVersion: pod-security.admission.config.k8s.io/v1
    kind: PodSecurityConfiguration
    defaults: {enforce-version: v1.30, audit-version: v1.30, warn-version: v1.30}

- &workload
  about: Deployment
  program: the API
  path: /apis/apps/v1/namespaces/default/deployments
  texts: spec.template.spec.(nodeSelector|volumes.\*.name)
  numbers: spec.replicas
  # kubeadm takes any name for a volume, and the kubelet then refuses the static pod.
  copied_from:
    spec.template.spec.volumes.*.name:
      ClusterConfiguration: [apiServer.extraVolumes.*.name, controllerManager.extraVolumes.*.name, scheduler.extraVolumes.*.name]
  file: &workload_file
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: a}
    spec:
      selector: {matchLabels: {app: a}}
      template:
        metadata: {labels: {app: a}}
        spec: {containers: [{name: a, image: a}], nodeSelector: {zone: a}, volumes: [{name: a}]}
- <<: *workload
  about: DaemonSet
  path: /apis/apps/v1/namespaces/default/daemonsets
  file: {<<: *workload_file, kind: DaemonSet}
- <<: *workload
  about: StatefulSet
  path: /apis/apps/v1/namespaces/default/statefulsets
  texts: spec.template.spec.nodeSelector
  file: {<<: *workload_file, kind: StatefulSet}
- about: Service
  program: the API
  path: /api/v1/namespaces/default/services
  numbers: spec.ports.\*.port
  file: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}}
- about: StorageClass
  program: the API
  path: /apis/storage.k8s.io/v1/storageclasses
  texts: metadata.name$|reclaimPolicy
  file: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: a}

- &etcd
  about: etcd
  program: etcd
  goal: starting an etcd server
  fixed: [--data-dir=/opt/asked/state]
  # The rule of the last three is none of the formats, or changes with the release.
  texts: (?!.*(file|dir|discovery|proxy|outputs|json|tracing)|initial-cluster$|logger|help|version|name|cors|v2-)
  numbers: election-timeout
  guesses: {log-level: warning dpanic}
  flags: &etcd_flags
    advertise-client-urls: http://127.0.0.1:2379
    listen-client-urls: http://127.0.0.1:2379
    heartbeat-interval: 1
- <<: *etcd
  texts: null
  numbers: heartbeat-interval
  flags: {<<: *etcd_flags, election-timeout: 50000}

- about: containerd
  program: containerd
  fixed: [--root=/opt/asked/state/root, --state=/opt/asked/state/run, --address=/opt/asked/state/socket]
  file_flag: config
  goal: containerd successfully booted
  texts: .
  guesses: {level: trace debug info warn warning error fatal panic, format: text json}
  toml:
    debug.level: info
    debug.format: text
    plugins."io.containerd.grpc.v1.cri".image_pull_progress_timeout: 5m
    plugins."io.containerd.grpc.v1.cri".drain_exec_sync_io_timeout: 5m
    plugins."io.containerd.grpc.v1.cri".stream_idle_timeout: 5m
