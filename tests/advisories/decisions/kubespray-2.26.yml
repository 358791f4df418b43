---
# Model-labelled.
"4b9349a05": {check: upgrade.version_unknown, test: "tests/unit/test_kubespray_2_25_to_2_28.py::test_a_kubernetes_that_was_dropped"}
"d50f61eae": {no_effect: "Only whitespace at the ends of lines and files."}
"3082fa3d0": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[no_workers]"}
"dedc00661": {no_effect: "Adds the tag system-packages to an existing task."}
"4b82e90dc": {advisory: flatcar_package_install}
"0c8d29462": {check: installer.task_fails, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[undefined_in_2_25]"}
"921b0c0be": {no_effect: "Adds kubelet_max_parallel_image_pulls, whose default keeps pulls serial."}
"edce2b528": {no_effect: "Adds two optional settings for Hubble's buffers."}
"27cb22cee": {no_effect: "Moves the aliases stable and edge of Docker's client on Ubuntu to 26.1. The older client still worked."}
"c35277373": {advisory: node_label_without_name}
"cae266a04": {no_effect: "Updates UpCloud's CSI driver and adds snapshots."}
"0c84175e3": {no_effect: "Updates the containerd package that comes with Docker."}
"817c61695": {no_effect: "Adds an option, off by default, to keep Ubuntu from updating its kernel."}
"db316a566": {no_effect: "Adds an option for further dependencies of the kubelet's unit."}
"88b502f29": {advisory: ingress_nginx_webhook_without_service}
"619938da9": {no_effect: "Adds optional arguments for Cinder's CSI containers."}
"cce585066": {no_effect: "Updates Weave to a community build. The old images still exist."}
"ff18f65a1": {no_effect: "Adds optional node ports for ingress-nginx."}
"348335ece": {no_effect: "Updates cert-manager to 1.14, with its CRDs."}
"413572ece": {no_effect: "Adds a log level for calico-kube-controllers."}
"0bcedd460": {no_effect: "Adds a log level for the local volume provisioner."}
"464cc716d": {advisory: centos_7_mirrors_gone}
"2615805da": {advisory: slow_connection_ends_a_host}
"8f5f75211": {no_effect: "Quotes file modes for the linter. The values stay the same."}
"242edd14f": {advisory: etcd_access_name_not_in_certificate}
"2d194af85": {check: upgrade.limit, test: "tests/unit/test_upgrade_checks.py::test_scaling_with_limit_lacks_addresses"}
"8208a3f04": {no_effect: "Calls the systemd module by its newer name."}
"c0fabccaf": {no_effect: "The flag that it adds was taken out again before any release."}
"2299e49e0": {no_effect: "Only changes the indentation in containerd's TOML, which has no meaning there."}
"468c5641b": {advisory: kube_reservation_ignored}
"351832ba1": {no_effect: "Mends a task for CentOS 7 that no release had without this fix."}
"d469503e8": {no_effect: "Adds log levels for netchecker."}
"54ac5a6de": {check: config.manifests, test: "tests/integration/rehearsal/test_kubespray_2_25_to_2_28.py::test_it_is_caught[kube_ovn_interconnect]"}
"4e99b94dc": {no_effect: "Adds optional hooks after a node's upgrade."}
"343d68037": {advisory: reset_restarts_missing_network_service}
"5f18fe739": {no_effect: "Spares kube-proxy a needless restart. Its rules stay in place while it restarts."}
"cc03ca62b": {advisory: dhclient_empty_name_servers}
"1968db9a5": {advisory: multus_fails_under_limit}
"e43e08c7d": {advisory: kube_vip_first_install}
"fe4cbbccd": {no_effect: "Corrects the name of a task."}
"390d74706": {no_effect: "Updates Kube-OVN to 1.12, with its manifests."}
"0306771c2": {advisory: reset_keeps_cluster_dns}
"ad1ce92b4": {no_effect: "Updates Node Feature Discovery, with its manifests."}
"2f84567a6": {no_effect: "Adds settings for containerd, with containerd's own defaults."}
"961a6a8c9": {advisory: reset_restarts_missing_network_service}
"9a7b021eb": {no_effect: "Writes booleans as true and false for the linter."}
"a3d0ba230": {no_effect: "Removes kubeadm_version, which worked only when it equalled kube_version."}
"776b40a32": {no_effect: "Corrects the name of a task."}
"3d9e4951c": {no_effect: "Takes out a fixed advertise-address that was never in a release."}
"c89ea7e4c": {check: upgrade.setting_stranded, test: "tests/unit/test_upgrade_checks.py::test_a_setting_that_never_reaches_the_manifest"}
"924a97995": {no_effect: "Makes Calico 3.28 the default, with the probe that it needs."}
"acc5e579f": {no_effect: "Mends an option that no release had without this fix."}
"db0138b2f": {advisory: etcd_removal_matches_other_member}
"8a961a60c": {no_effect: "Adds an option to install the Gateway API's CRDs."}
"e744a117d": {no_effect: "Drops a test for versions of systemd that no supported system has."}
"3da6c4fc1": {no_effect: "Makes etcd tell watchers of its progress more often."}
"7f527f619": {advisory: enterprise_linux_7_dropped}
"f9ebd45c7": {no_effect: "Matters only in a clone made with core.symlinks off, which is a setting of Git and not of the run or the cluster."}
"9b122fb5a": {no_effect: "Only whitespace at the ends of lines and files."}
"0d09b19c6": {release: 2.25.1, advisory: calico_3_27_busy_felix}
"c4338687e": {release: 2.26.0, advisory: ingress_nginx_webhook_exploit}
