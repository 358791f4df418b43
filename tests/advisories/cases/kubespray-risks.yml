---
mirror_lacks_kubeadms_pause_image:
  fires: {variables: {kube_version: v1.25.6, kube_image_repo: mirror.example.com}}
  near_misses:
    - variables: {kube_version: v1.26.5}
    - variables: {kube_image_repo: registry.k8s.io}
fapolicyd_blocks_cni_plugins:
  fires: {files: {/etc/systemd/system/multi-user.target.wants/fapolicyd.service: "[Unit]"}}
  near_misses:
    - files: {/etc/systemd/system/multi-user.target.wants/fapolicyd.service: null}
metallb_gets_thirty_seconds:
  fires: {variables: {metallb_enabled: true}}
  near_misses:
    - variables: {metallb_enabled: false}
metallb_wait_watches_the_old_pod:
  fires: {variables: {metallb_enabled: true}, deployments: [{name: controller, namespace: metallb-system, images: ["controller:v0.13.9"]}]}
  near_misses:
    - deployments: []
    - variables: {metallb_enabled: false}
network_manager_given_the_stub_resolver:
  fires: {files: {/etc/systemd/system/multi-user.target.wants/NetworkManager.service: "[Unit]", /etc/resolv.conf: nameserver 127.0.0.53}}
  near_misses:
    - files: {/etc/resolv.conf: nameserver 192.0.2.53}
    - files: {/etc/systemd/system/multi-user.target.wants/NetworkManager.service: null}
    - variables: {upstream_dns_servers: [192.0.2.53]}
download_fails_when_not_modified:
  fires: {now: {containerd: 1.7.0}}
  near_misses:
    - variables: {skip_downloads: true}
failed_download_is_not_retried:
  fires: {}
  near_misses:
    - variables: {skip_downloads: true}
priority_class_applied_once:
  fires: {groups: {kube_control_plane: [cp1, cp2]}}
  near_misses:
    - groups: {kube_control_plane: [cp1]}
    - now: {containerd: 1.7.0}
workers_ignore_a_later_load_balancer:
  fires: {now: {containerd: 1.7.0}, variables: {loadbalancer_apiserver: {address: 192.0.2.9, port: 6443}}}
  near_misses:
    - operation: scale
etcd_certificates_exceed_ssh_sessions:
  fires: {groups: {kube_node: [a, b, c, d, e, f, g, h, i, j]}, variables: {kube_network_plugin: flannel}}
  near_misses:
    - groups: {kube_node: [a, b]}
    - variables: {kube_network_plugin: calico}
crio_keeps_the_packages_runc_setting:
  fires: {variables: {container_manager: crio}, files: {/etc/crio/crio.conf.d/01-crio-runc.conf: "[crio]"}}
  near_misses:
    - files: {/etc/crio/crio.conf.d/01-crio-runc.conf: null}
    - variables: {container_manager: containerd}
dhclient_drops_the_hosts_name_servers:
  fires: {files: {/etc/dhcp/dhclient.conf: "timeout 300;", /etc/resolv.conf: nameserver 192.0.2.53}}
  near_misses:
    - files: {/etc/dhcp/dhclient.conf: null}
    - files: {/etc/resolv.conf: nameserver 127.0.0.53}
    - variables: {nameservers: [192.0.2.53]}
swap_unit_outlives_the_run:
  fires: {files: {/proc/swaps: "Filename\n/dev/zram0 partition", /etc/fstab: /dev/vda1 / ext4 defaults}}
  near_misses:
    - files: {/proc/swaps: Filename}
    - files: {/etc/fstab: /dev/zram0 none swap sw}
    - variables: {kubelet_fail_swap_on: false}
resolved_settings_overwritten:
  fires: {files: {/etc/systemd/resolved.conf: "[Resolve]\nLLMNR=no"}}
  near_misses:
    - files: {/etc/systemd/resolved.conf: "[Resolve]\n#LLMNR=no"}
    - variables: {resolvconf_mode: none}
