---
# Model-labelled.
"c6926eb2f": {advisory: calico_cannot_watch_host_endpoints}
"5acde6cfe": {no_effect: takes the same checksum from another task}
"b9662dbd8": {no_effect: skips a removal whose error was ignored}
"0d6d3f582": {no_effect: 'prepares server-side apply, which stays off'}
"e090c9ee2": {no_effect: moves variables to a role of their own}
"452d4e63e": {no_effect: 'adds other names for two playbooks, for CI'}
"e22ce1542": {advisory: cinder_images_not_listed}
"990695de7": {no_effect: stops resetting the mode of containerd's folders; containerd ran either way}
"97a3776d8": {advisory: etcd_removal_needs_a_node}
"47140083d": {advisory: calico_api_server_cannot_read_admission_policies}
"5eccf9ea6": {advisory: cilium_load_balancer_mode_ignored}
"ca9873cfc": {no_effect: folds an included file into its role}
"dab094715": {no_effect: renames a registered result}
"2f3f1d7e6": {no_effect: new option for CRI-O's pull timeout}
"b4bbec677": {no_effect: the Gateway API's default follows the newest version}
"b3ee6d6b7": {no_effect: moves the rotation of Hubble's export to newer keys; at most the size of those logs differs}
"bce107ce3": {no_effect: newer Cilium}
"9d06ce1a8": {no_effect: shows logs in Kubespray's own CI only}
"9975b5d52": {no_effect: drops paths for Calico versions that could not be chosen}
"5789dc839": {advisory: first_control_plane_taken_from_node_name}
"2342d0cd5": {advisory: calico_needs_the_service_address}
"4d87ac103": {no_effect: collects the same names for the certificate more simply}
"633d39448": {no_effect: gives a variable an empty default}
"4c5eda9f1": {check: upgrade.tags, test: 'tests/unit/test_upgrade_checks.py::test_a_tag_that_changed_its_name'}
"39744146b": {advisory: cilium_objects_not_adopted_by_helm}
"88df61357": {no_effect: gets the same certificate key with run_once}
"31cce09fb": {no_effect: concerns only Kubespray's run under --check}
"20693afe8": {advisory: control_plane_tag_skips_the_upgrade}
"e80087df9": {advisory: timezone_refused_by_selinux}
"aaaf82f30": {advisory: cilium_removes_portmap_file}
"6a517e165": {advisory: retry_of_kubeadm_init_cannot_succeed}
"3a3e5d695": {advisory: cilium_bound_to_first_api_server}
"a0f00761a": {no_effect: drops two keys that containerd ignored}
"0bffcacbe": {advisory: calico_on_etcd_cannot_read_services}
"20ab9179a": {advisory: kube_vip_too_new_for_its_manifest}
"51304d57e": {no_effect: computes the same addresses in fewer tasks}
"17c72367b": {advisory: kube_vip_too_old_for_its_manifest}
"851abbc2e": {advisory: containerd_keeps_unpacked_layers}
"63a43cf6d": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_kubespray_defects_since_2_28.py::test_each_is_found'}
"82c4c0afd": {advisory: haproxy_refuses_ipv6_bind}
"52b68bcca": {no_effect: mends a condition that was never in a tagged release}
"2740c13c0": {no_effect: drops a name from etcd's certificates that no client used}
"6b5cc5bdf": {advisory: load_balancer_name_not_in_hosts_file}
"df3f0a234": {no_effect: 'the stray line printed an error, and the script went on to renew'}
"8dacb9cd1": {no_effect: 'Go''s JSON reader merges the repeated key into one map, so every registry kept its login'}
"37f7a8601": {advisory: calico_loses_access_to_etcd_certificates}
"fcecaf694": {advisory: upgrade_races_with_joining_control_plane}
