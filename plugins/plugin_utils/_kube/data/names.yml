---
# The names that Kubernetes' programs accept, by the minor version that adds, locks or removes them. 0 is "1.20 or
# earlier", and 26-29 is "one of these". `newest` is the last minor of which all names are listed.
# `deprecated` are the flags of that minor which the next ones may drop.
# A test compares the tables with the real programs, and prints what a new version changes.
# Kubernetes keeps a flag for two minors after it deprecates it, so those tables hold for that long after `newest`.
covers: {Kubernetes: ["1.20", "1.36"]}

feature gates:
  newest: 36
  added:
    0: >-
      APIListChunking APIPriorityAndFairness APIResponseCompression APIServerIdentity AdvancedAuditing AllAlpha AllBeta
      AllowInsecureBackendProxy AnyVolumeDataSource AppArmor AttachVolumeLimit BalanceAttachedNodeVolumes BlockVolume
      BoundServiceAccountTokenVolume CPUManager CRIContainerLogRotation CSIBlockVolume CSIDriverRegistry CSIInlineVolume
      CSIMigration CSIMigrationAWS CSIMigrationAWSComplete CSIMigrationAzureDisk CSIMigrationAzureDiskComplete
      CSIMigrationAzureFile CSIMigrationAzureFileComplete CSIMigrationGCE CSIMigrationGCEComplete CSIMigrationOpenStack
      CSIMigrationOpenStackComplete CSIMigrationvSphere CSIMigrationvSphereComplete CSINodeInfo CSIServiceAccountToken
      CSIStorageCapacity CSIVolumeFSGroupPolicy ConfigurableFSGroupPolicy CronJobControllerV2 CustomCPUCFSQuotaPeriod
      DefaultPodTopologySpread DevicePlugins DisableAcceleratorUsageMetrics DownwardAPIHugePages DryRun
      DynamicKubeletConfig EfficientWatchResumption EndpointSlice EndpointSliceNodeName EndpointSliceProxying
      EndpointSliceTerminatingCondition EphemeralContainers EvenPodsSpread ExecProbeTimeout ExpandCSIVolumes
      ExpandInUsePersistentVolumes ExpandPersistentVolumes ExperimentalHostUserNamespaceDefaulting
      ExternalPolicyForExternalIP GenericEphemeralVolume GracefulNodeShutdown HPAContainerMetrics HPAScaleToZero
      HugePageStorageMediumSize HyperVContainer IPv6DualStack ImmutableEphemeralVolumes KubeletCredentialProviders
      KubeletPodResources LegacyNodeRoleBehavior LocalStorageCapacityIsolation
      LocalStorageCapacityIsolationFSQuotaMonitoring MixedProtocolLBService NodeDisruptionExclusion NodeLease
      NonPreemptingPriority PodDisruptionBudget PodOverhead ProcMountType QOSReserved RemainingItemCount RemoveSelfLink
      RootCAConfigMap RotateKubeletClientCertificate RotateKubeletServerCertificate RunAsGroup RuntimeClass SCTPSupport
      SelectorIndex ServerSideApply ServiceAccountIssuerDiscovery ServiceAppProtocol ServiceLBNodePortControl
      ServiceNodeExclusion ServiceTopology SetHostnameAsFQDN SizeMemoryBackedVolumes StartupProbe
      StorageObjectInUseProtection StorageVersionAPI StorageVersionHash StreamingProxyRedirects SupportNodePidsLimit
      SupportPodPidsLimit Sysctls TTLAfterFinished TokenRequest TokenRequestProjection TopologyManager
      ValidateProxyRedirects VolumePVCDataSource VolumeSnapshotDataSource VolumeSubpath WarningHeaders WatchBookmark
      WinDSR WinOverlay WindowsEndpointSliceProxying WindowsGMSA WindowsRunAsUserName
    21: >-
      CSIVolumeHealth DaemonSetUpdateSurge InTreePluginAWSUnregister InTreePluginAzureDiskUnregister
      InTreePluginAzureFileUnregister InTreePluginGCEUnregister InTreePluginOpenStackUnregister
      InTreePluginvSphereUnregister IndexedJob IngressClassNamespacedParams KubeletPodResourcesGetAllocatable
      LogarithmicScaleDown MemoryManager NamespaceDefaultLabelName NetworkPolicyEndPort PodAffinityNamespaceSelector
      PodDeletionCost PreferNominatedNode ProbeTerminationGracePeriod ServiceInternalTrafficPolicy
      ServiceLoadBalancerClass SuspendJob TopologyAwareHints VolumeCapacityPriority
    22: >-
      APIServerTracing CPUManagerPolicyOptions CSRDuration ControllerManagerLeaderMigration DelegateFSGroupToCSIDriver
      DisableCloudProviders ExpandedDNSConfig JobTrackingWithFinalizers KubeletInUserNamespace MemoryQoS NodeSwap
      PodSecurity ProxyTerminatingEndpoints ReadWriteOncePod SeccompDefault StatefulSetMinReadySeconds
      WindowsHostProcessContainers
    23: >-
      CPUManagerPolicyAlphaOptions CPUManagerPolicyBetaOptions CSIMigrationPortworx CustomResourceValidationExpressions
      DisableKubeletCloudCredentialProviders GRPCContainerProbe GracefulNodeShutdownBasedOnPodPriority
      HonorPVReclaimPolicy IdentifyPodOS InTreePluginPortworxUnregister InTreePluginRBDUnregister
      JobMutableNodeSchedulingDirectives JobReadyPods OpenAPIEnums OpenAPIV3 PodAndContainerStatsFromCRI
      RecoverVolumeExpansionFailure ServerSideFieldValidation StatefulSetAutoDeletePVC csiMigrationRBD
    24: >-
      CSIMigrationRBD ContextualLogging CronJobTimeZone LegacyServiceAccountTokenNoAutoGeneration
      MaxUnavailableStatefulSet MinDomainsInPodTopologySpread NetworkPolicyStatus NodeOutOfServiceVolumeDetach
      ServiceIPStaticSubrange
    25: >-
      CSINodeExpandSecret ContainerCheckpoint IPTablesOwnershipCleanup JobPodFailurePolicy KMSv2 KubeletTracing
      LoggingAlphaOptions LoggingBetaOptions MatchLabelKeysInPodTopologySpread MultiCIDRRangeAllocator
      NodeInclusionPolicyInPodTopologySpread PodDisruptionConditions PodHasNetworkCondition
      RetroactiveDefaultStorageClass SELinuxMountReadWriteOncePod UserNamespacesStatelessPodsSupport
    26: >-
      APISelfSubjectReview AggregatedDiscoveryEndpoint CPUCFSQuotaPeriod ComponentSLIs ConsistentHTTPGetHandlers
      CrossNamespaceVolumeDataSource DynamicResourceAllocation EventedPLEG LegacyServiceAccountTokenTracking
      MinimizeIPTablesRestore PDBUnhealthyPodEvictionPolicy PodSchedulingReadiness StatefulSetStartOrdinal
      TopologyManagerPolicyAlphaOptions TopologyManagerPolicyBetaOptions TopologyManagerPolicyOptions
      UnauthenticatedHTTP2DOSMitigation ValidatingAdmissionPolicy WindowsHostNetwork
    27: >-
      AdmissionWebhookMatchConditions CloudControllerManagerWebhook CloudDualStackNodeIPs ClusterTrustBundle
      ElasticIndexedJob InPlacePodVerticalScaling KubeletPodResourcesDynamicResources KubeletPodResourcesGet
      MultiCIDRServiceAllocator NewVolumeManagerReconstruction NodeLogQuery SecurityContextDeny
      ServiceNodePortStaticSubrange StableLoadBalancerNodeSet WatchFromStorageWithoutResourceVersion WatchList
    28: >-
      CRDValidationRatcheting ConsistentListFromCache CronJobsScheduledAnnotation
      DefaultHostNetworkHostPortsInPodTemplates DevicePluginCDIDevices JobBackoffLimitPerIndex JobPodReplacementPolicy
      KMSv1 KMSv2KDF KubeProxyDrainingTerminatingNodes KubeletCgroupDriverFromCRI LegacyServiceAccountTokenCleanUp
      PersistentVolumeLastPhaseTransitionTime PodHostIPs PodIndexLabel PodReadyToStartContainersCondition
      SchedulerQueueingHints SeparateCacheWatchRPC SidecarContainers SkipReadOnlyValidationGCE
      UnknownVersionInteroperabilityProxy UserNamespacesSupport
    29: >-
      AllowServiceLBStatusOnNonLB ClusterTrustBundleProjection DisableNodeKubeProxyVersion ImageMaximumGCAge
      KubeletSeparateDiskGC LoadBalancerIPMode MatchLabelKeysInPodAffinity NFTablesProxyMode PodLifecycleSleepAction
      RuntimeClassInImageCriApi SeparateTaintEvictionController ServiceAccountTokenJTI ServiceAccountTokenNodeBinding
      ServiceAccountTokenNodeBindingValidation ServiceAccountTokenPodNodeInfo StructuredAuthenticationConfiguration
      StructuredAuthorizationConfiguration TranslateStreamCloseWebsocketRequests UserNamespacesPodSecurityStandards
      VolumeAttributesClass ZeroLimitedNominalConcurrencyShares
    30: >-
      APIServingWithRoutine AppArmorFields CustomResourceFieldSelectors InformerResourceVersion JobManagedBy
      JobSuccessPolicy MutatingAdmissionPolicy OrderedNamespaceDeletion PortForwardWebsockets RecursiveReadOnlyMounts
      RelaxedEnvironmentVariableValidation RetryGenerateName SELinuxMount ServiceTrafficDistribution
      StorageNamespaceIndex StorageVersionMigrator StrictCostEnforcementForVAP StrictCostEnforcementForWebhooks
      WatchListClient
    31: >-
      AllowDNSOnlyNodeCSR AllowInsecureKubeletCertificateSigningRequests AnonymousAuthConfigurableEndpoints
      AuthorizeNodeWithSelectors AuthorizeWithSelectors ConcurrentWatchObjectDecode CoordinatedLeaderElection
      DRAControlPlaneController DisableAllocatorDualWrite ImageVolume ReloadKubeletServerCertificateFile
      ResilientWatchCacheInitialization ResourceHealthStatus SupplementalGroupsPolicy
      WatchCacheInitializationPostStartHook
    32: >-
      AllowOverwriteTerminationGracePeriodSeconds AllowUnsafeMalformedObjectDeletion BtreeWatchCache
      CBORServingAndStorage ClientsAllowCBOR ClientsPreferCBOR ComponentFlagz ComponentStatusz DRAAdminAccess
      DRAResourceClaimDeviceStatus ExternalServiceAccountTokenSigner InPlacePodVerticalScalingAllocatedStatus
      InPlacePodVerticalScalingExclusiveCPUs KubeletCrashLoopBackOffMax KubeletFineGrainedAuthz
      KubeletRegistrationGetOnExistsOnly PodLevelResources PodLifecycleSleepActionAllowZero PodLogsQuerySplitStreams
      RelaxedDNSSearchValidation RemoteRequestHeaderUID SELinuxChangePolicy SchedulerAsyncPreemption
      ServiceAccountNodeAudienceRestriction SystemdWatchdog WindowsCPUAndMemoryAffinity WindowsGracefulNodeShutdown
    33: >-
      AggregatedDiscoveryRemoveBetaType AllowParsingUserUIDFromCertAuth ContainerStopSignals DRADeviceTaints
      DRAPartitionableDevices DRAPrioritizedList DeclarativeValidation DeclarativeValidationTakeover
      DeploymentReplicaSetTerminatingReplicas DisableCPUQuotaWithExclusiveCPUs GitRepoVolumeDriver
      HPAConfigurableTolerance InOrderInformers KubeletEnsureSecretPulledImages KubeletPSI
      KubeletServiceAccountTokenForCredentialProviders LegacySidecarContainers ListFromCacheSnapshot
      MutableCSINodeAllocatableCount PodObservedGenerationTracking PodTopologyLabelsAdmission
      PreferSameTrafficDistribution ReduceDefaultCrashLoopBackOffDecay SchedulerPopFromBackoffQ StorageCapacityScoring
      StreamingCollectionEncodingToJSON StreamingCollectionEncodingToProtobuf StrictIPCIDRValidation
    34: >-
      ClearingNominatedNodeNameAfterBinding ContainerRestartRules DRAConsumableCapacity DRADeviceBindingConditions
      DRAExtendedResource DRASchedulerFilterTimeout DetectCacheInconsistency EnvFiles HostnameOverride
      InPlacePodVerticalScalingExclusiveMemory KubeletPodResourcesListUseActivePods
      MatchLabelKeysInPodTopologySpreadSelectorMerge NominatedNodeNameForExpectation PodCertificateRequest
      PreventStaticPodAPIReferences ProbeHostPodSecurityStandards RelaxedServiceNameValidation SchedulerAsyncAPICalls
      SizeBasedListCostEstimate StatefulSetSemanticRevisionComparison
      StructuredAuthenticationConfigurationEgressSelector TokenRequestServiceAccountUIDValidation
    35: >-
      AuthorizePodWebsocketUpgradeCreatePermission CRDObservedGenerationTracking CSIServiceAccountTokenSecrets
      ChangeContainerStatusOnKubeletRestart CloudControllerManagerWatchBasedRoutesReconciliation
      ConstrainedImpersonation DRADeviceTaintRules GangScheduling GenericWorkload InOrderInformersBatchProcess
      InPlacePodLevelResourcesVerticalScaling MutablePVNodeAffinity MutablePodResourcesForSuspendedJobs
      MutableSchedulingDirectivesForSuspendedJobs NodeDeclaredFeatures OpportunisticBatching
      RestartAllContainersOnContainerExits StructuredAuthenticationConfigurationJWKSMetrics
      TaintTolerationComparisonOperators UserNamespacesHostNetworkSupport VolumeLimitScaling
    36: >-
      AllowServiceExternalIPs AtomicFIFO CRIListStreaming ClientsAllowCARotation ClientsAllowTLSCacheGC
      ControllerManagerReleaseLeaderElectionLockOnExit DRAListTypeAttributes DRANodeAllocatableResources
      DRAResourceClaimGranularStatusAuthorization DRAResourcePoolStatus DRAWorkloadResourceClaims
      DeclarativeValidationBeta ExtendWebSocketsToKubelet ImageVolumeWithDigest InPlacePodVerticalScalingInitContainers
      ManifestBasedAdmissionControlConfig NativeHistograms PLEGOnDemandRelist PersistentVolumeClaimUnusedSinceTime
      PodLevelResourceManagers PodsAPI ReloadKubeletClientCAFile ResourceHealthStatusMessage
      ServiceCIDRStatusFieldWiping ShardedListAndWatch StaleControllerConsistencyDaemonSet StaleControllerConsistencyJob
      StaleControllerConsistencyReplicaSet StaleControllerConsistencyStatefulSet TopologyAwareWorkloadScheduling
      UnlockWhileProcessingFIFO WorkloadAwarePreemption WorkloadWithJob
  removed:
    0: >-
      Accelerators AffinityInAnnotations CSIPersistentVolume CustomPodDNS CustomResourceDefaulting
      CustomResourcePublishOpenAPI CustomResourceSubresources CustomResourceValidation CustomResourceWebhookConversion
      DebugContainers DefaultIngressClass DynamicAuditing DynamicProvisioningScheduling DynamicVolumeProvisioning
      EnableAggregatedDiscoveryTimeout EnableEquivalenceClassCache ExperimentalCriticalPodAnnotation
      ExternalTrafficLocalOnly GCERegionalPersistentDisk HugePages Initializers KubeletConfigFile KubeletPluginsWatcher
      MountContainers MountPropagation PVCProtection PersistentLocalVolumes PodPriority PodReadinessGates
      PodShareProcessNamespace ReadOnlyAPIDataVolumes RequestManagement ResourceLimitsPriorityFunction
      ResourceQuotaScopeSelectors ScheduleDaemonSetPods ServiceLoadBalancerFinalizer ServiceProxyAllowExternalIPs
      SupportIPVSProxyMode TaintBasedEvictions TaintNodesByCondition VolumeScheduling VolumeSubpathEnvExpansion
      deprecatedGCERegionalPersistentDisk
    21: >-
      AttachVolumeLimit BlockVolume CSIBlockVolume CSIDriverRegistry CSIMigrationAWSComplete
      CSIMigrationAzureDiskComplete CSIMigrationAzureFileComplete CSIMigrationGCEComplete CSIMigrationOpenStackComplete
      CSINodeInfo EvenPodsSpread HyperVContainer RotateKubeletClientCertificate TokenRequest TokenRequestProjection
      VolumePVCDataSource WindowsGMSA WindowsRunAsUserName
    22: >-
      BalanceAttachedNodeVolumes CRIContainerLogRotation CSIMigrationvSphereComplete ExternalPolicyForExternalIP
      LegacyNodeRoleBehavior NodeDisruptionExclusion RootCAConfigMap RunAsGroup SCTPSupport ServiceAppProtocol
      ServiceNodeExclusion ServiceTopology VolumeSnapshotDataSource
    23: >-
      AllowInsecureBackendProxy BoundServiceAccountTokenVolume CronJobControllerV2 NodeLease
      ServiceAccountIssuerDiscovery StartupProbe SupportNodePidsLimit SupportPodPidsLimit Sysctls
    24: >-
      HugePageStorageMediumSize ImmutableEphemeralVolumes NamespaceDefaultLabelName RuntimeClass SetHostnameAsFQDN
      StreamingProxyRedirects ValidateProxyRedirects WarningHeaders csiMigrationRBD
    25: >-
      CSIServiceAccountToken CSIVolumeFSGroupPolicy ConfigurableFSGroupPolicy EndpointSlice EndpointSliceNodeName
      EndpointSliceProxying GenericEphemeralVolume IPv6DualStack IngressClassNamespacedParams PodDisruptionBudget
      SelectorIndex StorageObjectInUseProtection TTLAfterFinished VolumeSubpath WindowsEndpointSliceProxying
    26: >-
      CSIMigrationOpenStack CSRDuration DefaultPodTopologySpread DynamicKubeletConfig IndexedJob NonPreemptingPriority
      PodAffinityNamespaceSelector PodOverhead PreferNominatedNode ServiceLBNodePortControl ServiceLoadBalancerClass
      SuspendJob
    27: >-
      CSIInlineVolume CSIMigration CSIMigrationAWS CSIMigrationAzureDisk ControllerManagerLeaderMigration
      DaemonSetUpdateSurge EphemeralContainers ExpandCSIVolumes ExpandInUsePersistentVolumes ExpandPersistentVolumes
      IdentifyPodOS LocalStorageCapacityIsolation NetworkPolicyEndPort StatefulSetMinReadySeconds
    28: >-
      AdvancedAuditing CSIMigrationGCE CSIStorageCapacity DelegateFSGroupToCSIDriver DevicePlugins
      DisableAcceleratorUsageMetrics DryRun EndpointSliceTerminatingCondition KubeletCredentialProviders
      MixedProtocolLBService NetworkPolicyStatus PodHasNetworkCondition PodSecurity ServiceIPStaticSubrange
      ServiceInternalTrafficPolicy UserNamespacesStatelessPodsSupport WindowsHostProcessContainers
    29: >-
      CPUCFSQuotaPeriod CSIMigrationvSphere CronJobTimeZone DownwardAPIHugePages GRPCContainerProbe
      JobMutableNodeSchedulingDirectives JobTrackingWithFinalizers LegacyServiceAccountTokenNoAutoGeneration
      MultiCIDRRangeAllocator OpenAPIV3 ProbeTerminationGracePeriod RetroactiveDefaultStorageClass SeccompDefault
      TopologyManager
    30: >-
      APISelfSubjectReview CSIMigrationAzureFile ExpandedDNSConfig ExperimentalHostUserNamespaceDefaulting
      IPTablesOwnershipCleanup KubeletPodResources KubeletPodResourcesGetAllocatable LegacyServiceAccountTokenTracking
      MinimizeIPTablesRestore ProxyTerminatingEndpoints RemoveSelfLink SecurityContextDeny
    31: >-
      APIPriorityAndFairness CSIMigrationRBD CSINodeExpandSecret ConsistentHTTPGetHandlers
      CustomResourceValidationExpressions DefaultHostNetworkHostPortsInPodTemplates InTreePluginAWSUnregister
      InTreePluginAzureDiskUnregister InTreePluginAzureFileUnregister InTreePluginGCEUnregister
      InTreePluginOpenStackUnregister InTreePluginRBDUnregister InTreePluginvSphereUnregister JobReadyPods
      ReadWriteOncePod ServiceNodePortStaticSubrange SkipReadOnlyValidationGCE
    32: >-
      CloudDualStackNodeIPs DRAControlPlaneController HPAContainerMetrics KMSv2 KMSv2KDF
      LegacyServiceAccountTokenCleanUp MinDomainsInPodTopologySpread NewVolumeManagerReconstruction
      NodeOutOfServiceVolumeDetach PodHostIPs ServerSideApply ServerSideFieldValidation StableLoadBalancerNodeSet
      ValidatingAdmissionPolicy ZeroLimitedNominalConcurrencyShares
    33: >-
      APIListChunking AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint AppArmor AppArmorFields CPUManager
      DisableCloudProviders DisableKubeletCloudCredentialProviders EfficientWatchResumption JobPodFailurePolicy
      KubeProxyDrainingTerminatingNodes PDBUnhealthyPodEvictionPolicy PersistentVolumeLastPhaseTransitionTime
      RemainingItemCount VolumeCapacityPriority WatchBookmark
    34: DevicePluginCDIDevices ElasticIndexedJob LegacySidecarContainers PodDisruptionConditions StatefulSetStartOrdinal
    35: >-
      AllowServiceLBStatusOnNonLB ComponentSLIs CronJobsScheduledAnnotation LoadBalancerIPMode PodIndexLabel
      ProbeHostPodSecurityStandards SizeMemoryBackedVolumes StatefulSetAutoDeletePVC StrictCostEnforcementForVAP
      StrictCostEnforcementForWebhooks UserNamespacesPodSecurityStandards
    36: >-
      CSIMigrationPortworx HonorPVReclaimPolicy InPlacePodVerticalScalingAllocatedStatus InTreePluginPortworxUnregister
      MemoryManager ServiceTrafficDistribution StructuredAuthorizationConfiguration TopologyAwareHints
      WatchFromStorageWithoutResourceVersion
  locked_on:
    0: >-
      AttachVolumeLimit BlockVolume CSIBlockVolume CSIDriverRegistry CSINodeInfo EvenPodsSpread
      ExternalPolicyForExternalIP NodeLease RotateKubeletClientCertificate RuntimeClass SCTPSupport SelectorIndex
      ServiceAppProtocol StartupProbe SupportNodePidsLimit SupportPodPidsLimit TokenRequest TokenRequestProjection
      VolumePVCDataSource VolumeSnapshotDataSource WatchBookmark WindowsGMSA WindowsRunAsUserName
    21: >-
      AllowInsecureBackendProxy CRIContainerLogRotation EndpointSlice EndpointSliceNodeName ImmutableEphemeralVolumes
      NodeDisruptionExclusion PodDisruptionBudget RootCAConfigMap RunAsGroup ServiceAccountIssuerDiscovery
      ServiceNodeExclusion Sysctls
    22: >-
      BoundServiceAccountTokenVolume CSIServiceAccountToken CronJobControllerV2 EndpointSliceProxying
      HugePageStorageMediumSize NamespaceDefaultLabelName SetHostnameAsFQDN WarningHeaders WindowsEndpointSliceProxying
    23: >-
      CSIVolumeFSGroupPolicy ConfigurableFSGroupPolicy GenericEphemeralVolume IPv6DualStack IngressClassNamespacedParams
      StorageObjectInUseProtection TTLAfterFinished VolumeSubpath
    24: >-
      CSIMigrationOpenStack CSIStorageCapacity CSRDuration ControllerManagerLeaderMigration DefaultPodTopologySpread
      EfficientWatchResumption IndexedJob NonPreemptingPriority PodAffinityNamespaceSelector PodOverhead
      PreferNominatedNode RemoveSelfLink ServiceLBNodePortControl ServiceLoadBalancerClass SuspendJob
    25: >-
      CSIInlineVolume CSIMigration CSIMigrationAWS CSIMigrationAzureDisk CSIMigrationGCE DaemonSetUpdateSurge
      DisableAcceleratorUsageMetrics EphemeralContainers IdentifyPodOS LocalStorageCapacityIsolation
      NetworkPolicyEndPort PodSecurity StatefulSetMinReadySeconds
    26: >-
      CPUManager CSIMigrationvSphere DelegateFSGroupToCSIDriver DevicePlugins DryRun EndpointSliceTerminatingCondition
      JobTrackingWithFinalizers KubeletCredentialProviders MixedProtocolLBService ServerSideApply
      ServiceIPStaticSubrange ServiceInternalTrafficPolicy WindowsHostProcessContainers
    27: >-
      AdvancedAuditing CSIMigrationAzureFile CronJobTimeZone DownwardAPIHugePages GRPCContainerProbe
      JobMutableNodeSchedulingDirectives LegacyServiceAccountTokenNoAutoGeneration OpenAPIV3 SeccompDefault
      ServerSideFieldValidation TopologyManager
    28: >-
      APISelfSubjectReview ExpandedDNSConfig IPTablesOwnershipCleanup KubeletPodResources
      KubeletPodResourcesGetAllocatable LegacyServiceAccountTokenTracking MinimizeIPTablesRestore
      NodeOutOfServiceVolumeDetach ProbeTerminationGracePeriod ProxyTerminatingEndpoints RetroactiveDefaultStorageClass
    29: >-
      APIListChunking APIPriorityAndFairness CSINodeExpandSecret CustomResourceValidationExpressions JobReadyPods KMSv2
      KMSv2KDF ReadWriteOncePod RemainingItemCount ServiceNodePortStaticSubrange
    30: >-
      AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint CloudDualStackNodeIPs ConsistentHTTPGetHandlers
      HPAContainerMetrics LegacyServiceAccountTokenCleanUp MinDomainsInPodTopologySpread NewVolumeManagerReconstruction
      PodHostIPs PodSchedulingReadiness StableLoadBalancerNodeSet ValidatingAdmissionPolicy
      ZeroLimitedNominalConcurrencyShares
    31: >-
      AppArmor AppArmorFields DevicePluginCDIDevices DisableCloudProviders DisableKubeletCloudCredentialProviders
      ElasticIndexedJob JobPodFailurePolicy KubeProxyDrainingTerminatingNodes LogarithmicScaleDown
      PDBUnhealthyPodEvictionPolicy PersistentVolumeLastPhaseTransitionTime PodDisruptionConditions
      StatefulSetStartOrdinal
    32: >-
      ComponentSLIs CronJobsScheduledAnnotation CustomResourceFieldSelectors LoadBalancerIPMode MemoryManager
      PodIndexLabel RetryGenerateName ServiceAccountTokenJTI ServiceAccountTokenNodeBindingValidation
      ServiceAccountTokenPodNodeInfo SizeMemoryBackedVolumes StatefulSetAutoDeletePVC StrictCostEnforcementForVAP
      StrictCostEnforcementForWebhooks StructuredAuthorizationConfiguration
    33: >-
      AnyVolumeDataSource BtreeWatchCache CPUManagerPolicyOptions CRDValidationRatcheting CSIMigrationPortworx
      HonorPVReclaimPolicy JobBackoffLimitPerIndex JobSuccessPolicy MatchLabelKeysInPodAffinity NFTablesProxyMode
      NodeInclusionPolicyInPodTopologySpread RecursiveReadOnlyMounts ServiceAccountTokenNodeBinding
      ServiceTrafficDistribution SidecarContainers TopologyAwareHints
    34: >-
      APIServerTracing AnonymousAuthConfigurableEndpoints AuthorizeNodeWithSelectors AuthorizeWithSelectors
      ConsistentListFromCache JobPodReplacementPolicy KubeletCgroupDriverFromCRI KubeletTracing
      MultiCIDRServiceAllocator NodeSwap OrderedNamespaceDeletion PodLifecycleSleepAction
      PodLifecycleSleepActionAllowZero ProbeHostPodSecurityStandards RecoverVolumeExpansionFailure
      RelaxedDNSSearchValidation RelaxedEnvironmentVariableValidation ResilientWatchCacheInitialization
      SchedulerQueueingHints SeparateTaintEvictionController StreamingCollectionEncodingToJSON
      StreamingCollectionEncodingToProtobuf StructuredAuthenticationConfiguration WinDSR WinOverlay
    35: >-
      AggregatedDiscoveryRemoveBetaType DisableAllocatorDualWrite DynamicResourceAllocation ExecProbeTimeout
      ImageMaximumGCAge InPlacePodVerticalScaling JobManagedBy PodObservedGenerationTracking
      PreferSameTrafficDistribution SupplementalGroupsPolicy SystemdWatchdog
    36: >-
      CSIServiceAccountTokenSecrets DRAAdminAccess DeclarativeValidation DisableNodeKubeProxyVersion
      ExternalServiceAccountTokenSigner ImageVolume InOrderInformers KubeletFineGrainedAuthz KubeletPSI
      KubeletPodResourcesDynamicResources KubeletPodResourcesGet MutableCSINodeAllocatableCount NodeLogQuery
      ProcMountType SELinuxChangePolicy SELinuxMountReadWriteOncePod TopologyManagerPolicyOptions UserNamespacesSupport
      VolumeAttributesClass
  locked_off:
    21: LegacyNodeRoleBehavior
    28: ExperimentalHostUserNamespaceDefaulting
    32: AllowServiceLBStatusOnNonLB
    33: WatchFromStorageWithoutResourceVersion
    35: AllowOverwriteTerminationGracePeriodSeconds
    36: GitRepoVolumeDriver SeparateCacheWatchRPC

