---
# Model-labelled.
"9631b5fd4": {no_effect: etcd's own defaults become variables with the same values}
"9c2bdeec6": {no_effect: moves etcd's defaults to a role of their own}
"8ad1253b4": {no_effect: adds Kubernetes 1.33}
"490dece3b": {check: upgrade.variable_reshaped, test: 'tests/unit/test_dropped_since_2_28.py::test_a_leading_v_that_kubespray_no_longer_stops'}
"73b3e9b55": {check: upgrade.variable_removed, test: 'tests/unit/test_dropped_since_2_28.py::test_a_setting_for_what_is_gone'}
"92e8ac9de": {check: upgrade.tags, test: 'tests/unit/test_upgrade_checks.py::test_a_tag_that_changed_its_name'}
"c89c34f4d": {no_effect: newer nginx and HAProxy}
"3454cd2c6": {no_effect: 'new options for the life of certificates, with kubeadm''s defaults'}
"a9f600ffa": {advisory: rocky_and_alma_get_no_dnf_proxy}
"ce26f17e9": {check: config.kubeadm, test: 'tests/integration/rehearsal/test_kubespray_configures.py::test_a_host_that_is_named_by_its_address'}
"6f7822d25": {no_effect: newer Flannel}
"85b0be144": {no_effect: the renewal timer is to skip certificates that are far from expiry; renewing them all did no harm}
"a87b86c6d": {advisory: kube_ovn_lacks_cached_addresses}
"f13b80cac": {no_effect: moves Clear Linux's package to the common list}
"215202292": {no_effect: moves the refresh of apt's cache to the install of packages}
"d5b2a9b5b": {no_effect: moves openSUSE's packages to the common list}
"5243b33bd": {no_effect: drops tasks for systems that were no longer supported}
"d1bd61004": {advisory: cilium_values_are_not_yaml}
"7bb9552e9": {advisory: cilium_objects_not_adopted_by_helm}
"1f9020f0b": {advisory: cilium_installed_twice}
"e618d71f2": {advisory: control_plane_join_validated_too_early}
"ac0b0e7d6": {advisory: discovery_file_missing_on_old_worker}
"b04ceba89": {no_effect: made a reset slow under Calico on etcd; nothing stops a reset}
"f810e80b6": {advisory: cinder_snapshot_class_not_served}
"f77aea13e": {no_effect: drops tests for variables that always have a default}
"144742cbc": {no_effect: 'the defaults of etcd, CRI-O and crictl follow the newest patch'}
"fa880b6bc": {no_effect: 'new option for Calico''s nftables mode, off by default'}
"69c4c9063": {no_effect: moves the legacy groups into a role}
"dca2a5ecb": {advisory: upgrade_brings_kube_proxy_back}
"8cc5897d5": {advisory: cilium_extra_config_ignored}
"048967e3b": {no_effect: new option for flags of Cilium's install}
"ede92b065": {advisory: calico_cannot_watch_network_policies}
"878da9fb1": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_kubespray_defects_since_2_28.py::test_each_is_found'}
"62f49822d": {advisory: new_etcd_member_gets_quoted_urls}
"7ead3e2f1": {no_effect: mends a flag that was never in a tagged release}
"c1c52002c": {no_effect: removes two defaults that nothing read}
"cde6e815d": {advisory: hubble_relay_wrong_domain}
"8d7cbe732": {check: config.control_plane, test: 'tests/integration/rehearsal/test_kubespray_defects_since_2_28.py::test_each_is_found'}
"3311ceaa7": {advisory: reset_deletes_dnsmasq_settings}
"15c8a4768": {advisory: load_balancer_name_not_in_hosts_file}
"1e523a267": {no_effect: mends a flag that was never in a tagged release; its faulty backport is ad7ab2cd3}
"d02910c67": {no_effect: new option for headers of registry mirrors}
"784bf36c6": {no_effect: stops installing a second crun that CRI-O did not use}
"ce2ba28de": {advisory: calico_advertisement_is_not_json}
"263e8b24c": {advisory: cilium_envoy_image_ignored}
"b1cc016cc": {no_effect: 'new option for OpenStack''s member subnet, with the same subnet as default'}
"8d275dcb4": {no_effect: nodelocaldns gets one capability in place of all; it worked before}
"97946cfdb": {advisory: containerd_needs_newer_glibc}
"d198b2ca5": {advisory: removal_becomes_root_on_the_controller}
"5b1334102": {no_effect: new way to leave out the flag anonymous-auth}
"95640819f": {advisory: cilium_bgp_stays_off}
"f347c1214": {no_effect: new option for CoreDNS's affinity}
"5e54fd4da": {advisory: cilium_chart_fetched_without_proxy}
"502ba663c": {advisory: docker_meets_retired_bullseye_backports}
"6c147dfe3": {no_effect: new option for any Helm value of Cilium}
"b4d3be482": {no_effect: new option for the retries of health checks}
"7f6475859": {advisory: debian_13_lacks_a_package}
"707616178": {no_effect: new option for the registry of kubeadm's images}
"3ece592b5": {no_effect: moves the Gateway API's tasks to another role}
"1e327b474": {no_effect: 'new download of the Prometheus Operator''s CRDs, off by default'}
"082507cff": {check: hardening.prerequisite, test: 'tests/unit/hardening/test_settings.py::test_each_rule_fires_and_its_fix_clears_it'}
"fa22f9e5a": {advisory: system_upgrade_uses_old_package_lists}
"9dca520b3": {no_effect: 'new add-on of the Prometheus Operator''s CRDs, off by default'}
"7d3e0d4fe": {no_effect: rewrites a condition with the same result}
"dc9d3bf39": {no_effect: 'only tried a second conntrack module, whose error was ignored'}
"f832271f5": {no_effect: writes a fixed list of two modules into its task}
"e2046749a": {advisory: pod_security_file_left_empty}
"303dd1cbc": {no_effect: renames internal variables for the linter}
"4a4201c84": {no_effect: drops a callback that only caused a warning}
"f973deb95": {no_effect: netchecker's etcd takes the cluster's image tag; the old one worked}
"7d79f17b1": {no_effect: only silences a warning of Ansible}
"72877d68e": {check: config.manifests, test: 'tests/integration/rehearsal/test_kubespray_defects_since_2_28.py::test_each_is_found'}
"56c830713": {advisory: certificate_lacks_default_address}
"84504d156": {no_effect: moves the network plugins' apply tasks into their roles}
"e52e262e7": {advisory: docker_27_5_not_found_on_debian}
"a01e96e21": {no_effect: facts.yml gains the common first plays; the guarded playbooks had them}
"72c983c41": {no_effect: mends a comparison that was never in a tagged release}
"c03c68e8c": {no_effect: shows openssl's output}
"66cab1549": {no_effect: 'DNS pods restart for a new configuration, which they reloaded before'}
"4ab213bc4": {no_effect: new option for containerd's runtime section}
"fe7592dd0": {advisory: unknown_sysctl_stops_the_run}
"8e401f94e": {no_effect: adds Calico 3.30 with its permissions}
"6b973d072": {no_effect: newer HAProxy}
"13c70d3a5": {no_effect: new option for CoreDNS's replicas without the autoscaler}
"51a1f0862": {advisory: reset_keeps_dropping_policies}
"8b62a71f3": {no_effect: newer images for Cilium's helpers}
"270ff6599": {advisory: crio_switches_from_runc_to_crun}
"f8e74aafb": {advisory: cilium_audit_mode_ignored}
"fd7f39043": {no_effect: newer ingress-nginx with its manifests}
"6d6633a90": {no_effect: names the node in a prompt}
"e39e00530": {no_effect: skips etcd certificates that Cilium did not need; the failure that it brought is 341da0e8c}
"deaabb694": {advisory: image_cache_folder_not_made}
"fbf957ab5": {advisory: worker_join_refuses_ignore_all}
"ee6a792ec": {no_effect: new option for CRI-O's mounts}
"d7c00ce69": {advisory: cilium_installed_twice}
"ad7ab2cd3": {advisory: upgrade_node_given_unknown_phase}
"1d91e4787": {release: 2.29.0, advisory: calico_crds_checksum_outdated}
