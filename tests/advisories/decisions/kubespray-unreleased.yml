---
# Model-labelled.
"c3d4864e6": {no_effect: gives internal facts their defaults in one place}
"a254f5ea6": {advisory: cilium_operator_needs_old_gateway_api}
"09e9c4357": {no_effect: stops handing out node ranges that Cilium's own pool did not use}
"e97333dbf": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_kubespray_defects_since_2_28.py::test_each_is_found'}
"6bb1e2f29": {check: hardening.helm_proxy, test: 'tests/unit/hardening/test_settings.py::test_helm_and_the_corporate_proxy'}
"2ed677ce8": {no_effect: reads facts through ansible_facts}
"2ac815147": {no_effect: newer Cilium}
"8c3f6270f": {no_effect: new option to turn off node ranges}
"17f270325": {no_effect: drops a flag that the lease reconciler ignores}
"7fd29b552": {no_effect: new option for kube-vip's metrics}
"7a62933b1": {no_effect: newer nginx and HAProxy}
"6107c6ab7": {no_effect: nginx only logged that it could not raise its limit of files}
"9049703ce": {no_effect: moves defaults into the defaults file}
"2ffff0788": {no_effect: reads facts through ansible_facts}
"7c8f92840": {advisory: run_waits_for_unready_control_plane}
"bd21d04c4": {advisory: dns_autoscaler_selector_ignored}
"a72ea49b2": {no_effect: 'concerns containerd 2.3, which no tagged release installs'}
"f2a7181f9": {no_effect: 'concerns ansible-core 2.19 and later, which every tagged release refuses'}
"e0add9ee0": {no_effect: reads facts through ansible_facts}
"9f7ea6632": {no_effect: reads facts through ansible_facts}
"8a5cfe8d7": {advisory: image_save_fails_on_progress_output}
"edeeb95f2": {advisory: cilium_operator_image_not_listed}
"07960e8bb": {no_effect: drops an assertion that only caused a warning}
"60929432f": {no_effect: Flannel follows kube-proxy to nftables; its iptables rules worked beside it}
"925f60247": {no_effect: rewords two prompts}
"c263d746b": {advisory: multus_written_for_a_host_outside}
"80b3345ed": {no_effect: 'concerns Kubernetes 1.36, which no tagged release installs'}
"63bdde2ad": {advisory: new_events_member_fails_run}
"338d28865": {no_effect: reads facts through ansible_facts}
"9254afbdc": {no_effect: drops a constraint on an option that did not exist}
"451957822": {no_effect: reads facts through ansible_facts}
"648e55a37": {no_effect: 'renames the variables of two Cilium images, in no tagged release yet'}
"971e5f561": {no_effect: new options for the login to a chart's repository}
"0355ed62b": {advisory: cilium_scrape_ports_ignored}
"cbcda6ea8": {no_effect: a system upgrade reboots only when the host asks for it}
"2d8f15f95": {advisory: calico_cannot_read_namespaces}
"27527fdb0": {no_effect: drops default filters for variables that have defaults}
"d668c509b": {no_effect: drops a needless line in fstab; Cilium mounts that file system itself}
"5d17ea45a": {advisory: cilium_cannot_write_cni_folder}
"4ee4ced06": {advisory: control_plane_eviction_ignored}
"7198b21b3": {no_effect: reads facts through ansible_facts}
"a7391a146": {no_effect: systemd only logged a warning about the units' modes}
"ace96af93": {no_effect: newer Cilium}
"bf077e736": {no_effect: reads facts through ansible_facts}
"ed99c2a4c": {no_effect: follows the archive format of Kata versions that no tagged release installs}
"c2089ae59": {no_effect: newer Cilium}
"ae329ee19": {no_effect: 'the timer renewed at every turn, as it did by design before 2.29'}
issue-13267: {release: 2.30.0, advisory: cilium_tunnel_cannot_be_disabled}
