---
# The components whose manifests or configuration Kubespray writes from templates.
covers:
  Kubernetes: ["1.22", "1.36"]

# By the variable that gives the version. `when` says that the run installs it, as in an advisory.
# `kubernetes` gives, by the component's minor, the first and the last minor of Kubernetes that its project supports or
# tests. `needs` gives, by the minor of Kubernetes, the lowest patch of each minor that its project recommends.
components:
  calico_version:
    name: Calico
    when: variables.kube_network_plugin == 'calico'
    source: https://docs.tigera.io/calico/latest/getting-started/kubernetes/requirements
    kubernetes:
      "3.24": ["1.22", "1.25"]
      "3.25": ["1.23", "1.28"]
      "3.26": ["1.24", "1.28"]
      "3.27": ["1.27", "1.29"]
      "3.28": ["1.27", "1.30"]
      "3.29": ["1.29", "1.32"]
      "3.30": ["1.31", "1.35"]
      "3.31": ["1.32", "1.35"]
      "3.32": ["1.34", "1.36"]
  cilium_version:
    name: Cilium
    when: variables.kube_network_plugin == 'cilium' || is_on(variables.cilium_deploy_additionally)
    source: https://docs.cilium.io/en/stable/network/kubernetes/compatibility/
    kubernetes:
      "1.13": ["1.16", "1.26"]
      "1.14": ["1.19", "1.27"]
      "1.15": ["1.26", "1.29"]
      "1.16": ["1.27", "1.30"]
      "1.17": ["1.29", "1.32"]
      "1.18": ["1.30", "1.33"]
      # Its pages have given both 1.31 to 1.34 and 1.32 to 1.35.
      "1.19": ["1.31", "1.35"]
      "1.20": ["1.33", "1.36"]
  flannel_version: {name: Flannel, when: variables.kube_network_plugin == 'flannel'}
  kube_ovn_version:
    name: Kube-OVN
    when: variables.kube_network_plugin == 'kube-ovn'
    source: https://github.com/kubeovn/docs/blob/master/docs/start/prepare.en.md
    kubernetes:
      "1.10": ["1.16", "1.23"]
      "1.11": ["1.16", ""]
      "1.12": ["1.23", ""]
      "1.13": ["1.23", ""]
      "1.14": ["1.29", ""]
      "1.15": ["1.29", ""]
      "1.16": ["1.29", ""]
  kube_router_version: {name: kube-router, when: variables.kube_network_plugin == 'kube-router'}
  multus_version:
    name: Multus
    when: is_on(variables.kube_network_plugin_multus)
    source: https://github.com/k8snetworkplumbingwg/multus-cni/blob/v3.8/docs/quickstart.md
    kubernetes: {"3.8": ["1.16", ""]}
  containerd_version:
    name: containerd
    when: variables.container_manager == 'containerd'
    source: https://github.com/containerd/containerd/blob/main/RELEASES.md#kubernetes-support
    needs:
      "1.26": [1.6.15, 1.7.0]
      "1.27": [1.6.15, 1.7.0]
      "1.28": [1.6.15, 1.7.0]
      "1.29": [1.6.27, 1.7.11]
      "1.30": [1.6.28, 1.7.13, 2.0.0]
      "1.31": [1.6.34, 1.7.20, 2.0.0]
      "1.32": [1.6.36, 1.7.24, 2.0.1, 2.1.0]
      "1.33": [1.6.36, 1.7.24, 2.0.4, 2.1.0]
      "1.34": [1.6.39, 1.7.28, 2.0.6, 2.1.3]
      "1.35": [1.7.28, 2.1.5, 2.2.0]
      "1.36": [2.2.0]
  crio_version:
    name: CRI-O
    when: variables.container_manager == 'crio'
    source: https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/README.md#container-runtime-notes
    follows_kubernetes: true
  cert_manager_version:
    name: cert-manager
    when: is_on(variables.cert_manager_enabled)
    source: https://cert-manager.io/docs/releases/
    kubernetes:
      "1.11": ["1.21", "1.27"]
      "1.12": ["1.22", "1.32"]
      "1.13": ["1.21", "1.27"]
      "1.14": ["1.24", "1.31"]
      "1.15": ["1.25", "1.32"]
      "1.16": ["1.25", "1.32"]
      "1.17": ["1.29", "1.33"]
      "1.18": ["1.29", "1.33"]
      "1.19": ["1.31", "1.35"]
      "1.20": ["1.32", "1.35"]
      "1.21": ["1.33", "1.36"]
  ingress_nginx_version:
    name: ingress-nginx
    when: is_on(variables.ingress_nginx_enabled)
    source: https://github.com/kubernetes/ingress-nginx#supported-versions-table
    kubernetes:
      "1.6": ["1.23", "1.26"]
      "1.7": ["1.24", "1.27"]
      "1.8": ["1.24", "1.27"]
      "1.9": ["1.25", "1.29"]
      "1.10": ["1.26", "1.30"]
      "1.11": ["1.26", "1.30"]
      "1.12": ["1.28", "1.32"]
      "1.13": ["1.29", "1.33"]
      "1.14": ["1.30", "1.34"]
      "1.15": ["1.31", "1.35"]
  metrics_server_version:
    name: metrics-server
    when: is_on(variables.metrics_server_enabled)
    source: https://github.com/kubernetes-sigs/metrics-server#compatibility-matrix
    kubernetes: {"0.6": ["1.19", ""], "0.7": ["1.27", ""], "0.8": ["1.31", ""], "0.9": ["1.34", ""]}
  kube_vip_version: {name: kube-vip, when: is_on(variables.kube_vip_enabled)}
  local_path_provisioner_version:
    name: local-path-provisioner
    when: is_on(variables.local_path_provisioner_enabled)
    source: https://github.com/rancher/local-path-provisioner#requirement
    kubernetes: {"0.0": ["1.12", ""]}
  metallb_version:
    name: MetalLB
    when: is_on(variables.metallb_enabled)
    source: https://github.com/metallb/metallb/blob/v0.15.2/charts/metallb/Chart.yaml
    kubernetes: {"0.13": ["1.19", ""], "0.14": ["1.19", ""], "0.15": ["1.19", ""]}
  node_feature_discovery_version:
    name: Node Feature Discovery
    when: is_on(variables.node_feature_discovery_enabled)
    source: https://github.com/kubernetes-sigs/node-feature-discovery/blob/v0.18.0/docs/reference/versions.md
    kubernetes: {"0.16": ["1.24", ""], "0.17": ["1.24", ""], "0.18": ["1.24", ""]}
