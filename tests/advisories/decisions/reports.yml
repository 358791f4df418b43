---
# Model-labelled. Public reports and open defects, by the number of their issue.
issue-11143: {release: 2.30.0, advisory: removed_member_stays_in_events_etcd}
issue-11942: {release: 2.27.0, advisory: calico_controllers_cannot_read_tiers}
issue-12252: {release: 2.28.1, advisory: cilium_objects_not_adopted_by_helm}
issue-7667: {release: 2.31.0, advisory: recovery_knows_no_stacked_etcd}
issue-12296: {release: 2.28.0, advisory: containerd_registry_auth_ignored}
issue-12480: {release: 2.27.1, advisory: calico_tiers_stop_garbage_collection}
issue-13347: {release: 2.27.1, advisory: calico_api_server_cannot_read_admission_policies}
source-cilium-multus: {release: 2.31.0, advisory: cilium_disables_multus}
source-etcdctl-restore: {release: 2.31.0, advisory: recovery_needs_removed_etcdctl_command}
source-kube-proxy-remove: {release: 2.31.0, advisory: kube_proxy_removed_without_replacement}
source-cilium-steps: {release: 2.28.0, advisory: cilium_skips_a_minor}
source-cilium-removal: {release: 2.29.1, advisory: cilium_deleted_at_every_run}
issue-7156: {release: 2.31.0, advisory: new_node_takes_other_calico_datastore}
issue-12536: {release: 2.31.0, advisory: rsync_cannot_become_root}
issue-11682:
  release: 2.31.0
  check: installer.variable_unseen
  test: tests/integration/rehearsal/test_reports.py::test_dedicated_etcd_hosts_do_not_see_the_network_plugin
issue-13410: {release: 2.29.1, advisory: anonymous_binding_removed_without_waiting}
issue-13235: {release: 2.31.0, advisory: image_export_lacks_layers}
issue-13086: {release: 2.30.0, advisory: gateway_api_too_large_to_apply}
source-etcd-v2-cleanup: {release: 2.31.0, advisory: etcd_members_stop_together_before_3_6}
issue-13303: {release: 2.31.0, advisory: argocd_image_has_no_registry_under_crio}
