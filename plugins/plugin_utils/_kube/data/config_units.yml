---
# Written by `python -m tools.config_data`. Do not edit it.
# By section: each key, with systemd's name for its type. The choices are by type.
choices:
  ACCESS: all|exec|main|none
  ACTION: exit|exit-force|none|poweroff|poweroff-force|poweroff-immediate|reboot|reboot-force|reboot-immediate
  KILLMODE: control-group|mixed|none|process
  MOUNTFLAG [...]: private|shared|slave
  POLICY: auto|closed|strict
  SERVICEEXITTYPE: cgroup|main
  SERVICERESTART: always|no|on-abnormal|on-abort|on-failure|on-success|on-watchdog
  SERVICETYPE: dbus|exec|forking|idle|notify|oneshot|simple
  TIMEOUTMODE: abort|kill|terminate
covers:
  systemd:
    - '252.0'
    - '252.0'
limits:
  LimitAS: size
  LimitCORE: size
  LimitCPU: time
  LimitDATA: size
  LimitFSIZE: size
  LimitLOCKS: number
  LimitMEMLOCK: size
  LimitMSGQUEUE: size
  LimitNICE: signed
  LimitNOFILE: number
  LimitNPROC: number
  LimitRSS: size
  LimitRTPRIO: number
  LimitRTTIME: time
  LimitSIGPENDING: number
  LimitSTACK: size
