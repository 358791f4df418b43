---
advisories:
  - id: etcd_loses_transactions_when_killed
    operations: [cluster, upgrade]
    tags: [etcd]
    when: version_in(planned.etcd, '>=3.5.0 <3.5.3')
    severity: warning
    message: >-
      If a member of this version of etcd is killed under load, it may lose transactions that were committed, and then
      differ from the others for good.
    fix: Set etcd_version to 3.5.6 or later, adding its checksum if this release lacks it.
    source: https://github.com/etcd-io/etcd/blob/main/CHANGELOG/README.md

  - id: etcd_revision_drifts_in_defragmentation
    operations: [cluster, upgrade]
    tags: [etcd]
    when: is_set.etcd_version && version_in(planned.etcd, '>=3.5.3 <3.5.6')
    severity: warning
    message: If a member of this version of etcd crashes while it is defragmented, its revision may differ from the others'.
    fix: Set etcd_version to 3.5.6 or later, adding its checksum if this release lacks it.
    source: https://github.com/etcd-io/etcd/blob/main/CHANGELOG/CHANGELOG-3.5.md#v356-2022-11-21

  - id: etcd_restarted_while_it_can_lose_transactions
    installer: kubeadm
    operations: [upgrade]
    when: stacks_etcd && version_in(now.etcd, '>=3.5.0 <3.5.3')
    severity: warning
    message: >-
      The upgrade restarts etcd. If a member of the version that runs now is killed under load, it may lose transactions
      that were committed, and then differ from the others for good.
    fix: |
      Save a snapshot and upgrade at a quiet time. Afterwards, see that all members have one hash:
        etcdctl endpoint hashkv --cluster
    source: https://github.com/etcd-io/etcd/blob/main/CHANGELOG/README.md

  - id: etcd_fails_to_replay_a_promotion
    operations: [cluster, upgrade]
    tags: [etcd]
    when: stacks_etcd && length(groups.kube_control_plane) > `1` && version_in(planned.etcd, '>=3.6.0 <3.6.4')
    severity: warning
    message: >-
      kubeadm adds each member as a learner. This version of etcd may fail to start when it replays such a member's
      promotion from its log.
    fix: Set etcd_version to 3.6.4 or later, adding its checksum if this release lacks it.
    source: https://github.com/etcd-io/etcd/blob/main/CHANGELOG/CHANGELOG-3.6.md#v364-2025-07-25

  - id: etcd_defragmentation_races_with_a_snapshot
    operations: [cluster, upgrade]
    tags: [etcd]
    when:
      - is_set.etcd_version && length(groups.etcd) > `1`
      - version_in(planned.etcd, '>=3.5.6 <3.5.23') || version_in(planned.etcd, '>=3.6.0 <3.6.5')
    severity: info
    message: >-
      If a member of this version of etcd is defragmented while it catches up from the leader's snapshot, its data may be
      damaged.
    fix: Set etcd_version to 3.5.23 or 3.6.5, or later. Until then, defragment only members that are up to date.
    source: https://github.com/etcd-io/etcd/blob/main/CHANGELOG/CHANGELOG-3.5.md#v3523-2025-09-19

  - id: etcdctl_refuses_its_environment
    operations: [cluster, upgrade]
    tags: [etcd]
    when: version_in(planned.etcd, '>=3.6.0 <3.6.1') && groups.etcd && !stacks_etcd
    severity: error
    message: >-
      `etcdctl endpoint health` of etcd 3.6.0 fails when it gets its options from the environment, as it does here. The run
      takes etcd for unhealthy, and stops.
    fix: Remove etcd_version, or set it to a later patch.
    source: https://github.com/etcd-io/etcd/blob/main/CHANGELOG/CHANGELOG-3.6.md#v361-2025-06-06
