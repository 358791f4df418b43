---
# Model-labelled. The commits of the branches for 3.10 and 3.11.
"5d32dc4c1": {no_effect: rearranges or tidies the code}
"212e3158f": {no_condition: depends on the images that the registry has and hands out}
"636ac7a34": {no_effect: tunes the hosts; the cluster ran either way}
"9a1e06284": {no_condition: 'in the play that adds members to etcd, which is no operation of the guard'}
"bbfe828e6": {no_condition: 'in the play that adds members to etcd, which is no operation of the guard'}
"c157b7d07": {no_condition: a race between a task and what it has just started}
"0c0d1a943": {no_effect: rearranges or tidies the code}
"606525179": {no_condition: depends on details of the hosts' certificate files that no condition can ask}
"bc1622735": {no_effect: rearranges or tidies the code}
"137d58156": {no_condition: depends on the home folder of the user that the installer logs in as}
"da6fae2a6": {no_condition: 'depends on mounts, routes, resolvers or SELinux switches that no condition can ask'}
"f223e119f": {no_condition: 'only on Atomic Host, which a condition cannot tell from RHEL or CentOS'}
"8d3509838": {advisory: openshift_hostname_refused}
"e75624285": {no_condition: a wait that is too short only for slow hosts or registries}
"ac0b5b727": {no_effect: rearranges or tidies the code}
"ef259f710": {no_condition: concerns what the sync pod does with later changes to a node's configuration}
"6a4a39580": {no_condition: depends on the Python or Ansible that will run the installer}
"81b687279": {no_condition: depends on the packages that a host has or is offered}
"c12f6524c": {no_condition: in a play that is no operation of the guard}
"fe3737d48": {no_condition: depends on the runtime's clients and images that a host has}
"bb193f2d7": {advisory: openshift_new_host_refuses_name_override}
"f41239c46": {advisory: openshift_new_host_refuses_name_override}
"7b650ed34": {no_effect: accepts an older Ansible}
"fc39cf97f": {no_condition: depends on which CAs the runtime and the pods must trust later}
"a1859b047": {no_condition: 'only on Atomic Host, which a condition cannot tell from RHEL or CentOS'}
"a5efb8d64": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"1fb58d289": {no_condition: a race between a task and what it has just started}
"4d0d372eb": {no_effect: installs more or fewer tools}
"a789980c7": {no_condition: depends on the runtime's clients and images that a host has}
"7756fa802": {no_condition: depends on the Python or Ansible that will run the installer}
"bd34620fe": {no_effect: tunes the hosts; the cluster ran either way}
"e7ff7f2f0": {no_condition: 'only on Atomic Host, which a condition cannot tell from RHEL or CentOS'}
"32636fde0": {no_condition: a wait that is too short only for slow hosts or registries}
"c32798343": {no_condition: 'only on Atomic Host, which a condition cannot tell from RHEL or CentOS'}
"fb29e04f7": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"6b6cb2ec3": {no_effect: 'changes only a message, a report or what is logged'}
"0c241945c": {no_effect: tunes the hosts; the cluster ran either way}
"02d9a6f8c": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"854a1389c": {no_condition: 'only on Atomic Host, which a condition cannot tell from RHEL or CentOS'}
"572f97e24": {advisory: openshift_lists_an_empty_registry}
"da5ccdd4c": {no_condition: a race between a task and what it has just started}
"10eb8cfda": {advisory: openshift_network_avoids_tainted_nodes}
"4489a6da6": {advisory: openshift_network_avoids_tainted_nodes}
"28fc23df5": {no_effect: 'a new option, play or component'}
"30620cbaf": {no_condition: depends on the home folder of the user that the installer logs in as}
"06b0dbf8d": {advisory: openshift_upgrade_installs_unwanted_brokers}
"b128e7b2e": {no_condition: 'in the play that adds members to etcd, which is no operation of the guard'}
"7832efc31": {no_effect: 'changes only a message, a report or what is logged'}
"63e84e757": {no_condition: 'depends on how the node groups and the hosts'' runtimes fit together, which a condition cannot compare'}
"6ff7a2fe9": {advisory: openshift_network_avoids_tainted_nodes}
"371ee8cc8": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"06a859b1a": {no_effect: 'a new option, play or component'}
"3bcb78c4c": {advisory: openshift_registry_password_in_log}
"f7bd49c1b": {advisory: openshift_upgrade_label_may_select_all_nodes}
"dca086401": {no_effect: 'a new option, play or component'}
"0d7608fed": {no_condition: depends on the packages that a host has or is offered}
"06f156097": {advisory: openshift_lists_an_empty_registry}
"821571922": {no_condition: a wait that is too short only for slow hosts or registries}
"5148cc3c4": {no_condition: depends on the packages that a host has or is offered}
"de349e4dc": {advisory: openshift_refuses_audit_log_path}
"afb989e1f": {advisory: openshift_upgrade_unmounts_crio_storage}
"8961c9510": {no_condition: depends on what a cloud's metadata service answers}
"21fbde6f6": {no_condition: 'shows only later, under load or after a crash'}
"24299e69e": {advisory: openshift_upgrade_restarts_every_switch}
"075fc7d60": {no_condition: depends on the Python or Ansible that will run the installer}
"e93fe299b": {no_condition: 'concerns storage, which is not mined'}
"0435d1816": {no_effect: 'a new option, play or component'}
"b3786493e": {no_condition: 'concerns another network plugin, which is not mined'}
"5e7ab417d": {no_condition: depends on what a cloud's metadata service answers}
"24fbcb619": {advisory: openshift_takes_audit_policy_for_paths}
"51881464d": {no_effect: 'a new option, play or component'}
"a5329bef6": {no_effect: the report of expiry lists more certificates}
"d3da3edab": {advisory: openshift_node_settings_refused}
"71d95ae56": {no_effect: opens the port of the router's metrics}
"d0e38807a": {advisory: openshift_upgrade_restarts_every_switch}
"28a214ae4": {no_condition: depends on details of the hosts' certificate files that no condition can ask}
"377a1cf4c": {no_effect: 'changes only a message, a report or what is logged'}
"550949164": {no_condition: depends on details of the hosts' certificate files that no condition can ask}
"8ef0d2a01": {no_condition: 'concerns storage, which is not mined'}
"30b01d8c8": {no_condition: a wait that is too short only for slow hosts or registries}
"a656eeb32": {no_condition: depends on the images that the registry has and hands out}
"da67e65eb": {no_condition: depends on objects of OpenShift that the guard does not read}
"cc799f1d3": {no_condition: concerns what the sync pod does with later changes to a node's configuration}
"c632bfe5b": {no_condition: 'shows only later, under load or after a crash'}
"4ae532527": {no_condition: depends on the runtime's clients and images that a host has}
"a197849d1": {advisory: openshift_etcd_image_without_tag}
"306f2cba0": {no_condition: 'concerns storage, which is not mined'}
"8c7720728": {no_effect: tunes the hosts; the cluster ran either way}
"f47368ff7": {advisory: openshift_upgrade_takes_etcd_override_for_path}
"a3ea0cbf8": {no_condition: depends on details of the hosts' certificate files that no condition can ask}
"219cc3a3f": {no_effect: rearranges or tidies the code}
"c32efd747": {no_effect: opens the port of the router's metrics}
"9d3b867ab": {no_effect: tunes the hosts; the cluster ran either way}
"491f2dc25": {no_condition: depends on the packages that a host has or is offered}
"7a57d2f76": {no_condition: 'concerns storage, which is not mined'}
"33c25a99b": {check: trust.serving_secret, test: 'tests/unit/test_trust_openshift.py::test_a_plain_renewal_breaks_only_secrets_and_only_on_old_releases'}
"ae850b031": {no_condition: depends on details of the hosts' certificate files that no condition can ask}
"cf99cc754": {no_effect: rearranges or tidies the code}
"f8570074f": {no_condition: depends on the Python or Ansible that will run the installer}
"8572896cd": {no_effect: 'a new option, play or component'}
"708870b1b": {no_effect: accepts an older Ansible}
"2b3c1628e": {no_condition: depends on the Python or Ansible that will run the installer}
"e5472acab": {no_condition: depends on objects of OpenShift that the guard does not read}
"bc8aefdd3": {advisory: openshift_upgrade_starts_missing_docker}
"61214c19a": {no_condition: depends on the Python or Ansible that will run the installer}
"046cc9132": {no_condition: depends on the Python or Ansible that will run the installer}
"f3d906d68": {no_effect: 'changes only a message, a report or what is logged'}
"b2412d23a": {no_condition: 'shows only later, under load or after a crash'}
"f348ddf8d": {no_effect: 'changes only a message, a report or what is logged'}
"4e3e39570": {check: trust.serving_secret, test: 'tests/unit/test_trust_openshift.py::test_a_plain_renewal_breaks_only_secrets_and_only_on_old_releases'}
"ad600d812": {advisory: openshift_upgrade_skips_etcd_nodes}
"c74e6c191": {no_condition: a race between a task and what it has just started}
"f7d603a1a": {no_condition: a race between a task and what it has just started}
"b40a8c31f": {no_condition: a race between a task and what it has just started}
"54f6ec4a7": {advisory: openshift_etcd_image_leaves_the_mirror}
"6ce0ecc9f": {advisory: openshift_needs_registry_url}
"e7cd9e4dd": {no_effect: installs more or fewer tools}
"35d7b6ff1": {no_condition: 'concerns storage, which is not mined'}
"5e4667172": {no_effect: tunes the hosts; the cluster ran either way}
"0ba7e0f35": {advisory: openshift_needs_registry_url}
"2fc0d8ef5": {no_effect: rearranges or tidies the code}
"c003e224f": {no_effect: 'changes only a message, a report or what is logged'}
"e2e4b16d0": {advisory: openshift_redeploy_restarts_missing_docker}
"e0bd10ba5": {no_condition: 'shows only later, under load or after a crash'}
"e24cee252": {check: trust.serving_secret, test: 'tests/unit/test_trust_openshift.py::test_a_plain_renewal_breaks_only_secrets_and_only_on_old_releases'}
"720008ee4": {no_effect: mends a commit that no tag has without it}
"09e25f0c3": {no_condition: depends on the facts that earlier runs left on the hosts or in the cache}
"c61275ff9": {check: trust.client_rejected, test: 'tests/unit/test_trust_openshift.py::test_a_roll_on_a_late_release_is_clean_only_with_its_switches'}
"af9f5cc0d": {no_condition: depends on the Python or Ansible that will run the installer}
"13f610f0f": {no_effect: rearranges or tidies the code}
"9b2b62f11": {advisory: openshift_mtu_not_detected}
"eb0bfc4fe": {advisory: openshift_new_host_refuses_name_override}
"e13b583a7": {no_condition: in a play that is no operation of the guard}
"22ecb6ec2": {no_condition: depends on the facts that earlier runs left on the hosts or in the cache}
"b999f46ca": {advisory: openshift_network_avoids_tainted_nodes}
"6b6a582e9": {no_condition: 'concerns storage, which is not mined'}
"79fd0dfa1": {no_condition: 'depends on which of two files of registries the installed runtime reads, and when'}
"f00e5b272": {no_effect: 'changes only a message, a report or what is logged'}
"aa837e0b7": {no_condition: concerns what the sync pod does with later changes to a node's configuration}
"485f52891": {no_effect: 'changes only a message, a report or what is logged'}
"d2e2a2e86": {no_effect: 'a new option, play or component'}
"a95b07d95": {advisory: openshift_node_ip_switch_refused}
"9da0db77b": {advisory: openshift_ip_ignored}
"df0249726": {no_condition: in a play that is no operation of the guard}
"265c8574b": {no_condition: in a play that is no operation of the guard}
"3c3204335": {advisory: openshift_waits_forever_under_later_ansible}
"2c17d4c7b": {advisory: openshift_waits_forever_under_later_ansible}
"7dcd86d9a": {advisory: openshift_waits_forever_under_later_ansible}
"5913e05ec": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"df719a067": {no_condition: 'concerns the certificates of add-ons with their own CA, which the guard does not read'}
"f6ad7c06f": {check: host.selinux, test: 'tests/unit/host/test_openshift.py::test_selinux_is_demanded_only_by_the_enterprise_edition'}
"eebadc2d7": {no_condition: 'concerns the certificates of add-ons with their own CA, which the guard does not read'}
"cabe815bc": {no_effect: 'changes only a message, a report or what is logged'}
"457348e2b": {advisory: openshift_mtu_not_detected}
"39b53a0ff": {no_effect: tunes the hosts; the cluster ran either way}
"00ce97906": {no_condition: depends on which CAs the runtime and the pods must trust later}
"c5aea4c13": {no_effect: rearranges or tidies the code}
"b5499fe19": {no_condition: 'concerns another network plugin, which is not mined'}
"80a09f456": {no_effect: 'changes only a message, a report or what is logged'}
"879763600": {no_condition: depends on objects of OpenShift that the guard does not read}
"c42b1cb65": {no_condition: depends on the Python or Ansible that will run the installer}
"ccb0dfcc6": {no_condition: a race between a task and what it has just started}
"a5043cb12": {no_condition: concerns what the sync pod does with later changes to a node's configuration}
"9f8b174c9": {no_condition: depends on the images that the registry has and hands out}
"37c3b80bc": {no_condition: a wait that is too short only for slow hosts or registries}
"e4f0eb1e3": {check: trust.serving_secret, test: 'tests/unit/test_trust_openshift.py::test_a_plain_renewal_breaks_only_secrets_and_only_on_old_releases'}
"2c88450f7": {no_condition: depends on which CAs the runtime and the pods must trust later}
"c9b32c0b4": {no_condition: depends on the images that the registry has and hands out}
"7a8e61cf9": {advisory: openshift_registry_waits_for_builds}
"40067ad0b": {advisory: openshift_redeploy_reads_unset_metrics_variable}
"d0a5fa314": {no_condition: concerns what the sync pod does with later changes to a node's configuration}
"e0499023e": {no_condition: depends on details of the hosts' certificate files that no condition can ask}
"2d54066fb": {advisory: openshift_refuses_old_kernel}
"0051d0b37": {advisory: openshift_refuses_old_kernel}
"daf74fb25": {no_effect: rearranges or tidies the code}
"8eb81ec18": {no_condition: 'depends on which of two files of registries the installed runtime reads, and when'}
"ee206402a": {advisory: openshift_refuses_old_kernel}
"08d2de962": {no_condition: 'only on Atomic Host, which a condition cannot tell from RHEL or CentOS'}
"980355ca9": {no_condition: a wait that is too short only for slow hosts or registries}
"333d9e0c3": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"9fac075cd": {advisory: openshift_upgrade_ignores_package_version}
"3289757db": {no_effect: 'a new option, play or component'}
"5cc71f064": {no_condition: a wait that is too short only for slow hosts or registries}
"9deddafc9": {no_condition: depends on the facts that earlier runs left on the hosts or in the cache}
"9abc50319": {advisory: openshift_redeploy_backs_up_one_master}
"82bb8315e": {no_effect: the report of expiry lists more certificates}
"138be159e": {no_condition: depends on which CAs the runtime and the pods must trust later}
"a319fabfb": {advisory: openshift_redeploy_reads_unset_metrics_variable}
"3232f34d1": {advisory: openshift_redeploy_reads_unset_metrics_variable}
"fb484d363": {no_condition: depends on the images that the registry has and hands out}
"506a4373c": {advisory: openshift_upgrade_stops_at_near_expiry}
"41a566d73": {no_effect: mends a commit that no tag has without it}
"8a5e9113f": {no_condition: depends on which CAs the runtime and the pods must trust later}
"57ef046bb": {no_condition: 'depends on how the node groups and the hosts'' runtimes fit together, which a condition cannot compare'}
"fe6f13051": {no_condition: depends on which CAs the runtime and the pods must trust later}
"b107c2ef2": {no_condition: depends on the images that the registry has and hands out}
"c036c7c7b": {no_effect: rearranges or tidies the code}
"7c0f9c8b6": {no_condition: a wait that is too short only for slow hosts or registries}
"b21e05fbf": {no_condition: 'concerns the certificates of add-ons with their own CA, which the guard does not read'}
"a815785b2": {advisory: openshift_upgrade_stops_at_near_expiry}
"88cde5c3f": {no_effect: concerns the installer's own health checks}
"00b96a9c2": {no_condition: depends on the facts that earlier runs left on the hosts or in the cache}
"cfc2c4872": {no_condition: 'concerns another network plugin, which is not mined'}
"132f4cc57": {no_condition: depends on the Python or Ansible that will run the installer}
"2ea5f6593": {no_effect: tunes the hosts; the cluster ran either way}
"40de9ab0d": {no_effect: a newer patch of etcd}
"a69085bff": {advisory: openshift_upgrade_needs_newer_client}
"0a4ab2e30": {no_condition: depends on which CAs the runtime and the pods must trust later}
"1681f90f6": {no_effect: tunes the hosts; the cluster ran either way}
"396339fc9": {no_effect: 'changes only a message, a report or what is logged'}
"f5f31bca3": {no_effect: tunes the hosts; the cluster ran either way}
"29093c6d4": {check: trust.redeploy_stops, test: 'tests/unit/test_trust_openshift.py::test_the_installers_own_expiry_check_and_a_missing_ca'}
"b9471f302": {advisory: openshift_upgrade_stops_at_near_expiry}
"a98e916bc": {no_effect: a newer patch of etcd}
"2fd230951": {no_effect: the report of expiry lists more certificates}
"d2f59fb8c": {no_condition: 'depends on how the node groups and the hosts'' runtimes fit together, which a condition cannot compare'}
"55a19b701": {no_effect: a stricter default for new installations}
"598340785": {no_effect: tunes the hosts; the cluster ran either way}
"b307b1201": {no_condition: in a play that is no operation of the guard}
"4adc41023": {advisory: openshift_upgrade_needs_newer_client}
"9690624a0": {no_effect: 'a new option, play or component'}
"6864ffe08": {no_condition: depends on details of the hosts' certificate files that no condition can ask}
"a9fd77431": {check: trust.client_rejected, test: 'tests/unit/test_trust_openshift.py::test_a_roll_on_a_late_release_is_clean_only_with_its_switches'}
"46f1fa60f": {check: trust.serving_secret, test: 'tests/unit/test_trust_openshift.py::test_a_roll_on_a_late_release_is_clean_only_with_its_switches'}
"10c574a90": {check: trust.redeploy_stops, test: 'tests/unit/test_trust_openshift.py::test_a_roll_on_a_late_release_is_clean_only_with_its_switches'}
"d7e616885": {no_condition: in a play that is no operation of the guard}
"303159059": {no_condition: 'depends on which of two files of registries the installed runtime reads, and when'}
"0eed84d39": {no_condition: depends on details of the hosts' certificate files that no condition can ask}
"0123b05a0": {no_effect: 'a new option, play or component'}
"d50fd300c": {no_effect: rearranges or tidies the code}
"65cd78a13": {no_effect: rearranges or tidies the code}
"0cff72898": {no_condition: a race between a task and what it has just started}
"0c9595af2": {no_condition: a race between a task and what it has just started}
"91ae41123": {no_condition: a race between a task and what it has just started}
"a098a9d37": {no_condition: depends on the packages that a host has or is offered}
"ffb506255": {no_condition: depends on which CAs the runtime and the pods must trust later}
"aef8c555a": {advisory: openshift_resolver_overwritten_on_rhel_7_9}
"94820ef11": {no_condition: in a play that is no operation of the guard}
"f313349b3": {no_effect: rearranges or tidies the code}
"95c65b7c6": {advisory: openshift_upgrade_needs_the_release_named}
"b8a01fefa": {advisory: openshift_upgrade_label_may_select_all_nodes}
"9aaf6d675": {no_effect: rearranges or tidies the code}
"8cd0ccfe1": {advisory: openshift_upgrade_label_may_select_all_nodes}
"fe3ff44cc": {advisory: openshift_upgrade_label_may_select_all_nodes}
"27c5bfad0": {advisory: openshift_named_certificates_need_a_ca}
"e26d5cf61": {no_condition: depends on the images that the registry has and hands out}
"6348454cf": {no_condition: depends on which CAs the runtime and the pods must trust later}
"970d9270c": {no_effect: mends a commit that no tag has without it}
"8c9f8be10": {no_effect: a stricter default for new installations}
"dce38a81b": {no_condition: in a play that is no operation of the guard}
"8694821bc": {advisory: openshift_upgrade_needs_the_release_named}
"29f50fefc": {no_condition: depends on the facts that earlier runs left on the hosts or in the cache}
"edebe17fe": {no_effect: rearranges or tidies the code}
"7e0f971da": {no_condition: in a play that is no operation of the guard}
"23c639d29": {no_effect: rearranges or tidies the code}
"5a90f8ed3": {advisory: openshift_upgrade_needs_the_release_named}
"54ca97cda": {no_condition: depends on the facts that earlier runs left on the hosts or in the cache}
"21cb368a9": {no_condition: depends on the packages that a host has or is offered}
"237d814e2": {no_effect: a newer patch of etcd}
"a760fe0bd": {no_condition: a race between an SDN pod that ends and its successor}
"f21dc6710": {no_condition: 'shows only later, under load or after a crash'}
"3269d895d": {no_condition: depends on the facts that earlier runs left on the hosts or in the cache}
"e83f52fa4": {no_condition: a race between an SDN pod that ends and its successor}
"4c523476f": {no_condition: a race between an SDN pod that ends and its successor}
"d9edb2b8a": {no_condition: a race between an SDN pod that ends and its successor}
"7ed449d37": {no_condition: depends on where the load balancer sends a request while masters restart}
"461adaadf": {no_effect: tunes the hosts; the cluster ran either way}
"5609c1d5c": {advisory: openshift_upgrade_forgets_firewalld}
"94fa7d61f": {advisory: openshift_upgrade_forgets_firewalld}
"6cd9fc838": {no_effect: refuses earlier what failed later anyway}
"32c92236d": {no_effect: refuses earlier what failed later anyway}
"c4599d0ed": {no_effect: 'changes only a message, a report or what is logged'}
"a3ecb16bc": {no_effect: refuses earlier what failed later anyway}
"daef272f0": {check: trust.serving_secret, test: 'tests/unit/test_trust_openshift.py::test_a_plain_renewal_breaks_only_secrets_and_only_on_old_releases'}
"bb4993d8c": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"0a1f161d5": {no_condition: a race between a task and what it has just started}
"1c2020314": {no_effect: rearranges or tidies the code}
"082275207": {no_condition: 'depends on how 3.9 was installed, which the guard does not read'}
"e4a9e55d2": {no_condition: depends on the facts that earlier runs left on the hosts or in the cache}
"d23a66b40": {no_effect: 'a new option, play or component'}
"d5b59ce28": {no_effect: rearranges or tidies the code}
"ad6673ac4": {no_condition: 'depends on the pending certificate requests, and on how far an earlier run got'}
"60b8783e8": {no_effect: installs more or fewer tools}
"69bbb3fa7": {no_effect: 'a new option, play or component'}
"9ebb0e3bf": {no_effect: rearranges or tidies the code}
"7c3e264d4": {no_condition: 'concerns storage, which is not mined'}
"69bc33455": {no_condition: 'concerns storage, which is not mined'}
"b27f8902b": {no_condition: 'depends on how 3.9 was installed, which the guard does not read'}
"049f5fdcf": {no_effect: tunes the hosts; the cluster ran either way}
"f40c1119b": {no_condition: 'depends on how 3.9 was installed, which the guard does not read'}
"3050eccbd": {no_condition: a race between a task and what it has just started}
"aa0074abe": {no_effect: 'a new option, play or component'}
"80bcd56a9": {no_condition: 'shows only later, under load or after a crash'}
"fcb07f909": {no_condition: 'depends on mounts, routes, resolvers or SELinux switches that no condition can ask'}
"d9bf34678": {advisory: openshift_takes_crio_off_for_on}
"c0d8975e7": {advisory: openshift_resolver_overwritten_on_rhel_7_9}
"fbaea434e": {no_condition: 'depends on mounts, routes, resolvers or SELinux switches that no condition can ask'}
"8ffacb765": {no_condition: 'depends on the pending certificate requests, and on how far an earlier run got'}
"c903dfe81": {advisory: openshift_refuses_htpasswd_file_name}
"6fb3e1bbe": {no_condition: depends on the facts that earlier runs left on the hosts or in the cache}
"9d1bda234": {no_effect: rearranges or tidies the code}
"3a7160c0b": {no_effect: mends a commit that no tag has without it}
"1a967cfa1": {no_condition: a race between a task and what it has just started}
"7fc7b7143": {no_condition: 'depends on mounts, routes, resolvers or SELinux switches that no condition can ask'}
"e1aa2f7ad": {no_effect: mends a commit that no tag has without it}
"736fe0c6d": {no_condition: 'depends on how 3.9 was installed, which the guard does not read'}
"f76d3565e": {no_condition: 'depends on mounts, routes, resolvers or SELinux switches that no condition can ask'}
"8201a3700": {no_condition: 'depends on how 3.9 was installed, which the guard does not read'}
"fdc5eb1ff": {no_condition: a race between a task and what it has just started}
"cf7f95f29": {no_effect: rearranges or tidies the code}
"05338b08a": {no_condition: depends on the form in which the inventory's parser hands over the setting}
"c7951f361": {no_condition: 'depends on how 3.9 was installed, which the guard does not read'}
"03c04b0ba": {no_condition: depends on the images that the registry has and hands out}
"24e54b28a": {no_condition: 'shows only later, under load or after a crash'}
"6afa304fd": {no_condition: depends on the images that the registry has and hands out}
"86ff6482c": {no_condition: depends on the packages that a host has or is offered}
"0d63c80da": {no_condition: 'only on Atomic Host, which a condition cannot tell from RHEL or CentOS'}
"bddeb8cc4": {no_effect: tunes the hosts; the cluster ran either way}
"1322a06d2": {no_effect: 'a new option, play or component'}
"c9a313006": {no_condition: 'depends on the pending certificate requests, and on how far an earlier run got'}
"d344e7748": {no_effect: concerns shell aliases for etcdctl}
"845e90a04": {no_effect: moves the CA files of identity providers}
"78d6c021c": {no_effect: moves the CA files of identity providers}
"4aeca17d5": {no_condition: 'depends on how 3.9 was installed, which the guard does not read'}
"19b4a11ef": {no_effect: concerns shell aliases for etcdctl}
"eb72b040f": {no_condition: 'depends on the pending certificate requests, and on how far an earlier run got'}
"7bc164815": {no_condition: a race between a task and what it has just started}
"c1c5e2960": {no_condition: 'depends on mounts, routes, resolvers or SELinux switches that no condition can ask'}
"7bad6cbdf": {no_effect: rearranges or tidies the code}
"656038d77": {no_effect: rearranges or tidies the code}
"628e7d872": {no_effect: mends a commit that no tag has without it}
"e3958cafd": {no_effect: mends a commit that no tag has without it}
"35623bc01": {no_effect: mends a commit that no tag has without it}
"c1d9d1ddc": {no_effect: 'a new option, play or component'}
"ad312fa51": {advisory: openshift_upgrade_forgets_firewalld}
"45ef74a68": {no_effect: concerns shell aliases for etcdctl}
"af6298add": {no_condition: a race between a task and what it has just started}
"9b8c031ba": {no_effect: 'a new option, play or component'}
"10c3eaa5d": {no_condition: a wait that is too short only for slow hosts or registries}
"e70f4e701": {advisory: openshift_insecure_ldap_gets_a_ca}
"19807c746": {no_condition: depends on what a cloud's metadata service answers}
"e02035ee2": {no_condition: depends on what a cloud's metadata service answers}
"60fa6dd4b": {no_condition: 'in the play that adds members to etcd, which is no operation of the guard'}
"926ec1f49": {no_condition: depends on what a cloud's metadata service answers}
"2003640ed": {no_condition: a wait that is too short only for slow hosts or registries}
"16bb96372": {check: trust.server_untrusted, test: 'tests/unit/test_trust_openshift.py::test_all_three_faults_are_foreseen'}
"c9d4d95f2": {no_condition: depends on the packages that a host has or is offered}
"37cd8d613": {no_condition: depends on the images that the registry has and hands out}
"1ef130e2c": {no_condition: a race between a task and what it has just started}
"56140b1cc": {no_condition: 'depends on how the node groups and the hosts'' runtimes fit together, which a condition cannot compare'}
"aee41d796": {no_condition: 'depends on how the node groups and the hosts'' runtimes fit together, which a condition cannot compare'}
"7c714fdf4": {no_condition: 'only on Atomic Host, which a condition cannot tell from RHEL or CentOS'}
"46e8e4b69": {no_condition: 'only on Atomic Host, which a condition cannot tell from RHEL or CentOS'}
"82ccfe43d": {check: trust.server_untrusted, test: 'tests/unit/test_trust_openshift.py::test_all_three_faults_are_foreseen'}
"8b133ce9f": {no_condition: a race between a task and what it has just started}
"5aa9b1943": {no_effect: rearranges or tidies the code}
"efe202d41": {no_condition: 'depends on the pending certificate requests, and on how far an earlier run got'}
"d68737224": {no_condition: 'in the play that adds members to etcd, which is no operation of the guard'}
"4cb30c739": {no_condition: 'depends on how 3.9 was installed, which the guard does not read'}
"19f2dd1be": {no_condition: depends on the runtime's clients and images that a host has}
"a70de4629": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"9dd800877": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"3d094863a": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"0efe64452": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"fbfd19455": {no_condition: depends on configuration files of OpenShift that the guard does not read}
"c018682cc": {no_condition: a race between a task and what it has just started}
"3bdf286d4": {no_condition: a race between a task and what it has just started}
"a1a7c6610": {no_condition: depends on the runtime's clients and images that a host has}
"ad8f2144b": {no_effect: 'changes only a message, a report or what is logged'}
"e8002fc92": {no_condition: depends on the packages that a host has or is offered}
"35858bafd": {advisory: openshift_network_avoids_tainted_nodes}
"50ca3ecbc": {no_effect: keeps more backups}
"e994cc65b": {no_condition: depends on the Python or Ansible that will run the installer}
"1d3729027": {no_condition: depends on the packages that a host has or is offered}
"45370e43e": {no_condition: a race between a task and what it has just started}
"8ef54a3f5": {advisory: openshift_network_avoids_tainted_nodes}
"b497a6560": {advisory: openshift_node_ip_switch_refused}
"4a3cf2461": {no_effect: rearranges or tidies the code}