admission plugins:
  newest: 34
  added:
    0: >-
      AlwaysAdmit AlwaysDeny AlwaysPullImages CertificateApproval CertificateSigning CertificateSubjectRestriction
      DefaultIngressClass DefaultStorageClass DefaultTolerationSeconds DenyEscalatingExec DenyExecOnPrivileged
      EventRateLimit ExtendedResourceToleration ImagePolicyWebhook LimitPodHardAntiAffinityTopology LimitRanger
      MutatingAdmissionWebhook NamespaceAutoProvision NamespaceExists NamespaceLifecycle NodeRestriction
      OwnerReferencesPermissionEnforcement PersistentVolumeClaimResize PersistentVolumeLabel PodNodeSelector
      PodSecurityPolicy PodTolerationRestriction Priority ResourceQuota RuntimeClass SecurityContextDeny ServiceAccount
      StorageObjectInUseProtection TaintNodesByCondition ValidatingAdmissionWebhook
    21: DenyServiceExternalIPs
    22: PodSecurity
    26: ClusterTrustBundleAttest ValidatingAdmissionPolicy
    32: MutatingAdmissionPolicy
    33: PodTopologyLabels
  removed:
    21: DenyEscalatingExec DenyExecOnPrivileged
    25: PodSecurityPolicy
    30: SecurityContextDeny
    31: PersistentVolumeLabel

