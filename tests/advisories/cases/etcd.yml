---
etcd_loses_transactions_when_killed:
  fires: {variables: {etcd_version: 3.5.2}}
  near_misses: [{variables: {etcd_version: 3.5.3}}, {variables: {etcd_version: 3.4.27}}, {tags: [apps]}]
etcd_revision_drifts_in_defragmentation:
  fires: {variables: {etcd_version: 3.5.5}}
  near_misses: [{variables: {etcd_version: 3.5.6}}]
etcd_restarted_while_it_can_lose_transactions:
  fires: {now: {etcd: 3.5.1}, etcd: kubeadm}
  near_misses: [{now: {etcd: 3.5.3}}, {etcd: host}]
etcd_fails_to_replay_a_promotion:
  fires:
    groups: {kube_control_plane: [cp1, cp2, cp3], etcd: [cp1, cp2, cp3]}
    variables: {etcd_deployment_type: kubeadm, etcd_version: 3.6.3}
  near_misses: [{variables: {etcd_version: 3.6.4}}, {variables: {etcd_deployment_type: host}}]
etcd_defragmentation_races_with_a_snapshot:
  fires: {variables: {etcd_version: 3.5.22}, groups: {etcd: [cp1, w1, w2]}}
  near_misses: [{variables: {etcd_version: 3.5.23}}, {groups: {etcd: [cp1]}}]
etcdctl_refuses_its_environment:
  fires: {variables: {etcd_version: 3.6.0}}
  near_misses: [{variables: {etcd_version: 3.6.1}}, {variables: {etcd_deployment_type: kubeadm}}]
