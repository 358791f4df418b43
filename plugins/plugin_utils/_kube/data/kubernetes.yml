---
# Facts about Kubernetes, kubeadm and etcd. A mapping from versions gives the first version for which a value holds.
covers: {Kubernetes: ["1.17", "1.36"], etcd: ["3.3", "3.6"]}

# By the kubelet's version: how many minors it may lag behind the API servers.
kubelet_lag: {"1.0": 2, "1.25": 3}
# By kubeadm's version: how many minors a kubelet may lag before `kubeadm upgrade apply` wants --force.
kubeadm_kubelet_lag: {"1.0": 1, "1.29": 3}
# The first version that behaves in each way.
since:
  # The gate NodeSwap is on, and UnlimitedSwap has given way to NoSwap.
  no_swap_behaviour: "1.30"
  pod_security_by_default: "1.23"
  # Its upgrade gives control-plane nodes the taint node-role.kubernetes.io/control-plane.
  control_plane_taint: "1.24"
  webhook_match_conditions: "1.28"
  # The API server's metrics show when it has reloaded its encryption configuration.
  encryption_reload_metrics: "1.28"
  # A kubelet with an external cloud provider no longer guesses its address.
  no_guessed_node_address: "1.29"
  # kubeadm fails the upgrade if its health-check Job does not finish.
  fatal_health_job: "1.30"
  # The kubelet refuses a static pod that refers to an object of the API.
  static_pods_without_api: "1.34"
  # kubeadm's extraArgs are a list.
  kubeadm_v1beta4: "1.31"
  # kubeadm's ConfigMap for the kubelet has no version in its name.
  one_kubelet_config_map: "1.24"
  # Until NodeLocalCRISocket, `kubeadm upgrade node` no longer reads a worker's Node.
  upgrade_skips_workers_node: "1.26"
  # kubeadm's upgrade fails unless it can back up the kubelet's config.yaml.
  backs_up_kubelet_config: "1.29"
  # kubeadm's upgrade loads the cluster's configuration even if it is given a file.
  upgrade_loads_from_cluster: "1.30"
  # NodeLocalCRISocket is no gate any more. What kubeadm does without instance-config.yaml is not known from then.
  no_cri_socket_gate: "1.36"
  # The encryption configuration has the kind EncryptionConfiguration.
  encryption_configuration_v1: "1.13"
  encrypts_custom_resources: "1.26"
  unique_kms_names: "1.26"
  # The names of resources are validated from then, too.
  encryption_wildcards: "1.27"
  kms_v2_by_default: "1.27"
  kms_v2_without_cachesize: "1.27"
  kms_v1_off_by_default: "1.29"
  # An unknown or repeated field in the encryption configuration stops the API server.
  strict_encryption_config: "1.31"
  unspecified_node_ip: "1.31"
  anonymous_paths: "1.32"
  no_service_ip_record: "1.34"
  # These are feature gates, on by default from then.
  ControlPlaneKubeletLocalMode: "1.33"
  NodeLocalCRISocket: "1.34"
  ExcludeAdmissionWebhookVirtualResources: "1.37"
  ManifestBasedAdmissionControlConfig: "1.37"
# By kubeadm's version: the minor of the etcd that it installs.
kubeadm_etcd: {"1.0": "3.4", "1.22": "3.5", "1.34": "3.6"}
# By the version of its configuration: the first kubeadm that cannot read it.
kubeadm_drops: {v1beta1: "1.22", v1beta2: "1.27"}
# By runtime, as a Node names it: a word that its socket has, and its usual socket.
cri_sockets:
  containerd: {word: containerd, usual: "unix:///run/containerd/containerd.sock"}
  cri-o: {word: crio, usual: "unix:///var/run/crio/crio.sock"}
  docker: {word: docker, usual: "unix:///var/run/cri-dockerd.sock"}
# kubeadm versions whose health-check Job fails the upgrade when no node takes pods.
job_needs_a_node: [1.30.0]

# By the minor to be reached: what every member must run first. Below `fails_below`, members that were once added as
# learners come back as learners; below `floor`, members that were removed may come back.
etcd_floors:
  "3.6": {floor: 3.5.26, fails_below: 3.5.20}
# By the first minor of etcd that refuses them.
etcd_removed_flags:
  "3.6":
    [enable-v2, experimental-enable-v2v3, proxy, proxy-failure-wait, proxy-refresh-interval, proxy-dial-timeout, proxy-write-timeout, proxy-read-timeout]

