---
openshift_upgrade_ignores_package_version:
  fires: {release: 3.11.146, variables: {openshift_pkg_version: "-3.11.117"}}
  near_misses: [{operation: scale}]
openshift_etcd_image_without_tag:
  fires: {release: 3.11.146, variables: {osm_etcd_image: registry.example.test/etcd}}
  near_misses: [{variables: {osm_etcd_image: "registry.example.test/etcd:3.2.22"}}]
openshift_upgrade_takes_etcd_override_for_path:
  fires: {release: 3.11.82, variables: {osm_api_server_args: {etcd-servers-overrides: ["/events#https://192.0.2.9:3379"]}}}
  near_misses: [{variables: {osm_api_server_args: {max-requests-inflight: ["400"]}}}]
openshift_upgrade_skips_etcd_nodes:
  fires: {release: 3.11.92, groups: {etcd: [w1]}}
  near_misses: [{groups: {etcd: [cp1]}}, {groups: {etcd: [e1]}}]
openshift_upgrade_label_may_select_all_nodes:
  fires: {release: 3.11.306, variables: {openshift_upgrade_nodes_label: zone=a}}
  near_misses: [{operation: cluster}]
openshift_upgrade_unmounts_crio_storage:
  fires: {release: 3.11.51, variables: {openshift_use_crio: true}}
  near_misses: [{variables: {openshift_use_crio: false}}]
openshift_redeploy_restarts_missing_docker:
  fires: {release: 3.11.98, variables: {openshift_use_crio_only: true}}
  near_misses: [{variables: {openshift_use_crio_only: false}}]
openshift_redeploy_reads_unset_metrics_variable:
  fires: {release: 3.11.146}
  near_misses: [{operation: redeploy_ca}, {release: 3.11.135}]
openshift_upgrade_installs_unwanted_brokers:
  fires: {release: 3.11.16, variables: {template_service_broker_install: false}}
  near_misses: [{variables: {template_service_broker_install: true}}, {variables: {openshift_enable_service_catalog: false}}]
openshift_waits_forever_under_later_ansible:
  fires: {release: 3.11.98}
  near_misses: [{operation: upgrade}]
openshift_hostname_refused:
  fires: {release: 3.11.306, host_variables: {w1: {openshift_hostname: w1.example.test}}}
  near_misses: [{release: 3.10.41}, {variables: {skip_sanity_checks: true}}, {host_variables: {w1: {openshift_kubelet_name_override: w1}}}]
openshift_node_settings_refused:
  fires: {release: 3.11.306, host_variables: {w1: {openshift_node_labels: {zone: a}}}}
  near_misses: [{release: 3.10.41}, {host_variables: {w1: {openshift_node_group_name: node-config-compute}}}]
openshift_new_host_refuses_name_override:
  fires: {release: 3.11.306, groups: {new_nodes: [w2]}, new_hosts: [w2], host_variables: {w2: {openshift_kubelet_name_override: other}}}
  near_misses:
    - variables: {openshift_cloudprovider_kind: azure}
    - host_variables: {w2: {}, w1: {openshift_kubelet_name_override: other}}
openshift_named_certificates_need_a_ca:
  fires: {release: 3.11.346, variables: {openshift_master_named_certificates: [{certfile: a.crt, keyfile: a.key}]}}
  near_misses:
    - variables: {openshift_master_named_certificates: [{certfile: a.crt, keyfile: a.key}, {certfile: b.crt, keyfile: b.key, cafile: ca.crt}]}
    - variables: {openshift_master_named_certificates: []}
    - release: 3.11.306
  only_warns: {operation: upgrade}
openshift_upgrade_stops_at_near_expiry:
  fires: {release: 3.11.306, certificates: {/etc/origin/master/master.server.crt: 100}}
  only_warns: {limit: [w1]}
  near_misses:
    - certificates: {/etc/origin/master/master.server.crt: 200}
    - variables: {openshift_certificate_expiry_warning_days: 30}
    - release: 3.10.181
openshift_refuses_old_kernel:
  fires: {release: 3.11.306, system: {id: rhel, version: "7.6"}, kernel: 3.10.0-957.21.3.el7.x86_64}
  near_misses: [{kernel: 3.10.0-957.27.2.el7.x86_64}, {kernel: 3.10.0-1062.el7.x86_64}, {system: {id: centos, version: "7"}}]
openshift_insecure_ldap_gets_a_ca:
  fires: {release: 3.10.47, variables: {openshift_master_identity_providers: [{kind: LDAPPasswordIdentityProvider, insecure: "true"}]}}
  near_misses: [{variables: {openshift_master_identity_providers: [{kind: LDAPPasswordIdentityProvider, insecure: false, login: true}]}}]
openshift_takes_audit_policy_for_paths:
  fires: {release: 3.11.51, variables: {openshift_master_audit_config: {policyConfiguration: {rules: [{nonResourceURLs: [/healthz]}]}}}}
  near_misses: [{variables: {openshift_master_audit_config: {policyConfiguration: {rules: [{level: Metadata}]}}}}]
