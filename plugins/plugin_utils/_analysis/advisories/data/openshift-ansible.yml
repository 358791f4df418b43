---
advisories:
  - id: openshift_upgrade_ignores_package_version
    releases: [">=3.10.28 <3.11.154"]
    installer: openshift3
    defect:
      - file: playbooks/openshift-master/private/upgrade.yml
        has: '- openshift_cli$'
    operations: [upgrade]
    when: is_set.openshift_pkg_version
    severity: warning
    message: >-
      The upgrade updates the client's package on the masters, which pulls the other packages up to the newest version
      that the repositories have, whatever openshift_pkg_version says.
    fix: Keep later versions out of the masters' repositories.
    source: https://github.com/openshift/openshift-ansible/commit/9fac075cd

  - id: openshift_etcd_image_without_tag
    installer: openshift3
    operations: [cluster, upgrade]
    when: is_set.osm_etcd_image && !matches(variables.osm_etcd_image, ':')
    severity: error
    message: >-
      osm_etcd_image has no tag. From 3.11.86 on the run stops for that, and earlier releases start the newest etcd on
      the cluster's data.
    fix: Add the tag of the version that this release of OpenShift uses, or remove osm_etcd_image.
    source: https://github.com/openshift/openshift-ansible/commit/a197849d1

  - id: openshift_upgrade_takes_etcd_override_for_path
    releases: [">=3.10.1 <3.10.113", ">=3.11.1 <3.11.84"]
    installer: openshift3
    defect:
      - file: roles/lib_utils/action_plugins/master_check_paths_in_config.py
        lacks: etcd-servers-overrides
    operations: [upgrade]
    when: variables.osm_api_server_args."etcd-servers-overrides"
    severity: warning
    message: >-
      The upgrade takes each entry of etcd-servers-overrides in master-config.yaml for a file outside the folders that
      the static pod mounts, and stops.
    source: https://github.com/openshift/openshift-ansible/commit/f47368ff7

  - id: openshift_upgrade_skips_etcd_nodes
    releases: [">=3.10.13 <3.10.147", ">=3.11.1 <3.11.95"]
    installer: openshift3
    defect:
      - file: playbooks/common/openshift-cluster/upgrades/initialize_nodes_to_upgrade.yml
        has: not in dedicated_etcds
    operations: [upgrade]
    each_host: etcd
    when: contains(host.groups, 'nodes') && !contains(host.groups, 'masters')
    severity: warning
    message: The upgrade leaves out the nodes that run etcd and are no masters. This one stays at its old version.
    source: https://github.com/openshift/openshift-ansible/commit/ad600d812

  - id: openshift_upgrade_label_may_select_all_nodes
    releases: [">=3.10.1 <3.11.319"]
    installer: openshift3
    defect:
      - file: playbooks/common/openshift-cluster/upgrades/initialize_nodes_to_upgrade.yml
        lacks: l_kubelet_node_name
    operations: [upgrade]
    when: is_set.openshift_upgrade_nodes_label
    severity: warning
    message: >-
      The upgrade finds the hosts of the labelled Nodes by name. If no name fits, as with short names for Nodes and full
      ones for hosts, it upgrades every node.
    fix: See that each labelled Node has the full name of its host.
    source: https://github.com/openshift/openshift-ansible/commit/fe3ff44cc

  - id: openshift_upgrade_unmounts_crio_storage
    releases: [">=3.10.1 <3.11.58"]
    installer: openshift3
    defect:
      - file: roles/openshift_node/files/clean-up-crio-pods.sh
        has: '^umount -R /var/lib/containers/storage$'
    operations: [upgrade]
    each_host: k8s_cluster
    when: is_on(variables.openshift_use_crio)
    severity: warning
    message: >-
      The upgrade unmounts /var/lib/containers/storage. If that is a volume of its own, CRI-O then fills the file system
      under it.
    source: https://github.com/openshift/openshift-ansible/commit/afb989e1f

  - id: openshift_redeploy_restarts_missing_docker
    releases: [">=3.10.1 <3.10.136", ">=3.11.1 <3.11.104"]
    installer: openshift3
    defect:
      - file: playbooks/openshift-node/private/restart.yml
        has: 'name: docker'
        lacks: openshift_use_crio_only
      - file: playbooks/redeploy-certificates.yml
        has: openshift-node/private/restart
        lacks: openshift_node_restart_docker_required
    operations: [redeploy_certificates]
    each_host: k8s_cluster
    when: is_on(variables.openshift_use_crio_only) && variables.openshift_node_restart_docker_required != `false`
    severity: error
    message: The run restarts Docker, which this node does not have. It fails there, with the certificates half replaced.
    set: {openshift_node_restart_docker_required: false}
    source: https://github.com/openshift/openshift-ansible/commit/e2e4b16d0

  - id: openshift_redeploy_reads_unset_metrics_variable
    releases: [">=3.11.143 <3.11.154"]
    installer: openshift3
    defect:
      - file: playbooks/metrics-server/private/redeploy-certificates.yml
        has: 'when: openshift_metrics_server_install \| bool'
    operations: [redeploy_certificates]
    when: '!(is_set.openshift_metrics_server_install)'
    severity: error
    message: >-
      The play for metrics-server reads a variable that has no default there. The run fails before it renews the
      certificates of the monitoring stack and the service catalog.
    fix: "If the cluster has no metrics-server, set:"
    set: {openshift_metrics_server_install: false}
    source: https://github.com/openshift/openshift-ansible/commit/a319fabfb

  - id: openshift_upgrade_installs_unwanted_brokers
    releases: [">=3.10.1 <3.10.77", ">=3.11.1 <3.11.45"]
    installer: openshift3
    defect:
      - file: playbooks/common/openshift-cluster/upgrades/upgrade_components.yml
        has: 'name: ansible_service_broker'
        lacks: ansible_service_broker_install
    operations: [upgrade]
    when:
      - '!(is_set.openshift_enable_service_catalog) || is_on(variables.openshift_enable_service_catalog)'
      - >-
        (is_set.ansible_service_broker_install && !is_on(variables.ansible_service_broker_install))
        || (is_set.template_service_broker_install && !is_on(variables.template_service_broker_install))
    severity: warning
    message: The upgrade runs the tasks of both service brokers, also of one that the inventory turns off.
    source: https://github.com/openshift/openshift-ansible/commit/06b0dbf8d

  - id: openshift_waits_forever_under_later_ansible
    releases: [">=3.10.1 <3.10.149", ">=3.11.1 <3.11.116"]
    installer: openshift3
    defect:
      - file: roles/openshift_control_plane/tasks/main.yml
        has: control_plane_pods\.results
      - file: roles/lib_utils/callback_plugins/aa_version_requirement.py
        lacks: 2\.8\.0
    operations: [cluster]
    severity: info
    message: >-
      Under Ansible 2.8 or later, this release never sees the control plane's pods, and fails after a long wait. It does
      not refuse those versions, and the guard cannot tell which one will run it.
    fix: Run it with Ansible 2.7 or earlier.
    source: https://github.com/openshift/openshift-ansible/commit/3c3204335
