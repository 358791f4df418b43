---
# Model-labelled. The required actions, known issues and fixes of kubeadm in Kubernetes' release notes.
kubernetes-100350: {no_effect: a new option or ability}
kubernetes-100612: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-101082: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-101110: {no_effect: a new option or ability}
kubernetes-101129: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-101272: {check: hardening.feature_gate, test: 'tests/unit/hardening/test_names.py::test_a_variable_of_kubespray'}
kubernetes-101449: {no_effect: a new option or ability}
kubernetes-101534: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-101542: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-101600: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-101647: {no_condition: depends on settings of a component that no condition can ask}
kubernetes-101685: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-101977: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-102133: {check: host.cgroups, test: 'tests/unit/host/test_system.py::test_cgroup_drivers_that_differ'}
kubernetes-102412: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-102414: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-102502: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-102673: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-103063: {no_effect: deprecates what still works}
kubernetes-103168: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-103245: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-103313: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-103553: {no_effect: 'says that nothing is to be done, or concerns a gate that is off'}
kubernetes-95387: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-96216: {no_condition: depends on settings of a component that no condition can ask}
kubernetes-98866: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-99023: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-99178: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-99647: {check: host.cgroups, test: 'tests/unit/host/test_system.py::test_cgroup_drivers_that_differ'}
kubernetes-99729: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-b93e1170: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-31c1c4c8: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-104065: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-104134: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-104389: {no_effect: deprecates what still works}
kubernetes-104624: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-104854: {no_effect: changes only a message or an output}
kubernetes-104942: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-105327: {no_effect: concerns a dry run or a command that no installation or upgrade uses}
kubernetes-105424: {check: hardening.flag, test: 'tests/unit/hardening/test_names.py::test_a_variable_of_kubespray'}
kubernetes-105649: {no_effect: changes only a message or an output}
kubernetes-105992: {no_effect: concerns Windows}
kubernetes-106123: {no_effect: a new option or ability}
kubernetes-106146: {no_effect: 'renames a metric, or moves a log'}
kubernetes-96345: {no_condition: depends on settings of a component that no condition can ask}
kubernetes-101028: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-104732: {check: hardening.flag, test: 'tests/unit/hardening/test_names.py::test_a_variable_of_kubespray'}
kubernetes-106854: {no_effect: a new option or ability}
kubernetes-106891: {no_effect: a new option or ability}
kubernetes-107009: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-107013: {no_effect: deprecates what still works}
kubernetes-107207: {no_condition: depends on settings of a component that no condition can ask}
kubernetes-107317: {no_condition: depends on settings of a component that no condition can ask}
kubernetes-107533: {check: upgrade.old_taint, test: 'tests/unit/test_upgrade_checks.py::test_an_add_on_that_knows_only_the_old_taint'}
kubernetes-107554: {no_effect: 'says that nothing is to be done, or concerns a gate that is off'}
kubernetes-107785: {no_effect: changes only a message or an output}
kubernetes-107982: {no_effect: concerns a dry run or a command that no installation or upgrade uses}
kubernetes-108309: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-108410: {no_effect: concerns a dry run or a command that no installation or upgrade uses}
kubernetes-108769: {no_effect: concerns Windows}
kubernetes-109074: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-109089: {no_effect: deprecates what still works}
kubernetes-97252: {check: hardening.flag, test: 'tests/unit/hardening/test_names.py::test_a_variable_of_kubespray'}
kubernetes-108624: {no_condition: depends on settings of a component that no condition can ask}
kubernetes-108797: {check: upgrade.removed_api, test: 'tests/unit/test_upgrade_checks.py::test_requests_for_a_removed_api'}
kubernetes-109111: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-109819: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-109840: {no_condition: depends on how the hosts' files or taints were changed by hand}
kubernetes-109938: {no_effect: deprecates what still works}
kubernetes-110072: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-110134: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-110333: {no_effect: concerns Windows}
kubernetes-110593: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-110656: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-110709: {no_effect: concerns a dry run or a command that no installation or upgrade uses}
kubernetes-110791: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-110837: {no_effect: concerns how a reset or a check cleans up}
kubernetes-111017: {no_effect: concerns a dry run or a command that no installation or upgrade uses}
kubernetes-111119: {no_effect: 'says that nothing is to be done, or concerns a gate that is off'}
kubernetes-111255: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-111383: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-111618: {advisory: upgrade_removes_volume_plugins}
kubernetes-111619: {advisory: upgrade_removes_volume_plugins}
kubernetes-111620: {advisory: upgrade_removes_volume_plugins}
kubernetes-110972: {no_effect: concerns how a reset or a check cleans up}
kubernetes-111277: {no_effect: changes only a message or an output}
kubernetes-111512: {no_effect: a new option or ability}
kubernetes-111973: {check: upgrade.removed_api, test: 'tests/unit/test_upgrade_checks.py::test_requests_for_a_removed_api'}
kubernetes-112508: {no_effect: a new option or ability}
kubernetes-112751: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-86139: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-113998: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-114176: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-114338: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-114455: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-115038: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-115331: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-115420: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-115575: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-116074: {no_effect: a new option or ability}
kubernetes-116255: {check: hardening.feature_gate, test: 'tests/unit/hardening/test_names.py::test_a_variable_of_kubespray'}
kubernetes-116299: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-116332: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-116558: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-117660: {no_effect: a new option or ability}
kubernetes-117724: {no_effect: concerns how a reset or a check cleans up}
kubernetes-117727: {no_effect: 'renames a metric, or moves a log'}
kubernetes-117835: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-117861: {no_effect: concerns Windows}
kubernetes-117919: {no_effect: changes only a message or an output}
kubernetes-117984: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-118069: {advisory: kubeadm_waits_for_unchanged_etcd}
kubernetes-118143: {no_effect: deprecates what still works}
kubernetes-118270: {no_effect: changes only a message or an output}
kubernetes-118303: {no_effect: deprecates what still works}
kubernetes-118551: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-118552: {no_effect: deprecates what still works}
kubernetes-119351: {no_effect: a new option or ability}
kubernetes-117720: {no_condition: depends on settings of a component that no condition can ask}
kubernetes-119346: {no_effect: concerns a dry run or a command that no installation or upgrade uses}
kubernetes-119753: {no_effect: concerns how a reset or a check cleans up}
kubernetes-119859: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-120072: {no_effect: a new option or ability}
kubernetes-120514: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-120549: {advisory: kubeadm_waits_for_unchanged_etcd}
kubernetes-120788: {no_effect: concerns a dry run or a command that no installation or upgrade uses}
kubernetes-120828: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-121305: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-121837: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-121841: {no_effect: a new option or ability}
kubernetes-bd826fa0: {advisory: evented_pleg_breaks_static_pods}
kubernetes-f73dea01: {no_effect: 'says that nothing is to be done, or concerns a gate that is off'}
kubernetes-122530: {no_effect: concerns how a reset or a check cleans up}
kubernetes-122735: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-123077: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-123093: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-123171: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-123406: {no_condition: depends on how the hosts' files or taints were changed by hand}
kubernetes-123461: {no_effect: changes only a message or an output}
kubernetes-123492: {no_effect: changes only a message or an output}
kubernetes-123555: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-122082: {check: hardening.flag, test: 'tests/unit/hardening/test_names.py::test_a_variable_of_kubespray'}
kubernetes-122234: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-123102: {no_condition: depends on how the hosts' files or taints were changed by hand}
kubernetes-124038: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-124361: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-124480: {advisory: kubeadm_resets_kubelet_configuration}
kubernetes-124503: {advisory: kubeadm_job_needs_the_only_node}
kubernetes-124505: {check: hardening.admission_plugin, test: 'tests/unit/hardening/test_names.py::test_a_variable_of_kubespray'}
kubernetes-124544: {advisory: upgrade_removes_ceph_volumes}
kubernetes-124546: {advisory: upgrade_removes_ceph_volumes}
kubernetes-124665: {no_effect: concerns Windows}
kubernetes-124815: {check: hardening.feature_gate, test: 'tests/unit/hardening/test_names.py::test_a_variable_of_kubespray'}
kubernetes-125163: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-125197: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-125265: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-125388: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-125396: {no_effect: a new option or ability}
kubernetes-125480: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-125566: {no_effect: a new option or ability}
kubernetes-125779: {no_effect: concerns a dry run or a command that no installation or upgrade uses}
kubernetes-125797: {no_effect: deprecates what still works}
kubernetes-126108: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-126113: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-126224: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-124003: {no_condition: depends on settings of a component that no condition can ask}
kubernetes-126022: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-126465: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-126620: {advisory: kubelet_cannot_read_resize_state}
kubernetes-127333: {no_effect: concerns how a reset or a check cleans up}
kubernetes-127491: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-127650: {no_effect: changes only a message or an output}
kubernetes-128003: {check: hardening.feature_gate, test: 'tests/unit/hardening/test_names.py::test_a_variable_of_kubespray'}
kubernetes-128118: {no_effect: changes only a message or an output}
kubernetes-128359: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-128374: {no_effect: a new option or ability}
kubernetes-d9b05274: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-128971: {no_effect: a new option or ability}
kubernetes-129006: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-129023: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-129370: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-129401: {check: host.kernel, test: 'tests/unit/host/test_system.py::test_kubeadm_verifies_the_kernel_of_an_upgrade_only_in_later_versions'}
kubernetes-129418: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-129452: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-129594: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-129859: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-130202: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-130401: {no_condition: depends on settings of a component that no condition can ask}
kubernetes-130711: {no_effect: a new option or ability}
kubernetes-131036: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-130161: {check: hardening.flag, test: 'tests/unit/hardening/test_names.py::test_a_variable_of_kubespray'}
kubernetes-130720: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-130782: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-131215: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-131563: {no_effect: changes only a message or an output}
kubernetes-131837: {check: upgrade.static_pod_refused, test: 'tests/unit/test_upgrade_checks.py::test_a_static_pod_that_refers_to_the_api'}
kubernetes-131845: {no_effect: 'renames a metric, or moves a log'}
kubernetes-131989: {no_condition: depends on what workloads expect of Kubernetes}
kubernetes-132000: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-132258: {no_effect: changes only a message or an output}
kubernetes-133023: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-133513: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-133697: {no_condition: depends on settings of a component that no condition can ask}
kubernetes-133779: {check: hardening.flag, test: 'tests/unit/hardening/test_names.py::test_a_variable_of_kubespray'}
kubernetes-134007: {no_effect: concerns a dry run or a command that no installation or upgrade uses}
kubernetes-134265: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-134298: {check: host.cgroups, test: 'tests/unit/host/test_system.py::test_cgroup_v1_under_a_kubelet_that_refuses_it'}
kubernetes-134319: {advisory: kubeadm_looks_for_node_by_hostname}
kubernetes-134433: {no_effect: changes only a message or an output}
kubernetes-134588: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-134715: {no_effect: changes only a message or an output}
kubernetes-134744: {check: host.cgroups, test: 'tests/unit/host/test_system.py::test_cgroup_v1_under_a_kubelet_that_refuses_it'}
kubernetes-134784: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-134947: {no_condition: 'depends on volumes, drivers or alpha objects that the guard does not read'}
kubernetes-135148: {no_effect: a new option or ability}
kubernetes-135393: {no_effect: 'concerns those who write plugins, drivers or tests'}
kubernetes-135400: {no_effect: changes a default or a file; the cluster ran either way}
kubernetes-136014: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-136127: {advisory: kubeadm_refuses_empty_flags_file}
kubernetes-136399: {no_effect: 'renames a metric, or moves a log'}
kubernetes-136423: {no_condition: depends on patches or settings of kubeadm that no condition can ask}
kubernetes-136483: {no_effect: 'renames a metric, or moves a log'}
kubernetes-137251: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-137494: {no_effect: concerns how a reset or a check cleans up}
kubernetes-138390: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-138403: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-138449: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-138692: {no_condition: 'depends on the flags, file or environment that your own playbook gives kubeadm'}
kubernetes-138852: {no_effect: changes only a message or an output}
kubernetes-138853: {no_effect: changes only a message or an output}
kubernetes-138939: {no_effect: changes only a message or an output}
kubernetes-138957: {advisory: new_api_server_cannot_reach_kubelets}
kubernetes-139339: {no_effect: concerns a dry run or a command that no installation or upgrade uses}
kubernetes-139667: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-139842: {no_condition: a race or a passing fault while a member joins or starts}
kubernetes-139989: {no_effect: changes only a message or an output}