openshift_refuses_audit_log_path:
  fires: {release: 3.11.306, variables: {openshift_master_audit_config: '{"enabled": true, "auditFilePath": "/var/log/audit-ocp.log"}'}}
  near_misses:
    - variables: {openshift_master_audit_config: {auditFilePath: /var/lib/origin/audit.log}}
    - variables: {openshift_master_audit_config: {auditFilePath: "-", policyFile: /etc/origin/master/policy.yaml}}
openshift_upgrade_restarts_every_switch:
  fires: {release: 3.11.51}
  near_misses: [{variables: {openshift_use_openshift_sdn: false}}]
openshift_network_avoids_tainted_nodes:
  fires: {release: 3.11.16, taints: {w1: [{key: gpu, effect: NoSchedule}]}}
  near_misses:
    - taints: {w1: [{key: gpu, effect: PreferNoSchedule}]}
    - taints: {w1: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}
    - taints: {w1: null}
openshift_upgrade_starts_missing_docker:
  fires: {release: 3.11.92, variables: {openshift_use_crio_only: true}}
  near_misses: [{variables: {openshift_use_crio_only: false}}]
openshift_upgrade_forgets_firewalld:
  fires: {release: 3.10.41, variables: {os_firewall_use_firewalld: true}}
  near_misses: [{variables: {os_firewall_use_firewalld: false}}]
openshift_upgrade_needs_newer_client:
  fires: {release: 3.11.286, now: {kubelet: 1.10.0}}
  near_misses: [{now: {kubelet: 1.11.0}}]
openshift_needs_registry_url:
  fires: {release: 3.11.102, variables: {openshift_deployment_type: openshift-enterprise}}
  near_misses: [{variables: {oreg_url: images.example.test/openshift3/ose}}, {variables: {openshift_deployment_type: origin}}]
openshift_etcd_image_leaves_the_mirror:
  fires: {release: 3.11.98, variables: {oreg_url: "images.example.test:5000/shop-ose-${component}:${version}"}}
  near_misses:
    - variables: {oreg_url: "images.example.test:5000/openshift3/ose-${component}:${version}"}
    - variables: {osm_etcd_image: "images.example.test:5000/shop-etcd:3.2.22"}
openshift_registry_password_in_log:
  fires: {release: 3.11.43, variables: {openshift_additional_registry_credentials: [{host: images.example.test, user: me, password: made-up}]}}
  near_misses: [{variables: {openshift_additional_registry_credentials: []}}]
openshift_registry_waits_for_builds:
  fires: {release: 3.11.135, variables: {openshift_deployment_subtype: registry}}
  near_misses: [{variables: {openshift_deployment_subtype: basic}}]
openshift_resolver_overwritten_on_rhel_7_9:
  fires: {release: 3.11.306, system: {id: rhel, version: "7.9"}}
  near_misses: [{system: {id: rhel, version: "7.8"}}]
openshift_mtu_not_detected:
  fires: {release: 3.11.117}
  near_misses: [{variables: {openshift_node_sdn_mtu: 1400}}]
openshift_redeploy_backs_up_one_master:
  fires: {release: 3.11.146, groups: {kube_control_plane: [cp1, cp2, cp3]}}
  near_misses: [{groups: {kube_control_plane: [cp1]}}]
openshift_image_settings_refused:
  fires: {release: 3.11.306, variables: {oreg_url_node: "images.example.test/ose-${component}:${version}"}}
  near_misses: [{release: 3.11.51}, {variables: {skip_sanity_checks: true}}]
openshift_node_ip_switch_refused:
  fires: {release: 3.11.306, host_variables: {w1: {openshift_set_node_ip: false}}}
  near_misses: [{release: 3.11.98}, {host_variables: {w1: {}}}]
openshift_ip_ignored:
  fires: {release: 3.11.306, host_variables: {w1: {openshift_ip: 192.0.2.7}}}
  near_misses: [{release: 3.11.98}, {host_variables: {w1: {openshift_public_ip: 192.0.2.7}}}, {now: {kubelet: 1.11.0}}]
openshift_takes_crio_off_for_on:
  fires: {release: 3.10.21, variables: {openshift_use_crio: "false"}}
  near_misses: [{variables: {openshift_use_crio: false}}, {variables: {openshift_use_crio: "true"}}]
openshift_refuses_htpasswd_file_name:
  fires: {release: 3.10.21, variables: {openshift_master_identity_providers: [{kind: HTPasswdPasswordIdentityProvider, filename: /etc/origin/htpasswd}]}}
  near_misses: [{variables: {openshift_master_identity_providers: [{kind: HTPasswdPasswordIdentityProvider, name: file}]}}]
openshift_lists_an_empty_registry:
  fires: {release: 3.11.51}
  near_misses: [{variables: {openshift_docker_insecure_registries: images.example.test}}]
openshift_upgrade_needs_the_release_named:
  fires: {release: 3.11.346}
  near_misses: [{release: 3.11.306}]
