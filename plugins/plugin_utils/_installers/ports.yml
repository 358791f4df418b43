---
# The ports of a cluster's components, with their defaults, and the flows that lead to them.
# https://kubernetes.io/docs/reference/networking/ports-and-protocols/
# https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/docs/operations/port-requirements.md
covers:
  Kubespray: [2.18.0, 2.31.0]

# What shows that a component is installed. The pods of a node that has a kubelet may start at any time.
traces:
  etcd:
    - /etc/etcd.env
    - /etc/etcd/etcd.conf
    - /etc/systemd/system/etcd*.service
    - /etc/kubernetes/manifests/etcd*
    - /etc/kubernetes/*/etcd/server.key
    - /etc/origin/node/pods/etcd*
    - /var/lib/etcd/member
  etcd_events: [/etc/etcd-events.env, /etc/systemd/system/etcd-events.service]
  api:
    - /etc/kubernetes/manifests/kube-apiserver*
    - /etc/kubernetes/*/apiserver.key
    - /etc/origin/master/master-config.yaml
  node:
    - /etc/kubernetes/*kubelet.conf
    - /etc/kubernetes/kubelet-config.yaml
    - /var/lib/kubelet/config.yaml
    - /etc/origin/node/node-config.yaml

ports:
  etcd_clients: {component: etcd, number: 2379, programs: [etcd], part: etcd}
  etcd_peers: {component: etcd, number: 2380, programs: [etcd], part: etcd}
  etcd_metrics: {component: etcd, number: 2381, programs: [etcd], part: etcd, is_local: true}
  events_clients: {component: etcd-events, number: 2383, programs: [etcd], part: etcd_events}
  events_peers: {component: etcd-events, number: 2382, programs: [etcd], part: etcd_events}
  api: {component: kube-apiserver, number: 6443, variable: kube_apiserver_port, programs: [kube-apiserver], part: api}
  controller_manager: {component: kube-controller-manager, number: 10257, programs: [kube-controller], part: api}
  scheduler: {component: kube-scheduler, number: 10259, programs: [kube-scheduler], part: api}
  kubelet: {component: kubelet, number: 10250, programs: [kubelet]}
  kubelet_health: {component: kubelet, number: 10248, variable: kubelet_healthz_port, programs: [kubelet], is_local: true}
  kube_proxy_health:
    {component: kube-proxy, number: 10256, variable: kube_proxy_healthz_bind_address, programs: [kube-proxy]}
  kube_proxy_metrics:
    component: kube-proxy
    number: 10249
    variable: kube_proxy_metrics_bind_address
    programs: [kube-proxy]
    is_local: true
  local_balancer:
    component: the API's local load balancer
    number: 6443
    variable: loadbalancer_apiserver_port
    programs: [nginx, haproxy]
    is_local: true
  local_balancer_health:
    component: the API's local load balancer
    number: 8081
    variable: loadbalancer_apiserver_healthcheck_port
    programs: [nginx, haproxy]
  node_dns_health:
    {component: nodelocaldns, number: 9254, variable: nodelocaldns_health_port, programs: [node-cache], is_local: true}
  calico_vxlan: {component: Calico's VXLAN, number: 4789, protocol: udp, variable: calico_vxlan_port}
  calico_bgp: {component: Calico's BGP, number: 179, variable: calico_bgp_listen_port, programs: [bird, bird6]}
  calico_typha: {component: Calico's Typha, number: 5473, programs: [calico-typha]}
  calico_wireguard: {component: Calico's WireGuard, number: 51820, protocol: udp}
  cilium_vxlan: {component: Cilium's VXLAN, number: 8472, protocol: udp}
  cilium_geneve: {component: Cilium's Geneve, number: 6081, protocol: udp}
  cilium_wireguard: {component: Cilium's WireGuard, number: 51871, protocol: udp}
  flannel_vxlan: {component: Flannel's VXLAN, number: 8472, protocol: udp, variable: flannel_vxlan_port}
  flannel_udp: {component: Flannel's UDP backend, number: 8285, protocol: udp, programs: [flanneld]}
  flannel_wireguard: {component: Flannel's WireGuard, number: 51820, protocol: udp}
  kube_router_bgp: {component: kube-router's BGP, number: 179, programs: [kube-router]}
  kube_ovn_geneve: {component: Kube-OVN's Geneve, number: 6081, protocol: udp}
  kube_ovn_vxlan: {component: Kube-OVN's VXLAN, number: 4789, protocol: udp}
  kube_ovn_southbound: {component: Kube-OVN's database, number: 6642, programs: [ovsdb-server]}
  ovn_kubernetes_geneve: {component: OVN-Kubernetes' Geneve, number: 6081, protocol: udp}
  antrea_geneve: {component: Antrea's Geneve, number: 6081, protocol: udp}
  antrea_vxlan: {component: Antrea's VXLAN, number: 4789, protocol: udp}
  antrea_wireguard: {component: Antrea's WireGuard, number: 51820, protocol: udp}
  weave_control: {component: Weave, number: 6783, programs: [weaver]}
  weave_data: {component: Weave's fast datapath, number: 6784, protocol: udp}
  metallb_members:
    {component: MetalLB's speakers, number: 7946, variable: metallb_memberlist_port, programs: [speaker]}
  openshift_api:
    {component: the master API, number: 8443, variable: openshift_master_api_port, programs: [openshift], part: api}
  openshift_kubelet: {component: kubelet, number: 10250, programs: [hyperkube, openshift]}
  openshift_vxlan: {component: the SDN's VXLAN, number: 4789, protocol: udp, variable: openshift_sdn_vxlan_port}

flows:
  etcd_peers: {purpose: etcd's peers, consequence: etcd's members cannot meet, is_vital: true}
  etcd_clients: {purpose: etcd's clients, consequence: etcd's clients cannot reach that member, is_vital: true}
  api:
    purpose: the API
    consequence: kubelets and pods cannot reach that API server
    is_vital: true
    has_spares: true
  balancer: {purpose: the API, consequence: kubeadm and the kubelets cannot reach the API, is_vital: true}
  kubelet: {purpose: the kubelet, consequence: "logs, exec and port-forward fail for the pods of that node"}
  pods: {consequence: pods on different nodes cannot reach each other}
  plugin: {consequence: the network plugin does not become ready}
  speakers: {consequence: several nodes answer for the address of one Service}