resolved_name_servers_overwritten:
  fires: {files: {/etc/systemd/resolved.conf: "[Resolve]\nDNS=192.0.2.53", /run/systemd/resolve/resolv.conf: nameserver 192.0.2.53}}
  near_misses:
    - files: {/etc/systemd/resolved.conf: "[Resolve]\n#DNS=\nLLMNR=no"}
    - files: {/etc/systemd/resolved.conf: "[Resolve]\nDNS=169.254.25.10\nFallbackDNS=\n"}
    - files: {/run/systemd/resolve/resolv.conf: null}
    - variables: {upstream_dns_servers: [192.0.2.53]}
facts_gathered_before_python:
  fires: {system: {id: flatcar, id_like: [coreos], version: 3510.2.0}}
  near_misses:
    - system: {id: ubuntu, id_like: [debian], version: "22.04"}
      files: {/usr/bin/python3: ELF}
collection_gathers_facts_before_python:
  fires: {system: {id: flatcar, id_like: [coreos], version: 3510.2.0}}
  near_misses:
    - system: {id: ubuntu, id_like: [debian], version: "22.04"}
      files: {/usr/bin/python3: ELF}
image_cache_of_another_user:
  fires: {variables: {download_force_cache: true}}
  near_misses:
    - variables: {download_force_cache: false}
helm_repository_cannot_move:
  fires: {now: {containerd: 1.7.0}, variables: {kubelet_csr_approver_repository_url: "https://charts.example.com"}}
  near_misses:
    - operation: scale
reset_guesses_the_network_service:
  fires: {}
  near_misses:
    - operation: remove_node
      removed: [w2]
      variables: {reset_nodes: false}
reset_fails_on_linked_kubelet_folder:
  fires: {}
  near_misses:
    - operation: remove_node
      removed: [w2]
      variables: {reset_nodes: false}
task_delegated_to_a_host_named_item:
  fires: {now: {containerd: 1.7.0}, variables: {ansible_user: deploy}}
  near_misses:
    - operation: scale
slow_connection_ends_a_host:
  fires: {}
  near_misses:
    - variables: {ansible_ssh_timeout: 60}
fedora_coreos_lacks_cni_package:
  fires: {system: {id: fedora, version: "40"}, variables: {container_manager: crio}, files: {/run/ostree-booted: x}}
  near_misses:
    - files: {/run/ostree-booted: null}
    - variables: {container_manager: containerd}
calico_node_is_throttled:
  fires: {}
  near_misses:
    - variables: {kube_network_plugin: flannel}
restart_misses_pod_named_like_a_file:
  fires: {now: {containerd: 1.7.0}}
  near_misses:
    - variables: {container_manager: docker}
subscription_check_may_hang:
  fires: {system: {id: rhel, version: "9.4"}}
  near_misses:
    - system: {id: rocky, id_like: [rhel], version: "9.4"}
removal_becomes_root_on_the_controller:
  fires: {removed: [w2]}
  near_misses:
    - operation: scale
      removed: []
docker_meets_retired_bullseye_backports:
  fires: {variables: {container_manager: docker}, files: {/etc/apt/sources.list: "deb http://deb.debian.org/debian bullseye-backports main"}}
  near_misses:
    - files: {/etc/apt/sources.list: "deb http://archive.debian.org/debian bullseye-backports main"}
    - variables: {container_manager: containerd}
system_upgrade_uses_old_package_lists:
  fires: {variables: {system_upgrade: true}}
  near_misses:
    - variables: {system_upgrade: false}
    - system: {id: rocky, id_like: [rhel], version: "9.4"}
certificate_lacks_default_address:
  fires: {host_variables: {cp1: {ip: 192.0.2.11}}}
  near_misses:
    - host_variables: {cp1: {}}
unknown_sysctl_stops_the_run:
  fires: {files: {/etc/sysctl.d/99-sysctl.conf: net.ipv4.tcp_tw_recycle=0}}
  near_misses:
    - files: {/etc/sysctl.d/99-sysctl.conf: "#net.ipv4.tcp_tw_recycle=0"}
calico_needs_the_service_address:
  fires: {}
  near_misses:
    - variables: {calico_bpf_enabled: true}
    - variables: {kube_network_plugin: flannel}
    - now: {containerd: 1.7.0}
retry_of_kubeadm_init_cannot_succeed:
  fires: {}
  near_misses:
    - variables: {kubeadm_ignore_preflight_errors: [all]}
    - now: {containerd: 1.7.0}
removal_needs_the_etcd_member:
  fires: {removed: [w2], groups: {etcd: [cp1, w1, w2]}, new_hosts: [w2]}
  near_misses:
    - new_hosts: []