kubeadm:
  newest: 34
  deprecated: ControlPlaneKubeletLocalMode NodeLocalCRISocket PublicKeysECDSA WaitForAllControlPlaneComponents
  added:
    0: IPv6DualStack PublicKeysECDSA
    22: RootlessControlPlane
    23: UnversionedKubeletConfigMap
    26: EtcdLearnerMode UpgradeAddonsBeforeControlPlane
    30: WaitForAllControlPlaneComponents
    31: ControlPlaneKubeletLocalMode
    32: NodeLocalCRISocket
  removed:
    24: IPv6DualStack
    26-29: UnversionedKubeletConfigMap
    31: UpgradeAddonsBeforeControlPlane
    33: EtcdLearnerMode

kube-apiserver:
  newest: 34
  deprecated: admission-control enable-logs-handler
  added:
    0: >-
      add-dir-header address admission-control admission-control-config-file advertise-address allow-privileged
      alsologtostderr anonymous-auth api-audiences apiserver-count audit-log-batch-buffer-size audit-log-batch-max-size
      audit-log-batch-max-wait audit-log-batch-throttle-burst audit-log-batch-throttle-enable
      audit-log-batch-throttle-qps audit-log-compress audit-log-format audit-log-maxage audit-log-maxbackup
      audit-log-maxsize audit-log-mode audit-log-path audit-log-truncate-enabled audit-log-truncate-max-batch-size
      audit-log-truncate-max-event-size audit-log-version audit-policy-file audit-webhook-batch-buffer-size
      audit-webhook-batch-max-size audit-webhook-batch-max-wait audit-webhook-batch-throttle-burst
      audit-webhook-batch-throttle-enable audit-webhook-batch-throttle-qps audit-webhook-config-file
      audit-webhook-initial-backoff audit-webhook-mode audit-webhook-truncate-enabled
      audit-webhook-truncate-max-batch-size audit-webhook-truncate-max-event-size audit-webhook-version
      authentication-token-webhook-cache-ttl authentication-token-webhook-config-file
      authentication-token-webhook-version authorization-mode authorization-policy-file
      authorization-webhook-cache-authorized-ttl authorization-webhook-cache-unauthorized-ttl
      authorization-webhook-config-file authorization-webhook-version bind-address cert-dir client-ca-file cloud-config
      cloud-provider cloud-provider-gce-l7lb-src-cidrs contention-profiling cors-allowed-origins
      default-not-ready-toleration-seconds default-unreachable-toleration-seconds default-watch-cache-size
      delete-collection-workers disable-admission-plugins egress-selector-config-file enable-admission-plugins
      enable-aggregator-routing enable-bootstrap-token-auth enable-garbage-collector enable-logs-handler
      enable-priority-and-fairness encryption-provider-config endpoint-reconciler-type etcd-cafile etcd-certfile
      etcd-compaction-interval etcd-count-metric-poll-period etcd-db-metric-poll-interval etcd-healthcheck-timeout
      etcd-keyfile etcd-prefix etcd-servers etcd-servers-overrides event-ttl experimental-logging-sanitization
      external-hostname feature-gates goaway-chance help http2-max-streams-per-connection
      identity-lease-duration-seconds identity-lease-renew-interval-seconds insecure-bind-address insecure-port
      kubelet-certificate-authority kubelet-client-certificate kubelet-client-key kubelet-preferred-address-types
      kubelet-timeout kubernetes-service-node-port livez-grace-period log-backtrace-at log-dir log-file
      log-file-max-size log-flush-frequency logging-format logtostderr master-service-namespace
      max-connection-bytes-per-sec max-mutating-requests-inflight max-requests-inflight min-request-timeout oidc-ca-file
      oidc-client-id oidc-groups-claim oidc-groups-prefix oidc-issuer-url oidc-required-claim oidc-signing-algs
      oidc-username-claim oidc-username-prefix one-output permit-port-sharing port profiling proxy-client-cert-file
      proxy-client-key-file request-timeout requestheader-allowed-names requestheader-client-ca-file
      requestheader-extra-headers-prefix requestheader-group-headers requestheader-username-headers runtime-config
      secure-port service-account-extend-token-expiration service-account-issuer service-account-jwks-uri
      service-account-key-file service-account-lookup service-account-max-token-expiration
      service-account-signing-key-file service-cluster-ip-range service-node-port-range show-hidden-metrics-for-version
      shutdown-delay-duration skip-headers skip-log-headers stderrthreshold storage-backend storage-media-type
      tls-cert-file tls-cipher-suites tls-min-version tls-private-key-file tls-sni-cert-key token-auth-file v version
      vmodule watch-cache watch-cache-sizes
    21: >-
      allow-metric-labels disabled-metrics lease-reuse-duration-seconds permit-address-sharing
      strict-transport-security-directives
    22: tracing-config-file
    23: log-json-info-buffer-size log-json-split-stream shutdown-send-retry-after
    25: aggregator-reject-forwarding-redirect etcd-readycheck-timeout
    26: >-
      allow-metric-labels-manifest authentication-config authorization-config debug-socket-path
      encryption-provider-config-automatic-reload peer-advertise-ip peer-advertise-port peer-ca-file
      shutdown-watch-termination-grace-period
    30: log-text-info-buffer-size log-text-split-stream
    31: disable-http2-serving emulated-version storage-initialization-timeout
    32: requestheader-uid-headers service-account-signing-endpoint
    33: emulation-forward-compatible runtime-config-emulation-forward-compatible
    34: coordinated-leadership-lease-duration coordinated-leadership-renew-deadline coordinated-leadership-retry-period
  removed:
    24: address experimental-logging-sanitization insecure-bind-address insecure-port port
    26: >-
      add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
      skip-headers skip-log-headers stderrthreshold
    26-29: identity-lease-duration-seconds identity-lease-renew-interval-seconds master-service-namespace
    31: cloud-provider-gce-l7lb-src-cidrs
    33: cloud-config cloud-provider

