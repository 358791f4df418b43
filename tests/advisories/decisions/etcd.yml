---
# Model-labelled. The fixes in etcd's changelogs, and the warnings in its upgrade guides.
etcd-7298a332: {no_effect: 'concerns only output, logs or metrics'}
etcd-595ec247: {no_effect: hardens against a client or peer that has a certificate already}
etcd-2e12a7fe: {no_effect: hardens against a client or peer that has a certificate already}
etcd-b26c2089: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-097f9b95: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-1b7fb7a5: {no_effect: concerns an option or a command that neither installer uses}
etcd-ba4033ce: {no_condition: depends on the history of the cluster's members}
etcd-a4e0bd80: {no_effect: 'concerns only output, logs or metrics'}
etcd-42cc52bf: {check: upgrade.etcd_health, test: 'tests/unit/test_upgrade_checks.py::test_etcd_without_a_quorum'}
etcd-9d136be0: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-ec69a121: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-4bfdaf2c: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-920ec011: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-59527b67: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-27fe04d5: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-77ae9fcd: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-a7806b46: {no_effect: concerns an option or a command that neither installer uses}
etcd-14d23aa2: {check: upgrade.etcd_version, test: 'tests/unit/test_upgrade_checks.py::test_the_floor_of_etcd_under_kubeadm'}
etcd-c2b0cefb: {no_effect: 'concerns only output, logs or metrics'}
etcd-21b9259b: {no_condition: 'needs --force-new-cluster, which is given by hand'}
etcd-7cc49473: {check: upgrade.etcd_version, test: 'tests/unit/test_upgrade_checks.py::test_the_floor_of_etcd_under_kubeadm'}
etcd-435ac5a5: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-d745fb01: {advisory: etcd_defragmentation_races_with_a_snapshot}
etcd-24d576ea: {no_effect: 'concerns only output, logs or metrics'}
etcd-2ab2de1f: {no_effect: 'concerns only output, logs or metrics'}
etcd-313d2b76: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-d3c64a63: {no_condition: 'needs --force-new-cluster, which is given by hand'}
etcd-39f5ed8e: {no_condition: 'depends on what the v2 store holds, which the guard does not read'}
etcd-a527a0f0: {check: upgrade.etcd_version, test: 'tests/unit/test_upgrade_checks.py::test_the_floor_of_etcd_under_kubeadm'}
etcd-0ddb4238: {no_effect: 'concerns only output, logs or metrics'}
etcd-9c50fdb3: {no_effect: concerns speed or memory}
etcd-af123536: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-9252471c: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-d859557d: {no_effect: concerns speed or memory}
etcd-83e2417b: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-32e041cc: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-ea5c0b54: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-dc6eaa37: {no_effect: concerns speed or memory}
etcd-fa4f713a: {no_effect: 'concerns only output, logs or metrics'}
etcd-e40f0ba2: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-dbfeb838: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-4cf37fca: {no_condition: depends on the history of the cluster's members}
etcd-0f598855: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-fb42aba8: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-1466be27: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-cf1e6a55: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-b64963a5: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-ddc37fb2: {no_effect: concerns speed or memory}
etcd-94815343: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-eafc87b4: {no_effect: concerns an option or a command that neither installer uses}
etcd-a5dc2b13: {no_effect: hardens against a client or peer that has a certificate already}
etcd-a2c4a6c5: {no_effect: concerns an option or a command that neither installer uses}
etcd-51ad5788: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-a1c606b7: {no_effect: concerns an option or a command that neither installer uses}
etcd-3b09627e: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-e600d5aa: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-79353356: {no_effect: concerns an option or a command that neither installer uses}
etcd-86a56d47: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-014ef40d: {no_effect: 'concerns only output, logs or metrics'}
etcd-eddc2708: {no_effect: 'concerns only output, logs or metrics'}
etcd-cee8f8b1: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-9cd3c7ac: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-c7163571: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-8af0a371: {no_effect: 'concerns only output, logs or metrics'}
etcd-d38cfb95: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-a7dfad61: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-fd0e6f7d: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-63e90175: {no_condition: depends on the history of the cluster's members}
etcd-9fbe56ab: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-f53569aa: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-98da5d9a: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-479e68a1: {advisory: etcd_revision_drifts_in_defragmentation}
etcd-45690ea6: {no_effect: 'concerns only output, logs or metrics'}
etcd-4e834698: {no_condition: needs a peer's name to vanish from DNS}
etcd-878601d2: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-9d15e76d: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-b4d7f2bd: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-922e5f86: {no_effect: concerns an option or a command that neither installer uses}
etcd-4fbc8c8f: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-24e497b1: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-49fc379a: {no_effect: 'concerns only output, logs or metrics'}
etcd-7acbb4e1: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-a595f99b: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-c1495c97: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-7c4d0cf2: {no_effect: concerns an option or a command that neither installer uses}
etcd-2e96a99e: {no_effect: 'only with etcd''s own users and roles, which neither installer turns on'}
etcd-1d31d490: {no_effect: a new endpoint for probes}
etcd-404b7b3a: {no_effect: 'concerns only output, logs or metrics'}
etcd-691e9f81: {advisory: etcd_loses_transactions_when_killed}
etcd-359940ce: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-c2432b36: {advisory: etcd_loses_transactions_when_killed}
etcd-5571f2dd: {no_effect: concerns speed or memory}
etcd-9d80fd6b: {no_effect: 'concerns only output, logs or metrics'}
etcd-b5311ccc: {no_effect: concerns an option or a command that neither installer uses}
etcd-a0e1e88a: {no_condition: 'needs a crash, a full disk or a damaged file at the wrong moment'}
etcd-b552eca5: {no_condition: 'a rare race in reads, watches or leases, at any time and not in a run'}
etcd-add0bef6: {no_effect: concerns an option or a command that neither installer uses}
etcd-1a2785f4: {no_condition: depends on the history of the cluster's members}
etcd-49c0c2ad: {no_effect: concerns speed or memory}
etcd-c2615afd: {no_effect: 'concerns only output, logs or metrics'}
etcd-c598a6e0: {no_effect: 'concerns only output, logs or metrics'}
etcd-e774606d: {no_effect: 'concerns only output, logs or metrics'}
etcd-f984f720: {advisory: etcd_fails_to_replay_a_promotion}
etcd-d0cdbc32: {check: upgrade.etcd_version, test: 'tests/unit/test_upgrade_checks.py::test_the_floor_of_etcd_under_kubeadm'}
etcd-10e431f4: {no_condition: 'needs --force-new-cluster, which is given by hand'}
etcd-1cac1dc8: {advisory: etcdctl_refuses_its_environment}
etcd-guide-61cfa86d: {no_condition: 'depends on what the v2 store holds, which the guard does not read'}
etcd-guide-380e0ea0: {no_effect: 'explains, and demands nothing'}
etcd-guide-3a152222: {no_effect: 'explains, and demands nothing'}
etcd-guide-eacbc1b8: {check: upgrade.etcd_version, test: 'tests/unit/test_upgrade_checks.py::test_the_floor_of_etcd'}
etcd-guide-b5f48684: {check: upgrade.etcd_health, test: 'tests/unit/test_upgrade_checks.py::test_etcd_without_a_quorum'}
etcd-guide-b5dd26f0: {check: upgrade.etcd_version, test: 'tests/unit/test_upgrade_checks.py::test_the_floor_of_etcd_under_kubeadm'}
etcd-guide-e97e778d: {no_condition: 'depends on what the v2 store holds, which the guard does not read'}
etcd-guide-7213f466: {no_condition: 'depends on what the v2 store holds, which the guard does not read'}
etcd-guide-ab8e2ce3: {no_condition: 'depends on what the v2 store holds, which the guard does not read'}
etcd-guide-ef331da2: {check: upgrade.etcd_flag_removed, test: 'tests/unit/test_upgrade_checks.py::test_a_flag_that_etcd_has_removed'}
etcd-guide-06f1c509: {check: upgrade.etcd_version, test: 'tests/unit/test_upgrade_checks.py::test_the_floor_of_etcd'}
