---
# Model-labelled. The required actions and removals in the proposals for release notes, by the number that each cites.
# Those of 2.30 are from a copy of its notes, and from the commits between v2.29.0 and v2.30.0.
note-9929:
  release: 2.22.0
  no_effect: only drops from the docs a value that Cilium had removed
note-9718:
  release: 2.22.0
  check: upgrade.variable_removed
  test: tests/unit/test_kubespray_2_25_to_2_28.py::test_a_variable_that_is_no_longer_read
note-9845:
  release: 2.22.0
  no_effect: crun is installed into bin_dir, like the other programs
note-10100:
  release: 2.22.0
  check: upgrade.variable_removed
  test: tests/unit/test_dropped_since_2_28.py::test_a_setting_for_what_is_gone
note-10097:
  release: 2.22.0
  check: host.system
  test: tests/unit/host/test_system.py::test_a_distribution_is_judged_by_the_release
note-10066:
  release: 2.22.0
  no_effect: the same files come from another address
note-10464:
  release: 2.24.0
  advisory: control_plane_loses_its_taint
note-10420:
  release: 2.24.0
  check: upgrade.version_unknown
  test: tests/unit/test_kubespray_2_25_to_2_28.py::test_a_kubernetes_that_was_dropped
note-10642:
  release: 2.24.0
  no_effect: only drops notes from the docs
note-10817:
  release: 2.25.0
  check: upgrade.version_unknown
  test: tests/unit/test_kubespray_2_25_to_2_28.py::test_a_kubernetes_that_was_dropped
note-10889:
  release: 2.25.0
  no_effect: only drops a page of the docs
note-10107:
  release: 2.23.0
  check: host.system
  test: tests/unit/host/test_system.py::test_a_distribution_is_judged_by_the_release
note-10034:
  release: 2.23.0
  no_effect: an Ansible that is too old is refused by the first task
note-10234:
  release: 2.23.0
  check: upgrade.version_unknown
  test: tests/unit/test_kubespray_2_25_to_2_28.py::test_a_kubernetes_that_was_dropped
note-11344:
  release: 2.26.0
  check: host.system
  test: tests/unit/host/test_system.py::test_a_distribution_is_judged_by_the_release
note-11347:
  release: 2.26.0
  check: host.system
  test: tests/unit/host/test_system.py::test_a_distribution_is_judged_by_the_release
note-11473:
  release: 2.26.0
  no_effect: kubeadm_version worked only when it equalled kube_version
note-11221:
  release: 2.26.0
  check: upgrade.version_unknown
  test: tests/unit/test_kubespray_2_25_to_2_28.py::test_a_kubernetes_that_was_dropped
note-11521:
  release: 2.27.0
  check: upgrade.variable_reshaped
  test: tests/unit/test_upgrade_checks.py::test_kubeadm_patches_in_the_old_form
note-11567:
  release: 2.27.0
  advisory: static_token_file_not_made
note-10643:
  release: 2.27.0
  advisory: kubelet_flags_as_text
note-11559:
  release: 2.27.0
  no_effect: k8s_cluster may now be left out of the inventory
note-11710:
  release: 2.27.0
  check: upgrade.kubeadm_health
  test: tests/unit/test_upgrade_checks.py::test_the_health_job_has_no_node
note-11872:
  release: 2.28.0
  check: host.python
  test: tests/unit/host/test_system.py::test_bindings_for_a_python_that_ansible_has_dropped
note-11824:
  release: 2.28.0
  check: upgrade.variable_removed
  test: tests/unit/test_kubespray_2_25_to_2_28.py::test_a_variable_that_is_no_longer_read
note-11890:
  release: 2.28.0
  check: upgrade.variable_reshaped
  test: tests/unit/test_upgrade_checks.py::test_other_forms
note-11901:
  release: 2.28.0
  check: upgrade.variable_removed
  test: tests/unit/test_upgrade_checks.py::test_etcd_kubeadm_enabled
note-11763:
  release: 2.28.0
  check: upgrade.variable_removed
  test: tests/unit/test_kubespray_2_25_to_2_28.py::test_a_variable_that_is_no_longer_read
note-12382:
  release: 2.29.0
  advisory: load_balancer_name_not_in_hosts_file
note-11994:
  release: 2.29.0
  no_effect: CoreDNS no longer prefers the control plane, and works on any node
note-12230:
  release: 2.29.0
  check: upgrade.variable_removed
  test: tests/unit/test_dropped_since_2_28.py::test_a_setting_for_what_is_gone
note-12228:
  release: 2.29.0
  check: upgrade.tags
  test: tests/unit/test_upgrade_checks.py::test_a_tag_that_changed_its_name
note-12475:
  release: 2.29.0
  no_effect: the list of conntrack's modules had only one useful value
note-12233:
  release: 2.29.0
  advisory: crio_dropped_on_ubuntu_20
note-12821:
  release: 2.30.0
  advisory: containerd_keeps_unpacked_layers
note-12624:
  release: 2.30.0
  check: host.balancer_unreachable
  test: tests/integration/test_path_probes.py::test_the_load_balancer
note-12549:
  release: 2.30.0
  check: upgrade.version_unknown
  test: tests/unit/test_upgrade_checks.py::test_a_minor_that_the_release_has_dropped
note-12735:
  release: 2.30.0
  check: installer.task_fails
  test: tests/integration/rehearsal/test_kubespray_defects_since_2_28.py::test_a_pinned_version_whose_checksum_was_dropped
note-12771:
  release: 2.30.0
  advisory: cilium_cannot_move_to_helm
note-12908:
  release: 2.30.0
  check: upgrade.variable_removed
  test: tests/unit/test_dropped_since_2_28.py::test_a_setting_for_what_is_gone
note-12765:
  release: 2.30.0
  check: upgrade.tags
  test: tests/unit/test_upgrade_checks.py::test_a_tag_that_changed_its_name
note-12872:
  release: 2.30.0
  advisory: load_balancer_name_not_in_hosts_file
note-12815:
  release: 2.30.0
  advisory: kube_vip_too_old_for_its_manifest
note-12724:
  release: 2.30.0
  no_effect: drops paths for Calico versions that could not be chosen
note-12820:
  release: 2.30.0
  no_effect: drops two keys that containerd ignored
note-12639:
  release: 2.30.0
  no_effect: despite its title, it only removes a comment from a script in contrib
note-12812:
  release: 2.31.0
  check: host.cgroups
  test: tests/unit/host/test_system.py::test_cgroup_v1_under_a_kubelet_that_refuses_it
note-12767:
  release: 2.31.0
  check: upgrade.variable_removed
  test: tests/unit/test_dropped_since_2_28.py::test_a_setting_for_what_is_gone
note-12858:
  release: 2.31.0
  check: upgrade.variable_removed
  test: tests/unit/test_dropped_since_2_28.py::test_a_setting_for_what_is_gone
note-12942:
  release: 2.31.0
  no_effect: the list of removed variables that it asserts is empty
note-13046:
  release: 2.31.0
  no_effect: renames a variable that only its default fitted