sections:
  Install:
    Alias: OTHER
    Also: OTHER
    DefaultInstance: OTHER
    RequiredBy: OTHER
    WantedBy: OTHER
  Path:
    DirectoryMode: MODE
    DirectoryNotEmpty: PATH
    MakeDirectory: BOOLEAN
    PathChanged: PATH
    PathExists: PATH
    PathExistsGlob: PATH
    PathModified: PATH
    TriggerLimitBurst: UNSIGNED
    TriggerLimitIntervalSec: SECONDS
    Unit: UNIT
  Service:
    AllowedCPUs: OTHER
    AllowedMemoryNodes: OTHER
    AmbientCapabilities: BOUNDINGSET
    AppArmorProfile: OTHER
    BPFProgram: OTHER
    BindPaths: PATH[:PATH[:OPTIONS]] [...]
    BindReadOnlyPaths: PATH[:PATH[:OPTIONS]] [...]
    BlockIOAccounting: BOOLEAN
    BlockIODeviceWeight: DEVICEWEIGHT
    BlockIOReadBandwidth: BANDWIDTH
    BlockIOWeight: WEIGHT
    BlockIOWriteBandwidth: BANDWIDTH
    BusName: OTHER
    CPUAccounting: BOOLEAN
    CPUAffinity: CPUAFFINITY
    CPUQuota: OTHER
    CPUQuotaPeriodSec: OTHER
    CPUSchedulingPolicy: CPUSCHEDPOLICY
    CPUSchedulingPriority: CPUSCHEDPRIO
    CPUSchedulingResetOnFork: BOOLEAN
    CPUShares: SHARES
    CPUWeight: CPUWEIGHT
    CacheDirectory: OTHER
    CacheDirectoryMode: MODE
    CapabilityBoundingSet: BOUNDINGSET
    ConfigurationDirectory: OTHER
    ConfigurationDirectoryMode: MODE
    CoredumpFilter: OTHER
    DefaultMemoryLow: LIMIT
    DefaultMemoryMin: LIMIT
    Delegate: OTHER
    DeviceAllow: DEVICE
    DevicePolicy: POLICY
    DisableControllers: OTHER
    DynamicUser: BOOLEAN
    Environment: ENVIRON
    EnvironmentFile: FILE
    ExecCondition: PATH [ARGUMENT [...]]
    ExecPaths: PATH [...]
    ExecReload: PATH [ARGUMENT [...]]
    ExecSearchPath: PATH
    ExecStart: PATH [ARGUMENT [...]]
    ExecStartPost: PATH [ARGUMENT [...]]
    ExecStartPre: PATH [ARGUMENT [...]]
    ExecStop: PATH [ARGUMENT [...]]
    ExecStopPost: PATH [ARGUMENT [...]]
    ExitType: SERVICEEXITTYPE
    ExtensionDirectories: PATH [...]
    ExtensionImages: OTHER
    FailureAction: ACTION
    FileDescriptorStoreMax: UNSIGNED
    FinalKillSignal: SIGNAL
    Group: OTHER
    GuessMainPID: BOOLEAN
    IOAccounting: BOOLEAN
    IODeviceLatencyTargetSec: DEVICELATENCY
    IODeviceWeight: DEVICEWEIGHT
    IOReadBandwidthMax: LIMIT
    IOReadIOPSMax: LIMIT
    IOSchedulingClass: IOCLASS
    IOSchedulingPriority: IOPRIORITY
    IOWeight: WEIGHT
    IOWriteBandwidthMax: LIMIT
    IOWriteIOPSMax: LIMIT
    IPAccounting: BOOLEAN
    IPAddressAllow: OTHER
    IPAddressDeny: OTHER
    IPCNamespacePath: PATH
    IPEgressFilterPath: OTHER
    IPIngressFilterPath: OTHER
    IgnoreSIGPIPE: BOOLEAN
    InaccessibleDirectories: PATH [...]
    InaccessiblePaths: PATH [...]
    KeyringMode: OTHER
    KillMode: KILLMODE
    KillSignal: SIGNAL
    LimitAS: LIMIT
    LimitCORE: LIMIT
    LimitCPU: LIMIT
    LimitDATA: LIMIT
    LimitFSIZE: LIMIT
    LimitLOCKS: LIMIT
    LimitMEMLOCK: LIMIT
    LimitMSGQUEUE: LIMIT
    LimitNICE: LIMIT
    LimitNOFILE: LIMIT
    LimitNPROC: LIMIT
    LimitRSS: LIMIT
    LimitRTPRIO: LIMIT
    LimitRTTIME: LIMIT
    LimitSIGPENDING: LIMIT
    LimitSTACK: LIMIT
    LoadCredential: OTHER
    LoadCredentialEncrypted: OTHER
    LockPersonality: BOOLEAN
    LogExtraFields: OTHER
    LogLevelMax: LEVEL
    LogNamespace: OTHER
    LogRateLimitBurst: UNSIGNED
    LogRateLimitIntervalSec: SECONDS
    LogsDirectory: OTHER
    LogsDirectoryMode: MODE
    ManagedOOMMemoryPressure: OTHER
    ManagedOOMMemoryPressureLimit: OTHER
    ManagedOOMPreference: OTHER
    ManagedOOMSwap: OTHER
    MemoryAccounting: BOOLEAN
    MemoryDenyWriteExecute: BOOLEAN
    MemoryHigh: LIMIT
    MemoryLimit: LIMIT
    MemoryLow: LIMIT
    MemoryMax: LIMIT
    MemoryMin: LIMIT
    MemorySwapMax: LIMIT
    MountAPIVFS: OTHER
    MountFlags: MOUNTFLAG [...]
    MountImages: OTHER
    NUMAMask: OTHER
    NUMAPolicy: OTHER
    NetworkNamespacePath: PATH
    Nice: NICE
    NoExecPaths: PATH [...]
    NoNewPrivileges: BOOLEAN
    NonBlocking: BOOLEAN
    NotifyAccess: ACCESS
    OOMPolicy: OTHER
    OOMScoreAdjust: OOMSCOREADJUST
    PAMName: STRING
    PIDFile: OTHER
    PassEnvironment: OTHER
    PermissionsStartOnly: BOOLEAN
    Personality: PERSONALITY
    PrivateDevices: BOOLEAN
    PrivateIPC: BOOLEAN
    PrivateMounts: BOOLEAN
    PrivateNetwork: BOOLEAN
    PrivateTmp: BOOLEAN
    PrivateUsers: BOOLEAN
    ProcSubset: OTHER
    ProtectClock: BOOLEAN
    ProtectControlGroups: BOOLEAN
    ProtectHome: OTHER
    ProtectHostname: BOOLEAN
    ProtectKernelLogs: BOOLEAN
    ProtectKernelModules: BOOLEAN
    ProtectKernelTunables: BOOLEAN
    ProtectProc: OTHER
    ProtectSystem: OTHER
    ReadOnlyDirectories: PATH [...]
    ReadOnlyPaths: PATH [...]
    ReadWriteDirectories: PATH [...]
    ReadWritePaths: PATH [...]
    RebootArgument: STRING
    RemainAfterExit: BOOLEAN
    RemoveIPC: BOOLEAN
    Restart: SERVICERESTART
    RestartForceExitStatus: STATUS
    RestartKillSignal: SIGNAL
    RestartPreventExitStatus: STATUS
    RestartSec: SECONDS
    RestrictAddressFamilies: FAMILIES
    RestrictFileSystems: FILESYSTEMS
    RestrictNamespaces: NAMESPACES
    RestrictNetworkInterfaces: OTHER
    RestrictRealtime: BOOLEAN
    RestrictSUIDSGID: BOOLEAN
    RootDirectory: PATH
    RootDirectoryStartOnly: BOOLEAN
    RootHash: OTHER
    RootHashSignature: OTHER
    RootImage: PATH
    RootImageOptions: OTHER
    RootVerity: PATH
    RuntimeDirectory: OTHER
    RuntimeDirectoryMode: MODE
    RuntimeDirectoryPreserve: OTHER
    RuntimeMaxSec: SECONDS
    RuntimeRandomizedExtraSec: SECONDS
    SELinuxContext: LABEL
    SecureBits: SECUREBITS
    SendSIGHUP: BOOLEAN
    SendSIGKILL: BOOLEAN
    SetCredential: OTHER
    SetCredentialEncrypted: OTHER
    Slice: SLICE
    SmackProcessLabel: OTHER
    SocketBindAllow: OTHER
    SocketBindDeny: OTHER
    Sockets: SOCKETS
    StandardError: OUTPUT
    StandardInput: INPUT
    StandardInputData: OTHER
    StandardInputText: OTHER
    StandardOutput: OUTPUT
    StartLimitAction: ACTION
    StartLimitBurst: UNSIGNED
    StartLimitInterval: SECONDS
    StartupAllowedCPUs: OTHER
    StartupAllowedMemoryNodes: OTHER
    StartupBlockIOWeight: WEIGHT
    StartupCPUShares: SHARES
    StartupCPUWeight: CPUWEIGHT
    StartupIOWeight: WEIGHT
    StateDirectory: OTHER
    StateDirectoryMode: MODE
    SuccessExitStatus: STATUS
    SupplementaryGroups: OTHER
    SyslogFacility: FACILITY
    SyslogIdentifier: STRING
    SyslogLevel: LEVEL
    SyslogLevelPrefix: BOOLEAN
    SystemCallArchitectures: ARCHS
    SystemCallErrorNumber: ERRNO
    SystemCallFilter: SYSCALLS
    SystemCallLog: SYSCALLS
    TTYColumns: OTHER
    TTYPath: PATH
    TTYReset: BOOLEAN
    TTYRows: OTHER
    TTYVHangup: BOOLEAN
    TTYVTDisallocate: BOOLEAN
    TasksAccounting: BOOLEAN
    TasksMax: OTHER
    TemporaryFileSystem: OTHER
    TimeoutAbortSec: OTHER
    TimeoutCleanSec: SECONDS
    TimeoutSec: SECONDS
    TimeoutStartFailureMode: TIMEOUTMODE
    TimeoutStartSec: SECONDS
    TimeoutStopFailureMode: TIMEOUTMODE
    TimeoutStopSec: OTHER
    TimerSlackNSec: NANOSECONDS
    Type: SERVICETYPE
    UMask: MODE
    USBFunctionDescriptors: PATH
    USBFunctionStrings: PATH
    UnsetEnvironment: OTHER
    User: OTHER
    UtmpIdentifier: STRING
    UtmpMode: OTHER
    WatchdogSec: SECONDS
    WatchdogSignal: SIGNAL
    WorkingDirectory: OTHER
  Slice:
    AllowedCPUs: OTHER
    AllowedMemoryNodes: OTHER
    BPFProgram: OTHER
    BlockIOAccounting: BOOLEAN
    BlockIODeviceWeight: DEVICEWEIGHT
    BlockIOReadBandwidth: BANDWIDTH
    BlockIOWeight: WEIGHT
    BlockIOWriteBandwidth: BANDWIDTH
    CPUAccounting: BOOLEAN
    CPUQuota: OTHER
    CPUQuotaPeriodSec: OTHER
    CPUShares: SHARES
    CPUWeight: CPUWEIGHT
    DefaultMemoryLow: LIMIT
    DefaultMemoryMin: LIMIT
    Delegate: OTHER
    DeviceAllow: DEVICE
    DevicePolicy: POLICY
    DisableControllers: OTHER
    IOAccounting: BOOLEAN
    IODeviceLatencyTargetSec: DEVICELATENCY
    IODeviceWeight: DEVICEWEIGHT
    IOReadBandwidthMax: LIMIT
    IOReadIOPSMax: LIMIT
    IOWeight: WEIGHT
    IOWriteBandwidthMax: LIMIT
    IOWriteIOPSMax: LIMIT
    IPAccounting: BOOLEAN
    IPAddressAllow: OTHER
    IPAddressDeny: OTHER
    IPEgressFilterPath: OTHER
    IPIngressFilterPath: OTHER
    ManagedOOMMemoryPressure: OTHER
    ManagedOOMMemoryPressureLimit: OTHER
    ManagedOOMPreference: OTHER
    ManagedOOMSwap: OTHER
    MemoryAccounting: BOOLEAN
    MemoryHigh: LIMIT
    MemoryLimit: LIMIT
    MemoryLow: LIMIT
    MemoryMax: LIMIT
    MemoryMin: LIMIT
    MemorySwapMax: LIMIT
    RestrictNetworkInterfaces: OTHER
    Slice: SLICE
    SocketBindAllow: OTHER
    SocketBindDeny: OTHER
    StartupAllowedCPUs: OTHER
    StartupAllowedMemoryNodes: OTHER
    StartupBlockIOWeight: WEIGHT
    StartupCPUShares: SHARES
    StartupCPUWeight: CPUWEIGHT
    StartupIOWeight: WEIGHT
    TasksAccounting: BOOLEAN
    TasksMax: OTHER
  Socket:
    Accept: BOOLEAN
    AllowedCPUs: OTHER
    AllowedMemoryNodes: OTHER
    AmbientCapabilities: BOUNDINGSET
    AppArmorProfile: OTHER
    BPFProgram: OTHER
    Backlog: UNSIGNED
    BindIPv6Only: SOCKETBIND
    BindPaths: PATH[:PATH[:OPTIONS]] [...]
    BindReadOnlyPaths: PATH[:PATH[:OPTIONS]] [...]
    BindToDevice: NETWORKINTERFACE
    BlockIOAccounting: BOOLEAN
    BlockIODeviceWeight: DEVICEWEIGHT
    BlockIOReadBandwidth: BANDWIDTH
    BlockIOWeight: WEIGHT
    BlockIOWriteBandwidth: BANDWIDTH
    Broadcast: BOOLEAN
    CPUAccounting: BOOLEAN
    CPUAffinity: CPUAFFINITY
    CPUQuota: OTHER
    CPUQuotaPeriodSec: OTHER
    CPUSchedulingPolicy: CPUSCHEDPOLICY
    CPUSchedulingPriority: CPUSCHEDPRIO
    CPUSchedulingResetOnFork: BOOLEAN
    CPUShares: SHARES
    CPUWeight: CPUWEIGHT
    CacheDirectory: OTHER
    CacheDirectoryMode: MODE
    CapabilityBoundingSet: BOUNDINGSET
    ConfigurationDirectory: OTHER
    ConfigurationDirectoryMode: MODE
    CoredumpFilter: OTHER
    DefaultMemoryLow: LIMIT
    DefaultMemoryMin: LIMIT
    DeferAcceptSec: SECONDS
    Delegate: OTHER
    DeviceAllow: DEVICE
    DevicePolicy: POLICY
    DirectoryMode: MODE
    DisableControllers: OTHER
    DynamicUser: BOOLEAN
    Environment: ENVIRON
    EnvironmentFile: FILE
    ExecPaths: PATH [...]
    ExecSearchPath: PATH
    ExecStartPost: PATH [ARGUMENT [...]]
    ExecStartPre: PATH [ARGUMENT [...]]
    ExecStopPost: PATH [ARGUMENT [...]]
    ExecStopPre: PATH [ARGUMENT [...]]
    ExtensionDirectories: PATH [...]
    ExtensionImages: OTHER
    FileDescriptorName: OTHER
    FinalKillSignal: SIGNAL
    FlushPending: BOOLEAN
    FreeBind: BOOLEAN
    Group: OTHER
    IOAccounting: BOOLEAN
    IODeviceLatencyTargetSec: DEVICELATENCY
    IODeviceWeight: DEVICEWEIGHT
    IOReadBandwidthMax: LIMIT
    IOReadIOPSMax: LIMIT
    IOSchedulingClass: IOCLASS
    IOSchedulingPriority: IOPRIORITY
    IOWeight: WEIGHT
    IOWriteBandwidthMax: LIMIT
    IOWriteIOPSMax: LIMIT
    IPAccounting: BOOLEAN
    IPAddressAllow: OTHER
    IPAddressDeny: OTHER
    IPCNamespacePath: PATH
    IPEgressFilterPath: OTHER
    IPIngressFilterPath: OTHER
    IPTOS: TOS
    IPTTL: INTEGER
    IgnoreSIGPIPE: BOOLEAN
    InaccessibleDirectories: PATH [...]
    InaccessiblePaths: PATH [...]
    KeepAlive: BOOLEAN
    KeepAliveIntervalSec: SECONDS
    KeepAliveProbes: UNSIGNED
    KeepAliveTimeSec: SECONDS
    KeyringMode: OTHER
    KillMode: KILLMODE
    KillSignal: SIGNAL
    LimitAS: LIMIT
    LimitCORE: LIMIT
    LimitCPU: LIMIT
    LimitDATA: LIMIT
    LimitFSIZE: LIMIT
    LimitLOCKS: LIMIT
    LimitMEMLOCK: LIMIT
    LimitMSGQUEUE: LIMIT
    LimitNICE: LIMIT
    LimitNOFILE: LIMIT
    LimitNPROC: LIMIT
    LimitRSS: LIMIT
    LimitRTPRIO: LIMIT
    LimitRTTIME: LIMIT
    LimitSIGPENDING: LIMIT
    LimitSTACK: LIMIT
    ListenDatagram: SOCKET [...]
    ListenFIFO: SOCKET [...]
    ListenMessageQueue: SOCKET [...]
    ListenNetlink: SOCKET [...]
    ListenSequentialPacket: SOCKET [...]
    ListenSpecial: SOCKET [...]
    ListenStream: SOCKET [...]
    ListenUSBFunction: SOCKET [...]
    LoadCredential: OTHER
    LoadCredentialEncrypted: OTHER
    LockPersonality: BOOLEAN
    LogExtraFields: OTHER
    LogLevelMax: LEVEL
    LogNamespace: OTHER
    LogRateLimitBurst: UNSIGNED
    LogRateLimitIntervalSec: SECONDS
    LogsDirectory: OTHER
    LogsDirectoryMode: MODE
    ManagedOOMMemoryPressure: OTHER
    ManagedOOMMemoryPressureLimit: OTHER
    ManagedOOMPreference: OTHER
    ManagedOOMSwap: OTHER
    Mark: INTEGER
    MaxConnections: UNSIGNED
    MaxConnectionsPerSource: UNSIGNED
    MemoryAccounting: BOOLEAN
    MemoryDenyWriteExecute: BOOLEAN
    MemoryHigh: LIMIT
    MemoryLimit: LIMIT
    MemoryLow: LIMIT
    MemoryMax: LIMIT
    MemoryMin: LIMIT
    MemorySwapMax: LIMIT
    MessageQueueMaxMessages: LONG
    MessageQueueMessageSize: LONG
    MountAPIVFS: OTHER
    MountFlags: MOUNTFLAG [...]
    MountImages: OTHER
    NUMAMask: OTHER
    NUMAPolicy: OTHER
    NetworkNamespacePath: PATH
    Nice: NICE
    NoDelay: BOOLEAN
    NoExecPaths: PATH [...]
    NoNewPrivileges: BOOLEAN
    OOMScoreAdjust: OOMSCOREADJUST
    PAMName: STRING
    PassCredentials: BOOLEAN
    PassEnvironment: OTHER
    PassPacketInfo: BOOLEAN
    PassSecurity: BOOLEAN
    Personality: PERSONALITY
    PipeSize: SIZE
    Priority: INTEGER
    PrivateDevices: BOOLEAN
    PrivateIPC: BOOLEAN
    PrivateMounts: BOOLEAN
    PrivateNetwork: BOOLEAN
    PrivateTmp: BOOLEAN
    PrivateUsers: BOOLEAN
    ProcSubset: OTHER
    ProtectClock: BOOLEAN
    ProtectControlGroups: BOOLEAN
    ProtectHome: OTHER
    ProtectHostname: BOOLEAN
    ProtectKernelLogs: BOOLEAN
    ProtectKernelModules: BOOLEAN
    ProtectKernelTunables: BOOLEAN
    ProtectProc: OTHER
    ProtectSystem: OTHER
    ReadOnlyDirectories: PATH [...]
    ReadOnlyPaths: PATH [...]
    ReadWriteDirectories: PATH [...]
    ReadWritePaths: PATH [...]
    ReceiveBuffer: SIZE
    RemoveIPC: BOOLEAN
    RemoveOnStop: BOOLEAN
    RestartKillSignal: SIGNAL
    RestrictAddressFamilies: FAMILIES
    RestrictFileSystems: FILESYSTEMS
    RestrictNamespaces: NAMESPACES
    RestrictNetworkInterfaces: OTHER
    RestrictRealtime: BOOLEAN
    RestrictSUIDSGID: BOOLEAN
    ReusePort: BOOLEAN
    RootDirectory: PATH
    RootHash: OTHER
    RootHashSignature: OTHER
    RootImage: PATH
    RootImageOptions: OTHER
    RootVerity: PATH
    RuntimeDirectory: OTHER
    RuntimeDirectoryMode: MODE
    RuntimeDirectoryPreserve: OTHER
    SELinuxContext: LABEL
    SELinuxContextFromNet: BOOLEAN
    SecureBits: SECUREBITS
    SendBuffer: SIZE
    SendSIGHUP: BOOLEAN
    SendSIGKILL: BOOLEAN
    Service: SERVICE
    SetCredential: OTHER
    SetCredentialEncrypted: OTHER
    Slice: SLICE
    SmackLabel: STRING
    SmackLabelIPIn: STRING
    SmackLabelIPOut: STRING
    SmackProcessLabel: OTHER
    SocketBindAllow: OTHER
    SocketBindDeny: OTHER
    SocketGroup: OTHER
    SocketMode: MODE
    SocketProtocol: OTHER
    SocketUser: OTHER
    StandardError: OUTPUT
    StandardInput: INPUT
    StandardInputData: OTHER
    StandardInputText: OTHER
    StandardOutput: OUTPUT
    StartupAllowedCPUs: OTHER
    StartupAllowedMemoryNodes: OTHER
    StartupBlockIOWeight: WEIGHT
    StartupCPUShares: SHARES
    StartupCPUWeight: CPUWEIGHT
    StartupIOWeight: WEIGHT
    StateDirectory: OTHER
    StateDirectoryMode: MODE
    SupplementaryGroups: OTHER
    Symlinks: OTHER
    SyslogFacility: FACILITY
    SyslogIdentifier: STRING
    SyslogLevel: LEVEL
    SyslogLevelPrefix: BOOLEAN
    SystemCallArchitectures: ARCHS
    SystemCallErrorNumber: ERRNO
    SystemCallFilter: SYSCALLS
    SystemCallLog: SYSCALLS
    TCPCongestion: STRING
    TTYColumns: OTHER
    TTYPath: PATH
    TTYReset: BOOLEAN
    TTYRows: OTHER
    TTYVHangup: BOOLEAN
    TTYVTDisallocate: BOOLEAN
    TasksAccounting: BOOLEAN
    TasksMax: OTHER
    TemporaryFileSystem: OTHER
    TimeoutCleanSec: SECONDS
    TimeoutSec: OTHER
    TimerSlackNSec: NANOSECONDS
    Timestamping: OTHER
    Transparent: BOOLEAN
    TriggerLimitBurst: UNSIGNED
    TriggerLimitIntervalSec: SECONDS
    UMask: MODE
    UnsetEnvironment: OTHER
    User: OTHER
    UtmpIdentifier: STRING
    UtmpMode: OTHER
    WatchdogSignal: SIGNAL
    WorkingDirectory: OTHER
    Writable: BOOLEAN
  Timer:
    AccuracySec: SECONDS
    FixedRandomDelay: BOOLEAN
    OnActiveSec: TIMER
    OnBootSec: TIMER
    OnCalendar: TIMER
    OnClockChange: BOOLEAN
    OnStartupSec: TIMER
    OnTimezoneChange: BOOLEAN
    OnUnitActiveSec: TIMER
    OnUnitInactiveSec: TIMER
    Persistent: BOOLEAN
    RandomizedDelaySec: SECONDS
    RemainAfterElapse: BOOLEAN
    Unit: UNIT
    WakeSystem: BOOLEAN
  Unit:
    After: UNIT [...]
    AllowIsolate: BOOLEAN
    AssertACPower: CONDITION
    AssertArchitecture: CONDITION
    AssertCPUFeature: CONDITION
    AssertCPUPressure: CONDITION
    AssertCPUs: CONDITION
    AssertCapability: CONDITION
    AssertControlGroupController: CONDITION
    AssertCredential: CONDITION
    AssertDirectoryNotEmpty: CONDITION
    AssertEnvironment: CONDITION
    AssertFileIsExecutable: CONDITION
    AssertFileNotEmpty: CONDITION
    AssertFirstBoot: CONDITION
    AssertGroup: CONDITION
    AssertHost: CONDITION
    AssertIOPressure: CONDITION
    AssertKernelCommandLine: CONDITION
    AssertKernelVersion: CONDITION
    AssertMemory: CONDITION
    AssertMemoryPressure: CONDITION
    AssertNeedsUpdate: CONDITION
    AssertOSRelease: CONDITION
    AssertPathExists: CONDITION
    AssertPathExistsGlob: CONDITION
    AssertPathIsDirectory: CONDITION
    AssertPathIsEncrypted: CONDITION
    AssertPathIsMountPoint: CONDITION
    AssertPathIsReadWrite: CONDITION
    AssertPathIsSymbolicLink: CONDITION
    AssertSecurity: CONDITION
    AssertUser: CONDITION
    AssertVirtualization: CONDITION
    Before: UNIT [...]
    BindTo: UNIT [...]
    BindsTo: UNIT [...]
    CollectMode: OTHER
    ConditionACPower: CONDITION
    ConditionArchitecture: CONDITION
    ConditionCPUFeature: CONDITION
    ConditionCPUPressure: CONDITION
    ConditionCPUs: CONDITION
    ConditionCapability: CONDITION
    ConditionControlGroupController: CONDITION
    ConditionCredential: CONDITION
    ConditionDirectoryNotEmpty: CONDITION
    ConditionEnvironment: CONDITION
    ConditionFileIsExecutable: CONDITION
    ConditionFileNotEmpty: CONDITION
    ConditionFirmware: CONDITION
    ConditionFirstBoot: CONDITION
    ConditionGroup: CONDITION
    ConditionHost: CONDITION
    ConditionIOPressure: CONDITION
    ConditionKernelCommandLine: CONDITION
    ConditionKernelVersion: CONDITION
    ConditionMemory: CONDITION
    ConditionMemoryPressure: CONDITION
    ConditionNeedsUpdate: CONDITION
    ConditionOSRelease: CONDITION
    ConditionPathExists: CONDITION
    ConditionPathExistsGlob: CONDITION
    ConditionPathIsDirectory: CONDITION
    ConditionPathIsEncrypted: CONDITION
    ConditionPathIsMountPoint: CONDITION
    ConditionPathIsReadWrite: CONDITION
    ConditionPathIsSymbolicLink: CONDITION
    ConditionSecurity: CONDITION
    ConditionUser: CONDITION
    ConditionVirtualization: CONDITION
    Conflicts: UNIT [...]
    DefaultDependencies: BOOLEAN
    Description: STRING
    Documentation: URL
    FailureAction: ACTION
    FailureActionExitStatus: OTHER
    IgnoreOnIsolate: BOOLEAN
    JobRunningTimeoutSec: OTHER
    JobTimeoutAction: ACTION
    JobTimeoutRebootArgument: OTHER
    JobTimeoutSec: OTHER
    JoinsNamespaceOf: UNIT [...]
    OnFailure: UNIT [...]
    OnFailureIsolate: BOOLEAN
    OnFailureJobMode: MODE
    OnSuccess: UNIT [...]
    OnSuccessJobMode: MODE
    PartOf: UNIT [...]
    PropagateReloadFrom: UNIT [...]
    PropagateReloadTo: UNIT [...]
    PropagatesReloadTo: UNIT [...]
    PropagatesStopTo: UNIT [...]
    RebootArgument: OTHER
    RefuseManualStart: BOOLEAN
    RefuseManualStop: BOOLEAN
    ReloadPropagatedFrom: UNIT [...]
    Requires: UNIT [...]
    RequiresMountsFor: PATH [...]
    RequiresOverridable: OTHER
    Requisite: UNIT [...]
    RequisiteOverridable: OTHER
    SourcePath: PATH
    StartLimitAction: ACTION
    StartLimitBurst: UNSIGNED
    StartLimitInterval: SECONDS
    StartLimitIntervalSec: SECONDS
    StopPropagatedFrom: UNIT [...]
    StopWhenUnneeded: BOOLEAN
    SuccessAction: ACTION
    SuccessActionExitStatus: OTHER
    Upholds: UNIT [...]
    Wants: UNIT [...]