kube-controller-manager:
  newest: 34
  added:
    0: >-
      add-dir-header address allocate-node-cidrs alsologtostderr attach-detach-reconcile-sync-period
      authentication-kubeconfig authentication-skip-lookup authentication-token-webhook-cache-ttl
      authentication-tolerate-lookup-failure authorization-always-allow-paths authorization-kubeconfig
      authorization-webhook-cache-authorized-ttl authorization-webhook-cache-unauthorized-ttl bind-address cert-dir
      cidr-allocator-type client-ca-file cloud-config cloud-provider cluster-cidr cluster-name cluster-signing-cert-file
      cluster-signing-duration cluster-signing-key-file cluster-signing-kube-apiserver-client-cert-file
      cluster-signing-kube-apiserver-client-key-file cluster-signing-kubelet-client-cert-file
      cluster-signing-kubelet-client-key-file cluster-signing-kubelet-serving-cert-file
      cluster-signing-kubelet-serving-key-file cluster-signing-legacy-unknown-cert-file
      cluster-signing-legacy-unknown-key-file concurrent-deployment-syncs concurrent-endpoint-syncs concurrent-gc-syncs
      concurrent-namespace-syncs concurrent-rc-syncs concurrent-replicaset-syncs concurrent-resource-quota-syncs
      concurrent-service-endpoint-syncs concurrent-service-syncs concurrent-serviceaccount-token-syncs
      concurrent-statefulset-syncs concurrent-ttl-after-finished-syncs configure-cloud-routes contention-profiling
      controller-start-interval controllers deployment-controller-sync-period disable-attach-detach-reconcile-sync
      enable-dynamic-provisioning enable-garbage-collector enable-hostpath-provisioner enable-taint-manager
      endpoint-updates-batch-period endpointslice-updates-batch-period experimental-logging-sanitization
      external-cloud-volume-plugin feature-gates flex-volume-plugin-dir help
      horizontal-pod-autoscaler-cpu-initialization-period horizontal-pod-autoscaler-downscale-stabilization
      horizontal-pod-autoscaler-initial-readiness-delay horizontal-pod-autoscaler-sync-period
      horizontal-pod-autoscaler-tolerance http2-max-streams-per-connection kube-api-burst kube-api-content-type
      kube-api-qps kubeconfig large-cluster-size-threshold leader-elect leader-elect-lease-duration
      leader-elect-renew-deadline leader-elect-resource-lock leader-elect-resource-name leader-elect-resource-namespace
      leader-elect-retry-period log-backtrace-at log-dir log-file log-file-max-size log-flush-frequency logging-format
      logtostderr master max-endpoints-per-slice min-resync-period mirroring-concurrent-service-endpoint-syncs
      mirroring-endpointslice-updates-batch-period mirroring-max-endpoints-per-subset namespace-sync-period
      node-cidr-mask-size node-cidr-mask-size-ipv4 node-cidr-mask-size-ipv6 node-eviction-rate node-monitor-grace-period
      node-monitor-period node-startup-grace-period one-output permit-port-sharing pod-eviction-timeout port profiling
      pv-recycler-increment-timeout-nfs pv-recycler-minimum-timeout-hostpath pv-recycler-minimum-timeout-nfs
      pv-recycler-pod-template-filepath-hostpath pv-recycler-pod-template-filepath-nfs
      pv-recycler-timeout-increment-hostpath pvclaimbinder-sync-period requestheader-allowed-names
      requestheader-client-ca-file requestheader-extra-headers-prefix requestheader-group-headers
      requestheader-username-headers resource-quota-sync-period root-ca-file route-reconciliation-period
      secondary-node-eviction-rate secure-port service-account-private-key-file service-cluster-ip-range
      show-hidden-metrics-for-version skip-headers skip-log-headers stderrthreshold terminated-pod-gc-threshold
      tls-cert-file tls-cipher-suites tls-min-version tls-private-key-file tls-sni-cert-key unhealthy-zone-threshold
      use-service-account-credentials v version vmodule volume-host-allow-local-loopback volume-host-cidr-denylist
    21: allow-metric-labels disabled-metrics enable-leader-migration leader-migration-config permit-address-sharing
    23: concurrent-ephemeralvolume-syncs log-json-info-buffer-size log-json-split-stream
    26: >-
      allow-metric-labels-manifest concurrent-cron-job-syncs concurrent-horizontal-pod-autoscaler-syncs
      concurrent-job-syncs concurrent-validating-admission-policy-status-syncs
      legacy-service-account-token-clean-up-period
    30: disable-force-detach-on-timeout log-text-info-buffer-size log-text-split-stream
    31: disable-http2-serving emulated-version
    32: concurrent-daemonset-syncs requestheader-uid-headers
  removed:
    24: address deployment-controller-sync-period experimental-logging-sanitization port
    26: >-
      add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
      skip-headers skip-log-headers stderrthreshold
    26-29: enable-taint-manager pod-eviction-timeout
    31: volume-host-allow-local-loopback volume-host-cidr-denylist

