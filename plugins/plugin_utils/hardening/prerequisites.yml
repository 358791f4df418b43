---
# Kubespray's settings that need another. A rule holds when all of `when` does. `of` says whose variables count: those
# of the API server, or of each kubelet. `releases` and `kubernetes` are the first and the last version.
#   when: {variable: {test: argument}}, with the tests of prerequisites.py. A dot leads into a mapping.
#   fix:  `set` and `unless_set` give values; `add` and `remove` change a list. `text` comes before them.
covers: {Kubespray: [2.18.0, 2.31.0]}

rules:
  - name: rate limit without its file
    of: apiserver
    when:
      kube_apiserver_enable_admission_plugins: {has: [EventRateLimit]}
      kube_apiserver_admission_control_config_file: {is: false}
      kube_kubeadm_apiserver_extra_args.admission-control-config-file: {is: false}
    releases: ["2.19", ""]
    message: The API server will not start, because EventRateLimit has no configuration.
    fix:
      set: {kube_apiserver_admission_control_config_file: true}
      unless_set: &limits
        kube_apiserver_admission_event_rate_limits: {per_namespace: {type: Namespace, qps: 50, burst: 100}}

  - name: rate limit without limits
    of: apiserver
    when:
      kube_apiserver_enable_admission_plugins: {has: [EventRateLimit]}
      kube_apiserver_admission_control_config_file: {is: true}
      kube_apiserver_admission_event_rate_limits: {is: false}
      kube_kubeadm_apiserver_extra_args.admission-control-config-file: {is: false}
    releases: ["2.19", ""]
    message: The API server will not start, because EventRateLimit is given no limit.
    fix: {set: *limits}

  - name: image policy without its file
    of: apiserver
    when:
      kube_apiserver_enable_admission_plugins: {has: [ImagePolicyWebhook]}
      kube_kubeadm_apiserver_extra_args.admission-control-config-file: {is: false}
    releases: ["2.18", ""]
    message: ImagePolicyWebhook needs a configuration, for which Kubespray has no template. No API server will start.
    fix:
      text: Name a file of your own as admission-control-config-file in kube_kubeadm_apiserver_extra_args, or set
      remove: {kube_apiserver_enable_admission_plugins: [ImagePolicyWebhook]}

  - name: plugin on and off
    of: apiserver
    when:
      kube_apiserver_disable_admission_plugins: {shares_with: kube_apiserver_enable_admission_plugins}
    message: The API server will not start, because an admission plugin is both enabled and disabled.
    fix:
      remove: {kube_apiserver_disable_admission_plugins: kube_apiserver_enable_admission_plugins}

  - name: PodSecurityPolicy is gone
    of: apiserver
    when:
      podsecuritypolicy_enabled: {is: true}
    releases: ["2.18", "2.23"]
    kubernetes: ["1.25", ""]
    message: The API server will not start, because Kubernetes 1.25 removed the admission plugin PodSecurityPolicy.
    fix: {set: {podsecuritypolicy_enabled: false}}

  - name: default level without its file
    of: apiserver
    severity: warning
    when:
      kube_pod_security_use_default: {is: true}
      kube_apiserver_admission_control_config_file: {is: false}
    releases: ["2.20", ""]
    message: The default PodSecurity level will not be enforced, because no admission configuration is written.
    fix:
      set: {kube_apiserver_admission_control_config_file: true}
      add: {kube_apiserver_enable_admission_plugins: [PodSecurity]}

  - name: default level without its plugin
    of: apiserver
    severity: warning
    when:
      kube_pod_security_use_default: {is: true}
      kube_apiserver_admission_control_config_file: {is: true}
      kube_apiserver_enable_admission_plugins: {lacks: [PodSecurity]}
    releases: ["2.20", ""]
    message: The default PodSecurity level will not be enforced, because only the plugins that are listed are configured.
    fix:
      add: {kube_apiserver_enable_admission_plugins: [PodSecurity]}

  - name: unknown level
    of: apiserver
    when:
      <<: &default_level
        kube_pod_security_use_default: {is: true}
        kube_apiserver_admission_control_config_file: {is: true}
        kube_apiserver_enable_admission_plugins: {has: [PodSecurity]}
      kube_pod_security_default_enforce: {unlike: privileged|baseline|restricted}
    releases: ["2.20", ""]
    message: The API server will not start, because the PodSecurity level is not privileged, baseline or restricted.
    fix: {set: {kube_pod_security_default_enforce: baseline}}

  - name: unknown version of the standards
    of: apiserver
    when:
      <<: *default_level
      kube_pod_security_default_enforce_version: {unlike: 'latest|v1\.(0|[1-9]\d*)'}
    releases: ["2.20", ""]
    message: The API server will not start, because the PodSecurity version is neither latest nor of the form v1.34.
    fix: {set: {kube_pod_security_default_enforce_version: latest}}

  - name: no authorizer for nodes
    of: apiserver
    when:
      authorization_modes: {lacks: [Node, AlwaysAllow, Webhook, ABAC]}
      kube_apiserver_use_authorization_config_file: {is: false}
    message: Kubelets will be refused by the API, because RBAC alone grants them nothing.
    fix: {set: {authorization_modes: [Node, RBAC]}}

  - name: webhook mode without its file
    of: apiserver
    when:
      authorization_modes: {has: [Webhook]}
      kube_webhook_authorization: {is: false}
      kube_apiserver_use_authorization_config_file: {is: false}
      kube_kubeadm_apiserver_extra_args.authorization-webhook-config-file: {is: false}
    message: The API server will not start, because the authorization mode Webhook has no configuration.
    fix:
      text: Set kube_webhook_authorization and kube_webhook_authorization_url, or
      remove: {authorization_modes: [Webhook]}

  - name: webhook file without its mode
    of: apiserver
    when:
      kube_webhook_authorization: {is: true}
      authorization_modes: {lacks: [Webhook]}
      kube_apiserver_use_authorization_config_file: {is: false}
    message: The API server will not start, because it is given an authorization webhook without the mode Webhook.
    fix:
      add: {authorization_modes: [Webhook]}

  - name: token webhook without its address
    of: apiserver
    when:
      kube_webhook_token_auth: {is: true}
      kube_webhook_token_auth_url: {is: false}
    message: The run will fail, because the authentication webhook has no address.
    fix:
      text: Set kube_webhook_token_auth_url, or
      set: {kube_webhook_token_auth: false}

  - name: OIDC without its issuer
    of: apiserver
    severity: warning
    when:
      kube_oidc_auth: {is: true}
      kube_oidc_url: {is: false}
      kube_apiserver_use_authentication_config_file: {is: false}
    message: OIDC will stay off, because Kubespray passes its flags only with an issuer and a client id.
    fix: &oidc
      text: Set kube_oidc_url and kube_oidc_client_id, or
      set: {kube_oidc_auth: false}

  - name: OIDC without its client
    of: apiserver
    severity: warning
    when:
      kube_oidc_auth: {is: true}
      kube_oidc_url: {is: true}
      kube_oidc_client_id: {is: false}
      kube_apiserver_use_authentication_config_file: {is: false}
    message: OIDC will stay off, because Kubespray passes its flags only with an issuer and a client id.
    fix: *oidc

  - name: no cipher for HTTP/2
    of: apiserver
    when:
      tls_cipher_suites:
        is: true
        lacks: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]
      tls_min_version: {lacks: [VersionTLS13]}
    message: The API server will not start, because HTTP/2 needs a cipher suite with AES_128_GCM_SHA256.
    fix:
      add: {tls_cipher_suites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]}

  - name: token discovery without anonymous access
    of: kubelet
    when:
      remove_anonymous_access: {is: true}
      kubeadm_use_file_discovery: {is: false}
    releases: ["2.25", ""]
    only_joining: true
    message: The node cannot join, because token discovery reads cluster-info without credentials.
    fix: {set: {kubeadm_use_file_discovery: true}}

  - name: control plane without static pods
    of: kubelet
    when:
      kubelet_static_pod_path: {like: ""}
      group_names: {has: [kube_control_plane]}
    releases: ["2.29", "2.30"]
    message: The kubelet will run no static pod, so this host has no API server, scheduler or controller manager.
    fix: &static_pods
      text: An empty path suits only workers behind an external load balancer. For these hosts, set
      set: {kubelet_static_pod_path: "{{ kube_manifest_dir }}"}

  - name: local balancer without static pods
    of: kubelet
    when:
      kubelet_static_pod_path: {like: ""}
      group_names: {lacks: [kube_control_plane]}
      loadbalancer_apiserver_localhost: {is: true}
    releases: ["2.29", "2.30"]
    message: The kubelet will not reach the API, because its load balancer on localhost is a static pod.
    fix: *static_pods

  - name: serving certificates without their gate
    of: kubelet
    when:
      kubelet_rotate_server_certificates: {is: true}
      kubelet_feature_gates: {has: [RotateKubeletServerCertificate=false]}
    releases: ["2.19", ""]
    message: The kubelet will not start, because serverTLSBootstrap needs the gate RotateKubeletServerCertificate.
    fix:
      remove: {kubelet_feature_gates: [RotateKubeletServerCertificate=false]}

  - name: default seccomp profile without its gate
    of: kubelet
    when:
      kubelet_seccomp_default: {is: true}
      kubelet_feature_gates: {lacks: [SeccompDefault=true]}
      kube_feature_gates: {lacks: [SeccompDefault=true]}
    releases: ["2.19", ""]
    kubernetes: ["1.22", "1.24"]
    message: The kubelet will not start, because before Kubernetes 1.25 seccompDefault needs the gate SeccompDefault.
    fix:
      add: {kubelet_feature_gates: [SeccompDefault=true]}

  - name: metrics without tokens
    of: kubelet
    when:
      metrics_server_enabled: {is: true}
      kubelet_authentication_token_webhook: {is: false}
    message: The kubelet will refuse metrics-server's token, so there are no metrics of this node.
    fix: {set: {kubelet_authentication_token_webhook: true}}
