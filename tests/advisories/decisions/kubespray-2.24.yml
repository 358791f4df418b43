---
# Model-labelled.
"5ffdb7355": {no_effect: 'raises the lowest Kubernetes to 1.26, which Kubespray asserts itself'}
"493969588": {no_effect: the cluster's name in the metadata of new Cinder volumes}
"af8210dfe": {advisory: kubelet_tag_skips_the_hosts_facts}
"31f6d38cd": {check: config.manifests, test: 'tests/integration/rehearsal/test_fixed_by_2_25.py::test_settings'}
"0f243d751": {advisory: kube_vip_ignores_services_election}
"6b34e3ef0": {no_effect: a newer Calico with its new account; the missing right is decided at its fix}
"a81c6d544": {no_effect: a new option that keeps the service's name}
"bc5e33791": {no_effect: a version update of vSphere's driver}
"09f3caeda": {advisory: download_fails_when_not_modified}
"f964b3438": {no_effect: a new option for NRI}
"7b2586943": {check: encryption.credentials_mismatch, test: 'tests/unit/test_encryption_checks.py::test_fires'}
"7919a4716": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_fixed_by_2_25.py::test_settings'}
"2c132dccb": {advisory: etcdctl_wrapper_has_wrong_paths}
"c6ab6406c": {advisory: priority_class_applied_once}
"1fd31ccc2": {no_effect: renames options that no release had yet; its two defects are decided at their fixes}
"ddd7aa844": {advisory: kata_cannot_find_virtiofsd}
"de8d1f1a3": {no_effect: the old apiVersion was served by every Kubernetes that earlier releases could install}
"acb86c23f": {no_effect: a new option that keeps the old default}
"d3101d65a": {no_effect: a new option for CoreDNS's log}
"b2d8ec68a": {advisory: reset_restarts_network_anyway}
"e65050d3f": {no_effect: a new option for Docker's key}
"513b6dd6a": {no_effect: a version update of ingress-nginx}
"8cce6df80": {advisory: workers_ignore_a_later_load_balancer}
"401ea552c": {no_effect: 'a filter''s full name, against a deprecation warning'}
"228efcba0": {advisory: cloud_pods_refuse_the_old_taint}
"0b2e5b2f8": {advisory: etcd_certificates_exceed_ssh_sessions}
"3f1409d87": {advisory: hubble_metrics_announce_wrong_port}
"fa9e41047": {no_effect: a new option for a shell alias}
"dcd0edce4": {no_effect: 'spares runs with tags the bootstrap, which changed nothing on a live host'}
"34754ccb3": {check: upgrade.fixed_setting, test: 'tests/unit/test_upgrade_checks.py::test_calico_defaults_that_moved'}
"becb6267f": {no_effect: only the hosts' own search domains under systemd-resolved; pods get theirs from the kubelet}
"e2b62ba15": {no_effect: the sample shows kube-vip's options}
"af7bc17c9": {advisory: containerd_cannot_find_runc}
"8f0e553e1": {no_effect: removes the same old backups with modules in place of a shell}
"cdc8d17d0": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_fixed_by_2_25.py::test_resolv_conf'}
"edff3f8af": {no_effect: only the hosts' own search domains; the loop that it was meant to cure went on afterwards}
"870065517": {no_effect: 'a version update of kube-router, with its rights'}
"8ebeb88e5": {no_effect: a refactoring of handlers}
"b3f6d0513": {advisory: renewal_timer_invalid_from_seventh_host}
"6305dd39e": {no_effect: a new option for MetalLB}
"802da0bcb": {no_effect: 'makes a variable of the IPVS modules, and loads two more'}
"2d75077d4": {advisory: crio_removal_adds_a_dead_repository}
"7d221be40": {advisory: crio_keeps_the_packages_runc_setting}
"32743868c": {no_effect: a new option for CRI-O}
"a4b15690b": {advisory: dhclient_drops_the_hosts_name_servers}
"17681a7e3": {no_effect: 'only with a host that is down, which the preflight names when it cannot read it'}
"eb015c036": {advisory: hubble_relay_lacks_cluster_name}
"cbd3a83a0": {no_effect: a new option for containerd}
"7ba85710a": {no_effect: 'needs a newer Ansible, which Kubespray asserts in its first task'}
"adb8ff14b": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_fixed_by_2_25.py::test_settings'}
"f46910eac": {no_effect: 'a new feature, a network plugin from a chart'}
"bc5b38a77": {advisory: coredns_service_loses_udp}
"0d4f57aa2": {no_effect: validates units before it writes them}
"6b1188e3d": {no_effect: 'the failed modprobe was ignored, and ip_vs loads nf_conntrack itself'}
"3acacc615": {no_effect: a new option with the API server's own default}
"21e8b96e2": {no_effect: 'kubectl lost --short in 1.28, which no release before the fix could install'}
"c2e3071a3": {no_effect: brought a defect that is decided at its fix}
"cf3ac625d": {no_effect: restores lines that were only missing between two releases}
"94d3f65f0": {no_effect: 'a filter''s full name, against a deprecation warning'}
"70bb19dd2": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_fixed_by_2_25.py::test_settings'}
"612cfdceb": {no_effect: mends a choice of module that no release had}
"0d7bdc6cc": {no_effect: drops facts that nothing read}
"a1c47b1b2": {no_effect: moves shared plays into files of their own}
"c440106ef": {check: ordering.never_starts, test: 'tests/unit/test_ordering.py::TestFirstInstall::test_a_cloud_controller_that_needs_the_dns_that_needs_it'}
"5160e7e20": {no_effect: 'a failure of nerdctl''s pulls in upstream''s CI, whose condition was never established'}
"85f15900a": {no_effect: drops the removal of objects that kubeadm no longer makes}
"2c3ea84e6": {advisory: swap_unit_outlives_the_run}
"eb628efbc": {advisory: assertion_unsafe_for_patched_ansible}
"17b51240c": {advisory: crio_install_fetches_a_retired_key}
"51069223f": {no_effect: moves the defaults of downloads to another role}
"0fb404c77": {no_effect: 'a refactoring, whose defect was mended before the next release'}
"81a3f81aa": {advisory: api_servers_restart_together_for_etcd}
"8abf49ae1": {advisory: calico_host_local_cannot_be_off}
"cb848fa7c": {no_effect: a new option for an admission plugin}
"eb73f1d27": {no_effect: a new switch that keeps the old default}
"d435edefc": {no_effect: drops a flag that the bundled metrics-server still accepted}
"471326f45": {check: upgrade.variable_removed, test: 'tests/unit/test_upgrade_checks.py::test_registry_variables'}
"ae780e6a9": {no_effect: new options for etcd's tracing; the wrong name is decided at its fix}
"29ea790c3": {advisory: calico_etcd_nodes_share_a_name}
"c3315ac74": {advisory: resolved_settings_overwritten}
"565eab901": {check: upgrade.variable_removed, test: 'tests/unit/test_upgrade_checks.py::test_registry_variables'}
"c3b674526": {no_effect: mends a use of modprobe that no release had yet}
"1a86b4cb6": {advisory: failed_download_is_not_retried}
"08c0b3427": {no_effect: a version update of cert-manager}
"eda7ea569": {advisory: cilium_1_14_writes_no_cni_file}
"ddf5c6ee1": {advisory: coredns_rollout_has_no_free_node}
"2e8b72e27": {no_effect: restores a step that was only missing between two releases}
"a656b7ed9": {no_effect: a new option for kube-vip}
"8c09c3fda": {no_effect: mends a use of ctr that no release had yet}
"bb67d9524": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_fixed_by_2_25.py::test_settings'}
"747d8bb4c": {advisory: suse_ntp_service_misnamed}
"50fbfa2a9": {advisory: suse_pyyaml_package_misnamed}
"3f78bf929": {advisory: cilium_command_is_an_archive}
"7b7c9f509": {no_effect: a new option; its defect with two CoreDNS deployments is decided at its fix}
"a0a2f4029": {no_effect: a new option for containerd's mirrors}
"a9e29a9eb": {no_effect: mends a defect that was only there between two releases}
