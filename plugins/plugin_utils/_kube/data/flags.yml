---
# How kubeadm and the control plane's programs take a flag that is given twice.
covers: {Kubernetes: ["1.17", "1.36"]}

# By kubeadm's version, from which on it holds: whether the values of a flag that extraArgs gives twice are sorted.
# https://github.com/kubernetes/kubernetes/pull/135400
kubeadm_sorts_values:
  1.0.0: false
  1.31.0: true
  1.32.12: false
  1.33.0: true
  1.33.8: false
  1.34.0: true
  1.34.4: false
  1.35.0: true
  1.35.1: false

# The control plane's flags whose values add up. Of any other flag, the last value wins.
repeatable: >-
  admission-control allow-metric-labels api-audiences authorization-always-allow-paths authorization-mode controllers
  cors-allowed-origins disable-admission-plugins disabled-metrics emulated-version enable-admission-plugins etcd-servers
  etcd-servers-overrides feature-gates kubelet-preferred-address-types oidc-required-claim oidc-signing-algs
  requestheader-allowed-names requestheader-extra-headers-prefix requestheader-group-headers requestheader-uid-headers
  requestheader-username-headers runtime-config service-account-issuer service-account-key-file
  strict-transport-security-directives tls-cipher-suites tls-sni-cert-key vmodule watch-cache-sizes
