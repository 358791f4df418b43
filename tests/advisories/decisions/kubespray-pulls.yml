---
# Model-labelled. The pull requests that were open after 2.31.0, by their number.
pull-11813: {check: host.resolver, test: 'tests/unit/host/test_network.py::test_ubuntu_without_systemd_resolved'}
pull-12299: {no_effect: rearranges the code}
pull-12443: {no_effect: rearranges the code}
pull-12766: {advisory: reset_needs_the_cni_archive}
pull-12830: {no_effect: rearranges the code}
pull-12846: {no_effect: replaces an Endpoints object that still works}
pull-12853: {no_effect: a new option}
pull-12869: {no_effect: a new option}
pull-12931: {no_effect: rearranges the code}
pull-12937: {no_effect: rearranges the code}
pull-13028: {no_effect: a new option}
pull-13045: {no_effect: a new option}
pull-13052: {no_effect: a new option}
pull-13053: {advisory: multus_installed_without_its_permissions}
pull-13055: {advisory: cilium_gets_no_ipsec_key}
pull-13066: {advisory: upgrade_given_a_phase_of_init}
pull-13073: {advisory: post_upgrade_alone_does_not_uncordon}
pull-13088: {advisory: gateway_api_too_large_to_apply}
pull-13090: {check: host.cgroups, test: 'tests/unit/host/test_system.py::test_cgroup_v1_under_a_kubelet_that_refuses_it'}
pull-13091: {advisory: custom_cni_bound_to_kube_system}
pull-13099: {advisory: etcd_removal_lacks_the_lost_hosts_address}
pull-13120: {no_effect: a new option}
pull-13127: {advisory: multus_token_expires}
pull-13131: {check: config.containerd, test: 'tests/unit/test_config_rules.py::test_toml_that_repeats_a_table_is_refused_without_its_name'}
pull-13134: {no_effect: a new option}
pull-13136: {no_effect: rearranges the code}
pull-13140: {check: webhooks.policy_denies, test: 'tests/unit/test_webhooks.py::test_such_a_policy_may_deny_the_job_of_kubeadms_health_check'}
pull-13156: {advisory: kubeadm_token_needs_a_default_route}
pull-13162: {no_effect: a new option}
pull-13172: {no_effect: rearranges the code}
pull-13221: {no_effect: a reset would also delete etcd's backups}
pull-13224: {no_effect: a new option}
pull-13225: {advisory: calico_assigns_ipv4_without_that_stack}
pull-13242: {check: upgrade.fixed_setting, test: 'tests/unit/test_live_settings.py::test_an_edit_is_compared_with_the_running_flags'}
pull-13266: {no_effect: a new option}
pull-13282: {no_effect: rearranges the code}
pull-13284: {advisory: kubelet_conf_indented_wrongly}
pull-13287: {no_effect: a new option}
pull-13289: {no_effect: a new option}
pull-13314: {advisory: cilium_tunnel_cannot_be_disabled}
pull-13323: {no_effect: a new option}
pull-13324: {no_effect: rearranges the code}
pull-13325: {advisory: kube_vip_balances_without_ipvs}
pull-13326: {advisory: gateway_api_too_large_to_apply}
pull-13333: {no_effect: rearranges the code}
pull-13334: {no_effect: a new option}
pull-13337: {no_effect: rearranges the code}
pull-13338: {no_effect: rearranges the code}
pull-13344: {no_effect: an assertion is skipped}
pull-13354: {no_effect: 'stops issuing certificates again from the same CA, which etcd takes either way; its guards serve its own new handlers'}
pull-13362: {no_effect: 'the timer renews at every turn, as it did by design before 2.29'}
pull-13365: {no_effect: a new option}
pull-13366: {advisory: cilium_override_applied_too_early}
pull-13367: {no_effect: only the owner and mode of files on the first member differ}
pull-13373: {no_effect: a new option}
pull-13379: {no_effect: a new option}
pull-13384: {advisory: metallb_controller_tolerations_ignored}
pull-13391: {no_effect: a new option}
pull-13392: {no_effect: rearranges the code}
pull-13397: {no_effect: a new option}
pull-13403: {advisory: image_export_lacks_layers}
pull-13404: {no_effect: a newer MetalLB}
pull-13406: {advisory: etcd_keys_in_verbose_output}
pull-13414: {no_effect: 'the timer renews at every turn, as it did by design before 2.29'}
pull-13415: {no_effect: a new option}
pull-13416: {advisory: crio_may_keep_running_the_old_version}
pull-13417: {advisory: anonymous_binding_removed_without_waiting}
pull-13420: {advisory: kubelet_conf_indented_wrongly}
pull-13421: {advisory: kata_shim_loses_crios_socket}
pull-13422: {no_effect: a new option}
