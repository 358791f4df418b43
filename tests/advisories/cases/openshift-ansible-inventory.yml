---
openshift_master_is_no_node:
  fires: {release: 3.11.306, groups: {nodes: [w1]}}
  near_misses: [{groups: {nodes: [w1], new_nodes: [cp1]}}, {groups: {nodes: [cp1, w1]}}, {operation: upgrade}]
openshift_node_has_no_group:
  fires: {release: 3.11.306, host_variables: {cp1: {openshift_node_group_name: node-config-master}}}
  near_misses:
    - variables: {openshift_node_group_name: node-config-compute}
    - variables: {skip_sanity_checks: true}
    - operation: scale
openshift_node_group_unknown:
  fires: {release: 3.11.306, variables: {openshift_node_group_name: edge}}
  near_misses:
    - variables: {openshift_node_group_name: node-config-master-infra-crio}
    - variables: {openshift_node_groups: [{name: edge, labels: []}]}
    - variables: {openshift_node_groups: "[{'name': 'edge', 'labels': []}]"}
    - operation: scale
openshift_has_two_network_plugins:
  fires: {release: 3.11.306, variables: {openshift_use_calico: "true"}}
  near_misses: [{variables: {openshift_use_calico: "false"}}, {variables: {openshift_use_openshift_sdn: "False"}}]
