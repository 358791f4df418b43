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
