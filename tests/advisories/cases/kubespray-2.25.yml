---
coredns_service_loses_udp:
  fires:
    now: {kubernetes: 1.27.7}
  near_misses:
    - now: {kubernetes: 1.28.6}
    - variables: {dns_mode: manual}
cilium_1_14_writes_no_cni_file:
  fires:
    variables: {kube_network_plugin: cilium, cilium_version: v1.14.5}
  near_misses:
    - variables: {cilium_config_extra_vars: {write-cni-conf-when-ready: /host/etc/cni/net.d/05-cilium.conflist}}
    - now: {cilium: 1.14.4}
ingress_nginx_elects_controller_idle:
  fires:
    variables: {ingress_nginx_enabled: true}
  near_misses:
    - variables: {ingress_nginx_enabled: false}
    - release: 2.23.1
ingress_nginx_service_selects_no_pods:
  fires:
    variables: {ingress_nginx_enabled: true}
  near_misses:
    - variables: {ingress_nginx_host_network: true}
recovery_stops_at_an_offline_member:
  fires:
    groups: {kube_control_plane: [cp1, cp2, cp3], etcd: [cp1, cp2, cp3], broken_etcd: [cp3]}
  near_misses:
    - groups: {broken_etcd: []}
kubelet_event_limit_cannot_be_lifted:
  fires:
    variables: {kubelet_event_record_qps: 0}
  near_misses:
    - variables: {kubelet_event_record_qps: 1}
crio_outside_the_reserved_slice:
  fires:
    variables: {container_manager: crio, kube_reserved: true}
  near_misses:
    - variables: {container_manager: containerd}
calico_host_local_forgets_addresses:
  fires:
    variables: {calico_ipam_host_local: true}
  near_misses:
    - variables: {calico_datastore: etcd}
calico_workers_cannot_set_their_as:
  fires:
    variables: {peer_with_router: true, local_as: 64513}
  near_misses:
    - groups: {kube_node: [cp1]}
    - groups: {calico_rr: [rr1]}
    - variables: {calico_datastore: etcd}
calico_workers_cannot_label_their_node:
  fires:
    variables: {peer_with_calico_rr: true, calico_group_id: west}
  near_misses:
    - groups: {kube_node: [cp1]}
    - variables: {peer_with_calico_rr: false}
    - variables: {calico_datastore: etcd}
calico_as_number_drops_the_tunnel:
  fires:
    now: {calico: 3.26.4}
    variables: {peer_with_router: true, local_as: 64513}
  near_misses:
    - variables: {calico_vxlan_mode: Never}
calico_api_server_cannot_read_bgp_filters:
  fires:
    variables: {calico_apiserver_enabled: true}
  near_misses:
    - variables: {calico_version: v3.25.2}
calico_cluster_id_is_no_address:
  fires:
    groups: {calico_rr: [w2]}
    variables: {cluster_id: rack1}
  near_misses:
    - groups: {calico_rr: []}
docker_removal_takes_container_selinux:
  fires:
    now: {docker: 20.10.20}
    system: {id: rocky, id_like: [rhel, fedora], version: "8.8"}
  near_misses:
    - variables: {container_manager: docker}
    - system: {id: debian, version: "11"}
docker_meets_retired_buster_backports:
  fires:
    system: {id: debian, version: "10"}
    variables: {container_manager: docker}
  near_misses:
    - system: {id: debian, version: "11"}
etcd_tracing_samples_nothing:
  fires:
    variables: {etcd_experimental_enable_distributed_tracing: true}
  near_misses:
    - variables: {etcd_deployment_type: kubeadm}
containerd_extra_args_move_to_the_top:
  fires:
    release: 2.25.0
    now: {kubernetes: 1.28.6}
    variables: {containerd_extra_args: "  config_path = '/etc/registries'\n"}
  near_misses:
    - variables: {containerd_extra_args: "[timeouts]\n  shim = '5s'\n"}
    - now: {kubernetes: 1.29.5}
crio_registry_with_a_path:
  fires:
    variables: {container_manager: crio, crio_registries: [{location: registry.example.test/team}]}
  near_misses:
    - variables: {crio_registries: [{prefix: registry.example.test, location: registry.example.test/team}]}
ubuntu_24_dns_forwards_to_itself:
  fires:
    system: {id: ubuntu, id_like: [debian], version: "24.04"}
  near_misses:
    - variables: {upstream_dns_servers: [192.0.2.53]}
    - system: {id: ubuntu, id_like: [debian], version: "22.04"}
crio_1_28_2_checksum_wrong:
  fires:
    variables: {container_manager: crio, crio_version: v1.28.2}
  near_misses:
    - variables: {container_manager: containerd}