kube-scheduler:
  newest: 34
  deprecated: kube-api-burst kube-api-content-type kube-api-qps pod-max-in-unschedulable-pods-duration
  added:
    0: >-
      add-dir-header address algorithm-provider alsologtostderr authentication-kubeconfig authentication-skip-lookup
      authentication-token-webhook-cache-ttl authentication-tolerate-lookup-failure authorization-always-allow-paths
      authorization-kubeconfig authorization-webhook-cache-authorized-ttl authorization-webhook-cache-unauthorized-ttl
      bind-address cert-dir client-ca-file config contention-profiling experimental-logging-sanitization feature-gates
      hard-pod-affinity-symmetric-weight help http2-max-streams-per-connection kube-api-burst kube-api-content-type
      kube-api-qps kubeconfig leader-elect leader-elect-lease-duration leader-elect-renew-deadline
      leader-elect-resource-lock leader-elect-resource-name leader-elect-resource-namespace leader-elect-retry-period
      lock-object-name lock-object-namespace log-backtrace-at log-dir log-file log-file-max-size log-flush-frequency
      logging-format logtostderr master one-output permit-port-sharing policy-config-file policy-configmap
      policy-configmap-namespace port profiling requestheader-allowed-names requestheader-client-ca-file
      requestheader-extra-headers-prefix requestheader-group-headers requestheader-username-headers scheduler-name
      secure-port show-hidden-metrics-for-version skip-headers skip-log-headers stderrthreshold tls-cert-file
      tls-cipher-suites tls-min-version tls-private-key-file tls-sni-cert-key use-legacy-policy-config v version vmodule
      write-config-to
    21: allow-metric-labels disabled-metrics permit-address-sharing
    23: log-json-info-buffer-size log-json-split-stream
    24: pod-max-in-unschedulable-pods-duration
    26: allow-metric-labels-manifest
    30: log-text-info-buffer-size log-text-split-stream
    31: disable-http2-serving emulated-version
    32: requestheader-uid-headers
  removed:
    22: algorithm-provider hard-pod-affinity-symmetric-weight scheduler-name
    23: policy-config-file policy-configmap policy-configmap-namespace use-legacy-policy-config
    24: address experimental-logging-sanitization port
    26: >-
      add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
      skip-headers skip-log-headers stderrthreshold
    26-29: lock-object-name lock-object-namespace

