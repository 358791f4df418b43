---
# Model-labelled.
"47c394947": {no_effect: "Writes a list in another style."}
"d3402736d": {no_effect: "Hands PodNodeSelector's file to the API server. Before, the file was written but never named, so this is a new feature."}
"5b057c732": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[templates_of_2_27]"}
"4b324cb0f": {no_effect: "Renames tasks and inner variables from master to control plane. The old tags stay."}
"1533d4041": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[undefined_in_2_25]"}
"1bc61c9f3": {advisory: system_reservation_always_on}
"fe60832a0": {advisory: kubelet_flags_as_text}
"538a1f279": {advisory: multus_cannot_start}
"d54cfba6c": {advisory: new_api_name_with_new_openssl}
"a8b66fd20": {no_effect: "Moves the tasks for kubeadm's patches into one role."}
"8e254ec1e": {check: upgrade.variable_reshaped, test: "tests/unit/test_upgrade_checks.py::test_kubeadm_patches_in_the_old_form"}
"c87097fc3": {no_effect: "Adds comments."}
"c601c8faf": {no_effect: "Reorders two roles, so that facts are gathered after Python is installed. The old order skipped that gathering."}
"c3de25c78": {no_effect: "Moves the runtime's socket from a flag to the kubelet's file."}
"e55011831": {no_effect: "Adds optional annotations for ingress-nginx's Service."}
"4323e5d03": {no_effect: "A reset also disables the units that it deletes, and removes dead links to logs."}
"2ec1c9389": {no_effect: "Lets an inventory leave out empty groups, which is a new freedom."}
"7580e59bb": {no_effect: "Lets an inventory leave out the group k8s_cluster, which is a new freedom."}
"88b6f08e2": {no_effect: "Drops the group k8s_cluster from the sample inventory, since the run now defines it."}
"baf0a331c": {advisory: static_token_file_not_made}
"a2a2dfa41": {no_effect: "Drops default filters on variables that have defaults."}
"2a52e5f08": {advisory: etcd_removal_needs_a_node_or_ip}
"ee0d9c542": {no_effect: "Tidies the removal of an etcd member, and asks a host that has kubectl."}
"9f4555220": {no_effect: "Builds the same list of addresses from k8s_cluster."}
"dba00f2d8": {no_effect: "metrics-server always tolerates the control plane's taint, which is harmless where there is none."}
"0679d9c8e": {no_effect: "Gives metrics-server's optional settings empty defaults."}
"fbcc8cc33": {no_effect: "Tests the same membership of groups in another way."}
"15bb5b078": {no_effect: "Makes Kubernetes 1.31 the default."}
"e355bef79": {advisory: vsphere_images_gone}
"24e1765ae": {advisory: fedora_coreos_lacks_cni_package}
"8c3b2851f": {no_effect: "Adds an optional setting for Calico's BGP peers."}
"860c15cec": {no_effect: "Lets Cilium read what its BGP control plane needs, which no earlier release had a setting for."}
"0eeac591a": {no_effect: "Adds two settings for Cilium, both off by default."}
"fcbcf3c03": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[crio_before_1_31]"}
"d59a5bf43": {no_effect: "containerd splits long log lines at its own default of 16 KiB. They are marked as partial, and readers join them."}
"6b499186b": {no_effect: "Adds a switch for Hubble's UI, which follows Hubble by default."}
"583583942": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[flatcar]"}
"80b2765f2": {no_effect: "Mends the dynamic group k8s_cluster under --limit, before any release had that group."}
"2826b357d": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[limit_without_cache]"}
"b0fb06054": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[limit_without_cache]"}
"6b3eaf831": {no_effect: "Renames a pull secret that UpCloud's public images do not need."}
"24e115c8b": {advisory: crio_switches_from_runc_to_crun}
"fb312e517": {check: upgrade.version_unknown, test: "tests/unit/test_kubespray_2_25_to_2_28.py::test_a_kubernetes_that_was_dropped"}
"7f90fc7b1": {no_effect: "Rewrites a part of containerd's template that was removed before the next release."}
"b4768cfa9": {no_effect: "Refreshes a script on the first etcd host, which the default force_etcd_cert_refresh rewrote on every run anyway."}
"faa0816b9": {no_effect: "Adds crio_default_runtime, with the default that was fixed before."}
"4e62e36f3": {no_effect: "Adds an option of Multus, off by default."}
"616e4b40d": {no_effect: "Uses the newer name of an argument of unarchive."}
"687fa3dbe": {advisory: removed_node_keeps_containers}
"693eb74f5": {advisory: kube_vip_masquerade_unprivileged}
"d1417d54c": {no_effect: "Updates CoreDNS by patches."}
"daa9411b9": {no_effect: "Adds a log level for cri-dockerd."}
"d0f1d520e": {no_effect: "Brings calico-node's manifest in line with Calico 3.28's own. Neither the commit nor its pull request names a failure."}
"20df44521": {no_effect: "Adds Oracle's external cloud controller."}
"66d3cb7e6": {no_effect: "Updates cert-manager to 1.15, with its CRDs."}
"31a206033": {no_effect: "Corrects the name of a task."}
"437026f51": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[in_tree_cloud_provider]"}
"c27cc33bd": {no_effect: "Keeps one default of kube_override_hostname. It differed only for the in-tree provider of AWS, which is gone."}
"38cd05c50": {no_effect: "Gives cloud_provider an empty default."}
"a070c7221": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[assertions_of_2_27]"}
"0f0e24be0": {advisory: etcd_members_restart_together}
"8ff4ad2d8": {no_effect: "Selects the same packages with simpler conditions."}
"e1392c65b": {advisory: openeuler_package_names}
"9b7d2857d": {no_effect: "Adds a variable that picks kubeadm's format by the version of Kubernetes."}
"9317e7ef2": {no_effect: "Adds the template for kubeadm's format v1beta4."}
"5929935a1": {no_effect: "Picks kubeadm's template by a variable."}
"53e5d8b39": {no_effect: "Writes a worker's join file in v1beta4 too."}
"1ec6711e9": {no_effect: "Writes a control-plane host's join file in v1beta4 too."}
"bf01b7357": {no_effect: "Writes kubeadm's file for listing images in v1beta4 too."}
"b7c1d68ea": {no_effect: "Mends a choice of CoreDNS that was never in a release."}
"4e5841314": {no_effect: "Adds crio_root, with the path that was fixed before."}
"bf6687b03": {no_effect: "Mends an assertion that no release had without this fix."}
"aa76e39f7": {no_effect: "Adds optional configuration for NodeLocal DNS."}
"9f88f19e3": {no_effect: "Mends two slips in the support for v1beta4, before any release had it."}
"1a4567ac2": {no_effect: "Drops a key from the template for v1beta4, before any release had it."}
"68718dcb6": {check: upgrade.kubeadm_health, test: "tests/unit/test_upgrade_checks.py::test_the_health_job_has_no_node"}
"e8bdd47ec": {check: ordering.deadlock, test: "tests/unit/test_ordering.py::TestFirstInstall::test_no_pod_network"}
"316e57954": {advisory: rhel_bootstrap_skipped}
"badfb6ca3": {no_effect: "Drops a trailing space that only made a ConfigMap hard to read."}
"b8541962f": {advisory: cilium_1_16_with_old_templates}
"2e145ffc1": {advisory: kubeadm_images_not_distributed}
"795a2dc30": {no_effect: "Updates OpenStack's cloud controller, and takes it from kube_image_repo."}
"9d6344aac": {no_effect: "Adds ntpsec as a choice of ntp_package."}
"6b14be662": {no_effect: "Shortens the sample inventory."}
"9f01effad": {no_effect: "Reverted before any release."}
"f83471484": {no_effect: "Reverts a commit that was never in a release."}
"a074596c2": {check: upgrade.variable_removed, test: "tests/unit/test_kubespray_2_25_to_2_28.py::test_a_variable_that_is_no_longer_read"}
"70b75d35b": {no_effect: "Adds a choice of algorithm for the cluster's keys, with kubeadm's default."}
"98807ffb6": {no_effect: "Works out the same hash of the CA on the controller."}
"70c73f153": {advisory: calico_dual_stack_with_cloud_provider}
"990d2a135": {no_effect: "Adds an inner variable for applying manifests."}
"27ccfc7c6": {no_effect: "Applies the dashboard's manifests through standard input."}
"63adac831": {no_effect: "Applies the manifests for etcd's metrics through standard input."}
"e0c9152bd": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[templates_of_2_27]"}
"4b7125f5b": {no_effect: "Applies the second CoreDNS through standard input."}
"31e56ab76": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[templates_of_2_27]"}
"7c71f257b": {no_effect: "Applies netchecker's manifests through standard input."}
"1307b2fe0": {no_effect: "Orders containerd before D-Bus at shutdown, so that it can tidy cgroups that the shutdown discards anyway."}
"742409e66": {no_effect: "Reverted before any release."}
"540c6ddb9": {no_effect: "Removes tasks for a kubelet in a container, which no supported release installs."}
"331671ac3": {no_effect: "Reverts a commit that was never in a release."}
"bf7033549": {no_effect: "Installs iproute before facts are gathered. Whether an image lacks it is not among the facts of a run or a cluster."}
"a3e569f5c": {no_effect: "Moves a fact into the role's variables. Its misspelt name was mended before any release."}
"1127a6217": {advisory: dhclient_unquoted_domains}
"55e095c1c": {no_effect: "Moves an assertion about resolv.conf to the other assertions."}
"684f52eaf": {no_effect: "Removes a fact that nothing read."}
"2fbf4806e": {no_effect: "Adds optional configuration for the ResourceQuota plugin."}
"d173f1d95": {no_effect: "Mends an assertion that no release had without this fix."}
"e7a5e3ca5": {advisory: reset_guesses_the_network_service}
"25d0380db": {advisory: calico_controllers_cannot_read_tiers}
"0222a2a63": {no_effect: "Adds none as a choice of network plugin."}
"9ec9b3a20": {advisory: ingress_nginx_snippets_dropped}
"bbabe496c": {no_effect: "Corrects the checksum of Calico 3.29.2's CRDs, before any release had it."}
