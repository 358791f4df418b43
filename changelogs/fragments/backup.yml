---
major_changes:
  - backup - the new playbook and role keep one set of etcd's snapshots, the certificates, the encryption keys and the
    static pods, prove it in a scratch etcd, and can fetch it encrypted.
  - restore - the new playbook and role restore a cluster from such a set, from a migration's backup or from a plain
    snapshot, without a quorum or the API, and onto replaced hosts.
minor_changes:
  - preflight - the new check ``upgrade.recovery_cannot_restore`` stops Kubespray's ``recover-control-plane.yml`` where
    it would delete etcd's data and then call a command that etcd 3.6 lacks.
