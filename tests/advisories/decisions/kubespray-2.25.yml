---
# Model-labelled.
"a45a40a39": {no_effect: 'raises the lowest Kubernetes to 1.27, which Kubespray asserts itself'}
"3e7b568d3": {no_effect: a new option for the reset}
"0e971a37a": {advisory: recovery_stops_at_an_offline_member}
"5a405336a": {no_effect: 'makes a table of the pause image''s version, with the same values'}
"22bb0976d": {advisory: kubelet_event_limit_cannot_be_lifted}
"de2c4429a": {no_effect: new options for Cinder's storage classes}
"b4dd8b431": {no_effect: 'a filter''s full name, against a deprecation warning'}
"89d42a771": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_fixed_by_2_25.py::test_settings'}
"a88bad794": {no_effect: a new add-on}
"ab0163a3a": {check: upgrade.not_in_effect, test: 'tests/unit/test_verify_checks.py::test_an_older_release_taints_a_node_only_as_it_joins'}
"c80f2cd57": {no_effect: a new option for former DNS domains}
"758d34a7d": {no_effect: the name of a task}
"7863fde55": {no_effect: new options for tracing}
"785366c2d": {no_effect: support for Kubernetes 1.29 and its CRI-O}
"8d53c1723": {no_effect: a version update of CoreDNS}
"c9a44e408": {no_effect: a version update of Docker}
"f2bdd4bb2": {advisory: facts_gathered_before_python}
"989ba207e": {no_effect: the name of a task}
"c69879012": {no_effect: writes down a default that already held}
"6f419aa18": {no_effect: 'drops download mirrors, which no download used'}
"ad565ad92": {advisory: metallb_wait_watches_the_old_pod}
"4b0a134bc": {no_effect: reverted before the next release}
"ef7197f92": {no_effect: the check of Ansible's version now also runs under --limit}
"f5474ec6c": {advisory: image_cache_of_another_user}
"ffda3656d": {no_effect: a new default that saves disk space}
"bf42ccee4": {advisory: ingress_nginx_elects_controller_idle}
"65b0604db": {no_effect: drops a field that kubeadm only warned about}
"9442f28c6": {no_effect: only whether a task reports a change}
"a0d2bda74": {advisory: ingress_nginx_service_selects_no_pods}
"5d822ad8c": {no_effect: a new option that keeps the old owner}
"26034b296": {no_effect: a version update of Cinder's driver}
"04e40f2e6": {advisory: cilium_1_14_writes_no_cni_file}
"90b0151ca": {no_effect: a new add-on}
"44950efc3": {no_effect: 'Ansible''s own options for SSH applied in place of Kubespray''s, which only made runs slower'}
"c275b3db3": {no_effect: 'mends CRI-O 1.29.1, which no release before the fix could install'}
"69bf6639f": {advisory: ingress_nginx_service_selects_no_pods}
"71fa66c08": {no_effect: deletes a script that nothing ran}
"7f6ca804a": {no_effect: 'needs a newer Ansible, which Kubespray asserts in its first task'}
"30da721f8": {check: config.kubeadm, test: 'tests/integration/rehearsal/test_kubespray_configures.py::test_a_host_that_is_named_by_its_address'}
"e7d29715b": {no_effect: a new option for the kubelet}
"baf484277": {no_effect: new options that keep kube-vip's timings}
"c58497cde": {no_effect: a refactoring of the bootstrap; the defects that it brought are decided at their fixes}
"10315590c": {no_effect: 'makes variables of the download hosts, with the same values'}
"c6758fe54": {no_effect: drops workarounds that Ansible no longer needs}
"9ef6678b7": {advisory: crio_outside_the_reserved_slice}
"c6fcbf6ee": {no_effect: a new feature that is off by default}
"3067e565c": {advisory: calico_host_local_forgets_addresses}
"b2cce8d6d": {advisory: helm_repository_cannot_move}
"e87040d5b": {advisory: reset_guesses_the_network_service}
"7844b8dba": {no_effect: 'a higher priority for nodelocaldns, which was critical before'}
"8a423abd0": {no_effect: 'a version update of the snapshot controller, with its rights'}
"1b870a186": {check: hardening.address_filter, test: 'tests/unit/hardening/test_address_filter.py::test_the_old_default_lacks_loopback_and_the_pods'}
"dd0f42171": {advisory: collection_gathers_facts_before_python}
"cc0c3d73d": {advisory: reset_fails_on_linked_kubelet_folder}
"8919901ed": {advisory: docker_removal_takes_container_selinux}
"ed2059395": {advisory: docker_meets_retired_buster_backports}
"4baa2c870": {no_effect: 'a version update of containerd, and indentation'}
"929c818b6": {advisory: task_delegated_to_a_host_named_item}
"3d19e744f": {no_effect: a new option for BGP peers}
"4db3e2c3c": {advisory: calico_workers_cannot_set_their_as}
"ab0ef182f": {no_effect: new options for containerd's tracing}
"eee5b5890": {no_effect: 'a version update of Cilium, with its rights and new options'}
"23b56e3f8": {check: config.kubelet, test: 'tests/integration/rehearsal/test_fixed_by_2_25.py::test_settings'}
"538deff9e": {no_effect: a new option for ntpd}
"08a7010e8": {no_effect: reverts a change that no release had}
"c6bdc3877": {no_effect: a new option for containerd's mirrors}
"f91e00a61": {no_effect: a step in the refactoring of the lists of packages}
"3a43ac450": {no_effect: installs Tumbleweed's usual OpenSSL}
"a2019c1c2": {no_effect: a schema for the lists of packages}
"663fcd104": {no_effect: a step in the refactoring of the lists of packages}
"da3ff1cc1": {no_effect: a step in the refactoring of the lists of packages}
"11f35e462": {no_effect: a step in the refactoring of the lists of packages}
"088b1b0ce": {no_effect: a step in the refactoring of the lists of packages}
"a7f98116c": {advisory: calico_api_server_cannot_read_bgp_filters}
"3a112e834": {no_effect: a new option for ingress-nginx}
"245454855": {advisory: calico_cluster_id_is_no_address}
"537891a38": {no_effect: 'a version update of kube-vip, with new options'}
"5ce530c90": {no_effect: merges tasks of the reset}
"4cb688d5e": {no_effect: mends a name that no release had yet}
"a01d0c047": {advisory: calico_as_number_drops_the_tunnel}
"966a8b95d": {no_effect: a new option that keeps MetalLB's namespace}
"a09c73a35": {no_effect: a default for a variable that no release had yet}
"0b0faf8f7": {no_effect: a version update of Huawei's cloud controller}
"8c12dedf0": {no_effect: mends a file's name that was only wrong between two releases}
"5dc12b2a1": {no_effect: a version update of OpenStack's cloud controller}
"ce2642f27": {no_effect: a new early check that cgroups are mounted}
"d870a3ee4": {no_effect: 'renames a loop''s variable, against a warning'}
"a512b861e": {advisory: etcd_tracing_samples_nothing}
"cd459a04f": {check: ordering.never_starts, test: 'tests/unit/test_ordering.py::TestFirstInstall::test_a_cloud_controller_that_needs_the_dns_that_needs_it'}
"7aa415e70": {no_effect: no release before it installed container-selinux on Amazon Linux in preinstall}
"d8a4aea9b": {advisory: coredns_service_loses_udp}
"6dbb09435": {no_effect: a version update of ingress-nginx}
"e410e3069": {no_effect: the name of a task}
"d7756d85e": {advisory: containerd_extra_args_move_to_the_top}
"427f86871": {no_effect: a version update of Docker}
"354ffe7bd": {no_effect: a version update of Docker on Kylin and UOS}
"d5f6838fb": {no_effect: a version update of the scheduler plugins}
"dac4705eb": {no_effect: a version update of Docker on openEuler}
"0b464b523": {advisory: crio_registry_with_a_path}
"f85111f6d": {advisory: ubuntu_24_dns_forwards_to_itself}
"fd83ec9d9": {advisory: crio_1_28_2_checksum_wrong}
