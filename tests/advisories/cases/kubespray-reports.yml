---
calico_controllers_cannot_read_tiers:
  fires: {}
  near_misses:
    - variables: {calico_version: v3.28.2}
    - variables: {kube_network_plugin: flannel}
cilium_objects_not_adopted_by_helm:
  fires:
    release: 2.28.1
    operation: upgrade
    variables: {kube_network_plugin: cilium}
    daemonsets: [{name: cilium, labels: {k8s-app: cilium}}]
  near_misses:
    - daemonsets: [{name: cilium, labels: {app.kubernetes.io/managed-by: Helm}}]
    - daemonsets: []
cilium_cannot_write_cni_folder:
  only_warns: {variables: {kube_network_plugin: none, cilium_deploy_additionally: true}}
  fires:
    variables: {kube_network_plugin: cilium}
  near_misses:
    - variables: {cilium_install_extra_flags: --set securityContext.privileged=true}
    - variables: {cni_bin_owner: root}
    - variables: {cilium_extra_values: {securityContext: {privileged: true}}}
removed_member_stays_in_events_etcd:
  fires:
    groups: {kube_control_plane: [cp1, cp2, cp3], etcd: [cp1, cp3]}
    removed: [cp3]
    variables: {etcd_events_cluster_enabled: true}
  only_warns: {groups: {etcd: [cp1, cp2, cp3]}}
  near_misses:
    - removed: [w1]
    - variables: {etcd_events_cluster_enabled: false}
cilium_cannot_move_to_helm:
  fires:
    release: 2.28.0
    operation: upgrade
    variables: {kube_network_plugin: cilium, cilium_remove_old_resources: true}
    daemonsets: [{name: cilium, labels: {k8s-app: cilium}}]
  near_misses:
    - daemonsets: [{name: cilium, labels: {app.kubernetes.io/managed-by: Helm}}]
cilium_disables_multus:
  fires: {variables: {kube_network_plugin: cilium, kube_network_plugin_multus: true}}
  near_misses: [{variables: {kube_network_plugin: calico}}, {variables: {kube_network_plugin_multus: false}}]
recovery_knows_no_stacked_etcd:
  fires: {variables: {etcd_deployment_type: kubeadm}, groups: {broken_etcd: [cp2]}}
  near_misses: [{variables: {etcd_deployment_type: host}}, {groups: {broken_etcd: []}}]
recovery_needs_removed_etcdctl_command:
  fires: {groups: {broken_etcd: [cp2]}}
  near_misses: [{variables: {kube_version: 1.34.3}}]
kube_proxy_removed_without_replacement:
  fires: {variables: {kube_proxy_remove: true}}
  near_misses: [{variables: {calico_bpf_enabled: true}}, {variables: {kube_network_plugin: cilium}}]
cilium_skips_a_minor:
  fires: {release: 2.31.0, now: {cilium: 1.17.7}, variables: {kube_network_plugin: cilium}}
  near_misses: [{now: {cilium: 1.18.6}}, {now: {cilium: null}}, {variables: {cilium_version: 1.18.6}}]
cilium_deleted_at_every_run:
  fires:
    variables: {kube_network_plugin: cilium, cilium_remove_old_resources: true}
    daemonsets: [{name: cilium, labels: {app.kubernetes.io/managed-by: Helm}}]
  near_misses:
    - daemonsets: [{name: cilium}]
kube_vip_too_old_for_its_manifest:
  fires:
    variables: {kube_vip_enabled: true, kube_vip_image_tag: v0.8.9}
  near_misses:
    - variables: {kube_vip_version: 0.8.9}
    - variables: {kube_vip_image_tag: v0.9.2}
anonymous_binding_removed_without_waiting:
  fires: {variables: {remove_anonymous_access: true}}
  near_misses: [{variables: {remove_anonymous_access: false}}, {operation: cluster}]
image_export_lacks_layers:
  fires: {variables: {download_run_once: true, download_localhost: true}}
  near_misses: [{variables: {download_localhost: false}}, {variables: {container_manager_on_localhost: docker}}]
etcd_members_stop_together_before_3_6:
  fires: {groups: {etcd: [cp1, w1, w2]}, now: {etcd: 3.5.26}}
  near_misses: [{now: {etcd: 3.6.5}}, {groups: {etcd: [cp1]}}, {variables: {etcd_version: 3.5.26}}]
gateway_api_too_large_to_apply:
  fires: {release: 2.31.0, variables: {gateway_api_enabled: true, gateway_api_channel: experimental}}
  near_misses: [{variables: {gateway_api_channel: standard}}, {variables: {gateway_api_version: 1.3.0}}]
cilium_gets_no_ipsec_key:
  fires: {variables: {kube_network_plugin: cilium, cilium_encryption_enabled: true}}
  only_warns: {operation: upgrade}
  near_misses: [{variables: {cilium_encryption_enabled: false}}, {release: 2.27.1}]
calico_assigns_ipv4_without_that_stack:
  fires: {variables: {ipv4_stack: false, ipv6_stack: true}}
  near_misses: [{variables: {ipv4_stack: true}}, {variables: {kube_network_plugin: cilium}}]
metallb_controller_tolerations_ignored:
  fires: {variables: {metallb_enabled: true, metallb_controller_tolerations: [{key: edge, operator: Exists}]}}
  near_misses: [{variables: {metallb_controller_tolerations: []}}, {variables: {metallb_enabled: false}}]
reset_needs_the_cni_archive:
  fires: {variables: {kube_network_plugin: flannel}}
  near_misses: [{variables: {kube_network_plugin: calico}}]
upgrade_given_a_phase_of_init:
  fires: {release: 2.31.0, variables: {kubeadm_init_phases_skip: [addon/coredns, mark-control-plane]}}
  near_misses: [{variables: {kubeadm_init_phases_skip: [addon/coredns, addon/kube-proxy]}}, {operation: cluster}]
argocd_image_has_no_registry_under_crio:
  fires:
    variables: {argocd_enabled: true, container_manager: crio, crio_registries: [{location: quay.io, unqualified: false}]}
  near_misses:
    - variables: {container_manager: containerd}
    - variables: {argocd_enabled: false}
    - variables: {argocd_version: 3.1.0}