kubelet:
  newest: 34
  deprecated: >-
    application-metrics-count-limit boot-id-file container-hints containerd containerd-namespace enable-load-reader
    event-storage-age-limit event-storage-event-limit experimental-allocatable-ignore-eviction experimental-mounter-path
    global-housekeeping-interval log-cadvisor-usage machine-id-file maximum-dead-containers
    maximum-dead-containers-per-container minimum-container-ttl-duration storage-driver-buffer-duration
    storage-driver-db storage-driver-host storage-driver-password storage-driver-secure storage-driver-table
    storage-driver-user
  added:
    0: >-
      add-dir-header address allowed-unsafe-sysctls alsologtostderr anonymous-auth application-metrics-count-limit
      authentication-token-webhook authentication-token-webhook-cache-ttl authorization-mode
      authorization-webhook-cache-authorized-ttl authorization-webhook-cache-unauthorized-ttl
      azure-container-registry-config boot-id-file bootstrap-kubeconfig cert-dir cgroup-driver cgroup-root
      cgroups-per-qos chaos-chance client-ca-file cloud-config cloud-provider cluster-dns cluster-domain cni-bin-dir
      cni-cache-dir cni-conf-dir config container-hints container-log-max-files container-log-max-size container-runtime
      container-runtime-endpoint containerd containerd-namespace contention-profiling cpu-cfs-quota cpu-cfs-quota-period
      cpu-manager-policy cpu-manager-reconcile-period docker docker-endpoint docker-env-metadata-whitelist docker-only
      docker-root docker-tls docker-tls-ca docker-tls-cert docker-tls-key dynamic-config-dir
      enable-cadvisor-json-endpoints enable-controller-attach-detach enable-debugging-handlers enable-load-reader
      enable-server enforce-node-allocatable event-burst event-qps event-storage-age-limit event-storage-event-limit
      eviction-hard eviction-max-pod-grace-period eviction-minimum-reclaim eviction-pressure-transition-period
      eviction-soft eviction-soft-grace-period exit-on-lock-contention experimental-allocatable-ignore-eviction
      experimental-bootstrap-kubeconfig experimental-check-node-capabilities-before-mount
      experimental-kernel-memcg-notification experimental-logging-sanitization experimental-mounter-path fail-swap-on
      feature-gates file-check-frequency global-housekeeping-interval hairpin-mode healthz-bind-address healthz-port
      help hostname-override housekeeping-interval http-check-frequency image-credential-provider-bin-dir
      image-credential-provider-config image-gc-high-threshold image-gc-low-threshold image-pull-progress-deadline
      image-service-endpoint iptables-drop-bit iptables-masquerade-bit keep-terminated-pod-volumes
      kernel-memcg-notification kube-api-burst kube-api-content-type kube-api-qps kube-reserved kube-reserved-cgroup
      kubeconfig kubelet-cgroups lock-file log-backtrace-at log-cadvisor-usage log-dir log-file log-file-max-size
      log-flush-frequency logging-format logtostderr machine-id-file make-iptables-util-chains manifest-url
      manifest-url-header master-service-namespace max-open-files max-pods maximum-dead-containers
      maximum-dead-containers-per-container minimum-container-ttl-duration minimum-image-ttl-duration network-plugin
      network-plugin-mtu node-ip node-labels node-status-max-images node-status-update-frequency non-masquerade-cidr
      one-output oom-score-adj pod-cidr pod-infra-container-image pod-manifest-path pod-max-pids pods-per-core port
      protect-kernel-defaults provider-id qos-reserved read-only-port really-crash-for-testing
      redirect-container-streaming register-node register-schedulable register-with-taints registry-burst registry-qps
      reserved-cpus resolv-conf root-dir rotate-certificates rotate-server-certificates runonce runtime-cgroups
      runtime-request-timeout seccomp-profile-root serialize-image-pulls skip-headers skip-log-headers stderrthreshold
      storage-driver-buffer-duration storage-driver-db storage-driver-host storage-driver-password storage-driver-secure
      storage-driver-table storage-driver-user streaming-connection-idle-timeout sync-frequency system-cgroups
      system-reserved system-reserved-cgroup tls-cert-file tls-cipher-suites tls-min-version tls-private-key-file
      topology-manager-policy topology-manager-scope v version vmodule volume-plugin-dir volume-stats-agg-period
    21: memory-manager-policy reserved-memory
    22: cpu-manager-policy-options seccomp-default
    23: log-json-info-buffer-size log-json-split-stream
    25: local-storage-capacity-isolation
    26: config-dir topology-manager-policy-options
    30: log-text-info-buffer-size log-text-split-stream
    31: fail-cgroupv1
  removed:
    21: enable-cadvisor-json-endpoints
    22: chaos-chance redirect-container-streaming
    23: experimental-bootstrap-kubeconfig seccomp-profile-root
    24: >-
      cni-bin-dir cni-cache-dir cni-conf-dir docker docker-endpoint docker-env-metadata-whitelist docker-only
      docker-root docker-tls docker-tls-ca docker-tls-cert docker-tls-key dynamic-config-dir
      experimental-check-node-capabilities-before-mount experimental-logging-sanitization image-pull-progress-deadline
      network-plugin network-plugin-mtu non-masquerade-cidr really-crash-for-testing
    25: experimental-kernel-memcg-notification
    26: >-
      add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr one-output
      skip-headers skip-log-headers stderrthreshold
    26-29: master-service-namespace
    27: container-runtime
    30: azure-container-registry-config
    31: iptables-drop-bit iptables-masquerade-bit keep-terminated-pod-volumes
    34: cloud-config register-schedulable
    35: pod-infra-container-image
