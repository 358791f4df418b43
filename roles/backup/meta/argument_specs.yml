---
argument_specs:
  main:
    short_description: Back up etcd, the keys and the control plane's files, and prove the backup
    version_added: 0.2.0
    description:
      - Keeps one set of etcd's snapshots, the certificates and keys, the static pods and kubeadm's configuration, for root only.
      - Restores each snapshot into a scratch etcd, and opens every stored value with the keys in the set.
    options:
      belay_backup_dir:
        description: The folder on the hosts for backups.
        type: str
        default: /var/lib/belay/backups
      belay_backup_keep:
        description: How many sets of this cluster are kept, on each host and on the controller. With 0, none is removed.
        type: int
        default: 7
      belay_backup_copies:
        description: On how many control-plane hosts the set is kept. By default on all.
        type: int
      belay_backup_fetch_dir:
        description: A folder on the controller, into which the set is fetched. It is encrypted under a key that the run's first vault password protects.
        type: path
      belay_backup_prove:
        description: Whether the set is proved in a scratch etcd. Turn it off only where no host has etcd's programs.
        type: bool
        default: true
      belay_etcd_programs:
        description:
          - For each host, a folder with C(etcd), and C(etcdutl) or C(etcdctl).
          - By default they are those of the host's member, taken from its container or its image if it is a static pod.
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