# By the release that stops serving them: API versions, each with its kinds and what replaces it.
removed_apis:
  "1.22":
    admissionregistration.k8s.io/v1beta1:
      {MutatingWebhookConfiguration: admissionregistration.k8s.io/v1, ValidatingWebhookConfiguration: admissionregistration.k8s.io/v1}
    apiextensions.k8s.io/v1beta1: {CustomResourceDefinition: apiextensions.k8s.io/v1}
    apiregistration.k8s.io/v1beta1: {APIService: apiregistration.k8s.io/v1}
    extensions/v1beta1: {Ingress: networking.k8s.io/v1}
    networking.k8s.io/v1beta1: {Ingress: networking.k8s.io/v1, IngressClass: networking.k8s.io/v1}
    rbac.authorization.k8s.io/v1beta1:
      ClusterRole: rbac.authorization.k8s.io/v1
      ClusterRoleBinding: rbac.authorization.k8s.io/v1
      Role: rbac.authorization.k8s.io/v1
      RoleBinding: rbac.authorization.k8s.io/v1
    scheduling.k8s.io/v1beta1: {PriorityClass: scheduling.k8s.io/v1}
    storage.k8s.io/v1beta1: {CSIDriver: storage.k8s.io/v1, StorageClass: storage.k8s.io/v1}
  "1.25":
    autoscaling/v2beta1: {HorizontalPodAutoscaler: autoscaling/v2}
    batch/v1beta1: {CronJob: batch/v1}
    discovery.k8s.io/v1beta1: {EndpointSlice: discovery.k8s.io/v1}
    node.k8s.io/v1beta1: {RuntimeClass: node.k8s.io/v1}
    policy/v1beta1: {PodDisruptionBudget: policy/v1, PodSecurityPolicy: PodSecurity admission}
  "1.26":
    autoscaling/v2beta2: {HorizontalPodAutoscaler: autoscaling/v2}
    flowcontrol.apiserver.k8s.io/v1beta1:
      {FlowSchema: flowcontrol.apiserver.k8s.io/v1beta2, PriorityLevelConfiguration: flowcontrol.apiserver.k8s.io/v1beta2}
  "1.27":
    storage.k8s.io/v1beta1: {CSIStorageCapacity: storage.k8s.io/v1}
  "1.29":
    flowcontrol.apiserver.k8s.io/v1beta2:
      {FlowSchema: flowcontrol.apiserver.k8s.io/v1beta3, PriorityLevelConfiguration: flowcontrol.apiserver.k8s.io/v1beta3}
  "1.32":
    flowcontrol.apiserver.k8s.io/v1beta3:
      {FlowSchema: flowcontrol.apiserver.k8s.io/v1, PriorityLevelConfiguration: flowcontrol.apiserver.k8s.io/v1}
# The garbage collector watches every resource at its newest version, so these are requested on any cluster.
always_requested: [podsecuritypolicies]

# The flags that kubeadm gives by itself, now or in an earlier version, and those that follow from the hosts.
kubeadm_flags:
  kube-apiserver: >-
    advertise-address allow-privileged authorization-mode bind-address client-ca-file enable-admission-plugins
    enable-bootstrap-token-auth etcd-cafile etcd-certfile etcd-keyfile etcd-servers insecure-port
    kubelet-client-certificate kubelet-client-key kubelet-preferred-address-types proxy-client-cert-file
    proxy-client-key-file requestheader-allowed-names requestheader-client-ca-file requestheader-extra-headers-prefix
    requestheader-group-headers requestheader-username-headers secure-port service-account-issuer
    service-account-key-file service-account-signing-key-file service-cluster-ip-range tls-cert-file
    tls-private-key-file apiserver-count etcd-servers-overrides
  kube-controller-manager: >-
    allocate-node-cidrs authentication-kubeconfig authorization-kubeconfig bind-address client-ca-file cluster-cidr
    cluster-name cluster-signing-cert-file cluster-signing-key-file controllers kubeconfig leader-elect
    node-cidr-mask-size node-cidr-mask-size-ipv4 node-cidr-mask-size-ipv6 port requestheader-client-ca-file
    root-ca-file service-account-private-key-file service-cluster-ip-range use-service-account-credentials
  kube-scheduler: authentication-kubeconfig authorization-kubeconfig bind-address kubeconfig leader-elect port
# Those of them that are often edited, and that have one value on every host unless its configuration gives another.
kubeadm_values:
  kube-apiserver: {authorization-mode: "Node,RBAC", enable-admission-plugins: NodeRestriction}
  kube-controller-manager: {bind-address: 127.0.0.1}
  kube-scheduler: {bind-address: 127.0.0.1}

# Flags of the API server that name a file which it reads only when it starts.
read_at_start:
  - admission-control-config-file
  - audit-policy-file
  - audit-webhook-config-file
  - authentication-token-webhook-config-file
  - authorization-webhook-config-file
  - egress-selector-config-file
  - etcd-cafile
  - service-account-key-file
  - service-account-signing-key-file
  - token-auth-file
  - tracing-config-file

# The usual namespaces of add-ons and network plugins. Verify counts their workloads as the cluster's own.
system_namespaces:
  [calico-apiserver, calico-system, cert-manager, ingress-nginx, kube-flannel, kube-system, local-path-storage,
   metallb-system, node-feature-discovery, scheduler-plugins, tigera-operator]
# Words in the names of the workloads that give a node its network, and that clear its cloud taint.
network_daemons: [calico-node, canal, cilium, flannel, kube-ovn, kube-router, weave]
cloud_controllers: [cloud-controller, cloud-provider]
