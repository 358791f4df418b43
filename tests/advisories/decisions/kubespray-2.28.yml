---
# Model-labelled.
"55d1e4a4b": {no_effect: "Installs kubectl's completion on SUSE too."}
"8443f370d": {no_effect: "Adds an optional authorization file for the API server."}
"1f186ed45": {no_effect: "Adds optional certificates for containerd's mirrors."}
"5a353cb04": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[assertions_of_2_27]"}
"5ca23e3bf": {advisory: certificate_key_from_wrong_host}
"403a73ac1": {check: config.manifests, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[settings_of_2_27_on_2_28]"}
"b104bb7a5": {check: upgrade.version_unknown, test: "tests/unit/test_kubespray_2_25_to_2_28.py::test_a_kubernetes_that_was_dropped"}
"2a7b50a01": {advisory: calico_node_is_throttled}
"9008c40d0": {check: config.manifests, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[templates_of_2_27]"}
"277ab7339": {no_effect: "Renames a task and drops conditions that always held."}
"f53552e56": {no_effect: "Joins the same assertions into one task."}
"98cdb5348": {no_effect: "Extends the assertion of an odd number of etcd members to inventories without the group etcd. An even number works."}
"85d9e3e2a": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[assertions_of_2_27]"}
"ed789c9b9": {no_effect: "Writes the same assertion in a shorter way."}
"12a2c5eaa": {no_effect: "Joins the assertions about choices into one task."}
"775361206": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[settings_of_2_27_on_2_28]"}
"fba31beb0": {no_effect: "Drops an assertion about a variable that nothing has read since 2021."}
"67a73764e": {no_effect: "Drops an assertion against commas in the list of admission plugins. The API server accepts them."}
"d23c1464c": {check: upgrade.variable_removed, test: "tests/unit/test_kubespray_2_25_to_2_28.py::test_a_variable_that_is_no_longer_read"}
"e107022b4": {no_effect: "Ingresses get the address of ingress-nginx's Service in their status by default."}
"76c0a3aa7": {no_effect: "Reverted before any release."}
"59e1638ae": {no_effect: "Adds an option to keep no backups of files in /etc."}
"4373c1be1": {no_effect: "Reverts a commit that was never in a release."}
"624937d13": {no_effect: "Makes containerd 2.0 the default. Its configuration was rewritten before any release had it."}
"08b77b535": {no_effect: "Pulls images with nerdctl again, since the reason for using ctr has gone."}
"cfad1bd42": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[templates_of_2_27]"}
"d10a2cd4c": {no_effect: "Updates the images of nginx and HAProxy."}
"c557adf91": {advisory: download_password_in_log}
"a51e7dd07": {no_effect: "Adds ipv4_stack and ipv6_stack. enable_dual_stack_networks still sets the second."}
"e24216bed": {no_effect: "Takes default versions from the tables of checksums."}
"dbb990008": {advisory: restart_misses_pod_named_like_a_file}
"d7962fb46": {advisory: dhclient_unquoted_domains}
"31c470137": {advisory: containerd_registry_auth_ignored}
"a60ec1dbd": {advisory: kata_download_name}
"e33237529": {no_effect: "Mends an assertion that was broken only between releases."}
"768fbeff0": {no_effect: "Raises etcd's snapshot count to etcd's own default."}
"87f7363e4": {no_effect: "Adds a switch for developers to skip kubeadm's validation."}
"358bacf7e": {no_effect: "Adds crio_default_capabilities, with the list that was fixed before."}
"f6ae46c9d": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[settings_of_2_27_on_2_28]"}
"800c84dcc": {advisory: checksum_without_algorithm}
"f9a263090": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[settings_of_2_27_on_2_28]"}
"fec663a27": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[settings_of_2_27_on_2_28]"}
"6d4714b66": {check: upgrade.limit, test: "tests/unit/test_kubespray_2_25_to_2_28.py::test_a_fact_cache_of_2_27_0_has_no_fallback_address"}
"7c611890c": {advisory: crio_drops_capabilities}
"c8d75effc": {advisory: cilium_1_17_etcd_authority}
"9e861cf81": {no_effect: "Ends a warning in calico-kube-controllers' log that was reported with Calico 3.29.2, which no release offered without this fix."}
"c00fc9f22": {no_effect: "Makes an assertion's message clearer, before any release had it."}
"d5a5e6a93": {no_effect: "Mends the authorization file's upgrade, before any release had that file."}
"c20388dbb": {no_effect: "Records in kubeadm's configuration that Kubespray manages CoreDNS. kubeadm heeds that from 1.32.1, which no earlier release offers."}
"b551fe083": {check: upgrade.setting_stranded, test: "tests/unit/test_upgrade_checks.py::test_a_setting_that_never_reaches_the_manifest"}
"36cd894d5": {no_effect: "Makes Docker 28.0 the default, and drops packages for systems and versions that were already unsupported."}
"0f9f9fb56": {no_effect: "Adds nftables as a mode of kube-proxy."}
"a4843eaf5": {no_effect: "Mends MetalLB's image tags, which were wrong only between releases."}
"4a5b524b9": {no_effect: "Declares the metrics port of NodeLocal DNS in its pods. The port was served without that."}
"151325462": {check: installer.too_many_hosts, test: "tests/integration/rehearsal/test_kubespray_fails.py::test_a_removal_without_the_variable_node"}
"5a6ef1daf": {advisory: subscription_check_may_hang}
"8032b8281": {check: upgrade.variable_removed, test: "tests/unit/test_kubespray_2_25_to_2_28.py::test_a_variable_that_is_no_longer_read"}
"4ce5510c1": {check: upgrade.variable_removed, test: "tests/unit/test_kubespray_2_25_to_2_28.py::test_a_variable_that_is_no_longer_read"}
"79fbfdf27": {no_effect: "Reshapes the table of checksums for Calico's CRDs, for the script that updates it."}
"582fe2cbd": {check: upgrade.variable_removed, test: "tests/unit/test_kubespray_2_25_to_2_28.py::test_a_variable_that_is_no_longer_read"}
"7f60dda56": {no_effect: "Downloads the Gateway API's CRDs in place of bundling them."}
"9456e792f": {no_effect: "Removes templates that nothing used any more."}
"8f41a2886": {no_effect: "Changes whitespace and uses the newer name of a test."}
"629a69088": {no_effect: "Makes nri_enabled work for containerd 2, before any release had that version."}
"1da9f0dec": {advisory: kube_vip_masquerade_without_iptables}
"71a323039": {check: ordering.deadlock, test: "tests/unit/test_ordering.py::TestFirstInstall::test_the_approver_is_awaited_before_the_cloud_controller"}
"2907936c8": {no_effect: "Drops the DNS autoscaler's anti-affinity. With one node it only kept the old pod running beside a pending new one."}
"a3e6e6620": {advisory: scale_without_etcd_client_certificate}
"c47711c2f": {check: config.kubelet, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[templates_of_2_27]"}
"6f0fc020e": {no_effect: "Corrects the case of two keys for containerd 2, before any release had that version."}
"1b9919547": {no_effect: "Moves the assertions about the inventory into a role of their own."}
"87726faab": {no_effect: "Moves a lint of Kubespray's own list of packages out of the run."}
"34d64d4d0": {no_effect: "Stops turning pipelining off for the first play. Every later play needed it already."}
"1e79c7b3c": {no_effect: "Installs the same packages earlier in the run."}
"5867fa1b9": {no_effect: "Installs iproute with the other packages."}
"a7d681abf": {no_effect: "Installs ping with the other packages."}
"fcc294600": {advisory: upgrade_needs_other_hosts_etcd_certificate}
"d6d87e9a8": {no_effect: "Gives cilium_deploy_additionally one default."}
"1c4b18b08": {no_effect: "Adds builds of youki and Kata Containers for arm64, which had no checksums before."}
"76707073c": {no_effect: "Mends a task that no release had without this fix."}
"27e93ee9f": {no_effect: "Installs the Gateway API's CRDs before the network plugin, for a new option of Cilium."}
"bb4b2af02": {no_effect: "Drops a task for systems that were already unsupported. The package is installed with the others."}
"25e4fa17a": {no_effect: "Moves the gathering of addresses into a role of its own."}
"7db2aa1cb": {no_effect: "Renames a role. The old name keeps working."}
"e1be46999": {advisory: hubble_ui_without_certificates}
"4052cd523": {no_effect: "Keeps the role name kubespray-defaults working, with a warning."}
"fceb1516b": {no_effect: "Adds ranges to Cilium's pools of addresses."}
"9bbd597e2": {no_effect: "Adds a variable for the Cilium operator's tolerations, with the old value."}
"fa6888df4": {no_effect: "Drops default filters on variables that have defaults."}
"e361def9c": {no_effect: "Renames a role. The old name keeps working."}
"2a1ae1427": {no_effect: "Keeps the role name remove-node/pre-remove working, with a warning."}
"47508d5c6": {check: upgrade.tags, test: "tests/unit/test_kubespray_2_25_to_2_28.py::test_the_tag_bootstrap_os"}
"1d15baf40": {no_effect: "Keeps the role name bootstrap-os working, with a warning."}
"8cc569458": {advisory: calico_controllers_cannot_read_tiers}
"973bd2e52": {no_effect: "Stops removing containerd's packages, which Kubespray last installed before 2.18."}
"2c3b6c919": {check: upgrade.server_stale, test: "tests/unit/test_verify_checks.py::test_a_server_that_does_not_run_on_its_files"}
"22d3cf9c2": {no_effect: "Reorders a task that no release had in the wrong place."}
"ec85b7e2c": {no_effect: "Spares the download of an image that is not used."}
"c6dfe22a4": {no_effect: "Shows the output of kubeadm init's first attempt."}
"5c07c6e6d": {no_effect: "Adds an option to leave CoreDNS to the operator."}
"e4c0c427a": {advisory: ntp_conflicts_with_timesyncd}
"46a0dc9a5": {no_effect: "Adds settings for the rotation of Hubble's export."}
"3a2862ea1": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[settings_of_2_27_on_2_28]"}
"1e471d5ee": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[settings_of_2_27_on_2_28]"}
"6fe64323d": {advisory: cilium_objects_not_adopted_by_helm}
"86437730d": {advisory: cilium_kube_proxy_replacement_word}
"48f75c2c2": {no_effect: "Updates the images that go with Cilium 1.17."}
"dcd3461bc": {advisory: cilium_envoy_image_ignored}
"4c16fc155": {advisory: cilium_bound_to_first_api_server}
"65751e819": {no_effect: "Passes the operator's tolerations on to Cilium's chart."}
"b771d73fe": {no_effect: "Passes the rotation of Hubble's export on to Cilium's chart."}
"6619d9868": {no_effect: "Adds Hubble's dynamic export, off by default."}
"db290ca68": {no_effect: "Adds Cilium's Gateway API, off by default."}
"5e2e63ebe":
  no_effect: "Adds an optional setting for Cilium's DNS proxy. The conflict with NodeLocal DNS needs a policy with DNS rules, which the run does not show."
"6c5c45b32": {no_effect: "Adds an option, off by default, to stop Ubuntu's unattended upgrades."}
"f3682d85d": {no_effect: "Corrects the checksum of Calico 3.29.2's CRDs, before any release had it."}
"e7c70d616": {release: 2.28.0, advisory: ingress_nginx_webhook_exploit}
"aa0c0851f": {release: 2.28.0, advisory: kube_router_proxy_single_stack}
