---
# Model-labelled.
"70daea701": {no_effect: new option for the local path provisioner's resources}
"4d4058ee8": {no_effect: mends a task's name}
"c5c2cf16a": {no_effect: moves defaults into the defaults file}
"bf69e6724": {no_effect: loads the network plugin's role dynamically}
"4245ddcee": {advisory: removal_needs_the_etcd_member}
"b5b599ecf": {no_effect: drops a permission that was not used}
"03cfdbf2a": {no_effect: adds an assertion over an empty list of removed variables}
"3aa0c0cc6": {no_effect: new option for the name of CoreDNS's Service}
"a563431c6": {check: upgrade.variable_removed, test: 'tests/unit/test_dropped_since_2_28.py::test_a_setting_for_what_is_gone'}
"34f43d21e": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_kubespray_defects_since_2_28.py::test_each_is_found'}
"a77221d12": {check: host.cgroups, test: 'tests/unit/host/test_system.py::test_cgroup_v1_under_a_kubelet_that_refuses_it'}
"8f73dc9c2": {advisory: calico_cannot_read_services}
"8bd5045ec": {check: upgrade.variable_removed, test: 'tests/unit/test_dropped_since_2_28.py::test_a_setting_for_what_is_gone'}
"6965d8ded": {no_effect: 'adds Fedora 41, which earlier releases did not support'}
"d5b91828a": {no_effect: makes the admin's kubeconfig with kubeadm; reworked before a tagged release}
"46058349c": {no_effect: changes a group that was never in a tagged release}
"31c33015c": {advisory: calico_crds_url_names_archive}
"054f7bf07": {no_effect: 'the local kubeconfig gets a certificate of its own, with the same rights'}
"efdff890e": {no_effect: only ends a stuck installation of packages sooner; the run does not get past it either way}
"bf3fef05f": {no_effect: drops an edit of kubeconfigs that kubeadm now makes itself}
"1efd3e4f6": {advisory: docker_restarted_too_often}
"e76eecc44": {no_effect: moves the defaults of a removal}
"a4215cbef": {no_effect: drops a workaround that kubeadm no longer needs}
"b41157cad": {no_effect: loads the runtime's role dynamically}
"8af9f37b2": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_kubespray_defects_since_2_28.py::test_each_is_found'}
"0bfd43499": {check: upgrade.etcd_version, test: 'tests/unit/test_upgrade_checks.py::test_the_floor_of_etcd'}
"e7f4c9f9f": {advisory: old_kubeadm_patches_stay}
"9cce89dc5": {no_effect: deletes a template that nothing used}
"4ca7c2f5c": {no_effect: 'skips an empty call of the package manager, which only sometimes timed out'}
"ba55ece67": {no_effect: 'renames the variable for the name of the bastion''s template, which only its default fitted'}
"0c47a6891": {check: upgrade.variable_removed, test: 'tests/unit/test_dropped_since_2_28.py::test_a_setting_for_what_is_gone'}
"da6539c7a": {advisory: custom_cni_namespace_not_made}
"979fe2552": {no_effect: removes a default that nothing read}
"3bdd70c5d": {no_effect: new options for kube-vip's BGP source}
"1bafb8e88": {no_effect: newer nginx and HAProxy}
"ba70ed35f": {no_effect: 'drops kubeadm''s v1beta3, which no supported Kubernetes used'}
"e3b5c41ce": {advisory: cinder_snapshot_class_not_served}
"096dd1875": {no_effect: stops earlier on a kube_version that failed anyway}
"a51773e78": {advisory: cilium_too_old_for_bgp_objects}
"7acdc4df6": {advisory: cilium_resources_ignored}
"03d17fea9": {advisory: no_proxy_split_into_letters}
"3c6d36839": {no_effect: 'new option for openEuler''s mirrors, off by default'}
"39b97464b": {advisory: drain_cut_off_after_two_minutes}
"391b08c64": {advisory: nodelocaldns_ipv6_health_address}
"b1e3816b2": {advisory: calico_tiers_stop_garbage_collection}
"e979e770f": {advisory: calico_api_server_cannot_read_staged_policies}
"fae47ab9e": {advisory: cilium_cluster_mesh_null_range}
"341da0e8c": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_kubespray_defects_since_2_28.py::test_each_is_found'}
"6850c731d": {no_effect: mends an option that was never in a tagged release}
"65352fef3": {advisory: flatcar_does_not_wait_for_api_server}
"47bb0301e": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_kubespray_defects_since_2_28.py::test_each_is_found'}
"f0c965f1e": {advisory: oci_template_misnamed}
"00a047907": {no_effect: moves defaults into the defaults file}
"817c0a6ed": {advisory: cilium_metrics_stay_off}
"f81842d0e": {check: config.file_missing, test: 'tests/integration/rehearsal/test_kubespray_defects_since_2_28.py::test_each_is_found'}
"9c953fffe": {advisory: few_inotify_instances}
"8c3ebff2b": {advisory: kata_cannot_create_containers}
"169eb4201": {release: 2.31.0, advisory: gateway_api_checksum_outdated}
