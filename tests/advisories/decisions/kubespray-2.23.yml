---
# Model-labelled.
"862fd2c5c": {advisory: ingress_nginx_takes_classless_ingresses}
"f26442664": {no_effect: a new option for cert-manager's arguments}
"4013c48ac": {no_effect: 'raises the lowest Kubernetes to 1.25, which Kubespray asserts itself'}
"9d1e9a6a7": {no_effect: a newer Kube-OVN with its manifests and new options}
"75e00420e": {no_effect: renames downloaded files; a stale one was already replaced by its checksum}
"96e875cd5": {no_effect: a new option that keeps the old default}
"0ba2e655f": {no_effect: 'only for Kubernetes 1.27, which no release before the fix could install'}
"8c32be5fe": {no_effect: a new option for CRI-O}
"29f833e9a": {advisory: openstack_pods_lack_system_cas}
"ea7dcd46d": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_fixed_by_2_25.py::test_settings'}
"3ced391fa": {no_effect: the wording of an assertion}
"7421b6e18": {no_effect: only whether a task reports a change}
"ab6e28418": {no_effect: only whether a task reports a change}
"d325fd6af": {no_effect: an empty folder that other network plugins ignored}
"0b102287d": {no_effect: a new option for a download's timeout}
"2d8f60000": {no_effect: 'a new feature, proxy settings for cert-manager'}
"ce18b0f22": {no_effect: 'mends the IngressClass template, which no release had yet'}
"d7b79395c": {no_effect: labels on kube-vip's pod}
"7771ac607": {no_effect: a new option for krew}
"b7fa2d7b8": {no_effect: 'writes a boolean flag with =true, which means the same'}
"5ebd305d1": {advisory: crio_removal_lacks_package_list}
"4c76feb57": {advisory: csr_approver_installed_too_late}
"f5ee8b71f": {no_effect: a new option that keeps the pods' names}
"fc5937e94": {advisory: gcp_pd_driver_needs_pod_security_policy}
"ce13699df": {no_effect: a refactoring to the same paths}
"f8fadf53c": {no_effect: mends package names that no release had yet}
"775851b00": {no_effect: mends a task that was never in a tagged release}
"a962fa235": {no_effect: the old apiVersion was still accepted; pins the policy's version to the running minor}
"0f0991b14": {no_effect: a version update of ingress-nginx}
"54859cb81": {advisory: etcd_image_has_no_cp}
"d296adcd6": {no_effect: a new option that keeps Argo CD's URL}
"c5dac1cdf": {advisory: docker_has_no_debian_12_packages}
"b2f6abe4a": {advisory: rhel_proxy_keeps_its_scheme}
"79e742c03": {no_effect: a version update of CoreDNS}
"3a7d84e01": {no_effect: corrects a CoreDNS version that no release had yet}
"db696785d": {no_effect: 'a version update of the local path provisioner, without its PodSecurityPolicy'}
"7a66be825": {no_effect: 'a version update of Flannel, from its project''s new repository'}
"4ad89ef8f": {no_effect: mends a line that was only broken between two releases}
"e214bd0e1": {no_effect: drops files of systems that were no longer supported}
"4a8fd94a5": {no_effect: a new option that keeps the old default}
"bf31a3a87": {no_effect: moves defaults between files}
"2fa64f9fd": {no_effect: a new switch that keeps the old default}
"180df831b": {no_effect: a new option for a proxy's CA}
"eb31653d6": {advisory: fapolicyd_blocks_cni_plugins}
"25cb90bc2": {no_effect: 'needs a newer Ansible, which Kubespray asserts in its first task'}
"2aafab6c1": {no_effect: mends a use of nerdctl that no release had}
"77069354c": {no_effect: a new feature that is off by default}
"37e004164": {advisory: metallb_gets_thirty_seconds}
"4f85b7508": {advisory: calico_etcd_nodes_share_a_name}
"f8f197e26": {no_effect: changes for the linter}
"b42757d33": {advisory: rhel_activation_key_refused}
"0405af110": {no_effect: a new option for the rules of Cilium's operator}
"5d00b851c": {no_effect: 'spaces in templates, for the linter'}
"78c177566": {no_effect: version updates}
"1d8691988": {no_effect: drops a list of mirrors that held only the main URL}
"13aa32278": {advisory: etcd_member_mistaken_by_prefix}
"788190bec": {no_effect: 'mends the reset''s prompt, which was only broken between two releases'}
"050bd0527": {no_effect: 'a stricter mode for the kubelet''s files, which only root reads'}
"4243003c9": {no_effect: 'mends the reset''s prompt, which was only broken between two releases'}
"b9e386138": {no_effect: a new option for the kubelet}
"36e5d742d": {no_effect: 'names of tasks, for the linter'}
"9613ed878": {advisory: network_manager_given_the_stub_resolver}
"b5ce69cf3": {no_effect: 'reported for the archive of Kata 3.1.3, which no release before the fix could install'}
"2fbbb70ba": {no_effect: 'mends youki''s URL, which was only broken between two releases'}
"7295d13d6": {no_effect: a new option for etcd's metrics}
"2a7c9d27b": {advisory: multus_task_fails_under_limit}
"d21bfb84a": {no_effect: 'the order of keys, for the linter'}
"3b68d6364": {advisory: hubble_relay_waits_for_certificates}
"cf3b3ca6f": {no_effect: removes old entries from /etc/hosts where the operator has turned them off}
"4c37399c7": {no_effect: new options for Hetzner's cloud controller}
"77bda0df1": {check: upgrade.variable_removed, test: 'tests/unit/test_upgrade_checks.py::test_registry_variables'}
"a8c1bccdd": {no_effect: 'only for CRI-O 1.27, which no release before the fix could install'}
"cafe4f135": {no_effect: new options for the kubelet}
"bf29ea55c": {advisory: flatcar_ntp_service_misnamed}
"e1881fae0": {no_effect: installs etcdutl too; the two defects that it brought are decided at their fixes}
"e573a2f6d": {no_effect: a new cloud controller}
"ebd71f6ad": {no_effect: mends a variable's name that no release had yet}
"849752824": {no_effect: version updates of nginx and HAProxy}
"8fef156e8": {no_effect: 'the owner of the CNI''s programs, which run as root either way'}
"9696936b5": {no_effect: mends conditions that were only wrong between two releases}
"c33e4d7bb": {check: installer.task_fails, test: 'tests/integration/rehearsal/test_fixed_by_2_25.py::test_resolv_conf'}
"7dcc22fe8": {advisory: control_plane_loses_its_taint}
"8775dcf92": {advisory: ingress_nginx_elects_controller_idle}
"0107dbc29": {advisory: assertion_unsafe_for_patched_ansible}
