---
# What the config checks know beside the generated config_limits.yml. Rules between values are in _kube/config/.
# A rule is a format of formats.py, LOW..HIGH, or choices with | between them, and may start with "list of" or "any case
# of". An empty field or flag gets the program's default, and so passes unless its rule starts with "required".
# "zero or" before a range of durations lets 0 pass, which stands for no setting.
# "if FLAG" limits a rule to where that is set. In a path, * stands for each item or value, and ? for each key.
# A flag of the kubelet that has a key in its file follows that key's rule.
covers: {Kubernetes: ["1.25", "1.36"]}

# By the kind of a file: rules between a value and its host, which a program on another host cannot be asked for.
values:
  KubeletConfiguration:
    kubeReserved.cpu: cpus
    systemReserved.cpu: cpus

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

# By flag: the kind of document that its file must have, and the keys in it that name other files. The kubelet's
# clientCAFile and the scheduler's kubeconfig are left out, since kubeadm sees to those.
given_files:
  kube-apiserver:
    admission-control-config-file: {paths: plugins.*.path}
    audit-policy-file: {kind: Policy}
    audit-webhook-config-file: &kubeconfig
      paths: clusters.*.cluster.certificate-authority users.*.user.client-certificate users.*.user.client-key
    authentication-config: {kind: AuthenticationConfiguration}
    authentication-token-webhook-config-file: *kubeconfig
    authorization-config: {kind: AuthorizationConfiguration, paths: authorizers.*.webhook.connectionInfo.kubeConfigFile}
    authorization-webhook-config-file: *kubeconfig
  kube-scheduler:
    config: {kind: KubeSchedulerConfiguration}
  kubelet:
    config: {kind: KubeletConfiguration, paths: tlsCertFile tlsPrivateKeyFile}

# By type: the choices that systemd has added since the version from which config_units.yml was made.
later_unit_choices:
  SERVICETYPE: notify-reload

# Who reads a file that could not be rendered, going by its path. The first that matches counts.
readers_by_path:
  '/systemd/system/': [systemd]
  'containerd.*\.toml$': [containerd]
  'kubeadm-config[^/]*\.ya?ml$': [kubeadm, kube-apiserver, kube-proxy]
  'kubeadm[^/]*\.(ya?ml|conf)$|/patches/': [kubeadm]
  'kubelet[^/]*\.(ya?ml|env)$|/manifests/[^/]*$': [kubelet]
  'etcd[^/]*\.env$': [etcd]
  '(audit-policy|admission|authentication-config|authorization-config|scheduler-config|tracing).*\.ya?ml$': [kube-apiserver]
  '/kubernetes/(?!.*(values|kubeconfig)).*\.ya?ml$': [the API]

# By unit: the files that it reads only when it starts, beside those that the unit itself names.
read_by_units:
  containerd: '/containerd/(config\.toml|cri-base\.json)$'
  crio: '/crio/(crio\.conf|config\.json|crio\.conf\.d/.*)$'
  docker: '/docker/daemon\.json$'
  etcd: '/etcd\.env$'
  etcd-events: '/etcd-events\.env$'
  kubelet: '/kubelet(\.env|-config\.yaml)$'

# For any setting, the guard looks for what keeps an old address, range or path. This adds what no such look can tell:
# that the old value is in tokens, keys or running pods, or that the cluster stops without it. A `risk` is a warning.
# `default` is the program's own, where the setting is not given.
kept_elsewhere:
  kube-apiserver:
    --client-ca-file: {kept: "the certificates stay in the old folder, and kubeadm would make a new authority"}
    --etcd-prefix: {kept: "all objects stay under the old prefix in etcd, so the cluster would look empty", default: /registry}
    --secure-port: {kept: "the kubeconfigs and cluster-info keep the old port, and the run waits on the new one"}
    --service-account-issuer: {kept: "the tokens of running pods name the old issuer, and are refused", risk: true}
  kubeadm:
    caCertificateValidityPeriod: {kept: "the authorities keep their period, since no run makes them anew", risk: true}
    encryptionAlgorithm: {kept: "the authorities keep their keys, since no run makes them anew", risk: true}
  kubelet:
    --kubeconfig: {kept: "kubeadm wrote the kubelet's credentials to the old path when the host joined"}
    --root-dir:
      {kept: "the volumes of running pods, and the sockets of plugins, stay in the old folder", risk: true, default: /var/lib/kubelet}
    cgroupDriver: {kept: "running pods keep their cgroups, and fail when their sandbox is made anew", risk: true}
    staticPodPath: {kept: "kubeadm keeps the control plane's static pods in the old folder", only_on_control_plane: true}
  etcd:
    --data-dir: {kept: "the member's data stays in the old folder"}
    --wal-dir: {kept: "the member's log of writes stays in the old folder"}
