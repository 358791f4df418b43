---
# Written by `python -m tools.config_data`. Do not edit it.
# Rules as in config_rules.yml. `ends` has the last minor that each table was made from.
covers:
  Kubernetes:
    - '1.25'
    - '1.36'
ends:
  help: 34
  programs: 34
  source: 36
  values: 34
tables:
  help:
    KubeletConfiguration:
      authorization.mode: AlwaysAllow|Webhook
      cpuManagerPolicy: none|static
      hairpinMode: hairpin-veth|none|promiscuous-bridge
      logging.format: json|text
      memoryManagerPolicy: None|Static
      tlsMinVersion: VersionTLS10|VersionTLS11|VersionTLS12|VersionTLS13
      topologyManagerPolicy: best-effort|none|restricted|single-numa-node
      topologyManagerScope: container|pod
    kube-apiserver:
      audit-log-format: json|legacy
      audit-log-mode: batch|blocking|blocking-strict
      audit-webhook-mode: batch|blocking|blocking-strict
      authorization-mode: list of ABAC|AlwaysAllow|AlwaysDeny|Node|RBAC|Webhook
      endpoint-reconciler-type: lease|master-count|none
      logging-format: json|text
      tls-min-version: VersionTLS10|VersionTLS11|VersionTLS12|VersionTLS13
    kube-controller-manager:
      logging-format: json|text
      tls-min-version: VersionTLS10|VersionTLS11|VersionTLS12|VersionTLS13
    kube-scheduler:
      logging-format: json|text
      tls-min-version: VersionTLS10|VersionTLS11|VersionTLS12|VersionTLS13
  programs:
    KubeProxyConfiguration:
      clientConnection.burst: 0..
      configSyncPeriod: 0s..
      conntrack.maxPerCore: 0..
      conntrack.min: 0..
      conntrack.tcpCloseWaitTimeout: 0s..
      conntrack.tcpEstablishedTimeout: 0s..
      conntrack.udpStreamTimeout: 0s..
      oomScoreAdj: -1000..1000
    KubeSchedulerConfiguration:
      clientConnection.burst: 0..
      parallelism: 1..
      percentageOfNodesToScore: 0..100
      podInitialBackoffSeconds: 1..
    KubeletConfiguration:
      containerLogMaxFiles: 2..
      containerLogMaxWorkers: 1..
      containerLogMonitorInterval: 3s..
      eventBurst: 0..
      eventRecordQPS: 0..
      healthzPort: 0..65535
      imageGCHighThresholdPercent: 0..100
      imageGCLowThresholdPercent: 0..100
      imageMaximumGCAge: 0s..
      kubeAPIBurst: 0..
      kubeAPIQPS: 0..
      maxOpenFiles: 0..
      maxParallelImagePulls: 1..
      maxPods: 0..
      nodeLeaseDurationSeconds: 0..
      nodeStatusMaxImages: -1..
      oomScoreAdj: -1000..1000
      podsPerCore: 0..
      port: 0..65535
      readOnlyPort: 0..65535
      registryBurst: 0..
      registryPullQPS: 0..
      shutdownGracePeriod: 0s..
      shutdownGracePeriodCriticalPods: 0s..
      topologyManagerPolicy: none|best-effort|restricted|single-numa-node
      topologyManagerScope: container|pod
      tracing.samplingRatePerMillion: 0..
    kube-apiserver:
      livez-grace-period: 0s..
      max-mutating-requests-inflight: 0..
      max-requests-inflight: 0..
      min-request-timeout: 0..
      request-timeout: 0s..
      secure-port: 1..65535
      shutdown-delay-duration: 0s..
      storage-initialization-timeout: 0s..
  source:
    AuthenticationConfiguration:
      jwt.*.issuer.audienceMatchPolicy: MatchAny
    DaemonSet:
      ? spec.template.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.preference.matchExpressions.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      ? spec.template.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.preference.matchFields.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      ? spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.*.matchExpressions.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      ? spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.*.matchFields.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      spec.template.spec.containers.*.imagePullPolicy: Always|IfNotPresent|Never
      spec.template.spec.containers.*.lifecycle.postStart.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.lifecycle.preStop.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.lifecycle.stopSignal: SIGABRT|SIGALRM|SIGBUS|SIGCHLD|SIGCLD|SIGCONT|SIGFPE|SIGHUP|SIGILL|SIGINT|SIGIO|SIGIOT|SIGKILL|SIGPIPE|SIGPOLL|SIGPROF|SIGPWR|SIGQUIT|SIGRTMAX|SIGRTMAX-1|SIGRTMAX-10|SIGRTMAX-11|SIGRTMAX-12|SIGRTMAX-13|SIGRTMAX-14|SIGRTMAX-2|SIGRTMAX-3|SIGRTMAX-4|SIGRTMAX-5|SIGRTMAX-6|SIGRTMAX-7|SIGRTMAX-8|SIGRTMAX-9|SIGRTMIN|SIGRTMIN+1|SIGRTMIN+10|SIGRTMIN+11|SIGRTMIN+12|SIGRTMIN+13|SIGRTMIN+14|SIGRTMIN+15|SIGRTMIN+2|SIGRTMIN+3|SIGRTMIN+4|SIGRTMIN+5|SIGRTMIN+6|SIGRTMIN+7|SIGRTMIN+8|SIGRTMIN+9|SIGSEGV|SIGSTKFLT|SIGSTOP|SIGSYS|SIGTERM|SIGTRAP|SIGTSTP|SIGTTIN|SIGTTOU|SIGURG|SIGUSR1|SIGUSR2|SIGVTALRM|SIGWINCH|SIGXCPU|SIGXFSZ
      spec.template.spec.containers.*.livenessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.ports.*.protocol: SCTP|TCP|UDP
      spec.template.spec.containers.*.readinessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.containers.*.securityContext.procMount: Default|Unmasked
      spec.template.spec.containers.*.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.containers.*.startupProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.terminationMessagePolicy: FallbackToLogsOnError|File
      spec.template.spec.containers.*.volumeMounts.*.mountPropagation: Bidirectional|HostToContainer|None
      spec.template.spec.dnsPolicy: ClusterFirst|ClusterFirstWithHostNet|Default|None
      spec.template.spec.initContainers.*.imagePullPolicy: Always|IfNotPresent|Never
      spec.template.spec.initContainers.*.lifecycle.postStart.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.lifecycle.preStop.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.lifecycle.stopSignal: SIGABRT|SIGALRM|SIGBUS|SIGCHLD|SIGCLD|SIGCONT|SIGFPE|SIGHUP|SIGILL|SIGINT|SIGIO|SIGIOT|SIGKILL|SIGPIPE|SIGPOLL|SIGPROF|SIGPWR|SIGQUIT|SIGRTMAX|SIGRTMAX-1|SIGRTMAX-10|SIGRTMAX-11|SIGRTMAX-12|SIGRTMAX-13|SIGRTMAX-14|SIGRTMAX-2|SIGRTMAX-3|SIGRTMAX-4|SIGRTMAX-5|SIGRTMAX-6|SIGRTMAX-7|SIGRTMAX-8|SIGRTMAX-9|SIGRTMIN|SIGRTMIN+1|SIGRTMIN+10|SIGRTMIN+11|SIGRTMIN+12|SIGRTMIN+13|SIGRTMIN+14|SIGRTMIN+15|SIGRTMIN+2|SIGRTMIN+3|SIGRTMIN+4|SIGRTMIN+5|SIGRTMIN+6|SIGRTMIN+7|SIGRTMIN+8|SIGRTMIN+9|SIGSEGV|SIGSTKFLT|SIGSTOP|SIGSYS|SIGTERM|SIGTRAP|SIGTSTP|SIGTTIN|SIGTTOU|SIGURG|SIGUSR1|SIGUSR2|SIGVTALRM|SIGWINCH|SIGXCPU|SIGXFSZ
      spec.template.spec.initContainers.*.livenessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.ports.*.protocol: SCTP|TCP|UDP
      spec.template.spec.initContainers.*.readinessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.initContainers.*.securityContext.procMount: Default|Unmasked
      spec.template.spec.initContainers.*.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.initContainers.*.startupProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.terminationMessagePolicy: FallbackToLogsOnError|File
      spec.template.spec.initContainers.*.volumeMounts.*.mountPropagation: Bidirectional|HostToContainer|None
      spec.template.spec.preemptionPolicy: Never|PreemptLowerPriority
      spec.template.spec.restartPolicy: Always|Never|OnFailure
      spec.template.spec.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.securityContext.fsGroupChangePolicy: Always|OnRootMismatch
      spec.template.spec.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.securityContext.supplementalGroupsPolicy: Merge|Strict
      spec.template.spec.tolerations.*.effect: NoExecute|NoSchedule|PreferNoSchedule
      spec.template.spec.tolerations.*.operator: Equal|Exists|Gt|Lt
      spec.template.spec.topologySpreadConstraints.*.nodeAffinityPolicy: Honor|Ignore
      spec.template.spec.topologySpreadConstraints.*.nodeTaintsPolicy: Honor|Ignore
      spec.template.spec.topologySpreadConstraints.*.whenUnsatisfiable: DoNotSchedule|ScheduleAnyway
      spec.template.spec.volumes.*.hostPath.type: BlockDevice|CharDevice|Directory|DirectoryOrCreate|File|FileOrCreate|Socket
      spec.updateStrategy.type: OnDelete|RollingUpdate
    Deployment:
      spec.strategy.type: Recreate|RollingUpdate
      ? spec.template.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.preference.matchExpressions.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      ? spec.template.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.preference.matchFields.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      ? spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.*.matchExpressions.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      ? spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.*.matchFields.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      spec.template.spec.containers.*.imagePullPolicy: Always|IfNotPresent|Never
      spec.template.spec.containers.*.lifecycle.postStart.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.lifecycle.preStop.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.lifecycle.stopSignal: SIGABRT|SIGALRM|SIGBUS|SIGCHLD|SIGCLD|SIGCONT|SIGFPE|SIGHUP|SIGILL|SIGINT|SIGIO|SIGIOT|SIGKILL|SIGPIPE|SIGPOLL|SIGPROF|SIGPWR|SIGQUIT|SIGRTMAX|SIGRTMAX-1|SIGRTMAX-10|SIGRTMAX-11|SIGRTMAX-12|SIGRTMAX-13|SIGRTMAX-14|SIGRTMAX-2|SIGRTMAX-3|SIGRTMAX-4|SIGRTMAX-5|SIGRTMAX-6|SIGRTMAX-7|SIGRTMAX-8|SIGRTMAX-9|SIGRTMIN|SIGRTMIN+1|SIGRTMIN+10|SIGRTMIN+11|SIGRTMIN+12|SIGRTMIN+13|SIGRTMIN+14|SIGRTMIN+15|SIGRTMIN+2|SIGRTMIN+3|SIGRTMIN+4|SIGRTMIN+5|SIGRTMIN+6|SIGRTMIN+7|SIGRTMIN+8|SIGRTMIN+9|SIGSEGV|SIGSTKFLT|SIGSTOP|SIGSYS|SIGTERM|SIGTRAP|SIGTSTP|SIGTTIN|SIGTTOU|SIGURG|SIGUSR1|SIGUSR2|SIGVTALRM|SIGWINCH|SIGXCPU|SIGXFSZ
      spec.template.spec.containers.*.livenessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.ports.*.protocol: SCTP|TCP|UDP
      spec.template.spec.containers.*.readinessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.containers.*.securityContext.procMount: Default|Unmasked
      spec.template.spec.containers.*.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.containers.*.startupProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.terminationMessagePolicy: FallbackToLogsOnError|File
      spec.template.spec.containers.*.volumeMounts.*.mountPropagation: Bidirectional|HostToContainer|None
      spec.template.spec.dnsPolicy: ClusterFirst|ClusterFirstWithHostNet|Default|None
      spec.template.spec.initContainers.*.imagePullPolicy: Always|IfNotPresent|Never
      spec.template.spec.initContainers.*.lifecycle.postStart.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.lifecycle.preStop.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.lifecycle.stopSignal: SIGABRT|SIGALRM|SIGBUS|SIGCHLD|SIGCLD|SIGCONT|SIGFPE|SIGHUP|SIGILL|SIGINT|SIGIO|SIGIOT|SIGKILL|SIGPIPE|SIGPOLL|SIGPROF|SIGPWR|SIGQUIT|SIGRTMAX|SIGRTMAX-1|SIGRTMAX-10|SIGRTMAX-11|SIGRTMAX-12|SIGRTMAX-13|SIGRTMAX-14|SIGRTMAX-2|SIGRTMAX-3|SIGRTMAX-4|SIGRTMAX-5|SIGRTMAX-6|SIGRTMAX-7|SIGRTMAX-8|SIGRTMAX-9|SIGRTMIN|SIGRTMIN+1|SIGRTMIN+10|SIGRTMIN+11|SIGRTMIN+12|SIGRTMIN+13|SIGRTMIN+14|SIGRTMIN+15|SIGRTMIN+2|SIGRTMIN+3|SIGRTMIN+4|SIGRTMIN+5|SIGRTMIN+6|SIGRTMIN+7|SIGRTMIN+8|SIGRTMIN+9|SIGSEGV|SIGSTKFLT|SIGSTOP|SIGSYS|SIGTERM|SIGTRAP|SIGTSTP|SIGTTIN|SIGTTOU|SIGURG|SIGUSR1|SIGUSR2|SIGVTALRM|SIGWINCH|SIGXCPU|SIGXFSZ
      spec.template.spec.initContainers.*.livenessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.ports.*.protocol: SCTP|TCP|UDP
      spec.template.spec.initContainers.*.readinessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.initContainers.*.securityContext.procMount: Default|Unmasked
      spec.template.spec.initContainers.*.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.initContainers.*.startupProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.terminationMessagePolicy: FallbackToLogsOnError|File
      spec.template.spec.initContainers.*.volumeMounts.*.mountPropagation: Bidirectional|HostToContainer|None
      spec.template.spec.preemptionPolicy: Never|PreemptLowerPriority
      spec.template.spec.restartPolicy: Always|Never|OnFailure
      spec.template.spec.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.securityContext.fsGroupChangePolicy: Always|OnRootMismatch
      spec.template.spec.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.securityContext.supplementalGroupsPolicy: Merge|Strict
      spec.template.spec.tolerations.*.effect: NoExecute|NoSchedule|PreferNoSchedule
      spec.template.spec.tolerations.*.operator: Equal|Exists|Gt|Lt
      spec.template.spec.topologySpreadConstraints.*.nodeAffinityPolicy: Honor|Ignore
      spec.template.spec.topologySpreadConstraints.*.nodeTaintsPolicy: Honor|Ignore
      spec.template.spec.topologySpreadConstraints.*.whenUnsatisfiable: DoNotSchedule|ScheduleAnyway
      spec.template.spec.volumes.*.hostPath.type: BlockDevice|CharDevice|Directory|DirectoryOrCreate|File|FileOrCreate|Socket
    KubeletConfiguration:
      configMapAndSecretChangeDetectionStrategy: Cache|Get|Watch
      registerWithTaints.*.effect: NoExecute|NoSchedule|PreferNoSchedule
    Pod:
      spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.preference.matchExpressions.*.operator: DoesNotExist|Exists|Gt|In|Lt|NotIn
      spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.preference.matchFields.*.operator: DoesNotExist|Exists|Gt|In|Lt|NotIn
      spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.*.matchExpressions.*.operator: DoesNotExist|Exists|Gt|In|Lt|NotIn
      spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.*.matchFields.*.operator: DoesNotExist|Exists|Gt|In|Lt|NotIn
      spec.containers.*.imagePullPolicy: Always|IfNotPresent|Never
      spec.containers.*.lifecycle.postStart.httpGet.scheme: HTTP|HTTPS
      spec.containers.*.lifecycle.preStop.httpGet.scheme: HTTP|HTTPS
      spec.containers.*.lifecycle.stopSignal: SIGABRT|SIGALRM|SIGBUS|SIGCHLD|SIGCLD|SIGCONT|SIGFPE|SIGHUP|SIGILL|SIGINT|SIGIO|SIGIOT|SIGKILL|SIGPIPE|SIGPOLL|SIGPROF|SIGPWR|SIGQUIT|SIGRTMAX|SIGRTMAX-1|SIGRTMAX-10|SIGRTMAX-11|SIGRTMAX-12|SIGRTMAX-13|SIGRTMAX-14|SIGRTMAX-2|SIGRTMAX-3|SIGRTMAX-4|SIGRTMAX-5|SIGRTMAX-6|SIGRTMAX-7|SIGRTMAX-8|SIGRTMAX-9|SIGRTMIN|SIGRTMIN+1|SIGRTMIN+10|SIGRTMIN+11|SIGRTMIN+12|SIGRTMIN+13|SIGRTMIN+14|SIGRTMIN+15|SIGRTMIN+2|SIGRTMIN+3|SIGRTMIN+4|SIGRTMIN+5|SIGRTMIN+6|SIGRTMIN+7|SIGRTMIN+8|SIGRTMIN+9|SIGSEGV|SIGSTKFLT|SIGSTOP|SIGSYS|SIGTERM|SIGTRAP|SIGTSTP|SIGTTIN|SIGTTOU|SIGURG|SIGUSR1|SIGUSR2|SIGVTALRM|SIGWINCH|SIGXCPU|SIGXFSZ
      spec.containers.*.livenessProbe.httpGet.scheme: HTTP|HTTPS
      spec.containers.*.ports.*.protocol: SCTP|TCP|UDP
      spec.containers.*.readinessProbe.httpGet.scheme: HTTP|HTTPS
      spec.containers.*.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.containers.*.securityContext.procMount: Default|Unmasked
      spec.containers.*.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.containers.*.startupProbe.httpGet.scheme: HTTP|HTTPS
      spec.containers.*.terminationMessagePolicy: FallbackToLogsOnError|File
      spec.containers.*.volumeMounts.*.mountPropagation: Bidirectional|HostToContainer|None
      spec.dnsPolicy: ClusterFirst|ClusterFirstWithHostNet|Default|None
      spec.initContainers.*.imagePullPolicy: Always|IfNotPresent|Never
      spec.initContainers.*.lifecycle.postStart.httpGet.scheme: HTTP|HTTPS
      spec.initContainers.*.lifecycle.preStop.httpGet.scheme: HTTP|HTTPS
      spec.initContainers.*.lifecycle.stopSignal: SIGABRT|SIGALRM|SIGBUS|SIGCHLD|SIGCLD|SIGCONT|SIGFPE|SIGHUP|SIGILL|SIGINT|SIGIO|SIGIOT|SIGKILL|SIGPIPE|SIGPOLL|SIGPROF|SIGPWR|SIGQUIT|SIGRTMAX|SIGRTMAX-1|SIGRTMAX-10|SIGRTMAX-11|SIGRTMAX-12|SIGRTMAX-13|SIGRTMAX-14|SIGRTMAX-2|SIGRTMAX-3|SIGRTMAX-4|SIGRTMAX-5|SIGRTMAX-6|SIGRTMAX-7|SIGRTMAX-8|SIGRTMAX-9|SIGRTMIN|SIGRTMIN+1|SIGRTMIN+10|SIGRTMIN+11|SIGRTMIN+12|SIGRTMIN+13|SIGRTMIN+14|SIGRTMIN+15|SIGRTMIN+2|SIGRTMIN+3|SIGRTMIN+4|SIGRTMIN+5|SIGRTMIN+6|SIGRTMIN+7|SIGRTMIN+8|SIGRTMIN+9|SIGSEGV|SIGSTKFLT|SIGSTOP|SIGSYS|SIGTERM|SIGTRAP|SIGTSTP|SIGTTIN|SIGTTOU|SIGURG|SIGUSR1|SIGUSR2|SIGVTALRM|SIGWINCH|SIGXCPU|SIGXFSZ
      spec.initContainers.*.livenessProbe.httpGet.scheme: HTTP|HTTPS
      spec.initContainers.*.ports.*.protocol: SCTP|TCP|UDP
      spec.initContainers.*.readinessProbe.httpGet.scheme: HTTP|HTTPS
      spec.initContainers.*.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.initContainers.*.securityContext.procMount: Default|Unmasked
      spec.initContainers.*.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.initContainers.*.startupProbe.httpGet.scheme: HTTP|HTTPS
      spec.initContainers.*.terminationMessagePolicy: FallbackToLogsOnError|File
      spec.initContainers.*.volumeMounts.*.mountPropagation: Bidirectional|HostToContainer|None
      spec.preemptionPolicy: Never|PreemptLowerPriority
      spec.restartPolicy: Always|Never|OnFailure
      spec.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.securityContext.fsGroupChangePolicy: Always|OnRootMismatch
      spec.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.securityContext.supplementalGroupsPolicy: Merge|Strict
      spec.tolerations.*.effect: NoExecute|NoSchedule|PreferNoSchedule
      spec.tolerations.*.operator: Equal|Exists|Gt|Lt
      spec.topologySpreadConstraints.*.nodeAffinityPolicy: Honor|Ignore
      spec.topologySpreadConstraints.*.nodeTaintsPolicy: Honor|Ignore
      spec.topologySpreadConstraints.*.whenUnsatisfiable: DoNotSchedule|ScheduleAnyway
      spec.volumes.*.hostPath.type: BlockDevice|CharDevice|Directory|DirectoryOrCreate|File|FileOrCreate|Socket
    Policy:
      omitStages.*: Panic|RequestReceived|ResponseComplete|ResponseStarted
      rules.*.level: Metadata|None|Request|RequestResponse
      rules.*.omitStages.*: Panic|RequestReceived|ResponseComplete|ResponseStarted
    Service:
      spec.externalTrafficPolicy: Cluster|Local
      spec.internalTrafficPolicy: Cluster|Local
      spec.ipFamilies.*: IPv4|IPv6
      spec.ipFamilyPolicy: PreferDualStack|RequireDualStack|SingleStack
      spec.ports.*.protocol: SCTP|TCP|UDP
      spec.sessionAffinity: ClientIP|None
      spec.type: ClusterIP|ExternalName|LoadBalancer|NodePort
    StatefulSet:
      spec.podManagementPolicy: OrderedReady|Parallel
      ? spec.template.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.preference.matchExpressions.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      ? spec.template.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.preference.matchFields.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      ? spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.*.matchExpressions.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      ? spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.*.matchFields.*.operator
      : DoesNotExist|Exists|Gt|In|Lt|NotIn
      spec.template.spec.containers.*.imagePullPolicy: Always|IfNotPresent|Never
      spec.template.spec.containers.*.lifecycle.postStart.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.lifecycle.preStop.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.lifecycle.stopSignal: SIGABRT|SIGALRM|SIGBUS|SIGCHLD|SIGCLD|SIGCONT|SIGFPE|SIGHUP|SIGILL|SIGINT|SIGIO|SIGIOT|SIGKILL|SIGPIPE|SIGPOLL|SIGPROF|SIGPWR|SIGQUIT|SIGRTMAX|SIGRTMAX-1|SIGRTMAX-10|SIGRTMAX-11|SIGRTMAX-12|SIGRTMAX-13|SIGRTMAX-14|SIGRTMAX-2|SIGRTMAX-3|SIGRTMAX-4|SIGRTMAX-5|SIGRTMAX-6|SIGRTMAX-7|SIGRTMAX-8|SIGRTMAX-9|SIGRTMIN|SIGRTMIN+1|SIGRTMIN+10|SIGRTMIN+11|SIGRTMIN+12|SIGRTMIN+13|SIGRTMIN+14|SIGRTMIN+15|SIGRTMIN+2|SIGRTMIN+3|SIGRTMIN+4|SIGRTMIN+5|SIGRTMIN+6|SIGRTMIN+7|SIGRTMIN+8|SIGRTMIN+9|SIGSEGV|SIGSTKFLT|SIGSTOP|SIGSYS|SIGTERM|SIGTRAP|SIGTSTP|SIGTTIN|SIGTTOU|SIGURG|SIGUSR1|SIGUSR2|SIGVTALRM|SIGWINCH|SIGXCPU|SIGXFSZ
      spec.template.spec.containers.*.livenessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.ports.*.protocol: SCTP|TCP|UDP
      spec.template.spec.containers.*.readinessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.containers.*.securityContext.procMount: Default|Unmasked
      spec.template.spec.containers.*.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.containers.*.startupProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.containers.*.terminationMessagePolicy: FallbackToLogsOnError|File
      spec.template.spec.containers.*.volumeMounts.*.mountPropagation: Bidirectional|HostToContainer|None
      spec.template.spec.dnsPolicy: ClusterFirst|ClusterFirstWithHostNet|Default|None
      spec.template.spec.initContainers.*.imagePullPolicy: Always|IfNotPresent|Never
      spec.template.spec.initContainers.*.lifecycle.postStart.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.lifecycle.preStop.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.lifecycle.stopSignal: SIGABRT|SIGALRM|SIGBUS|SIGCHLD|SIGCLD|SIGCONT|SIGFPE|SIGHUP|SIGILL|SIGINT|SIGIO|SIGIOT|SIGKILL|SIGPIPE|SIGPOLL|SIGPROF|SIGPWR|SIGQUIT|SIGRTMAX|SIGRTMAX-1|SIGRTMAX-10|SIGRTMAX-11|SIGRTMAX-12|SIGRTMAX-13|SIGRTMAX-14|SIGRTMAX-2|SIGRTMAX-3|SIGRTMAX-4|SIGRTMAX-5|SIGRTMAX-6|SIGRTMAX-7|SIGRTMAX-8|SIGRTMAX-9|SIGRTMIN|SIGRTMIN+1|SIGRTMIN+10|SIGRTMIN+11|SIGRTMIN+12|SIGRTMIN+13|SIGRTMIN+14|SIGRTMIN+15|SIGRTMIN+2|SIGRTMIN+3|SIGRTMIN+4|SIGRTMIN+5|SIGRTMIN+6|SIGRTMIN+7|SIGRTMIN+8|SIGRTMIN+9|SIGSEGV|SIGSTKFLT|SIGSTOP|SIGSYS|SIGTERM|SIGTRAP|SIGTSTP|SIGTTIN|SIGTTOU|SIGURG|SIGUSR1|SIGUSR2|SIGVTALRM|SIGWINCH|SIGXCPU|SIGXFSZ
      spec.template.spec.initContainers.*.livenessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.ports.*.protocol: SCTP|TCP|UDP
      spec.template.spec.initContainers.*.readinessProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.initContainers.*.securityContext.procMount: Default|Unmasked
      spec.template.spec.initContainers.*.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.initContainers.*.startupProbe.httpGet.scheme: HTTP|HTTPS
      spec.template.spec.initContainers.*.terminationMessagePolicy: FallbackToLogsOnError|File
      spec.template.spec.initContainers.*.volumeMounts.*.mountPropagation: Bidirectional|HostToContainer|None
      spec.template.spec.preemptionPolicy: Never|PreemptLowerPriority
      spec.template.spec.restartPolicy: Always|Never|OnFailure
      spec.template.spec.securityContext.appArmorProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.securityContext.fsGroupChangePolicy: Always|OnRootMismatch
      spec.template.spec.securityContext.seccompProfile.type: Localhost|RuntimeDefault|Unconfined
      spec.template.spec.securityContext.supplementalGroupsPolicy: Merge|Strict
      spec.template.spec.tolerations.*.effect: NoExecute|NoSchedule|PreferNoSchedule
      spec.template.spec.tolerations.*.operator: Equal|Exists|Gt|Lt
      spec.template.spec.topologySpreadConstraints.*.nodeAffinityPolicy: Honor|Ignore
      spec.template.spec.topologySpreadConstraints.*.nodeTaintsPolicy: Honor|Ignore
      spec.template.spec.topologySpreadConstraints.*.whenUnsatisfiable: DoNotSchedule|ScheduleAnyway
      spec.template.spec.volumes.*.hostPath.type: BlockDevice|CharDevice|Directory|DirectoryOrCreate|File|FileOrCreate|Socket
      spec.updateStrategy.type: OnDelete|RollingUpdate
    StorageClass:
      reclaimPolicy: Delete|Recycle|Retain
      volumeBindingMode: Immediate|WaitForFirstConsumer
    containerd:
      capabilities: any case of pull|push|referrers|resolve
  values:
    AuthenticationConfiguration:
      jwt.*.issuer.audiences.*: required text
      jwt.*.issuer.discoveryURL: issuer
      jwt.*.issuer.url: required issuer
    AuthorizationConfiguration:
      authorizers.*.name: required dns_name
      authorizers.*.type: required ABAC|AlwaysAllow|AlwaysDeny|Node|RBAC|Webhook
      authorizers.*.webhook.connectionInfo.type: required InClusterConfig|KubeConfigFile
      authorizers.*.webhook.failurePolicy: required Deny|NoOpinion
      authorizers.*.webhook.subjectAccessReviewVersion: required v1|v1beta1
      authorizers.*.webhook.timeout: 0.001s..30s
    ClusterConfiguration:
      apiServer.certSANs.*: required san
      apiServer.extraArgs.*.name: required text
      apiServer.extraVolumes.*.name: dns_label
      certificatesDir: absolute_path
      controlPlaneEndpoint: endpoint
      controllerManager.extraArgs.*.name: required text
      controllerManager.extraVolumes.*.name: dns_label
      dns.imageRepository: repository
      encryptionAlgorithm: ECDSA-P256|ECDSA-P384|RSA-2048|RSA-3072|RSA-4096
      etcd.external.endpoints.*: required url
      etcd.local.dataDir: absolute_path
      etcd.local.extraArgs.*.name: required text
      etcd.local.imageRepository: repository
      etcd.local.peerCertSANs.*: required etcd_san
      etcd.local.serverCertSANs.*: required etcd_san
      imageRepository: repository
      networking.dnsDomain: dns_name
      networking.podSubnet: dual_stack
      networking.serviceSubnet: dual_stack
      scheduler.extraArgs.*.name: required text
      scheduler.extraVolumes.*.name: dns_label
    Configuration:
      limits.*.burst: 1..
      limits.*.cacheSize: 0..
      limits.*.qps: 1..
      limits.*.type: required Namespace|Server|SourceAndObject|User
    DaemonSet:
      spec.template.spec.nodeSelector.*: label_value
      spec.template.spec.nodeSelector.?: required label_key
      spec.template.spec.volumes.*.name: required dns_label
    Deployment:
      spec.replicas: 0..
      spec.template.spec.nodeSelector.*: label_value
      spec.template.spec.nodeSelector.?: required label_key
      spec.template.spec.volumes.*.name: required dns_label
    InitConfiguration:
      bootstrapTokens.*.token: required bootstrap_token
      certificateKey: aes_key
      localAPIEndpoint.advertiseAddress: ip
      localAPIEndpoint.bindPort: 0..65535
      nodeRegistration.criSocket: socket
      nodeRegistration.imagePullPolicy: Always|IfNotPresent|Never
      nodeRegistration.name: node_name
    JoinConfiguration:
      controlPlane.certificateKey: aes_key
      controlPlane.localAPIEndpoint.advertiseAddress: ip
      controlPlane.localAPIEndpoint.bindPort: 0..65535
      nodeRegistration.criSocket: socket
      nodeRegistration.imagePullPolicy: Always|IfNotPresent|Never
      nodeRegistration.name: node_name
    KubeProxyConfiguration:
      bindAddress: ip
      clusterCIDR: dual_stack
      healthzBindAddress: ip_and_port
      iptables.masqueradeBit: 0..31
      metricsBindAddress: ip_and_port
      mode: iptables|ipvs|nftables
    KubeSchedulerConfiguration:
      profiles.*.schedulerName: required text
    KubeletConfiguration:
      address: ip
      containerLogMaxSize: size
      cpuCFSQuotaPeriod: 0.001s..1s
      enforceNodeAllocatable.*: required kube-reserved|kube-reserved-compressible|none|pods|system-reserved|system-reserved-compressible
      evictionHard.*: required threshold
      evictionHard.?: required allocatableMemory.available|containerfs.available|containerfs.inodesFree|imagefs.available|imagefs.inodesFree|memory.available|nodefs.available|nodefs.inodesFree|pid.available
      evictionMinimumReclaim.*: required text
      evictionMinimumReclaim.?: required allocatableMemory.available|containerfs.available|containerfs.inodesFree|imagefs.available|imagefs.inodesFree|memory.available|nodefs.available|nodefs.inodesFree|pid.available
      evictionSoft.*: required threshold
      evictionSoft.?: required allocatableMemory.available|containerfs.available|containerfs.inodesFree|imagefs.available|imagefs.inodesFree|memory.available|nodefs.available|nodefs.inodesFree|pid.available
      evictionSoftGracePeriod.*: required duration
      evictionSoftGracePeriod.?: required allocatableMemory.available|containerfs.available|containerfs.inodesFree|imagefs.available|imagefs.inodesFree|memory.available|nodefs.available|nodefs.inodesFree|pid.available
      kubeReserved.*: required amount
      kubeReserved.?: required cpu|ephemeral-storage|memory|pid
      memoryThrottlingFactor: 0.001..1
      registerWithTaints.*.effect: NoExecute|NoSchedule|PreferNoSchedule
      registerWithTaints.*.key: required label_key
      registerWithTaints.*.value: label_value
      reservedSystemCPUs: cpu_list
      syncFrequency: 0s..
      systemReserved.*: required amount
      systemReserved.?: required cpu|ephemeral-storage|memory|pid
      tlsCipherSuites.*: required cipher
      tracing.samplingRatePerMillion: 0..1000000
    PodSecurityConfiguration:
      defaults.audit: baseline|privileged|restricted
      defaults.audit-version: policy_version
      defaults.enforce: baseline|privileged|restricted
      defaults.enforce-version: policy_version
      defaults.warn: baseline|privileged|restricted
      defaults.warn-version: policy_version
    Policy:
      rules.*.resources.*.group: dns_name
    Service:
      spec.ports.*.port: 1..65535
    StatefulSet:
      spec.replicas: 0..
      spec.template.spec.nodeSelector.*: label_value
      spec.template.spec.nodeSelector.?: required label_key
    StorageClass:
      metadata.name: required dns_name
      reclaimPolicy: Delete|Retain
    TracingConfiguration:
      samplingRatePerMillion: 0..1000000
    containerd:
      debug.format: json|text
      debug.level: any case of debug|error|fatal|info|panic|trace|warn|warning
      plugins."io.containerd.grpc.v1.cri".drain_exec_sync_io_timeout: duration
      plugins."io.containerd.grpc.v1.cri".image_pull_progress_timeout: duration
      plugins."io.containerd.grpc.v1.cri".stream_idle_timeout: duration
    etcd:
      advertise-client-urls: required list of etcd_url
      auto-compaction-mode: periodic|revision
      auto-compaction-retention: retention
      cipher-suites: list of cipher
      election-timeout: 5..50000
      heartbeat-interval: 1..
      initial-advertise-peer-urls: list of etcd_url
      initial-cluster-state: existing|new
      listen-client-http-urls: list of etcd_url
      listen-client-urls: list of etcd_url
      listen-metrics-urls: list of etcd_url
      listen-peer-urls: list of etcd_url
      log-level: any case of debug|dpanic|error|fatal|info|panic|warn
      tls-max-version: TLS1.2|TLS1.3
      tls-min-version: TLS1.2|TLS1.3
    kube-apiserver:
      apiserver-count: required count
      audit-log-format: required json|legacy if audit-log-path
      audit-log-maxage: 0.. if audit-log-path
      audit-log-maxbackup: 0.. if audit-log-path
      audit-log-maxsize: 0.. if audit-log-path
      audit-log-mode: required batch|blocking|blocking-strict if audit-log-path
      audit-webhook-mode: required batch|blocking|blocking-strict if audit-webhook-config-file
      goaway-chance: 0..0.02
      kubernetes-service-node-port: 0..65535
      logging-format: required json|text
      oidc-issuer-url: issuer
      oidc-signing-algs: list of ES256|ES384|ES512|PS256|PS384|PS512|RS256|RS384|RS512 if oidc-issuer-url
      oidc-username-claim: required text if oidc-issuer-url
      runtime-config: list of api_switch
      service-account-max-token-expiration: zero or 3600s..
      service-cluster-ip-range: dual_stack
      service-node-port-range: port_range
      storage-backend: etcd3
      tls-cipher-suites: list of cipher
      v: required level
    kube-controller-manager:
      kube-api-burst: 1..
      logging-format: required json|text
      secure-port: 0..65535
      tls-cipher-suites: list of cipher
      v: required level
    kube-scheduler:
      logging-format: required json|text
      secure-port: 0..65535
      tls-cipher-suites: list of cipher
      v: required level
    kubelet:
      v: required level
