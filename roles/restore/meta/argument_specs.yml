---
argument_specs:
  main:
    short_description: Restore a cluster from a backup
    version_added: 0.2.0
    description:
      - Checks the backup and the hosts, stops the control plane, moves etcd's present data aside, and restores every member.
      - It needs neither a quorum nor the API, and goes on from where it stopped if it is run again.
      - It ends with the roles C(belay.k8s.encryption_migrate), if the data is under an older key, and C(belay.k8s.verify). Their variables apply too.
    options:
      belay_restore_from:
        description:
          - A backup's id, V(latest) for the newest set on the hosts, or a path, which may be written as C(host:path).
          - The path is that of a set, a fetched set, a migration's backup or a snapshot of etcd. It is looked for on the hosts, and then on the controller.
        type: str
      belay_restore_confirm:
        description: Consent to lose all that was written after the backup. Without it, only the plan is shown.
        type: bool
        default: false
      belay_restore_label:
        description: A backup that the cluster runs on already is restored once more if this differs from the last restore's.
        type: str
      belay_restore_certificates:
        description:
          - Consent to restore onto hosts that were installed anew, so that the backup seems to be another cluster's.
          - With V(hosts) they keep their certificates and keys. With V(backup) they get all their files from the set.
        type: str
        choices: [hosts, backup]
      belay_restore_migrate:
        description: Whether data that comes back under an older key is moved to the present one at once.
        type: bool
        default: true
      belay_restore_allow_unreadable:
        description: Consent to restore although no known key opens some of the values.
        type: bool
        default: false
      belay_restore_skip_hash_check:
        description: Consent to restore from a database that lacks etcd's hash, such as a copy of a stopped member's C(member/snap/db).
        type: bool
        default: false
      belay_stop_commands:
        description:
          - For each host, shell commands that stop its programs so that they stay down. By default, systemctl is used, or the static pod is moved away.
          - The keys are V(etcd), V(etcd-events), V(kube-apiserver), V(kube-controller-manager) and V(kube-scheduler).
        type: dict
        default: {}
      belay_start_commands:
        description: For each host, shell commands that start those programs again. Each may return at once. By default, a program with a
          stop command is started by its restart command.
        type: dict
        default: {}
      belay_etcd_programs:
        description:
          - For each host, a folder with C(etcd), and C(etcdutl) or C(etcdctl).
          - By default they are those of the host's member, taken from its container or its image if it is a static pod.
        type: str
      belay_backup_dir:
        description: The folder on the hosts for backups.
        type: str
        default: /var/lib/belay/backups
      belay_batch_size:
        description: How many workers are changed side by side. Hosts of the control plane and of etcd always go one at a time.
        type: int
        default: 20
      belay_restart_commands:
        description:
          - For each host, shell commands that restart its programs. Each may return at once. By default, systemctl or the container runtime is used.
          - The keys are V(etcd), V(etcd-events), V(kube-apiserver), V(kube-controller-manager), V(kube-scheduler) and V(kubelet), or the
            namespace/name of another static pod.
        type: dict
        default: {}
      belay_apiserver_restart_command:
        description: For each host, a shell command that makes its API server restart. It may return at once. By default, the container runtime is used.
        type: str
      belay_kubelet_restart_command:
        description: For each host, a shell command that restarts its kubelet. It may return at once. By default, systemctl is used.
        type: str
      belay_lease:
        description: Seconds after a run's last sign of life until another controller may take over. If only C(belay_encryption_lease) is set, that counts.
        type: float
        default: 120
      belay_installer:
        description: By default V(openshift3) with the group C(OSEv3), V(kubespray) with its control-plane group, else V(kubeadm).
        type: str
        choices: [kubespray, kubeadm, openshift3]
      belay_control_plane_group:
        description:
          - On kubeadm, the group of the control-plane hosts.
          - By default the first of C(kube_control_plane), C(control_plane), C(controlplane), C(control_planes), C(masters) and C(master).
        type: str
      belay_lost_hosts:
        description: Hosts that are gone for good. They are not contacted, and count as dead. In a preflight, so do nodes being removed that do not answer.
        type: list
        elements: str
        default: []
      belay_kubespray_dir:
        description: The checkout whose defaults are read. By default found from the command line, the working folder or the installed collection.
        type: path
      belay_kubespray_version:
        description: The release, such as V(2.24.0), where there is no checkout. The bundled release data is used.
        type: raw
      belay_allowed_lookups:
        description: More lookups that may run while Kubespray's variables are resolved. C(password) never does.
        type: list
        elements: str
        default: []
      belay_timeout:
        description: Seconds that any one wait may take. By default, what fits the wait.
        type: float
      belay_root:
        description: For each host, a prefix for every path, those inside manifests and kubeconfigs too.
        type: str
        default: /
      belay_kubeconfig:
        description: For each host, the kubeconfig, without the prefix. By default the installer's C(admin.conf).
        type: str
      belay_kubectl:
        description: For each host, kubectl, without the prefix. By default the installer's.
        type: str
