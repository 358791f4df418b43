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

  - id: openshift_hostname_refused
    releases: [">=3.10.106 <3.11.0", ">=3.11.74"]
    installer: openshift3
    defect:
      - file: roles/lib_utils/action_plugins/sanity_checks.py
        has: \('openshift_hostname', 'Removed[\s\S]*if item\[0\] in
    operations: [cluster, upgrade, redeploy_certificates, redeploy_ca]
    each_host: k8s_cluster
    when: is_set.openshift_hostname && !(variables.skip_sanity_checks)
    severity: error
    message: This release no longer takes openshift_hostname, and its sanity checks stop the run.
    fix: >-
      Remove it. If an existing Node has another name than its host, give that name in openshift_kubelet_name_override.
    source: https://github.com/openshift/openshift-ansible/commit/8d3509838

  - id: openshift_node_settings_refused
    releases: [">=3.11.74"]
    installer: openshift3
    defect:
      - file: roles/lib_utils/action_plugins/sanity_checks.py
        has: \('openshift_node_labels', .*\n.*'openshift_node_kubelet_args'[\s\S]*if item\[0\] in
    operations: [cluster, upgrade, redeploy_certificates, redeploy_ca]
    each_host: k8s_cluster
    when: (is_set.openshift_node_labels || is_set.openshift_node_kubelet_args) && !(variables.skip_sanity_checks)
    severity: error
    message: >-
      This release no longer takes openshift_node_labels or openshift_node_kubelet_args, and its sanity checks stop the
      run.
    fix: Move them to the labels and the edits of the host's entry in openshift_node_groups.
    source: https://github.com/openshift/openshift-ansible/commit/d3da3edab

  - id: openshift_new_host_refuses_name_override
    releases: [">=3.10.56 <3.11.0", ">=3.11.30"]
    installer: openshift3
    defect:
      - file: playbooks/prerequisites.yml
        has: openshift_kubelet_name_override Cannot be defined for new hosts
      - file: playbooks/openshift-node/scaleup.yml
        has: prerequisites\.yml
    operations: [scale]
    each_host: new_nodes
    when: is_set.openshift_kubelet_name_override && variables.openshift_cloudprovider_kind != 'azure'
    severity: error
    message: Only a host that is a node already may have openshift_kubelet_name_override. The run stops at this one.
    fix: Remove it from this host, and give the host the name that its Node should have.
    source: https://github.com/openshift/openshift-ansible/commit/bb193f2d7

  - id: openshift_named_certificates_need_a_ca
    releases: [">=3.11.319"]
    installer: openshift3
    defect:
      - file: playbooks/init/validate_cert_params.yml
        has: lib_utils_oo_collect\('cafile'\) \| length == 0
    operations: [cluster, upgrade, scale, redeploy_certificates, redeploy_ca]
    when:
      - matches(variables.openshift_master_named_certificates, 'certfile')
      - "!matches(variables.openshift_master_named_certificates, 'cafile')"
      - '!(variables.openshift_named_certificate_omit_cafile)'
    severity: error
    # Of the plays that upgrade, only those of the control plane come by this check.
    error_when: operation.name != 'upgrade' && !(operation.is_limited)
    message: No entry of openshift_master_named_certificates has a cafile, and this release stops for that.
    fix: "Give each entry its signer's certificate as cafile. If the cluster trusts the signer already, set:"
    set: {openshift_named_certificate_omit_cafile: true}
    source: https://github.com/openshift/openshift-ansible/commit/27c5bfad0

  - id: openshift_upgrade_stops_at_near_expiry
    releases: [">=3.11.1"]
    installer: openshift3
    defect:
      - file: playbooks/common/openshift-cluster/upgrades/init.yml
        has: 'name: openshift_certificate_expiry$'
    operations: [upgrade]
    when:
      - '!(is_set.openshift_certificate_expiry_warning_days)'
      - '!(is_set.openshift_certificate_expiry_fail_on_warn) || is_on(variables.openshift_certificate_expiry_fail_on_warn)'
      - certificates[?path == '/etc/origin/master/master.server.crt' && days_left < `182`]
    severity: error
    error_when: '!(operation.is_limited)'
    message: A master's certificate expires within six months, and the upgrade stops for that.
    fix: "Run playbooks/redeploy-certificates.yml first. To upgrade all the same, set:"
    set: {openshift_certificate_expiry_fail_on_warn: false}
    source: https://github.com/openshift/openshift-ansible/commit/b9471f302

  - id: openshift_refuses_old_kernel
    releases: [">=3.10.172 <3.11.0", ">=3.11.143"]
    installer: openshift3
    defect:
      - file: playbooks/init/base_packages.yml
        has: '"7\.6": "3\.10\.0-957\.27\.2'
    operations: [upgrade, scale]
    each_host: k8s_cluster
    when:
      - host.system.id == 'rhel'
      - >-
        (host.system.version == '7.6' && matches(host.kernel, '^3\.10\.0-([68]\d\d|957\.(1?\d|2[0-6]))\.'))
        || (host.system.version == '7.7' && matches(host.kernel, '^3\.10\.0-\d\d\d\.'))
    severity: warning
    message: >-
      This release demands the kernel 3.10.0-957.27.2 of RHEL 7.6, and 3.10.0-1062 of RHEL 7.7. It stops when it comes to
      this host.
    fix: Update the kernel, and reboot.
    source: https://github.com/openshift/openshift-ansible/commit/2d54066fb

  - id: openshift_insecure_ldap_gets_a_ca
    releases: [">=3.10.42 <3.10.52"]
    installer: openshift3
    defect:
      - file: roles/lib_utils/filter_plugins/openshift_master.py
        has: ^ {8}self\._idp\['ca'\] = .*ldap_ca\.crt
    operations: [cluster]
    when:
      - matches(variables.openshift_master_identity_providers, 'LDAPPasswordIdentityProvider')
      - matches(variables.openshift_master_identity_providers, '\binsecure\W+[Tt]rue\b')
    severity: error
    message: The run gives a CA to an LDAP provider that has `insecure`. The API server refuses that pair, and does not start.
    source: https://github.com/openshift/openshift-ansible/commit/e70f4e701

  - id: openshift_takes_audit_policy_for_paths
    releases: [">=3.10.1 <3.10.106", ">=3.11.1 <3.11.73"]
    installer: openshift3
    defect:
      - file: roles/lib_utils/action_plugins/master_check_paths_in_config.py
        lacks: policyConfiguration
    operations: [upgrade, scale, redeploy_certificates, redeploy_ca]
    when: matches(variables.openshift_master_audit_config, 'nonResourceURLs')
    severity: warning
    message: >-
      The run takes each of the audit policy's nonResourceURLs in master-config.yaml for a file outside the folders that
      the static pod mounts, and stops.
    source: https://github.com/openshift/openshift-ansible/commit/24fbcb619

  - id: openshift_refuses_audit_log_path
    releases: [">=3.10.1"]
    installer: openshift3
    defect:
      - file: roles/lib_utils/action_plugins/master_check_paths_in_config.py
        has: ^ALLOWED_DIRS
    operations: [upgrade, scale, redeploy_certificates, redeploy_ca]
    when: matches(variables.openshift_master_audit_config, 'auditFilePath\W+/(?!etc/origin/|var/(lib|log)/origin|dev/null)')
    severity: warning
    message: >-
      The audit log is outside the folders that the API server's static pod mounts. If master-config.yaml has this path
      too, the run stops.
    fix: Move auditFilePath to a file under /var/lib/origin, in the inventory and in each master-config.yaml.
    source: https://github.com/openshift/openshift-ansible/commit/de349e4dc

  - id: openshift_upgrade_restarts_every_switch
    releases: [">=3.10.1 <3.10.106", ">=3.11.1 <3.11.76"]
    installer: openshift3
    defect:
      - file: roles/openshift_sdn/files/sdn-ovs.yaml
        has: 'type: RollingUpdate'
    operations: [upgrade]
    when: '!(is_set.openshift_use_openshift_sdn) || is_on(variables.openshift_use_openshift_sdn)'
    severity: warning
    message: >-
      The upgrade rolls out the pods of Open vSwitch on nodes that are not drained. The pods on each of them lose their
      network for a while.
    source: https://github.com/openshift/openshift-ansible/commit/d0e38807a

  - id: openshift_network_avoids_tainted_nodes
    releases: [">=3.10.1 <3.10.123", ">=3.10.136 <3.10.147", ">=3.11.1 <3.11.42"]
    installer: openshift3
    defect:
      - file: roles/openshift_sdn/files/sdn.yaml
        lacks: '^ {6}tolerations:'
    operations: [upgrade]
    when:
      - '!(is_set.openshift_use_openshift_sdn) || is_on(variables.openshift_use_openshift_sdn)'
      - nodes[].taints[] | [?effect != 'PreferNoSchedule' && !starts_with(key, 'node.kubernetes.io/')]
    severity: warning
    message: The pods of this release's SDN do not tolerate your taints. A tainted node gets no new one, and so no pod network.
    fix: Take the taints off for the upgrade.
    source: https://github.com/openshift/openshift-ansible/commit/4489a6da6

  - id: openshift_upgrade_starts_missing_docker
    releases: [">=3.10.1 <3.11.94"]
    installer: openshift3
    defect:
      - file: roles/openshift_node/tasks/upgrade/restart.yml
        has: openshift_docker_service_name
        lacks: openshift_use_crio_only
    operations: [upgrade]
    each_host: k8s_cluster
    when: is_on(variables.openshift_use_crio_only)
    severity: warning
    message: The upgrade starts Docker on a node that is meant to have only CRI-O. If Docker is not there, it fails.
    source: https://github.com/openshift/openshift-ansible/commit/bc8aefdd3

  - id: openshift_upgrade_forgets_firewalld
    releases: [">=3.10.28 <3.10.43"]
    installer: openshift3
    defect:
      - file: playbooks/common/openshift-cluster/upgrades/init.yml
        has: (ActiveState != 'active'|service_iptables_status\.rc != 0)
    operations: [upgrade]
    each_host: k8s_cluster
    when: is_on(variables.os_firewall_use_firewalld)
    severity: warning
    message: >-
      The upgrade turns os_firewall_use_firewalld off where the service iptables does not run, which is the wrong way
      round. It then treats this host as one without firewalld.
    source: https://github.com/openshift/openshift-ansible/commit/ad312fa51

  - id: openshift_upgrade_needs_newer_client
    releases: [">=3.11.218 <3.11.287"]
    installer: openshift3
    defect:
      - file: roles/openshift_node/tasks/upgrade.yml
        has: 'delete pods\n.*\n +--field-selector'
    operations: [upgrade]
    when: version_in(now.kubelet, '<1.11')
    severity: warning
    message: >-
      The upgrade deletes each node's SDN pods with a flag that `oc delete` of 3.10 does not have. It fails while the
      first master still has that client.
    source: https://github.com/openshift/openshift-ansible/commit/4adc41023

  - id: openshift_needs_registry_url
    releases: [">=3.11.102 <3.11.104"]
    installer: openshift3
    defect:
      - file: roles/container_runtime/tasks/common/pre.yml
        has: openshift_docker_ent_reg in oreg_url$
    operations: [cluster, scale]
    when: variables.openshift_deployment_type == 'openshift-enterprise' && !(is_set.oreg_url)
    severity: warning
    message: The tasks that set up the container runtime read oreg_url, which has no default, and fail.
    fix: Set oreg_url.
    source: https://github.com/openshift/openshift-ansible/commit/0ba7e0f35

  - id: openshift_etcd_image_leaves_the_mirror
    releases: [">=3.10.1 <3.11.100"]
    installer: openshift3
    defect:
      - file: roles/lib_utils/filter_plugins/oo_filters.py
        has: len\(oreg_parts\) >= 3
    operations: [cluster, upgrade]
    when: matches(variables.oreg_url, '^[^/]+\.[^/]+/[^/]+$') && !(is_set.osm_etcd_image) && !(is_set.etcd_image)
    severity: warning
    message: >-
      oreg_url has no folder between its host and the image's name, as with Satellite. The run then takes etcd's image
      from the public registry, which fails without a way there.
    fix: Name the mirror's image, with its tag, in osm_etcd_image.
    source: https://github.com/openshift/openshift-ansible/commit/54f6ec4a7

  - id: openshift_registry_password_in_log
    releases: [">=3.11.1"]
    installer: openshift3
    defect:
      - file: roles/container_runtime/tasks/registry_auth.yml
        has: openshift_additional_registry_credentials
        lacks: no_log
    operations: [cluster, scale]
    when: is_set.openshift_additional_registry_credentials && matches(variables.openshift_additional_registry_credentials, 'password')
    severity: warning
    message: The run loops over openshift_additional_registry_credentials, and Ansible prints each entry with its password.
    fix: Keep the run's output private.
    source: https://github.com/openshift/openshift-ansible/commit/3bcb78c4c

  - id: openshift_registry_waits_for_builds
    releases: [">=3.10.15 <3.10.168", ">=3.11.1 <3.11.142"]
    installer: openshift3
    defect:
      - file: roles/openshift_control_plane/tasks/check_master_api_is_ready.yml
        has: l_core_api_list
        lacks: openshift_deployment_subtype
    operations: [cluster, upgrade]
    when: variables.openshift_deployment_subtype == 'registry'
    severity: warning
    message: The run waits for the API of builds, and fails if this stand-alone registry does not serve it.
    source: https://github.com/openshift/openshift-ansible/commit/7a8e61cf9

  - id: openshift_resolver_overwritten_on_rhel_7_9
    releases: [">=3.10.28 <3.11.318"]
    installer: openshift3
    defect:
      - file: roles/openshift_node/tasks/dnsmasq/network-manager.yml
        has: disable_network_manager_dns \| default\(false\)
    operations: [cluster, scale]
    each_host: k8s_cluster
    when:
      - '!is_on(variables.openshift_node_dnsmasq_disable_network_manager_dns)'
      - host.system.id == 'rhel' && host.system.version == '7.9'
    severity: warning
    message: >-
      On RHEL 7.9, NetworkManager can write /etc/resolv.conf after OpenShift's script has. The node then does not resolve
      the cluster's names.
    set: {openshift_node_dnsmasq_disable_network_manager_dns: true}
    source: https://github.com/openshift/openshift-ansible/commit/aef8c555a

  - id: openshift_mtu_not_detected
    releases: [">=3.10.143 <3.10.150", ">=3.11.110 <3.11.123"]
    installer: openshift3
    defect:
      - file: roles/openshift_facts/library/openshift_facts.py
        has: "'ipv4' in val and val"
      - file: roles/openshift_facts/vars/main.yml
        has: vars_openshift_facts_system_facts
    operations: [cluster]
    when: '!(is_set.openshift_node_sdn_mtu)'
    severity: info
    message: The pod network gets the MTU 1450, whatever the hosts have. If theirs is below 1500, large packets are lost.
    fix: Set openshift_node_sdn_mtu to 50 less than the hosts' MTU.
    source: https://github.com/openshift/openshift-ansible/commit/457348e2b

  - id: openshift_redeploy_backs_up_one_master
    releases: [">=3.10.1 <3.11.154"]
    installer: openshift3
    defect:
      - file: playbooks/openshift-master/private/certificates-backup.yml
        has: master-node-cert-config-backup
        lacks: generated-configs-backup
    operations: [redeploy_certificates]
    when: length(groups.masters) > `1`
    severity: info
    message: The run deletes the certificates of every master, but backs up only those of the first.
    fix: Copy /etc/origin/master on each master first.
    source: https://github.com/openshift/openshift-ansible/commit/9abc50319

  - id: openshift_image_settings_refused
    releases: [">=3.11.74"]
    installer: openshift3
    defect:
      - file: roles/lib_utils/action_plugins/sanity_checks.py
        has: \('oreg_auth_credentials_replace', .*\n.*'oreg_url_master'[\s\S]*'openshift_cockpit_deployer_version'[\s\S]*if item\[0\] in
    operations: [cluster, upgrade, redeploy_certificates, redeploy_ca]
    each_host: k8s_cluster
    when:
      - >-
        is_set.oreg_auth_credentials_replace || is_set.oreg_url_master || is_set.oreg_url_node
        || is_set.openshift_cockpit_deployer_prefix || is_set.openshift_cockpit_deployer_basename
        || is_set.openshift_cockpit_deployer_version
      - '!(variables.skip_sanity_checks)'
    severity: error
    message: >-
      This release no longer takes oreg_auth_credentials_replace, oreg_url_master, oreg_url_node, or the prefix, basename
      and version of openshift_cockpit_deployer. Its sanity checks stop the run.
    fix: Remove them. Name the images in oreg_url and openshift_cockpit_deployer_image.
    source: https://github.com/openshift/openshift-ansible/commit/d3da3edab

  - id: openshift_node_ip_switch_refused
    releases: [">=3.10.147 <3.11.0", ">=3.11.116"]
    installer: openshift3
    defect:
      - file: roles/lib_utils/action_plugins/sanity_checks.py
        has: \('openshift_set_node_ip', [\s\S]*if item\[0\] in
    operations: [cluster, upgrade, redeploy_certificates, redeploy_ca]
    each_host: k8s_cluster
    when: is_set.openshift_set_node_ip && !(variables.skip_sanity_checks)
    severity: error
    message: This release no longer takes openshift_set_node_ip, whatever its value, and its sanity checks stop the run.
    fix: Remove it.
    source: https://github.com/openshift/openshift-ansible/commit/a95b07d95

  - id: openshift_ip_ignored
    releases: [">=3.11.116"]
    installer: openshift3
    defect:
      - file: playbooks/init/cluster_facts.yml
        has: openshift_public_ip
        lacks: openshift_ip\b
    operations: [cluster, scale]
    each_host: k8s_cluster
    when: is_set.openshift_ip && host.is_new
    severity: warning
    message: This release does not read openshift_ip. It takes the address of the host's default route.
    fix: See that the default route leaves by the address that you want, and remove the variable.
    source: https://github.com/openshift/openshift-ansible/commit/9da0db77b

  - id: openshift_takes_crio_off_for_on
    releases: [">=3.10.1 <3.10.28"]
    installer: openshift3
    defect:
      - file: roles/openshift_control_plane/tasks/static_shim.yml
        has: if openshift_use_crio \| default\(False\) else
    operations: [cluster, upgrade]
    each_host: k8s_cluster
    when: variables.openshift_use_crio && !is_on(variables.openshift_use_crio)
    severity: warning
    message: >-
      openshift_use_crio is a text that means no, and some tasks take any text for yes. They install the masters' scripts
      for CRI-O, and an upgrade tries to restart it.
    fix: Remove the variable.
    source: https://github.com/openshift/openshift-ansible/commit/d9bf34678

  - id: openshift_refuses_htpasswd_file_name
    releases: [">=3.10.1 <3.10.28", ">=3.11.1"]
    installer: openshift3
    defect:
      - file: roles/lib_utils/action_plugins/sanity_checks.py
        has: 'if to_bool\(manage_pass\):'
    operations: [cluster, upgrade]
    when:
      - matches(variables.openshift_master_identity_providers, 'HTPasswdPasswordIdentityProvider')
      - matches(variables.openshift_master_identity_providers, '\Wfile(_name|[nN]ame)?\W:')
      - '!(is_set.openshift_master_manage_htpasswd) && !(variables.skip_sanity_checks)'
    severity: error
    message: >-
      An htpasswd provider names its file. The sanity checks do not know that the installer manages that file by default,
      and stop the run.
    set: {openshift_master_manage_htpasswd: true}
    source: https://github.com/openshift/openshift-ansible/commit/c903dfe81

  - id: openshift_lists_an_empty_registry
    releases: [">=3.11.42 <3.11.58"]
    installer: openshift3
    defect:
      - file: roles/container_runtime/templates/registries.conf.j2
        has: l_insecure_crio_registries
    operations: [cluster, scale]
    when: '!(variables.openshift_docker_insecure_registries)'
    severity: warning
    message: >-
      With no insecure registry, the run lists one with an empty name in /etc/containers/registries.conf. Docker may not
      start on that.
    source: https://github.com/openshift/openshift-ansible/commit/06f156097

  - id: openshift_upgrade_needs_the_release_named
    releases: [">=3.11.318 <3.11.386"]
    installer: openshift3
    defect:
      - file: playbooks/common/openshift-cluster/upgrades/init.yml
        has: init/cluster_facts\.yml
      - file: playbooks/init/cluster_facts.yml
        has: 'name: openshift_master_facts'
    operations: [upgrade]
    when: '!(is_set.openshift_release)'
    severity: warning
    message: The upgrade gathers the masters' facts before it has set openshift_release, which they need. It can fail there.
    set: {openshift_release: "3.11"}
    source: https://github.com/openshift/openshift-ansible/commit/8694821bc