etcd_removal_lacks_the_lost_hosts_address:
  fires: {removed: [w2], groups: {etcd: [cp1, w1, w2]}, variables: {reset_nodes: false}}
  near_misses:
    - variables: {reset_nodes: true}
    - host_variables: {w2: {etcd_access_address: 192.0.2.22}}
docker_restarted_too_often:
  fires: {variables: {container_manager: docker}}
  near_misses:
    - variables: {container_manager: containerd}
old_kubeadm_patches_stay:
  fires: {now: {containerd: 1.7.0}, patches: [etcd0+strategic.yaml, etcd1+strategic.yaml], variables: {kubeadm_patches: [{target: etcd, patch: {}}]}}
  near_misses:
    - patches: [etcd0+strategic.yaml, etcd-own.yaml]
    - variables: {kubeadm_patches: []}
flatcar_does_not_wait_for_api_server:
  fires: {system: {id: flatcar, id_like: [coreos], version: 3510.2.0}}
  near_misses:
    - system: {id: ubuntu, id_like: [debian], version: "22.04"}
    - variables: {resolvconf_mode: none}
few_inotify_instances:
  fires: {files: {/proc/sys/fs/inotify/max_user_instances: "128"}}
  near_misses:
    - files: {/proc/sys/fs/inotify/max_user_instances: "1280"}
multus_written_for_a_host_outside:
  fires: {groups: {etcd: [e1]}, variables: {kube_network_plugin_multus: true, container_manager: containerd}}
  near_misses:
    - groups: {etcd: [cp1]}
    - variables: {kube_network_plugin_multus: false}
multus_installed_without_its_permissions:
  fires: {variables: {kube_network_plugin_multus: true}}
  near_misses:
    - variables: {kube_network_plugin_multus: false}
    - daemonsets: [{name: kube-multus-ds-amd64}]
multus_token_expires:
  fires: {variables: {kube_network_plugin_multus: true}}
  near_misses:
    - variables: {kube_network_plugin_multus: false}
post_upgrade_alone_does_not_uncordon:
  fires: {tags: [post-upgrade]}
  near_misses:
    - tags: [pre-upgrade, post-upgrade]
    - tags: [all]
custom_cni_bound_to_kube_system:
  fires: {variables: {kube_network_plugin: custom_cni, custom_cni_manifests: [cni.yaml]}}
  near_misses:
    - variables: {kube_network_plugin: calico}
kubeadm_token_needs_a_default_route:
  fires: {files: {/proc/net/route: "Iface Destination\neth0 000200C0 00000000 0001"}}
  near_misses:
    - files: {/proc/net/route: "Iface Destination\neth0 00000000 010200C0 0003"}
    - files: {/proc/net/ipv6_route: "00000000000000000000000000000000 00 00000000000000000000000000000000 00 fe800000000000000000000000000001"}
kube_vip_balances_without_ipvs:
  fires: {variables: {kube_vip_enabled: true, kube_vip_lb_enable: true, kube_proxy_mode: nftables}}
  near_misses:
    - variables: {kube_proxy_mode: ipvs}
    - variables: {kube_vip_lb_enable: false}
cilium_override_applied_too_early:
  fires: {variables: {kube_network_plugin: cilium, cilium_bgp_node_config_overrides: [{name: w1}]}}
  near_misses:
    - variables: {cilium_bgp_advertisements: [{name: pods}]}
etcd_keys_in_verbose_output:
  fires: {groups: {etcd: [cp1, w1, w2]}, variables: {ansible_verbosity: 1}}
  near_misses:
    - variables: {ansible_verbosity: 0}
    - groups: {etcd: [cp1]}
crio_may_keep_running_the_old_version:
  fires: {now: {crio: 1.34.1, kubernetes: 1.34.3}, variables: {container_manager: crio}}
  near_misses:
    - now: {crio: 1.35.0}
kata_shim_loses_crios_socket:
  fires: {variables: {kata_containers_enabled: true, container_manager: crio}}
  near_misses:
    - variables: {container_manager: containerd}
kubelet_conf_indented_wrongly:
  fires: {}
  near_misses:
    - variables: {kube_version: 1.34.3}
    - groups: {kube_node: [cp1]}
