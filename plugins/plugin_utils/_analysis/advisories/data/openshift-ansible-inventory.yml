---
# What openshift-ansible demands of an inventory, but finds out only during the run.
advisories:
  - id: openshift_master_is_no_node
    installer: openshift3
    operations: [cluster, scale]
    each_host: kube_control_plane
    when: host.is_new && !contains(host.groups, 'nodes') && !contains(host.groups, 'new_nodes')
    severity: error
    message: >-
      This master is not made a node, but the control plane runs in a node's static pods. The run fails as it configures
      the master.
    fix: List it under nodes too, or a new master under new_nodes, with a master's openshift_node_group_name.
    source: https://github.com/openshift/openshift-ansible/blob/release-3.11/playbooks/openshift-master/private/config.yml

  - id: openshift_node_has_no_group
    installer: openshift3
    operations: [cluster, scale]
    each_host: k8s_cluster
    when:
      - "!(variables.openshift_node_group_name) && !(variables.skip_sanity_checks)"
      - host.is_new && (contains(host.groups, 'nodes') || contains(host.groups, 'new_nodes'))
    severity: error
    message: This node has no openshift_node_group_name, and the sanity checks stop the run.
    fix: Give it the name of an entry of openshift_node_groups, such as node-config-compute or node-config-master.
    source: https://github.com/openshift/openshift-ansible/blob/release-3.11/roles/lib_utils/action_plugins/node_group_checks.py

  - id: openshift_node_group_unknown
    installer: openshift3
    operations: [cluster, upgrade, scale]
    each_host: k8s_cluster
    when:
      - type(variables.openshift_node_group_name) == 'string' && !(variables.skip_sanity_checks)
      - contains(host.groups, 'new_nodes') || (contains(host.groups, 'nodes') && operation.name != 'scale')
      # An INI file may give the list as a text.
      - >-
        (type(variables.openshift_node_groups) == 'array'
        && !contains(variables.openshift_node_groups[].name, variables.openshift_node_group_name))
        || (type(variables.openshift_node_groups) == 'string'
        && !contains(variables.openshift_node_groups, variables.openshift_node_group_name))
        || (!(is_set.openshift_node_groups) && !matches(variables.openshift_node_group_name,
        '^node-config-(master|infra|compute|master-infra|all-in-one)(-crio)?$'))
    severity: error
    message: openshift_node_groups has no entry with this node's openshift_node_group_name, and the sanity checks stop the run.
    fix: Correct the name, or add the entry. An openshift_node_groups of your own replaces all the usual ones.
    source: https://github.com/openshift/openshift-ansible/blob/release-3.11/roles/lib_utils/action_plugins/node_group_checks.py

  - id: openshift_has_two_network_plugins
    installer: openshift3
    operations: [cluster, upgrade]
    when:
      - >-
        length([variables.openshift_use_flannel, variables.openshift_use_nuage, variables.openshift_use_contiv,
        variables.openshift_use_calico, variables.openshift_use_kuryr, not_null(variables.openshift_use_openshift_sdn, `true`)]
        [?is_on(@)]) > `1`
      - "!(variables.skip_sanity_checks)"
    severity: error
    message: More than one network plugin is on, and the sanity checks stop the run. OpenShift's own is on unless you turn it off.
    fix: 'Leave one of them on. For another than OpenShift''s own, set:'
    set: {openshift_use_openshift_sdn: false}
    source: https://github.com/openshift/openshift-ansible/blob/release-3.11/roles/lib_utils/action_plugins/sanity_checks.py
